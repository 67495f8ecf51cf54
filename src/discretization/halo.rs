//! The halo exchange between MPI ranks, which fills the ghosts that are copies of other ranks' cells.
//!
//! The copy kernel packs the rows that other ranks want. The same kernel unpacks what arrives, and rotates it if the
//! ghost is a periodic image.

use std::collections::HashSet;
use std::ops::Range;

use bytemuck::Pod;
use serde::Serialize;

use super::part::Order;
use crate::backend::{Communication, Device, Field, Incoming, Launch, Outgoing};
use crate::mesh::connectivity::adjacency::{Adjacency, Neighbour};
use crate::mesh::connectivity::block::Block;
use crate::ops::copy_rows::CopyRows;
use crate::{Error, Ranks, Result};

/// How a mesh is spread over several ranks. Each figure is the greatest of any rank.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Partition {
    /// A rank's own cells.
    pub most_cells: usize,
    /// The cells whose values it receives.
    pub most_halo_cells: usize,
    /// The ranks that it receives them from.
    pub most_neighbours: usize,
}

/// Launches that bring ghosts up to date. Others may run between the two lists, if they read none from other ranks.
#[derive(Clone, Default)]
pub struct HaloExchange {
    pub start: Vec<Launch>,
    pub finish: Vec<Launch>,
}

impl HaloExchange {
    pub fn at_once(self) -> Vec<Launch> {
        [self.start, self.finish].concat()
    }
}

/// A ghost that is a copy of another rank's cell.
#[derive(Clone, Copy)]
struct FarGhost {
    /// Its cell's row among all that this rank can get.
    row: u32,
    image: u32,
    /// Whether a face of its block leads to it.
    is_at_face: bool,
}

/// Which rows travel for one [`Order`].
struct Route {
    /// For each block: the rows to pack, and for each of its far ghosts the row that it takes of those that arrive.
    packs: Vec<Field>,
    unpacks: Vec<Field>,
    /// Each rank that wants rows, with its range among those that each block packs.
    targets: Vec<(usize, Vec<Range<usize>>)>,
    /// Each rank that sends rows, and how many.
    sources: Vec<(usize, usize)>,
}

pub struct Halo {
    /// For each other rank: the block and the row of each cell that it has ghosts of.
    offered: Vec<Vec<(usize, usize)>>,
    /// For each block.
    ghosts: Vec<Vec<FarGhost>>,
    images: usize,
    /// For each [`Order`].
    routes: Vec<Route>,
    pub partition: Partition,
}

impl Halo {
    /// A single rank has none, but in a loopback.
    pub fn new(adjacency: &Adjacency, blocks: &[Block]) -> Result<Option<Self>> {
        let (ranks, own) = (adjacency.mesh.ranks(), adjacency.cells());
        let Some(whole) = &adjacency.mesh.part else { return Ok(None) };
        let foreign = |block: &Block| block.ghosts[block.near_ghosts..].to_vec();
        let mut wanted: Vec<_> = blocks.iter().flat_map(foreign).map(|it| whole.halo[it.cell as usize - own]).collect();
        wanted.sort_unstable();
        wanted.dedup();
        let of_rank = |rank: usize| wanted.iter().filter(move |it| it[0] as usize == rank).map(|it| it[1]);
        ranks.peers().try_for_each(|rank| ranks.send(rank, &of_rank(rank).collect::<Vec<_>>()))?;

        let located = |number: u32| Some(Block::locate(blocks, adjacency.places[whole.cells.row_of(number as usize)?]));
        let mut offered = Vec::new();
        for rank in ranks.peers() {
            let cells: Option<_> = ranks.receive(rank)?.into_iter().map(located).collect();
            offered.push(cells.ok_or_else(|| Error::Device(format!("rank {rank} has read another mesh")))?);
        }

        let far_ghosts = |block: &Block| {
            let beyond = |cell| adjacency.neighbours(cell).filter(|other| other.cell as usize >= own);
            let at_faces: HashSet<_> = block.cells.clone().flat_map(beyond).map(|it| (it.cell, it.image)).collect();
            let far = |Neighbour { cell, image }| {
                let source = whole.halo[cell as usize - own];
                let row = wanted.partition_point(|&other| other < source) as u32;
                FarGhost { row, image, is_at_face: at_faces.contains(&(cell, image)) }
            };
            foreign(block).into_iter().map(far).collect()
        };
        let neighbours = wanted.chunk_by(|a, b| a[0] == b[0]).count();
        let max = ranks.fold_each(vec![own, wanted.len(), neighbours], usize::max)?;
        Ok(Some(Self {
            offered,
            ghosts: blocks.iter().map(far_ghosts).collect(),
            images: adjacency.images.len(),
            routes: Vec::new(),
            partition: Partition { most_cells: max[0], most_halo_cells: max[1], most_neighbours: max[2] },
        }))
    }

    /// For each block, the `value` that each of its ghosts has on its own rank. That gets a block and one of its cells.
    pub fn exchange_on_host<T: Pod>(&self, ranks: &Ranks, value: impl Fn(usize, usize) -> T) -> Result<Vec<Vec<T>>> {
        for (rank, cells) in ranks.peers().zip(&self.offered) {
            ranks.send(rank, &cells.iter().map(|&(block, cell)| value(block, cell)).collect::<Vec<_>>())?;
        }
        let arrived = ranks.peers().map(|rank| ranks.receive::<T>(rank)).collect::<Result<Vec<_>>>()?.concat();
        Ok(self.ghosts.iter().map(|ghosts| ghosts.iter().map(|it| arrived[it.row as usize]).collect()).collect())
    }

