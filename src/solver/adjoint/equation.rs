//! Solves the adjoint equation (∂R/∂U)ᵀ λ = (∂J/∂U)ᵀ.
//!
//! Products are exact, by the reverse derivative of the residual. The preconditioner is the flow's own, on the transposed
//! matrix. Krylov vectors are in f32, so each cycle finds only a correction, to a λ and a residual that are in f64.

use std::ops::ControlFlow;

use super::gradient::{AdjointProgress, Gradient};
use crate::Result;
use crate::autodiff::{Derivative, Linearisation, Mode};
use crate::backend::{Device, Element, Field, Launch, Values};
use crate::linear::LinearOperator;
use crate::linear::gcrot::Gcrot;
use crate::math::{Real, Row, Traced};
use crate::mesh::metrics::Cotangents;
use crate::ops::adjoint::generated::Generated;
use crate::ops::adjoint::program::Draft;
use crate::ops::adjoint::program::RowOf::Item;
use crate::ops::implicit::linearise::LinearisationPoint;
use crate::physics::boundary::data::Surface;
use crate::physics::unknowns::FLOW_UNKNOWNS;
use crate::solver::implicit::preconditioner::ApproximateJacobian;
use crate::solver::implicit::pseudo_transient::PseudoTransient;
use crate::solver::system::System;

const SYNC_POINT: &str = "adjoint";
/// A cycle in f32 cannot be trusted to gain more.
const MAX_GAIN: f64 = 1e-5;
/// A solve has stalled if so many cycles have gained less than so many orders.
const STALL: (usize, f64) = (10, 0.3);

/// λ: for each block, a row for each cell with a number for each equation.
pub struct Multipliers(pub Vec<Field>);

impl Multipliers {
    pub fn new(System { device, residual, .. }: &mut System) -> Result<Self> {
        residual.residuals.iter().map(|&it| device.zeros_like("multipliers", it)).collect::<Result<_>>().map(Self)
    }
}

/// Gives the shadows of the solver's boundary faces some derivatives by the [`Surface`] rows in SI.
pub fn seed_surfaces(system: &mut System, derivative: &Derivative, by_surface: &Cotangents) -> Result<()> {
    let (System { problem, device, domain, residual, .. }, width) = (system, Row::of::<Surface>().width());
    device.sync(SYNC_POINT);
    for (part, &field) in domain.parts.iter().zip(&residual.surfaces) {
        let row = |face: &usize| {
            let first = (face - problem.mesh.interior_faces) * width;
            problem.scales.surface_in_si(Surface::<f64>::default().map(|place, _| by_surface.get(first + place)))
        };
        device.write(
            derivative.shadow(field),
            Values::reals(field.element, part.boundary_faces.iter().map(row).collect()),
        )?;
    }
    Ok(())
}

/// One block's fields.
#[derive(Clone, Copy)]
struct Block {
    base: LinearisationPoint,
    /// The shadows of the residual, of the state and of any scalars.
    seed: Field,
    unknowns: [Option<Field>; 2],
}

impl Block {
    fn equations(self) -> std::ops::Range<usize> {
        0..self.seed.row.width()
    }

