//! A damaged file is refused, or gives a sound mesh. `scripts/fuzz` runs these for longer.

use std::time::{Duration, Instant};
use std::{env, fs};

use faceflux::case::Draft;
use faceflux::solver::Checkpoint;

use super::*;
use crate::support::{cpu, problem, solver};

const ROUNDS: usize = 400;
const WORDS: [&str; 20] = [
    "0",
    "1",
    "-1",
    "2",
    "3",
    "7",
    "1001",
    "65536",
    "2147483647",
    "4294967295",
    "9223372036854775807",
    "-9223372036854775808",
    "1e308",
    "1e-320",
    "nan",
    "(",
    ")",
    "{",
    "\"",
    "",
];

/// Changes a byte, a binary number, a word or a stretch.
fn mutate(bytes: &mut Vec<u8>, mut random: impl FnMut(usize) -> usize) {
    let at = random(bytes.len() + 1);
    let stretch = at..bytes.len().min(at + (1 << random(7)));
    let word = at..at + bytes[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    let (range, new) = match random(8) {
        0 => (at..bytes.len().min(at + 1), vec![random(256) as u8]),
        1 => (
            at..bytes.len().min(at + 1),
            bytes.get(at).map(|byte| byte.wrapping_add([1, 255][random(2)])).into_iter().collect(),
        ),
        2 => {
            let number: i64 = WORDS[random(12)].parse().unwrap();
            (at..bytes.len().min(at + 4), (number as i32).to_le_bytes().into())
        }
        3 | 4 => (word, WORDS[random(WORDS.len())].into()),
        5 => (stretch, Vec::new()),
        6 => (stretch.clone(), bytes[random(bytes.len() - stretch.len() + 1)..][..stretch.len()].to_vec()),
        _ if random(4) == 0 => (at..bytes.len(), Vec::new()),
        _ => (at..at, bytes[stretch].to_vec()),
    };
    bytes.splice(range, new);
}

/// `open` tells whether it took the file. After a crash, the input is still in the folder that is printed.
fn fuzz(seeds: Vec<Files>, open: impl Fn(&Path) -> faceflux::Result<()>) {
    let seconds = env::var("FACEFLUX_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let (folder, end) = (tempfile::tempdir().unwrap().keep(), Instant::now() + Duration::from_secs(seconds));
    println!("inputs go to {}", folder.display());
    seeds.iter().for_each(|files| open(&save(&folder, files)).unwrap());
    let (mut round, mut refused) = (0, 0);
    while round < ROUNDS || Instant::now() < end {
        let mut draws = 0..;
        let mut random = |below: usize| (noise([round, draws.next().unwrap(), 0, 0]).abs() * 1e15) as usize % below;
        let mut files = seeds[round % seeds.len()].clone();
        for _ in 0..1 + random(3) {
            let file = random(files.len());
            mutate(&mut files[file].1, &mut random);
        }
        match open(&save(&folder, &files)) {
            Err(faceflux::Error::Input(_)) => refused += 1,
            other => other.unwrap(),
        }
        round += 1;
    }
    println!("{refused} of {round} refused");
    assert!(refused > round / 20);
    fs::remove_dir_all(folder).unwrap();
}

fn fuzz_meshes(seeds: Vec<Files>) {
    fuzz(seeds, |path| {
        let mesh = Mesh::read(path)?;
        assert!(mesh.cell_volumes().iter().all(|&volume| volume > 0.0 && volume.is_finite()));
        assert!(mesh.quality().aspect_ratio.value > 0.0);
        Ok(())
    });
}

fn fixtures(names: &str) -> Vec<Files> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    names.split(' ').map(|name| vec![(name.replace('/', "_"), fs::read(folder.join(name)).unwrap())]).collect()
}

fn polyhedra() -> Mesh {
    Mesh::new(extruded(&hexagons([2, 2]), 1)).unwrap()
}

fn plane() -> Mesh {
    Mesh::new(planar([2, 2], 0.5)).unwrap()
}

#[test]
fn su2() {
    fuzz_meshes(vec![written(&cube(), "a.su2"), written(&plane(), "b.su2"), gzipped(&written(&cube(), "c.su2"))]);
}

#[test]
fn zones_of_each_format() {
    let stage = zones::stage();
    let mut samples =
        vec![written(&stage, "a.su2"), openfoam(&stage, 0, &[]), openfoam(&stage, 4, &[]), fluent(&stage)];
    samples.extend(fixtures("two_groups_22.msh cgns/zones_slipped.cgns cgns/zones_apart.cgns"));
    fuzz_meshes(samples);
}

#[test]
fn su2_with_halos() {
    fuzz_meshes(vec![su2_halos::periodic()]);
}

#[test]
fn gmsh() {
    fuzz_meshes(fixtures("spaces_22.msh parametric.msh mixed_22_binary.msh mixed_41_binary.msh"));
}

#[test]
fn cgns_adf() {
    let names = "mixed_adf mixed_adf2 nface parents vertices zones structured disc".split(' ');
    fuzz_meshes(names.flat_map(|name| fixtures(&format!("cgns/{name}.cgns"))).collect());
}

#[test]
fn cgns_hdf5() {
    fuzz_meshes([fixtures("cgns/mixed_hdf5.cgns"), vec![written(&polyhedra(), "a.cgns")]].concat());
}

#[test]
fn openfoam_folders() {
    fuzz_meshes(vec![
        openfoam(&cube(), 0, &[]),
        openfoam(&polyhedra(), 4, &[]),
        openfoam(&polyhedra(), 0, &["zmin", "zmax"]),
    ]);
}

#[test]
fn fluent_files() {
    fuzz_meshes([cube(), polyhedra(), plane()].iter().map(fluent).collect());
}

#[test]
fn fluent_binary() {
    let forms = [(cube(), false, false), (polyhedra(), true, true), (plane(), false, true)];
    fuzz_meshes(forms.map(|(mesh, big_endian, wide)| fluent_forms::binary(&mesh, big_endian, wide)).into());
}

#[test]
fn fluent_hdf5() {
    fuzz_meshes(vec![fluent_forms::hdf5(&polyhedra(), true, None), fluent_forms::hdf5(&plane(), false, Some("mm"))]);
}

#[test]
fn plot3d_grids() {
    fuzz_meshes(plot3d::samples());
}

#[test]
fn tables() {
    let case = "mesh.file = 'a'\nfreestream.mach = 1\nboundary.a = { type = 'outlet', pressure.file = 'a.csv' }";
    let tables = ["A title\ny [mm];pressure\n0;96.000\n0,5;101.325,5\n", "# y pressure\nm Pa\n0 1e5\n1 \"2,000.5\"\n"];
    fuzz(tables.map(|table| vec![("a.csv".into(), table.into())]).into(), |path| {
        fs::write(path.with_extension("toml"), case).unwrap();
        faceflux::case::Case::load(&path.with_extension("toml"), &[]).map(drop)
    });
}

#[test]
fn ugrid_files() {
    fuzz_meshes(["", "b8", "lr8"].map(|kind| ugrid(&cube(), kind)).into());
}

#[test]
fn own_meshes_and_checkpoints() {
    let (folder, text) =
        (tempfile::tempdir().unwrap(), include_str!("../../../cases/sod/case.toml").replace("400", "8"));
    let path = folder.path().join("checkpoint.h5");
    solver(&problem(&text, ""), &cpu()).sync("save").unwrap().checkpoint().unwrap().write(&path).unwrap();
    let seeds = vec![written(&polyhedra(), "mesh.h5"), vec![("checkpoint.h5".into(), fs::read(path).unwrap())]];
    fuzz(
        seeds,
        |path| if path.ends_with("mesh.h5") { Mesh::read(path).map(drop) } else { Checkpoint::read(path).map(drop) },
    );
}

#[test]
fn su2_configs() {
    fuzz(vec![vec![("a.cfg".into(), crate::su2_cases::CONFIG.into())]], |path| Draft::new(path).map(drop));
}
