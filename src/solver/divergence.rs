//! Tells that a run has blown up, and where.

use std::fmt;

use super::progress::News;
use super::{Solver, Status, Stepper};
use crate::Result;
use crate::backend::kernels::rows::Measure;
use crate::backend::kernels::{Fault, OVERFLOW_WORD};
use crate::case::LARGEST_SAFE_CFL;
use crate::math::Vec3;

/// Where and how a solution blew up.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Divergence {
    /// The step that failed, counted from 1.
    pub step: usize,
    /// Counted from 0, in the mesh file's order.
    pub cell: usize,
    /// The cell's centre.
    pub position: Vec3,
    /// Such as `density`.
    pub quantity: &'static str,
    /// What became of it.
    pub fate: &'static str,
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { step, cell, position, quantity, fate } = self;
        write!(f, "at step {step}, the {quantity} in cell {cell} at {position} {fate}")
    }
}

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

impl Solver {
    /// `status` is how the run would stand without it.
    pub(super) fn divergence(&mut self, news: &News, status: &Status) -> Result<Option<Divergence>> {
        // An overflow spoils the sums that later stages use, so it comes first.
        let mut words = news.faults.get(OVERFLOW_WORD).into_iter().chain(&news.faults).copied();
        let halted = *status == Status::Running
            && news.records.last().is_some_and(|last| last.step <= 0.0 || last.step.is_nan());
        let least_balanced = |measure: &Measure| measure.relative_squares.iter().sum();
        let (step, cell, (quantity, fate)) = match (words.find_map(Fault::from_word), &self.stepper) {
            (Some((place, fault)), _) => (news.steps.max(1), self.system.domain.order[place] as usize, describe(fault)),
            (None, Stepper::Implicit(method)) if halted => {
                match method.moves.krylov.relaxation.singular_cell(&mut self.system)? {
                    Some(cell) => (news.steps, cell, ("Jacobian", "has a zero pivot")),
                    None => {
                        (news.steps, self.worst_cell(least_balanced)?, ("residual", "could not be lowered by any step"))
                    }
                }
            }
            (None, _) if halted => (
                news.steps + 1,
                self.worst_cell(|measure| measure.rate)?,
                ("time step", "became too small to move the clock"),
            ),
            (None, Stepper::Explicit(_)) if self.grows_unstably(news.records.len()) => (
                news.steps,
                self.worst_cell(least_balanced)?,
                ("residual", "grew tenfold in three steps, at an unstable CFL number"),
            ),
            _ => return Ok(None),
        };
        Ok(Some(Divergence { step, cell, position: self.problem().mesh.cell_centres[cell], quantity, fate }))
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

    /// A NaN is the worst of all.
    fn worst_cell(&mut self, badness: impl Fn(&Measure) -> f64) -> Result<usize> {
        let monitor = match &self.stepper {
            Stepper::Explicit(method) => &method.monitor,
            Stepper::Implicit(method) => &method.moves.monitor,
        };
        let measures: Vec<Measure> = self.system.domain.read_cells(&mut self.system.device, &monitor.measures)?;
        let badness = |cell: &usize| badness(&measures[*cell]).abs();
        Ok((0..measures.len()).max_by(|a, b| badness(a).total_cmp(&badness(b))).unwrap_or(0))
    }
}
