//! A GPU solver for compressible flow on unstructured meshes.

pub mod backend;
pub mod case;
mod error;
mod file;
mod hdf;
pub mod layered;
pub mod math;
mod memory;
pub mod mesh;
pub mod output;
mod physics;
mod ranks;
pub mod solver;

pub use error::{Error, InputError, Result};
pub use ranks::Ranks;
