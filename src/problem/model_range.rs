//! Warns of a mesh or a wall that the turbulence model was not made for.

use super::conditions::BoundaryConditions;
use super::frame::Frames;
use crate::case::{Case, Condition, Model};

pub(super) fn beyond_the_model(case: &Case, conditions: &BoundaryConditions, frames: &Frames) -> Vec<String> {
    let sliding = conditions.mesh.boundaries.iter().zip(conditions.iter()).filter(|(boundary, condition)| {
        let Some(Condition::Wall(wall)) = condition else { return false };
        let slides = |face: usize| !frames.of_wall(wall, face).is_like(frames.of_face(face));
        case.model == Model::SstTransition && boundary.faces.clone().any(slides)
    });
    let of_walls = sliding.map(|(wall, _)| {
        format!("`{}` moves in the frame, so the transition model misjudges the boundary layer on it", wall.name)
    });
    let is_flat = case.choices.is_detached_eddy && conditions.mesh.dimension == 2;
    let of_mesh =
        is_flat.then_some("a 2D mesh cannot hold turbulent eddies, so DDES is wrong where the flow separates");
    of_walls.chain(of_mesh.map(str::to_owned)).collect()
}
