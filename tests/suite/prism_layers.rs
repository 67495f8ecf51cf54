//! Thin prisms on a curved wall of irregular triangles, as meshers make them.

use std::ops::ControlFlow;
use std::sync::Arc;

use faceflux::math::Vec3;
use faceflux::mesh::MeshData;
use faceflux::solver::{Problem, Status};

use crate::meshes::{bent, extruded, mapped, planar};
use crate::support::*;

/// A sector between the radii 1 and 2, whose layers grow `e^stretch` times from the inner wall, `zmin`, to the outer.
fn annulus(mesh: MeshData, stretch: f64, text: &str) -> Arc<Problem> {
    let place = |at: Vec3| bent(Vec3::new((stretch * at.z).exp_m1() / stretch.exp_m1(), at.x, at.y), 60.0);
    let text = format!("initial.pressure = 1\ninitial.temperature = 1\n{}{text}", periodic("xy"));
    problem_on(mapped(mesh, place), &text, "")
}

/// The walls are at rest. A sliding one moves along its facets, whose slopes are right only to first order.
#[test]
fn laminar_flow_along_an_annulus_is_second_order() {
    // With a constant viscosity, Poiseuille's flow is exact at any density.
    let text = "physics.model = 'laminar'
        gas = { gas_constant = 1, viscosity = 0.01 }
        source.momentum = [0, 0, 0.008]
        exact = { density = 1, pressure = 1, velocity = [0, 0, '0.2 * (1 - x^2 - y^2 + 3 * log(x^2 + y^2) / log(4))'] }
        boundary.zmin = { type = 'wall', temperature = 1 }
        boundary.zmax = { type = 'wall', temperature = 1 }";
    let error = |n: usize| {
        let problem = annulus(extruded(&planar([n, n], 1.0), 3 * n as u32), 5.0, text);
        converge(&problem, &cpu()).errors.unwrap().velocity.l2
    };
    let order = (error(8) / error(16)).log2();
    println!("annulus, prisms: order {order:.2}");
    assert!(order >= 1.8, "{order}");
}

#[test]
fn a_turbulent_layer_converges_and_its_friction_evens_out_with_the_mesh() {
    let text = "physics.model = 'sa'
        steady.max_iterations = 40
        gas = { gas_constant = 1, viscosity = 1e-6 }
        initial.nu_tilde = 1e-4
        initial.velocity = [0, 0, 0.1]
        boundary.zmin = { type = 'wall', temperature = 1 }
        boundary.zmax = { type = 'wall', temperature = 1, velocity = [0, 0, 0.2] }";
    let scatter = |n: usize| {
        let mut solver = solver(&annulus(extruded(&planar([n, n], 1.0), 36), 8.0, text), &cpu());
        assert_eq!(solver.run(|_| Ok(ControlFlow::Continue(()))).unwrap(), Status::Converged);
        // The first layer is equally thick everywhere, so its speed is in proportion to the friction.
        let state = solver.sync("end").unwrap().state().unwrap();
        let speeds = state.slice(ndarray::s![..2 * n * n, 3]);
        speeds.std(0.0) / speeds.mean().unwrap()
    };
    let [coarse, fine] = [8, 16].map(scatter);
    assert!(coarse < 0.05 && fine < 0.8 * coarse, "{coarse} and {fine}");
}
