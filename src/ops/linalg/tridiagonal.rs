//! The kernels that factor and solve a batch of block tridiagonal systems, by the Thomas algorithm or cyclic reduction.
//!
//! A bundle is a few systems whose rows are interleaved in memory. On the CPU, each bundle goes to its method as one
//! task, with the block size as a constant.

use rayon::prelude::*;

use super::bundle::{Factoring, Solving};
use super::dense::{Block, with_block_size};
use super::{cyclic_reduction, thomas};
use crate::backend::cpu::{Float, Store};
use crate::backend::{Access, Description, Element, Field, Kernel};

/// How a batch of tridiagonal systems is solved. `docs/tridiagonal.md` tells where each is faster.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// A thread for each system, which suits many short ones.
    Thomas,
    /// A workgroup for each system, which suits few long ones on a GPU.
    CyclicReduction,
}

/// The matrices of a batch, which factoring overwrites.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Systems {
    pub method: Method,
    /// The rows, and the columns, of a block.
    pub size: usize,
    /// Whether the last row of each system neighbours its first.
    pub closed: bool,
    /// The first row and the first system of each bundle, and then the totals. A bundle holds its systems' first rows,
    /// then their second ones, and so on.
    pub bundles: Field,
    /// For each system, its first row and the distance between its rows.
    pub places: Field,
    pub lengths: Field,
    pub lower: Field,
    pub diagonal: Field,
    pub upper: Field,
    /// Blocks of the factors that have no place in the matrix. Those that the method does not need have no rows.
    pub fill: [Field; 2],
}

impl Systems {
    fn describe(&self, names: [&'static str; 2], source: &'static str, access: Access) -> Description {
        let [thomas, cyclic_reduction] = names;
        let (count, size) = (self.lengths.rows, self.size);
        let described = match self.method {
            Method::Thomas => Description::new(thomas, count, source),
            Method::CyclicReduction => Description::cooperative(cyclic_reduction, count, source)
                .with_source(wgsl!("ops/linalg/cyclic_reduction/levels"))
                .dense("onto_previous", self.fill[1], access, "Block", size),
        };
        described
            .dense_blocks(size, self.diagonal.element)
            .constant("CLOSED", self.closed)
            .reads("places", self.places)
            .reads("lengths", self.lengths)
            .dense("lower", self.lower, access, "Block", size)
            .dense("diagonal", self.diagonal, access, "Block", size)
            .dense("upper", self.upper, access, "Block", size)
            .dense(
                if self.method == Method::Thomas { "spikes" } else { "onto_next" },
                self.fill[0],
                access,
                "Block",
                size,
            )
    }
}

/// Overwrites a batch's matrices with their factors.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TridiagonalFactor {
    pub systems: Systems,
    /// For each system, 1 more than the row of its first zero pivot, or else 0.
    pub zero_pivots: Field,
    /// One word that any zero pivot sets and only the host clears, so that it seldom has to fetch the rest.
    pub alarm: Field,
}

impl Kernel for TridiagonalFactor {
    fn describe(&self) -> Description {
        let source = match self.systems.method {
            Method::Thomas => wgsl!("ops/linalg/thomas/factor"),
            Method::CyclicReduction => wgsl!("ops/linalg/cyclic_reduction/factor"),
        };
        (self.systems.describe(["thomas_factor", "cyclic_reduction_factor"], source, Access::Update))
            .touches(&["lower", "upper"], self.systems.diagonal.rows)
            .writes("zero_pivots", self.zero_pivots)
            .binds("alarm", self.alarm, Access::Atomic)
    }

    /// A batch has its own precision, whatever that of the run.
    fn run<R: Float, N: Float>(&self, store: &Store) {
        with_block_size!(self.systems.size, 1.., SIZE => match self.systems.diagonal.element {
            Element::F32 => factor::<f32, SIZE>(self, store),
            _ => factor::<f64, SIZE>(self, store),
        });
    }
}

/// Solves a batch that has been factored.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TridiagonalSolve {
    pub systems: Systems,
    /// The right side, which cyclic reduction overwrites.
    pub rhs: Field,
    pub solution: Field,
}

impl Kernel for TridiagonalSolve {
    fn describe(&self) -> Description {
        let (source, access) = match self.systems.method {
            Method::Thomas => (wgsl!("ops/linalg/thomas/solve"), Access::Read),
            Method::CyclicReduction => (wgsl!("ops/linalg/cyclic_reduction/solve"), Access::Update),
        };
        let open_ends = if self.systems.closed { 0 } else { self.systems.lengths.rows };
        (self.systems.describe(["thomas_solve", "cyclic_reduction_solve"], source, Access::Read))
            .dense("rhs", self.rhs, access, "Column", self.systems.size)
            .dense("solution", self.solution, Access::Write, "Column", self.systems.size)
            .touches(&["lower", "upper"], self.rhs.rows.saturating_sub(open_ends))
    }

