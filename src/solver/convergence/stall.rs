//! Ends an implicit steady run that has stopped gaining, as one does whose flow has no steady state.

use super::divergence::relative_residual_squared;
use super::trend::Trend;
use crate::Result;
use crate::physics::boundary::data::Surface;
use crate::solver::{Sample, Solver, Stall};

/// A run has stalled if its residuals have not fallen tenfold below their best in this many steps. Newton's method
/// gains an order in a step, but may first take dozens to move a shock or to mend a few cells.
const PATIENCE: usize = 60;
/// It gets this many if its loads are still moving one way.
const PATIENCE_IN_TRANSIENT: usize = 100;
/// The last steps, over which a stall's loads and mass flows are given.
const REPORTED_STEPS: usize = 30;

/// The steps since the best of some drops in the residuals, in orders, was still an order short of the best of all.
fn steps_without_gain(drops: &[f64]) -> usize {
    let best = drops.iter().copied().fold(0.0, f64::max);
    drops.iter().skip_while(|&&drop| drop <= best - 1.0).count().saturating_sub(1)
}

fn patience(recent: &[Sample]) -> usize {
    let size = recent[recent.len() - 1].force.length();
    if Trend::new(recent, |it| it.force, size, 0.0).drifts() { PATIENCE_IN_TRANSIENT } else { PATIENCE }
}

impl Solver {
    /// The stall, if the run has come to one.
    pub(super) fn check_gains(&mut self) -> Result<Option<Stall>> {
        let (progress, judged) = (&self.progress, self.progress.judged());
        let idle = steps_without_gain(&judged.iter().map(|it| progress.drop_of(it)).collect::<Vec<_>>());
        if idle + REPORTED_STEPS <= PATIENCE {
            return Ok(None);
        }
        let has_stalled = idle >= patience(&judged[judged.len() - REPORTED_STEPS..]);
        // Whoever restarts a stalled run wants it to go on.
        if has_stalled && progress.history.len() == progress.first_own + 1 {
            self.progress.judged_from = self.progress.latest().iteration;
            return Ok(None);
        }
        self.note_mass_flows()?;
        let cause = format!("the residuals have not fallen tenfold in {idle} steps");
        has_stalled.then(|| self.stall(cause, REPORTED_STEPS)).transpose()
    }

    /// Keeps the present mass flows for a stall's report, and gives the surface that they are from.
    pub(super) fn note_mass_flows(&mut self) -> Result<Vec<Option<Surface>>> {
        let (surface, problem) = (self.system.surface()?, &self.system.problem);
        let flows = problem.mesh.boundaries.iter().map(|boundary| problem.conditions.mass_flow(boundary, &surface));
        self.progress.mass_flows.push((self.progress.latest().iteration, flows.collect()));
        Ok(surface)
    }

    /// A stall whose loads are given over the last `steps` states.
    pub(super) fn stall(&mut self, cause: String, steps: usize) -> Result<Stall> {
        let first = self.progress.history[self.progress.history.len() - steps].iteration;
        let flows = self.progress.mass_flows.iter().filter(|(step, _)| *step >= first);
        let mass_flows = flows.map(|(_, flows)| flows.clone()).collect();
        let (cell, mesh) = (self.worst_cell(relative_residual_squared)?, &self.problem().mesh);
        Ok(Stall { cell, position: mesh.of_cell(cell, |own| mesh.cell_centres[own])?, cause, steps, mass_flows })
    }
}

#[test]
fn only_a_fall_of_a_whole_order_counts_as_a_gain() {
    assert_eq!(steps_without_gain(&[0.0, 1.0, 2.5, 4.0]), 0);
    assert_eq!(steps_without_gain(&[0.0, 3.0, 2.0, 3.5, 1.0, 3.9]), 4);
    assert_eq!(steps_without_gain(&[0.0, 0.5, 0.2]), 2);
}
