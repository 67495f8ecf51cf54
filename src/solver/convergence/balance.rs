//! The global conservation of mass, momentum and energy in a steady flow: the net flux through all boundaries must
//! equal the sum of the sources. It tests an answer whose residuals have stopped at their rounding floor.

use std::array::from_fn;

use crate::Result;
use crate::case::{Condition, Wall, WallHeat};
use crate::math::Vec3;
use crate::mesh::Motion;
use crate::physics::boundary::data::Surface;
use crate::physics::unknowns::Unknowns;
use crate::solver::Problem;
use crate::solver::system::System;

/// The mass imbalance allowed, as a fraction of the mass flow through the domain.
const MASS_TOLERANCE: f64 = 1e-3;
/// The momentum and energy imbalances allowed, as fractions of the forces on the walls and of their heat and work.
const WALL_TOLERANCE: f64 = 0.01;
/// A sum of fluxes may be out by this many last bits of its terms.
const FLUX_BITS: f64 = 16.0;
/// Heat that a difference of so few last bits in temperature drives is no part of the answer.
const TEMPERATURE_BITS: f64 = 64.0;
/// Gas below this Mach number is at rest. Rounding stirs an atmosphere by a little less, even in f64.
const STILL_MACH: f64 = 1e-11;

/// The imbalances and what they are held against, in SI. Each net value is the outflow less the sources.
#[derive(Default)]
pub struct Balance {
    net_mass: f64,
    net_momentum: Vec3,
    /// Less the enthalpy of the net mass, whose rounding could hide the walls' heat.
    net_energy: f64,
    through_flow: f64,
    /// The sum of the magnitudes of the forces on the solid boundaries and of the sources.
    pub wall_force: f64,
    /// The same for heat and work.
    wall_power: f64,
    /// What rounding alone can leave of each imbalance.
    mass_rounding: f64,
    momentum_rounding: Vec3,
    energy_rounding: f64,
    power_rounding: f64,
}

impl Balance {
    /// `epsilon` is the relative rounding.
    pub fn new(system: &mut System, surface: &[Option<Surface>], epsilon: f64) -> Result<Self> {
        let problem = system.problem.clone();
        let (mesh, rounding, mut sum) = (&problem.mesh, FLUX_BITS * epsilon, Self::default());
        let (mut mass_crossing, mut energy_crossing) = (0.0, 0.0);
        let pressure_level = surface.iter().flatten().map(|it| it.state.pressure).fold(f64::INFINITY, f64::min);
        for (boundary, condition) in mesh.boundaries.iter().zip(problem.conditions.iter()) {
            let (is_solid, mut force) = (condition.as_ref().is_some_and(Condition::is_solid), Vec3::ZERO);
            for face in boundary.faces.clone() {
                let Some(found @ Surface { state, flux, .. }) = surface[face - mesh.interior_faces] else { continue };
                let (normal, area) = (mesh.face_normals[face], mesh.face_normals[face].length());
                sum.net_mass += flux.mass * area;
                sum.net_momentum += flux.momentum * area;
                sum.net_energy += flux.energy * area;
                sum.momentum_rounding += flux.momentum.map(f64::abs) * (rounding * area);
                sum.energy_rounding += flux.energy.abs() * rounding * area;
                if is_solid {
                    force += flux.momentum * area - normal * pressure_level;
                    sum.wall_power += (found.heat_out().abs() + (flux.energy - found.heat_out()).abs()) * area;
                } else {
                    mass_crossing += flux.mass.abs() * area;
                    energy_crossing += (flux.energy - found.viscous.energy).abs() * area;
                    // A rounding error δp in pressure changes the mass flux by δp over the speed of sound.
                    sum.mass_rounding += (epsilon + STILL_MACH) * (state.density * state.pressure).sqrt() * area;
                }
            }
            // A symmetry plane's force is that of the pressure level, and no load.
            if !matches!(condition, Some(Condition::Symmetry)) {
                sum.wall_force += mesh.over_whole_turn(force).length();
            }
        }

        let [net, magnitudes] = source_totals(system)?;
        sum.net_mass -= net[0];
        sum.net_momentum += -Vec3::new(net[1], net[2], net[3]);
        sum.net_energy -= net[4];
        sum.through_flow = 0.5 * (mass_crossing + magnitudes[0]);
        sum.wall_force += mesh.over_whole_turn(Vec3::new(magnitudes[1], magnitudes[2], magnitudes[3])).length();
        sum.wall_power += magnitudes[4];
        if mass_crossing > 0.0 {
            sum.net_energy -= sum.net_mass * energy_crossing / mass_crossing;
        }
        // Across the axis, a rotating frame, a rotational seam and the hoop terms exert forces of their own.
        let has_rotation = problem.frames.any_moves()
            || problem.case.is_axisymmetric
            || problem.pairs.iter().any(|pair| matches!(pair.motion, Motion::Rotation { .. }));
        if let Some(axis) = problem.axis().filter(|_| has_rotation) {
            sum.net_momentum = axis.direction * sum.net_momentum.dot(axis.direction);
        }
        let idle_work = sum.wall_force * STILL_MACH * problem.scales.speed;
        sum.power_rounding = TEMPERATURE_BITS * epsilon * conduction_at_walls(&problem, surface)? + idle_work;
        Ok(sum)
    }

