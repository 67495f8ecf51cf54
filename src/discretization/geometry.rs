//! Puts one block's geometry on the device, scaled, and formed in f64 before it is narrowed.

use rayon::prelude::*;

use crate::Result;
use crate::backend::{Device, Field, TILE, Widths};
use crate::math::{Row, Vec3};
use crate::mesh::connectivity::adjacency::{Adjacency, Neighbour, Side};
use crate::mesh::connectivity::block::{Block, HeldFace, Place};
use crate::mesh::connectivity::least_squares::Fit;
use crate::mesh::connectivity::stencil::Stencils;
use crate::ops::explicit::fused_fluxes::CellGroups;
use crate::ops::flow::{Atmosphere, Frame};
use crate::ops::residual::scatter::sum_exponent;
use crate::ops::rows::{Arms, Measure, ModelRows};
use crate::ops::tables;
use crate::ops::tables::{Faces, OverlapRange, Sides};
use crate::ops::tiling::Tiling;
use crate::physics::boundary::data::{BoundaryData, Surface};
use crate::physics::elementary::smoothstep;
use crate::physics::gas::Conserved;
use crate::physics::reconstruction::{Gradient, arms_for_offsets};
use crate::physics::turbulence::Model;
use crate::problem::frame::Frames;
use crate::problem::scales::Scales;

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
    pub fn largest_field(&self, Widths { real, narrow }: Widths, model: Model) -> u64 {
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

    /// The arms of faces at a curved wall depend on U-MUSCL's `kappa`. See [`arms_for_offsets`].
    pub fn faces(&self, device: &mut Device, kappa: f64) -> Result<Faces> {
        let (adjacency, Widths { real, narrow }) = (self.adjacency, device.widths);
        let cells = self.for_faces(|face| Block::pair(adjacency, face).map(|cell| self.block.row(cell)));
        let cells = device.indices("face_cells", cells, [self.rows(); 2])?;
        let normals = self.for_faces(|face| {
            let outward = adjacency.normal(face.cell as usize, face.side) / self.scales.area;
            if Block::pair(adjacency, face)[0].cell == face.cell { outward } else { -outward }
        });
        let normals = device.reals("normals", Row::Vector, real, normals)?;
        let arms = self.for_faces(|face| {
            let [a, b] = Block::pair(adjacency, face);
            let b = adjacency.mirror_image(face.cell as usize, face.side).unwrap_or(b);
            let mut arms = [a, b].map(|cell| adjacency.face_centre(face.side) - adjacency.centre_of(cell));
            let offsets = [adjacency.offset_between(a, b), adjacency.offset_between(b, a)];
            if kappa != 0.0 && offsets[0] != adjacency.centre_of(b) - adjacency.centre_of(a) {
                arms = arms_for_offsets(arms, offsets, kappa);
            }
            let [left, right] = arms.map(|arm| arm / self.scales.length);
            Arms { left, right }
        });
        let arms = device.reals("face_arms", Row::of::<Arms>(), narrow, arms)?;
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
        let speeds = self.for_faces(|face| {
            let (left, index) = (Block::pair(adjacency, face)[0].cell as usize, face.side.face as usize);
            let speed = frames.face_speed(index) / self.scales.speed;
            if adjacency.mesh.face_cells[index][0] == adjacency.order[left] { speed } else { -speed }
        });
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
        let cells = self.block.cells.clone().map(|cell| cell as u32).chain(self.block.ghosts.iter().map(|it| it.cell));
        let gravity = gravity * (self.scales.time() / self.scales.speed);
        let work = |cell| gravity.dot(self.adjacency.centre_of(Neighbour { cell, image: 0 })) / self.scales.length;
        let works = device.reals("works", Row::Scalar, device.widths.real, cells.map(work).collect())?;
        Ok(Atmosphere { gravity, works })
    }

    /// Where the limiter tests a gradient: halfway to the neighbour. A linear field there is never over halfway to its
    /// bounds, so a smooth limiter leaves it whole. Between thin cells on a curved wall, that point lies in another
    /// layer, and the face's centre is used instead.
    fn limiter_arm(&self, cell: usize, side: Side, other: Neighbour) -> Vec3 {
        let (adjacency, centre) = (self.adjacency, self.adjacency.centre(cell));
        let (to_face, halfway) = (adjacency.face_centre(side) - centre, adjacency.offset(cell, other) * 0.5);
        // 1 on the plane of another face.
        let overshoots = adjacency.sides_in_plane(cell).filter(|it| it.face != side.face).map(|it| {
            let normal = adjacency.normal(cell, it);
            halfway.dot(normal) / (adjacency.face_centre(it) - centre).dot(normal).abs()
        });
        halfway + (to_face - halfway) * smoothstep(1.0, 2.0, overshoots.fold(0.0, f64::max))
    }

    /// The limiter tests a gradient at each face's centre if `at_faces`, and else at [`Self::limiter_arm`].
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
        let arms = tiling.lay_out(
            |row, arms| {
                let cell = self.cell(row);
                arms.extend(adjacency.sides[cell].iter().map(|&side| match adjacency.beside(cell, side) {
                    Some(_) if at_faces => (adjacency.face_centre(side) - adjacency.centre(cell)) / self.scales.length,
                    Some(other) => self.limiter_arm(cell, side, other) / self.scales.length,
                    None => Vec3::ZERO,
                }));
            },
            |_| Vec3::ZERO,
        );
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
        let weights = tiling.lay_out(
            |row, weights| {
                stencils.weights(self.adjacency, self.cell(row), weights);
                weights.iter_mut().for_each(|weight| *weight = *weight * self.scales.length);
            },
            |_| Vec3::ZERO,
        );
        let weights = device.reals("weights", Row::Vector, device.widths.narrow, weights)?;
        Ok(tables::Stencils { table: tiling.upload(device, "stencil_offsets")?, cells, weights })
    }

    /// Each side's weight in the viscous gradients, which are by least squares with inverse-distance weighting. A
    /// boundary's value lies at the face's centre if it `is_no_slip`, and else at the foot of the cell's normal.
    pub fn viscous_weights(&self, device: &mut Device, is_no_slip: impl Fn(usize) -> bool + Sync) -> Result<Field> {
        // Unless the boundary is a mirror, such a value counts only where nothing else gives that direction. It is far
        // off in a thin cell whose wall meets the boundary at a slant.
        const LAST_RESORT: f64 = 1e-4;
        let adjacency = self.adjacency;
        let weights = self.side_tiling().lay_out(
            |row, weights| {
                let (cell, centre) = (self.cell(row), adjacency.centre(self.cell(row)));
                // Each difference's direction times its weight, and the factor that takes the difference to match.
                let terms = adjacency.sides[cell].iter().map(|&side| {
                    let (arm, normal) = (adjacency.face_centre(side) - centre, adjacency.normal(cell, side).unit());
                    let (offset, weight) = match adjacency.across(cell, side) {
                        Some(other) => (adjacency.offset(cell, other), 1.0),
                        None if is_no_slip(side.face as usize) => (arm, 1.0),
                        None if let Some(image) = adjacency.mirror_image(cell, side) => {
                            (adjacency.offset(cell, image) * 0.5, 1.0)
                        }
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

    /// The hoop damping of each boundary face, as [`BoundaryData`](crate::physics::boundary::data::BoundaryData)
    /// has it. It is zero except on the front and back of an axisymmetric wedge.
    ///
    /// Where gradients are limited, upwinding diffuses the radial velocity v in proportion to a cell's radial extent.
    /// The matching hoop term, -v / r², is in proportion to its thickness, which on a wedge is far less. So v would
    /// not fall to zero towards the axis, and a bow shock would grow a bubble there. This scales the hoop term up by
    /// that extent over the cell's height above the face.
    pub fn hoop_dampings(&self) -> Vec<f64> {
        let (adjacency, mesh) = (self.adjacency, self.adjacency.mesh);
        let damping = |&HeldFace { cell, side }: &HeldFace| {
            let cell = cell as usize;
            if !adjacency.is_front_or_back(cell, side) || adjacency.beside(cell, side).is_none() {
                return 0.0;
            }
            let radial =
                adjacency.front_and_back(cell).map(|side| adjacency.normal(cell, side).unit()).sum::<Vec3>().unit();
            let radii = mesh.face_nodes[side.face as usize].iter().map(|&node| mesh.nodes[node as usize].dot(radial));
            let extent = radii.clone().fold(f64::MIN, f64::max) - radii.fold(f64::MAX, f64::min);
            let height =
                (adjacency.face_centre(side) - adjacency.centre(cell)).dot(adjacency.normal(cell, side).unit());
            (extent / height - 1.0).max(0.0)
        };
        self.block.boundary.items().par_iter().map(damping).collect()
    }

    /// Each cell's greatest extent.
    pub fn cell_lengths(&self, device: &mut Device) -> Result<Field> {
        let adjacency = self.adjacency;
        let length = |cell: usize| {
            let arm = |side| 2.0 * (adjacency.face_centre(side) - adjacency.centre(cell)).length() / self.scales.length;
            adjacency.sides_in_plane(cell).map(arm).reduce(f64::max).unwrap_or(1.0)
        };
        let values: Vec<_> = self.block.cells.clone().into_par_iter().map(length).collect();
        device.reals("cell_lengths", Row::Scalar, device.widths.real, values)
    }

    pub fn ghost_origins(&self, device: &mut Device) -> Result<Field> {
        let cells = &self.block.cells;
        let origin =
            |ghost: &Neighbour| [(ghost.cell as usize).wrapping_sub(cells.start).min(cells.len()) as u32, ghost.image];
        let origins = self.block.ghosts.iter().map(origin).collect();
        device.indices("ghost_origins", origins, [cells.len() + 1, self.adjacency.images.len()])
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
