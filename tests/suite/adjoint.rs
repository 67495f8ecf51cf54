//! Gradients against central differences of converged runs, and what they are built on.

use std::f64::consts::PI;
use std::sync::Arc;

use approx::assert_relative_eq;
use faceflux::math::Vec3;
use faceflux::mesh::MeshData;
use faceflux::solver::{Problem, Solver, Variables, compare_adjoint};
use serde_json::Value;

use crate::meshes::{AEROFOIL, joukowski, mapped, mixed, planar, squares};
use crate::program::*;
use crate::support::*;
use crate::twins::{open_box, rotor, trimmed_aerofoil};
use crate::zones::{stages, zoned};

const TIGHT: &str = "steady.orders = 11\n";

fn aerofoil(text: &str) -> Arc<Problem> {
    problem_on(joukowski([16, 32]), &format!("{TIGHT}{AEROFOIL}{text}"), "")
}

fn duct(model: &str, text: &str) -> String {
    format!(
        "{TIGHT}physics.model = '{model}'
        gas = {{ gas_constant = 1, viscosity = 0.003 }}
        boundary.xmin = {{ type = 'inlet', total_pressure = 1, total_temperature = 1 }}
        boundary.xmax = {{ type = 'outlet', pressure = 0.9 }}
        boundary.ymax = {{ type = 'wall', temperature = 1.2 }}
        {text}"
    )
}

/// In a regular mesh of tetrahedra, a cell may be equally far from two facets of a wall. The flow has a kink there.
pub fn uneven_stage() -> (Vec<MeshData>, String) {
    let warp = |at: Vec3| {
        let (size, r) = (0.01 * (PI * (at.z - 1.0).max(0.0)).sin(), at.x.hypot(at.y));
        let stretch = 1.0 + size * (5.0 * at.z + r + 15.0 * at.y.atan2(at.x)).sin();
        Vec3::new(stretch * at.x, stretch * at.y, at.z + size * (3.0 * r).sin())
    };
    let (zones, text) = stages().remove(0);
    (zones.into_iter().map(|zone| mapped(zone, warp)).collect(), text)
}

/// The objective once the flow has converged.
fn figure(solver: &mut Solver, objective: &str) -> f64 {
    let summary = serde_json::to_value(finish(solver)).unwrap();
    assert_eq!(summary["status"], "converged");
    let path = objective.split('.').fold(&summary, |part, name| &part[name]);
    path.as_f64().unwrap_or_else(|| number(&summary["coefficients"][objective]))
}

/// Smooth, and of no symmetry.
fn bumps(solver: &Solver, size: f64) -> Vec<Vec3> {
    let nodes = solver.problem().wall_nodes();
    let depth = if nodes.iter().any(|(_, at)| at.z != 0.0) { 1.0 } else { 0.0 };
    let bump = |at: Vec3| Vec3::new((2.0 * at.y + at.z).sin(), (1.0 + 3.0 * at.x).cos(), depth * (at.x - at.y).sin());
    nodes.into_iter().map(|(_, at)| bump(at) * size).collect()
}

/// By the shape, and by each key about its value.
#[track_caller]
fn assert_gradients(problem: &Arc<Problem>, objective: &str, keys: &[(&str, f64)]) {
    // A key's step is relative, and must outweigh what is left of the residual. A node's must cross no limiter's kink.
    const KEY_STEP: f64 = 5e-5;
    const STEP: f64 = 4e-6;
    let mut solver = solver(problem, &cpu());
    let value = figure(&mut solver, objective);
    let gradient = solver.gradient(objective).unwrap();
    assert!(gradient.is_converged && gradient.uncertainty < 2e-6, "{:?}", gradient.history);
    assert_relative_eq!(gradient.value, value, max_relative = 1e-12);
    for &(key, value) in keys {
        let [above, below, _] = [1.0, -1.0, 0.0].map(|side| {
            solver.set(&[format!("{key}={:e}", value * (1.0 + side * KEY_STEP))]).unwrap();
            figure(&mut solver, objective)
        });
        assert_relative_eq!(gradient.by(key).unwrap(), (above - below) / (2.0 * KEY_STEP * value), max_relative = 1e-4);
    }
    let moves = [STEP, -2.0 * STEP].map(|size| bumps(&solver, size));
    let foretold: f64 = moves[0].iter().zip(gradient.by_nodes.unwrap()).map(|(step, by)| step.dot(by)).sum();
    let [above, below] = moves.map(|displacements| {
        solver.move_walls(&displacements).unwrap();
        figure(&mut solver, objective)
    });
    assert_relative_eq!(foretold, (above - below) / 2.0, max_relative = 1e-4);
}

