//! How the volume follows a move of the walls. It is a linear map of their displacements, with an exact transpose.
//!
//! Nodes take a mean of the boundary's displacements, weighted by inverse distance: Luke, Collins and Blades, J. Comput.
//! Phys. 231 (2012). A node just above a wall moves as the wall does there, so boundary layers keep their heights. First
//! the nodes of symmetry planes and periodic boundaries follow those of the walls and of the boundaries that are held.
//! They are then put back on their planes or matched to their partners, and the interior follows them all.

mod constraints;
mod interpolation;
mod moved;

use std::ops::Range;

use constraints::Constraints;
use interpolation::Interpolation;

use super::connectivity::mirror::Mirror;
use super::{Mesh, PeriodicPair};
use crate::math::Vec3;

/// It is that of one mesh, and stays the same as that mesh moves. So a shape does not depend on the way to it.
#[derive(Debug)]
pub struct Deformation {
    /// In the order of the mesh's nodes.
    pub wall_nodes: Vec<u32>,
    /// Of the nodes on walls and held boundaries, and then of those that slide.
    constraints: [Constraints; 2],
    /// To the nodes that slide, and then to the interior.
    interpolations: [Interpolation; 2],
    nodes: usize,
}

impl Mesh {
    /// The nodes of some faces, each once and in order.
    pub(crate) fn nodes_of(&self, faces: impl Iterator<Item = usize>) -> Vec<u32> {
        let mut nodes: Vec<_> = faces.flat_map(|face| &self.face_nodes[face]).copied().collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }
}

impl Deformation {
    /// Every boundary face is held but the `walls`, those in `mirrors`, and those of `pairs` that match.
    pub fn new(mesh: &Mesh, walls: &[usize], mirrors: &[Mirror], pairs: &[PeriodicPair]) -> Self {
        let boundary: Range<usize> = mesh.interior_faces..mesh.faces();
        let (mut is_held, mut areas) = (vec![true; boundary.len()], vec![0.0; mesh.nodes.len()]);
        let matched = pairs.iter().filter(|pair| !pair.partners.is_empty());
        let periodic =
            matched.clone().flat_map(|pair| pair.boundaries).flat_map(|it| mesh.boundaries[it].faces.clone());
        let free = walls.iter().chain(mirrors.iter().flat_map(|it| &it.faces)).copied().chain(periodic);
        free.for_each(|face| is_held[face - boundary.start] = false);
        for face in boundary.clone() {
            let (nodes, area) = (&mesh.face_nodes[face], mesh.face_normals[face].length() / mesh.face_depth(face));
            nodes.iter().for_each(|&node| areas[node as usize] += area / nodes.len() as f64);
        }

        let (wall_nodes, on_boundary) = (mesh.nodes_of(walls.iter().copied()), mesh.nodes_of(boundary.clone()));
        let held = mesh.nodes_of(boundary.clone().filter(|face| is_held[face - boundary.start]));
        let is_anchor = |node: &u32| wall_nodes.binary_search(node).is_ok() || held.binary_search(node).is_ok();
        let constraints = Constraints::new(mesh, &on_boundary, &held, mirrors, matched).split(is_anchor);
        let [anchors, sliding] = constraints.each_ref().map(Constraints::nodes);
        let interior = (0..mesh.nodes.len() as u32).filter(|&node| areas[node as usize] == 0.0).collect();
        let interpolation = |sources: &[u32], targets| Interpolation::new(&mesh.nodes, &areas, sources, targets);
        let interpolations = [interpolation(&anchors, sliding), interpolation(&on_boundary, interior)];
        Self { wall_nodes, constraints, interpolations, nodes: mesh.nodes.len() }
    }

    /// The displacement of every node, from those of the wall nodes.
    pub fn apply(&self, of_walls: &[Vec3]) -> Vec<Vec3> {
        let mut all = vec![Vec3::ZERO; self.nodes];
        self.wall_nodes.iter().zip(of_walls).for_each(|(&node, &wanted)| all[node as usize] = wanted);
        for (constraints, interpolation) in self.constraints.iter().zip(&self.interpolations) {
            constraints.project(&mut all);
            interpolation.apply(&mut all);
        }
        all
    }

    /// The derivatives by the wall nodes with the volume following, from those by each node alone.
    pub fn transposed(&self, mut all: Vec<Vec3>) -> Vec<Vec3> {
        for (constraints, interpolation) in self.constraints.iter().zip(&self.interpolations).rev() {
            interpolation.transposed(&mut all);
            constraints.project(&mut all);
        }
        self.wall_nodes.iter().map(|&node| all[node as usize]).collect()
    }
}
