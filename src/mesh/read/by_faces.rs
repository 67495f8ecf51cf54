//! A mesh given as faces with a cell on each side, as OpenFOAM and Fluent give it.

use std::ops::Range;

use rayon::prelude::*;

use super::damaged;
use super::scanner::Result;
use crate::math::{Ragged, Vec3};
use crate::mesh::cell::face_key;
use crate::mesh::data::SourceLines;
use crate::mesh::geometry::CellCorners;
use crate::mesh::{FaceGroup, MeshData, Role};

pub const NO_CELL: u32 = u32::MAX;

#[derive(Default)]
pub struct FaceMesh {
    pub dimension: usize,
    pub nodes: Vec<Vec3>,
    pub faces: Ragged<u32>,
    /// Cells keep their order, and numbers that no face names are passed over.
    pub face_cells: Vec<[u32; 2]>,
    pub patches: Vec<Patch>,
}

/// A boundary patch, as OpenFOAM calls it: a named range of faces.
pub struct Patch {
    pub name: String,
    pub role: Option<Role>,
    pub faces: Range<usize>,
}

/// For each cell in turn, its faces, each with whether the cell is its second. Renumbers the cells to match.
pub fn faces_by_cell(face_cells: &mut [[u32; 2]]) -> Ragged<(u32, bool)> {
    let sides = (0..).zip(&*face_cells).flat_map(|(face, cells)| [(cells[0], face, false), (cells[1], face, true)]);
    let mut sides: Vec<(u32, u32, bool)> = sides.filter(|side| side.0 != NO_CELL).collect();
    sides.par_sort_unstable();
    let cells: Ragged<_> =
        sides.chunk_by(|a, b| a.0 == b.0).map(|own| own.iter().map(|side| (side.1, side.2))).collect();
    for (cell, sides) in (0..).zip(cells.iter()) {
        sides.iter().for_each(|&(face, is_second)| face_cells[face as usize][usize::from(is_second)] = cell);
    }
    cells
}

pub fn push_face(faces: &mut Ragged<u32>, nodes: &[u32], reversed: bool) {
    if reversed { faces.push(nodes.iter().rev().copied()) } else { faces.push(nodes.iter().copied()) }
}

impl FaceMesh {
    /// The file's number for each cell of the mesh, in rising order.
    pub fn cell_numbers(&self) -> Vec<u32> {
        let mut numbers: Vec<_> = self.face_cells.as_flattened().iter().copied().filter(|&it| it != NO_CELL).collect();
        numbers.par_sort_unstable();
        numbers.dedup();
        numbers
    }

    pub fn into_data(mut self) -> Result<MeshData> {
        let cells = faces_by_cell(&mut self.face_cells);
        let mut data = MeshData { dimension: self.dimension, nodes: self.nodes, ..MeshData::default() };
        data.push_all_enclosed(cells.len(), |cell, faces| {
            cells[cell].iter().for_each(|&(face, is_second)| push_face(faces, &self.faces[face as usize], is_second));
        })?;
        data.check(&SourceLines::default())?;
        for Patch { name, role, faces } in self.patches {
            if faces.end > self.faces.len() {
                return Err(damaged(format!("`{name}` ends at face {}, of {}", faces.end, self.faces.len())));
            }
            let sides = faces.filter_map(|face| {
                let cell = self.face_cells[face].into_iter().find(|&cell| cell != NO_CELL)?;
                outward(&data, cell as usize, &self.faces[face])
            });
            let faces = sides.collect();
            data.groups.push(FaceGroup { name, role, faces });
        }
        Ok(data)
    }
}

/// A face wound about the normal out of `cell`, which tells the two sides of a thin wall apart.
fn outward(data: &MeshData, cell: usize, face: &[u32]) -> Option<Vec<u32>> {
    let mut distinct = face.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    let (cell, key) = (data.cell(cell), face_key(distinct.into_iter()));
    let side = cell.sides().map(|side| cell.nodes_at(side)).find(|side| face_key(side.clone()) == key)?;
    Some(if CellCorners::new(&data.nodes, cell).measure().0 < 0.0 { side.rev().collect() } else { side.collect() })
}
