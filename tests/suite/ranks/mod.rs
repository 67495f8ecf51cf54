//! Runs on several ranks give what one does. They are started by Open MPI's `mpirun`, and talk over shared memory.

mod loopback;

use std::ffi::OsStr;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs, thread};

use approx::assert_relative_eq;
use faceflux::math::Vec3;
use faceflux::mesh::{BoxShape, FaceGroup, Mesh, MeshData, Role};
use faceflux::solver::Problem;
use faceflux::{Error, Ranks};
use ndarray::Axis;
use serde_json::Value;

use crate::adjoint::uneven_stage;
use crate::meshes::{bent, extruded, hexagons, joukowski, mapped, mixed, planar, squares, tetrahedra, unit_box};
use crate::program::*;
use crate::support::*;
use crate::zones::{stages, write_zones};

const RUN: &str = "run case.toml --backend cpu --quiet";
const GAS: &str = "gas = { gas_constant = 1, viscosity = 0.002 }\n";
const WAVES: &str = "initial = { density = '1 + 0.2 * sin(2 * pi * x)', pressure = '1 + 0.1 * cos(2 * pi * y)', \
    velocity = [0.3, '0.1 * sin(2 * pi * x)', 0] }\n";

fn mpirun(ranks: usize, program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new("mpirun");
    // A hang fails the test.
    command.args(words("--allow-run-as-root --oversubscribe --timeout 300 --mca pml ob1 --mca btl self,vader"));
    // As on a network, a long message then moves only while both ranks are in MPI.
    command.args(words("--mca btl_vader_single_copy_mechanism none -n"));
    command.arg(ranks.to_string()).arg(program);
    command
}

impl Outcome {
    fn on(self, ranks: usize, line: &str) -> Self {
        outcome_of(mpirun(ranks, env!("CARGO_BIN_EXE_faceflux")).args(words(line)), self.folder)
    }

    fn array(&self, file: &str, name: &str) -> Vec<f64> {
        hdf5::File::open(self.path("results").join(file)).unwrap().dataset(name).unwrap().read_raw().unwrap()
    }

    /// The numbers in a CSV file.
    fn table(&self, name: &str) -> Vec<f64> {
        self.result(name).split([',', '\n']).filter_map(|cell| cell.parse().ok()).collect()
    }

    #[track_caller]
    fn expect_once(self, status: i32, words: &str) -> Self {
        assert_eq!(self.err.matches("error:").count(), 1, "{}", self.err);
        self.expect(status, &[words])
    }
}

/// A folder with `case.toml`, and the mesh in a file of this name.
fn prepared(mesh: MeshData, name: &str, text: &str) -> Outcome {
    let made = faceflux_with(&[("case.toml", &format!("mesh.file = '{name}'\n{GAS}{text}"))], &["--version"]);
    Mesh::new(mesh).unwrap().write(&made.path(name)).unwrap();
    made
}

fn sector(cubes: [usize; 3]) -> MeshData {
    mapped(unit_box(BoxShape::Hex, cubes), |at| bent(at, 30.0))
}

#[track_caller]
fn assert_near(found: &[f64], wanted: &[f64], tolerance: f64) {
    let size = wanted.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
    assert!(found.len() == wanted.len() && size > 0.0);
    let gap = largest_gap(ndarray::aview1(found).insert_axis(Axis(0)), ndarray::aview1(wanted).insert_axis(Axis(0)));
    assert!(gap <= tolerance * size, "{gap:e} of {size:e}");
}

fn numbers_in(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers_in).collect(),
        Value::Object(members) => members.values().flat_map(numbers_in).collect(),
        other => Vec::from_iter(other.as_f64()),
    }
}

