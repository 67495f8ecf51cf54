//! Second-order (MUSCL) reconstruction: the gradients of the primitive variables, and the states they give on faces.
//!
//! A face's state is q + ∇q · r, where the `arm` r leads from the cell's centre to the face's, and ∇q is already
//! limited. U-MUSCL adds b (ψ Δq - ∇q · d). There d is the `offset` to the neighbour, Δq the difference to it, ψ the
//! limiter value, and b = κ (r · d) / (d · d), which is κ / 2 on a uniform mesh.

use super::gas::Primitive;
use crate::math::row;
use crate::math::{Mat3, Real, Vec3};

row! {
    pub struct Gradient {
        pub density: Vec3<R>,
        /// Its columns are the derivatives along x, y and z.
        pub velocity: Mat3<R>,
        pub pressure: Vec3<R>,
    }
}

#[inline(always)]
pub fn difference<R: Real>(to: Primitive<R>, base: Primitive<R>) -> Primitive<R> {
    Primitive {
        density: to.density - base.density,
        velocity: to.velocity - base.velocity,
        pressure: to.pressure - base.pressure,
    }
}

/// Adds one neighbour's term. Every gradient method is such a weighted sum of differences.
#[inline(always)]
pub fn accumulated<R: Real>(gradient: Gradient<R>, change: Primitive<R>, weight: Vec3<R>) -> Gradient<R> {
    Gradient {
        density: gradient.density + weight * change.density,
        velocity: gradient.velocity + change.velocity.outer(weight),
        pressure: gradient.pressure + weight * change.pressure,
    }
}

#[inline(always)]
pub fn change_along<R: Real>(gradient: Gradient<R>, arm: Vec3<R>) -> Primitive<R> {
    Primitive {
        density: gradient.density.dot(arm),
        velocity: gradient.velocity * arm,
        pressure: gradient.pressure.dot(arm),
    }
}

/// Density and pressure are at least a hundredth of the cell's, whatever the limiter lets through.
#[inline(always)]
pub fn face_state<R: Real>(cell: Primitive<R>, change: Primitive<R>) -> Primitive<R> {
    Primitive {
        density: (cell.density + change.density).max(R::of(0.01) * cell.density),
        velocity: cell.velocity + change.velocity,
        pressure: (cell.pressure + change.pressure).max(R::of(0.01) * cell.pressure),
    }
}

#[inline(always)]
pub fn rotated_gradient<R: Real>(gradient: Gradient<R>, rotation: Mat3<R>) -> Gradient<R> {
    Gradient {
        density: rotation * gradient.density,
        velocity: rotation * gradient.velocity * rotation.transpose(),
        pressure: rotation * gradient.pressure,
    }
}

/// Biases a face's change towards the neighbour, whose difference is `across` at `offset`. `limiter_values` are the
/// limiter's, for density, velocity and pressure. It is Burg's U-MUSCL, AIAA 2005-4999, written so that a
/// linear field stays exact on any mesh.
#[inline(always)]
pub fn umuscl_increment<R: Real>(
    gradient: Gradient<R>,
    limiter_values: Vec3<R>,
    across: Primitive<R>,
    arm: Vec3<R>,
    offset: Vec3<R>,
    kappa: R,
) -> Primitive<R> {
    let bias = umuscl_bias(arm, offset, kappa);
    let change = change_along(gradient, arm - offset * bias);
    Primitive {
        density: change.density + across.density * (bias * limiter_values.x),
        velocity: change.velocity + across.velocity * (bias * limiter_values.y),
        pressure: change.pressure + across.pressure * (bias * limiter_values.z),
    }
}

#[inline(always)]
fn umuscl_bias<R: Real>(arm: Vec3<R>, offset: Vec3<R>, kappa: R) -> R {
    kappa * (arm.dot(offset) / offset.dot(offset)).max(R::ZERO).min(R::ONE)
}

/// A face loop takes the offset d to be the difference of a face's two arms. At a curved wall each cell has a mapped
/// offset of its own. This gives the arms with which r - b d comes out as it would with those `offsets`, so that the
/// loop need not read them. The bias b depends on the answer, but so weakly that a few passes settle it.
pub fn arms_for_offsets<R: Real>(arms: [Vec3<R>; 2], offsets: [Vec3<R>; 2], kappa: R) -> [Vec3<R>; 2] {
    (0..12).fold(arms, |[left, right], _| {
        let biases = [umuscl_bias(left, left - right, kappa), umuscl_bias(right, right - left, kappa)];
        let wanted = [0, 1].map(|side| arms[side] - offsets[side] * biases[side]);
        let offset = (wanted[0] - wanted[1]) / (R::ONE - biases[0] - biases[1]).max(R::of(0.1));
        [wanted[0] + offset * biases[0], wanted[1] - offset * biases[1]]
    })
}

/// The state in the same isothermal atmosphere, at a place where gravity has done this much more `work` per mass.
///
/// Under gravity, only the departure from a cell's own atmosphere is reconstructed, so that still air stays still:
/// Käppeli and Mishra, J. Comput. Phys. 259 (2014).
#[inline(always)]
pub fn hydrostatic<R: Real>(state: Primitive<R>, work: R) -> Primitive<R> {
    let ratio = (work * state.density / state.pressure).exp();
    Primitive { density: state.density * ratio, pressure: state.pressure * ratio, ..state }
}

/// What [`hydrostatic`] adds to the pressure, formed so that a small change keeps its digits.
#[inline(always)]
pub fn hydrostatic_rise<R: Real>(state: Primitive<R>, work: R) -> R {
    let half = (R::HALF * work * state.density / state.pressure).tanh();
    state.pressure * R::TWO * half / (R::ONE - half)
}
