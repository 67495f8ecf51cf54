//! Couples a wall's temperature to the flow: gas lies on a slab that is heated from below, under a cold lid.
//!
//! `cargo run --release --example coupled_wall [DEVICE]` runs on the `cpu`, the best `gpu`, or one that is named.

use std::sync::Arc;

use faceflux::backend::Adapter;
use faceflux::case::Case;
use faceflux::solver::{BoundaryValue, Options, Problem, Solver};

/// In K: under the slab, and of the lid.
const HOT: f64 = 400.0;
const COLD: f64 = 300.0;
/// Of the slab, in W/(m² K).
const CONDUCTANCE: f64 = 100.0;
const DEPTH: f64 = 1e-3;
const VISCOSITY: f64 = 2e-5;
const PRANDTL: f64 = 0.7;
const GAS_CONSTANT: f64 = 287.0;

fn main() -> faceflux::Result<()> {
    let adapter = match std::env::args().nth(1).as_deref() {
        None | Some("cpu") => None,
        Some("gpu") => Some(Adapter::find(None)?),
        name => Some(Adapter::find(name)?),
    };
    let case = Case::builder()
        .set("mesh.box.shape", "quad")
        .set("mesh.box.cubes", [4, 16])
        .set("mesh.box.size", [DEPTH, DEPTH])
        .set("physics.model", "laminar")
        .set("gas.viscosity", VISCOSITY)
        .set("gas.prandtl", PRANDTL)
        .set("gas.gas_constant", GAS_CONSTANT)
        .set("initial.pressure", 1e4)
        .set("initial.temperature", COLD)
        .set("boundary.xmin.type", "symmetry")
        .set("boundary.xmax.type", "symmetry")
        .set("boundary.ymin.type", "wall")
        .set("boundary.ymin.temperature", HOT)
        .set("boundary.ymax.type", "wall")
        .set("boundary.ymax.temperature", COLD)
        .build()?;
    let mut solver = Solver::new(Arc::new(Problem::new(case)?), &Options::on(adapter))?;

    let mut wall = faceflux::ndarray::Array1::from_elem(4, HOT);
    for _ in 0..30 {
        solver.advance(2)?;
        let mut view = solver.sync("coupling")?;
        // The slab's model: what the gas takes from it cools its top. Half of each change keeps the two stable.
        let of_slab = HOT - view.boundary("ymin")?.heat_flux / CONDUCTANCE;
        wall = 0.5 * (wall + of_slab.mapv(|temperature| temperature.clamp(COLD, HOT)));
        view.set_boundary("ymin", BoundaryValue::Temperature, wall.view())?;
    }

    let of_gas = VISCOSITY * 3.5 * GAS_CONSTANT / PRANDTL / DEPTH;
    let exact = (CONDUCTANCE * HOT + of_gas * COLD) / (CONDUCTANCE + of_gas);
    println!("the wall settles at {:.4} K, and two resistances in series give {exact:.4} K", wall[0]);
    assert!(wall.iter().all(|temperature| (temperature - exact).abs() < 0.02), "the wall is at {wall}");
    Ok(())
}
