//! The floor that rounding sets under a residual.

use crate::backend::Widths;
use crate::solver::Problem;

/// An equation is at its rounding floor if a step at a CFL number of 1 would move the state by fewer last bits
/// than this, as a root mean square over the cells.
const FLOOR_IN_BITS: f64 = 4.0;

/// The relative rounding that sets the floor. A Newton step sees that of the gradients too.
pub(crate) fn floor_epsilon(problem: &Problem, widths: Widths) -> f64 {
    widths.epsilon(if problem.is_implicit() { widths.narrow } else { widths.real })
}

/// The floor under the sum over all cells of an equation's squared relative residual.
pub(crate) fn rounding_floor(problem: &Problem, widths: Widths) -> f64 {
    (FLOOR_IN_BITS * floor_epsilon(problem, widths)).powi(2) * problem.mesh.whole_cells() as f64
}
