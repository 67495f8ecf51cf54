//! What users have stored or copied from the manual still opens.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use faceflux::case::Case;
use faceflux::mesh::Mesh;
use faceflux::solver::{Checkpoint, Problem};

use crate::support::*;

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

#[test]
fn meshes_of_every_version_open_whole() {
    let source = Mesh::read(&path("tests/fixtures/mixed.su2")).unwrap();
    let names =
        |mesh: &Mesh| mesh.boundaries().iter().map(|it| (it.name.clone(), it.faces.clone())).collect::<Vec<_>>();
    for name in ["mesh_1.h5", "mesh_1_partitioned.h5"] {
        let mesh = Mesh::read(&path("tests/fixtures/stored").join(name)).unwrap();
        assert_eq!(
            (mesh.nodes(), mesh.cell_nodes(), names(&mesh)),
            (source.nodes(), source.cell_nodes(), names(&source))
        );
    }
}

#[test]
fn checkpoints_of_every_version_resume() {
    let case = Case::load(&path("tests/fixtures/stored/case.toml"), &["steady.max_iterations=9".into()]).unwrap();
    let mut solver = solver(&Arc::new(Problem::new(case).unwrap()), &cpu());
    let file = path("tests/fixtures/stored/checkpoint_1.h5");
    solver.resume(&Checkpoint::read(&file).unwrap()).unwrap();
    let mut view = solver.sync("resumed").unwrap();
    assert_eq!(view.history().len(), 4);
    let stored = hdf5::File::open(&file).unwrap().dataset("state").unwrap().read_raw::<f64>().unwrap();
    assert_eq!(view.state().unwrap().into_iter().collect::<Vec<_>>(), stored);
    state_after(&mut solver, 1);
}

#[test]
fn every_case_in_the_manual_and_in_cases_is_read() {
    let files = |folder| fs::read_dir(path(folder)).unwrap().map(|entry| entry.unwrap().path());
    let is = |file: &PathBuf, ending: &str| file.extension().is_some_and(|it| it == ending);
    let cases = files("cases").filter(|it| it.is_dir()).flat_map(|folder| fs::read_dir(folder).unwrap());
    let cases: Vec<_> = cases.map(|entry| entry.unwrap().path()).filter(|file| is(file, "toml")).collect();
    cases.iter().for_each(|file| _ = Case::load(file, &[]).unwrap());

    let (mut snippets, folder) = (0, tempfile::tempdir().unwrap());
    let file = folder.path().join("case.toml");
    fs::write(folder.path().join("traverse.csv"), "r,swirl\n0.175,0.1\n0.25,0.2\n").unwrap();
    for page in files("docs").filter(|file| is(file, "md")).chain([path("README.md")]) {
        for rest in fs::read_to_string(&page).unwrap().split("```toml\n").skip(1) {
            let text = rest.split("```").next().unwrap();
            // A snippet may show only some tables.
            let lacking = [
                ("[mesh]", "mesh.file=any.su2"),
                ("[freestream]", "freestream.mach=0.5"),
                ("axis", "frame.rotation={ axis = [1, 0, 0], rate = 0 }"),
            ];
            let settings: Vec<_> = lacking.iter().filter(|it| !text.contains(it.0)).map(|it| it.1.to_owned()).collect();
            fs::write(&file, text).unwrap();
            Case::load(&file, &settings).unwrap_or_else(|error| panic!("{}: {error}", page.display()));
            snippets += 1;
        }
    }
    assert!(cases.len() > 5 && snippets > 1);
}
