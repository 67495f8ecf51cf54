//! The kernels that join the levels of agglomeration multigrid. Prolongation P is piecewise constant, restriction is its
//! transpose, and a coarse matrix is the Galerkin product Pᵀ A P. To prolong is to [rearrange](crate::ops::rearrange).

pub mod galerkin;
pub mod restrict;
