//! Prolongation: each cell starts from its aggregate's answer.

use crate::backend::cpu::store::fill;
use crate::backend::cpu::{Float, Store};
use crate::backend::{Access, Description, Field, Kernel};
use crate::ops::linalg::dense::with_block_size;

/// Both vectors are kept by slot. The ghosts of `fine` are left to an exchange.
#[derive(Debug, Clone, Copy)]
pub struct Prolong {
    /// For each fine slot, its aggregate's slot. A slot of padding has the number of rows in `coarse`.
    pub parents: Field,
    pub coarse: Field,
    pub fine: Field,
}

impl Kernel for Prolong {
    fn describe(&self) -> Description {
        Description::new("prolong", self.parents.rows, wgsl!("ops/linalg/multigrid/prolong"))
            .reads("parents", self.parents)
            .reads("coarse", self.coarse)
            .binds("fine", self.fine, Access::Update)
            .count("coarse_rows", self.coarse.rows)
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        with_block_size!(self.fine.row.width(), 4.., SIZE => {
            let (parents, coarse) = (&*store.read::<u32>(self.parents), &*store.read::<[f32; SIZE]>(self.coarse));
            let of_parent = |slot: usize| coarse.get(parents[slot] as usize).copied().unwrap_or([0.0; SIZE]);
            fill(&mut store.write(self.fine)[..parents.len()], of_parent);
        });
    }
}
