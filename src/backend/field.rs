//! Arrays that live on a backend, and their values on the host.

use std::ops::Range;

use bytemuck::Pod;
use half::f16;
use rayon::prelude::*;

use crate::math::Row;

/// Rows that the GPU stores together, column by column, so that neighbouring threads read neighbouring words.
pub const TILE: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Element {
    /// A row has an even number of these, and a shader gets them in pairs, as u32. The host too keeps their
    /// tiles column by column.
    F16,
    F32,
    F64,
    U32,
    I64,
}

impl Element {
    pub fn bytes(self) -> usize {
        match self {
            Self::F16 => 2,
            Self::F32 | Self::U32 => 4,
            Self::F64 | Self::I64 => 8,
        }
    }

    /// The bytes that a shader loads as one.
    pub fn word_bytes(self) -> usize {
        self.bytes().max(4)
    }

    /// The gap between 1 and the next number. Fixed-point sums hold f64 fluxes, and indices are exact.
    pub fn epsilon(self) -> f64 {
        match self {
            Self::F16 => f16::EPSILON.into(),
            Self::F32 => f32::EPSILON.into(),
            Self::F64 | Self::I64 => f64::EPSILON,
            Self::U32 => 0.0,
        }
    }
}

/// The two kinds of real number in a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Widths {
    /// States, normals, fluxes and sums.
    pub real: Element,
    /// Gradients, their weights, and the arms from cells to faces.
    pub narrow: Element,
    /// Whether a GPU does the arithmetic of f64 in pairs of f32. Fields hold f64 all the same.
    pub is_double_single: bool,
    /// Whether those products use a fused multiply-add. A GPU sets this for itself.
    pub is_fused: bool,
}

impl Widths {
    pub const DOUBLE_SINGLE: Self = Self { is_double_single: true, ..Self::of(Element::F64) };

    /// One kind throughout.
    pub const fn of(element: Element) -> Self {
        Self { real: element, narrow: element, is_double_single: false, is_fused: false }
    }

    /// As [`Element::epsilon`], but for the arithmetic that a kind of number gets.
    pub fn epsilon(self, element: Element) -> f64 {
        if self.is_double_single && element == Element::F64 { 64.0 * f64::EPSILON } else { element.epsilon() }
    }
}

/// How a GPU keeps a field's rows. The host keeps them one after the other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    /// In [`TILE`]s, column by column.
    Tiles,
    /// As the host does.
    Rows,
    /// Likewise, but padded to whole vectors of four f32, which a thread loads at once. That suits long rows that are read
    /// in no order.
    Quads,
}

/// A handle to an array on a backend.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Field {
    pub id: usize,
    /// The field that it was made [like](super::Device::zeros_like), or else itself.
    pub template_id: usize,
    pub name: &'static str,
    pub rows: usize,
    pub row: Row,
    pub element: Element,
    pub storage: Storage,
}

impl Field {
    /// For a new field whose rows are read in no order, or cross the bus often. It is read and written in whole rows.
    pub fn untiled(self) -> Self {
        Self { storage: Storage::Rows, ..self }
    }

    pub fn row_bytes(self) -> u64 {
        (self.row.width() * self.element.bytes()) as u64
    }

    /// The number of words in a row, as a shader sees it.
    pub fn words(self) -> usize {
        let words = self.row_bytes() as usize / self.element.word_bytes();
        if self.storage == Storage::Quads { words.next_multiple_of(4) } else { words }
    }

    /// Its size on a GPU, in whole tiles. A binding cannot be empty.
    pub fn bytes(self) -> u64 {
        self.rows.max(1).next_multiple_of(TILE) as u64 * (self.words() * self.element.word_bytes()) as u64
    }

    pub fn whole(self) -> (Field, Range<usize>) {
        (self, 0..self.rows)
    }
}

/// A field's numbers on the host, row after row.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    F16(Vec<u16>),
    F32(Vec<f32>),
    F64(Vec<f64>),
    U32(Vec<u32>),
    I64(Vec<i64>),
}

impl Values {
    pub fn zeros(element: Element, count: usize) -> Self {
        match element {
            Element::F16 => Self::F16(vec![0; count]),
            Element::F32 => Self::F32(vec![0.0; count]),
            Element::F64 => Self::F64(vec![0.0; count]),
            Element::U32 => Self::U32(vec![0; count]),
            Element::I64 => Self::I64(vec![0; count]),
        }
    }

    /// Rows of f64, narrowed if `element` asks for it.
    pub fn reals<T: Pod>(element: Element, rows: Vec<T>) -> Self {
        let values: Vec<f64> = bytemuck::cast_vec(rows);
        match element {
            Element::F32 => Self::F32(values.into_par_iter().map(|value| value as f32).collect()),
            _ => Self::F64(values),
        }
    }

    /// As rows of f64.
    pub fn into_rows<T: Pod>(self) -> Vec<T> {
        let values: Vec<f64> = match self {
            Self::F64(values) => values,
            Self::F16(values) => values.into_par_iter().map(|bits| f16::from_bits(bits).into()).collect(),
            Self::F32(values) => values.into_par_iter().map(f64::from).collect(),
            Self::U32(values) => values.into_par_iter().map(f64::from).collect(),
            Self::I64(values) => values.into_par_iter().map(|value| value as f64).collect(),
        };
        // Spare capacity that is no whole number of rows would stop the cast.
        bytemuck::cast_slice_box(values.into_boxed_slice()).into_vec()
    }

    /// Keeps only `count` numbers, from the `first` on.
    pub fn keep(&mut self, first: usize, count: usize) {
        fn keep<T>(values: &mut Vec<T>, first: usize, count: usize) {
            values.truncate(first + count);
            values.drain(..first);
        }
        match self {
            Self::F16(values) => keep(values, first, count),
            Self::F32(values) => keep(values, first, count),
            Self::F64(values) => keep(values, first, count),
            Self::U32(values) => keep(values, first, count),
            Self::I64(values) => keep(values, first, count),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::F16(values) => bytemuck::cast_slice(values),
            Self::F32(values) => bytemuck::cast_slice(values),
            Self::F64(values) => bytemuck::cast_slice(values),
            Self::U32(values) => bytemuck::cast_slice(values),
            Self::I64(values) => bytemuck::cast_slice(values),
        }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        match self {
            Self::F16(values) => bytemuck::cast_slice_mut(values),
            Self::F32(values) => bytemuck::cast_slice_mut(values),
            Self::F64(values) => bytemuck::cast_slice_mut(values),
            Self::U32(values) => bytemuck::cast_slice_mut(values),
            Self::I64(values) => bytemuck::cast_slice_mut(values),
        }
    }
}
