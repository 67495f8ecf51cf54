//! The boundary conditions' part of the preconditioner's Jacobian: the derivative of each boundary face's first-order
//! flux by the unknowns of its cell, by finite differences. [`Jacobian`](super::jacobian::Jacobian) adds these blocks
//! to its diagonal.

use rayon::prelude::*;

use super::finite_difference::{FiniteDifference, perturbed, thin};
use super::linearise::LinearisationPoint;
use crate::backend::cpu::{Float, Store, TASK};
use crate::backend::{Description, Field, Kernel};
use crate::ops::boundary::faces::{BoundaryFaces, LoadedFace};
use crate::ops::conditions::Conditions;
use crate::ops::flow::Flow;
use crate::ops::tables::Faces;
use crate::physics::boundary::BoundaryKind;
use crate::physics::point::Point;
use crate::physics::unknowns::equations_of;

/// Each boundary face's part of its cell's diagonal block.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BoundaryJacobian {
    pub flow: Flow,
    pub faces: Faces,
    pub conditions: Conditions,
    pub base: LinearisationPoint,
    /// The perturbation of a finite difference, relative to an unknown's scale.
    pub step: f64,
    /// Gets a block for each boundary face, row by row.
    pub blocks: Field,
}

impl Kernel for BoundaryJacobian {
    fn describe(&self) -> Description {
        Description::new("boundary_jacobian", self.faces.boundary, wgsl!("ops/implicit/boundary_jacobian"))
            .differences(self.flow, self.base, self.step)
            .faces(self.faces)
            .boundary_faces(self.flow, self.conditions, BoundaryKind::ALL)
            .writes("blocks", self.blocks)
            .one_row_each()
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        let differences = FiniteDifference { packing: self.base.packing, step: R::of(self.step) };
        let (size, blocks) = (self.base.packing.size, &mut *store.write::<f32>(self.blocks));
        BoundaryFaces::<R, N>::with(store, self.flow, self.faces, self.conditions, |faces| {
            blocks.par_chunks_mut(size * size).enumerate().with_min_len(TASK / 16).for_each(|(index, block)| {
                let LoadedFace { face, own, area, .. } = faces.load(index);
                let outflow = |own: &Point<R>| {
                    let (surface, scalar_flux) = face.fluxes(&faces.view, own, own.state);
                    equations_of(surface.flux, scalar_flux)
                };
                let own = thin(own);
                let (base, scales) = (outflow(&own), faces.view.variable_scales(&own));
                for j in 0..size {
                    let found = outflow(&perturbed(&own, differences.perturbation(&scales, j)));
                    let column = differences.derivative(&found, &base, area / differences.step);
                    (0..size).for_each(|i| block[i * size + j] = column[i].cast());
                }
            });
        });
    }
}
