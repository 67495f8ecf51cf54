//! Builds a part's faces from the neighbours that the file lists, with the same bits as they have in the whole mesh.

use rayon::prelude::*;

use crate::math::Ragged;
use crate::mesh::cell::face_key;
use crate::mesh::data::SourceLines;
use crate::mesh::geometry::CellCorners;
use crate::mesh::native::INCONSISTENT;
use crate::mesh::topology::Topology;
use crate::mesh::{Boundary, FaceGroup, Mesh, MeshData};

/// What lies across a cell's side.
#[derive(Clone, Copy, Default)]
pub enum Across {
    Cell(u32),
    /// Counted from the first boundary face.
    Boundary(u32),
    /// A cell beyond the halo. There is no face for such a side.
    #[default]
    Unknown,
}

/// The groups of `data` are all the boundaries, and a face whose cell is not here has `u32::MAX` for it.
pub fn assemble(data: MeshData, across: &Ragged<Across>, numbers: &[u32]) -> hdf5::Result<Mesh> {
    data.check(&SourceLines::default()).map_err(|error| error.message)?;
    let (cells, boundary_faces) = (numbers.len(), data.groups.iter().map(|group| group.faces.len()).sum::<usize>());
    let is_known = |side: &Across| !matches!(side, &Across::Boundary(face) if face as usize >= boundary_faces);
    if !(0..cells).all(|cell| across[cell].len() == data.cell(cell).side_count())
        || !across.items().iter().all(is_known)
    {
        return Err(INCONSISTENT.into());
    }
    let nodes_of = |cell: usize, side: u32| data.cell(cell).nodes_at(data.cell(cell).side(side as usize));

    // A face is a side of the cell with the lower number: that cell, its side, and the other.
    let firsts = Ragged::from_fn(cells, |cell, faces| {
        faces.extend((0..).zip(&across[cell]).filter_map(|(side, &across)| match across {
            Across::Cell(other) if numbers[cell] < numbers[other as usize] => Some([cell as u32, side, other]),
            _ => None,
        }));
    });
    let interior_faces = firsts.items().len();
    let cell_faces = Ragged::from_fn(cells, |cell, faces| {
        faces.extend((0..).zip(&across[cell]).filter_map(|(side, &across)| match across {
            Across::Cell(other) => {
                let first = if numbers[cell] < numbers[other as usize] { cell } else { other as usize };
                let key = face_key(nodes_of(cell, side));
                let place = firsts[first].iter().position(|&[_, side, _]| face_key(nodes_of(first, side)) == key)?;
                Some((firsts.offsets()[first] + place) as u32)
            }
            Across::Boundary(face) => Some(interior_faces as u32 + face),
            Across::Unknown => None,
        }));
    });

    let mut face_cells: Vec<_> = firsts.items().iter().map(|&[cell, _, other]| [cell, other]).collect();
    face_cells.resize(interior_faces + boundary_faces, [u32::MAX; 2]);
    for (cell, faces) in (0..).zip(cell_faces.iter()) {
        faces
            .iter()
            .filter(|&&face| face as usize >= interior_faces)
            .for_each(|&it| face_cells[it as usize] = [cell; 2]);
    }
    let mut face_nodes: Ragged<u32> =
        firsts.items().iter().map(|&[cell, side, _]| nodes_of(cell as usize, side)).collect();
    drop(firsts);
    let boundary = |FaceGroup { name, role, faces }: &FaceGroup| {
        let first = face_nodes.len();
        faces.iter().for_each(|nodes| face_nodes.push(nodes.iter().copied()));
        Boundary { name: name.clone(), faces: first..face_nodes.len(), role: *role }
    };
    let boundaries = data.groups.iter().map(boundary).collect();
    let measures =
        (0..cells).into_par_iter().map(|cell| CellCorners::new(&data.nodes, data.cell(cell)).measure()).unzip();
    Ok(Mesh::of(data, Topology { cell_faces, face_nodes, face_cells, interior_faces, boundaries }, measures))
}
