//! The subsonic inlet, from a reservoir of a given total pressure and total temperature.
//!
//! The exterior state has those totals, the given direction and the interior's outgoing Riemann invariant. The flux
//! solves the Riemann problem between it and the interior, so gas may also leave.

use super::characteristic::{inlet_state, meeting_state};
use super::data::{BoundaryData, FaceFlux};
use super::face::{BoundaryFace, GRAZING_MACH};
use crate::math::Real;
use crate::physics::gas::{Primitive, heat_capacity, select_state};

pub fn flux<R: Real>(face: &BoundaryFace<R>, inside: Primitive<R>) -> FaceFlux<R> {
    let (gas, normal, BoundaryData { state, temperature, wave, .. }) = (face.gas(), face.normal(), face.data);
    // A wave changes the totals along their isentrope.
    let pressure = state.pressure * (R::ONE + wave.total_enthalpy / temperature);
    let density = pressure / (temperature + wave.total_enthalpy / heat_capacity(gas, temperature));
    let reservoir = Primitive { density, velocity: (state.velocity + wave.direction).unit(), pressure };
    let (near, far) = (face.relative(inside), face.relative(inlet_state(gas, inside, reservoir, normal)));
    let mach = face.normal_mach(near);
    let leaving = mach - R::of(GRAZING_MACH);
    let subsonic = select_state(leaving, meeting_state(gas, near, far, leaving, R::ONE, normal), far);
    face.absolute(select_state(mach - R::ONE, near, subsonic), face.port_flux(near, far))
}
