//! The gas at a probe or on a face, in SI.

use ndarray::Array2;
use serde::Serialize;

use crate::case;
use crate::math::Vec3;
use crate::physics::gas::Primitive;

pub(super) fn flow_in(states: &Array2<f64>, cell: usize) -> Primitive {
    bytemuck::cast([0, 1, 2, 3, 4].map(|column| states[[cell, column]]))
}

/// The gas at one point.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the quantities explain themselves")]
pub struct PointState {
    pub density: f64,
    pub velocity: Vec3,
    pub pressure: f64,
    pub temperature: f64,
    pub mach: f64,
}

impl PointState {
    pub(super) fn new(gas: &case::Gas, Primitive { density, velocity, pressure }: Primitive) -> Self {
        let temperature = pressure / (density * gas.gas_constant);
        Self { density, velocity, pressure, temperature, mach: velocity.length() / gas.sound_speed(temperature) }
    }

    /// Its total pressure and total temperature.
    pub(super) fn totals(self, gas: &case::Gas) -> [f64; 2] {
        let total = gas.total_temperature(self.temperature, self.velocity.length());
        [self.pressure * gas.isentropic_pressure_ratio(self.temperature, total), total]
    }
}
