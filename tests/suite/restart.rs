//! A run that is stopped goes on as if it had not been, and no checkpoint is lost.

use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use approx::assert_relative_eq;
use faceflux::solver::{Checkpoint, Options, Problem, Solver};

use crate::meshes::{noise, planar};
use crate::program::*;
use crate::support::*;

const CHANNEL: &str = "gas = { gas_constant = 1, viscosity = 0.002 }
    freestream = { mach = 0.3, pressure = 1, temperature = 1 }
    boundary = { xmin.type = 'farfield', xmax.type = 'farfield', ymin.type = 'wall', ymax.type = 'farfield' }\n";

const BOX: &str = "gas = { gas_constant = 1, viscosity = 0.01 }
    initial = { density = '1 + 0.3 * x', pressure = '1 + 0.2 * y' }
    boundary = { xmin.type = 'wall', xmax.type = 'wall', ymin.type = 'wall', ymax.type = 'wall' }\n";

fn on_a_square(model: &str, text: &str, numerics: &str) -> Arc<Problem> {
    problem_on(planar([7, 7], 0.3), &format!("physics.model = '{model}'\n{text}"), numerics)
}

fn through_a_file(solver: &mut Solver) -> Checkpoint {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("checkpoint.h5");
    solver.sync("save").unwrap().checkpoint().unwrap().write(&path).unwrap();
    Checkpoint::read(&path).unwrap()
}

fn assert_exact(options: &Options) {
    let (unsteady, fixed) = ("unsteady.end_time = 9\n", "unsteady = { end_time = 9, dt = 0.003 }\n");
    let implicit = "unsteady = { method = 'bdf2', end_time = 9, dt = 0.1 }\n";
    let drawn = CHANNEL.replace("xmax.type = 'farfield'", "xmax = { type = 'outlet', mass_flow = 0.3 }");
    for (model, march, domain, numerics) in [
        ("wale", unsteady, &drawn[..], ""),
        (
            "smagorinsky",
            "unsteady = { method = 'bdf2', end_time = 9, cfl = 3 }\nframe.rotation = { axis = [0, 0, 1], rate = 0.2 }\n",
            BOX,
            "",
        ),
        ("sa", implicit, &drawn, ""),
        ("euler", EXPLICIT, &drawn, ""),
        ("euler", "", CHANNEL, ""),
        ("euler", EXPLICIT, CHANNEL, "scatter=atomic"),
        ("euler", unsteady, CHANNEL, ""),
        ("laminar", "", BOX, ""),
        ("laminar", EXPLICIT, CHANNEL, ""),
        ("laminar", fixed, BOX, "precision=f32"),
        ("sa", "", CHANNEL, ""),
        ("sst", "", CHANNEL, ""),
        ("sst", "physics.transition = 'lm2009'\n", &CHANNEL.replace("viscosity =", "cp = [3, 0.5], viscosity ="), ""),
        ("sst", &format!("physics.hybrid = 'ddes'\n{implicit}"), CHANNEL, ""),
    ] {
        let problem = on_a_square(model, &format!("{march}{domain}"), numerics);
        let mut whole = solver(&problem, options);
        let ending = |solver: &mut Solver| {
            let view = solver.sync("end").unwrap();
            (view.history().to_vec(), summary(solver).state_digest, solver.residual_evaluations())
        };
        // Once while smoothing takes the steps, and once among Newton's.
        let checkpoints = [3, 4].map(|steps| whole.advance(steps).map(|()| through_a_file(&mut whole)).unwrap());
        whole.advance(3).unwrap();
        let expected = ending(&mut whole);
        let mut second = whole;
        for checkpoint in checkpoints {
            second = second.switch_to(problem.clone(), options).unwrap();
            second.resume(&checkpoint).unwrap();
            second.advance(10 - checkpoint.latest().iteration).unwrap();
            assert_eq!(ending(&mut second), expected, "{model} {march}");
        }
    }
}

#[test]
fn a_restart_on_the_cpu_gives_the_same_bits() {
    assert_exact(&cpu());
}

#[test]
fn a_restart_on_the_gpu_gives_the_same_bits() {
    assert_exact(&gpu());
}

#[test]
fn a_checkpoint_moves_between_backends() {
    let problem = on_a_square("euler", &format!("{EXPLICIT}{CHANNEL}initial.density = '1 + x'"), "");
    let mut solvers = [cpu(), gpu(), cpu()].map(|options| solver(&problem, &options));
    for next in 1..3 {
        solvers[next - 1].advance(5).unwrap();
        let checkpoint = through_a_file(&mut solvers[next - 1]);
        solvers[next].resume(&checkpoint).unwrap();
    }
    let (moved, stayed) = (state_after(&mut solvers[2], 5), state_after(&mut solvers[0], 10));
    assert!(largest_gap(moved.view(), stayed.view()) < 1e-13);
}

