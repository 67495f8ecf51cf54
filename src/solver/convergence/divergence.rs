//! Detects divergence, and finds the cell where it happened. The signs are an unphysical state, a step that cannot be
//! taken, and a residual that grows at an unstable CFL number.

use crate::Result;
use crate::case::LARGEST_SAFE_CFL;
use crate::discretization::domain::Domain;
use crate::ops::fault::{Fault, OVERFLOW_WORD};
use crate::ops::rows::Measure;
use crate::solver::monitor::report::StepReport;
use crate::solver::{Divergence, Sample, Solver, Status, Stepper};

/// A run above the safe CFL number is tested for instability once its residual grows so much within so many steps.
const SUSPECT_GROWTH: f64 = 2.0;
const GROWTH_STEPS: usize = 100;
/// At the end of a run, this much growth over all its steps is enough.
const SUSPECT_GROWTH_AT_END: f64 = 1.2;
/// It is unstable if a few stable steps leave less than this fraction of the residual.
const UNSTABLE_DECAY: f64 = 0.6;

/// The quantity at fault and what became of it, in words.
fn describe(fault: Fault) -> (&'static str, &'static str) {
    const LOW: &str = "fell to zero or below";
    const HIGH: &str = "grew without bound or is not a number";
    match fault {
        Fault::DensityLow => ("density", LOW),
        Fault::DensityHigh => ("density", HIGH),
        Fault::SpeedHigh => ("velocity", HIGH),
        Fault::PressureLow => ("pressure", LOW),
        Fault::PressureHigh => ("pressure", HIGH),
        Fault::TemperatureHigh => ("temperature", HIGH),
        Fault::FluxOverflow => ("flux", "overflowed its fixed-point sum or is not a number"),
    }
}

/// A cell's squared residual relative to its state, summed over the equations.
pub(crate) fn relative_residual_squared(measure: &Measure) -> f64 {
    measure.relative_squares.iter().sum()
}

impl Solver {
    /// Where the run has diverged, if it has. `status` is how it would stand otherwise.
    pub(crate) fn divergence(&mut self, report: &StepReport, status: &Status) -> Result<Option<Divergence>> {
        // An overflow poisons the sums that later stages use, so it comes first.
        let mut words = report.faults.get(OVERFLOW_WORD).into_iter().chain(&report.faults).copied();
        let halted = *status == Status::Running
            && report.records.last().is_some_and(|last| last.step <= 0.0 || last.step.is_nan());
        let fault = words.find_map(Fault::from_word);
        let oscillates = fault.is_none() && !halted && self.oscillates_unstably(report, status)?;
        let (step, cell, (quantity, fate)) = match (fault, &self.stepper) {
            (Some((place, fault)), _) => {
                let Domain { first_cell, order, .. } = &self.system.domain;
                let own = order.get(place.wrapping_sub(*first_cell)).map(|&cell| cell as usize);
                (report.steps.max(1), self.first_number(own)?.unwrap_or_default(), describe(fault))
            }
            (None, Stepper::Implicit(method)) if halted => {
                let own = method.newton.fgmres.preconditioner.singular_cell(&mut self.system)?;
                match self.first_number(own)? {
                    Some(cell) => (report.steps, cell, ("Jacobian", "has a zero pivot")),
                    None => (
                        report.steps,
                        self.worst_cell(relative_residual_squared)?,
                        ("residual", "could not be lowered by any step"),
                    ),
                }
            }
            (None, _) if halted => (
                report.steps + 1,
                self.worst_cell(|measure| measure.rate)?,
                ("time step", "became too small to move the clock"),
            ),
            (None, Stepper::Explicit(_)) if self.grows_unstably(report.records.len()) => (
                report.steps,
                self.worst_cell(relative_residual_squared)?,
                ("residual", "grew tenfold in three steps, at an unstable CFL number"),
            ),
            _ if oscillates => (
                report.steps,
                self.worst_cell(relative_residual_squared)?,
                ("residual", "grew into oscillations of the mesh's scale, at an unstable CFL number"),
            ),
            _ => return Ok(None),
        };
        let mesh = &self.problem().mesh;
        Ok(Some(Divergence { step, cell, position: mesh.of_cell(cell, |own| mesh.cell_centres[own])?, quantity, fate }))
    }

