//! What a caller changes between steps acts as if the case had said so.

use std::ops::ControlFlow;

use faceflux::case::Case;
use faceflux::mesh::Mesh;
use faceflux::solver::{BoundaryValue, Problem, Solver, Status};
use ndarray::{Array1, Array2, array};

use crate::meshes::planar;
use crate::support::*;

const CHANNEL: &str = "physics.model = 'laminar'
    gas = { gas_constant = 2, viscosity = 0.05 }
    initial = { pressure = 4, temperature = 3, velocity = [0.5, 0] }
    source.mass = 0
    boundary.xmin = { type = 'inlet', total_pressure = 4.3, total_temperature = 3.1 }
    boundary.xmax = { type = 'outlet', pressure = 4.01 }
    boundary.ymin = { type = 'wall', temperature = 3.2 }
    boundary.ymax = { type = 'wall', heat_flux = 0.02 }\n";

fn change(solver: &mut Solver) {
    let centres = solver.problem().mesh().cell_centres();
    let source = Array2::from(centres.iter().map(|at| [0.0, 0.1 * at.y, 0.0, 0.0, 0.3 * at.x]).collect::<Vec<_>>());
    let mut view = solver.sync("coupling").unwrap();
    view.set_source(source.view()).unwrap();
    for (name, value, number) in [
        ("xmin", BoundaryValue::Pressure, 4.4),
        ("xmin", BoundaryValue::Temperature, 3.15),
        ("xmax", BoundaryValue::Pressure, 4.05),
        ("ymin", BoundaryValue::Temperature, 3.5),
        ("ymax", BoundaryValue::HeatFlux, -0.1),
    ] {
        view.set_boundary(name, value, Array1::from_elem(6, number).view()).unwrap();
    }
    assert!(view.boundary("ymax").unwrap().heat_flux.iter().all(|flux| (flux + 0.1).abs() < 1e-12));
}

/// The channel as it is, and as [`change`] leaves it.
fn both(march: &str, numerics: &str, options: &faceflux::solver::Options) -> [Solver; 2] {
    let sources = "source = { momentum = ['0.1 * y', 0], energy = '0.3 * x' }";
    let changes = [
        ("4.3", "4.4"),
        ("3.1", "3.15"),
        ("4.01", "4.05"),
        ("3.2", "3.5"),
        ("0.02", "-0.1"),
        ("source.mass = 0", sources),
    ];
    let changed = changes.iter().fold(CHANNEL.to_owned(), |text, (old, new)| text.replace(old, new));
    [CHANNEL, &changed]
        .map(|text| solver(&problem_on(planar([6, 6], 0.0), &format!("{text}{march}"), numerics), options))
}

#[test]
fn explicit_steps_take_new_values_at_once() {
    for (options, scatter) in [(cpu(), "auto"), (cpu(), "atomic"), (gpu(), "auto"), (gpu(), "gather")] {
        let [mut coupled, mut told] =
            both("unsteady.end_time = 9", &format!("precision=f64 scatter={scatter}"), &options);
        change(&mut coupled);
        let gap = largest_gap(state_after(&mut coupled, 10).view(), state_after(&mut told, 10).view());
        assert!(gap < 1e-12, "{scatter}: {gap:e}");
    }
}

#[test]
fn a_converged_run_goes_on_to_the_new_steady_state() {
    let [mut coupled, mut told] = both("", "", &cpu());
    let converge = |solver: &mut Solver| {
        assert_eq!(solver.run(|_| Ok(ControlFlow::Continue(()))).unwrap(), Status::Converged);
        solver.sync("end").unwrap().state().unwrap()
    };
    let (before, wanted) = (converge(&mut coupled), converge(&mut told));
    change(&mut coupled);
    assert!(largest_gap(before.view(), wanted.view()) > 1e-2);
    assert!(largest_gap(converge(&mut coupled).view(), wanted.view()) < 1e-6);
}

