//! Times the single kernels on a caller's arrays against the same kernels inside the solver.
//!
//! `cargo bench --bench kernels -- DEVICE SHAPE CUBES` runs the stage of `faceflux bench` both ways, with atomic adds,
//! in f64 and f32. The device is `cpu`, `gpu` or part of an adapter's name, and the shape `tet` or `hex`.

use std::collections::HashMap;
use std::f64::consts::TAU;
use std::time::{Duration, Instant};

use faceflux::backend::{Adapter, Profile};
use faceflux::kernels::{Array, Context, Euler, Faces, Number, Periodic, Rows};
use faceflux::math::Vec3;
use faceflux::mesh::{BoxMesh, BoxShape};
use faceflux::ndarray::Array2;
use faceflux::solver::{Options, bench};
use faceflux::{InputError, Result};

const STAGES: usize = 21;
const WARM_UP: Duration = Duration::from_secs(1);
const REPEATS: usize = 7;

/// A periodic unit box as a caller would hold it, with its cells along a Morton curve and its faces by cell.
struct Arrays {
    spacing: f64,
    /// Of the cells, and then of the ghosts.
    centres: Vec<Vec3>,
    volumes: Vec<f64>,
    sources: Vec<u32>,
    /// The two rows, the normal and the centre.
    faces: Vec<([u32; 2], Vec3, Vec3)>,
}

impl Arrays {
    fn new(shape: BoxShape, cubes: usize) -> Result<Self> {
        let (mesh, spacing) = (BoxMesh::new(shape, [cubes; 3], [1.0; 3]).build()?, 1.0 / cubes as f64);
        let mut order: Vec<_> = (0..mesh.cells()).collect();
        order.sort_by_cached_key(|&cell| {
            let cube = mesh.cell_centres()[cell].to_array().map(|along| (along / spacing) as u64);
            (0..48).fold(0, |key, bit| key | (cube[bit % 3] >> (bit / 3) & 1) << bit)
        });
        let mut row_of = vec![0; order.len()];
        (0..).zip(&order).for_each(|(row, &cell)| row_of[cell] = row);

        let face = |face: usize| {
            let rows = mesh.face_cells()[face].map(|cell| row_of[cell as usize]);
            (rows, mesh.face_normals()[face], mesh.face_centres()[face])
        };
        let mut faces: Vec<_> = (0..mesh.faces()).map(face).collect();
        let mut centres: Vec<_> = order.iter().map(|&cell| mesh.cell_centres()[cell]).collect();
        let (outer, mut sources) = (&mut faces[mesh.interior_faces()..], Vec::new());
        outer.sort_by_key(|&([row, _], ..)| row);
        let place = |at: Vec3| at.to_array().map(|along| (along / spacing * 6.0).round() as i64);
        let beside: HashMap<_, _> = outer.iter().map(|&([row, _], _, centre)| (place(centre), row)).collect();
        for ([_, ghost], normal, centre) in outer {
            let source = beside[&place(*centre - normal.unit())];
            *ghost = centres.len() as u32;
            centres.push(centres[source as usize] + normal.unit());
            sources.push(source);
        }
        faces.sort_by_key(|&([left, right], ..)| left.min(right));
        let volumes = order.iter().map(|&cell| mesh.cell_volumes()[cell]).collect();
        Ok(Self { spacing, centres, volumes, sources, faces })
    }
}

fn vortex(at: Vec3) -> [f64; 5] {
    let [(sin_x, cos_x), (sin_y, cos_y), (_, cos_z)] = at.to_array().map(|along| (TAU * along).sin_cos());
    let twice = at.to_array().map(|along| (2.0 * TAU * along).cos());
    let pressure = 1.0 / 1.4 + 0.01 * (twice[0] + twice[1]) * (twice[2] + 2.0);
    [1.4 * pressure, 0.4 * sin_x * cos_y * cos_z, -0.4 * cos_x * sin_y * cos_z, 0.0, pressure]
}

fn table<T, const WIDTH: usize>(rows: impl Iterator<Item = [T; WIDTH]>) -> Array2<T> {
    rows.collect::<Vec<_>>().into()
}

struct Timing {
    stage_ms: f64,
    density_change: f64,
    profile: Profile,
}

impl Timing {
    /// Of all launches whose names hold `name`, in one stage.
    fn kernel_ms(&self, name: &str) -> f64 {
        let named = |name| self.profile.kernels.iter().filter(move |kernel| kernel.name.contains(name));
        let seconds: f64 = named(name).map(|kernel| kernel.seconds.unwrap_or(f64::NAN)).sum();
        1e3 * seconds / named("gradients").map(|kernel| kernel.launches).sum::<u64>() as f64
    }
}

