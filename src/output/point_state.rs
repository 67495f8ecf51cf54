//! The gas at a probe or on a face, in SI.

use ndarray::Array2;
use serde::Serialize;

use crate::case;
use crate::math::{Number, Vec3};
use crate::physics::gas::Primitive;

pub(super) fn flow_in(states: &Array2<f64>, cell: usize) -> Primitive {
    bytemuck::cast([0, 1, 2, 3, 4].map(|column| states[[cell, column]]))
}

/// The gas at one point.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the quantities explain themselves")]
pub struct PointState<R = f64> {
    pub density: R,
    pub velocity: Vec3<R>,
    pub pressure: R,
    pub temperature: R,
    pub mach: R,
}

impl<R: Number> PointState<R> {
    pub(super) fn new(gas: &case::Gas, Primitive { density, velocity, pressure }: Primitive<R>) -> Self {
        let temperature = pressure / (density * R::of(gas.gas_constant));
        Self { density, velocity, pressure, temperature, mach: velocity.length() / gas.sound_speed_at(temperature) }
    }

    /// Its total pressure and total temperature.
    pub(super) fn totals(self, gas: &case::Gas) -> [R; 2] {
        let total = gas.total_temperature(self.temperature, self.velocity.length());
        [self.pressure * gas.isentropic_pressure_ratio(self.temperature, total), total]
    }
}
