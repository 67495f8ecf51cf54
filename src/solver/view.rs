//! What can be read and written at a sync point.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use super::convergence::divergence::relative_residual_squared;
use super::system::System;
use super::{Averaged, Problem, Sample, Solver, Status, Stepper};
use crate::case::March;
use crate::math::Mat3;
use crate::ops::fault::Fault;
use crate::physics::boundary::data::Surface;
use crate::physics::gas::Primitive;
use crate::physics::point::Transport;
use crate::physics::turbulence::model::Sign;
use crate::physics::unknowns::{Unknowns, flow_part, scalar_part};
use crate::{InputError, Result};

/// A solver at a sync point. Each field crosses the bus only when asked for.
pub struct View<'a> {
    pub(crate) solver: &'a mut Solver,
    point: String,
    /// Once the results have asked for it.
    state: Option<Arc<Array2<f64>>>,
}

impl<'a> View<'a> {
    pub(crate) fn new(solver: &'a mut Solver, point: &str) -> Self {
        Self { solver, point: point.to_owned(), state: None }
    }

    /// The solver, for what it can tell without a transfer.
    pub fn solver(&self) -> &Solver {
        self.solver
    }

    /// Whether the run goes on.
    pub fn status(&self) -> &Status {
        &self.solver.progress.status
    }

    /// Every state so far, in order.
    pub fn history(&self) -> &[Sample] {
        &self.solver.progress.history
    }

    /// The states that this solver's own steps led to.
    pub(crate) fn own_steps(&self) -> &[Sample] {
        &self.history()[self.solver.progress.first_own + 1..]
    }

    /// Those among them whose Newton steps fell short of `unsteady.inner_orders`, and not through rounding.
    pub(crate) fn unconverged_steps(&self) -> &[usize] {
        &self.solver.progress.unconverged_steps
    }

    /// The present state.
    pub fn latest(&self) -> Sample {
        self.solver.progress.latest()
    }

    /// A row for each cell, in the mesh's order: density, the three components of velocity, pressure, and then
    /// the model's variables: ν̃, or k and ω, or those two with γ and Reθt. On several ranks, each has its own cells' rows.
    pub fn state(&mut self) -> Result<Array2<f64>> {
        let system = &mut self.solver.system;
        let (rows, units) = (system.read_state()?, system.problem.scales.unknowns());
        let columns = system.problem.equations();
        let mut numbers = vec![0.0; rows.len() * columns];
        let in_si = |(found, row): (&mut [f64], &Unknowns)| (0..columns).for_each(|i| found[i] = row[i] * units[i]);
        numbers.par_chunks_mut(columns).zip(&rows).for_each(in_si);
        Ok(Array2::from_shape_vec((rows.len(), columns), numbers).expect("it was made in this shape"))
    }

    /// The same, which crosses the bus once for all who ask.
    pub(crate) fn shared_state(&mut self) -> Result<Arc<Array2<f64>>> {
        let state = self.state.take().map_or_else(|| self.state().map(Arc::new), Ok)?;
        Ok(self.state.insert(state).clone())
    }

    /// Replaces the state with one laid out as [`state`](Self::state) gives it. The run goes on from its time and step.
    ///
    /// The next step of BDF2 is of first order, so to act on every step, use [`set_source`](Self::set_source).
    pub fn set_state(&mut self, state: ArrayView2<f64>) -> Result<()> {
        let system = &mut self.solver.system;
        let wanted = (system.problem.mesh.cells(), system.problem.equations());
        if state.dim() != wanted {
            return Err(InputError::new(format!("the state has the shape {:?}, not {wanted:?}", state.dim())).into());
        }
        let rows: Vec<Unknowns> =
            state.rows().into_iter().map(|row| std::array::from_fn(|i| row.get(i).copied().unwrap_or(0.0))).collect();
        self.state = None;
        self.solver.replace_state(&rows)?;
        self.solver.note_change();
        self.solver.progress.start_anew(self.solver.system.problem.case.march);
        self.solver.catch_up(&self.point)
    }

    /// Finds the residual of the present state anew, after a change to its equations.
    pub(crate) fn evaluate_again(&mut self) -> Result<()> {
        self.solver.note_change();
        let Solver { system, stepper, progress, fresh, .. } = &mut *self.solver;
        progress.forget_changed_peaks();
        if let Stepper::Implicit(method) = stepper {
            method.renew(system, &progress.controller)?;
            self.solver.ahead = true;
        } else if !matches!(progress.status, Status::Diverged(_)) {
            system.residual.clear(&mut system.device)?;
            *fresh = true;
        }
        self.solver.catch_up(&self.point)
    }

