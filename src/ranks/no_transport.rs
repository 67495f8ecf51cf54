//! What stands for `transport.rs` in a build without MPI.

use super::Parcel;
use crate::{InputError, Result};

pub enum MpiTransport {}

impl MpiTransport {
    pub fn open() -> Result<Self> {
        let error = InputError::new("this faceflux was built without MPI, so each rank would run a copy of the whole");
        Err(error.with_help("build it with `cargo build --release --features mpi`, or start one process").into())
    }

    pub fn place(&self) -> [usize; 2] {
        match *self {}
    }

    pub fn send(&mut self, _: usize, _: i32, _: Parcel) {
        match *self {}
    }

    pub fn receive_if_alike(&mut self, _: usize, _: i32, _: &mut [u8]) -> bool {
        match *self {}
    }

    pub fn receive(&mut self, _: usize) -> (i32, Vec<u8>) {
        match *self {}
    }

    pub fn flush(&mut self, _: i32) {
        match *self {}
    }

    pub fn close(self) {}
}