#[test]
fn a_checkpoint_starts_another_model_at_another_pressure() {
    let mut first = solver(&on_a_square("laminar", CHANNEL, ""), &cpu());
    first.advance(15).unwrap();
    let (checkpoint, changed) =
        (through_a_file(&mut first), on_a_square("sa", &CHANNEL.replace("pressure = 1", "pressure = 20"), ""));
    assert!(checkpoint.changes(changed.case()).contains(&"freestream.pressure".to_owned()));
    let mut warm = solver(&changed, &cpu());
    warm.resume(&checkpoint).unwrap();
    warm.run(|_| Ok(std::ops::ControlFlow::Continue(()))).unwrap();
    let (warm, cold) = (summary(&mut warm), converge(&changed, &cpu()));
    assert!(warm.status == "converged" && warm.iterations > 15);
    assert_relative_eq!(warm.coefficients.unwrap().cd, cold.coefficients.unwrap().cd, max_relative = 1e-6);
}

fn sod(more: &str) -> Vec<&str> {
    [&["run", SOD, "--backend", "cpu", "--threads", "1"], &words(more)[..]].concat()
}

fn step_of(checkpoint: &Path) -> usize {
    Checkpoint::read(checkpoint).unwrap().latest().iteration
}

/// Returns once the run has its first checkpoint.
fn spawn(folder: &Path, arguments: &[&str]) -> Child {
    // The tests may themselves be running under `nohup`.
    let launcher = if cfg!(target_os = "linux") { vec!["env", "--default-signal=HUP"] } else { vec!["env"] };
    spawn_by(&launcher, folder, arguments)
}

fn spawn_by(launcher: &[&str], folder: &Path, arguments: &[&str]) -> Child {
    let mut command = Command::new(launcher[0]);
    command.args(&launcher[1..]).arg(env!("CARGO_BIN_EXE_faceflux"));
    let mut child =
        command.args(arguments).current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !folder.join("results/checkpoint.h5").exists() {
        assert_eq!(child.try_wait().unwrap(), None);
        sleep(Duration::from_millis(1));
    }
    child
}

#[test]
fn fifty_kills_at_random_moments_all_resume() {
    const LONG: &str = "--set unsteady.end_time=1000 --set output.checkpoint_every=3";
    let (folder, again) = (tempfile::tempdir().unwrap(), format!("{LONG} --restart"));
    let (checkpoint, mut reached) = (folder.path().join("results/checkpoint.h5"), 0);
    for kill in 0..50 {
        let mut child = spawn(folder.path(), &sod(if kill == 0 { LONG } else { &again }));
        sleep(Duration::from_secs_f64(0.08 * noise([kill, 0, 0, 0]).abs()));
        assert_eq!(child.try_wait().unwrap(), None);
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(step_of(&checkpoint) >= reached);
        reached = step_of(&checkpoint);
    }
    let limit = format!("--set unsteady.end_time=1000 --set unsteady.max_steps={}", reached + 5);
    let resumed = faceflux_in(folder, &sod(&format!("{limit} --restart"))).expect(4, &[]);
    let whole = faceflux(&sod(&limit));
    assert_eq!(resumed.summary()["state_digest"], whole.summary()["state_digest"]);
    assert_eq!(resumed.result("history.csv"), whole.result("history.csv"));
}

#[test]
#[cfg(unix)]
fn a_signal_leaves_a_checkpoint_and_results() {
    for signal in ["INT", "TERM", "HUP", "USR1", "USR2"] {
        let folder = tempfile::tempdir().unwrap();
        let mut child = spawn(folder.path(), &sod("--set unsteady.end_time=1000"));
        let second = faceflux_in(folder, &sod(""));
        Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));
        let run = second.expect(1, &["another run"]);
        assert_eq!(run.summary()["status"], "interrupted");
        assert_eq!(step_of(&run.path("results/checkpoint.h5")) as f64, number(&run.summary()["iterations"]));
    }
}

#[test]
#[cfg(unix)]
fn a_run_under_nohup_outlives_its_terminal() {
    let folder = tempfile::tempdir().unwrap();
    let mut child =
        spawn_by(&["nohup"], folder.path(), &sod("--set unsteady.end_time=1000 --set output.checkpoint_every=1"));
    Command::new("sh").args(["-c", &format!("kill -HUP {}", child.id())]).status().unwrap();
    let checkpoint = folder.path().join("results/checkpoint.h5");
    let signalled = step_of(&checkpoint);
    while step_of(&checkpoint) < signalled + 5 {
        assert_eq!(child.try_wait().unwrap(), None);
    }
    child.kill().and_then(|()| child.wait()).unwrap();
}

