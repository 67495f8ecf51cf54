//! Profiles from hub to casing, averaged over the pitch.

use approx::assert_relative_eq;
use faceflux::math::Vec3;
use faceflux::mesh::{BoxShape, Mesh, MeshData};
use faceflux::output::{Cell, Snapshot};
use faceflux::solver::Problem;

use crate::meshes::*;
use crate::support::*;

const PORTS: &str = "boundary.zmin = { type = 'inlet', total_pressure = 1.02e5, total_temperature = 292 }
    boundary.zmax = { type = 'outlet', pressure = 1e5 }\n";

/// One column, at one station.
fn profile(found: &Snapshot, station: &str, name: &str) -> Vec<f64> {
    let (_, table) = found.tables.iter().find(|it| it.0 == "stations").unwrap();
    let rows = table.rows.iter().zip(column(found, "stations", name));
    rows.filter(|(row, _)| row[0] == Cell::from(station)).map(|(_, value)| value).collect()
}

/// A rotor's passage of 20 degrees about z.
fn rotor(flow: &str) -> String {
    let walls = boundaries("wall", "xmin xmax");
    format!("frame.rotation = {{ axis = [0, 0, 1], rate = 40 }}\n{PORTS}{walls}{}{flow}", periodic("y"))
}

fn cascade(mesh: MeshData, flow: &str) -> faceflux::solver::Solver {
    let sides = if mesh.dimension == 3 { boundaries("wall", "zmin zmax") } else { String::new() };
    let text = format!("{}{sides}{}{flow}", PORTS.replace("zm", "xm"), periodic("y"));
    solver(&problem_on(mesh, &text, ""), &cpu())
}

#[test]
fn bands_follow_layers_that_are_thinner_than_the_sagitta_and_have_the_pitchwise_means() {
    let mesh = mapped(unit_box(BoxShape::Hex, [6, 8, 5]), |at| {
        // The grid is sheared, so that the plane crosses the faces between its lines.
        bent(Vec3::new(at.x.powi(5), at.y + 0.3 * at.z, at.z), 20.0)
    });
    let flow = "output.stations.middle = 0.47
        initial.density = 1.2
        initial.pressure = '1e5 + 1000 * z + 500 * sin(18 * atan2(y, x))'
        initial.velocity = ['-30 * y / hypot(x, y)', '30 * x / hypot(x, y)', 50]";
    let found = snapshot(&mut solver(&problem_on(mesh, &rotor(flow), ""), &cpu()));
    let at = |name| profile(&found, "middle", name);
    let edges: Vec<_> = (0..=6).map(|layer| 1.0 + (f64::from(layer) / 6.0).powi(5)).collect();
    assert_eq!(at("span").len(), 6);
    for (band, edges) in edges.windows(2).enumerate() {
        let radius = 0.5 * (edges[0] + edges[1]);
        let area = radius * (edges[1] - edges[0]) * 20f64.to_radians();
        for (name, wanted, tolerance) in [
            ("radius", radius, 1e-9),
            ("span", radius - 1.0, 1e-6),
            ("position", 0.47, 1e-9),
            ("area", area, 2e-3),
            ("mass_flow", 60.0 * area, 2e-3),
            ("pressure", 100_470.0, 1e-7),
            ("axial_velocity", 50.0, 1e-6),
            ("tangential_velocity", 30.0, 1e-6),
            ("flow_angle", 0.6f64.atan().to_degrees(), 1e-6),
            ("relative_flow_angle", ((30.0 - 40.0 * radius) / 50.0).atan().to_degrees(), 5e-3),
        ] {
            assert_relative_eq!(at(name)[band], wanted, max_relative = tolerance);
        }
    }
}

#[test]
fn a_plane_counts_each_area_once_and_on_a_port_has_its_mass_flow() {
    let flow = "output.stations = { first = 0, faces = 0.5, cells = 0.61, last = 1 }
        initial = { density = 1.2, pressure = 1e5, velocity = [50, 10, 0] }";
    let hexahedra = unit_box(BoxShape::Hex, [4, 3, 2]);
    for mesh in [hexahedra, tetrahedra([4, 3, 3]), mixed(), squares([4, 3]), planar([4, 4], 0.5)] {
        let found = summary(&mut cascade(mesh, flow));
        let [inflow, outflow] = ["xmin", "xmax"].map(|port| found.boundaries[port].mass_flow);
        for (name, mass_flow) in [("first", -inflow), ("faces", 60.0), ("cells", 60.0), ("last", outflow)] {
            assert_relative_eq!(found.stations[name].area, 1.0, max_relative = 1e-9);
            let tolerance = if mass_flow == 60.0 { 0.02 } else { 1e-9 };
            assert_relative_eq!(found.stations[name].mass_flow, mass_flow, max_relative = tolerance);
        }
    }
}

