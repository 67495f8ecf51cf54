//! A problem on a backend: what every method of stepping works on.

pub mod averages;

use std::sync::Arc;

use super::Problem;
use crate::Result;
use crate::backend::{Backend, Device, Kernel, Launch};
use crate::discretization::domain::Domain;
use crate::discretization::residual::Residual;
use crate::discretization::scheme::Scheme;
use crate::physics::unknowns::Unknowns;
use averages::Averages;

pub struct System {
    pub problem: Arc<Problem>,
    pub(crate) scheme: Scheme,
    pub device: Device,
    pub domain: Domain,
    pub residual: Residual,
    pub averages: Option<Averages>,
    /// The device's mark from when it held the domain and nothing else.
    mark: [usize; 2],
}

impl System {
    pub(crate) fn new(backend: Box<dyn Backend>, problem: Arc<Problem>, scheme: Scheme) -> Result<Self> {
        Self::on(Device::new(backend, scheme.widths()), None, problem, scheme)
    }

    /// Keeps the device with its shaders, and the mesh on it unless the new problem lays that out differently.
    pub(crate) fn switch_to(self, problem: Arc<Problem>, scheme: Scheme) -> Result<Self> {
        let layout = |problem: &Problem, scheme: Scheme| {
            (
                Arc::as_ptr(&problem.mesh),
                problem.case.model,
                problem.is_implicit(),
                (problem.conditions.walls(), problem.conditions.symmetry_planes()),
                scheme.limits_at_faces(problem),
                problem.case.rotating_frame().map(|frame| (frame, problem.scales.speed)),
                (scheme.gradient, scheme.kappa),
                scheme.atomic,
                scheme.fused,
            )
        };
        let Self { mut device, mut domain, .. } = self;
        let fits = layout(&self.problem, self.scheme) == layout(&problem, scheme);
        device.rewind(if fits { self.mark } else { [0; 2] })?;
        domain.forget_fields();
        Self::on(device, fits.then_some(domain), problem, scheme)
    }

    fn on(mut device: Device, domain: Option<Domain>, problem: Arc<Problem>, scheme: Scheme) -> Result<Self> {
        device.ranks = problem.mesh.ranks().clone();
        let mut domain = domain.map_or_else(|| Domain::new(&mut device, &problem, scheme), Ok)?;
        let mark = device.mark();
        let residual = Residual::new(&mut device, &mut domain, &problem, scheme)?;
        let averages = Averages::new(&mut device, &mut domain, &problem)?;
        Ok(Self { problem, scheme, device, domain, residual, averages, mark })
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
