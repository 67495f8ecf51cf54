//! A case's boundaries and gas, as the kernels want them.

use super::Problem;
use crate::Result;
use crate::backend::kernels::BoundaryKind;
use crate::backend::kernels::rows::{Unknowns, unknowns_of};
use crate::case::{Condition, Model, Turbulence, Viscosity, WallHeat};
use crate::math::Vec3;
use crate::physics::gas::Primitive;
use crate::physics::viscous::Fluid;

impl Problem {
    /// The boundary that a boundary face is in.
    pub(crate) fn boundary_of(&self, face: usize) -> usize {
        self.mesh.boundaries.partition_point(|boundary| boundary.faces.end <= face)
    }

    /// The state that a condition brings into the domain, in SI. An inlet's is its reservoir at rest.
    pub(super) fn outside(&self, condition: Condition) -> Option<Primitive> {
        let dimension = self.mesh.dimension;
        match condition {
            Condition::Farfield => self.case.freestream.map(|stream| stream.state(dimension).into()),
            Condition::SupersonicInlet(given) => Some(given.state(dimension).into()),
            Condition::Inlet { total_pressure: pressure, total_temperature, .. } => Some(Primitive {
                density: self.case.gas.density(pressure, total_temperature),
                velocity: Vec3::ZERO,
                pressure,
            }),
            Condition::Outlet { pressure } => Some(Primitive { pressure, ..Primitive::default() }),
            _ => None,
        }
    }

    /// The kind of a boundary face, and what [`BoundaryKind`] says it is given, scaled.
    pub(super) fn boundary_data(&self, face: usize) -> (BoundaryKind, Unknowns) {
        let (scales, outward) = (self.scales, self.mesh.face_normals[face].unit());
        let condition = self.conditions[self.boundary_of(face)].unwrap_or(Condition::Slip);
        let mut given = scales.scaled(self.outside(condition).unwrap_or_default());
        let mut turbulence = self.inflow_turbulence(condition);
        let kind = match condition {
            Condition::Wall(wall) if self.case.model != Model::Euler => {
                // A wall can only slide: the mesh does not move.
                let velocity = wall.motion.at(self.mesh.face_centres[face]) / scales.speed;
                given.velocity = velocity - outward * velocity.dot(outward);
                turbulence = [0.0; 2];
                match wall.heat {
                    WallHeat::Flux(flux) => {
                        given.pressure = flux / (scales.pressure() * scales.speed);
                        BoundaryKind::HeatedWall
                    }
                    WallHeat::Temperature(temperature) => {
                        given.density = self.case.gas.gas_constant * temperature / scales.speed.powi(2);
                        BoundaryKind::IsothermalWall
                    }
                }
            }
            Condition::Wall(_) | Condition::Slip | Condition::Symmetry => BoundaryKind::Slip,
            Condition::Farfield => BoundaryKind::Farfield,
            Condition::SupersonicInlet(_) => BoundaryKind::SupersonicInlet,
            Condition::SupersonicOutlet => BoundaryKind::SupersonicOutlet,
            Condition::Outlet { .. } => BoundaryKind::Outlet,
            Condition::Inlet { direction, .. } => {
                given.velocity = direction.unwrap_or(-outward);
                BoundaryKind::Inlet
            }
        };
        (kind, unknowns_of(given, scales.scaled_turbulence(turbulence)))
    }

    /// In SI. What flows back through an outlet is as turbulent as the start.
    fn inflow_turbulence(&self, condition: Condition) -> [f64; 2] {
        match (condition, self.outside(condition)) {
            (Condition::Inlet { turbulence, .. }, Some(reservoir)) => {
                self.turbulence_in(self.typical_inflow(reservoir), turbulence)
            }
            (Condition::Farfield | Condition::SupersonicInlet(_), Some(state)) => {
                self.turbulence_in(state, self.case.turbulence())
            }
            _ => self.ambient_turbulence,
        }
    }

