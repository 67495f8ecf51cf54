//! Forms a coarse level's matrix. Its block between two aggregates is the sum of the fine blocks between their cells.
//! Fluxes within an aggregate cancel, so that is the first-order Jacobian on the coarse mesh.

use rayon::prelude::*;

use crate::backend::cpu::{Float, Store};
use crate::backend::{Access, Description, Kernel, TILE};
use crate::ops::linalg::dense::{Block, block_sum, with_block_size, zero};
use crate::ops::linalg::lines::Lines;
use crate::ops::linalg::tridiagonal::Systems;
use crate::ops::tables::Lists;
use crate::ops::tables::tiles_of;

/// A thread on a GPU fetches so many before it waits for any.
const TERMS_AT_ONCE: usize = 4;

/// Where a block lies in a group's matrix: four times its row in a field, plus the number of that field.
#[derive(Debug, Clone, Copy)]
pub struct BlockPlace(pub u32);

impl BlockPlace {
    pub fn lower(slot: usize) -> Self {
        Self(4 * slot as u32)
    }

    pub fn diagonal(slot: usize) -> Self {
        Self(4 * slot as u32 + 1)
    }

    pub fn upper(slot: usize) -> Self {
        Self(4 * slot as u32 + 2)
    }

    pub fn coupling(entry: usize) -> Self {
        Self(4 * entry as u32 + 3)
    }
}

/// Adds the blocks of one fine group to those of one coarse group, before either is factored.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Galerkin {
    pub fine: (Lines, Systems),
    pub coarse: (Lines, Systems),
    /// For each coarse slot: the [`BlockPlace`] of a sum and that of one of its terms, sorted.
    pub terms: Lists,
    /// Whether the sums start from zero.
    pub clears: bool,
}

impl Kernel for Galerkin {
    fn describe(&self) -> Description {
        let ((fine_lines, fine), (lines, coarse)) = (self.fine, self.coarse);
        let fine = [
            ("fine_lower", fine.lower),
            ("fine_diagonal", fine.diagonal),
            ("fine_upper", fine.upper),
            ("fine_couplings", fine_lines.couplings),
        ];
        let quads = coarse.diagonal.words() / 4;
        let described = Description::new("galerkin", lines.cells.rows * quads, wgsl!("ops/linalg/multigrid/galerkin"))
            .constant("QUADS", format!("{quads}u"))
            .loop_bound("AT_ONCE", TERMS_AT_ONCE)
            .couplings_table(lines)
            .reads("term_offsets", self.terms.offsets)
            .reads("terms", self.terms.items)
            .binds("lower", coarse.lower, Access::Update)
            .binds("diagonal", coarse.diagonal, Access::Update)
            .binds("upper", coarse.upper, Access::Update)
            .binds("couplings", lines.couplings, Access::Update)
            .count("clears", self.clears.into());
        (fine.into_iter().fold(described, |described, (name, field)| described.reads(name, field)))
            .touches(&fine.map(|(name, _)| name), self.terms.items.rows / 4)
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        with_block_size!(self.coarse.1.size, 4.., SIZE => self.add::<SIZE>(store));
    }
}

impl Galerkin {
    fn add<const SIZE: usize>(&self, store: &Store) {
        let fields =
            |(lines, systems): (Lines, Systems)| [systems.lower, systems.diagonal, systems.upper, lines.couplings];
        let fine = fields(self.fine).map(|field| store.read::<Block<f32, SIZE>>(field));
        let fine = fine.each_ref().map(|blocks| &**blocks);
        let [mut lower, mut diagonal, mut upper, mut couplings] =
            fields(self.coarse).map(|field| store.write::<Block<f32, SIZE>>(field));
        let first_entries = &*store.read::<u32>(self.coarse.0.table.offsets);
        let (offsets, terms) = (&*store.read::<u32>(self.terms.offsets), &*store.read::<[u32; 2]>(self.terms.items));
        let [lower, diagonal, upper] = [&mut lower, &mut diagonal, &mut upper].map(|it| it.par_chunks_mut(TILE));
        let tiles = (lower, diagonal, upper, tiles_of(first_entries, &mut couplings, 1)).into_par_iter();
        tiles.enumerate().with_min_len(4).for_each(|(tile, (lower, diagonal, upper, couplings))| {
            let mut sums = [lower, diagonal, upper, couplings];
            if self.clears {
                sums.iter_mut().for_each(|blocks| blocks.fill(zero()));
            }
            let firsts = [tile * TILE, tile * TILE, tile * TILE, first_entries[tile] as usize];
            let own = &terms[offsets[tile * TILE] as usize..offsets[(tile + 1) * TILE] as usize];
            for alike in own.chunk_by(|a, b| a[0] == b[0]) {
                let blocks = alike.iter().map(|&[_, place]| &fine[place as usize % 4][place as usize / 4]);
                let (field, row) = (alike[0][0] as usize % 4, alike[0][0] as usize / 4);
                let total = &mut sums[field][row - firsts[field]];
                *total = block_sum(total, &blocks.fold(zero(), |sum, block| block_sum(&sum, block)));
            }
        });
    }
}
