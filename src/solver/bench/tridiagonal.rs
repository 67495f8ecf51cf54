//! The speed of the Thomas algorithm and of cyclic reduction on batches of many shapes, to find where one overtakes the
//! other.

use std::time::{Duration, Instant};

use crate::Result;
use crate::backend::{Device, Element, Features, Launch, Values, Widths};
use crate::linear::tridiagonal::{Batch, Layout, Tridiagonal};
use crate::ops::linalg::tridiagonal::Method;
use crate::solver::Options;

const WIDTHS: Widths = Widths::of(Element::F32);
const SIZES: [usize; 2] = [1, 6];
const COUNTS: [usize; 5] = [32, 256, 1024, 4096, 16_384];
const LENGTHS: [usize; 5] = [4, 16, 64, 256, 4096];
/// Larger batches are left out. A GPU keeps the fields of all the rest, which take 6 GB.
const MAX_ROWS: usize = 1 << 20;
/// An idle GPU lowers its clock.
const WARM_UP: Duration = Duration::from_secs(1);
/// A run of this length hides the wait at its end.
const RUN_SECONDS: f64 = 4e-3;
const RUNS: usize = 3;

/// What [`bench_tridiagonal`] measured for one batch of open systems in f32.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct TridiagonalTimes {
    /// The rows of a block.
    pub size: usize,
    /// The systems in the batch.
    pub systems: usize,
    /// The blocks on each system's diagonal.
    pub length: usize,
    /// One factoring by Thomas, and one by cyclic reduction.
    pub factor_s: [f64; 2],
    /// One solve by each.
    pub solve_s: [f64; 2],
}

/// Times both methods on each batch of a fixed grid that the backend can hold.
pub fn bench_tridiagonal(options: &Options) -> Result<Vec<TridiagonalTimes>> {
    let options = Options { features: Features::NONE, profile: false, ..options.clone() };
    let mut batches = Vec::new();
    for size in SIZES {
        let mut device = Device::new(options.backend(WIDTHS)?, WIDTHS);
        let max_rows = MAX_ROWS.min((device.field_limit() / (4 * size * size) as u64) as usize);
        let shapes = COUNTS.into_iter().flat_map(|systems| LENGTHS.map(|length| (systems, length)));
        for (index, (systems, length)) in shapes.filter(|(systems, length)| systems * length <= max_rows).enumerate() {
            // A CPU's device costs nothing to open, so it need not keep the last batch's memory.
            if options.adapter.is_none() {
                device = Device::new(options.backend(WIDTHS)?, WIDTHS);
            }
            let layout = Layout::new(&vec![length; systems]);
            let mut times = TridiagonalTimes { size, systems, length, factor_s: [0.0; 2], solve_s: [0.0; 2] };
            for (column, method) in [Method::Thomas, Method::CyclicReduction].into_iter().enumerate() {
                let (batch, solve) = identities(&mut device, &layout, size, method)?;
                let begun = Instant::now();
                while index == 0 && options.adapter.is_some() && begun.elapsed() < WARM_UP / 2 {
                    seconds(&mut device, &batch.factor)?;
                }
                times.factor_s[column] = seconds(&mut device, &batch.factor)?;
                times.solve_s[column] = seconds(&mut device, &solve)?;
            }
            batches.push(times);
        }
    }
    Ok(batches)
}

/// Identity matrices are their own factors, so launches can be repeated. No kernel skips work for a zero.
fn identities(device: &mut Device, layout: &Layout, size: usize, method: Method) -> Result<(Tridiagonal, Vec<Launch>)> {
    device.sync("setup");
    let batch = Tridiagonal::new(device, Batch { layout, size, element: Element::F32, closed: false, method })?;
    let (rhs, solution) = (batch.vector(device, "rhs")?, batch.vector(device, "solution")?);
    let identity: Vec<f32> = (0..size * size).map(|at| f32::from(at / size == at % size)).collect();
    device.write(batch.systems.diagonal, Values::F32(identity.repeat(rhs.rows)))?;
    device.write(rhs, Values::F32(vec![1.0; rhs.rows * size]))?;
    batch.solve(device, rhs, solution).map(|solve| (batch, solve))
}

/// The time of `work`, from the best of a few runs of many repeats.
fn seconds(device: &mut Device, work: &[Launch]) -> Result<f64> {
    let mut timed = |repeats: usize| {
        let start = Instant::now();
        device.run(&work.repeat(repeats))?;
        device.wait().map(|()| start.elapsed().as_secs_f64() / repeats as f64)
    };
    // The first launch also pays for the uploads.
    timed(1)?;
    (0..RUNS).try_fold(timed(1)?, |best, _| Ok(best.min(timed((RUN_SECONDS / best).ceil() as usize)?)))
}
