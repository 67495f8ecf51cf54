//! The units that the solver works in. Each is a power of two, so scaling never rounds.

use rayon::prelude::*;

use crate::Result;
use crate::backend::kernels::rows::Unknowns;
use crate::case::{Case, Model};
use crate::mesh::Mesh;
use crate::physics::gas::{Conserved, Primitive};

/// The SI value of each unit.
#[derive(Debug, Clone, Copy)]
pub struct Scales {
    pub density: f64,
    pub speed: f64,
    pub length: f64,
    /// In 2D, areas are lengths.
    pub area: f64,
    /// Of the model's two variables.
    pub turbulence: [f64; 2],
}

fn power_of_two(exponent: f64) -> f64 {
    2f64.powi(exponent.round() as i32)
}

impl Scales {
    pub const UNIT: Self = Self { density: 1.0, speed: 1.0, length: 1.0, area: 1.0, turbulence: [1.0; 2] };

    /// Makes the largest density, pressure and speed among `states` at most about 1, and a middling cell too.
    pub fn new(mesh: &Mesh, case: &Case, states: impl Iterator<Item = Primitive>) -> Result<Self> {
        let (mut density, mut pressure, mut speed_squared) = (0.0f64, 0.0f64, 0.0f64);
        for state in states {
            (density, pressure) = (density.max(state.density), pressure.max(state.pressure));
            let sound_squared = if state.density > 0.0 { case.gas.gamma * state.pressure / state.density } else { 0.0 };
            speed_squared = speed_squared.max(sound_squared).max(state.velocity.dot(state.velocity));
        }
        let [density, pressure, speed_squared] =
            mesh.ranks().fold_one([density, pressure, speed_squared], |a, b| [0, 1, 2].map(|i| a[i].max(b[i])))?;
        let speed = power_of_two(0.5 * speed_squared.max(pressure / density).log2());
        let exponents: i64 = mesh.cell_volumes().par_iter().map(|volume| volume.log2().round() as i64).sum();
        let length = power_of_two(mesh.ranks().sum(exponents)? as f64 / (mesh.whole_cells() * mesh.dimension) as f64);
        let turbulence = [if case.model == Model::Sst { speed * speed } else { speed * length }, speed / length];
        Ok(Self {
            density: power_of_two(density.log2()),
            speed,
            length,
            area: length.powi(mesh.dimension as i32 - 1),
            turbulence,
        })
    }

    pub fn pressure(self) -> f64 {
        self.density * self.speed * self.speed
    }

    pub fn time(self) -> f64 {
        self.length / self.speed
    }

    pub fn volume(self) -> f64 {
        self.area * self.length
    }

    pub fn force(self) -> f64 {
        self.pressure() * self.area
    }

    pub fn scaled(self, state: Primitive) -> Primitive {
        Self { density: 1.0 / self.density, speed: 1.0 / self.speed, ..self }.state_in_si(state)
    }

    pub fn state_in_si(self, state: Primitive) -> Primitive {
        let Primitive { density, velocity, pressure } = state;
        Primitive {
            density: density * self.density,
            velocity: velocity * self.speed,
            pressure: pressure * self.pressure(),
        }
    }

    pub fn scaled_turbulence(self, values: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|i| values[i] / self.turbulence[i])
    }

    pub fn viscosity(self) -> f64 {
        self.density * self.speed * self.length
    }

    pub fn unknowns(self) -> Unknowns {
        let (speed, [first, second]) = (self.speed, self.turbulence);
        [self.density, speed, speed, speed, self.pressure(), first, second]
    }

    /// The unit of each equation's residual.
    pub fn residuals(self) -> Unknowns {
        let (speed, [first, second]) = (self.speed, self.turbulence);
        [1.0, speed, speed, speed, speed * speed, first, second].map(|unit| unit * self.force() / speed)
    }

    /// Per area.
    pub fn flux_in_si(self, flux: Conserved) -> Conserved {
        Conserved {
            mass: flux.mass * self.density * self.speed,
            momentum: flux.momentum * self.pressure(),
            energy: flux.energy * self.pressure() * self.speed,
        }
    }
}
