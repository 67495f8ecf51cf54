//! Reads one rank's part of an `.h5` mesh.

use std::path::{Path, PathBuf};

use hdf5::{File, Group, H5Type};

use super::assemble::{Across, assemble};
use super::deal::deal;
use super::seal::{SEAL, partial_hash};
use super::{FROM_CENTRES, GROUP, Part};
use crate::hdf;
use crate::math::{Ragged, Vec3};
use crate::mesh::connectivity::ordering::places_in;
use crate::mesh::native::{self, INCONSISTENT};
use crate::mesh::{Declared, Mesh, MeshData, PeriodicPair, Shape};
use crate::ranks::Numbering;
use crate::{Error, Ranks, Result};

/// Cells are known here by their rows in the file's pieces.
pub struct PartitionedFile {
    path: PathBuf,
    file: File,
    group: Group,
    /// Where each piece starts, and then the number of cells.
    starts: Vec<u32>,
    boundary_cells: Vec<u32>,
}

fn sorted(mut rows: Vec<u32>) -> Vec<u32> {
    rows.sort_unstable();
    rows.dedup();
    rows.shrink_to_fit();
    rows
}

impl PartitionedFile {
    /// Other meshes, and `.h5` files whose pieces are missing or out of date, must be converted first.
    pub fn is_at(path: &Path, ranks: &Ranks) -> Result<bool> {
        let look = || {
            let file =
                path.is_file().then(|| File::open(path))?.ok().filter(|it| native::FORMAT.holds(it) == Ok(true))?;
            let stored = hdf::get::<u64>(&file.group(GROUP).ok()?, SEAL).ok()?;
            Some([stored, partial_hash(&file, ranks.rank(), ranks.count()).ok()?])
        };
        let found = ranks.gather(Vec::from_iter(look()))?;
        let hash = found.iter().fold(0u64, |sum, &[_, term]| sum.wrapping_add(term));
        Ok(found.len() == ranks.count() && found.iter().all(|&[stored, _]| stored == hash))
    }

    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> hdf5::Result<Self> {
            let file = File::open(path)?;
            let (group, mut starts) = (file.group(GROUP)?, vec![0u32]);
            for cells in hdf::fetch::<u32>(&group, "piece_cells")? {
                starts.push(starts[starts.len() - 1].checked_add(cells).filter(|_| cells > 0).ok_or(INCONSISTENT)?);
            }
            Ok(Self {
                path: path.to_owned(),
                boundary_cells: hdf::fetch(&group, "boundary_cells")?,
                file,
                group,
                starts,
            })
        };
        open().map_err(|error| hdf::damaged(error).in_file(path).into())
    }

    fn damaged(&self, error: hdf5::Error) -> Error {
        hdf::damaged(error).in_file(&self.path).into()
    }

    fn cells(&self) -> u32 {
        self.starts[self.starts.len() - 1]
    }

    /// The boundary faces, with one cell: enough to find the periodic pairs, which the halo depends on.
    pub fn surface(&self) -> Result<Mesh> {
        self.mesh_of(&[0], &[], &[], &|_| 0, &Ranks::ALONE).map_err(|error| self.damaged(error))
    }

    /// `pairs` are those of the [`surface`](Self::surface).
    pub fn part(&self, ranks: &Ranks, surface: &Mesh, pairs: &[PeriodicPair]) -> Result<Mesh> {
        let owners = ranks.by_first(|| self.owners(ranks.count()))?;
        let pieces = self.starts.array_windows().zip(&owners).filter(|&(_, &owner)| owner as usize == ranks.rank());
        let own: Vec<u32> = pieces.flat_map(|(&[start, end], _)| start..end).collect();
        let owner = |row: u32| owners[self.starts.partition_point(|&start| start <= row) - 1];

        let mut over_seam = vec![None; self.boundary_cells.len()];
        for pair in pairs {
            for (first, &second) in surface.boundaries[pair.boundaries[0]].faces.clone().zip(&pair.partners) {
                let [first, second] = [first, second as usize].map(|face| face - surface.interior_faces);
                (over_seam[first], over_seam[second]) =
                    (Some(self.boundary_cells[second]), Some(self.boundary_cells[first]));
            }
        }
        // The cells of other ranks that face some of `rows`, and those.
        let foreign = |rows: &[u32]| -> hdf5::Result<(Vec<u32>, Vec<u32>)> {
            let (neighbours, mut found) = (self.lists::<u32>("cell_neighbours", rows)?, Vec::new());
            for (&row, sides) in rows.iter().zip(neighbours.iter()) {
                let across =
                    |&it: &u32| it.checked_sub(self.cells()).map_or(Some(it), |face| *over_seam.get(face as usize)?);
                let is_foreign = |other: &u32| *other < self.cells() && owner(*other) as usize != ranks.rank();
                found.extend(sides.iter().filter_map(across).filter(is_foreign).map(|other| (other, row)));
            }
            Ok(found.into_iter().unzip())
        };
        let read = || {
            let (near, rim) = foreign(&own)?;
            let near = sorted(near);
            let halo = sorted([foreign(&near)?.0, near].concat());
            self.mesh_of(&own, &halo, &rim, &owner, ranks)
        };
        read().map_err(|error| self.damaged(error))
    }

    fn owners(&self, ranks: usize) -> Result<Vec<u32>> {
        let cells: Vec<_> = self.starts.array_windows().map(|[start, end]| end - start).collect();
        let table = hdf::fetch::<u32>(&self.group, "piece_contacts").map_err(|error| self.damaged(error))?;
        let (mut rest, mut contacts, mut faces) = (table.as_chunks::<3>().0, Ragged::default(), Vec::new());
        for piece in 0..cells.len() as u32 {
            let own = rest.split_off(..rest.partition_point(|contact| contact[0] <= piece)).unwrap_or_default();
            contacts.push(own.iter().map(|contact| contact[1]));
            faces.extend(own.iter().map(|contact| contact[2]));
        }
        deal(&cells, &contacts, &faces, ranks)
    }

    fn rows<T: H5Type + Copy>(&self, name: &str, width: usize, rows: &[u32]) -> hdf5::Result<Vec<T>> {
        hdf::fetch_rows(&self.group, name, width, rows.iter().map(|&row| row as usize..row as usize + 1))
    }

    fn lists<T: H5Type + Copy>(&self, name: &str, rows: &[u32]) -> hdf5::Result<Ragged<T>> {
        hdf::fetch_lists(&self.group, name, rows.iter().map(|&row| row as usize))
    }

    /// Each list of rows ascends. `rim` has those of `own` that face the halo.
    fn mesh_of(
        &self,
        own: &[u32],
        halo: &[u32],
        rim: &[u32],
        owner: &dyn Fn(u32) -> u32,
        ranks: &Ranks,
    ) -> hdf5::Result<Mesh> {
        let rows = [own, halo].concat();
        let numbers: Vec<u32> = self.rows("cell_numbers", 1, &rows)?;
        // For each cell of the part, its place in `rows`, and the way back.
        let mut picks: Vec<usize> = (0..rows.len()).collect();
        picks[..own.len()].sort_unstable_by_key(|&pick| numbers[pick]);
        let cell_at = places_in(picks.iter().copied());
        let picked = |values: Vec<u32>| picks[..values.len()].iter().map(|&pick| values[pick]).collect::<Vec<_>>();
        let held = |row: u32| {
            let pick = own.binary_search(&row).or_else(|_| halo.binary_search(&row).map(|place| own.len() + place));
            pick.ok().map(|pick| cell_at[pick])
        };

        let (data, node_numbers) = self.data(&rows, &picks)?;
        let neighbours = self.lists::<u32>("cell_neighbours", &rows)?;
        let across = Ragged::from_fn(rows.len(), |cell, sides| {
            sides.extend(neighbours[picks[cell]].iter().map(|&row| match row.checked_sub(self.cells()) {
                Some(face) => Across::Boundary(face),
                None => held(row).map_or(Across::Unknown, Across::Cell),
            }));
        });
        drop(neighbours);
        let numbers = picked(numbers);
        let mut mesh = assemble(data, &across, &numbers)?;

        let places = picked(self.rows("cell_places", 1, &rows)?);
        let has_distances = self.group.attr(FROM_CENTRES).is_ok();
        let walls: Vec<usize> = if has_distances { hdf::fetch(&self.group, "walls")? } else { Vec::new() };
        let distances: Vec<f64> = self.rows("wall_distances", 1, if walls.is_empty() { &[] } else { own })?;
        let [whole_nodes, whole_cells] = [self.group.dataset("node_numbers")?.size(), self.cells() as usize];
        let is_whole = |cell: usize| mesh.cell_faces[cell].len() == mesh.cell(cell).side_count();
        if numbers.iter().any(|&number| number >= self.cells())
            || mesh.faces() - mesh.interior_faces != self.boundary_cells.len()
            || (ranks.count() > 1 && !(0..own.len()).all(is_whole))
        {
            return Err(INCONSISTENT.into());
        }
        let mut order = mesh.rim_last(&places, own.len(), rim.iter().filter_map(|&row| held(row)));
        order.extend(own.len() as u32..places.len() as u32);
        let numbering = |whole, own: &[u32]| Numbering { ranks: ranks.clone(), whole, own: Some(own.into()) };
        mesh.part = Some(Box::new(Part {
            cells: numbering(whole_cells, &numbers[..own.len()]),
            nodes: numbering(whole_nodes, &node_numbers),
            halo: halo.iter().zip(&numbers[own.len()..]).map(|(&row, &number)| [owner(row), number]).collect(),
            order,
            places,
            lines: picked(self.rows("cell_lines", 1, own)?),
            wall_distances: picks[..distances.len()].iter().map(|&pick| distances[pick]).collect(),
            walls,
        }));
        Ok(mesh)
    }

    /// The picked cells and all boundary faces, and the numbers of their nodes, which ascend as in the whole mesh.
    fn data(&self, rows: &[u32], picks: &[usize]) -> hdf5::Result<(MeshData, Vec<u32>)> {
        let mut faces = hdf::fetch_lists::<u32>(&self.group, "boundary_nodes", 0..self.boundary_cells.len())?;
        let mut cell_nodes = self.lists::<u32>("cell_nodes", rows)?;
        let used = sorted([faces.items(), cell_nodes.items()].concat());
        let (numbers, points) = (self.rows::<u32>("node_numbers", 1, &used)?, self.rows::<f64>("nodes", 3, &used)?);
        let mut order: Vec<usize> = (0..used.len()).collect();
        order.sort_unstable_by_key(|&node| numbers[node]);
        let node_at = places_in(order.iter().copied());
        for node in faces.items_mut().iter_mut().chain(cell_nodes.items_mut()) {
            *node = node_at[used.partition_point(|row| row < node)];
        }

        let types: Vec<u8> = self.rows("cell_types", 1, rows)?;
        let shapes = picks.iter().map(|&pick| Shape::from_vtk_type(types[pick].into()));
        let mut data = MeshData {
            dimension: hdf::get::<u32>(&self.file, "dimension")? as usize,
            plane: native::plane(&self.file)?,
            nodes: order.iter().map(|&node| bytemuck::cast_slice::<_, Vec3>(&points)[node]).collect(),
            shapes: shapes.collect::<Option<_>>().ok_or("a cell's type is unknown")?,
            cell_nodes: picks.iter().map(|&pick| cell_nodes[pick].iter().copied()).collect(),
            groups: native::groups(&self.file, &faces)?,
            declared: Declared { zones: native::zones(&self.file)?, ..Declared::default() },
            ..MeshData::default()
        };
        if data.shapes.contains(&Shape::Polyhedron) {
            let outlines = self.lists::<u16>("cell_outlines", rows)?;
            for (cell, &pick) in picks.iter().enumerate().filter(|&(cell, _)| data.shapes[cell] == Shape::Polyhedron) {
                let mut rest = &outlines[pick];
                let sides = std::iter::from_fn(move || {
                    let corners = usize::from(*rest.split_off_first()?);
                    rest.split_off(..corners)
                });
                data.polyhedra.push(cell, sides).ok_or(INCONSISTENT)?;
            }
        }
        Ok((data, order.iter().map(|&node| numbers[node]).collect()))
    }
}
