//! The kernels of derivatives, whose arithmetic is generated. `crate::autodiff` makes them from the others.

pub mod accumulate;
mod fields;
pub mod generated;
pub mod program;
