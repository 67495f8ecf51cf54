use rayon::prelude::*;

use super::boundary_face::on_boundary;
use super::closure::Closure;
use super::deposit::{FaceFlux, deposit_all};
use super::reconstruct::reconstructed;
use super::{Float, Mirror, Store, TASK};
use crate::backend::kernels::rows::{Arms, Exchange, Given, Surface};
use crate::backend::kernels::{BoundaryFluxes, BoundaryKind};
use crate::math::Vec3;
use crate::physics::reconstruction::Gradient;

impl Mirror for BoundaryFluxes {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        let first = self.faces.first_boundary();
        let gradients = &*store.read_any::<Gradient<N>>(self.flow.gradients);
        let face_cells = &*store.read::<[u32; 2]>(self.faces.cells);
        let face_arms = &*store.read::<Arms<N>>(self.faces.arms);
        let normals = &*store.read::<Vec3<R>>(self.faces.normals);
        let kinds = &*store.read::<u32>(self.conditions.kinds);
        let given = &*store.read::<Given<R>>(self.conditions.given);
        let surface = &mut *store.write::<Surface<R>>(self.surface);
        let mut exchanges = vec![Exchange::default(); surface.len()];
        Closure::<R>::with(store, self.flow, |closure| {
            surface.par_iter_mut().zip(&mut exchanges).enumerate().with_min_len(TASK / 4).for_each(
                |(index, (surface, exchange))| {
                    let face = first + index;
                    let (cell, arm) = (face_cells[face][0] as usize, face_arms[face].left);
                    let inside = reconstructed(closure.state, gradients, cell, arm);
                    let normal = normals[face] * (R::ONE / normals[face].length());
                    let kind = BoundaryKind::ALL[kinds[index] as usize];
                    (*surface, exchange.left) = on_boundary(
                        &closure,
                        kind,
                        &closure.point(cell),
                        inside,
                        given[index],
                        arm.map(N::cast),
                        normal,
                    );
                },
            );
        });
        deposit_all(store, self.net, self.flow, self.exchanges, first..first + self.faces.boundary, &|face| {
            let cells = [face_cells[face][0], self.flow.cells as u32];
            FaceFlux {
                cells,
                flux: surface[face - first].flux,
                area: normals[face].length(),
                exchange: exchanges[face - first],
            }
        });
    }
}
