//! The residual history of a run, and its convergence test.
//!
//! A steady run has converged once the L2 norm of each residual has either dropped by `steady.orders` from its peak, or
//! come to rest on its rounding floor.

use std::array::from_fn;

use crate::backend::{Element, Widths};
use crate::case::March;
use crate::math::Vec3;
use crate::ops::rows::Record;
use crate::physics::gas::Primitive;
use crate::physics::unknowns::{EQUATIONS, equation_of};
use crate::solver::implicit::controller::TUNING;
use crate::solver::monitor::report::StepReport;
use crate::solver::monitor::rounding::rounding_floor;
use crate::solver::{ControllerState, Problem, Status};

/// One state of a run, in SI.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// The steps that led to it.
    pub iteration: usize,
    /// Zero in a steady run.
    pub time: f64,
    /// The largest CFL number of the step that leaves it.
    pub cfl: f64,
    pub(crate) residuals: [f64; EQUATIONS],
    /// The orders that the residuals have dropped from their largest values: the least of them. In an implicit
    /// step in time, it is how far they dropped together within that step.
    pub residual_drop: f64,
    pub(crate) at_floor: [bool; EQUATIONS],
    /// On the boundaries that the coefficients are taken over.
    pub force: Vec3,
    /// The part of it that viscous stress makes.
    pub friction: Vec3,
    /// Of the force, about the reference origin.
    pub moment: Vec3,
    /// The part of it that viscous stress makes.
    pub friction_moment: Vec3,
    /// What a fixed `freestream.cl` has added to the case's angle of attack, in degrees.
    pub trim: f64,
    /// Over the whole mesh, in J.
    pub kinetic_energy: f64,
    /// Those of the linear solves in the implicit step that led to it. The first few steps of a steady run take none.
    pub krylov_iterations: usize,
    /// The fraction of its right side that the last of those solves left.
    pub linear_residual: f64,
}

impl Sample {
    /// The L2 norm of the cells' net fluxes, for mass, momentum, energy and then the turbulence variables. Those that
    /// the model lacks are zero.
    pub fn residuals(&self) -> &[f64] {
        &self.residuals
    }

    /// Whether each residual is as small as rounding allows.
    pub fn at_floor(&self) -> &[bool] {
        &self.at_floor
    }
}

/// All that the host knows of a run, as of the last sync point.
pub(crate) struct Progress {
    pub history: Vec<Sample>,
    /// For each sample, the state at each probe.
    pub probes: Vec<Primitive>,
    /// The index of the sample at which this solver took over. Earlier samples may be of another method.
    pub first_own: usize,
    pub status: Status,
    pub controller: ControllerState,
    /// Each residual's largest value.
    pub peaks: [f64; EQUATIONS],
    /// The peaks as they were when the caller first changed the state or the equations.
    pub unchanged_peaks: Option<[f64; EQUATIONS]>,
    /// This solver's own time steps whose inner iterations did not converge, as in [`StepReport`].
    pub unconverged_steps: Vec<usize>,
    /// The step from which the run's gains are judged: the last at which it was changed, or resumed after a stall.
    pub judged_from: usize,
    /// The step from which `steady.max_iterations` counts. It is 0 in an unsteady run.
    pub counted_from: usize,
    /// For each sync point since the residuals reached their floor or ceased to fall: its step, and each boundary's mass flow.
    pub mass_flows: Vec<(usize, Vec<f64>)>,
}

impl Progress {
    pub fn new(march: March) -> Self {
        let controller = match march {
            March::Steady { cfl, .. } => TUNING.steady_start(cfl),
            March::Unsteady { .. } => TUNING.unsteady_start(),
        };
        let (history, probes, unconverged_steps, mass_flows) = Default::default();
        Self {
            history,
            probes,
            first_own: 0,
            status: Status::Running,
            controller,
            peaks: [0.0; EQUATIONS],
            unchanged_peaks: None,
            unconverged_steps,
            judged_from: 0,
            counted_from: 0,
            mass_flows,
        }
    }

    /// Called at each change by the caller. The peaks from a wild change, since undone, would make any state look
    /// converged.
    pub fn forget_changed_peaks(&mut self) {
        self.peaks = *self.unchanged_peaks.get_or_insert(self.peaks);
        self.judged_from = self.latest().iteration;
    }

    /// Called when the caller gives a new state, which may be the way back from a blow-up.
    pub fn start_anew(&mut self, march: March) {
        self.forget_changed_peaks();
        if TUNING.is_halted(self.controller) {
            self.controller = Self::new(march).controller;
        }
    }

    pub fn latest(&self) -> Sample {
        self.history.last().copied().unwrap_or_default()
    }

    /// The orders by which each residual lies below its peak. A residual of exactly zero counts as sixteen orders, all
    /// that f64 can show, and a NaN as none.
    fn drops(&self, residuals: [f64; EQUATIONS]) -> [f64; EQUATIONS] {
        from_fn(|i| if residuals[i] == 0.0 { 16.0 } else { (self.peaks[i] / residuals[i]).log10().max(0.0) })
    }

    /// The least of those.
    pub fn drop_of(&self, sample: &Sample) -> f64 {
        self.drops(sample.residuals).into_iter().fold(f64::INFINITY, f64::min)
    }

    /// The samples from [`judged_from`](Self::judged_from) on.
    pub fn judged(&self) -> &[Sample] {
        &self.history[self.history.partition_point(|sample| sample.iteration < self.judged_from)..]
    }

