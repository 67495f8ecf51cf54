//! Roe's flux, J. Comput. Phys. 43 (1981), with the two shear waves joined so that no tangents are needed.

use crate::math::{Real, Vec3};
use crate::physics::elementary::inverse_root;
use crate::physics::gas::{Conserved, Gas, Primitive};

/// Harten's smoothed magnitude, J. Comput. Phys. 49 (1983).
#[inline(always)]
fn entropy_fix<R: Real>(speed: R, width: R, half_per_width: R) -> R {
    let shortfall = (width - speed.abs()).max(R::ZERO);
    speed.abs() + shortfall * shortfall * half_per_width
}

#[inline(always)]
fn enthalpy_at<R: Real>(gas: Gas<R>, state: Primitive<R>, per_density: R) -> R {
    gas.enthalpy_factor * state.pressure * per_density + R::HALF * state.velocity.dot(state.velocity)
}

#[inline(always)]
pub fn roe<R: Real>(gas: Gas<R>, left: Primitive<R>, right: Primitive<R>, normal: Vec3<R>) -> Conserved<R> {
    let (per_left, per_right) = (inverse_root(left.density), inverse_root(right.density));
    let left_enthalpy = enthalpy_at(gas, left, per_left * per_left);
    let right_enthalpy = enthalpy_at(gas, right, per_right * per_right);
    let ratio = right.density * per_right * per_left;
    let share = R::ONE / (R::ONE + ratio);
    let density = ratio * left.density;
    let velocity = (left.velocity + right.velocity * ratio) * share;
    let enthalpy = (left_enthalpy + right_enthalpy * ratio) * share;
    let kinetic = R::HALF * velocity.dot(velocity);
    let sound_squared = (gas.gamma - R::ONE) * (enthalpy - kinetic);
    let per_sound = inverse_root(sound_squared);
    let sound = sound_squared * per_sound;
    let per_sound_squared = per_sound * per_sound;
    let speed = velocity.dot(normal);

    let velocity_jump = right.velocity - left.velocity;
    let speed_jump = velocity_jump.dot(normal);
    let pressure_jump = right.pressure - left.pressure;

    // The fix widens in an expansion, so that a strong expansion shock breaks up at once.
    let width = R::of(0.1) * sound + speed_jump.max(R::ZERO);
    let half_per_width = R::HALF / width;
    let acoustic = density * sound * speed_jump;
    let slow =
        entropy_fix(speed - sound, width, half_per_width) * (pressure_jump - acoustic) * R::HALF * per_sound_squared;
    let fast =
        entropy_fix(speed + sound, width, half_per_width) * (pressure_jump + acoustic) * R::HALF * per_sound_squared;
    let entropy = speed.abs() * (right.density - left.density - pressure_jump * per_sound_squared);
    let shear = (velocity_jump - normal * speed_jump) * (speed.abs() * density);

    let left_mass = left.density * left.velocity.dot(normal);
    let right_mass = right.density * right.velocity.dot(normal);
    let waves = slow + fast + entropy;
    let push = (fast - slow) * sound;
    let carried = left.velocity * left_mass + right.velocity * right_mass - velocity * waves - shear;
    let wave_energy = (slow + fast) * enthalpy + push * speed + entropy * kinetic + shear.dot(velocity);
    Conserved {
        mass: R::HALF * (left_mass + right_mass - waves),
        momentum: (carried + normal * (left.pressure + right.pressure - push)) * R::HALF,
        energy: R::HALF * (left_mass * left_enthalpy + right_mass * right_enthalpy - wave_energy),
    }
}
