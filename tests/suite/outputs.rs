//! Series, the report, sweeps and the mesh commands.

use std::fs;

use approx::assert_relative_eq;
use faceflux::math::Vec3;
use faceflux::mesh::{BoxShape, Mesh};

use crate::meshes::*;
use crate::program::*;
use crate::support::boundaries;

const BUMP: &str = "mesh.file = 'a.h5'
    freestream.mach = 0.5
    boundary = { xmin.type = 'farfield', xmax.type = 'farfield', ymin.type = 'wall', ymax.type = 'farfield' }";

/// A folder with `case.toml`, whose wall has this name.
pub fn bump(wall: &str) -> tempfile::TempDir {
    let (mut data, folder) = (squares([12, 6]), tempfile::tempdir().unwrap());
    data.nodes.iter_mut().for_each(|at| at.y += 0.2 * at.x * (1.0 - at.x) * (1.0 - at.y));
    data.groups[2].name = wall.into();
    Mesh::new(data).unwrap().write(&folder.path().join("a.h5")).unwrap();
    fs::write(folder.path().join("case.toml"), BUMP.replace("ymin", &format!("'{wall}'"))).unwrap();
    folder
}

#[test]
fn a_series_that_is_restarted_equals_one_that_is_not() {
    let run = |more| {
        [
            &["run", SOD, "--backend", "cpu", "--set", "output.every=100", "--set", "output.volume=vtkhdf"],
            &words(more)[..],
        ]
        .concat()
    };
    let contents = |run: &Outcome| {
        let file = hdf5::File::open(run.path("results/solution.vtkhdf")).unwrap();
        ["iterations", "VTKHDF/Steps/Values", "VTKHDF/CellData/density"]
            .map(|name| file.dataset(name).unwrap().read_raw::<f64>().unwrap())
    };
    let whole = faceflux(&run("")).expect(0, &[]);
    assert_eq!(contents(&whole)[0], [0.0, 100.0, 200.0, number(&whole.summary()["iterations"])]);
    let halves = faceflux(&run("--set unsteady.max_steps=100")).then(&run("--restart")).expect(0, &[]);
    assert_eq!(contents(&halves), contents(&whole));

    let in_vtu = whole.then(&run("--set output.volume=auto")).expect(0, &["kept as results/solution.1.vtkhdf"]);
    assert_eq!(in_vtu.result("solution.pvd").matches("<DataSet").count(), 4);
    assert!(in_vtu.path("results/solution_000200.vtu").exists() && !in_vtu.path("results/solution.vtkhdf").exists());
    let again = in_vtu.then(&run("--set unsteady.max_steps=1")).expect(4, &["kept as results/solution.1.snapshots"]);
    assert_eq!(fs::read_dir(again.path("results/solution.1.snapshots")).unwrap().count(), 5);
}

#[test]
fn a_name_stays_text_in_every_file() {
    const NAME: &str = "=<script>é/\"a\",</script>";
    let run = faceflux_in(bump(NAME), &words("run case.toml --backend cpu")).expect(0, &[]);
    let report = run.result("report.html");
    assert!(!report.contains("<script") && report.contains("=&lt;script&gt;é"));
    assert!(report.contains("data:image/png;base64,") && report.matches("<svg").count() == 8);
    assert!(!report.replace("http://www.w3.org/2000/svg", "").contains("http"));
    let mut table = csv::Reader::from_path(run.path("results/surface.csv")).unwrap();
    assert_eq!(&table.records().next().unwrap().unwrap()[0], format!("'{NAME}"));
    let file = hdf5::File::open(run.path("results/surface.vtkhdf")).unwrap();
    let names =
        file.dataset("VTKHDF/FieldData/boundary_names").unwrap().read_raw::<hdf5::types::VarLenAscii>().unwrap();
    assert_eq!(names[2].as_bytes(), NAME.as_bytes());
}

#[test]
fn a_bad_value_given_twice_does_not_end_a_sweep() {
    let sweep = faceflux_in(bump("ymin"), &words("sweep case.toml --backend cpu --vary freestream.mach=-1,-1,0.4"));
    assert!(sweep.expect(2, &[]).path("results/03_0.4/summary.json").exists());
}

