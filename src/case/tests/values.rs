//! Tests of the values and defaults that a case is read into.

use approx::{assert_abs_diff_eq, assert_relative_eq};

use super::*;
use crate::math::Vec3;
use crate::mesh::{BoxMesh, BoxShape, Motion, Plane};

fn freestream(settings: &[&str]) -> Freestream {
    parse(MINIMAL, settings).unwrap().freestream.unwrap()
}

#[track_caller]
fn assert_near(vector: Vec3, expected: [f64; 3]) {
    assert_abs_diff_eq!(&vector.to_array()[..], &expected[..], epsilon = 1e-14);
}

#[test]
fn defaults_are_filled_in() {
    let case = with("").unwrap();
    assert_eq!(
        case.mesh,
        MeshInput { source: MeshSource::File("wing.su2".into()), scale: None, naming: crate::mesh::Naming::Conditions }
    );
    assert_eq!((case.gas.gamma, case.gas.gas_constant), (1.4, 287.058));
    let stream = case.freestream.unwrap();
    assert_eq!((stream.pressure, stream.temperature, stream.alpha), (101_325.0, 288.15, 0.0));
    assert_relative_eq!(stream.density, 1.225, max_relative = 1e-4);
    assert_relative_eq!(stream.speed, 340.3 / 2.0, max_relative = 1e-4);
    let Numerics { flux, order, gradient, limiter, limiter_threshold, kappa, scatter, precision, .. } = case.numerics;
    assert_eq!((flux, order, limiter_threshold, kappa), (Flux::AllSpeed, 2, None, None));
    assert_eq!((case.model, case.gas.prandtl, case.gas.turbulent_prandtl), (Model::Euler, 0.72, 0.9));
    assert_eq!([gradient.name(), limiter.name(), scatter.name(), precision.name()], ["auto"; 4]);
    assert_eq!(
        case.march,
        March::Steady {
            method: SteadyMethod::Implicit,
            orders: 8.0,
            loads_within: None,
            max_iterations: 5000,
            cfl: None
        }
    );
    assert_eq!((case.reference.area, case.reference.length, case.reference.origin), (1.0, 1.0, Vec3::ZERO));
    assert_eq!(
        case.output,
        Output {
            volume: Volume::Auto,
            every: None,
            checkpoint_every: None,
            average_from: None,
            probes: vec![],
            fields: vec![],
            sections: vec![],
            stations: Default::default()
        }
    );
    assert_eq!(case.warnings, [""; 0]);
}

#[test]
fn wind_axes_follow_up() {
    let (sin, cos) = (0.5, 0.75f64.sqrt());
    let stream = freestream(&["freestream.alpha=30"]);
    assert_near(stream.drag_direction(3), [cos, 0.0, sin]);
    assert_near(stream.lift_direction(3), [-sin, 0.0, cos]);
    assert_near(stream.drag_direction(2), [cos, sin, 0.0]);
    assert_near(stream.lift_direction(2), [-sin, cos, 0.0]);
    assert_near(freestream(&["freestream.alpha=30", "freestream.up=y"]).drag_direction(3), [cos, sin, 0.0]);
    assert_near(freestream(&["freestream.alpha=30", "freestream.beta=30"]).drag_direction(3), [0.75, sin, sin * cos]);
}

#[test]
fn lift_on_the_nose_pitches_it_up() {
    let (stream, nose) = (freestream(&[]), Vec3::new(-1.0, 0.0, 0.0));
    for dimension in [2, 3] {
        assert_eq!(nose.cross(stream.lift_direction(dimension)).dot(stream.pitch_axis(dimension)), 1.0);
    }
}

#[test]
fn reynolds_fixes_the_pressure() {
    // The turbulent flat plate, whose SU2 case has this outlet pressure.
    let plate = freestream(&["freestream={ mach = 0.2, temperature = 300, reynolds = 5e6 }", "physics.model=euler"]);
    assert_relative_eq!(plate.pressure, 114_455.0, max_relative = 1e-4);
    let thick =
        freestream(&["gas.viscosity=2", "freestream.reynolds=100", "freestream.reynolds_length=4", "physics.model=sa"]);
    assert_relative_eq!(thick.density * thick.speed * 4.0 / 2.0, 100.0, max_relative = 1e-14);
}

