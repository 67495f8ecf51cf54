// Means over a strip, and the uniform state that carries the same fluxes. The twin says what each member means.
// Given: the_gas().

// Gas at rest weighs in a mass average as if it crossed at this Mach number.
const STILL_MACH = 1e-4;

struct Carried {
    mass: real,
    velocity: vec3<real>,
    total_enthalpy: real,
    scalars: Scalars,
}

struct StripMean {
    state: Primitive,
    reference_mach: real,
    mass: real,
    momentum: real,
    leaving: Carried,
    crossing: Carried,
}

fn carried_by(mass: real, state: Primitive, scalars: Scalars) -> Carried {
    return Carried(mass, state.velocity * mass, total_enthalpy(the_gas(), state) * mass, scaled(scalars, mass));
}

// The terms of a piece that has this fraction of the strip's area.
fn strip_terms(state: Primitive, scalars: Scalars, reference_mach: real, weight: real) -> StripMean {
    let mass = state.density * state.velocity.x;
    let still = STILL_MACH * state.density * sound_speed(the_gas(), state);
    return StripMean(
        Primitive(state.density * weight, state.velocity * weight, state.pressure * weight),
        reference_mach * weight,
        mass * weight,
        (mass * state.velocity.x + state.pressure) * weight,
        carried_by((max(mass, 0.0) + still) * weight, state, scalars),
        carried_by((abs(mass) + still) * weight, state, scalars),
    );
}

// The mixed-out state: the uniform one with the strip's fluxes.
fn mixed_out(mean: StripMean) -> Primitive {
    let gas = the_gas();
    let velocity = mean.crossing.velocity / mean.crossing.mass;
    let temperature = temperature_of(mean.state);
    // The enthalpy is taken as linear about the mean temperature. `energy` is then cp T + u^2 / 2.
    let cp = heat_capacity(gas, temperature);
    let energy = mean.crossing.total_enthalpy / mean.crossing.mass - 0.5 * (velocity.y * velocity.y + velocity.z * velocity.z)
        + (cp * temperature - static_enthalpy(gas, temperature));
    let lead = cp * mean.momentum;
    let root = sqrt(max(lead * lead - 4.0 * (cp - 0.5) * mean.mass * mean.mass * energy, 1e-6 * lead * lead));
    let is_supersonic = abs(mean.state.velocity.x) > sound_speed(gas, mean.state);
    let density = (lead + select(root, -root, is_supersonic)) / (2.0 * energy);
    return Primitive(density, vec3(mean.mass / density, velocity.y, velocity.z), mean.momentum - mean.mass * mean.mass / density);
}
