//! Gives a block's faces of an interface their fluxes: the sum over each one's mortars, and the pressure on its gap.

use super::own_faces::OwnFaces;
use crate::backend::cpu::{Float, Store};
use crate::backend::{Access, Description, Field, Kernel};
use crate::math::{Mat3, Row, Vec3};
use crate::ops::flow::{Flow, FlowView};
use crate::ops::rows::MortarGap;
use crate::ops::tables::{Faces, Lists, across};
use crate::physics::boundary::data::BoundaryData;
use crate::physics::gas::{Conserved, rotated_state, times};
use crate::physics::point::ScalarFluxes;
use crate::physics::unknowns::{Scalars, UNKNOWNS, Unknowns, equations_of, flow_part, scalar_part, unknowns_of};

/// The face's own cell has this weight in the state beyond it, for a face that overlaps nothing.
const OWN_WEIGHT: f64 = 1e-6;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GatherMortars {
    /// The copies of the interface's cells, and the mortars between them with their fluxes.
    pub flow: Flow,
    pub mortars: Faces,
    pub fluxes: Field,
    pub scalar_fluxes: Option<Field>,
    /// For each image of the second side, the rotation into the first side's axes.
    pub rotations: Field,
    pub gaps: Field,
    pub own: OwnFaces,
    /// An item is twice a mortar's number, plus 1 on the second side, and then its image.
    pub parts: Lists,
    pub interface_fluxes: Field,
    /// Gets the mean of the cells across each face, for the preconditioner.
    pub boundary_data: Field,
}

impl Kernel for GatherMortars {
    fn describe(&self) -> Description {
        Description::new("gather_mortars", self.own.indices.rows, wgsl!("ops/interface/gather_mortars"))
            .flow(self.flow, Access::Read)
            .with_source(wgsl!("ops/tables"))
            .may_bind("scalars", self.flow.scalars, Row::of::<Scalars>(), Access::Read)
            .faces(self.mortars)
            .reads("fluxes", self.fluxes)
            .may_bind("scalar_fluxes", self.scalar_fluxes, Row::of::<ScalarFluxes>(), Access::Read)
            .reads("rotations", self.rotations)
            .reads("gaps", self.gaps)
            .own_faces(self.own)
            .face_parts(self.parts)
            .constant("OWN_WEIGHT", format!("{OWN_WEIGHT:e}"))
            .writes("interface_fluxes", self.interface_fluxes)
            .binds("boundary_data", self.boundary_data, Access::Update)
            .one_row_each()
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        let (cells, normals) =
            (store.read::<[u32; 2]>(self.mortars.cells), store.read::<Vec3<R>>(self.mortars.normals));
        let (fluxes, scalar_fluxes) =
            (store.read::<Conserved<R>>(self.fluxes), store.read_leading::<R>(self.scalar_fluxes));
        let (rotations, gaps) = (store.read::<Mat3<R>>(self.rotations), store.read::<MortarGap<R>>(self.gaps));
        let parts = store.read::<[u32; 2]>(self.parts.items);
        let mut interface_fluxes = store.write::<Unknowns<R>>(self.interface_fluxes);
        let mut boundary_data = store.write::<BoundaryData<R>>(self.boundary_data);
        FlowView::<R>::with(store, self.flow, |view| {
            for (index, row, items) in self.own.with(store, self.parts) {
                let (MortarGap { normal, swept, face_area }, pressure) = (gaps[row], view.state[row].pressure);
                let mut whole = equations_of(
                    times(Conserved { mass: R::ZERO, momentum: normal, energy: swept }, pressure),
                    Scalars::default(),
                );
                let mut covered = R::of(OWN_WEIGHT) * face_area;
                let mut beyond = view.unknowns(row).map(|value| value * covered);
                for [side, image] in parts[items].iter().map(|item| item.map(|it| it as usize)) {
                    let (mortar, is_second) = (side / 2, side % 2 == 1);
                    let rotation = if is_second { rotations[image].transpose() } else { Mat3::IDENTITY };
                    let flux = times(fluxes[mortar], if is_second { -R::ONE } else { R::ONE });
                    let carried = scalar_fluxes.rows().get::<ScalarFluxes<R>>(mortar).map(|sides| sides[side % 2]);
                    let found = equations_of(Conserved { momentum: rotation * flux.momentum, ..flux }, carried);
                    let (other, area) = (across(cells[mortar], side), normals[mortar].length());
                    let state = unknowns_of(rotated_state(view.state[other], rotation), view.scalars.get(other));
                    for i in 0..UNKNOWNS {
                        (whole[i], beyond[i]) = (whole[i] + found[i], beyond[i] + state[i] * area);
                    }
                    covered = covered + area;
                }
                let beyond = beyond.map(|sum| sum / covered);
                interface_fluxes[index] = whole.map(|sum| sum / face_area);
                (boundary_data[index].state, boundary_data[index].scalars) = (flow_part(beyond), scalar_part(beyond));
            }
        });
    }
}