/// All that an unsteady run writes.
fn written(run: &Outcome) -> Vec<Vec<f64>> {
    let summary = run.summary();
    let mut all = vec![run.array("checkpoint.h5", "state"), run.table("history.csv"), run.table("probes.csv")];
    all.extend([numbers_in(&summary["integrals"]), numbers_in(&summary["boundaries"]), run.table("surface.csv")]);
    all.push(run.array("surface.vtkhdf", "VTKHDF/CellData/pressure"));
    let grid = hdf5::File::open(run.path("results/solution.vtkhdf")).unwrap().group("VTKHDF").unwrap();
    let datasets = [grid.datasets().unwrap(), grid.group("CellData").unwrap().datasets().unwrap()].concat();
    all.extend(datasets.iter().map(|dataset| dataset.read_raw().unwrap()));
    all.retain(|numbers| numbers.iter().any(|&number| number != 0.0));
    all
}

#[track_caller]
fn assert_alike(found: &[Vec<f64>], wanted: &[Vec<f64>], tolerance: f64) {
    assert_eq!(found.len(), wanted.len());
    found.iter().zip(wanted).for_each(|(found, wanted)| assert_near(found, wanted, tolerance));
}

#[test]
fn explicit_runs_write_the_same_on_any_number_of_ranks() {
    let walls = |names| boundaries("wall", names);
    let turning = "frame.rotation = { axis = [0, 0, 1], rate = 0.2 }\noutput.probes.a = [1.4, 0.2, 0.6]\n";
    let probes = "output.probes = { a = [0.31, 0.12, 0], b = [0.83, 0.94, 0] }\n";
    // In the tall channel, the ranks in the middle have no boundary.
    let channel = mapped(planar([5, 60], 0.3), |at| Vec3::new(at.x, 12.0 * at.y, 0.0));
    let mut baffled = squares([12, 12]);
    baffled.groups.push(FaceGroup::new("baffle", (80..88).map(|node| [node, node + 1]).collect()));
    baffled.groups.last_mut().unwrap().role = Some(Role::Wall);
    let cases = [
        (baffled, "laminar", format!("{probes}{}{}", periodic("xy"), walls("baffle")), &[2, 7][..]),
        (tetrahedra([8, 7, 6]), "wale", format!("{probes}{}", periodic("xyz")), &[2, 3, 7]),
        (sector([12, 10, 8]), "laminar", format!("{turning}{}{}", periodic("yz"), walls("xmin xmax")), &[2, 3, 7]),
        (
            extruded(&planar([12, 12], 0.4), 1),
            "laminar",
            format!("{probes}{}{}", walls("xmin xmax ymax"), boundaries("symmetry", "ymin zmin zmax")),
            &[3],
        ),
        (
            planar([12, 12], 0.4),
            "laminar",
            format!("physics.axisymmetric = true\nphysics.gravity = [0.3, 0]\n{probes}{}", walls("xmin xmax ymax"))
                + &boundaries("axis", "ymin"),
            &[3],
        ),
        (channel, "smagorinsky", format!("{probes}{}{}", periodic("x"), walls("ymin ymax")), &[7]),
        (
            mixed(),
            "euler",
            format!("numerics.scatter = 'atomic'\n{probes}{}", walls("xmin xmax ymin ymax zmin zmax")),
            &[3],
        ),
    ];
    for (mesh, model, text, counts) in cases {
        let march = "unsteady = { end_time = 9, max_steps = 12 }\nnumerics.precision = 'f64'\n";
        let text = format!("physics.model = '{model}'\n{march}{WAVES}{text}");
        let mut run = prepared(mesh, "mesh.h5", &text).on(1, RUN).expect(4, &[]);
        let wanted = written(&run);
        for &ranks in counts {
            run = run.on(ranks, RUN).expect(4, &[]);
            assert_eq!(run.summary()["ranks"], ranks);
            assert_alike(&written(&run), &wanted, 1e-11);
        }
    }
}

