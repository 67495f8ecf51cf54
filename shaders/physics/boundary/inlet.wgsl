// The subsonic inlet, from a reservoir of a given total pressure and total temperature.
// Given: the_gas().

fn inlet_flux(face: BoundaryFace, inside: Primitive) -> FaceFlux {
    let data = face.data;
    // A wave changes the totals along their isentrope.
    let pressure = data.state.pressure * (1.0 + data.wave.total_enthalpy / data.temperature);
    let density = pressure / (data.temperature + data.wave.total_enthalpy / heat_capacity(the_gas(), data.temperature));
    let direction = data.state.velocity + data.wave.direction;
    let reservoir = Primitive(density, direction / sqrt(dot(direction, direction)), pressure);
    let near = relative(face, inside);
    let far = relative(face, inlet_state(the_gas(), inside, reservoir, face.normal));
    let mach = normal_mach(face, near);
    var state = far;
    if mach > 1.0 {
        state = near;
    } else if mach > GRAZING_MACH {
        state = meeting_state(the_gas(), near, far, mach - GRAZING_MACH, 1.0, face.normal);
    }
    return absolute(face, state, port_flux(near, far, face.normal, face.convective.reference_mach));
}
