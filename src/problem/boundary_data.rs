//! Turns the case's condition on a boundary face into the kind and the scaled data that the kernels take.

use super::Problem;
use super::start::scalars_in;
use crate::case::{Condition, InterfaceKind, PrescribedVelocity, WallHeat, WallLaw};
use crate::math::{Number, Vec3};
use crate::physics::boundary::BoundaryKind;
use crate::physics::boundary::data::BoundaryData;
use crate::physics::elementary::smoothstep;
use crate::physics::gas::Primitive;
use crate::physics::unknowns::Scalars;

/// A far field's face is wholly an inflow or an outflow once the cosine between the stream and its normal reaches this.
const SQUARE_COSINE: f64 = 0.5;
/// A rotating face sweeps up gas once the cosine between its motion and its normal reaches this. The facets of a
/// cylinder about the axis stay below it.
const SWEEP_COSINE: f64 = 0.05;

/// A boundary face's speed along its normal, and its velocity if it is a wall's, in the solver's units.
pub fn face_motion<R: Number>(problem: &Problem, face: usize) -> (R, Vec3<R>) {
    let Problem { mesh, scales, conditions, frames, .. } = problem;
    let speed = frames.face_speed::<R>(face) / R::of(scales.speed);
    let Some(Condition::Wall(wall)) = &conditions[conditions.boundary_of(face)] else { return (speed, Vec3::ZERO) };
    // A wall can only slide over its face, which moves with the frame.
    let velocity = frames.of_wall(wall, face).velocity_at(mesh.face_centre::<R>(face)) / R::of(scales.speed);
    let outward = mesh.face_normal::<R>(face).unit();
    (speed, velocity - outward * (velocity.dot(outward) - speed))
}

/// A boundary face's type and data, in the solver's units.
pub fn boundary_data(problem: &Problem, face: usize) -> (BoundaryKind, BoundaryData) {
    let Problem { case, mesh, scales, conditions, exterior, frames, .. } = problem;
    let (boundary, outside) = (conditions.boundary_of(face), exterior.on_face(face));
    let per_kelvin = case.gas.gas_constant / scales.speed.powi(2);
    let (speed, wall_velocity) = face_motion::<f64>(problem, face);
    let mut data = BoundaryData { speed, temperature: outside.temperature * per_kelvin, ..BoundaryData::default() };
    if outside.pressure > 0.0 {
        data.state = scales.scaled(outside.state(&case.gas));
    }
    let Some(condition) = &conditions[boundary] else {
        let is_mixing_plane = problem.interface_at(boundary) == Some(InterfaceKind::MixingPlane);
        return (if is_mixing_plane { BoundaryKind::MixingPlane } else { BoundaryKind::Interface }, data);
    };
    data.scalars = scales.scaled_scalars(inflow_scalars(problem, face, condition));

    if let (.., PrescribedVelocity::Direction(_)) = condition.exterior() {
        data.state.velocity = outside.velocity;
    }
    if let Condition::Farfield = condition {
        data.outflow = far_field_outflow(problem, face, outside.velocity, speed * scales.speed);
        set_vortex(problem, face, [0.0, problem.fixed_vortex_strength().unwrap_or(0.0)], &mut data);
    }
    if let Condition::Wall(wall) = condition
        && case.model.is_viscous()
    {
        data.state.velocity = wall_velocity;
        data.angular_velocity = frames.of_wall(wall, face).angular_velocity() * scales.time();
        data.wall_law = f64::from(wall.law == WallLaw::Auto && case.model.properties().wall_law.is_some());
        if let WallHeat::Flux(flux) = wall.heat {
            data.heat_flux = flux / (scales.pressure() * scales.speed);
        }
    }
    if mesh.is_on_axis(face) {
        return (BoundaryKind::Axis, data);
    }
    let is_vacuum = exterior.drains_into_vacuum && matches!(condition, Condition::SupersonicOutlet);
    (if is_vacuum { BoundaryKind::Outlet } else { condition.kind(case.model) }, data)
}

/// Gives a face the free stream that `trim` has turned, if its condition imposes that, with any point vortex of this
/// [`strength`](super::vortex::strength). The frame is at rest.
pub fn change_freestream(problem: &Problem, face: usize, trim: f64, strength: f64, data: &mut BoundaryData) {
    let (condition, velocity) =
        (problem.conditions[problem.conditions.boundary_of(face)].as_ref(), problem.stream_velocity(trim));
    if condition.is_some_and(Condition::imposes_freestream) {
        data.state.velocity = velocity / problem.scales.speed;
    }
    if let Some(Condition::Farfield) = condition {
        data.outflow = far_field_outflow(problem, face, velocity, 0.0);
        set_vortex(problem, face, [trim, strength], data);
    }
}

fn set_vortex(problem: &Problem, face: usize, [trim, strength]: [f64; 2], data: &mut BoundaryData) {
    if let Some(outside) = problem.beyond_vortex(face, trim, strength) {
        data.state = problem.scales.scaled(outside.state(&problem.case.gas));
        data.temperature = data.state.pressure / data.state.density;
    }
}

/// The transported scalars of gas that enters, in SI. Backflow through an outlet has those of the initial state.
fn inflow_scalars(problem: &Problem, face: usize, condition: &Condition) -> Scalars {
    let (Problem { case, mesh, exterior, start, .. }, boundary) = (problem, problem.conditions.boundary_of(face));
    let (outside, levels) =
        (exterior.means[boundary].state(&case.gas), exterior.turbulence[face - mesh.interior_faces]);
    match condition.exterior().2 {
        PrescribedVelocity::Direction(_) => scalars_in(case, exterior.typical_inflow(case, outside), levels),
        PrescribedVelocity::Freestream => scalars_in(case, outside, levels),
        PrescribedVelocity::Whole(_) => {
            let velocity = Vec3::new(exterior.mean_speeds[boundary], 0.0, 0.0);
            scalars_in(case, Primitive { velocity, ..outside }, levels)
        }
        PrescribedVelocity::Unused => start.ambient_scalars,
    }
}

/// From 1 where the stream leaves through a face to -1 where it enters. The face moves outwards at `speed`.
fn far_field_outflow(problem: &Problem, face: usize, stream: Vec3, speed: f64) -> f64 {
    if stream == Vec3::ZERO {
        // Still air takes gas in and gives it off at its own pressure, unless the face sweeps it up.
        let sweep = speed / problem.frames.face_velocity(face).length().max(f64::MIN_POSITIVE);
        return 1.0 - smoothstep(0.0, SWEEP_COSINE, sweep);
    }
    let leaving = (stream.dot(problem.mesh.face_normals[face].unit()) - speed) / stream.length();
    smoothstep(0.0, SQUARE_COSINE, leaving.abs()).copysign(leaving)
}
