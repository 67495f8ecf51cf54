//! Single kernels on a caller's arrays give known answers on both backends, and misuse is an error.

mod arrays;
mod faces;
mod tridiagonal;

use faceflux::kernels::{Array, Number};
use ndarray::{Array2, ArrayView2, Axis};

use crate::support::largest_gap;

fn scattered(rows: usize, width: usize, seed: f64) -> Array2<f64> {
    Array2::from_shape_fn((rows, width), |(row, k)| {
        (seed + 12.9898 * row as f64 + 78.233 * (k * k + row * k) as f64).sin()
    })
}

fn fetched<R: Number + Into<f64>>(array: &mut Array<R>) -> Array2<f64> {
    array.update_host().unwrap();
    array.host().unwrap().mapv(Into::into)
}

#[track_caller]
fn assert_columns_near(found: ArrayView2<f64>, wanted: ArrayView2<f64>, tolerance: f64) {
    for (k, (found, wanted)) in found.axis_chunks_iter(Axis(1), 1).zip(wanted.axis_chunks_iter(Axis(1), 1)).enumerate()
    {
        let (gap, size) = (largest_gap(found, wanted), wanted.fold(1.0, |most, it| it.abs().max(most)));
        assert!(gap <= tolerance * size, "column {k} is off by {gap:e} of {size:e}");
    }
}