#[test]
fn polyhedra_are_written_byte_for_byte_as_by_one_rank() {
    let mesh = extruded(&hexagons([12, 12]), 3);
    let names: Vec<_> = Mesh::new(mesh.clone()).unwrap().boundaries().iter().map(|it| it.name.clone()).collect();
    let text = format!("unsteady = {{ end_time = 9, max_steps = 3 }}\n{WAVES}{}", boundaries("slip", &names.join(" ")));
    let line = format!("{RUN} --set output.volume=vtu");
    let one = prepared(mesh, "mesh.h5", &text).on(1, &line).expect(4, &[]);
    let (wanted, digest) = (fs::read(one.path("results/solution.vtu")).unwrap(), one.summary()["state_digest"].clone());
    let three = one.on(3, &line).expect(4, &[]);
    assert!(fs::read(three.path("results/solution.vtu")).unwrap() == wanted);
    assert_eq!(three.summary()["state_digest"], digest);
}

#[test]
fn a_file_is_solved_as_it_was_last_edited_and_pictured_without_seams() {
    let text = format!("unsteady = {{ end_time = 9, max_steps = 3 }}\n{WAVES}{}", periodic("xy"));
    let made = prepared(planar([20, 20], 0.3), "mesh.h5", &text);
    let nodes = hdf5::File::open_rw(made.path("mesh.h5")).unwrap().dataset("nodes").unwrap();
    nodes.write(&(nodes.read_2d::<f64>().unwrap() * 2.0)).unwrap();
    drop(nodes);
    let picture = |run: &Outcome| run.result("report.html").split('"').find(|it| it.contains("png")).map(String::from);
    let one = made.on(1, RUN).expect(4, &[]);
    let (state, wanted) = (one.array("checkpoint.h5", "state"), picture(&one).unwrap());
    let three = one.on(3, RUN).expect(4, &[]);
    assert_near(&three.array("checkpoint.h5", "state"), &state, 1e-6);
    assert!(wanted.len() > 1000 && picture(&three) == Some(wanted));
}

#[test]
fn ranks_read_a_stored_file_with_no_conversion() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/stored/mesh_1_partitioned.h5");
    let walls = boundaries("wall", "floor outer");
    let text = format!("mesh.file = '{file}'\nunsteady = {{ end_time = 9, max_steps = 3 }}\n{GAS}{WAVES}{walls}");
    // A conversion would fail before the case's own fault, since its folder cannot be made.
    let run = faceflux_with(&[("case.toml", &text)], &words(RUN)).expect(4, &[]);
    let wanted = run.array("checkpoint.h5", "state");
    let run = run.on(2, &format!("{RUN} --out case.toml/x --set initial.density=-x")).expect_once(2, "density");
    assert_near(&run.on(2, RUN).expect(4, &[]).array("checkpoint.h5", "state"), &wanted, 1e-6);
}

/// The loads on each boundary, and the steps.
fn converged(run: &Outcome) -> (Vec<Vec<f64>>, f64) {
    let summary = run.summary();
    assert_eq!(summary["status"], "converged");
    let all = summary["boundaries"].as_object().unwrap();
    let of = |key: &str| all.values().flat_map(|boundary| numbers_in(&boundary[key])).collect();
    (["force", "moment", "pressure", "total_pressure"].map(of).into(), number(&summary["iterations"]))
}

#[test]
fn steady_runs_reach_the_same_loads_in_about_as_many_steps() {
    let rotor =
        concat!(env!("CARGO_MANIFEST_DIR"), "/cases/rotor/case.toml --set mesh.file=../../tests/fixtures/rotor.su2.gz");
    for (case, counts) in [(NACA, &[2, 3, 7][..]), (rotor, &[3, 7]), (BLASIUS, &[3])] {
        let line = format!("run {case} --backend cpu --quiet");
        let mut run = faceflux(&words(&line));
        let (loads, steps) = converged(&run);
        for &ranks in counts {
            run = run.on(ranks, &line).expect(0, &[]);
            let (found, summary) = (converged(&run), run.summary());
            assert_alike(&found.0, &loads, 1e-6);
            assert!(found.1 <= 1.3 * steps, "{} steps for {steps}", found.1);
            assert!(number(&summary["partition"]["most_cells"]) < 1.05 * number(&summary["cells"]) / ranks as f64);
            assert!(
                !fs::read_dir(run.path("results")).unwrap().any(|it| it
                    .unwrap()
                    .file_name()
                    .to_str()
                    .unwrap()
                    .starts_with("mesh"))
            );
        }
    }
}