    /// What rounding can do to a sum of forces, in N.
    pub fn force_rounding(&self) -> f64 {
        self.momentum_rounding.length()
    }

    /// The first balance that does not hold, in words.
    pub fn fault(&self) -> Option<String> {
        let [net, rounding] = [self.net_momentum, self.momentum_rounding].map(Vec3::to_array);
        let max_energy = WALL_TOLERANCE * self.wall_power + self.energy_rounding + self.power_rounding;
        let (what, net, whole, unit) = if self.net_mass.abs() > MASS_TOLERANCE * self.through_flow + self.mass_rounding
        {
            ("mass", self.net_mass, self.through_flow, "kg/s through the domain")
        } else if self.wall_power > self.power_rounding && self.net_energy.abs() > max_energy {
            ("energy", self.net_energy, self.wall_power, "W of heat and work")
        } else if (0..3).any(|i| net[i].abs() > WALL_TOLERANCE * self.wall_force + rounding[i]) {
            ("momentum", self.net_momentum.length(), self.wall_force, "N on the walls")
        } else {
            return None;
        };
        Some(format!("the balance of {what} is out by {:.3e}, against {whole:.3e} {unit}", net.abs()))
    }
}

/// The sums over all cells of the sources and of their magnitudes. They come from the device, since a caller may set
/// them.
fn source_totals(system: &mut System) -> Result<[Unknowns; 2]> {
    let System { problem, device, domain, residual, .. } = system;
    let fields: Option<Vec<_>> = residual.flows.iter().map(|flow| flow.sources).collect();
    let Some(fields) = fields else { return Ok(Default::default()) };
    let (rows, units) = (domain.read_cells::<Unknowns>(device, &fields)?, problem.scales.residuals());
    let total = |term: fn(f64) -> f64| {
        let own: Unknowns = from_fn(|i| rows.iter().map(|row| term(row[i])).sum::<f64>() * units[i]);
        problem.mesh.ranks().fold_one(own, |a, b| from_fn(|i| a[i] + b[i]))
    };
    Ok([total(|value| value)?, total(f64::abs)?])
}

/// The heat in W that the isothermal walls would conduct if their cells were at 0 K.
fn conduction_at_walls(problem: &Problem, surface: &[Option<Surface>]) -> Result<f64> {
    let (mesh, gas) = (&problem.mesh, &problem.case.gas);
    let of_face = |face: usize| {
        let (state, normal) = (surface[face - mesh.interior_faces]?.state, mesh.face_normals[face]);
        let height = (mesh.face_centres[face] - mesh.cell_centres[mesh.cell_beside(face)?]).dot(normal.unit()).abs();
        let temperature = state.pressure / (state.density * gas.gas_constant);
        let conductivity = gas.viscosity.at(temperature) * gas.heat_capacity(temperature) / gas.prandtl;
        Some(conductivity * temperature * normal.length() / height)
    };
    let faces =
        problem.conditions.faces_where(|it| matches!(it, Condition::Wall(Wall { heat: WallHeat::Temperature(_), .. })));
    mesh.ranks().sum(faces.filter(|_| problem.case.model.is_viscous()).filter_map(of_face).sum::<f64>())
}
