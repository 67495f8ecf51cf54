//! Gives a block's faces of a non-reflecting port their departures from the given values. These leave the pressure's
//! mean over the area as it is, and the totals' mean over the mass flow.

use super::own_faces::OwnFaces;
use super::strips::{Strips, StripsView};
use crate::backend::cpu::{Float, Store};
use crate::backend::{Access, Description, Field, Kernel};
use crate::math::Vec3;
use crate::ops::rows::StripPiece;
use crate::ops::tables::Lists;
use crate::physics::boundary::data::{BoundaryData, PortWave};

/// The first two fields are those of [`PortWaves`](super::port_waves::PortWaves), with its terms summed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PerturbPort {
    pub departures: Field,
    pub sums: Field,
    pub strips: Strips,
    pub own: OwnFaces,
    pub parts: Lists,
    pub boundary_data: Field,
}

impl Kernel for PerturbPort {
    fn describe(&self) -> Description {
        Description::new("perturb_port", self.own.indices.rows, wgsl!("ops/interface/perturb_port"))
            .strips(self.strips)
            .own_faces(self.own)
            .face_parts(self.parts)
            .reads("departures", self.departures)
            .reads("sums", self.sums)
            .binds("boundary_data", self.boundary_data, Access::Update)
            .one_row_each()
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        let [departures, sums] = [self.departures, self.sums].map(|field| store.read::<Vec3<R>>(field));
        let (parts, mut boundary_data) =
            (store.read::<u32>(self.parts.items), store.write::<BoundaryData<R>>(self.boundary_data));
        StripsView::<R>::with(store, self.strips, |view| {
            for (index, _, items) in self.own.with(store, self.parts) {
                let mut wave = PortWave::<R>::default();
                for piece in parts[items].iter().map(|&piece| piece as usize) {
                    let (StripPiece { basis, frame_speed, of_face, .. }, strip) =
                        (view.pieces[piece], piece / self.strips.length);
                    let (departure, sums, mean) = (departures[piece], sums[strip], view.means[strip].state.velocity);
                    let velocity = Vec3::new(departure.x, departure.y - sums.y / sums.x, R::ZERO);
                    // This turns the direction by at most 30°, however slow the mean flow is.
                    let speed = (mean.dot(mean) + R::of(4.0) * velocity.dot(velocity) + R::of(1e-20)).sqrt();
                    wave.pressure = wave.pressure + (departure.z - sums.z) * of_face;
                    wave.total_enthalpy = wave.total_enthalpy + frame_speed * velocity.y * of_face;
                    wave.direction += basis * velocity * (of_face / speed);
                }
                boundary_data[index].wave = wave;
            }
        });
    }
}
