//! Builds the levels of agglomeration multigrid: each level's lines, and the tables that lead to the next.
//!
//! An aggregate lies within one block of the mesh. Every level keeps the block's ghosts, each of which then holds the
//! value of its cell's aggregate. Of the ghosts of one aggregate, the first stands in for all.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::ghosts::GhostExchange;
use super::line_plan::LinePlan;
use super::part::Part;
use crate::Result;
use crate::backend::{Device, Field};
use crate::linear::multigrid::{Coarsening, Level};
use crate::math::Ragged;
use crate::mesh::connectivity::agglomeration::{Pairing, children_of};
use crate::mesh::connectivity::graph::{Across, Graph};
use crate::ops::tables::Lists;

/// A level of this many cells, over all ranks, is the coarsest. A few sweeps cross it.
const COARSEST_CELLS: usize = 150;
/// So is one whose aggregates would be more than this fraction of its cells, as when each block has come down to one.
const MAX_CELL_RATIO: f64 = 0.7;

pub struct Hierarchy {
    /// From the mesh's own to the coarsest.
    pub levels: Vec<Level>,
    /// For each block, each cell's slot on the first level.
    pub slots: Vec<Field>,
}

/// What one block's level needs neither the device nor other ranks for. Most of that is serial, so its two parts are
/// worked on at once.
pub struct Draft {
    plan: LinePlan,
    /// The graph of its aggregates, and the aggregate of each cell.
    coarser: (Graph, Vec<u32>),
}

/// What the levels depend on, besides the mesh.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub dimension: usize,
    /// The rows of one of the matrix's blocks.
    pub block: usize,
    /// The most bytes in a field.
    pub field_limit: u64,
}

impl Draft {
    pub fn new(graph: Graph, sizes: Sizes) -> Self {
        // A level halves the mesh in each direction.
        let pairings = &[Pairing::AcrossLines, Pairing::AcrossLines, Pairing::AlongLines][3 - sizes.dimension..];
        let (graph, max_blocks) =
            (Arc::new(graph), sizes.field_limit as usize / (sizes.block.pow(2) * size_of::<f32>()));
        let (plan, coarser) = rayon::join(|| LinePlan::new(&graph, max_blocks), || graph.agglomerated(pairings));
        Self { plan, coarser }
    }
}

impl Hierarchy {
    /// `drafts` has the first level of each of the `parts`. It adds each level's order of slots to `ghosts`.
    pub fn new(
        device: &mut Device,
        ghosts: &mut GhostExchange,
        parts: &[Part],
        drafts: Vec<Draft>,
        sizes: Sizes,
    ) -> Result<Self> {
        let uploaded = |device: &mut Device, drafts: Vec<Draft>, is_coarse| -> Result<(Vec<_>, Vec<_>)> {
            let upload = |(Draft { mut plan, coarser }, part): (_, &Part)| {
                plan.upload(device, part.ghosts.len(), sizes.block, is_coarse).map(|()| (plan, coarser))
            };
            drafts.into_iter().zip(parts).map(upload).collect()
        };
        let ((mut plans, mut coarser), mut levels) = (uploaded(device, drafts, false)?, Vec::new());
        let slots = plans.iter().map(|plan| column(device, "slots", plan.slot_of.clone(), plan.lines.slots));
        let slots = slots.collect::<Result<_>>()?;
        // For each block, the aggregate that each of the mesh's cells is in.
        let mut aggregates: Vec<_> = parts.iter().map(|part| Vec::from_iter(0..part.cells.len() as u32)).collect();
        loop {
            let rows =
                plans.iter().zip(&aggregates).map(|(plan, own)| (composed(own, &plan.slot_of), plan.lines.slots));
            ghosts.add_level(device, levels.len(), parts, &rows.collect::<Vec<_>>())?;

            let (graphs, parents): (Vec<_>, Vec<_>) = coarser.into_iter().unzip();
            let own = [plans.iter().map(|plan| plan.lines.cells).sum(), graphs.iter().map(Graph::cells).sum()];
            let cells = device.ranks.fold_each(own.to_vec(), |a: usize, b| a + b)?;
            if cells[0] <= COARSEST_CELLS || cells[1] as f64 > MAX_CELL_RATIO * cells[0] as f64 {
                levels
                    .push(Level { lines: plans.into_iter().map(|plan| plan.lines).collect(), coarsenings: Vec::new() });
                return Ok(Self { levels, slots });
            }

            aggregates = aggregates.iter().zip(&parents).map(|(own, parents)| composed(own, parents)).collect();
            let stand_ins: Vec<_> = ghosts.sources(parts, &aggregates)?.iter().map(|it| first_alike(it)).collect();
            let draft = |(graph, stand_ins): (&Graph, &Vec<_>)| Draft::new(graph.with_ghosts_merged(stand_ins), sizes);
            let coarse;
            (coarse, coarser) = uploaded(device, graphs.par_iter().zip(&stand_ins).map(draft).collect(), true)?;
            let coarsening = |b: usize| coarsening(device, [&plans[b], &coarse[b]], &parents[b], &stand_ins[b]);
            let coarsenings = (0..parts.len()).map(coarsening).collect::<Result<_>>()?;
            levels.push(Level { lines: plans.into_iter().map(|plan| plan.lines).collect(), coarsenings });
            plans = coarse;
        }
    }
}

