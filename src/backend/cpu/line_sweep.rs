use rayon::prelude::*;

use super::dense::{Block, applied};
use super::lanes::{COLUMN, Column, InColumns};
use super::store::{entries, fill};
use super::{Float, Mirror, Store};
use crate::backend::kernels::{Halved, LineSweep, Sweep};

impl Mirror for LineSweep {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        store.instructions.run_in_columns(self, self.systems.size, store);
    }
}

/// b - a x, where a is one of some halved blocks.
#[inline(always)]
fn less_halved<C: Column, const SIZE: usize>(mut b: C, blocks: &[u16], index: usize, x: &[f32; SIZE]) -> C {
    let start = index * (SIZE * SIZE).next_multiple_of(2);
    let block = &blocks[start..start + SIZE * (SIZE - 1) + COLUMN];
    for (j, &x) in x.iter().enumerate() {
        b = b.less_multiple(x, C::from_halves(std::array::from_fn(|i| block[j * SIZE + i])));
    }
    b
}

impl InColumns for LineSweep {
    fn run_in<C: Column, const SIZE: usize>(&self, store: &Store) {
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
        let blocks = [lower, upper, couplings].map(|field| store.read::<u16>(field));
        let [lower, upper, couplings] = blocks.each_ref().map(|blocks| &**blocks);
        let mut relaxed = store.write::<[f32; SIZE]>(self.relaxed);
        let (done, mut rest) = relaxed.split_at_mut(self.first_slot);
        let done = &*done;

        let bundles = store.read::<[u32; 2]>(self.systems.bundles);
        let bundles = bundles.array_windows().map(|&[start, end]| {
            let own = rest.split_off_mut(..(end[0] - start[0]) as usize).unwrap_or_default();
            (start[0] as usize, (end[1] - start[1]) as usize, own)
        });
        bundles.collect::<Vec<_>>().into_par_iter().with_min_len(4).for_each(|(first, abreast, own)| {
            C::enter(
                #[inline(always)]
                move || {
                    for at in 0..own.len() {
                        let mut x = C::padded(rhs[first + at]);
                        for entry in entries(offsets, first + at) {
                            let neighbour = neighbours[entry] as usize;
                            let latest = std::hint::select_unpredictable(neighbour < done.len(), done, previous);
                            if let Some(values) = latest.get(neighbour) {
                                x = less_halved(x, couplings, entry, values);
                            }
                        }
                        if at >= abreast {
                            x = less_halved(x, lower, first + at, &own[at - abreast]);
                        }
                        own[at] = x.head();
                    }
                    for at in (0..own.len() - abreast).rev() {
                        own[at] = less_halved(C::padded(own[at]), upper, first + at, &own[at + abreast]).head();
                    }
                },
            );
        });
    }
}
