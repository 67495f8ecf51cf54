//! Areas, volumes and centroids.
//!
//! All are formed from differences to one of the face's or cell's own nodes, so a mesh far from the origin keeps its
//! digits. A face of four or more nodes is a fan of triangles about the mean of its nodes, whichever cell looks at it,
//! so cells with warped faces are closed and fill space exactly.

use rayon::prelude::*;

use super::cell::Cell;
use super::enclose::edges;
use super::metrics::Metric;
use super::{Mesh, Shape};
use crate::InputError;
use crate::math::{Number, Vec3};

/// The normal of a face, as long as its area.
#[inline]
fn face_normal<R: Number>(corners: usize, at: impl Fn(usize) -> Vec3<R>) -> Vec3<R> {
    let first = at(1) - at(0);
    match corners {
        2 => Vec3::new(first.y, -first.x, R::ZERO),
        3 => first.cross(at(2) - at(0)) * R::HALF,
        // From opposite edges: the diagonals of a thin face are nearly parallel, and their product loses digits.
        4 => (first + (at(2) - at(3))).cross((at(3) - at(0)) + (at(2) - at(1))) * R::of(0.25),
        _ => (2..corners).map(|i| (at(i - 1) - at(0)).cross(at(i) - at(i - 1))).sum::<Vec3<R>>() * R::HALF,
    }
}

#[inline]
fn node<R: Number>(nodes: &[Vec3], node: u32) -> Vec3<R> {
    Metric::Node.vector(node as usize, nodes[node as usize])
}

/// A face's normal and centroid.
pub(super) fn measure_face<R: Number>(nodes: &[Vec3], face: &[u32]) -> (Vec3<R>, Vec3<R>) {
    let origin = node::<R>(nodes, face[0]);
    let at = |i: usize| node(nodes, face[i]) - origin;
    let normal = face_normal(face.len(), at);
    let mean = (1..face.len()).map(at).sum::<Vec3<R>>() / R::of(face.len() as f64);
    if face.len() < 4 {
        return (normal, origin + mean);
    }
    // Signed weights keep the centroid of a concave face true.
    let moment = |i: usize| {
        let (a, b) = (at(i) - mean, at((i + 1) % face.len()) - mean);
        (a + b) * a.cross(b).dot(normal)
    };
    (normal, origin + (mean + (0..face.len()).map(moment).sum::<Vec3<R>>() / (R::of(6.0) * normal.dot(normal))))
}

impl Mesh {
    /// The integral of (x - origin) × n over a face. It gives the moment of a unit pressure on the face, and the volume
    /// that the face sweeps per second at a unit angular velocity.
    ///
    /// By Stokes' theorem it depends on the edges alone, so it sums to zero over any cell, warped faces and all.
    pub(crate) fn face_moment<R: Number>(&self, face: usize, origin: Vec3<R>) -> Vec3<R> {
        let (centre, nodes) = (self.face_centre::<R>(face), &self.face_nodes[face]);
        let along_edge = |i: usize| {
            let [from, to] = [i, (i + 1) % nodes.len()].map(|corner| self.node::<R>(nodes[corner]));
            let (a, b) = (from - centre, to - centre);
            (from - to) * (a.dot(a) + a.dot(b) + b.dot(b))
        };
        (centre - origin).cross(self.face_normal(face)) + (0..nodes.len()).map(along_edge).sum::<Vec3<R>>() / R::of(6.0)
    }
}

/// One cell's corners, measured from its first.
pub(super) struct CellCorners<'a, R = f64> {
    cell: Cell<'a>,
    nodes: &'a [Vec3],
    pub origin: Vec3<R>,
}

impl<R: Number> CellCorners<'_, R> {
    #[inline]
    fn at(&self, place: u16) -> Vec3<R> {
        node(self.nodes, self.cell.nodes[usize::from(place)]) - self.origin
    }

    /// Visits the triangles of a 3D cell's surface. A 2D cell gives its edges, each with a third point one metre above
    /// the first corner. Joined to the first corner, they form tetrahedra whose signed volumes add up to the cell's
    /// (to a third of it in 2D).
    #[inline]
    pub fn for_each_triangle(&self, mut visit: impl FnMut([Vec3<R>; 3])) {
        for face in self.cell.sides() {
            let at = |i: usize| self.at(face[i]);
            match face.len() {
                2 => visit([at(0), at(1), Vec3::new(R::ZERO, R::ZERO, R::ONE)]),
                3 => visit([at(0), at(1), at(2)]),
                _ => {
                    let mean = (0..face.len()).map(at).sum::<Vec3<R>>() / R::of(face.len() as f64);
                    edges(face).for_each(|[from, to]| visit([self.at(from), self.at(to), mean]));
                }
            }
        }
    }

    /// The volume, negative if the cell is wound inside out, and the centre.
    ///
    /// The centre is the centroid, but in a prism it is the mean of the nodes, which lies between the centres of its two
    /// triangles. A thin prism's centroid lies towards its thicker side, maybe many thicknesses off that line. Nishikawa,
    /// J. Comput. Phys. 401 (2020), shows that such a choice keeps second order.
    pub fn measure(&self) -> (R, Vec3<R>) {
        let (mut total, mut moment) = (R::ZERO, Vec3::ZERO);
        self.for_each_triangle(|[a, b, c]| {
            let weight = a.cross(b - a).dot(c - a);
            total += weight;
            moment += (a + b + c) * weight;
        });
        match self.cell.shape {
            Shape::Prism => {
                (total / R::of(6.0), self.origin + (1..6).map(|place| self.at(place)).sum::<Vec3<R>>() / R::of(6.0))
            }
            flat if flat.dimension() == 2 => {
                (total / R::TWO, self.origin + Vec3 { z: R::ZERO, ..moment } / (R::of(3.0) * total))
            }
            _ => (total / R::of(6.0), self.origin + moment / (R::of(4.0) * total)),
        }
    }

    /// Each face's normal, as long as its area.
    pub fn normals(&self) -> impl Iterator<Item = Vec3<R>> {
        self.cell.sides().map(|face| face_normal(face.len(), |i| self.at(face[i])))
    }
}

