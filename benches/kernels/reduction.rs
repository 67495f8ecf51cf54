//! `Array::sums`, against the solver's sums of its residual norms.

use std::sync::Arc;

use faceflux::Result;
use faceflux::case::Case;
use faceflux::kernels::{Array, Context};
use faceflux::ndarray::Array2;
use faceflux::solver::{Options, Problem, Solver};

use crate::{kernels_ms, median_ms, print_row, profiled};

/// The numbers that the solver reduces for each cell.
const MEASURES: usize = 16;
const STEPS: usize = 20;
const CASE: &str = r#"
    mesh.box = { shape = "hex", cubes = [160, 160, 160] }
    periodic = [{ pair = ["xmin", "xmax"] }, { pair = ["ymin", "ymax"] }, { pair = ["zmin", "zmax"] }]
    initial = { density = 1.4, pressure = 1, velocity = ["0.4 * sin(2 * pi * y)", 0, 0] }
    numerics.precision = "f64"
    unsteady.end_time = 1000"#;

pub fn compare(options: &Options) -> Result<()> {
    let problem = Arc::new(Problem::new(Case::parse(CASE, &[])?)?);
    let (cells, mut solver) = (problem.mesh().cells(), Solver::new(problem, &profiled(options))?);
    solver.advance(STEPS)?;
    solver.sync("end")?;
    let in_solver = kernels_ms(&solver.profile(), &["reduce"], "measure_cells");
    drop(solver);

    let values = Array2::from_shape_fn((cells, MEASURES), |(row, column)| ((row + column) as f64).sin());
    let on_arrays = |options: &Options| {
        let context = Context::new(options)?;
        let array = Array::from_host(&context, values.view())?;
        median_ms(&context, || array.sums().map(drop)).map(|call| (call, context.profile()))
    };
    // A call has two launches.
    print_row(
        "f64",
        "The kernel `reduce`",
        [in_solver, 2.0 * kernels_ms(&on_arrays(&profiled(options))?.1, &["reduce"], "reduce")],
    );
    print_row("f64", "Sums, brought to the host", [in_solver, on_arrays(options)?.0]);
    Ok(())
}
