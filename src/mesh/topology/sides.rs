//! Pairs up the sides of cells.
//!
//! Sides are filed under their lowest node and each node's few sides are sorted, which brings the two sides of a face
//! together. Threads file them in any order, and the sort undoes that.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use crate::InputError;
use crate::mesh::MeshData;
use crate::mesh::cell::face_key;
use crate::mesh::data::SourceLines;

/// No side.
pub const NONE: u32 = u32::MAX;

/// Whether two windings of the same nodes run against each other, as those of two neighbours do.
fn opposed(a: impl ExactSizeIterator<Item = u32> + Clone, b: impl DoubleEndedIterator<Item = u32> + Clone) -> bool {
    let (first, count) = (a.clone().next(), a.len());
    let start = b.clone().rev().position(|node| Some(node) == first);
    // An edge has two ends, and does not go round.
    start.is_some_and(|start| (count > 2 || start == 0) && b.rev().cycle().skip(start).take(count).eq(a))
}

fn atomics(count: usize, value: u32) -> Vec<AtomicU32> {
    (0..count).into_par_iter().map(|_| AtomicU32::new(value)).collect()
}

/// Every side of every cell, numbered cell by cell.
pub struct Sides<'a> {
    pub data: &'a MeshData,
    lines: &'a SourceLines,
    /// Each cell's first side, and then their count.
    firsts: Vec<u32>,
    cells: Vec<u32>,
    /// Where each node's sides start in `sorted`, and then where the last node's end.
    starts: Vec<u32>,
    sorted: Vec<AtomicU32>,
    /// For each side, the other side of its face, or [`NONE`] on the boundary.
    pub twins: Vec<AtomicU32>,
}

impl<'a> Sides<'a> {
    pub fn new(data: &'a MeshData, lines: &'a SourceLines) -> Result<Self, InputError> {
        let (mut firsts, mut cells) = (vec![0], Vec::new());
        for (number, cell) in (0..).zip(data.cells()) {
            cells.resize(cells.len() + cell.side_count(), number);
            firsts.push(cells.len() as u32);
        }
        let (sorted, twins) = (atomics(cells.len(), NONE), atomics(cells.len(), NONE));
        let mut sides = Self { data, lines, firsts, cells, starts: vec![0], sorted, twins };
        sides.file();
        let nodes = (0..data.nodes.len()).into_par_iter();
        let outcomes = nodes.map_init(Vec::new, |scratch, node| sides.join_at(node, scratch));
        outcomes.find_map_first(Result::err).map_or(Ok(sides), Err)
    }

    pub fn all(&self) -> impl ParallelIterator<Item = u32> + use<> {
        (0..self.cells.len() as u32).into_par_iter()
    }

    pub fn of_cell(&self, cell: usize) -> Range<u32> {
        self.firsts[cell]..self.firsts[cell + 1]
    }

    pub fn cell_of(&self, side: u32) -> usize {
        self.cells[side as usize] as usize
    }

    pub fn twin(&self, side: u32) -> u32 {
        self.twins[side as usize].load(Relaxed)
    }

    #[inline]
    pub fn nodes_of(&self, side: u32) -> impl ExactSizeIterator<Item = u32> + DoubleEndedIterator + Clone {
        let cell = self.data.cell(self.cell_of(side));
        cell.nodes_at(cell.side((side - self.firsts[self.cell_of(side)]) as usize))
    }

    /// The side with the nodes of one face of one group. Of two, it is the one that is wound the same way.
    pub fn find(&self, group: usize, face: usize) -> Result<u32, InputError> {
        let nodes = &self.data.groups[group].faces[face];
        let wanted = face_key(nodes.iter().copied());
        let slots = self.filed_under((wanted >> 96) as usize);
        let place = slots.binary_search_by_key(&wanted, |slot| self.key_of(slot).0).map_err(|_| {
            let (name, place) = (&self.data.groups[group].name, self.data.middle(nodes));
            let error = InputError::new(format!("the face of `{name}` near {place} is no face of any cell"))
                .with_help("export the boundaries and the cells from the same mesh, with duplicate nodes merged");
            self.lines.at_face(group, face, error)
        })?;
        let side = slots[place].load(Relaxed);
        let is_twins = self.twin(side) != NONE && opposed(self.nodes_of(side), nodes.iter().copied());
        Ok(if is_twins { self.twin(side) } else { side })
    }

    fn file(&mut self) {
        let mut cursors = atomics(self.data.nodes.len(), 0);
        let lowest: Vec<u32> = self.all().map(|side| self.nodes_of(side).fold(NONE, u32::min)).collect();
        lowest.par_iter().for_each(|&node| _ = cursors[node as usize].fetch_add(1, Relaxed));
        let mut total = 0;
        for cursor in &mut cursors {
            total += std::mem::replace(cursor.get_mut(), total);
            self.starts.push(total);
        }
        lowest.par_iter().enumerate().for_each(|(side, &node)| {
            self.sorted[cursors[node as usize].fetch_add(1, Relaxed) as usize].store(side as u32, Relaxed);
        });
    }

    fn filed_under(&self, node: usize) -> &[AtomicU32] {
        &self.sorted[self.starts[node] as usize..self.starts[node + 1] as usize]
    }

    fn key_of(&self, slot: &AtomicU32) -> (u128, u32) {
        let side = slot.load(Relaxed);
        (face_key(self.nodes_of(side)), side)
    }

    /// Sorts the sides filed under `node`, and makes twins of those that are one face.
    fn join_at(&self, node: usize, keyed: &mut Vec<(u128, u32)>) -> Result<(), InputError> {
        let slots = self.filed_under(node);
        keyed.clear();
        keyed.extend(slots.iter().map(|slot| self.key_of(slot)));
        keyed.sort_unstable();
        slots.iter().zip(keyed.iter()).for_each(|(slot, &(_, side))| slot.store(side, Relaxed));
        for face in keyed.chunk_by(|a, b| a.0 == b.0) {
            match *face {
                [(_, a), (_, b)]
                    if self.cell_of(a) != self.cell_of(b) && opposed(self.nodes_of(a), self.nodes_of(b)) =>
                {
                    self.twins[a as usize].store(b, Relaxed);
                    self.twins[b as usize].store(a, Relaxed);
                }
                [(_, a), (_, b)] => {
                    return Err(self.clash(&[a], b, "overlap: the mesh is folded at their common face"));
                }
                [(_, a), (_, b), (_, c), ..] => return Err(self.clash(&[a, b], c, "all share one face")),
                _ => {}
            }
        }
        Ok(())
    }

    fn clash(&self, earlier: &[u32], last: u32, fault: &str) -> InputError {
        let describe = |&side: &u32| self.data.describe_cell(self.cell_of(side));
        let earlier: Vec<_> = earlier.iter().map(describe).collect();
        let error = InputError::new(format!("{} and {} {fault}", earlier.join(", "), describe(&last)))
            .with_help("look there for a cell that is listed twice, or a node that has moved through its neighbours");
        self.lines.at_cell(self.cell_of(last), error)
    }
}
