//! Where fields live and kernels run: the CPU and the GPU, transfers, and the profile. It knows no fluid dynamics.

mod communication;
pub(crate) mod cpu;
mod description;
mod device;
mod field;
pub(crate) mod gpu;
mod kernel;
mod profile;
pub(crate) mod verify;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use communication::{Communication, Incoming, Outgoing};
pub(crate) use description::{Access, Description, WORKGROUP};
pub(crate) use device::{Device, Launch};
pub(crate) use field::{Element, Field, Storage, TILE, Values, Widths};
pub use gpu::{Adapter, AdapterKind, Features, Shader, ShaderLog};
pub(crate) use kernel::{AnyKernel, Kernel};
pub use profile::{Direction, KernelProfile, Profile, Transfer};

use crate::Result;
use crate::ranks::Parcel;

/// Some rows of an untiled field. On the host, those of a list lie end to end.
type Piece = (Field, Range<usize>);
/// Writes the bytes of some pieces.
type Take<'a> = dyn FnMut(&mut [u8]) -> Result<()> + 'a;

/// Where a piece lies in its field.
fn bytes_of((field, rows): &Piece) -> Range<usize> {
    rows.start * field.row_bytes() as usize..rows.end * field.row_bytes() as usize
}

fn length_of(pieces: &[Piece]) -> usize {
    pieces.iter().map(|piece| bytes_of(piece).len()).sum()
}

/// What the CPU and the GPU each provide. Fields and launches are numbered from 0, and one that is made with the number
/// of another takes its place.
pub(crate) trait Backend: Send {
    /// The most bytes that one field may hold.
    fn field_limit(&self) -> u64;
    /// The bytes that further fields could take.
    fn free_memory(&self) -> u64 {
        crate::memory::free()
    }
    /// Makes a field of zeros.
    fn allocate(&mut self, field: Field) -> Result<()>;
    fn write(&mut self, field: Field, values: Values) -> Result<()>;
    /// Waits for all launches, then fetches some rows of each field.
    fn read(&mut self, requests: &[(Field, Range<usize>)]) -> Result<Vec<Values>>;
    /// As [`write`](Self::write), from the memory that it gives to `take`.
    fn fill(&mut self, pieces: &[Piece], take: &mut Take) -> Result<()>;
    /// Tells whether it has begun to fetch the pieces for the [`lend`](Self::lend) that must come next. Launches may then
    /// be queued in between, which that will not wait for.
    fn prefetch(&mut self, _: &[Piece]) -> Result<bool> {
        Ok(false)
    }
    /// As [`read`](Self::read), into memory that it keeps for later calls.
    fn lend(&mut self, pieces: &[Piece]) -> Result<Parcel>;
    fn prepare(&mut self, launch: Launch, kernel: &Arc<dyn AnyKernel>) -> Result<()>;
    /// Lets go of a launch that will not run again, and so of its fields.
    fn forget(&mut self, _: Launch) {}
    /// Queues launches in order. They may still be running on return.
    fn run(&mut self, launches: &[Launch]) -> Result<()>;
    fn wait(&mut self) -> Result<()>;
    /// Keeps only so many of the first fields and launches. Compiled shaders stay.
    fn truncate(&mut self, fields: usize, launches: usize);
    /// The time spent in all runs of a launch, if the backend keeps it.
    fn seconds(&self, launch: Launch) -> Option<f64>;

    #[cfg(test)]
    fn as_cpu(&self) -> Option<&cpu::Cpu> {
        None
    }
}

/// Replaces the item at `index`, or appends one if the list ends there.
fn put<T>(list: &mut Vec<T>, index: usize, item: T) {
    if index < list.len() { list[index] = item } else { list.push(item) }
}
