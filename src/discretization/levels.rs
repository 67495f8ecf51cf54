//! Puts the [planned](super::level_plan) levels of multigrid on a device.

use super::ghosts::GhostExchange;
use super::level_plan::{CoarseningPlan, LevelPlan};
use super::line_plan::LinePlan;
use crate::Result;
use crate::backend::{Device, Field};
use crate::linear::line_gauss_seidel::BlockLines;
use crate::linear::multigrid::{Coarsening, Level};
use crate::math::Ragged;
use crate::mesh::connectivity::block::Block;
use crate::ops::tables::Lists;

pub struct Hierarchy {
    /// From the mesh's own to the coarsest.
    pub levels: Vec<Level>,
    /// For each block, each cell's slot on the first level.
    pub slots: Vec<Field>,
}

impl Hierarchy {
    /// It adds each level's order of slots to `ghosts`. The matrix's blocks have `size` rows.
    pub fn new(
        device: &mut Device,
        ghosts: &mut GhostExchange,
        blocks: &[Block],
        plans: Vec<LevelPlan>,
        size: usize,
    ) -> Result<Self> {
        let slots = plans[0].lines.iter().map(|plan| column(device, "slots", plan.slot_of.clone(), plan.cell_in.len()));
        let slots = slots.collect::<Result<_>>()?;
        let entries = plans[0].lines.iter().map(LinePlan::most_couplings).fold(0, usize::max);
        let mut shared = Some(device.blocks("couplings", entries, size)?);
        let (mut levels, mut finer) = (Vec::<Level>::new(), Vec::new());
        for LevelPlan { lines, slots_of_cells, coarsenings } in plans {
            let rows: Vec<_> = slots_of_cells.into_iter().zip(lines.iter().map(|plan| plan.cell_in.len())).collect();
            ghosts.add_level(device, levels.len(), blocks, &rows)?;
            let couplings = shared.take();
            let lines: Vec<_> =
                lines.into_iter().map(|plan| plan.upload(device, size, couplings)).collect::<Result<_>>()?;
            if let Some(level) = levels.last_mut() {
                for (block, plan) in finer.into_iter().enumerate() {
                    level.coarsenings.push(coarsening(device, [&level.lines[block], &lines[block]], plan)?);
                }
            }
            levels.push(Level { lines, coarsenings: Vec::new() });
            finer = coarsenings;
        }
        Ok(Self { levels, slots })
    }
}

fn column(device: &mut Device, name: &'static str, indices: Vec<u32>, bound: usize) -> Result<Field> {
    device.indices(name, bytemuck::cast_vec(indices), [bound])
}

fn lists<T: bytemuck::Pod, const WIDTH: usize>(
    device: &mut Device,
    name: &'static str,
    lists: Ragged<T>,
    bounds: [usize; WIDTH],
) -> Result<Lists> {
    let offsets = lists.offsets().iter().map(|&it| it as u32).collect();
    let offsets = column(device, "list_offsets", offsets, lists.items().len() + 1)?;
    Ok(Lists { offsets, items: device.indices(name, bytemuck::cast_vec(lists.into_items()), bounds)? })
}

fn coarsening(device: &mut Device, [fine, coarse]: [&BlockLines; 2], plan: CoarseningPlan) -> Result<Coarsening> {
    let mut terms = Vec::new();
    for ([source, target], of_pair) in plan.terms {
        let bounds = [&coarse.groups[target], &fine.groups[source]].map(|group| group.lines.block_places());
        terms.push(([source, target], lists(device, "galerkin_terms", of_pair, bounds)?));
    }
    Ok(Coarsening {
        children: lists(device, "children", plan.children, [fine.cells])?,
        parents: column(device, "parents", plan.parent_slots, coarse.slots + coarse.ghosts + 1)?,
        terms,
    })
}
