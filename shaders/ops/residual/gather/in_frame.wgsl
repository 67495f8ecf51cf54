// A cell's net outflow, plus the Coriolis term of a rotating frame, less the source terms.
// Given: optionally reads sources, and angular_velocities with inverse_volumes; net_outflow(cell).

fn outflow_in_frame(cell: u32, state: Primitive) -> Conserved {
    var outflow = net_outflow(cell);
    if HAS_ANGULAR_VELOCITIES {
        outflow = with_coriolis(outflow, state.velocity * state.density, vec3<real>(load_angular_velocities(cell)), load_inverse_volumes(cell));
    }
    if HAS_SOURCES {
        outflow = add(outflow, times(flux_part(load_sources(cell)), -1.0));
    }
    return outflow;
}
