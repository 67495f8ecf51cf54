//! A mesh whose nodes have moved, and the derivative of its geometry by them.

use rayon::prelude::*;

use crate::math::{Taped, Vec3};
use crate::mesh::Mesh;
use crate::mesh::geometry::measure_face;
use crate::mesh::metrics::{Metric, Sensitivities};
use crate::{InputError, Result};

impl Mesh {
    /// With a displacement for each node. It is refused if a cell would fold, on any rank.
    pub(crate) fn moved(&self, displacements: &[Vec3]) -> Result<Self> {
        let mut moved = self.clone();
        moved.nodes.par_iter_mut().zip(displacements).for_each(|(node, &displacement)| *node += displacement);
        moved.is_revolved = false;
        moved.remeasure(|_| true);
        moved.part.iter_mut().for_each(|part| (part.walls, part.wall_distances) = Default::default());

        // A thin cell can turn partly inside out, and keep a positive volume.
        let is_reversed = |&face: &u32| {
            let nodes = &self.face_nodes[face as usize];
            let edge = |mesh: &Self, i: usize| {
                mesh.nodes[nodes[(i + 1) % nodes.len()] as usize] - mesh.nodes[nodes[i] as usize]
            };
            (0..nodes.len()).any(|i| edge(self, i).dot(edge(&moved, i)) <= 0.0)
                || self.face_normals[face as usize].dot(moved.face_normals[face as usize]) <= 0.0
        };
        let is_folded = |cell: usize| {
            let volume = moved.cell_volumes[cell];
            volume <= 0.0 || moved.corners(cell).flaw(volume).is_some() || self.cell_faces[cell].iter().any(is_reversed)
        };
        let own = (0..self.cells()).into_par_iter().find_first(|&cell| is_folded(cell)).map(|it| self.cell_number(it));
        let Some(cell) = self.ranks().first(own)? else { return Ok(moved) };
        let place = self.of_cell(cell, |own| self.cell_centres[own])?;
        let error = InputError::new(format!("the move would fold cell {cell} at {place}, so nothing has been moved"));
        Err(error.with_help("make it smaller or smoother, and move the walls that meet there together").into())
    }

    /// The derivatives by each node, from those by the cells' and faces' geometry.
    pub(crate) fn pull_back_to_nodes(&self, mut sensitivities: Sensitivities) -> Vec<Vec3> {
        let shadows = sensitivities.take(Metric::Shadows);
        sensitivities.add(shadows.0.len().div_ceil(9), |cell| shadows.weigh(cell, 9, self.shadows::<Taped>(cell)));
        let [normals, face_centres, volumes, cell_centres] =
            [Metric::FaceNormal, Metric::FaceCentre, Metric::CellVolume, Metric::CellCentre]
                .map(|it| sensitivities.take(it));
        sensitivities.add(self.faces(), |face| {
            let (normal, centre) = measure_face::<Taped>(&self.nodes, &self.face_nodes[face]);
            normals.weigh(face, 3, normal * self.face_depth_at(face, centre)) + face_centres.weigh(face, 3, centre)
        });
        sensitivities.add(self.cell_volumes.len(), |cell| {
            let (volume, centre) = self.corners(cell).cast::<Taped>().measure();
            volumes.weigh(cell, 1, volume * self.cell_depth(centre)) + cell_centres.weigh(cell, 3, centre)
        });
        let nodes = sensitivities.take(Metric::Node);
        (0..self.nodes.len()).map(|node| nodes.vector(node)).collect()
    }
}
