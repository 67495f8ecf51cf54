//! How each piece of a non-reflecting port should depart from its strip's means.

use rayon::prelude::*;

use super::strips::{Strips, StripsView};
use crate::backend::cpu::{Float, Store, TASK};
use crate::backend::{Description, Field, Kernel};
use crate::math::Vec3;

/// Each of the two fields gets a vector for each piece.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PortWaves {
    pub strips: Strips,
    /// Of the velocity along the normal and along the pitch, and of the pressure.
    pub departures: Field,
    /// Of the means that must be taken off them again: the mass flux, that times the second, and the third.
    pub terms: Field,
}

/// Keeps the mass average of still gas finite.
const MIN_MASS_FLUX: f64 = 1e-12;

impl Kernel for PortWaves {
    fn describe(&self) -> Description {
        Description::new("port_waves", self.terms.rows, wgsl!("ops/interface/port_waves"))
            .strips(self.strips)
            .constant("MIN_MASS_FLUX", format!("{MIN_MASS_FLUX:e}"))
            .writes("departures", self.departures)
            .writes("terms", self.terms)
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        let (departures, terms) =
            (&mut *store.write::<Vec3<R>>(self.departures), &mut *store.write::<Vec3<R>>(self.terms));
        StripsView::<R>::with(store, self.strips, |view| {
            let rows = (departures, terms).into_par_iter().enumerate().with_min_len(TASK / 16);
            rows.for_each(|(row, (departure, term))| {
                let (state, waves) = (view.states[row], view.waves_on(row));
                let pressure = state.pressure - view.means[row / self.strips.length].state.pressure + waves.pressure;
                let mass = (state.density * state.velocity.x).abs() + R::of(MIN_MASS_FLUX);
                *departure = Vec3 { z: pressure, ..waves.velocity };
                *term = Vec3::new(mass, mass * waves.velocity.y, pressure) * view.pieces[row].of_strip;
            });
        });
    }
}
