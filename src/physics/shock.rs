//! The fix for strong shocks. A flux that keeps contacts sharp lets them grow a carbuncle, and can empty a cell.

use super::flux::rusanov;
use super::gas::{Conserved, Gas, Primitive, add, times};
use crate::math::{Real, Vec3};

/// From 0 to 1, by the ratio of the highest pressure in and around a cell to the lowest.
/// It starts at the ratio of a normal shock at Mach 1.2, since one at Mach 1.45 can already grow a carbuncle.
#[inline(always)]
pub fn shock_strength<R: Real>(ratio: R) -> R {
    let along = ((ratio - R::of(1.5)) * R::of(0.4)).max(R::ZERO).min(R::ONE);
    along * along * (R::of(3.0) - R::TWO * along)
}

/// Blends a face's flux with Rusanov's, by the strengths in its two cells.
#[inline(always)]
pub fn shock_fixed<R: Real>(
    flux: Conserved<R>,
    strengths: [R; 2],
    gas: Gas<R>,
    left: Primitive<R>,
    right: Primitive<R>,
    normal: Vec3<R>,
) -> Conserved<R> {
    let kept = (R::ONE - strengths[0]) * (R::ONE - strengths[1]);
    add(times(flux, kept), times(rusanov(gas, left, right, normal), R::ONE - kept))
}
