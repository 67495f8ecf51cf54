//! Linear agglomeration multigrid on a block-sparse matrix, with line Gauss-Seidel as its smoother.
//!
//! A sweep carries an error only a few cells, so sweeps alone would need ever more as the mesh grows, or as diffusion and
//! pressure come to rule the flow. Each coarser level joins a few cells of the one before into an aggregate, and corrects
//! them all by one amount. The matrix's rows must be conservation laws with no weights, so that they can be summed.
//!
//! The cycle is a sawtooth, V(0, n): the right side is restricted down to the coarsest level, and on the way back each
//! level sweeps from the prolonged answer of the one below. With no sweeps on the way down, no residual is ever formed.

use super::line_gauss_seidel::{BlockLines, LineGaussSeidel, SweepExchange};
use crate::Result;
use crate::backend::{Device, Field, Launch};
use crate::ops::linalg::multigrid::galerkin::Galerkin;
use crate::ops::linalg::multigrid::restrict::Restrict;
use crate::ops::rearrange::Rearrange;
use crate::ops::tables::Lists;

/// The under-relaxation of a sweep that is to smooth. Undamped, it would only shift the steps that prolongation leaves
/// downstream, and the cycle would do worse than sweeps alone.
pub const SMOOTHING: f64 = 0.8;
/// The sweeps on each coarse level.
const COARSE_SWEEPS: [f64; 4] = [SMOOTHING; 4];

/// Each list has an entry for each block of the mesh.
pub struct Level {
    pub lines: Vec<BlockLines>,
    /// The coarsest level has none.
    pub coarsenings: Vec<Coarsening>,
}

/// How one block's cells make up the aggregates of the next level.
pub struct Coarsening {
    /// As [`Restrict`] has them.
    pub children: Lists,
    /// For each fine slot, its aggregate's slot. A slot of padding has one past the last.
    pub parents: Field,
    /// For each fine group and each coarse group that it adds to: their numbers, and what [`Galerkin`] needs.
    pub terms: Vec<([usize; 2], Lists, bool)>,
}

pub struct Multigrid {
    /// For each level. The first has the matrix and the vectors of the system.
    pub smoothers: Vec<LineGaussSeidel>,
    /// Forms the coarse matrices from the first, and then factors them all.
    pub factor: Vec<Launch>,
}

impl Multigrid {
    /// The matrix's blocks have `size` rows. `exchange` is as for [`LineGaussSeidel::new`], and gets the level too.
    pub fn new(
        device: &mut Device,
        levels: &[Level],
        size: usize,
        exchange: impl Fn(&mut Device, usize, [&[Field]; 2]) -> Result<SweepExchange>,
    ) -> Result<Self> {
        let (mut smoothers, mut factor) = (Vec::new(), Vec::new());
        for (index, level) in levels.iter().enumerate() {
            let exchange = |device: &mut Device, copies: [&[Field]; 2]| exchange(device, index, copies);
            smoothers.push(LineGaussSeidel::new(device, &level.lines, size, exchange)?);
        }
        for (level, [fine, coarse]) in levels.iter().zip(smoothers.array_windows()) {
            for (block, coarsening) in level.coarsenings.iter().enumerate() {
                let (fine, coarse) = (fine.matrices(block), coarse.matrices(block));
                for &([source, target], terms, clears) in &coarsening.terms {
                    factor.extend(device.prepare(Galerkin {
                        fine: fine[source],
                        coarse: coarse[target],
                        terms,
                        clears,
                    })?);
                }
            }
        }
        factor.extend(smoothers.iter().flat_map(|smoother| &smoother.factor));
        Ok(Self { smoothers, factor })
    }

    /// The launches of a cycle, which ends with these sweeps on the first level.
    pub fn cycle(&self, device: &mut Device, levels: &[Level], sweeps: &[f64]) -> Result<Vec<Launch>> {
        let sweeps_on = |level: usize| if level == 0 { sweeps } else { &COARSE_SWEEPS };
        let coarsest = levels.len() - 1;
        let (mut down, mut up) = (Vec::new(), self.smoothers[coarsest].sweep(device, sweeps_on(coarsest), false)?);
        for (level, [fine, coarse]) in self.smoothers.array_windows().enumerate().rev() {
            let (coarsenings, sweeps) = (&levels[level].coarsenings, sweeps_on(level));
            let restrict = |b: usize| Restrict {
                children: coarsenings[b].children,
                fine: fine.vectors[b],
                coarse: coarse.vectors[b],
            };
            down.splice(..0, device.prepare_each(coarsenings.len(), restrict)?);
            let guesses = fine.guesses(sweeps.len());
            let prolong =
                |b: usize| Rearrange { source: coarse.answers()[b], picks: coarsenings[b].parents, copies: guesses[b] };
            up.extend(device.prepare_each(coarsenings.len(), prolong)?);
            up.extend(fine.sweep(device, sweeps, true)?);
        }
        Ok([down, up].concat())
    }
}
