//! The flux through each piece of a mixing plane, before the two sides are balanced.

use rayon::prelude::*;

use super::strips::{Strips, StripsView};
use crate::backend::cpu::{Float, Store, TASK};
use crate::backend::{Description, Field, Kernel};
use crate::ops::rows::StripPiece;
use crate::physics::boundary::port::port_flux;
use crate::physics::frame::{absolute_flux, seen_from};
use crate::physics::gas::{Conserved, sound_speed, times};
use crate::physics::pitchwise::mixing::{IDLE_MACH, StripFlux, mixing_exterior};
use crate::physics::unknowns::{Unknowns, flow_part};

/// Each of the three fields gets a row for each piece, in its strip's axes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MixingFluxes {
    pub strips: Strips,
    pub exteriors: Field,
    pub fluxes: Field,
    /// Of the means of the fluxes. They leave out the band's mean pressure, since the two sides' facets differ in area.
    pub terms: Field,
}

impl Kernel for MixingFluxes {
    fn describe(&self) -> Description {
        Description::new("mixing_fluxes", self.terms.rows, wgsl!("ops/interface/mixing_fluxes"))
            .strips(self.strips)
            .mixing()
            .writes("exteriors", self.exteriors)
            .writes("fluxes", self.fluxes)
            .writes("terms", self.terms)
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        let exteriors = &mut *store.write::<Unknowns<R>>(self.exteriors);
        let (fluxes, terms) =
            (&mut *store.write::<StripFlux<R>>(self.fluxes), &mut *store.write::<StripFlux<R>>(self.terms));
        StripsView::<R>::with(store, self.strips, |view| {
            let rows = (exteriors, fluxes, terms).into_par_iter().enumerate().with_min_len(TASK / 16);
            rows.for_each(|(row, (exterior, found, term))| {
                let StripPiece { normal, speed, frame_speed, of_strip, area_ratio, .. } = view.pieces[row];
                let (gas, inside, strip, motion) =
                    (view.gas, view.states[row], row / self.strips.length, normal * speed);
                let means @ [own, other] = [strip, strip ^ 1].map(|strip| view.means[strip]);
                *exterior = mixing_exterior(gas, inside, means, view.waves_on(row), [area_ratio, frame_speed]);
                let states = [inside, flow_part(*exterior)].map(|state| seen_from(state, motion));
                let reference_mach = R::HALF * (own.reference_mach + other.reference_mach);
                let flux = absolute_flux(port_flux(gas, states, normal, Some(reference_mach)), motion);
                let intake =
                    (-flux.mass).max(R::ZERO) + R::of(IDLE_MACH) * own.state.density * sound_speed(gas, own.state);
                let momentum = flux.momentum - normal * (R::HALF * (own.state.pressure + other.state.pressure));
                *found = StripFlux { flux, intake };
                *term = StripFlux { flux: times(Conserved { momentum, ..flux }, of_strip), intake: intake * of_strip };
            });
        });
    }
}
