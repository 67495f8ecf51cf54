//! Dual time stepping: second-order backward differences (BDF2) in physical time, with each step solved by
//! Newton-Krylov iterations in pseudo-time. For a step Δt that is r times the one before it, the residual gains V
//! dU/dt, with
//!
//! ```text
//! dU/dt = w0 (U - Uⁿ) + w1 (U - Uⁿ⁻¹),    w0 = (1 + r) / Δt,    w1 = -r² / ((1 + r) Δt).
//! ```
//!
//! The first step has r = 0, which is backward Euler. Each step starts from an extrapolated state, and iterates until
//! its residual has dropped by `inner_orders` or has reached the floor that rounding sets, or for `inner_iterations`.
//!
//! The CFL number in pseudo-time is controlled as in a steady run (`controller.rs`), and carries over from step to
//! step. Here it is also capped at a multiple of the physical CFL number: a large one as a rule, and a small one after
//! a Newton step that was not clean, that is, one that needed smoothing.

use super::controller::TUNING;
use super::newton::newton_step;
use super::pseudo_transient::{PseudoTransient, send};
use crate::Result;
use crate::backend::{Field, Launch};
use crate::case::March;
use crate::math::Row;
use crate::ops::explicit::end_step::{EndStep, Stepping};
use crate::ops::implicit::begin_step::BeginStep;
use crate::ops::rows::{Clock, Record};
use crate::solver::ControllerState;
use crate::solver::explicit::runge_kutta::stepping;
use crate::solver::monitor::rounding::rounding_floor;
use crate::solver::system::System;

/// A step that is over this many times the last one is of first order, since the difference over so short a last step
/// is too noisy to use.
const MAX_GROWTH: f64 = 5.0;
/// The CFL number in pseudo-time is at most this many times that in physical time.
const MAX_CFL_RATIO: f64 = 1e5;
/// After a Newton step that was not clean, it is cut to this many times that in physical time.
const SETBACK_CFL_RATIO: f64 = 10.0;
/// The bounds on the tolerance of a linear solve. Below the lower one, the limiter keeps a Newton step from gaining
/// more, however closely its system is solved.
const MIN_TOLERANCE: f64 = 5e-4;
const MAX_TOLERANCE: f64 = 0.1;
/// Within this many times the rounding floor, a Newton step that is not clean ends the step in time.
const NEAR_FLOOR: f64 = 30.0;

pub struct DualTime {
    stepping: Stepping,
    /// The case's `inner_orders` and `inner_iterations`.
    orders: f64,
    iterations: usize,
    /// The physical time, in the solver's scaled units.
    pub time: f64,
    /// The length of the step that led to `time`, or zero if there is no earlier state.
    pub last_step: f64,
    /// Holds w0, w1 and r.
    weights: Field,
    clock: Field,
    /// Shifts the earlier states, and extrapolates to a first guess.
    begin: Vec<Launch>,
    /// Adds a finished step to the time averages.
    accumulate: Vec<Launch>,
}

/// The norm by which a step converges: that of the relative changes that the residuals would make at a CFL number of 1.
fn residual_rate(record: &Record) -> f64 {
    record.measure.relative_squares.iter().sum::<f64>().sqrt()
}

impl DualTime {
    pub fn new(system: &mut System) -> Result<Option<Self>> {
        let March::Unsteady { inner_orders, inner_iterations, .. } = system.problem.case.march else {
            return Ok(None);
        };
        let (flows, pasts) = (system.residual.flows.clone(), system.residual.pasts.clone());
        let clock = system.device.zeros("clock", 1, Row::of::<Clock>(), system.device.widths.real)?;
        Ok(Some(Self {
            stepping: stepping(&system.problem),
            orders: inner_orders,
            iterations: inner_iterations,
            time: 0.0,
            last_step: 0.0,
            weights: pasts[0].weights,
            clock,
            begin: system.for_blocks(|block| BeginStep { flow: flows[block], past: pasts[block] })?,
            accumulate: system.accumulate(clock)?,
        }))
    }

