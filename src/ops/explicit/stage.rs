//! One stage of a strong-stability-preserving (SSP) Runge-Kutta scheme, in Shu-Osher form:
//!
//! ```text
//! U ← U + keep (U₀ − U) − weight (Δt / V) R(U)
//! ```
//!
//! U₀ is the state at the start of the step. `solver/explicit/runge_kutta.rs` has the coefficients and their source.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::backend::cpu::Store;
use crate::backend::cpu::lanes::{Lanes, Rows, consecutive, load_lanes, store_lanes};
use crate::backend::{Access, Description, Field};
use crate::math::{Real, Row, Vec3};
use crate::ops::fault::fault_in;
use crate::ops::flow::Flow;
use crate::ops::residual::gather::Outflow;
use crate::ops::residual::scatter::Shareable;
use crate::ops::rows::Clock;
use crate::physics::gas::{Primitive, add, advanced, conserved, times};

/// One Runge-Kutta stage. Δt / V is the clock's step times `dt_over_volume`. A cell whose new state would be unphysical
/// keeps the old one and reports a fault.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stage {
    pub clock: Field,
    /// One over the volume, or the local time step per volume at a CFL number of 1.
    pub dt_over_volume: Field,
    pub inverse_volumes: Field,
    /// U₀. The first stage has none.
    pub start: Option<Field>,
    pub keep: f64,
    pub weight: f64,
    /// Which of the fault words it reports to.
    pub index: usize,
    pub faults: Field,
}

impl Description {
    /// Defines `after_stage(cell, state, dt_over_volume)`, from an `outflow_in_frame`.
    pub fn stage(self, flow: Flow, stage: Stage) -> Self {
        self.with_source(wgsl!("ops/explicit/stage"))
            .reads("clock", stage.clock)
            .reads("dt_over_volume", stage.dt_over_volume)
            .may_bind("inverse_volumes", flow.frame.and(Some(stage.inverse_volumes)), Row::Scalar, Access::Read)
            .may_bind("start", stage.start, Row::of::<Primitive>(), Access::Read)
            .finds_faults(stage.faults)
            .real("keep", stage.keep)
            .real("weight", stage.weight)
            .count("stage", stage.index)
    }
}

/// A stage, with the fields that it reads.
pub struct Stepper<'a, R: Lanes> {
    flow: Flow,
    stage: Stage,
    step: R::Scalar,
    dt_over_volume: &'a [R::Scalar],
    inverse_volumes: &'a [R::Scalar],
    start: &'a [Primitive<R::Scalar>],
    angular_velocities: &'a [Vec3<R::Scalar>],
    sources: Rows<'a, R::Scalar>,
    fault_word: &'a AtomicU32,
}

impl<R: Lanes> Stepper<'_, R> {
    pub fn with(store: &Store, flow: Flow, stage: Stage, work: impl FnOnce(&Stepper<R>)) {
        work(&Stepper {
            flow,
            stage,
            step: store.read::<Clock<R::Scalar>>(stage.clock)[0].step,
            dt_over_volume: &store.read(stage.dt_over_volume),
            inverse_volumes: &store.read(stage.inverse_volumes),
            start: &store.read_any(stage.start),
            angular_velocities: &store.read_any(flow.angular_velocities()),
            sources: store.read_leading(flow.sources).rows(),
            fault_word: &u32::shared(&mut store.write(stage.faults))[stage.index],
        });
    }

    /// Sets `next` to the states after the stage, for the cells from `first` on.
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
                let (gas, factor) = (self.flow.gas.cast::<R>(), -R::of(self.stage.weight) * R::splat(self.step));
                for at in (0..states.len()).step_by(R::COUNT) {
                    let cells = &consecutive::<R>(first + at, first + states.len());
                    let state: Primitive<R> = load_lanes::<R, _, _>(states, &consecutive::<R>(at, states.len()));
                    let outflow = outflow.in_frame(
                        self.angular_velocities,
                        self.sources,
                        cells,
                        state,
                        load_lanes::<R, _, _>(self.inverse_volumes, cells),
                    );
                    let mut change = times(outflow, factor * load_lanes::<R, _, R>(self.dt_over_volume, cells));
                    if !self.start.is_empty() {
                        let start = conserved(gas, load_lanes::<R, _, _>(self.start, cells));
                        let to_start = add(start, times(conserved(gas, state), -R::ONE));
                        change = add(change, times(to_start, R::of(self.stage.keep)));
                    }
                    store_lanes::<R, _, _>(next, at, advanced(gas, state, change));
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
