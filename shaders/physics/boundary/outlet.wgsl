// The outlet against a static pressure.
// Given: the_gas().

fn outlet_flux(face: BoundaryFace, inside: Primitive) -> FaceFlux {
    let pressure = face.data.state.pressure + face.data.wave.pressure;
    let outside = outlet_or_backflow_state(the_gas(), inside, pressure, face.data.temperature, face.normal);
    let near = relative(face, inside);
    let far = relative(face, outside);
    var state = far;
    if normal_mach(face, near) > 1.0 {
        state = near;
    }
    return absolute(face, state, port_flux(near, far, face.normal, face.convective.reference_mach));
}