    /// A batch has its own precision, whatever that of the run.
    fn run<R: Float, N: Float>(&self, store: &Store) {
        with_block_size!(self.systems.size, 1.., SIZE => match self.systems.diagonal.element {
            Element::F32 => solve::<f32, SIZE>(self, store),
            _ => solve::<f64, SIZE>(self, store),
        });
    }
}

fn factor<T: Float, const SIZE: usize>(kernel: &TridiagonalFactor, store: &Store) {
    let Systems { method, closed, bundles, lengths, lower, diagonal, upper, fill, .. } = kernel.systems;
    let (bundles, lengths) = (&*store.read::<[u32; 2]>(bundles), &*store.read::<u32>(lengths));
    let fields = [lower, diagonal, upper, fill[0], fill[1], kernel.zero_pivots];
    let per_bundle = |bundle, [lower, diagonal, upper, first, second, zero_pivots]: [&mut [u8]; 6]| {
        let [lower, diagonal, upper, first, second] = [lower, diagonal, upper, first, second].map(rows_of);
        let zero_pivots = rows_of(zero_pivots);
        zero_pivots.fill(0);
        let lengths = lengths_in(lengths, &bundles[bundle..]);
        let bundle =
            Factoring::<T, SIZE> { closed, lengths, lower, diagonal, upper, fill: [first, second], zero_pivots };
        match method {
            Method::Thomas => thomas::factor(bundle),
            Method::CyclicReduction => cyclic_reduction::factor(bundle),
        }
    };
    let start = |field, bundle: usize| bundles[bundle][usize::from(field == kernel.zero_pivots)] as usize;
    each_bundle(store, bundles.len() - 1, fields, &start, &per_bundle);
    if store.read::<u32>(kernel.zero_pivots).iter().any(|&row| row > 0) {
        store.write::<u32>(kernel.alarm)[0] = 1;
    }
}

fn solve<T: Float, const SIZE: usize>(kernel: &TridiagonalSolve, store: &Store) {
    let Systems { method, closed, bundles, lengths, lower, diagonal, upper, fill, .. } = kernel.systems;
    let (bundles, lengths) = (&*store.read::<[u32; 2]>(bundles), &*store.read::<u32>(lengths));
    let blocks = [lower, diagonal, upper, fill[0], fill[1]].map(|field| store.read::<Block<T, SIZE>>(field));
    let blocks = blocks.each_ref().map(|blocks| &**blocks);
    let per_bundle = |bundle: usize, columns: [&mut [u8]; 2]| {
        let rows = bundles[bundle][0] as usize..bundles[bundle + 1][0] as usize;
        let [lower, diagonal, upper, fill @ ..] = blocks.map(|blocks| blocks.get(rows.clone()).unwrap_or_default());
        let [rhs, solution] = columns.map(rows_of);
        let bundle = Solving {
            closed,
            lengths: lengths_in(lengths, &bundles[bundle..]),
            lower,
            diagonal,
            upper,
            fill,
            rhs,
            solution,
        };
        match method {
            Method::Thomas => thomas::solve(bundle),
            Method::CyclicReduction => cyclic_reduction::solve(bundle),
        }
    };
    let start = |_, bundle: usize| bundles[bundle][0] as usize;
    each_bundle(store, bundles.len() - 1, [kernel.rhs, kernel.solution], &start, &per_bundle);
}

/// The lengths of the systems in the first of `bundles`.
fn lengths_in<'a>(lengths: &'a [u32], bundles: &[[u32; 2]]) -> &'a [u32] {
    &lengths[bundles[0][1] as usize..bundles[1][1] as usize]
}

fn rows_of<T: bytemuck::Pod>(bytes: &mut [u8]) -> &mut [T] {
    bytemuck::cast_slice_mut(bytes)
}

type Work<'a, const FIELDS: usize> = &'a (dyn Fn(usize, [&mut [u8]; FIELDS]) + Sync);

/// Lends out each bundle's rows of some fields, in parallel. They go as bytes, so that this is compiled only twice.
fn each_bundle<const FIELDS: usize>(
    store: &Store,
    bundles: usize,
    fields: [Field; FIELDS],
    start: &dyn Fn(Field, usize) -> usize,
    work: Work<FIELDS>,
) {
    let mut bytes = fields.map(|field| (field, field.row_bytes() as usize, store.write::<u8>(field)));
    let mut rests =
        bytes.each_mut().map(|(field, width, bytes)| (*field, *width, &mut bytes[start(*field, 0) * *width..]));
    let mut pieces = Vec::with_capacity(bundles);
    for bundle in 0..bundles {
        pieces.push(rests.each_mut().map(|(field, width, rest)| {
            let wanted = (start(*field, bundle + 1) - start(*field, bundle)) * *width;
            rest.split_off_mut(..wanted.min(rest.len())).unwrap_or_default()
        }));
    }
    pieces.into_par_iter().enumerate().for_each(|(bundle, pieces)| work(bundle, pieces));
}
