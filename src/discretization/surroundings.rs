//! What the physics is told of each cell's place in the mesh, in the solver's units.

use crate::case::{Case, Model};
use crate::math::{Number, Row, Vec3};
use crate::mesh::Mesh;
use crate::mesh::metrics::Metric;
use crate::physics::elementary::power;
use crate::physics::point::Surroundings;
use crate::physics::turbulence::model::LengthScale;
use crate::physics::turbulence::wall_law::KARMAN;
use crate::physics::volume_forces::Ring;
use crate::problem::Problem;

/// A scaled wall distance is at most this, so that its square fits in f32 where there is no wall.
const MAX_LENGTH_SCALE: f64 = 1e12;

/// It leaves out the members that the case does not read.
pub fn row(case: &Case) -> Row {
    let needs_frame = case.model == Model::SstTransition && case.has_moving_frame();
    Row::without_last::<Surroundings>(if needs_frame { 0 } else { 3 + usize::from(!needs_spacing(case)) })
}

fn needs_spacing(case: &Case) -> bool {
    case.choices.is_detached_eddy || case.model == Model::SstTransition
}

/// Smagorinsky's mixing length is at most Prandtl's, or it would not fade at a wall.
pub fn of_cell<R: Number>(problem: &Problem, cell: usize) -> Surroundings<R> {
    let Problem { case, mesh, wall_distances, scales, .. } = problem;
    let mixing = || R::of(case.subgrid_constant) * power(mesh.planar_volume(cell), R::of(1.0 / mesh.dimension as f64));
    let distance = || Metric::WallDistance.number::<R>(cell, wall_distances[cell]);
    let length_scale = match case.model.properties().length_scale {
        Some(LengthScale::Mixing { fades_at_walls: false, .. }) => mixing(),
        Some(LengthScale::Mixing { fades_at_walls: true, .. }) => mixing().min(R::of(KARMAN) * distance()),
        Some(LengthScale::WallDistance) | None => distance(),
    };
    Surroundings {
        length_scale: (length_scale / R::of(scales.length)).min(R::of(MAX_LENGTH_SCALE)),
        spacing: if needs_spacing(case) { longest_edge::<R>(mesh, cell) / R::of(scales.length) } else { R::ZERO },
        frame_velocity: frame_velocity(problem, cell),
    }
}

pub fn frame_velocity<R: Number>(problem: &Problem, cell: usize) -> Vec3<R> {
    problem.frames.of_cell(cell).velocity_at(problem.mesh.cell_centre::<R>(cell)) / R::of(problem.scales.speed)
}

pub fn ring<R: Number>(problem: &Problem, cell: usize) -> Ring<R> {
    let [radius, width] = problem.mesh.ring::<R>(cell);
    Ring { inverse_radius: R::of(problem.scales.length) / radius, half_width: R::HALF * width / radius }
}

fn longest_edge<R: Number>(mesh: &Mesh, cell: usize) -> R {
    let edges = mesh.cell_faces()[cell].iter().flat_map(|&face| {
        let corners = mesh.face_nodes()[face as usize].iter().map(|&node| mesh.node::<R>(node));
        corners.clone().zip(corners.cycle().skip(1)).map(|(start, end)| (end - start).length())
    });
    edges.fold(R::ZERO, R::max)
}
