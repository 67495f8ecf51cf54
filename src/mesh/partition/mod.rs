//! A mesh in parts, one for each rank.
//!
//! An `.h5` file holds the cells a second time, in small pieces of whole implicit lines. A run assigns the pieces to
//! ranks, and each rank reads its own, two layers of halo cells around them, and every boundary face. So each rank sets
//! up the boundary conditions just as a single rank would.

mod assemble;
mod deal;
mod loopback;
mod pieces;
mod read;
mod rim;
mod seal;
mod write;

use std::path::Path;

use bytemuck::Pod;
pub(crate) use read::PartitionedFile;

use super::{Mesh, native};
use crate::ranks::Numbering;
use crate::{Ranks, Result};

/// The group of an `.h5` mesh that `docs/formats.md` describes.
const GROUP: &str = "partition";
/// The attribute of a group whose wall distances are those of today's cell centres. Version 0.1 took a prism's centroid.
const FROM_CENTRES: &str = "distances_from_centres";

/// How one rank's mesh lies in the whole. Its own cells come first, and then the halo: those of other ranks.
#[derive(Debug, Clone)]
pub(crate) struct Part {
    /// The numbering of this rank's own cells.
    pub cells: Numbering,
    pub nodes: Numbering,
    /// For each cell of the halo: its rank, and its number.
    pub halo: Vec<[u32; 2]>,
    /// For each cell, its place in the whole mesh's order for locality.
    pub places: Vec<u32>,
    /// The cells in an order for locality, in which those that face the halo come late, and the halo last.
    pub order: Vec<u32>,
    /// For each of its own cells: its line, and its distance to `walls` if the file has any.
    pub lines: Vec<u32>,
    pub wall_distances: Vec<f64>,
    pub walls: Vec<usize>,
}

impl Mesh {
    /// The cell's number in the mesh's file, which on a single rank is `cell` itself.
    pub fn cell_number(&self, cell: usize) -> usize {
        self.part.as_ref().map_or(cell, |part| match cell.checked_sub(part.cells.rows()) {
            Some(index) => part.halo[index][1] as usize,
            None => part.cells.number(cell),
        })
    }

    /// The number of cells on all ranks.
    pub fn whole_cells(&self) -> usize {
        self.part.as_ref().map_or(self.cells(), |part| part.cells.whole)
    }

    pub(crate) fn ranks(&self) -> &Ranks {
        static ALONE: Ranks = Ranks::ALONE;
        self.part.as_ref().map_or(&ALONE, |part| &part.cells.ranks)
    }

    pub(crate) fn cell_numbering(&self) -> Numbering {
        self.part.as_ref().map_or(Numbering::all(self.cells()), |part| part.cells.clone())
    }

    pub(crate) fn node_numbering(&self) -> Numbering {
        self.part.as_ref().map_or(Numbering::all(self.nodes.len()), |part| part.nodes.clone())
    }

    /// The cell of a boundary face, if it is this rank's.
    pub(crate) fn cell_beside(&self, face: usize) -> Option<usize> {
        Some(self.face_cells[face][0] as usize).filter(|&cell| cell < self.cells())
    }

    /// What the ranks have for their own boundary faces, as a list for all.
    pub(crate) fn over_boundary<T: Pod>(&self, own: impl Iterator<Item = (usize, T)>) -> Result<Vec<Option<T>>> {
        let ((faces, values), ranks) =
            (own.map(|(face, value)| (face - self.interior_faces, value)).unzip(), self.ranks());
        let mut all = vec![None; self.faces() - self.interior_faces];
        for (face, value) in ranks.gather::<usize>(faces)?.into_iter().zip(ranks.gather(values)?) {
            all[face] = Some(value);
        }
        Ok(all)
    }

    /// Two sums over each node's cells, with what other ranks have for the nodes that they share.
    pub(crate) fn summed_over_cuts(&self, mut sums: Vec<[f64; 2]>) -> Result<Vec<[f64; 2]>> {
        let (numbers, of_halo) = (self.node_numbering(), self.cell_nodes.iter().skip(self.cells()).flatten());
        let give = |&node: &u32| (numbers.number(node as usize), std::mem::take(&mut sums[node as usize]));
        let (nodes, given): (Vec<_>, Vec<_>) = of_halo.map(give).filter(|(_, sums)| *sums != [0.0; 2]).unzip();
        for (number, [a, b]) in self.ranks().gather(nodes)?.into_iter().zip(self.ranks().gather(given)?) {
            numbers.row_of(number).into_iter().for_each(|node| sums[node] = [sums[node][0] + a, sums[node][1] + b]);
        }
        Ok(sums)
    }

    /// The `value` of one cell of the whole mesh, on every rank.
    pub(crate) fn of_cell<T: Pod>(&self, number: usize, value: impl FnOnce(usize) -> T) -> Result<T> {
        Ok(self.ranks().first(self.cell_numbering().row_of(number).map(value))?.expect("each cell is some rank's"))
    }

    /// An `.h5` file for one run, whose ranks find the distances to walls themselves.
    pub(crate) fn write_for_ranks(&self, path: &Path) -> Result<()> {
        self.write_partitioned(path, &[])
    }

    /// An `.h5` file, with each cell's distance to these `walls` if there are any.
    pub(super) fn write_partitioned(&self, path: &Path, walls: &[usize]) -> Result<()> {
        native::FORMAT.write(path, |file| {
            native::write(self, file)?;
            write::write(self, walls, file)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Vec3;
    use crate::mesh::{BoxMesh, BoxShape, Role};

    #[test]
    fn the_file_has_whole_lines_in_its_pieces_and_the_distances_to_its_walls() {
        let shape = BoxMesh { shape: BoxShape::Quad, cubes: [300, 90, 1], size: Vec3::new(30.0, 1.0, 1.0) };
        let mut data = shape.data().unwrap();
        data.groups.iter_mut().for_each(|it| it.role = Some(if it.name == "ymin" { Role::Wall } else { Role::Inlet }));
        let (mesh, folder) = (Mesh::new(data).unwrap(), tempfile::tempdir().unwrap());
        let path = folder.path().join("mesh.h5");
        mesh.write(&path).unwrap();

        let group = hdf5::File::open(&path).unwrap().group(GROUP).unwrap();
        let [sizes, lines] = ["piece_cells", "cell_lines"].map(|name| crate::hdf::fetch::<u32>(&group, name).unwrap());
        let lengths: Vec<_> = lines.chunk_by(|a, b| a == b).map(|line| line.len() as u32).collect();
        // Each column of 90 cells is cut once.
        assert_eq!((lengths.len(), lengths.iter().max(), sizes.iter().sum::<u32>()), (600, Some(&64), 27_000));
        let mut end = 0;
        for size in &sizes[..sizes.len() - 1] {
            end += *size as usize;
            assert_ne!(lines[end - 1], lines[end]);
        }

        let file = PartitionedFile::open(&path).unwrap();
        let part = file.part(&Ranks::ALONE, &file.surface().unwrap(), &[]).unwrap();
        assert_eq!((part.digest().unwrap(), part.cell_centres()), (mesh.digest().unwrap(), mesh.cell_centres()));
        assert_eq!(part.part.unwrap().wall_distances, mesh.wall_distances(&[2], &[]));
    }
}
