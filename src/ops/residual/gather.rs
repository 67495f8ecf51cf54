//! Gathers each cell's net outflow Σ F·n A, from the face fluxes or from the sums that the faces scattered. There is a
//! shader in `gather/` for each form of [`FluxSums`].

use rayon::prelude::*;

use super::scatter::FluxSums;
use crate::backend::cpu::Store;
use crate::backend::cpu::lanes::{Lanes, Picks, Rows, load_lanes, load_lanes_by};
use crate::backend::{Access, Description};
use crate::math::{Real, Row, Vec3};
use crate::ops::flow::Flow;
use crate::ops::tables::{Sides, entries, sign_of};
use crate::physics::frame::with_coriolis;
use crate::physics::gas::{Conserved, Primitive, add, times};
use crate::physics::unknowns::{Unknowns, flux_part};

impl Description {
    /// Defines `outflow_in_frame(cell, state)` and `clear_outflow(cell)`. The caller binds the inverse volumes, and the
    /// sides if fluxes are stored.
    pub fn gathers(self, flow: Flow, net: FluxSums, clears: bool) -> Self {
        self.in_frame(flow).net_outflow(net, clears)
    }

    /// Defines `outflow_in_frame(cell, state)`, from a `net_outflow(cell)`.
    pub fn in_frame(self, flow: Flow) -> Self {
        self.angular_velocities(flow)
            .may_bind("sources", flow.sources, Row::of::<Unknowns>(), Access::Read)
            .with_source(wgsl!("ops/residual/gather/in_frame"))
    }

    /// Defines `net_outflow(cell)` and `clear_outflow(cell)`. If `clears`, the latter zeroes scattered sums for the
    /// next evaluation.
    pub fn net_outflow(self, net: FluxSums, clears: bool) -> Self {
        let access = if clears { Access::Update } else { Access::Read };
        let described = match net {
            FluxSums::Stored { fluxes } => {
                self.with_source(wgsl!("ops/residual/gather/stored")).reads("fluxes", fluxes)
            }
            FluxSums::Fused { sums, .. } => self.with_source(wgsl!("ops/residual/gather/summed")).reads("sums", sums),
            FluxSums::Summed { sums } => {
                self.with_source(wgsl!("ops/residual/gather/summed")).binds("sums", sums, access)
            }
            FluxSums::FixedPoint { sums, exponents, .. } => self
                .with_source(wgsl!("ops/residual/gather/fixed_point"))
                .binds("sums", sums, access)
                .reads("exponents", exponents),
        };
        match net {
            FluxSums::Summed { .. } | FluxSums::FixedPoint { .. } if clears => {
                described.with_source(wgsl!("ops/residual/gather/clear"))
            }
            _ => described.defines("fn clear_outflow(cell: u32) {}".to_owned()),
        }
    }
}

/// The CPU's view of a [`FluxSums`].
pub enum Outflow<'a, R: Lanes> {
    Stored {
        offsets: &'a [u32],
        side_faces: &'a [u32],
        fluxes: &'a [Conserved<R::Scalar>],
    },
    /// The fluxes of a cell group's faces from `first` on, and those of all faces from `first_outer` on.
    CellGroup {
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
    pub fn with(store: &Store, net: FluxSums, sides: Sides, work: impl FnOnce(&Outflow<R>)) {
        let (offsets, side_faces) = (&store.read(sides.table.offsets), &store.read(sides.faces));
        let (values, exponents) = match net {
            FluxSums::Stored { fluxes: values }
            | FluxSums::Summed { sums: values }
            | FluxSums::Fused { sums: values, .. } => (store.read::<u8>(values), None),
            FluxSums::FixedPoint { sums, exponents, .. } => (store.read(sums), Some(exponents)),
        };
        let exponents = &store.read_any(exponents);
        work(&match net {
            FluxSums::Stored { .. } => Outflow::Stored { offsets, side_faces, fluxes: bytemuck::cast_slice(&values) },
            FluxSums::Summed { .. } | FluxSums::Fused { .. } => Outflow::Summed { sums: bytemuck::cast_slice(&values) },
            FluxSums::FixedPoint { .. } => Outflow::FixedPoint { sums: bytemuck::cast_slice(&values), exponents },
        });
    }

    /// The net outflow of consecutive cells, plus the Coriolis term of a rotating frame, less any `sources`.
    #[inline(always)]
    pub fn in_frame(
        &self,
        angular_velocities: &[Vec3<R::Scalar>],
        sources: Rows<R::Scalar>,
        cells: &Picks,
        state: Primitive<R>,
        inverse_volume: R,
    ) -> Conserved<R> {
        let mut outflow = self.of(cells);
        if !angular_velocities.is_empty() {
            let angular_velocity = load_lanes::<R, _, _>(angular_velocities, cells);
            outflow = with_coriolis(outflow, state.velocity * state.density, angular_velocity, inverse_volume);
        }
        if !sources.is_absent() {
            outflow = add(outflow, times(flux_part(sources.load::<R, Unknowns<R>>(cells)), -R::ONE));
        }
        outflow
    }

    /// The net outflow of consecutive cells.
    #[inline(always)]
    pub fn of(&self, cells: &Picks) -> Conserved<R> {
        match *self {
            Self::Stored { offsets, side_faces, fluxes } => gathered(offsets, side_faces, cells, |face| &fluxes[face]),
            Self::CellGroup { offsets, side_faces, first, fluxes, first_outer, outer_fluxes } => gathered(
                offsets,
                side_faces,
                cells,
                #[inline(always)]
                |face| if face < first_outer { &fluxes[face - first] } else { &outer_fluxes[face - first_outer] },
            ),
            Self::Summed { sums } => load_lanes::<R, _, _>(sums, cells),
            Self::FixedPoint { sums, exponents } => {
                // An f32 exponent has a bias of 127, so 254 − e is the exponent of the reciprocal.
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
        let flux = load_lanes_by::<R, _, _>(
            #[inline(always)]
            |lane| flux_at(sides[lane] as usize / 2),
        );
        net = add(net, times(flux, sign_of(|lane| sides[lane] as usize)));
    }
    net
}

/// Zeroes scattered sums for the next evaluation.
pub fn clear_outflow(store: &Store, net: FluxSums) {
    if let FluxSums::Summed { sums } | FluxSums::FixedPoint { sums, .. } = net {
        store.write::<u8>(sums).par_chunks_mut(1 << 18).for_each(|bytes| bytes.fill(0));
    }
}
