//! How a cell's unknowns are packed into a row of a linear solve's vectors, in f32. Unused scalars are left out, and so
//! is the z velocity in 2D.

use std::array::from_fn;

use rayon::prelude::*;

use crate::backend::Description;
use crate::backend::cpu::{Float, TASK};
use crate::math::Row;
use crate::physics::unknowns::{FLOW_UNKNOWNS, UNKNOWNS, Unknowns};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Packing {
    /// The numbers in a row.
    pub size: usize,
    /// Whether velocity along z is left out.
    pub planar: bool,
}

impl Packing {
    pub fn new(equations: usize, dimension: usize) -> Self {
        Self { size: equations + dimension - 3, planar: dimension == 2 }
    }

    pub fn row(self) -> Row {
        Row::Numbers(self.size)
    }

    /// A square block, row by row.
    pub fn block(self) -> Row {
        Row::Numbers(self.size * self.size)
    }

    /// The column of the first transported scalar.
    pub fn first_scalar(self) -> usize {
        FLOW_UNKNOWNS - usize::from(self.planar)
    }

    /// The place in [`Unknowns`] of a row's column.
    #[inline(always)]
    pub fn unknown(self, column: usize) -> usize {
        column + usize::from(self.planar && column >= 3)
    }

    /// Packs a row. Only the first `size` numbers of the result count.
    #[inline(always)]
    pub fn packed<T: Copy>(self, all: Unknowns<T>) -> Unknowns<T> {
        let mut row = all;
        if self.planar {
            row[3..UNKNOWNS - 1].copy_from_slice(&all[4..]);
        }
        row
    }
}

impl Description {
    /// Defines `SIZE`, the type `Packed`, `packed(unknowns)`, `unpacked(row)` and `unknown_in(column)`.
    pub fn packing(self, packing: Packing) -> Self {
        let unknowns: Vec<_> = (0..packing.size).map(|column| packing.unknown(column)).collect();
        let packed: Vec<_> = unknowns.iter().map(|unknown| format!("f32(all[{unknown}])")).collect();
        let column_of = |unknown| unknowns.iter().position(|&found| found == unknown);
        let unpacked: Unknowns<_> =
            std::array::from_fn(|unknown| column_of(unknown).map_or("0.0".into(), |at| format!("real(row[{at}])")));
        let (packed, unpacked, planar) = (packed.join(", "), unpacked.join(", "), packing.planar);
        Self { whole_numbers: true, ..self }.constant("SIZE", format!("{}u", packing.size)).defines(format!(
            "alias Packed = array<f32, SIZE>;
            fn packed(all: Unknowns) -> Packed {{ return Packed({packed}); }}
            fn unpacked(row: Packed) -> Unknowns {{ return Unknowns({unpacked}); }}
            fn unknown_in(column: u32) -> u32 {{ return column + u32({planar} && column >= 3u); }}"
        ))
    }
}

/// An absent vector gives zeros.
#[inline(always)]
pub fn unpacked<R: Float>(packing: Packing, vector: &[f32], cell: usize) -> Unknowns<R> {
    let row = vector.get(cell * packing.size..(cell + 1) * packing.size).unwrap_or_default();
    let columns: Unknowns<R> = from_fn(|i| row.get(i).map_or(R::ZERO, |&it| R::of(it.into())));
    let mut all = columns;
    if packing.planar {
        all[3] = R::ZERO;
        all[4..].copy_from_slice(&columns[3..UNKNOWNS - 1]);
    }
    all
}

/// Sets the row of each cell to `value(cell)`, packed.
#[inline(always)]
pub fn fill_packed<R: Float>(packing: Packing, vector: &mut [f32], value: impl Fn(usize) -> Unknowns<R> + Sync) {
    vector.par_chunks_mut(TASK * packing.size).enumerate().for_each(|(task, rows)| {
        for (cell, row) in (task * TASK..).zip(rows.chunks_exact_mut(packing.size)) {
            let numbers = packing.packed(value(cell)).map(R::cast::<f32>);
            // Copies of a fixed length need no call. The last may overlap the one before.
            for start in (0..UNKNOWNS).step_by(4).map(|start| start.min(packing.size - 4)) {
                row[start..][..4].copy_from_slice(&numbers[start..][..4]);
            }
        }
    });
}
