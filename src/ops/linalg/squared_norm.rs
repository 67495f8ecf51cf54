//! Each workgroup's part of the squared norm of a vector.

use rayon::prelude::*;

use crate::backend::cpu::{Float, Store};
use crate::backend::{Description, Field, Kernel, WORKGROUP};

/// A row costs little here, so a task has many.
pub(super) const GROUPS_IN_TASK: usize = 32;

/// A dot product in several sums at once, which the compiler can keep in SIMD registers.
#[inline(always)]
pub(super) fn product<R: Float>(a: &[f32], b: &[f32]) -> R {
    let term = |a: f32, b: f32| R::of(a.into()) * R::of(b.into());
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [R::ZERO; 16];
    for (a, b) in a.iter().zip(b) {
        for (i, sum) in sums.iter_mut().enumerate() {
            *sum = *sum + term(a[i], b[i]);
        }
    }
    let rest = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b));
    sums.into_iter().chain(rest).fold(R::ZERO, R::add)
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SquaredNorm {
    pub vector: Field,
    pub squares: Field,
}

impl Kernel for SquaredNorm {
    fn describe(&self) -> Description {
        Description::by_workgroups("squared_norm", self.vector, wgsl!("ops/linalg/squared_norm"))
            .reads("vector", self.vector)
            .writes("squares", self.squares)
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        let (group, instructions) = (WORKGROUP * self.vector.row.width(), store.instructions);
        let (vector, squares) = (&*store.read::<f32>(self.vector), &mut *store.write::<R>(self.squares));
        let groups = squares.par_iter_mut().zip(vector.par_chunks(group));
        groups.with_min_len(GROUPS_IN_TASK).for_each(|(square, vector)| {
            *square = instructions.enter(
                #[inline(always)]
                || product(vector, vector),
            );
        });
    }
}
