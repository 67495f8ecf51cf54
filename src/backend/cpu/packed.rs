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
            for (i, number) in packing.packed(value(cell)).into_iter().enumerate() {
                row.get_mut(i).into_iter().for_each(|place| *place = number.cast());
            }
        }
    });
}
