// What the preconditioner sees of an interface that is joined face by face.

fn interface_flux(face: BoundaryFace, inside: Primitive) -> FaceFlux {
    let near = relative(face, inside);
    let far = relative(face, face.data.state);
    return absolute(face, near, flux_at_rest(face.convective, near, far, face.normal));
}
