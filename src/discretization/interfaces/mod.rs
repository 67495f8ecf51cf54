//! Interfaces and non-reflecting ports on the device. They are part of each evaluation of the residual, so Newton's
//! method sees them whole. Its preconditioner sees only how a face's flux depends on its own cell.

mod mortars;
mod shared;
mod strips;

use super::domain::{Domain, Site};
use crate::Result;
use crate::backend::{Device, Field, Launch};
use crate::math::Row;
use crate::ops::conditions::Conditions;
use crate::ops::flow::Flow;
use crate::physics::unknowns::Unknowns;
use crate::problem::Problem;
use mortars::MortarBlock;
use shared::Outputs;
use strips::StripSet;

/// Those that this rank has faces of.
pub struct Interfaces {
    pub(super) mortars: Vec<MortarBlock>,
    strips: Vec<StripSet>,
    /// For each block, the fluxes of its boundary faces that are on an interface.
    pub fluxes: Option<Vec<Field>>,
    boundary_data: Vec<Field>,
}

impl Interfaces {
    pub fn new(
        device: &mut Device,
        domain: &mut Domain,
        problem: &Problem,
        flow: Flow,
        conditions: &[Conditions],
    ) -> Result<Self> {
        let (joints, planes, real) = (problem.joints(), problem.mixing_planes(), device.widths.real);
        let fluxes = (joints.len() + planes.len() > 0)
            .then(|| domain.fields(device, "interface_fluxes", Site::BoundaryFaces, Row::of::<Unknowns>(), real))
            .transpose()?;
        let (mut mortars, mut strips) = (Vec::new(), Vec::new());
        for joint in joints {
            mortars.extend(MortarBlock::new(device, domain, problem, flow, joint)?);
        }
        for sides in planes.into_iter().chain(problem.non_reflecting_ports()) {
            strips.extend(StripSet::new(device, domain, problem, &sides)?);
        }
        Ok(Self { mortars, strips, fluxes, boundary_data: conditions.iter().map(|it| it.boundary_data).collect() })
    }

    /// The launches that act on some flows, whose cells have their gradients and transport properties.
    pub fn launches(&self, device: &mut Device, domain: &Domain, flows: &[Flow], kappa: f64) -> Result<Vec<Launch>> {
        let outputs =
            Outputs { fluxes: self.fluxes.as_deref().unwrap_or_default(), boundary_data: &self.boundary_data };
        let mut launches = Vec::new();
        for block in &self.mortars {
            launches.extend(block.launches(device, flows, kappa, outputs)?);
        }
        for set in &self.strips {
            launches.extend(set.launches(device, domain, flows, outputs)?);
        }
        Ok(launches)
    }

    /// Lays the sliding interfaces as they are at a time, in the solver's units.
    pub fn slide_to(&mut self, device: &mut Device, problem: &Problem, time: f64) -> Result<()> {
        self.mortars.iter_mut().try_for_each(|block| block.slide_to(device, problem, time * problem.scales.time()))
    }
}
