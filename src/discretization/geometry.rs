//! Puts one block's geometry on the device, scaled, and formed in f64 before it is narrowed.

use rayon::prelude::*;

use super::metrics::Geometry;
use crate::Result;
use crate::backend::{Device, Field, TILE, Widths};
use crate::math::{Row, Vec3};
use crate::mesh::connectivity::adjacency::Neighbour;
use crate::mesh::connectivity::block::{Block, HeldFace, Place};
use crate::mesh::connectivity::stencil::Stencils;
use crate::ops::explicit::fused_fluxes::CellGroups;
use crate::ops::flow::{Atmosphere, Frame};
use crate::ops::residual::scatter::sum_exponent;
use crate::ops::rows::{Arms, Measure, ModelRows};
use crate::ops::tables;
use crate::ops::tables::{Faces, OverlapRange, Sides};
use crate::physics::boundary::data::{BoundaryData, Surface};
use crate::physics::gas::Conserved;
use crate::physics::reconstruction::Gradient;
use crate::physics::turbulence::Model;
use crate::problem::frame::Frames;

impl Geometry<'_> {
    /// Its own cells and its ghosts.
    pub fn rows(&self) -> usize {
        self.block.cells.len() + self.block.ghosts.len()
    }

    fn face_rows(&self) -> usize {
        self.block.interior.items().len() + 1 + self.block.boundary.items().len()
    }

    /// The bytes in the block's largest field.
    pub fn largest_field(&self, Widths { real, narrow, .. }: Widths, model: Model) -> u64 {
        let (viscous, rows) = (model.is_viscous(), ModelRows::of(model));
        let stencil_entries = self.stencils.map_or(0, |stencils| self.stencil_tiling(stencils).entries());
        let fields = [
            (self.side_tiling().entries().max(stencil_entries), Row::Vector, narrow),
            (self.face_rows(), Row::of::<Arms>(), narrow),
            (self.face_rows(), Row::of::<Conserved>(), real),
            (self.rows(), Row::of::<Gradient>(), narrow),
            (self.rows(), if viscous { rows.transport } else { Row::of::<Measure>() }, real),
            (self.face_rows(), rows.scalar_fluxes, real),
            (if viscous { self.side_tiling().entries() } else { 0 }, Row::Vector, real),
            (self.block.boundary.items().len(), Row::of::<Surface>(), real),
            (self.block.boundary.items().len(), Row::of::<BoundaryData>(), real),
        ];
        let bytes = fields.map(|(rows, row, element)| rows.next_multiple_of(TILE) * row.width() * element.bytes());
        bytes.into_iter().fold(0, usize::max) as u64
    }

    /// A value for each interior face, a blank for the padding face, and a value for each boundary face.
    fn for_faces<T: Default + Send>(&self, value: impl Fn(HeldFace) -> T + Sync + Send + Copy) -> Vec<T> {
        let [interior, boundary] =
            [&self.block.interior, &self.block.boundary].map(|faces| faces.items().par_iter().copied());
        interior.map(value).chain(rayon::iter::once(T::default())).chain(boundary.map(value)).collect()
    }

    pub fn faces(&self, device: &mut Device, kappa: f64) -> Result<Faces> {
        let (adjacency, Widths { real, narrow, .. }) = (self.adjacency, device.widths);
        let cells = self.for_faces(|face| Block::pair(adjacency, face).map(|cell| self.block.row(cell)));
        let cells = device.indices("face_cells", cells, [self.rows(); 2])?;
        let normals = device.reals("normals", Row::Vector, real, self.for_faces(|face| self.normal(face)))?;
        let arms =
            device.reals("face_arms", Row::of::<Arms>(), narrow, self.for_faces(|face| self.arms(face, kappa)))?;
        let (interior, boundary) = (self.block.interior.items().len(), self.block.boundary.items().len());
        Ok(Faces { interior, boundary, cells, normals, arms })
    }

    /// The two overlap ranges: the whole cell groups before the first cell that faces another rank's, and the rest.
    pub fn ranges(&self) -> [OverlapRange; 2] {
        let (block, own) = (self.block, self.adjacency.cells());
        let faces_other_rank = |cell: usize| self.adjacency.neighbours(cell).any(|other| other.cell as usize >= own);
        let (first_outer, cells) =
            (block.cells.clone().into_par_iter().position_first(faces_other_rank), block.cells.len());
        let inner = first_outer.map_or(cells, |row| row - row % block.cell_group.unwrap_or(1));
        [[0, inner], [inner, cells]].map(|[first, end]| {
            let [first_face, end_face] = [first, end].map(|row| block.interior.offsets()[row]);
            OverlapRange { first_cell: first, cells: end - first, first_face, faces: end_face - first_face }
        })
    }

    /// The cells in whole tiles before the first whose stencil has another rank's. With no halo, it gives none.
    pub fn before_halo_in_stencils(&self) -> usize {
        let own = self.adjacency.cells();
        let first = self.stencils.filter(|_| self.adjacency.order.len() > own).map(|stencils| {
            let has_halo = |cell: usize| stencils.cells[cell].iter().any(|other| other.cell as usize >= own);
            self.block.cells.clone().into_par_iter().position_first(has_halo).unwrap_or(self.block.cells.len())
        });
        first.map_or(0, |row| row - row % TILE)
    }

    pub fn cell_groups(&self, device: &mut Device, size: usize) -> Result<CellGroups> {
        let (offsets, cells) = (self.block.interior.offsets(), self.block.cells.len());
        let firsts: Vec<_> = (0..cells).step_by(size).chain([cells]).map(|row| [offsets[row] as u32]).collect();
        let max_faces = firsts.array_windows().map(|[[first], [end]]| (end - first) as usize).max().unwrap_or(0);
        Ok(CellGroups {
            cells: size,
            first_faces: device.indices("cell_groups", firsts, [offsets[cells] + 1])?,
            max_faces,
        })
    }

    pub fn frame(&self, device: &mut Device, frames: &Frames) -> Result<Frame> {
        let adjacency = self.adjacency;
        let speeds = self.for_faces(|face| self.face_speed(face, frames));
        let of_cell = |&cell: &u32| frames.of_cell(cell as usize).angular_velocity() * self.scales.time();
        let angular_velocities = adjacency.order[self.block.cells.clone()].par_iter().map(of_cell).collect();
        Ok(Frame {
            angular_velocities: device.reals(
                "angular_velocities",
                Row::Vector,
                device.widths.real,
                angular_velocities,
            )?,
            speeds: device.reals("face_speeds", Row::Scalar, device.widths.real, speeds)?,
        })
    }

    /// `gravity` is in SI.
    pub fn atmosphere(&self, device: &mut Device, gravity: Vec3) -> Result<Atmosphere> {
        let gravity = gravity * (self.scales.time() / self.scales.speed);
        let works = (0..self.rows()).map(|row| self.work(row, gravity)).collect();
        let works = device.reals("works", Row::Scalar, device.widths.real, works)?;
        Ok(Atmosphere { gravity, works })
    }

    /// See [`Self::side_arms`] for `at_faces`.
    pub fn sides(&self, device: &mut Device, faces: Faces, at_faces: bool) -> Result<Sides> {
        let (adjacency, tiling) = (self.adjacency, self.side_tiling());
        let side_faces = tiling.lay_out(
            |row, entries| {
                let places = adjacency.sides[self.cell(row)]
                    .iter()
                    .map(|&side| self.block.place(adjacency, self.cell(row), side));
                entries.extend(places.map(|place| match place {
                    Place::Interior { face, on_right } => [2 * face as u32 + u32::from(on_right)],
                    Place::Boundary { index } => [2 * (faces.first_boundary() + index) as u32],
                }));
            },
            |_| [2 * faces.interior as u32],
        );
        let side_faces = device.indices("side_faces", side_faces, [2 * self.face_rows()])?;
        let arms = tiling.lay_out(|row, arms| self.side_arms(row, at_faces, arms), |_| Vec3::ZERO);
        let arms = device.reals("side_arms", Row::Vector, device.widths.narrow, arms)?;
        Ok(Sides { table: tiling.upload(device, "side_offsets")?, faces: side_faces, arms })
    }

    pub fn gradient_stencils(&self, device: &mut Device, stencils: &Stencils) -> Result<tables::Stencils> {
        let tiling = self.stencil_tiling(stencils);
        let cells = tiling.lay_out(
            |row, cells| cells.extend(stencils.cells[self.cell(row)].iter().map(|&cell| [self.block.row(cell)])),
            |row| [row as u32],
        );
        let cells = device.indices("stencil_cells", cells, [self.rows()])?;
        let weights = tiling.lay_out(|row, weights| self.gradient_weights(row, stencils, weights), |_| Vec3::ZERO);
        let weights = device.reals("weights", Row::Vector, device.widths.narrow, weights)?;
        Ok(tables::Stencils { table: tiling.upload(device, "stencil_offsets")?, cells, weights })
    }

    pub fn viscous_weights(&self, device: &mut Device, is_no_slip: impl Fn(usize) -> bool + Sync) -> Result<Field> {
        let weights =
            self.side_tiling().lay_out(|row, weights| self.side_weights(row, &is_no_slip, weights), |_| Vec3::ZERO);
        device.reals("viscous_weights", Row::Vector, device.widths.real, weights)
    }

    pub fn hoop_dampings(&self) -> Vec<f64> {
        self.block.boundary.items().par_iter().map(|&face| self.hoop_damping(face)).collect()
    }

    fn for_cells(&self, device: &mut Device, name: &'static str, value: fn(&Self, usize) -> f64) -> Result<Field> {
        let values: Vec<_> = (0..self.block.cells.len()).into_par_iter().map(|row| value(self, row)).collect();
        device.reals(name, Row::Scalar, device.widths.real, values)
    }

    pub fn cell_lengths(&self, device: &mut Device) -> Result<Field> {
        self.for_cells(device, "cell_lengths", Self::cell_length)
    }

    pub fn ghost_origins(&self, device: &mut Device) -> Result<Field> {
        let cells = &self.block.cells;
        let origin =
            |ghost: &Neighbour| [(ghost.cell as usize).wrapping_sub(cells.start).min(cells.len()) as u32, ghost.image];
        let origins = self.block.ghosts.iter().map(origin).collect();
        device.indices("ghost_origins", origins, [cells.len() + 1, self.adjacency.images.len()])
    }

    pub fn inverse_volumes(&self, device: &mut Device) -> Result<Field> {
        self.for_cells(device, "inverse_volumes", Self::inverse_volume)
    }

    pub fn sum_exponents(&self, device: &mut Device) -> Result<Field> {
        let exponent = |cell: usize| {
            let area: f64 =
                self.adjacency.sides[cell].iter().map(|&side| self.adjacency.normal(cell, side).length()).sum();
            [sum_exponent(area / self.scales.area)]
        };
        device.indices("sum_exponents", self.block.cells.clone().into_par_iter().map(exponent).collect(), [254])
    }
}