    /// Each column of a Krylov vector, with its equation.
    fn packed(self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.base.packing.size).map(move |column| (column, self.base.packing.unknown(column)))
    }

    /// What the reverse derivative has left for each unknown.
    fn take(self, draft: &mut Draft) -> Vec<Traced> {
        let columns =
            self.unknowns.into_iter().flatten().flat_map(|field| (0..field.row.width()).map(move |i| (field, i)));
        columns.map(|(field, column)| draft.take(field, Item, column)).collect()
    }

    /// Stores a number for each unknown as a Krylov vector, with the scales of Mᵀ's rows and the weights of the norm.
    fn store_weighted(self, draft: &mut Draft, vector: Field, numbers: &[Traced]) {
        for (column, i) in self.packed() {
            let weight = draft.load(self.base.weights, Item, i) * draft.load(self.base.variable_scales, Item, i);
            draft.store(vector, Item, column, numbers[i] * weight);
        }
    }

    /// Turns the weights of the flow's equations into those of its unknowns. They keep the factor √(Δt/V). In slow flow,
    /// velocity and pressure vary by less than their scales.
    fn reweigh(self, draft: &mut Draft) {
        let [density, speed] = [0, 1].map(|i| draft.load(self.base.variable_scales, Item, i));
        let [of_mass, of_momentum] = [0, 1].map(|i| draft.load(self.base.weights, Item, i));
        let (weight, slowness) = (of_mass * density, of_mass / (of_momentum * speed));
        let of_flow = [Traced::ONE, slowness, slowness, slowness, slowness * slowness];
        for i in self.equations() {
            let factor = if i < FLOW_UNKNOWNS { of_flow[i] } else { Traced::ONE };
            draft.store(self.base.weights, Item, i, weight * factor);
        }
    }
}

/// (∂R/∂U)ᵀ.
#[derive(Clone)]
struct TransposedJacobian {
    blocks: Vec<Block>,
    reverse: Vec<Launch>,
}

impl TransposedJacobian {
    fn for_cells(
        &self,
        device: &mut Device,
        name: &'static str,
        work: impl Fn(&mut Draft, Block, usize),
    ) -> Result<Vec<Launch>> {
        let blocks = &self.blocks;
        device.prepare_each(blocks.len(), |b| {
            Generated::pointwise(name, blocks[b].seed.rows, |it| work(it, blocks[b], b))
        })
    }
}

impl LinearOperator for TransposedJacobian {
    fn product(&self, device: &mut Device, vector: &[Field], result: &[Field]) -> Result<Vec<Launch>> {
        let seed = self.for_cells(device, "adjoint_seed", |draft, block, b| {
            for (column, i) in block.packed() {
                let multiplier = draft.load(vector[b], Item, column);
                draft.store(block.seed, Item, i, multiplier);
            }
        })?;
        let collect = self.for_cells(device, "adjoint_product", |draft, block, b| {
            let product = block.take(draft);
            block.store_weighted(draft, result[b], &product);
        })?;
        Ok([&seed[..], &self.reverse, &collect].concat())
    }
}

pub struct AdjointEquation<'a> {
    derivative: Derivative,
    operator: TransposedJacobian,
    gcrot: Gcrot<TransposedJacobian, &'a ApproximateJacobian>,
    /// ∂J/∂U, and the Krylov method's vector.
    right_side: Multipliers,
    work: Vec<Field>,
    squared_norm: Field,
}

impl<'a> AdjointEquation<'a> {
    /// About the present state. `cfl` sets the pseudo-time term that the preconditioner keeps.
    pub fn new(
        system: &mut System,
        newton: &'a mut PseudoTransient,
        linearisation: &Linearisation,
        cfl: f64,
    ) -> Result<Self> {
        let System { device, residual, .. } = system;
        let results = [&residual.residuals[..], &residual.surfaces].concat();
        let derivative = linearisation.derivative(device, Mode::Reverse, &residual.unknowns(), &results)?;
        let block = |(b, &base): (usize, &LinearisationPoint)| {
            let unknowns = [Some(residual.flows[b].state), residual.flows[b].scalars];
            Block {
                base,
                seed: derivative.shadow(residual.residuals[b]),
                unknowns: unknowns.map(|it| Some(derivative.shadow(it?))),
            }
        };
        let blocks: Vec<_> = newton.fgmres.operator.bases.iter().enumerate().map(block).collect();
        let work = blocks.iter().map(|it| device.zeros("work", it.seed.rows, it.base.packing.row(), Element::F32));
        let work = work.collect::<Result<Vec<_>>>()?;
        let (operator, squared_norm) = (
            TransposedJacobian { blocks, reverse: derivative.launches.clone() },
            device.zeros("merit", 1, Row::Scalar, Element::F64)?,
        );
        let reweigh = operator.for_cells(device, "adjoint_weights", |draft, block, _| block.reweigh(draft))?;

        let right_side = Multipliers::new(system)?;
        newton.transpose_preconditioner(system, cfl)?;
        system.device.run(&[&linearisation.record[..], &reweigh].concat())?;
        system.device.sync(SYNC_POINT);
        let gcrot = Gcrot::new(&mut system.device, operator.clone(), &newton.fgmres.preconditioner, &work)?;
        Ok(Self { derivative, operator, gcrot, right_side, work, squared_norm })
    }

