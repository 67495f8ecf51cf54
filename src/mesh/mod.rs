//! Meshes: reading them, finding their faces, and measuring them.

mod arrays;
mod assemble;
mod cell;
pub(crate) mod connectivity;
pub(crate) mod cut;
mod data;
mod declared;
pub(crate) mod deformation;
mod enclose;
mod generate;
mod geometry;
pub(crate) mod interface;
pub(crate) mod interpolation;
mod locate;
pub(crate) mod metrics;
mod native;
mod partition;
mod periodic;
mod plane;
mod quality;
mod read;
mod revolution;
mod role;
mod shape;
#[cfg(test)]
mod tests;
mod topology;
mod transform;
mod verdict;
mod wall_distance;
mod weld;
mod write;
mod zones;

use std::ops::Range;

use rayon::prelude::*;

use cell::{Cell, Polyhedra};
pub(crate) use data::MAX_CELLS;
pub use data::{FaceGroup, MeshData};
pub(crate) use declared::{Declared, metres_in};
#[doc(hidden)]
pub use generate::{BoxMesh, BoxShape};
pub(crate) use partition::{Part, PartitionedFile};
pub use periodic::PeriodicPair;
pub use plane::Plane;
pub use quality::{Extreme, Quality};
pub(crate) use read::{Naming, stem};
pub use role::Role;
pub(crate) use role::{Hint, has_word, names_interface};
pub use shape::Shape;
#[doc(hidden)]
pub use transform::Axis;
pub use transform::{Motion, Transform};
pub(crate) use wall_distance::{NearestWall, WallSet};
pub(crate) use weld::Unions;
pub use write::vtk::CellField;
#[doc(hidden)]
pub use write::vtk::VtkCells;
pub(crate) use write::vtk::{Grid, GridArrays};
pub(crate) use zones::Zones;

use crate::math::{Ragged, Vec3, bounds};
use crate::ranks::Collation;

/// A named part of the mesh's surface.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Boundary {
    /// Its name in the file, else its number, or `unnamed` for the faces in no group.
    pub name: String,
    /// Its faces.
    pub faces: Range<usize>,
    /// What the file says it is.
    pub role: Option<Role>,
}

/// A checked mesh with its faces and geometry, in metres. Cells keep the order of the file.
///
/// Interior faces come first, then each boundary's. In 2D a face is an edge, one metre deep, unless
/// the mesh [is revolved](Self::is_revolved).
///
/// On one of several ranks it is a part of the whole: that rank's cells, and every boundary face. Lists of the cells'
/// nodes and faces then go on past [`cells`](Self::cells), with the neighbours on other ranks.
#[derive(Debug, Clone)]
pub struct Mesh {
    pub(crate) dimension: usize,
    plane: Plane,
    is_revolved: bool,
    pub(crate) declared: Declared,
    pub(crate) nodes: Vec<Vec3>,
    pub(crate) shapes: Vec<Shape>,
    /// Wound so that each cell's volume is positive.
    pub(crate) cell_nodes: Ragged<u32>,
    polyhedra: Polyhedra,
    pub(crate) cell_faces: Ragged<u32>,
    pub(crate) cell_centres: Vec<Vec3>,
    pub(crate) cell_volumes: Vec<f64>,
    /// Wound about the normal.
    pub(crate) face_nodes: Ragged<u32>,
    /// The cell that the normal points out of, then the one it points into. A boundary face names its cell twice.
    pub(crate) face_cells: Vec<[u32; 2]>,
    /// As long as the face's area.
    pub(crate) face_normals: Vec<Vec3>,
    pub(crate) face_centres: Vec<Vec3>,
    pub(crate) interior_faces: usize,
    pub(crate) boundaries: Vec<Boundary>,
    pub(crate) part: Option<Box<Part>>,
}

