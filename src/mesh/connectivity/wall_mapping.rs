//! Offsets between thin cells at a curved wall, measured along the wall and away from it. This is the approximate
//! mapping of Diskin, Thomas, Nielsen, Nishikawa and White, AIAA J. 48 (2010).
//!
//! Two such cells side by side lie further out of each other's plane than they are thick. A gradient fitted to their
//! true offset takes the one for a cell of another layer, and so misjudges the gradient across the boundary layer.
//! The mapped offset has the difference in wall distance as its part along the wall's normal. On a flat wall it is the
//! true offset, and on a smooth one it differs from that in the second order.
//!
//! Quadrilaterals and hexahedra keep their true offsets. Their neighbours lie in opposite pairs, whose errors largely
//! cancel, and their layers wrap round sharp edges, where the wall distance is a poor coordinate.

use rayon::prelude::*;

use crate::math::{Mat3, Number, Vec3};
use crate::mesh::metrics::Metric;
use crate::mesh::wall_distance::NearestWall;
use crate::mesh::{Mesh, Shape, WallSet};
use crate::physics::elementary::smoothstep;

/// Mapping sets in between these ratios of the cells' widths, and of the offset along the wall, to their heights.
const SLENDERNESS: [f64; 2] = [2.0, 4.0];
/// It fades between these cosines of the angle between the two wall normals, since it means nothing at a corner.
const ALIGNMENT: [f64; 2] = [0.2, 0.6];
/// The cube of the trace of a cell's `shadows`, over their determinant, is 27 for a cube. It is above this for any cell
/// whose widths differ by the first of [`SLENDERNESS`].
const MIN_ANISOTROPY: f64 = 40.0;

/// How a thin cell lies over its nearest wall.
#[derive(Debug, Clone, Copy)]
pub struct OverWall<R = f64> {
    /// The unit vector away from the wall.
    normal: Vec3<R>,
    distance: R,
    /// Σ S Sᵀ / 2V² over the faces' normals S. In any direction, it gives the inverse square of the cell's width.
    shadows: Mat3<R>,
}

/// Those of the cells whose offsets are mapped.
#[derive(Default)]
pub struct OverWalls {
    /// For each cell, its index among them, or else one past them.
    indices: Vec<u32>,
    thin: Vec<OverWall>,
}

impl OverWalls {
    #[inline]
    pub fn get(&self, cell: usize) -> Option<&OverWall> {
        self.thin.get(*self.indices.get(cell)? as usize)
    }
}

impl Mesh {
    /// As [`OverWall`] has them.
    pub(crate) fn shadows<R: Number>(&self, cell: usize) -> Mat3<R> {
        let (corners, volume) = (self.corners(cell).cast::<R>(), self.planar_volume::<R>(cell));
        corners.normals().map(|normal| normal / volume).fold(Mat3::ZERO, |sum, it| sum + it.outer(it * R::HALF))
    }

    /// Of the thin ones among `cells`, if there are any `walls`.
    pub(super) fn over_walls(&self, cells: &[u32], walls: &[WallSet]) -> OverWalls {
        if walls.iter().all(|set| set.faces.is_empty()) {
            return OverWalls::default();
        }
        let if_mapped = |(place, &cell): (usize, &u32)| {
            let may_be = !matches!(self.shapes[cell as usize], Shape::Quadrilateral | Shape::Hexahedron);
            let shadows = may_be.then(|| self.shadows(cell as usize)).filter(|&it| self.is_thin(it))?;
            Some((place, shadows))
        };
        let (places, shadows): (Vec<_>, Vec<_>) = cells.par_iter().enumerate().filter_map(if_mapped).unzip();
        let mut indices = vec![places.len() as u32; cells.len()];
        (0..).zip(&places).for_each(|(index, &place)| indices[place] = index);
        let nearest = self.nearest_walls(walls, &places.par_iter().map(|&place| cells[place]).collect::<Vec<_>>());
        let over_wall = |(NearestWall { distance, normal, .. }, shadows)| OverWall { normal, distance, shadows };
        OverWalls { indices, thin: nearest.into_par_iter().zip(shadows).map(over_wall).collect() }
    }

    fn is_thin(&self, shadows: Mat3) -> bool {
        let Mat3 { x, y, mut z } = shadows;
        z.z = if self.dimension == 2 { 0.5 * (x.x + y.y) } else { z.z };
        (x.x + y.y + z.z).powi(3) > MIN_ANISOTROPY * x.cross(y).dot(z)
    }
}

impl OverWall {
    /// As numbers that derivatives are taken by, for this cell of the mesh.
    #[inline]
    pub fn of_cell<R: Number>(self, cell: usize) -> OverWall<R> {
        let column = |index: usize, column| Metric::Shadows.vector(3 * cell + index, column);
        OverWall {
            normal: Metric::WallNormal.vector(cell, self.normal),
            distance: Metric::WallDistance.number(cell, self.distance),
            shadows: Mat3 { x: column(0, self.shadows.x), y: column(1, self.shadows.y), z: column(2, self.shadows.z) },
        }
    }
}

impl<R: Number> OverWall<R> {
    pub fn rotated(self, rotation: Mat3<R>) -> Self {
        Self { normal: rotation * self.normal, shadows: rotation * self.shadows * rotation.transpose(), ..self }
    }

    fn along_wall(&self, offset: Vec3<R>) -> Vec3<R> {
        offset - self.normal * offset.dot(self.normal)
    }

    /// The offset's length along the wall, or the cell's width that way if that is less, over the cell's height.
    fn slenderness(&self, offset: Vec3<R>) -> R {
        let along = self.along_wall(offset);
        let squared = along.dot(along) / along.dot(self.shadows * along).max(R::ONE);
        (squared * self.normal.dot(self.shadows * self.normal)).sqrt()
    }

    /// Maps the `offset` from this cell's centre to that of `other`.
    #[inline]
    pub fn mapped(&self, other: &Self, offset: Vec3<R>) -> Vec3<R> {
        let cosine = self.normal.dot(other.normal);
        if cosine.value().is_nan() || cosine.value() <= ALIGNMENT[0] {
            return offset;
        }
        let slenderness = self.slenderness(offset).min(other.slenderness(offset));
        let weight =
            smoothstep(SLENDERNESS[0], SLENDERNESS[1], slenderness) * smoothstep(ALIGNMENT[0], ALIGNMENT[1], cosine);
        // The chord's projection is shorter than the chord, by the cosine of half the angle.
        let mapped = self.along_wall(offset) / (R::HALF + R::HALF * cosine).sqrt()
            + self.normal * (other.distance - self.distance);
        offset + (mapped - offset) * weight
    }
}
