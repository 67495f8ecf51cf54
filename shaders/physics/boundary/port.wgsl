// The Riemann solver of a port, which is a subsonic inlet or an outlet, and of a mixing plane.
// Given: the_gas() and HAS_REFERENCE_MACHS.

// HLLC is robust to any jump. But under low-Mach preconditioning, its full acoustic impedance would close
// the port like a wall, so there it gives way to the preconditioned Roe flux.
fn weight_of_hllc(reference_mach: real) -> real {
    return smooth_step(0.01, 0.1, reference_mach);
}

fn port_flux(near: Primitive, far: Primitive, normal: vec3<real>, reference_mach: real) -> Conserved {
    let robust = hllc(the_gas(), near, far, normal);
    let weight = weight_of_hllc(reference_mach);
    if !HAS_REFERENCE_MACHS || weight >= 1.0 {
        return robust;
    }
    let low_speed = preconditioned_roe(the_gas(), near, far, normal, 0.0, reference_mach, false, 0.0);
    return add(times(robust, weight), times(low_speed, 1.0 - weight));
}

// The ratio of pressure to velocity in that flux's sound waves.
fn port_impedance(state: Primitive, reference_mach: real) -> real {
    let weight = weight_of_hllc(reference_mach);
    return state.density * sound_speed(the_gas(), state) * (weight + (1.0 - weight) * reference_mach);
}
