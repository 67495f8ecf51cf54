//! The worst cells of a mesh.

use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use super::{CellField, Grid, Mesh, Shape};
use crate::Result;
use crate::math::Vec3;

/// The extremes of some measures of a mesh's cells.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Quality {
    /// The smallest cell.
    pub smallest_volume: Extreme,
    /// The largest cell.
    pub largest_volume: Extreme,
    /// The largest angle, in degrees, between an interior face's normal and the line through its cells' centroids.
    pub non_orthogonality: Extreme,
    /// The largest ratio of a cell's length to its thickness, which is 1 for a square or a cube. The length is twice
    /// the distance from the centroid to the farthest face's. The thickness is the volume over the largest face's area.
    pub aspect_ratio: Extreme,
    /// How far the line through two cells' centroids passes from their face's, over the face's reach that way, or over
    /// a fifth of the line if that is more. This is OpenFOAM's measure, whose `checkMesh` allows 4.
    pub skewness: Extreme,
    /// The least volume that the edges at a corner span, over the product of their lengths. It is 1 for a square or a
    /// cube, and negative where a cell is concave or folded. Polygons and polyhedra count as 1.
    pub corner_jacobian: Extreme,
    /// The largest ratio of two neighbours' volumes.
    pub volume_jump: Extreme,
}

impl Quality {
    /// Each measure with its name in words.
    pub fn named(&self) -> Vec<(&'static str, Extreme)> {
        vec![
            ("smallest volume", self.smallest_volume),
            ("largest volume", self.largest_volume),
            ("corner Jacobian", self.corner_jacobian),
            ("skewness", self.skewness),
            ("non-orthogonality, degrees", self.non_orthogonality),
            ("aspect ratio", self.aspect_ratio),
            ("volume jump", self.volume_jump),
        ]
    }
}

type Measure = fn(&Mesh, usize) -> f64;

/// Each with the sign that makes more of it worse.
const FAULTS: [(&str, Measure, f64); 5] = [
    ("skewness", Mesh::skewness, 1.0),
    ("non_orthogonality", Mesh::non_orthogonality, 1.0),
    ("aspect_ratio", Mesh::aspect_ratio, 1.0),
    ("volume_jump", Mesh::volume_jump, 1.0),
    ("corner_jacobian", Mesh::corner_jacobian, -1.0),
];

/// Where a measure is at its extreme.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Extreme {
    /// The measure.
    pub value: f64,
    /// The cell, counted from 0 in the order of the file.
    pub cell: usize,
    /// The cell's centroid.
    pub position: Vec3,
}

impl Mesh {
    /// Finds the worst cells.
    pub fn quality(&self) -> Quality {
        Quality {
            smallest_volume: self.smallest(|cell| self.cell_volumes[cell]),
            corner_jacobian: self.smallest(|cell| self.corner_jacobian(cell)),
            largest_volume: self.greatest(|cell| self.cell_volumes[cell]),
            non_orthogonality: self.greatest(|cell| self.non_orthogonality(cell)),
            aspect_ratio: self.greatest(|cell| self.aspect_ratio(cell)),
            skewness: self.greatest(|cell| self.skewness(cell)),
            volume_jump: self.greatest(|cell| self.volume_jump(cell)),
        }
    }

    /// The worst of each rank's own [`quality`](Self::quality).
    pub(crate) fn whole_quality(&self, mut quality: Quality) -> Result<Quality> {
        let Quality {
            smallest_volume,
            largest_volume,
            non_orthogonality,
            aspect_ratio,
            skewness,
            volume_jump,
            corner_jacobian,
        } = &mut quality;
        let greatest = [largest_volume, non_orthogonality, aspect_ratio, skewness, volume_jump].map(|it| (it, 1.0));
        for (extreme, sign) in [(smallest_volume, -1.0), (corner_jacobian, -1.0)].into_iter().chain(greatest) {
            let Extreme { value, cell, position: Vec3 { x, y, z } } = *extreme;
            let worse = |a: [f64; 5], b: [f64; 5]| if (sign * b[0], -b[1]) > (sign * a[0], -a[1]) { b } else { a };
            let [value, cell, x, y, z] = self.ranks().fold_one([value, cell as f64, x, y, z], worse)?;
            *extreme = Extreme { value, cell: cell as usize, position: Vec3::new(x, y, z) };
        }
        Ok(quality)
    }

    /// Writes the `count` worst cells by each measure but volume to a `.vtu` file, with their measures and numbers.
    /// Gives how many cells that is.
    pub fn write_worst_cells(&self, path: &Path, count: usize) -> Result<usize> {
        let mut worst = Vec::new();
        for (_, measure, sign) in FAULTS {
            let mut ranked: Vec<_> =
                (0..self.cells()).into_par_iter().map(|cell| (sign * measure(self, cell), cell)).collect();
            ranked.par_sort_by(|a, b| b.0.total_cmp(&a.0));
            worst.extend(ranked.iter().take(count).map(|&(_, cell)| cell));
        }
        worst.sort_unstable();
        worst.dedup();
        let number: (&str, Measure) = ("cell", |_, cell| cell as f64);
        let field = |(name, measure): (_, Measure)| CellField::scalars(name, worst.len(), |i| measure(self, worst[i]));
        let fields: Vec<_> =
            [number].into_iter().chain(FAULTS.map(|(name, measure, _)| (name, measure))).map(field).collect();
        Grid::of_cells(self, worst.iter().copied()).write_vtu(path, &fields).map(|()| worst.len())
    }

