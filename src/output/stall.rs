//! How far the results of a stalled run can be trusted.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Coefficients;
use super::chart::short;
use crate::math::Vec3;
use crate::solver::{Problem, Sample, Stall};

/// `stall` in the summary.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the manual defines them")]
pub struct StallSummary {
    pub cause: String,
    pub cell: usize,
    pub position: Vec3,
    pub steps: usize,
    pub mean: StallFigures,
    pub band: StallFigures,
}

/// One statistic over the last steps.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct StallFigures {
    /// Of each coefficient, by its key.
    #[serde(flatten)]
    pub coefficients: BTreeMap<&'static str, f64>,
    /// Of the flow out of each open boundary, by its name.
    pub mass_flow: BTreeMap<String, f64>,
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn band(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::NEG_INFINITY, f64::max) - values.iter().copied().fold(f64::INFINITY, f64::min)
}

impl StallSummary {
    pub(super) fn new(problem: &Problem, history: &[Sample], stall: &Stall) -> Self {
        let mut coefficients: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let recent = history.iter().rev().take(stall.steps).filter_map(|sample| Coefficients::of(problem, sample));
        recent.flat_map(Coefficients::named).for_each(|(key, value)| coefficients.entry(key).or_default().push(value));
        let is_open = |&index: &usize| problem.conditions[index].as_ref().is_some_and(|it| !it.is_solid());
        let flows = |index: usize| stall.mass_flows.iter().map(|all| all[index]).collect::<Vec<_>>();
        let figures = |statistic: fn(&[f64]) -> f64| StallFigures {
            coefficients: coefficients.iter().map(|(&key, values)| (key, statistic(values))).collect(),
            mass_flow: (0..problem.conditions.len())
                .filter(is_open)
                .map(|index| (problem.mesh.boundaries[index].name.clone(), statistic(&flows(index))))
                .collect(),
        };
        let Stall { cell, position, steps, .. } = *stall;
        Self { cause: stall.cause.clone(), cell, position, steps, mean: figures(mean), band: figures(band) }
    }

    /// A sentence on how far the lift and drag still swing, or else the mass flows. It is empty if there are neither.
    pub(super) fn swings(&self) -> String {
        let Self { mean, band, steps, .. } = self;
        let swing = |name: &str, mean: f64, band: f64| format!("{name} is {} within a band of {band:.1e}", short(mean));
        let of_load =
            |key: &str| Some(swing(&key.to_uppercase(), *mean.coefficients.get(key)?, band.coefficients[key]));
        let of_flow =
            |(name, &flow): (&String, _)| swing(&format!("the flow out of `{name}`"), flow, band.mass_flow[name]);
        let mut all: Vec<_> = ["cl", "cd"].into_iter().filter_map(of_load).collect();
        if all.is_empty() {
            all.extend(mean.mass_flow.iter().map(of_flow));
        }
        if all.is_empty() { String::new() } else { format!(" Over the last {steps} steps, {}.", all.join(", and ")) }
    }
}
