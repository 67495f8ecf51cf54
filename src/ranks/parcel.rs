//! The bytes of a message, which stay in place until it has left.

use std::ops::Range;
use std::sync::Arc;

/// A part of some memory that it shares with its sender.
#[derive(Clone)]
pub struct Parcel {
    memory: Arc<dyn AsRef<[u8]> + Send + Sync>,
    range: Range<usize>,
}

impl Parcel {
    pub fn new(memory: Arc<dyn AsRef<[u8]> + Send + Sync>, range: Range<usize>) -> Self {
        Self { memory, range }
    }

    #[cfg(any(test, feature = "mpi"))]
    pub fn bytes(&self) -> &[u8] {
        &(*self.memory).as_ref()[self.range.clone()]
    }

    /// Takes so many bytes off its start.
    pub fn split_off(&mut self, length: usize) -> Self {
        self.range.start += length;
        Self::new(self.memory.clone(), self.range.start - length..self.range.start)
    }
}

impl From<Vec<u8>> for Parcel {
    fn from(bytes: Vec<u8>) -> Self {
        Self { range: 0..bytes.len(), memory: Arc::new(bytes) }
    }
}