    /// Takes `multipliers` from zero to the adjoint of the objective that has these derivatives by the boundary faces, and
    /// notes how that went in its gradient.
    pub fn solve(
        &mut self,
        system: &mut System,
        by_surface: Cotangents,
        Multipliers(multipliers): &Multipliers,
        (orders, gradient): (f64, &mut Gradient),
        observe: &mut dyn FnMut(AdjointProgress) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        seed_surfaces(system, &self.derivative, &by_surface)?;
        let (device, Self { operator, right_side: Multipliers(right_side), work, .. }) = (&mut system.device, &*self);
        let keep = operator.for_cells(device, "adjoint_right_side", |draft, block, b| {
            block.take(draft).into_iter().enumerate().for_each(|(i, by)| draft.store(right_side[b], Item, i, by));
        })?;
        let seed = operator.for_cells(device, "adjoint_seed", |draft, block, b| {
            for i in block.equations() {
                let multiplier = draft.load(multipliers[b], Item, i);
                draft.store(block.seed, Item, i, multiplier);
            }
        })?;
        let subtract = operator.for_cells(device, "adjoint_residual", |draft, block, b| {
            let product = block.take(draft).into_iter().enumerate();
            let residual: Vec<_> = product.map(|(i, product)| draft.load(right_side[b], Item, i) - product).collect();
            block.store_weighted(draft, work[b], &residual);
        })?;
        let correct = operator.for_cells(device, "adjoint_update", |draft, block, b| {
            for (column, i) in block.packed() {
                let correction = draft.load(work[b], Item, column);
                draft.add(multipliers[b], Item, i, correction);
            }
        })?;
        let norm = self.gcrot.dots().squared_norm(device, work, (self.squared_norm, 0))?;
        let measure = [&seed[..], &operator.reverse, &subtract, &norm].concat();
        device.run(&[&operator.reverse[..], &keep].concat())?;

        let (mut first, mut iterations) = (None, 0);
        loop {
            device.run(&measure)?;
            device.sync(SYNC_POINT);
            let squared = device.read_rows::<f64>(self.squared_norm, 0..1)?[0];
            // Squares that have fallen below the range of double-single say nothing more.
            if squared == 0.0 && first.is_some() {
                return Ok(ControlFlow::Continue(()));
            }
            // An objective that does not depend on the flow has no adjoint to find.
            let drop = if squared == 0.0 { orders } else { 0.5 * (*first.get_or_insert(squared) / squared).log10() };
            gradient.history.push((iterations, drop));
            gradient.residual_drop = drop;
            let answer = observe(AdjointProgress { objective: &gradient.objective, iterations, residual_drop: drop });
            if device.ranks.any(answer.is_break())? {
                return Ok(ControlFlow::Break(()));
            }
            let has_stalled =
                gradient.history.iter().rev().nth(STALL.0).is_some_and(|(_, earlier)| drop < earlier + STALL.1);
            if drop >= orders || !drop.is_finite() || has_stalled {
                return Ok(ControlFlow::Continue(()));
            }
            let tolerance = (0.8 * 10f64.powf(drop - orders)).max(MAX_GAIN);
            iterations += self.gcrot.cycle(device, SYNC_POINT, tolerance)?.iterations;
            device.run(&correct)?;
        }
    }
}
