//! The kernels. A file holds one kernel (its arguments, the description of its shader, and its Rust twin), or a part
//! that several kernels use. `shaders/ops` has the WGSL at the same path.

pub mod adjoint;
pub mod boundary;
pub mod conditions;
pub mod copy_rows;
pub mod embedded;
pub mod explicit;
pub mod fault;
pub mod flow;
pub mod implicit;
pub mod interface;
pub mod linalg;
pub mod monitor;
pub mod rearrange;
pub mod residual;
pub mod rows;
pub mod tables;
pub mod tiling;
