//! The plan for line Gauss-Seidel on one block of one level: its lines, in groups that can be relaxed at once.
//!
//! Lines of one colour do not touch. A colour is cut into bundles, which one workgroup sweeps each, and bundles are
//! batched into groups whose Jacobian blocks fit one binding. A slot is a cell's row in that layout.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use crate::Result;
use crate::backend::{Device, Field, TILE, WORKGROUP};
use crate::linear::line_gauss_seidel::{BlockLines, LineGroup};
use crate::linear::tridiagonal::Layout;
use crate::math::Ragged;
use crate::mesh::connectivity::graph::{Across, Graph};
use crate::mesh::connectivity::lines::coloured_lines;
use crate::ops::linalg::lines::Lines;
use crate::ops::linalg::multigrid::galerkin::BlockPlace;
use crate::ops::tables::Table;
use crate::ops::tiling::Tiling;

/// No side of a cell has this number.
const NO_SIDE: u32 = u32::MAX - 1;

/// A bundle has a multiple of this many lines, some of them empty: as many as the CPU has lanes.
const MIN_ABREAST: usize = 8;

/// Lines that one workgroup sweeps together.
type Bundle<'a> = Vec<&'a [u32]>;

pub struct LinePlan {
    graph: Arc<Graph>,
    ghosts: usize,
    /// Each cell's slot.
    pub slot_of: Vec<u32>,
    /// The cell in each slot of all groups. A slot of padding has the number of cells.
    pub cell_in: Vec<u32>,
    /// For each cell, which of its edges lead to the previous and the next cell of its line.
    line_edges: Vec<[u32; 2]>,
    groups: Vec<GroupPlan>,
}

/// The host's form of a [`LineGroup`].
struct GroupPlan {
    layout: Layout,
    first_slot: usize,
    /// The layout of its couplings.
    tiling: Tiling,
    neighbours: Vec<[u32; 1]>,
    line_sides: Vec<[u32; 2]>,
    counts: [usize; 2],
}

impl LinePlan {
    /// A field may hold `max_blocks` of the matrix.
    pub fn new(graph: &Arc<Graph>, ghosts: usize, max_blocks: usize) -> Self {
        let (colours, cells) = (coloured_lines(graph), graph.cells());
        let batches: Vec<_> = colours.iter().flat_map(|colour| batches(graph, colour, max_blocks)).collect();
        let lengths = |bundle: &Bundle| bundle.iter().map(|line| line.len()).collect();
        let layouts: Vec<_> = batches.iter().map(|batch| Layout::bundled(batch.iter().map(lengths))).collect();
        let (mut slot_of, mut cell_in, mut line_edges) = (vec![0; cells], Vec::new(), vec![[NO_SIDE; 2]; cells]);
        for (batch, layout) in batches.iter().zip(&layouts) {
            let first_slot = cell_in.len();
            cell_in.resize(first_slot + layout.rows(), cells as u32);
            for (system, line) in batch.iter().flatten().enumerate() {
                for (k, &cell) in line.iter().enumerate() {
                    let (slot, edges) = (first_slot + layout.row(system, k), &graph.edges[cell as usize]);
                    let edge_to = |&other: &u32| edges.iter().position(|edge| edge.across == Across::Cell(other));
                    (slot_of[cell as usize], cell_in[slot]) = (slot as u32, cell);
                    line_edges[cell as usize] = [line[..k].last(), line.get(k + 1)]
                        .map(|other| other.and_then(edge_to).map_or(NO_SIDE, |edge| edge as u32));
                }
            }
        }
        let mut plan = Self { graph: graph.clone(), ghosts, slot_of, cell_in, line_edges, groups: Vec::new() };
        layouts.into_iter().for_each(|layout| plan.groups.push(plan.next_group(layout)));
        plan
    }

    pub fn cells(&self) -> usize {
        self.graph.cells()
    }

    pub fn groups(&self) -> usize {
        self.groups.len()
    }

    pub fn slots_of(&self, group: usize) -> Range<usize> {
        let GroupPlan { first_slot, layout, .. } = &self.groups[group];
        *first_slot..first_slot + layout.rows()
    }

    /// One past the last of the slots and the ghosts.
    pub fn no_slot(&self) -> u32 {
        (self.cell_in.len() + self.ghosts) as u32
    }

    /// Of any group, with their padding.
    pub fn most_couplings(&self) -> usize {
        self.groups.iter().map(|group| group.tiling.entries()).fold(0, usize::max)
    }

    /// What a cell is coupled to off its line. A periodic image of one of the block's own cells needs no copy: the
    /// Jacobian rotates its couplings.
    fn off_line(&self, cell: u32) -> impl Iterator<Item = Across> {
        let edges = if (cell as usize) < self.cells() { &self.graph.edges[cell as usize] } else { &[][..] };
        let off_line = (0..).zip(edges).filter(move |(k, _)| !self.line_edges[cell as usize].contains(k));
        off_line.map(|(_, edge)| edge.across).filter(move |&it| it != Across::Boundary && it != Across::Cell(cell))
    }

