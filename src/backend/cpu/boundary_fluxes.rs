use rayon::prelude::*;

use super::boundary_face::on_boundary;
use super::closure::Closure;
use super::deposit::deposit_all;
use super::reconstruct::reconstructed;
use super::{Float, Mirror, Store, TASK};
use crate::backend::kernels::rows::{Arms, Given, Surface};
use crate::backend::kernels::{BoundaryFluxes, BoundaryKind};
use crate::math::Vec3;
use crate::physics::gas::times;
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
        let mut exchanges = vec![[R::ZERO; 2]; surface.len()];
        Closure::<R>::with(store, self.flow, |closure| {
            surface.par_iter_mut().zip(&mut exchanges).enumerate().with_min_len(TASK / 4).for_each(
                |(index, (surface, exchange))| {
                    let face = first + index;
                    let (cell, arm) = (face_cells[face][0] as usize, face_arms[face].left);
                    let inside = reconstructed(closure.state, gradients, cell, arm);
                    let normal = normals[face] * (R::ONE / normals[face].length());
                    let kind = BoundaryKind::ALL[kinds[index] as usize];
                    (*surface, *exchange) = on_boundary(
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
        let range = first..first + self.faces.boundary;
        deposit_all(store, self.net, self.flow, self.faces, self.exchanges, range, &|start, fluxes, wholes| {
            for (face, flux) in (start..).zip(fluxes) {
                *flux = times(surface[face - first].flux, normals[face].length());
            }
            for (face, whole) in (start..).zip(wholes) {
                whole.left = exchanges[face - first].map(|exchange| exchange * normals[face].length());
            }
        });
    }
}
