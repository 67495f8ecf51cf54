//! The host's end of a transfer. It is pinned where the driver allows, and else goes through wgpu's staging buffers,
//! which costs one more copy.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use wgpu::BufferUsages as Usage;

use super::context::{Context, Fetch};
use super::pinned::{self, Pages};
use crate::Result;
use crate::ranks::Parcel;

/// Some bytes of a buffer. In a mailbox, those of a list lie end to end.
pub type Span<'a> = (&'a wgpu::Buffer, Range<usize>);

/// The right to a mailbox's pages. While a parcel shares it, nothing writes to them.
struct Contents(Arc<Pages>);

impl AsRef<[u8]> for Contents {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: the host and the GPU write only while the mailbox alone has this, and it is read only once they are done.
        unsafe { self.0.bytes().as_ref() }
    }
}

impl Contents {
    fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: no other `Contents` has these pages, and the mailbox has waited for the GPU's copies.
        unsafe { self.0.bytes().as_mut() }
    }
}

/// A copy that the GPU may not have made yet.
enum Trip {
    Queued(wgpu::SubmissionIndex),
    Staged(Fetch),
}

pub struct Mailbox {
    contents: Arc<Contents>,
    pinned: Option<wgpu::Buffer>,
    staging: Option<wgpu::Buffer>,
    /// The bytes in use.
    length: usize,
    trip: Option<Trip>,
}

impl Mailbox {
    fn new(context: &Context, bytes: usize) -> Self {
        let pages = Arc::new(Pages::new(bytes));
        let pinned = pinned::import(&context.device, pages.clone());
        Self { contents: Arc::new(Contents(pages)), pinned, staging: None, length: bytes, trip: None }
    }

    fn capacity(&self) -> usize {
        self.contents.0.bytes().len()
    }

    fn is_lent(&self) -> bool {
        Arc::strong_count(&self.contents) > 1
    }

    /// Starts to fetch, and does not wait.
    pub fn fetch(&mut self, context: &Context, spans: &[Span]) -> Result<()> {
        let target = match (&self.pinned, &self.staging) {
            (Some(buffer), _) | (_, Some(buffer)) => buffer,
            _ => {
                let usage = Usage::MAP_READ | Usage::COPY_DST;
                self.staging.insert(context.buffer("staging", self.capacity() as u64, usage)?)
            }
        };
        let mut encoder = context.encoder();
        for (buffer, bytes, place) in placed(spans) {
            encoder.copy_buffer_to_buffer(buffer, bytes.start as u64, target, place as u64, bytes.len() as u64);
        }
        self.trip = Some(if self.pinned.is_some() {
            // The host sees what the GPU wrote only after this barrier.
            let for_host = wgpu::BufferTransition { buffer: target, state: wgpu::BufferUses::MAP_READ };
            encoder.transition_resources([for_host].into_iter(), std::iter::empty());
            Trip::Queued(context.submit(encoder)?)
        } else {
            Trip::Staged(context.start_fetch(encoder, target)?)
        });
        Ok(())
    }

    /// Waits for its last copy, and for no later submission.
    pub fn open(&mut self, context: &Context) -> Result<&mut [u8]> {
        let contents = Arc::get_mut(&mut self.contents).expect("a mailbox that is lent is not taken");
        match self.trip.take() {
            Some(Trip::Queued(submission)) => context.wait_for(Some(submission))?,
            Some(Trip::Staged(fetch)) => context.finish_fetch(fetch, |staged| {
                contents.bytes_mut()[..self.length].copy_from_slice(&staged[..self.length]);
            })?,
            None => {}
        }
        Ok(&mut contents.bytes_mut()[..self.length])
    }

    /// What it has fetched. It is not used again while the parcel lasts.
    pub fn lend(&mut self, context: &Context) -> Result<Parcel> {
        self.open(context)?;
        Ok(Parcel::new(self.contents.clone(), 0..self.length))
    }

