use bytemuck::Pod;
use rayon::prelude::*;

use super::lanes::prefetch;
use super::{Float, Mirror, Store, TASK};
use crate::backend::Row;
use crate::backend::kernels::CopyRows;
use crate::backend::kernels::rows::Transport;
use crate::math::Mat3;
use crate::physics::gas::{Primitive, turned_state};
use crate::physics::reconstruction::{Gradient, turned_gradient};
use crate::physics::viscous::turned_slopes;

/// Picked rows lie apart, so each is asked for this many rows early.
const AHEAD: usize = 16;

fn change<T: Pod>(row: &mut [u8], changed: impl Fn(T) -> T) {
    let value = bytemuck::from_bytes_mut(row);
    *value = changed(*value);
}

impl Mirror for CopyRows {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        let turn = |row: &mut [u8], rotation: Mat3<R>| match self.source.row {
            Row::Primitive => change(row, |state: Primitive<R>| turned_state(state, rotation)),
            Row::Gradient => change(row, |gradient: Gradient<N>| turned_gradient(gradient, rotation.map(R::cast))),
            Row::Transport => {
                change(row, |it: Transport<R>| Transport { slopes: turned_slopes(it.slopes, rotation), ..it })
            }
            _ => {}
        };
        let size = self.source.row_bytes() as usize;
        let elsewhere = store.read_any::<u8>((self.source != self.copies).then_some(self.source));
        let picks = &*store.read_any::<[u32; 2]>(self.picks);
        let rotations = &*store.read_any::<Mat3<R>>(self.rotations);
        let mut copies = store.write::<u8>(self.copies);
        let (before, copies) = copies.split_at_mut(self.first_copy * size);
        let source = if self.source == self.copies { before } else { &*elsewhere };
        copies[..self.rows * size].par_chunks_mut(TASK * size).enumerate().for_each(|(task, copies)| {
            if picks.is_empty() {
                return copies.copy_from_slice(&source[task * TASK * size..][..copies.len()]);
            }
            for (copy, row) in copies.chunks_mut(size).zip(task * TASK..) {
                if let Some(&[later, _]) = picks.get(row + AHEAD) {
                    // A row may straddle one more line of the cache.
                    prefetch(source, later as usize * size, size + 63);
                }
                let [from, rotation] = picks[row];
                copy.copy_from_slice(&source[from as usize * size..][..size]);
                rotations.get(rotation as usize).into_iter().for_each(|&rotation| turn(copy, rotation));
            }
        });
    }
}