#[test]
fn a_sweep_goes_on_past_a_bad_point_and_gives_what_single_runs_give() {
    let sweep =
        faceflux_in(bump("ymin"), &words("sweep case.toml --backend cpu --vary freestream.mach=0.4,-1,0.45,0.5"));
    let sweep = sweep.expect(2, &["--vary freestream.mach=-1"]);
    let table = sweep.result("sweep.csv");
    let rows: Vec<Vec<_>> = table.lines().map(|row| row.split(',').collect()).collect();
    let column = |name| {
        rows.iter().skip(1).map(|row| row[rows[0].iter().position(|&it| it == name).unwrap()]).collect::<Vec<_>>()
    };
    assert_eq!(column("status"), ["converged", "bad_input", "converged", "converged"]);
    assert!(sweep.result("sweep.svg").contains("freestream.mach") && sweep.path("results/04_0.5/report.html").exists());
    let single = sweep.then(&words("run case.toml --backend cpu")).expect(0, &[]);
    assert_relative_eq!(
        column("cl")[3].parse::<f64>().unwrap(),
        number(&single.summary()["coefficients"]["cl"]),
        max_relative = 1e-6
    );

    let mistyped = single.then(&words("sweep case.toml --vary freestream.alhpa=1,2")).expect(2, &["alpha"]);
    assert_eq!(mistyped.result("sweep.csv"), table);
}

#[test]
fn a_sweep_may_change_what_is_on_the_device() {
    let vary = [
        "sweep",
        "case.toml",
        "--backend",
        "cpu",
        "--set",
        "freestream.reynolds=200",
        "--set",
        "physics.model=euler",
        "--vary",
    ];
    let mut folder = bump("ymin");
    for values in [
        "physics.model=euler,laminar,sa",
        "mesh.scale=1,2",
        "reference.origin=[0,0],[1,0]",
        "numerics.precision=f32,f64",
    ] {
        let run = faceflux_in(folder, &[&vary[..], &[values]].concat()).expect(0, &[]);
        assert_eq!(
            run.result("sweep.csv").matches("converged").count(),
            if values.starts_with("physics") { 3 } else { 2 }
        );
        folder = run.folder;
    }
}

#[test]
fn the_mesh_commands_convert_and_find_the_worst_cells() {
    let run = faceflux(&words("mesh box -o a.cgns --shape tet --cubes 6 --size 1,2,3")).expect(0, &[]);
    let run = run.then(&words("mesh convert a.cgns b.h5")).expect(0, &[]);
    let run = run.then(&words("mesh check b.h5 --json --worst worst.vtu")).expect(0, &[]);
    assert_relative_eq!(number(&run.json()["boundaries"]["xmin"]["area"]), 6.0, max_relative = 1e-14);
    assert_relative_eq!(number(&run.json()["quality"]["volume_jump"]["value"]), 1.0, max_relative = 1e-14);
    assert!(String::from_utf8_lossy(&fs::read(run.path("worst.vtu")).unwrap()).contains("Name=\"skewness\""));
    run.then(&words("mesh convert b.h5 c.stl")).expect(2, &["c.stl", ".cgns"]);
}

fn checked(data: faceflux::mesh::MeshData, flags: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    Mesh::new(data).unwrap().write(&folder.path().join("a.h5")).unwrap();
    faceflux_in(folder, &words(&format!("mesh check a.h5 {flags}"))).expect(0, &[])
}

#[test]
fn prism_layers_on_a_curved_wall_are_good() {
    // Layers of 1e-6 on a cylinder of radius 1, under triangles of uneven size.
    let on_cylinder =
        |at: Vec3| Vec3::new(at.x.cos(), at.x.sin(), 0.0) * (1.0 + 3e-6 * at.z) + Vec3::new(0.0, 0.0, at.y);
    let layers = || mapped(extruded(&planar([8, 8], 1.0), 3), on_cylinder);
    let report = checked(layers(), "--json").json();
    assert!(number(&report["quality"]["skewness"]["value"]) < 4.0, "{report:#}");
    assert!(
        checked(unit_box(BoxShape::Prism, [2, 2, 2]), "").out.ends_with("Verdict: good. No cell is beyond a limit\n")
    );
}

#[test]
fn a_negative_corner_jacobian_is_found_in_every_shape_that_can_have_one() {
    let least = |data| number(&checked(data, "--json").json()["quality"]["corner_jacobian"]["value"]);
    assert_relative_eq!(least(unit_box(BoxShape::Hex, [2, 2, 2])), 1.0, max_relative = 1e-14);
    assert_relative_eq!(least(unit_box(BoxShape::Prism, [2, 2, 2])), 0.5f64.sqrt(), max_relative = 1e-14);
    assert!(least(mixed()) > 0.05 && least(planar([4, 4], 0.5)) > 0.05);

    // The middle node moves past the diagonal of the cell at the origin.
    let dented = |data, to: Vec3| {
        mapped(
            data,
            move |at| if at.x == 0.5 && at.y == 0.5 && at.z != 1.0 { to + Vec3::new(0.0, 0.0, at.z) } else { at },
        )
    };
    for data in [squares([2, 2]), unit_box(BoxShape::Hex, [2, 2, 2])] {
        let report = checked(dented(data.clone(), Vec3::new(0.2, 0.2, 0.0)), "--json").json();
        assert_eq!((&report["verdict"], &report["quality"]["corner_jacobian"]["cell"]), (&"poor".into(), &0.into()));
        assert_relative_eq!(number(&report["quality"]["corner_jacobian"]["value"]), -5.0 / 13.0, max_relative = 1e-12);
        let text = checked(dented(data, Vec3::new(0.2, 0.2, 0.0)), "").out;
        assert!(text.split_once("Verdict: poor").unwrap().1.contains("negative corner Jacobian"), "{text}");
    }
}

