//! Copies rows by a list of indices, as between a caller's order and the kernels', or from aggregates to their cells.

use rayon::prelude::*;

use crate::backend::cpu::{Float, Store, TASK};
use crate::backend::{Access, Description, Element, Field, Kernel};

/// Gives each row of `copies` the row of `source` that `picks` names, or zeros for one past the last. Rows beyond
/// the picks, such as ghosts, stay as they are.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rearrange {
    pub source: Field,
    pub picks: Field,
    pub copies: Field,
}

impl Kernel for Rearrange {
    fn describe(&self) -> Description {
        let rows = self.copies.rows.min(self.picks.rows);
        Description { whole_numbers: true, ..Description::new("rearrange", rows, wgsl!("ops/rearrange")) }
            .count("source_rows", self.source.rows)
            .reads("source", self.source)
            .reads("picks", self.picks)
            .binds("copies", self.copies, if rows < self.copies.rows { Access::Update } else { Access::Write })
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        if self.source.element == Element::F32 { self.copy::<f32>(store) } else { self.copy::<R>(store) }
    }
}

impl Rearrange {
    fn copy<R: Float>(&self, store: &Store) {
        let (source, picks) = (&*store.read::<R>(self.source), &*store.read::<u32>(self.picks));
        let (width, mut copies) = (self.source.row.width(), store.write::<R>(self.copies));
        copies.par_chunks_mut(width).zip(picks).with_min_len(TASK).for_each(|(copy, &pick)| {
            match source.chunks(width).nth(pick as usize) {
                Some(row) => copy.copy_from_slice(row),
                None => copy.fill(R::ZERO),
            }
        });
    }
}
