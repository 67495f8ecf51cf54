// Low-Mach preconditioning. Sound is slowed to the reference Mach number times its speed.

// The reference Mach number of a cell. `speeds` is the sum of the squares of the speeds that count in it, and
// `pressure_differences` that of the differences in pressure to its neighbours.
fn reference_mach_of(gas: Gas, state: Primitive, speeds: real, pressure_differences: real) -> real {
    let dynamic = state.density * speeds;
    let subsonic = min(sqrt(dynamic * dynamic + pressure_differences) / bulk_modulus(gas, state), 1.0);
    return sqrt(subsonic * (2.0 - subsonic));
}

// What the preconditioner adds to a change in the conserved quantities, given the change in pressure.
fn pseudo_compression(gas: Gas, state: Primitive, pressure_change: real, reference_mach: real) -> Conserved {
    let excess = reciprocal(reference_mach * reference_mach) - 1.0;
    let mass = excess * pressure_change * state.density * reciprocal(bulk_modulus(gas, state));
    return Conserved(mass, state.velocity * mass, total_enthalpy(gas, state) * mass);
}
