//! Which condition holds on each of a mesh's boundaries.

use std::ops::Deref;
use std::sync::Arc;

use crate::case::{Case, Condition};
use crate::mesh::Boundary;
use crate::mesh::Mesh;
use crate::mesh::connectivity::mirror::Mirror;
use crate::physics::boundary::data::Surface;

/// The fraction by which a mass flow may miss its target.
const FLOW_TOLERANCE: f64 = 1e-3;

/// The condition on each of the mesh's boundaries. A periodic one or an interface has none.
#[derive(Debug, Clone)]
pub struct BoundaryConditions {
    pub(super) mesh: Arc<Mesh>,
    all: Arc<[Option<Condition>]>,
}

impl Deref for BoundaryConditions {
    type Target = [Option<Condition>];

    fn deref(&self) -> &Self::Target {
        &self.all
    }
}

impl BoundaryConditions {
    pub(super) fn new(case: &Case, mesh: Arc<Mesh>) -> Self {
        let condition = |name: &str| case.boundary(name).map(|it| it.condition.clone());
        Self { all: mesh.boundaries.iter().map(|boundary| condition(&boundary.name)).collect(), mesh }
    }

    /// The boundary that a boundary face is in.
    pub fn boundary_of(&self, face: usize) -> usize {
        self.mesh.boundaries.partition_point(|boundary| boundary.faces.end <= face)
    }

    /// The boundary of a name that the case was checked to have.
    pub fn index_of(&self, name: &str) -> usize {
        self.mesh.boundaries.iter().take_while(|boundary| boundary.name != name).count()
    }

    pub fn has(&self, is_wanted: fn(&Condition) -> bool) -> bool {
        self.iter().flatten().any(is_wanted)
    }

    /// The faces of all boundaries of some kind.
    pub fn faces_where(&self, is_wanted: fn(&Condition) -> bool) -> impl Iterator<Item = usize> + Clone {
        let all = self.mesh.boundaries.iter().zip(self.iter());
        all.filter(move |(_, condition)| condition.as_ref().is_some_and(is_wanted)).flat_map(|(it, _)| it.faces.clone())
    }

    /// The indices of the boundaries of some kind.
    pub fn boundaries_where(&self, is_wanted: fn(&Condition) -> bool) -> Vec<usize> {
        (0..self.len()).filter(|&it| self[it].as_ref().is_some_and(is_wanted)).collect()
    }

    pub fn walls(&self) -> Vec<usize> {
        self.boundaries_where(|it| matches!(it, Condition::Wall(_)))
    }

    pub fn wall_faces(&self) -> impl Iterator<Item = usize> + Clone {
        self.faces_where(|it| matches!(it, Condition::Wall(_)))
    }

    pub fn wall_area(&self) -> f64 {
        self.walls().into_iter().map(|wall| self.mesh.area(&self.mesh.boundaries[wall])).sum()
    }

    pub fn symmetry_planes(&self) -> Vec<usize> {
        self.boundaries_where(|it| matches!(it, Condition::Symmetry))
    }

    pub fn mirrors(&self) -> Vec<Mirror> {
        self.symmetry_planes().into_iter().flat_map(|it| self.mesh.mirrors(&self.mesh.boundaries[it])).collect()
    }

    /// The mass flow out of the domain through a boundary, in kg/s.
    pub fn mass_flow(&self, boundary: &Boundary, surface: &[Option<Surface>]) -> f64 {
        let mesh = &self.mesh;
        let flow =
            |face: usize| Some(surface[face - mesh.interior_faces]?.flux.mass * mesh.face_normals[face].length());
        boundary.faces.clone().filter_map(flow).sum()
    }

    /// Each port that does not pass its `mass_flow`: its name, what it passes, and what it should.
    pub fn missed_flows(&self, surface: &[Option<Surface>]) -> Vec<(&str, f64, f64)> {
        let ports = self.mesh.boundaries.iter().zip(self.iter()).filter_map(|(boundary, condition)| {
            let target = condition.as_ref()?.target_flow()?;
            Some((boundary.name.as_str(), self.mass_flow(boundary, surface) * target.signum(), target.abs()))
        });
        ports.filter(|(_, found, wanted)| (found / wanted - 1.0).abs() > FLOW_TOLERANCE).collect()
    }
}
