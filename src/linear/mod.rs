//! Linear solvers on a device, as lists of launches. They know nothing of the mesh or the flow.
//!
//! A vector has a field for each block of the mesh, with a row for each cell.

pub mod dots;
pub mod fgmres;
pub mod gcrot;
pub mod line_gauss_seidel;
pub mod multigrid;
pub mod reduction;
pub mod stopping;
pub mod tridiagonal;

use crate::Result;
use crate::backend::{Device, Field, Launch};

/// A matrix A that is known only through its products.
pub trait LinearOperator {
    /// The launches that set `result` to A times `vector`.
    fn product(&self, device: &mut Device, vector: &[Field], result: &[Field]) -> Result<Vec<Launch>>;
}

/// An approximate inverse of such a matrix. It need not be the same in every application.
pub trait Preconditioner {
    /// The launches that set `result` to about A⁻¹ times `vector`, in this iteration of a solve. The two may be
    /// one vector.
    fn apply(&self, device: &mut Device, iteration: usize, vector: &[Field], result: &[Field]) -> Result<Vec<Launch>>;
}

impl<M: Preconditioner> Preconditioner for &M {
    fn apply(&self, device: &mut Device, iteration: usize, vector: &[Field], result: &[Field]) -> Result<Vec<Launch>> {
        M::apply(self, device, iteration, vector, result)
    }
}