    /// The free stream, or else a reservoir's gas at the speed that the lowest outlet pressure gives it, up to
    /// Mach 0.3: most of a passage's fall in pressure comes after its inlet.
    pub(super) fn typical_inflow(&self, reservoir: Primitive) -> Primitive {
        if let Some(stream) = self.case.freestream.filter(|stream| stream.mach > 0.0) {
            return stream.state(self.mesh.dimension).into();
        }
        let outlets = self.conditions.iter().flatten().filter(|it| matches!(it, Condition::Outlet { .. }));
        let lowest =
            outlets.filter_map(|&outlet| self.outside(outlet)).fold(f64::INFINITY, |low, it| low.min(it.pressure));
        let sound = (self.case.gas.gamma * reservoir.pressure / reservoir.density).sqrt();
        let speed = (2.0 * (reservoir.pressure - lowest) / reservoir.density).max(0.0).sqrt().min(0.3 * sound);
        Primitive { velocity: Vec3::new(speed, 0.0, 0.0), ..reservoir }
    }

    /// The model's variables in SI, in gas of this state. An intensity refers to at least Mach 0.01.
    pub(super) fn turbulence_in(&self, state: Primitive, levels: Turbulence) -> [f64; 2] {
        let gas = self.case.gas;
        let temperature = state.pressure / (state.density * gas.gas_constant);
        let nu = gas.viscosity.at(temperature) / state.density;
        let k = 1.5 * (levels.intensity * state.velocity.length().max(0.01 * gas.sound_speed(temperature))).powi(2);
        match self.case.model {
            Model::Sa => [levels.nu_tilde_ratio * nu, 0.0],
            Model::Sst => [k, k / (levels.viscosity_ratio * nu)],
            Model::Euler | Model::Laminar => [0.0; 2],
        }
    }

    /// Scaled.
    pub(super) fn fluid(&self) -> Fluid {
        let (gas, scales) = (self.case.gas, self.scales);
        let unit = scales.viscosity();
        let kelvin = scales.speed.powi(2) / gas.gas_constant;
        let enthalpy_factor = gas.gamma / (gas.gamma - 1.0);
        let sutherland_temperature = Viscosity::SUTHERLAND_TEMPERATURE / kelvin;
        let (constant, sutherland_factor) = match gas.viscosity {
            Viscosity::Constant(viscosity) => (viscosity / unit, 0.0),
            Viscosity::Sutherland => (0.0, gas.viscosity.at(kelvin) / unit * (1.0 + sutherland_temperature)),
        };
        let (conduction, eddy_conduction) = (enthalpy_factor / gas.prandtl, enthalpy_factor / gas.turbulent_prandtl);
        Fluid { constant, sutherland_factor, sutherland_temperature, conduction, eddy_conduction }
    }

    /// Whether a boundary's load is part of the coefficients.
    pub(crate) fn counts_towards_loads(&self, boundary: usize) -> bool {
        match &self.case.reference.boundaries {
            Some(names) => names.contains(&self.mesh.boundaries[boundary].name),
            None => matches!(self.conditions[boundary], Some(Condition::Wall(_))),
        }
    }

    /// The pressure that coefficients are taken relative to.
    pub(crate) fn ambient_pressure(&self) -> f64 {
        self.case.freestream.map(|stream| stream.pressure).or(self.case.reference.pressure).unwrap_or(0.0)
    }

    /// An inlet's direction must enter through every face. A supersonic inlet may also be grazed.
    pub(super) fn check_inlets(&self) -> Result<()> {
        for (boundary, &condition) in self.mesh.boundaries.iter().zip(&self.conditions) {
            let (key, direction, allowed) = match condition {
                Some(Condition::Inlet { direction: Some(direction), .. }) => ("direction", direction, 0.0),
                Some(Condition::SupersonicInlet(given)) => {
                    let velocity = given.state(self.mesh.dimension).velocity;
                    ("velocity", velocity, 0.5 * velocity.length())
                }
                _ => continue,
            };
            let outward = |face: usize| self.mesh.face_normals[face].unit();
            if let Some(face) = boundary.faces.clone().find(|&face| direction.dot(outward(face)) >= allowed) {
                let place = self.mesh.face_centres[face];
                let message = format!("the {key} of `{}` does not enter the domain at {place}", boundary.name);
                let error = self.case.error_at(&["boundary", &boundary.name, key], message);
                return Err(error.with_help(format!("the inward normal there is {}", -outward(face))).into());
            }
        }
        Ok(())
    }
}
