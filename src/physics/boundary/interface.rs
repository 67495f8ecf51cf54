//! What the preconditioner sees of an interface that is joined face by face: the interior scheme's flux, against the mean of the
//! cells across it. The residual takes the flux from the kernels of `ops/interface` instead.

use super::data::FaceFlux;
use super::face::BoundaryFace;
use crate::math::Real;
use crate::physics::gas::Primitive;

pub fn flux<R: Real>(face: &BoundaryFace<R>, inside: Primitive<R>) -> FaceFlux<R> {
    let (near, far) = (face.relative(inside), face.relative(face.data.state));
    face.absolute(near, face.convective.convective_flux(near, far))
}
