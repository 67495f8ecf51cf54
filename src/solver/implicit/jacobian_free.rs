//! The Jacobian-free product of the Newton-Krylov method (Knoll and Keyes, J. Comput. Phys. 193, 2004): a finite
//! difference of the true, second-order residual,
//!
//! ```text
//! (V/Δτ Γ + ∂R/∂U) v ≈ (R(U + εv) - R(U) + V/Δτ Γ εv) / ε,
//! ```
//!
//! with ε such that the largest change in any unknown is a set fraction of its scale. Γ is the low-Mach preconditioner.

use crate::Result;
use crate::backend::{Device, Element, Field, Launch, WORKGROUP, Widths};
use crate::linear::LinearOperator;
use crate::linear::reduction::Reduction;
use crate::math::Row;
use crate::ops::flow::Flow;
use crate::ops::implicit::linearise::LinearisationPoint;
use crate::ops::implicit::max_norm::MaxNorm;
use crate::ops::implicit::unsteady_residual::UnsteadyResidual;
use crate::ops::implicit::update_state::{StepLength, UpdateState};
use crate::solver::system::System;

/// The perturbation of a finite difference, relative to each unknown's scale. It balances truncation against the
/// residual's rounding.
pub fn finite_difference_step(widths: Widths) -> f64 {
    match (widths.real, widths.narrow) {
        (Element::F32, _) => 1e-3,
        (_, narrow) if narrow == Element::F32 || widths.is_double_single => 1e-6,
        _ => 1e-7,
    }
}

/// A transported scalar may be perturbed by this much. Where turbulence is next to nothing, its relative change can be a
/// million times the flow's, which the usual step would then leave below rounding.
const MAX_SCALAR_PERTURBATION: f64 = 1e-4;

/// The operator of FGMRES. A product leaves the state perturbed. Each list has an entry for each block of the mesh.
pub struct JacobianFree {
    flows: Vec<Flow>,
    pub bases: Vec<LinearisationPoint>,
    residuals: Vec<Field>,
    evaluate_residual: Vec<Launch>,
    faults: Field,
    /// See [`MaxNorm::density_weight`].
    density_weight: f64,
    /// Each workgroup's maximum norm of the direction, and the launches that reduce those to `max_norm`.
    partial_norms: Vec<Field>,
    reduce_norms: Vec<Launch>,
    max_norm: Field,
}

impl JacobianFree {
    pub fn new(system: &mut System, bases: &[LinearisationPoint]) -> Result<Self> {
        let System { problem, device, residual, .. } = system;
        let mut numbers = |count| device.zeros("max_norm", count, Row::Scalar, device.widths.real);
        let partial_norms: Vec<_> =
            residual.flows.iter().map(|flow| numbers(flow.cells.div_ceil(WORKGROUP))).collect::<Result<_>>()?;
        let max_norm = numbers(1)?;
        // Low-Mach preconditioning raises the rounding of the mass flux by 1 / Mach. A finite difference in a direction
        // that is mostly density, as in conduction, must be longer by as much.
        let cutoff_speed = residual.cutoff_speed.as_ref().filter(|_| device.widths.real == Element::F64);
        Ok(Self {
            flows: residual.flows.clone(),
            bases: bases.to_vec(),
            residuals: residual.residuals.clone(),
            evaluate_residual: residual.launches.clone(),
            faults: residual.faults,
            density_weight: cutoff_speed.map_or(1.0, |it| it.scaled::<f64>(problem).clamp(1e-3, 1.0)),
            reduce_norms: Reduction::new(device, &partial_norms, 0)?.onto(device, max_norm, 0)?,
            partial_norms,
            max_norm,
        })
    }
}

impl LinearOperator for JacobianFree {
    fn product(&self, device: &mut Device, vector: &[Field], result: &[Field]) -> Result<Vec<Launch>> {
        let Self { ref flows, ref bases, faults, density_weight, .. } = *self;
        let step = finite_difference_step(device.widths);
        let step_length = StepLength::FiniteDifference { largest: self.max_norm, step };
        let blocks = flows.len();
        let norm = device.prepare_each(blocks, |b| MaxNorm {
            direction: vector[b],
            packing: bases[b].packing,
            density_weight,
            scalar_weight: (step / MAX_SCALAR_PERTURBATION).min(1.0),
            largest: self.partial_norms[b],
        })?;
        let perturb = device.prepare_each(blocks, |b| UpdateState {
            flow: flows[b],
            base: bases[b],
            direction: Some(vector[b]),
            step_length,
            faults,
        })?;
        let difference = device.prepare_each(blocks, |b| UnsteadyResidual {
            flow: flows[b],
            base: bases[b],
            residual: self.residuals[b],
            step_length,
            scalings: [None; 2],
            unsteady_residual: result[b],
        })?;
        Ok([&norm[..], &self.reduce_norms, &perturb, &self.evaluate_residual, &difference].concat())
    }
}
