//! Any list of real fields, read and written number by number, on either backend.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU32};

use crate::backend::cpu::{Float, Store};
use crate::backend::{Access, Description, Element, Field};
use crate::math::Row;
use crate::ops::residual::scatter::Shareable;

/// What a shader calls each of them.
#[rustfmt::skip]
const NAMES: [&str; 32] = [
    "f0", "f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9", "f10", "f11", "f12", "f13", "f14", "f15", "f16", "f17",
    "f18", "f19", "f20", "f21", "f22", "f23", "f24", "f25", "f26", "f27", "f28", "f29", "f30", "f31",
];

impl Description {
    /// Binds them for [`number_in_wgsl`].
    pub fn numbered(self, fields: impl Iterator<Item = (Field, Access)>) -> Self {
        fields.enumerate().fold(self, |described, (index, (field, access))| {
            described.binds(NAMES[index], Field { row: Row::Numbers(field.row.width()), ..field }, access)
        })
    }
}

/// One number of the field that has this place in the list.
pub fn number_in_wgsl(field: usize, row: &str, column: usize) -> String {
    format!("{0}_data[{0}_index({row}, {column}u)]", NAMES[field])
}

/// A field that the CPU's threads share. No two of them touch a number that one of them writes.
#[derive(Clone, Copy)]
pub enum Numbers<'a> {
    F32(&'a [AtomicU32]),
    F64(&'a [AtomicI64]),
}

impl Numbers<'_> {
    pub fn with(store: &Store, fields: &[Field], work: impl FnOnce(&[Numbers])) {
        let mut borrowed: Vec<_> = fields.iter().map(|&field| store.write::<u8>(field)).collect();
        let shared = borrowed.iter_mut().zip(fields).map(|(bytes, field)| match field.element {
            Element::F32 => Numbers::F32(u32::shared(bytemuck::cast_slice_mut(bytes))),
            _ => Numbers::F64(i64::shared(bytemuck::cast_slice_mut(bytes))),
        });
        work(&shared.collect::<Vec<_>>());
    }

    #[inline(always)]
    pub fn get<R: Float>(self, at: usize) -> R {
        match self {
            Self::F32(numbers) => R::of(f32::from_bits(numbers[at].load(Relaxed)).into()),
            Self::F64(numbers) => R::of(f64::from_bits(numbers[at].load(Relaxed).cast_unsigned())),
        }
    }

    #[inline(always)]
    pub fn set<R: Float>(self, at: usize, value: R) {
        match self {
            Self::F32(numbers) => numbers[at].store((value.into() as f32).to_bits(), Relaxed),
            Self::F64(numbers) => numbers[at].store(value.into().to_bits().cast_signed(), Relaxed),
        }
    }
}
