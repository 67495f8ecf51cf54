//! The halo exchange between MPI ranks, which fills the ghosts that are copies of other ranks' cells.
//!
//! The copy kernel packs the rows that other ranks want. The same kernel unpacks what arrives, and rotates it if the
//! ghost is a periodic image.

use std::ops::Range;

use bytemuck::Pod;
use serde::Serialize;

use super::part::{Order, Part};
use crate::backend::{Communication, Device, Field, Incoming, Launch, Outgoing};
use crate::mesh::connectivity::adjacency::Adjacency;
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

pub struct Halo {
    /// For each block: the cells to pack, and the rows that it takes of those that arrive.
    packed: Vec<Vec<u32>>,
    taken: Vec<Vec<u32>>,
    /// The same on the device, the first for each [`Order`].
    packs: Vec<Vec<Field>>,
    unpacks: Vec<Field>,
    /// Each rank that wants cells, with its rows among those that each block packs.
    targets: Vec<(usize, Vec<Range<usize>>)>,
    /// Each rank that sends cells, and how many.
    sources: Vec<(usize, usize)>,
    pub partition: Partition,
}

impl Halo {
    /// A single rank has none.
    pub fn new(device: &mut Device, adjacency: &Adjacency, parts: &[Part]) -> Result<Option<Self>> {
        let (ranks, own) = (adjacency.mesh.ranks(), adjacency.cells());
        let Some(whole) = &adjacency.mesh.part else { return Ok(None) };
        let foreign = |part: &Part| part.ghosts[part.near_ghosts..].to_vec();
        let mut wanted: Vec<_> = parts.iter().flat_map(foreign).map(|it| whole.halo[it.cell as usize - own]).collect();
        wanted.sort_unstable();
        wanted.dedup();
        let of_rank = |rank: usize| wanted.iter().filter(move |it| it[0] as usize == rank).map(|it| it[1]);
        ranks.others().try_for_each(|rank| ranks.send(rank, &of_rank(rank).collect::<Vec<_>>()))?;

        let mut place_of = vec![0; own];
        (0..own).for_each(|place| place_of[adjacency.order[place] as usize] = place);
        let (mut packed, mut targets) = (vec![Vec::new(); parts.len()], Vec::new());
        let mut orders = Vec::new();
        for rank in ranks.others() {
            let cell = |number: u32| whole.cells.row_of(number as usize).map(|cell| (place_of[cell], number));
            let cells: Option<Vec<_>> = ranks.receive(rank)?.into_iter().map(cell).collect();
            let mut cells = cells.ok_or_else(|| Error::Device(format!("rank {rank} has read another mesh")))?;
            cells.sort_unstable();
            let rows_of = |(part, packed): (&Part, &mut Vec<u32>)| {
                let (first, places) = (packed.len(), cells.iter().map(|&(place, _)| place));
                packed.extend(places.filter(|it| part.cells.contains(it)).map(|it| (it - part.cells.start) as u32));
                first..packed.len()
            };
            targets.extend((!cells.is_empty()).then(|| (rank, parts.iter().zip(&mut packed).map(rows_of).collect())));
            orders.push(cells.into_iter().map(|(_, number)| number).collect::<Vec<_>>());
        }
        // The sender's order is that of its own memory, which the receiver learns once.
        ranks.others().zip(orders).try_for_each(|(rank, order)| ranks.send(rank, &order))?;
        let (mut arriving, mut sources) = (Vec::new(), Vec::new());
        for rank in ranks.others() {
            let numbers = ranks.receive::<u32>(rank)?;
            sources.extend((!numbers.is_empty()).then_some((rank, numbers.len())));
            arriving.extend(numbers.into_iter().zip(arriving.len() as u32..));
        }
        arriving.sort_unstable();

        let (mut taken, mut unpacks) = (Vec::new(), Vec::new());
        for part in parts {
            let row_of = |cell: u32| {
                let [_, number] = whole.halo[cell as usize - own];
                arriving[arriving.partition_point(|&(other, _)| other < number)].1
            };
            let picks: Vec<_> = foreign(part).iter().map(|ghost| [row_of(ghost.cell), ghost.image]).collect();
            taken.push(picks.iter().map(|&[row, _]| row).collect());
            unpacks.push(device.indices("ghost_sources", picks, [arriving.len(), adjacency.images.len()])?);
        }
        let max = ranks.fold_each(vec![own, arriving.len(), sources.len()], usize::max)?;
        let partition = Partition { most_cells: max[0], most_halo_cells: max[1], most_neighbours: max[2] };
        Ok(Some(Self { packed, taken, packs: Vec::new(), unpacks, targets, sources, partition }))
    }

