//! A run's status and warnings tell whether its answer can be used.

use std::ops::ControlFlow;

use approx::assert_relative_eq;
use faceflux::output::Summary;
use faceflux::solver::{Status, View};

use crate::program::*;
use crate::support::*;

const CONDUCTION: &str = "mesh.box = { cubes = [20, 2], size = [0.1, 0.01] }
    physics.model = 'laminar'
    initial = { pressure = 1e5, temperature = 300 }
    boundary.xmin = { type = 'wall', temperature = 350 }
    boundary.xmax = { type = 'wall', temperature = 300 }
    boundary.ymin.type = 'slip'
    boundary.ymax.type = 'slip'\n";
const DUCT: &str = "mesh.box = { cubes = [8, 2], size = [1, 0.1] }
    boundary.xmin = { type = 'inlet', total_pressure = 101325, total_temperature = 300 }
    boundary.xmax = { type = 'outlet', mass_flow = 10 }
    boundary.ymin.type = 'wall'
    boundary.ymax.type = 'wall'\n";

fn run(text: &str, arguments: &str) -> Outcome {
    faceflux_with(&[("case.toml", text)], &words(&format!("{arguments} case.toml --backend cpu")))
}

fn column(sweep: &Outcome, name: &str) -> Vec<String> {
    let mut table = csv::Reader::from_path(sweep.path("results/sweep.csv")).unwrap();
    let place = table.headers().unwrap().iter().position(|it| it == name).unwrap();
    table.records().map(|row| row.unwrap()[place].to_owned()).collect()
}

/// Couette flow whose heat goes out through its walls. `wall` has more keys for the lower one.
fn couette(model: &str, viscosity: f64, wall: &str) -> String {
    format!(
        "mesh.box.cubes = [3, 4]
        physics.model = '{model}'
        gas = {{ gas_constant = 1, viscosity = {viscosity:e} }}
        initial = {{ density = 1, pressure = 1, velocity = ['0.1 * y', 0] }}
        boundary.ymin = {{ type = 'wall', temperature = 1 {wall} }}
        boundary.ymax = {{ type = 'wall', temperature = 1, velocity = [0.1, 0] }}\n{}",
        periodic("x")
    )
}

#[test]
fn a_rounding_floor_with_heat_out_of_balance_is_a_stall_and_stays_one() {
    // With 1 K across the gap, the residuals are at f32's floor from the start.
    let text = CONDUCTION.replace("350", "301") + "freestream.mach = 0.1\ninitial.velocity = [0, 0]";
    let text = text.replace("initial = { pressure = 1e5, temperature = 300 }", "initial.temperature = 300");
    let first = run(&text, "run --set numerics.precision=f32").expect(4, &["has stalled", "balance of energy"]);
    let summary = first.summary();
    assert_eq!(summary["status"], "stalled");
    let stall = &summary["stall"];
    assert!((0.0..0.1).contains(&number(&stall["position"][0])) && number(&stall["band"]["cd"]) >= 0.0, "{stall:#}");
    assert!(
        (number(&stall["mean"]["cd"]) - number(&summary["coefficients"]["cd"])).abs()
            <= number(&stall["band"]["cd"]) + 1e-15
    );
    assert!(first.result("report.html").contains("balance of energy"));

    let again = first.then(&words("run case.toml --backend cpu --set numerics.precision=f32 --restart"));
    assert_eq!(again.expect(4, &["has stalled"]).summary()["stall"], *stall);
}

#[test]
fn conduction_in_f32_is_right_or_stalled() {
    let summary = solve(&problem(CONDUCTION, "precision=f32"), &cpu());
    let is_right =
        ["xmin", "xmax"].iter().all(|&it| (summary.boundaries[it].heat_flow.abs() / 0.1368 - 1.0).abs() < 0.02);
    assert_eq!(summary.status, if is_right { "converged" } else { "stalled" }, "{summary:#?}");
}

#[test]
fn still_air_that_only_rounding_stirs_has_converged() {
    let summary = solve(&problem(&CONDUCTION.replace("350", "300.02"), ""), &cpu());
    assert_eq!((summary.status, summary.at_rounding_floor), ("converged", true), "{summary:#?}");
    // Fourier's law, with the conductivity of air at 300 K.
    approx::assert_relative_eq!(summary.boundaries["xmax"].heat_flow, 0.02576 * 0.02 * 0.1, max_relative = 1e-2);
}

#[test]
fn a_rounding_floor_with_a_good_answer_has_converged() {
    let stream = "mesh.box = { cubes = [5, 3], shape = 'tri' }\nfreestream = { mach = 0.3, alpha = 7 }\n".to_owned()
        + &boundaries("farfield", "xmin xmax ymin ymax");
    let driven = couette("laminar", 0.01, "") + "source.momentum = [1e-3, 0]";
    for (text, precision) in [(&stream[..], "f32"), (&stream, "f64"), (DUCT, "f32"), (&driven, "f32")] {
        let summary = solve(&problem(text, &format!("precision={precision}")), &cpu());
        assert_eq!((summary.status, summary.at_rounding_floor), ("converged", true), "{summary:#?}");
    }
}

