// The mixing plane, in one band. The twin describes the method.
// Given: the_gas() and SCALARS.

// A piece takes a part of the band's imbalance as if its gas entered faster by this Mach number.
const IDLE_MACH = 0.01;

struct StripFlux {
    flux: Conserved,
    intake: real,
}

// A vector of the band's other strip, in this one's axes.
fn opposite(vector: vec3<real>) -> vec3<real> {
    return vec3(-vector.x, vector.y, -vector.z);
}

// The state beyond a piece, with the mixture's scalars.
fn mixing_exterior(inside: Primitive, own: StripMean, other: StripMean, waves: IncomingWaves, area_ratio: real, frame_speed: real) -> Unknowns {
    let gas = the_gas();
    let near = mixed_out(own);
    let far = mixed_out(other);
    let reference_mach = 0.5 * (own.reference_mach + other.reference_mach);
    let impedance = 0.5 * (port_impedance(own.state, reference_mach) + port_impedance(other.state, reference_mach));
    let rise = 0.5 * (far.pressure - near.pressure + impedance * (near.velocity.x + far.velocity.x)) + waves.pressure;

    let per_mass = 1.0 / (own.leaving.mass * area_ratio + other.leaving.mass * (2.0 - area_ratio));
    let of_own = area_ratio * per_mass;
    let of_other = (2.0 - area_ratio) * per_mass;
    let mixed = own.leaving.velocity * of_own + opposite(other.leaving.velocity) * of_other;
    let velocity = vec3(inside.velocity.x - rise / impedance, mixed.y + waves.velocity.y, mixed.z);
    // It is the rothalpy that is uniform over the pitch.
    let total = own.leaving.total_enthalpy * of_own + other.leaving.total_enthalpy * of_other + frame_speed * waves.velocity.y;
    let warming = total - 0.5 * dot(velocity, velocity) - static_enthalpy(gas, temperature_of(inside));
    let temperature = max(temperature_after(gas, temperature_of(inside), warming), 0.2 * temperature_of(inside));
    let pressure = max(inside.pressure + rise, 0.1 * inside.pressure);
    var scalars: Scalars;
    @unroll for (var i = 0u; i < SCALARS; i++) {
        scalars[i] = own.leaving.scalars[i] * of_own + other.leaving.scalars[i] * of_other;
    }
    return unknowns_of(Primitive(pressure / temperature, velocity, pressure), scalars);
}

// A piece's flux, less its part of what its strip's and the other's fail to cancel.
fn balanced(piece: StripFlux, own: StripFlux, other: StripFlux, area_ratio: real) -> Conserved {
    let others = Conserved(other.flux.mass, opposite(other.flux.momentum), other.flux.energy);
    let imbalance = add(times(own.flux, area_ratio), times(others, 2.0 - area_ratio));
    return add(piece.flux, times(imbalance, -piece.intake / (own.intake * area_ratio + other.intake * (2.0 - area_ratio))));
}
