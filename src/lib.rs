//! A finite-volume solver for compressible flow on unstructured meshes, on GPUs and CPUs.
//!
//! - [`solver`] steps a whole [`case`] on a [`mesh`], and [`output`] sums up its results.
//! - [`kernels`] and [`layered`] are single loops on a caller's own arrays.
//! - [`backend`] finds the GPUs, and [`Ranks`] the other processes of an MPI job.
//!
//! The library prints nothing. `include/faceflux.h` is its interface for C.

/// The text of a file in `shaders`, whose path may come in parts.
macro_rules! wgsl {
    ($($part:expr),+) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $($part,)+ ".wgsl"))
    };
}

mod autodiff;
pub mod backend;
pub mod case;
mod choice;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod discretization;
mod error;
mod ffi;
mod file;
mod hdf;
pub mod kernels;
pub mod layered;
mod linear;
pub mod math;
mod memory;
pub mod mesh;
mod ops;
pub mod output;
mod physics;
mod problem;
mod ranks;
mod simulation;
pub mod solver;

pub use error::{Error, InputError, Result};
pub use ranks::Ranks;
#[doc(hidden)]
pub use simulation::Simulation;
pub use {ndarray, wgpu};

/// The manual's Rust.
#[cfg(doctest)]
#[doc = concat!(include_str!("../docs/library.md"), include_str!("../docs/layered.md"))]
struct Manual;
