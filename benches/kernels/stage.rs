//! The stage of `faceflux bench` with Roe's flux and atomic adds, kernel by kernel and as a whole.

use std::collections::HashMap;
use std::f64::consts::TAU;

use faceflux::Result;
use faceflux::backend::Profile;
use faceflux::case::Limiter;
use faceflux::kernels::{Array, Context, Euler, Faces, Number, Periodic, Rows};
use faceflux::math::Vec3;
use faceflux::mesh::{BoxMesh, BoxShape};
use faceflux::ndarray::Array2;
use faceflux::solver::{Options, bench};

use crate::{kernels_ms, median_ms, print_row, profiled};

/// Those over which `faceflux bench` finds the change in density.
const STAGES: usize = 21;
/// Of the box on which the two must agree.
const CHECKED_CUBES: usize = 8;

#[derive(Clone, Copy)]
enum Call {
    CopyStates,
    Gradients,
    CopyGradients,
    Outflow,
    Step,
}

const STAGE: [Call; 5] = [Call::CopyStates, Call::Gradients, Call::CopyGradients, Call::Outflow, Call::Step];
/// What the host's clock times: a name, the kernels in the solver, and the calls on arrays. The solver times a whole
/// stage itself.
const WORK: [(&str, &[&str], &[Call]); 4] = [
    ("Whole stage", &[], &STAGE),
    ("Gradients", &["gradients"], &[Call::Gradients]),
    ("Face loop, and its sums as numbers", &["face_fluxes"], &[Call::Outflow]),
    ("Face loop and step", &["face_fluxes", "update"], &[Call::Outflow, Call::Step]),
];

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
    density_change: f64,
    /// For each of [`WORK`], unless the options ask for a profile.
    calls_ms: Vec<f64>,
    profile: Profile,
}

fn on_arrays<R: Number + Into<f64>>(
    mesh: &Arrays,
    limiter: Limiter,
    options: &Options,
    narrow: fn(f64) -> R,
) -> Result<Timing> {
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
    (euler.limiter, euler.limiter_threshold) = (limiter, mesh.spacing.powf(1.5));
    let initial = table(mesh.centres.iter().map(|&at| vortex(at).map(narrow)));
    let paces = Array::from_host(&context, table(mesh.volumes.iter().map(|volume| [narrow(1.0 / volume)])).view())?;
    let mut state = Array::from_host(&context, initial.view())?;
    let (mut gradients, mut outflow) =
        (Array::zeros(&context, initial.nrows(), 15)?, Array::zeros(&context, cells, 5)?);
    let mut make = |calls: &[Call], step: f64, state: &mut Array<R>| {
        calls.iter().try_for_each(|call| match call {
            Call::CopyStates => seams.copy(state, Rows::States),
            Call::Gradients => faces.gradients(&euler, state, &mut gradients),
            Call::CopyGradients => seams.copy(&mut gradients, Rows::Gradients),
            Call::Outflow => faces.euler_outflow(&euler, state, Some(&gradients), &mut outflow),
            Call::Step => euler.advance(step * mesh.spacing, &paces, &outflow, state),
        })
    };

    (0..STAGES).try_for_each(|_| make(&STAGE, 0.02, &mut state))?;
    state.update_host()?;
    let changes = state.host()?.column(0).mapv(Into::into) - initial.column(0).mapv(Into::into);
    let squares: f64 = changes.iter().take(cells).map(|change: &f64| change * change).sum();
    let density_change = (squares / cells as f64).sqrt();
    // Without new gradients, thousands of full steps would blow up.
    let mut repeat = |calls: &[Call]| make(calls, 1e-6, &mut state);
    if !options.profile {
        let calls_ms = WORK.iter().map(|(.., calls)| median_ms(&context, || repeat(calls))).collect::<Result<_>>()?;
        return Ok(Timing { density_change, calls_ms, profile: context.profile() });
    }
    let mut profile_after_stages = || (0..10 * STAGES).try_for_each(|_| repeat(&STAGE)).map(|()| context.profile());
    let warm_up = profile_after_stages()?;
    Ok(Timing { density_change, calls_ms: Vec::new(), profile: since(&warm_up, profile_after_stages()?) })
}

fn since(earlier: &Profile, mut later: Profile) -> Profile {
    for (kernel, before) in later.kernels.iter_mut().zip(&earlier.kernels) {
        kernel.launches -= before.launches;
        kernel.seconds = kernel.seconds.zip(before.seconds).map(|(all, before)| all - before);
    }
    later
}

/// Those that give the solver the scheme of the single kernels.
fn settings(precision: &str, limiter: &str) -> Vec<String> {
    let keys =
        [("precision", precision), ("limiter", limiter), ("scatter", "atomic"), ("flux", "roe"), ("shock_fix", "none")];
    keys.map(|(key, value)| format!("numerics.{key}={value}")).into()
}

/// With any other limiter, the solver tests its bounds halfway to each neighbour, and the single kernels at the faces.
fn assert_same_work(shape: BoxShape, shape_name: &str, options: &Options) -> Result<()> {
    let mesh = Arrays::new(shape, CHECKED_CUBES)?;
    for (limiter, name) in [(Limiter::None, "none"), (Limiter::BarthJespersen, "barth_jespersen")] {
        let in_f64 = on_arrays(&mesh, limiter, &profiled(options), |number| number)?;
        let in_f32 = on_arrays(&mesh, limiter, &profiled(options), |number| number as f32)?;
        for (kernels, precision, tolerance) in [(in_f64, "f64", 1e-9), (in_f32, "f32", 1e-3)] {
            let solver = bench(shape_name, CHECKED_CUBES, &settings(precision, name), options)?;
            let gap = kernels.density_change / solver.density_change - 1.0;
            assert!(gap.abs() < tolerance, "with {name} in {precision}, the two changes in density differ by {gap:e}");
        }
    }
    Ok(())
}

pub fn compare(shape: BoxShape, shape_name: &str, cubes: usize, options: &Options) -> Result<()> {
    assert_same_work(shape, shape_name, options)?;
    let mesh = Arrays::new(shape, cubes)?;
    for precision in ["f64", "f32"] {
        let settings = settings(precision, "venkatakrishnan");
        let solver = bench(shape_name, cubes, &settings, &profiled(options))?;
        let timed = |options: &Options| match precision {
            "f64" => on_arrays(&mesh, Limiter::Venkatakrishnan, options, |number| number),
            _ => on_arrays(&mesh, Limiter::Venkatakrishnan, options, |number| number as f32),
        };
        let kernels = timed(&profiled(options))?;
        for name in ["copy_transform", "gradients", "face_fluxes"] {
            let times = [&solver.profile, &kernels.profile].map(|profile| kernels_ms(profile, &[name], "gradients"));
            print_row(precision, &format!("The kernel `{name}`"), times);
        }
        for ((work, names, _), on_arrays) in WORK.into_iter().zip(timed(options)?.calls_ms) {
            let in_solver = match names {
                [] => bench(shape_name, cubes, &settings, options)?.stage_ms,
                _ => kernels_ms(&solver.profile, names, "gradients"),
            };
            print_row(precision, work, [in_solver, on_arrays]);
        }
    }
    Ok(())
}
