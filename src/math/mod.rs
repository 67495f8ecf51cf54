//! Numbers, vectors and lists that every layer uses.

mod ragged;
mod real;
mod vector;

pub use ragged::Ragged;
pub(crate) use real::Real;
pub use vector::{Mat3, Vec3};
