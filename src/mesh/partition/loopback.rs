//! A whole mesh as the part of a single rank, whose periodic ghosts go out through MPI and come back. One GPU can then
//! measure what a halo costs.

use super::Part;
use crate::mesh::connectivity::ordering::places_in;
use crate::mesh::{Mesh, PeriodicPair};
use crate::ranks::{Numbering, Ranks};

impl Mesh {
    /// Its halo is a second copy of all its cells, which each seam leads to.
    pub(crate) fn loop_back(&mut self, ranks: &Ranks, pairs: &[PeriodicPair]) {
        let places = places_in(self.locality_order().into_iter().map(|cell| cell as usize));
        let seams = pairs.iter().flat_map(|pair| pair.boundaries).flat_map(|it| self.boundaries[it].faces.clone());
        let order = self.rim_last(&places, self.cells(), seams.map(|face| self.face_cells[face][0]));
        let numbering = |whole| Numbering { ranks: ranks.clone(), whole, own: None };
        self.part = Some(Box::new(Part {
            cells: numbering(self.cells()),
            nodes: numbering(self.nodes.len()),
            halo: order.iter().map(|&cell| [0, cell]).collect(),
            lines: vec![0; self.cells()],
            order: order.repeat(2),
            places,
            wall_distances: Vec::new(),
            walls: Vec::new(),
        }));
    }
}
