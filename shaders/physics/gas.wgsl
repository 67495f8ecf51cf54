// The two forms of a gas's state. `gas/ideal.wgsl` has its equation of state.

struct Primitive {
    density: real,
    velocity: vec3<real>,
    pressure: real,
}

// Conserved quantities per volume, or their fluxes.
struct Conserved {
    mass: real,
    momentum: vec3<real>,
    energy: real,
}

fn temperature_of(state: Primitive) -> real {
    return state.pressure * reciprocal(state.density);
}

fn add(a: Conserved, b: Conserved) -> Conserved {
    return Conserved(a.mass + b.mass, a.momentum + b.momentum, a.energy + b.energy);
}

fn times(a: Conserved, factor: real) -> Conserved {
    return Conserved(a.mass * factor, a.momentum * factor, a.energy * factor);
}

fn rotated_state(state: Primitive, rotation: mat3x3<real>) -> Primitive {
    return Primitive(state.density, rotation * state.velocity, state.pressure);
}
