//! A GPU with no f64 converges as one that has it does.

use approx::assert_relative_eq;
use faceflux::backend::{Features, ShaderLog};
use faceflux::solver::{Options, Solver, compare};

use crate::meshes::{AEROFOIL, joukowski, planar};
use crate::support::*;
use crate::twins::open_box;

fn without_f64() -> Options {
    // These are slow to compile even without bounds checks.
    let mut options = Options::on(Some(ADAPTER.clone()));
    options.features = Features::NONE;
    options
}

#[test]
fn the_turbulent_plate_takes_the_steps_of_f64_to_its_loads() {
    let plate = shipped("flat_plate");
    let (wanted, found) = (converge(&plate, &cpu()), converge(&plate, &without_f64()));
    assert_eq!([wanted.precision, found.precision], ["f64", "double_single"]);
    assert!(found.iterations <= wanted.iterations + 1, "{} steps for {}", found.iterations, wanted.iterations);
    assert_relative_eq!(found.coefficients.unwrap().cd, wanted.coefficients.unwrap().cd, max_relative = 1e-8);
}

#[test]
fn explicit_kernels_agree_with_their_twins_to_its_rounding() {
    // With no boundary, the shaders are short.
    let text = "unsteady.end_time = 1\ninitial = { density = '1 + 0.2 * sin(2 * pi * x)', pressure = 1, velocity = [0.3, 0.2] }\n";
    let problem =
        problem_on(planar([8, 8], 0.3), &(text.to_owned() + &periodic("xy")), "precision=double_single order=1");
    let found = compare(&problem, &ADAPTER, &without_f64(), 3).unwrap();
    assert!(found.agree() && found.steps.len() == 3, "{found:#?}");
    let differences = found.kernels.iter().map(|(_, difference)| difference).chain(&found.steps);
    assert!(differences.clone().all(|it| it.relative_max < 64.0 * 1e-13), "{found:#?}");
}

#[test]
fn the_adjoints_shaders_have_a_form_in_it() {
    let (log, mut options) = (ShaderLog::default(), cpu());
    options.shader_log = Some(log.clone());
    let text = format!("{AEROFOIL}freestream = {{ mach = 0.5, alpha = 2 }}");
    let mut solver = solver(&problem_on(joukowski([16, 32]), &text, "precision=double_single"), &options);
    finish(&mut solver);
    let of_flow = log.shaders().len();
    solver.gradient("cl").unwrap();
    assert!(log.shaders().len() > of_flow && log.shaders().iter().all(|shader| !shader.wgsl.contains("f64")));
}

#[test]
fn the_atomic_scatter_is_refused_by_name() {
    let error = Solver::new(open_box("", "precision=double_single scatter=atomic"), &cpu()).err().unwrap();
    assert!(error.to_string().contains("`double_single` has no atomic scatter"), "{error}");
}
