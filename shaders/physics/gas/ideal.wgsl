// The equation of state of an ideal gas, which is calorically perfect or thermally perfect.
// Given: THERMALLY_PERFECT, REAL_IS_REFINED, and heat_capacity_curve.wgsl.

// Two temperatures that differ by less than this fraction of their sum are too close for a secant of the enthalpy.
const MIN_SECANT = 0.005;

// A thermally perfect gas has its curve in place of these.
struct Gas {
    gamma: real,
    // gamma / (gamma - 1), kept to save a division on each face.
    heat_capacity: real,
}

// cp.
fn heat_capacity(gas: Gas, temperature: real) -> real {
    if THERMALLY_PERFECT {
        return curve_heat_capacity(temperature);
    }
    return gas.heat_capacity;
}

fn static_enthalpy(gas: Gas, temperature: real) -> real {
    if THERMALLY_PERFECT {
        return curve_enthalpy(temperature);
    }
    return gas.heat_capacity * temperature;
}

// The rise in pressure for a rise in internal energy per volume, at a fixed density.
fn gruneisen(gas: Gas, temperature: real) -> real {
    if THERMALLY_PERFECT {
        return 1.0 / (curve_heat_capacity(temperature) - 1.0);
    }
    return gas.gamma - 1.0;
}

// rho a^2.
fn bulk_modulus(gas: Gas, state: Primitive) -> real {
    if THERMALLY_PERFECT {
        return (1.0 + gruneisen(gas, temperature_of(state))) * state.pressure;
    }
    return gas.gamma * state.pressure;
}

// The temperature after a rise in enthalpy.
fn temperature_after(gas: Gas, temperature: real, enthalpy_rise: real) -> real {
    if THERMALLY_PERFECT {
        return temperature + curve_warming(temperature, enthalpy_rise, 0.0);
    }
    return temperature + enthalpy_rise / gas.heat_capacity;
}

// Along an isentrope, the ratio of pressures from one temperature to another.
fn isentropic_pressure_ratio(gas: Gas, start: real, end: real) -> real {
    if THERMALLY_PERFECT {
        return exponential(curve_entropy(end) - curve_entropy(start));
    }
    return power(end / start, gas.heat_capacity);
}

fn isentropic_temperature(gas: Gas, start: real, pressure_ratio: real) -> real {
    if THERMALLY_PERFECT {
        return curve_isentropic_temperature(start, pressure_ratio);
    }
    return start * power(pressure_ratio, 1.0 / gas.heat_capacity);
}

// These two are for a wave too weak to change gamma.
fn isentropic_density_ratio(gas: Gas, temperature: real, pressure_ratio: real) -> real {
    return power(pressure_ratio, 1.0 / (1.0 + gruneisen(gas, temperature)));
}

fn isentropic_sound_ratio(gas: Gas, temperature: real, pressure_ratio: real) -> real {
    return power(pressure_ratio, 0.5 / heat_capacity(gas, temperature));
}

// The straight line h = cp T + offset through two states' enthalpies, for Roe's average.
struct Secant {
    // Of that cp.
    gruneisen: real,
    offset: real,
}

fn secant(gas: Gas, left_temperature: real, right_temperature: real) -> Secant {
    if !THERMALLY_PERFECT {
        return Secant(gas.gamma - 1.0, 0.0);
    }
    let sum = left_temperature + right_temperature;
    let rise = right_temperature - left_temperature;
    let left = curve_enthalpy(left_temperature);
    let right = curve_enthalpy(right_temperature);
    let near = MIN_SECANT * MIN_SECANT * sum * sum;
    let slope = ((right - left) * rise + curve_heat_capacity(0.5 * sum) * near) / (rise * rise + near);
    return Secant(1.0 / (slope - 1.0), 0.5 * (left + right - slope * sum));
}

fn sound_speed(gas: Gas, state: Primitive) -> real {
    let modulus = bulk_modulus(gas, state);
    if !REAL_IS_REFINED {
        return sqrt(modulus / state.density);
    }
    // 1e-37 keeps it finite at zero pressure.
    return modulus * inverse_root(modulus * state.density + 1e-37);
}

fn total_enthalpy(gas: Gas, state: Primitive) -> real {
    return static_enthalpy(gas, temperature_of(state)) + 0.5 * dot(state.velocity, state.velocity);
}

fn total_pressure(gas: Gas, state: Primitive) -> real {
    let total = temperature_after(gas, temperature_of(state), 0.5 * dot(state.velocity, state.velocity));
    return state.pressure * isentropic_pressure_ratio(gas, temperature_of(state), total);
}

fn conserved(gas: Gas, state: Primitive) -> Conserved {
    let momentum = state.velocity * state.density;
    var internal = (gas.heat_capacity - 1.0) * state.pressure;
    if THERMALLY_PERFECT {
        // Before the first step in time, the earlier states are zero.
        internal = state.density * curve_enthalpy(state.pressure / max(state.density, 1e-30)) - state.pressure;
    }
    return Conserved(state.density, momentum, internal + 0.5 * dot(momentum, state.velocity));
}

// The state after a change in the conserved quantities. It is written in increments, so that a zero change
// leaves every bit as it was and a small one keeps its digits.
fn advanced(gas: Gas, state: Primitive, change: Conserved) -> Primitive {
    let density = state.density + change.mass;
    let impulse = change.momentum - state.velocity * change.mass;
    let velocity = state.velocity + impulse * (1.0 / density);
    let kinetic = 0.5 * (change.mass * dot(state.velocity, state.velocity) + dot(impulse, velocity + state.velocity));
    var rise = (gas.gamma - 1.0) * (change.energy - kinetic);
    if THERMALLY_PERFECT {
        let temperature = temperature_of(state);
        let heat = change.energy - kinetic - (curve_enthalpy(temperature) - temperature) * change.mass;
        rise = temperature * change.mass + density * curve_warming(temperature, heat / density, 1.0);
    }
    return Primitive(density, velocity, state.pressure + rise);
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
