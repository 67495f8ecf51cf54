use super::amounts::change_in_amounts;
use super::closure::Closure;
use super::collect::{Outflow, clear_outflow};
use super::lanes::{InLanes, Lanes, consecutive, gather, picks};
use super::store::{entries, fill_lanes};
use super::{Float, Mirror, Store};
use crate::backend::kernels::CollectResidual;
use crate::backend::kernels::rows::{Unknowns, equations_of, unknowns_of};

impl Mirror for CollectResidual {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        store.instructions.run::<R, R>(self, store);
        clear_outflow(store, self.net);
    }
}

impl InLanes for CollectResidual {
    fn run_in<R: Lanes, N: Lanes>(&self, store: &Store) {
        Closure::<R>::with(store, self.flow, |closure| {
            Outflow::with(store, self.net, self.sides, |outflow| self.collect(store, closure, outflow));
        });
    }
}

impl CollectResidual {
    fn collect<R: Lanes>(&self, store: &Store, closure: Closure<R>, outflow: &Outflow<R>) {
        let side_offsets = &*store.read::<u32>(self.sides.table.offsets);
        let side_faces = &*store.read::<u32>(self.sides.faces);
        // A side's number is also the place of its half of the face's exchange.
        let exchanges = &*store.read_any::<[R::Scalar; 2]>(self.exchanges);
        let distances = &*store.read_any::<R::Scalar>(self.distances);
        let inverse_volumes = &*store.read::<R::Scalar>(self.inverse_volumes);
        let sources = &*store.read_any::<Unknowns<R::Scalar>>(self.flow.sources);
        let last = &*store.read_any::<Unknowns<R::Scalar>>(self.past.map(|past| past.last));
        let before_last = &*store.read_any::<Unknowns<R::Scalar>>(self.past.map(|past| past.before_last));
        let time_weights = &*store.read_any::<R::Scalar>(self.past.map(|past| past.weights));
        fill_lanes::<R, Unknowns<R::Scalar>, _>(
            &mut store.write(self.residual),
            #[inline(always)]
            |first| {
                let cells = &consecutive::<R>(first, self.flow.cells);
                let (own, inverse_volume) = (closure.points(cells), gather::<R, _, R>(inverse_volumes, cells));
                let mut turbulence = [R::ZERO; 2];
                if !exchanges.is_empty() {
                    for entry in entries(side_offsets, first) {
                        let sides = &side_faces[entry..entry + R::COUNT];
                        let exchange: [R; 2] = gather::<R, _, _>(exchanges, &picks::<R>(|lane| sides[lane] as usize));
                        turbulence = [turbulence[0] + exchange[0], turbulence[1] + exchange[1]];
                    }
                    let made = closure.turbulence_sources(&own, gather::<R, _, _>(distances, cells));
                    turbulence = [turbulence[0] - made[0] / inverse_volume, turbulence[1] - made[1] / inverse_volume];
                }
                let mut residual =
                    equations_of(outflow.in_frame(&self.flow, sources, cells, own.state, inverse_volume), turbulence);
                if !last.is_empty() {
                    let now = unknowns_of(own.state, own.turbulence);
                    let near = change_in_amounts(closure.gas, now, gather::<R, _, _>(last, cells));
                    let far = change_in_amounts(closure.gas, now, gather::<R, _, _>(before_last, cells));
                    for (i, residual) in residual.iter_mut().enumerate() {
                        let fall = R::splat(time_weights[0]) * near[i] + R::splat(time_weights[1]) * far[i];
                        *residual = *residual - fall / inverse_volume;
                    }
                }
                if !sources.is_empty() {
                    let sources = gather::<R, _, Unknowns<R>>(sources, cells);
                    (residual[5], residual[6]) = (residual[5] - sources[5], residual[6] - sources[6]);
                }
                residual
            },
        );
    }
}
