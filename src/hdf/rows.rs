//! Writes and reads a dataset some rows at a time.

use std::ops::Range;

use hdf5::{Dataset, Group, H5Type};
use ndarray::{ArrayView, IxDyn, SliceInfo, SliceInfoElem};

use crate::math::Ragged;

const CHUNK_ROWS: usize = 1 << 15;

fn slice(dataset: &Dataset, rows: Range<usize>) -> hdf5::Result<SliceInfo<Vec<SliceInfoElem>, IxDyn, IxDyn>> {
    let columns = (1..dataset.ndim()).map(|_| (..).into());
    Ok(SliceInfo::try_from([rows.into()].into_iter().chain(columns).collect::<Vec<SliceInfoElem>>())?)
}

/// Writes blocks of whole rows, one after the other.
pub fn fill<T: H5Type>(
    dataset: &Dataset,
    mut first_row: usize,
    blocks: impl IntoIterator<Item = Result<impl AsRef<[T]>, String>>,
) -> hdf5::Result<()> {
    let mut shape = dataset.shape();
    let width: usize = shape[1..].iter().product();
    for block in blocks {
        let block = block?;
        shape[0] = block.as_ref().len() / width;
        if shape[0] > 0 {
            let rows = slice(dataset, first_row..first_row + shape[0])?;
            dataset.write_slice(ArrayView::from_shape(&shape[..], block.as_ref())?, rows)?;
        }
        first_row += shape[0];
    }
    Ok(())
}

/// So many numbers in rows of `width`, with checksums.
pub fn store_blocks<T: H5Type>(
    group: &Group,
    name: &str,
    [count, width]: [usize; 2],
    blocks: impl IntoIterator<Item = Result<impl AsRef<[T]>, String>>,
) -> hdf5::Result<()> {
    let shape = |rows: usize| if width == 1 { vec![rows] } else { vec![rows, width] };
    let (rows, builder) = (count / width, group.new_dataset::<T>());
    let builder = if rows == 0 { builder } else { builder.chunk(shape(rows.min(CHUNK_ROWS))).fletcher32() };
    fill(&builder.shape(shape(rows)).create(name)?, 0, blocks)
}

/// Some runs of rows of `width` numbers, end to end. In ascending order, each chunk that has any is read once.
pub fn fetch_rows<T: H5Type + Copy>(
    group: &Group,
    name: &str,
    width: usize,
    runs: impl IntoIterator<Item = Range<usize>>,
) -> hdf5::Result<Vec<T>> {
    let dataset = group.dataset(name).map_err(|error| format!("`{name}` cannot be opened: {error}"))?;
    let rows = dataset.shape().first().copied().filter(|rows| rows.checked_mul(width) == Some(dataset.size()));
    let (mut values, mut chunk, mut held) = (Vec::new(), Vec::new(), 0..0);
    for mut run in runs {
        let rows = rows.filter(|&rows| run.end <= rows).ok_or_else(|| format!("`{name}` has too few rows"))?;
        while !run.is_empty() {
            if !held.contains(&run.start) {
                let first = run.start / CHUNK_ROWS * CHUNK_ROWS;
                held = first..rows.min(first + CHUNK_ROWS);
                chunk = dataset.read_slice::<T, _, IxDyn>(slice(&dataset, held.clone())?)?.into_raw_vec_and_offset().0;
            }
            let end = run.end.min(held.end);
            values.extend_from_slice(&chunk[(run.start - held.start) * width..(end - held.start) * width]);
            run.start = end;
        }
    }
    Ok(values)
}

/// With where each starts, so that any can be read by itself.
pub fn store_lists<T: H5Type>(group: &Group, name: &str, lists: &Ragged<T>) -> hdf5::Result<()> {
    super::store(group, name, lists.items(), 1)?;
    super::store(group, &format!("{name}_offsets"), lists.offsets(), 1)
}

pub fn fetch_lists<T: H5Type + Copy>(
    group: &Group,
    name: &str,
    rows: impl Iterator<Item = usize>,
) -> hdf5::Result<Ragged<T>> {
    let ends: Vec<usize> = fetch_rows(group, &format!("{name}_offsets"), 1, rows.map(|row| row..row + 2))?;
    let runs = ends.as_chunks().0.iter().map(|&[start, end]| start..end);
    let items = fetch_rows(group, name, 1, runs.clone())?;
    Ok(Ragged::from_lengths(items, runs.map(|run| run.len())).expect("just those were read"))
}
