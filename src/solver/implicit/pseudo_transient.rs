//! One step of pseudo-transient continuation, with its line search. It solves
//!
//! ```text
//! (V/Δτ Γ + ∂R/∂U) ΔU = -R
//! ```
//!
//! by Jacobian-free FGMRES in a Newton step, or by one multigrid cycle in a smoothing step. Δτ is each cell's own
//! time step at the given CFL number, and Γ is the low-Mach preconditioner. The line search then takes the longest part
//! of ΔU that leaves a small enough unsteady residual, R(U + ΔU) + V/Δτ Γ ΔU.

use super::controller::{AcceptedStep, TUNING};
use super::jacobian_free::JacobianFree;
use super::preconditioner::ApproximateJacobian;
use crate::Result;
use crate::backend::{Element, Field, Launch, Values};
use crate::discretization::domain::{Site, packing_for};
use crate::linear::Preconditioner;
use crate::linear::dots::GramSchmidt;
use crate::linear::fgmres::Fgmres;
use crate::linear::reduction::Reduction;
use crate::linear::stopping::is_worth_going_on;
use crate::math::Row;
use crate::ops::copy_rows::CopyRows;
use crate::ops::implicit::conserve_total::{ConserveTotal, ConservedQuantity};
use crate::ops::implicit::linearise::{LinearisationPoint, Linearise};
use crate::ops::implicit::unsteady_residual::UnsteadyResidual;
use crate::ops::implicit::update_state::{StepLength, UpdateState};
use crate::ops::rows::ModelRows;
use crate::ops::rows::Record;
use crate::solver::monitor::norms::Monitor;
use crate::solver::system::System;

#[cfg(test)]
mod tests;

pub const SYNC_POINT: &str = "newton";

pub enum StepKind<'a> {
    /// FGMRES on the true Jacobian, to a tolerance. `guess` is the Krylov iterations to expect, and is brought up to
    /// date.
    Newton { tolerance: f64, guess: &'a mut usize },
    /// A multigrid cycle on the damped first-order Jacobian. It cannot converge fast, but it removes local errors.
    Smoothing,
}

pub struct PseudoTransient {
    pub monitor: Monitor,
    pub fgmres: Fgmres<JacobianFree, ApproximateJacobian>,
    cfl: Field,
    step_length: Field,
    /// The squares of [`AcceptedStep`]'s two norms.
    merit: Field,
    /// Records the totals that a closed domain must keep.
    start: Vec<Launch>,
    evaluate: Vec<Launch>,
    linearise: Vec<Launch>,
    relax: Vec<Launch>,
    /// Updates the state by `step_length`, and evaluates its unsteady residual.
    trial: Vec<Launch>,
    /// Sets the state back to the linearisation point, and evaluates it.
    restore: Vec<Launch>,
    /// These copy the linearisation point aside, and back again.
    save: Vec<Launch>,
    recall: Vec<Launch>,
    /// For mass and then energy, as far as they are conserved: the total to keep, and the present one.
    pub totals: Vec<Field>,
    /// The coefficient of the new state in BDF2, which a step in time adds to the diagonal per unit volume.
    pub time_rate: f64,
    /// The CFL number of the last step, if that was a whole smoothing step. Its matrix then serves the next one too.
    pub smoothed_at: Option<f64>,
    pub evaluations: usize,
    pub krylov_iterations: usize,
    /// The norms and loads of the present state.
    pub present: Record,
    /// The weighted norm of R at the start of the last step.
    pub residual: f64,
    /// What the last Newton step's linear solve left of its right side.
    pub linear_residual: f64,
}

/// Writes a few numbers to the device, at a sync point.
pub fn send(system: &mut System, field: Field, values: &[f64]) -> Result<()> {
    system.device.sync(SYNC_POINT);
    system.device.write(field, Values::reals(field.element, values.to_vec()))
}

