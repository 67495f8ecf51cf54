//! All that a run's next step depends on, taken from one solver and given to another.

use ndarray::Array2;

use super::progress::{Carried, Progress};
use super::{Problem, Sample, Solver, Stepper, View};
use crate::backend::Values;
use crate::backend::kernels::rows::Unknowns;
use crate::case::{Case, Condition, March};
use crate::{InputError, Result};

const SYNC_POINT: &str = "restart";
/// With other values of these keys, the residuals and coefficients of earlier steps would mean something else.
const SCALES_OF_HISTORY: [&str; 4] = ["physics.", "gas.", "freestream.", "reference."];

/// A run between two steps, in SI. It suits any backend.
#[derive(Debug, Clone)]
pub struct Checkpoint {
    pub(crate) case: Case,
    pub(crate) mesh_digest: u128,
    /// As [`View::state`] gives it.
    pub(crate) state: Array2<f64>,
    /// The last is of the state.
    pub(crate) history: Vec<Sample>,
    pub(crate) carried: Carried,
    pub(crate) evaluations: usize,
    /// The mass and then the energy, as far as a closed domain keeps them.
    pub(crate) kept_totals: Vec<f64>,
}

impl Checkpoint {
    /// Its step, time, residuals and loads.
    pub fn latest(&self) -> Sample {
        self.history.last().copied().unwrap_or_default()
    }

    /// The keys in which `case` poses another problem than the one that led here.
    pub fn changes(&self, case: &Case) -> Vec<String> {
        self.case.differences(case)
    }

    /// Refuses a problem on another mesh.
    pub fn check_mesh(&self, problem: &Problem) -> Result<()> {
        let (cells, own) = (problem.mesh.cells(), self.state.nrows());
        let fault = match cells == own {
            true if self.mesh_digest == problem.mesh_digest => return Ok(()),
            true => "its nodes, its scale or the order of its cells differ".to_owned(),
            false => format!("it has {own} cells, and the case's {cells}"),
        };
        let error = InputError::new(format!("the checkpoint is of another mesh: {fault}"));
        Err(error.with_help("use the mesh that it was made on, or start afresh").into())
    }

    /// By how much density and pressure rise where a free stream sets them, as it does with its Reynolds number.
    fn rise_to(&self, case: &Case) -> [f64; 2] {
        let is_open = case.boundaries.iter().any(|boundary| boundary.condition == Condition::Farfield);
        match (self.case.freestream, case.freestream, case.march) {
            (Some(old), Some(new), March::Steady { .. }) if is_open => {
                [new.density / old.density, new.pressure / old.pressure]
            }
            _ => [1.0; 2],
        }
    }
}

fn units_of_totals(problem: &Problem) -> [f64; 2] {
    [problem.scales.density, problem.scales.pressure()].map(|unit| unit * problem.scales.volume())
}

impl View<'_> {
    /// Brings the state to the host.
    pub fn checkpoint(&mut self) -> Result<Checkpoint> {
        let state = self.state()?;
        let Solver { system, stepper, progress, .. } = &mut *self.solver;
        let mut kept_totals = Vec::new();
        if let Stepper::Implicit(method) = stepper {
            for (&field, unit) in method.moves.totals.iter().zip(units_of_totals(&system.problem)) {
                kept_totals.push(system.device.read_rows::<f64>(field, 0..1)?[0] * unit);
            }
        }
        Ok(Checkpoint {
            case: system.problem.case.clone(),
            mesh_digest: system.problem.mesh_digest,
            state,
            history: progress.history.clone(),
            carried: progress.carried,
            kept_totals,
            evaluations: self.solver.residual_evaluations(),
        })
    }
}

impl Solver {
    /// Goes on from a checkpoint on the same mesh, at a sync point named `restart`.
    ///
    /// With the same case and backend, the next steps are those that the first run would have taken, bit for bit.
    /// With a [changed](Checkpoint::changes) case, it is a warm start whose steps and time count on. Between a steady
    /// case and an unsteady one, they start again.
    pub fn resume(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        let case = &self.problem().case;
        let (changes, latest) = (checkpoint.changes(case), checkpoint.latest());
        if !is_same_march(case, &checkpoint.case) {
            return self.start_from(checkpoint);
        }
        let keeps_history = !changes.iter().any(|key| SCALES_OF_HISTORY.iter().any(|table| key.starts_with(table)));
        let history = if keeps_history { checkpoint.history.clone() } else { vec![latest] };
        self.load(checkpoint, history, changes.is_empty())?;
        self.evaluations_at_restart = [checkpoint.evaluations, self.counted_evaluations()];
        Ok(())
    }

    /// Starts at step 0 from a checkpoint's state. Residuals are still measured against its largest ones.
    pub fn start_from(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        self.load(checkpoint, vec![Sample::default()], false)?;
        self.evaluations_at_restart = [1, self.counted_evaluations()];
        Ok(())
    }

    fn load(&mut self, checkpoint: &Checkpoint, history: Vec<Sample>, is_exact: bool) -> Result<()> {
        let problem = self.problem().clone();
        checkpoint.check_mesh(&problem)?;
        let [denser, harder] = checkpoint.rise_to(&problem.case);
        // Another model's turbulence starts as it would from cold.
        let columns = if checkpoint.case.model == problem.case.model { problem.equations() } else { 5 };
        let mut rows = if columns < problem.equations() {
            problem.initial_state()?
        } else {
            vec![Unknowns::default(); problem.mesh.cells()]
        };
        for (row, stored) in rows.iter_mut().zip(checkpoint.state.rows()) {
            row[..columns].iter_mut().zip(stored).for_each(|(value, &stored)| *value = stored);
            (row[0], row[4]) = (row[0] * denser, row[4] * harder);
        }
        self.system.device.sync(SYNC_POINT);
        self.replace_state(&rows)?;

        self.progress = Progress { history, ..Progress::new(problem.case.march) };
        if is_exact {
            self.progress.carried = checkpoint.carried;
        } else if is_same_march(&problem.case, &checkpoint.case) {
            let peaks = self.progress.carried.peaks.iter_mut().zip(checkpoint.carried.peaks);
            peaks.take(columns - 2).for_each(|(peak, stored)| *peak = stored * harder);
        }
        let Sample { iteration, time, .. } = self.progress.latest();
        match &mut self.stepper {
            Stepper::Explicit(method) => {
                method.set_clock(&mut self.system.device, iteration, time / problem.scales.time())?
            }
            Stepper::Implicit(method) => method.steps = iteration,
        }
        self.catch_up(SYNC_POINT)?;
        if let (Stepper::Implicit(method), true) = (&self.stepper, is_exact) {
            for ((&field, total), unit) in
                method.moves.totals.iter().zip(&checkpoint.kept_totals).zip(units_of_totals(&problem))
            {
                self.system.device.write(field, Values::reals(field.element, vec![total / unit; 2]))?;
            }
        }
        Ok(())
    }
}

fn is_same_march(a: &Case, b: &Case) -> bool {
    std::mem::discriminant(&a.march) == std::mem::discriminant(&b.march)
}
