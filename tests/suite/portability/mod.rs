//! Every shader with no f64 suits Metal and DX12, as far as that can be told without them.

mod uniformity;
mod variants;

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use faceflux::backend::{Shader, ShaderLog};
use rayon::prelude::*;

use crate::program::*;
use crate::support::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// Metal has 31 places for a kernel's buffers, and wgpu keeps two.
const METAL_BUFFERS: usize = 29;

static SHADERS: LazyLock<Vec<Shader>> = LazyLock::new(variants::all);

#[test]
fn the_variants_take_in_every_file_of_wgsl() {
    let lines: HashSet<&str> = SHADERS.iter().flat_map(|shader| shader.wgsl.lines().map(str::trim)).collect();
    let files: Vec<_> = files_in(&Path::new(ROOT).join("shaders"))
        .into_iter()
        .map(|it| (fs::read_to_string(&it).unwrap(), it))
        .collect();
    // These are for f64 alone, or lose their text when a shader is rewritten in double-single.
    let others = ["i64", "fixed_point", "ops/adjoint", "gpu/probe", "double_single"];
    for (text, path) in files.iter().filter(|it| !others.iter().any(|word| it.1.to_string_lossy().contains(word))) {
        let is_own = |line: &&str| files.iter().filter(|other| other.0.contains(line)).count() == 1;
        let own: Vec<_> = text.lines().map(str::trim).filter(is_own).collect();
        assert!(
            own.iter().any(|line| lines.contains(&line.replace("real", "f32")[..]) || lines.contains(line)),
            "{}",
            path.display()
        );
    }
}

#[test]
fn every_variant_has_a_form_in_double_single() {
    let (log, mut options) = (ShaderLog::default(), cpu());
    options.shader_log = Some(log.clone());
    variants::of_solvers(&options, "precision=double_single");
    assert!(log.shaders().iter().any(|shader| shader.wgsl.contains("pair_multiply")));
    assert!(log.shaders().iter().all(|shader| !shader.wgsl.contains("f64")));
}

/// Has `compiler` check each translation, in a file of its own.
fn assert_compiles(translate: fn(&Shader) -> String, ending: &str, compiler: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    let check = |(number, shader): (usize, &Shader)| {
        let path = folder.path().join(format!("{}_{number}.{ending}", shader.kernel));
        fs::write(&path, translate(shader)).unwrap();
        let output = Command::new(compiler[0]).args(&compiler[1..]).arg(&path).current_dir(&folder).output();
        let output =
            output.unwrap_or_else(|error| panic!("{}: {error}: `scripts/setup shaders` installs it", compiler[0]));
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        (!output.status.success()).then(|| {
            said.lines().filter(|it| it.to_lowercase().contains("error")).take(2).collect::<Vec<_>>().join("\n")
        })
    };
    let failures: Vec<_> = SHADERS.par_iter().enumerate().filter_map(check).collect();
    assert!(failures.is_empty(), "{} of {} fail:\n{}", failures.len(), SHADERS.len(), failures.join("\n"));
}

#[test]
fn the_types_of_the_metal_agree() {
    let library = format!("{ROOT}/tests/fixtures/metal");
    assert_compiles(
        // C++ has no address spaces, by which naga overloads one function.
        |shader| shader.to_metal().unwrap().replace("threadgroup A *atomic_ptr", "A *atomic_ptr, int"),
        "metal",
        &["c++", "-std=c++17", "-fsyntax-only", "-w", "-I", &library, "-x", "c++"],
    );
    let buffers = |shader: &Shader| shader.wgsl.matches("var<storage").count();
    assert!(SHADERS.iter().all(|shader| buffers(shader) <= METAL_BUFFERS));
}

/// glslang lacks HLSL's cast of 0 to an array or to a struct that holds one, so those values are left undefined.
fn without_zero_cast(line: &str) -> String {
    match line.strip_suffix(")0;").and_then(|rest| rest.rsplit_once('(')) {
        Some((start, kind)) if start.ends_with("return ") => {
            let (element, sizes) = kind.split_at(kind.find('[').unwrap_or(kind.len()));
            format!("{element} zero{sizes}; return zero;\n")
        }
        Some((start, _)) if start.ends_with(" = ") => format!("{};\n", start.trim_end_matches(" = ")),
        _ => format!("{line}\n"),
    }
}

#[test]
fn the_hlsl_compiles_and_defines_nothing_twice() {
    let translate = |shader: &Shader| {
        let text = shader.to_hlsl().unwrap();
        let mut defined = HashSet::new();
        let heads = text.lines().filter(|line| line.starts_with(char::is_alphabetic) && line.contains('('));
        heads.for_each(|head| assert!(defined.insert(head), "{}: {head}", shader.kernel));
        text.lines().map(without_zero_cast).collect()
    };
    assert_compiles(
        translate,
        "hlsl",
        &["glslangValidator", "-D", "-V", "-Od", "--auto-map-bindings", "-S", "comp", "-e", "main", "-o", "/dev/null"],
    );
}

#[test]
fn all_threads_of_a_workgroup_reach_each_barrier() {
    let found: Vec<_> =
        SHADERS.par_iter().map(|shader| (shader.kernel, uniformity::barriers_in(&shader.wgsl))).collect();
    let divergent: BTreeSet<_> = found.iter().filter(|it| it.1.divergent).map(|it| it.0).collect();
    assert_eq!(divergent, BTreeSet::new());
    assert!(
        ["line_sweep", "fused_update", "reduce"].iter().all(|name| found.iter().any(|it| it.0 == *name && it.1.any))
    );
}

#[test]
fn the_command_writes_all_that_a_run_compiles() {
    let rotor = crate::twins::rotor("sst", "", "precision=f32");
    let (log, mut options) = (ShaderLog::default(), cpu());
    options.shader_log = Some(log.clone());
    let mut solver = solver(&rotor, &options);
    let at_first = log.shaders().len();
    solver.advance(6).unwrap();
    summary(&mut solver);
    assert_eq!(log.shaders().len(), at_first);

    for (flags, ending) in [("", "wgsl"), ("--language metal", "metal"), ("--language hlsl", "hlsl")] {
        let run = faceflux(&[&["shaders", SOD, "--out", "all"], &words(flags)[..]].concat()).expect(0, &[]);
        let text = fs::read_to_string(run.path(&format!("all/fused_update_1.{ending}"))).unwrap();
        assert_eq!(text.contains("f64"), ending == "wgsl");
        assert!(run.out.starts_with(&format!("{} shaders", files_in(&run.path("all")).len())));
    }
}

#[test]
fn wgpus_environment_variables_count() {
    let devices = |backend| {
        outcome_of(
            Command::new(env!("CARGO_BIN_EXE_faceflux")).args(["devices", "--json"]).env("WGPU_BACKEND", backend),
            tempfile::tempdir().unwrap(),
        )
        .out
    };
    assert!(devices("vulkan,metal,dx12").contains(&ADAPTER.name) && !devices("gl").contains(&ADAPTER.name));
}
