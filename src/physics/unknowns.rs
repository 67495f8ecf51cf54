//! The layout of a cell's unknowns and equations: five for the flow, and then the transported scalars.

use super::gas::{Conserved, Primitive};
use crate::math::{Real, Vec3};

/// Density, three components of velocity, and pressure.
pub const FLOW_UNKNOWNS: usize = 5;
/// The transported scalars that a kernel has room for: as many as the widest model has. A wider model does not compile
/// until this is raised. Fields store only the model's own, so the scalars come last in each row.
pub const SCALARS: usize = 4;
pub const UNKNOWNS: usize = FLOW_UNKNOWNS + SCALARS;
/// Mass, momentum and energy, and then the scalars.
pub const EQUATIONS: usize = 3 + SCALARS;

/// The place among the [`EQUATIONS`] of an unknown's residual. The three components of momentum share one.
#[inline(always)]
pub const fn equation_of(unknown: usize) -> usize {
    if unknown > 3 { unknown - 2 } else { (unknown > 0) as usize }
}

/// Those that the model lacks are zero.
pub type Scalars<R = f64> = [R; SCALARS];

/// The primitive variables, or the residuals of the equations for mass, momentum, energy and the scalars.
pub type Unknowns<R = f64> = [R; UNKNOWNS];

/// A model's own values, with `padding` for the scalars that it lacks.
#[inline(always)]
pub fn padded<R: Copy, const COUNT: usize>(values: [R; COUNT], padding: R) -> Scalars<R> {
    let mut all = [padding; SCALARS];
    all[..COUNT].copy_from_slice(&values);
    all
}

#[inline(always)]
pub fn flow_part<R>([density, x, y, z, pressure, ..]: Unknowns<R>) -> Primitive<R> {
    Primitive { density, velocity: Vec3::new(x, y, z), pressure }
}

#[inline(always)]
pub fn flux_part<R>([mass, x, y, z, energy, ..]: Unknowns<R>) -> Conserved<R> {
    Conserved { mass, momentum: Vec3::new(x, y, z), energy }
}

#[inline(always)]
pub fn scalar_part<R>([_, _, _, _, _, scalars @ ..]: Unknowns<R>) -> Scalars<R> {
    scalars
}

#[inline(always)]
pub fn unknowns_of<R: Copy>(
    Primitive { density, velocity, pressure }: Primitive<R>,
    scalars: Scalars<R>,
) -> Unknowns<R> {
    let mut all = [density; UNKNOWNS];
    all[1..FLOW_UNKNOWNS].copy_from_slice(&[velocity.x, velocity.y, velocity.z, pressure]);
    all[FLOW_UNKNOWNS..].copy_from_slice(&scalars);
    all
}

#[inline(always)]
pub fn equations_of<R: Copy>(flow: Conserved<R>, scalars: Scalars<R>) -> Unknowns<R> {
    unknowns_of(Primitive { density: flow.mass, velocity: flow.momentum, pressure: flow.energy }, scalars)
}

#[inline(always)]
pub fn scaled<R: Real>(mut scalars: Scalars<R>, factor: R) -> Scalars<R> {
    for scalar in &mut scalars {
        *scalar = *scalar * factor;
    }
    scalars
}
