//! Prepares factored lines for Gauss-Seidel sweeps. Each off-diagonal block is multiplied by the inverse of its row's
//! pivot, and stored in f16, which halves the bytes that a sweep reads of it.

use rayon::prelude::*;

use super::blocks_f16::{Block, BlocksF16, store_f16, words};
use super::dense::with_block_size;
use super::lines::Lines;
use super::tridiagonal::Systems;
use crate::backend::cpu::lanes::{Halves, InHalves, Word, load_lanes, picks};
use crate::backend::cpu::{Float, Store, TASK};
use crate::backend::{Description, Kernel, TILE};
use crate::ops::tables::tiles_of;

/// Forms [`BlocksF16`] blocks, once the Thomas algorithm has factored the lines.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LinePack {
    pub lines: Lines,
    pub systems: Systems,
    pub blocks_f16: BlocksF16,
}

impl Kernel for LinePack {
    fn describe(&self) -> Description {
        let Systems { size, lower, diagonal, upper, .. } = self.systems;
        Description::new("line_pack", self.lines.cells.rows, wgsl!("ops/linalg/line_pack"))
            .blocks_f16(size)
            .couplings_table(self.lines)
            .reads_blocks("lower", lower, size)
            .reads_blocks("diagonal", diagonal, size)
            .reads_blocks("upper", upper, size)
            .reads_blocks("couplings", self.lines.couplings, size)
            .writes("lower_f16", self.blocks_f16.lower)
            .writes("upper_f16", self.blocks_f16.upper)
            .writes("couplings_f16", self.blocks_f16.couplings)
            .touches(&["lower", "upper"], diagonal.rows)
            .touches(&["couplings"], self.lines.neighbours.rows)
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        store.instructions.run_in_halves(self, store);
    }
}

/// Loads the blocks from `first` on, one into each lane.
#[inline(always)]
fn blocks_from<L: Halves, const SIZE: usize>(rows: &[[f32; SIZE]], first: usize) -> Block<L, SIZE> {
    let (rows, mut block) = (&rows[first * SIZE..][..L::COUNT * SIZE], [[L::ZERO; SIZE]; SIZE]);
    for (i, row) in block.iter_mut().enumerate() {
        *row = load_lanes::<L, _, _>(rows, &picks::<L>(|lane| lane * SIZE + i));
    }
    block
}

#[inline(always)]
fn product<L: Halves, const SIZE: usize>(a: &Block<L, SIZE>, b: &Block<L, SIZE>) -> Block<L, SIZE> {
    let mut result = [[L::ZERO; SIZE]; SIZE];
    for (row, factors) in result.iter_mut().zip(a) {
        for (&factor, other) in factors.iter().zip(b) {
            for j in 0..SIZE {
                row[j] = row[j] + factor * other[j];
            }
        }
    }
    result
}

impl InHalves for LinePack {
    fn run_in<L: Halves>(&self, store: &Store) {
        with_block_size!(self.systems.size, 4.., SIZE => self.pack::<L, SIZE>(store));
    }
}

impl LinePack {
    fn pack<L: Halves, const SIZE: usize>(&self, store: &Store) {
        let Systems { lower, diagonal, upper, .. } = self.systems;
        let blocks = [lower, diagonal, upper, self.lines.couplings].map(|field| store.read::<[f32; SIZE]>(field));
        let [lower, diagonal, upper, couplings] = blocks.each_ref().map(|blocks| &**blocks);
        let offsets = &*store.read::<u32>(self.lines.table.offsets);
        let BlocksF16 { lower: to_lower, upper: to_upper, couplings: to_couplings } = self.blocks_f16;
        let [mut to_lower, mut to_upper, mut to_couplings] =
            [to_lower, to_upper, to_couplings].map(|field| store.write::<Word>(field));
        let tiles = (
            to_lower.par_chunks_mut(TILE * words(SIZE)),
            to_upper.par_chunks_mut(TILE * words(SIZE)),
            tiles_of(offsets, &mut to_couplings, words(SIZE)),
        );
        let tiles = tiles.into_par_iter().enumerate().with_min_len(TASK / TILE);
        tiles.for_each(|(tile, (to_lower, to_upper, to_couplings))| {
            let (first_entry, entries) = (offsets[tile] as usize, (offsets[tile + 1] - offsets[tile]) as usize);
            L::enter_narrowly(
                #[inline(always)]
                || {
                    for lane in (0..TILE).step_by(L::COUNT) {
                        let slot = tile * TILE + lane;
                        let inverse = &blocks_from::<L, SIZE>(diagonal, slot);
                        store_f16(to_lower, lane, &product(inverse, &blocks_from(lower, slot)));
                        // Factoring has already multiplied `upper` by the pivot's inverse.
                        store_f16::<L, SIZE>(to_upper, lane, &blocks_from(upper, slot));
                        for entry in (lane..entries).step_by(TILE) {
                            let block = product(inverse, &blocks_from(couplings, first_entry + entry));
                            store_f16(to_couplings, entry, &block);
                        }
                    }
                },
            );
        });
    }
}
