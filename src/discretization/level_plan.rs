//! Plans the levels of agglomeration multigrid: each level's lines, and the tables that lead to the next. It needs no
//! device.
//!
//! An aggregate lies within one block of the mesh. Every level keeps the block's ghosts, each of which then holds the
//! value of its cell's aggregate. Of the ghosts of one aggregate, the first stands in for all.

use std::collections::HashMap;

use rayon::prelude::*;

use super::ghosts::GhostExchange;
use super::line_plan::LinePlan;
use crate::Result;
use crate::math::Ragged;
use crate::mesh::connectivity::adjacency::Adjacency;
use crate::mesh::connectivity::agglomeration::{Pairing, children_of};
use crate::mesh::connectivity::block::Block;
use crate::mesh::connectivity::graph::{Across, Graph};

/// A level of this many cells, over all ranks, is the coarsest. A few sweeps cross it.
const COARSEST_CELLS: usize = 150;
/// So is one whose aggregates would be more than this fraction of its cells, as when each block has come down to one.
const MAX_CELL_RATIO: f64 = 0.7;

/// What the levels depend on, besides the mesh.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub dimension: usize,
    /// The rows of one of the matrix's blocks.
    pub block: usize,
    /// The most bytes in a field.
    pub field_limit: u64,
}

/// Each list has an entry for each block of the mesh.
pub struct LevelPlan {
    pub lines: Vec<LinePlan>,
    /// The slot of each of the mesh's cells, or of its aggregate.
    pub slots_of_cells: Vec<Vec<u32>>,
    /// The coarsest level has none.
    pub coarsenings: Vec<CoarseningPlan>,
}

/// The host's form of a [`Coarsening`](crate::linear::multigrid::Coarsening).
pub struct CoarseningPlan {
    pub children: Ragged<u32>,
    pub parent_slots: Vec<u32>,
    /// By their fine group and their coarse one, in ascending order.
    pub terms: Vec<([usize; 2], Ragged<[u32; 2]>)>,
}

/// How one block's level becomes the next: each cell's aggregate, and each ghost's stand-in.
type Merge = (Vec<u32>, Vec<u32>);

/// From the mesh's own level to the coarsest.
pub fn plan_levels(
    adjacency: &Adjacency,
    blocks: &[Block],
    ghosts: &GhostExchange,
    sizes: Sizes,
) -> Result<Vec<LevelPlan>> {
    // A level halves the mesh in each direction.
    let pairings = &[Pairing::AcrossLines, Pairing::AcrossLines, Pairing::AlongLines][3 - sizes.dimension..];
    let max_blocks = sizes.field_limit as usize / (sizes.block.pow(2).next_multiple_of(4) * size_of::<f32>());
    // Both are mostly serial work.
    let lines_and_coarser = |(graph, block): (Graph, &Block)| {
        let graph = graph.into();
        rayon::join(|| LinePlan::new(&graph, block.ghosts.len(), max_blocks), || graph.agglomerated(pairings))
    };
    let graph_of = |it: &Block| Graph::new(adjacency, it.cells.clone(), |other| it.row(other) - it.cells.len() as u32);
    let mut graphs: Vec<_> = blocks.par_iter().map(graph_of).collect();
    // For each block, the aggregate that each of the mesh's cells is in.
    let mut aggregates: Vec<_> = blocks.iter().map(|block| Vec::from_iter(0..block.cells.len() as u32)).collect();
    let (mut levels, mut merges) = (Vec::new(), Vec::<Vec<Merge>>::new());
    loop {
        let (lines, (coarser, parents)): (Vec<_>, (Vec<_>, Vec<_>)) =
            graphs.into_par_iter().zip(blocks).map(lines_and_coarser).collect();
        let own = vec![lines.iter().map(LinePlan::cells).sum(), coarser.iter().map(Graph::cells).sum()];
        let slots_of_cells = aggregates.iter().zip(&lines).map(|(own, plan)| composed(own, &plan.slot_of)).collect();
        levels.push(LevelPlan { lines, slots_of_cells, coarsenings: Vec::new() });
        let cells = adjacency.mesh.ranks().fold_each(own, |a: usize, b| a + b)?;
        if cells[0] <= COARSEST_CELLS || cells[1] as f64 > MAX_CELL_RATIO * cells[0] as f64 {
            break;
        }
        aggregates = aggregates.iter().zip(&parents).map(|(own, parents)| composed(own, parents)).collect();
        let stand_ins: Vec<_> = ghosts.sources(blocks, &aggregates)?.iter().map(|it| first_alike(it)).collect();
        graphs = coarser.par_iter().zip(&stand_ins).map(|(graph, it)| graph.with_ghosts_merged(it)).collect();
        merges.push(parents.into_iter().zip(stand_ins).collect());
    }
    let of_level = |(pair, merges): (&[LevelPlan], Vec<Merge>)| -> Vec<_> {
        (&pair[0].lines, &pair[1].lines, merges).into_par_iter().map(CoarseningPlan::new).collect()
    };
    let coarsenings: Vec<_> = levels.par_windows(2).zip(merges).map(of_level).collect();
    levels.iter_mut().zip(coarsenings).for_each(|(level, coarsenings)| level.coarsenings = coarsenings);
    Ok(levels)
}

fn composed(first: &[u32], second: &[u32]) -> Vec<u32> {
    first.par_iter().map(|&index| second[index as usize]).collect()
}

/// For each item, the index of the first that equals it.
fn first_alike(items: &[[u32; 3]]) -> Vec<u32> {
    let mut firsts = HashMap::new();
    (0..).zip(items).map(|(index, item)| *firsts.entry(item).or_insert(index)).collect()
}

impl CoarseningPlan {
    fn new((fine, coarse, (parents, stand_ins)): (&LinePlan, &LinePlan, Merge)) -> Self {
        let children = children_of(&parents);
        let terms_of = |[source, target]: [usize; 2]| {
            let (slots, aggregates) = (fine.slots_of(source), &coarse.cell_in[coarse.slots_of(target)]);
            let terms = Ragged::from_fn(aggregates.len(), |slot, terms| {
                let parent = aggregates[slot];
                let own = if (parent as usize) < children.len() { &children[parent as usize] } else { &[][..] };
                let in_group = own.iter().filter(|&&it| slots.contains(&(fine.slot_of[it as usize] as usize)));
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
            (!terms.items().is_empty()).then_some(([source, target], terms))
        };
        let pairs = (0..fine.groups() * coarse.groups()).into_par_iter();
        let terms = pairs.filter_map(|pair| terms_of([pair / coarse.groups(), pair % coarse.groups()])).collect();
        let parent_slot =
            |&cell: &u32| parents.get(cell as usize).map_or(coarse.no_slot(), |&it| coarse.slot_of[it as usize]);
        Self { parent_slots: fine.cell_in.par_iter().map(parent_slot).collect(), children, terms }
    }
}
