use super::deposit::deposit_all;
use super::flux_through::FaceLoop;
use super::lanes::{InLanes, Lanes};
use super::{Float, Mirror, Store};
use crate::backend::kernels::FaceFluxes;

impl Mirror for FaceFluxes {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        store.instructions.run::<R, N>(self, store);
    }
}

impl InLanes for FaceFluxes {
    fn run_in<R: Lanes, N: Lanes>(&self, store: &Store) {
        FaceLoop::<R, N>::with(store, self, |face_loop| {
            let fill = |first, fluxes: &mut _, exchanges: &mut _| face_loop.fill(first, fluxes, exchanges);
            let range = self.zone.first_face..self.zone.first_face + self.zone.faces;
            deposit_all(store, self.net, self.flow, self.faces, self.exchanges, range, &fill);
        });
    }
}
