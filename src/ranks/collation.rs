//! Collation: brings arrays whose rows lie on many ranks to rank 0, in order and a block at a time, so that rank 0
//! never holds a whole array.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use rayon::prelude::*;

use super::Ranks;
use crate::Result;

/// Rows in a block: whole chunks of an HDF5 dataset.
const BLOCK: usize = 1 << 16;
/// Rows that one thread fills.
const TASK: usize = 1 << 12;

/// Which of some numbered things, such as a mesh's cells, this rank has. Several ranks may have the same.
#[derive(Debug, Clone)]
pub struct Numbering {
    pub ranks: Ranks,
    /// How many there are on all ranks.
    pub whole: usize,
    /// The numbers that this rank has, in ascending order. None means all.
    pub own: Option<Arc<[u32]>>,
}

impl Numbering {
    pub fn all(whole: usize) -> Self {
        Self { ranks: Ranks::ALONE, whole, own: None }
    }

    /// How many this rank has.
    pub fn rows(&self) -> usize {
        self.own.as_ref().map_or(self.whole, |own| own.len())
    }

    pub fn number(&self, row: usize) -> usize {
        self.own.as_ref().map_or(row, |own| own[row] as usize)
    }

    pub fn row_of(&self, number: usize) -> Option<usize> {
        self.rows_in(number..number + 1).next()
    }

    fn rows_in(&self, numbers: Range<usize>) -> Range<usize> {
        let before = |number: usize| match &self.own {
            Some(own) => own.partition_point(|&own| (own as usize) < number),
            None => number.min(self.whole),
        };
        before(numbers.start)..before(numbers.end)
    }
}

/// A handle to an array of a [`Collation`].
#[derive(Clone, Copy)]
pub struct Array<T> {
    index: usize,
    /// The items on all ranks together.
    pub items: usize,
    /// Items in a row of its dataset.
    pub width: usize,
    item: PhantomData<T>,
}

/// Gives the bytes of some of this rank's rows, and the length of each row.
type Fill<'a> = Box<dyn Fn(Range<usize>) -> (Vec<u8>, Vec<usize>) + Sync + 'a>;

/// Every rank adds the same arrays, and then calls [`lead`](Self::lead).
pub struct Collation<'a> {
    ranks: &'a Ranks,
    arrays: Vec<(&'a Numbering, Fill<'a>)>,
}

impl<'a> Collation<'a> {
    pub fn new(ranks: &'a Ranks) -> Self {
        Self { ranks, arrays: Vec::new() }
    }

    /// An array with `width` items in each row.
    pub fn table<T: Pod, Row: IntoIterator<Item = T>>(
        &mut self,
        rows: &'a Numbering,
        width: usize,
        row: impl Fn(usize) -> Row + Sync + 'a,
    ) -> Array<T> {
        let fill = move |indices: Range<usize>| {
            let mut items = Vec::with_capacity(indices.len() * width);
            let append = |index| {
                let before = items.len();
                items.extend(row(index));
                (items.len() - before) * size_of::<T>()
            };
            let lengths = indices.map(append).collect();
            (bytemuck::cast_slice(&items).to_vec(), lengths)
        };
        self.arrays.push((rows, Box::new(fill)));
        Array { index: self.arrays.len() - 1, items: rows.whole * width, width, item: PhantomData }
    }

    /// Rows of `width` numbers that lie end to end.
    pub fn numbers(&mut self, rows: &'a Numbering, width: usize, values: &'a [f64]) -> Array<f64> {
        self.table(rows, width, move |row| values[row * width..][..width].iter().copied())
    }

    /// Rows of any length, end to end, and their lengths. No two ranks may have the same row.
    pub fn lists<T: Pod, Row: IntoIterator<Item = T>>(
        &mut self,
        rows: &'a Numbering,
        row: impl Fn(usize) -> Row + Copy + Send + Sync + 'a,
    ) -> Result<(Array<T>, Array<i64>)> {
        let length = move |index| row(index).into_iter().count();
        let items = self.ranks.sum((0..rows.rows()).into_par_iter().map(length).sum::<usize>())?;
        Ok((Array { items, ..self.table(rows, 1, row) }, self.table(rows, 1, move |index| [length(index) as i64])))
    }

