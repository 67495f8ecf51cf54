//! The kernels that remember earlier states.

use super::Flow;
use super::rows::AVERAGED;
use crate::backend::description::{Access, Description};
use crate::backend::{Field, Row};

/// The unknowns at the ends of the last two steps.
#[derive(Debug, Clone, Copy)]
pub struct Past {
    pub last: Field,
    pub before_last: Field,
    /// Three numbers. The rate of change is the first times the change since `last`, plus the second times that
    /// since `before_last`. The third is the length of the step over that of the one before it.
    pub weights: Field,
}

/// Moves the state into the past, and guesses the next by going on in a straight line.
#[derive(Debug, Clone, Copy)]
pub struct BeginStep {
    pub flow: Flow,
    pub past: Past,
}

impl BeginStep {
    /// A cell stays as it is if its density or pressure would change by over this share: a shock is passing.
    pub const MOST_CHANGE: f64 = 0.1;

    pub(super) fn describe(&self) -> Description {
        Description::new("begin_step", self.flow.cells, wgsl!("begin_step"))
            .flow(self.flow, Access::Update)
            .may_bind("turbulence", self.flow.turbulence, Row::Turbulence, Access::Update)
            .binds("last", self.past.last, Access::Update)
            .writes("before_last", self.past.before_last)
            .reads("time_weights", self.past.weights)
            .constant("MOST_CHANGE", Self::MOST_CHANGE)
    }
}

/// Adds the state to its means and variances over time, by the length of the step that the clock is about to count.
#[derive(Debug, Clone, Copy)]
pub struct Accumulate {
    pub flow: Flow,
    pub clock: Field,
    /// One number: the time that the averages start from.
    pub since: Field,
    pub moments: Field,
}

impl Accumulate {
    pub(super) fn describe(&self) -> Description {
        Description { whole_numbers: true, ..Description::new("accumulate", self.flow.cells, wgsl!("accumulate")) }
            .flow(self.flow, Access::Read)
            .reads("clock", self.clock)
            .reads("since", self.since)
            .binds("moments", self.moments, Access::Update)
            .constant("AVERAGED", format!("{AVERAGED}u"))
    }
}
