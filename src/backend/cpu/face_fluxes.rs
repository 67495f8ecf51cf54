use super::closure::Closure;
use super::deposit::{FaceFlux, deposit_all};
use super::interior_face::InteriorFaces;
use super::reconstruct::reconstructed;
use super::{Float, Mirror, Store};
use crate::backend::kernels::FaceFluxes;
use crate::backend::kernels::rows::{Arms, Exchange};
use crate::case::Model;
use crate::math::Vec3;
use crate::physics::gas::add;
use crate::physics::reconstruction::{Gradient, biased_change, difference, face_state};

impl Mirror for FaceFluxes {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        let gradients = &*store.read_any::<Gradient<N>>(self.flow.gradients);
        let shares = &*store.read_any::<Vec3<N>>(self.flow.shares);
        let shocks = &*store.read_any::<R>(self.flow.shocks);
        let speeds = &*store.read_any::<R>(self.flow.face_speeds());
        let face_cells = &*store.read::<[u32; 2]>(self.faces.cells);
        let face_arms = &*store.read::<Arms<N>>(self.faces.arms);
        let normals = &*store.read::<Vec3<R>>(self.faces.normals);
        Closure::<R>::with(store, self.flow, |closure| {
            let (state, faces) = (closure.state, InteriorFaces { flux: self.flux, gas: closure.gas, shocks, speeds });
            deposit_all(store, self.net, self.flow, self.exchanges, 0..self.faces.interior, &|face| {
                let (cells, arms, area) = (face_cells[face], face_arms[face], normals[face].length());
                let (a, b) = (cells[0] as usize, cells[1] as usize);
                let (normal, offset) = (normals[face] * (R::ONE / area), arms.left - arms.right);
                let (left, right) = if shares.is_empty() {
                    (reconstructed(state, gradients, a, arms.left), reconstructed(state, gradients, b, arms.right))
                } else {
                    let (across, kappa) = (difference(state[b], state[a]).map(R::cast), N::of(self.kappa));
                    let left = biased_change(gradients[a], shares[a], across, arms.left, offset, kappa);
                    let right = biased_change(gradients[b], shares[b], across.map(|v| -v), arms.right, -offset, kappa);
                    (face_state(state[a], left.map(N::cast)), face_state(state[b], right.map(N::cast)))
                };
                let flux = faces.inviscid_flux(face, cells, [left, right], normal, R::ONE);
                if closure.model == Model::Euler {
                    return FaceFlux { cells, flux, area, exchange: Exchange::default() };
                }
                let (viscous, exchange) =
                    closure.viscous_face(&closure.point(a), &closure.point(b), offset.map(N::cast), normal, flux.mass);
                FaceFlux { cells, flux: add(flux, viscous), area, exchange }
            });
        });
    }
}
