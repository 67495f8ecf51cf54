// The steady non-reflecting conditions of Giles, on each strip by itself. The twin has the equations and the reasons
// for the constants.
// Given: the_gas().

const SONIC_WIDTH = 0.1;
const MAX_NORMAL_MACH = 0.9;
const ENTRY_MACH = 0.02;
const MAX_CHANGE = 0.25;

struct IncomingWaves {
    pressure: real,
    velocity: vec3<real>,
}

fn wave_variables(state: Primitive) -> vec3<real> {
    return vec3(state.velocity.xy, state.pressure);
}

// The kernel of the Hilbert transform over a period, with its pole smoothed.
fn hilbert_kernel(cosine: real, sine: real, core_squared: real) -> real {
    let per_core = 4.0 / core_squared;
    let spread = sine * sine * per_core + 1.0;
    return cosine * sine * per_core * (spread + 2.0) / (spread * spread);
}

// A quantity and its transform, times a complex number.
fn times_complex(real_part: real, imaginary_part: real, pair: vec2<real>) -> vec2<real> {
    return vec2(real_part * pair.x + imaginary_part * pair.y, real_part * pair.y - imaginary_part * pair.x);
}

// `own` is the piece's wave variables less the mean's, and `conjugate` their Hilbert transform.
fn incoming_waves(mean: Primitive, frame_speed: real, own: vec3<real>, conjugate: vec3<real>) -> IncomingWaves {
    let sound = sound_speed(the_gas(), mean);
    let impedance = mean.density * sound;
    let normal = min(max(mean.velocity.x / sound, -MAX_NORMAL_MACH), MAX_NORMAL_MACH);
    let along = (mean.velocity.y - frame_speed) / sound;
    let excess = normal * normal + along * along - 1.0;
    let modulus = sqrt(excess * excess + SONIC_WIDTH * SONIC_WIDTH);
    let sense = along / sqrt(along * along + 0.01);
    let beta_real = -sense * sqrt(0.5 * (modulus + excess)) * smooth_step(-0.25, 0.0, excess);
    let beta_imaginary = sqrt(0.5 * (modulus - excess)) * smooth_step(-0.5, -0.2, -excess);
    let sum = beta_real + along;
    let u = vec2(own.x, conjugate.x);
    let v = vec2(own.y, conjugate.y);
    let p = vec2(own.z, conjugate.z);

    // Where gas leaves, only the incoming sound wave is free.
    let mismatch = impedance * (normal * v - along * u) - times_complex(beta_real, beta_imaginary, p);
    let leaving = -times_complex(sum, beta_imaginary, mismatch).x / (1.0 - normal * normal);

    // Where it enters, its entropy and rothalpy are uniform too, so all follows from the outgoing wave.
    let once = times_complex(sum, beta_imaginary, p + impedance * u) / (1.0 - normal);
    let entering = 0.5 * (times_complex(sum, beta_imaginary, once).x / (1.0 - normal) - (own.z - impedance * own.x));

    let limit = MAX_CHANGE * mean.pressure;
    let pressure = min(max(select(entering, leaving, normal > 0.0), -limit), limit);
    let velocity = vec3(own.x - pressure / impedance, -once.x / impedance, 0.0);
    return IncomingWaves(pressure, velocity * smooth_step(0.0, ENTRY_MACH, -normal));
}
