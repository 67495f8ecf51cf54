use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::deposit::{Shareable, add_float};
use super::{Float, Mirror, Store, TASK};
use crate::backend::Element;
use crate::backend::kernels::{Fault, OVERFLOW_WORD, OwnFluxes, SUM_HEADROOM, Sums};
use crate::math::Vec3;

impl Mirror for OwnFluxes {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        if self.sums.sums.element == Element::I64 {
            let mut sums = store.write::<i64>(self.sums.sums);
            let sums = i64::shared(&mut sums);
            self.for_faces::<R>(store, |index, value| _ = sums[index].fetch_add(value.into() as i64, Relaxed));
        } else {
            let mut sums = store.write::<u32>(self.sums.sums);
            let sums = u32::shared(&mut sums);
            self.for_faces::<R>(store, |index, value| add_float(&sums[index], value.cast()));
        }
    }
}

impl OwnFluxes {
    fn for_faces<R: Float>(&self, store: &Store, atomic_add: impl Fn(usize, R) + Sync) {
        let Sums { sums, exponents, factors, faults } = self.sums;
        let (exponents, factors) = (&*store.read::<u32>(exponents), &*store.read::<R>(factors));
        let (state, mut faults) = (&*store.read::<u8>(self.state), store.write::<u32>(faults));
        let (overflow, variables) = (&u32::shared(&mut faults)[OVERFLOW_WORD], factors.len());
        let add_to_cell = |cell: usize, through: &[R], area: R, fits: bool| match () {
            () if cell >= sums.rows => {}
            () if !fits => _ = overflow.fetch_max(Fault::FluxOverflow.word(cell), Relaxed),
            () => {
                let scale = area * R::of(f32::from_bits(exponents[cell] << 23).into());
                (0..variables).for_each(|k| atomic_add(cell * variables + k, through[k] * scale));
            }
        };
        let (face_cells, normals) = (store.read::<[u32; 2]>(self.face_cells), store.read::<Vec3<R>>(self.normals));
        face_cells[..self.faces].par_chunks(TASK).zip(normals.par_chunks(TASK)).for_each(|(cells, wholes)| {
            let normals: Vec<_> = wholes.iter().map(|&whole| whole / whole.length()).collect();
            let mut fluxes = vec![R::ZERO; cells.len() * variables];
            (self.twin.rust)(state, cells, bytemuck::cast_slice(&normals), bytemuck::cast_slice_mut(&mut fluxes));
            for ((through, &[left, right]), whole) in fluxes.chunks_mut(variables).zip(cells).zip(wholes) {
                (0..variables).for_each(|k| through[k] = through[k] * factors[k]);
                let size = through.iter().fold(R::ZERO, |size, &value| size + value.abs());
                let fits = size.cast::<f32>() < (1 << SUM_HEADROOM) as f32;
                add_to_cell(left as usize, through, whole.length(), fits);
                add_to_cell(right as usize, through, -whole.length(), fits);
            }
        });
    }
}