#[test]
fn a_wild_change_that_is_undone_leaves_the_goal_of_convergence_as_it_was() {
    let [mut coupled, mut calm] = [0; 2].map(|_| solver(&problem_on(planar([6, 6], 0.0), CHANNEL, ""), &cpu()));
    let start = coupled.sync("start").unwrap().state().unwrap();
    let press = |solver: &mut Solver, pressure: f64| {
        solver.sync("change")?.set_boundary("xmin", BoundaryValue::Pressure, Array1::from_elem(6, pressure).view())
    };
    assert_refused(press(&mut coupled, 1e300), "within a millionfold");
    press(&mut coupled, 1e6).and_then(|()| coupled.advance(2)).and_then(|()| press(&mut coupled, 4.3)).unwrap();
    coupled.sync("back").unwrap().set_state(start.view()).unwrap();
    let [found, wanted] = [&mut coupled, &mut calm].map(|solver| {
        assert_eq!(solver.run(|_| Ok(ControlFlow::Continue(()))).unwrap(), Status::Converged);
        solver.sync("end").unwrap().state().unwrap()
    });
    assert!(largest_gap(found.view(), wanted.view()) < 1e-6);
}

#[test]
fn implicit_steps_in_time_show_a_change_at_once_and_come_back_from_a_blow_up() {
    let [mut coupled, _] = both("unsteady = { method = 'bdf2', end_time = 9, dt = 0.01 }", "", &cpu());
    let good = state_after(&mut coupled, 2);
    change(&mut coupled);
    let drain = |rate: f64| Array2::from_shape_fn((36, 5), |(_, i)| if i == 0 { rate } else { 0.0 });
    assert_refused(coupled.sync("change").unwrap().set_source(drain(-1e300).view()), "within reason");
    coupled.sync("change").unwrap().set_source(drain(-1e8).view()).unwrap();
    coupled.advance(usize::MAX).unwrap();
    let mut view = coupled.sync("back").unwrap();
    assert_eq!(view.status().name(), "diverged");
    view.set_source(drain(0.0).view()).and_then(|()| view.set_state(good.view())).unwrap();
    assert!(largest_gap(state_after(&mut coupled, 2).view(), good.view()) > 1e-4);
}

#[test]
fn any_number_of_steps_may_be_asked_for() {
    let [mut solver, _] = both("unsteady = { end_time = 0.5, dt = 1e-4 }", "", &cpu());
    solver.advance(usize::MAX).unwrap();
    let view = solver.sync("end").unwrap();
    assert_eq!((view.status(), view.history().len()), (&Status::Finished, 5001));
}

#[test]
fn a_source_adds_what_it_says_in_explicit_steps() {
    let text = "initial = { density = 1, pressure = 1 }\nsource = { mass = 0.5, energy = 2 }\nunsteady = { end_time = 9, dt = 0.01 }\n";
    let problem = problem_on(
        planar([4, 4], 0.3),
        &(text.to_owned() + &boundaries("wall", "xmin xmax ymin ymax")),
        "precision=f64",
    );
    for options in [cpu(), gpu()] {
        let found = state_after(&mut solver(&problem, &options), 10);
        assert!(largest_gap(found.view(), array![1.05, 0.0, 0.0, 0.0, 1.08].broadcast(found.dim()).unwrap()) < 1e-13);
    }
}

#[test]
fn a_change_that_cannot_be_made_is_refused() {
    let mut solver = solver(&problem_on(planar([6, 6], 0.0), &CHANNEL.replace("source.mass = 0", ""), ""), &cpu());
    let (mut view, ones) = (solver.sync("coupling").unwrap(), Array1::ones(6));
    assert_refused(view.boundary("wall"), "no boundary is called `wall`");
    assert_refused(view.set_boundary("ymax", BoundaryValue::Temperature, ones.view()), "no Temperature to change");
    assert_refused(view.set_boundary("ymin", BoundaryValue::Temperature, array![1.0].view()), "has 6 faces");
    assert_refused(view.set_boundary("ymin", BoundaryValue::Temperature, (-ones).view()), "face 0 of `ymin`");
    assert_refused(view.set_source(Array2::zeros((36, 5)).view()), "no source to replace");
    assert_refused(Case::builder().set("freestream.mack", 0.5).build(), "mack");
    let case = Case::builder().set("freestream.mach", 0.5).set("mesh.scale", 0.001).build().unwrap();
    assert_refused(Problem::new(case.clone()), "names no mesh");
    assert_refused(Problem::with_mesh(case, Mesh::new(planar([2, 2], 0.0)).unwrap()), "`mesh.scale` does not apply");
}
