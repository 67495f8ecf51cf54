//! The speed of one explicit stage, on a Taylor-Green vortex at Mach 0.4 in a periodic unit box.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::domain::Site;
use super::options::Scheme;
use super::runge_kutta::{constant_clock, forward_euler};
use super::{Options, Problem, System, ensure_host_room};
use crate::backend::kernels::CopyRows;
use crate::backend::{Device, Launch, Profile, Row};
use crate::case::{Case, March, Step};
use crate::physics::gas::Primitive;
use crate::{InputError, Result};

const STAGES: usize = 21;
/// A copy is so short that it takes this many to hide the wait at the end of a run.
const COPIES: usize = 4;
/// An idle GPU lowers its clock.
const WARM_UP: Duration = Duration::from_secs(1);
const REPEATS: usize = 7;
/// After this, a slow backend makes do with fewer repeats.
const PATIENCE: Duration = Duration::from_secs(5);

/// What [`bench()`] measured.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Bench {
    /// The cells of the box.
    pub cells: usize,
    /// What `numerics.precision` came to.
    pub precision: &'static str,
    /// What `numerics.scatter` came to.
    pub scatter: &'static str,
    /// By the host's clock: the median of up to seven runs of 21 stages.
    pub cell_stages_per_s: f64,
    /// The same, as the time of one stage.
    pub stage_ms: f64,
    /// The root mean square of the change in density over 21 stages.
    pub density_change: f64,
    /// Bytes read and written by a plain copy on the same backend.
    pub copy_gb_per_s: f64,
    /// Of the fields that a stage uses.
    pub device_bytes_per_cell: f64,
    /// Every launch and transfer.
    #[serde(skip)]
    pub profile: Profile,
}

/// Times forward Euler stages on a box of `cubes`³ cubes of a shape such as `tet`. `settings` change the case.
pub fn bench(shape: &str, cubes: usize, settings: &[String], options: &Options) -> Result<Bench> {
    let spacing = 1.0 / cubes as f64;
    let pressure = "(1 / 1.4 + 0.01 * (cos(4 * pi * x) + cos(4 * pi * y)) * (cos(4 * pi * z) + 2))";
    let text = format!(
        r#"
        mesh.box = {{ shape = "{shape}", cubes = [{cubes}, {cubes}, {cubes}], size = [1, 1, 1] }}
        periodic = [{{ pair = ["xmin", "xmax"] }}, {{ pair = ["ymin", "ymax"] }}, {{ pair = ["zmin", "zmax"] }}]
        numerics = {{ gradient = "least_squares", limiter = "venkatakrishnan", limiter_threshold = {:e} }}
        unsteady = {{ end_time = 1, dt = {:e} }}
        [initial]
        density = "1.4 * {pressure}"
        pressure = "{pressure}"
        velocity = [
            "0.4 * sin(2 * pi * x) * cos(2 * pi * y) * cos(2 * pi * z)",
            "-0.4 * cos(2 * pi * x) * sin(2 * pi * y) * cos(2 * pi * z)",
            0,
        ]"#,
        spacing.powf(1.5),
        0.02 * spacing,
    );
    let problem = Arc::new(Problem::new(Case::parse(&text, settings)?)?);
    let March::Unsteady { step: Step::Fixed(dt), .. } = problem.case.march else {
        return Err(InputError::new("the benchmark takes steps of a fixed `unsteady.dt`").into());
    };
    let scheme = Scheme::new(&problem, options)?;
    ensure_host_room(&problem, options.adapter.is_none().into())?;
    let System { device, domain, residual, .. } =
        &mut System::new(options.backend(scheme.widths())?, problem.clone(), scheme)?;
    let clock = constant_clock(device, dt / problem.scales.time())?;
    let mut stage = residual.launches.clone();
    for block in 0..domain.parts.len() {
        stage.extend(device.prepare(forward_euler(domain, residual, block, clock))?);
    }
    let cells = problem.mesh.cells();
    let device_bytes_per_cell = device.allocated_bytes() as f64 / cells as f64;

    // Every run starts from the same state, which a copy on the device restores.
    let initial = problem.initial_flow()?;
    let kept = domain.fields(device, "initial", Site::CellsAndGhosts, Row::Primitive, device.widths.real)?;
    domain.write_cells(device, &kept, |cell| problem.scales.scaled(initial[cell]))?;
    let mut restore = Vec::new();
    for (&kept, &state) in kept.iter().zip(&residual.states) {
        restore.extend(device.prepare(CopyRows::plain(kept, state, 0))?);
    }
    let copied: u64 = kept.iter().map(|field| 2 * field.rows as u64 * field.row_bytes()).sum();

    let copy_seconds = median_seconds(device, &[], &restore.repeat(COPIES))? / COPIES as f64;
    let stage_seconds = median_seconds(device, &restore, &stage)?;
    device.sync("result");
    if device.read_rows::<f64>(residual.faults, 0..residual.faults.rows)?.iter().any(|&word| word != 0.0) {
        return Err(InputError::new("the benchmark's flow blew up with these settings").into());
    }
    let last: Vec<Primitive> = domain.read_cells(device, &residual.states)?;
    let change = |(last, initial): (&Primitive, &Primitive)| last.density * problem.scales.density - initial.density;
    let squares: f64 = last.iter().zip(&initial).map(change).map(|change| change * change).sum();
    Ok(Bench {
        cells,
        precision: scheme.precision.name(),
        scatter: if scheme.atomic { "atomic" } else { "gather" },
        cell_stages_per_s: cells as f64 / stage_seconds,
        stage_ms: stage_seconds * 1e3,
        density_change: (squares / cells as f64).sqrt(),
        copy_gb_per_s: copied as f64 / copy_seconds / 1e9,
        device_bytes_per_cell,
        profile: device.profile(),
    })
}

/// The time of `work`, from runs of [`STAGES`] repeats that each follow an untimed `reset`.
pub(crate) fn median_seconds(device: &mut Device, reset: &[Launch], work: &[Launch]) -> Result<f64> {
    let (work, begun) = (work.repeat(STAGES), Instant::now());
    let mut seconds = Vec::new();
    while seconds.is_empty() || (seconds.len() < REPEATS && begun.elapsed() < PATIENCE) {
        let warm = begun.elapsed() >= WARM_UP;
        device.run(reset)?;
        device.wait()?;
        let start = Instant::now();
        device.run(&work)?;
        device.wait()?;
        seconds.extend(warm.then(|| start.elapsed().as_secs_f64() / STAGES as f64));
    }
    seconds.sort_by(f64::total_cmp);
    Ok(seconds[seconds.len() / 2])
}
