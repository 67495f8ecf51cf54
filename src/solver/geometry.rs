//! Puts one block's geometry on the device, scaled, and formed in f64 before it is narrowed.

use rayon::prelude::*;

use super::frame::face_speed;
use super::scales::Scales;
use super::tiling::Tiling;
use crate::Result;
use crate::backend::kernels::rows::Arms;
use crate::backend::kernels::{self, Faces, Patches, Sides, Zone, sum_exponent};
use crate::backend::{Device, Field, Row, TILE, Widths};
use crate::case::Rotation;
use crate::math::Vec3;
use crate::mesh::adjacency::Adjacency;
use crate::mesh::block::{Block, HeldFace, Place};
use crate::mesh::least_squares::Fit;
use crate::mesh::stencil::Stencils;

pub struct Geometry<'a> {
    pub adjacency: &'a Adjacency<'a>,
    pub stencils: Option<&'a Stencils>,
    pub block: &'a Block,
    pub scales: Scales,
}

impl Geometry<'_> {
    fn cell(&self, row: usize) -> usize {
        self.block.cells.start + row
    }

    /// Its own cells and its ghosts.
    pub fn rows(&self) -> usize {
        self.block.cells.len() + self.block.ghosts.len()
    }

    fn face_rows(&self) -> usize {
        self.block.interior.items().len() + 1 + self.block.boundary.items().len()
    }

    fn side_tiling(&self) -> Tiling {
        Tiling::new(self.block.cells.len(), |row| self.adjacency.sides[self.cell(row)].len())
    }

    fn stencil_tiling(&self, stencils: &Stencils) -> Tiling {
        Tiling::new(self.block.cells.len(), |row| stencils.cells[self.cell(row)].len()).evened()
    }

    /// The bytes in the block's largest field.
    pub fn largest_field(&self, Widths { real, narrow }: Widths, viscous: bool) -> u64 {
        let stencil_entries = self.stencils.map_or(0, |stencils| self.stencil_tiling(stencils).entries());
        let fields = [
            (self.side_tiling().entries().max(stencil_entries), Row::Vector, narrow),
            (self.face_rows(), Row::Arms, narrow),
            (self.face_rows(), Row::Conserved, real),
            (self.rows(), Row::Gradient, narrow),
            (self.rows(), if viscous { Row::Transport } else { Row::Measure }, real),
            (if viscous { self.side_tiling().entries() } else { 0 }, Row::Vector, real),
            (self.block.boundary.items().len(), Row::Surface, real),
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

    pub fn faces(&self, device: &mut Device) -> Result<Faces> {
        let (adjacency, Widths { real, narrow }) = (self.adjacency, device.widths);
        let cells = self.for_faces(|face| Block::pair(adjacency, face).map(|cell| self.block.row(cell)));
        let cells = device.indices("face_cells", cells, [self.rows(); 2])?;
        let normals = self.for_faces(|face| {
            let outward = adjacency.normal(face.cell as usize, face.side) / self.scales.area;
            if Block::pair(adjacency, face)[0].cell == face.cell { outward } else { -outward }
        });
        let normals = device.reals("normals", Row::Vector, real, normals)?;
        let arms = self.for_faces(|face| {
            let arm = |cell| (adjacency.face_centre(face.side) - adjacency.centre_of(cell)) / self.scales.length;
            let [left, right] = Block::pair(adjacency, face).map(arm);
            Arms { left, right }
        });
        let arms = device.reals("face_arms", Row::Arms, narrow, arms)?;
        let (interior, boundary) = (self.block.interior.items().len(), self.block.boundary.items().len());
        Ok(Faces { interior, boundary, cells, normals, arms })
    }

    /// The whole patches before the first cell that faces another rank's, and the rest.
    pub fn zones(&self) -> [Zone; 2] {
        let (block, own) = (self.block, self.adjacency.cells());
        let is_at_rim = |cell: usize| self.adjacency.neighbours(cell).any(|other| other.cell as usize >= own);
        let (rim, cells) = (block.cells.clone().into_par_iter().position_first(is_at_rim), block.cells.len());
        let inner = rim.map_or(cells, |row| row - row % block.patch.unwrap_or(1));
        [[0, inner], [inner, cells]].map(|[first, end]| {
            let [first_face, end_face] = [first, end].map(|row| block.interior.offsets()[row]);
            Zone { first_cell: first, cells: end - first, first_face, faces: end_face - first_face }
        })
    }

    pub fn patches(&self, device: &mut Device, size: usize) -> Result<Patches> {
        let (offsets, cells) = (self.block.interior.offsets(), self.block.cells.len());
        let firsts: Vec<_> = (0..cells).step_by(size).chain([cells]).map(|row| [offsets[row] as u32]).collect();
        let most_faces = firsts.array_windows().map(|[[first], [end]]| (end - first) as usize).max().unwrap_or(0);
        Ok(Patches { cells: size, first_faces: device.indices("patches", firsts, [offsets[cells] + 1])?, most_faces })
    }

    pub fn face_speeds(&self, device: &mut Device, frame: Rotation) -> Result<Field> {
        let adjacency = self.adjacency;
        let speeds = self.for_faces(|face| {
            let (left, index) = (Block::pair(adjacency, face)[0].cell as usize, face.side.face as usize);
            let speed = face_speed(adjacency.mesh, index, frame) / self.scales.speed;
            if adjacency.mesh.face_cells[index][0] == adjacency.order[left] { speed } else { -speed }
        });
        device.reals("face_speeds", Row::Scalar, device.widths.real, speeds)
    }

    pub fn sides(&self, device: &mut Device, faces: Faces) -> Result<Sides> {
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
        let arms = tiling.lay_out(
            |row, arms| {
                let cell = self.cell(row);
                arms.extend(adjacency.sides[cell].iter().map(|&side| match adjacency.across(cell, side) {
                    Some(_) => (adjacency.face_centre(side) - adjacency.centre(cell)) / self.scales.length,
                    None => Vec3::ZERO,
                }));
            },
            |_| Vec3::ZERO,
        );
        let arms = device.reals("side_arms", Row::Vector, device.widths.narrow, arms)?;
        Ok(Sides { table: tiling.upload(device, "side_offsets")?, faces: side_faces, arms })
    }

    pub fn gradient_stencils(&self, device: &mut Device, stencils: &Stencils) -> Result<kernels::Stencils> {
        let tiling = self.stencil_tiling(stencils);
        let cells = tiling.lay_out(
            |row, cells| cells.extend(stencils.cells[self.cell(row)].iter().map(|&cell| [self.block.row(cell)])),
            |row| [row as u32],
        );
        let cells = device.indices("stencil_cells", cells, [self.rows()])?;
        let weights = tiling.lay_out(
            |row, weights| {
                stencils.weights(self.adjacency, self.cell(row), weights);
                weights.iter_mut().for_each(|weight| *weight = *weight * self.scales.length);
            },
            |_| Vec3::ZERO,
        );
        let weights = device.reals("weights", Row::Vector, device.widths.narrow, weights)?;
        Ok(kernels::Stencils { table: tiling.upload(device, "stencil_offsets")?, cells, weights })
    }

    /// For each side, its weight in a least-squares gradient whose differences count by their nearness. A boundary's
    /// value lies at the foot of the cell's normal, unless the gas `sticks` to the face.
    pub fn viscous_weights(&self, device: &mut Device, sticks: impl Fn(usize) -> bool + Sync) -> Result<Field> {
        // Such a value counts only where nothing else gives that direction. It is far off in a thin cell whose wall
        // meets the boundary at a slant, as at the root of a swept wing.
        const LAST_RESORT: f64 = 1e-4;
        let adjacency = self.adjacency;
        let weights = self.side_tiling().lay_out(
            |row, weights| {
                let (cell, centre) = (self.cell(row), adjacency.centre(self.cell(row)));
                // Each difference's direction times its weight, and the factor that takes the difference to match.
                let terms = adjacency.sides[cell].iter().map(|&side| {
                    let (arm, normal) = (adjacency.face_centre(side) - centre, adjacency.normal(cell, side).unit());
                    let (offset, weight) = match adjacency.across(cell, side) {
                        Some(other) => (adjacency.centre_of(other) - centre, 1.0),
                        None if sticks(side.face as usize) => (arm, 1.0),
                        None => (normal * arm.dot(normal), LAST_RESORT),
                    };
                    (offset.unit() * weight, weight / offset.length())
                });
                let directions = terms.clone().map(|(direction, _)| direction);
                let fit = Fit::new(adjacency.mesh.dimension, directions.clone(), directions);
                weights.extend(terms.map(|(direction, factor)| fit.weight(direction) * (factor * self.scales.length)));
            },
            |_| Vec3::ZERO,
        );
        device.reals("viscous_weights", Row::Vector, device.widths.real, weights)
    }

    pub fn inverse_volumes(&self, device: &mut Device) -> Result<Field> {
        let cells = self.block.cells.clone().into_par_iter();
        let values: Vec<_> = cells.map(|cell| self.scales.volume() / self.adjacency.volume(cell)).collect();
        device.reals("inverse_volumes", Row::Scalar, device.widths.real, values)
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
