//! The CPU backend: it runs each kernel's Rust twin on rayon's threads.

#[cfg(test)]
mod dual;
pub mod lanes;
pub mod store;
mod symbolic;

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

pub use lanes::Instructions;
pub use store::Store;

use super::{AnyKernel, Backend, Field, Launch, Piece, Take, Values, Widths, bytes_of, length_of, put};
use crate::ranks::Parcel;
use crate::{Error, Result};
use lanes::{Lanes, Widen};

/// Rows in one task: enough to outweigh handing it to another thread.
pub const TASK: usize = 512;

/// f32 or f64.
pub trait Float: Lanes<Scalar = Self> + Widen + PartialOrd + Into<f64> {}

impl Float for f32 {}
impl Float for f64 {}

pub struct Cpu {
    pub widths: Widths,
    field_limit: u64,
    /// Without a pool of its own, kernels run on the caller's.
    pool: Option<rayon::ThreadPool>,
    store: Store,
    /// Each launch's kernel, and the seconds that it has run.
    launches: Vec<(Arc<dyn AnyKernel>, f64)>,
    /// The memory of messages is kept, since fresh pages cost more than the copy into them.
    outbox: Arc<Vec<u8>>,
    inbox: Vec<u8>,
    #[cfg(test)]
    pub is_full: bool,
}

impl Cpu {
    pub fn new(widths: Widths, threads: Option<usize>, field_limit: Option<u64>) -> Result<Self> {
        // Unoptimised, a kernel's inlined physics outgrows the stacks of the caller's threads.
        let threads = threads.or(cfg!(debug_assertions).then(rayon::current_num_threads));
        let builder =
            rayon::ThreadPoolBuilder::new().stack_size(if cfg!(debug_assertions) { 64 << 20 } else { 2 << 20 });
        let pool = threads.map(|threads| builder.num_threads(threads).build()).transpose();
        let pool = pool.map_err(|error| Error::Device(format!("cannot start the threads: {error}")))?;
        // Keeps the rows of any field within 32-bit indices.
        let field_limit = field_limit.unwrap_or(u64::MAX).min(1 << 34);
        let store = Store::new(Instructions::available().pop().unwrap_or_default());
        Ok(Self {
            widths,
            field_limit,
            pool,
            store,
            launches: Vec::new(),
            outbox: Arc::default(),
            inbox: Vec::new(),
            #[cfg(test)]
            is_full: false,
        })
    }

    #[cfg(test)]
    pub fn with_instructions(self, instructions: Instructions) -> Self {
        Self { store: Store::new(instructions), ..self }
    }

    pub fn values_mut(&mut self, field: Field) -> &mut Values {
        self.store.values_mut(field)
    }
}

impl Backend for Cpu {
    fn field_limit(&self) -> u64 {
        self.field_limit
    }

    #[cfg(test)]
    fn free_memory(&self) -> u64 {
        if self.is_full { 0 } else { u64::MAX }
    }

    fn allocate(&mut self, field: Field) -> Result<()> {
        self.store.put(field, Values::zeros(field.element, field.rows * field.row.width()));
        Ok(())
    }

    fn write(&mut self, field: Field, values: Values) -> Result<()> {
        *self.values_mut(field) = values;
        Ok(())
    }

    fn read(&mut self, requests: &[(Field, Range<usize>)]) -> Result<Vec<Values>> {
        let copy = |(field, rows): &(Field, Range<usize>)| {
            let mut values = Values::zeros(field.element, rows.len() * field.row.width());
            let row_bytes = field.row_bytes() as usize;
            values
                .bytes_mut()
                .copy_from_slice(&self.store.read::<u8>(*field)[rows.start * row_bytes..rows.end * row_bytes]);
            values
        };
        Ok(requests.iter().map(copy).collect())
    }

    fn fill(&mut self, pieces: &[Piece], take: &mut Take) -> Result<()> {
        self.inbox.resize(self.inbox.len().max(length_of(pieces)), 0);
        take(&mut self.inbox[..length_of(pieces)])?;
        let mut rest = &self.inbox[..];
        for piece in pieces {
            let target = &mut self.store.write::<u8>(piece.0)[bytes_of(piece)];
            target.copy_from_slice(rest.split_off(..target.len()).expect("the pieces fit"));
        }
        Ok(())
    }

    fn lend(&mut self, pieces: &[Piece]) -> Result<Parcel> {
        let bytes = Arc::make_mut(&mut self.outbox);
        bytes.clear();
        pieces.iter().for_each(|piece| bytes.extend_from_slice(&self.store.read::<u8>(piece.0)[bytes_of(piece)]));
        Ok(Parcel::new(self.outbox.clone(), 0..self.outbox.len()))
    }

    fn prepare(&mut self, launch: Launch, kernel: &Arc<dyn AnyKernel>) -> Result<()> {
        put(&mut self.launches, launch.0, (kernel.clone(), 0.0));
        Ok(())
    }

    fn run(&mut self, order: &[Launch]) -> Result<()> {
        let Self { widths, pool, store, launches, .. } = self;
        let mut run_all = move || {
            for launch in order {
                let (kernel, seconds) = &mut launches[launch.0];
                let start = Instant::now();
                kernel.run_on_cpu(*widths, store);
                *seconds += start.elapsed().as_secs_f64();
            }
        };
        // Entering the pool once spares each kernel a thread's sleep and waking.
        match pool {
            Some(pool) => pool.install(run_all),
            None => rayon::scope(move |_| run_all()),
        }
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
        Ok(())
    }

    fn truncate(&mut self, fields: usize, launches: usize) {
        self.store.truncate(fields);
        self.launches.truncate(launches);
    }

    fn seconds(&self, launch: Launch) -> Option<f64> {
        Some(self.launches[launch.0].1)
    }

    #[cfg(test)]
    fn as_cpu(&self) -> Option<&Cpu> {
        Some(self)
    }
}
