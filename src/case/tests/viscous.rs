//! Tests of the keys for walls, turbulence and sources, and of the warnings of contradictory conditions.

use super::*;
use crate::math::Vec3;

const INLET: &str = "boundary.in = { type = 'inlet', total_pressure = 120193, total_temperature = 302.6";

fn wall(keys: &str) -> Wall {
    let case = with(&format!(
        "physics.model = 'laminar'\n[boundary.a]\ntype = 'wall'\n{keys}\n[boundary.b]\ntype = 'farfield'"
    ))
    .unwrap();
    assert_eq!(case.warnings, [""; 0]);
    let Condition::Wall(wall) = case.boundaries[0].condition.clone() else { panic!("{case:?}") };
    wall
}

#[test]
fn walls_are_heated_and_moved() {
    let still = wall("");
    assert!(matches!(still.heat, WallHeat::Flux(0.0)));
    assert_eq!((still.motion, still.law), (None, WallLaw::Auto));
    let (belt, point) = (wall("heat_flux = -5\nvelocity = [2, 0]"), Vec3::new(3.0, 0.0, 7.0));
    assert!(matches!(belt.heat, WallHeat::Flux(-5.0)));
    assert_eq!(belt.motion.unwrap().at(point), Vec3::new(2.0, 0.0, 0.0));
    let drum = wall("temperature = 300\nrotation = { axis = [0, 0, 2], origin = [1, 0], rate = 10 }");
    assert!(matches!(drum.heat, WallHeat::Temperature(it) if it.constant() == Some(300.0)));
    assert_eq!(drum.motion.unwrap().at(point), Vec3::new(0.0, 20.0, 0.0));
}

#[test]
fn turbulence_comes_from_the_free_stream_or_else_an_inlet() {
    let inlet = format!("{INLET}, viscosity_ratio = 5 }}");
    let case = with(&format!("physics.model = 'sst'\nfreestream.turbulence_intensity = 0.02\n{inlet}")).unwrap();
    assert_eq!(case.warnings, [""; 0]);
    assert_eq!(case.turbulence(), Turbulence { nu_tilde_ratio: 3.0, intensity: 0.02, viscosity_ratio: 1.0 });
    let Condition::Inlet(Inlet { turbulence, .. }) = &case.boundaries[0].condition else { panic!("{case:?}") };
    assert_eq!((turbulence.uniform.intensity, turbulence.uniform.viscosity_ratio), (0.02, 5.0));
    let duct = parse(&format!("mesh.file = 'duct.su2'\n{inlet}"), &[]).unwrap();
    assert_eq!(duct.turbulence(), Turbulence { nu_tilde_ratio: 3.0, intensity: 0.03, viscosity_ratio: 5.0 });
}

#[test]
fn with_no_free_stream_an_inlet_has_a_machines_turbulence() {
    let supersonic =
        "boundary.in = { type = 'supersonic_inlet', pressure = 1e5, temperature = 300, velocity = [700, 0]";
    for inlet in [INLET, supersonic] {
        let case = parse(&format!("mesh.file = 'a'\nphysics.model = 'sst'\n{inlet} }}"), &[]).unwrap();
        assert_eq!((case.turbulence().intensity, case.turbulence().viscosity_ratio), (0.03, 100.0));
        assert_eq!(parse(&case.resolved(), &[]).unwrap().differences(&case), [""; 0]);
        assert_eq!(with(&format!("{inlet} }}")).unwrap().turbulence(), Turbulence::default());
    }
}

#[test]
fn sources_and_nu_tilde_are_evaluated() {
    let text = format!(
        "{MINIMAL}physics.model = 'sa'\ninitial.nu_tilde = '1 / x'
         source = {{ momentum = ['y', 4], energy = '{}', nu_tilde = '1 / x' }}",
        "+ 2^-1 * x^3".repeat(5000)
    );
    let (case, point) = (parse(&text, &[]).unwrap(), Vec3::new(2.0, 3.0, 0.0));
    let (source, initial) = (case.source.unwrap(), case.initial.unwrap());
    assert_eq!(source.at(point), Ok([0.0, 3.0, 4.0, 0.0, 20_000.0, 0.5]));
    assert_eq!(initial.nu_tilde(point, 0.0), Ok(Some(0.5)));
    assert!(source.at(Vec3::ZERO).unwrap_err().message.starts_with("`source.nu_tilde` is inf"));
    assert!(initial.nu_tilde(Vec3::ZERO, 0.0).unwrap_err().message.starts_with("`initial.nu_tilde` is inf"));

    let laminar = parse(&text, &["physics.model=laminar"]).unwrap();
    assert_eq!(laminar.warnings.len(), 2);
    assert_eq!(laminar.source.unwrap().at(point).unwrap()[5], 0.0);
    assert_eq!(laminar.initial.unwrap().nu_tilde(point, 0.0), Ok(None));
}