    /// Starts to copy its bytes to the device, and does not wait.
    pub fn deliver(&mut self, context: &Context, spans: &[Span]) -> Result<()> {
        let mut encoder = context.encoder();
        for (buffer, bytes, place) in placed(spans) {
            if let Some(pinned) = &self.pinned {
                encoder.copy_buffer_to_buffer(pinned, place as u64, buffer, bytes.start as u64, bytes.len() as u64);
            } else {
                let own = &(*self.contents).as_ref()[place..][..bytes.len()];
                context.guarded(|| context.queue.write_buffer(buffer, bytes.start as u64, own));
            }
        }
        self.trip = Some(Trip::Queued(context.submit(encoder)?));
        Ok(())
    }
}

/// Each span with its place in a mailbox. Those that follow each other in a buffer are joined, since each copy takes time.
fn placed<'a>(spans: &[Span<'a>]) -> Vec<(&'a wgpu::Buffer, Range<usize>, usize)> {
    let mut end = 0;
    let runs = spans.chunk_by(|a, b| a.0 == b.0 && a.1.end == b.1.start).map(|run| {
        let bytes = run[0].1.start..run[run.len() - 1].1.end;
        end += bytes.len();
        (run[0].0, bytes.clone(), end - bytes.len())
    });
    runs.filter(|(_, bytes, _)| !bytes.is_empty()).collect()
}

/// Mailboxes are kept, since making one takes longer than most transfers.
#[derive(Default)]
pub struct Mailboxes(VecDeque<Mailbox>);

impl Mailboxes {
    /// One for so many bytes: the one that has rested longest. Two take turns, so that one is filled while the other travels.
    pub fn take(&mut self, context: &Context, bytes: usize) -> Mailbox {
        let suits = |it: &Mailbox| !it.is_lent() && it.capacity() >= bytes;
        let mut suitable = (0..self.0.len()).filter(|&index| suits(&self.0[index]));
        let rested = suitable.next().filter(|&first| self.0[first].trip.is_none() || suitable.next().is_some());
        if let Some(mailbox) = rested.and_then(|index| self.0.remove(index)) {
            return Mailbox { length: bytes, ..mailbox };
        }
        self.0.retain(|it| it.is_lent() || it.capacity() >= bytes);
        Mailbox::new(context, bytes)
    }

    pub fn keep(&mut self, mailbox: Mailbox) {
        self.0.push_back(mailbox);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::{Adapter, Features};

    #[test]
    fn spans_go_there_and_back_whether_pinned_or_staged_and_a_parcel_keeps_its_bytes() {
        let adapter = Adapter::all().pop().expect("the tests need an adapter");
        let context = &Context::new(&adapter, Features::NONE, false).unwrap();
        let [a, b] = &["a", "b"].map(|name| context.buffer(name, 16, Usage::COPY_SRC | Usage::COPY_DST).unwrap());
        for (is_pinned, first) in [(true, 0), (false, 100)] {
            let (mut mailboxes, mut mailbox) = (Mailboxes::default(), Mailbox::new(context, 24));
            assert!(mailbox.pinned.is_some(), "{} imports no host memory", adapter.name);
            mailbox.pinned.take_if(|_| !is_pinned);
            let sent = Vec::from_iter(first..first + 24);
            mailbox.open(context).unwrap().copy_from_slice(&sent);
            mailbox.deliver(context, &[(a, 0..8), (a, 8..16), (b, 4..4), (b, 4..12)]).unwrap();
            mailbox.fetch(context, &[(b, 4..12), (a, 0..16)]).unwrap();
            let parcel = mailbox.lend(context).unwrap();
            mailboxes.keep(mailbox);
            mailboxes.take(context, 24).open(context).unwrap().fill(0);
            assert_eq!(parcel.bytes(), [&sent[16..], &sent[..16]].concat());
        }
    }
}
