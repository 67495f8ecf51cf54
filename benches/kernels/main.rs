//! Times the single kernels on a caller's arrays against the same kernels inside the solver.
//!
//! `cargo bench --bench kernels -- DEVICE WORK` prints a table. The device is `cpu`, `gpu` or part of an adapter's name.
//! The work is `tridiagonal`, `sums`, or a stage in a box such as `hex 200` or `tet 110`.

mod reduction;
mod stage;
mod tridiagonal;

use std::time::{Duration, Instant};

use faceflux::backend::{Adapter, Profile};
use faceflux::kernels::{Context, Number};
use faceflux::mesh::BoxShape;
use faceflux::solver::Options;
use faceflux::{InputError, Result};

/// Long enough to hide the start, and the wait at the end.
const RUN: Duration = Duration::from_millis(100);
const RUNS: usize = 7;

/// Of one turn, by the host's clock.
fn median_ms<R: Number>(context: &Context<R>, mut turn: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut run = |turns: u32| {
        let start = Instant::now();
        (0..turns).try_for_each(|_| turn())?;
        context.wait().map(|()| start.elapsed() / turns)
    };
    // Finding the length of a run warms the device up.
    let mut turns = 1;
    run(turns)?;
    while run(turns)? * turns < RUN {
        turns *= 2;
    }
    let mut times = (0..RUNS).map(|_| run(turns)).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times[RUNS / 2].as_secs_f64() * 1e3)
}

/// By the device's clock: of the kernels with these `names`, for each launch of the kernel `unit`.
fn kernels_ms(profile: &Profile, names: &[&str], unit: &str) -> f64 {
    let named = |name| profile.kernels.iter().filter(move |kernel| kernel.name == name);
    let seconds: f64 = names.iter().flat_map(|&name| named(name)).map(|it| it.seconds.unwrap_or(f64::NAN)).sum();
    1e3 * seconds / named(unit).map(|kernel| kernel.launches).sum::<u64>() as f64
}

/// Timing each launch slows a GPU, so times by the host's clock come from runs without.
fn profiled(options: &Options) -> Options {
    let mut options = options.clone();
    options.profile = true;
    options
}

fn print_row(precision: &str, work: &str, [solver, arrays]: [f64; 2]) {
    println!("| {precision} | {work} | {solver:.3} | {arrays:.3} | {:.0}% |", 100.0 * solver / arrays);
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let usage = || {
        InputError::new("give a device, and then `tridiagonal`, `sums`, or `tet` or `hex` and the cubes along a side")
    };
    let (device, work) = arguments.split_first().ok_or_else(usage)?;
    let adapter = (device != "cpu").then(|| Adapter::find(Some(&device[..]).filter(|&name| name != "gpu")));
    let options = Options::on(adapter.transpose()?);

    println!("On {}:", options.adapter.as_ref().map_or("the CPU", |it| &it.name));
    println!("| Precision | Work | Solver, ms | Arrays, ms | Speed |\n|---|---|---|---|---|");
    let (shape, name, cubes) = match work {
        [name] if name == "tridiagonal" => return tridiagonal::compare(&options),
        [name] if name == "sums" => return reduction::compare(&options),
        [name, cubes] if name == "tet" => (BoxShape::Tet, name, cubes),
        [name, cubes] if name == "hex" => (BoxShape::Hex, name, cubes),
        _ => return Err(usage().into()),
    };
    stage::compare(shape, name, cubes.parse().map_err(|_| usage())?, &options)
}
