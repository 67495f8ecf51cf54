//! The maximum norm of a direction, which sets the length of a finite difference along it.

use rayon::prelude::*;

use super::packing::Packing;
use crate::backend::cpu::{Float, Store, TASK};
use crate::backend::{Description, Field, Kernel, WORKGROUP};
use crate::physics::unknowns::UNKNOWNS;

#[derive(Debug, Clone, Copy)]
pub struct MaxNorm {
    pub direction: Field,
    pub packing: Packing,
    /// The factors on the density and on the transported scalars, where the other components have 1.
    pub density_weight: f64,
    pub scalar_weight: f64,
    /// Gets the norm over each workgroup of cells.
    pub largest: Field,
}

impl Kernel for MaxNorm {
    fn describe(&self) -> Description {
        Description::by_workgroups("max_norm", self.direction, wgsl!("ops/implicit/max_norm"))
            .reads("direction", self.direction)
            .writes("largest", self.largest)
            .constant("FIRST_SCALAR", format!("{}u", self.packing.first_scalar()))
            .real("density_weight", self.density_weight)
            .real("scalar_weight", self.scalar_weight)
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        let (width, mut weights) = (self.packing.size, [1.0; UNKNOWNS]);
        weights[0] = self.density_weight as f32;
        weights[self.packing.first_scalar()..].fill(self.scalar_weight as f32);
        let direction = &*store.read::<f32>(self.direction);
        let groups = direction.par_chunks(WORKGROUP * width).with_min_len(TASK / WORKGROUP);
        groups.zip(&mut *store.write::<R>(self.largest)).for_each(|(numbers, largest)| {
            // Magnitudes are in the order of their bits, and a maximum of integers may be taken in any order.
            let greater = |bits: i32, (number, weight): (&f32, f32)| bits.max((number * weight).abs().to_bits() as i32);
            let of_row = |bits, row: &[f32]| row.iter().zip(weights).fold(bits, greater);
            *largest = R::of(f32::from_bits(numbers.chunks_exact(width).fold(0, of_row) as u32).into());
        });
    }
}
