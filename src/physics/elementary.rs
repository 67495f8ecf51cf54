//! Functions that WGSL has only for f32. The twin spells out `exp`, `ln` and `tanh`, which Rust has already.

use crate::math::Real;

/// For a positive base.
#[inline(always)]
pub fn power<R: Real>(base: R, exponent: R) -> R {
    (exponent * base.ln()).exp()
}

#[inline(always)]
pub fn inverse_root<R: Real>(value: R) -> R {
    R::ONE / value.sqrt()
}
