//! Orders of accuracy against exact solutions, with the default numerics. `--nocapture` shows the figures.

use std::f64::consts::{FRAC_PI_2, PI};

use faceflux::math::Vec3;
use faceflux::mesh::{FaceGroup, MeshData};
use faceflux::solver::Options;

use crate::meshes::{extruded, hexagons, mapped, planar, tetrahedra};
use crate::support::*;

/// Of the L2 error in density, when the spacing halves.
fn order(title: &str, coarse: usize, error: impl Fn(usize) -> f64) -> f64 {
    let (coarse, fine) = (error(coarse), error(2 * coarse));
    let order = (coarse / fine).log2();
    println!("{title}: errors {coarse:.3e} and {fine:.3e}, order {order:.2}");
    order
}

/// A vortex of strength 5 that moves at (1, 1) through a periodic box 12 wide, for one unit of time.
fn isentropic_vortex(mesh: MeshData, depth: f64, options: &Options) -> f64 {
    let field = |time: &str| {
        let (x, y) = (format!("(x - 5.5 - {time})"), format!("(y - 5.5 - {time})"));
        let bell = format!("{} * exp(0.5 * (1 - {x}^2 - {y}^2))", 5.0 / (2.0 * PI));
        let temperature = format!("(1 - ({bell})^2 / 7)");
        format!(
            "{{ density = '{temperature}^2.5', pressure = '{temperature}^3.5', velocity = ['1 - {y} * {bell}', '1 + {x} * {bell}'] }}"
        )
    };
    let seams = periodic(&"xyz"[..mesh.dimension]);
    let text = format!("initial = {}\nexact = {}\nunsteady.end_time = 1\n{seams}", field("0"), field("t"));
    let mesh = mapped(mesh, |at| Vec3::new(12.0 * at.x, 12.0 * at.y, depth * at.z));
    let summary = solve(&problem_on(mesh, &text, ""), options);
    assert_eq!((summary.status, summary.time), ("finished", 1.0));
    summary.errors.unwrap().density.l2
}

#[test]
fn isentropic_vortex_on_irregular_triangles() {
    let error = |n, options| isentropic_vortex(planar([n, n], 1.0), 0.0, &options);
    assert!(order("isentropic vortex, triangles", 48, |n| error(n, cpu())) >= 1.8);
    approx::assert_relative_eq!(error(48, gpu()), error(48, cpu()), max_relative = 1e-5);
}

#[test]
fn isentropic_vortex_on_irregular_tetrahedra() {
    let error = |n| isentropic_vortex(tetrahedra([n, n, 2]), 24.0 / n as f64, &cpu());
    assert!(order("isentropic vortex, tetrahedra", 32, error) >= 1.8);
}

#[test]
fn isentropic_vortex_on_irregular_polygons_and_polyhedra() {
    assert!(order("isentropic vortex, hexagons", 48, |n| isentropic_vortex(hexagons([n, n]), 0.0, &cpu())) >= 1.8);
    let error = |n| isentropic_vortex(extruded(&hexagons([n, n]), 2), 24.0 / n as f64, &cpu());
    assert!(order("isentropic vortex, hexagonal prisms", 48, error) >= 1.8);
}