/// At so low a Reynolds number, the default viscosity ratio would mean eddies far larger than the duct.
const DUCT: &str = "physics.model = 'sst'
    boundary.xmin = { type = 'inlet', total_pressure = 1.1, total_temperature = 1, viscosity_ratio = 1 }
    boundary.xmax = { type = 'outlet', mass_flow = 0.25 }
    boundary.ymin.type = 'wall'
    boundary.ymax.type = 'symmetry'\n";

#[test]
fn transition_detached_eddies_and_a_hot_gas_are_the_same_on_ranks() {
    let in_time =
        "unsteady = { method = 'bdf2', end_time = 0.2, dt = 0.05, inner_orders = 9 }\nphysics.hybrid = 'ddes'\n";
    for text in [format!("physics.transition = 'lm2009'\n{DUCT}"), format!("{in_time}{WAVES}{DUCT}")] {
        let line = format!("{RUN} --set gas.cp=[3,0.5]");
        let one = prepared(planar([16, 12], 0.3), "mesh.h5", &text).on(1, &line).expect(0, &[]);
        let wanted = one.array("solution.vtkhdf", "VTKHDF/CellData/eddy_viscosity");
        assert_near(
            &one.on(3, &line).expect(0, &[]).array("solution.vtkhdf", "VTKHDF/CellData/eddy_viscosity"),
            &wanted,
            1e-5,
        );
    }
}

#[test]
fn ranks_on_an_adapter_send_only_their_halos_across_the_bus() {
    let adapter = ADAPTER.name.split_whitespace().next().unwrap();
    let one = prepared(planar([16, 12], 0.3), "mesh.h5", DUCT).on(1, RUN).expect(0, &[]);
    let (loads, _) = converged(&one);
    let two = one.on(2, &format!("run case.toml --adapter {adapter} --quiet")).expect(0, &[]);
    assert_alike(&converged(&two).0, &loads, 1e-6);

    let text = format!("unsteady = {{ end_time = 9, max_steps = 5 }}\n{WAVES}{}", periodic("xyz"));
    let line = format!("run case.toml --adapter {adapter} --profile --set numerics.precision=f64");
    let one = prepared(tetrahedra([10, 10, 10]), "mesh.h5", &text).on(1, &line).expect(4, &[]);
    let wanted = one.array("checkpoint.h5", "state");
    let three = one.on(3, &line).expect(4, &[]);
    assert_near(&three.array("checkpoint.h5", "state"), &wanted, 1e-12);
    let row = |start: &[&str]| three.out.lines().map(words).find(|row| row.starts_with(start)).unwrap();
    let bytes: f64 = row(&["ranks", "halo", "to", "device"])[5].parse().unwrap();
    // For each of the 16 evaluations: a state, and for the nearer layer a gradient and a shock sensor.
    assert!(bytes <= 16.0 * (5.0 + 16.0 * 0.7) * 8.0 * number(&three.summary()["partition"]["most_halo_cells"]));
    assert!(three.out.lines().map(words).all(|row| !row.starts_with(&["ranks", "state"])));
}

#[test]
fn a_krylov_iteration_has_three_sums_over_the_ranks_however_long_its_basis() {
    let run = prepared(planar([16, 12], 0.3), "mesh.h5", DUCT).on(2, &format!("{RUN} --profile")).expect(0, &[]);
    let launches = |name| run.out.lines().map(words).find(|row| row.first() == Some(&name)).unwrap()[1].parse::<f64>();
    let iterations = launches("max_norm").unwrap();
    let others = number(&run.summary()["residual_evaluations"]) - iterations;
    // The outlet's mass flow takes sums of its own.
    let sums = launches("total_wait").unwrap() - launches("measure_port").unwrap();
    assert!(iterations > others && sums <= 3.0 * iterations + 6.0 * others, "{}", run.out);
}

