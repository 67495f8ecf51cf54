//! The elements of an unstructured zone.

use std::ops::RangeInclusive;

use super::tree::Node;
use crate::math::Ragged;
use crate::mesh::Shape;
use crate::mesh::read::by_faces::{NO_CELL, faces_by_cell, push_face};
use crate::mesh::read::damaged;
use crate::mesh::read::scanner::Result;
use crate::mesh::{FaceGroup, MeshData};

const POINT: i64 = 2;
pub const MIXED: i64 = 20;
pub const NGON: i64 = 22;
pub const NFACE: i64 = 23;

/// Each shape's numbers in `ElementType_t` with their counts of nodes, the linear one first. A line has no shape.
type Family = (Option<Shape>, &'static [(i64, usize)]);
const FAMILIES: [Family; 7] = [
    (None, &[(3, 2), (4, 3), (24, 4), (40, 5)]),
    (Some(Shape::Triangle), &[(5, 3), (6, 6), (25, 9), (26, 10), (41, 12), (42, 15)]),
    (Some(Shape::Quadrilateral), &[(7, 4), (8, 8), (9, 9), (27, 12), (28, 16), (43, 16), (44, 25)]),
    (Some(Shape::Tetrahedron), &[(10, 4), (11, 10), (29, 16), (30, 20), (45, 22), (46, 34), (47, 35)]),
    (Some(Shape::Pyramid), &[(12, 5), (13, 14), (21, 13), (31, 21), (32, 29), (33, 30), (48, 29), (49, 50), (50, 55)]),
    (Some(Shape::Prism), &[(14, 6), (15, 15), (16, 18), (34, 24), (35, 38), (36, 40), (51, 33), (52, 66), (53, 75)]),
    (
        Some(Shape::Hexahedron),
        &[(17, 8), (18, 20), (19, 27), (37, 32), (38, 56), (39, 64), (54, 44), (55, 98), (56, 125)],
    ),
];

/// Of a fixed shape, or of a line.
pub fn element_type(shape: Option<Shape>) -> i64 {
    FAMILIES.iter().find(|family| family.0 == shape).map_or(NGON, |family| family.1[0].0)
}

pub struct Section<'a> {
    node: &'a Node,
    kind: i64,
    numbers: RangeInclusive<i64>,
    /// Points and lines have none.
    shapes: Vec<Option<Shape>>,
    /// Each element's corners, or for `NFACE_n` its faces.
    rows: Vec<&'a [i64]>,
}

impl<'a> Section<'a> {
    fn read(node: &'a Node) -> Result<Self> {
        let unsound = |fault: &str| damaged(format!("the section `{}` {fault}", node.name));
        let (&[kind, ..], &[first, last]) = (node.integers(), node.require("ElementRange")?.integers()) else {
            return Err(unsound("has no type or no range"));
        };
        let mut section = Self { node, kind, numbers: first..=last, shapes: Vec::new(), rows: Vec::new() };
        if section.numbers.is_empty() {
            return Ok(section);
        }
        let mut rest = node.require("ElementConnectivity")?.integers();
        // Before version 4, each polygon's count of nodes came before them.
        let offsets = node.named("ElementStartOffset").map(Node::integers);
        let mut lengths = offsets.map(|offsets| offsets.windows(2).map(|ends| ends[1].wrapping_sub(ends[0])));
        let short = || unsound("has fewer elements than its range");
        for _ in first..=last {
            let kind = if kind == MIXED { *rest.split_off_first().ok_or_else(short)? } else { kind };
            let (shape, corners, nodes) = match kind {
                NGON | NFACE if kind == section.kind => {
                    let length = lengths.as_mut().map_or_else(|| rest.split_off_first().copied(), Iterator::next);
                    let length = length.ok_or_else(short)? as usize;
                    let shape =
                        if kind == NFACE { Some(Shape::Polyhedron) } else { (length > 2).then(|| Shape::flat(length)) };
                    (shape, length, length)
                }
                POINT => (None, 1, 1),
                _ => {
                    let known =
                        |(shape, types): &Family| Some((*shape, types[0].1, types.iter().find(|it| it.0 == kind)?.1));
                    FAMILIES
                        .iter()
                        .find_map(known)
                        .ok_or_else(|| unsound(&format!("has the unknown element type {kind}")))?
                }
            };
            section.shapes.push(shape);
            section.rows.push(&rest.split_off(..nodes).ok_or_else(short)?[..corners]);
        }
        Ok(section)
    }

    fn dimension_of(&self, element: usize) -> usize {
        self.shapes[element].map_or(self.rows[element].len().saturating_sub(1), Shape::dimension)
    }
}

/// A zone's sections, in the order of their numbers.
pub struct Elements<'a> {
    sections: Vec<Section<'a>>,
    /// Those of the zone, among the mesh's.
    nodes: std::ops::Range<usize>,
    pub dimension: usize,
}

