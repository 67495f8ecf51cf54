//! The warnings that a run ends with.

use ndarray::Array2;

use super::StallSummary;
use super::backflow;
use super::chart::short;
use super::machine::station::passages_of;
use super::point_state::flow_in;
use crate::Result;
use crate::case::{March, Precision};
use crate::physics::boundary::data::Surface;
use crate::solver::{Problem, Status, View};

/// What the run did not do: mass flows or a lift that it missed, backflow, and steps in time that did not converge.
pub(super) fn shortfalls(view: &View, surface: &[Option<Surface>]) -> Vec<String> {
    let (problem, mut all) = (view.solver().problem(), Vec::new());
    if matches!(view.status(), Status::TargetMissed | Status::Stalled(_)) {
        all.extend(missed_flows(problem, surface));
        all.extend(view.solver().missed_lift().map(|[lift, wanted]| {
            let alpha = problem.trimmed_freestream(view.latest().trim).map_or(0.0, |stream| stream.alpha);
            format!(
                "CL is {} at an angle of attack of {alpha:.3}°, not the `freestream.cl` of {wanted}: \
                 that may be beyond the stall, or the flow may be unsteady there",
                short(lift)
            )
        }));
    }
    if has_ended(view) && !problem.case.march.is_unsteady() {
        all.extend(backflow::notable(problem, surface).map(|(name, _, fraction)| {
            let percent =
                if fraction < 0.01 { format!("{:.1}", 100.0 * fraction) } else { format!("{:.0}", 100.0 * fraction) };
            format!(
                "{percent}% of the gas that crosses `{name}` flows backwards: \
                 the flow has stalled, or separates too near it"
            )
        }));
    }
    all.extend(unconverged_steps(view));
    all
}

/// Where the gas is beyond its cp(T). A cold gas does have a constant cp, unless that is below a monatomic gas's.
pub(super) fn beyond_cp(view: &View, states: &Array2<f64>) -> Result<Option<String>> {
    let problem = view.solver().problem();
    let Some(curve) = problem.case.gas.curve.filter(|_| has_ended(view)) else { return Ok(None) };
    let ([low, high], gas_constant) = (curve.range(), problem.case.gas.gas_constant);
    let extreme = |start: f64, pick: fn(f64, f64) -> f64| {
        let own = (0..states.nrows()).map(|cell| flow_in(states, cell).temperature()).fold(start, pick);
        problem.mesh.ranks().fold_one(own, pick)
    };
    let (coldest, hottest) = (extreme(low, f64::min)?, extreme(high, f64::max)?);
    let too_cold = Some((coldest, "down", low)).filter(|_| coldest < low && curve.heat_capacity(low) < 2.5);
    Ok(Some((hottest, "up", high)).filter(|_| hottest > high).or(too_cold).map(|(found, way, limit)| {
        let [found, limit] = [found, limit].map(|it| it / gas_constant);
        format!("the gas reaches {found:.0} K, but `gas.cp` holds only {way} to {limit:.0} K, and is constant beyond")
    }))
}

/// Whether it has stopped by itself, with a flow to look at.
pub(super) fn has_ended(view: &View) -> bool {
    !matches!(view.status(), Status::Running | Status::Diverged(_))
}

/// Why it stopped, unless it simply got to its end.
pub(super) fn of_status(view: &View, stall: Option<&StallSummary>) -> Option<String> {
    let (latest, drop) = (view.latest(), view.latest().residual_drop);
    let floor = |orders| format!("the residuals are at their rounding floor, after {drop:.1} of {orders} orders");
    Some(match (view.status(), view.solver().problem().case.march) {
        (Status::IterationLimit, March::Steady { orders, .. }) => {
            format!("`steady.max_iterations` is reached, with {drop:.1} of {orders} orders converged")
        }
        (Status::IterationLimit, _) => format!("`unsteady.max_steps` is reached, at the time {:.4e} s", latest.time),
        (Status::Converged, March::Steady { orders, .. }) if view.is_held_by_floor() => floor(orders),
        (Status::Stalled(_), March::Steady { orders, .. }) if !view.is_held_by_floor() => {
            let StallSummary { cause, cell, position, .. } = stall?;
            format!(
                "the run has stalled, after {drop:.1} of {orders} orders: {cause}. The worst is in cell {cell} at \
                 {position}, and the volume's `residual` shows the rest.{} Look at the mesh there, or run in time if the \
                 flow is unsteady",
                stall?.swings()
            )
        }
        (Status::Stalled(stall), March::Steady { orders, .. }) => {
            let advice = match view.solver().precision() {
                Precision::F64 => "",
                Precision::DoubleSingle => ": set `numerics.precision = \"f64\"`, on the CPU if the GPU lacks it",
                _ => ": set `numerics.precision = \"f64\"`, or `\"double_single\"` on a GPU that lacks it",
            };
            format!("the run has stalled: {}, but {}{advice}", floor(orders), stall.cause)
        }
        (Status::Finished | Status::TargetMissed, March::Unsteady { end_time, .. }) if view.own_steps().is_empty() => {
            format!(
                "`unsteady.end_time` of {} s is already past: no step was taken, and the results are the \
                 checkpoint's, at {} s",
                short(end_time),
                short(latest.time)
            )
        }
        _ => return None,
    })
}

fn missed_flows(problem: &Problem, surface: &[Option<Surface>]) -> Vec<String> {
    let cause = if problem.case.march.is_unsteady() { "choked, or has yet to get there" } else { "choked" };
    let text = |(name, found, wanted)| {
        let passages = passages_of(problem.row_of_boundary(problem.conditions.index_of(name)));
        let is_sector = problem.axis().is_some() && passages > 1.0;
        let note =
            if is_sector { format!(". That key is for one passage of {}", short(passages)) } else { String::new() };
        format!(
            "`{name}` passes {} kg/s, not its `mass_flow` of {}: the flow is {cause}{note}",
            short(found),
            short(wanted)
        )
    };
    problem.conditions.missed_flows(surface).into_iter().map(text).collect()
}

fn unconverged_steps(view: &View) -> Option<String> {
    let steps = view.unconverged_steps();
    let (count, all, last) = (steps.len(), view.own_steps().len(), steps.last()?);
    Some(format!(
        "{count} of {all} steps fell short of `unsteady.inner_orders`, last of all step {last}: \
         shorten `dt` or raise `inner_iterations`"
    ))
}
