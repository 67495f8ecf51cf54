//! The implicit method, which is a Newton-Krylov one: in pseudo-time for a steady state, or in each step of BDF2.

pub mod controller;
pub mod dual_time;
mod jacobian_free;
pub mod lift_search;
mod newton;
pub mod preconditioner;
pub mod pseudo_transient;
pub mod trim;

use super::ControllerState;
use super::monitor::probes::ProbeSamples;
use super::monitor::report::{LinearSolves, StepReport};
use super::system::System;
use crate::Result;
use crate::ops::rows::Record;
use crate::problem::vortex::strength;
use controller::TUNING;
use dual_time::DualTime;
use newton::steady_step;
use pseudo_transient::{PseudoTransient, SYNC_POINT};
use trim::{Trim, impose_freestream};

pub struct Implicit {
    pub newton: PseudoTransient,
    /// Only an unsteady run has this.
    pub dual_time: Option<DualTime>,
    /// Only a run at a fixed lift has this.
    pub trim: Option<Trim>,
    /// The [`strength`] of the far field's point vortex, if that follows the lift.
    pub vortex_strength: Option<f64>,
    probes: ProbeSamples,
    pub steps: usize,
    /// What has been recorded since the last `report`.
    unread: StepReport,
}

impl Implicit {
    pub fn new(system: &mut System) -> Result<Self> {
        let (newton, dual_time) = (PseudoTransient::new(system)?, DualTime::new(system)?);
        Ok(Self {
            newton,
            dual_time,
            trim: Trim::new(system)?,
            vortex_strength: system
                .problem
                .vortex_centre
                .filter(|_| system.problem.case.target_lift().is_none())
                .map(|_| 0.0),
            probes: ProbeSamples::new(system, None)?,
            steps: 0,
            unread: StepReport::default(),
        })
    }

    /// Evaluates a state that the host has just written, in place of the present one.
    pub fn start(&mut self, system: &mut System, controller: &ControllerState) -> Result<()> {
        self.dual_time.iter().try_for_each(|dual_time| dual_time.stand_still(system))?;
        self.newton.start(system)?;
        self.unread = StepReport::default();
        self.record(system, controller, 0.0, None)
    }

    /// Evaluates the present state with changed equations. The record of a step in time stays as it is.
    pub fn renew(&mut self, system: &mut System, controller: &ControllerState) -> Result<()> {
        if self.dual_time.is_some() {
            return system.device.run(&system.residual.launches);
        }
        self.newton.smoothed_at = None;
        self.newton.evaluate(system).and_then(|()| self.record(system, controller, 0.0, None))
    }

    /// Takes up to `steps` steps: fewer if the run halts or reaches its end time.
    pub fn advance(&mut self, system: &mut System, controller: &mut ControllerState, steps: usize) -> Result<()> {
        for _ in 0..steps {
            let before = self.newton.krylov_iterations;
            let (orders, has_converged) = match &mut self.dual_time {
                _ if TUNING.is_halted(*controller) => break,
                Some(dual_time) if dual_time.next_step(&self.newton.present) <= 0.0 => break,
                Some(dual_time) => dual_time.step(&mut self.newton, system, controller)?,
                None => steady_step(&mut self.newton, self.trim.as_mut(), system, controller).map(|()| (0.0, true))?,
            };
            if controller.startup_steps_left == 0 {
                self.follow_lift(system)?;
            }
            self.steps += 1;
            self.unread.unconverged_steps.extend((!has_converged).then_some(self.steps));
            let krylov_iterations = self.newton.krylov_iterations - before;
            let linear_residual = if krylov_iterations > 0 { self.newton.linear_residual } else { 0.0 };
            self.record(system, controller, orders, Some(LinearSolves { krylov_iterations, linear_residual }))?;
        }
        Ok(())
    }

    /// Gives the point vortex the present lift. The residual then shows how far the two were apart.
    fn follow_lift(&mut self, system: &mut System) -> Result<()> {
        let problem = &system.problem;
        let Some((own, stream)) = self.vortex_strength.as_mut().zip(problem.case.freestream) else { return Ok(()) };
        *own =
            strength(stream, self.newton.present.load.force.dot(problem.wind_axes(0.0).lift) * problem.scales.force());
        impose_freestream(system, 0.0, *own)?;
        self.newton.smoothed_at = None;
        self.newton.evaluate(system)
    }

    fn record(
        &mut self,
        system: &mut System,
        controller: &ControllerState,
        inner_orders: f64,
        solves: Option<LinearSolves>,
    ) -> Result<()> {
        let present = self.newton.present;
        let (time, step) =
            self.dual_time.as_ref().map_or((0.0, controller.cfl), |it| (it.time, it.next_step(&present)));
        self.unread.records.push(Record {
            time,
            step: if TUNING.is_halted(*controller) { 0.0 } else { step },
            ..present
        });
        self.unread.inner_orders.extend(self.dual_time.as_ref().map(|_| inner_orders));
        self.unread.linear_solves.push(solves);
        self.unread.trims.extend(self.trim.as_ref().map(|it| it.state.trim));
        if let Some(samples) = self.probes.samples {
            system.device.run(&self.probes.launches)?;
            system.device.sync(SYNC_POINT);
            self.unread.probes.append(&mut system.device.read_rows(samples, 0..samples.rows)?);
        }
        Ok(())
    }

    pub fn report(&mut self) -> StepReport {
        StepReport { steps: self.steps, ..std::mem::take(&mut self.unread) }
    }
}
