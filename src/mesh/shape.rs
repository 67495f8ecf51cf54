//! The kinds of cell, and how their nodes form faces.

use std::fmt;

/// The kind of a cell. Nodes are in the order that SU2 files use.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// Anticlockwise.
    Triangle,
    /// Anticlockwise.
    Quadrilateral,
    /// A base wound about the direction to the tip, then the tip.
    Tetrahedron,
    /// A base wound about the direction to the tip, then the tip.
    Pyramid,
    /// A base wound about its *outward* normal, then the node above each of its own.
    Prism,
    /// A base wound about its inward normal, then the node above each of its own.
    Hexahedron,
    /// Any number of nodes, anticlockwise.
    Polygon,
    /// Any number of faces. [`MeshData::push_enclosed`](super::MeshData::push_enclosed) makes one.
    Polyhedron,
}

impl Shape {
    /// Every shape.
    pub const ALL: &[Self] = &[
        Self::Triangle,
        Self::Quadrilateral,
        Self::Tetrahedron,
        Self::Pyramid,
        Self::Prism,
        Self::Hexahedron,
        Self::Polygon,
        Self::Polyhedron,
    ];

    /// 2 or 3.
    pub fn dimension(self) -> usize {
        match self {
            Self::Triangle | Self::Quadrilateral | Self::Polygon => 2,
            Self::Tetrahedron | Self::Pyramid | Self::Prism | Self::Hexahedron | Self::Polyhedron => 3,
        }
    }

    /// The shape of a 2D cell, or of a 3D cell's face, that has this many corners.
    pub(crate) fn flat(corners: usize) -> Self {
        match corners {
            3 => Self::Triangle,
            4 => Self::Quadrilateral,
            _ => Self::Polygon,
        }
    }

    /// Whether all cells of this shape have the same nodes and faces.
    pub fn is_fixed(self) -> bool {
        !matches!(self, Self::Polygon | Self::Polyhedron)
    }

    /// The number of nodes, or 0 if it is not fixed.
    pub fn corners(self) -> usize {
        self.mirror().len()
    }

    /// Each face as places in the cell's list of nodes, wound about the outward normal. Only a fixed shape has any.
    pub fn faces(self) -> &'static [&'static [u16]] {
        match self {
            Self::Triangle => &[&[0, 1], &[1, 2], &[2, 0]],
            Self::Quadrilateral => &[&[0, 1], &[1, 2], &[2, 3], &[3, 0]],
            Self::Tetrahedron => &[&[0, 2, 1], &[0, 1, 3], &[1, 2, 3], &[2, 0, 3]],
            Self::Pyramid => &[&[0, 3, 2, 1], &[0, 1, 4], &[1, 2, 4], &[2, 3, 4], &[3, 0, 4]],
            Self::Prism => &[&[0, 1, 2], &[3, 5, 4], &[0, 3, 4, 1], &[1, 4, 5, 2], &[2, 5, 3, 0]],
            Self::Hexahedron => {
                &[&[0, 3, 2, 1], &[4, 5, 6, 7], &[0, 1, 5, 4], &[1, 2, 6, 5], &[2, 3, 7, 6], &[3, 0, 4, 7]]
            }
            Self::Polygon | Self::Polyhedron => &[],
        }
    }

    /// The order of nodes that winds a cell the other way.
    pub(crate) fn mirror(self) -> &'static [usize] {
        match self {
            Self::Triangle => &[0, 2, 1],
            Self::Quadrilateral => &[0, 3, 2, 1],
            Self::Tetrahedron => &[0, 2, 1, 3],
            Self::Pyramid => &[0, 3, 2, 1, 4],
            Self::Prism => &[0, 2, 1, 3, 5, 4],
            Self::Hexahedron => &[0, 3, 2, 1, 4, 7, 6, 5],
            Self::Polygon | Self::Polyhedron => &[],
        }
    }

    /// Its number in VTK and SU2 files.
    pub fn vtk_type(self) -> u8 {
        match self {
            Self::Triangle => 5,
            Self::Quadrilateral => 9,
            Self::Tetrahedron => 10,
            Self::Pyramid => 14,
            Self::Prism => 13,
            Self::Hexahedron => 12,
            Self::Polygon => 7,
            Self::Polyhedron => 42,
        }
    }

    pub(super) fn from_vtk_type(number: u32) -> Option<Self> {
        Self::ALL.iter().copied().find(|shape| u32::from(shape.vtk_type()) == number)
    }
}

/// The number of a 2D mesh's faces in VTK and SU2 files.
pub(super) const VTK_LINE: u8 = 3;

pub(super) fn vtk_face_type(corners: usize) -> u8 {
    if corners == 2 { VTK_LINE } else { Shape::flat(corners).vtk_type() }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Triangle => "triangle",
            Self::Quadrilateral => "quadrilateral",
            Self::Tetrahedron => "tetrahedron",
            Self::Pyramid => "pyramid",
            Self::Prism => "prism",
            Self::Hexahedron => "hexahedron",
            Self::Polygon => "polygon",
            Self::Polyhedron => "polyhedron",
        })
    }
}
