//! The mesh connectivity as kernels take it: faces, each cell's sides, and gradient stencils.
//!
//! A side is a face as seen from one of its cells. Lists whose length varies by cell are stored in sliced ELLPACK form:
//! a tile is [`TILE`] consecutive cells, whose lists are padded to one width and interleaved, so that neighbouring
//! threads read neighbouring memory.

use crate::backend::cpu::lanes::Lanes;
use crate::backend::{Description, Field, TILE};
use crate::math::Real;

/// Where each cell's entries lie in some ragged fields. The cells of a tile have equally many, padded with
/// entries that do nothing, and a cell's entries lie one tile apart.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Table {
    /// The first entry of each tile, and then the total.
    pub offsets: Field,
    /// The number of entries per cell in the narrowest tile.
    pub min_width: usize,
    /// Whether all tiles have that width. The shader's loop then has a constant bound, and unrolls.
    pub is_uniform: bool,
}

/// Lists of indices, end to end.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lists {
    /// Where each list starts, and then the total.
    pub offsets: Field,
    pub items: Field,
}

/// The cells that each gradient is formed from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stencils {
    pub table: Table,
    pub cells: Field,
    pub weights: Field,
}

/// Each cell's faces.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sides {
    pub table: Table,
    /// For each side, twice the index of its face, plus 1 if the cell is on the face's right.
    pub faces: Field,
    /// The vector from the cell's centre to the point at which the limiter tests the gradient. It is zero for a
    /// boundary face, unless the boundary mirrors the flow.
    pub arms: Field,
}

/// The interior faces, then one of no area that pads the tables, then the boundary faces.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Faces {
    pub interior: usize,
    pub boundary: usize,
    pub cells: Field,
    /// Each face's normal, from left to right, with the face's area as its length.
    pub normals: Field,
    pub arms: Field,
}

impl Faces {
    pub fn first_boundary(&self) -> usize {
        self.interior + 1
    }
}

/// A range of a block's cells that starts at a cell group, with the range of interior faces that they hold. A launch is
/// split into such ranges so that computation can overlap the halo exchange.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OverlapRange {
    pub first_cell: usize,
    pub cells: usize,
    pub first_face: usize,
    pub faces: usize,
}

impl Description {
    pub fn faces(self, faces: Faces) -> Self {
        self.reads("face_cells", faces.cells)
            .reads("normals", faces.normals)
            .reads("face_arms", faces.arms)
            .count("first_boundary", faces.first_boundary())
    }

    /// Defines `NAME(cell)`, which gives the cell's entries.
    pub fn table(self, name: &str, offsets: &'static str, table: Table) -> Self {
        let (described, first, count) = match table.is_uniform.then_some(table.min_width) {
            Some(width) => (self, format!("tile * TILE * {width}u"), format!("{width}u")),
            None => (
                self.reads(offsets, table.offsets),
                format!("load_{offsets}(tile)"),
                format!("(load_{offsets}(tile + 1u) - first) / TILE"),
            ),
        };
        described.with_source(wgsl!("ops/tables")).defines(format!(
            "fn {name}(cell: u32) -> Entries {{ let tile = cell / TILE; let first = {first}; \
             return Entries(first + cell % TILE, {count}); }}"
        ))
    }

    /// Binds `side_faces`, and defines `sides_of(cell)`.
    pub fn sides(self, sides: Sides) -> Self {
        self.table("sides_of", "side_offsets", sides.table).reads("side_faces", sides.faces)
    }
}

/// A cell's entries in the ragged fields of a table with these offsets.
#[inline(always)]
pub fn entries(offsets: &[u32], cell: usize) -> impl ExactSizeIterator<Item = usize> {
    let (first, end) = (offsets[cell / TILE] as usize, offsets[cell / TILE + 1] as usize);
    (0..(end - first) / TILE).map(move |k| first + cell % TILE + k * TILE)
}

/// The other cell of a side's face.
#[inline(always)]
pub fn across(cells: [u32; 2], side: usize) -> usize {
    cells[1 - side % 2] as usize
}

/// For each lane's side, 1 if the cell is on the face's left, so that the normal points out of it, and else -1.
#[inline(always)]
pub fn sign_of<L: Lanes>(side: impl Fn(usize) -> usize) -> L {
    L::from_fn(|lane| Real::of(f64::from(1 - 2 * (side(lane) % 2) as i32)))
}

/// The entries of each tile of a table, for a field with `width` items in an entry.
pub fn tiles_of<'a, T>(offsets: &[u32], mut items: &'a mut [T], width: usize) -> Vec<&'a mut [T]> {
    offsets.windows(2).flat_map(|ends| items.split_off_mut(..(ends[1] - ends[0]) as usize * width)).collect()
}
