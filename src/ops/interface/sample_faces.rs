//! Reconstructs the gas on a block's faces of a mixing plane or a non-reflecting port.

use super::own_faces::OwnFaces;
use crate::backend::cpu::store::fill;
use crate::backend::cpu::{Float, Store};
use crate::backend::{Description, Field, Kernel};
use crate::ops::flow::{Flow, FlowView};
use crate::ops::residual::reconstruct::reconstructed;
use crate::ops::rows::{Arms, FaceSample};
use crate::ops::tables::Faces;
use crate::physics::reconstruction::Gradient;

/// Fills the block's rows of `samples`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SampleFaces {
    pub flow: Flow,
    pub faces: Faces,
    pub own: OwnFaces,
    pub samples: Field,
}

impl Kernel for SampleFaces {
    fn describe(&self) -> Description {
        Description::new("sample_faces", self.own.indices.rows, wgsl!("ops/interface/sample_faces"))
            .reconstructs(self.flow, self.faces)
            .reference_machs(self.flow)
            .own_faces(self.own)
            .writes("samples", self.samples)
            .one_row_each()
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        let gradients = &*store.read_any::<Gradient<N>>(self.flow.gradients);
        let reference_machs = &*store.read_any::<R>(self.flow.reference_machs());
        let (cells, arms) = (&*store.read::<[u32; 2]>(self.faces.cells), &*store.read::<Arms<N>>(self.faces.arms));
        let indices = &*store.read::<u32>(self.own.indices);
        FlowView::<R>::with(store, self.flow, |view| {
            fill(&mut store.write(self.samples)[self.own.first_row..][..indices.len()], |row| {
                let face = self.faces.first_boundary() + indices[row] as usize;
                let cell = cells[face][0] as usize;
                FaceSample {
                    state: reconstructed(&view, gradients, cell, arms[face].left),
                    scalars: view.scalars.get(cell),
                    reference_mach: reference_machs.get(cell).copied().unwrap_or(R::ONE),
                }
            });
        });
    }
}
