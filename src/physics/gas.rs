//! A calorically perfect gas, and the two forms of its state.

use super::elementary::power;
use crate::math::{Mat3, Real, Vec3};

#[derive(Debug, Clone, Copy)]
pub struct Gas<R> {
    pub gamma: R,
    /// γ / (γ - 1), kept to save a division on each face.
    pub enthalpy_factor: R,
}

impl<R: Real> Gas<R> {
    pub fn new(gamma: f64) -> Self {
        Self { gamma: R::of(gamma), enthalpy_factor: R::of(gamma / (gamma - 1.0)) }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Primitive<R = f64> {
    pub density: R,
    pub velocity: Vec3<R>,
    pub pressure: R,
}

impl<R> Primitive<R> {
    #[inline(always)]
    pub fn map<T>(self, f: impl Fn(R) -> T) -> Primitive<T> {
        Primitive { density: f(self.density), velocity: self.velocity.map(&f), pressure: f(self.pressure) }
    }
}

/// Conserved quantities per volume, or their fluxes.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Conserved<R = f64> {
    pub mass: R,
    pub momentum: Vec3<R>,
    pub energy: R,
}

#[inline(always)]
pub fn add<R: Real>(a: Conserved<R>, b: Conserved<R>) -> Conserved<R> {
    Conserved { mass: a.mass + b.mass, momentum: a.momentum + b.momentum, energy: a.energy + b.energy }
}

#[inline(always)]
pub fn times<R: Real>(a: Conserved<R>, factor: R) -> Conserved<R> {
    Conserved { mass: a.mass * factor, momentum: a.momentum * factor, energy: a.energy * factor }
}

#[inline(always)]
pub fn sound_speed<R: Real>(gas: Gas<R>, state: Primitive<R>) -> R {
    (gas.gamma * state.pressure / state.density).sqrt()
}

#[inline(always)]
pub fn total_enthalpy<R: Real>(gas: Gas<R>, state: Primitive<R>) -> R {
    gas.enthalpy_factor * state.pressure / state.density + R::HALF * state.velocity.dot(state.velocity)
}

#[inline(always)]
pub fn total_pressure<R: Real>(gas: Gas<R>, state: Primitive<R>) -> R {
    let heating = total_enthalpy(gas, state) * state.density / (gas.enthalpy_factor * state.pressure);
    state.pressure * power(heating, gas.enthalpy_factor)
}

#[inline(always)]
pub fn conserved<R: Real>(gas: Gas<R>, state: Primitive<R>) -> Conserved<R> {
    let momentum = state.velocity * state.density;
    let energy = (gas.enthalpy_factor - R::ONE) * state.pressure + R::HALF * momentum.dot(state.velocity);
    Conserved { mass: state.density, momentum, energy }
}

/// The state after a change in the conserved quantities. Written in increments, so that no change
/// leaves every bit as it was and a small one keeps its digits.
#[inline(always)]
pub fn advanced<R: Real>(gas: Gas<R>, state: Primitive<R>, change: Conserved<R>) -> Primitive<R> {
    let density = state.density + change.mass;
    let impulse = change.momentum - state.velocity * change.mass;
    let velocity = state.velocity + impulse * (R::ONE / density);
    let kinetic = R::HALF * (change.mass * state.velocity.dot(state.velocity) + impulse.dot(velocity + state.velocity));
    Primitive { density, velocity, pressure: state.pressure + (gas.gamma - R::ONE) * (change.energy - kinetic) }
}

#[inline(always)]
pub fn euler_flux<R: Real>(gas: Gas<R>, state: Primitive<R>, normal: Vec3<R>) -> Conserved<R> {
    let speed = state.velocity.dot(normal);
    let carried = conserved(gas, state);
    Conserved {
        mass: carried.mass * speed,
        momentum: carried.momentum * speed + normal * state.pressure,
        energy: (carried.energy + state.pressure) * speed,
    }
}

#[inline(always)]
pub fn turned_state<R: Real>(state: Primitive<R>, rotation: Mat3<R>) -> Primitive<R> {
    Primitive { velocity: rotation * state.velocity, ..state }
}