#[test]
fn of_a_turbulent_aerofoil() {
    for model in ["sa", "sst"] {
        let problem =
            aerofoil(&format!("physics.model = '{model}'\nfreestream = {{ mach = 0.7, alpha = 2, reynolds = 1e6 }}"));
        assert_gradients(&problem, "cd", &[("freestream.mach", 0.7), ("freestream.alpha", 2.0)]);
    }
}

#[test]
fn at_a_fixed_lift() {
    assert_gradients(&aerofoil("freestream = { mach = 0.7, cl = 0.3 }"), "cd", &[("freestream.mach", 0.7)]);
}

#[test]
fn of_a_heated_duct_of_mixed_cells_between_symmetry_planes() {
    let problem = problem_on(mixed(), &duct("sa", &boundaries("symmetry", "ymin zmin zmax")), "");
    let keys = [("boundary.xmax.pressure", 0.9), ("boundary.ymax.temperature", 1.2)];
    assert_gradients(&problem, "boundaries.ymax.heat_flow", &keys);
}

#[test]
fn of_a_pipe() {
    let mesh = mapped(planar([10, 8], 0.3), |at| Vec3::new(at.x, at.y + 0.5, 0.0));
    let problem = problem_on(mesh, &duct("laminar", "physics.axisymmetric = true\nboundary.ymin.type = 'wall'"), "");
    assert_gradients(&problem, "boundaries.xmax.mass_flow", &[("boundary.xmin.total_pressure", 1.0)]);
}

#[test]
fn of_a_stage_with_a_mixing_plane() {
    let (zones, text) = uneven_stage();
    let problem = zoned(zones, &format!("{TIGHT}{text}"), "");
    assert_gradients(&problem, "boundaries.b/zmax.mass_flow", &[("zone.a.rotation.rate", 0.2)]);
}

#[test]
fn each_reverse_derivative_is_the_transpose_of_its_forward_one() {
    let staged = stages().into_iter().filter(|(_, text)| !text.contains("unsteady") && !text.contains(EXPLICIT));
    let staged = staged.map(|(zones, text)| zoned(zones, &text, ""));
    for problem in staged.chain([open_box("", ""), rotor("sa", "", ""), trimmed_aerofoil("")]) {
        let mut solver = solver(&problem, &cpu());
        solver.advance(2).unwrap();
        let errors = solver.transposition_errors(true).unwrap();
        assert!(errors.len() > 6 && errors.iter().all(|(_, error)| *error < 1e-11), "{errors:?}");
    }
}

#[test]
fn the_kernels_equal_their_twins() {
    let found = compare_adjoint(&trimmed_aerofoil(""), &ADAPTER, &gpu(), 2).unwrap();
    assert!(found.agree() && found.transposes.len() > 6, "{found:#?}");
    for name in ["face_fluxes_reverse", "gradients_reverse", "accumulate", "adjoint_product"] {
        assert!(found.kernels.iter().any(|(ran, _)| *ran == name), "{name}");
    }
}

