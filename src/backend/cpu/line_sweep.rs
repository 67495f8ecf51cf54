use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::dense::{Block, applied};
use super::halved::less_halved;
use super::lanes::{Halves, InBlocks, Word, gather_by, gather_from, prefetch, scatter};
use super::store::{entries, fill};
use super::{Float, Mirror, Store};
use crate::backend::TILE;
use crate::backend::kernels::{Halved, LineSweep, Sweep};

impl Mirror for LineSweep {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        store.instructions.run_in_blocks(self, self.systems.size, store);
    }
}

impl InBlocks for LineSweep {
    fn run_in<L: Halves, const SIZE: usize>(&self, store: &Store) {
        let previous = match self.sweep {
            Sweep::Later { previous } => Some(previous),
            Sweep::First { vector } => {
                let slot_cells = &*store.read::<u32>(self.lines.cells);
                let vector = &*store.read::<[f32; SIZE]>(vector);
                let inverses = &*store.read::<Block<f32, SIZE>>(self.systems.diagonal);
                fill(&mut store.write(self.rhs), |slot| {
                    vector.get(slot_cells[slot] as usize).map_or([0.0; SIZE], |&row| applied(&inverses[slot], row))
                });
                None
            }
        };
        let previous = &*store.read_any::<[f32; SIZE]>(previous);
        let rhs = &*store.read::<[f32; SIZE]>(self.rhs);
        let offsets = &*store.read::<u32>(self.lines.table.offsets);
        let neighbours = &*store.read::<u32>(self.lines.neighbours);
        let Halved { lower, upper, couplings } = self.halved;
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
                    for at in (0..own.len()).step_by(L::COUNT) {
                        let mut x: [L; SIZE] = gather_from::<L, _, _>(rhs, first + at);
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
                            let latest = gather_by::<L, _, _>(
                                #[inline(always)]
                                |lane| {
                                    let slot = slots[lane] as usize;
                                    let latest = select_unpredictable(slot < done.len(), done, previous);
                                    let (rows, row) =
                                        select_unpredictable(slot < latest.len(), (latest, slot), (nothing, 0));
                                    &rows[row]
                                },
                            );
                            x = less_halved(x, (couplings, entry, next_tile), latest);
                        }
                        if at >= abreast {
                            x = less_halved(x, (lower, first + at, TILE), gather_from::<L, _, _>(own, at - abreast));
                        }
                        scatter::<L, _, _>(own, at, x);
                    }
                    for at in (0..own.len() - abreast).step_by(L::COUNT).rev() {
                        let (x, next) = (gather_from::<L, _, _>(own, at), gather_from::<L, _, _>(own, at + abreast));
                        let x = less_halved::<L, SIZE>(x, (upper, first + at, TILE.wrapping_neg()), next);
                        scatter::<L, _, _>(own, at, x);
                    }
                },
            );
        });
    }
}
