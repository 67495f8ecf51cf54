//! The order of a part's cells, in which the work on the early ones can overlap the halo exchange.

use crate::mesh::Mesh;

/// Cells move in runs of this many, which is a whole number of cell groups of either size.
const RUN: usize = 384;

impl Mesh {
    /// The first `own` cells by their `places`. But those of the `rim`, which face the halo, come last, and before them
    /// their neighbours, whose stencils may reach it.
    pub(super) fn rim_last(&self, places: &[u32], own: usize, rim: impl Iterator<Item = u32>) -> Vec<u32> {
        let (mut order, mut lateness) = (Vec::from_iter(0..own as u32), vec![0u8; places.len()]);
        order.sort_unstable_by_key(|&cell| places[cell as usize]);
        for cell in rim {
            for near in self.cell_faces[cell as usize].iter().flat_map(|&face| self.face_cells[face as usize]) {
                lateness.get_mut(near as usize).into_iter().for_each(|it| *it = (*it).max(1));
            }
            lateness[cell as usize] = 2;
        }
        let mut runs: Vec<_> = order.chunks(RUN).collect();
        runs.sort_by_cached_key(|run| (run.len() < RUN, run.iter().map(|&cell| lateness[cell as usize]).max()));
        runs.concat()
    }
}