    /// Adds the states of a method's report to the history. The first may replace the latest.
    pub fn record(&mut self, problem: &Problem, report: &StepReport, widths: Widths) {
        let first = report.steps + 1 - report.records.len();
        let replaced = self.history.last().filter(|it| it.iteration == first).copied().unwrap_or_default();
        self.history.truncate(self.history.partition_point(|sample| sample.iteration < first));
        self.probes.truncate(self.history.len() * problem.probe_cells.len());
        self.probes.extend(report.probes.iter().map(|&state| problem.scales.state_in_si(state)));
        self.unconverged_steps.extend(&report.unconverged_steps);
        for (index, &record) in report.records.iter().enumerate() {
            let sample = self.sample(problem, first + index, record, widths);
            let residual_drop = report.inner_orders.get(index).copied().unwrap_or(sample.residual_drop);
            let solves = report.linear_solves.get(index).copied().flatten();
            let (krylov_iterations, linear_residual) = solves
                .map_or((replaced.krylov_iterations, replaced.linear_residual), |it| {
                    (it.krylov_iterations, it.linear_residual)
                });
            let trim = report.trims.get(index).copied().unwrap_or_default();
            self.history.push(Sample { residual_drop, krylov_iterations, linear_residual, trim, ..sample });
        }
    }

    /// The sample of the state that `iteration` steps led to. It also raises the peaks.
    fn sample(&mut self, problem: &Problem, iteration: usize, record: Record, widths: Widths) -> Sample {
        let (scales, units) = (problem.scales, problem.scales.residuals());
        let mut residuals = [0.0; EQUATIONS];
        for (equation, unit) in units.into_iter().enumerate().map(|(i, unit)| (equation_of(i), unit)) {
            residuals[equation] = (record.measure.squares[equation] * unit * unit).sqrt();
        }
        self.peaks = from_fn(|i| self.peaks[i].max(residuals[i]));
        let floor = rounding_floor(problem, widths);
        let steady = matches!(problem.case.march, March::Steady { .. });
        Sample {
            iteration,
            time: record.time * scales.time(),
            cfl: if steady { record.step } else { record.step * record.measure.rate },
            residuals,
            residual_drop: self.drops(residuals).into_iter().fold(f64::INFINITY, f64::min),
            at_floor: record.measure.relative_squares.map(|squares| squares <= floor),
            force: problem.mesh.over_whole_turn(record.load.force) * scales.force(),
            friction: problem.mesh.over_whole_turn(record.load.friction) * scales.force(),
            moment: problem.mesh.over_whole_turn(record.load.moment) * (scales.force() * scales.length),
            friction_moment: problem.mesh.over_whole_turn(record.load.friction_moment)
                * (scales.force() * scales.length),
            kinetic_energy: record.measure.kinetic_energy * scales.force() * scales.length,
            ..Sample::default()
        }
    }

    /// Whether a residual has been at its floor long enough to show that it falls no further.
    /// A slow transient in f32 can pass below the floor while the flow still changes.
    fn rests_on_floor(&self, equation: usize, min_steps: usize) -> bool {
        let Some(first) = self.history.len().checked_sub(min_steps.max(self.history.len() / 8)) else { return false };
        let recent = &self.history[first..];
        let falls = self.latest().residuals[equation] < 0.5 * recent[0].residuals[equation];
        !falls && recent.iter().all(|sample| sample.at_floor[equation])
    }

    /// Whether every residual that has dropped by less than `orders` is at its floor, and there is such a one.
    pub fn is_held_by_floor(&self, sample: &Sample, orders: f64) -> bool {
        let drops = self.drops(sample.residuals);
        let mut short = (0..EQUATIONS).filter(|&i| drops[i] < orders).peekable();
        short.peek().is_some() && short.all(|i| sample.at_floor[i])
    }

    /// The step at which the run gives up.
    pub fn step_limit(&self, march: March) -> usize {
        let limit = u32::MAX as usize;
        match march {
            March::Steady { max_iterations, .. } => (self.counted_from + max_iterations).min(limit),
            March::Unsteady { max_steps, .. } => max_steps.unwrap_or(limit).min(limit),
        }
    }

    /// How a run with no fault stands, by its residuals and its clock alone.
    pub fn check_convergence(&self, problem: &Problem, widths: Widths) -> Status {
        let (latest, march) = (self.latest(), problem.case.march);
        let drops = self.drops(latest.residuals);
        let min_steps = min_steps_on_floor(problem, widths);
        let stuck = |i: usize| latest.cfl == 0.0 && latest.at_floor[i];
        let settled = |orders: f64, i: usize| drops[i] >= orders || self.rests_on_floor(i, min_steps) || stuck(i);
        match march {
            March::Steady { orders, .. } if (0..EQUATIONS).all(|i| settled(orders, i)) => Status::Converged,
            March::Unsteady { end_time, .. } if latest.time >= end_time * (1.0 - 0.5 * widths.epsilon(widths.real)) => {
                Status::Finished
            }
            _ if latest.iteration >= self.step_limit(march) => Status::IterationLimit,
            _ => Status::Running,
        }
    }
}

/// The steps for which a residual must stay on its rounding floor before it counts as converged.
pub(crate) fn min_steps_on_floor(problem: &Problem, widths: Widths) -> usize {
    match (problem.is_implicit(), widths.narrow) {
        (true, Element::F64) => 5,
        (true, _) => 30,
        (false, _) => 1000,
    }
}