#[test]
fn a_flow_that_still_forms_or_swings_on_its_rounding_floor_has_not_converged() {
    // On the first mesh it swings. On the second it forms slowly, all under the floor.
    for cubes in [12, 28] {
        let text = format!(
            "mesh.box.cubes = [{cubes}, {cubes}]
            physics.model = 'laminar'
            gas = {{ gas_constant = 1, viscosity = 3e-5 }}
            initial = {{ density = 1, pressure = 1 }}
            boundary.ymax = {{ type = 'wall', temperature = 1, velocity = [0.003, 0] }}\n{}",
            boundaries("wall", "xmin xmax ymin")
        );
        let (wide, narrow) = (
            converge(&problem(&text, ""), &cpu()),
            solve(&problem(&(text.clone() + "steady.max_iterations = 50"), "precision=f32"), &cpu()),
        );
        let error = (narrow.integrals.kinetic_energy / wide.integrals.kinetic_energy - 1.0).abs();
        assert!(error < 0.04 || ["stalled", "iteration_limit"].contains(&narrow.status), "{error}: {}", narrow.status);
    }
}

#[test]
fn a_missed_mass_flow_fails_its_run_and_its_sweep() {
    let sweep = run(DUCT, "sweep --vary boundary.xmax.mass_flow=10,30").expect(4, &["not its `mass_flow` of 30"]);
    assert_eq!(column(&sweep, "status"), ["converged", "target_missed"]);
    let warnings = column(&sweep, "warnings");
    assert!(warnings[0].is_empty() && warnings[1].contains("kg/s, not its `mass_flow` of 30"), "{warnings:?}");
    let in_time = run(DUCT, "run --set boundary.xmax.mass_flow=30 --set unsteady.end_time=1e-3").expect(4, &["choked"]);
    assert_eq!(in_time.summary()["status"], "target_missed");
}

#[test]
fn averages_stay_within_their_values_when_gas_flows_back() {
    // Nearly as much flows back through the cold half of the outlet as forwards through the other.
    let text = format!(
        "mesh.box.cubes = [4, 8]
        gas.gas_constant = 1
        initial = {{ pressure = 1, temperature = '1 + 0.2 * sin(2 * pi * y)', velocity = ['0.04 + 0.3 * sin(2 * pi * y)', 0] }}
        boundary.xmin = {{ type = 'supersonic_inlet', pressure = 1, temperature = 1, velocity = [0.1, 0] }}
        boundary.xmax.type = 'supersonic_outlet'\n{}",
        periodic("y")
    );
    let summary = summary(&mut solver(&problem(&text, "order=1"), &cpu()));
    let (outlet, flow) = (summary.boundaries["xmax"], summary.turbomachinery.unwrap().through_flow.unwrap());
    assert!(outlet.mass_flow > 0.0 && outlet.backflow.unwrap() > 0.45, "{outlet:?}");
    for (pressure, temperature) in
        [(outlet.total_pressure, outlet.total_temperature), (flow.outlet.total_pressure, flow.outlet.total_temperature)]
    {
        assert!((1.0..1.06).contains(&pressure) && (0.8..1.22).contains(&temperature), "{flow:#?}");
    }
    assert!((0.0..0.3).contains(&flow.outlet.mach), "{flow:#?}");
}

#[test]
fn reversed_flow_at_an_inlet_is_marked() {
    let text = DUCT.replace("mass_flow = 10", "pressure = 9e4") + "steady.max_iterations = 30";
    let sweep = run(&text, "sweep --vary boundary.xmax.pressure=90000,110000");
    assert_eq!(column(&sweep, "reversed_flow"), ["0", "1"]);
    assert!(column(&sweep, "warnings")[1].contains("crosses `xmin` flows backwards"), "{}", sweep.err);
    let summary: serde_json::Value = serde_json::from_str(&sweep.result("02_110000/summary.json")).unwrap();
    assert_eq!((&summary["reversed_flow"], number(&summary["boundaries"]["xmin"]["backflow"])), (&true.into(), 1.0));
}

fn pulse(cfl: f64) -> String {
    format!(
        "mesh.box.cubes = [100, 1]
        initial = {{ density = 1, pressure = '1 + 0.01 * exp(-200 * (x - 0.5)^2)' }}
        unsteady = {{ end_time = 1, cfl = {cfl} }}\n{}{}",
        periodic("x"),
        boundaries("slip", "ymin ymax")
    )
}

#[test]
fn an_instability_that_the_limiter_holds_has_diverged() {
    for options in [cpu(), gpu()] {
        let summary = solve(&problem(&pulse(1.4), "flux=roe"), &options);
        assert_eq!((summary.status, summary.divergence.unwrap().quantity), ("diverged", "residual"));
    }
}