#[test]
fn a_series_is_whole_at_every_moment_and_after_every_kill() {
    const LONG: &str =
        "--set unsteady.end_time=1000 --set output.every=1 --set output.checkpoint_every=4 --set output.volume=vtkhdf";
    let (folder, again) = (tempfile::tempdir().unwrap(), format!("{LONG} --restart"));
    let (series, mut reached) = (folder.path().join("results/solution.vtkhdf"), 0);
    for kill in 0..30 {
        let mut child = spawn(folder.path(), &sod(if kill == 0 { LONG } else { &again }));
        while !series.exists() {
            sleep(Duration::from_millis(1));
        }
        sleep(Duration::from_secs_f64(0.15 * noise([kill, 1, 0, 0]).abs()));
        child.kill().and_then(|()| child.wait()).unwrap();
        let file = hdf5::File::open(&series).unwrap();
        let count: usize = file.group("VTKHDF/Steps").unwrap().attr("NSteps").unwrap().read_scalar().unwrap();
        let read = |name: &str| file.dataset(name).unwrap().read_raw::<f64>().unwrap();
        assert_eq!(read("iterations"), (0..count).map(|step| step as f64).collect::<Vec<_>>());
        assert_eq!(read("VTKHDF/Steps/Values").len(), count);
        for name in ["density", "mach", "pressure"].map(|name| format!("VTKHDF/CellData/{name}")) {
            assert_eq!(read(&name).len(), count * read("VTKHDF/NumberOfCells")[0] as usize);
        }
        assert!(read("VTKHDF/CellData/pressure").iter().all(|&pressure| pressure > 0.0));
        reached = count.max(reached);
    }
    let limit = format!("{again} --set unsteady.max_steps={}", reached + 3);
    let run = faceflux_in(folder, &sod(&limit)).expect(4, &[]);
    assert!(!run.err.contains("kept as") && !run.path("results/solution.vtkhdf.twin").exists(), "{}", run.err);
}

#[test]
fn no_run_loses_the_checkpoint_before_it() {
    let first = faceflux(&sod("--set unsteady.max_steps=20")).expect(4, &[]);
    let path = first.path("results/checkpoint.h5");
    let saved = fs::read(&path).unwrap();
    let run = first
        .then(&sod("--restart --set unsteady.cfl=30 --set output.volume=none"))
        .expect(3, &["differs", "unsteady.cfl"]);
    assert!(fs::read(&path).unwrap() == saved && run.path("results/solution.vtkhdf").exists());
    let run = run.then(&sod("--restart --set mesh.scale=1.2")).expect(2, &["another mesh and shape"]);
    let run = run.then(&sod("--set unsteady.max_steps=5")).expect(4, &["kept as results/checkpoint.1.h5"]);
    assert_eq!((fs::read(run.path("results/checkpoint.1.h5")).unwrap(), step_of(&path)), (saved, 5));
    let run = run.then(&sod("--restart --set numerics.flux=hllc")).expect(0, &["kept as results/checkpoint.2.h5"]);
    run.then(&sod("--restart --out elsewhere")).expect(2, &["elsewhere/checkpoint.h5: cannot read the checkpoint"]);
}

/// Restarts where no file may pass so many kB, as on a disk that fills.
#[cfg(unix)]
fn assert_runs_out_of_room(earlier: &Outcome, kilobytes: usize, more: &str, file: &str) {
    let (mut command, script) = (Command::new("sh"), format!("trap '' XFSZ; ulimit -f {}; exec \"$@\"", 2 * kilobytes));
    command.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_faceflux")]).args(sod(more)).arg("--restart");
    let output = command.current_dir(&earlier.folder).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.code() == Some(1) && said.contains(&format!("cannot write results/{file}: File too large")),
        "{said}"
    );
}

#[test]
#[cfg(unix)]
fn a_full_disk_keeps_the_checkpoint_and_the_series() {
    let first = faceflux(&sod("--set unsteady.max_steps=5")).expect(4, &[]);
    assert_runs_out_of_room(&first, 16, "--set unsteady.max_steps=9", "checkpoint.h5");
    assert_eq!(step_of(&first.path("results/checkpoint.h5")), 5);

    assert_runs_out_of_room(&first, 1000, "--set output.every=5 --set output.volume=vtkhdf", "solution.vtkhdf.twin");
    let series = hdf5::File::open(first.path("results/solution.vtkhdf")).unwrap();
    let steps: Vec<usize> = series.dataset("iterations").unwrap().read_raw().unwrap();
    assert_eq!(steps.last().unwrap() + 5, step_of(&first.path("results/checkpoint.h5")));
}
