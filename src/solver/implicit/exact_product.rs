//! The exact product of a Newton step, by the forward derivative of the residual.

use crate::Result;
use crate::autodiff::{Derivative, Linearisation, Mode};
use crate::backend::{Device, Field, Launch};
use crate::discretization::residual::Residual;
use crate::linear::LinearOperator;
use crate::math::{Dual, Real, Traced};
use crate::ops::adjoint::generated::Generated;
use crate::ops::adjoint::program::Draft;
use crate::ops::adjoint::program::RowOf::Item;
use crate::ops::flow::Flow;
use crate::ops::implicit::linearise::LinearisationPoint;
use crate::physics::pseudo_time::{conserved_change, preconditioned};
use crate::physics::unknowns::{FLOW_UNKNOWNS, UNKNOWNS, Unknowns, flow_part};

/// W (V/Δτ Γ + ∂R/∂U), about the present state. Each list has an entry for each block of the mesh.
pub struct ExactProduct {
    flows: Vec<Flow>,
    bases: Vec<LinearisationPoint>,
    residuals: Vec<Field>,
    derivative: Derivative,
    /// It must run before the products at a new state.
    pub record: Vec<Launch>,
}

impl ExactProduct {
    pub fn new(device: &mut Device, residual: &Residual, bases: &[LinearisationPoint]) -> Result<Self> {
        let linearisation = Linearisation::new(device, &residual.launches)?;
        let derivative = linearisation.derivative(device, Mode::Forward, &residual.unknowns(), &residual.residuals)?;
        let (flows, residuals) = (residual.flows.clone(), residual.residuals.clone());
        Ok(Self { flows, bases: bases.to_vec(), residuals, derivative, record: linearisation.record })
    }
}

/// A cell's change in each unknown, from a direction.
fn change(draft: &mut Draft, base: LinearisationPoint, direction: Field) -> Unknowns<Traced> {
    let mut change = [Traced::ZERO; UNKNOWNS];
    for (column, i) in (0..base.packing.size).map(|column| (column, base.packing.unknown(column))) {
        change[i] = draft.load(direction, Item, column) * draft.load(base.variable_scales, Item, i);
    }
    change
}

impl LinearOperator for ExactProduct {
    fn product(&self, device: &mut Device, vector: &[Field], result: &[Field]) -> Result<Vec<Launch>> {
        let Self { flows, bases, residuals, derivative, .. } = self;
        let seed = device.prepare_each(flows.len(), |b| {
            Generated::pointwise("product_seed", flows[b].cells, |draft| {
                for (i, change) in change(draft, bases[b], vector[b]).into_iter().enumerate().take(bases[b].weights.row.width()) {
                    match flows[b].scalars.filter(|_| i >= FLOW_UNKNOWNS) {
                        Some(scalars) => draft.store(derivative.shadow(scalars), Item, i - FLOW_UNKNOWNS, change),
                        None => draft.store(derivative.shadow(flows[b].state), Item, i, change),
                    }
                }
            })
        })?;
        let finish = device.prepare_each(flows.len(), |b| {
            Generated::pointwise("exact_product", flows[b].cells, |draft| {
                let (base, gas, change) = (bases[b], flows[b].gas, change(draft, bases[b], vector[b]));
                let mut start = [Traced::ZERO; UNKNOWNS];
                (0..base.unknowns.row.width()).for_each(|i| start[i] = draft.load(base.unknowns, Item, i));
                let moved = |by: Unknowns<Traced>| std::array::from_fn(|i| Dual { value: start[i], derivative: by[i] });
                let conserved = conserved_change(gas.cast(), moved(Default::default()), moved(change)).map(|it| it.derivative);
                let mach = flows[b].reference_machs().map(|machs| draft.load(machs, Item, 0));
                let in_time = preconditioned(gas.cast(), conserved, flow_part(start), change[4], mach);
                for (column, i) in (0..base.packing.size).map(|column| (column, base.packing.unknown(column))) {
                    let sum = draft.load(derivative.shadow(residuals[b]), Item, i) + draft.load(base.pseudo_time_diagonal, Item, i) * in_time[i];
                    let weighted = sum * draft.load(base.weights, Item, i);
                    draft.store(result[b], Item, column, weighted);
                }
            })
        })?;
        Ok([&seed[..], &derivative.launches, &finish].concat())
    }
}
