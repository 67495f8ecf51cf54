//! Cuts a rank's cells into blocks, the unit of storage on a device.
//!
//! A block is a contiguous range of cells, with its faces and its ghosts: copies of the other cells and images that it
//! reads. Its rows are numbered from zero, cells first and ghosts after them.

use std::ops::Range;

use rayon::prelude::*;

use super::adjacency::{Adjacency, Neighbour, Side};
use super::stencil::Stencils;
use crate::math::{Number, Ragged};

/// A face of a block, with the cell that *holds* it: the one under which the face is stored.
#[derive(Debug, Clone, Copy, Default)]
pub struct HeldFace {
    pub cell: u32,
    pub side: Side,
}

/// Where one of a cell's sides is among its block's faces.
pub enum Place {
    Interior { face: usize, on_right: bool },
    Boundary { index: usize },
}

/// A range of cells with its ghosts and faces. A face between two blocks, or on a periodic seam, is stored on both
/// sides, so each block computes all its own fluxes.
pub struct Block {
    pub cells: Range<usize>,
    /// Every other cell or image that a face or a stencil reaches. They are sorted, which groups them by source block.
    pub ghosts: Vec<Neighbour>,
    /// How many of those, from the first, are copies of this rank's cells.
    pub near_ghosts: usize,
    /// The number of cells in a cell group, if faces are to be stored group by group.
    pub cell_group: Option<usize>,
    /// The interior faces that each cell holds. A face between two of the block's cells is held by the one with the
    /// lower number, or by both if they are in different cell groups.
    pub interior: Ragged<HeldFace>,
    pub boundary: Ragged<HeldFace>,
}

impl Block {
    /// The one of `blocks` that has a cell, and the cell's row in it.
    pub fn locate(blocks: &[Self], cell: u32) -> (usize, usize) {
        let block = blocks.partition_point(|block| block.cells.end <= cell as usize);
        (block, cell as usize - blocks[block].cells.start)
    }

    /// Cuts `cells` into blocks of whole `tile`s, until each block fits or is a single tile. `fullness` gives a block's
    /// size over the largest size allowed.
    pub fn cut(
        adjacency: &Adjacency,
        stencils: Option<&Stencils>,
        cells: Range<usize>,
        tile: usize,
        cell_group: Option<usize>,
        fullness: &impl Fn(&Self) -> f64,
    ) -> Vec<Self> {
        let block = Self::new(adjacency, stencils, cells.clone(), cell_group);
        let excess = fullness(&block);
        if excess <= 1.0 || cells.len() <= tile {
            return vec![block];
        }
        drop(block);
        // Cutting between cell groups keeps the order in which a GPU sums.
        let unit = cell_group.filter(|&cell_group| cell_group < cells.len()).unwrap_or(tile);
        // The margin is for the ghosts that cutting adds.
        let size = cells.len().div_ceil((1.1 * excess).ceil() as usize).next_multiple_of(unit);
        let pieces = cells.clone().step_by(size).map(|start| start..cells.end.min(start + size));
        pieces.flat_map(|piece| Self::cut(adjacency, stencils, piece, tile, cell_group, fullness)).collect()
    }

    pub fn new(
        adjacency: &Adjacency,
        stencils: Option<&Stencils>,
        cells: Range<usize>,
        cell_group: Option<usize>,
    ) -> Self {
        let reached = |cell: usize| {
            adjacency.neighbours(cell).chain(stencils.map_or(&[][..], |stencils| &stencils.cells[cell]).iter().copied())
        };
        let mut ghosts: Vec<_> = cells
            .clone()
            .into_par_iter()
            .flat_map_iter(|cell| reached(cell).filter(|&other| !owns(&cells, other)))
            .collect();
        ghosts.par_sort_unstable();
        ghosts.dedup();

        let faces_where = |holds: &(dyn Fn(usize, Option<Neighbour>) -> bool + Sync)| {
            Ragged::from_fn(cells.len(), |row, faces| {
                let cell = cells.start + row;
                let held = adjacency.sides[cell].iter().filter(|&&side| holds(cell, adjacency.across(cell, side)));
                faces.extend(held.map(|&side| HeldFace { cell: cell as u32, side }));
            })
        };
        let interior =
            faces_where(&|cell, other| other.is_some_and(|other| !holds_for(&cells, cell_group, other, cell)));
        let boundary = faces_where(&|_, other| other.is_none());
        let near_ghosts = ghosts.partition_point(|ghost| (ghost.cell as usize) < adjacency.cells());
        Self { cells, ghosts, near_ghosts, cell_group, interior, boundary }
    }

    /// The row of one of the block's cells or ghosts.
    pub fn row(&self, neighbour: Neighbour) -> u32 {
        if owns(&self.cells, neighbour) {
            return neighbour.cell - self.cells.start as u32;
        }
        (self.cells.len() + self.ghosts.partition_point(|&ghost| ghost < neighbour)) as u32
    }

    /// The cells on the left and the right of an interior face. They do not depend on where the mesh is cut.
    pub fn pair(adjacency: &Adjacency<impl Number>, HeldFace { cell, side }: HeldFace) -> [Neighbour; 2] {
        let own = Neighbour { cell, image: 0 };
        match adjacency.across(cell as usize, side) {
            Some(other) if is_on_left(adjacency, other, cell as usize) => [other, own],
            other => [own, other.unwrap_or(own)],
        }
    }

    pub fn place(&self, adjacency: &Adjacency, cell: usize, side: Side) -> Place {
        let among = |faces: &Ragged<HeldFace>, holder: usize| {
            let row = holder - self.cells.start;
            faces.offsets()[row] + faces[row].iter().take_while(|held| held.side.face != side.face).count()
        };
        let Some(other) = adjacency.across(cell, side) else {
            return Place::Boundary { index: among(&self.boundary, cell) };
        };
        let on_right = is_on_left(adjacency, other, cell);
        let holder = if holds_for(&self.cells, self.cell_group, other, cell) { other.cell as usize } else { cell };
        Place::Interior { face: among(&self.interior, holder), on_right }
    }
}

fn owns(cells: &Range<usize>, neighbour: Neighbour) -> bool {
    neighbour.image == 0 && cells.contains(&(neighbour.cell as usize))
}

/// Whether the face between `cell` and `other` is held by `other` alone.
fn holds_for(cells: &Range<usize>, cell_group: Option<usize>, other: Neighbour, cell: usize) -> bool {
    let cell_group_of = |cell: usize| cell_group.map(|size| (cell - cells.start) / size);
    owns(cells, other) && (other.cell as usize) < cell && cell_group_of(other.cell as usize) == cell_group_of(cell)
}

fn is_on_left(adjacency: &Adjacency<impl Number>, neighbour: Neighbour, cell: usize) -> bool {
    neighbour.image == 0 && adjacency.global_index(neighbour.cell) < adjacency.global_index(cell as u32)
}
