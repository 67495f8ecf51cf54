use rayon::prelude::*;

use super::{Float, Mirror, Store};
use crate::backend::gpu::WORKGROUP;
use crate::backend::kernels::{Reduce, Term};

fn magnitude<R: Float>(value: R) -> R {
    if value.into().is_nan() { R::of(f64::INFINITY) } else { value.abs() }
}

impl Mirror for Reduce {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        let values = &*store.read::<R>(self.values);
        match self.term {
            Term::Value => self.reduce(store, |at| values[at]),
            Term::Magnitude => self.reduce(store, |at| magnitude(values[at])),
            Term::Product(other) => {
                let other = &*store.read::<R>(other);
                self.reduce(store, |at| values[at] * other[at]);
            }
        }
    }
}

impl Reduce {
    /// In the shader's order, so that the two round alike, unless a GPU fuses a product with its sum.
    fn reduce<R: Float>(&self, store: &Store, term: impl Fn(usize) -> R + Sync) {
        let (rows, columns) = (self.values.rows, self.values.row.width());
        let combined = |a: R, b: R, column: usize| if column < self.summed { a + b } else { a.max(b) };
        let results = &mut store.write::<R>(self.results)[self.first_result * columns..];
        results.par_chunks_mut(columns).zip(0..rows.div_ceil(self.chunk)).for_each(|(result, chunk)| {
            let mut partial = vec![R::ZERO; WORKGROUP * columns];
            for (place, row) in (chunk * self.chunk..rows).take(self.chunk).enumerate() {
                for (column, own) in partial[place % WORKGROUP * columns..][..columns].iter_mut().enumerate() {
                    *own = combined(*own, term(row * columns + column), column);
                }
            }
            for half in (0..WORKGROUP.ilog2()).rev().map(|level| columns << level) {
                for lane in (0..half).step_by(columns) {
                    for (column, at) in (lane..lane + columns).enumerate() {
                        partial[at] = combined(partial[at], partial[at + half], column);
                    }
                }
            }
            result.copy_from_slice(&partial[..columns]);
        });
    }
}
