//! Faces that do not match: fixed, frozen and sliding interfaces, and periodic pairs.

use std::fs;
use std::sync::Arc;

use approx::assert_relative_eq;
use faceflux::math::Vec3;
use faceflux::mesh::{BoxShape, MeshData, Motion};
use faceflux::solver::{Checkpoint, Problem};

use crate::meshes::{bent, mapped, planar, ring, squares, unit_box};
use crate::program::*;
use crate::support::*;
use crate::zones::*;

/// An isentropic vortex that starts at (`start`, 0), and moves along x at `speed`. It recurs each `period` along y.
fn vortex(start: f64, speed: f64, period: f64) -> String {
    let y = format!("(y - {period:?} * floor(y / {period:?} + 0.5))");
    let state = |time: &str| {
        let x = format!("(x - {start:?} - {speed:?} * {time})");
        let bell = format!("exp(-({x}^2 + {y}^2) / 0.08)");
        let temperature = format!("(1 - 0.25 / 7 * {bell}^2)");
        let velocity = format!("['{speed:?} - 2.5 * {y} * {bell}', '2.5 * {x} * {bell}']");
        format!("{{ temperature = '{temperature}', pressure = '{temperature}^3.5', velocity = {velocity} }}")
    };
    format!("gas.gas_constant = 1\ninitial = {}\nexact = {}\n", state("0"), state("t"))
}

/// Two whole rings, from a radius of 1 to 2 and from there to 3.
fn rings(size: usize) -> Vec<MeshData> {
    let whole = |cells, offset| mapped(ring(&squares(cells), 4), |at| bent(at + Vec3::new(offset, 0.0, 0.0), 90.0));
    vec![whole([4 * size, 10 * size], 0.0), whole([4 * size, 13 * size], 1.0)]
}

#[test]
fn a_vortex_crosses_a_sliding_interface_at_second_order() {
    for method in ["explicit", "bdf2"] {
        let error = |size: usize| {
            let zones = vec![
                rectangle([6 * size, 8 * size], [-1.5, 0.0], [-1.0, 1.0]),
                rectangle([6 * size, 7 * size], [0.0, 1.5], [-1.0, 1.0]),
            ];
            let text = format!(
                "zone.b.velocity = [0, 0.7]
                freestream = {{ speed = 0.5, pressure = 1, temperature = 1 }}
                unsteady = {{ method = '{method}', end_time = 2, dt = {} }}\n{}{}{}{}",
                if method == "bdf2" { 0.2 } else { 0.05 } / size as f64,
                boundaries("farfield", "'a/xmin' 'b/xmax'"),
                periodic("y"),
                joined('x', "sliding"),
                vortex(-0.5, 0.5, 2.0)
            );
            solve(&zoned(zones, &text, ""), &cpu()).errors.unwrap().velocity.l2
        };
        let (coarse, fine) = (error(4), error(8));
        assert!((coarse / fine).log2() > 1.9 && fine < 4e-3, "{method}: {coarse:e}, {fine:e}");
    }
}

#[test]
fn a_turning_zone_conserves_mass_and_energy_to_rounding_and_keeps_a_vortex_at_second_order() {
    let error = |size: usize| {
        let text = format!(
            "zone.a.rotation = {{ axis = [0, 0, 1], rate = 0.5 }}\nunsteady.end_time = 0.8\n{}{}{}",
            boundaries("slip", "'a/xmin' 'b/xmax'"),
            joined('x', "sliding"),
            vortex(2.0, 0.0, 9.0)
        );
        let mut solver = solver(&zoned(rings(size), &text, "precision=f64"), &cpu());
        let (before, after) = (summary(&mut solver).integrals, finish(&mut solver));
        assert_relative_eq!(after.integrals.mass, before.mass, max_relative = 1e-14);
        assert_relative_eq!(after.integrals.energy, before.energy, max_relative = 1e-14);
        after.errors.unwrap().velocity.l2
    };
    let (coarse, fine) = (error(4), error(8));
    assert!((coarse / fine).log2() > 1.9 && fine < 1e-3, "{coarse:e}, {fine:e}");
}

