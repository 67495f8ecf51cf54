//! Each kernel, in each variant, equals its twin.

use std::collections::BTreeSet;
use std::sync::Arc;

use faceflux::backend::Features;
use faceflux::solver::{Options, Problem, compare};

use crate::meshes::{AEROFOIL, bent, extruded, hexagons, joukowski, mapped, mixed, planar, wedge};
use crate::support::*;

const ROUGH_FLOW: &str = r#"
    [initial]
    density = "1 + 0.3 * sin(7 * x + 3 * y) * cos(5 * z)"
    velocity = ["0.5 + 0.9 * sin(6 * y)", "0.6 * cos(5 * x + z)", "z * sin(9 * x)"]
    pressure = "0.8 + 0.2 * cos(8 * x * y + 4 * z)"
    [[initial.region]]
    max = [inf, 0.4, inf]
    density = 0.4
    pressure = 0.3
"#;

/// Every kind of boundary, and flow both ways through the open ones.
pub fn open_box(march: &str, numerics: &str) -> Arc<Problem> {
    let text = format!(
        "{march}
        gas.gas_constant = 1
        freestream = {{ mach = 0.5, alpha = 10, pressure = 0.7, temperature = 0.8 }}
        boundary.xmin = {{ type = 'inlet', total_pressure = 1.2, total_temperature = 1, direction = [3, 1, -1] }}
        boundary.xmax = {{ type = 'outlet', pressure = 0.6 }}
        boundary.ymin.type = 'farfield'
        boundary.ymax.type = 'wall'
        boundary.zmin = {{ type = 'supersonic_inlet', velocity = [0, 0, 2] }}
        boundary.zmax.type = 'supersonic_outlet'
        {ROUGH_FLOW}"
    );
    problem_on(mixed(), &text, numerics)
}

pub fn sector(numerics: &str) -> Arc<Problem> {
    let text = format!(
        "unsteady = {{ end_time = 1, dt = 0.002 }}\n{}{}{ROUGH_FLOW}",
        periodic("yz"),
        boundaries("wall", "xmin xmax")
    );
    problem_on(mapped(mixed(), |at| bent(at, 40.0)), &text, numerics)
}

/// Gives the kernels that ran.
#[track_caller]
fn assert_twins(problem: &Arc<Problem>, options: &Options) -> BTreeSet<&'static str> {
    let found = compare(problem, &ADAPTER, options, 3).unwrap();
    assert!(found.agree() && found.steps.len() == 3, "{:?}: {found:#?}", problem.case().numerics());
    // The comparison sets its own bounds, so they are held to something fixed too.
    let bound = if found.precision == "f64" { 1e-13 } else { 2e-5 };
    let differences = found.kernels.iter().map(|(_, difference)| difference).chain(&found.steps);
    assert!(differences.clone().all(|it| it.relative_max < bound), "{found:#?}");
    found.kernels.iter().map(|&(name, _)| name).collect()
}

#[test]
fn every_kernel_in_every_precision_and_scatter() {
    for precision in ["f64", "mixed", "f32"] {
        for (scatter, own) in
            [("auto", "fused_sums fused_update"), ("gather", "face_fluxes"), ("atomic", "face_fluxes")]
        {
            let numerics = format!("precision={precision} scatter={scatter}");
            let mut ran = assert_twins(&open_box(EXPLICIT, &numerics), &gpu());
            ran.extend(assert_twins(&sector(&numerics), &gpu()));
            let all =
                "boundary_fluxes copy_transform end_step shock_sensor gradients loads measure_cells reduce update";
            assert_eq!(ran, all.split(' ').chain(own.split(' ')).collect());
        }
    }
}

#[test]
fn every_flux_and_limiter() {
    let schemes = [
        "flux=roe shock_fix=hlle",
        "flux=hllc limiter=barth_jespersen",
        "flux=slau2 limiter=van_albada",
        "flux=rusanov limiter=none",
        "flux=low_dissipation limiter=nishikawa",
        "order=1",
    ];
    for scheme in schemes {
        for precision in ["f64", "f32"] {
            assert_twins(&open_box("unsteady.end_time = 1", &format!("{scheme} precision={precision}")), &gpu());
        }
    }
}