impl<'a> Elements<'a> {
    /// The base has `claimed` a dimension, but some programs claim 3 for a plane.
    pub fn read(zone: &'a Node, nodes: std::ops::Range<usize>, claimed: usize) -> Result<Self> {
        let mut sections: Vec<_> = zone.labelled("Elements_t").map(Section::read).collect::<Result<_>>()?;
        sections.retain(|section| !section.rows.is_empty());
        sections.sort_by_key(|section| *section.numbers.start());
        let highest = |section: &Section| match section.kind {
            NFACE => claimed,
            NGON if section.node.named("ParentElements").is_some() => claimed,
            _ => (0..section.rows.len()).map(|element| section.dimension_of(element)).fold(0, usize::max),
        };
        Ok(Self { dimension: sections.iter().map(highest).fold(2, usize::max), sections, nodes })
    }

    /// A number that is none of the zone's nodes becomes one that no mesh has.
    pub fn node(&self, number: i64) -> u32 {
        let known = (1..=self.nodes.len() as i64).contains(&number);
        if known { (self.nodes.start + number as usize - 1) as u32 } else { u32::MAX }
    }

    /// The nodes of the element with this number, if it is a face.
    pub fn face(&self, number: i64) -> Option<Vec<u32>> {
        let section =
            &self.sections[self.sections.partition_point(|it| *it.numbers.start() <= number).checked_sub(1)?];
        let element = section.numbers.contains(&number).then(|| number.abs_diff(*section.numbers.start()) as usize)?;
        let is_face = section.kind != NFACE && section.dimension_of(element) + 1 == self.dimension;
        is_face.then(|| section.rows[element].iter().map(|&number| self.node(number)).collect())
    }

    /// Those of the numbers in a range that some element has.
    pub fn within(&self, range: RangeInclusive<i64>) -> impl Iterator<Item = i64> {
        self.sections
            .iter()
            .flat_map(move |it| *it.numbers.start().max(range.start())..=*it.numbers.end().min(range.end()))
    }

    pub fn push_cells(&self, data: &mut MeshData) -> Result<()> {
        let before = data.shapes.len();
        for section in self.sections.iter().filter(|section| section.kind != NFACE) {
            if let Some(number) = section.rows.iter().copied().flatten().find(|&&number| self.node(number) == u32::MAX)
            {
                let (name, count) = (&section.node.name, self.nodes.len());
                return Err(damaged(format!("the section `{name}` names node {number}, but its zone has {count}")));
            }
        }
        for section in &self.sections {
            if section.kind == NFACE {
                data.push_all_enclosed(section.rows.len(), |cell, faces| {
                    section.rows[cell]
                        .iter()
                        .for_each(|&signed| self.push_face(faces, signed.saturating_abs(), signed < 0));
                })?;
                continue;
            }
            for (shape, row) in section.shapes.iter().zip(&section.rows) {
                if let Some(shape) = shape.filter(|shape| shape.dimension() == self.dimension) {
                    data.shapes.push(shape);
                    data.cell_nodes.push(row.iter().map(|&number| self.node(number)));
                }
            }
        }
        if data.shapes.len() == before { self.push_parents(data) } else { Ok(()) }
    }

    /// A face that is missing leaves its cell open, which is then refused.
    fn push_face(&self, faces: &mut Ragged<u32>, number: i64, reversed: bool) {
        self.face(number).iter().for_each(|nodes| push_face(faces, nodes, reversed));
    }

    /// Cells that are only named, as those on either side of each face.
    fn push_parents(&self, data: &mut MeshData) -> Result<()> {
        let (mut numbers, mut face_cells) = (Vec::new(), Vec::new());
        for section in &self.sections {
            let parents = section.node.named("ParentElements").map_or(&[][..], Node::integers);
            let (left, right) = parents.split_at(parents.len() / 2);
            for ((&left, &right), number) in left.iter().zip(right).zip(section.numbers.clone()) {
                numbers.push(number);
                face_cells.push([left, right].map(|cell| if cell > 0 { cell as u32 } else { NO_CELL }));
            }
        }
        let cells = faces_by_cell(&mut face_cells);
        data.push_all_enclosed(cells.len(), |cell, faces| {
            cells[cell].iter().for_each(|&(face, is_second)| self.push_face(faces, numbers[face as usize], is_second));
        })
    }

    /// The sections of faces with fixed shapes, which stand for boundaries in a file that states none.
    pub fn face_sections(&self) -> impl Iterator<Item = FaceGroup> {
        let fixed = self.sections.iter().filter(|section| section.kind != NGON && section.kind != NFACE);
        fixed.map(|it| {
            FaceGroup::new(&it.node.name, it.numbers.clone().filter_map(|number| self.face(number)).collect())
        })
    }
}
