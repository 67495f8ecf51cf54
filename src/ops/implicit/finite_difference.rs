//! The one-sided finite differences from which the blocks of the preconditioner's Jacobian are formed.

use super::linearise::LinearisationPoint;
use super::packing::Packing;
use crate::backend::Description;
use crate::backend::cpu::lanes::Lanes;
use crate::ops::flow::Flow;
use crate::physics::point::Point;
use crate::physics::unknowns::{UNKNOWNS, Unknowns, flow_part, scalar_part, unknowns_of};

impl Description {
    /// Defines all of `finite_difference.wgsl`, for finite differences of this step.
    pub fn differences(self, flow: Flow, base: LinearisationPoint, step: f64) -> Self {
        (self.closure(flow).with_source(wgsl!("ops/implicit/finite_difference")).packing(base.packing))
            .real("step", step)
    }
}

/// The thin-layer approximation: with no viscous gradients, a face sees only the difference between its two cells.
#[inline(always)]
pub fn thin<R: Lanes>(mut point: Point<R>) -> Point<R> {
    point.transport.gradients = Default::default();
    point
}

#[derive(Clone, Copy)]
pub struct FiniteDifference<R> {
    pub packing: Packing,
    pub step: R,
}

impl<R: Lanes> FiniteDifference<R> {
    /// The perturbation of the unknowns that gives one column of a block.
    #[inline(always)]
    pub fn perturbation(&self, variable_scales: &Unknowns<R>, column: usize) -> Unknowns<R> {
        let (mut change, unknown) = ([R::ZERO; UNKNOWNS], self.packing.unknown(column));
        change[unknown] = self.step * variable_scales[unknown];
        change
    }

    /// A column of a block: the perturbed equations less the unperturbed ones, times `factor`.
    #[inline(always)]
    pub fn derivative(&self, found: &Unknowns<R>, base: &Unknowns<R>, factor: R) -> Unknowns<R> {
        let mut column = [R::ZERO; UNKNOWNS];
        for (i, entry) in column.iter_mut().enumerate() {
            *entry = (found[i] - base[i]) * factor;
        }
        self.packing.packed(column)
    }
}

/// Adds a perturbation to the unknowns. Viscosities are frozen in the Jacobian.
#[inline(always)]
pub fn perturbed<R: Lanes>(point: &Point<R>, change: Unknowns<R>) -> Point<R> {
    let mut sum = unknowns_of(point.state, point.scalars);
    for (sum, change) in sum.iter_mut().zip(change) {
        *sum = *sum + change;
    }
    Point { state: flow_part(sum), scalars: scalar_part(sum), transport: point.transport }
}
