//! What a run that has ended did not do, though its status does not show it.

use super::chart::short;
use super::turbomachinery::passages;
use crate::backend::kernels::rows::Surface;
use crate::case::{Condition, March};
use crate::mesh::Boundary;
use crate::solver::{Problem, Status, View};

const FLOW_TOLERANCE: f64 = 1e-3;
/// Of all the gas that crosses an inlet or an outlet.
const MOST_BACKFLOW: f64 = 0.02;

pub(super) fn of(view: &View, surface: &[Option<Surface>]) -> Vec<String> {
    let problem = view.solver().problem();
    let has_ended = matches!(view.status(), Status::Converged | Status::Finished);
    let boundaries = problem.mesh.boundaries.iter().zip(&problem.conditions).filter(|_| has_ended);
    let of_ports =
        boundaries.filter_map(|(boundary, condition)| of_port(problem, boundary, condition.as_ref()?, surface));
    of_ports.chain(of_steps(view)).collect()
}

fn of_port(
    problem: &Problem,
    boundary: &Boundary,
    condition: &Condition,
    surface: &[Option<Surface>],
) -> Option<String> {
    let sense = match condition {
        Condition::Inlet(_) => -1.0,
        Condition::Outlet(_) => 1.0,
        _ => return None,
    };
    let (mesh, name, is_steady) = (&problem.mesh, &boundary.name, !problem.case.march.is_unsteady());
    let flow =
        |face: usize| Some(sense * surface[face - mesh.interior_faces]?.flux.mass * mesh.face_normals[face].length());
    let flows = boundary.faces.clone().filter_map(flow);
    let (found, back): (f64, f64) = (flows.clone().sum(), flows.map(|flow| (-flow).max(0.0)).sum());
    if let Some(wanted) =
        condition.target_flow().map(f64::abs).filter(|wanted| (found / wanted - 1.0).abs() > FLOW_TOLERANCE)
    {
        let cause = if is_steady { "the flow is choked" } else { "the flow is choked, or has yet to get there" };
        let share = Some(passages(problem))
            .filter(|&count| count > 1.0)
            .map(|count| format!(". That key is for one passage of {}", short(count)));
        let (found, wanted) = (short(found), short(wanted));
        return Some(format!(
            "`{name}` passes {found} kg/s, not its `mass_flow` of {wanted}: {cause}{}",
            share.unwrap_or_default()
        ));
    }
    // In still gas, rounding decides which way it flows.
    let still = surface[boundary.faces.start - mesh.interior_faces]?.state;
    let (share, is_moving) =
        (back / (found + 2.0 * back), back > 1e-4 * (still.density * still.pressure).sqrt() * mesh.area(boundary));
    (is_steady && is_moving && share > MOST_BACKFLOW).then(|| {
        format!(
            "{:.0}% of the gas that crosses `{name}` flows backwards: the flow has stalled, or separates too near it",
            100.0 * share
        )
    })
}

fn of_steps(view: &View) -> Option<String> {
    let (march, steps) = (view.solver().problem().case.march, view.own_steps());
    let March::Unsteady { inner_orders, .. } = march else { return None };
    let short: Vec<_> = steps.iter().filter(|step| march.is_implicit() && step.residual_drop < inner_orders).collect();
    let (count, all, last) = (short.len(), steps.len(), short.last()?.iteration);
    Some(format!(
        "{count} of {all} steps fell short of `unsteady.inner_orders`, last of all step {last}: \
         shorten `dt` or raise `inner_iterations`"
    ))
}