impl PseudoTransient {
    pub fn new(system: &mut System) -> Result<Self> {
        let System { problem, device, domain, residual, .. } = system;
        let (real, row) = (device.widths.real, ModelRows::of(problem.case.model).unknowns);
        let dt_over_volume = domain.fields(device, "dt_over_volume", Site::Cells, Row::Scalar, real)?;
        let pseudo_time_diagonal = domain.fields(device, "pseudo_time_diagonal", Site::Cells, row, real)?;
        let monitor = Monitor::new(device, domain, problem, residual, Some(&dt_over_volume))?;
        let mut vector = |name| domain.fields(device, name, Site::Cells, row, real);
        let (unknowns, residuals, variable_scales) =
            (vector("base")?, vector("base_residual")?, vector("variable_scales")?);
        let (weights, saved, packing) = (vector("equation_weights")?, vector("saved")?, packing_for(problem));
        let unsteady_residuals =
            domain.fields(device, "unsteady_residual", Site::Cells, packing.row(), Element::F32)?;
        let base = |b: usize| LinearisationPoint {
            packing,
            unknowns: unknowns[b],
            residual: residuals[b],
            variable_scales: variable_scales[b],
            weights: weights[b],
            pseudo_time_diagonal: pseudo_time_diagonal[b],
        };
        let bases: Vec<_> = (0..domain.parts.len()).map(base).collect();
        let mut numbers = |name, count| device.zeros(name, count, Row::Scalar, real);
        let (cfl, step_length, merit) = (numbers("cfl", 1)?, numbers("step_length", 1)?, numbers("merit", 2)?);
        let (flows, faults, residuals) = (residual.flows.clone(), residual.faults, residual.residuals.clone());
        let evaluate = [&residual.launches[..], &monitor.launches].concat();

        let work = &domain.fields(device, "work", Site::Cells, packing.row(), Element::F32)?;
        let (operator, jacobian) = (JacobianFree::new(system, &bases)?, ApproximateJacobian::new(system, &bases)?);
        let relax = jacobian.apply(&mut system.device, 0, work, work)?;
        let fgmres = Fgmres::new(&mut system.device, operator, jacobian, work, GramSchmidt::Once)?;

        let mut linearise = system.for_blocks(|b| Linearise {
            flow: flows[b],
            residual: residuals[b],
            dt_over_volume: dt_over_volume[b],
            cfl,
            base: bases[b],
            rhs: work[b],
        })?;
        linearise.extend(fgmres.dots.squared_norm(&mut system.device, work, (merit, 0))?);

        let line_search = StepLength::LineSearch { step_length };
        let update = |b: usize, direction| UpdateState {
            flow: flows[b],
            base: bases[b],
            direction,
            step_length: line_search,
            faults,
        };
        let (mut start, mut trial) = (Vec::new(), system.for_blocks(|b| update(b, Some(work[b])))?);
        let case = &system.problem.case;
        let kept = [
            (ConservedQuantity::Mass, case.is_closed() && !(case.source.is_some() && case.march.is_unsteady())),
            (ConservedQuantity::Energy, case.is_isolated()),
        ];
        let mut totals = Vec::new();
        for (quantity, _) in kept.into_iter().filter(|&(_, is_kept)| is_kept) {
            let field = system.device.zeros("totals", 2, Row::Scalar, real)?;
            let (note, keep) = conserve_total(system, quantity, field)?;
            totals.push(field);
            start.extend(note);
            trial.extend(keep);
        }
        trial.extend(&evaluate);
        trial.extend(system.for_blocks(|b| UnsteadyResidual {
            flow: flows[b],
            base: bases[b],
            residual: residuals[b],
            step_length: line_search,
            scalings: [0, 1].map(|index| totals.get(index).copied()),
            unsteady_residual: unsteady_residuals[b],
        })?);
        trial.extend(fgmres.dots.squared_norm(&mut system.device, &unsteady_residuals, (merit, 1))?);
        let restore = [system.for_blocks(|b| update(b, None))?, evaluate.clone()].concat();
        let save = system.for_blocks(|b| CopyRows::plain(unknowns[b], saved[b], 0))?;
        let recall = system.for_blocks(|b| CopyRows::plain(saved[b], unknowns[b], 0))?;
        let present = Record::default();
        Ok(Self {
            monitor,
            fgmres,
            cfl,
            step_length,
            merit,
            start,
            evaluate,
            linearise,
            relax,
            trial,
            restore,
            save,
            recall,
            totals,
            time_rate: 0.0,
            smoothed_at: None,
            evaluations: 0,
            krylov_iterations: 0,
            present,
            residual: 0.0,
            linear_residual: 0.0,
        })
    }

    /// Evaluates a state that the host has just written.
    pub fn start(&mut self, system: &mut System) -> Result<()> {
        self.smoothed_at = None;
        system.device.run(&self.start).and_then(|()| self.evaluate(system))
    }

    /// Brings `present` up to date.
    pub fn evaluate(&mut self, system: &mut System) -> Result<()> {
        system.device.run(&self.evaluate)?;
        self.read_norms(system).map(|(record, _)| self.present = record)
    }