fn on_arrays<R: Number + Into<f64>>(mesh: &Arrays, options: &Options, narrow: fn(f64) -> R) -> Result<Timing> {
    let (context, cells) = (Context::<R>::new(options)?, mesh.volumes.len());
    let faces = Faces::new(
        &context,
        cells,
        table(mesh.centres.iter().map(|centre| centre.to_array())).view(),
        table(mesh.faces.iter().map(|face| face.0)).view(),
        table(mesh.faces.iter().map(|face| face.1.to_array())).view(),
        table(mesh.faces.iter().map(|face| face.2.to_array())).view(),
    )?;
    let (seams, mut euler) = (Periodic::new(&context, cells, &mesh.sources, None)?, Euler::new(1.4, 1.0, 1.0)?);
    euler.limiter_threshold = mesh.spacing.powf(1.5);
    let initial = table(mesh.centres.iter().map(|&at| vortex(at).map(narrow)));
    let paces = Array::from_host(&context, table(mesh.volumes.iter().map(|volume| [narrow(1.0 / volume)])).view())?;
    let mut state = Array::from_host(&context, initial.view())?;
    let (mut gradients, mut outflow) =
        (Array::zeros(&context, initial.nrows(), 15)?, Array::zeros(&context, cells, 5)?);
    let mut run = |state: &mut Array<R>| {
        let start = Instant::now();
        for _ in 0..STAGES {
            seams.copy(state, Rows::States)?;
            faces.gradients(&euler, state, &mut gradients)?;
            seams.copy(&mut gradients, Rows::Gradients)?;
            faces.euler_outflow(&euler, state, Some(&gradients), &mut outflow)?;
            euler.advance(0.02 * mesh.spacing, &paces, &outflow, state)?;
        }
        context.wait().map(|()| start.elapsed().as_secs_f64() * 1e3 / STAGES as f64)
    };

    run(&mut state)?;
    state.update_host()?;
    let changes = state.host()?.column(0).mapv(Into::into) - initial.column(0).mapv(Into::into);
    let squares: f64 = changes.iter().take(cells).map(|change: &f64| change * change).sum();
    let begun = Instant::now();
    while begun.elapsed() < WARM_UP {
        run(&mut state)?;
    }
    let mut times = (0..REPEATS).map(|_| run(&mut state)).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    let density_change = (squares / cells as f64).sqrt();
    Ok(Timing { stage_ms: times[REPEATS / 2], density_change, profile: context.profile() })
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let usage = || InputError::new("give a device, `tet` or `hex`, and the cubes along a side");
    let [device, shape_name, cubes] = &arguments[..] else { return Err(usage().into()) };
    let (shape, cubes) = match (&shape_name[..], cubes.parse()) {
        ("tet", Ok(cubes)) => (BoxShape::Tet, cubes),
        ("hex", Ok(cubes)) => (BoxShape::Hex, cubes),
        _ => return Err(usage().into()),
    };
    let adapter = (device != "cpu").then(|| Adapter::find(Some(&device[..]).filter(|&name| name != "gpu")));
    let (plain, mesh) = (Options::on(adapter.transpose()?), Arrays::new(shape, cubes)?);
    // Timing each launch slows a GPU's whole stage, which is therefore taken from a run of its own.
    let mut profiled = plain.clone();
    profiled.profile = true;

    println!("{} cells on {}", mesh.volumes.len(), plain.adapter.as_ref().map_or("the CPU", |it| &it.name));
    println!("| Precision | Work | Solver, ms | Arrays, ms | Speed |\n|---|---|---|---|---|");
    for precision in ["f64", "f32"] {
        let both = |options: &Options| -> Result<[Timing; 2]> {
            let settings = [format!("numerics.precision={precision}"), "numerics.scatter=atomic".into()];
            let found = bench(shape_name, cubes, &settings, options)?;
            let arrays = match precision {
                "f64" => on_arrays(&mesh, options, |number| number),
                _ => on_arrays(&mesh, options, |number| number as f32),
            }?;
            assert!((arrays.density_change / found.density_change - 1.0).abs() < 1e-2, "the two do other work");
            Ok([
                Timing { stage_ms: found.stage_ms, density_change: found.density_change, profile: found.profile },
                arrays,
            ])
        };
        let row = |work: &str, [solver, arrays]: [f64; 2]| {
            println!("| {precision} | {work} | {solver:.3} | {arrays:.3} | {:.0}% |", 100.0 * solver / arrays);
        };
        let timings = both(&profiled)?;
        for name in ["copy_transform", "gradients", "face_fluxes"] {
            row(name, timings.each_ref().map(|timing| timing.kernel_ms(name)));
        }
        let [solver, arrays] = &timings;
        row("update", [solver.kernel_ms("update"), arrays.kernel_ms("take_sums") + arrays.kernel_ms("gas_step")]);
        row("whole stage", both(&plain)?.map(|timing| timing.stage_ms));
    }
    Ok(())
}
