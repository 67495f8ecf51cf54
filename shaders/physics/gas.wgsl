// A calorically perfect gas, and the two forms of its state.

struct Gas {
    gamma: real,
    // gamma / (gamma - 1), kept to save a division on each face.
    enthalpy_factor: real,
}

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

fn add(a: Conserved, b: Conserved) -> Conserved {
    return Conserved(a.mass + b.mass, a.momentum + b.momentum, a.energy + b.energy);
}

fn times(a: Conserved, factor: real) -> Conserved {
    return Conserved(a.mass * factor, a.momentum * factor, a.energy * factor);
}

fn sound_speed(gas: Gas, state: Primitive) -> real {
    return sqrt(gas.gamma * state.pressure / state.density);
}

fn total_enthalpy(gas: Gas, state: Primitive) -> real {
    return gas.enthalpy_factor * state.pressure / state.density + 0.5 * dot(state.velocity, state.velocity);
}

fn total_pressure(gas: Gas, state: Primitive) -> real {
    let heating = total_enthalpy(gas, state) * state.density / (gas.enthalpy_factor * state.pressure);
    return state.pressure * power(heating, gas.enthalpy_factor);
}

fn conserved(gas: Gas, state: Primitive) -> Conserved {
    let momentum = state.velocity * state.density;
    let energy = (gas.enthalpy_factor - 1.0) * state.pressure + 0.5 * dot(momentum, state.velocity);
    return Conserved(state.density, momentum, energy);
}

// The state after a change in the conserved quantities. Written in increments, so that no change
// leaves every bit as it was and a small one keeps its digits.
fn advanced(gas: Gas, state: Primitive, change: Conserved) -> Primitive {
    let density = state.density + change.mass;
    let impulse = change.momentum - state.velocity * change.mass;
    let velocity = state.velocity + impulse * (1.0 / density);
    let kinetic = 0.5 * (change.mass * dot(state.velocity, state.velocity) + dot(impulse, velocity + state.velocity));
    return Primitive(density, velocity, state.pressure + (gas.gamma - 1.0) * (change.energy - kinetic));
}

fn euler_flux(gas: Gas, state: Primitive, normal: vec3<real>) -> Conserved {
    let speed = dot(state.velocity, normal);
    let carried = conserved(gas, state);
    return Conserved(
        carried.mass * speed,
        carried.momentum * speed + normal * state.pressure,
        (carried.energy + state.pressure) * speed,
    );
}

fn turned_state(state: Primitive, rotation: mat3x3<real>) -> Primitive {
    return Primitive(state.density, rotation * state.velocity, state.pressure);
}
