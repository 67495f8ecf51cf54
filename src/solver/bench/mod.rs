//! The speed of one explicit stage, on a Taylor-Green vortex at Mach 0.4 in a periodic unit box or on any mesh.

pub mod tridiagonal;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::explicit::stages::{Stages, forward_euler};
use super::footprint::{Footprint, ensure_room_for_box};
use super::system::System;
use super::{Options, Problem};
use crate::backend::{Device, Launch, Profile};
use crate::case::{Case, March, Step};
use crate::discretization::domain::Site;
use crate::discretization::part::Order;
use crate::math::Row;
use crate::mesh::Mesh;
use crate::ops::copy_rows::CopyRows;
use crate::ops::rows::Clock;
use crate::physics::gas::Primitive;
use crate::{InputError, Ranks, Result};

const STAGES: usize = 21;
/// A copy is so short that it takes this many to hide the wait at the end of a run.
const COPIES: usize = 4;
/// An idle GPU lowers its clock.
const WARM_UP: Duration = Duration::from_secs(1);
const REPEATS: usize = 7;
/// After this, a slow backend makes do with fewer repeats.
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// What [`bench()`] measured.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Bench {
    /// The cells of the mesh.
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
    /// In a loopback: the bytes of the state's halo, and their rate from the kernel that packs them to the one that unpacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub halo_bytes: Option<usize>,
    /// See [`halo_bytes`](Self::halo_bytes).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub halo_gb_per_s: Option<f64>,
    /// Every launch and transfer.
    #[serde(skip)]
    pub profile: Profile,
}

/// Times forward Euler stages on a box of `cubes`³ cubes of a shape such as `tet`. `settings` change the case.
pub fn bench(shape: &str, cubes: usize, settings: &[String], options: &Options) -> Result<Bench> {
    time_stage(Arc::new(Problem::new(box_case(shape, cubes, settings, options)?)?), options)
}

/// As [`bench()`], with the periodic ghosts sent out through MPI and back.
pub fn bench_loopback(shape: &str, cubes: usize, settings: &[String], options: &Options) -> Result<Bench> {
    let case = box_case(shape, cubes, settings, options)?;
    Ranks::loopback(|ranks| time_stage(Arc::new(Problem::looped_back(case, ranks)?), options))
}

fn box_case(shape: &str, cubes: usize, settings: &[String], options: &Options) -> Result<Case> {
    let spacing = 1.0 / cubes as f64;
    let vortex = vortex(["x", "y", "z"].map(String::from), spacing, 0.02 * spacing);
    let text = format!(
        r#"
        mesh.box = {{ shape = "{shape}", cubes = [{cubes}, {cubes}, {cubes}], size = [1, 1, 1] }}
        periodic = [{{ pair = ["xmin", "xmax"] }}, {{ pair = ["ymin", "ymax"] }}, {{ pair = ["zmin", "zmax"] }}]
        {vortex}"#
    );
    let case = Case::parse(&text, settings)?;
    ensure_room_for_box(&case, options).map(|()| case)
}

/// As [`bench()`], on a mesh file. The vortex is stretched to its bounds, and every boundary is a slip wall.
pub fn bench_mesh(path: &Path, settings: &[String], options: &Options) -> Result<Bench> {
    let mesh = Mesh::read(path)?;
    let [low, high] = mesh.bounds().map(|corner| corner.to_array());
    let coordinates = [0, 1, 2].map(|axis| match high[axis] - low[axis] {
        0.0 => "0".to_owned(),
        extent => format!("(({} - ({:e})) / {extent:e})", ["x", "y", "z"][axis], low[axis]),
    });
    let spacing = (mesh.cells() as f64).powf(-1.0 / mesh.dimension as f64);
    let vortex = vortex(coordinates, spacing, stable_step(&mesh));
    let names = mesh.boundaries.iter().map(|boundary| toml::Value::from(&boundary.name[..]));
    let walls: String = names.map(|name| format!("boundary.{name}.type = 'slip'\n")).collect();
    let text = format!("mesh.file = 'given'\n{walls}{vortex}");
    let case = Case::parse(&text, settings)?;
    if case.mesh != Case::parse(&text, &[])?.mesh {
        return Err(InputError::new("the benchmark takes its mesh file as it is")
            .with_help("set no key of `mesh`")
            .into());
    }
    time_stage(Arc::new(Problem::with_mesh(case, mesh)?), options)
}

/// A time step at the CFL number that the box of tetrahedra has. The speed of sound is 1.
fn stable_step(mesh: &Mesh) -> f64 {
    let surface = |faces: &[u32]| faces.iter().map(|&face| mesh.face_normals[face as usize].length()).sum::<f64>();
    let thicknesses = mesh.cell_faces.iter().zip(&mesh.cell_volumes).map(|(faces, volume)| volume / surface(faces));
    0.3 * thicknesses.fold(f64::INFINITY, f64::min)
}

