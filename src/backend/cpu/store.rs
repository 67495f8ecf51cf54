//! The CPU's fields, lent to kernels as slices of rows.

use std::cell::{Ref, RefCell, RefMut};

use bytemuck::Pod;
use rayon::prelude::*;

use super::lanes::{Lanes, store_lanes};
use super::{Instructions, TASK};
use crate::backend::{Field, Values};

pub struct Store {
    pub instructions: Instructions,
    fields: Vec<RefCell<Values>>,
    nothing: RefCell<Values>,
}

fn no_rows() -> RefCell<Values> {
    RefCell::new(Values::I64(Vec::new()))
}

impl Store {
    pub fn new(instructions: Instructions) -> Self {
        Self { instructions, fields: Vec::new(), nothing: no_rows() }
    }

    pub fn put(&mut self, field: Field, values: Values) {
        self.fields.resize_with(self.fields.len().max(field.id + 1), no_rows);
        self.fields[field.id] = RefCell::new(values);
    }

    pub fn truncate(&mut self, fields: usize) {
        self.fields.truncate(fields);
    }

    pub fn values_mut(&mut self, field: Field) -> &mut Values {
        self.fields[field.id].get_mut()
    }

    pub fn read<T: Pod>(&self, field: Field) -> Ref<'_, [T]> {
        self.read_any(Some(field))
    }

    /// An absent field has no rows, and nor has one that was never put here.
    pub fn read_any<T: Pod>(&self, field: Option<Field>) -> Ref<'_, [T]> {
        let values = field.and_then(|field| self.fields.get(field.id)).unwrap_or(&self.nothing);
        Ref::map(values.borrow(), |values| bytemuck::cast_slice(values.bytes()))
    }

    pub fn write_any<T: Pod>(&self, field: Option<Field>) -> Option<RefMut<'_, [T]>> {
        field.map(|field| self.write(field))
    }

    pub fn write<T: Pod>(&self, field: Field) -> RefMut<'_, [T]> {
        RefMut::map(self.fields[field.id].borrow_mut(), |values| bytemuck::cast_slice_mut(values.bytes_mut()))
    }
}

/// Sets every row, in parallel.
#[inline(always)]
pub fn fill<T: Send>(rows: &mut [T], value: impl Fn(usize) -> T + Sync) {
    rows.par_chunks_mut(TASK).enumerate().for_each(|(task, rows)| {
        for (i, row) in rows.iter_mut().enumerate() {
            *row = value(task * TASK + i);
        }
    });
}

type Task<'a, A, B> = dyn Fn(usize, &mut [A], &mut [B]) + Sync + 'a;

/// Splits a field into parallel tasks. `work` gets the index of its first row, its rows, and the same rows of a second
/// field, which are empty if that field is absent.
pub fn in_tasks<A: Send, B: Send>(first: &mut [A], second: Option<&mut [B]>, work: &Task<A, B>) {
    let second = optional_tasks(second, first.len());
    let tasks = first.par_chunks_mut(TASK).zip(second).enumerate();
    tasks.for_each(|(task, (first, second))| work(task * TASK, first, second.unwrap_or_default()));
}

/// Sets every row, some lanes at a time. `value` gets the first of their rows.
#[inline(always)]
pub fn fill_lanes<L: Lanes, Row: Pod + Send, Wide: Pod>(rows: &mut [Row], value: impl Fn(usize) -> Wide + Sync) {
    in_tasks::<_, ()>(rows, None, &|first, rows, _| {
        L::enter(
            #[inline(always)]
            || {
                for at in (0..rows.len()).step_by(L::COUNT) {
                    store_lanes::<L, _, _>(rows, at, value(first + at));
                }
            },
        )
    });
}

/// One task's rows at a time of a field that may be absent, to zip with those of other fields.
pub fn optional_tasks<T>(rows: Option<&mut [T]>, count: usize) -> Vec<Option<&mut [T]>> {
    let mut tasks = rows.into_iter().flat_map(|rows| rows.chunks_mut(TASK));
    (0..count.div_ceil(TASK)).map(|_| tasks.next()).collect()
}
