//! Gives a block's faces of a mixing plane their fluxes, from those of their pieces, balanced in each band.

use super::own_faces::OwnFaces;
use super::strips::Strips;
use crate::backend::cpu::{Float, Store};
use crate::backend::{Access, Description, Field, Kernel};
use crate::ops::rows::{FaceSample, StripPiece};
use crate::ops::tables::Lists;
use crate::physics::boundary::data::BoundaryData;
use crate::physics::gas::{Conserved, rotated_state};
use crate::physics::pitchwise::mixing::{StripFlux, balanced};
use crate::physics::unknowns::{SCALARS, UNKNOWNS, Unknowns, equations_of, flow_part, scalar_part, unknowns_of};

/// The first three fields are those of [`MixingFluxes`](super::mixing_fluxes::MixingFluxes), with its terms summed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BalanceMixing {
    pub exteriors: Field,
    pub fluxes: Field,
    pub sums: Field,
    pub strips: Strips,
    pub samples: Field,
    pub own: OwnFaces,
    pub parts: Lists,
    pub interface_fluxes: Field,
    /// Gets each face's exterior state, for the preconditioner.
    pub boundary_data: Field,
}

impl Kernel for BalanceMixing {
    fn describe(&self) -> Description {
        Description::new("balance_mixing", self.own.indices.rows, wgsl!("ops/interface/balance_mixing"))
            .pieces(self.strips)
            .mixing()
            .own_faces(self.own)
            .face_parts(self.parts)
            .reads("exteriors", self.exteriors)
            .reads("fluxes", self.fluxes)
            .reads("sums", self.sums)
            .reads("samples", self.samples)
            .writes("interface_fluxes", self.interface_fluxes)
            .binds("boundary_data", self.boundary_data, Access::Update)
            .one_row_each()
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        let (pieces, parts) = (store.read::<StripPiece<R>>(self.strips.pieces), store.read::<u32>(self.parts.items));
        let [fluxes, sums] = [self.fluxes, self.sums].map(|field| store.read::<StripFlux<R>>(field));
        let (exteriors, samples) =
            (store.read::<Unknowns<R>>(self.exteriors), store.read::<FaceSample<R>>(self.samples));
        let mut interface_fluxes = store.write::<Unknowns<R>>(self.interface_fluxes);
        let mut boundary_data = store.write::<BoundaryData<R>>(self.boundary_data);
        for (index, row, items) in self.own.with(store, self.parts) {
            let [mut whole, mut beyond] = [[R::ZERO; UNKNOWNS]; 2];
            for piece in parts[items].iter().map(|&piece| piece as usize) {
                let (StripPiece { basis, of_face, area_ratio, .. }, strip) =
                    (pieces[piece], piece / self.strips.length);
                let flux = balanced(fluxes[piece], [sums[strip], sums[strip ^ 1]], area_ratio);
                let scalars = scalar_part(exteriors[piece]);
                let carried: [R; SCALARS] =
                    std::array::from_fn(|i| flux.mass.min(R::ZERO) * (scalars[i] - samples[row].scalars[i]));
                let found = equations_of(Conserved { momentum: basis * flux.momentum, ..flux }, carried);
                let exterior = unknowns_of(rotated_state(flow_part(exteriors[piece]), basis), scalars);
                for i in 0..UNKNOWNS {
                    (whole[i], beyond[i]) = (whole[i] + found[i] * of_face, beyond[i] + exterior[i] * of_face);
                }
            }
            interface_fluxes[index] = whole;
            (boundary_data[index].state, boundary_data[index].scalars) = (flow_part(beyond), scalar_part(beyond));
        }
    }
}