#[test]
fn adapters_that_lack_features() {
    let mut options = gpu();
    options.features = Features::NONE;
    let problem = sector("scatter=atomic");
    assert_eq!(solver(&problem, &options).precision().name(), "f32");
    assert_twins(&problem, &options);

    options.features.f64 = true;
    let problem = sector("scatter=atomic precision=f64");
    assert_twins(&problem, &options);
    assert_eq!(state_after(&mut solver(&problem, &options), 5), state_after(&mut solver(&problem, &options), 5));
}

#[test]
fn uniform_tables_and_sums_over_several_chunks() {
    let text = format!("unsteady.end_time = 1\n{}{ROUGH_FLOW}", periodic("xy")).replace("\"z * sin(9 * x)\"", "0");
    assert_twins(&problem_on(planar([80, 64], 0.0), &text, "precision=f64"), &gpu());
}

/// No-slip walls that are heated, isothermal and moving.
const WALLS: &str = "
    boundary.xmin = { type = 'wall', temperature = 0.9, rotation = { axis = [0, 0, 1], rate = 0.3 } }
    boundary.xmax = { type = 'wall', heat_flux = 0.01, velocity = [0, 0, 0.2] }";

const SMOOTH_FLOW: &str = "
    gas.gas_constant = 1
    gas.viscosity = 0.002
    freestream = { mach = 0.3, alpha = 80, pressure = 1, temperature = 1 }
    initial.pressure = '1 + 0.05 * sin(3 * x + 2 * y) * cos(4 * z)'
    initial.velocity = ['0.05 * sin(4 * y)', '0.3 + 0.1 * cos(3 * x + z)', '0.1 * sin(5 * x)']";

/// So high that the second step is already Newton's.
const BOLD: &str = "steady.cfl = 1500\n";

pub fn viscous_sector(model: &str, ends: &str, numerics: &str) -> Arc<Problem> {
    let text = format!("physics.model = '{model}'\n{ends}{WALLS}{SMOOTH_FLOW}");
    problem_on(mapped(mixed(), |at| bent(at, 40.0)), &text, numerics)
}

/// Gives the kernels that ran. A linear solve magnifies rounding, so only the comparison bounds the steps.
#[track_caller]
fn assert_implicit_twins(problem: &Arc<Problem>) -> BTreeSet<&'static str> {
    let steps = 3;
    let found = compare(problem, &ADAPTER, &gpu(), steps).unwrap();
    assert!(found.agree() && found.steps.len() == steps, "{found:#?}");
    for (name, difference) in &found.kernels {
        let bound = match *name {
            // One step of f16.
            "line_pack" => 1e-3,
            // These write f32.
            "boundary_jacobian" | "jacobian" | "thomas_factor" | "line_sweep" | "gather_direction"
            | "unsteady_residual" | "axpy" | "subtract_parts" | "linearise" | "unweight" | "galerkin" | "restrict"
            | "rearrange" => 2e-5,
            _ if found.precision == "f64" => 1e-13,
            _ => 2e-5,
        };
        assert!(difference.relative_max < bound, "{name}: {difference:?}");
    }
    found.kernels.iter().map(|&(name, _)| name).collect()
}

