//! The inviscid flux between two cells. The residual and the Jacobian share it.

use super::Float;
use crate::case::Flux;
use crate::math::Vec3;
use crate::physics::flux::{hllc, low_dissipation, roe, rusanov, slau2};
use crate::physics::frame::{absolute_flux, seen_from};
use crate::physics::gas::{Conserved, Gas, Primitive};
use crate::physics::shock::shock_fixed;

/// What the inviscid flux needs of a block. Fields that the case lacks are empty.
#[derive(Clone, Copy)]
pub(super) struct InteriorFaces<'a, R> {
    pub flux: Flux,
    pub gas: Gas<R>,
    pub shocks: &'a [R],
    pub speeds: &'a [R],
}

impl<R: Float> InteriorFaces<'_, R> {
    /// Per area. `sign` is -1 if the normal is the face's own, reversed.
    #[inline(always)]
    pub fn inviscid_flux(
        &self,
        face: usize,
        cells: [u32; 2],
        [left, right]: [Primitive<R>; 2],
        normal: Vec3<R>,
        sign: R,
    ) -> Conserved<R> {
        let motion = self.speeds.get(face).map(|&speed| normal * (speed * sign));
        let (left, right) = motion.map_or((left, right), |motion| (seen_from(left, motion), seen_from(right, motion)));
        let flux = between_cells(self.flux, self.gas, self.shocks, cells, left, right, normal);
        motion.map_or(flux, |motion| absolute_flux(flux, motion))
    }
}

#[inline(always)]
fn between_cells<R: Float>(
    flux: Flux,
    gas: Gas<R>,
    shocks: &[R],
    cells: [u32; 2],
    left: Primitive<R>,
    right: Primitive<R>,
    normal: Vec3<R>,
) -> Conserved<R> {
    let flux = match flux {
        Flux::Roe => roe(gas, left, right, normal),
        Flux::Hllc => hllc(gas, left, right, normal),
        Flux::Slau2 => slau2(gas, left, right, normal),
        Flux::Rusanov => rusanov(gas, left, right, normal),
        Flux::LowDissipation => low_dissipation(gas, left, right, normal),
    };
    let strengths = cells.map(|cell| shocks.get(cell as usize).copied().unwrap_or_default());
    if strengths[0] + strengths[1] == R::ZERO {
        return flux;
    }
    shock_fixed(flux, strengths, gas, left, right, normal)
}