#[test]
fn a_users_signal_to_mpirun_ends_all_ranks_with_a_checkpoint() {
    let text = format!("unsteady.end_time = 1e6\n{WAVES}{}", periodic("xy"));
    let run = prepared(planar([20, 20], 0.3), "mesh.h5", &text);
    let mut command = mpirun(2, env!("CARGO_BIN_EXE_faceflux"));
    let mut job = command.args(words(RUN)).current_dir(run.path("")).stderr(Stdio::null()).spawn().unwrap();
    while !run.path("results/checkpoint.h5").exists() {
        assert_eq!(job.try_wait().unwrap(), None);
        thread::sleep(Duration::from_millis(1));
    }
    Command::new("sh").args(["-c", &format!("kill -USR1 {}", job.id())]).status().unwrap();
    assert_eq!(job.wait().unwrap().code(), Some(130));
    let last = run.array("checkpoint.h5", "history/iteration").pop();
    assert_eq!((&run.summary()["status"], last), (&"interrupted".into(), Some(number(&run.summary()["iterations"]))));
}

#[test]
fn a_checkpoint_resumes_on_any_number_of_ranks() {
    let text = format!(
        "physics.model = 'laminar'
        unsteady = {{ method = 'bdf2', end_time = 0.6, dt = 0.05, inner_orders = 9 }}
        output = {{ volume = 'vtkhdf', every = 3, average_from = 0.1, probes.a = [0.3, 0.3, 0] }}\n{WAVES}{}{}",
        periodic("x"),
        boundaries("wall", "ymin ymax")
    );
    let mut run = prepared(planar([14, 12], 0.3), "mesh.su2", &text).on(1, RUN).expect(0, &[]);
    let results = |run: &Outcome| {
        let stored =
            ["state", "earlier_state", "averages", "history/probes"].map(|name| run.array("checkpoint.h5", name));
        [&stored[..], &[run.array("solution.vtkhdf", "VTKHDF/CellData/mean_velocity")]].concat()
    };
    let wanted = results(&run);
    for (ranks, flags, status) in [(3, "", 4), (2, "--restart", 4), (1, "--restart", 4), (7, "--restart", 0)] {
        let done = if flags.is_empty() { 0.0 } else { number(&run.summary()["iterations"]) };
        run = run.on(ranks, &format!("{RUN} {flags} --set unsteady.max_steps={}", done + 3.0)).expect(status, &[]);
    }
    assert_alike(&results(&run), &wanted, 1e-7);
}

#[test]
fn a_failure_on_one_rank_ends_all_with_one_message() {
    let text = format!("unsteady.end_time = 1\n{WAVES}{}", periodic("xy"));
    let run = prepared(planar([20, 20], 0.3), "mesh.h5", &text);
    let run = run.on(3, &format!("{RUN} --set numerics.flux=reo")).expect_once(2, "roe");
    let run = run.on(3, &format!("{RUN} --set initial.density=1.9-x-y")).expect_once(2, "density");
    let run = run.on(3, &format!("{RUN} --out case.toml/results")).expect_once(1, "cannot write");
    let run = run.on(3, &format!("{RUN} --restart")).expect_once(2, "cannot read the checkpoint");
    let run = run.on(2, "mesh check mesh.h5").expect_once(2, "only `run`, `sweep` and `adjoint`");
    let run = run.on(2, "run --frobnicate").expect_once(2, "--frobnicate");

    let wild = format!("{RUN} --set unsteady.cfl=30 --set initial.pressure=1+100*exp(-900*((x-0.9)^2+(y-0.9)^2))");
    let run = run.on(1, &wild).expect_once(3, "diverged");
    let step = run.summary()["divergence"]["step"].clone();
    let run = run.on(7, &wild).expect_once(3, "diverged");
    let (found, mesh) = (&run.summary()["divergence"], Mesh::read(&run.path("mesh.h5")).unwrap());
    assert_eq!(found["step"], step);
    assert_near(
        &numbers_in(&found["position"]),
        &mesh.cell_centres()[number(&found["cell"]) as usize].to_array(),
        1e-12,
    );

    prepared(planar([2, 1], 0.0), "mesh.h5", &text).on(7, RUN).expect_once(2, "fewer ranks");
}

