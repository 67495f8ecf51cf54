//! Completes each cell's residual: R = Σ F·n A − V S, where S holds the Coriolis term, the turbulence model's sources
//! and the case's own. Dual time stepping adds V ∂U/∂t, by a backward difference (BDF2).

use super::gather::{Outflow, clear_outflow};
use super::scatter::FluxSums;
use crate::backend::cpu::lanes::{InLanes, Lanes, consecutive, load_lanes};
use crate::backend::cpu::{Float, Store};
use crate::backend::{Access, Description, Field, Kernel};
use crate::math::Row;
use crate::ops::flow::{EarlierStates, Flow, FlowView};
use crate::ops::tables::{Faces, Sides, entries};
use crate::physics::point::{ScalarFluxes, Surroundings};
use crate::physics::pseudo_time::conserved_change;
use crate::physics::unknowns::{FLOW_UNKNOWNS, SCALARS, UNKNOWNS, Unknowns, equations_of, unknowns_of};

/// Each cell's residual in every equation: its net outflow, less its sources.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GatherResidual {
    pub flow: Flow,
    pub faces: Faces,
    pub sides: Sides,
    pub net: FluxSums,
    pub scalar_fluxes: Option<Field>,
    pub surroundings: Option<Field>,
    pub inverse_volumes: Field,
    /// Present in dual time stepping.
    pub past: Option<EarlierStates>,
    pub residual: Field,
}

impl Kernel for GatherResidual {
    fn describe(&self) -> Description {
        Description::new("gather_residual", self.flow.cells, wgsl!("ops/residual/gather_residual"))
            .closure(self.flow)
            .sides(self.sides)
            .gathers(self.flow, self.net, true)
            .may_bind("scalar_fluxes", self.scalar_fluxes, Row::of::<ScalarFluxes>(), Access::Read)
            .may_bind("surroundings", self.surroundings, Row::of::<Surroundings>(), Access::Read)
            .reads("inverse_volumes", self.inverse_volumes)
            .may_bind("last", self.past.map(|past| past.last), Row::of::<Unknowns>(), Access::Read)
            .may_bind("before_last", self.past.map(|past| past.before_last), Row::of::<Unknowns>(), Access::Read)
            .may_bind("time_weights", self.past.map(|past| past.weights), Row::Scalar, Access::Read)
            .writes("residual", self.residual)
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        store.instructions.run::<R, R>(self, store);
        clear_outflow(store, self.net);
    }
}

impl InLanes for GatherResidual {
    fn run_in<R: Lanes, N: Lanes>(&self, store: &Store) {
        FlowView::<R>::with(store, self.flow, |view| {
            Outflow::with(store, self.net, self.sides, |outflow| self.gather(store, view, outflow));
        });
    }
}

impl GatherResidual {
    fn gather<R: Lanes>(&self, store: &Store, view: FlowView<R>, outflow: &Outflow<R>) {
        let side_offsets = &*store.read::<u32>(self.sides.table.offsets);
        let side_faces = &*store.read::<u32>(self.sides.faces);
        let inverse_volumes = &*store.read::<R::Scalar>(self.inverse_volumes);
        let pasts = [self.past.map(|past| past.last), self.past.map(|past| past.before_last)];
        let fields = [self.scalar_fluxes, self.surroundings, self.flow.sources, pasts[0], pasts[1]];
        let fields = fields.map(|field| store.read_leading::<R::Scalar>(field));
        let [scalar_fluxes, surroundings, sources, last, before_last] = fields.each_ref().map(|field| field.rows());
        let angular_velocities = &*store.read_any(self.flow.angular_velocities());
        let count = view.model.properties().variables.len();
        let time_weights = &*store.read_any::<R::Scalar>(self.past.map(|past| past.weights));
        store.write_leading(self.residual).rows().fill_lanes::<R, _>(
            #[inline(always)]
            |first| {
                let cells = &consecutive::<R>(first, self.flow.cells);
                let (own, inverse_volume) = (view.points(cells), load_lanes::<R, _, R>(inverse_volumes, cells));
                let mut of_scalars = [R::ZERO; SCALARS];
                if !scalar_fluxes.is_absent() {
                    for entry in entries(side_offsets, first) {
                        let sides = &side_faces[entry..entry + R::COUNT];
                        for (i, sum) in of_scalars.iter_mut().enumerate().take(count) {
                            let of_side = |side: usize| scalar_fluxes.row(side / 2)[2 * i + side % 2];
                            *sum = *sum + R::from_fn(|lane| of_side(sides[lane] as usize));
                        }
                    }
                    let sources = view.scalar_sources(&own, surroundings.load::<R, _>(cells));
                    for (sum, source) in of_scalars.iter_mut().zip(sources) {
                        *sum = *sum - source / inverse_volume;
                    }
                }
                let mut residual = equations_of(
                    outflow.in_frame(angular_velocities, sources, cells, own.state, inverse_volume),
                    of_scalars,
                );
                if !last.is_absent() {
                    let now = unknowns_of(own.state, own.scalars);
                    // These are the earlier states less the present one, so their weighted sum is minus dU/dt.
                    let near = conserved_change(view.gas, now, last.load::<R, _>(cells));
                    let far = conserved_change(view.gas, now, before_last.load::<R, _>(cells));
                    for (i, residual) in residual.iter_mut().enumerate() {
                        let decrease = R::splat(time_weights[0]) * near[i] + R::splat(time_weights[1]) * far[i];
                        *residual = *residual - decrease / inverse_volume;
                    }
                }
                if !sources.is_absent() {
                    let sources = sources.load::<R, Unknowns<R>>(cells);
                    for i in FLOW_UNKNOWNS..UNKNOWNS {
                        residual[i] = residual[i] - sources[i];
                    }
                }
                residual
            },
        );
    }
}
