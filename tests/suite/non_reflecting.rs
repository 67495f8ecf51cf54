//! A steady disturbance leaves through a near boundary as it does through a far one.
//!
//! A band of sources, which vary over the pitch, stands for a blade row.

use std::sync::Arc;

use approx::assert_relative_eq;
use faceflux::mesh::MeshData;
use faceflux::output::Summary;
use faceflux::solver::Problem;

use crate::support::*;
use crate::zones::*;

const CELLS: usize = 32;

fn between(start: f64, end: f64) -> MeshData {
    rectangle([((end - start) * CELLS as f64) as usize, CELLS], [start, end], [0.0, 1.0])
}

/// The blades move along y at `speed`.
fn text([inlet, outlet]: [&str; 2], zone: &str, speed: f64, non_reflecting: bool) -> String {
    let mass = "0.03 * sin(2 * pi * y) * exp(-(x / 0.08)^2)";
    format!(
        "gas.gas_constant = 1\nzone.{zone}.velocity = [0, {speed:?}]\n{}
        source = {{ mass = '{mass}', momentum = ['0.5 * {mass}', '0.25 * {mass}'], energy = '3.5 * {mass}' }}
        boundary.'{inlet}' = {{ type = 'inlet', total_pressure = 1, total_temperature = 1, direction = [2, 1], non_reflecting = {non_reflecting} }}
        boundary.'{outlet}' = {{ type = 'outlet', pressure = 0.85, non_reflecting = {non_reflecting} }}\n",
        periodic("y")
    )
}

/// The pressures within a quarter of a pitch of the sources.
fn near_sources(problem: &Arc<Problem>) -> (Summary, Vec<f64>) {
    let mut solver = solver(problem, &cpu());
    let (found, state) = (finish(&mut solver), solver.sync("end").unwrap().state().unwrap());
    assert_eq!(found.status, "converged");
    let cells = problem.mesh().cell_centres().iter().zip(state.column(4)).filter(|(at, _)| at.x.abs() < 0.25);
    (found, cells.map(|(_, pressure)| pressure - 0.85).collect())
}

fn alone(reach: f64, speed: f64, non_reflecting: bool) -> (Summary, Vec<f64>) {
    near_sources(&zoned(vec![between(-reach, reach)], &text(["xmin", "xmax"], "a", speed, non_reflecting), ""))
}

fn error(found: &[f64], wanted: &[f64]) -> f64 {
    let squares = found.iter().zip(wanted).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
    (squares / wanted.iter().map(|it| it * it).sum::<f64>()).sqrt()
}

#[test]
fn near_ports_give_what_far_ones_do_and_hold_their_means() {
    // The relative Mach numbers are 0.5, 0.7 and 1.3.
    for speed in [0.0, 0.9, -1.1] {
        let (_, far) = alone(1.5, speed, true);
        let ((summary, near), (_, reflected)) = (alone(0.25, speed, true), alone(0.25, speed, false));
        let errors = [error(&near, &far), error(&reflected, &far)];
        assert!(errors[0] < 0.03 && errors[1] > 0.15, "{speed}: {errors:?}");
        let flow = summary.turbomachinery.unwrap().through_flow.unwrap();
        assert_relative_eq!(flow.outlet.pressure, 0.85, max_relative = 1e-12);
        assert_relative_eq!(flow.inlet.total_pressure, 1.0, max_relative = 1e-6);
        assert_relative_eq!(flow.inlet.total_temperature, 1.0, max_relative = 1e-6);
    }
}

#[test]
fn mixing_planes_do_not_reflect_either() {
    for speed in [0.9, -1.1] {
        let zones = vec![
            rectangle([4, 5], [-1.0, -0.25], [0.0, 0.8]),
            between(-0.25, 0.25),
            rectangle([4, 3], [0.25, 1.0], [0.0, 1.3]),
        ];
        let planes = "interface = [{ pair = ['a/xmax', 'b/xmin'], type = 'mixing_plane' }, \
            { pair = ['b/xmax', 'c/xmin'], type = 'mixing_plane' }]";
        let (_, near) = near_sources(&zoned(zones, &(text(["a/xmin", "c/xmax"], "b", speed, false) + planes), ""));
        let error = error(&near, &alone(1.5, speed, true).1);
        assert!(error < 0.03, "{speed}: {error}");
    }
}

#[test]
fn an_outlet_may_hold_a_mass_flow_too() {
    let text = text(["xmin", "xmax"], "a", 0.9, true).replace("pressure = 0.85", "mass_flow = 0.4");
    let found = converge(&zoned(vec![between(-0.25, 0.25)], &text, ""), &cpu());
    assert_relative_eq!(found.boundaries["xmax"].mass_flow, 0.4, max_relative = 1e-7);
}

#[test]
fn a_port_with_no_pitch_is_refused() {
    let text = text(["xmin", "xmax"], "a", 0.0, true).replace(&periodic("y"), &boundaries("slip", "ymin ymax"));
    assert_refused(try_zoned(vec![between(0.0, 0.25)], &text, ""), "is to be non-reflecting, but `xmin` has no pitch");
}
