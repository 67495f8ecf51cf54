//! Sums and maxima over all blocks and ranks, in a fixed order.

use crate::Result;
use crate::backend::{Communication, Device, Field, Launch};
use crate::ops::copy_rows::CopyRows;
use crate::ops::linalg::reduce::Reduce;

/// Reduces all rows of some fields to one.
pub struct Reduction {
    /// This many columns are summed, and the rest give their maximum.
    summed: usize,
    /// What the last launch reduces, and the launches that fill it.
    partials: Field,
    first_level: Vec<Launch>,
    /// On several ranks: a row for this rank's result, and one for the result over all ranks.
    shared: Option<[Field; 2]>,
}

impl Reduction {
    pub fn new(device: &mut Device, fields: &[Field], summed: usize) -> Result<Self> {
        let (Field { row, element, .. }, mut shared) = (fields[0], None);
        if device.ranks.has_peers() {
            shared = Some([device.zeros("totals", 1, row, element)?, device.zeros("totals", 1, row, element)?]);
        }
        if let [only] = *fields
            && only.rows <= Reduce::CHUNK
        {
            return Ok(Self { summed, partials: only, first_level: Vec::new(), shared });
        }
        let chunks = fields.iter().map(|field| field.rows.div_ceil(Reduce::CHUNK)).sum();
        let results = device.zeros("partial_sums", chunks, row, element)?;
        let (mut first_level, mut first_result) = (Vec::new(), 0);
        for &values in fields {
            first_level.extend(device.prepare(Reduce::in_chunks(values, summed, results, first_result))?);
            first_result += values.rows.div_ceil(Reduce::CHUNK);
        }
        Ok(Self { summed, partials: results, first_level, shared })
    }

    /// The launches that put the answer in one row of `results`.
    pub fn onto(&self, device: &mut Device, results: Field, row: usize) -> Result<Vec<Launch>> {
        let Some([own, total]) = self.shared else { return self.on_rank(device, results, row) };
        let mut launches = self.on_rank(device, own, 0)?;
        launches.extend(device.communication(Communication::Total { own, total, summed: self.summed }));
        launches.extend(device.prepare(CopyRows::plain(total, results, row))?);
        Ok(launches)
    }

    /// Likewise, over this rank's rows alone.
    pub fn on_rank(&self, device: &mut Device, results: Field, row: usize) -> Result<Vec<Launch>> {
        let last = device.prepare(Reduce::whole(self.partials, self.summed, results, row))?;
        Ok(self.first_level.iter().copied().chain(last).collect())
    }
}
