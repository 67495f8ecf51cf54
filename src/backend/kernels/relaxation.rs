//! The kernels of the preconditioner, which work in f32 on a group of lines of one colour.
//!
//! A slot is a row of the group's tridiagonal systems. The matrix is weighted and sized as the step's [`Base`] says.

use super::{Base, Conditions, Faces, Flow, Sides, Table};
use crate::backend::description::{Access, Description};
use crate::backend::{Field, Row};
use crate::case::Flux;

/// A group's lines, and how they couple to cells off them.
#[derive(Debug, Clone, Copy)]
pub struct Lines {
    /// The number of equations.
    pub size: usize,
    /// Each slot's cell. A slot of padding has the block's number of cells.
    pub cells: Field,
    /// For each slot, which of its cell's sides lead back and on along the line, if any.
    pub turns: Field,
    /// By slot: for each other side that leads to another cell, its neighbour's place among the slots of all groups,
    /// and its block.
    pub table: Table,
    pub neighbours: Field,
    pub couplings: Field,
}

impl Description {
    fn lines(self, lines: Lines) -> Self {
        self.reads("slot_cells", lines.cells)
            .table("couplings_of", "coupling_offsets", lines.table)
            .constant("SIZE", format!("{}u", lines.size))
    }
}

/// What a block's ghosts are copies of. A coupling to a ghost is one to its source, whose velocity is turned.
#[derive(Debug, Clone, Copy)]
pub struct Ghosts {
    /// For each: its source's row, or the block's number of cells if that is in another block, and its rotation.
    pub origins: Field,
    pub rotations: Option<Field>,
}

/// The Jacobian of a first-order, thin-layer residual, by finite differences of each face's flux.
#[derive(Debug, Clone, Copy)]
pub struct Jacobian {
    pub flow: Flow,
    pub faces: Faces,
    pub sides: Sides,
    pub conditions: Conditions,
    pub flux: Flux,
    pub distances: Option<Field>,
    pub inverse_volumes: Field,
    pub base: Base,
    /// Of a finite difference, relative to an unknown's size.
    pub step: f64,
    /// Three numbers that strengthen the diagonal. The first is scalar dissipation, as a share of |u| + a on a cell's
    /// smallest face, and less on larger ones. The second is a share of the turbulence sources' rates. The third is
    /// the rate that a step in time adds.
    pub damping: Field,
    pub ghosts: Option<Ghosts>,
    pub lines: Lines,
    pub lower: Field,
    pub diagonal: Field,
    pub upper: Field,
}

impl Jacobian {
    pub(super) fn describe(&self) -> Description {
        Description::new("jacobian", self.lines.cells.rows, wgsl!("jacobian"))
            .closure(self.flow)
            .with_source(wgsl!("amounts"))
            .faces(self.faces)
            .sides(self.sides)
            .conditions(self.conditions)
            .interior_faces(self.flow, self.flux)
            .may_bind("distances", self.distances, Row::Scalar, Access::Read)
            .reads("inverse_volumes", self.inverse_volumes)
            .reads("weights", self.base.weights)
            .reads("inertia", self.base.inertia)
            .real("step", self.step)
            .reads("damping", self.damping)
            .spin(self.flow)
            .may_bind("origins", self.ghosts.map(|ghosts| ghosts.origins), Row::Pair, Access::Read)
            .may_bind("rotations", self.ghosts.and_then(|ghosts| ghosts.rotations), Row::Matrix, Access::Read)
            .lines(self.lines)
            .reads("turns", self.lines.turns)
            .writes("couplings", self.lines.couplings)
            .writes("lower", self.lower)
            .writes("diagonal", self.diagonal)
            .writes("upper", self.upper)
    }
}

/// The right side of a group's line solves: a vector, less the couplings to the latest values off the lines.
#[derive(Debug, Clone, Copy)]
pub struct LineRhs {
    pub lines: Lines,
    pub vector: Field,
    pub relaxed: Field,
    /// The rows of `relaxed` from this one on count as zero.
    pub known: usize,
    pub rhs: Field,
}

impl LineRhs {
    pub(super) fn describe(&self) -> Description {
        Description::new("line_rhs", self.lines.cells.rows, wgsl!("line_rhs"))
            .reads("vector", self.vector)
            .reads("relaxed", self.relaxed)
            .one_row_each()
            .lines(self.lines)
            .reads("neighbours", self.lines.neighbours)
            .reads("couplings", self.lines.couplings)
            .count("cells", self.vector.rows)
            .count("known", self.known)
            .writes("rhs", self.rhs)
    }
}
