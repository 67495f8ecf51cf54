//! The plan for line Gauss-Seidel on one block of one level: its lines on the device, in groups that can be relaxed at once.
//!
//! Lines of one colour do not touch. A colour is cut into bundles, which one workgroup sweeps each, and bundles are
//! batched into groups whose Jacobian blocks fit one binding. A slot is a cell's row in that layout.

use std::sync::Arc;

use crate::Result;
use crate::backend::{Device, Element, TILE, WORKGROUP};
use crate::linear::line_gauss_seidel::{BlockLines, LineGroup};
use crate::linear::tridiagonal::Layout;
use crate::math::{Ragged, Row};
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
    pub lines: BlockLines,
    /// Each cell's slot.
    pub slot_of: Vec<u32>,
    /// The cell in each slot of all groups. A slot of padding has the number of cells.
    pub cell_in: Vec<u32>,
    /// For each cell, which of its edges lead to the previous and the next cell of its line.
    line_edges: Vec<[u32; 2]>,
    /// For each group, the layout of its couplings.
    tilings: Vec<Tiling>,
    /// Those of the groups that are not on the device yet.
    layouts: Vec<Layout>,
}

impl LinePlan {
    /// It needs no device, and has no groups until it is [uploaded](Self::upload). A field may hold `max_blocks` of the
    /// matrix.
    pub fn new(graph: &Arc<Graph>, max_blocks: usize) -> Self {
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
        let lines = BlockLines { groups: Vec::new(), cells, slots: cell_in.len(), ghosts: 0 };
        Self { graph: graph.clone(), lines, slot_of, cell_in, line_edges, tilings: Vec::new(), layouts }
    }

    /// The matrix's blocks have `size` rows. Coarse levels are too many, and too small, to get shaders of their own for
    /// the widths of their tables.
    pub fn upload(&mut self, device: &mut Device, ghosts: usize, size: usize, is_coarse: bool) -> Result<()> {
        self.lines.ghosts = ghosts;
        std::mem::take(&mut self.layouts)
            .into_iter()
            .try_for_each(|layout| self.add_group(device, layout, size, is_coarse))
    }

    /// What a cell is coupled to off its line. A periodic image of one of the block's own cells needs no copy: the
    /// Jacobian rotates its couplings.
    fn off_line(&self, cell: u32) -> impl Iterator<Item = Across> {
        let edges = if (cell as usize) < self.lines.cells { &self.graph.edges[cell as usize] } else { &[][..] };
        let off_line = (0..).zip(edges).filter(move |(k, _)| !self.line_edges[cell as usize].contains(k));
        off_line.map(|(_, edge)| edge.across).filter(move |&it| it != Across::Boundary && it != Across::Cell(cell))
    }

    fn add_group(&mut self, device: &mut Device, layout: Layout, size: usize, is_coarse: bool) -> Result<()> {
        let BlockLines { cells, slots, ghosts, .. } = self.lines;
        let first_slot = self.lines.groups.last().map_or(0, |last| last.slots().end);
        let (own, places) = (&self.cell_in[first_slot..][..layout.rows()], slots + ghosts);
        let place_of = |across| match across {
            Across::Cell(cell) => [self.slot_of[cell as usize]],
            Across::Ghost(ghost) => [slots as u32 + ghost],
            Across::Boundary => [places as u32],
        };
        let tiling = Tiling::new(own.len(), |slot| self.off_line(own[slot]).count());
        let neighbours =
            tiling.lay_out(|slot, list| list.extend(self.off_line(own[slot]).map(place_of)), |_| [places as u32]);
        let coupled = neighbours.iter().filter(|&&[place]| place as usize != places).count();
        let line_sides = own.iter().map(|&cell| self.line_edges.get(cell as usize).copied().unwrap_or([NO_SIDE; 2]));
        let table = tiling.upload(device, "coupling_offsets")?;
        let lines = Lines {
            counts: [own.iter().filter(|&&cell| cell as usize != cells).count(), coupled],
            table: Table { is_uniform: table.is_uniform && !is_coarse, ..table },
            neighbours: device.indices("line_neighbours", neighbours, [places + 1])?,
            couplings: device.zeros("couplings", tiling.entries(), Row::Numbers(size * size), Element::F32)?,
            line_sides: device.indices("line_sides", line_sides.collect(), [NO_SIDE as usize + 1; 2])?,
            cells: device.indices("slot_cells", own.iter().map(|&cell| [cell]).collect(), [cells + 1])?,
        };
        self.lines.groups.push(LineGroup { layout, first_slot, lines });
        self.tilings.push(tiling);
        Ok(())
    }

    /// The blocks in a cell's row of the matrix: the column of each, and its place in `group`, which has the cell.
    pub fn blocks_of(&self, group: usize, cell: u32) -> impl Iterator<Item = (Across, BlockPlace)> {
        let slot = self.slot_of[cell as usize] as usize - self.lines.groups[group].first_slot;
        let on_line =
            self.line_edges[cell as usize].into_iter().zip([BlockPlace::lower(slot), BlockPlace::upper(slot)]);
        let on_line = on_line
            .filter_map(move |(k, place)| Some((self.graph.edges[cell as usize].get(k as usize)?.across, place)));
        let coupling = move |(k, across)| (across, BlockPlace::coupling(self.tilings[group].entry(slot, k)));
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