    /// Rank 0 does `work`, while the others send it the blocks that it asks for.
    pub fn lead(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        self.ranks.together(|| {
            if self.ranks.is_first() {
                return work().and_then(|()| self.ranks.broadcast::<usize>(Vec::new()).map(drop));
            }
            while let [array, first] = self.ranks.broadcast(Vec::new())?[..] {
                let (ends, bytes) = self.own_part(array, first);
                self.ranks.send(0, &ends).and_then(|()| self.ranks.send_bytes(0, bytes))?;
            }
            Ok(())
        })
    }

    /// This rank's rows in a block: for each, its place in the block and the end of its bytes, and then the bytes.
    fn own_part(&self, array: usize, first: usize) -> (Vec<[usize; 2]>, Vec<u8>) {
        let (rows, (bytes, lengths), mut end) = (self.arrays[array].0, self.filled(array, first), 0);
        let end_of = |(row, length)| {
            end += length;
            [rows.number(row) - first, end]
        };
        (rows.rows_in(first..first + BLOCK).zip(lengths.concat()).map(end_of).collect(), bytes.concat())
    }

    /// What [`Fill`] gives for each task in a block.
    fn filled(&self, array: usize, first: usize) -> (Vec<Vec<u8>>, Vec<Vec<usize>>) {
        let (rows, fill) = &self.arrays[array];
        let own = rows.rows_in(first..first + BLOCK);
        own.clone().into_par_iter().step_by(TASK).map(|start| fill(start..own.end.min(start + TASK))).unzip()
    }

    fn block(&self, array: usize, first: usize) -> Result<Vec<u8>> {
        if self.ranks.count() == 1 {
            return Ok(self.filled(array, first).0.concat());
        }
        self.ranks.broadcast(vec![array, first])?;
        let mut parts = vec![self.own_part(array, first)];
        for rank in self.ranks.others() {
            parts.push((self.ranks.receive(rank)?, self.ranks.receive_bytes(rank)?));
        }
        let mut rows = vec![&[][..]; BLOCK];
        for (ends, bytes) in &parts {
            let mut start = 0;
            ends.iter().for_each(|&[place, end]| rows[place] = &bytes[std::mem::replace(&mut start, end)..end]);
        }
        Ok(rows.concat())
    }

    /// On rank 0, within [`lead`](Self::lead). An error is text, for the writer to place.
    pub fn blocks<T: Pod>(&self, array: Array<T>) -> impl Iterator<Item = std::result::Result<Vec<T>, String>> {
        let block = move |first| self.block(array.index, first).map(|bytes| bytemuck::pod_collect_to_vec(&bytes));
        (0..self.arrays[array.index].0.whole).step_by(BLOCK).map(move |first| block(first).map_err(|it| it.to_string()))
    }

    /// As [`blocks`](Self::blocks), with each length replaced by what `place` makes of it and the sum so far.
    pub fn ends(
        &self,
        lengths: Array<i64>,
        place: fn(i64, i64) -> i64,
    ) -> impl Iterator<Item = std::result::Result<Vec<i64>, String>> {
        let mut sum = 0;
        self.blocks(lengths).map(move |block| {
            let end = |length| {
                sum += length;
                place(length, sum)
            };
            Ok(block?.into_iter().map(end).collect())
        })
    }

    /// A hash of some arrays' bytes, on every rank.
    pub fn digest<T: Pod>(&self, arrays: &[Array<T>]) -> Result<u128> {
        let mut hash = xxhash_rust::xxh3::Xxh3::new();
        self.lead(|| {
            let mut blocks = arrays.iter().flat_map(|&array| self.blocks(array));
            blocks.try_for_each(|it| it.map(|it| hash.update(bytemuck::cast_slice(&it))).map_err(crate::Error::Device))
        })?;
        Ok(self.ranks.broadcast(vec![hash.digest128()])?[0])
    }
}
