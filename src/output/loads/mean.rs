//! The loads of an unsteady run, averaged over its history.

use serde::Serialize;

use super::coefficients::Coefficients;
use crate::math::Vec3;
use crate::output::machine::performance::Turbomachinery;
use crate::physics::boundary::data::Surface;
use crate::solver::{Problem, Sample};

/// The loads on the boundaries that the coefficients are taken over, averaged in time.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the manual defines them")]
pub struct MeanLoads {
    pub from: f64,
    pub force: Vec3,
    pub moment: Vec3,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coefficients: Option<Coefficients>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turbomachinery: Option<Turbomachinery>,
}

impl MeanLoads {
    /// As in the fields, each state counts by the step that led to it. `surface` has the means, or is empty.
    pub(crate) fn new(problem: &Problem, history: &[Sample], since: f64, surface: &[Option<Surface>]) -> Self {
        let (from, end) = (since.max(history[0].time), history[history.len() - 1]);
        let mut mean = if end.time > from { Sample::default() } else { end };
        for pair in history.windows(2).filter(|pair| pair[1].time > from) {
            let weight = (pair[1].time - pair[0].time.max(from)) / (end.time - from);
            mean.force += pair[1].force * weight;
            mean.friction += pair[1].friction * weight;
            mean.moment += pair[1].moment * weight;
            mean.friction_moment += pair[1].friction_moment * weight;
        }
        Self {
            from,
            force: mean.force,
            moment: mean.moment,
            coefficients: Coefficients::of(problem, &mean),
            turbomachinery: (!surface.is_empty()).then(|| Turbomachinery::of(problem, surface)).flatten(),
        }
    }
}