impl<'a> CellCorners<'a> {
    #[inline]
    pub fn new(nodes: &'a [Vec3], cell: Cell<'a>) -> Self {
        Self { cell, nodes, origin: nodes[cell.nodes[0] as usize] }
    }

    pub fn cast<R: Number>(self) -> CellCorners<'a, R> {
        CellCorners { cell: self.cell, nodes: self.nodes, origin: node(self.nodes, self.cell.nodes[0]) }
    }

    /// What makes a cell of this signed volume unusable, if anything. Stretching and skew alone never do.
    pub fn flaw(&self, volume: f64) -> Option<&'static str> {
        // Enough for hanging nodes whose positions were rounded.
        const LARGEST_GAP: f64 = 1e-4;
        let (mut surface, mut min_area, mut gap) = (0.0, f64::INFINITY, Vec3::ZERO);
        for normal in self.normals() {
            surface += normal.length();
            min_area = min_area.min(normal.length());
            gap += normal;
        }
        if self.cell.is_collapsed() {
            Some("names one node twice")
        } else if self.cell.shape == Shape::Quadrilateral && self.crosses_itself() {
            Some("crosses itself")
        } else if self.cell.shape == Shape::Polyhedron && gap.length() > LARGEST_GAP * surface {
            Some("is not closed by its faces")
        } else if volume.abs() <= surface * self.resolution() {
            Some("has no volume")
        } else if min_area == 0.0 {
            Some("has a face of no area")
        } else {
            None
        }
    }

    /// The distance by which rounding may have moved a corner.
    pub fn resolution(&self) -> f64 {
        let reach = (0..self.cell.nodes.len() as u16)
            .map(|place| self.at(place).dot(self.at(place)))
            .fold(0.0, f64::max)
            .sqrt();
        f64::EPSILON * (self.origin.length() + reach)
    }

    /// A convex quadrilateral bends one way at all corners, a concave one at three, and a bow tie at two.
    fn crosses_itself(&self) -> bool {
        let edge = |i: u16| self.at((i + 1) % 4) - self.at(i % 4);
        let bends = [0, 1, 2, 3].map(|i| edge(i).cross(edge(i + 1)).z);
        [1.0, -1.0].iter().all(|way| bends.iter().filter(|&&bend| bend * way > 0.0).count() == 2)
    }
}

impl Mesh {
    /// Multiplies every coordinate by `factor`: 0.001 for a mesh in millimetres.
    pub fn scale(&mut self, factor: f64) -> Result<(), InputError> {
        if !(1e-12..=1e12).contains(&factor) {
            let error = InputError::new(format!("the mesh's scale must lie between 1e-12 and 1e12, not {factor:?}"));
            return Err(error.with_help("give the length of the mesh's unit in metres: 0.001 for millimetres"));
        }
        if factor != 1.0 {
            self.nodes.par_iter_mut().for_each(|node| *node = *node * factor);
            self.remeasure(|_| true);
            let stored = self.part.iter_mut().flat_map(|part| &mut part.wall_distances);
            stored.for_each(|distance| *distance *= factor);
        }
        Ok(())
    }

    pub(super) fn corners(&self, cell: usize) -> CellCorners<'_> {
        CellCorners::new(&self.nodes, self.cell(cell))
    }

    /// Measures again each face and cell that has a node for which `moved` holds.
    pub(super) fn remeasure(&mut self, moved: impl Fn(u32) -> bool + Sync) {
        let touched = |nodes: &[u32]| nodes.iter().any(|&node| moved(node));
        (&mut self.face_normals, &mut self.face_centres).into_par_iter().enumerate().for_each(
            |(face, (normal, centre))| {
                if touched(&self.face_nodes[face]) {
                    (*normal, *centre) = measure_face(&self.nodes, &self.face_nodes[face]);
                }
            },
        );
        (&mut self.cell_volumes, &mut self.cell_centres).into_par_iter().enumerate().for_each(
            |(cell, (volume, centre))| {
                if touched(&self.cell_nodes[cell]) {
                    let cell = Cell::new(&self.shapes, &self.cell_nodes, &self.polyhedra, cell);
                    (*volume, *centre) = CellCorners::new(&self.nodes, cell).measure();
                }
            },
        );
    }
}
