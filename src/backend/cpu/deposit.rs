//! The face loop, with each way of passing its fluxes on to the cells.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU32};

use super::lanes::Lanes;
use super::store::in_tasks;
use super::{Float, Store};
use crate::backend::Field;
use crate::backend::kernels::rows::Exchange;
use crate::backend::kernels::{Faces, Fault, Flow, Net, OVERFLOW_WORD, SUM_HEADROOM};
use crate::math::Vec3;
use crate::physics::gas::{Conserved, times};

/// Sets the whole fluxes of the faces from one on, and their exchanges if there are any.
type Fill<'a, R> = dyn Fn(usize, &mut [Conserved<R>], &mut [Exchange<R>]) + Sync + 'a;

/// An integer that threads can share as an atomic.
pub(super) trait Shareable: Sized {
    type Atomic;

    fn shared(values: &mut [Self]) -> &[Self::Atomic] {
        const { assert!(size_of::<Self>() == size_of::<Self::Atomic>() && align_of::<Self>() == align_of::<Self::Atomic>()) };
        // SAFETY: the two types have one layout, and the exclusive borrow rules out any access that is not atomic.
        unsafe { std::slice::from_raw_parts(values.as_mut_ptr().cast(), values.len()) }
    }
}

impl Shareable for u32 {
    type Atomic = AtomicU32;
}

impl Shareable for i64 {
    type Atomic = AtomicI64;
}

pub(super) fn add_float(sum: &AtomicU32, value: f32) {
    sum.update(Relaxed, Relaxed, |bits| (f32::from_bits(bits) + value).to_bits());
}

pub(super) fn deposit_all<R: Float>(
    store: &Store,
    net: Net,
    flow: Flow,
    faces: Faces,
    exchanges: Option<Field>,
    range: Range<usize>,
    fill: &Fill<R>,
) {
    let mut exchanges = store.write_any::<Exchange<R>>(exchanges);
    let exchanges = exchanges.as_deref_mut().map(|exchanges| &mut exchanges[range.clone()]);
    let face_cells = &*store.read::<[u32; 2]>(faces.cells);
    let scatter = |exchanges, add_to_cell: &(dyn Fn(usize, usize, Conserved<R>) + Sync)| {
        in_tasks(&mut vec![(); range.len()], exchanges, &|first, task, exchanges| {
            let mut fluxes = vec![Conserved::default(); task.len()];
            fill(range.start + first, &mut fluxes, exchanges);
            for (face, flux) in (range.start + first..).zip(fluxes) {
                let cells = &face_cells[face][..if face < faces.interior { 2 } else { 1 }];
                // Ghosts have no sums: the block that owns them has the face too.
                for (&cell, sign) in
                    cells.iter().zip([R::ONE, -R::ONE]).filter(|&(&cell, _)| (cell as usize) < flow.cells)
                {
                    add_to_cell(face, cell as usize, times(flux, sign));
                }
            }
        });
    };
    match net {
        Net::Stored { fluxes } | Net::Fused { outer_fluxes: fluxes, .. } => {
            let first_row = range.start - (faces.cells.rows - fluxes.rows);
            let fluxes = &mut store.write(fluxes)[first_row..][..range.len()];
            in_tasks(fluxes, exchanges, &|first, fluxes, exchanges| fill(range.start + first, fluxes, exchanges));
        }
        Net::Summed { sums } => {
            let mut sums = store.write::<u32>(sums);
            let sums = u32::shared(&mut sums);
            scatter(exchanges, &|_, cell, flux| {
                for (sum, value) in sums[5 * cell..].iter().zip(bytemuck::cast::<_, [R; 5]>(flux)) {
                    add_float(sum, value.cast());
                }
            });
        }
        Net::FixedPoint { sums, exponents, faults, factors } => {
            let [mass, momentum, energy] = factors.map(R::of);
            let (mut sums, mut faults) = (store.write::<i64>(sums), store.write::<u32>(faults));
            let (sums, faults) = (i64::shared(&mut sums), u32::shared(&mut faults));
            let exponents = &*store.read::<u32>(exponents);
            let normals = &*store.read::<Vec3<R>>(faces.normals);
            scatter(exchanges, &|face, cell, flux| {
                let flux = Conserved {
                    mass: flux.mass * mass,
                    momentum: flux.momentum * momentum,
                    energy: flux.energy * energy,
                };
                let size =
                    bytemuck::cast::<_, [R; 5]>(flux).into_iter().fold(R::ZERO, |size, value| size + value.abs());
                if (size / normals[face].length()).cast::<f32>() < (1 << SUM_HEADROOM) as f32 {
                    let scaled = times(flux, f32::from_bits(exponents[cell] << 23).cast());
                    for (sum, value) in sums[5 * cell..].iter().zip(bytemuck::cast::<_, [R; 5]>(scaled)) {
                        sum.fetch_add(value.into() as i64, Relaxed);
                    }
                } else {
                    faults[OVERFLOW_WORD].fetch_max(Fault::FluxOverflow.word(flow.first_cell + cell), Relaxed);
                }
            });
        }
    }
}
