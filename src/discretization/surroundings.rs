//! What a turbulence model is told of each cell's place in the mesh.

use crate::case::{Case, Model};
use crate::math::Row;
use crate::mesh::Mesh;
use crate::physics::point::Surroundings;
use crate::physics::turbulence::model::LengthScale;
use crate::physics::turbulence::wall_law::KARMAN;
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

/// In the solver's units. Smagorinsky's mixing length is at most Prandtl's, or it would not fade at a wall.
pub fn of_cell(problem: &Problem, cell: usize) -> Surroundings {
    let Problem { case, mesh, wall_distances, scales, .. } = problem;
    let mixing =
        || case.subgrid_constant * (mesh.cell_volumes[cell] / mesh.cell_depth(cell)).powf(1.0 / mesh.dimension as f64);
    let length_scale = match case.model.properties().length_scale {
        Some(LengthScale::Mixing { fades_at_walls: false, .. }) => mixing(),
        Some(LengthScale::Mixing { fades_at_walls: true, .. }) => mixing().min(KARMAN * wall_distances[cell]),
        Some(LengthScale::WallDistance) | None => wall_distances[cell],
    };
    Surroundings {
        length_scale: (length_scale / scales.length).min(MAX_LENGTH_SCALE),
        spacing: if needs_spacing(case) { longest_edge(mesh, cell) / scales.length } else { 0.0 },
        frame_velocity: problem.frames.cell_velocity(cell) / scales.speed,
    }
}

fn longest_edge(mesh: &Mesh, cell: usize) -> f64 {
    let edges = mesh.cell_faces()[cell].iter().flat_map(|&face| {
        let corners = mesh.face_nodes()[face as usize].iter().map(|&node| mesh.nodes()[node as usize]);
        corners.clone().zip(corners.cycle().skip(1)).map(|(start, end)| (end - start).length())
    });
    edges.fold(0.0, f64::max)
}
