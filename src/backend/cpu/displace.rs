use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::deposit::Shareable;
use super::fault::fault_in;
use super::packed::unpacked;
use super::store::optional_tasks;
use super::{Float, Mirror, Store, TASK};
use crate::backend::kernels::rows::{Unknowns, flow_part};
use crate::backend::kernels::{Displace, Reach};
use crate::case::Model;
use crate::physics::gas::Primitive;

impl Mirror for Displace {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        let [base, sizes] = [self.base.unknowns, self.base.sizes].map(|field| store.read::<Unknowns<R>>(field));
        let (base, sizes, direction, tiny) = (&*base, &*sizes, &*store.read_any::<f32>(self.direction), R::of(1e-30));
        let (probe, share) = match self.reach {
            Reach::Probe { largest, step } => (true, R::of(step) / store.read::<R>(largest)[0].max(tiny)),
            Reach::Trial { share } => (false, store.read::<R>(share)[0]),
        };
        let kernel = |cell: usize| -> Unknowns<R> {
            let (base, sizes) = (base[cell], sizes[cell]);
            let mut along = unpacked::<R>(self.base.packing, direction, cell).map(|change| change * share);
            if !probe {
                let (most, rise) = (R::of(Self::MOST_CHANGE), R::of(Self::MOST_RISE));
                let slowed = most / flow_part(along).velocity.length().max(most);
                // k stays positive, while ν̃ may pass through zero.
                let own = if self.flow.model == Model::Sst { base[5].abs() / sizes[5] } else { R::ONE };
                along = std::array::from_fn(|i| match i {
                    0 | 4 => along[i].max(-most).min(R::ONE),
                    5 => along[i].max(R::of(-Self::MOST_FALL) * own).min(rise),
                    6 => along[i].max(R::of(-Self::MOST_FALL)).min(rise),
                    _ => along[i] * slowed,
                });
            }
            std::array::from_fn(|i| base[i] + along[i] * sizes[i])
        };

        let mut faults = store.write::<u32>(self.faults);
        let fault_word = &u32::shared(&mut faults)[0];
        let mut turbulence = store.write_any::<[R; 2]>(self.flow.turbulence);
        let turbulence = optional_tasks(turbulence.as_deref_mut(), self.flow.cells);
        let states = &mut store.write::<Primitive<R>>(self.flow.state)[..self.flow.cells];
        states.par_chunks_mut(TASK).zip(turbulence).enumerate().for_each(|(task, (states, mut turbulence))| {
            for (i, state) in states.iter_mut().enumerate() {
                let next = kernel(task * TASK + i);
                if !probe && let Some(fault) = fault_in(flow_part(next).map(R::cast)) {
                    fault_word.fetch_max(fault.word(self.flow.first_cell + task * TASK + i), Relaxed);
                    continue;
                }
                *state = flow_part(next);
                turbulence.iter_mut().for_each(|turbulence| turbulence[i] = [next[5], next[6]]);
            }
        });
    }
}
