//! The steady non-reflecting conditions of Giles, AIAA J. 28 (1990), on each strip by itself (Saxer and Giles,
//! J. Propul. Power 9, 1993).
//!
//! A steady disturbance that dies away beyond the boundary, or leaves along Mach lines, has β δp = ρ (u δv − v δu) in
//! the blades' frame, with β² = M² − 1. In subsonic flow, β has the factor i sign(k) for the pitchwise wave number k.
//! Giles takes Fourier modes for that. Here it is the Hilbert transform, which needs no even spacing.

use crate::math::{Real, Vec3};
use crate::physics::elementary::smoothstep;
use crate::physics::gas::{Gas, Primitive, sound_speed};

/// Near Mach 1 the disturbances themselves change M² − 1 by about this, so the root in β is rounded off over it.
const SONIC_WIDTH: f64 = 0.1;
/// The conditions are singular for a normal Mach number of 1.
const MAX_NORMAL_MACH: f64 = 0.9;
/// Gas counts wholly as entering from this normal Mach number on.
const ENTRY_MACH: f64 = 0.02;
/// The most that the pressure is changed by, as a fraction of its mean.
const MAX_CHANGE: f64 = 0.25;

/// What a piece of a strip should have, if no wave is to come in.
pub struct IncomingWaves<R> {
    /// The change to its own pressure.
    pub pressure: R,
    /// The departure of its velocity from the mean, if gas enters.
    pub velocity: Vec3<R>,
}

/// The variables that the waves depend on: u, v and p.
pub fn wave_variables<R: Real>(state: Primitive<R>) -> Vec3<R> {
    Vec3 { z: state.pressure, ..state.velocity }
}

/// The kernel of the Hilbert transform over a period, cot(Δ / 2), from the cosine and the sine of Δ / 2. Its pole is
/// smoothed within `core` radians, in a way that errs only in the second order.
pub fn hilbert_kernel<R: Real>(cosine: R, sine: R, core_squared: R) -> R {
    let per_core = R::of(4.0) / core_squared;
    let spread = sine * sine * per_core + R::ONE;
    cosine * sine * per_core * (spread + R::TWO) / (spread * spread)
}

/// `own` is the piece's [`wave_variables`] less the mean's, and `conjugate` their Hilbert transform. The blades move
/// along the pitch at `frame_speed`.
pub fn incoming_waves<R: Real>(
    gas: Gas<R>,
    mean: Primitive<R>,
    frame_speed: R,
    own: Vec3<R>,
    conjugate: Vec3<R>,
) -> IncomingWaves<R> {
    let sound = sound_speed(gas, mean);
    let (impedance, most) = (mean.density * sound, R::of(MAX_NORMAL_MACH));
    let (normal, along) = ((mean.velocity.x / sound).max(-most).min(most), (mean.velocity.y - frame_speed) / sound);
    let excess = normal * normal + along * along - R::ONE;
    let modulus = (excess * excess + R::of(SONIC_WIDTH * SONIC_WIDTH)).sqrt();
    let sense = along / (along * along + R::of(0.01)).sqrt();
    // Away from Mach 1, a disturbance either leaves along Mach lines or dies away, and never does both.
    let beta_real = -sense * (R::HALF * (modulus + excess)).sqrt() * smoothstep(-0.25, 0.0, excess);
    let beta_imaginary = (R::HALF * (modulus - excess)).sqrt() * smoothstep(-0.5, -0.2, -excess);
    // A quantity and its transform, times a complex number.
    let times = |real: R, [value, turned]: [R; 2]| {
        [real * value + beta_imaginary * turned, real * turned - beta_imaginary * value]
    };
    let sum = beta_real + along;

    // Where gas leaves, only the incoming sound wave is free.
    let deflection = [own, conjugate].map(|it| impedance * (normal * it.y - along * it.x));
    let of_pressure = times(beta_real, [own.z, conjugate.z]);
    let leaving =
        -times(sum, [deflection[0] - of_pressure[0], deflection[1] - of_pressure[1]])[0] / (R::ONE - normal * normal);

    // Where it enters, its entropy and rothalpy are uniform too, so all follows from the outgoing wave.
    let outgoing = [own, conjugate].map(|it| it.z + impedance * it.x);
    let once = times(sum, outgoing).map(|it| it / (R::ONE - normal));
    let entering = R::HALF * (times(sum, once)[0] / (R::ONE - normal) - (own.z - impedance * own.x));

    let limit = R::of(MAX_CHANGE) * mean.pressure;
    let pressure = normal.if_positive(leaving, entering).max(-limit).min(limit);
    let velocity = Vec3::new(own.x - pressure / impedance, -once[0] / impedance, R::ZERO);
    IncomingWaves { pressure, velocity: velocity * smoothstep(0.0, ENTRY_MACH, -normal) }
}