/// Steady flow around a quarter of an annulus, at Mach 2.25 on its inner wall (Aftosmis, Gaitonde and Tavares,
/// AIAA J. 33, 1995).
fn supersonic_vortex(rings: usize, triangles: f64) -> f64 {
    let mut mesh = mapped(planar([rings, 4 * rings], triangles), |at| {
        let (sin, cos) = (at.y * FRAC_PI_2).sin_cos();
        Vec3::new(cos, sin, 0.0) * (1.0 + 0.384 * at.x)
    });
    let temperature = "(1 + 0.2 * 2.25^2 * (1 - 1 / (x^2 + y^2)))";
    let velocity = "['-2.25 * y / (x^2 + y^2)', '2.25 * x / (x^2 + y^2)']";
    let exact =
        format!("{{ density = '{temperature}^2.5', pressure = '{temperature}^3.5 / 1.4', velocity = {velocity} }}");
    let mut text = format!("gas.gas_constant = {}\ninitial = {exact}\nexact = {exact}\nsteady.orders = 4\n", 1.0 / 1.4);
    text += &(boundaries("wall", "xmin xmax") + &boundaries("supersonic_outlet", "ymax"));

    // Each face of the inlet is a boundary of its own, with the exact state.
    let inlet = mesh.groups.remove(2);
    for (index, face) in inlet.faces.iter().enumerate() {
        let radius = 0.5 * (mesh.nodes[face[0] as usize].x + mesh.nodes[face[1] as usize].x);
        let temperature = 1.0 + 0.2 * 2.25 * 2.25 * (1.0 - radius.powi(-2));
        let state = format!(
            "temperature = {temperature}, pressure = {}, velocity = [0, {}]",
            temperature.powf(3.5) / 1.4,
            2.25 / radius
        );
        text += &format!("boundary.in{index} = {{ type = 'supersonic_inlet', {state} }}\n");
        mesh.groups.push(FaceGroup::new(format!("in{index}"), [face.to_vec()].into_iter().collect()));
    }
    let summary = solve(&problem_on(mesh, &text, ""), &cpu());
    assert_eq!(summary.status, "converged");
    summary.errors.unwrap().density.l2
}

#[test]
fn supersonic_vortex_between_curved_walls() {
    assert!(order("supersonic vortex, quadrilaterals", 12, |rings| supersonic_vortex(rings, 0.0)) >= 1.7);
    assert!(order("supersonic vortex, triangles", 12, |rings| supersonic_vortex(rings, 1.0)) >= 1.7);
}

#[test]
fn turbulence_is_convected_to_the_order_that_is_asked() {
    let error = |n: usize, numerics: &str| {
        let wave = |time: &str| format!("'1e-6 * (2 + sin(2 * pi * (x + y - 0.6 * {time})))'");
        let flow = "density = 1, pressure = 1, velocity = [0.4, 0.2]";
        let text = format!(
            "physics.model = 'sa'\ngas = {{ gas_constant = 1, viscosity = 1e-6 }}
            initial = {{ {flow}, nu_tilde = {} }}\nexact = {{ {flow}, nu_tilde = {} }}
            unsteady = {{ method = 'bdf2', end_time = 0.25, dt = {} }}\n{}",
            wave("0"),
            wave("t"),
            0.25 / n as f64,
            periodic("xy")
        );
        solve(&problem_on(planar([n, n], 1.0), &text, numerics), &cpu()).errors.unwrap().nu_tilde.unwrap().l2
    };
    assert!((0.7..1.2).contains(&order("turbulence, first order", 16, |n| error(n, ""))));
    assert!(order("turbulence, second order", 16, |n| error(n, "turbulence_order=2")) >= 1.8);
}

#[test]
fn every_flux_and_limiter_solves_sods_shock_tube() {
    let text = include_str!("../../cases/sod/case.toml");
    for numerics in [
        "",
        "flux=hllc limiter=barth_jespersen",
        "flux=slau2 limiter=van_albada",
        "flux=rusanov gradient=green_gauss",
        "flux=low_dissipation",
    ] {
        let summary = solve(&problem(text, numerics), &cpu());
        let (left, right) = (summary.probes["left"], summary.probes["right"]);
        // The exact solution, from Toro's "Riemann Solvers and Numerical Methods for Fluid Dynamics".
        for (found, exact) in
            [(left.density, 0.42632), (right.density, 0.26557), (right.pressure, 0.30313), (right.velocity.x, 0.92745)]
        {
            approx::assert_relative_eq!(found, exact, max_relative = 2e-3);
        }
    }
}
