//! Communication between ranks, by way of the host: the sends and receives of a halo exchange, and all-reduces. Each is
//! a launch, so that it takes its place in a list of kernels.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Backend, Element, Field, Values};
use crate::{Error, Ranks, Result};

/// A message with some rows of each field. It keeps its memory, since fresh pages cost more than the copy into them.
#[derive(Clone)]
pub struct Outgoing {
    pub rank: usize,
    pub rows: Vec<Range<usize>>,
    /// The transport holds a reference to them until they have been sent.
    bytes: Arc<Vec<u8>>,
}

impl Outgoing {
    pub fn new(rank: usize, rows: Vec<Range<usize>>) -> Self {
        Self { rank, rows, bytes: Arc::default() }
    }
}

/// A message with so many rows for each field.
#[derive(Clone)]
pub struct Incoming {
    pub rank: usize,
    pub rows: Vec<usize>,
    bytes: Vec<u8>,
}

impl Incoming {
    pub fn new(rank: usize, rows: Vec<usize>) -> Self {
        Self { rank, rows, bytes: Vec::new() }
    }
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

    /// Gives the seconds for each of its [`names`](Self::names).
    pub fn run(&mut self, backend: &mut dyn Backend, ranks: &Ranks) -> Result<[f64; 2]> {
        let begun = Instant::now();
        let mpi_time = match self {
            Self::Send { fields, messages } => send(backend, ranks, fields, messages),
            Self::Receive { fields, messages } => receive(backend, ranks, fields, messages),
            &mut Self::Total { own, total, summed } => all_reduce(backend, ranks, [own, total], summed),
        }?;
        Ok([begun.elapsed() - mpi_time, mpi_time].map(|time| time.as_secs_f64()))
    }
}

/// Returns the time spent in MPI, as `receive` and `all_reduce` do.
fn send(backend: &mut dyn Backend, ranks: &Ranks, fields: &[Field], messages: &mut [Outgoing]) -> Result<Duration> {
    messages.iter_mut().for_each(|message| Arc::make_mut(&mut message.bytes).clear());
    backend.lend(fields, &mut |index, start, piece| {
        let place = |row: usize| (row * fields[index].row_bytes() as usize).saturating_sub(start).min(piece.len());
        for Outgoing { rows, bytes, .. } in &mut *messages {
            Arc::make_mut(bytes).extend_from_slice(&piece[place(rows[index].start)..place(rows[index].end)]);
        }
    })?;
    let begun = Instant::now();
    messages.iter().try_for_each(|message| ranks.send_bytes(message.rank, message.bytes.clone()))?;
    Ok(begun.elapsed())
}

fn receive(backend: &mut dyn Backend, ranks: &Ranks, fields: &[Field], messages: &mut [Incoming]) -> Result<Duration> {
    let begun = Instant::now();
    let bytes_of = |rows: &[usize]| rows.iter().zip(fields).map(|(rows, it)| rows * it.row_bytes() as usize).sum();
    for Incoming { rank, rows, bytes } in &mut *messages {
        ranks.receive_into(*rank, bytes)?;
        if bytes.len() != bytes_of(rows) {
            return Err(Error::Device(format!("rank {rank} runs another case")));
        }
    }
    ranks.flush()?;
    let mpi_time = begun.elapsed();
    for (index, &field) in fields.iter().enumerate() {
        let pieces = messages.iter().map(|it| &it.bytes[bytes_of(&it.rows[..index])..bytes_of(&it.rows[..=index])]);
        backend.fill(field, &pieces.collect::<Vec<_>>())?;
    }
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