    /// The number in the file of the lowest rank's cell, if any names one.
    fn first_number(&self, own: Option<usize>) -> Result<Option<usize>> {
        let mesh = &self.problem().mesh;
        mesh.ranks().first(own.map(|cell| mesh.cell_number(cell)))
    }

    /// Catches a blow-up that is still finite and positive when the run ends, among the last `new` states.
    fn grows_unstably(&self, new: usize) -> bool {
        let history = &self.progress.history;
        history[history.len().saturating_sub(new + 3).max(self.progress.first_own)..].windows(4).any(|states| {
            let (first, last) = (states[0], states[3]);
            let grown = |equation: usize| {
                last.residuals[equation] > 10.0 * first.residuals[equation] && !last.at_floor[equation]
            };
            first.cfl > LARGEST_SAFE_CFL && (0..3).all(grown)
        })
    }

    /// Catches an instability that grows slowly, or that the limiter holds at a finite size. A flow's own growth can
    /// look the same, but only the instability dies within a few stable steps.
    fn oscillates_unstably(&mut self, report: &StepReport, status: &Status) -> Result<bool> {
        let (Stepper::Explicit(method), Some(last)) = (&mut self.stepper, report.records.last()) else {
            return Ok(false);
        };
        let (span, growth) = match status {
            Status::Running => (report.records.len().max(GROWTH_STEPS), SUSPECT_GROWTH),
            _ => (usize::MAX, SUSPECT_GROWTH_AT_END),
        };
        let history = &self.progress.history;
        let recent = &history[history.len().saturating_sub(span)..];
        let units = self.system.problem.scales.residuals();
        let norm = |it: &Sample| {
            (it.residuals[0] / units[0]).hypot(it.residuals[1] / units[1]).hypot(it.residuals[2] / units[4])
        };
        let lowest = recent.iter().filter(|it| it.cfl > LARGEST_SAFE_CFL).map(norm).fold(f64::INFINITY, f64::min);
        // A short last step is stable, and may already have damped the oscillations.
        let present = recent.iter().rev().take(2).map(norm).fold(0.0, f64::max);
        let is_rounding = self.progress.latest().at_floor.iter().all(|&it| it);
        let has_stepped = history.len() > self.progress.first_own + 1;
        if !self.system.problem.case.march.is_unsteady() || !has_stepped || is_rounding || present <= growth * lowest {
            return Ok(false);
        }
        Ok(method.residual_after_stable_steps(&mut self.system, report.steps, last)? < UNSTABLE_DECAY * present)
    }

    /// Of each cell, in the mesh's order.
    pub(crate) fn of_measures(&mut self, value: impl Fn(&Measure) -> f64 + Sync) -> Result<Vec<f64>> {
        let monitor = match &self.stepper {
            Stepper::Explicit(method) => &method.monitor,
            Stepper::Implicit(method) => &method.newton.monitor,
        };
        self.system.domain.map_cells(&mut self.system.device, &monitor.measures, |measure| value(&measure))
    }

    /// The cell with the greatest `badness`, by its number in the mesh file. A NaN is the worst of all.
    pub(crate) fn worst_cell(&mut self, badness: impl Fn(&Measure) -> f64 + Sync) -> Result<usize> {
        let all = self.of_measures(badness)?;
        let badness = |cell: &usize| all[*cell].abs();
        let (mesh, own) =
            (&self.problem().mesh, (0..all.len()).max_by_key(|cell| badness(cell).to_bits()).unwrap_or(0));
        Ok(mesh.ranks().fold_one([badness(&own).to_bits(), mesh.cell_number(own) as u64], Ord::max)?[1] as usize)
    }
}
