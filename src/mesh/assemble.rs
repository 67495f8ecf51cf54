//! From [`MeshData`] to a checked [`Mesh`].

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use super::data::{SourceLines, ensure_buildable};
use super::geometry::{CellCorners, measure_face};
use super::topology::Topology;
use super::{Mesh, MeshData, Plane, Shape};
use crate::math::{Ragged, Vec3, bounds};
use crate::{InputError, Result};

impl Mesh {
    /// Checks `data`, winds its cells one way, finds their faces and measures them.
    pub fn new(data: MeshData) -> Result<Self> {
        Self::assemble(data, &SourceLines::default())
    }

    pub(super) fn assemble(mut data: MeshData, lines: &SourceLines) -> Result<Self> {
        data.check(lines)?;
        let cells = data.shapes.len();
        ensure_buildable(cells, (0..cells).into_par_iter().map(|cell| data.cell(cell).side_count()).sum())?;
        data.mend_collapsed();
        if data.dimension == 2 {
            flatten(&mut data)?;
        }
        let cell_measures = measure_and_wind(&mut data, lines)?;
        let topology = Topology::new(&data, lines)?;
        let mut mesh = Self::of(data, topology, cell_measures);
        mesh.drop_unused_nodes();
        Ok(mesh)
    }

    /// Measures the faces.
    pub(super) fn of(data: MeshData, topology: Topology, (cell_volumes, cell_centres): (Vec<f64>, Vec<Vec3>)) -> Self {
        let Topology { cell_faces, face_nodes, face_cells, interior_faces, boundaries } = topology;
        let MeshData { dimension, plane, declared, nodes, shapes, cell_nodes, polyhedra, .. } = data;
        let (face_normals, face_centres) =
            (0..face_nodes.len()).into_par_iter().map(|face| measure_face::<f64>(&nodes, &face_nodes[face])).unzip();
        Self {
            dimension,
            is_revolved: false,
            plane,
            declared,
            nodes,
            shapes,
            cell_nodes,
            polyhedra,
            cell_faces,
            cell_centres,
            cell_volumes,
            face_nodes,
            face_cells,
            face_normals,
            face_centres,
            interior_faces,
            boundaries,
            part: None,
        }
    }

    /// Files keep the points of their geometry and the inner nodes of high-order cells.
    fn drop_unused_nodes(&mut self) {
        let used: Vec<AtomicBool> = self.nodes.par_iter().map(|_| AtomicBool::new(false)).collect();
        self.cell_nodes.items().par_iter().for_each(|&node| used[node as usize].store(true, Relaxed));
        if used.par_iter().all(|flag| flag.load(Relaxed)) {
            return;
        }
        let (mut kept, mut numbers) = (Vec::new(), Vec::with_capacity(used.len()));
        for (&node, flag) in self.nodes.iter().zip(used) {
            numbers.push(kept.len() as u32);
            kept.extend(flag.into_inner().then_some(node));
        }
        self.nodes = kept;
        for lists in [&mut self.cell_nodes, &mut self.face_nodes] {
            lists.items_mut().par_iter_mut().for_each(|node| *node = numbers[*node as usize]);
        }
    }
}

/// Moves a 2D mesh into the plane z = 0.
fn flatten(data: &mut MeshData) -> std::result::Result<(), InputError> {
    let used = || data.cell_nodes.items().iter().map(|&node| data.nodes[node as usize]);
    let Some(plane) = Plane::of(used()) else {
        let [low, high] = bounds(used());
        let message = format!("the cells form a surface that reaches from {low} to {high}");
        let help = "a 2D mesh must lie in a plane of constant x, y or z; for a 3D one, export the volume cells too \
                    (in Gmsh, define a Physical Volume and mesh with -3)";
        return Err(InputError::new(message).with_help(help));
    };
    data.nodes.par_iter_mut().for_each(|node| *node = plane.project(*node));
    if plane != Plane::Xy {
        data.plane = plane;
    }
    Ok(())
}

/// Each cell's volume and centroid. Cells that are inside out are wound the other way.
fn measure_and_wind(data: &mut MeshData, lines: &SourceLines) -> Result<(Vec<f64>, Vec<Vec3>)> {
    let cells = data.shapes.len();
    let corners = |cell: usize| CellCorners::new(&data.nodes, data.cell(cell));
    let (mut volumes, centres): (Vec<f64>, _) = (0..cells).into_par_iter().map(|cell| corners(cell).measure()).unzip();
    let flawed = |cell: usize| corners(cell).flaw(volumes[cell]).map(|flaw| (cell, flaw));
    if let Some((cell, flaw)) = (0..cells).into_par_iter().find_map_first(flawed) {
        let error = InputError::new(format!("{} {flaw}", data.describe_cell(cell)))
            .with_help("mend the mesh there, or export it with more digits if the cell is very thin");
        return Err(lines.at_cell(cell, error).into());
    }
    if volumes.par_iter().any(|&volume| volume < 0.0) {
        data.cell_nodes = Ragged::from_fn(cells, |cell, row| {
            let nodes = &data.cell_nodes[cell];
            match data.shapes[cell] {
                Shape::Polygon if volumes[cell] < 0.0 => row.extend(nodes.iter().rev()),
                shape if shape.is_fixed() && volumes[cell] < 0.0 => {
                    row.extend(shape.mirror().iter().map(|&i| nodes[i]))
                }
                _ => row.extend(nodes),
            }
        });
        let inverted = (0..cells).filter(|&cell| data.shapes[cell] == Shape::Polyhedron && volumes[cell] < 0.0);
        inverted.for_each(|cell| data.polyhedra.turn_inside_out(cell));
        volumes.par_iter_mut().for_each(|volume| *volume = volume.abs());
    }
    Ok((volumes, centres))
}
