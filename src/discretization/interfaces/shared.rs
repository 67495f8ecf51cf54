//! Numbers the faces of an interface, and brings their rows from all blocks and ranks into one table.

use std::collections::HashMap;

use crate::Result;
use crate::backend::{Communication, Device, Field, Incoming, Launch, Outgoing};
use crate::discretization::domain::Domain;
use crate::ops::copy_rows::CopyRows;
use crate::ops::interface::own_faces::OwnFaces;
use crate::problem::Problem;

/// What an interface's last kernel writes, for each block.
#[derive(Clone, Copy)]
pub struct Outputs<'a> {
    pub fluxes: &'a [Field],
    pub boundary_data: &'a [Field],
}

/// One block's faces.
pub struct BlockFaces {
    pub block: usize,
    pub own: OwnFaces,
    /// Each one's cell, as [`CopyRows`] picks it.
    pub cells: Field,
}

/// This rank's faces come first, block by block, and then those of the other ranks.
pub struct SharedFaces {
    /// The mesh's face in each row, and the way back.
    pub faces: Vec<usize>,
    rows: HashMap<usize, usize>,
    /// How many are this rank's.
    pub own: usize,
    pub blocks: Vec<BlockFaces>,
    /// The other ranks that have some, and how many.
    others: Vec<(usize, usize)>,
}

impl SharedFaces {
    /// Every rank must call this. One that has none of the boundaries' faces gets none, and takes no further part.
    pub fn new(device: &mut Device, domain: &Domain, problem: &Problem, sides: &[usize]) -> Result<Option<Self>> {
        let (mut faces, mut blocks) = (Vec::new(), Vec::new());
        for (block, part) in domain.parts.iter().enumerate() {
            let is_wanted =
                |&index: &usize| sides.contains(&problem.conditions.boundary_of(part.boundary_faces[index]));
            let own: Vec<_> = (0..part.boundary_faces.len()).filter(is_wanted).collect();
            if !own.is_empty() {
                let indices = device.indices(
                    "interface_faces",
                    own.iter().map(|&it| [it as u32]).collect(),
                    [part.faces.boundary],
                )?;
                let cells = own.iter().map(|&index| [part.boundary_cells[index], 0]).collect();
                let cells = device.indices("interface_cells", cells, [part.cells.len(), 1])?;
                blocks.push(BlockFaces { block, own: OwnFaces { indices, first_row: faces.len() }, cells });
                faces.extend(own.into_iter().map(|index| part.boundary_faces[index]));
            }
        }
        let (ranks, own) = (problem.mesh.ranks(), faces.len());
        // All ranks have the same boundary faces, but each after its own interior ones.
        let interior = problem.mesh.interior_faces;
        let (counts, all) = (ranks.gather(vec![own])?, ranks.gather(faces.iter().map(|it| it - interior).collect())?);
        let first = counts[..ranks.rank()].iter().sum();
        faces.extend(all[..first].iter().chain(&all[first + own..]).map(|it| it + interior));
        let others = ranks.others().map(|rank| (rank, counts[rank])).filter(|&(_, count)| count > 0).collect();
        let rows = faces.iter().copied().zip(0..).collect();
        Ok((own > 0).then_some(Self { faces, rows, own, blocks, others }))
    }

    pub fn row(&self, face: usize) -> usize {
        self.rows[&face]
    }

    /// The launches that fill the other ranks' rows of some tables, once this rank's are filled.
    pub fn all_gather(&self, device: &mut Device, tables: &[Field]) -> Result<Vec<Launch>> {
        if self.others.is_empty() {
            return Ok(Vec::new());
        }
        let (mut launches, mut unpack, mut outgoing, mut incoming) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for &table in tables {
            let mut carrier = |rows| device.zeros("interface_rows", rows, table.row, table.element).map(Field::untiled);
            let (sent, arrived) = (carrier(self.own)?, carrier(self.faces.len() - self.own)?);
            launches.extend(device.prepare(CopyRows { rows: self.own, ..CopyRows::plain(table, sent, 0) })?);
            unpack.extend(device.prepare(CopyRows::plain(arrived, table, self.own))?);
            outgoing.push(sent);
            incoming.push(arrived);
        }
        let messages =
            self.others.iter().map(|&(rank, _)| Outgoing { rank, rows: vec![0..self.own; tables.len()] }).collect();
        launches.extend(device.communication(Communication::Send { fields: outgoing, messages }));
        let messages =
            self.others.iter().map(|&(rank, rows)| Incoming { rank, rows: vec![rows; tables.len()] }).collect();
        launches.extend(device.communication(Communication::Receive { fields: incoming, messages }));
        Ok([launches, unpack].concat())
    }
}

/// The offsets and the items of [`Lists`](crate::ops::tables::Lists), from each item's row.
pub fn by_rows<T>(rows: usize, mut items: Vec<(usize, T)>) -> (Vec<[u32; 1]>, Vec<T>) {
    items.sort_by_key(|&(row, _)| row);
    let offsets = (0..=rows).map(|row| [items.partition_point(|&(other, _)| other < row) as u32]).collect();
    (offsets, items.into_iter().map(|(_, item)| item).collect())
}
