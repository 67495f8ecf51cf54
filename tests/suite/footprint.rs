//! A case that cannot fit is refused, with the memory that it needs.

use faceflux::Error;
use faceflux::solver::{Options, Solver, bench};

use crate::program::{faceflux, words};
use crate::support::*;

fn gpu_with(bytes: u64) -> Options {
    let mut options = gpu();
    options.adapter.as_mut().unwrap().memory = Some(bytes);
    options
}

fn uniform_flow(cubes: usize) -> String {
    let start = "initial = { density = 1, velocity = [1, 0], pressure = 1 }\nunsteady.end_time = 1";
    format!("mesh.box.cubes = [{cubes}, {cubes}]\n{start}\n{}", periodic("xy"))
}

#[track_caller]
fn refusal<T>(outcome: faceflux::Result<T>) -> String {
    match outcome.err() {
        Some(Error::Device(message)) if message.starts_with("too little memory") => message,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_gpu_takes_a_case_that_fits_and_refuses_one_that_does_not() {
    let (options, large) = (gpu_with(1 << 20), problem(&uniform_flow(100), ""));
    assert!(refusal(Solver::new(large.clone(), &options)).contains(&ADAPTER.name));
    let small = solver(&problem(&uniform_flow(10), ""), &options);
    assert!(refusal(small.switch_to(large, &options)).contains("10000 cells"));
}

#[test]
fn a_box_is_refused_before_it_is_generated() {
    let message = refusal(bench("tet", 400, &[], &gpu_with(200_000_000)));
    assert!(message.contains("384000000 cells needs about") && message.contains(" GB on the GPU"), "{message}");
    assert!(message.ends_with("and 0.2 GB is free"), "{message}");
    faceflux(&words("bench --backend cpu --cubes 65535")).expect(1, &["too little memory", "GB on the host"]);
}

#[test]
fn devices_lists_each_adapter_s_memory() {
    let adapters = faceflux(&["devices", "--json"]).expect(0, &[]).json()["adapters"].take();
    let listed = adapters.as_array().unwrap().iter().find(|adapter| adapter["name"] == ADAPTER.name).unwrap();
    assert_eq!(listed.get("memory").map(|bytes| bytes.as_u64()), Some(ADAPTER.memory));
    assert!(faceflux(&["devices"]).expect(0, &[]).out.contains("memory: "));
}
