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

use crate::math::{Mat3, Vec3};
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

/// How a thin cell lies over its nearest wall. Any other cell has no normal.
#[derive(Debug, Clone, Copy, Default)]
pub struct OverWall {
    /// The unit vector away from the wall.
    normal: Vec3,
    distance: f64,
    /// Σ S Sᵀ / 2V² over the faces' normals S. In any direction, it gives the inverse square of the cell's width.
    shadows: Mat3,
}

impl Mesh {
    /// For each of `cells`, or for none if there are no `walls`.
    pub(super) fn over_walls(&self, cells: &[u32], walls: &[WallSet]) -> Vec<OverWall> {
        if walls.iter().all(|set| set.faces.is_empty()) {
            return Vec::new();
        }
        let shadows = |&cell: &u32| {
            let cell = cell as usize;
            let (corners, volume) = (self.corners(cell), self.cell_volumes[cell] / self.cell_depth(cell));
            let faces = corners.normals().map(|normal| normal / volume);
            OverWall { shadows: faces.fold(Mat3::ZERO, |sum, it| sum + it.outer(it * 0.5)), ..OverWall::default() }
        };
        let mut all: Vec<_> = cells.par_iter().map(shadows).collect();
        let is_thin = |place: &usize| {
            let Mat3 { x, y, mut z } = all[*place].shadows;
            z.z = if self.dimension == 2 { 0.5 * (x.x + y.y) } else { z.z };
            let shape = self.shapes[cells[*place] as usize];
            !matches!(shape, Shape::Quadrilateral | Shape::Hexahedron)
                && (x.x + y.y + z.z).powi(3) > MIN_ANISOTROPY * x.cross(y).dot(z)
        };
        let thin: Vec<_> = (0..cells.len()).into_par_iter().filter(is_thin).collect();
        let thin_cells: Vec<_> = thin.par_iter().map(|&place| cells[place]).collect();
        for (place, NearestWall { distance, normal }) in thin.into_iter().zip(self.nearest_walls(walls, &thin_cells)) {
            all[place] = OverWall { normal, distance, ..all[place] };
        }
        all
    }
}

impl OverWall {
    pub fn rotated(self, rotation: Mat3) -> Self {
        Self { normal: rotation * self.normal, shadows: rotation * self.shadows * rotation.transpose(), ..self }
    }

    fn along_wall(&self, offset: Vec3) -> Vec3 {
        offset - self.normal * offset.dot(self.normal)
    }

    /// The offset's length along the wall, or the cell's width that way if that is less, over the cell's height.
    fn slenderness(&self, offset: Vec3) -> f64 {
        let along = self.along_wall(offset);
        let squared = along.dot(along) / along.dot(self.shadows * along).max(1.0);
        (squared * self.normal.dot(self.shadows * self.normal)).sqrt()
    }

    /// Maps the `offset` from this cell's centre to that of `other`.
    pub fn mapped(&self, other: &Self, offset: Vec3) -> Vec3 {
        let cosine = self.normal.dot(other.normal);
        if cosine.is_nan() || cosine <= ALIGNMENT[0] {
            return offset;
        }
        let slenderness = self.slenderness(offset).min(other.slenderness(offset));
        let weight =
            smoothstep(SLENDERNESS[0], SLENDERNESS[1], slenderness) * smoothstep(ALIGNMENT[0], ALIGNMENT[1], cosine);
        // The chord's projection is shorter than the chord, by the cosine of half the angle.
        let mapped =
            self.along_wall(offset) / (0.5 + 0.5 * cosine).sqrt() + self.normal * (other.distance - self.distance);
        offset + (mapped - offset) * weight
    }
}
