//! Fills the ghosts of a rank's blocks: by copies from its own blocks, and by the halo exchange from other ranks.

use super::halo::{Halo, HaloExchange};
use super::part::Order;
use crate::Result;
use crate::backend::{Device, Field, Launch};
use crate::linear::line_gauss_seidel::SweepExchange;
use crate::math::{Mat3, Row};
use crate::mesh::connectivity::adjacency::{Adjacency, Neighbour};
use crate::mesh::connectivity::block::Block;
use crate::ops::copy_rows::CopyRows;
use crate::ranks::Ranks;

/// The ghosts of one block that come from one block, maybe the same.
#[derive(Clone, Copy)]
struct Link {
    source: usize,
    target: usize,
    /// The number of the target's ghosts from the first of these on.
    from_end: usize,
    picks: Field,
}

pub struct GhostExchange {
    ranks: Ranks,
    /// For each [`Order`].
    links: Vec<Vec<Link>>,
    images: usize,
    pub halo: Option<Halo>,
    /// The rotation of each periodic or mirror image, unless no ghost is rotated.
    pub rotations: Option<Field>,
}

impl GhostExchange {
    pub fn new(device: &mut Device, adjacency: &Adjacency, blocks: &[Block]) -> Result<Self> {
        let rotations: Vec<_> = adjacency.images.iter().map(|image| image.rotation).collect();
        let mut ghosts = blocks.iter().flat_map(|block| &block.ghosts);
        let any_rotated = ghosts.any(|ghost| rotations[ghost.image as usize] != Mat3::IDENTITY);
        let rotations =
            any_rotated.then(|| device.reals("rotations", Row::Matrix, device.widths.real, rotations)).transpose()?;
        let (ranks, halo) = (device.ranks.clone(), Halo::new(adjacency, blocks)?);
        let mut made = Self { ranks, links: Vec::new(), images: adjacency.images.len(), halo, rotations };
        for order in [Order::Cells, Order::CellsAtFaces] {
            made.add_order(device, order, blocks, &|_, row| row as u32, &|block| blocks[block].cells.len())?;
        }
        Ok(made)
    }

    /// Adds [`Order::Slots`] for the next level. `slots` has, for each block, each cell's slot and the number of slots.
    pub fn add_level(
        &mut self,
        device: &mut Device,
        level: usize,
        blocks: &[Block],
        slots: &[(Vec<u32>, usize)],
    ) -> Result<()> {
        let order = Order::Slots { level };
        self.add_order(device, order, blocks, &|block, row| slots[block].0[row], &|block| slots[block].1)
    }

    fn add_order(
        &mut self,
        device: &mut Device,
        order: Order,
        blocks: &[Block],
        row_of: &dyn Fn(usize, usize) -> u32,
        rows: &dyn Fn(usize) -> usize,
    ) -> Result<()> {
        let (mut links, origin) = (Vec::new(), |ghost: &Neighbour| Block::locate(blocks, ghost.cell));
        for (target, block) in blocks.iter().enumerate() {
            let mut from_end = block.ghosts.len();
            for ghosts in block.ghosts[..block.near_ghosts].chunk_by(|a, b| origin(a).0 == origin(b).0) {
                let (source, _) = origin(&ghosts[0]);
                // A sweep reads a block's own cells in place of their images.
                if source != target || !matches!(order, Order::Slots { .. }) {
                    let picks = ghosts.iter().map(|it| [row_of(source, origin(it).1), it.image]).collect();
                    let picks = device.indices("ghost_sources", picks, [rows(source), self.images])?;
                    links.push(Link { source, target, from_end, picks });
                }
                from_end -= ghosts.len();
            }
        }
        self.links.push(links);
        self.halo.iter_mut().try_for_each(|halo| halo.add_order(device, order, row_of, rows))
    }

    /// For each ghost of each block: the rank and the block of its cell, and what `values` has there for that cell.
    pub fn sources(&self, blocks: &[Block], values: &[Vec<u32>]) -> Result<Vec<Vec<[u32; 3]>>> {
        let source = |block: usize, row: usize| [self.ranks.rank() as u32, block as u32, values[block][row]];
        let near = |block: &Block| {
            let origins = block.ghosts[..block.near_ghosts].iter().map(|ghost| Block::locate(blocks, ghost.cell));
            origins.map(|(block, row)| source(block, row)).collect()
        };
        let mut sources: Vec<Vec<_>> = blocks.iter().map(near).collect();
        if let Some(halo) = &self.halo {
            let far = halo.exchange_on_host(&self.ranks, source)?;
            sources.iter_mut().zip(far).for_each(|(near, far)| near.extend(far));
        }
        Ok(sources)
    }

    /// Brings the ghosts of some fields up to date. Each of `sets` has a field for each block.
    pub fn exchange(&self, device: &mut Device, sets: &[Vec<Field>], order: Order) -> Result<HaloExchange> {
        let between_ranks = self.halo.as_ref().map(|halo| halo.exchange(device, (sets, &[]), order, self.rotations));
        let mut exchange = between_ranks.transpose()?.unwrap_or_default();
        for fields in sets {
            exchange.start.extend(self.within_rank(device, fields, order, self.rotations)?);
        }
        Ok(exchange)
    }

    /// Fills the ghosts of `own`, which is one of a level's two copies of x.
    pub fn before_sweep(
        &self,
        device: &mut Device,
        [own, other]: [&[Field]; 2],
        level: usize,
    ) -> Result<SweepExchange> {
        let (sets, order) = ([own.to_vec()], Order::Slots { level });
        let between_ranks = self.halo.as_ref().map(|halo| halo.exchange(device, (&sets, other), order, None));
        Ok(SweepExchange {
            between_ranks: between_ranks.transpose()?.unwrap_or_default().at_once(),
            within_rank: self.within_rank(device, own, order, None)?,
        })
    }

    fn within_rank(
        &self,
        device: &mut Device,
        fields: &[Field],
        order: Order,
        rotations: Option<Field>,
    ) -> Result<Vec<Launch>> {
        let links = &self.links[order.index()];
        device.prepare_each(links.len(), |link| {
            let Link { source, target, from_end, picks } = links[link];
            let (source, copies) = (fields[source], fields[target]);
            let first_copy = copies.rows - from_end;
            CopyRows { rows: picks.rows, source, picks: Some(picks), rotations, copies, first_copy }
        })
    }
}
