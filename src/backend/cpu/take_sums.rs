use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::deposit::Shareable;
use super::{Float, Mirror, Store, TASK};
use crate::backend::Element;
use crate::backend::kernels::{Fault, OVERFLOW_WORD, Sums, TakeSums};

impl Mirror for TakeSums {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        match self.sums.sums.element {
            Element::I64 => self.take(store, |sum: i64| R::of(sum as f64)),
            _ => self.take(store, |sum: R| sum),
        }
    }
}

impl TakeSums {
    fn take<R: Float, Sum: bytemuck::Pod + Default + Send>(&self, store: &Store, number_in: impl Fn(Sum) -> R + Sync) {
        let Sums { sums, exponents, factors, faults } = self.sums;
        let mut faults = store.write::<u32>(faults);
        let overflow = &u32::shared(&mut faults)[OVERFLOW_WORD];
        let (exponents, factors) = (&*store.read::<u32>(exponents), &*store.read::<R>(factors));
        let (mut sums, mut outflow) = (store.write::<Sum>(sums), store.write::<R>(self.outflow));
        let cells = (sums.par_chunks_mut(factors.len()), outflow.par_chunks_mut(factors.len()), exponents);
        cells.into_par_iter().enumerate().with_min_len(TASK).for_each(|(cell, (sums, outflow, &exponent))| {
            let unit = R::of(f32::from_bits((254 - exponent) << 23).into());
            (0..factors.len()).for_each(|k| outflow[k] = number_in(std::mem::take(&mut sums[k])) * unit / factors[k]);
            if !outflow.iter().fold(R::ZERO, |size, &value| size + value.abs()).into().is_finite() {
                overflow.fetch_max(Fault::FluxOverflow.word(cell), Relaxed);
            }
        });
    }
}