    /// Leaves time out of the residual, for a state that no step led to.
    pub fn stand_still(&self, system: &mut System) -> Result<()> {
        system.slide_to(self.time)?;
        send(system, self.weights, &[0.0; 3])
    }

    fn next_time(&self, present: &Record) -> f64 {
        let (wanted, end) = match self.stepping {
            Stepping::Global { cfl, end } => (cfl / present.measure.rate, end),
            Stepping::Fixed { step, end } => (step, end),
            Stepping::Local { .. } => unreachable!("a run in time takes one step in all cells"),
        };
        if self.time + wanted * (1.0 + EndStep::STRETCH) >= end { end.max(self.time) } else { self.time + wanted }
    }

    /// The length of the next step, which is zero at the end time.
    pub fn next_step(&self, present: &Record) -> f64 {
        self.next_time(present) - self.time
    }

    /// Takes one step in physical time. Gives the orders of magnitude by which its residual dropped, and whether it
    /// converged.
    pub fn step(
        &mut self,
        newton: &mut PseudoTransient,
        system: &mut System,
        controller: &mut ControllerState,
    ) -> Result<(f64, bool)> {
        let (next_time, step) = (self.next_time(&newton.present), self.next_step(&newton.present));
        let ratio = if step <= MAX_GROWTH * self.last_step { step / self.last_step } else { 0.0 };
        // These give the derivative, at the new time, of the parabola through the three states.
        let weights = [(1.0 + ratio) / step, -ratio * ratio / ((1.0 + ratio) * step)];
        newton.time_rate = weights[0] + weights[1];
        send(system, self.weights, &[weights[0], weights[1], ratio])?;
        system.slide_to(next_time)?;
        system.device.run(&self.begin)?;
        newton.evaluate(system)?;

        let (first, floor) =
            (residual_rate(&newton.present), rounding_floor(&system.problem, system.device.widths).sqrt());
        let (goal, physical_cfl) =
            ((first * 0.1f64.powf(self.orders)).max(floor), (step * newton.present.measure.rate).max(1.0));
        for _ in 0..self.iterations {
            let before = residual_rate(&newton.present);
            if before <= goal || TUNING.is_halted(*controller) {
                break;
            }
            controller.cfl = controller.cfl.min(MAX_CFL_RATIO * physical_cfl);
            // Solve a little more closely than would just reach the goal.
            let tolerance = (0.3 * goal / before).clamp(MIN_TOLERANCE, MAX_TOLERANCE);
            // The controller keeps the Krylov iterations of a solve to `MIN_TOLERANCE`. A looser solve is expected to
            // need a fraction of those, in proportion to its orders, and leaves the count as it was.
            let (full_count, fraction) = (controller.krylov_iterations, tolerance.ln() / MIN_TOLERANCE.ln());
            controller.krylov_iterations = (full_count as f64 * fraction).ceil() as usize;
            let is_clean = newton_step(newton, system, controller, tolerance)?;
            if fraction < 1.0 {
                controller.krylov_iterations = full_count;
            }
            if !is_clean {
                if before < NEAR_FLOOR * floor {
                    break;
                }
                controller.cfl = controller.cfl.min(SETBACK_CFL_RATIO * physical_cfl);
            }
        }
        if !self.accumulate.is_empty() {
            send(system, self.clock, bytemuck::cast_slice(&[Clock { time: self.time, next_time, step }]))?;
            system.device.run(&self.accumulate)?;
        }
        (self.time, self.last_step) = (next_time, step);
        let last = residual_rate(&newton.present);
        let orders = if last == 0.0 { 16.0 } else { (first / last).log10().clamp(0.0, 16.0) };
        // A step that rounding ended is as converged as any can be.
        Ok((orders, last <= goal || last < NEAR_FLOOR * floor))
    }
}
