//! The inviscid flux between two cells. The residual and the Jacobian share it.

use super::Float;
use crate::case::Flux;
use crate::math::Vec3;
use crate::physics::flux::{hllc, roe, rusanov, slau2};
use crate::physics::gas::{Conserved, Gas, Primitive};
use crate::physics::shock::shock_fixed;

/// Per area. `shocks` is empty if there is no fix for them.
#[inline(always)]
pub(super) fn inviscid_flux<R: Float>(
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
    };
    let strengths = cells.map(|cell| shocks.get(cell as usize).copied().unwrap_or_default());
    if strengths[0] + strengths[1] == R::ZERO {
        return flux;
    }
    shock_fixed(flux, strengths, gas, left, right, normal)
}