impl Mesh {
    /// 2 or 3.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The plane that a 2D mesh lay in before it was moved into z = 0.
    pub fn plane(&self) -> Plane {
        self.plane
    }

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.part.as_ref().map_or(self.shapes.len(), |part| part.cells.rows())
    }

    /// The number of faces, those of the boundaries included.
    pub fn faces(&self) -> usize {
        self.face_cells.len()
    }

    /// The number of faces that lie between two cells.
    pub fn interior_faces(&self) -> usize {
        self.interior_faces
    }

    /// The nodes that cells use, in the order of the file.
    pub fn nodes(&self) -> &[Vec3] {
        &self.nodes
    }

    /// Each cell's shape.
    pub fn shapes(&self) -> &[Shape] {
        &self.shapes[..self.cells()]
    }

    /// Each cell's nodes, wound so that its volume is positive.
    pub fn cell_nodes(&self) -> &Ragged<u32> {
        &self.cell_nodes
    }

    /// Each cell's faces. Those of a fixed shape are in the order of [`Shape::faces`].
    pub fn cell_faces(&self) -> &Ragged<u32> {
        &self.cell_faces
    }

    /// Each cell's centre, where its state lies. It is the centroid, but in a prism it is the mean of the nodes.
    pub fn cell_centres(&self) -> &[Vec3] {
        &self.cell_centres[..self.cells()]
    }

    /// Each cell's volume.
    pub fn cell_volumes(&self) -> &[f64] {
        &self.cell_volumes[..self.cells()]
    }

    /// Each face's nodes, wound about its normal.
    pub fn face_nodes(&self) -> &Ragged<u32> {
        &self.face_nodes
    }

    /// The cell that each face's normal points out of, then the one it points into.
    /// A boundary face names its cell twice.
    pub fn face_cells(&self) -> &[[u32; 2]] {
        &self.face_cells
    }

    /// Each face's normal, as long as its area.
    pub fn face_normals(&self) -> &[Vec3] {
        &self.face_normals
    }

    /// Each face's centroid.
    pub fn face_centres(&self) -> &[Vec3] {
        &self.face_centres
    }

    /// The parts of the surface. None is empty, and no two share a name.
    pub fn boundaries(&self) -> &[Boundary] {
        &self.boundaries
    }

    /// The area of one of this mesh's boundaries.
    pub fn area(&self, boundary: &Boundary) -> f64 {
        self.face_normals[boundary.faces.clone()].iter().map(|normal| normal.length()).sum()
    }

    /// The corners of some faces, each as often as a face has it.
    pub(crate) fn corners_of(&self, faces: Range<usize>) -> impl Iterator<Item = Vec3> + Clone {
        faces.flat_map(|face| self.face_nodes[face].iter().map(|&node| self.nodes[node as usize]))
    }

    /// The volume of all cells.
    pub fn volume(&self) -> f64 {
        // Summing by parts keeps the digits of millions of like terms.
        self.cell_volumes().chunks(4096).map(|part| part.iter().sum::<f64>()).sum()
    }

    /// The least and the greatest of each coordinate.
    pub fn bounds(&self) -> [Vec3; 2] {
        let of_parts: Vec<_> = self.nodes.par_chunks(1 << 16).map(|part| bounds(part.iter().copied())).collect();
        bounds(of_parts.into_iter().flatten())
    }

    /// A hash of the nodes, and of which ones each cell has. It tells whether a stored state belongs to this mesh.
    pub fn digest(&self) -> crate::Result<u128> {
        let (nodes, cells) = (self.node_numbering(), self.cell_numbering());
        let mut arrays = Collation::new(self.ranks());
        // Adding zero turns -0 into 0.
        let places = arrays.table(&nodes, 3, |node| (self.nodes[node] + Vec3::ZERO).to_array().map(f64::to_bits));
        // Formats differ in the node that a cell starts from.
        let keys = arrays.table(&cells, 2, |cell| {
            let key = cell::face_key(self.cell_nodes[cell].iter().map(|&node| nodes.number(node as usize) as u32));
            bytemuck::cast::<_, [u64; 2]>(key.to_le_bytes())
        });
        arrays.digest(&[places, keys])
    }

    #[inline]
    fn cell(&self, cell: usize) -> Cell<'_> {
        Cell::new(&self.shapes, &self.cell_nodes, &self.polyhedra, cell)
    }
}
