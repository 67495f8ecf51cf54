use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::Store;
use super::collect::Outflow;
use super::deposit::Shareable;
use super::fault::fault_in;
use super::lanes::{Lanes, consecutive, gather, scatter};
use crate::backend::kernels::rows::{Clock, Unknowns};
use crate::backend::kernels::{Flow, Stage};
use crate::math::Real;
use crate::physics::gas::{Gas, Primitive, add, advanced, conserved, times};

/// A stage, with the fields that it reads.
pub(super) struct Stepper<'a, R: Lanes> {
    flow: Flow,
    stage: Stage,
    step: R::Scalar,
    pace: &'a [R::Scalar],
    inverse_volumes: &'a [R::Scalar],
    start: &'a [Primitive<R::Scalar>],
    sources: &'a [Unknowns<R::Scalar>],
    fault_word: &'a AtomicU32,
}

impl<R: Lanes> Stepper<'_, R> {
    pub fn with(store: &Store, flow: Flow, stage: Stage, work: impl FnOnce(&Stepper<R>)) {
        work(&Stepper {
            flow,
            stage,
            step: store.read::<Clock<R::Scalar>>(stage.clock)[0].step,
            pace: &store.read(stage.pace),
            inverse_volumes: &store.read(stage.inverse_volumes),
            start: &store.read_any(stage.start),
            sources: &store.read_any(flow.sources),
            fault_word: &u32::shared(&mut store.write(stage.faults))[stage.index],
        });
    }

    /// For the cells from `first` on.
    pub fn after_stage(
        &self,
        outflow: &Outflow<R>,
        first: usize,
        states: &[Primitive<R::Scalar>],
        next: &mut [Primitive<R::Scalar>],
    ) {
        if self.step <= Real::ZERO {
            return next.copy_from_slice(states);
        }
        R::enter(
            #[inline(always)]
            || {
                let (gas, factor) = (Gas::new(self.flow.gamma), -R::of(self.stage.weight) * R::splat(self.step));
                for at in (0..states.len()).step_by(R::COUNT) {
                    let cells = &consecutive::<R>(first + at, first + states.len());
                    let state: Primitive<R> = gather::<R, _, _>(states, &consecutive::<R>(at, states.len()));
                    let outflow = outflow.in_frame(
                        &self.flow,
                        self.sources,
                        cells,
                        state,
                        gather::<R, _, _>(self.inverse_volumes, cells),
                    );
                    let mut change = times(outflow, factor * gather::<R, _, R>(self.pace, cells));
                    if !self.start.is_empty() {
                        let start = conserved(gas, gather::<R, _, _>(self.start, cells));
                        let back = add(start, times(conserved(gas, state), -R::ONE));
                        change = add(change, times(back, R::of(self.stage.keep)));
                    }
                    scatter::<R, _, _>(next, at, advanced(gas, state, change));
                }
            },
        );
        for (cell, (next, state)) in (self.flow.first_cell + first..).zip(next.iter_mut().zip(states)) {
            if let Some(fault) = fault_in(next.map(Lanes::cast)) {
                *next = *state;
                self.fault_word.fetch_max(fault.word(cell), Relaxed);
            }
        }
    }
}
