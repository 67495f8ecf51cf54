//! Each cell's net outflow, from wherever the face loop left it.

use rayon::prelude::*;

use super::store::entries;
use super::{Float, Store};
use crate::backend::kernels::{Flow, Net, Sides};
use crate::physics::frame::with_turning;
use crate::physics::gas::{Conserved, Primitive, add, times};

pub(super) enum Outflow<'a, R> {
    Stored { offsets: &'a [u32], side_faces: &'a [u32], fluxes: &'a [Conserved<R>] },
    Summed { sums: &'a [Conserved<R>] },
    FixedPoint { sums: &'a [[i64; 5]], exponents: &'a [u32] },
}

impl<R: Float> Outflow<'_, R> {
    pub fn with(store: &Store, net: Net, sides: Sides, work: impl FnOnce(&Outflow<R>)) {
        match net {
            Net::Stored { fluxes } => work(&Outflow::Stored {
                offsets: &store.read(sides.table.offsets),
                side_faces: &store.read(sides.faces),
                fluxes: &store.read(fluxes),
            }),
            Net::Summed { sums } => work(&Outflow::Summed { sums: &store.read(sums) }),
            Net::FixedPoint { sums, exponents, .. } => {
                work(&Outflow::FixedPoint { sums: &store.read(sums), exponents: &store.read(exponents) })
            }
        }
    }

    /// With what a turning frame adds.
    #[inline(always)]
    pub fn in_frame(&self, flow: &Flow, cell: usize, state: Primitive<R>, inverse_volumes: &[R]) -> Conserved<R> {
        let (outflow, momentum) = (self.of(cell), state.velocity * state.density);
        flow.frame
            .map_or(outflow, |frame| with_turning(outflow, momentum, frame.spin.map(R::of), inverse_volumes[cell]))
    }

    #[inline(always)]
    fn of(&self, cell: usize) -> Conserved<R> {
        match *self {
            Self::Stored { offsets, side_faces, fluxes } => {
                entries(offsets, cell).fold(Conserved::default(), |net, entry| {
                    let side = side_faces[entry] as usize;
                    add(net, times(fluxes[side / 2], [R::ONE, -R::ONE][side % 2]))
                })
            }
            Self::Summed { sums } => sums[cell],
            Self::FixedPoint { sums, exponents } => {
                let unit = f32::from_bits((254 - exponents[cell]) << 23);
                times(bytemuck::cast(sums[cell].map(|sum| R::of(sum as f64))), unit.cast())
            }
        }
    }
}

pub(super) fn clear_outflow(store: &Store, net: Net) {
    if let Net::Summed { sums } | Net::FixedPoint { sums, .. } = net {
        store.write::<u8>(sums).par_chunks_mut(1 << 18).for_each(|bytes| bytes.fill(0));
    }
}
