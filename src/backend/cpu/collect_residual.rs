use std::array::from_fn;

use super::amounts::change_in_amounts;
use super::closure::Closure;
use super::collect::{Outflow, clear_outflow};
use super::store::{entries, fill};
use super::{Float, Mirror, Store};
use crate::backend::kernels::CollectResidual;
use crate::backend::kernels::rows::{Unknowns, equations_of, unknowns_of};

impl Mirror for CollectResidual {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        let side_offsets = &*store.read::<u32>(self.sides.table.offsets);
        let side_faces = &*store.read::<u32>(self.sides.faces);
        // A side's number is also the place of its half of the face's exchange.
        let exchanges = &*store.read_any::<[R; 2]>(self.exchanges);
        let distances = &*store.read_any::<R>(self.distances);
        let inverse_volumes = &*store.read::<R>(self.inverse_volumes);
        let sources = &*store.read_any::<Unknowns<R>>(self.sources);
        let last = &*store.read_any::<Unknowns<R>>(self.past.map(|past| past.last));
        let before_last = &*store.read_any::<Unknowns<R>>(self.past.map(|past| past.before_last));
        let time_weights = &*store.read_any::<R>(self.past.map(|past| past.weights));
        Closure::<R>::with(store, self.flow, |closure| {
            Outflow::with(store, self.net, self.sides, |outflow| {
                fill(&mut store.write::<Unknowns<R>>(self.residual), |cell| {
                    let mut turbulence = [R::ZERO; 2];
                    if !exchanges.is_empty() {
                        for exchange in entries(side_offsets, cell).map(|entry| exchanges[side_faces[entry] as usize]) {
                            turbulence = [turbulence[0] + exchange[0], turbulence[1] + exchange[1]];
                        }
                        let made = closure.turbulence_sources(&closure.point(cell), distances[cell]);
                        turbulence = [0, 1].map(|i| turbulence[i] - made[i] / inverse_volumes[cell]);
                    }
                    let state = closure.state[cell];
                    let mut residual =
                        equations_of(outflow.in_frame(&self.flow, cell, state, inverse_volumes), turbulence);
                    if !last.is_empty() {
                        let now = unknowns_of(state, closure.point(cell).turbulence);
                        let [near, far] =
                            [last, before_last].map(|past| change_in_amounts(closure.gas, now, past[cell]));
                        let fall = |i: usize| time_weights[0] * near[i] + time_weights[1] * far[i];
                        residual = from_fn(|i| residual[i] - fall(i) / inverse_volumes[cell]);
                    }
                    sources.get(cell).map_or(residual, |sources| from_fn(|i| residual[i] - sources[i]))
                });
            });
        });
        clear_outflow(store, self.net);
    }
}