#[test]
fn a_sweep_goes_on_past_a_bad_point() {
    let line = "sweep case.toml --backend cpu --quiet --vary boundary.xmax.mass_flow=0.2,oops,0.25";
    let one = prepared(planar([12, 10], 0.3), "mesh.h5", DUCT).on(1, line).expect_once(2, "oops");
    let pressure = |run: &Outcome| {
        let summary: Value = serde_json::from_str(&run.result("03_0.25/summary.json")).unwrap();
        number(&summary["boundaries"]["xmax"]["pressure"])
    };
    let wanted = pressure(&one);
    let three = one.on(3, line).expect_once(2, "oops");
    assert_relative_eq!(pressure(&three), wanted, max_relative = 1e-6);
    assert_eq!(three.result("sweep.csv").lines().count(), 4);
}

/// The test starts its own program on three ranks, and each of those takes the second half.
#[test]
fn the_library_runs_on_ranks_of_several_blocks() {
    if env::var_os("OMPI_COMM_WORLD_SIZE").is_none() {
        let mut command = mpirun(3, env::current_exe().unwrap());
        command.args(["--exact", "ranks::the_library_runs_on_ranks_of_several_blocks", "--nocapture"]);
        let run = outcome_of(&mut command, prepared(sector([24, 24, 24]), "mesh.h5", "").folder);
        assert_eq!(run.expect(0, &[]).out.matches("1 passed").count(), 3);
        return;
    }
    let (ranks, mut options) = (Ranks::world().unwrap(), cpu());
    options.binding_limit = Some(400_000);
    let domain = format!("mesh.file = 'mesh.h5'\n{GAS}{WAVES}{}{}", periodic("yz"), boundaries("wall", "xmin xmax"));
    for (march, tolerance) in [("", 1e-13), (", method = 'bdf2', dt = 0.05, inner_orders = 10", 1e-8)] {
        let text = format!("physics.model = 'laminar'\nunsteady = {{ end_time = 9{march} }}\n{domain}");
        let whole = state_after(&mut solver(&problem(&text, "precision=f64"), &cpu()), 3);
        let part = Arc::new(Problem::spread(case(&text, "precision=f64"), &ranks, ".".as_ref()).unwrap());
        let (mut solver, mesh) = (solver(&part, &options), part.mesh());
        assert!(solver.blocks() > 2 && mesh.cells() < mesh.whole_cells() / 2);
        let numbers: Vec<_> = (0..mesh.cells()).map(|cell| mesh.cell_number(cell)).collect();
        assert!(largest_gap(state_after(&mut solver, 3).view(), whole.select(Axis(0), &numbers).view()) < tolerance);
    }
    // The others wait for rank 1, which fails before it gets there.
    let lost = || if ranks.rank() == 1 { Err(Error::Device("the GPU was lost".into())) } else { Ok(()) };
    let outcome = ranks.together(|| lost().and_then(|()| ranks.together(|| ranks.any(true))));
    assert_eq!(outcome.unwrap_err().to_string(), "on rank 1, the GPU was lost");
    assert!(ranks.any(ranks.rank() == 2).unwrap());
    ranks.leave();
}