    /// Among equals, the first cell.
    fn greatest(&self, measure: impl Fn(usize) -> f64 + Sync) -> Extreme {
        let values = (0..self.cells()).into_par_iter().map(|cell| (measure(cell), cell));
        let (value, cell) = values.reduce(|| (f64::NEG_INFINITY, 0), |a, b| if b.0 > a.0 { b } else { a });
        Extreme { value, cell: self.cell_number(cell), position: self.cell_centres[cell] }
    }

    fn smallest(&self, measure: impl Fn(usize) -> f64 + Sync) -> Extreme {
        let negated = self.greatest(|cell| -measure(cell));
        Extreme { value: -negated.value, ..negated }
    }

    fn greatest_over_faces(&self, cell: usize, measure: impl Fn(usize) -> f64) -> f64 {
        self.cell_faces[cell].iter().map(|&face| measure(face as usize)).fold(0.0, f64::max)
    }

    /// `measure` gets a face and its two cells.
    fn greatest_between_cells(&self, cell: usize, measure: impl Fn(usize, [usize; 2]) -> f64) -> f64 {
        let cells = |face: usize| self.face_cells[face].map(|cell| cell as usize);
        self.greatest_over_faces(cell, |face| if face < self.interior_faces { measure(face, cells(face)) } else { 0.0 })
    }

    pub(super) fn corner_jacobian(&self, cell: usize) -> f64 {
        // Each corner's neighbours, in right-handed order. A pyramid's tip has four, and is left out.
        let neighbours: &[&[usize]] = match self.shapes[cell] {
            Shape::Triangle => &[&[1, 2], &[2, 0], &[0, 1]],
            Shape::Quadrilateral => &[&[1, 3], &[2, 0], &[3, 1], &[0, 2]],
            Shape::Tetrahedron => &[&[1, 2, 3], &[2, 0, 3], &[0, 1, 3], &[0, 2, 1]],
            Shape::Pyramid => &[&[1, 3, 4], &[2, 0, 4], &[3, 1, 4], &[0, 2, 4]],
            Shape::Prism => &[&[2, 1, 3], &[0, 2, 4], &[1, 0, 5], &[4, 5, 0], &[5, 3, 1], &[3, 4, 2]],
            Shape::Hexahedron => {
                &[&[1, 3, 4], &[2, 0, 5], &[3, 1, 6], &[0, 2, 7], &[7, 5, 0], &[4, 6, 1], &[5, 7, 2], &[6, 4, 3]]
            }
            Shape::Polygon | Shape::Polyhedron => &[],
        };
        let at = |corner: usize| self.nodes[self.cell_nodes[cell][corner] as usize];
        let jacobian = |(corner, others): (usize, &&[usize])| {
            let edge = |k: usize| others.get(k).map_or(Vec3::new(0.0, 0.0, 1.0), |&it| (at(it) - at(corner)).unit());
            edge(0).cross(edge(1)).dot(edge(2))
        };
        neighbours.iter().enumerate().map(jacobian).fold(1.0, f64::min)
    }

    pub(super) fn non_orthogonality(&self, cell: usize) -> f64 {
        self.greatest_between_cells(cell, |face, [from, to]| {
            let (line, normal) = (self.cell_centres[to] - self.cell_centres[from], self.face_normals[face]);
            line.cross(normal).length().atan2(line.dot(normal)).to_degrees()
        })
    }

    pub(super) fn skewness(&self, cell: usize) -> f64 {
        self.greatest_between_cells(cell, |face, [from, to]| {
            let (centre, normal) = (self.face_centres[face], self.face_normals[face]);
            let (line, arm) = (self.cell_centres[to] - self.cell_centres[from], centre - self.cell_centres[from]);
            let miss = line * (arm.dot(normal) / line.dot(normal)) - arm;
            let reaches =
                self.face_nodes[face].iter().map(|&node| (self.nodes[node as usize] - centre).dot(miss).abs());
            // A thin cell's side is a sliver, which the line misses wherever the wall curves.
            let min_reach = 0.2 * line.length() * miss.length();
            let is_rounding = miss.length() <= 1e-9 * arm.length();
            if is_rounding { 0.0 } else { miss.dot(miss) / reaches.fold(min_reach, f64::max) }
        })
    }

    pub(super) fn volume_jump(&self, cell: usize) -> f64 {
        let jump = |_, cells: [usize; 2]| {
            let [a, b] = cells.map(|cell| self.cell_volumes[cell]);
            a.max(b) / a.min(b)
        };
        self.greatest_between_cells(cell, jump).max(1.0)
    }

    fn aspect_ratio(&self, cell: usize) -> f64 {
        let reach = self.greatest_over_faces(cell, |face| (self.face_centres[face] - self.cell_centres[cell]).length());
        let area = self.greatest_over_faces(cell, |face| self.face_normals[face].length());
        2.0 * reach * area / self.cell_volumes[cell]
    }
}
