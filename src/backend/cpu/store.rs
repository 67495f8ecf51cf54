//! The CPU's fields, lent to kernels as slices of rows.

use std::cell::{Ref, RefCell, RefMut};

use bytemuck::Pod;
use rayon::prelude::*;

use super::lanes::{Lanes, scatter};
use super::{Instructions, TASK};
use crate::backend::{Field, TILE, Values, put};
use crate::math::Real;

pub struct Store {
    pub(super) instructions: Instructions,
    fields: Vec<RefCell<Values>>,
    nothing: RefCell<()>,
}

impl Store {
    pub(super) fn new(instructions: Instructions) -> Self {
        Self { instructions, fields: Vec::new(), nothing: RefCell::default() }
    }

    pub(super) fn put(&mut self, field: Field, values: Values) {
        put(&mut self.fields, field.id, RefCell::new(values));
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
pub(super) fn entries(offsets: &[u32], cell: usize) -> impl ExactSizeIterator<Item = usize> {
    let (first, end) = (offsets[cell / TILE] as usize, offsets[cell / TILE + 1] as usize);
    (0..(end - first) / TILE).map(move |k| first + cell % TILE + k * TILE)
}

/// The other cell of a side's face.
#[inline(always)]
pub(super) fn across(cells: [u32; 2], side: usize) -> usize {
    cells[1 - side % 2] as usize
}

/// For the side that each lane has: 1 if its cell is on the face's left, and else -1.
#[inline(always)]
pub(super) fn sign_of<L: Lanes>(side: impl Fn(usize) -> usize) -> L {
    L::from_fn(|lane| Real::of(f64::from(1 - 2 * (side(lane) % 2) as i32)))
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

type Task<'a, A, B> = dyn Fn(usize, &mut [A], &mut [B]) + Sync + 'a;

/// Hands out the rows of a field in tasks, each with its first row and the same rows of a second field.
/// That may be absent, and then has none.
pub(super) fn in_tasks<A: Send, B: Send>(first: &mut [A], second: Option<&mut [B]>, work: &Task<A, B>) {
    let second = optional_tasks(second, first.len());
    let tasks = first.par_chunks_mut(TASK).zip(second).enumerate();
    tasks.for_each(|(task, (first, second))| work(task * TASK, first, second.unwrap_or_default()));
}

/// Sets every row, some lanes at a time. `value` gets the first of their rows.
#[inline(always)]
pub(super) fn fill_lanes<L: Lanes, Row: Pod + Send, Wide: Pod>(rows: &mut [Row], value: impl Fn(usize) -> Wide + Sync) {
    in_tasks::<_, ()>(rows, None, &|first, rows, _| {
        L::enter(
            #[inline(always)]
            || {
                for at in (0..rows.len()).step_by(L::COUNT) {
                    scatter::<L, _, _>(rows, at, value(first + at));
                }
            },
        )
    });
}

/// One task's rows at a time of a field that may be absent, to zip with those of other fields.
pub(super) fn optional_tasks<T>(rows: Option<&mut [T]>, count: usize) -> Vec<Option<&mut [T]>> {
    let mut tasks = rows.into_iter().flat_map(|rows| rows.chunks_mut(TASK));
    (0..count.div_ceil(TASK)).map(|_| tasks.next()).collect()
}

/// The entries of each tile of a table, for a field with `width` items in an entry.
pub(super) fn tiles_of<'a, T>(offsets: &[u32], mut items: &'a mut [T], width: usize) -> Vec<&'a mut [T]> {
    offsets.windows(2).flat_map(|ends| items.split_off_mut(..(ends[1] - ends[0]) as usize * width)).collect()
}
