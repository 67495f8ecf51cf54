//! The strips of a mixing plane or of a non-reflecting port, as kernels take them, and the waves on one piece.

use crate::backend::cpu::{Float, Store};
use crate::backend::{Description, Field};
use crate::math::Vec3;
use crate::ops::rows::StripPiece;
use crate::physics::gas::{Gas, Primitive};
use crate::physics::pitchwise::mean::StripMean;
use crate::physics::pitchwise::waves::{IncomingWaves, hilbert_kernel, incoming_waves, wave_variables};

/// All strips are padded to one length, with pieces of no area, so that a reduction by chunks gives their means. The
/// two strips of a mixing plane's band follow each other.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Strips {
    pub gas: Gas,
    pub length: usize,
    /// A [`StripPiece`] for each piece, and its state in the strip's axes.
    pub pieces: Field,
    pub states: Field,
    /// A [`StripMean`] for each strip.
    pub means: Field,
}

impl Description {
    /// Binds `pieces`, with the gas, `parameters.length` and the physics of means and waves.
    pub fn pieces(self, strips: Strips) -> Self {
        self.gas(strips.gas)
            .with_sources([wgsl!("physics/pitchwise/mean"), wgsl!("physics/pitchwise/waves")])
            .reads("pieces", strips.pieces)
            .count("length", strips.length)
    }

    /// Also binds `states` and `means`, and defines `waves_on(piece)`.
    pub fn strips(self, strips: Strips) -> Self {
        (self.pieces(strips).with_source(wgsl!("ops/interface/strips")))
            .reads("states", strips.states)
            .reads("means", strips.means)
    }

    /// Adds the physics of a mixing plane.
    pub fn mixing(self) -> Self {
        self.with_sources(crate::physics::flux::WGSL)
            .with_sources([wgsl!("physics/boundary/port"), wgsl!("physics/pitchwise/mixing")])
            .constant("HAS_REFERENCE_MACHS", true)
    }
}

/// The strips on the CPU.
pub struct StripsView<'a, R> {
    pub gas: Gas<R>,
    length: usize,
    pub pieces: &'a [StripPiece<R>],
    pub states: &'a [Primitive<R>],
    pub means: &'a [StripMean<R>],
}

impl<R: Float> StripsView<'_, R> {
    pub fn with(
        store: &Store,
        Strips { gas, length, pieces, states, means }: Strips,
        work: impl FnOnce(&StripsView<R>),
    ) {
        let (pieces, states, means) = (&store.read(pieces), &store.read(states), &store.read(means));
        work(&StripsView { gas: gas.cast(), length, pieces, states, means });
    }

    pub fn waves_on(&self, piece: usize) -> IncomingWaves<R> {
        let (own, strip, variables) = (&self.pieces[piece], piece / self.length, wave_variables(self.states[piece]));
        let mut conjugate = Vec3::ZERO;
        for (other, &state) in self.pieces.iter().zip(self.states).skip(strip * self.length).take(self.length) {
            let ([cosine, sine], [other_cosine, other_sine]) = (own.half_phase, other.half_phase);
            let kernel = hilbert_kernel(
                other_cosine * cosine + other_sine * sine,
                other_sine * cosine - other_cosine * sine,
                R::HALF * (own.core_squared + other.core_squared),
            );
            conjugate += (wave_variables(state) - variables) * (kernel * other.of_strip);
        }
        let mean = self.means[strip].state;
        incoming_waves(self.gas, mean, own.frame_speed, variables - wave_variables(mean), conjugate)
    }
}
