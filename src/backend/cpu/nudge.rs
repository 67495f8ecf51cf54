//! The finite differences that a Jacobian is formed from.

use super::closure::Point;
use super::lanes::Lanes;
use crate::backend::kernels::Packing;
use crate::backend::kernels::rows::{Unknowns, flow_part};
use crate::physics::gas::Primitive;

/// With no slopes, a face sees only the difference between its two cells.
#[inline(always)]
pub(super) fn thin<R: Lanes>(mut point: Point<R>) -> Point<R> {
    point.transport.slopes = Default::default();
    point
}

#[derive(Clone, Copy)]
pub(super) struct Nudges<R> {
    pub packing: Packing,
    pub step: R,
}

impl<R: Lanes> Nudges<R> {
    /// The change in the unknowns for one column.
    #[inline(always)]
    pub fn nudge(&self, sizes: &Unknowns<R>, column: usize) -> Unknowns<R> {
        let (mut change, unknown) = ([R::ZERO; 7], self.packing.unknown(column));
        change[unknown] = self.step * sizes[unknown];
        change
    }

    /// A column of a block, from what a nudge made of the equations.
    #[inline(always)]
    pub fn derivative(&self, found: &Unknowns<R>, base: &Unknowns<R>, weights: &Unknowns<R>, factor: R) -> Unknowns<R> {
        let mut column = [R::ZERO; 7];
        for (i, entry) in column.iter_mut().enumerate() {
            *entry = (found[i] - base[i]) * (weights[i] * factor);
        }
        self.packing.packed(column)
    }
}

/// The viscosities stay.
#[inline(always)]
pub(super) fn nudged<R: Lanes>(point: &Point<R>, change: Unknowns<R>) -> Point<R> {
    let (by, [first, second]) = (flow_part(change), point.turbulence);
    let state = Primitive {
        density: point.state.density + by.density,
        velocity: point.state.velocity + by.velocity,
        pressure: point.state.pressure + by.pressure,
    };
    Point { state, turbulence: [first + change[5], second + change[6]], transport: point.transport }
}