    /// Takes the longest step that the line search accepts, or else leaves the state as it was.
    pub fn try_step(&mut self, system: &mut System, cfl: f64, kind: StepKind) -> Result<Option<AcceptedStep>> {
        let is_smoothing = matches!(kind, StepKind::Smoothing);
        let ([dissipation, source_damping], relaxation, max_residual_ratio) = match is_smoothing {
            true => (TUNING.smoothing_damping, TUNING.smoothing_relaxation, TUNING.max_smoothing_ratio),
            false => ([0.0; 2], 1.0, TUNING.max_newton_ratio),
        };
        send(system, self.cfl, &[cfl])?;
        let ApproximateJacobian { damping, assemble, .. } = &self.fgmres.preconditioner;
        send(system, *damping, &[dissipation, source_damping, self.time_rate])?;
        system.device.run(&self.linearise)?;
        if !(is_smoothing && self.smoothed_at == Some(cfl)) {
            system.device.run(assemble)?;
        }
        self.smoothed_at = None;
        let linear_residual = match kind {
            StepKind::Newton { tolerance, guess } => {
                let solve = self.fgmres.solve(&mut system.device, SYNC_POINT, tolerance, *guess, is_worth_going_on)?;
                *guess = solve.needed;
                self.evaluations += solve.iterations;
                self.krylov_iterations += solve.iterations;
                self.linear_residual = solve.linear_residual;
                solve.linear_residual
            }
            StepKind::Smoothing => system.device.run(&self.relax).map(|()| 0.0)?,
        };

        for step_length in TUNING.step_lengths.into_iter().filter(|_| linear_residual < TUNING.max_linear_residual) {
            send(system, self.step_length, &[step_length * relaxation])?;
            system.device.run(&self.trial)?;
            let (record, [residual, unsteady_residual]) = self.read_norms(system)?;
            self.residual = residual;
            if unsteady_residual <= max_residual_ratio * residual {
                self.present = record;
                self.smoothed_at = (is_smoothing && step_length == 1.0).then_some(cfl);
                return Ok(Some(AcceptedStep { step_length, linear_residual, residual, unsteady_residual }));
            }
        }
        self.go_back(system).map(|()| None)
    }

    /// Makes the present state the linearisation point, and the preconditioner that of the transposed Jacobian there.
    pub fn transpose_preconditioner(&mut self, system: &mut System, cfl: f64) -> Result<()> {
        let preconditioner = &self.fgmres.preconditioner;
        send(system, self.cfl, &[cfl])?;
        send(system, preconditioner.damping, &[0.0; 3])?;
        self.smoothed_at = None;
        let assemble = preconditioner.assembly(system, true)?;
        system.device.run(&[&self.linearise[..], &assemble].concat())
    }

    /// Keeps the state from before the last `try_step`, for `revert`.
    pub fn save(&mut self, system: &mut System) -> Result<()> {
        self.smoothed_at = None;
        system.device.run(&self.save)
    }

    /// Keeps the present state instead.
    pub fn save_present(&mut self, system: &mut System) -> Result<()> {
        system.device.run(&self.linearise).and_then(|()| self.save(system))
    }

    /// Returns to the saved state, whose record this is.
    pub fn revert(&mut self, system: &mut System, record: Record) -> Result<()> {
        self.present = record;
        system.device.run(&self.recall).and_then(|()| self.go_back(system))
    }

    fn go_back(&mut self, system: &mut System) -> Result<()> {
        self.evaluations += 1;
        system.device.run(&self.restore)
    }

    /// The record of the state just evaluated, and the norms of the residual before the step and of the unsteady
    /// residual after it. The second is NaN if the state is unphysical.
    fn read_norms(&mut self, system: &mut System) -> Result<(Record, [f64; 2])> {
        self.evaluations += 1;
        system.device.sync(SYNC_POINT);
        let fields = [self.monitor.measure, self.monitor.load, self.merit, system.residual.faults];
        let mut found = system.device.read(&fields.map(Field::whole))?.into_iter();
        let mut next = || found.next().map_or(Vec::new(), Values::into_rows::<f64>);
        let (measure, load, merit) = (bytemuck::cast_slice(&next())[0], bytemuck::cast_slice(&next())[0], next());
        let faulty = next().iter().any(|&word| word != 0.0);
        if faulty {
            system.residual.clear_faults(&mut system.device)?;
        }
        let norms = [merit[0].sqrt(), if faulty { f64::NAN } else { merit[1].sqrt() }];
        Ok((Record { time: 0.0, step: 0.0, measure, load }, norms))
    }
}

/// Local time steps conserve nothing, and in a closed domain nothing else fixes the total mass and energy. The first
/// list of launches records a total, and the second scales a later state back to it.
fn conserve_total(
    system: &mut System,
    quantity: ConservedQuantity,
    totals: Field,
) -> Result<(Vec<Launch>, Vec<Launch>)> {
    let (flows, volumes): (_, Vec<_>) =
        (system.residual.flows.clone(), system.domain.parts.iter().map(|part| part.inverse_volumes).collect());
    let contents = system.domain.fields(&mut system.device, "contents", Site::Cells, Row::Scalar, totals.element)?;
    let sum = Reduction::new(&mut system.device, &contents, 1)?;
    let kernel = |b: usize, totals| ConserveTotal {
        flow: flows[b],
        inverse_volumes: volumes[b],
        quantity,
        totals,
        contents: contents[b],
    };
    let (weigh, scale) = (system.for_blocks(|b| kernel(b, None))?, system.for_blocks(|b| kernel(b, Some(totals)))?);
    let note = [weigh.clone(), sum.onto(&mut system.device, totals, 0)?].concat();
    Ok((note, [weigh, sum.onto(&mut system.device, totals, 1)?, scale].concat()))
}
