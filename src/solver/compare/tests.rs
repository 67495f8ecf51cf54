//! Errors planted in single shaders are found, named and placed.

use super::*;
use crate::backend::cpu::Instructions;
use crate::case::Case;

const CASE: &str = r#"
    mesh.box = { shape = "tri", cubes = [10, 10] }
    steady.method = "explicit"
    numerics.scatter = "gather"
    freestream.mach = 0.5
    initial.pressure = "1e5 * (1 + 0.2 * sin(2 * pi * x) * cos(3 * y))"
    initial.velocity = ["100 + 50 * cos(2 * pi * x)", "40 * sin(5 * y)"]
    periodic = [{ pair = ["xmin", "xmax"] }]
    boundary = { ymin.type = "wall", ymax.type = "farfield" }
"#;

fn with_edit(precision: &str, edit: Option<(&'static str, &'static str)>) -> Comparison {
    let case = Case::parse(CASE, &[format!("numerics.precision={precision}")]).unwrap();
    let adapter = Adapter::all().pop().expect("the tests need an adapter");
    let options = Options { checked_shaders: true, ..Options::on(Some(adapter.clone())) };
    let gpu = |scheme: Scheme| {
        let mut gpu = options.gpu(&adapter, scheme.widths())?;
        gpu.edit = edit;
        Ok(gpu)
    };
    compare_with(&Arc::new(Problem::new(case).unwrap()), &options, Extent { steps: 4, has_adjoint: false }, &gpu)
        .unwrap()
}

#[test]
fn a_small_error_in_one_kernel_is_named() {
    assert!(with_edit("f64", None).agree());
    let plants = [
        ("f64", "face_fluxes", ("normal = whole * per_area", "normal = whole * per_area * 1.000000001")),
        (
            "f64",
            "gradients",
            (
                "gradient.pressure + weight * change.pressure",
                "gradient.pressure + weight * change.pressure * 1.000000001",
            ),
        ),
        ("f64", "update", ("-parameters.weight * step", "-1.000000001 * parameters.weight * step")),
        ("mixed", "boundary_fluxes", ("normal * pressure, 0.0", "normal * pressure * 1.000001, 0.0")),
        ("f32", "face_fluxes", ("return InteriorFlux(flux, area)", "return InteriorFlux(flux, area * 1.001)")),
    ];
    for (precision, kernel, edit) in plants {
        let found = with_edit(precision, Some(edit));
        let at_fault = found.kernels.iter().filter(|(_, difference)| !difference.is_rounding());
        assert_eq!(at_fault.map(|&(name, _)| name).collect::<Vec<_>>(), [kernel]);
        assert!(!found.agree() && found.first_step_at_fault().is_some(), "{kernel}");
    }
}

#[test]
fn an_error_in_one_cell_is_placed() {
    let edit = (
        "store_state(cell, next);",
        "store_state(cell, Primitive(next.density + 1e-11 * real(cell == 77u), next.velocity, next.pressure));",
    );
    let found = with_edit("f64", Some(edit));
    let mesh = Problem::new(Case::parse(CASE, &[]).unwrap()).unwrap().mesh;
    let (kernel, difference) = found.first_kernel_at_fault().unwrap();
    assert_eq!((kernel, difference.worst_cell), ("update", Some(mesh.locality_order()[77] as usize)));
    assert_eq!(found.first_step_at_fault().unwrap().1.worst_cell, difference.worst_cell);
}

#[test]
fn every_instruction_set_gives_the_same_bits() {
    let runs = [
        "numerics.scatter=auto numerics.precision=mixed",
        "numerics.scatter=atomic physics.model=laminar",
        "steady.method=implicit steady.cfl=1500 physics.model=sst",
    ];
    for settings in runs {
        let case = Case::parse(CASE, &settings.split(' ').map(String::from).collect::<Vec<_>>()).unwrap();
        let (problem, options) = (Arc::new(Problem::new(case).unwrap()), Options::default());
        let scheme = options.scheme(&problem.case).unwrap();
        let states = Instructions::available().into_iter().map(|instructions| {
            let cpu = options.cpu(scheme.widths()).unwrap().with_instructions(instructions);
            let mut solver = Solver::on(Box::new(cpu), problem.clone(), scheme).unwrap();
            solver.advance(2).unwrap();
            scaled_state_after_step(&mut solver).unwrap()
        });
        let states: Vec<_> = states.collect();
        assert!(states.iter().all(|state| *state == states[0]), "{settings}");
    }
}