/// The case, but for its mesh and boundaries. The expressions `x`, `y` and `z` go from 0 to 1, in cells of `spacing`.
fn vortex([x, y, z]: [String; 3], spacing: f64, dt: f64) -> String {
    let pressure = format!("(1 / 1.4 + 0.01 * (cos(4 * pi * {x}) + cos(4 * pi * {y})) * (cos(4 * pi * {z}) + 2))");
    format!(
        r#"
        numerics = {{ gradient = "least_squares", limiter = "venkatakrishnan", limiter_threshold = {:e} }}
        unsteady = {{ end_time = 1, dt = {dt:e} }}
        [initial]
        density = "1.4 * {pressure}"
        pressure = "{pressure}"
        velocity = [
            "0.4 * sin(2 * pi * {x}) * cos(2 * pi * {y}) * cos(2 * pi * {z})",
            "-0.4 * cos(2 * pi * {x}) * sin(2 * pi * {y}) * cos(2 * pi * {z})",
            0,
        ]"#,
        spacing.powf(1.5),
    )
}

fn time_stage(problem: Arc<Problem>, options: &Options) -> Result<Bench> {
    let March::Unsteady { step: Step::Fixed(dt), .. } = problem.case.march else {
        return Err(InputError::new("the benchmark takes steps of a fixed `unsteady.dt`").into());
    };
    let scheme = options.scheme(&problem.case)?;
    Footprint::of(&problem, scheme).ensure_room(options)?;
    let system = &mut System::new(options.backend(scheme.widths())?, problem.clone(), scheme)?;
    let clock = vec![Clock { step: dt / problem.scales.time(), ..Clock::default() }];
    let clock = system.device.reals("clock", Row::of::<Clock>(), scheme.widths().real, clock)?;
    let (stages, euler) = (Stages::new(system)?, forward_euler(system, clock));
    let turns = [stages.launches(system, 0, &euler)?, stages.launches(system, 1, &euler)?];
    let run: Vec<_> = (0..STAGES).flat_map(|turn| &turns[turn % 2]).copied().collect();
    let System { device, domain, residual, .. } = system;
    let cells = problem.mesh.cells();
    let device_bytes_per_cell = device.allocated_bytes() as f64 / cells as f64;

    // Every run starts from the same state, which a copy on the device restores.
    let initial = problem.initial_flow()?;
    let kept = domain.fields(device, "initial", Site::CellsAndGhosts, Row::of::<Primitive>(), device.widths.real)?;
    domain.write_cells(device, &kept, |cell| problem.scales.scaled(initial[cell]))?;
    let mut restore = Vec::new();
    for (&kept, &state) in kept.iter().zip(&residual.states) {
        restore.extend(device.prepare(CopyRows::plain(kept, state, 0))?);
    }
    let copied: u64 = kept.iter().map(|field| 2 * field.rows as u64 * field.row_bytes()).sum();

    let copy_seconds = median_seconds(device, &[], &restore.repeat(COPIES))? / COPIES as f64;
    let halo_bytes = domain.ghosts.halo.as_ref().map(|it| it.partition.most_halo_cells * kept[0].row_bytes() as usize);
    let exchange = domain.ghosts.exchange(device, &[kept], Order::Cells)?.at_once();
    let halo_rate = halo_bytes.map(|bytes| median_seconds(device, &[], &exchange).map(|it| bytes as f64 / it / 1e9));
    let stage_seconds = median_per_stage(device, &restore, &run)?;
    device.sync("result");
    if device.read_rows::<f64>(residual.faults, 0..residual.faults.rows)?.iter().any(|&word| word != 0.0) {
        return Err(InputError::new("the benchmark's flow blew up with these settings").into());
    }
    let last: Vec<Primitive> = domain.read_cells(device, &stages.states(STAGES))?;
    let change = |(last, initial): (&Primitive, &Primitive)| last.density * problem.scales.density - initial.density;
    let squares: f64 = last.iter().zip(&initial).map(change).map(|change| change * change).sum();
    Ok(Bench {
        cells,
        precision: scheme.precision.name(),
        scatter: if scheme.fused { "fused" } else { scheme.numerics(problem.case.numerics).scatter.name() },
        cell_stages_per_s: cells as f64 / stage_seconds,
        stage_ms: stage_seconds * 1e3,
        density_change: (squares / cells as f64).sqrt(),
        copy_gb_per_s: copied as f64 / copy_seconds / 1e9,
        device_bytes_per_cell,
        halo_bytes,
        halo_gb_per_s: halo_rate.transpose()?,
        profile: device.profile(),
    })
}

/// The time of `work`, from runs of [`STAGES`] repeats that each follow an untimed `reset`.
pub(crate) fn median_seconds(device: &mut Device, reset: &[Launch], work: &[Launch]) -> Result<f64> {
    median_per_stage(device, reset, &work.repeat(STAGES))
}

/// The median time of `run`, divided by [`STAGES`].
fn median_per_stage(device: &mut Device, reset: &[Launch], run: &[Launch]) -> Result<f64> {
    let (mut seconds, begun) = (Vec::new(), Instant::now());
    while seconds.is_empty() || (seconds.len() < REPEATS && begun.elapsed() < TIME_LIMIT) {
        let warm = begun.elapsed() >= WARM_UP;
        device.run(reset)?;
        device.wait()?;
        let start = Instant::now();
        device.run(run)?;
        device.wait()?;
        seconds.extend(warm.then(|| start.elapsed().as_secs_f64() / STAGES as f64));
    }
    seconds.sort_by(f64::total_cmp);
    Ok(seconds[seconds.len() / 2])
}
