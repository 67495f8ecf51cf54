//! One group's part of a line Gauss-Seidel sweep. Each line is solved by the Thomas algorithm, with the latest values x
//! of its neighbours off the line:
//!
//! ```text
//! forward:   y_k = P_k⁻¹ b_k - Σ (P_k⁻¹ coupling) x_neighbour - (P_k⁻¹ lower_k) y_(k-1)
//! backward:  x_k = y_k - (P_k⁻¹ upper_k) x_(k+1)
//! ```
//!
//! P_k is the pivot of row k, and the blocks in brackets are the [`BlocksF16`]. A bundle is some lines that lie side by
//! side ("abreast") in memory, and are solved together.

use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::blocks_f16::{BlocksF16, less_f16_product};
use super::dense::{Block, applied, with_block_size};
use super::lines::Lines;
use super::tridiagonal::Systems;
use crate::backend::cpu::lanes::{Halves, InHalves, Word, load_lanes_by, load_lanes_from, prefetch, store_lanes};
use crate::backend::cpu::store::fill;
use crate::backend::cpu::{Float, Store};
use crate::backend::{Access, Description, Field, Kernel, TILE};
use crate::ops::tables::entries;

/// Solves a group's lines, given the latest values off them. A workgroup takes a bundle.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LineSweep {
    pub lines: Lines,
    pub systems: Systems,
    pub blocks_f16: BlocksF16,
    /// b, by cell. The first sweep on it sets `rhs` from it.
    pub vector: Option<Field>,
    /// The values for the slots that it has not yet solved, unless they are zero.
    pub previous: Option<Field>,
    /// P⁻¹ b, by slot.
    pub rhs: Field,
    /// This sweep's answer, for the slots of all groups. Those before this group's are done.
    pub relaxed: Field,
    pub first_slot: usize,
    /// The fraction of its change that x takes.
    pub relaxation: f64,
}

impl Kernel for LineSweep {
    fn describe(&self) -> Description {
        let (Systems { size, bundles, .. }, [cells, coupled]) = (self.systems, self.lines.counts);
        let described = Description::cooperative("line_sweep", bundles.rows - 1, wgsl!("ops/linalg/line_sweep/bundle"))
            .may_bind("previous", self.previous, self.relaxed.row, Access::Read)
            .count("known", self.previous.map_or(self.first_slot, |previous| previous.rows));
        let described = match self.vector {
            Some(vector) => (described.with_source(wgsl!("ops/linalg/line_sweep/first")))
                .reads("slot_cells", self.lines.cells)
                .reads("vector", vector)
                .count("cells", vector.rows)
                .reads_blocks("diagonal", self.systems.diagonal, size)
                .writes("rhs", self.rhs),
            None => described.with_source(wgsl!("ops/linalg/line_sweep/later")).reads("rhs", self.rhs),
        };
        // On average, a sweep from zero skips half of the couplings.
        let coupled = if self.previous.is_none() { coupled / 2 } else { coupled };
        (described.blocks_f16(size).reads("bundles", bundles).couplings_table(self.lines))
            .reads("neighbours", self.lines.neighbours)
            .reads("couplings", self.blocks_f16.couplings)
            .reads("lower", self.blocks_f16.lower)
            .reads("upper", self.blocks_f16.upper)
            .binds("relaxed", self.relaxed, Access::Update)
            .count("first_slot", self.first_slot)
            .real("relaxation", self.relaxation)
            .touches(&["slot_cells", "vector", "diagonal", "rhs", "previous", "relaxed"], cells)
            .touches(&["neighbours", "couplings"], coupled)
            .touches(&["lower", "upper"], cells.saturating_sub(self.systems.lengths.rows))
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        store.instructions.run_in_halves(self, store);
    }
}

impl InHalves for LineSweep {
    fn run_in<L: Halves>(&self, store: &Store) {
        with_block_size!(self.systems.size, 4.., SIZE => self.sweep_lines::<L, SIZE>(store));
    }
}

