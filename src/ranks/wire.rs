//! Tagged messages over MPI.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use mpi::environment::{Threading, Universe};
use mpi::request::{Request, StaticScope};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Equivalence, Source};

use crate::{Error, Result};

/// Only [`close`](Self::close) frees what it holds. Ending MPI waits for all ranks, so after a panic it would hang.
pub struct Wire(ManuallyDrop<Session>);

/// With the bytes that it reads.
type Sending = (Request<'static, [u8]>, Arc<Vec<u8>>);

struct Session {
    sends: Vec<Sending>,
    /// A copy of the world, which keeps these messages from the caller's own.
    ranks: SimpleCommunicator,
    /// None if the caller started MPI.
    _universe: Option<Universe>,
}

// SAFETY: `open` sees that MPI allows calls from any one thread at a time, and each call borrows the wire exclusively.
unsafe impl Send for Wire {}

impl Wire {
    pub fn open() -> Result<Self> {
        if mpi::environment::is_finalized() {
            return Err(Error::Device("MPI has been ended, and cannot start again".into()));
        }
        let universe = mpi::initialize_with_threading(Threading::Serialized).map(|(universe, _)| universe);
        if mpi::environment::threading_support() < Threading::Serialized {
            return Err(Error::Device("MPI must be started with at least MPI_THREAD_SERIALIZED".into()));
        }
        let ranks = SimpleCommunicator::world().duplicate();
        Ok(Self(ManuallyDrop::new(Session { sends: Vec::new(), ranks, _universe: universe })))
    }

    /// The rank, and the number of ranks.
    pub fn place(&self) -> [usize; 2] {
        [self.0.ranks.rank(), self.0.ranks.size()].map(|number| number as usize)
    }

    pub fn send(&mut self, to: usize, tag: i32, bytes: Arc<Vec<u8>>) {
        self.forget_finished_sends();
        // SAFETY: the bytes are shared, and so cannot move or change, until their request has finished.
        let lent = unsafe { std::slice::from_raw_parts(bytes.as_ptr(), bytes.len()) };
        let request = self.0.ranks.process_at_rank(to as i32).immediate_send_with_tag(StaticScope, lent, tag);
        self.0.sends.push((request, bytes));
    }

    /// Gives the tag.
    pub fn receive(&mut self, from: usize, bytes: &mut Vec<u8>) -> i32 {
        let (message, status) = self.0.ranks.process_at_rank(from as i32).matched_probe();
        bytes.resize(status.count(u8::equivalent_datatype()) as usize, 0);
        message.matched_receive_into(&mut bytes[..]).tag()
    }

    /// Waits until all that was sent has left, or a message with the tag `alarm` is there.
    pub fn flush(&mut self, alarm: i32) {
        self.forget_finished_sends();
        while !self.0.sends.is_empty() && self.0.ranks.any_process().immediate_probe_with_tag(alarm).is_none() {
            self.forget_finished_sends();
        }
    }

    fn forget_finished_sends(&mut self) {
        let sends = std::mem::take(&mut self.0.sends).into_iter();
        self.0.sends = sends.filter_map(|(request, bytes)| request.test().err().map(|open| (open, bytes))).collect();
    }

    pub fn close(self) {
        let mut session = ManuallyDrop::into_inner(self.0);
        session.sends.drain(..).for_each(|(request, _bytes)| request.wait_without_status());
    }
}