#[test]
fn reynolds_needs_a_model() {
    let start = "line 3: `freestream.reynolds` is given, but `physics.model` is not";
    assert_refused(with("freestream.reynolds = 5e6"), start, "model = \"laminar\"");
}

#[test]
fn boundaries_and_pairs_are_read_in_order() {
    let case = with(
        "boundary.in = { type = 'inlet', total_pressure = 2e5, total_temperature = 300, direction = [3, 4] }
         boundary.out = { type = 'outlet', pressure = 90_000 }
         boundary.jet = { type = 'supersonic_inlet', temperature = 250, velocity = [700, 0] }
         periodic = [
            { pair = ['a', 'b'] },
            { pair = [1, 2], translation = [0, 2] },
            { pair = ['c', 'd'], rotation = { axis = [0, 0, 2], angle = -30 } },
         ]",
    )
    .unwrap();
    let [inlet, outlet, jet] = &case.boundaries[..] else { panic!("{:?}", case.boundaries) };
    let (Condition::Inlet(inflow), Condition::Outlet(outflow), Condition::SupersonicInlet(jet)) =
        (&inlet.condition, &outlet.condition, &jet.condition)
    else {
        panic!("{:?}", case.boundaries)
    };
    let vector = |given: &Option<VectorProfile>| given.as_ref().unwrap().at(Vec3::ZERO, Vec3::ZERO, None).unwrap();
    assert_eq!((inflow.drive.uniform_pressure(), inflow.total_temperature.constant()), (Some(2e5), Some(300.0)));
    assert_eq!(
        (vector(&inflow.direction), inflow.turbulence.uniform),
        (Vec3::new(3.0, 4.0, 0.0), Turbulence::default())
    );
    assert_eq!((outlet.name.as_str(), outflow.drive.uniform_pressure()), ("out", Some(9e4)));
    assert_eq!((jet.pressure.constant(), jet.temperature.constant()), (Some(101_325.0), Some(250.0)));
    assert_eq!(vector(&jet.velocity), Vec3::new(700.0, 0.0, 0.0));

    let rotation = Motion::Rotation { axis: Vec3::new(0.0, 0.0, 1.0), origin: Vec3::ZERO, angle: -30.0 };
    let motions: Vec<_> = case.periodic.iter().map(|pair| pair.motion).collect();
    assert_eq!(motions, [None, Some(Motion::Translation(Vec3::new(0.0, 2.0, 0.0))), Some(rotation)]);
    assert_eq!(case.periodic[1].names, ["1", "2"]);
}

#[test]
fn a_supersonic_inlet_defaults_to_the_free_stream() {
    let case = parse(MINIMAL, &["freestream={ mach = 2, alpha = 5 }", "boundary.in.type=supersonic_inlet"]).unwrap();
    let Condition::SupersonicInlet(inflow) = &case.boundaries[0].condition else { panic!("{case:?}") };
    assert_eq!((inflow.pressure.constant(), inflow.temperature.constant()), (Some(101_325.0), Some(288.15)));
    assert!(inflow.velocity.is_none());
}

#[test]
fn a_box_takes_its_dimension_from_its_cubes() {
    for (setting, shape, cubes, size) in [
        ("mesh={ box.cubes = [4, 2] }", BoxShape::Quad, [4, 2, 1], [1.0; 3]),
        ("mesh={ box.cubes = [4, 2, 1e1] }", BoxShape::Hex, [4, 2, 10], [1.0; 3]),
        (
            "mesh={ box = { cubes = [4, 2], shape = 'tri', size = [3, 0.5] } }",
            BoxShape::Tri,
            [4, 2, 1],
            [3.0, 0.5, 1.0],
        ),
    ] {
        let expected = MeshSource::Box(BoxMesh { shape, cubes, size: size.into() });
        assert_eq!(parse(MINIMAL, &[setting]).unwrap().mesh.source, expected);
    }
}

#[test]
fn time_steps_come_from_cfl_or_dt() {
    let march = |text| with(text).unwrap().march;
    assert_eq!(
        march("unsteady.end_time = 2"),
        March::Unsteady {
            method: UnsteadyMethod::Explicit,
            inner_orders: 3.0,
            inner_iterations: 20,
            end_time: 2.0,
            step: Step::Cfl(0.8),
            max_steps: None
        }
    );
    assert_eq!(
        march("unsteady = { end_time = 2, dt = 0.5, max_steps = 1e5 }"),
        March::Unsteady {
            method: UnsteadyMethod::Explicit,
            inner_orders: 3.0,
            inner_iterations: 20,
            end_time: 2.0,
            step: Step::Fixed(0.5),
            max_steps: Some(100_000)
        }
    );
}

