//! Launches that carry fields between ranks, by way of the host.

use std::ops::Range;
use std::time::Instant;

use super::{Backend, Element, Field, Values};
use crate::{Ranks, Result};

pub enum Errand {
    /// Starts a message to each rank, of some rows of each field, and does not wait for them to arrive.
    Send { fields: Vec<Field>, messages: Vec<(usize, Vec<Range<usize>>)> },
    /// Fills the fields from these ranks' messages, each with so many rows for each field.
    Receive { fields: Vec<Field>, messages: Vec<(usize, usize)> },
    /// Joins a field of all ranks. Its first `summed` numbers are summed, and the rest give their maximum.
    Total { own: Field, total: Field, summed: usize },
}

impl Errand {
    /// In a profile: of its time on the bus, and of that spent waiting for other ranks.
    pub fn names(&self) -> [&'static str; 2] {
        match self {
            Self::Send { .. } => ["halo_to_host", "halo_send"],
            Self::Receive { .. } => ["halo_to_device", "halo_wait"],
            Self::Total { .. } => ["total_transfer", "total_wait"],
        }
    }

    /// The fields that go to the host, and those that come from it.
    pub fn fields(&self) -> [&[Field]; 2] {
        match self {
            Self::Send { fields, .. } => [fields, &[]],
            Self::Receive { fields, .. } => [&[], fields],
            Self::Total { own, total, .. } => [std::slice::from_ref(own), std::slice::from_ref(total)],
        }
    }

    /// Gives the seconds for each of its [`names`](Self::names).
    pub fn run(&self, backend: &mut dyn Backend, ranks: &Ranks) -> Result<[f64; 2]> {
        let (begun, [outgoing, incoming]) = (Instant::now(), self.fields());
        let requests: Vec<_> = outgoing.iter().map(|field| field.whole()).collect();
        let own = if requests.is_empty() { Vec::new() } else { backend.read(&requests)? };
        let fetched = begun.elapsed();
        let arrived = self.talk(own, ranks)?;
        let talking = begun.elapsed() - fetched;
        incoming.iter().zip(arrived).try_for_each(|(&field, values)| backend.write(field, values))?;
        Ok([begun.elapsed() - talking, talking].map(|time| time.as_secs_f64()))
    }

    fn talk(&self, mut own: Vec<Values>, ranks: &Ranks) -> Result<Vec<Values>> {
        let bytes_of = |field: &Field, rows: usize| rows * field.row_bytes() as usize;
        match self {
            Self::Send { fields, messages } => {
                for (rank, rows) in messages {
                    let parts = fields.iter().zip(&own).zip(rows);
                    let parts =
                        parts.map(|((it, own), rows)| &own.bytes()[bytes_of(it, rows.start)..bytes_of(it, rows.end)]);
                    ranks.send_bytes(*rank, parts.collect::<Vec<_>>().concat())?;
                }
                Ok(Vec::new())
            }
            Self::Receive { fields, messages } => {
                let mut arrived: Vec<_> =
                    fields.iter().map(|it| Values::zeros(it.element, it.rows * it.row.width())).collect();
                let mut first = 0;
                for &(rank, rows) in messages {
                    let (message, mut start) = (ranks.receive_bytes(rank)?, 0);
                    for (field, values) in fields.iter().zip(&mut arrived) {
                        let part = &message[start..][..bytes_of(field, rows)];
                        values.bytes_mut()[bytes_of(field, first)..][..part.len()].copy_from_slice(part);
                        start += part.len();
                    }
                    first += rows;
                }
                ranks.flush().map(|()| arrived)
            }
            &Self::Total { total, summed, .. } => {
                let join = |own: &mut Vec<f64>, other: Vec<f64>| {
                    for (index, (a, b)) in own.iter_mut().zip(other).enumerate() {
                        *a = if index < summed { *a + b } else { a.max(b) };
                    }
                };
                let numbers = ranks.fold(own.remove(0).into_rows(), join)?;
                Ok(vec![match total.element {
                    Element::U32 => Values::U32(numbers.into_iter().map(|number| number as u32).collect()),
                    element => Values::reals(element, numbers),
                }])
            }
        }
    }
}
