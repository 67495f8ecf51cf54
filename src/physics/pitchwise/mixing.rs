//! The mixing plane, in one band. Each piece meets an exterior state in a Riemann problem.
//!
//! - Sound: the two sides' mixed-out states meet as in an acoustic Riemann problem, which gives each strip the mean of
//!   its incoming wave (Wang, J. Turbomach. 136, 2014). That wave's variation over the pitch is non-reflecting.
//! - What the gas carries: all that leaves either side mixes, and all that enters either side is of that mixture.
//!   So reversed flow, even in part of a strip, needs nothing more.
//! - The two sides' fluxes then agree but for terms of second order. Those are given to the gas that enters, which
//!   makes the band conservative to rounding in every evaluation, converged or not.

use super::mean::{StripMean, mixed_out};
use super::waves::IncomingWaves;
use crate::math::{Real, Vec3, row};
use crate::physics::boundary::port::port_impedance;
use crate::physics::gas::{Conserved, Gas, Primitive, add, static_enthalpy, temperature_after, times};
use crate::physics::unknowns::{Unknowns, unknowns_of};

/// A piece takes a part of the band's imbalance as if its gas entered faster by this Mach number.
pub const IDLE_MACH: f64 = 0.01;

row! {
    /// A piece's flux, or its mean over a strip.
    pub struct StripFlux {
        pub flux: Conserved<R>,
        /// The weight by which it takes a part of the band's imbalance.
        pub intake: R,
    }
}

/// A vector of the band's other strip, in this one's axes.
fn opposite<R: Real>(Vec3 { x, y, z }: Vec3<R>) -> Vec3<R> {
    Vec3::new(-x, y, -z)
}

/// The state beyond a piece, with the mixture's scalars. Its strip has `area_ratio` times the two strips' mean area.
pub fn mixing_exterior<R: Real>(
    gas: Gas<R>,
    inside: Primitive<R>,
    [own, other]: [StripMean<R>; 2],
    waves: IncomingWaves<R>,
    [area_ratio, frame_speed]: [R; 2],
) -> Unknowns<R> {
    let (near, far) = (mixed_out(gas, own), mixed_out(gas, other));
    let reference_mach = R::HALF * (own.reference_mach + other.reference_mach);
    let impedance =
        R::HALF * (port_impedance(gas, own.state, reference_mach) + port_impedance(gas, other.state, reference_mach));
    let rise =
        R::HALF * (far.pressure - near.pressure + impedance * (near.velocity.x + far.velocity.x)) + waves.pressure;

    let (own, other) = (own.leaving, other.leaving);
    let per_mass = R::ONE / (own.mass * area_ratio + other.mass * (R::TWO - area_ratio));
    let (of_own, of_other) = (area_ratio * per_mass, (R::TWO - area_ratio) * per_mass);
    let mixed = own.velocity * of_own + opposite(other.velocity) * of_other;
    let velocity = Vec3::new(inside.velocity.x - rise / impedance, mixed.y + waves.velocity.y, mixed.z);
    // It is the rothalpy that is uniform over the pitch.
    let total = own.total_enthalpy * of_own + other.total_enthalpy * of_other + frame_speed * waves.velocity.y;
    let warming = total - R::HALF * velocity.dot(velocity) - static_enthalpy(gas, inside.temperature());
    let temperature = temperature_after(gas, inside.temperature(), warming).max(R::of(0.2) * inside.temperature());
    let pressure = (inside.pressure + rise).max(R::of(0.1) * inside.pressure);
    let scalars = std::array::from_fn(|i| own.scalars[i] * of_own + other.scalars[i] * of_other);
    unknowns_of(Primitive { density: pressure / temperature, velocity, pressure }, scalars)
}

/// A piece's flux, less its part of what its strip's and the other's fail to cancel.
pub fn balanced<R: Real>(piece: StripFlux<R>, [own, other]: [StripFlux<R>; 2], area_ratio: R) -> Conserved<R> {
    let others = Conserved { momentum: opposite(other.flux.momentum), ..other.flux };
    let imbalance = add(times(own.flux, area_ratio), times(others, R::TWO - area_ratio));
    add(piece.flux, times(imbalance, -piece.intake / (own.intake * area_ratio + other.intake * (R::TWO - area_ratio))))
}
