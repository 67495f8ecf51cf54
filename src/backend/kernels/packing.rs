//! The vectors of a linear solve. They are f32, and hold only the unknowns that can change.

use super::rows::Unknowns;
use crate::backend::Row;
use crate::backend::description::Description;

#[derive(Debug, Clone, Copy)]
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

    /// The place in [`Unknowns`] of a row's column.
    #[inline(always)]
    pub fn unknown(self, column: usize) -> usize {
        column + usize::from(self.planar && column >= 3)
    }

    /// Only the first `size` count.
    #[inline(always)]
    pub fn packed<T: Copy>(self, all: Unknowns<T>) -> Unknowns<T> {
        let [density, x, y, z, pressure, first, second] = all;
        if self.planar { [density, x, y, pressure, first, second, z] } else { all }
    }
}

impl Description {
    /// Defines `SIZE`, the type `Packed`, `packed(unknowns)`, `unpacked(row)` and `unknown_in(column)`.
    pub(super) fn packing(self, packing: Packing) -> Self {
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
