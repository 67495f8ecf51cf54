//! What `compare` found, in the words and the figures of a user.

use serde::{Serialize, Serializer};

use super::Coefficients;
use crate::solver::{Comparison, Difference, Outcome, Problem, Status};

/// A coefficient or a mass flow after the last step.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Figure {
    pub cpu: f64,
    pub gpu: f64,
    /// The GPU's less the CPU's.
    pub difference: f64,
}

/// The JSON of `compare`.
#[derive(Debug, Clone, Serialize)]
#[expect(missing_docs, reason = "the manual defines them")]
pub struct ComparisonSummary {
    pub agree: bool,
    pub verdict: String,
    pub adapter: String,
    pub precision: &'static str,
    pub cells: usize,
    #[serde(serialize_with = "as_map")]
    pub kernels: Vec<(&'static str, Difference)>,
    pub steps: Vec<Difference>,
    pub first_step_in_doubt: Option<usize>,
    #[serde(serialize_with = "as_map", skip_serializing_if = "Vec::is_empty")]
    pub transposes: Vec<(&'static str, [f64; 2])>,
    #[serde(serialize_with = "as_map")]
    pub coefficients: Vec<(&'static str, Figure)>,
    #[serde(serialize_with = "as_map")]
    pub mass_flows: Vec<(String, Figure)>,
    pub warnings: Vec<String>,
}

fn as_map<S: Serializer>(pairs: &[(impl Serialize, impl Serialize)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

fn paired<Name>([cpu, gpu]: [Vec<(Name, f64)>; 2]) -> Vec<(Name, Figure)> {
    let figure = |((name, cpu), (_, gpu))| (name, Figure { cpu, gpu, difference: gpu - cpu });
    cpu.into_iter().zip(gpu).map(figure).collect()
}

impl ComparisonSummary {
    /// `adapter` is the GPU's name.
    pub fn new(problem: &Problem, adapter: &str, found: Comparison) -> Self {
        let loads = |outcome: &Outcome| {
            let all = Coefficients::of(problem, &outcome.latest).into_iter().flat_map(Coefficients::named);
            let is_planar = |name: &str| ["cl", "cd", "cm"].contains(&name);
            let is_told = |name: &str| !name.contains('_') && (problem.mesh.dimension == 3 || is_planar(name));
            all.filter(|(name, _)| is_told(name) && !problem.loaded_faces().is_empty()).collect()
        };
        let (coefficients, mass_flows) =
            (paired(found.outcomes.each_ref().map(loads)), paired(found.outcomes.clone().map(|it| it.mass_flows)));
        let mut warnings = Vec::new();
        if let Status::Diverged(divergence) = &found.status {
            warnings.push(format!("the CPU's run diverged, so the comparison ends there: {divergence}"));
        }
        warnings.extend(found.first_step_in_doubt().map(|step| {
            format!(
                "this flow amplifies rounding, so that by step {step} it would excuse a difference of {:.1e}: \
                 agreement from that step on proves nothing, and the verdict rests on the kernels and any earlier steps",
                found.steps[step - 1].allowed_l2
            )
        }));
        let verdict = verdict(&found) + &in_figures(found.steps.len(), &coefficients, &mass_flows);
        Self {
            agree: found.agree(),
            verdict,
            adapter: adapter.to_owned(),
            precision: found.precision,
            cells: problem.mesh.cells(),
            first_step_in_doubt: found.first_step_in_doubt(),
            kernels: found.kernels,
            steps: found.steps,
            transposes: found.transposes,
            coefficients,
            mass_flows,
            warnings,
        }
    }
}

fn verdict(found: &Comparison) -> String {
    let place = |difference: Difference| match difference.worst_cell.zip(difference.worst_position) {
        Some((cell, position)) => format!(", most in cell {cell} at {position}"),
        None => String::new(),
    };
    if let (None, Some(name)) = (found.first_kernel_at_fault(), found.first_transpose_at_fault()) {
        return format!("they disagree: the reverse derivative of `{name}` is not the transpose of its forward one");
    }
    match (found.first_kernel_at_fault(), found.first_step_at_fault(), found.first_step_in_doubt()) {
        (Some((name, difference)), ..) => {
            format!("they disagree: the kernel `{name}` is the first to exceed rounding{}", place(difference))
        }
        (None, Some((step, difference)), _) => {
            format!(
                "they disagree: each kernel is within rounding, but the drift exceeds it at step {step}{}",
                place(difference)
            )
        }
        (None, None, Some(step)) => {
            format!("they agree: rounding explains every difference, but the steps prove nothing from step {step} on")
        }
        (None, None, None) => "they agree: rounding explains every difference".to_owned(),
    }
}

/// A sentence on the largest differences, or nothing if the case has neither loads nor ports.
fn in_figures(steps: usize, coefficients: &[(&str, Figure)], mass_flows: &[(String, Figure)]) -> String {
    let loads = coefficients.iter().map(|(_, it)| it.difference.abs()).reduce(f64::max);
    let flows = mass_flows.iter().map(|(_, it)| it.difference.abs()).reduce(f64::max);
    let parts = [
        loads.map(|most| format!("the coefficients differ by at most {most:.1e}")),
        flows.map(|most| format!("the mass flows differ by at most {most:.1e} kg/s")),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    if parts.is_empty() { String::new() } else { format!(". After step {steps}, {}", parts.join(", and ")) }
}
