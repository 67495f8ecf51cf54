//! Numbers, vectors and lists that every layer uses.

mod dual;
mod eigen;
mod layout;
mod ragged;
mod real;
mod reverse;
mod taped;
pub(crate) mod traced;
mod vector;

pub(crate) use dual::Dual;
pub(crate) use eigen::eigenpairs;
pub(crate) use layout::{Row, RowLayout, row};
pub use ragged::Ragged;
pub(crate) use real::Real;
pub(crate) use taped::{Number, Taped};
pub(crate) use traced::{Trace, Traced};
pub(crate) use vector::bounds;
pub use vector::{Mat3, Vec3};
