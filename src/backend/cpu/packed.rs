//! The rows of a linear solve's vectors.

use std::array::from_fn;

use rayon::prelude::*;

use super::{Float, TASK};
use crate::backend::kernels::Packing;
use crate::backend::kernels::rows::Unknowns;

/// An absent vector gives zeros.
#[inline(always)]
pub(super) fn unpacked<R: Float>(packing: Packing, vector: &[f32], cell: usize) -> Unknowns<R> {
    let row = vector.get(cell * packing.size..(cell + 1) * packing.size).unwrap_or_default();
    let all @ [density, x, y, pressure, first, second, _] =
        from_fn(|i| row.get(i).map_or(R::ZERO, |&it| R::of(it.into())));
    if packing.planar { [density, x, y, R::ZERO, pressure, first, second] } else { all }
}

#[inline(always)]
pub(super) fn fill_packed<R: Float>(packing: Packing, vector: &mut [f32], value: impl Fn(usize) -> Unknowns<R> + Sync) {
    vector.par_chunks_mut(TASK * packing.size).enumerate().for_each(|(task, rows)| {
        for (cell, row) in (task * TASK..).zip(rows.chunks_exact_mut(packing.size)) {
            let numbers = packing.packed(value(cell)).map(R::cast::<f32>);
            // Two copies of a fixed length cover a row of any size.
            let tail = packing.size - 4;
            row[..4].copy_from_slice(&numbers[..4]);
            row[tail..][..4].copy_from_slice(&numbers[tail..][..4]);
        }
    });
}