fn implicit_kernels(more: &'static str) -> BTreeSet<&'static str> {
    let always = "boundary_fluxes boundary_jacobian gather_residual axpy squared_norm basis_products subtract_parts unsteady_residual update_state max_norm face_fluxes shock_sensor \
        gather_direction gradients jacobian line_pack line_sweep linearise loads measure_cells reduce reference_machs \
        thomas_factor transport_cells unweight galerkin restrict rearrange";
    always.split(' ').chain(more.split_whitespace()).collect()
}

#[test]
fn implicit_laminar_flow_in_a_closed_sector() {
    let ran = assert_implicit_twins(&viscous_sector("laminar", &(periodic("yz") + BOLD), "precision=f64"));
    assert_eq!(ran, implicit_kernels("copy_transform conserve_total"));
}

#[test]
fn implicit_sa_across_a_strong_shock_in_an_isolated_box() {
    let walls = boundaries("wall", "xmin xmax ymin ymax zmin zmax");
    let region = "\ninitial.region = [{ max = [inf, 0.4, inf], pressure = 4 }]";
    let text = format!("physics.model = 'sa'\n{BOLD}{walls}{SMOOTH_FLOW}{region}");
    assert_eq!(
        assert_implicit_twins(&problem_on(mixed(), &text, "precision=f64")),
        implicit_kernels("copy conserve_total")
    );
}

#[test]
fn implicit_sst_in_an_open_sector() {
    let ends = periodic("y") + &boundaries("farfield", "zmin zmax") + BOLD;
    let ran = assert_implicit_twins(&viscous_sector("sst", &ends, "precision=f64"));
    assert_eq!(ran, implicit_kernels("copy_transform"));
}

#[test]
fn turbulence_that_is_convected_to_second_order() {
    let ends = periodic("y") + &boundaries("farfield", "zmin zmax") + BOLD;
    assert_implicit_twins(&viscous_sector("sst", &ends, "precision=f64 turbulence_order=2"));
}

#[test]
fn variants_of_the_models_in_a_swirl_under_gravity() {
    for physics in ["model = 'sa', rotation_correction = true", "model = 'sst', variant = '2003m', sustain = true"] {
        let text = format!(
            "physics = {{ {physics}, qcr = true, axisymmetric = true, gravity = [0.2, 0], body_force = [0.1, 0, 0.05] }}
            source.energy = 0.01
            boundary.ymin.type = 'axis'
            boundary.ymax = {{ type = 'wall', rotation = {{ axis = [1, 0, 0], rate = 0.3 }} }}\n{BOLD}{}{}",
            boundaries("farfield", "xmin xmax"),
            SMOOTH_FLOW.replace("alpha = 80, ", "")
        );
        let ran = assert_implicit_twins(&problem_on(planar([9, 9], 0.5), &text, "precision=f64"));
        assert!(ran.contains("volume_sources"), "{ran:?}");
    }
}

/// A cp that rises by a third from a temperature of 0.5 to one of 1.5, where the gas constant is 1.
pub const CURVED_CP: &str = "gas.cp = [3, 1.2, 0.002]\n";

#[test]
fn a_thermally_perfect_gas() {
    for numerics in ["precision=f32", "precision=f64 flux=hllc"] {
        assert_twins(&open_box(&format!("{CURVED_CP}unsteady.end_time = 1"), numerics), &gpu());
    }
}

#[test]
fn transition_and_detached_eddies_of_a_hot_gas_in_a_rotor() {
    let physics = "physics.transition = 'lm2009'\nphysics.hybrid = 'ddes'\n";
    let march = "unsteady = { method = 'bdf2', end_time = 1, dt = 0.05 }";
    assert_implicit_twins(&rotor("sst", &format!("{CURVED_CP}{physics}{march}"), "precision=f64"));
}

#[test]
fn detached_eddies_under_sa() {
    let text = format!(
        "physics = {{ model = 'sa', hybrid = 'ddes' }}
        unsteady = {{ method = 'bdf2', end_time = 1, dt = 0.05 }}\n{}{}{}",
        periodic("x"),
        boundaries("wall", "ymin ymax"),
        SMOOTH_FLOW.replace(", '0.1 * sin(5 * x)'", "").replace("0.002", "0.0001")
    );
    assert_implicit_twins(&problem_on(planar([9, 9], 0.5), &text, "precision=f64"));
}

#[test]
fn gravity_over_cells_that_are_tiny_beside_the_atmosphere() {
    let text = include_str!("../../cases/heated_cavity/case.toml").replace("[64, 64]", "[8, 8]");
    let found = compare(&problem(&text, "precision=f64"), &ADAPTER, &gpu(), 3).unwrap();
    assert!(found.agree() && found.kernels.iter().any(|it| it.0 == "volume_sources"), "{found:#?}");
}

#[test]
fn explicit_steps_across_a_shock_on_the_axis() {
    let text = format!(
        "unsteady.end_time = 1\nphysics = {{ axisymmetric = true, gravity = [0.2, 0] }}\nboundary.ymin.type = 'axis'\n{}{ROUGH_FLOW}",
        boundaries("wall", "xmin xmax ymax")
    );
    for precision in ["f64", "mixed", "f32"] {
        assert_twins(&problem_on(planar([9, 9], 0.5), &text, &format!("precision={precision}")), &gpu());
    }
}

#[test]
fn implicit_sa_in_mixed_precision_with_atomics() {
    let ends = boundaries("farfield", "ymin ymax zmax") + &boundaries("symmetry", "zmin") + BOLD;
    let ran = assert_implicit_twins(&viscous_sector("sa", &ends, "precision=mixed scatter=atomic"));
    assert_eq!(ran, implicit_kernels("copy_transform"));
}

#[test]
fn implicit_sa_on_long_lines_in_2d() {
    let text = format!("physics.model = 'sa'\n{}{BOLD}{}{SMOOTH_FLOW}", periodic("x"), boundaries("wall", "ymin ymax"));
    let text = text.replace(", '0.1 * sin(5 * x)'", "");
    let ran = assert_implicit_twins(&problem_on(planar([11, 90], 0.0), &text, "precision=f64"));
    assert!(ran.contains("line_sweep") && ran.contains("unsteady_residual"), "{ran:?}");
}

#[test]
fn implicit_slow_flow_on_a_wedge_with_the_law_of_the_wall() {
    for model in ["sa", "sst"] {
        let text = format!(
            "physics.model = '{model}'
            freestream = {{ mach = 0.05, reynolds = 2e4 }}
            initial.velocity = ['17 - 9 * y * y', 'sin(3 * x) * y']
            boundary.ymax = {{ type = 'wall', temperature = 400 }}\n{BOLD}{}{}",
            boundaries("farfield", "xmin xmax"),
            boundaries("symmetry", "zmin zmax")
        );
        assert_implicit_twins(&problem_on(wedge(&planar([8, 8], 0.0), 5.0), &text, "precision=f64"));
    }
}

#[test]
fn implicit_slow_flow_through_ports() {
    let text = "physics.model = 'laminar'
        gas.viscosity = 0.05
        boundary.xmin = { type = 'inlet', total_pressure = 1e5, total_temperature = 300 }
        boundary.xmax = { type = 'outlet', mass_flow = 6 }\n"
        .to_owned()
        + BOLD
        + &boundaries("wall", "ymin ymax");
    assert!(assert_implicit_twins(&problem_on(planar([8, 8], 0.3), &text, "precision=f64")).contains("measure_port"));
}

#[test]
fn implicit_flow_on_polyhedra() {
    let text = format!("physics.model = 'laminar'\n{}{BOLD}{WALLS}{SMOOTH_FLOW}", periodic("yz"));
    let problem = problem_on(mapped(extruded(&hexagons([6, 6]), 5), |at| bent(at, 40.0)), &text, "precision=f64");
    assert_eq!(assert_implicit_twins(&problem), implicit_kernels("copy_transform conserve_total"));
}

#[test]
fn explicit_laminar_flow() {
    for numerics in ["precision=f64", "precision=f32 scatter=atomic"] {
        let ran = assert_twins(&viscous_sector("laminar", &(periodic("yz") + EXPLICIT), numerics), &gpu());
        assert!(ran.contains("transport_cells") && ran.contains("update"), "{ran:?}");
    }
}

/// A rotor, with every control that an inlet or an outlet has.
pub fn rotor(model: &str, march: &str, numerics: &str) -> Arc<Problem> {
    let text = format!(
        "frame.rotation = {{ axis = [0, 0, 1], rate = 0.2 }}
        boundary.zmin = {{ type = 'inlet', mass_flow = 0.1, total_temperature = 'r / 2', direction = {{ axial = 1, tangential = 1 }} }}
        boundary.zmax = {{ type = 'outlet', pressure = 1, radial_equilibrium = true }}
        output.probes = {{ a = [1.5, 0.3, 0.5], b = [1.1, 0.1, 0.9] }}
        {}{march}\n",
        periodic("y")
    );
    viscous_sector(model, &text, numerics)
}

const PORT_KERNELS: [&str; 3] = ["measure_port", "adjust_port", "sample_probes"];

#[test]
fn explicit_large_eddies_in_a_rotor() {
    for (model, numerics) in
        [("smagorinsky", "precision=f64"), ("wale", "precision=f64 scatter=atomic"), ("wale", "precision=f32")]
    {
        let ran = assert_twins(&rotor(model, "unsteady.end_time = 1\noutput.average_from = 0", numerics), &gpu());
        assert!(PORT_KERNELS.iter().chain(&["accumulate"]).all(|name| ran.contains(name)), "{ran:?}");
    }
}

#[test]
fn an_outlet_that_creeps_towards_its_mass_flow() {
    let outlet = "boundary.zmax = { type = 'outlet', mass_flow = 0.1, radial_equilibrium = true }\n";
    let ends = periodic("y") + &boundaries("farfield", "zmin") + outlet + EXPLICIT;
    assert!(assert_twins(&viscous_sector("laminar", &ends, "precision=f64"), &gpu()).contains("relax_port"));
}

#[test]
fn implicit_steps_in_time_in_a_rotor() {
    let march = "unsteady = { method = 'bdf2', end_time = 1, dt = 0.05 }\noutput.average_from = 0";
    let ran = assert_implicit_twins(&rotor("sa", march, "precision=f64"));
    assert!(PORT_KERNELS.iter().chain(&["accumulate", "begin_step"]).all(|name| ran.contains(name)), "{ran:?}");
}

pub fn trimmed_aerofoil(numerics: &str) -> Arc<Problem> {
    problem_on(joukowski([6, 12]), &format!("{BOLD}{AEROFOIL}freestream = {{ mach = 0.4, cl = 0.3 }}"), numerics)
}

#[test]
fn a_fixed_lift_and_a_velocity_inlet() {
    assert!(assert_implicit_twins(&trimmed_aerofoil("")).contains("turn_stream"));
    let ends = "boundary.zmin = { type = 'inlet', velocity = [0.02, 0, '0.2 + 0.1 * x'], temperature = 1.1 }
        boundary.zmax = { type = 'outlet', pressure = 1 }\n";
    assert_implicit_twins(&viscous_sector("sa", &format!("{BOLD}{ends}{}", periodic("y")), ""));
    assert_twins(&viscous_sector("laminar", &format!("{EXPLICIT}{ends}{}", periodic("y")), "precision=f64"), &gpu());
}

#[test]
fn interfaces_and_non_reflecting_ports() {
    let mut ran = BTreeSet::new();
    for (index, (zones, text)) in crate::zones::stages().into_iter().enumerate() {
        let is_explicit = index == 1 || index == 4;
        let problem = crate::zones::zoned(zones, &text, if is_explicit { "precision=f32" } else { "precision=f64" });
        ran.extend(if is_explicit { assert_twins(&problem, &gpu()) } else { assert_implicit_twins(&problem) });
    }
    let all =
        "sample_faces strip_terms mixing_fluxes balance_mixing port_waves perturb_port gather_mortars average_surface";
    assert!(all.split_whitespace().all(|kernel| ran.contains(kernel)), "{ran:?}");
}