#[test]
fn a_uniform_stream_stays_uniform_across_a_curved_interface_of_unlike_facets() {
    let sector =
        |shape, cubes, offset| mapped(unit_box(shape, cubes), |at| bent(at + Vec3::new(offset, 0.0, 0.0), 60.0));
    let zones = vec![sector(BoxShape::Hex, [3, 7, 5], 0.0), sector(BoxShape::Tet, [3, 10, 4], 1.0)];
    let text = format!(
        "freestream = {{ mach = 0.5, alpha = 20, beta = 30 }}\nexact = {{}}\nunsteady.end_time = 0.002\n{}{}",
        boundaries("farfield", "'a/xmin' 'b/xmax' ymin ymax zmin zmax"),
        joined('x', "fixed")
    );
    let errors = solve(&zoned(zones, &text, ""), &cpu()).errors.unwrap();
    assert!(errors.pressure.linf < 1.0 && errors.velocity.linf < 0.005, "{errors:?}");
}

#[test]
fn shear_and_heat_cross_a_fixed_interface_as_they_do_an_interior_face() {
    let upper = mapped(planar([5, 6], 0.3), |at| at + Vec3::new(0.0, 1.0, 0.0));
    let text = format!(
        "physics.model = 'laminar'
        gas = {{ gas_constant = 1, viscosity = 0.01 }}
        initial = {{ pressure = 1, temperature = 1 }}
        boundary.'a/ymin' = {{ type = 'wall', temperature = 1 }}
        boundary.'b/ymax' = {{ type = 'wall', temperature = 1.01, velocity = [0.002, 0] }}\n{}{}",
        periodic("x"),
        joined('y', "fixed")
    );
    let found = solve(&zoned(vec![squares([7, 4]), upper], &text, ""), &cpu());
    let wall = found.boundaries["a/ymin"];
    assert_eq!(found.status, "converged");
    assert_relative_eq!(wall.force.x, 0.01 * 0.002 / 2.0, max_relative = 2e-3);
    assert_relative_eq!(wall.heat_flow, 0.01 * 3.5 / 0.72 * 0.01 / 2.0, max_relative = 2e-3);
}

#[test]
fn periodic_boundaries_that_do_not_match_are_joined_by_their_overlaps() {
    // The nodes slide along x, the more the larger y is.
    let skewed = |at: Vec3| Vec3::new(at.x + 0.3 * at.y * at.x * (1.0 - at.x), at.y, at.z);
    let text = format!(
        "gas.gas_constant = 1\nunsteady.end_time = 1\n{}
        initial = {{ pressure = 1, density = '1 + 0.1 * sin(2 * pi * (x + y))', velocity = [0.3, 1] }}
        exact = {{ pressure = 1, density = '1 + 0.1 * sin(2 * pi * (x + y - 1.3 * t))', velocity = [0.3, 1] }}",
        periodic("xy")
    );
    let [unmatched, matched] = [mapped(squares([32, 32]), skewed), squares([32, 32])].map(|mesh| {
        let mut solver = solver(&problem_on(mesh, &text, "precision=f64"), &cpu());
        let (before, after) = (summary(&mut solver).integrals, finish(&mut solver));
        assert_relative_eq!(after.integrals.mass, before.mass, max_relative = 1e-14);
        after.errors.unwrap().density.l2
    });
    assert!(unmatched < 1.5 * matched, "{unmatched:e}, {matched:e}");

    // A rigid rotation, in a sector whose angle is found from the mesh.
    let text = format!(
        "gas.gas_constant = 1\nunsteady.end_time = 1\nframe.rotation = {{ axis = [0, 0, 1], rate = 0.1 }}\n{}{}
        initial = {{ temperature = 1, pressure = 'exp(0.045 * (x^2 + y^2))', velocity = ['-0.3 * y', '0.3 * x', 0] }}
        exact = {{ temperature = 1, pressure = 'exp(0.045 * (x^2 + y^2))', velocity = ['-0.3 * y', '0.3 * x', 0] }}",
        periodic("y"),
        boundaries("slip", "xmin xmax zmin zmax")
    );
    let problem = problem_on(mapped(unit_box(BoxShape::Hex, [16, 16, 3]), |at| bent(skewed(at), 30.0)), &text, "");
    assert!(matches!(problem.periodic_pairs()[0].motion, Motion::Rotation { angle: 30.0, .. }));
    let errors = solve(&problem, &cpu()).errors.unwrap();
    assert!(errors.velocity.linf < 2e-3, "{errors:?}");
}