#[test]
fn polyhedra_and_series_go_into_vtu_unless_vtkhdf_is_asked_for() {
    let files = |data, settings: &str| {
        let folder = tempfile::tempdir().unwrap();
        Mesh::new(data).unwrap().write(&folder.path().join("a.h5")).unwrap();
        let walls = crate::support::boundaries("wall", "xmin xmax ymin ymax zmin zmax");
        fs::write(
            folder.path().join("case.toml"),
            format!("mesh.file = 'a.h5'\nfreestream.mach = 0\nunsteady.end_time = 1e-9\n{walls}"),
        )
        .unwrap();
        let run = faceflux_in(folder, &words(&format!("run case.toml --backend cpu {settings}"))).expect(0, &[]);
        ["solution.vtkhdf", "solution.vtu", "solution.pvd"].map(|name| run.path("results").join(name).exists())
    };
    let polyhedra = || extruded(&hexagons([2, 2]), 2);
    assert_eq!(files(mixed(), ""), [true, false, false]);
    assert_eq!(files(mixed(), "--set output.every=1"), [false, false, true]);
    assert_eq!(files(polyhedra(), ""), [false, true, false]);
    assert_eq!(files(polyhedra(), "--set output.volume=vtkhdf"), [true, false, false]);
}

#[test]
fn a_sweep_has_a_report_with_its_polar_its_warnings_and_links_to_its_points() {
    let line =
        "sweep case.toml --backend cpu --vary freestream.alpha=0,2,x --set numerics.order=1 --set numerics.kappa=0";
    let sweep = faceflux_in(bump("<b>"), &words(line)).expect(2, &[]);
    let report = sweep.result("sweep.html");
    assert!(report.contains("2 of 3 points") && report.contains("Warning at 2: --set numerics.kappa=0"), "{report}");
    assert!(report.contains("href=\"02_2/report.html\"") && !report.contains("03_x/") && report.contains("cl / cd"));
    assert!(sweep.then(&words(line)).path("results/sweep.1/sweep.html").exists());
}

#[test]
fn one_face_cannot_take_the_colours_of_the_picture() {
    let case = format!(
        "mesh.box.cubes = [60, 60]\nunsteady.end_time = 1e-12\n{}[initial]\npressure = 1\ndensity = 1.4\nvelocity = ['x', 0]
        [[initial.region]]\nmin = [0.5, 0.5]\nmax = [0.515, 0.515]\nvelocity = [40, 0]",
        boundaries("slip", "xmin xmax ymin ymax")
    );
    let report = faceflux_with(&[("case.toml", &case)], &words("run case.toml --backend cpu"))
        .expect(0, &[])
        .result("report.html");
    let after = |text: &str| report.split(text).nth(1).unwrap()[..5].parse::<f64>().unwrap();
    assert!(after("</i>") < 1.0 && report.contains(" to 10.3"));
}

#[test]
fn a_mesh_large_enough_to_be_written_beside_the_run_leaves_whole_files_or_an_error() {
    let line = ["run", SOD, "--backend", "cpu", "--set", "unsteady.max_steps=2"];
    let line = [&line[..], &["--set", "mesh.box.cubes=[1000, 101]"]].concat();
    let run = faceflux(&line).expect(4, &[]);
    let size_of = |file: &str, name| hdf5::File::open(run.path(file)).unwrap().dataset(name).unwrap().size();
    assert_eq!(size_of("results/checkpoint.h5", "history/iteration"), 3);
    assert_eq!(size_of("results/solution.vtkhdf", "VTKHDF/CellData/pressure"), 101_000);
    assert!(run.result("report.html").contains("Mesh quality"));

    // A folder is in the way of the volume, which comes after the checkpoint.
    fs::remove_dir_all(run.path("results")).unwrap();
    fs::create_dir_all(run.path("results/solution.vtkhdf.partial/full")).unwrap();
    let failed = run.then(&line).expect(1, &["solution.vtkhdf"]);
    assert!(failed.path("results/checkpoint.h5").exists() && !failed.path("results/summary.json").exists());
}
