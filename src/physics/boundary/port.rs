//! The Riemann solver of a port, which is a subsonic inlet or an outlet, and of a mixing plane.

use crate::math::{Real, Vec3};
use crate::physics::elementary::smoothstep;
use crate::physics::flux::{hllc, preconditioned_roe};
use crate::physics::gas::{Conserved, Gas, Primitive, add, select_flux, sound_speed, times};

/// HLLC is robust to any jump. But under low-Mach preconditioning, its full acoustic impedance would close
/// the port like a wall, so there it gives way to the preconditioned Roe flux.
fn weight_of_hllc<R: Real>(reference_mach: R) -> R {
    smoothstep(0.01, 0.1, reference_mach)
}

/// The flux between the interior state `near` and the exterior state `far`, both relative to the face.
pub fn port_flux<R: Real>(
    gas: Gas<R>,
    [near, far]: [Primitive<R>; 2],
    normal: Vec3<R>,
    reference_mach: Option<R>,
) -> Conserved<R> {
    let robust = hllc(gas, near, far, normal);
    let Some(reference_mach) = reference_mach else { return robust };
    let weight = weight_of_hllc(reference_mach);
    let low_speed = preconditioned_roe(gas, near, far, normal, R::ZERO, reference_mach, None);
    select_flux(R::ONE - weight, add(times(robust, weight), times(low_speed, R::ONE - weight)), robust)
}

/// The ratio of pressure to velocity in that flux's sound waves.
pub fn port_impedance<R: Real>(gas: Gas<R>, state: Primitive<R>, reference_mach: R) -> R {
    let weight = weight_of_hllc(reference_mach);
    state.density * sound_speed(gas, state) * (weight + (R::ONE - weight) * reference_mach)
}
