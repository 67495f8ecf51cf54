//! One block's faces among those of an interface or a port, and what each of them is made of.

use std::ops::Range;

use crate::backend::cpu::Store;
use crate::backend::{Description, Field};
use crate::ops::tables::Lists;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OwnFaces {
    /// The index of each among the block's boundary faces.
    pub indices: Field,
    /// The row of the first in the tables. The others follow it.
    pub first_row: usize,
}

impl Description {
    pub fn own_faces(self, faces: OwnFaces) -> Self {
        self.reads("indices", faces.indices).count("first_row", faces.first_row)
    }

    /// For each row of the tables, the face's mortars or pieces.
    pub fn face_parts(self, parts: Lists) -> Self {
        self.reads("part_offsets", parts.offsets).reads("parts", parts.items)
    }
}

impl OwnFaces {
    /// For each: its index, its row, and its items among the `parts`.
    pub fn with(self, store: &Store, parts: Lists) -> Vec<(usize, usize, Range<usize>)> {
        let (indices, offsets) = (store.read::<u32>(self.indices), store.read::<u32>(parts.offsets));
        let face =
            |(row, &index): (usize, &u32)| (index as usize, row, offsets[row] as usize..offsets[row + 1] as usize);
        (self.first_row..).zip(&*indices).map(face).collect()
    }
}
