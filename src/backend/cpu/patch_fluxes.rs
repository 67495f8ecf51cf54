use rayon::prelude::*;

use super::collect::Outflow;
use super::flux_through::FaceLoop;
use super::lanes::{InLanes, Lanes, consecutive, scatter};
use super::stage::Stepper;
use super::{Float, Mirror, Store, TASK};
use crate::backend::kernels::{Outcome, PatchFluxes, Zone};
use crate::physics::gas::{Conserved, Primitive};

impl Mirror for PatchFluxes {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        store.instructions.run::<R, N>(self, store);
    }
}

impl InLanes for PatchFluxes {
    fn run_in<R: Lanes, N: Lanes>(&self, store: &Store) {
        let flow = self.interior.flow;
        match self.outcome {
            Outcome::Sums(sums) => {
                let sums = &mut *store.write::<Conserved<R::Scalar>>(sums);
                self.for_patches::<R, N, _>(store, sums, &|outflow, first, sums| {
                    R::enter(
                        #[inline(always)]
                        || {
                            for at in (0..sums.len()).step_by(R::COUNT) {
                                scatter::<R, _, _>(sums, at, outflow.of(&consecutive::<R>(first + at, flow.cells)));
                            }
                        },
                    );
                });
            }
            Outcome::Stage { stage, next } => Stepper::<R>::with(store, flow, stage, |stepper| {
                let states = &*store.read::<Primitive<R::Scalar>>(flow.state);
                self.for_patches::<R, N, _>(store, &mut store.write(next)[..flow.cells], &|outflow, first, next| {
                    stepper.after_stage(outflow, first, &states[first..][..next.len()], next);
                });
            }),
        }
    }
}

/// Sets the rows of a patch's cells, given the first one.
type Finish<'a, R, Row> = dyn Fn(&Outflow<R>, usize, &mut [Row]) + Sync + 'a;

impl PatchFluxes {
    fn for_patches<R: Lanes, N: Lanes, Row: Send>(&self, store: &Store, rows: &mut [Row], finish: &Finish<R, Row>) {
        let (offsets, side_faces) = (&*store.read(self.sides.table.offsets), &*store.read(self.sides.faces));
        let first_faces = &*store.read::<u32>(self.patches.first_faces);
        let (first_outer, outer_fluxes) = (self.interior.faces.interior, &*store.read(self.outer_fluxes));
        let Zone { first_cell, cells, .. } = self.interior.zone;
        let rows = &mut rows[first_cell..][..cells];
        FaceLoop::<R, N>::with(store, &self.interior, |face_loop| {
            let patches = rows.par_chunks_mut(self.patches.cells).enumerate().with_min_len(TASK / self.patches.cells);
            let room = || vec![Conserved::default(); self.patches.most_faces];
            patches.for_each_init(room, |fluxes, (patch, rows)| {
                let patch = first_cell / self.patches.cells + patch;
                let (first, end) = (first_faces[patch] as usize, first_faces[patch + 1] as usize);
                face_loop.fill(first, &mut fluxes[..end - first], &mut []);
                let outflow = Outflow::Patch { offsets, side_faces, first, fluxes, first_outer, outer_fluxes };
                finish(&outflow, patch * self.patches.cells, rows);
            });
        });
    }
}
