//! The kernels that join the levels of agglomeration multigrid. Prolongation P is piecewise constant, restriction is its
//! transpose, and a coarse matrix is the Galerkin product Pᵀ A P. To prolong is to [rearrange](crate::ops::rearrange).

pub mod galerkin;
pub mod restrict;

use crate::backend::Field;

/// Lists of indices, end to end.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lists {
    /// Where each list starts, and then the total.
    pub offsets: Field,
    pub items: Field,
}