#[test]
fn a_stable_run_above_the_safe_cfl_number_finishes_undisturbed_by_its_test() {
    // A sound wave that steepens, so that its residual grows.
    let text = format!(
        "mesh.box = {{ cubes = [64, 1], size = [1, 0.015625] }}
        initial = {{ density = '(1 + 0.04 * sin(2 * pi * x))^5', pressure = '(1 + 0.04 * sin(2 * pi * x))^7 / 1.4', \
                     velocity = ['0.2 * sin(2 * pi * x)', 0] }}
        output.every = 10
        unsteady = {{ end_time = 0.9, cfl = 1.3 }}\n{}{}",
        periodic("x"),
        boundaries("slip", "ymin ymax")
    );
    let [mut watched, mut unwatched] = [(); 2].map(|()| solver(&problem(&text, ""), &cpu()));
    let mut was_tested = false;
    let watch = |view: &mut View| {
        was_tested |=
            *view.status() == Status::Running && format!("{:?}", view.solver().profile()).contains("stability");
        Ok(ControlFlow::Continue(()))
    };
    assert_eq!(watched.run(watch).unwrap(), Status::Finished);
    assert!(was_tested);
    let watched = summary(&mut watched);
    unwatched.advance(watched.iterations).unwrap();
    assert_eq!(summary(&mut unwatched).state_digest, watched.state_digest);
}

#[test]
fn bdf2_records_the_drop_that_it_measured() {
    let text = pulse(1.0).replace("100, 1", "20, 1").replace("cfl = 1", "method = 'bdf2', dt = 0.5, inner_orders = 12");
    let summary = solve(&problem(&text, "precision=f32"), &cpu());
    assert_eq!((summary.status, &summary.warnings[..]), ("finished", &[][..]));
    assert!((1.0..7.0).contains(&summary.residual_drop), "{}", summary.residual_drop);
}

#[test]
fn a_restart_past_its_end_time_says_so() {
    let first = run(&pulse(0.8), "run --set unsteady.end_time=0.02").expect(0, &[]);
    assert_eq!(first.summary()["warnings"], serde_json::json!([]));
    let again = first.then(&words("run case.toml --backend cpu --restart --set unsteady.end_time=0.01"));
    let summary = again.expect(0, &["`unsteady.end_time` of 0.01 s is already past"]).summary();
    assert!(summary["warnings"][0].as_str().unwrap().contains("at 0.02 s"), "{summary:#}");
}

#[test]
fn the_summary_has_every_warning_and_the_free_stream() {
    let text = "mesh.box.cubes = [4, 4]
        gas = { viscosity = 1e-3, prandtl = 1 }
        freestream = { mach = 0.5, alpha = 4 }
        steady.max_iterations = 1
        boundary = { xmin.type = 'farfield', xmax.type = 'farfield', ymin.type = 'wall', ymax.type = 'farfield' }";
    let again = run(text, "run").then(&words("run case.toml --backend cpu --restart --set freestream.alpha=5"));
    let (summary, told) = (again.summary(), Vec::from_iter(again.err.lines().map(|it| &it["warning: ".len()..])));
    assert!(told.len() >= 4 && summary["warnings"] == serde_json::json!(told), "{told:?} {summary:#}");
    let stream = ["alpha", "beta", "mach", "reynolds"].map(|key| number(&summary["freestream"][key]));
    assert_relative_eq!(stream[..], [5.0, 0.0, 0.5, 1.225 * 170.15 / 1e-3][..], max_relative = 1e-3);
}

fn coarse_walls(summary: &Summary) -> Vec<&str> {
    summary.warnings.iter().filter(|it| it.starts_with("y+")).map(|it| it.split('`').nth(1).unwrap()).collect()
}

#[test]
fn y_plus_is_reported_and_held_against_the_range_of_the_walls_treatment() {
    let summary = converge(&problem(&couette("laminar", 0.01, ""), ""), &cpu());
    let (found, expected) = (summary.boundaries["ymin"].y_plus.unwrap(), 0.125 * (0.1f64 / 0.01).sqrt());
    assert_relative_eq!([found.mean, found.max][..], [expected; 2][..], max_relative = 2e-3);
    assert!(solve(&problem(DUCT, ""), &cpu()).boundaries["ymin"].y_plus.is_none());

    for (model, viscosity, wall, coarse) in [
        ("sa", 0.01, ", wall_law = 'none'", &[][..]),
        ("sa", 1e-5, ", wall_law = 'none'", &["ymin"]),
        ("sst", 1e-9, "", &["ymax", "ymin"]),
        ("wale", 1e-5, "", &["ymax", "ymin"]),
    ] {
        let text = couette(model, viscosity, wall) + "unsteady = { method = 'bdf2', dt = 1e-3, end_time = 1e-3 }";
        assert_eq!(coarse_walls(&solve(&problem(&text, ""), &cpu())), coarse, "{model} at {viscosity}");
    }
}
