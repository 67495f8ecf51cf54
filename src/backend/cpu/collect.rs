//! Each cell's net outflow, from wherever the face loop left it.

use rayon::prelude::*;

use super::Store;
use super::lanes::{Lanes, Picks, gather, gather_by};
use super::store::{entries, sign_of};
use crate::backend::kernels::rows::Unknowns;
use crate::backend::kernels::{Flow, Net, Sides};
use crate::math::{Real, Vec3};
use crate::physics::frame::with_turning;
use crate::physics::gas::{Conserved, Primitive, add, times};

pub(super) enum Outflow<'a, R: Lanes> {
    Stored {
        offsets: &'a [u32],
        side_faces: &'a [u32],
        fluxes: &'a [Conserved<R::Scalar>],
    },
    /// The fluxes of a patch's faces from `first` on, and those of all faces from `first_outer` on.
    Patch {
        offsets: &'a [u32],
        side_faces: &'a [u32],
        first: usize,
        fluxes: &'a [Conserved<R::Scalar>],
        first_outer: usize,
        outer_fluxes: &'a [Conserved<R::Scalar>],
    },
    Summed {
        sums: &'a [Conserved<R::Scalar>],
    },
    FixedPoint {
        sums: &'a [[i64; 5]],
        exponents: &'a [u32],
    },
}

impl<R: Lanes> Outflow<'_, R> {
    pub fn with(store: &Store, net: Net, sides: Sides, work: impl FnOnce(&Outflow<R>)) {
        let (offsets, side_faces) = (&store.read(sides.table.offsets), &store.read(sides.faces));
        let (values, exponents) = match net {
            Net::Stored { fluxes: values } | Net::Summed { sums: values } | Net::Fused { sums: values, .. } => {
                (store.read::<u8>(values), None)
            }
            Net::FixedPoint { sums, exponents, .. } => (store.read(sums), Some(exponents)),
        };
        let exponents = &store.read_any(exponents);
        work(&match net {
            Net::Stored { .. } => Outflow::Stored { offsets, side_faces, fluxes: bytemuck::cast_slice(&values) },
            Net::Summed { .. } | Net::Fused { .. } => Outflow::Summed { sums: bytemuck::cast_slice(&values) },
            Net::FixedPoint { .. } => Outflow::FixedPoint { sums: bytemuck::cast_slice(&values), exponents },
        });
    }

    /// Of consecutive cells, with what a turning frame adds, and less the `sources` if there are any.
    #[inline(always)]
    pub fn in_frame(
        &self,
        flow: &Flow,
        sources: &[Unknowns<R::Scalar>],
        cells: &Picks,
        state: Primitive<R>,
        inverse_volume: R,
    ) -> Conserved<R> {
        let mut outflow = self.of(cells);
        if let Some(frame) = flow.frame {
            outflow = with_turning(outflow, state.velocity * state.density, frame.spin.map(R::of), inverse_volume);
        }
        if !sources.is_empty() {
            let [mass, x, y, z, energy, _, _] = gather::<R, _, Unknowns<R>>(sources, cells);
            outflow = add(outflow, times(Conserved { mass, momentum: Vec3::new(x, y, z), energy }, -R::ONE));
        }
        outflow
    }

    #[inline(always)]
    pub fn of(&self, cells: &Picks) -> Conserved<R> {
        match *self {
            Self::Stored { offsets, side_faces, fluxes } => gathered(offsets, side_faces, cells, |face| &fluxes[face]),
            Self::Patch { offsets, side_faces, first, fluxes, first_outer, outer_fluxes } => gathered(
                offsets,
                side_faces,
                cells,
                #[inline(always)]
                |face| if face < first_outer { &fluxes[face - first] } else { &outer_fluxes[face - first_outer] },
            ),
            Self::Summed { sums } => gather::<R, _, _>(sums, cells),
            Self::FixedPoint { sums, exponents } => {
                let unit = R::from_fn(|lane| Real::of(f32::from_bits((254 - exponents[cells[lane]]) << 23).into()));
                let columns: [R; 5] = std::array::from_fn(|i| R::from_fn(|lane| Real::of(sums[cells[lane]][i] as f64)));
                times(bytemuck::must_cast(columns), unit)
            }
        }
    }
}

#[inline(always)]
fn gathered<'a, R: Lanes>(
    offsets: &[u32],
    side_faces: &[u32],
    cells: &Picks,
    flux_at: impl Fn(usize) -> &'a Conserved<R::Scalar>,
) -> Conserved<R> {
    let mut net = Conserved::default();
    for entry in entries(offsets, cells[0]) {
        let sides = &side_faces[entry..entry + R::COUNT];
        let flux = gather_by::<R, _, _>(
            #[inline(always)]
            |lane| flux_at(sides[lane] as usize / 2),
        );
        net = add(net, times(flux, sign_of(|lane| sides[lane] as usize)));
    }
    net
}

pub(super) fn clear_outflow(store: &Store, net: Net) {
    if let Net::Summed { sums } | Net::FixedPoint { sums, .. } = net {
        store.write::<u8>(sums).par_chunks_mut(1 << 18).for_each(|bytes| bytes.fill(0));
    }
}
