//! One block of the mesh on a device: its cells, its ghosts and the fields that never change.

use std::ops::Range;

use super::metrics::Geometry;
use super::scheme::Scheme;
use crate::Result;
use crate::backend::{Device, Element, Field};
use crate::math::{Row, Vec3};
use crate::mesh::connectivity::adjacency::Neighbour;
use crate::ops::conditions::Conditions;
use crate::ops::explicit::fused_fluxes::CellGroups;
use crate::ops::flow::{Atmosphere, Frame};
use crate::ops::tables;
use crate::ops::tables::{Faces, OverlapRange, Sides};
use crate::physics::boundary::BoundaryKind;
use crate::physics::boundary::data::BoundaryData;
use crate::physics::boundary::kind::Diffusion;
use crate::problem::Problem;
use crate::problem::boundary_data::boundary_data;

/// One block's fixed fields.
pub struct Part {
    /// Its range in [`Domain::order`], which keeps neighbouring cells close in memory.
    pub cells: Range<usize>,
    pub ghosts: Vec<Neighbour>,
    /// How many of the cells, from the first, get their gradients while the halo of the state is on its way.
    pub early_gradients: usize,
    /// No face of the first range leads to another rank's cell, so its work can overlap the halo exchange.
    pub ranges: [OverlapRange; 2],
    /// The mesh's number for each boundary face.
    pub boundary_faces: Vec<usize>,
    /// For each of those, the row of its cell.
    pub boundary_cells: Vec<u32>,
    /// Likewise, as [`BoundaryData`] has it.
    hoop_dampings: Vec<f64>,
    pub faces: Faces,
    pub sides: Sides,
    pub cell_groups: Option<CellGroups>,
    pub stencils: Option<tables::Stencils>,
    pub inverse_volumes: Field,
    /// For implicit steps.
    pub cell_lengths: Option<Field>,
    /// For implicit steps, as [`Ghosts`](crate::ops::implicit::jacobian::Ghosts) has them, if there are any.
    pub ghost_origins: Option<Field>,
    /// For fixed-point sums.
    pub exponents: Option<Field>,
    pub viscous_weights: Option<Field>,
    /// If any zone moves.
    pub frame: Option<Frame>,
    pub atmosphere: Option<Atmosphere>,
}

/// What the rows of a field stand for, before its ghosts.
#[derive(Clone, Copy)]
pub enum Order {
    Cells,
    /// Likewise, for a field that only faces read. Other ranks then send one layer of cells, as they do for slots.
    CellsAtFaces,
    /// The places in the lines of a level of multigrid. Their vectors are not rotated.
    Slots {
        level: usize,
    },
}

impl Order {
    pub fn index(self) -> usize {
        match self {
            Self::Cells => 0,
            Self::CellsAtFaces => 1,
            Self::Slots { level } => 2 + level,
        }
    }
}

pub(super) fn is_no_slip(problem: &Problem, face: usize) -> bool {
    boundary_data(problem, face).0.diffusion() == Diffusion::NoSlip
}

impl Part {
    pub fn new(device: &mut Device, problem: &Problem, scheme: Scheme, geometry: &Geometry) -> Result<Self> {
        let boundary_faces: Vec<_> =
            geometry.block.boundary.items().iter().map(|held| held.side.face as usize).collect();
        let first_cell = geometry.block.cells.start as u32;
        let viscous = problem.case.model.is_viscous();
        let faces = geometry.faces(device, scheme.kappa)?;
        let fixed_point = scheme.atomic && device.widths.real == Element::F64;
        Ok(Self {
            cells: geometry.block.cells.clone(),
            ghosts: geometry.block.ghosts.clone(),
            early_gradients: if problem.is_implicit() { 0 } else { geometry.before_halo_in_stencils() },
            ranges: geometry.ranges(),
            boundary_faces,
            boundary_cells: geometry.block.boundary.items().iter().map(|held| held.cell - first_cell).collect(),
            hoop_dampings: geometry.hoop_dampings(),
            faces,
            sides: geometry.sides(device, faces, scheme.limits_at_faces(problem))?,
            cell_groups: geometry.block.cell_group.map(|size| geometry.cell_groups(device, size)).transpose()?,
            stencils: geometry.stencils.map(|stencils| geometry.gradient_stencils(device, stencils)).transpose()?,
            inverse_volumes: geometry.inverse_volumes(device)?,
            cell_lengths: problem.is_implicit().then(|| geometry.cell_lengths(device)).transpose()?,
            ghost_origins: (problem.is_implicit() && !geometry.block.ghosts.is_empty())
                .then(|| geometry.ghost_origins(device))
                .transpose()?,
            exponents: fixed_point.then(|| geometry.sum_exponents(device)).transpose()?,
            viscous_weights: viscous
                .then(|| geometry.viscous_weights(device, |face| is_no_slip(problem, face)))
                .transpose()?,
            atmosphere: Some(problem.case.held_gravity)
                .filter(|&it| it != Vec3::ZERO)
                .map(|it| geometry.atmosphere(device, it))
                .transpose()?,
            frame: problem.frames.any_moves().then(|| geometry.frame(device, &problem.frames)).transpose()?,
        })
    }

    pub fn conditions(&self, device: &mut Device, problem: &Problem, scheme: Scheme) -> Result<Conditions> {
        let data = self.boundary_faces.iter().map(|&face| boundary_data(problem, face));
        let (kinds, given): (Vec<_>, Vec<_>) = data
            .zip(&self.hoop_dampings)
            .map(|((kind, given), &hoop_damping)| ([kind as u32], BoundaryData { hoop_damping, ..given }))
            .unzip();
        Ok(Conditions {
            kinds: device.indices("boundary_kinds", kinds, [BoundaryKind::ALL.len()])?,
            boundary_data: device.reals("boundary_data", Row::of::<BoundaryData>(), device.widths.real, given)?,
            resolves_sound: scheme.resolves_sound,
        })
    }
}