    fn next_group(&self, layout: Layout) -> GroupPlan {
        let first_slot = self.groups().checked_sub(1).map_or(0, |last| self.slots_of(last).end);
        let (own, none) = (&self.cell_in[first_slot..][..layout.rows()], [self.no_slot()]);
        let place_of = |across| match across {
            Across::Cell(cell) => [self.slot_of[cell as usize]],
            Across::Ghost(ghost) => [self.cell_in.len() as u32 + ghost],
            Across::Boundary => none,
        };
        let tiling = Tiling::new(own.len(), |slot| self.off_line(own[slot]).count());
        let neighbours = tiling.lay_out(|slot, list| list.extend(self.off_line(own[slot]).map(place_of)), |_| none);
        let line_sides = own.par_iter().map(|&it| self.line_edges.get(it as usize).copied().unwrap_or([NO_SIDE; 2]));
        let counts = [
            own.iter().filter(|&&cell| cell as usize != self.cells()).count(),
            neighbours.iter().filter(|&&place| place != none).count(),
        ];
        GroupPlan { first_slot, tiling, neighbours, line_sides: line_sides.collect(), counts, layout }
    }

    /// The matrix's blocks have `size` rows. On the mesh's own level, the groups take turns in `shared` couplings. Coarse
    /// levels are too many, and too small, to get shaders of their own for the widths of their tables.
    pub fn upload(self, device: &mut Device, size: usize, shared: Option<Field>) -> Result<BlockLines> {
        let (cells, places, mut groups) = (self.cells(), self.no_slot() as usize, Vec::new());
        for GroupPlan { layout, first_slot, tiling, neighbours, line_sides, counts } in self.groups {
            let (own, table) =
                (&self.cell_in[first_slot..][..layout.rows()], tiling.upload(device, "coupling_offsets")?);
            let own_couplings = || device.blocks("couplings", tiling.entries(), size);
            let lines = Lines {
                counts,
                couplings: shared.map_or_else(own_couplings, Ok)?,
                table: Table { is_uniform: table.is_uniform && shared.is_some(), ..table },
                neighbours: device.indices("line_neighbours", neighbours, [places + 1])?,
                line_sides: device.indices("line_sides", line_sides, [NO_SIDE as usize + 1; 2])?,
                cells: device.indices("slot_cells", own.iter().map(|&cell| [cell]).collect(), [cells + 1])?,
            };
            groups.push(LineGroup { layout, first_slot, lines });
        }
        Ok(BlockLines { groups, cells, slots: self.cell_in.len(), ghosts: self.ghosts })
    }

    /// The blocks in a cell's row of the matrix: the column of each, and its place in `group`, which has the cell.
    pub fn blocks_of(&self, group: usize, cell: u32) -> impl Iterator<Item = (Across, BlockPlace)> {
        let slot = self.slot_of[cell as usize] as usize - self.groups[group].first_slot;
        let on_line =
            self.line_edges[cell as usize].into_iter().zip([BlockPlace::lower(slot), BlockPlace::upper(slot)]);
        let on_line = on_line
            .filter_map(move |(k, place)| Some((self.graph.edges[cell as usize].get(k as usize)?.across, place)));
        let coupling = move |(k, across)| (across, BlockPlace::coupling(self.groups[group].tiling.entry(slot, k)));
        let diagonal = [(Across::Cell(cell), BlockPlace::diagonal(slot))];
        diagonal.into_iter().chain(on_line).chain(self.off_line(cell).enumerate().map(coupling))
    }
}

/// A colour's lines in bundles, and those in batches whose blocks do not outgrow a binding.
fn batches<'a>(graph: &Graph, colour: &'a Ragged<u32>, max_blocks: usize) -> Vec<Vec<Bundle<'a>>> {
    // A tile of slots is padded to its largest count of couplings, and may span two bundles.
    let blocks_in = |bundle: &[&[u32]]| {
        let sides = bundle.iter().copied().flatten().map(|&cell| graph.edges[cell as usize].len()).max();
        let slots = bundle.len() * bundle.iter().map(|line| line.len()).max().unwrap_or(0);
        (slots + 2 * TILE) * sides.unwrap_or(0)
    };
    let lines: Vec<_> = colour.iter().collect();
    let (mut rest, mut batches, mut blocks) = (&lines[..], Vec::<Vec<Bundle>>::new(), max_blocks);
    while let Some(first) = rest.first() {
        // Short lines go more abreast, to keep a workgroup's threads busy.
        let mut abreast = (WORKGROUP / first.len().next_power_of_two()).max(MIN_ABREAST).min(rest.len());
        while abreast > MIN_ABREAST && blocks_in(&rest[..abreast]) > max_blocks {
            abreast /= 2;
        }
        let mut bundle = rest[..abreast].to_vec();
        rest = &rest[abreast..];
        bundle.resize(abreast.next_multiple_of(MIN_ABREAST), &[]);
        let needed = blocks_in(&bundle);
        if blocks + needed > max_blocks {
            batches.push(Vec::new());
            blocks = 0;
        }
        blocks += needed;
        batches.last_mut().into_iter().for_each(|batch| batch.push(bundle.clone()));
    }
    batches
}
