//! All that crosses one boundary face. The residual and the Jacobian share it.

use super::Float;
use super::closure::{Closure, Point};
use crate::backend::kernels::rows::{Given, Surface};
use crate::backend::kernels::{BoundaryFluxes, BoundaryKind};
use crate::case::Model;
use crate::math::Vec3;
use crate::physics::boundary::{inlet_state, meeting_state, outlet_or_backflow_state, slip_flux, slip_state};
use crate::physics::flux::hllc;
use crate::physics::frame::{absolute_flux, rigid_slopes, seen_from};
use crate::physics::gas::{Conserved, Gas, Primitive, add, euler_flux, sound_speed};

/// The state to report on a face, and the flux per area.
pub(super) fn inviscid<R: Float>(
    gas: Gas<R>,
    kind: BoundaryKind,
    inside: Primitive<R>,
    given: Given<R>,
    normal: Vec3<R>,
) -> (Primitive<R>, Conserved<R>) {
    let Given { state, temperature, .. } = given;
    let outside = match kind {
        BoundaryKind::Inlet => {
            inlet_state(gas, inside, Primitive { density: state.pressure / temperature, ..state }, normal)
        }
        BoundaryKind::Outlet => outlet_or_backflow_state(gas, inside, state.pressure, temperature, normal),
        _ => state,
    };
    let motion = normal * given.speed;
    let (state, flux) = on_still_face(gas, kind, seen_from(inside, motion), seen_from(outside, motion), normal);
    (seen_from(state, -motion), absolute_flux(flux, motion))
}

fn on_still_face<R: Float>(
    gas: Gas<R>,
    kind: BoundaryKind,
    inside: Primitive<R>,
    outside: Primitive<R>,
    normal: Vec3<R>,
) -> (Primitive<R>, Conserved<R>) {
    match kind {
        BoundaryKind::Slip | BoundaryKind::HeatedWall | BoundaryKind::IsothermalWall => {
            let wall = slip_state(gas, inside, normal);
            return (wall, slip_flux(wall, normal));
        }
        BoundaryKind::SupersonicInlet => return (outside, euler_flux(gas, outside, normal)),
        BoundaryKind::SupersonicOutlet => return (inside, euler_flux(gas, inside, normal)),
        BoundaryKind::Inlet | BoundaryKind::Outlet | BoundaryKind::Farfield => {}
    }
    let mach = inside.velocity.dot(normal) / sound_speed(gas, inside);
    let leaving = mach - R::of(BoundaryFluxes::GRAZING);
    let state = match kind {
        _ if mach > R::ONE => inside,
        BoundaryKind::Farfield if mach > -R::ONE => meeting_state(gas, inside, outside, leaving, normal),
        BoundaryKind::Inlet if leaving > R::ZERO => meeting_state(gas, inside, outside, leaving, normal),
        _ => outside,
    };
    (state, hllc(gas, inside, outside, normal))
}

/// With what the face adds to the cell's turbulence residual, all per area. `inside` is `own` taken to the face.
pub(super) fn on_boundary<R: Float>(
    closure: &Closure<R>,
    kind: BoundaryKind,
    own: &Point<R>,
    inside: Primitive<R>,
    given: Given<R>,
    arm: Vec3<R>,
    normal: Vec3<R>,
) -> (Surface<R>, [R; 2]) {
    let (mut state, flux) = inviscid(closure.gas, kind, inside, given, normal);
    if closure.model == Model::Euler {
        return (Surface { state, flux, viscous: Conserved::default() }, [R::ZERO; 2]);
    }
    let mut outside = closure.boundary_point(kind, own, given, arm, normal);
    let mut offset = normal * arm.dot(normal);
    if kind.is_no_slip() {
        // The mean of the two sides is then the wall's own value: no eddy viscosity, and the wall's molecular one.
        outside.transport.eddy = -own.transport.eddy;
        outside.transport.viscosity = R::TWO * outside.transport.viscosity - own.transport.viscosity;
        // Along the wall the gas moves as the wall does, and the cell's own gradient would be unstable in a skewed,
        // thin cell.
        let slopes = &mut outside.transport.slopes;
        slopes.scalars = slopes.scalars.scaled(-R::ONE);
        slopes.velocity = rigid_slopes(given.spin * R::TWO) + slopes.velocity.scaled(-R::ONE);
        offset = arm;
    }
    let (mut viscous, exchange) = closure.viscous_face(own, &outside, offset, normal, R::ZERO);
    let mut exchange = exchange.left;
    if kind.is_no_slip() {
        let mean_velocity = (own.state.velocity + outside.state.velocity) * R::HALF;
        let heat = if kind == BoundaryKind::HeatedWall {
            -given.heat_flux
        } else {
            viscous.energy - viscous.momentum.dot(mean_velocity)
        };
        viscous.energy = heat + viscous.momentum.dot(outside.state.velocity);
        state = Primitive {
            density: outside.state.density * state.pressure / outside.state.pressure,
            velocity: outside.state.velocity,
            ..state
        };
    } else {
        exchange = [0, 1].map(|i| flux.mass.min(R::ZERO) * (given.turbulence[i] - own.turbulence[i]));
    }
    if kind == BoundaryKind::Slip {
        let stress = viscous.momentum.dot(normal);
        viscous = Conserved { mass: R::ZERO, momentum: normal * stress, energy: stress * given.speed };
    }
    (Surface { state, flux: add(flux, viscous), viscous }, exchange)
}
