//! The units that the solver works in (its nondimensionalisation). Each is a power of two, so scaling never rounds.

use std::array::from_fn;

use rayon::prelude::*;

use crate::Result;
use crate::case::{Case, SstVariant, Viscosity};
use crate::mesh::Mesh;
use crate::physics::boundary::data::Surface;
use crate::physics::gas::{Conserved, Gas, Primitive, bulk_modulus};
use crate::physics::turbulence::model::{ModelOptions, Variable};
use crate::physics::unknowns::{Scalars, Unknowns, equations_of, unknowns_of};
use crate::physics::viscous::Fluid;
use crate::physics::volume_forces::VolumeForces;

/// The SI value of each unit.
#[derive(Debug, Clone, Copy)]
pub struct Scales {
    pub density: f64,
    pub speed: f64,
    pub length: f64,
    /// In plane flow, areas are lengths.
    pub area: f64,
    /// Of the model's transported scalars.
    pub scalars: Scalars,
}

fn power_of_two(exponent: f64) -> f64 {
    2f64.powi(exponent.round() as i32)
}

impl Scales {
    /// Makes the largest density, pressure and speed among `states` at most about 1, and a middling cell too.
    pub fn new(mesh: &Mesh, case: &Case, states: impl Iterator<Item = Primitive>) -> Result<Self> {
        let gas = case.gas.equation_of_state();
        let (mut density, mut pressure, mut speed_squared) = (0.0f64, 0.0f64, 0.0f64);
        for state in states {
            (density, pressure) = (density.max(state.density), pressure.max(state.pressure));
            let sound_squared = if state.density > 0.0 { bulk_modulus(gas, state) / state.density } else { 0.0 };
            speed_squared = speed_squared.max(sound_squared).max(state.velocity.dot(state.velocity));
        }
        let [density, pressure, speed_squared] =
            mesh.ranks().fold_one([density, pressure, speed_squared], |a, b| [0, 1, 2].map(|i| a[i].max(b[i])))?;
        let speed = power_of_two(0.5 * speed_squared.max(pressure / density).log2());
        let exponents: i64 = mesh.cell_volumes().par_iter().map(|volume| volume.log2().round() as i64).sum();
        let length =
            power_of_two(mesh.ranks().sum(exponents)? as f64 / (mesh.whole_cells() * mesh.flow_dimension()) as f64);
        let unit = |variable: &Variable| speed.powi(variable.unit[0]) * length.powi(variable.unit[1]);
        let scalars = from_fn(|i| case.model.properties().variables.get(i).map_or(1.0, unit));
        Ok(Self {
            density: power_of_two(density.log2()),
            speed,
            length,
            area: length.powi(mesh.flow_dimension() as i32 - 1),
            scalars,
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

    pub fn scaled_scalars(self, values: Scalars) -> Scalars {
        from_fn(|i| values[i] / self.scalars[i])
    }

    pub fn viscosity(self) -> f64 {
        self.density * self.speed * self.length
    }

    pub fn unknowns(self) -> Unknowns {
        let velocity = [self.speed; 3].into();
        unknowns_of(Primitive { density: self.density, velocity, pressure: self.pressure() }, self.scalars)
    }

    /// The unit of each equation's residual.
    pub fn residuals(self) -> Unknowns {
        let per_mass = Conserved { mass: 1.0, momentum: [self.speed; 3].into(), energy: self.speed * self.speed };
        equations_of(per_mass, self.scalars).map(|unit| unit * self.force() / self.speed)
    }

    /// The equation of state, for scaled states.
    pub fn gas(self, case: &Case) -> Gas {
        case.gas.equation_of_state().with_curve(case.gas.curve.map(|curve| curve.in_unit(self.speed * self.speed)))
    }

    /// The gas's viscosity law and conductivities, scaled.
    pub fn fluid(self, case: &Case) -> Fluid {
        let gas = case.gas;
        let unit = self.viscosity();
        let kelvin = self.speed.powi(2) / gas.gas_constant;
        let (constant, sutherland_factor, sutherland_temperature) = match gas.viscosity {
            Viscosity::Constant(viscosity) => (viscosity / unit, 0.0, 1.0),
            Viscosity::Sutherland { constant, .. } => {
                (0.0, gas.viscosity.at(kelvin) / unit * (1.0 + constant / kelvin), constant / kelvin)
            }
        };
        let (conduction, eddy_conduction) = (1.0 / gas.prandtl, 1.0 / gas.turbulent_prandtl);
        Fluid { constant, sutherland_factor, sutherland_temperature, conduction, eddy_conduction }
    }

    /// What the case chooses within its turbulence model, scaled. `ambient` is in SI.
    pub fn model_options(self, case: &Case, ambient: Scalars) -> ModelOptions {
        let (choices, [k, omega, ..]) = (case.choices, self.scaled_scalars(ambient));
        let is_sst_2003 = choices.variant == SstVariant::Of2003m;
        ModelOptions {
            ft2: choices.ft2,
            rotation_correction: choices.rotation_correction,
            is_sst_2003,
            qcr: choices.qcr,
            is_detached_eddy: choices.is_detached_eddy,
            is_second_order: case.model.has_scalars() && case.numerics.turbulence_order == 2,
            // The floor keeps it a normal number in f32.
            min_cross_diffusion: (if is_sst_2003 { 1e-10 } else { 1e-20 } * self.time().powi(2)).max(1e-30),
            sustained: if choices.sustain { [k, omega] } else { [0.0; 2] },
        }
    }

    pub fn volume_forces(self, case: &Case) -> VolumeForces {
        VolumeForces {
            per_volume: case.body_force * (self.length / self.pressure()),
            per_mass: case.gravity * (self.time() / self.speed),
        }
    }

    /// For a flux per area.
    pub fn surface_in_si(self, Surface { state, flux, viscous }: Surface) -> Surface {
        Surface { state: self.state_in_si(state), flux: self.flux_in_si(flux), viscous: self.flux_in_si(viscous) }
    }

    pub fn scaled_surface(self, surface: Surface) -> Surface {
        Self { density: 1.0 / self.density, speed: 1.0 / self.speed, ..self }.surface_in_si(surface)
    }

    fn flux_in_si(self, flux: Conserved) -> Conserved {
        Conserved {
            mass: flux.mass * self.density * self.speed,
            momentum: flux.momentum * self.pressure(),
            energy: flux.energy * self.pressure() * self.speed,
        }
    }
}