    /// Each cell's eddy viscosity, if the model has one.
    pub fn eddy_viscosity(&mut self) -> Result<Option<Vec<f64>>> {
        let System { problem, device, domain, residual, .. } = &mut self.solver.system;
        let fields: Option<Vec<_>> =
            residual.flows.iter().map(|flow| flow.transport.filter(|_| flow.model.is_turbulent())).collect();
        let unit = problem.scales.viscosity();
        fields.map(|fields| domain.map_cells(device, &fields, |row: Transport| row.eddy_viscosity * unit)).transpose()
    }

    pub(crate) fn velocity_gradients(&mut self) -> Result<Vec<Mat3>> {
        self.solver.system.velocity_gradients(&self.point)
    }

    /// Each cell's residual, as the relative change that it would make to the cell's state in a step at a CFL number of 1.
    pub fn cell_residuals(&mut self) -> Result<Vec<f64>> {
        self.solver.of_measures(|measure| relative_residual_squared(measure).sqrt())
    }

    /// Whether a steady run is short of its orders only where rounding allows no more.
    pub(crate) fn is_held_by_floor(&self) -> bool {
        let March::Steady { orders, .. } = self.solver.problem().case.march else { return false };
        self.solver.progress.is_held_by_floor(&self.latest(), orders)
    }

    /// The state at each probe, for one of the history's samples. It is NaN before a restart that added the probe.
    pub(crate) fn probes_at(&self, sample: usize) -> &[Primitive] {
        let count = self.solver.problem().probe_cells.len();
        &self.solver.progress.probes[sample * count..][..count]
    }

    /// The time that the averages start from, once the run has passed it.
    pub(crate) fn averaged_since(&self) -> Option<f64> {
        self.solver.system.averages.as_ref().map(|averages| averages.since).filter(|&since| since < self.latest().time)
    }

    pub(crate) fn averages(&mut self) -> Result<Option<Averaged>> {
        let time = self.latest().time;
        self.solver.system.read_averages(time)
    }

    /// For each of the mesh's boundary faces, the state and the flux that the solver applies. Periodic ones have none.
    pub(crate) fn surface(&mut self) -> Result<Vec<Option<Surface>>> {
        self.solver.system.surface()
    }

    /// The same, averaged over time. It is empty unless the case is a turbomachine that has averages.
    pub(crate) fn mean_surface(&mut self) -> Result<Vec<Option<Surface>>> {
        self.solver.system.mean_surface()
    }
}

impl Solver {
    /// Checks and writes a state that is in SI and in the mesh's order. It needs an open sync point.
    pub(crate) fn replace_state(&mut self, rows: &[Unknowns]) -> Result<()> {
        let system = &mut self.system;
        if let Some(cell) = rows.iter().position(|&row| !is_usable(&system.problem, row)) {
            let state = &rows[cell][..system.problem.equations()];
            let cell = system.problem.mesh.cell_number(cell);
            let error = InputError::new(format!("cell {cell} cannot have the state {state:?}"));
            let help = "density, pressure and ω are positive, and within a millionfold of the case's; \
                on a 2D mesh, velocity along z is 0";
            return Err(error.with_help(help).into());
        }
        system.write_state(rows)?;
        if let Stepper::Implicit(method) = &mut self.stepper {
            method.dual_time.iter_mut().for_each(|dual_time| dual_time.last_step = 0.0);
        }
        (self.fresh, self.is_at_start) = (true, false);
        system.residual.clear(&mut system.device)
    }
}

fn is_usable(problem: &Problem, row: Unknowns) -> bool {
    let Primitive { density, velocity, pressure } = problem.scales.scaled(flow_part(row));
    let range = f64::from(Fault::MIN)..f64::from(Fault::MAX);
    let variables = problem.case.model.properties().variables.iter();
    range.contains(&density)
        && range.contains(&pressure)
        && velocity.dot(velocity) < range.end
        && row.iter().all(|value| value.is_finite())
        && (problem.mesh.flow_dimension() == 3 || velocity.z == 0.0)
        && variables.zip(scalar_part(row)).all(|(variable, value)| variable.sign != Sign::Positive || value > 0.0)
}
