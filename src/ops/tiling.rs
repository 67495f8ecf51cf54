//! Lays out lists of unequal length, one for each cell, in the padded and interleaved tiles of a [`Table`].

use rayon::prelude::*;

use super::tables::Table;
use crate::Result;
use crate::backend::{Device, TILE};

/// Where each tile starts. A tile is as wide as the longest list among its cells.
pub struct Tiling {
    cells: usize,
    offsets: Vec<usize>,
}

impl Tiling {
    pub fn new(cells: usize, length: impl Fn(usize) -> usize + Sync) -> Self {
        let longest = |tile: usize| (tile * TILE..cells.min((tile + 1) * TILE)).map(&length).max().unwrap_or(0);
        let lengths: Vec<_> = (0..cells.div_ceil(TILE)).into_par_iter().map(longest).collect();
        Self::of_widths(cells, lengths.into_iter())
    }

    fn of_widths(cells: usize, widths: impl Iterator<Item = usize>) -> Self {
        let mut offsets = vec![0];
        widths.for_each(|width| offsets.push(offsets[offsets.len() - 1] + width * TILE));
        Self { cells, offsets }
    }

    fn widths(&self) -> impl Iterator<Item = usize> {
        self.offsets.windows(2).map(|ends| (ends[1] - ends[0]) / TILE)
    }

    /// Pads the narrowest tenth of the tiles. Shaders unroll their loops up to the smallest width, which a few narrow
    /// tiles would otherwise set.
    pub fn evened(self) -> Self {
        let mut widths: Vec<_> = self.widths().collect();
        let tenth = widths.len() / 10;
        let min_width = *widths.select_nth_unstable(tenth).1;
        Self::of_widths(self.cells, self.widths().map(|width| width.max(min_width)))
    }

    pub fn entries(&self) -> usize {
        self.offsets[self.offsets.len() - 1]
    }

    /// The place of a cell's entry number `k`.
    pub fn entry(&self, cell: usize, k: usize) -> usize {
        self.offsets[cell / TILE] + cell % TILE + k * TILE
    }

    /// Builds one ragged field. `list` gets a cell and an empty list to fill, and `padding` gives the entry that fills
    /// the rest of the cell's width.
    pub fn lay_out<T: Copy + Send + Sync>(
        &self,
        list: impl Fn(usize, &mut Vec<T>) + Sync,
        padding: impl Fn(usize) -> T + Sync,
    ) -> Vec<T> {
        let mut entries: Vec<T> = rayon::iter::repeat_n(padding(0), self.entries()).collect();
        let mut rest = entries.as_mut_slice();
        let tiles: Vec<_> = self.offsets.windows(2).flat_map(|ends| rest.split_off_mut(..ends[1] - ends[0])).collect();
        tiles.into_par_iter().enumerate().for_each_init(Vec::new, |own, (tile, entries)| {
            for (lane, cell) in (tile * TILE..self.cells).take(TILE).enumerate() {
                own.clear();
                list(cell, own);
                own.resize(entries.len() / TILE, padding(cell));
                own.iter().enumerate().for_each(|(k, &entry)| entries[k * TILE + lane] = entry);
            }
        });
        entries
    }

    pub fn upload(&self, device: &mut Device, name: &'static str) -> Result<Table> {
        let rows = self.offsets.iter().map(|&offset| [offset as u32]).collect();
        let min_width = self.widths().min().unwrap_or(0);
        let is_uniform = self.widths().all(|width| width == min_width);
        Ok(Table { offsets: device.indices(name, rows, [self.entries() + 1])?, min_width, is_uniform })
    }
}
