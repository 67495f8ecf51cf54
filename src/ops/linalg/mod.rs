//! The kernels of linear algebra: vector operations, reductions, block tridiagonal systems and line Gauss-Seidel
//! sweeps.

pub mod axpy;
pub mod blocks_f16;
mod bundle;
pub mod cyclic_reduction;
pub mod dense;
pub mod gather_direction;
pub mod gram_schmidt;
pub mod line_pack;
pub mod line_sweep;
pub mod lines;
pub mod multigrid;
pub mod reduce;
pub mod squared_norm;
pub mod thomas;
pub mod tridiagonal;
pub mod workgroup_total;