impl LineSweep {
    fn sweep_lines<L: Halves, const SIZE: usize>(&self, store: &Store) {
        if let Some(vector) = self.vector {
            let slot_cells = &*store.read::<u32>(self.lines.cells);
            let vector = &*store.read::<[f32; SIZE]>(vector);
            let inverses = &*store.read::<Block<f32, SIZE>>(self.systems.diagonal);
            fill(&mut store.write(self.rhs), |slot| {
                vector.get(slot_cells[slot] as usize).map_or([0.0; SIZE], |&row| applied(&inverses[slot], row))
            });
        }
        let previous = &*store.read_any::<[f32; SIZE]>(self.previous);
        let rhs = &*store.read::<[f32; SIZE]>(self.rhs);
        let offsets = &*store.read::<u32>(self.lines.table.offsets);
        let neighbours = &*store.read::<u32>(self.lines.neighbours);
        let BlocksF16 { lower, upper, couplings } = self.blocks_f16;
        let blocks = [lower, upper, couplings].map(|field| store.read::<Word>(field));
        let [lower, upper, couplings] = blocks.each_ref().map(|blocks| &**blocks);
        let mut relaxed = store.write::<[f32; SIZE]>(self.relaxed);
        let (done, mut rest) = relaxed.split_at_mut(self.first_slot);
        let (done, nothing) = (&*done, &[[0.0; SIZE]][..]);

        let bundles = store.read::<[u32; 2]>(self.systems.bundles);
        let bundles = bundles.array_windows().map(|&[start, end]| {
            let own = rest.split_off_mut(..(end[0] - start[0]) as usize).unwrap_or_default();
            (start[0] as usize, (end[1] - start[1]) as usize, own)
        });
        bundles.collect::<Vec<_>>().into_par_iter().with_min_len(4).for_each(|(first, abreast, own)| {
            L::enter_narrowly(
                #[inline(always)]
                move || {
                    // Forward elimination.
                    for at in (0..own.len()).step_by(L::COUNT) {
                        let mut x: [L; SIZE] = load_lanes_from::<L, _, _>(rhs, first + at);
                        prefetch(rhs, first + at + TILE, L::COUNT);
                        let off_line = entries(offsets, first + at);
                        let next_tile = off_line.len() * TILE;
                        for entry in off_line {
                            for &slot in
                                neighbours.get(entry + next_tile..entry + next_tile + L::COUNT).unwrap_or_default()
                            {
                                prefetch(
                                    select_unpredictable((slot as usize) < done.len(), done, previous),
                                    slot as usize,
                                    1,
                                );
                            }
                            prefetch(neighbours, entry + 3 * next_tile, 1);
                            let slots = &neighbours[entry..entry + L::COUNT];
                            let latest = load_lanes_by::<L, _, _>(
                                #[inline(always)]
                                |lane| {
                                    let slot = slots[lane] as usize;
                                    let latest = select_unpredictable(slot < done.len(), done, previous);
                                    let (rows, row) =
                                        select_unpredictable(slot < latest.len(), (latest, slot), (nothing, 0));
                                    &rows[row]
                                },
                            );
                            x = less_f16_product(x, (couplings, entry, next_tile), latest);
                        }
                        if at >= abreast {
                            x = less_f16_product(
                                x,
                                (lower, first + at, TILE),
                                load_lanes_from::<L, _, _>(own, at - abreast),
                            );
                        }
                        store_lanes::<L, _, _>(own, at, x);
                    }
                    // Back substitution.
                    for at in (0..own.len() - abreast).step_by(L::COUNT).rev() {
                        let (x, next) =
                            (load_lanes_from::<L, _, _>(own, at), load_lanes_from::<L, _, _>(own, at + abreast));
                        let x = less_f16_product::<L, SIZE>(x, (upper, first + at, TILE.wrapping_neg()), next);
                        store_lanes::<L, _, _>(own, at, x);
                    }
                    if self.relaxation != 1.0 {
                        let before = previous.get(self.first_slot + first..).unwrap_or_default().as_flattened();
                        let (own, relaxation) = (own.as_flattened_mut(), self.relaxation as f32);
                        own.iter_mut().for_each(|x| *x *= relaxation);
                        own.iter_mut().zip(before).for_each(|(x, before)| *x += (1.0 - relaxation) * before);
                    }
                },
            );
        });
    }
}
