//! Restriction: an aggregate's right side is the sum of its cells'.

use std::array::from_fn;

use crate::backend::cpu::store::fill;
use crate::backend::cpu::{Float, Store};
use crate::backend::{Description, Field, Kernel};
use crate::ops::linalg::dense::with_block_size;
use crate::ops::tables::Lists;

#[derive(Debug, Clone, Copy)]
pub struct Restrict {
    /// For each aggregate, its cells.
    pub children: Lists,
    pub fine: Field,
    pub coarse: Field,
}

impl Kernel for Restrict {
    fn describe(&self) -> Description {
        Description::new("restrict", self.coarse.rows, wgsl!("ops/linalg/multigrid/restrict"))
            .loop_bound("SIZE", self.coarse.row.width())
            .reads("child_offsets", self.children.offsets)
            .reads("children", self.children.items)
            .reads("fine", self.fine)
            .writes("coarse", self.coarse)
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        let offsets = &*store.read::<u32>(self.children.offsets);
        let children = &*store.read::<u32>(self.children.items);
        with_block_size!(self.coarse.row.width(), 4.., SIZE => {
            let fine = &*store.read::<[f32; SIZE]>(self.fine);
            fill(&mut store.write(self.coarse), |aggregate| {
                let own = children[offsets[aggregate] as usize..offsets[aggregate + 1] as usize].iter();
                own.fold([0.0; SIZE], |sum, &child| from_fn(|i| sum[i] + fine[child as usize][i]))
            });
        });
    }
}