#[test]
fn ranks_agree_on_how_a_run_ends() {
    let slip = boundaries("slip", "ymin ymax");
    let stalled = "physics.model = 'laminar'
        numerics.precision = 'f32'
        initial = { density = 1, pressure = 1 }
        source.energy = 1e-8
        boundary.xmin = { type = 'wall', heat_flux = 1e-7 }
        boundary.xmax.type = 'wall'\n";
    let choked = "boundary.xmin = { type = 'inlet', total_pressure = 1, total_temperature = 1 }
        boundary.xmax = { type = 'outlet', mass_flow = 0.9 }\n";
    let unstable = "initial = { density = 1, pressure = '1 + 0.01 * exp(-200 * (x - 0.5)^2)' }
        numerics.flux = 'roe'
        unsteady = { end_time = 1, cfl = 1.4 }
        periodic = [{ pair = ['xmin', 'xmax'] }]\n";
    for (text, cubes, exit, status) in
        [(stalled, [12, 2], 4, "stalled"), (choked, [12, 2], 4, "target_missed"), (unstable, [100, 1], 3, "diverged")]
    {
        let upright = mapped(squares(cubes), |at| Vec3::new(at.x, 0.0, at.y));
        let run = prepared(upright, "a.h5", &(text.to_owned() + &slip)).on(2, RUN).expect(exit, &["x-z plane"]);
        assert_eq!(run.summary()["status"], status);
    }
}

#[test]
fn a_fixed_lift_with_its_sections_and_fields_is_the_same_on_ranks() {
    let text = format!(
        "freestream = {{ mach = 0.4, cl = 0.3 }}
        steady.orders = 10
        output = {{ sections.z = 0.3, fields = ['vorticity', 'wall_distance', 'entropy'] }}\n{}{}{}",
        boundaries("wall", "xmin"),
        boundaries("farfield", "xmax"),
        boundaries("symmetry", "zmin zmax")
    );
    let all = |run: &Outcome| {
        let fields =
            ["vorticity", "wall_distance"].map(|it| run.array("solution.vtkhdf", &format!("VTKHDF/CellData/{it}")));
        let alpha = vec![number(&run.summary()["freestream"]["alpha"])];
        [&fields[..], &[alpha, run.table("sections.csv"), run.table("spanload.csv")]].concat()
    };
    let one = prepared(extruded(&joukowski([12, 24]), 2), "wing.su2", &text).then(&words(RUN)).expect(0, &[]);
    let wanted = all(&one);
    assert_alike(&all(&one.on(3, RUN).expect(0, &[])), &wanted, 1e-6);
}

#[test]
fn a_stage_of_any_kind_gives_the_same_on_three_ranks() {
    for (zones, text) in stages() {
        let made = faceflux(&["--version"]);
        let text = text.replace("end_time = 9", "end_time = 1").replace(EXPLICIT, "unsteady.end_time = 1\n");
        // Implicit steps take other paths to one answer.
        let (limit, tolerance) = match (text.contains("unsteady"), text.contains("bdf2")) {
            (false, _) => ("--set steady.orders=11", 1e-8),
            (true, true) => ("--set unsteady.inner_orders=9", 1e-7),
            (true, false) => ("--set numerics.precision=f64", 1e-12),
        };
        fs::write(made.path("case.toml"), write_zones(made.folder.path(), zones) + &text).unwrap();
        let found = |run: &Outcome| vec![run.array("checkpoint.h5", "state"), numbers_in(&run.summary()["rows"])];
        let alone = made.then(&words(&format!("{RUN} {limit}"))).expect(0, &[]);
        let wanted = found(&alone);
        assert_alike(&found(&alone.on(3, &format!("{RUN} {limit}")).expect(0, &[])), &wanted, tolerance);
    }
}

#[test]
fn a_stage_has_the_same_gradients_on_three_ranks() {
    let (made, (zones, text)) = (faceflux(&["--version"]), uneven_stage());
    fs::write(made.path("case.toml"), write_zones(made.folder.path(), zones) + &text).unwrap();
    let line = "adjoint case.toml --backend cpu --quiet --of boundaries.b/zmax.mass_flow --set steady.orders=10";
    let found = |run: &Outcome| {
        let by_nodes = run.table("sensitivity.csv").chunks(7).flat_map(|row| row[4..].to_vec()).collect();
        vec![numbers_in(&serde_json::from_str(&run.result("gradients.json")).unwrap()), by_nodes]
    };
    let alone = made.then(&words(line)).expect(0, &[]);
    let wanted = found(&alone);
    assert_alike(&found(&alone.on(3, line).expect(0, &[])), &wanted, 1e-5);
}