#[test]
fn a_frozen_rotor_passes_on_a_wake_and_every_flux_round_the_pitch() {
    let found = converge(&zoned(sectors(BoxShape::Hex, 30.0), &stage("euler", "frozen_rotor"), ""), &cpu());
    let (rotor, stator) = (found.rows["a"].through_flow.unwrap(), found.rows["b"].through_flow.unwrap());
    assert_relative_eq!(rotor.outlet.mass_flow, stator.inlet.mass_flow, max_relative = 1e-13);
    assert_relative_eq!(rotor.outlet.enthalpy_flow, stator.inlet.enthalpy_flow, max_relative = 1e-13);
    assert!((rotor.outlet.flow_angle.unwrap() - stator.outlet.flow_angle.unwrap()).abs() < 0.5, "{found:#?}");
    let mixing = stator.inlet.total_pressure - stator.inlet.mixed_out.unwrap().total_pressure;
    assert!(mixing > 1e-4, "{mixing:e}");
}

#[test]
fn zones_that_share_faces_may_have_frames_of_their_own() {
    let mesh = mapped(ring(&squares([16, 12]), 4), |at| bent(at, 90.0));
    let nodes: Vec<_> = (1..).zip(&mesh.nodes).map(|(tag, at)| format!("{tag} {} {} 0", at.x, at.y)).collect();
    let element = |kind: u32, group: usize, nodes: &[u32]| {
        nodes.iter().fold(format!("{kind} 2 {group} {group}"), |line, node| format!("{line} {}", node + 1))
    };
    let edges =
        (1..).zip(&mesh.groups).flat_map(|(group, it)| it.faces.iter().map(move |edge| element(1, group, edge)));
    let is_inner = |cell: &[u32]| cell.iter().all(|&node| mesh.nodes[node as usize].length() < 1.501);
    let cells = mesh.cell_nodes.iter().map(|cell| element(3, if is_inner(cell) { 11 } else { 12 }, cell));
    let elements: Vec<_> = (1..).zip(edges.chain(cells)).map(|(tag, line)| format!("{tag} {line}")).collect();
    let [nodes, elements] = [nodes, elements].map(|lines| format!("{}\n{}", lines.len(), lines.join("\n")));
    let file = format!(
        "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{nodes}\n$EndNodes\n$Elements\n{elements}\n$EndElements\n"
    );
    let case = "mesh.file = 'rings.msh'\nphysics.model = 'laminar'\ngas = { gas_constant = 1, viscosity = 0.01 }
        initial = { pressure = 1, temperature = 1 }\nzone.11.rotation = { axis = [0, 0, 1], rpm = 1 }
        boundary = { 1 = { type = 'wall', temperature = 1 }, 2 = { type = 'wall', temperature = 1 } }";
    let run = faceflux_with(&[("rings.msh", &file), ("case.toml", case)], &words("run case.toml --backend cpu"));
    // Couette's torque, between radii of 1 and 2.
    let torque = 4.0 * std::f64::consts::PI * 0.01 * (std::f64::consts::TAU / 60.0) * 4.0 / 3.0;
    assert_relative_eq!(number(&run.expect(0, &[]).summary()["turbomachinery"]["torque"]), torque, max_relative = 0.01);
}

#[test]
fn files_show_a_sliding_zone_where_it_is() {
    let made = faceflux(&["--version"]);
    let text = format!(
        "zone.a.rotation = {{ axis = [0, 0, 1], rpm = 15 }}\nunsteady.end_time = 1\ngas.gas_constant = 1
        initial = {{ pressure = 9, temperature = 9, velocity = ['-0.1 * y', '0.1 * x'] }}\n{}{}",
        boundaries("slip", "'a/xmin' 'b/xmax'"),
        joined('x', "sliding")
    );
    let zones = rings(2);
    let first = zones[0].nodes[0];
    fs::write(made.path("case.toml"), write_zones(made.folder.path(), zones) + &text).unwrap();
    let run = made.then(&words("run case.toml --backend cpu")).expect(0, &[]);
    let file = hdf5::File::open(run.path("results/solution.vtkhdf")).unwrap();
    let first_of = |name: &str| Vec3::from(file.dataset(name).unwrap().read_raw::<f64>().unwrap().as_chunks().0[0]);
    // A quarter of a turn on, the first cell lies on the y axis, where the gas moves towards -x.
    assert!((first_of("VTKHDF/Points") - Vec3::new(-first.y, first.x, 0.0)).length() < 1e-6);
    assert!(first_of("VTKHDF/CellData/velocity").unit().x < -0.95);
}

