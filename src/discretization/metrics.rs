//! The geometry of one face or cell of a block, scaled. It is generic over its numbers, so that the same code gives what
//! goes on the device and the derivatives of that by the shape.

use crate::math::{Number, Vec3};
use crate::mesh::connectivity::adjacency::{Adjacency, Neighbour, Side};
use crate::mesh::connectivity::block::{Block, HeldFace};
use crate::mesh::connectivity::least_squares::Fit;
use crate::mesh::connectivity::stencil::Stencils;
use crate::ops::rows::Arms;
use crate::ops::tiling::Tiling;
use crate::physics::elementary::smoothstep;
use crate::physics::reconstruction::arms_for_offsets;
use crate::problem::frame::Frames;
use crate::problem::scales::Scales;

/// A `row` is a cell's number within the block.
pub struct Geometry<'a, R = f64> {
    pub adjacency: &'a Adjacency<'a, R>,
    pub stencils: Option<&'a Stencils>,
    pub block: &'a Block,
    pub scales: Scales,
}

impl<R: Number> Geometry<'_, R> {
    pub fn cell(&self, row: usize) -> usize {
        self.block.cells.start + row
    }

    fn length_unit(&self) -> R {
        R::of(self.scales.length)
    }

    pub fn side_tiling(&self) -> Tiling {
        Tiling::new(self.block.cells.len(), |row| self.adjacency.sides[self.cell(row)].len())
    }

    pub fn stencil_tiling(&self, stencils: &Stencils) -> Tiling {
        Tiling::new(self.block.cells.len(), |row| stencils.cells[self.cell(row)].len()).evened()
    }

    pub fn normal(&self, face: HeldFace) -> Vec3<R> {
        let outward = self.adjacency.normal(face.cell as usize, face.side) / R::of(self.scales.area);
        if Block::pair(self.adjacency, face)[0].cell == face.cell { outward } else { -outward }
    }

    /// At a curved wall they depend on U-MUSCL's `kappa`. See [`arms_for_offsets`].
    pub fn arms(&self, face: HeldFace, kappa: f64) -> Arms<R> {
        let (adjacency, [a, b]) = (self.adjacency, Block::pair(self.adjacency, face));
        let b = adjacency.mirror_image(face.cell as usize, face.side).unwrap_or(b);
        let mut arms = [a, b].map(|cell| adjacency.face_centre(face.side) - adjacency.centre_of(cell));
        let offsets = [adjacency.offset_between(a, b), adjacency.offset_between(b, a)];
        if kappa != 0.0 && offsets[0] != adjacency.centre_of(b) - adjacency.centre_of(a) {
            arms = arms_for_offsets(arms, offsets, R::of(kappa));
        }
        let [left, right] = arms.map(|arm| arm / self.length_unit());
        Arms { left, right }
    }

    pub fn face_speed(&self, face: HeldFace, frames: &Frames) -> R {
        let (adjacency, index) = (self.adjacency, face.side.face as usize);
        let (left, speed) =
            (Block::pair(adjacency, face)[0].cell, frames.face_speed::<R>(index) / R::of(self.scales.speed));
        if adjacency.mesh.face_cells[index][0] == adjacency.order[left as usize] { speed } else { -speed }
    }

    /// The work per mass of a scaled `gravity`, up to a cell or to the cell that a ghost is a copy of.
    pub fn work(&self, row: usize, gravity: Vec3) -> R {
        let ghost = row.checked_sub(self.block.cells.len()).map(|ghost| self.block.ghosts[ghost].cell as usize);
        gravity.map(R::of).dot(self.adjacency.centre(ghost.unwrap_or(self.cell(row)))) / self.length_unit()
    }

    /// Where the limiter tests a gradient: halfway to the neighbour. A linear field there is never over halfway to its
    /// bounds, so a smooth limiter leaves it whole. Between thin cells on a curved wall, that point lies in another
    /// layer, and the face's centre is used instead.
    fn limiter_arm(&self, cell: usize, side: Side, other: Neighbour) -> Vec3<R> {
        let (adjacency, centre) = (self.adjacency, self.adjacency.centre(cell));
        let (to_face, halfway) = (adjacency.face_centre(side) - centre, adjacency.offset(cell, other) * R::HALF);
        // 1 on the plane of another face.
        let overshoots = adjacency.sides_in_plane(cell).filter(|it| it.face != side.face).map(|it| {
            let normal = adjacency.normal(cell, it);
            halfway.dot(normal) / (adjacency.face_centre(it) - centre).dot(normal).abs()
        });
        halfway + (to_face - halfway) * smoothstep(1.0, 2.0, overshoots.fold(R::ZERO, |most, it| it.max(most)))
    }

    /// The limiter tests a gradient at each face's centre if `at_faces`, and else at [`Self::limiter_arm`].
    pub fn side_arms(&self, row: usize, at_faces: bool, arms: &mut Vec<Vec3<R>>) {
        let (adjacency, cell) = (self.adjacency, self.cell(row));
        arms.extend(adjacency.sides[cell].iter().map(|&side| match adjacency.beside(cell, side) {
            Some(_) if at_faces => (adjacency.face_centre(side) - adjacency.centre(cell)) / self.length_unit(),
            Some(other) => self.limiter_arm(cell, side, other) / self.length_unit(),
            None => Vec3::ZERO,
        }));
    }

    /// `weights` must be empty.
    pub fn gradient_weights(&self, row: usize, stencils: &Stencils, weights: &mut Vec<Vec3<R>>) {
        stencils.weights(self.adjacency, self.cell(row), weights);
        weights.iter_mut().for_each(|weight| *weight = *weight * self.length_unit());
    }

    /// Each side's weight in the viscous gradients, which are by least squares with inverse-distance weighting. A
    /// boundary's value lies at the face's centre if it `is_no_slip`, and else at the foot of the cell's normal.
    pub fn side_weights(&self, row: usize, is_no_slip: &impl Fn(usize) -> bool, weights: &mut Vec<Vec3<R>>) {
        // Unless the boundary is a mirror, such a value counts only where nothing else gives that direction. It is far
        // off in a thin cell whose wall meets the boundary at a slant.
        const LAST_RESORT: f64 = 1e-4;
        let (adjacency, cell) = (self.adjacency, self.cell(row));
        // Each difference's direction times its weight, and the factor that takes the difference to match.
        let terms = adjacency.sides[cell].iter().map(|&side| {
            let arm = || adjacency.face_centre(side) - adjacency.centre(cell);
            let (offset, weight) = match adjacency.across(cell, side) {
                Some(other) => (adjacency.offset(cell, other), R::ONE),
                None if is_no_slip(side.face as usize) => (arm(), R::ONE),
                None if let Some(image) = adjacency.mirror_image(cell, side) => {
                    (adjacency.offset(cell, image) * R::HALF, R::ONE)
                }
                None => {
                    let normal = adjacency.normal(cell, side).unit();
                    (normal * arm().dot(normal), R::of(LAST_RESORT))
                }
            };
            (offset.unit() * weight, weight / offset.length())
        });
        let terms: Vec<_> = terms.collect();
        let directions = terms.iter().map(|&(direction, _)| direction);
        let fit = Fit::new(adjacency.mesh.dimension, directions.clone(), directions);
        weights.extend(terms.iter().map(|&(direction, factor)| fit.weight(direction) * (factor * self.length_unit())));
    }

    /// Of a boundary face, as [`BoundaryData`](crate::physics::boundary::data::BoundaryData) has it. It is zero except on
    /// the front and back of an axisymmetric wedge.
    ///
    /// Where gradients are limited, upwinding diffuses the radial velocity v in proportion to a cell's radial extent.
    /// The matching hoop term, -v / r², is in proportion to its thickness, which on a wedge is far less. So v would
    /// not fall to zero towards the axis, and a bow shock would grow a bubble there. This scales the hoop term up by
    /// that extent over the cell's height above the face.
    pub fn hoop_damping(&self, HeldFace { cell, side }: HeldFace) -> R {
        let (adjacency, mesh, cell) = (self.adjacency, self.adjacency.mesh, cell as usize);
        if !adjacency.is_front_or_back(cell, side) || adjacency.beside(cell, side).is_none() {
            return R::ZERO;
        }
        let radial =
            adjacency.front_and_back(cell).map(|side| adjacency.normal(cell, side).unit()).sum::<Vec3<R>>().unit();
        let radii = mesh.face_nodes[side.face as usize].iter().map(|&node| mesh.node::<R>(node).dot(radial));
        let extent = radii.clone().fold(R::of(f64::MIN), R::max) - radii.fold(R::of(f64::MAX), R::min);
        let height = (adjacency.face_centre(side) - adjacency.centre(cell)).dot(adjacency.normal(cell, side).unit());
        (extent / height - R::ONE).max(R::ZERO)
    }

    /// A cell's greatest extent.
    pub fn cell_length(&self, row: usize) -> R {
        let (adjacency, cell) = (self.adjacency, self.cell(row));
        let arm = |side| R::TWO * (adjacency.face_centre(side) - adjacency.centre(cell)).length() / self.length_unit();
        adjacency.sides_in_plane(cell).map(arm).reduce(R::max).unwrap_or(R::ONE)
    }

    pub fn inverse_volume(&self, row: usize) -> R {
        R::of(self.scales.volume()) / self.adjacency.volume(self.cell(row))
    }
}
