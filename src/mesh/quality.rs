//! The worst cells of a mesh.

use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use super::{CellField, Grid, Mesh};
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
    /// How far the line through two cells' centroids passes from their face's, over the face's reach that way. From 1
    /// on, it misses the face.
    pub skewness: Extreme,
    /// The largest ratio of two neighbours' volumes.
    pub volume_jump: Extreme,
}

impl Quality {
    /// Each measure with its name in words.
    pub fn named(&self) -> Vec<(&'static str, Extreme)> {
        vec![
            ("smallest volume", self.smallest_volume),
            ("largest volume", self.largest_volume),
            ("skewness", self.skewness),
            ("non-orthogonality, degrees", self.non_orthogonality),
            ("aspect ratio", self.aspect_ratio),
            ("volume jump", self.volume_jump),
        ]
    }
}

type Measure = fn(&Mesh, usize) -> f64;

const FAULTS: [(&str, Measure); 4] = [
    ("skewness", Mesh::skewness),
    ("non_orthogonality", Mesh::non_orthogonality),
    ("aspect_ratio", Mesh::aspect_ratio),
    ("volume_jump", Mesh::volume_jump),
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
        let smallest = self.greatest(|cell| -self.cell_volumes[cell]);
        Quality {
            smallest_volume: Extreme { value: -smallest.value, ..smallest },
            largest_volume: self.greatest(|cell| self.cell_volumes[cell]),
            non_orthogonality: self.greatest(|cell| self.non_orthogonality(cell)),
            aspect_ratio: self.greatest(|cell| self.aspect_ratio(cell)),
            skewness: self.greatest(|cell| self.skewness(cell)),
            volume_jump: self.greatest(|cell| self.volume_jump(cell)),
        }
    }

    /// As [`quality`](Self::quality), over the cells of all ranks.
    pub(crate) fn whole_quality(&self) -> Result<Quality> {
        let mut quality = self.quality();
        let Quality { smallest_volume, largest_volume, non_orthogonality, aspect_ratio, skewness, volume_jump } =
            &mut quality;
        let greatest = [largest_volume, non_orthogonality, aspect_ratio, skewness, volume_jump].map(|it| (it, 1.0));
        for (extreme, sign) in [(smallest_volume, -1.0)].into_iter().chain(greatest) {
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
        for (_, measure) in FAULTS {
            let mut ranked: Vec<_> =
                (0..self.cells()).into_par_iter().map(|cell| (measure(self, cell), cell)).collect();
            ranked.par_sort_by(|a, b| b.0.total_cmp(&a.0));
            worst.extend(ranked.iter().take(count).map(|&(_, cell)| cell));
        }
        worst.sort_unstable();
        worst.dedup();
        let number: (&str, Measure) = ("cell", |_, cell| cell as f64);
        let field = |(name, measure): (_, Measure)| CellField::scalars(name, worst.len(), |i| measure(self, worst[i]));
        let fields: Vec<_> = [number].into_iter().chain(FAULTS).map(field).collect();
        Grid::of_cells(self, worst.iter().copied()).write_vtu(path, &fields).map(|()| worst.len())
    }

    /// Among equals, the first cell.
    fn greatest(&self, measure: impl Fn(usize) -> f64 + Sync) -> Extreme {
        let values = (0..self.cells()).into_par_iter().map(|cell| (measure(cell), cell));
        let (value, cell) = values.reduce(|| (f64::NEG_INFINITY, 0), |a, b| if b.0 > a.0 { b } else { a });
        Extreme { value, cell: self.cell_number(cell), position: self.cell_centres[cell] }
    }

    fn greatest_over_faces(&self, cell: usize, measure: impl Fn(usize) -> f64) -> f64 {
        self.cell_faces[cell].iter().map(|&face| measure(face as usize)).fold(0.0, f64::max)
    }

    /// `measure` gets a face and its two cells.
    fn greatest_between_cells(&self, cell: usize, measure: impl Fn(usize, [usize; 2]) -> f64) -> f64 {
        let cells = |face: usize| self.face_cells[face].map(|cell| cell as usize);
        self.greatest_over_faces(cell, |face| if face < self.interior_faces { measure(face, cells(face)) } else { 0.0 })
    }

    fn non_orthogonality(&self, cell: usize) -> f64 {
        self.greatest_between_cells(cell, |face, [from, to]| {
            let (line, normal) = (self.cell_centres[to] - self.cell_centres[from], self.face_normals[face]);
            line.cross(normal).length().atan2(line.dot(normal)).to_degrees()
        })
    }

    fn skewness(&self, cell: usize) -> f64 {
        self.greatest_between_cells(cell, |face, [from, to]| {
            let (centre, normal) = (self.face_centres[face], self.face_normals[face]);
            let (line, arm) = (self.cell_centres[to] - self.cell_centres[from], centre - self.cell_centres[from]);
            let miss = line * (arm.dot(normal) / line.dot(normal)) - arm;
            let reaches =
                self.face_nodes[face].iter().map(|&node| (self.nodes[node as usize] - centre).dot(miss).abs());
            // A miss of nothing, or one by rounding that leaves the face's plane, has no reach to compare with.
            if miss.length() > 1e-9 * arm.length() { miss.dot(miss) / reaches.fold(0.0, f64::max) } else { 0.0 }
        })
    }

    fn volume_jump(&self, cell: usize) -> f64 {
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
