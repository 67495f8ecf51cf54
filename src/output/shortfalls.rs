//! What a run that has ended did not do, though its status does not show it.

use std::collections::BTreeMap;

use super::BoundarySummary;
use super::chart::short;
use crate::case::March;
use crate::solver::{Status, View};

const FLOW_TOLERANCE: f64 = 1e-3;

pub(super) fn of(view: &View, boundaries: &BTreeMap<String, BoundarySummary>) -> Vec<String> {
    let case = view.solver().problem().case();
    let mut shortfalls = Vec::new();
    for boundary in case.boundaries.iter().filter(|_| matches!(view.status(), Status::Converged | Status::Finished)) {
        let (name, found) = (&boundary.name, boundaries[&boundary.name].mass_flow);
        if let Some(wanted) =
            boundary.condition.target_flow().filter(|wanted| (found / wanted - 1.0).abs() > FLOW_TOLERANCE)
        {
            let (found, wanted) = (short(found * wanted.signum()), short(wanted.abs()));
            shortfalls
                .push(format!("`{name}` passes {found} kg/s, not its `mass_flow` of {wanted}: the flow is choked"));
        }
    }
    if let March::Unsteady { inner_orders, .. } = case.march
        && case.march.is_implicit()
    {
        let steps = &view.history()[1..];
        let short: Vec<_> = steps.iter().filter(|step| step.residual_drop < inner_orders).collect();
        shortfalls.extend(short.last().map(|last| {
            format!(
                "{} of {} steps fell short of `unsteady.inner_orders`, last of all step {}: shorten `dt` or raise `inner_iterations`",
                short.len(),
                steps.len(),
                last.iteration
            )
        }));
    }
    shortfalls
}
