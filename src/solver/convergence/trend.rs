//! How a quantity has moved over a run's last steps.

use crate::math::{Vec3, bounds};
use crate::solver::Sample;

/// The fraction by which a quantity that has come to rest may still move one way.
pub const MAX_DRIFT: f64 = 1e-3;

pub struct Trend {
    /// From the first of the steps to the last.
    drift: f64,
    /// From its minimum to its maximum.
    pub band: f64,
    /// What those are held against, and how far rounding alone can move it.
    pub size: f64,
    pub rounding: f64,
}

impl Trend {
    pub fn new(recent: &[Sample], value: fn(&Sample) -> Vec3, size: f64, rounding: f64) -> Self {
        let ([low, high], last) = (bounds(recent.iter().map(value)), &recent[recent.len() - 1]);
        Self { drift: (value(last) - value(&recent[0])).length(), band: (high - low).length(), size, rounding }
    }

    /// Whether it is still on its way, and not just noisy.
    pub fn drifts(&self) -> bool {
        self.drift > MAX_DRIFT * self.size + self.rounding && self.drift > 0.5 * self.band
    }
}
