//! One cell's nodes and sides, whatever its shape. A *side* is a face as one cell sees it.

use super::Shape;
use crate::math::Ragged;

/// The most nodes, and the most faces, that one cell may have.
pub const MAX_CORNERS: usize = 1000;

/// Lets a polygon lend its sides as the other shapes do: for each corner, the edge to the next and that to the first.
static EDGES: [[[u16; 2]; 2]; MAX_CORNERS] = {
    let (mut edges, mut corner) = ([[[0; 2]; 2]; MAX_CORNERS], 0);
    while (corner as usize) < MAX_CORNERS {
        edges[corner as usize] = [[corner, corner + 1], [corner, 0]];
        corner += 1;
    }
    edges
};

/// The faces of a mesh's polyhedra. [`MeshData::push_enclosed`](super::MeshData::push_enclosed) adds to it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Polyhedra {
    /// For each cell up to the last polyhedron: where each side starts in the row and where the last ends, and then
    /// the sides, as places among the cell's nodes.
    rows: Ragged<u16>,
}

impl Polyhedra {
    /// Gives sides to a cell after all that have some, unless they are too many to index.
    pub(super) fn push<'a>(&mut self, cell: usize, sides: impl Iterator<Item = &'a [u16]> + Clone) -> Option<()> {
        let mut row = vec![u16::try_from(sides.clone().count() + 1).ok()?];
        for side in sides.clone() {
            row.push(row[row.len() - 1].checked_add(side.len().try_into().ok()?)?);
        }
        (self.rows.len()..cell).for_each(|_| self.rows.push([]));
        self.rows.push(row.into_iter().chain(sides.flatten().copied()));
        Some(())
    }

    pub(super) fn turn_inside_out(&mut self, cell: usize) {
        let row = self.rows.row_mut(cell);
        for side in 0..usize::from(row[0]) - 1 {
            let places = usize::from(row[side])..usize::from(row[side + 1]);
            row[places].reverse();
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    pub shape: Shape,
    pub nodes: &'a [u32],
    outline: &'a [u16],
}

impl<'a> Cell<'a> {
    #[inline]
    pub fn new(shapes: &[Shape], cell_nodes: &'a Ragged<u32>, polyhedra: &'a Polyhedra, cell: usize) -> Self {
        let outline = if cell < polyhedra.rows.len() { &polyhedra.rows[cell] } else { &[] };
        Self { shape: shapes[cell], nodes: &cell_nodes[cell], outline }
    }

    #[inline]
    pub fn side_count(self) -> usize {
        match self.shape {
            Shape::Polygon => self.nodes.len(),
            Shape::Polyhedron => self.outline.first().map_or(0, |&first| usize::from(first) - 1),
            fixed => fixed.faces().len(),
        }
    }

    /// As places among the nodes.
    #[inline]
    pub fn side(self, side: usize) -> &'a [u16] {
        match self.shape {
            Shape::Polygon => &EDGES[side][usize::from(side + 1 == self.nodes.len())],
            Shape::Polyhedron => &self.outline[usize::from(self.outline[side])..usize::from(self.outline[side + 1])],
            fixed => fixed.faces()[side],
        }
    }

    #[inline]
    pub fn sides(self) -> impl Iterator<Item = &'a [u16]> + Clone {
        (0..self.side_count()).map(move |side| self.side(side))
    }

    #[inline]
    pub fn nodes_at(self, places: &'a [u16]) -> impl ExactSizeIterator<Item = u32> + DoubleEndedIterator + Clone {
        places.iter().map(move |&place| self.nodes[usize::from(place)])
    }

    /// Whether it names one node twice.
    pub fn is_collapsed(self) -> bool {
        (1..self.nodes.len()).any(|i| self.nodes[..i].contains(&self.nodes[i]))
    }
}

/// The same for any order of the same nodes. The lowest is in the top 32 bits, above the other three or a hash.
#[inline]
pub(super) fn face_key(nodes: impl ExactSizeIterator<Item = u32> + Clone) -> u128 {
    if nodes.len() > 4 {
        let hashes = nodes.clone().map(|node| xxhash_rust::xxh3::xxh3_128(&node.to_le_bytes()));
        return u128::from(nodes.fold(u32::MAX, u32::min)) << 96 | hashes.fold(0, u128::wrapping_add) >> 32;
    }
    let mut list = [u32::MAX; 4];
    list.iter_mut().zip(nodes).for_each(|(slot, node)| *slot = node);
    for (i, j) in [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)] {
        (list[i], list[j]) = (list[i].min(list[j]), list[i].max(list[j]));
    }
    list.iter().fold(0, |key, &node| key << 32 | u128::from(node))
}
