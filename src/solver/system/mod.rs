//! A problem on a backend: what every method of stepping works on.

pub mod averages;
mod velocity_gradients;

use std::sync::Arc;

use super::Problem;
use crate::Result;
use crate::backend::{Backend, Device, Field, Kernel, Launch, Values};
use crate::discretization::domain::Domain;
use crate::discretization::residual::Residual;
use crate::discretization::scheme::Scheme;
use crate::math::Vec3;
use crate::physics::boundary::data::{BoundaryData, Surface};
use crate::physics::unknowns::Unknowns;
use averages::Averages;

pub struct System {
    pub problem: Arc<Problem>,
    pub(crate) scheme: Scheme,
    pub device: Device,
    pub domain: Domain,
    pub residual: Residual,
    pub averages: Option<Averages>,
    /// The device's mark from when it held the domain and nothing else, while it still holds the domain.
    mark: Option<[usize; 2]>,
}

impl System {
    pub(crate) fn new(backend: Box<dyn Backend>, problem: Arc<Problem>, scheme: Scheme) -> Result<Self> {
        let mut device = Device::new(backend, scheme.widths());
        device.ranks = problem.mesh.ranks().clone();
        let mut domain = Domain::new(&mut device, &problem, scheme)?;
        let mark = Some(device.mark());
        let residual = Residual::new(&mut device, &mut domain, &problem, scheme)?;
        let averages = Averages::new(&mut device, &mut domain, &problem)?;
        Ok(Self { problem, scheme, device, domain, residual, averages, mark })
    }

    /// Frees all its fields. It is then of no use until it has switched.
    pub(crate) fn clear(&mut self) -> Result<()> {
        self.mark = None;
        self.device.rewind([0; 2])
    }

    /// Keeps the device with its shaders, and the mesh on it unless the new problem lays that out differently. After a
    /// failure, it is of no use until it has switched again.
    pub(crate) fn switch_to(&mut self, problem: Arc<Problem>, scheme: Scheme) -> Result<()> {
        let layout = |problem: &Problem, scheme: Scheme| {
            (
                Arc::as_ptr(&problem.mesh),
                problem.case.model,
                problem.is_implicit(),
                (problem.wall_sets(), problem.conditions.symmetry_planes()),
                scheme.limits_at_faces(problem),
                problem.frames.any_moves().then(|| (problem.frames.motions.clone(), problem.scales.speed)),
                (problem.case.held_gravity != Vec3::ZERO).then_some((problem.case.held_gravity, problem.scales.speed)),
                (scheme.gradient, scheme.kappa),
                scheme.atomic,
                scheme.fused,
            )
        };
        match self.mark.filter(|_| layout(&self.problem, self.scheme) == layout(&problem, scheme)) {
            Some(mark) => self.device.rewind(mark)?,
            None => {
                self.clear()?;
                self.device.ranks = problem.mesh.ranks().clone();
                self.domain = Domain::new(&mut self.device, &problem, scheme)?;
                self.mark = Some(self.device.mark());
            }
        }
        (self.problem, self.scheme) = (problem, scheme);
        let Self { problem, device, domain, .. } = self;
        domain.forget_fields();
        self.residual = Residual::new(device, domain, problem, scheme)?;
        self.averages = Averages::new(device, domain, problem)?;
        Ok(())
    }

    /// Changes the data of the boundary faces that are wanted. Only the blocks that have any cross the bus.
    pub fn change_boundary_data(
        &mut self,
        is_wanted: impl Fn(usize) -> bool,
        change: impl Fn(&Problem, usize, &mut BoundaryData),
    ) -> Result<()> {
        for (part, conditions) in self.domain.parts.iter().zip(&self.residual.conditions) {
            if part.boundary_faces.iter().any(|&face| is_wanted(face)) {
                let field = conditions.boundary_data;
                let mut rows: Vec<BoundaryData> = self.device.read_rows(field, 0..field.rows)?;
                let own = rows.iter_mut().zip(&part.boundary_faces).filter(|&(_, &face)| is_wanted(face));
                own.for_each(|(data, &face)| change(&self.problem, face, data));
                self.device.write(field, Values::reals(field.element, rows))?;
            }
        }
        Ok(())
    }

    /// For each of the mesh's boundary faces, the state and the flux that the solver applies, in SI. Those of periodic
    /// pairs that match have none.
    pub(crate) fn surface(&mut self) -> Result<Vec<Option<Surface>>> {
        self.read_surface(&self.residual.surfaces.clone())
    }

    fn read_surface(&mut self, fields: &[Field]) -> Result<Vec<Option<Surface>>> {
        let mut own = Vec::new();
        for (part, &field) in self.domain.parts.iter().zip(fields).filter(|(_, field)| field.rows > 0) {
            let rows = self.device.read_rows(field, 0..field.rows)?.into_iter();
            own.extend(part.boundary_faces.iter().copied().zip(rows.map(|row| self.problem.scales.surface_in_si(row))));
        }
        self.problem.mesh.over_boundary(own.into_iter())
    }

    /// Lays the sliding interfaces as they are at a time, in scaled units.
    pub fn slide_to(&mut self, time: f64) -> Result<()> {
        self.residual.interfaces.slide_to(&mut self.device, &self.problem, time)
    }

    /// Readies a kernel for each block.
    pub fn for_blocks<K: Kernel>(&mut self, kernel: impl Fn(usize) -> K) -> Result<Vec<Launch>> {
        self.device.prepare_each(self.domain.parts.len(), kernel)
    }

    /// Writes a state that is in SI and in the mesh's order.
    pub fn write_state(&mut self, state: &[Unknowns]) -> Result<()> {
        self.residual.write_state(&mut self.device, &self.domain, &self.problem, state)
    }

    /// Reads the state, in scaled units and in the mesh's order.
    pub fn read_state(&mut self) -> Result<Vec<Unknowns>> {
        self.residual.read_state(&mut self.device, &self.domain)
    }
}
