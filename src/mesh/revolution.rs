//! A 2D mesh as the meridional plane of a body of revolution about x. Its areas and volumes are then those of the whole
//! turn, by Pappus's theorems, and its centres stay those of the plane.

use std::f64::consts::TAU;

use rayon::prelude::*;

use super::Mesh;
use crate::math::{Number, Vec3};

/// A face on the axis is given this radius, over its length, so that it keeps a normal.
const MIN_RADIUS: f64 = 1e-9;
/// A point is on the axis if its radius is below this fraction of its face's length. That allows for rounding.
const ON_AXIS: f64 = 1e-6;

impl Mesh {
    /// Whether its areas and volumes are those of a whole turn about x, as in an axisymmetric case.
    pub fn is_revolved(&self) -> bool {
        self.is_revolved
    }

    /// The number of components that a velocity has on it.
    pub(crate) fn flow_dimension(&self) -> usize {
        if self.is_revolved { 3 } else { self.dimension }
    }

    pub(crate) fn set_revolved(&mut self, is_revolved: bool) {
        if std::mem::replace(&mut self.is_revolved, is_revolved) == is_revolved {
            return;
        } else if !is_revolved {
            return self.remeasure(|_| true);
        }
        self.face_normals =
            (0..self.faces()).into_par_iter().map(|it| self.face_normals[it] * self.face_depth(it)).collect();
        let cells = (0..self.cell_volumes.len()).into_par_iter();
        self.cell_volumes =
            cells.map(|cell| self.cell_volumes[cell] * self.cell_depth(self.cell_centres[cell])).collect();
    }

    fn edge_length(&self, face: usize) -> f64 {
        let [from, to] = [0, 1].map(|end| self.nodes[self.face_nodes[face][end] as usize]);
        (to - from).length()
    }

    /// What a face's area has been multiplied by.
    pub(crate) fn face_depth(&self, face: usize) -> f64 {
        self.face_depth_at(face, self.face_centres[face])
    }

    pub(crate) fn face_depth_at<R: Number>(&self, face: usize, centre: Vec3<R>) -> R {
        if self.is_revolved { R::of(TAU) * centre.y.max(R::of(MIN_RADIUS * self.edge_length(face))) } else { R::ONE }
    }

    /// What the volume of a cell with this centre has been multiplied by.
    pub(crate) fn cell_depth<R: Number>(&self, centre: Vec3<R>) -> R {
        if self.is_revolved { R::of(TAU) * centre.y } else { R::ONE }
    }

    /// A cell's volume before that.
    pub(crate) fn planar_volume<R: Number>(&self, cell: usize) -> R {
        self.cell_volume::<R>(cell) / self.cell_depth(self.cell_centre(cell))
    }

    pub(crate) fn is_on_axis(&self, face: usize) -> bool {
        self.is_revolved && self.face_centres[face].y.abs() < ON_AXIS * self.edge_length(face)
    }

    /// A boundary face that has crossed the axis, if there is one.
    pub(crate) fn face_below_axis(&self) -> Option<usize> {
        let is_below =
            |&face: &usize| self.corners_of(face..face + 1).any(|at| at.y < -ON_AXIS * self.edge_length(face));
        (self.interior_faces..self.faces()).find(is_below)
    }

    /// A cell's radius and its radial extent. The radius is that at which the hoop force of a uniform pressure balances
    /// the faces' to the last bit.
    pub(crate) fn ring<R: Number>(&self, cell: usize) -> [R; 2] {
        let outward = |&face: &u32| {
            let radial = self.face_normal::<R>(face as usize).y;
            if self.face_cells[face as usize][0] as usize == cell { radial } else { -radial }
        };
        let radii = self.cell_nodes[cell].iter().map(|&node| self.node::<R>(node).y);
        let extent = radii.clone().fold(R::of(f64::MIN), R::max) - radii.fold(R::of(f64::MAX), R::min);
        [self.cell_volume::<R>(cell) / self.cell_faces[cell].iter().map(outward).sum(), extent]
    }

    /// A sum of forces or moments, less what cancels around the turn.
    pub(crate) fn over_whole_turn<R: Number>(&self, sum: Vec3<R>) -> Vec3<R> {
        if self.is_revolved { Vec3::new(sum.x, R::ZERO, R::ZERO) } else { sum }
    }
}
