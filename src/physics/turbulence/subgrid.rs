//! Large-eddy models. Each gives a rate, which the square of a mixing length turns into a kinematic eddy viscosity.

use crate::math::{Mat3, Real, Vec3};

/// The sum of the squares of a matrix's entries.
#[inline(always)]
fn squared_size<R: Real>(matrix: Mat3<R>) -> R {
    matrix.x.dot(matrix.x) + matrix.y.dot(matrix.y) + matrix.z.dot(matrix.z)
}

#[inline(always)]
fn symmetric_part<R: Real>(matrix: Mat3<R>) -> Mat3<R> {
    (matrix + matrix.transpose()).scaled(R::HALF)
}

/// Smagorinsky, Mon. Weather Rev. 91 (1963): √(2 S : S).
#[inline(always)]
pub fn smagorinsky_rate<R: Real>(gradient: Mat3<R>) -> R {
    (R::TWO * squared_size(symmetric_part(gradient))).sqrt()
}

/// Nicoud and Ducros, Flow Turbul. Combust. 62 (1999). It is zero in pure shear, and so at a wall.
#[inline(always)]
pub fn wale_rate<R: Real>(gradient: Mat3<R>) -> R {
    // At its own size, the gradient's sixth power would underflow in f32.
    let size = squared_size(gradient).sqrt();
    let unit = gradient.scaled(R::ONE / size.max(R::of(1e-15)));
    let Mat3 { x, y, z } = symmetric_part(unit * unit);
    let (mean, o) = ((x.x + y.y + z.z) * R::of(1.0 / 3.0), R::ZERO);
    let traceless = Mat3 { x: x - Vec3::new(mean, o, o), y: y - Vec3::new(o, mean, o), z: z - Vec3::new(o, o, mean) };
    let (twist, strain) = (squared_size(traceless), squared_size(symmetric_part(unit)));
    size * twist * twist.sqrt() / (strain * strain * strain.sqrt() + twist * twist.sqrt().sqrt()).max(R::of(1e-15))
}