#[test]
fn settings_replace_create_and_reach_into_lists() {
    let settings = [
        "numerics.flux=slau2",
        "numerics.flux = \"hllc\"",
        "mesh.file=meshes/my wing=2.su2",
        "output.probes.\"a.b=c\"=[1, 2]",
        "output.probes.'a.b=c'.1=-3",
        "periodic=[{ pair = ['a', 'b'] }]",
        "periodic.0.pair.1=c",
    ];
    let case = parse(MINIMAL, &settings).unwrap();
    assert_eq!(case.numerics.flux, Flux::Hllc);
    assert_eq!(case.mesh.source, MeshSource::File("meshes/my wing=2.su2".into()));
    assert_eq!(case.output.probes, [Probe { name: "a.b=c".into(), point: Vec3::new(1.0, -3.0, 0.0) }]);
    assert_eq!(case.periodic[0].names, ["a", "c"]);
}

#[test]
fn doubtful_values_and_idle_keys_are_warned_of() {
    for (text, expected) in [
        ("steady = { method = 'explicit', cfl = 50 }", "`steady.cfl` is 50: above 1.25 the run may diverge"),
        ("unsteady = { end_time = 1, cfl = 2 }", "`unsteady.cfl` is 2: above 1.25 the run may diverge"),
        ("freestream.nu_tilde_ratio = 3", "`freestream.nu_tilde_ratio` has no effect under the euler model"),
        ("gas.viscosity = 1", "`gas.viscosity` has no effect under the euler model without `reynolds`"),
        ("gas.sutherland.constant = 99", "`gas.sutherland` has no effect under the euler model without `reynolds`"),
        (
            "physics.model = 'laminar'\nnumerics = { order = 1, gradient = 'green_gauss' }",
            "`numerics.gradient` has no effect at first order",
        ),
        ("numerics = { order = 1, limiter = 'none' }", "`numerics.limiter` has no effect at first order"),
        ("reference.density = 10", "`reference.density` has no effect beside a [freestream]"),
        ("boundary.a.type = 'supersonic_inlet'", "`boundary.a` is a supersonic inlet at Mach 0.500: use `inlet`"),
    ] {
        assert_eq!(with(text).unwrap().warnings, [format!("line {}: {expected}", 2 + text.lines().count())]);
    }
}

#[test]
fn a_file_from_windows_keeps_its_values_lines_and_folder() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("case.toml");
    std::fs::write(&path, "\u{feff}[mesh]\r\nfile = 'wing.su2'\r\n\r\n[freestream]\r\nmach = 0.5 # 3°\r\n").unwrap();
    let case = Case::load(&path, &[]).unwrap();
    assert_eq!(case.mesh.source, MeshSource::File(folder.path().join("wing.su2")));
    assert_eq!(case.freestream, Some(freestream(&[])));
    assert_eq!(case.error_at(&["freestream", "mach"], "odd").to_string(), format!("{}:5: odd", path.display()));

    let absent = folder.path().join("absent.toml");
    assert_refused(Case::load(&absent, &[]), &format!("{}: cannot read the case", absent.display()), "TOML");
}

#[test]
fn the_documented_example_is_a_case() {
    let page = include_str!("../../../docs/case.md");
    let example = page.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    let case = parse(example, &[]).unwrap();
    case.check_against(2, Plane::Xy, &["airfoil", "farfield"]).unwrap();
    assert_eq!(case.warnings, [""; 0]);
}

#[test]
fn the_resolved_case_reads_back_as_the_same_one() {
    for text in [include_str!("../../../cases/sod/case.toml"), include_str!("../../../cases/flat_plate/case.toml")] {
        let case = Case::parse(text, &["numerics.flux=hllc".into()]).unwrap();
        let again = Case::parse(&case.resolved(), &[]).unwrap();
        assert_eq!((again.resolved(), again.warnings.len(), again.numerics), (case.resolved(), 0, case.numerics));
        assert_eq!(Case::parse(text, &["gas.gamma=1.4".into()]).unwrap().differences(&again), ["numerics.flux"]);
    }
}
