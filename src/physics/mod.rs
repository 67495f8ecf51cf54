//! All pointwise physics: pure functions of one face or one point, over [`Real`](crate::math::Real).
//! `shaders/physics` has the twin of each file, at the same path.
//!
//! A normal has length 1 and points from left to right, or out of the domain. Fluxes are per unit area.

pub mod boundary;
pub mod closure;
pub mod convective;
pub mod elementary;
pub mod flux;
pub mod frame;
pub mod gas;
pub mod heat_capacity_curve;
pub mod limiter;
pub mod low_mach;
pub mod pitchwise;
pub mod point;
pub mod pseudo_time;
pub mod reconstruction;
pub mod shock;
pub mod turbulence;
pub mod unknowns;
pub mod viscous;
pub mod volume_forces;

#[cfg(test)]
mod tests;
