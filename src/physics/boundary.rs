//! The states on boundary faces. `inside` is the interior state, reconstructed to the face.

use super::elementary::power;
use super::gas::{Conserved, Gas, Primitive, sound_speed};
use crate::math::{Real, Vec3};

/// The gas slides along the face. Its pressure is that of the acoustic wave which stops the normal motion.
pub fn slip_state<R: Real>(gas: Gas<R>, inside: Primitive<R>, normal: Vec3<R>) -> Primitive<R> {
    let speed = inside.velocity.dot(normal);
    let pressure = inside.pressure + inside.density * sound_speed(gas, inside) * speed;
    Primitive {
        density: inside.density,
        velocity: inside.velocity - normal * speed,
        pressure: pressure.max(R::of(0.01) * inside.pressure),
    }
}

pub fn slip_flux<R: Real>(wall: Primitive<R>, normal: Vec3<R>) -> Conserved<R> {
    Conserved { mass: R::ZERO, momentum: normal * wall.pressure, energy: R::ZERO }
}

/// Gas from a reservoir, at the speed that keeps the outgoing Riemann invariant, and at most sonic along the normal.
/// The reservoir's `velocity` is the direction of entry, of length 1.
pub fn inlet_state<R: Real>(
    gas: Gas<R>,
    inside: Primitive<R>,
    reservoir: Primitive<R>,
    normal: Vec3<R>,
) -> Primitive<R> {
    let half_less_one = R::HALF * (gas.gamma - R::ONE);
    let still_sound = sound_speed(gas, reservoir);
    // The invariant is taken on the reservoir's isentrope, or a hot cell inside would act as a high pressure.
    let sound = power(inside.pressure / reservoir.pressure, R::HALF / gas.enthalpy_factor);
    let outgoing = sound + half_less_one * inside.velocity.dot(normal) / still_sound;

    // In units of `still_sound`: a = outgoing + slope · speed, and a² + half_less_one · speed² = 1.
    let entry = -reservoir.velocity.dot(normal);
    let slope = half_less_one * entry;
    let leading = slope * slope + half_less_one;
    let discriminant = (leading - half_less_one * outgoing * outgoing).max(R::ZERO);
    let sonic = (R::ONE / (entry * entry + half_less_one)).sqrt();
    let speed = ((discriminant.sqrt() - slope * outgoing) / leading).max(R::ZERO).min(sonic);

    let cooling = R::ONE - half_less_one * speed * speed;
    let expansion = power(cooling, gas.enthalpy_factor);
    Primitive {
        density: reservoir.density * expansion / cooling,
        velocity: reservoir.velocity * (speed * still_sound),
        pressure: reservoir.pressure * expansion,
    }
}

/// The inside gas, brought to the given pressure by an isentropic wave that runs into the domain. Where that
/// wave could not get in, the outlet is choked, and the gas expands only as far as it does.
pub fn outlet_state<R: Real>(gas: Gas<R>, inside: Primitive<R>, pressure: R, normal: Vec3<R>) -> Primitive<R> {
    let (sound, reach) = (sound_speed(gas, inside), R::TWO / (gas.gamma - R::ONE));
    let sonic_ratio = ((inside.velocity.dot(normal) / sound + reach) / (R::ONE + reach)).max(R::of(0.1)).min(R::ONE);
    let pressure = pressure.max(inside.pressure * power(sonic_ratio, R::TWO * gas.enthalpy_factor));
    let compression = pressure / inside.pressure;
    let sound_ratio = power(compression, R::HALF / gas.enthalpy_factor);
    Primitive {
        density: inside.density * compression / (sound_ratio * sound_ratio),
        velocity: inside.velocity + normal * (reach * sound * (R::ONE - sound_ratio)),
        pressure,
    }
}

/// The normal Mach number of a backflow that has all of the reservoir's temperature and direction.
const FULL_BACKFLOW: f64 = 0.02;

/// As [`outlet_state`], but gas that flows back comes along the normal from a reservoir of this pressure and p / ρ.
/// Were it taken from the inside, it would feed on itself.
pub fn outlet_or_backflow_state<R: Real>(
    gas: Gas<R>,
    inside: Primitive<R>,
    pressure: R,
    temperature: R,
    normal: Vec3<R>,
) -> Primitive<R> {
    let speed = inside.velocity.dot(normal).min(R::ZERO);
    let cooled = (temperature - R::HALF * speed * speed / gas.enthalpy_factor).max(R::HALF * temperature);
    let state = outlet_state(gas, inside, pressure / (R::ONE + R::HALF * speed * speed / cooled), normal);
    let along = (-speed / (R::of(FULL_BACKFLOW) * sound_speed(gas, inside))).min(R::ONE);
    let share = along * along * (R::of(3.0) - R::TWO * along);
    Primitive {
        density: state.density + (state.pressure / cooled - state.density) * share,
        velocity: state.velocity + (normal * state.velocity.dot(normal) - state.velocity) * share,
        ..state
    }
}

/// The gas between the two acoustic waves, where subsonic `inside` meets `outside`. It comes from the first if
/// `leaving` is positive.
pub fn meeting_state<R: Real>(
    gas: Gas<R>,
    inside: Primitive<R>,
    outside: Primitive<R>,
    leaving: R,
    normal: Vec3<R>,
) -> Primitive<R> {
    let (near, far) = (inside.density * sound_speed(gas, inside), outside.density * sound_speed(gas, outside));
    let (near_speed, far_speed) = (inside.velocity.dot(normal), outside.velocity.dot(normal));
    let speed = (near * near_speed + far * far_speed + inside.pressure - outside.pressure) / (near + far);
    let pressure = (inside.pressure + near * (near_speed - speed)).max(R::of(0.01) * inside.pressure);
    let from_inside = leaving.if_positive(R::ONE, R::ZERO);
    let pick = |a: R, b: R| leaving.if_positive(a, b);
    let velocity = inside.velocity * from_inside + outside.velocity * (R::ONE - from_inside);
    Primitive {
        density: pick(inside.density, outside.density)
            * power(pressure / pick(inside.pressure, outside.pressure), R::ONE / gas.gamma),
        velocity: velocity + normal * (speed - velocity.dot(normal)),
        pressure,
    }
}
