//! Multicolour line Gauss-Seidel relaxation on a block-sparse matrix. It is the smoother on each level of multigrid.
//!
//! The cells are split into lines, most of which run across the thin cells of a boundary layer, where the coupling is
//! stiffest. A cell that is on no such line is a line by itself, so there the method is point-implicit. Lines are
//! coloured so that those of one colour can be solved in parallel. A sweep takes the colours in turn, and solves each
//! line's block tridiagonal system by the Thomas algorithm, with the latest values off the line:
//!
//! ```text
//! lower x_(k-1) + diagonal x_k + upper x_(k+1) = b_k - Σ coupling x_neighbour
//! ```
//!
//! Ghosts are exchanged between sweeps, so between blocks of the mesh the method is block Jacobi. Ranks exchange theirs
//! less often. Vectors and pivots are in f32, and the other blocks are read in f16.
//!
//! x is kept by slot, which is a cell's place in the lines. The owner fills in each of the
//! [`matrices`](LineGaussSeidel::matrices) and runs its [`factor`](LineGaussSeidel::factor), and can then
//! [`sweep`](LineGaussSeidel::sweep) any number of times.

use super::tridiagonal::{Batch, Layout, Tridiagonal};
use crate::Result;
use crate::backend::{Device, Element, Field, Launch};
use crate::math::Row;
use crate::ops::linalg::blocks_f16::BlocksF16;
use crate::ops::linalg::line_pack::LinePack;
use crate::ops::linalg::line_sweep::LineSweep;
use crate::ops::linalg::lines::Lines;
use crate::ops::linalg::tridiagonal::{Method, Systems};

/// How many sweeps one exchange between ranks serves. Two cost next to no Krylov iterations, and four up to a seventh more.
const SWEEPS_PER_EXCHANGE: usize = 2;

/// Some lines of one colour, which can be solved at once.
pub struct LineGroup {
    pub layout: Layout,
    /// Where its slots start among those of its mesh block.
    pub first_slot: usize,
    pub lines: Lines,
}

/// The lines of one block of the mesh. A vector that is kept by slot has the slots of all groups, and then the ghosts.
pub struct BlockLines {
    pub groups: Vec<LineGroup>,
    pub cells: usize,
    pub slots: usize,
    pub ghosts: usize,
}

/// The launches that fill the ghosts of one copy of x.
pub struct SweepExchange {
    /// It fills those of the other copy too, so that it can serve several sweeps.
    pub between_ranks: Vec<Launch>,
    pub within_rank: Vec<Launch>,
}

/// A [`LineGroup`] with its matrix.
struct Group {
    factors: Tridiagonal,
    pack: Option<Launch>,
    /// Its kernel, from which that of each sweep is derived.
    sweep: LineSweep,
}

pub struct LineGaussSeidel {
    /// For each block of the mesh.
    groups: Vec<Vec<Group>>,
    /// For each block: b, by cell.
    pub vectors: Vec<Field>,
    /// Two copies of x, which sweeps write alternately, and the launches that fill the ghosts of each.
    relaxed: [Vec<Field>; 2],
    exchanges: [SweepExchange; 2],
}

