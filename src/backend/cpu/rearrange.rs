use rayon::prelude::*;

use super::{Float, Mirror, Store, TASK};
use crate::backend::kernels::Rearrange;

impl Mirror for Rearrange {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        let (source, picks) = (&*store.read::<R>(self.source), &*store.read::<u32>(self.picks));
        let (width, mut copies) = (self.source.row.width(), store.write::<R>(self.copies));
        copies.par_chunks_mut(width).zip(picks).with_min_len(TASK).for_each(|(copy, &pick)| {
            match source.chunks(width).nth(pick as usize) {
                Some(row) => copy.copy_from_slice(row),
                None => copy.fill(R::ZERO),
            }
        });
    }
}
