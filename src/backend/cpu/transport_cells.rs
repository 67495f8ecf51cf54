use super::closure::{Closure, alignment, change_between};
use super::store::{across, entries, fill};
use super::{Float, Mirror, Store};
use crate::backend::kernels::rows::{Arms, Given};
use crate::backend::kernels::{BoundaryKind, TransportCells};
use crate::case::Model;
use crate::math::Vec3;
use crate::physics::turbulence::sst::sst_blends;
use crate::physics::turbulence::subgrid::{smagorinsky_rate, wale_rate};
use crate::physics::viscous::{Slopes, viscosity, vorticity};

impl Mirror for TransportCells {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        let side_offsets = &*store.read::<u32>(self.sides.table.offsets);
        let side_faces = &*store.read::<u32>(self.sides.faces);
        let face_cells = &*store.read::<[u32; 2]>(self.faces.cells);
        let face_arms = &*store.read::<Arms<N>>(self.faces.arms);
        let normals = &*store.read::<Vec3<R>>(self.faces.normals);
        let kinds = &*store.read::<u32>(self.conditions.kinds);
        let given = &*store.read::<Given<R>>(self.conditions.given);
        let weights = &*store.read::<Vec3<R>>(self.weights);
        let shocks = &*store.read_any::<R>(self.flow.shocks);
        let distances = &*store.read_any::<R>(self.distances);
        Closure::<R>::with(store, self.flow, |closure| {
            fill(&mut store.write(self.results)[..self.flow.cells], |cell| {
                let mut own = closure.point(cell);
                let mut slopes = Slopes::<R>::default();
                for entry in entries(side_offsets, cell) {
                    let side = side_faces[entry] as usize;
                    let face = side / 2;
                    let change = match face.checked_sub(self.faces.first_boundary()) {
                        None => change_between(&own, &closure.point(across(face_cells[face], side))),
                        Some(index) => {
                            let (kind, arm) =
                                (BoundaryKind::ALL[kinds[index] as usize], face_arms[face].left.map(N::cast));
                            change_between(
                                &own,
                                &closure.boundary_point(kind, &own, given[index], arm, normals[face].unit()),
                            )
                        }
                    };
                    slopes.velocity = slopes.velocity + change.velocity.outer(weights[entry]);
                    slopes.scalars = slopes.scalars + change.scalars.outer(weights[entry]);
                }

                // In a strong shock, the correction for skewness could draw heat out of a cold cell.
                let kept = R::ONE - shocks.get(cell).copied().unwrap_or_default();
                let slopes = Slopes { velocity: slopes.velocity.scaled(kept), scalars: slopes.scalars.scaled(kept) };
                own.transport.slopes = slopes;
                own.transport.viscosity = viscosity(closure.fluid, own.state.pressure / own.state.density);
                if closure.model == Model::Sa {
                    own.transport.blend = own.turbulence[0];
                }
                if closure.model == Model::Sst {
                    let ([k, omega], nu) = (own.turbulence, own.transport.viscosity / own.state.density);
                    let [f1, f2] = sst_blends(
                        k,
                        omega,
                        alignment(&own.transport),
                        nu,
                        distances[cell],
                        R::of(self.least_cross_diffusion),
                    );
                    (own.transport.blend, own.transport.shear) = (f1, f2 * vorticity(slopes));
                }
                if closure.model.is_large_eddy() {
                    let rate = if closure.model == Model::Wale { wale_rate } else { smagorinsky_rate };
                    own.transport.shear = distances[cell] * distances[cell] * rate(slopes.velocity);
                }
                own.transport.eddy = closure.eddy_viscosity(&own);
                own.transport
            });
        });
    }
}