#[test]
fn what_cannot_be_solved_is_refused() {
    for (text, start, help) in [
        ("physics.model = 'sa'\nsteady.method = 'explicit'", "`physics.model` = \"sa\" needs an", "steady.method"),
        ("physics.model = 'sst'\nunsteady.end_time = 1", "`physics.model` = \"sst\" needs an", "[unsteady]"),
        ("physics = { model = 'sa', transition = 'lm2009' }", "`physics.transition` = \"lm2009\" does not", "\"sst\""),
        (
            "physics = { model = 'laminar', hybrid = 'ddes' }",
            "`physics.hybrid` = \"ddes\" does not work with",
            "\"sa\"",
        ),
        (
            "physics = { model = 'sa', hybrid = 'ddes' }",
            "`physics.hybrid` = \"ddes\" does not work in a steady",
            "bdf2",
        ),
        ("gas = { gamma = 1.3, cp = 'air' }", "`gas.cp` cannot", "keep one"),
        ("gas.cp = [1.005]", "`gas.cp` is 1.0050 at 300 K", "J/(kg K)"),
        ("source.mass = 't'", "in `source.mass`: `t` is not available", "[exact]"),
        ("numerics.kappa = 1.5", "`numerics.kappa` must be a number from 0 to 1", "0 to 1"),
        ("gas.prandtl = 0", "`gas.prandtl` must be a positive", "positive"),
        ("freestream.turbulence_intensity = 5", "`freestream.turbulence_intensity` must be a fraction", "up to 1"),
        ("initial.region = [{ nu_tilde = 1 }]", "unknown key `initial.region.0.nu_tilde`", "belongs in [initial]"),
        ("boundary.a = { type = 'wall', heat_flux = 1, temperature = 1 }", "`boundary.a.temperature` cannot", "one"),
        ("boundary.a = { type = 'wall', rotation.axis = [1, 0] }", "`boundary.a.rotation.rate` is missing", "rate"),
    ] {
        assert_refused(with(text), &format!("line 3: {start}"), help);
    }
}

#[test]
fn keys_of_other_models_are_warned_of() {
    for (text, key, model) in [
        ("boundary.a = { type = 'wall', heat_flux = 1 }", "boundary.a.heat_flux", "euler"),
        ("boundary.a = { type = 'wall', wall_law = 'none' }", "boundary.a.wall_law", "euler"),
        ("boundary.a = { type = 'wall', wall_law = 'auto' }", "boundary.a.wall_law", "laminar"),
        ("gas = { viscosity = 1, prandtl = 1, turbulent_prandtl = 1 }", "gas.turbulent_prandtl", "laminar"),
        ("freestream.viscosity_ratio = 2\nsteady.cfl = 50", "freestream.viscosity_ratio", "sa"),
        ("exact.nu_tilde = 1\nnumerics.gradient = 'green_gauss'", "exact.nu_tilde", "sst"),
    ] {
        let case = with(&format!("{text}\nphysics.model = '{model}'")).unwrap();
        assert_eq!(case.warnings, [format!("line 3: `{key}` has no effect under the {model} model")]);
    }
}

#[test]
fn an_inlet_that_contradicts_the_free_stream_is_warned_of() {
    let warnings = |settings: &[&str]| parse(&format!("{MINIMAL}{INLET} }}"), settings).unwrap().warnings;
    assert_eq!(warnings(&[]), [""; 0]);
    assert_eq!(warnings(&["freestream.mach=0"]), [""; 0]);
    for (setting, expected) in [
        ("freestream.mach=0.52", "total_pressure` gives Mach 0.500 at the free stream's pressure"),
        ("boundary.out={ type = 'outlet', pressure = 2e5 }", "gives Mach 0.000 at the pressure of `out`"),
        ("freestream.temperature=300", "total_temperature` is 302.6 K, but the free stream's is 315.0 K"),
    ] {
        let found = warnings(&[setting]);
        assert!(matches!(&found[..], [only] if only.contains(expected)), "{found:?}");
    }
}

#[test]
fn pressures_that_fight_each_other_are_warned_of() {
    let far_field = "boundary.far.type = 'farfield'\nboundary.out = { type = 'outlet', pressure = ";
    assert_eq!(with(&format!("{far_field}101400 }}")).unwrap().outlets_against_far_field(|_| true), [""; 0]);
    let expected = "line 4: `boundary.out.pressure` is 99000 Pa, but the far field's is 101325.0 Pa";
    assert_eq!(with(&format!("{far_field}99000 }}")).unwrap().outlets_against_far_field(|_| true), [expected]);

    let duct = format!("mesh.file = 'a'\nboundary.out = {{ type = 'outlet', pressure = 2e5 }}\n{INLET} }}");
    let found = parse(&duct, &[]).unwrap().warnings;
    assert!(matches!(&found[..], [only] if only.contains("is below the pressure of `out`")), "{found:?}");
}

#[test]
fn a_closed_domain_that_may_not_settle_is_warned_of() {
    let warnings = |keys: &str, method: &str| {
        let text =
            format!("physics.model = 'laminar'\nboundary.a = {{ type = 'wall', {keys} }}\nsteady.method = '{method}'");
        with(&text).unwrap().warnings.concat()
    };
    assert_eq!(
        warnings("heat_flux = 0", "implicit") + &warnings("temperature = 300, velocity = [1, 0]", "implicit"),
        ""
    );
    assert!(warnings("velocity = [1, 0]", "implicit").contains("no wall has a `temperature`"));
    assert!(warnings("heat_flux = 0", "explicit").contains("does not keep the mass"));
}
