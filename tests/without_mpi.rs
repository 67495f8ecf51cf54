//! The default build, started on several ranks.
#![cfg(not(feature = "mpi"))]

use std::process::Command;

#[test]
fn it_refuses_to_run_copies_of_itself() {
    let (folder, case) = (tempfile::tempdir().unwrap(), concat!(env!("CARGO_MANIFEST_DIR"), "/cases/sod/case.toml"));
    let run = |rank: &str, ranks: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_faceflux"));
        command.args(["run", case, "--backend", "cpu", "--set", "unsteady.end_time=1e-3"]).current_dir(&folder);
        let output = command.envs([("OMPI_COMM_WORLD_RANK", rank), ("OMPI_COMM_WORLD_SIZE", ranks)]).output().unwrap();
        let is_told = String::from_utf8(output.stderr).unwrap().contains("--features mpi");
        (output.status.code(), is_told, folder.path().join("results").exists())
    };
    assert_eq!(run("0", "2"), (Some(2), true, false));
    assert_eq!(run("1", "2"), (Some(2), false, false));
    assert_eq!(run("0", "1"), (Some(0), false, true));
}

#[test]
fn it_refuses_a_loopback() {
    let arguments = ["bench", "--cubes", "4", "--backend", "cpu", "--loopback"];
    let output = Command::new(env!("CARGO_BIN_EXE_faceflux")).args(arguments).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("--features mpi"));
}