fn composed(first: &[u32], second: &[u32]) -> Vec<u32> {
    first.par_iter().map(|&index| second[index as usize]).collect()
}

/// For each item, the index of the first that equals it.
fn first_alike(items: &[[u32; 3]]) -> Vec<u32> {
    let mut firsts = HashMap::new();
    (0..).zip(items).map(|(index, item)| *firsts.entry(item).or_insert(index)).collect()
}

fn column(device: &mut Device, name: &'static str, indices: Vec<u32>, bound: usize) -> Result<Field> {
    device.indices(name, bytemuck::cast_vec(indices), [bound])
}

fn lists<const WIDTH: usize>(
    device: &mut Device,
    name: &'static str,
    (offsets, items): (&[usize], &[[u32; WIDTH]]),
    bounds: [usize; WIDTH],
) -> Result<Lists> {
    let offsets = column(device, "list_offsets", offsets.iter().map(|&it| it as u32).collect(), items.len() + 1)?;
    Ok(Lists { offsets, items: device.indices(name, items.to_vec(), bounds)? })
}

fn coarsening(device: &mut Device, plans: [&LinePlan; 2], parents: &[u32], stand_ins: &[u32]) -> Result<Coarsening> {
    let ([fine, coarse], children) = (plans, children_of(parents));
    let mut terms = Vec::new();
    for (target, coarse_group) in coarse.lines.groups.iter().enumerate() {
        let (aggregates, before) = (&coarse.cell_in[coarse_group.slots()], terms.len());
        for (source, fine_group) in fine.lines.groups.iter().enumerate() {
            let sums = Ragged::from_fn(aggregates.len(), |slot, terms| {
                let parent = aggregates[slot];
                let own = if (parent as usize) < children.len() { &children[parent as usize] } else { &[][..] };
                let in_group =
                    own.iter().filter(|&&it| fine_group.slots().contains(&(fine.slot_of[it as usize] as usize)));
                let mut blocks = None;
                for (across, place) in in_group.flat_map(|&child| fine.blocks_of(source, child)) {
                    let across = match across {
                        Across::Cell(cell) => Across::Cell(parents[cell as usize]),
                        Across::Ghost(ghost) => Across::Ghost(stand_ins[ghost as usize]),
                        Across::Boundary => Across::Boundary,
                    };
                    let blocks = blocks.get_or_insert_with(|| Vec::from_iter(coarse.blocks_of(target, parent)));
                    let sum = blocks.iter().find(|&&(column, _)| column == across);
                    terms.extend(sum.map(|(_, sum)| [sum.0, place.0]));
                }
                terms.sort_unstable();
            });
            if !sums.items().is_empty() {
                let bounds = [coarse_group, fine_group].map(|group| group.lines.block_places());
                let is_first = terms.len() == before;
                terms.push((
                    [source, target],
                    lists(device, "galerkin_terms", (sums.offsets(), sums.items()), bounds)?,
                    is_first,
                ));
            }
        }
    }
    let no_slot = coarse.lines.slots + coarse.lines.ghosts;
    let parent_slot =
        |&cell: &u32| parents.get(cell as usize).map_or(no_slot as u32, |&it| coarse.slot_of[it as usize]);
    Ok(Coarsening {
        children: lists(device, "children", (children.offsets(), children.items().as_chunks().0), [fine.lines.cells])?,
        parents: column(device, "parents", fine.cell_in.par_iter().map(parent_slot).collect(), no_slot + 1)?,
        terms,
    })
}
