//! The lines of line Gauss-Seidel, as kernels see them. A slot is a cell's place in the lines, and a group is some
//! lines of one colour, which can be solved at once.

use crate::backend::{Description, Field};
use crate::ops::tables::Table;

/// A group's lines, and how they couple to cells off them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lines {
    /// Each slot's cell. A slot of padding has the block's number of cells.
    pub cells: Field,
    /// For each slot, which of its cell's sides lead to the previous and the next cell of the line, if any.
    pub line_sides: Field,
    /// Lists each slot's couplings: its other sides that lead to another cell.
    pub table: Table,
    /// For each entry of `table`, the neighbour's place among the slots of all groups.
    pub neighbours: Field,
    /// For each entry of `table`, its block of the matrix. Groups may take turns in one field, which is then longer.
    pub couplings: Field,
    /// The number of cells and the number of couplings, without padding.
    pub counts: [usize; 2],
}

impl Lines {
    /// A bound on every [`BlockPlace`](super::multigrid::galerkin::BlockPlace) in the group.
    pub fn block_places(&self) -> usize {
        4 * self.cells.rows.max(self.neighbours.rows)
    }
}

impl Description {
    /// Defines `couplings_of(slot)`, which gives the slot's entries.
    pub fn couplings_table(self, lines: Lines) -> Self {
        self.table("couplings_of", "coupling_offsets", lines.table)
    }
}
