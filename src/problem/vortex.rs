//! The point-vortex correction of a 2D far field: Thomas and Salas, AIAA J. 24 (1986).
//!
//! Far away, a lifting aerofoil is a vortex of circulation Γ = L / (ρ V) in the linearised compressible flow. With x
//! along the stream and β² = 1 − M², it adds Γ β (y, −x) / (2π (x² + β² y²)) to the velocity. The gas keeps the free
//! stream's entropy and total enthalpy.

use std::f64::consts::TAU;

use super::Problem;
use super::conditions::BoundaryConditions;
use super::exterior::ExteriorState;
use crate::Result;
use crate::case::{Case, Freestream};
use crate::math::{Vec3, bounds};

/// The vortex adds at most this fraction of the stream's speed, since a transient's lift may be wild.
const MAX_DISTURBANCE: f64 = 0.25;

/// The walls' quarter chord, if the case has the correction.
pub(super) fn centre(case: &Case, conditions: &BoundaryConditions) -> Result<Option<Vec3>> {
    let mesh = &conditions.mesh;
    if !case.has_vortex {
        return Ok(None);
    } else if mesh.dimension == 3 {
        return Err(case.vortex_error("on a 3D mesh").into());
    }
    let walls = conditions.wall_faces();
    let [low, high] = bounds(walls.flat_map(|face| mesh.corners_of(face..face + 1)));
    Ok(Some(Vec3::new(0.75 * low.x + 0.25 * high.x, 0.5 * (low.y + high.y), 0.0)))
}

/// Γ / V, in metres, of a lift per span.
pub fn strength(stream: Freestream, lift: f64) -> f64 {
    lift / (stream.density * stream.speed * stream.speed)
}

impl Problem {
    /// The strength at a fixed lift. Any other starts from zero.
    pub(crate) fn fixed_vortex_strength(&self) -> Option<f64> {
        Some(strength(self.case.freestream?, self.case.target_lift()? * self.reference_force()?))
    }

    /// What lies beyond a face of the far field, if that has a vortex.
    pub(super) fn beyond_vortex(&self, face: usize, trim: f64, strength: f64) -> Option<ExteriorState> {
        let (offset, stream) = (self.mesh.face_centres[face] - self.vortex_centre?, self.case.freestream?);
        let (axes, gas, beta_squared) = (self.wind_axes(trim), &self.case.gas, 1.0 - stream.mach * stream.mach);
        let [x, y] = [axes.drag, axes.lift].map(|axis| offset.dot(axis));
        let added =
            (axes.drag * y - axes.lift * x) * (strength * beta_squared.sqrt() / (TAU * (x * x + beta_squared * y * y)));
        let velocity = (axes.drag + added / (added.length() / MAX_DISTURBANCE).max(1.0)) * stream.speed;
        let temperature =
            gas.temperature_after(stream.temperature, 0.5 * (stream.speed.powi(2) - velocity.dot(velocity)));
        let pressure = stream.pressure * gas.isentropic_pressure_ratio(stream.temperature, temperature);
        Some(ExteriorState { pressure, temperature, velocity })
    }
}