#[test]
fn a_stage_of_any_kind_restarts_exactly() {
    for (zones, text) in stages() {
        let (problem, folder) = (zoned(zones, &text, ""), tempfile::tempdir().unwrap());
        let (mut whole, mut resumed, path) =
            (solver(&problem, &cpu()), solver(&problem, &cpu()), folder.path().join("it.h5"));
        whole.advance(3).unwrap();
        whole.sync("save").unwrap().checkpoint().unwrap().write(&path).unwrap();
        resumed.resume(&Checkpoint::read(&path).unwrap()).unwrap();
        assert_eq!(state_after(&mut resumed, 3), state_after(&mut whole, 3), "{text}");
        let [found, wanted] = [resumed, whole]
            .map(|mut it| summary(&mut it).averages.map(|means| means.turbomachinery.unwrap().shaft.unwrap().power));
        assert!(found == wanted && found.is_some() == text.contains("sliding"), "{found:?}, {wanted:?}");
    }
}

#[test]
fn a_sliding_run_does_not_go_on_at_another_rate() {
    let text = stage("euler", "sliding") + "unsteady.end_time = 1";
    let mut solver = solver(&zoned(sectors(BoxShape::Hex, 30.0), &text, ""), &cpu());
    solver.advance(1).unwrap();
    let checkpoint = solver.sync("save").unwrap().checkpoint().unwrap();
    let objection = |setting| {
        checkpoint.objection_to(&solver.problem().vary(solver.problem().case().with(&[setting]).unwrap()).unwrap())
    };
    assert!(objection("zone.a.rotation.rate=0.3").unwrap().unwrap().contains("would jump"));
    assert_eq!(objection("boundary.b/zmax.pressure=0.86").unwrap(), None);
}

#[test]
fn the_mean_flow_of_a_machine_is_that_of_its_steps() {
    let text =
        stage("euler", "sliding") + "unsteady = { method = 'bdf2', end_time = 2, dt = 0.25 }\noutput.average_from = 1";
    let mut solver = solver(&zoned(sectors(BoxShape::Hex, 30.0), &text, ""), &cpu());
    let flows = [4, 1, 1, 1, 1].map(|steps| {
        solver.advance(steps).unwrap();
        summary(&mut solver).boundaries["b/zmax"].mass_flow
    });
    let mean = summary(&mut solver).averages.unwrap().turbomachinery.unwrap().through_flow.unwrap().mass_flow;
    assert_relative_eq!(mean, flows[1..].iter().sum::<f64>() / 4.0, max_relative = 1e-13);
}

#[test]
fn what_cannot_be_joined_is_refused_by_name() {
    let refused = |degrees: f64, text: String, words: &str| {
        assert_refused(try_zoned(sectors(BoxShape::Hex, degrees), &text, "").map(Arc::<Problem>::new), words);
    };
    let plane = || stage("euler", "mixing_plane");
    refused(24.0, stage("euler", "frozen_rotor"), "one row's pitch is 1.2500 times the other's");
    refused(30.0, stage("euler", "sliding"), "a `sliding` interface does not work in a steady run");
    refused(30.0, stage("euler", "fixed"), "their zones move differently");
    refused(30.0, plane().replace("zone.a", "zone.rotor"), "the mesh has no zone `rotor`");
    refused(30.0, plane() + "machine.inlet = 'b/zmax'", "`machine.inlet` names `b/zmax`, which is no inlet");
    refused(30.0, plane().replace("rate = 0.2", "rate = 0.2, rpm = 2"), "cannot be given with");
    let unperiodic = plane().replace(&periodic("y"), &boundaries("slip", "ymin ymax"));
    refused(30.0, unperiodic, "`a/zmax` covers only part of its pitch");
    let apart = vec![rectangle([4, 4], [0.0, 1.0], [0.0, 1.0]), rectangle([4, 5], [1.0, 2.0], [0.5, 1.5])];
    let open = format!("freestream.mach = 0.3\n{}", boundaries("farfield", "'a/xmin' 'b/xmax' ymin ymax"));
    assert_refused(try_zoned(apart.clone(), &(open.clone() + &joined('x', "fixed")), ""), "only 50.0% of one lies on");
    assert_refused(try_zoned(apart.clone(), &(open.clone() + &joined('x', "mixing_plane")), ""), "has no pitch");
    let colliding = open + &joined('x', "frozen_rotor") + "zone.a.velocity = [9, 0]";
    assert_refused(try_zoned(apart, &colliding, ""), "would move through each other");
}