impl LineGaussSeidel {
    /// The matrix's blocks have `size` rows. If the groups `take_turns`, they share the fields of those off the diagonal,
    /// which a sweep reads only in f16. `exchange` gets the copy of x whose ghosts are wanted, and the other.
    pub fn new(
        device: &mut Device,
        blocks: &[BlockLines],
        size: usize,
        take_turns: bool,
        exchange: impl Fn(&mut Device, [&[Field]; 2]) -> Result<SweepExchange>,
    ) -> Result<Self> {
        let (mut groups, mut vectors, mut relaxed) = (Vec::new(), Vec::new(), [Vec::new(), Vec::new()]);
        let rows = blocks.iter().flat_map(|it| &it.groups).map(|group| group.layout.rows()).fold(0, usize::max);
        let off_diagonals = |device: &mut Device, rows| -> Result<_> {
            Ok([device.blocks("lower", rows, size)?, device.blocks("upper", rows, size)?])
        };
        let shared = take_turns.then(|| off_diagonals(device, rows)).transpose()?;
        for (block, plan) in blocks.iter().enumerate() {
            vectors.push(device.zeros("line_vector", plan.cells, Row::Numbers(size), Element::F32)?.untiled());
            for fields in &mut relaxed {
                let rows = plan.slots + plan.ghosts;
                fields.push(device.zeros("relaxed", rows, Row::Numbers(size), Element::F32)?.untiled());
            }
            groups.push(Vec::new());
            for &LineGroup { ref layout, first_slot, lines } in &plan.groups {
                let batch = Batch { layout, size, element: Element::F32, closed: false, method: Method::Thomas };
                let [lower, upper] = shared.map_or_else(|| off_diagonals(device, layout.rows()), Ok)?;
                let diagonal = device.blocks("diagonal", layout.rows(), size)?;
                let factors = Tridiagonal::in_fields(device, batch, [lower, diagonal, upper])?;
                let systems = factors.systems;
                let mut in_f16 = |name, like: Field| {
                    device.zeros(name, like.rows, Row::Numbers((size * size).next_multiple_of(2)), Element::F16)
                };
                let blocks_f16 = BlocksF16 {
                    lower: in_f16("lower_f16", lines.cells)?,
                    upper: in_f16("upper_f16", lines.cells)?,
                    couplings: in_f16("couplings_f16", lines.neighbours)?,
                };
                let pack = device.prepare(LinePack { lines, systems, blocks_f16 })?;
                let (vector, rhs, relaxed) = (None, factors.vector(device, "line_rhs")?, relaxed[0][block]);
                let sweep = LineSweep {
                    lines,
                    systems,
                    blocks_f16,
                    vector,
                    previous: None,
                    rhs,
                    relaxed,
                    first_slot,
                    relaxation: 1.0,
                };
                groups[block].push(Group { factors, pack, sweep });
            }
        }
        let exchanges = [exchange(device, [&relaxed[0], &relaxed[1]])?, exchange(device, [&relaxed[1], &relaxed[0]])?];
        Ok(Self { groups, vectors, relaxed, exchanges })
    }

    /// For each group of a block: its lines with their couplings, and their tridiagonal systems.
    pub fn matrices(&self, block: usize) -> Vec<(Lines, Systems)> {
        self.groups[block].iter().map(|group| (group.sweep.lines, group.sweep.systems)).collect()
    }

    /// Factors a group's lines by the Thomas algorithm, and packs what a sweep reads into f16.
    pub fn factor(&self, block: usize, group: usize) -> impl Iterator<Item = Launch> {
        let Group { factors, pack, .. } = &self.groups[block][group];
        factors.factor.iter().chain(pack).copied()
    }

    /// For each block: x, as some sweeps leave it.
    pub fn answers(&self) -> &[Field] {
        &self.relaxed[0]
    }

    /// For each block: where so many sweeps find their first x.
    pub fn guesses(&self, sweeps: usize) -> &[Field] {
        &self.relaxed[sweeps % 2]
    }

    /// The launches of a sweep for each of `relaxations`, which is the fraction of its change that x takes. They start
    /// from the [`guesses`](Self::guesses), or else from zero.
    pub fn sweep(&self, device: &mut Device, relaxations: &[f64], has_guess: bool) -> Result<Vec<Launch>> {
        let mut launches = Vec::new();
        for (index, &relaxation) in relaxations.iter().enumerate() {
            let (from, has_previous) = ((relaxations.len() - index) % 2, has_guess || index > 0);
            if has_previous {
                let SweepExchange { between_ranks, within_rank } = &self.exchanges[from];
                let is_due = (index - usize::from(!has_guess)).is_multiple_of(SWEEPS_PER_EXCHANGE);
                launches.extend(between_ranks.iter().filter(|_| is_due).chain(within_rank));
            }
            for (block, groups) in self.groups.iter().enumerate() {
                launches.extend(device.prepare_each(groups.len(), |group| LineSweep {
                    vector: (index == 0).then_some(self.vectors[block]),
                    previous: has_previous.then_some(self.relaxed[from][block]),
                    relaxed: self.relaxed[1 - from][block],
                    relaxation,
                    ..groups[group].sweep
                })?);
            }
        }
        Ok(launches)
    }

    /// The block and the row of a cell whose pivot could not be inverted in the last `factor`. It needs a sync point.
    pub fn singular_cell(&self, device: &mut Device, blocks: &[BlockLines]) -> Result<Option<[usize; 2]>> {
        for (block, (plan, groups)) in blocks.iter().zip(&self.groups).enumerate() {
            for (planned, group) in plan.groups.iter().zip(groups) {
                if let Some((line, k)) = group.factors.zero_pivot(device)? {
                    let slot = planned.layout.row(line, k);
                    return Ok(Some([
                        block,
                        device.read_rows::<f64>(planned.lines.cells, slot..slot + 1)?[0] as usize,
                    ]));
                }
            }
        }
        Ok(None)
    }
}
