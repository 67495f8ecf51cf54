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
use crate::ops::linalg::lines::Lines;
use crate::ops::linalg::multigrid::galerkin::Galerkin;
use crate::ops::linalg::multigrid::restrict::Restrict;
use crate::ops::linalg::tridiagonal::Systems;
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
    /// They are in ascending order.
    pub terms: Vec<([usize; 2], Lists)>,
}

pub struct Multigrid {
    /// For each level. The first has the matrix and the vectors of the system.
    pub smoothers: Vec<LineGaussSeidel>,
    /// For each level, block and group: the launches that add its matrix to the next level's, and then factor it.
    factors: Vec<Vec<Vec<Vec<Launch>>>>,
}

impl Multigrid {
    /// The matrix's blocks have `size` rows. `exchange` is as for [`LineGaussSeidel::new`], and gets the level too.
    pub fn new(
        device: &mut Device,
        levels: &[Level],
        size: usize,
        exchange: impl Fn(&mut Device, usize, [&[Field]; 2]) -> Result<SweepExchange>,
    ) -> Result<Self> {
        let (mut smoothers, mut factors) = (Vec::new(), Vec::new());
        for (index, level) in levels.iter().enumerate() {
            let exchange = |device: &mut Device, copies: [&[Field]; 2]| exchange(device, index, copies);
            smoothers.push(LineGaussSeidel::new(device, &level.lines, size, index == 0, exchange)?);
        }
        for (index, (level, fine)) in levels.iter().zip(&smoothers).enumerate() {
            let mut of_level: Vec<_> = level.lines.iter().map(|it| vec![Vec::new(); it.groups.len()]).collect();
            for (block, Coarsening { terms: all, .. }) in level.coarsenings.iter().enumerate() {
                let (fine, coarse) = (fine.matrices(block), smoothers[index + 1].matrices(block));
                for (place, &([source, target], terms)) in all.iter().enumerate() {
                    let clears = all[..place].iter().all(|&([_, earlier], _)| earlier != target);
                    let galerkin = Galerkin { fine: fine[source], coarse: coarse[target], terms, clears };
                    of_level[block][source].extend(device.prepare(galerkin)?);
                }
            }
            for (block, groups) in of_level.iter_mut().enumerate() {
                groups.iter_mut().enumerate().for_each(|(group, it)| it.extend(fine.factor(block, group)));
            }
            factors.push(of_level);
        }
        Ok(Self { smoothers, factors })
    }

    /// The launches that form and factor the matrices of all levels. `assemble` gives the one that fills in a group of
    /// the first, from its block. Those groups take turns in the same fields, which saves a fifth of a run's memory.
    pub fn factorisation(
        &self,
        mut assemble: impl FnMut(usize, Lines, Systems) -> Result<Option<Launch>>,
    ) -> Result<Vec<Launch>> {
        let mut launches = Vec::new();
        for (block, factors) in self.factors[0].iter().enumerate() {
            for ((lines, systems), factor) in self.smoothers[0].matrices(block).into_iter().zip(factors) {
                launches.extend(assemble(block, lines, systems)?.iter().chain(factor));
            }
        }
        launches.extend(self.factors[1..].iter().flatten().flatten().flatten());
        Ok(launches)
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
