//! The discrete adjoint of a steady flow, and the gradients that it gives: Giles and Pierce, Flow Turbul. Combust. 65 (2000).
//!
//! With the residual R(U, p) = 0 and an objective J(U, p), one linear solve gives the derivative by every variable p:
//!
//! ```text
//! (∂R/∂U)ᵀ λ = (∂J/∂U)ᵀ,    dJ/dp = ∂J/∂p - λᵀ ∂R/∂p
//! ```
//!
//! A fixed lift, and a far field's vortex, each set one more number z by a condition CL = CL*(z, p). The objective then
//! becomes J + μ (CL - CL*), with the μ that makes its derivative by z vanish. That takes a second adjoint, of the lift.

mod equation;
mod gradient;
mod lagrangian;
mod objective;
mod transposition;

use std::ops::ControlFlow;
use std::time::Instant;

pub use gradient::{AdjointProgress, Gradient, Variables};
pub use objective::Objective;

use super::implicit::Implicit;
use super::system::System;
use super::{Solver, Status, Stepper};
use crate::autodiff::Linearisation;
use crate::backend::Profile;
use crate::case::variables::Variable;
use crate::case::{March, Precision};
use crate::{InputError, Result};
use equation::{AdjointEquation, Multipliers};
use lagrangian::Lagrangian;

const SYNC_POINT: &str = "adjoint";

/// Is told how each adjoint goes. It may break off, and there are then no gradients.
pub type Observer<'a> = dyn FnMut(AdjointProgress) -> ControlFlow<()> + 'a;

/// What is asked for, once it has been checked.
struct Request<'a> {
    objectives: &'a [&'a dyn Objective],
    lift: &'a dyn Objective,
    keys: Vec<Variable>,
    has_nodes: bool,
    orders: f64,
    cfl: f64,
}

impl Solver {
    /// Refuses a case that has no adjoint.
    pub(crate) fn check_adjoint(&self) -> Result<()> {
        let case = &self.problem().case;
        let (key, lack, help): (&[&str], _, _) = if case.march.is_unsteady() {
            (&["unsteady"], "an unsteady run", "make it steady")
        } else if !case.march.is_implicit() {
            (&["steady", "method"], "explicit steps", "remove `steady.method`")
        } else if !matches!(self.precision(), Precision::F64 | Precision::DoubleSingle) {
            (&["numerics", "precision"], "a precision other than f64 or double_single", "use \"auto\"")
        } else if self.system.scheme.atomic {
            (&["numerics", "scatter"], "the atomic scatter", "remove `numerics.scatter`")
        } else if case.is_closed() {
            (&["boundary"], "a closed domain", "its mass is set by its start, and not by its equations")
        } else if self.is_coupled() {
            (&[], "values from `set_boundary` or `set_source`", "give them in the case")
        } else {
            return Ok(());
        };
        Err(case.error_at(key, format!("there is no adjoint with {lack}")).with_help(help).into())
    }

    /// The gradients, and the profile up to the end of their adjoints. `lift` is the coefficient `cl`. The
    /// `orders` are by default the flow's.
    pub(crate) fn solve_adjoints(
        &mut self,
        (objectives, lift): (&[&dyn Objective], &dyn Objective),
        by: &Variables,
        orders: Option<f64>,
        observe: &mut Observer,
    ) -> Result<(Vec<Gradient>, Profile)> {
        self.check_adjoint()?;
        self.catch_up(SYNC_POINT)?;
        let (problem, mut warnings) = (self.problem().clone(), Vec::new());
        if let Status::Diverged(divergence) = &self.progress.status {
            return Err(InputError::new(format!("the flow has diverged, and has no gradient: {divergence}")).into());
        }
        let (keys, has_nodes) = by.among(&problem, &mut warnings)?;
        let (Stepper::Implicit(method), March::Steady { orders: of_flow, .. }) =
            (&mut self.stepper, problem.case.march)
        else {
            unreachable!("the case has been checked")
        };
        // No more is asked of the adjoint than rounding has allowed the flow.
        let latest = self.progress.latest();
        let orders = orders.unwrap_or(if self.progress.is_held_by_floor(&latest, of_flow) {
            latest.residual_drop
        } else {
            of_flow
        });
        let request = Request { objectives, lift, keys, has_nodes, orders, cfl: self.progress.controller.cfl };
        let mark = self.system.device.mark();
        let outcome = request.answer(&mut self.system, method, observe);
        self.system.device.rewind(mark)?;
        let (mut gradients, profile) = outcome?;
        gradients.iter().try_for_each(|gradient| by.check_found(gradient))?;
        let flow = (self.progress.status != Status::Converged).then_some(self.progress.latest().residual_drop);
        gradients.iter_mut().for_each(|gradient| gradient.judge(flow, orders, &warnings));
        Ok((gradients, profile))
    }
}

impl Request<'_> {
    fn answer(
        &self,
        system: &mut System,
        method: &mut Implicit,
        observe: &mut Observer,
    ) -> Result<(Vec<Gradient>, Profile)> {
        let begun = Instant::now();
        let lagrangian = Lagrangian::new(system, method, self.lift)?;
        let mut solved = self.objectives.to_vec();
        let is_lift = |it: &&dyn Objective| it.name() == self.lift.name();
        solved.extend((lagrangian.follows_lift() && !solved.iter().any(is_lift)).then_some(self.lift));
        let mut gradients = solved
            .iter()
            .map(|it| Ok(Gradient::new(it.name(), lagrangian.value_of(system, *it)?)))
            .collect::<Result<Vec<_>>>()?;

        let linearisation = Linearisation::new(&mut system.device, &system.residual.launches)?;
        let multipliers = solved.iter().map(|_| Multipliers::new(system)).collect::<Result<Vec<_>>>()?;
        let mark = system.device.mark();
        let mut equation = AdjointEquation::new(system, &mut method.newton, &linearisation, self.cfl)?;
        let mut since = begun;
        for ((objective, multipliers), gradient) in solved.iter().zip(&multipliers).zip(&mut gradients) {
            let by_surface = lagrangian.partials(system, &[(1.0, *objective)])?;
            if equation.solve(system, by_surface, multipliers, (self.orders, gradient), observe)?.is_break() {
                return Ok((Vec::new(), system.device.profile()));
            }
            gradient.seconds = std::mem::replace(&mut since, Instant::now()).elapsed().as_secs_f64();
        }
        let profile = system.device.profile();
        system.device.rewind(mark)?;

        let adjoints: Vec<_> = solved.iter().copied().zip(&multipliers).collect();
        let lift = solved.iter().position(is_lift).filter(|_| lagrangian.follows_lift());
        lagrangian.differentiate(
            system,
            (&adjoints, lift),
            &self.keys,
            self.has_nodes.then_some(&linearisation),
            &mut gradients,
        )?;
        if let Some(lift) = lift.map(|it| gradients[it].residual_drop) {
            gradients.iter_mut().for_each(|it| it.residual_drop = it.residual_drop.min(lift));
        }
        gradients.truncate(self.objectives.len());
        Ok((gradients, profile))
    }
}
