//! Turns each piece's state into its strip's axes, and writes its terms in the strip's means.

use super::strips::Strips;
use crate::backend::cpu::store::fill;
use crate::backend::cpu::{Float, Store};
use crate::backend::{Description, Field, Kernel};
use crate::ops::rows::{FaceSample, StripPiece};
use crate::physics::gas::{Primitive, rotated_state};
use crate::physics::pitchwise::mean::strip_terms;

/// Fills the strips' `states`, and `terms` with a [`StripMean`](crate::physics::pitchwise::mean::StripMean) for each piece.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct StripTerms {
    pub strips: Strips,
    pub samples: Field,
    /// Each piece's row among the samples.
    pub piece_faces: Field,
    pub terms: Field,
}

impl Kernel for StripTerms {
    fn describe(&self) -> Description {
        Description::new("strip_terms", self.terms.rows, wgsl!("ops/interface/strip_terms"))
            .pieces(self.strips)
            .reads("samples", self.samples)
            .reads("piece_faces", self.piece_faces)
            .writes("states", self.strips.states)
            .writes("terms", self.terms)
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        let (samples, faces) = (&*store.read::<FaceSample<R>>(self.samples), &*store.read::<u32>(self.piece_faces));
        let (pieces, gas) = (&*store.read::<StripPiece<R>>(self.strips.pieces), self.strips.gas.cast());
        let states = &mut *store.write::<Primitive<R>>(self.strips.states);
        fill(states, |piece| rotated_state(samples[faces[piece] as usize].state, pieces[piece].basis.transpose()));
        fill(&mut store.write(self.terms), |piece| {
            let FaceSample { scalars, reference_mach, .. } = samples[faces[piece] as usize];
            strip_terms(gas, states[piece], scalars, reference_mach, pieces[piece].of_strip)
        });
    }
}
