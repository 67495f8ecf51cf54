//! Stress and conduction in a Newtonian gas. Temperature here is p / ρ.

use super::gas::Conserved;
use crate::math::{Mat3, Real, Vec3};

/// The viscosity is `constant` plus Sutherland's law, and one of the two is zero.
#[derive(Debug, Clone, Copy, Default)]
pub struct Fluid<R = f64> {
    pub constant: R,
    pub sutherland_factor: R,
    pub sutherland_temperature: R,
    /// Conductivity over viscosity, and its turbulent counterpart.
    pub conduction: R,
    pub eddy_conduction: R,
}

impl<R> Fluid<R> {
    pub fn map<T>(self, f: impl Fn(R) -> T) -> Fluid<T> {
        Fluid {
            constant: f(self.constant),
            sutherland_factor: f(self.sutherland_factor),
            sutherland_temperature: f(self.sutherland_temperature),
            conduction: f(self.conduction),
            eddy_conduction: f(self.eddy_conduction),
        }
    }
}

/// What diffuses. `scalars` are the temperature and the two turbulence variables.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub struct Diffused<R> {
    pub velocity: Vec3<R>,
    pub scalars: Vec3<R>,
}

/// The gradient of what diffuses. The columns are the derivatives along x, y and z.
#[derive(Debug, Clone, Copy, Default)]
#[repr(C)]
pub struct Slopes<R = f64> {
    pub velocity: Mat3<R>,
    pub scalars: Mat3<R>,
}

#[inline(always)]
pub fn viscosity<R: Real>(fluid: Fluid<R>, temperature: R) -> R {
    fluid.constant
        + fluid.sutherland_factor * temperature * temperature.sqrt() / (temperature + fluid.sutherland_temperature)
}

#[inline(always)]
pub fn vorticity<R: Real>(slopes: Slopes<R>) -> R {
    let Mat3 { x, y, z } = slopes.velocity;
    Vec3::new(y.z - z.y, z.x - x.z, x.y - y.x).length()
}

/// The mean of two gradients, corrected along the normal so that it gives the difference over `offset`.
/// That couples the two cells directly, and so damps odd-even modes.
#[inline(always)]
pub fn face_slopes<R: Real>(
    left: Slopes<R>,
    right: Slopes<R>,
    change: Diffused<R>,
    offset: Vec3<R>,
    normal: Vec3<R>,
) -> Slopes<R> {
    let weight = normal * (R::ONE / offset.dot(normal).abs());
    let velocity = (left.velocity + right.velocity).scaled(R::HALF);
    let scalars = (left.scalars + right.scalars).scaled(R::HALF);
    Slopes {
        velocity: velocity + (change.velocity - velocity * offset).outer(weight),
        scalars: scalars + (change.scalars - scalars * offset).outer(weight),
    }
}

/// With Stokes' hypothesis. Like any flux it points along the normal, so its momentum is minus the traction.
#[inline(always)]
pub fn viscous_flux<R: Real>(
    slopes: Slopes<R>,
    velocity: Vec3<R>,
    viscosity: R,
    conductivity: R,
    normal: Vec3<R>,
) -> Conserved<R> {
    let g = slopes.velocity;
    let dilatation = normal * (R::of(2.0 / 3.0) * (g.x.x + g.y.y + g.z.z));
    let momentum = (dilatation - g * normal - g.transpose() * normal) * viscosity;
    Conserved { mass: R::ZERO, momentum, energy: momentum.dot(velocity) - conductivity * (slopes.scalars * normal).x }
}

#[inline(always)]
pub fn turned_slopes<R: Real>(slopes: Slopes<R>, rotation: Mat3<R>) -> Slopes<R> {
    let back = rotation.transpose();
    Slopes { velocity: rotation * slopes.velocity * back, scalars: slopes.scalars * back }
}
