//! C's strings, buffers and enums, checked as far as they can be.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int};
use std::mem::MaybeUninit;

use ndarray::{ArrayView1, ArrayView2};

use super::guard::refusal;
use crate::{Error, Result};

/// A place for one result. It may be null, hold nothing yet, or be given twice.
pub type Out<'a, T> = Option<&'a Cell<MaybeUninit<T>>>;

pub fn put<T>(out: Out<T>, value: T) {
    if let Some(place) = out {
        place.set(MaybeUninit::new(value));
    }
}

pub fn null(name: &str) -> Error {
    refusal(format!("`{name}` is null"))
}

/// The choice that C numbers `code`, counting from 0.
pub fn choose<T: Copy>(name: &str, code: c_int, choices: &[T]) -> Result<T> {
    let chosen = usize::try_from(code).ok().and_then(|code| choices.get(code)).copied();
    chosen.ok_or_else(|| refusal(format!("`{name}` is {code}, not 0 to {}", choices.len() - 1)))
}

/// A string argument. Only C can make one.
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub fn optional(&self, name: &str) -> Result<Option<&str>> {
        // SAFETY: the header asks that a string be null or end in a zero.
        let text = (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) });
        text.map(CStr::to_str).transpose().map_err(|_| refusal(format!("`{name}` is not UTF-8")))
    }

    pub fn required(&self, name: &str) -> Result<&str> {
        self.optional(name)?.ok_or_else(|| null(name))
    }
}

/// The caller's numbers, with their name for messages.
pub struct Buffer<'a, T> {
    name: &'static str,
    pub items: &'a [T],
}

impl<'a, T> Buffer<'a, T> {
    /// # Safety
    ///
    /// Unless it is null, `start` leads to `count` items that stay unchanged for `'a`.
    pub unsafe fn new(name: &'static str, start: *const T, count: usize) -> Result<Self> {
        if count == 0 {
            return Ok(Self { name, items: &[] });
        }
        ensure_addressable(name, start, count)?;
        // SAFETY: it is aligned, not null and not too long, and the caller vouches for the rest.
        Ok(Self { name, items: unsafe { std::slice::from_raw_parts(start, count) } })
    }

    pub fn list(&self) -> ArrayView1<'a, T> {
        self.items.into()
    }

    pub fn shaped(&self, [rows, width]: [usize; 2]) -> Result<ArrayView2<'a, T>> {
        let Self { name, items } = *self;
        let view = ArrayView2::from_shape((rows, width), items).ok().filter(|view| view.len() == items.len());
        view.ok_or_else(|| refusal(format!("`{name}` has {} numbers, not {rows} rows of {width}", items.len())))
    }

    /// As many rows of this width as there are.
    pub fn rows_of(&self, width: usize) -> Result<ArrayView2<'a, T>> {
        let (name, count) = (self.name, self.items.len());
        let rows = count.checked_div(width).filter(|rows| rows * width == count);
        let uneven = || refusal(format!("`{name}` has {count} numbers, which make no whole rows of {width}"));
        self.shaped([rows.ok_or_else(uneven)?, width])
    }

    /// So many rows, as wide as they come.
    pub fn in_rows(&self, rows: usize) -> Result<ArrayView2<'a, T>> {
        self.shaped([rows, self.items.len().checked_div(rows).unwrap_or(0)])
    }
}

impl Buffer<'_, u32> {
    pub fn lengths(&self) -> Vec<usize> {
        self.items.iter().map(|&length| length as usize).collect()
    }
}

/// Writes `values` to a buffer, which must be just as long.
///
/// # Safety
///
/// Unless it is null, `start` leads to room for `count` items.
pub unsafe fn fill<T>(name: &str, start: *mut T, count: usize, values: impl ExactSizeIterator<Item = T>) -> Result<()> {
    if count != values.len() {
        return Err(refusal(format!("`{name}` has room for {count} numbers, not {}", values.len())));
    }
    if count > 0 {
        ensure_addressable(name, start, count)?;
    }
    // SAFETY: it is aligned and not null, and `at` is less than `count`.
    (0..count).zip(values).for_each(|(at, value)| unsafe { start.add(at).write(value) });
    Ok(())
}

fn ensure_addressable<T>(name: &str, start: *const T, count: usize) -> Result<()> {
    if start.is_null() {
        Err(null(name))
    } else if !start.is_aligned() {
        Err(refusal(format!("`{name}` is not aligned for its type")))
    } else if count > isize::MAX as usize / size_of::<T>() {
        Err(refusal(format!("`{name}` cannot have {count} numbers")))
    } else {
        Ok(())
    }
}
