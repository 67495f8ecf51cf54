// What the preconditioner sees of a mixing plane.

fn mixing_plane_flux(face: BoundaryFace, inside: Primitive) -> FaceFlux {
    let near = relative(face, inside);
    let far = relative(face, face.data.state);
    return absolute(face, near, port_flux(near, far, face.normal, face.convective.reference_mach));
}
