//! Mixing planes, and the figures of a machine with several rows.

use approx::assert_relative_eq;
use faceflux::math::Vec3;
use faceflux::mesh::{BoxShape, FaceGroup};
use faceflux::output::Summary;

use crate::meshes::{bent, mapped, squares};
use crate::support::*;
use crate::zones::*;

/// Mass and total enthalpy, over the whole wheel.
#[track_caller]
fn assert_conserved(found: &Summary, [first, second]: [&str; 2]) {
    let [upstream, downstream] = [first, second].map(|row| found.rows[row]);
    let ratio = upstream.wheel.unwrap().passages / downstream.wheel.unwrap().passages;
    let (exit, entry) = (upstream.through_flow.unwrap().outlet, downstream.through_flow.unwrap().inlet);
    assert_relative_eq!(exit.mass_flow * ratio, entry.mass_flow, max_relative = 1e-13);
    assert_relative_eq!(exit.enthalpy_flow * ratio, entry.enthalpy_flow, max_relative = 1e-13);
}

/// A cascade whose second row has another pitch, and moves.
fn cascade(inlet: &str, outlet: &str) -> (Summary, ndarray::Array2<f64>) {
    let zones = vec![rectangle([8, 20], [0.0, 1.0], [0.0, 1.0]), rectangle([8, 9], [1.0, 2.0], [0.0, 0.7])];
    let text = format!(
        "gas.gas_constant = 1\nzone.b.velocity = [0, 0.3]\nboundary.'a/xmin' = {inlet}\nboundary.'b/xmax' = {outlet}\n{}{}",
        periodic("y"),
        joined('x', "mixing_plane")
    );
    let mut solver = solver(&zoned(zones, &text, ""), &cpu());
    let found = finish(&mut solver);
    assert_eq!(found.status, "converged", "{text}");
    (found, solver.sync("end").unwrap().state().unwrap())
}

#[test]
fn the_shipped_stage_converges_and_its_shaft_gives_the_rise_in_enthalpy() {
    let found = converge(&shipped("stage"), &cpu());
    let machine = found.turbomachinery.unwrap();
    assert!(found.iterations <= 25, "{}", found.iterations);
    assert_conserved(&found, ["rotor", "stator"]);
    assert_relative_eq!(
        machine.shaft.unwrap().power,
        machine.through_flow.unwrap().enthalpy_flow_rise,
        max_relative = 2e-4
    );
    assert_relative_eq!(machine.through_flow.unwrap().total_pressure_ratio, 1.2, max_relative = 0.005);
    let stator = found.rows["stator"];
    assert!(
        stator.shaft.is_none() && stator.through_flow.unwrap().outlet.flow_angle.unwrap().abs() < 4.0,
        "{stator:#?}"
    );
}

#[test]
fn it_conserves_before_convergence_too_and_on_faces_that_follow_no_bands() {
    let mut solver = solver(&zoned(sectors(BoxShape::Tet, 24.0), &stage("sa", "mixing_plane"), ""), &cpu());
    solver.advance(2).unwrap();
    assert_conserved(&summary(&mut solver), ["a", "b"]);
    let found = finish(&mut solver);
    assert!(found.status == "converged" && found.iterations < 40, "{found:#?}");
    assert_conserved(&found, ["a", "b"]);
    // The gas is hotter at the casing, and each band keeps its own.
    let fields = snapshot(&mut solver).cells;
    let temperatures = &fields.iter().find(|it| it.name == "temperature").unwrap().values;
    let cells = solver.problem().mesh().cell_centres().iter().zip(temperatures).filter(|(at, _)| at.z > 1.0);
    assert!(
        cells.clone().count() > 0 && cells.into_iter().all(|(at, found)| (found / at.x.hypot(at.y) - 1.0).abs() < 0.15)
    );
}

#[test]
fn a_wake_leaves_it_as_the_uniform_flow_of_the_same_fluxes() {
    let wake = "total_pressure = '1 - 0.1 * sin(pi * y)^6', total_temperature = '1 + 0.2 * sin(pi * y)^6'";
    let (found, state) =
        cascade(&format!("{{ type = 'inlet', {wake}, direction = [1, 0.5] }}"), "{ type = 'outlet', pressure = 0.8 }");
    let (exit, behind) = (found.rows["a"].through_flow.unwrap().outlet, found.rows["b"].through_flow.unwrap().outlet);
    assert_relative_eq!(behind.total_pressure, exit.mixed_out.unwrap().total_pressure, max_relative = 2e-4);
    assert!(exit.total_pressure - behind.total_pressure > 2e-3, "{found:#?}");
    assert_relative_eq!(behind.mass_flow / 0.7, exit.mass_flow, max_relative = 1e-7);
    assert!((160..232).all(|cell| (state[[cell, 0]] / state[[160 + cell % 8, 0]] - 1.0).abs() < 1e-7));
}

#[test]
fn a_machine_with_no_blades_has_no_loss_though_its_ends_move_differently() {
    let inlet = "{ type = 'inlet', total_pressure = 1, total_temperature = 1, direction = [1, 0.5] }";
    let flow = cascade(inlet, "{ type = 'outlet', pressure = 0.8 }").0.turbomachinery.unwrap().through_flow.unwrap();
    let losses = [flow.loss_coefficient, flow.exit_loss_coefficient, flow.mixed_out_loss_coefficient.unwrap()];
    assert!(losses.iter().all(|it| it.abs() < 1e-5), "{losses:?}");
}

