//! Means over a strip, and the uniform state that carries the same fluxes.

use crate::math::{Real, Vec3, row};
use crate::physics::gas::{Gas, Primitive, heat_capacity, sound_speed, static_enthalpy, total_enthalpy};
use crate::physics::unknowns::{Scalars, scaled};

/// Gas at rest weighs in a mass average as if it crossed at this Mach number.
const STILL_MACH: f64 = 1e-4;

row! {
    /// What a mass flux carries, each times that flux.
    pub struct Carried {
        pub mass: R,
        pub velocity: Vec3<R>,
        pub total_enthalpy: R,
        pub scalars: Scalars<R>,
    }
}

row! {
    /// Means over a strip's area, or one piece's terms in them.
    pub struct StripMean {
        pub state: Primitive<R>,
        pub reference_mach: R,
        /// The outward fluxes of mass and of normal momentum.
        pub mass: R,
        pub momentum: R,
        /// Of the gas that leaves, and of that which crosses either way.
        pub leaving: Carried<R>,
        pub crossing: Carried<R>,
    }
}

/// The terms of a piece that has this fraction of the strip's area.
pub fn strip_terms<R: Real>(
    gas: Gas<R>,
    state: Primitive<R>,
    scalars: Scalars<R>,
    reference_mach: R,
    weight: R,
) -> StripMean<R> {
    let Primitive { density, velocity, pressure } = state;
    let (mass, still) = (density * velocity.x, R::of(STILL_MACH) * density * sound_speed(gas, state));
    let carried = |flux: R| {
        let mass = (flux + still) * weight;
        Carried {
            mass,
            velocity: velocity * mass,
            total_enthalpy: total_enthalpy(gas, state) * mass,
            scalars: scaled(scalars, mass),
        }
    };
    StripMean {
        state: state.map(|value| value * weight),
        reference_mach: reference_mach * weight,
        mass: mass * weight,
        momentum: (mass * velocity.x + pressure) * weight,
        leaving: carried(mass.max(R::ZERO)),
        crossing: carried(mass.abs()),
    }
}

/// The mixed-out state: the uniform one with the strip's fluxes (Prasad, J. Turbomach. 127, 2005). It is written so as
/// to hold with no mass flux too. Of the two roots, it takes that on the same side of Mach 1 as the mean normal velocity.
pub fn mixed_out<R: Real>(gas: Gas<R>, mean: StripMean<R>) -> Primitive<R> {
    let StripMean { state, mass, momentum, crossing, .. } = mean;
    let (velocity, temperature) = (crossing.velocity / crossing.mass, state.temperature());
    // The enthalpy is taken as linear about the mean temperature. `energy` is then cp T + u² / 2.
    let cp = heat_capacity(gas, temperature);
    let energy = crossing.total_enthalpy / crossing.mass
        - R::HALF * (velocity.y * velocity.y + velocity.z * velocity.z)
        + (cp * temperature - static_enthalpy(gas, temperature));
    let lead = cp * momentum;
    let root = (lead * lead - R::of(4.0) * (cp - R::HALF) * mass * mass * energy).max(R::of(1e-6) * lead * lead).sqrt();
    let supersonic = state.velocity.x.abs() - sound_speed(gas, state);
    let density = (lead + supersonic.if_positive(-root, root)) / (R::TWO * energy);
    Primitive { density, velocity: Vec3 { x: mass / density, ..velocity }, pressure: momentum - mass * mass / density }
}
