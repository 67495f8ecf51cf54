//! Communication between ranks, by way of the host: the sends and receives of a halo exchange, and all-reduces. Each is
//! a launch, so that it takes its place in a list of kernels.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::{Backend, Element, Field, Piece, Values, length_of};
use crate::{Ranks, Result};

/// A message with some rows of each field.
#[derive(Clone)]
pub struct Outgoing {
    pub rank: usize,
    pub rows: Vec<Range<usize>>,
}

/// A message with so many rows for each field.
#[derive(Clone)]
pub struct Incoming {
    pub rank: usize,
    pub rows: Vec<usize>,
}

/// One step of communication.
#[derive(Clone)]
pub enum Communication {
    /// Starts messages from untiled fields, and does not wait for them to arrive.
    Send { fields: Vec<Field>, messages: Vec<Outgoing> },
    /// Fills untiled fields from the messages, in their order.
    Receive { fields: Vec<Field>, messages: Vec<Incoming> },
    /// An all-reduce of `own` into `total`. The first `summed` numbers are summed, and the rest give their maximum.
    Total { own: Field, total: Field, summed: usize },
}

impl Communication {
    /// Its two names in a profile: for the transfer to or from the device, and for the wait for other ranks.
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

    /// Tells whether it is a send whose rows are now on their way to the host.
    pub fn prefetch(&self, backend: &mut dyn Backend) -> Result<bool> {
        let Self::Send { fields, messages } = self else { return Ok(false) };
        backend.prefetch(&pieces_to_send(fields, messages))
    }

    /// Gives the seconds for each of its [`names`](Self::names).
    pub fn run(&self, backend: &mut dyn Backend, ranks: &Ranks) -> Result<[f64; 2]> {
        let begun = Instant::now();
        let mpi_time = match self {
            Self::Send { fields, messages } => send(backend, ranks, fields, messages),
            Self::Receive { fields, messages } => receive(backend, ranks, fields, messages),
            &Self::Total { own, total, summed } => all_reduce(backend, ranks, [own, total], summed),
        }?;
        Ok([begun.elapsed() - mpi_time, mpi_time].map(|time| time.as_secs_f64()))
    }
}

fn pieces_to_send(fields: &[Field], messages: &[Outgoing]) -> Vec<Piece> {
    messages.iter().flat_map(|message| fields.iter().copied().zip(message.rows.iter().cloned())).collect()
}

/// MPI sends from the backend's own memory. Returns the time spent in MPI, as `receive` and `all_reduce` do.
fn send(backend: &mut dyn Backend, ranks: &Ranks, fields: &[Field], messages: &[Outgoing]) -> Result<Duration> {
    let pieces = pieces_to_send(fields, messages);
    let (mut rest, begun) = (backend.lend(&pieces)?, Instant::now());
    for (message, own) in messages.iter().zip(pieces.chunks(fields.len())) {
        ranks.send_bytes(message.rank, rest.split_off(length_of(own)))?;
    }
    Ok(begun.elapsed())
}

fn receive(backend: &mut dyn Backend, ranks: &Ranks, fields: &[Field], messages: &[Incoming]) -> Result<Duration> {
    let (mut pieces, mut ends, mut mpi_time) = (Vec::new(), vec![0; fields.len()], Duration::ZERO);
    for message in messages {
        for ((&field, end), rows) in fields.iter().zip(&mut ends).zip(&message.rows) {
            pieces.push((field, std::mem::replace(end, *end + rows)..*end));
        }
    }
    backend.fill(&pieces, &mut |mut rest| {
        let begun = Instant::now();
        for (message, own) in messages.iter().zip(pieces.chunks(fields.len())) {
            ranks.receive_exactly(message.rank, rest.split_off_mut(..length_of(own)).expect("the pieces fit"))?;
        }
        ranks.flush().map(|()| mpi_time = begun.elapsed())
    })?;
    Ok(mpi_time)
}

fn all_reduce(backend: &mut dyn Backend, ranks: &Ranks, [own, total]: [Field; 2], summed: usize) -> Result<Duration> {
    let (own, begun) = (backend.read(&[own.whole()])?.remove(0).into_rows(), Instant::now());
    let numbers = ranks.fold(own, |own: &mut Vec<f64>, other| {
        for (index, (a, b)) in own.iter_mut().zip(other).enumerate() {
            *a = if index < summed { *a + b } else { a.max(b) };
        }
    })?;
    let mpi_time = begun.elapsed();
    let values = match total.element {
        Element::U32 => Values::U32(numbers.into_iter().map(|number| number as u32).collect()),
        element => Values::reals(element, numbers),
    };
    backend.write(total, values).map(|()| mpi_time)
}
