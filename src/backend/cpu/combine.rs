use rayon::prelude::*;

use super::{Float, Mirror, Store};
use crate::backend::gpu::WORKGROUP;
use crate::backend::kernels::{Combination, Combine};

/// A row costs little here, so a task has many.
const GROUPS_IN_TASK: usize = 32;

/// In several sums at once, which the compiler can keep in wide registers.
#[inline(always)]
fn product<R: Float>(a: &[f32], b: &[f32]) -> R {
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

impl Mirror for Combine {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        let s = store.read::<R>(self.numbers)[self.number];
        let (kept, factor) = match self.combination {
            Combination::Keep => (true, R::ZERO),
            Combination::Set => (false, s),
            Combination::Add => (true, s),
            Combination::Subtract => (true, -s),
            Combination::Normalise => (false, s.if_positive(R::ONE / s.sqrt(), R::ZERO)),
        };
        let (factor, group, instructions) =
            (factor.cast::<f32>(), WORKGROUP * self.result.row.width(), store.instructions);
        let vector = &*store.read_any::<f32>(self.vector);
        let against = &*store.read_any::<f32>(self.against);
        let results = &mut *store.write::<f32>(self.result);
        let groups = results.par_chunks_mut(group).enumerate().with_min_len(GROUPS_IN_TASK);
        let products = groups.map(|(index, results)| {
            let numbers = index * group..index * group + results.len();
            instructions.enter(
                #[inline(always)]
                || {
                    let pairs = results.iter_mut().zip(vector.get(numbers.clone()).unwrap_or_default());
                    for (result, &number) in pairs {
                        *result = if kept { *result } else { 0.0 } + factor * number;
                    }
                    if self.products.is_none() {
                        R::ZERO
                    } else {
                        product(results, against.get(numbers).unwrap_or(results))
                    }
                },
            )
        });
        let products: Vec<R> = products.collect();
        store.write_any(self.products).iter_mut().for_each(|field| field.copy_from_slice(&products));
    }
}
