//! The outlet against a static pressure (back pressure). Gas may also choke there, or flow back.
//!
//! The exterior state has that pressure, with the interior's entropy and outgoing Riemann invariant. The flux solves
//! the Riemann problem between it and the interior.

use super::characteristic::outlet_or_backflow_state;
use super::data::{BoundaryData, FaceFlux};
use super::face::BoundaryFace;
use crate::math::Real;
use crate::physics::gas::{Primitive, select_state};

pub fn flux<R: Real>(face: &BoundaryFace<R>, inside: Primitive<R>) -> FaceFlux<R> {
    let BoundaryData { state, temperature, wave, .. } = face.data;
    let outside =
        outlet_or_backflow_state(face.gas(), inside, state.pressure + wave.pressure, temperature, face.normal());
    let (near, far) = (face.relative(inside), face.relative(outside));
    face.absolute(select_state(face.normal_mach(near) - R::ONE, near, far), face.port_flux(near, far))
}
