//! The MPI transport: tagged point-to-point messages of any length.

use std::mem::ManuallyDrop;

use mpi::environment::{Threading, Universe};
use mpi::request::{Request, StaticScope};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Equivalence, Source};

use super::Parcel;
use crate::{Error, Result};

/// MPI counts in 32 bits, with a sign, so more bytes than this go in pieces.
const LONGEST_MESSAGE: usize = 1 << 30;
/// The tag of each piece but the last. It is the highest that every MPI has.
const CONTINUED: i32 = 32_767;

/// Only [`close`](Self::close) frees what it holds. Ending MPI waits for all ranks, so after a panic it would hang.
pub struct MpiTransport(ManuallyDrop<Session>);

/// A send in progress, with the bytes that it reads.
type Sending = (Request<'static, [u8]>, Parcel);

struct Session {
    sends: Vec<Sending>,
    /// A copy of the world, which keeps these messages from the caller's own.
    ranks: SimpleCommunicator,
    /// None if the caller started MPI.
    _universe: Option<Universe>,
}

// SAFETY: `open` sees that MPI allows calls from any one thread at a time, and each call borrows the transport
// exclusively. `Ranks::world` keeps at most one open.
unsafe impl Send for MpiTransport {}

impl MpiTransport {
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

    pub fn send(&mut self, to: usize, tag: i32, bytes: Parcel) {
        self.forget_finished_sends();
        // SAFETY: the bytes are shared, and so cannot move or change, until their requests have finished.
        let mut rest: &[u8] = unsafe { &*std::ptr::from_ref(bytes.bytes()) };
        loop {
            let (piece, later) = rest.split_at(rest.len().min(LONGEST_MESSAGE));
            let tag = if later.is_empty() { tag } else { CONTINUED };
            let request = self.0.ranks.process_at_rank(to as i32).immediate_send_with_tag(StaticScope, piece, tag);
            self.0.sends.push((request, bytes.clone()));
            if later.is_empty() {
                return;
            }
            rest = later;
        }
    }

    /// Waits for a message from a rank, and takes it only if it has this tag and this length.
    pub fn receive_if_alike(&mut self, from: usize, tag: i32, bytes: &mut [u8]) -> bool {
        let source = self.0.ranks.process_at_rank(from as i32);
        let status = source.probe();
        let is_alike = status.tag() == tag && status.count(u8::equivalent_datatype()) as usize == bytes.len();
        is_alike.then(|| source.receive_into(bytes)).is_some()
    }

    /// Waits for a message from a rank, and returns it with its tag.
    pub fn receive(&mut self, from: usize) -> (i32, Vec<u8>) {
        let mut bytes = Vec::new();
        loop {
            let ((message, status), start) = (self.0.ranks.process_at_rank(from as i32).matched_probe(), bytes.len());
            bytes.resize(start + status.count(u8::equivalent_datatype()) as usize, 0);
            match message.matched_receive_into(&mut bytes[start..]).tag() {
                CONTINUED => {}
                tag => return (tag, bytes),
            }
        }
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

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn every_handle_on_the_world_shares_a_link_that_carries_more_than_32_bits_can_count() {
        let mut sent = vec![0; (1 << 31) + 5];
        let marks = [0, LONGEST_MESSAGE - 1, LONGEST_MESSAGE, 1 << 31, sent.len() - 1];
        (1..).zip(marks).for_each(|(mark, place)| sent[place] = mark);
        let [first, second] = [(); 2].map(|()| crate::Ranks::world().unwrap());
        assert!(Arc::ptr_eq(first.link.as_ref().unwrap(), second.link.as_ref().unwrap()));
        let (sent, mut short) = (Parcel::from(sent), [0; 2]);
        first.send_bytes(0, sent.clone()).unwrap();
        [vec![], vec![7, 8], vec![9]].into_iter().for_each(|bytes| first.send_bytes(0, bytes).unwrap());
        assert!(second.receive_bytes(0).unwrap() == sent.bytes());
        assert!(second.receive_bytes(0).unwrap().is_empty());
        second.receive_exactly(0, &mut short).unwrap();
        assert_eq!(short, [7, 8]);
        assert!(second.receive_exactly(0, &mut short).unwrap_err().to_string().contains("another case"));
        first.leave();
        assert!(second.send_bytes(0, Vec::new()).is_err() && crate::Ranks::world().is_err());
    }
}
