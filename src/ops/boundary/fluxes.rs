//! Applies the boundary conditions: reconstructs the interior state on each boundary face, finds the flux through it,
//! and stores or scatters that. The conditions themselves are in `physics/boundary`.

use rayon::prelude::*;

use super::faces::{BoundaryFaces, LoadedFace};
use crate::backend::cpu::{Float, Store, TASK};
use crate::backend::{Access, Description, Field, Kernel};
use crate::math::{Row, Vec3};
use crate::ops::conditions::Conditions;
use crate::ops::flow::Flow;
use crate::ops::residual::reconstruct::reconstructed;
use crate::ops::residual::scatter::{FluxSums, scatter_all};
use crate::ops::tables::Faces;
use crate::physics::boundary::BoundaryKind;
use crate::physics::boundary::characteristic::mirrored;
use crate::physics::boundary::data::Surface;
use crate::physics::boundary::kind::{Diffusion, Reconstruction};
use crate::physics::gas::times;
use crate::physics::point::{ScalarFlux, ScalarFluxes, over_face};
use crate::physics::reconstruction::{Gradient, difference, face_state, umuscl_increment};
use crate::physics::unknowns::{SCALARS, Unknowns, flux_part, scalar_part};

/// The state on each boundary face and the flux through it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BoundaryFluxes {
    pub flow: Flow,
    pub faces: Faces,
    pub conditions: Conditions,
    /// U-MUSCL's κ. It is used only if the flow has `limiter_values`.
    pub kappa: f64,
    /// The fluxes per area of the faces on interfaces, in every equation, if there are any.
    pub interface_fluxes: Option<Field>,
    pub net: FluxSums,
    pub scalar_fluxes: Option<Field>,
    /// Receives a [`Surface`] row for each face, for loads and output.
    pub surface: Field,
}

impl Kernel for BoundaryFluxes {
    fn describe(&self) -> Description {
        Description::new("boundary_fluxes", self.faces.boundary, wgsl!("ops/boundary/fluxes"))
            .reconstructs(self.flow, self.faces)
            .boundary_faces(self.flow, self.conditions, BoundaryKind::ALL)
            .may_bind("limiter_values", self.flow.limiter_values, Row::Vector, Access::Read)
            .real("kappa", self.kappa)
            .may_bind("interface_fluxes", self.interface_fluxes, Row::of::<Unknowns>(), Access::Read)
            .scatters(self.faces, self.net)
            .may_bind("scalar_fluxes", self.scalar_fluxes, Row::of::<ScalarFluxes>(), Access::Write)
            .writes("surface", self.surface)
            .one_row_each()
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        let gradients = &*store.read_any::<Gradient<N>>(self.flow.gradients);
        let limiter_values = &*store.read_any::<Vec3<N>>(self.flow.limiter_values);
        let interface_fluxes = &*store.read_any::<Unknowns<R>>(self.interface_fluxes);
        let surface = &mut *store.write::<Surface<R>>(self.surface);
        let mut scalar_fluxes = vec![[R::ZERO; SCALARS]; surface.len()];
        BoundaryFaces::<R, N>::with(store, self.flow, self.faces, self.conditions, |faces| {
            let rows = surface.par_iter_mut().zip(&mut scalar_fluxes).enumerate().with_min_len(TASK / 4);
            rows.for_each(|(index, (surface, scalar_flux))| {
                let LoadedFace { face, cell, own, arm, .. } = faces.load(index);
                let inside = if face.kind.reconstruction() == Reconstruction::Mirrored && !limiter_values.is_empty() {
                    // U-MUSCL takes the cell's mirror image as its neighbour.
                    let jump = difference(mirrored(own.state, face.normal()), own.state).map(R::cast);
                    let normal: Vec3<N> = face.normal().map(R::cast);
                    let (offset, kappa) = (normal * (N::TWO * arm.dot(normal)), N::of(self.kappa));
                    let change = umuscl_increment(gradients[cell], limiter_values[cell], jump, arm, offset, kappa);
                    faces.view.moved(face_state(own.state, change.map(N::cast)), face.arm)
                } else {
                    face.limited(reconstructed(&faces.view, gradients, cell, arm), own.state)
                };
                (*surface, *scalar_flux) = match interface_fluxes.get(index) {
                    Some(&given) if face.kind.diffusion() == Diffusion::Joined => {
                        (Surface { state: inside, flux: flux_part(given), ..Surface::default() }, scalar_part(given))
                    }
                    _ => face.fluxes(&faces.view, &own, inside),
                };
            });
        });

        let (first, normals) = (self.faces.first_boundary(), &*store.read::<Vec3<R>>(self.faces.normals));
        let range = first..first + self.faces.boundary;
        scatter_all(store, self.net, self.flow, self.faces, self.scalar_fluxes, range, &|start, fluxes, mut rows| {
            for (face, flux) in (start..).zip(fluxes) {
                let (area, left) = (normals[face].length(), scalar_fluxes[face - first]);
                *flux = times(surface[face - first].flux, area);
                rows.set(face - start, over_face(ScalarFlux { left, right: [R::ZERO; SCALARS] }, area));
            }
        });
    }
}
