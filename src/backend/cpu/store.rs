//! The CPU's fields, lent to kernels as slices of rows.

use std::cell::{Ref, RefCell, RefMut};

use bytemuck::Pod;
use rayon::prelude::*;

use super::TASK;
use crate::backend::{Field, TILE, Values};

#[derive(Default)]
pub struct Store {
    fields: Vec<RefCell<Values>>,
    nothing: RefCell<()>,
}

impl Store {
    pub(super) fn push(&mut self, values: Values) {
        self.fields.push(RefCell::new(values));
    }

    pub(super) fn truncate(&mut self, fields: usize) {
        self.fields.truncate(fields);
    }

    pub(super) fn values_mut(&mut self, field: Field) -> &mut Values {
        self.fields[field.id].get_mut()
    }

    pub(super) fn read<T: Pod>(&self, field: Field) -> Ref<'_, [T]> {
        Ref::map(self.fields[field.id].borrow(), |values| bytemuck::cast_slice(values.bytes()))
    }

    /// An absent field has no rows.
    pub(super) fn read_any<T: Pod>(&self, field: Option<Field>) -> Ref<'_, [T]> {
        field.map_or_else(|| Ref::map(self.nothing.borrow(), |()| &[][..]), |field| self.read(field))
    }

    pub(super) fn write_any<T: Pod>(&self, field: Option<Field>) -> Option<RefMut<'_, [T]>> {
        field.map(|field| self.write(field))
    }

    pub(super) fn write<T: Pod>(&self, field: Field) -> RefMut<'_, [T]> {
        RefMut::map(self.fields[field.id].borrow_mut(), |values| bytemuck::cast_slice_mut(values.bytes_mut()))
    }
}

/// A cell's entries in the ragged fields of a table with these offsets.
#[inline(always)]
pub(super) fn entries(offsets: &[u32], cell: usize) -> impl Iterator<Item = usize> {
    let (first, end) = (offsets[cell / TILE] as usize, offsets[cell / TILE + 1] as usize);
    (0..(end - first) / TILE).map(move |k| first + cell % TILE + k * TILE)
}

/// The other cell of a side's face.
#[inline(always)]
pub(super) fn across(cells: [u32; 2], side: usize) -> usize {
    cells[1 - side % 2] as usize
}

/// Sets every row, in parallel.
#[inline(always)]
pub(super) fn fill<T: Send>(rows: &mut [T], value: impl Fn(usize) -> T + Sync) {
    rows.par_chunks_mut(TASK).enumerate().for_each(|(task, rows)| {
        for (i, row) in rows.iter_mut().enumerate() {
            *row = value(task * TASK + i);
        }
    });
}

/// Sets every row of one field, and the same rows of a second if there is one. Each task gets its own scratch.
#[inline(always)]
pub(super) fn fill_both<A: Send, B: Send, S>(
    first: &mut [A],
    second: Option<&mut [B]>,
    scratch: impl Fn() -> S + Sync,
    value: impl Fn(usize, &mut S) -> (A, B) + Sync,
) {
    let second = optional_tasks(second, first.len());
    first.par_chunks_mut(TASK).zip(second).enumerate().for_each(|(task, (first, mut second))| {
        let mut scratch = scratch();
        for (i, row) in first.iter_mut().enumerate() {
            let other;
            (*row, other) = value(task * TASK + i, &mut scratch);
            if let Some(second) = &mut second {
                second[i] = other;
            }
        }
    });
}

/// One task's rows at a time of a field that may be absent, to zip with those of other fields.
pub(super) fn optional_tasks<T>(rows: Option<&mut [T]>, count: usize) -> Vec<Option<&mut [T]>> {
    let mut tasks = rows.into_iter().flat_map(|rows| rows.chunks_mut(TASK));
    (0..count.div_ceil(TASK)).map(|_| tasks.next()).collect()
}
