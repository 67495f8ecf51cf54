//! Checks the answer of a run that has come to its end.
//!
//! A steady run that stopped on its rounding floor has converged only if its global balances hold, and its wall force
//! and kinetic energy neither drift nor oscillate. One that is short of its orders may yet end because its loads have
//! settled, or because it has stalled. A run with a target mass flow or lift must have met it.

use super::balance::Balance;
use super::progress::min_steps_on_floor;
use super::trend::{MAX_DRIFT, Trend};
use crate::Result;
use crate::case::March;
use crate::math::Vec3;
use crate::solver::monitor::rounding::floor_epsilon;
use crate::solver::{Sample, Solver, Status};

/// A rounding floor this many orders down needs no further check.
const TRUSTED_ORDERS: f64 = 6.0;
/// The peak-to-peak oscillation allowed in each, as a fraction. The second is that of speeds within 1% of their means.
const MAX_FORCE_SWING: f64 = 0.01;
const MAX_ENERGY_SWING: f64 = 0.04;
/// If the residuals have dropped by fewer orders than this, a flow that rounding visibly stirs can be wrong by several
/// percent, so its kinetic energy may swing only by `MAX_DRIFT`.
const MIN_ORDERS_IF_STIRRED: f64 = 1.0;
/// Gas that moves by so few last bits of the speed of sound is at rest.
const SPEED_BITS: f64 = 64.0;
/// So is gas below this Mach number. In slow flow, the rounding of pressure stirs it by hundreds of last bits.
const RESTING_MACH: f64 = 1e-9;
/// Rounding excuses a swing of at most this much in a force coefficient.
const MAX_COEFFICIENT_SWING: f64 = 1e-3;

impl Solver {
    /// `status` is how the run stands by its residuals and its clock.
    pub(crate) fn check_answer(&mut self, status: Status) -> Result<Status> {
        let problem = self.problem().clone();
        let March::Steady { orders, loads_within, .. } = problem.case.march else { return self.check_target(status) };
        let (orders, is_short) =
            (orders.min(TRUSTED_ORDERS), matches!(status, Status::Running | Status::IterationLimit));
        let status = if self.progress.is_held_by_floor(&self.progress.latest(), orders) {
            self.check_floor(status, orders)?
        } else if is_short
            && loads_within.is_some_and(|it| self.progress.has_settled(&problem, it))
            && !self.misses_target()?
        {
            Status::Converged
        } else if is_short && problem.is_implicit() {
            self.check_gains()?.map_or(status, Status::Stalled)
        } else {
            status
        };
        self.check_target(status)
    }

    fn check_target(&mut self, status: Status) -> Result<Status> {
        let has_ended = matches!(status, Status::Converged | Status::Finished);
        if !has_ended || !self.misses_target()? {
            return Ok(status);
        }
        let is_trimming = self.missed_lift().is_some() && self.trim().is_some_and(|it| !it.state.has_given_up());
        Ok(if is_trimming { self.unfinished() } else { Status::TargetMissed })
    }

    /// The status of a run that has further to go.
    fn unfinished(&self) -> Status {
        let is_spent = self.progress.latest().iteration >= self.progress.step_limit(self.problem().case.march);
        if is_spent { Status::IterationLimit } else { Status::Running }
    }

    /// The lift coefficient and its target, if the two are too far apart.
    pub(crate) fn missed_lift(&self) -> Option<[f64; 2]> {
        let (latest, goal) = (self.progress.latest(), self.trim()?.goal);
        let lift = self.problem().lift_coefficient(latest.force, latest.trim)?;
        ((lift - goal.lift).abs() > goal.tolerance).then_some([lift, goal.lift])
    }

    fn misses_target(&mut self) -> Result<bool> {
        let problem = self.problem().clone();
        let has_target = problem.conditions.iter().flatten().any(|it| it.target_flow().is_some());
        let misses_flow = has_target && !problem.conditions.missed_flows(&self.system.surface()?).is_empty();
        Ok(misses_flow || self.missed_lift().is_some())
    }

    /// A residual can be at its rounding floor in every cell while the flow still forms, or is far from balance.
    fn check_floor(&mut self, status: Status, orders: f64) -> Result<Status> {
        let (problem, latest, widths) = (self.problem().clone(), self.progress.latest(), self.system.device.widths);
        let (mesh, surface) = (&problem.mesh, self.note_mass_flows()?);
        if status != Status::Converged {
            return Ok(status);
        }

        // The loads may still be settling as the residuals reach their floor, so only the later half counts.
        let history = &self.progress.history;
        let is_on_floor = |sample: &&Sample| self.progress.is_held_by_floor(sample, orders);
        let rest = min_steps_on_floor(&problem, widths).max(history.len() / 8);
        let steps = history.iter().rev().take(rest).take_while(is_on_floor).count().div_ceil(2);
        let (recent, epsilon) = (&history[history.len() - steps..], floor_epsilon(&problem, widths));
        let balance = Balance::new(&mut self.system, &surface, epsilon)?;
        let unit = problem.reference_force().unwrap_or(f64::INFINITY);
        let force_rounding = balance.force_rounding().min(MAX_COEFFICIENT_SWING * unit);
        let at_rest = (SPEED_BITS * epsilon).max(RESTING_MACH).powi(2)
            * problem.scales.pressure()
            * mesh.ranks().sum(mesh.volume())?;
        let energy_rounding = if latest.kinetic_energy < at_rest { f64::INFINITY } else { 0.0 };
        let force = Trend::new(recent, |it| it.force, balance.wall_force, force_rounding);
        let energy =
            Trend::new(recent, |it| Vec3::new(it.kinetic_energy, 0.0, 0.0), latest.kinetic_energy, energy_rounding);
        // A run whose steps have ceased cannot go on.
        if (force.drifts() || energy.drifts()) && latest.cfl > 0.0 {
            return Ok(self.unfinished());
        }
        let energy_swing = if latest.residual_drop < MIN_ORDERS_IF_STIRRED { MAX_DRIFT } else { MAX_ENERGY_SWING };
        let swinging = [("force on the walls", force, MAX_FORCE_SWING), ("kinetic energy", energy, energy_swing)]
            .into_iter()
            .find(|(_, it, fraction)| it.band > fraction * it.size + it.rounding);
        let swing =
            swinging.map(|(what, it, _)| format!("the {what} still swings by {:.1}%", 100.0 * it.band / it.size));
        balance.fault().or(swing).map_or(Ok(status), |cause| self.stall(cause, steps).map(Status::Stalled))
    }
}
