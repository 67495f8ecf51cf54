//! Adds the pieces to an `.h5` mesh.

use hdf5::Group;
use rayon::prelude::*;

use super::pieces::pieces;
use super::seal::{SEAL, partial_hash};
use super::{FROM_CENTRES, GROUP};
use crate::hdf::{self, store, store_lists};
use crate::math::Ragged;
use crate::mesh::connectivity::adjacency::Adjacency;
use crate::mesh::connectivity::graph::Graph;
use crate::mesh::connectivity::lines::cut_lines;
use crate::mesh::{Mesh, Shape};

const NONE: u32 = u32::MAX;

/// The cells in the order of the pieces. A cell's row is its place in that.
struct Rows {
    numbers: Vec<u32>,
    /// By number.
    row_of: Vec<u32>,
    /// Each row's piece.
    pieces: Vec<u32>,
}

pub fn write(mesh: &Mesh, walls: &[usize], file: &Group) -> hdf5::Result<()> {
    let group = &file.create_group(GROUP)?;
    hdf::set(group, SEAL, &partial_hash(file, 0, 1)?)?;
    let Rows { numbers, row_of, pieces } = store_order(mesh, group)?;
    let (cells, cell) = (numbers.len(), |row: usize| mesh.cell(numbers[row] as usize));
    store(group, "cell_types", &(0..cells).map(|row| cell(row).shape.vtk_type()).collect::<Vec<_>>(), 1)?;
    if mesh.shapes.contains(&Shape::Polyhedron) {
        let outlines = Ragged::<u16>::from_fn(cells, |row, outline| {
            for side in cell(row).sides().filter(|_| cell(row).shape == Shape::Polyhedron) {
                outline.extend([side.len() as u16].iter().chain(side));
            }
        });
        store_lists(group, "cell_outlines", &outlines)?;
    }

    let neighbours = Ragged::from_fn(cells, |row, across| {
        across.extend(mesh.cell_faces[numbers[row] as usize].iter().map(|&face| {
            let other = mesh.face_cells[face as usize].into_iter().find(|&other| other != numbers[row]);
            other.map_or_else(|| (cells + face as usize - mesh.interior_faces) as u32, |other| row_of[other as usize])
        }));
    });
    store_lists(group, "cell_neighbours", &neighbours)?;
    store_contacts(group, &pieces, neighbours)?;
    let beside = mesh.face_cells[mesh.interior_faces..].iter().map(|&[cell, _]| row_of[cell as usize]);
    store(group, "boundary_cells", &beside.collect::<Vec<_>>(), 1)?;
    store_nodes(mesh, &numbers, group)?;

    store(group, "walls", walls, 1)?;
    let distances = if walls.is_empty() { Vec::new() } else { mesh.wall_distances(walls, &[]) };
    let distances: Vec<_> = numbers.iter().filter_map(|&number| distances.get(number as usize).copied()).collect();
    hdf::set(group, FROM_CENTRES, &1u32)?;
    store(group, "wall_distances", &distances, 1)
}

fn store_order(mesh: &Mesh, group: &Group) -> hdf5::Result<Rows> {
    let adjacency = Adjacency::new(mesh, &[], &[]);
    let graph = Graph::new(&adjacency, 0..mesh.cells(), |_| NONE);
    let lines = cut_lines(&graph).into_iter().map(|line| line.iter().copied()).collect();
    let (mut places, mut line_of, mut piece_of, mut sizes) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (piece, own) in (0..).zip(pieces(&adjacency, &lines).iter()) {
        for &line in own {
            places.extend_from_slice(&lines[line as usize]);
            line_of.resize(places.len(), line);
        }
        sizes.push((places.len() - piece_of.len()) as u32);
        piece_of.resize(places.len(), piece);
    }
    let numbers: Vec<_> = places.iter().map(|&place| adjacency.order[place as usize]).collect();
    let lists =
        [("piece_cells", &sizes), ("cell_numbers", &numbers), ("cell_places", &places), ("cell_lines", &line_of)];
    lists.into_iter().try_for_each(|(name, list)| store(group, name, list, 1))?;
    let mut row_of = vec![0; numbers.len()];
    (0..).zip(&numbers).for_each(|(row, &number)| row_of[number as usize] = row);
    Ok(Rows { numbers, row_of, pieces: piece_of })
}

fn store_contacts(group: &Group, pieces: &[u32], neighbours: Ragged<u32>) -> hdf5::Result<()> {
    let across =
        |row: usize| neighbours[row].iter().filter_map(move |&it| Some([pieces[row], *pieces.get(it as usize)?]));
    let mut sides: Vec<_> = (0..pieces.len()).into_par_iter().flat_map_iter(across).filter(|[a, b]| a != b).collect();
    sides.par_sort_unstable();
    let contacts = sides.chunk_by(|a, b| a == b).flat_map(|same| [same[0][0], same[0][1], same.len() as u32]);
    hdf::store(group, "piece_contacts", &contacts.collect::<Vec<_>>(), 3)
}

/// In the order in which the boundary faces and then the cells first use them, so that a rank's lie together.
fn store_nodes(mesh: &Mesh, cells: &[u32], group: &Group) -> hdf5::Result<()> {
    let (mut numbers, mut row_of) = (Vec::new(), vec![NONE; mesh.nodes.len()]);
    let mut store_rows = |name, lists: &mut dyn Iterator<Item = &[u32]>| {
        let mut rows: Ragged<u32> = lists.map(|nodes| nodes.iter().copied()).collect();
        for node in rows.items_mut() {
            if row_of[*node as usize] == NONE {
                row_of[*node as usize] = numbers.len() as u32;
                numbers.push(*node);
            }
            *node = row_of[*node as usize];
        }
        store_lists(group, name, &rows)
    };
    store_rows("boundary_nodes", &mut mesh.face_nodes.iter().skip(mesh.interior_faces))?;
    store_rows("cell_nodes", &mut cells.iter().map(|&cell| &mesh.cell_nodes[cell as usize]))?;
    store(group, "node_numbers", &numbers, 1)?;
    store(group, "nodes", &numbers.iter().flat_map(|&node| mesh.nodes[node as usize].to_array()).collect::<Vec<_>>(), 3)
}
