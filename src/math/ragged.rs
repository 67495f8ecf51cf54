//! A list of lists in one allocation.

use std::ops::Index;

use rayon::prelude::*;

/// Rows of unequal length, such as each cell's nodes.
#[derive(Debug, Clone, PartialEq)]
pub struct Ragged<T> {
    offsets: Vec<usize>,
    items: Vec<T>,
}

impl<T> Default for Ragged<T> {
    fn default() -> Self {
        Self { offsets: vec![0], items: Vec::new() }
    }
}

impl<T> Ragged<T> {
    /// Appends a row.
    pub fn push(&mut self, row: impl IntoIterator<Item = T>) {
        self.items.extend(row);
        self.offsets.push(self.items.len());
    }

    /// Cuts `items` into rows of these lengths, if they add up.
    pub fn from_lengths(items: Vec<T>, lengths: impl IntoIterator<Item = usize>) -> Option<Self> {
        let mut offsets = vec![0usize];
        for length in lengths {
            offsets.push(offsets[offsets.len() - 1].checked_add(length)?);
        }
        (offsets.last() == Some(&items.len())).then_some(Self { offsets, items })
    }

    /// Removes every row, and keeps the memory.
    pub(crate) fn clear(&mut self) {
        self.offsets.truncate(1);
        self.items.clear();
    }

    /// One row, to change in place.
    pub(crate) fn row_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.items[self.offsets[row]..self.offsets[row + 1]]
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The rows in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        (0..self.len()).map(|row| &self[row])
    }

    /// Where each row starts in [`items`](Self::items), and then where the last one ends.
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// All rows, end to end.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// All rows, end to end, to keep.
    pub(crate) fn into_items(self) -> Vec<T> {
        self.items
    }

    /// All rows, end to end, to change in place.
    pub(crate) fn items_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}

impl<T: Copy + Default + Send + Sync> Ragged<T> {
    /// Builds the rows in parallel. `fill` gets a row's number and an empty list to put it in.
    pub(crate) fn from_fn(rows: usize, fill: impl Fn(usize, &mut Vec<T>) + Sync) -> Self {
        const PART: usize = 4096;
        let mut offsets = vec![0; rows + 1];
        let parts: Vec<Vec<T>> = (offsets[1..].par_chunks_mut(PART).enumerate())
            .map(|(part, lengths)| {
                let (mut items, mut row) = (Vec::new(), Vec::new());
                for (i, length) in lengths.iter_mut().enumerate() {
                    row.clear();
                    fill(part * PART + i, &mut row);
                    *length = row.len();
                    items.extend_from_slice(&row);
                }
                items
            })
            .collect();
        for row in 0..rows {
            offsets[row + 1] += offsets[row];
        }
        let mut items: Vec<T> = rayon::iter::repeat_n(T::default(), offsets[rows]).collect();
        let mut rest = items.as_mut_slice();
        let targets: Vec<_> = parts.iter().flat_map(|part| rest.split_off_mut(..part.len())).collect();
        targets.into_par_iter().zip(parts).for_each(|(target, part)| target.copy_from_slice(&part));
        Self { offsets, items }
    }
}

impl<T> Index<usize> for Ragged<T> {
    type Output = [T];
    fn index(&self, row: usize) -> &[T] {
        &self.items[self.offsets[row]..self.offsets[row + 1]]
    }
}

impl<T, Row: IntoIterator<Item = T>> FromIterator<Row> for Ragged<T> {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Self {
        let mut ragged = Self::default();
        rows.into_iter().for_each(|row| ragged.push(row));
        ragged
    }
}
