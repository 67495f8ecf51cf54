//! What the adjoint needs of the figure whose gradient is wanted.

use crate::Result;
use crate::math::Taped;
use crate::physics::boundary::data::Surface;
use crate::problem::Problem;

/// A function of the problem, of what the solver finds on each boundary face, and of the angle that a fixed lift has added.
pub trait Objective: Sync {
    fn name(&self) -> &str;
    fn value(&self, problem: &Problem, surface: &[Option<Surface>], trim: f64) -> Result<f64>;
    /// The same, where that has been found.
    fn taped(&self, problem: &Problem, surface: &[Option<Surface<Taped>>], trim: f64) -> Taped;
}
