use rayon::prelude::*;

use super::{Float, Mirror, Store, TASK};
use crate::backend::kernels::{EdgeTable, LayeredViscosity};

impl Mirror for LayeredViscosity {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        let (levels, EdgeTable { leading, surplus, edges, weights }) = (self.levels, self.table);
        let surplus = &*store.read_any::<[u32; 2]>(surplus);
        let edges = &*store.read::<u32>(edges);
        let weights = &*store.read::<[R; 2]>(weights);
        let factors = &*store.read::<R>(self.factors);
        let normal = &*store.read::<R>(self.normal_velocity);
        let tangential = &*store.read::<R>(self.tangential_velocity);
        let cap = R::of(self.cap.unwrap_or(f64::INFINITY));
        let viscosity = &mut *store.write::<R>(self.viscosity);
        let columns = viscosity.par_chunks_mut(levels).enumerate().with_min_len(TASK.div_ceil(levels));
        // The levels are the inner loop here, so that it vectorises. Each adds its edges in the shader's order.
        let scratch = || [vec![R::ZERO; levels], vec![R::ZERO; levels]];
        columns.for_each_init(scratch, |[tension, shear], (cell, column)| {
            tension.fill(R::ZERO);
            shear.fill(R::ZERO);
            let [first, end] = surplus.get(cell).copied().unwrap_or_default();
            for entry in (cell * leading..(cell + 1) * leading).chain(first as usize..end as usize) {
                let ([a, b], start) = (weights[entry], edges[entry] as usize * levels);
                let velocities = normal[start..][..levels].iter().zip(&tangential[start..][..levels]);
                for ((tension, shear), (&u, &v)) in tension.iter_mut().zip(shear.iter_mut()).zip(velocities) {
                    *tension = *tension + a * u - b * v;
                    *shear = *shear + b * u + a * v;
                }
            }
            let factor = factors[cell];
            for (viscosity, (&tension, &shear)) in column.iter_mut().zip(tension.iter().zip(shear.iter())) {
                let uncapped = factor * (tension * tension + shear * shear).sqrt();
                *viscosity = if uncapped > cap { cap } else { uncapped };
            }
        });
    }
}