#[test]
fn the_uncertainty_covers_the_error_of_a_flow_that_has_not_converged() {
    let mut solver = solver(&aerofoil("freestream = { mach = 0.7, alpha = 2 }"), &cpu());
    let (by, mut early) = (Variables::Named(vec!["freestream.alpha".into()]), Vec::new());
    while solver.sync("test").unwrap().latest().residual_drop < 6.0 {
        solver.advance(2).unwrap();
        early.push(solver.gradients(&["cd"], &by).unwrap().remove(0));
    }
    finish(&mut solver);
    let exact = solver.gradients(&["cd"], &by).unwrap()[0].by("freestream.alpha").unwrap();
    early.retain(|it| !it.is_converged && it.uncertainty < 0.5);
    assert!(!early.is_empty());
    for gradient in early {
        let error = (gradient.by("freestream.alpha").unwrap() / exact - 1.0).abs();
        assert!(error < gradient.uncertainty && gradient.warnings[0].starts_with("trust"), "{error} {gradient:?}");
    }
}

#[test]
fn a_wall_temperature_by_position_has_no_shape_gradient_even_where_it_is_uniform() {
    let text = duct("laminar", "boundary.ymin.type = 'wall'").replace("temperature = 1.2", "temperature = '0.2 + y'");
    let mut solver = solver(&problem_on(squares([4, 4]), &text, ""), &cpu());
    finish(&mut solver);
    let gradient = solver.gradient("boundaries.ymin.mass_flow").unwrap();
    assert!(gradient.by_nodes.is_none() && gradient.warnings[0].contains("boundary.ymax.temperature"));
    // This objective is zero.
    assert!(gradient.uncertainty < 2e-6);
}

#[test]
fn a_move_keeps_the_first_layer_and_a_fold_changes_nothing() {
    let mut solver = solver(&aerofoil("freestream.mach = 0.3"), &cpu());
    let before = solver.problem().clone();
    let flipped: Vec<_> = before.wall_nodes().iter().map(|(_, at)| Vec3::new(0.0, -2.0 * at.y, 0.0)).collect();
    assert_refused(solver.move_walls(&flipped), "fold");
    assert_refused(solver.move_walls(&flipped[1..]), "wall nodes");
    assert!(Arc::ptr_eq(solver.problem(), &before));

    // Many times the height of the first cells.
    solver.move_walls(&vec![Vec3::new(0.3, 1.0, 0.0); flipped.len()]).unwrap();
    let volumes = before.mesh().cell_volumes().iter().zip(solver.problem().mesh().cell_volumes());
    for ((before, after), _) in volumes.zip(before.mesh().cell_centres()).filter(|(_, at)| at.length() < 1.0) {
        assert_relative_eq!(*before, *after, max_relative = 0.01);
    }
}

#[test]
fn the_command_writes_its_gradients_and_refuses_what_has_none() {
    let adjoint = |more: &str| faceflux(&[&["adjoint", NACA, "--backend", "cpu"][..], &words(more)].concat());
    let run = adjoint("--of cd,cl --set freestream.mach=0.5").expect(0, &[]);
    assert!(run.out.contains("the adjoint of cl fell 8."), "{}", run.out);
    let found: Value = serde_json::from_str(&run.result("gradients.json")).unwrap();
    // The lift is nearly in proportion to the incidence.
    let lift = number(&run.summary()["coefficients"]["cl"]);
    assert_relative_eq!(1.25 * number(&found["cl"]["freestream.alpha"]), lift, max_relative = 0.02);
    assert!(run.result("sensitivity.csv").starts_with("node,x,y,z,cd_x,cd_y,cd_z,cl_x,cl_y,cl_z\n"));
    let surface = hdf5::File::open(run.path("results/surface.vtkhdf")).unwrap();
    assert!(surface.link_exists("VTKHDF/CellData/cd_sensitivity"));

    adjoint("--of drag").expect(2, &["no figure of this flow"]);
    adjoint("--of cd --set steady.method=explicit").expect(2, &["no adjoint with explicit steps"]);
    adjoint("--of cd --set numerics.precision=f32").expect(2, &["no adjoint with a precision"]);
    faceflux(&["adjoint", SOD, "--of", "cd"]).expect(2, &["no adjoint with an unsteady run"]);
}
