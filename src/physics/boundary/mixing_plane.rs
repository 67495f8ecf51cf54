//! What the preconditioner sees of a mixing plane: a Riemann problem against the exterior state of the last
//! evaluation. The residual takes the flux from the kernels of `ops/interface` instead.

use super::data::FaceFlux;
use super::face::BoundaryFace;
use crate::math::Real;
use crate::physics::gas::Primitive;

pub fn flux<R: Real>(face: &BoundaryFace<R>, inside: Primitive<R>) -> FaceFlux<R> {
    let (near, far) = (face.relative(inside), face.relative(face.data.state));
    face.absolute(near, face.port_flux(near, far))
}
