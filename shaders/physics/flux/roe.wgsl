// Roe's flux, with the two shear waves joined so that no tangents are needed.

// Harten's smoothed magnitude.
fn entropy_fix(speed: real, width: real, half_per_width: real) -> real {
    let shortfall = max(width - abs(speed), 0.0);
    return abs(speed) + shortfall * shortfall * half_per_width;
}

fn enthalpy_at(gas: Gas, state: Primitive, per_density: real) -> real {
    return gas.enthalpy_factor * state.pressure * per_density + 0.5 * dot(state.velocity, state.velocity);
}

fn roe(gas: Gas, left: Primitive, right: Primitive, normal: vec3<real>) -> Conserved {
    let per_left = inverse_root(left.density);
    let per_right = inverse_root(right.density);
    let left_enthalpy = enthalpy_at(gas, left, per_left * per_left);
    let right_enthalpy = enthalpy_at(gas, right, per_right * per_right);
    let ratio = right.density * per_right * per_left;
    let share = reciprocal(1.0 + ratio);
    let density = ratio * left.density;
    let velocity = (left.velocity + right.velocity * ratio) * share;
    let enthalpy = (left_enthalpy + right_enthalpy * ratio) * share;
    let kinetic = 0.5 * dot(velocity, velocity);
    let sound_squared = (gas.gamma - 1.0) * (enthalpy - kinetic);
    let per_sound = inverse_root(sound_squared);
    let sound = sound_squared * per_sound;
    let per_sound_squared = per_sound * per_sound;
    let speed = dot(velocity, normal);

    let velocity_jump = right.velocity - left.velocity;
    let speed_jump = dot(velocity_jump, normal);
    let pressure_jump = right.pressure - left.pressure;

    // The fix widens in an expansion, so that a strong expansion shock breaks up at once.
    let width = 0.1 * sound + max(speed_jump, 0.0);
    let half_per_width = 0.5 * reciprocal(width);
    let acoustic = density * sound * speed_jump;
    let slow = entropy_fix(speed - sound, width, half_per_width) * (pressure_jump - acoustic) * 0.5 * per_sound_squared;
    let fast = entropy_fix(speed + sound, width, half_per_width) * (pressure_jump + acoustic) * 0.5 * per_sound_squared;
    let entropy = abs(speed) * (right.density - left.density - pressure_jump * per_sound_squared);
    let shear = (velocity_jump - normal * speed_jump) * (abs(speed) * density);

    let left_mass = left.density * dot(left.velocity, normal);
    let right_mass = right.density * dot(right.velocity, normal);
    let waves = slow + fast + entropy;
    let push = (fast - slow) * sound;
    let carried = left.velocity * left_mass + right.velocity * right_mass - velocity * waves - shear;
    let wave_energy = (slow + fast) * enthalpy + push * speed + entropy * kinetic + dot(shear, velocity);
    return Conserved(
        0.5 * (left_mass + right_mass - waves),
        (carried + normal * (left.pressure + right.pressure - push)) * 0.5,
        0.5 * (left_mass * left_enthalpy + right_mass * right_enthalpy - wave_energy),
    );
}