    /// Adds the next [`Order`]. `row_of` gets a block and one of its cells, and `rows` a block.
    pub fn add_order(
        &mut self,
        device: &mut Device,
        row_of: &dyn Fn(usize, usize) -> u32,
        rows: &dyn Fn(usize) -> usize,
    ) -> Result<()> {
        let picks = |(block, cells): (usize, &Vec<u32>)| {
            let picks = cells.iter().map(|&cell| [row_of(block, cell as usize), 0]).collect();
            device.indices("halo_sources", picks, [rows(block), 1])
        };
        self.packs.push(self.packed.iter().enumerate().map(picks).collect::<Result<_>>()?);
        Ok(())
    }

    /// For each block, the `value` that each of its ghosts has on its own rank. That gets a block and one of its cells.
    pub fn exchange_on_host<T: Pod>(&self, ranks: &Ranks, value: impl Fn(usize, usize) -> T) -> Result<Vec<Vec<T>>> {
        for (rank, rows) in &self.targets {
            let cells = |block: usize| self.packed[block][rows[block].clone()].iter().map(move |&cell| (block, cell));
            let values = (0..rows.len()).flat_map(cells).map(|(block, cell)| value(block, cell as usize));
            ranks.send(*rank, &values.collect::<Vec<_>>())?;
        }
        let arrived =
            self.sources.iter().map(|&(rank, _)| ranks.receive::<T>(rank)).collect::<Result<Vec<_>>>()?.concat();
        Ok(self.taken.iter().map(|rows| rows.iter().map(|&row| arrived[row as usize]).collect()).collect())
    }

    /// Each of `sets` has a field for each block, which ends with these ghosts. All travel in one message.
    pub fn exchange(
        &self,
        device: &mut Device,
        sets: &[Vec<Field>],
        order: Order,
        rotations: Option<Field>,
    ) -> Result<HaloExchange> {
        let (mut start, mut unpack, mut outgoing, mut incoming) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut messages: Vec<_> = self.targets.iter().map(|&(rank, _)| Outgoing::new(rank, Vec::new())).collect();
        for fields in sets {
            let Field { row, element, .. } = fields[0];
            let carrier = |device: &mut Device, rows| device.zeros("halo", rows, row, element).map(Field::untiled);
            let arrived = carrier(device, self.sources.iter().map(|&(_, rows)| rows).sum())?;
            incoming.push(arrived);
            for (block, &field) in fields.iter().enumerate() {
                let picks = self.packs[order.index()][block];
                if picks.rows > 0 {
                    let (rows, copies) = (picks.rows, carrier(device, picks.rows)?);
                    start.extend(device.prepare(CopyRows {
                        rows,
                        picks: Some(picks),
                        ..CopyRows::plain(field, copies, 0)
                    })?);
                    outgoing.push(copies);
                    for (message, (_, rows)) in messages.iter_mut().zip(&self.targets) {
                        message.rows.push(rows[block].clone());
                    }
                }
                let (picks, rows) = (Some(self.unpacks[block]), self.unpacks[block].rows);
                let copy = CopyRows { rows, picks, rotations, ..CopyRows::plain(arrived, field, field.rows - rows) };
                unpack.extend(device.prepare(copy)?);
            }
        }
        start.extend(device.communication(Communication::Send { fields: outgoing, messages }));
        let messages = self.sources.iter().map(|&(rank, rows)| Incoming::new(rank, vec![rows; sets.len()])).collect();
        let receive = device.communication(Communication::Receive { fields: incoming, messages });
        Ok(HaloExchange { start, finish: receive.into_iter().chain(unpack).collect() })
    }
}