    /// Adds the next [`Order`]. `row_of` gets a block and one of its cells, and `rows` a block. A row travels once,
    /// however many cells it stands for.
    pub fn add_order(
        &mut self,
        device: &mut Device,
        order: Order,
        row_of: &dyn Fn(usize, usize) -> u32,
        rows: &dyn Fn(usize) -> usize,
    ) -> Result<()> {
        let (ranks, is_whole) = (device.ranks.clone(), matches!(order, Order::Cells));
        let origins =
            self.exchange_on_host(&ranks, |block, cell| [ranks.rank() as u32, block as u32, row_of(block, cell)])?;
        let all = self.ghosts.iter().flatten().zip(origins.iter().flatten());
        let mut wanted: Vec<_> =
            all.filter(|(ghost, _)| is_whole || ghost.is_at_face).map(|(_, &origin)| origin).collect();
        wanted.sort_unstable();
        wanted.dedup();
        let of_rank = |rank: usize| wanted.iter().filter(move |it| it[0] as usize == rank).map(|it| [it[1], it[2]]);
        ranks.peers().try_for_each(|rank| ranks.send(rank, &of_rank(rank).collect::<Vec<_>>()))?;

        let (mut packed, mut targets) = (vec![Vec::new(); self.ghosts.len()], Vec::new());
        for rank in ranks.peers() {
            let asked: Vec<[u32; 2]> = ranks.receive(rank)?;
            let range_of = |(block, packed): (usize, &mut Vec<[u32; 2]>)| {
                let first = packed.len();
                packed.extend(asked.iter().filter(|it| it[0] as usize == block).map(|it| [it[1], 0]));
                first..packed.len()
            };
            targets.extend((!asked.is_empty()).then(|| (rank, packed.iter_mut().enumerate().map(range_of).collect())));
        }
        let (mut packs, mut unpacks) = (Vec::new(), Vec::new());
        for (block, packed) in packed.into_iter().enumerate() {
            packs.push(device.indices("halo_sources", packed, [rows(block), 1])?);
            // A ghost that nothing reads takes any row. It lies beyond one at a face, so there is a row.
            let row = |origin| wanted.partition_point(|other| other < origin).min(wanted.len() - 1) as u32;
            let picks =
                self.ghosts[block].iter().zip(&origins[block]).map(|(ghost, origin)| [row(origin), ghost.image]);
            unpacks.push(device.indices("ghost_sources", picks.collect(), [wanted.len(), self.images])?);
        }
        let sources = wanted.chunk_by(|a, b| a[0] == b[0]).map(|rows| (rows[0][0] as usize, rows.len())).collect();
        self.routes.push(Route { packs, unpacks, targets, sources });
        Ok(())
    }

    /// Each of `sets` has a field for each block, which ends with these ghosts. All travel in one message. The ghosts of
    /// `twins`, which has a field for each block or none, get those of the first set.
    pub fn exchange(
        &self,
        device: &mut Device,
        (sets, twins): (&[Vec<Field>], &[Field]),
        order: Order,
        rotations: Option<Field>,
    ) -> Result<HaloExchange> {
        let Route { packs, unpacks, targets, sources } = &self.routes[order.index()];
        let (mut start, mut unpack, mut outgoing, mut incoming) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut messages: Vec<_> = targets.iter().map(|&(rank, _)| Outgoing { rank, rows: Vec::new() }).collect();
        for (set, fields) in sets.iter().enumerate() {
            let Field { row, element, .. } = fields[0];
            let carrier = |device: &mut Device, rows| device.zeros("halo", rows, row, element).map(Field::untiled);
            let arrived = carrier(device, sources.iter().map(|&(_, rows)| rows).sum())?;
            incoming.push(arrived);
            for (block, &field) in fields.iter().enumerate() {
                let (rows, picks) = (packs[block].rows, Some(packs[block]));
                if rows > 0 {
                    let copies = carrier(device, rows)?;
                    start.extend(device.prepare(CopyRows { rows, picks, ..CopyRows::plain(field, copies, 0) })?);
                    outgoing.push(copies);
                    for (message, (_, rows)) in messages.iter_mut().zip(targets) {
                        message.rows.push(rows[block].clone());
                    }
                }
                let (rows, picks) = (unpacks[block].rows, Some(unpacks[block]));
                for &field in [&field].into_iter().chain(twins.get(block).filter(|_| set == 0)) {
                    let copy =
                        CopyRows { rows, picks, rotations, ..CopyRows::plain(arrived, field, field.rows - rows) };
                    unpack.extend(device.prepare(copy)?);
                }
            }
        }
        start.extend(device.communication(Communication::Send { fields: outgoing, messages }));
        let messages = sources.iter().map(|&(rank, rows)| Incoming { rank, rows: vec![rows; sets.len()] }).collect();
        let receive = device.communication(Communication::Receive { fields: incoming, messages });
        Ok(HaloExchange { start, finish: receive.into_iter().chain(unpack).collect() })
    }
}
