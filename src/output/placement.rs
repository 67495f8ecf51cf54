//! Shows zones that slide where they are at a time. The solver keeps each in its own frame, where the mesh has it.

use crate::math::Vec3;
use crate::mesh::{CellField, Grid, Transform};
use crate::solver::Problem;

/// The statistics of the velocity's components, which are no vectors. They stay along their zone's axes.
const BY_COMPONENT: [&str; 2] = ["rms_velocity", "velocity_covariance"];

fn nodes_at(problem: &Problem, placements: &[Transform]) -> Vec<Vec3> {
    let (mesh, mut nodes) = (&problem.mesh, problem.mesh.nodes.clone());
    let of_cells = mesh.cell_nodes.iter().enumerate().map(|(cell, own)| (mesh.zone_of(cell), own));
    let of_faces =
        (mesh.interior_faces..mesh.faces()).map(|face| (problem.frames.zone_of_face(face), &mesh.face_nodes[face]));
    for (zone, own) in of_cells.chain(of_faces) {
        own.iter().for_each(|&node| nodes[node as usize] = placements[zone].apply(mesh.nodes[node as usize]));
    }
    nodes
}

fn turn_vectors(fields: &mut [CellField], placement: impl Fn(usize) -> Transform) {
    for field in fields.iter_mut().filter(|it| it.width == 3 && !BY_COMPONENT.contains(&it.name)) {
        let vectors = bytemuck::cast_slice_mut::<_, Vec3>(&mut field.values).iter_mut().enumerate();
        vectors.for_each(|(row, vector)| *vector = placement(row).rotation * *vector);
    }
}

/// The grid of the cells. It turns their `fields` to match.
pub fn volume(problem: &Problem, time: f64, fields: &mut [CellField]) -> Grid {
    let grid = Grid::of_mesh(&problem.mesh);
    let Some(placements) = problem.frames.placements(&problem.case, time) else { return grid };
    turn_vectors(fields, |cell| placements[problem.mesh.zone_of(cell)]);
    grid.with_points(nodes_at(problem, &placements))
}

/// Likewise for the boundary faces.
pub fn surface(problem: &Problem, time: f64, fields: &mut [CellField]) -> Grid {
    let (mesh, faces) = (&problem.mesh, problem.mesh.interior_faces..problem.mesh.faces());
    let Some(placements) = problem.frames.placements(&problem.case, time) else { return Grid::of_faces(mesh, faces) };
    turn_vectors(fields, |row| placements[problem.frames.zone_of_face(faces.start + row)]);
    Grid::of_faces_at(mesh, faces, nodes_at(problem, &placements))
}
