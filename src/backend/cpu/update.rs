use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::collect::{Outflow, clear_outflow};
use super::deposit::Shareable;
use super::fault::fault_in;
use super::store::optional_tasks;
use super::{Float, Mirror, Store, TASK};
use crate::backend::kernels::Update;
use crate::backend::kernels::rows::Clock;
use crate::physics::gas::{Gas, Primitive, add, advanced, conserved, times};

impl Mirror for Update {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        let step = store.read::<Clock<R>>(self.clock)[0].step;
        if step > R::ZERO {
            Outflow::with(store, self.net, self.sides, |outflow| self.advance(store, outflow, step));
        }
        clear_outflow(store, self.net);
    }
}

impl Update {
    fn advance<R: Float>(&self, store: &Store, outflow: &Outflow<R>, step: R) {
        let gas = Gas::new(self.flow.gamma);
        let pace = &*store.read::<R>(self.pace);
        let inverse_volumes = &*store.read::<R>(self.inverse_volumes);
        let start = self.start.map(|field| store.read::<Primitive<R>>(field));
        let start = start.as_deref();
        let mut faults = store.write::<u32>(self.faults);
        let fault_word = &u32::shared(&mut faults)[self.stage];
        let mut saved = self.saved.map(|field| store.write::<Primitive<R>>(field));
        let saved = optional_tasks(saved.as_deref_mut(), self.flow.cells);
        let states = &mut store.write::<Primitive<R>>(self.flow.state)[..self.flow.cells];
        states.par_chunks_mut(TASK).zip(saved).enumerate().for_each(|(task, (states, saved))| {
            if let Some(saved) = saved {
                saved.copy_from_slice(states);
            }
            for (cell, state) in (task * TASK..).zip(states) {
                let mut change = times(
                    outflow.in_frame(&self.flow, cell, *state, inverse_volumes),
                    -R::of(self.weight) * step * pace[cell],
                );
                if let Some(start) = start {
                    let back = add(conserved(gas, start[cell]), times(conserved(gas, *state), -R::ONE));
                    change = add(change, times(back, R::of(self.keep)));
                }
                let next = advanced(gas, *state, change);
                match fault_in(next.map(R::cast)) {
                    None => *state = next,
                    Some(fault) => _ = fault_word.fetch_max(fault.word(self.flow.first_cell + cell), Relaxed),
                }
            }
        });
    }
}