#[test]
fn it_stands_flow_that_is_reversed_wholly_or_in_part_and_flow_that_is_supersonic() {
    let inlet = |total: &str| format!("{{ type = 'inlet', total_pressure = '{total}', total_temperature = 1 }}");
    let (found, _) = cascade(&inlet("1"), "{ type = 'outlet', pressure = 1.05, backflow_temperature = 1.5 }");
    let [near, far] = ["a/xmax", "b/xmin"].map(|name| found.boundaries[name]);
    assert!(near.mass_flow < -0.02 && (near.total_temperature - 1.5).abs() < 1e-6, "{near:?}");
    assert_relative_eq!(near.mass_flow, -far.mass_flow / 0.7, max_relative = 1e-13);

    let (found, state) = cascade(&inlet("1 - 0.1 * sin(pi * y)^6"), "{ type = 'outlet', pressure = 0.97 }");
    let at_plane = (0..20).map(|row| state[[8 * row + 7, 1]]);
    assert!(at_plane.clone().any(|speed| speed < -0.01) && at_plane.clone().any(|speed| speed > 0.1));
    assert_relative_eq!(
        found.boundaries["a/xmax"].mass_flow,
        -found.boundaries["b/xmin"].mass_flow / 0.7,
        max_relative = 1e-13
    );

    let fast =
        "{ type = 'supersonic_inlet', pressure = 1, temperature = '1 + 0.2 * sin(2 * pi * y)', velocity = [2, 0.3] }";
    let (found, _) = cascade(fast, "{ type = 'supersonic_outlet' }");
    let (exit, behind) = (found.rows["a"].through_flow.unwrap().outlet, found.rows["b"].through_flow.unwrap().outlet);
    assert!((exit.pressure - 1.0).abs() < 1e-3 && (behind.mach - exit.mach).abs() < 0.02, "{found:#?}");
}

#[test]
fn a_radial_one_keeps_the_angular_momentum_and_carries_the_turbulence() {
    let sector = |cells, offset, degrees| {
        mapped(squares(cells), |at| bent(Vec3::new(0.3 * (at.x + offset), at.y, 0.0), degrees))
    };
    let text = format!(
        "physics.model = 'sa'\ngas = {{ gas_constant = 1, viscosity = 1e-9 }}
        zone.a.rotation = {{ axis = [0, 0, 1], rate = 0.4 }}
        boundary.'a/xmin' = {{ type = 'inlet', total_pressure = 1, total_temperature = 1, direction = {{ radial = 1, tangential = 1 }}, \
            nu_tilde_ratio = '100 + 50 * sin(18 * atan(y / x))' }}
        boundary.'b/xmax' = {{ type = 'outlet', pressure = 0.96 }}\n{}{}",
        periodic("y"),
        joined('x', "mixing_plane")
    );
    let mut solver = solver(&zoned(vec![sector([12, 12], 0.0, 20.0), sector([12, 7], 1.0, 15.0)], &text, ""), &cpu());
    let found = finish(&mut solver);
    assert_conserved(&found, ["a", "b"]);
    let (centres, state) =
        (solver.problem().mesh().cell_centres().to_vec(), solver.sync("end").unwrap().state().unwrap());
    let moment = |cell: usize| centres[cell].x * state[[cell, 2]] - centres[cell].y * state[[cell, 1]];
    let entering = (0..12).map(|row| state[[12 * row + 11, 5]]).sum::<f64>() / 12.0;
    for cell in (144..centres.len()).step_by(12) {
        assert_relative_eq!(moment(cell), moment(0), max_relative = 2e-3);
        assert_relative_eq!(state[[cell, 5]], entering, max_relative = 0.02);
    }
    assert!(entering > 5e-8, "{entering:e}");
}

#[test]
fn coolant_and_bleed_stay_out_of_the_main_flows_figures() {
    let mut mesh = squares([12, 12]);
    // The first two faces of the inlet and of the outlet.
    for (name, first) in [("coolant", 0), ("bleed", 12)] {
        mesh.groups.push(FaceGroup::new(name, (0..2).map(|row| [first + 13 * row, first + 13 * row + 13]).collect()));
    }
    let text = format!(
        "gas.gas_constant = 1\nmachine = {{ inlet = 'xmin', outlet = 'xmax' }}\n{}
        boundary.xmin = {{ type = 'inlet', total_pressure = 1, total_temperature = 2 }}
        boundary.coolant = {{ type = 'inlet', total_pressure = 1, total_temperature = 1 }}
        boundary.xmax = {{ type = 'outlet', pressure = 0.9 }}\nboundary.bleed = {{ type = 'outlet', pressure = 0.9 }}",
        periodic("y")
    );
    let found = converge(&problem_on(mesh, &text, ""), &cpu());
    let flow = found.turbomachinery.unwrap().through_flow.unwrap();
    assert_relative_eq!(flow.inlet.total_temperature, 2.0, max_relative = 1e-9);
    assert_relative_eq!(flow.mass_flow, found.boundaries["xmax"].mass_flow, max_relative = 1e-13);
    assert_relative_eq!(flow.coolant_flow.unwrap(), -found.boundaries["coolant"].mass_flow, max_relative = 1e-13);
    assert_relative_eq!(flow.bleed_flow.unwrap(), found.boundaries["bleed"].mass_flow, max_relative = 1e-13);
    assert!(flow.enthalpy_flow_rise.abs() < 1e-3 * flow.inlet.enthalpy_flow, "{flow:#?}");
}
