//! A mesh from the caller's arrays. Its indices and geometry are checked when a solver takes it.

use std::ffi::c_int;

use ndarray::ArrayView1;

use super::guard::{guard, refusal};
use super::handle::{Handle, NewHandle, Object, create, write};
use super::pointers::{Buffer, Text};
use crate::Result;
use crate::math::{Ragged, Vec3};
use crate::mesh::{FaceGroup, MeshData, Shape};

#[unsafe(no_mangle)]
unsafe extern "C" fn ff_mesh_new(
    dimension: c_int,
    nodes: *const f64,
    nodes_count: usize,
    corners: *const u32,
    cells: usize,
    cell_nodes: *const u32,
    cell_nodes_count: usize,
    out: NewHandle,
) -> c_int {
    create(out, || {
        let Ok(dimension @ (2 | 3)) = usize::try_from(dimension) else {
            return Err(refusal(format!("`dimension` is {dimension}, not 2 or 3")));
        };
        // SAFETY: the caller gives each buffer's count.
        let (nodes, corners, cell_nodes) = unsafe {
            (
                Buffer::new("nodes", nodes, nodes_count)?.rows_of(dimension)?,
                Buffer::new("corners", corners, cells)?,
                Buffer::new("cell_nodes", cell_nodes, cell_nodes_count)?,
            )
        };
        let position = |node: ArrayView1<f64>| Vec3::new(node[0], node[1], node.get(2).copied().unwrap_or(0.0));
        let nodes = nodes.rows().into_iter().map(position).collect();
        let cell_nodes = lists(&corners, &cell_nodes)?;
        let shapes = cell_nodes.iter().enumerate().map(|(cell, nodes)| shape(dimension, cell, nodes.len()));
        let shapes = shapes.collect::<Result<_>>()?;
        Ok(Object::new(MeshData { dimension, nodes, shapes, cell_nodes, ..MeshData::default() }))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ff_mesh_add_boundary(
    mesh: Handle,
    name: Text,
    corners: *const u32,
    faces: usize,
    face_nodes: *const u32,
    face_nodes_count: usize,
) -> c_int {
    guard(|| {
        // SAFETY: the caller gives each buffer's count.
        let (corners, face_nodes) = unsafe {
            (Buffer::new("corners", corners, faces)?, Buffer::new("face_nodes", face_nodes, face_nodes_count)?)
        };
        let group = FaceGroup::new(name.required("name")?, lists(&corners, &face_nodes)?);
        write::<MeshData>("mesh", mesh)?.groups.push(group);
        Ok(())
    })
}

fn lists(corners: &Buffer<u32>, nodes: &Buffer<u32>) -> Result<Ragged<u32>> {
    let (wanted, given) = (corners.items.iter().map(|&count| u128::from(count)).sum::<u128>(), nodes.items.len());
    let lists = (wanted == given as u128).then(|| Ragged::from_lengths(nodes.items.to_vec(), corners.lengths()));
    lists.flatten().ok_or_else(|| refusal(format!("`corners` adds up to {wanted}, but {given} nodes are listed")))
}

fn shape(dimension: usize, cell: usize, corners: usize) -> Result<Shape> {
    match (dimension, corners) {
        (2, _) => Ok(Shape::flat(corners)),
        (_, 4) => Ok(Shape::Tetrahedron),
        (_, 5) => Ok(Shape::Pyramid),
        (_, 6) => Ok(Shape::Prism),
        (_, 8) => Ok(Shape::Hexahedron),
        _ => Err(refusal(format!("cell {cell} has {corners} corners, not 4, 5, 6 or 8"))),
    }
}
