//! The shaders of every kernel in f32, in each model, dimension and method, and some in double-single.

use faceflux::backend::{Features, Shader, ShaderLog};
use faceflux::kernels::{Array, Context, Euler, Faces, Method, OwnFlux, Periodic, Rows, Tridiagonal};
use faceflux::layered::{Length, Mixing, Smagorinsky, Weights};
use faceflux::solver::Options;
use ndarray::{Array2, array};

use crate::meshes::planar;
use crate::support::*;
use crate::twins::{CURVED_CP, open_box, rotor, sector, trimmed_aerofoil, viscous_sector};
use crate::zones::{stages, zoned};

const IN_TIME: &str = "unsteady.end_time = 1\noutput.average_from = 0";

pub fn all() -> Vec<Shader> {
    let (log, mut options) = (ShaderLog::default(), cpu());
    (options.shader_log, options.features) = (Some(log.clone()), Features::NONE);
    of_solvers(&options, "precision=f32");
    solver(&open_box(IN_TIME, "precision=f32 scatter=atomic"), &options);
    solver(&rotor("sst", "", "precision=double_single"), &options);
    of_single_kernels(&options).unwrap();
    options.features.f32_atomics = true;
    solver(&sector("precision=f32 scatter=atomic"), &options);
    log.shaders()
}

/// `precision` is a setting.
pub fn of_solvers(options: &Options, precision: &str) {
    let with = |more: &str| format!("{precision} {more}");
    const BDF2: &str = "unsteady = { method = 'bdf2', end_time = 1, dt = 0.05 }\noutput.average_from = 0";
    let outlet =
        periodic("y") + &boundaries("farfield", "zmin") + "boundary.zmax = { type = 'outlet', mass_flow = 0.1 }\n";
    let mut problems = vec![
        open_box(EXPLICIT, &with("flux=roe scatter=gather")),
        open_box(IN_TIME, &with("flux=hllc limiter=barth_jespersen")),
        open_box(IN_TIME, &with("flux=slau2 limiter=van_albada")),
        open_box(IN_TIME, &with("flux=rusanov order=1")),
        open_box("", precision),
        viscous_sector("laminar", &(outlet + EXPLICIT), precision),
        viscous_sector("laminar", &periodic("yz"), &with("limiter=none")),
        trimmed_aerofoil(precision),
        rotor("wale", IN_TIME, precision),
        rotor("smagorinsky", IN_TIME, &with("scatter=gather")),
        rotor("sa", BDF2, precision),
        rotor("sst", "", &with("turbulence_order=2")),
        rotor("sst", &format!("{CURVED_CP}physics.transition = 'lm2009'"), precision),
        rotor("sa", &format!("physics.hybrid = 'ddes'\n{BDF2}"), precision),
        open_box(&format!("{CURVED_CP}{IN_TIME}"), precision),
    ];
    problems.push(viscous_sector(
        "sa",
        &(boundaries("farfield", "ymin ymax zmax") + &boundaries("symmetry", "zmin")),
        precision,
    ));
    for model in ["euler", "sa", "sst"] {
        let sides = boundaries("farfield", "xmin xmax ymax") + &boundaries("wall", "ymin");
        let text = format!("physics.model = '{model}'\nfreestream.mach = 0.3\n{sides}");
        problems.push(problem_on(planar([4, 4], 0.0), &text, precision));
    }
    for model in ["'sa', rotation_correction = true", "'sst', variant = '2003m'"] {
        let sides = boundaries("farfield", "xmin xmax ymax") + &boundaries("axis", "ymin");
        let physics = format!("model = {model}, qcr = true, axisymmetric = true, gravity = [9, 0]");
        let text = format!("physics = {{ {physics} }}\nfreestream.mach = 0.3\n{sides}");
        problems.push(problem_on(planar([4, 4], 0.0), &text, precision));
    }
    problems.extend(stages().into_iter().step_by(3).map(|(zones, text)| zoned(zones, &text, precision)));
    problems.iter().for_each(|problem| _ = solver(problem, options));
}

fn of_single_kernels(options: &Options) -> faceflux::Result<()> {
    let context = &Context::<f32>::new(options)?;
    let filled = |rows, width| Array::from_host(context, Array2::from_elem((rows, width), 1.0).view());
    let along_x = |places: &[f64]| Array2::from(places.iter().map(|&x| [x, 0.0, 0.0]).collect::<Vec<_>>());
    let (centres, normals, places) = (along_x(&[0.5, 1.5, 2.5]), along_x(&[1.0; 2]), along_x(&[1.0, 2.0]));
    let faces = Faces::new(context, 2, centres.view(), array![[0, 1], [1, 2]].view(), normals.view(), places.view())?;

    let (euler, mut state, mut gradients, mut outflow) =
        (Euler::new(1.4, 1.0, 1.0)?, filled(3, 5)?, filled(3, 15)?, filled(2, 5)?);
    let seam = Periodic::new(context, 2, &[0], Some([[0.0, -1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]))?;
    seam.copy(&mut state, Rows::States)?;
    faces.gradients(&euler, &state, &mut gradients)?;
    seam.copy(&mut gradients, Rows::Gradients)?;
    faces.euler_outflow(&euler, &state, Some(&gradients), &mut outflow)?;
    euler.advance(1e-3, &filled(2, 1)?, &outflow, &mut state)?;

    let wgsl = "fn flux(left: State, right: State, normal: vec3<real>) -> State { return State(left[0], right[1]); }";
    let own = OwnFlux::new(wgsl, |left: [f32; 2], right: [f32; 2], _| [left[0], right[1]], [1.0; 2])?;
    let (mut state, mut outflow) = (filled(3, 2)?, filled(2, 2)?);
    faces.outflow(&own, &state, &mut outflow)?;
    state.advance(1e-3, &filled(2, 1)?, &outflow)?;
    state.sums().and(state.largest()).and(state.dots(&state))?;

    for (method, size, closed) in
        [(Method::Thomas, 1, true), (Method::CyclicReduction, 1, false), (Method::CyclicReduction, 3, true)]
    {
        let ragged = |width| Array::ragged(context, &[4], width);
        let (mut lower, mut diagonal, mut upper) = (ragged(size * size)?, ragged(size * size)?, ragged(size * size)?);
        let identity = Array2::from_shape_fn((4, size * size), |(_, at)| f32::from(at % (size + 1) == 0));
        diagonal.copy_from(&Array::from_host(context, identity.view())?)?;
        let mut batch = Tridiagonal::new(context, &[4], size, closed, method)?;
        batch.factor(&mut lower, &mut diagonal, &mut upper)?;
        batch.solve(&mut ragged(size)?, &mut ragged(size)?)?;
    }

    let ones = Array2::ones((1, 3));
    let weights = Weights::new(3, array![3].view(), array![[0, 1, 2]].view(), ones.view(), ones.view())?;
    let layered = Smagorinsky::on(context, &weights, 2, Mixing::new(0.125, Length::Uniform(1.0), Some(1.0)))?;
    layered.apply(&filled(6, 1)?, &filled(6, 1)?, &mut filled(2, 1)?)?;
    context.wait()
}