#[test]
fn a_wake_mixes_out_to_the_uniform_flow_with_its_fluxes() {
    let flow = "output.stations.wake = 0.5
        initial = { density = 1.2, pressure = 1e5, velocity = ['50 + 20 * sin(2 * pi * y)', 0, 0] }";
    let found = summary(&mut cascade(squares([4, 16]), flow)).stations["wake"];
    // The mean of u² is 50² + 20² / 2.
    assert_relative_eq!(found.mass_flow, 60.0, max_relative = 1e-6);
    assert_relative_eq!(found.mean.axial_velocity, 2700.0 / 50.0, max_relative = 1e-6);
    let mixed = found.mixed_out;
    assert_relative_eq!(mixed.pressure + 60.0 * mixed.axial_velocity, 1e5 + 1.2 * 2700.0, max_relative = 1e-7);
    assert_relative_eq!(mixed.total_temperature, found.mean.total_temperature, max_relative = 1e-6);
    assert!(mixed.total_pressure < found.mean.total_pressure - 100.0);
}

#[test]
fn a_radial_exit_has_a_profile_from_hub_to_casing() {
    // A bend from axial flow to radial, whose hub is the outside of the bend and ends at z = 2.
    let mesh = mapped(unit_box(BoxShape::Hex, [4, 2, 8]), |at| {
        let (sin, cos) = (90.0 * at.z).to_radians().sin_cos();
        bent(Vec3::new(2.0 - (2.0 - at.x) * cos, at.y, (2.0 - at.x) * sin), 20.0)
    });
    let text =
        rotor("output.stations.inducer = 0.1\ninitial = { density = 1.2, pressure = 1e5, velocity = ['x', 'y', 0] }");
    let mut solver = solver(&problem_on(mesh, &text, ""), &cpu());
    let (found, port) = (snapshot(&mut solver), summary(&mut solver).boundaries["zmax"].mass_flow);
    let at = |name| profile(&found, "turbomachinery.outlet", name);
    assert_relative_eq!(at("position")[..], [1.875, 1.625, 1.375, 1.125], max_relative = 1e-9);
    assert_relative_eq!(at("radius")[..], [3.0; 4], max_relative = 1e-9);
    assert_relative_eq!(at("mass_flow").iter().sum::<f64>(), port, max_relative = 1e-9);
    assert_relative_eq!(at("mixed_out_radial_velocity")[..], at("radial_velocity")[..], max_relative = 1e-6);
}

#[test]
fn each_row_of_a_stage_has_its_own_chord_and_its_own_profiles() {
    let mut solver = solver(&shipped("stage"), &cpu());
    let (found, summary) = (snapshot(&mut solver), summary(&mut solver));
    let [rotor, stator] = &summary.sections[..] else { panic!("{:?}", summary.sections) };
    assert_eq!([&rotor.row, &stator.row].map(Option::as_deref), [Some("rotor"), Some("stator")]);
    assert!(rotor.trailing_edge.x < stator.leading_edge.x);
    assert_eq!(profile(&found, "between", "span").len(), profile(&found, "rows.rotor.outlet", "span").len());
    let area = |station| profile(&found, station, "area").iter().sum::<f64>();
    assert_relative_eq!(area("rows.rotor.outlet"), summary.boundaries["rotor/outlet"].area, max_relative = 1e-9);
    assert_relative_eq!(area("between"), summary.stations["between"].area, max_relative = 1e-9);
}

#[test]
fn a_station_that_would_be_empty_is_refused_by_name() {
    let on_box = |text: &str| {
        let flow = "mesh.file = 'unused'\nfreestream.mach = 0.3\noutput.stations.far = 2\n";
        Problem::with_mesh(case(&format!("{flow}{text}"), ""), Mesh::new(squares([3, 3])).unwrap())
    };
    let open = |names| boundaries("farfield", names);
    assert_refused(on_box(&(open("xmin xmax") + &periodic("y"))), "the station `far` at 2 cuts no cell");
    assert_refused(on_box(&open("xmin xmax ymin ymax")), "the station `far` needs a machine's axis");
    assert_refused(on_box(&(open("ymin ymax") + &periodic("x"))), "the cascade's pitch does not lie in it");
}
