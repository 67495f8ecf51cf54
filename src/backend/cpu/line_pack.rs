use rayon::prelude::*;

use super::dense::Block;
use super::lanes::{Column, InColumns};
use super::store::tiles_of;
use super::{Float, Mirror, Store, TASK};
use crate::backend::TILE;
use crate::backend::kernels::{Halved, LinePack, Systems};

impl Mirror for LinePack {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        store.instructions.run_in_columns(self, self.systems.size, store);
    }
}

#[inline(always)]
fn columns<C: Column, const SIZE: usize>(block: &Block<f32, SIZE>) -> [C; SIZE] {
    let mut columns = [C::zeroed(); SIZE];
    for (j, column) in columns.iter_mut().enumerate() {
        *column = C::padded::<SIZE>(std::array::from_fn(|i| block[i][j]));
    }
    columns
}

#[inline(always)]
fn product<C: Column, const SIZE: usize>(a: &[C; SIZE], b: &Block<f32, SIZE>) -> [C; SIZE] {
    let mut columns = [C::zeroed(); SIZE];
    for (j, column) in columns.iter_mut().enumerate() {
        for k in 0..SIZE {
            *column = column.plus_multiple(b[k][j], a[k]);
        }
    }
    columns
}

#[inline(always)]
fn store_halved<C: Column, const SIZE: usize>(blocks: &mut [u16], index: usize, columns: [C; SIZE]) {
    let block = &mut blocks[index * (SIZE * SIZE).next_multiple_of(2)..][..SIZE * SIZE];
    for (halves, column) in block.as_chunks_mut::<SIZE>().0.iter_mut().zip(columns) {
        halves.copy_from_slice(&column.to_halves()[..SIZE]);
    }
}

impl InColumns for LinePack {
    fn run_in<C: Column, const SIZE: usize>(&self, store: &Store) {
        let Systems { lower, diagonal, upper, .. } = self.systems;
        let blocks = [lower, diagonal, upper, self.lines.couplings].map(|field| store.read::<Block<f32, SIZE>>(field));
        let [lower, diagonal, upper, couplings] = blocks.each_ref().map(|blocks| &**blocks);
        let offsets = &*store.read::<u32>(self.lines.table.offsets);
        let Halved { lower: halved_lower, upper: halved_upper, couplings: halved_couplings } = self.halved;
        let width = halved_lower.row.width();
        let [mut halved_lower, mut halved_upper, mut halved_couplings] =
            [halved_lower, halved_upper, halved_couplings].map(|field| store.write::<u16>(field));
        let tiles = (
            halved_lower.par_chunks_mut(TILE * width),
            halved_upper.par_chunks_mut(TILE * width),
            tiles_of(offsets, &mut halved_couplings, width),
        );
        tiles.into_par_iter().enumerate().with_min_len(TASK / TILE).for_each(
            |(tile, (to_lower, to_upper, to_couplings))| {
                let couplings = &couplings[offsets[tile] as usize..offsets[tile + 1] as usize];
                C::enter(
                    #[inline(always)]
                    || {
                        for (lane, slot) in (tile * TILE..).take(TILE).enumerate() {
                            let inverse = columns::<C, SIZE>(&diagonal[slot]);
                            store_halved(to_lower, lane, product(&inverse, &lower[slot]));
                            // Factoring has multiplied this one.
                            store_halved::<C, SIZE>(to_upper, lane, columns(&upper[slot]));
                            for entry in (lane..couplings.len()).step_by(TILE) {
                                store_halved(to_couplings, entry, product(&inverse, &couplings[entry]));
                            }
                        }
                    },
                );
            },
        );
    }
}
