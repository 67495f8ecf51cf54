//! Renumbers cells along a Morton (Z-order) space-filling curve, so that neighbours in space are near in memory.

use rayon::prelude::*;

use crate::math::bounds;
use crate::mesh::Mesh;

/// The bits of each coordinate in a Morton key. They are interleaved in two halves, so that each fits in a `u64`.
const BITS: i32 = 42;

impl Mesh {
    /// The cells along a Morton curve.
    pub(crate) fn locality_order(&self) -> Vec<u32> {
        let [low, high] = self.bounds().map(|corner| corner.to_array());
        // The curve's grid is scaled to the median cell, so that it cuts between the rows of a structured region.
        let sample = (0..self.cells()).step_by(self.cells() / 1000 + 1).map(|cell| {
            let [low, high] = bounds(self.cell_nodes[cell].iter().map(|&node| self.nodes[node as usize]));
            (high - low).to_array()
        });
        let mut extents: Vec<_> = sample.collect();
        let mut ticks_per_metre = [0.0; 3];
        for axis in 0..self.dimension {
            extents.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
            ticks_per_metre[axis] = 1.0 / extents[extents.len() / 2][axis];
        }
        let widest = (0..3).map(|axis| (high[axis] - low[axis]) * ticks_per_metre[axis]).fold(1.0, f64::max);
        let refinement = 2f64.powi(BITS - 1 - widest.log2().ceil() as i32);

        let key = |cell: usize| {
            let centre = self.cell_centres[cell].to_array();
            let tick = |axis: usize| ((centre[axis] - low[axis]) * ticks_per_metre[axis] * refinement) as u64;
            let interleaved = |shift: i32| (0..3).fold(0, |key, axis| key | spread(tick(axis) >> shift) << axis);
            (interleaved(BITS / 2), interleaved(0), cell as u32)
        };
        let mut keyed: Vec<_> = (0..self.cells()).into_par_iter().map(key).collect();
        keyed.par_sort_unstable();
        keyed.into_par_iter().map(|(_, _, cell)| cell).collect()
    }
}

/// The place of each item in an `order`.
pub fn places_in(order: impl ExactSizeIterator<Item = usize>) -> Vec<u32> {
    let mut places = vec![0; order.len()];
    (0..).zip(order).for_each(|(place, item)| places[item] = place);
    places
}

/// Puts two zeros between each of the lowest 21 bits.
fn spread(bits: u64) -> u64 {
    (0..BITS / 2).fold(0, |spread, bit| spread | (bits >> bit & 1) << (3 * bit))
}
