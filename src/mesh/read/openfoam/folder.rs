//! Which of an OpenFOAM case's meshes is meant.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{InputError, Result};

pub fn has(folder: &Path, file: &str) -> bool {
    [file, &format!("{file}.gz")].iter().any(|name| folder.join(name).is_file())
}

/// That of the latest time which has its own, as snappyHexMesh and refineMesh write them, else that in `constant`.
fn latest(case: &Path) -> Option<PathBuf> {
    let time = |folder: &Path| folder.file_name()?.to_str()?.parse().ok().filter(|time: &f64| time.is_finite());
    let folders = fs::read_dir(case.join(".")).into_iter().flatten().flatten().map(|it| case.join(it.file_name()));
    let timed = folders.filter_map(|folder| Some((time(&folder)?, folder)));
    let meshes = timed.chain([(f64::NEG_INFINITY, case.join("constant"))]).map(|(at, it)| (at, it.join("polyMesh")));
    meshes.filter(|(_, mesh)| has(mesh, "faces")).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, mesh)| mesh)
}

/// From a polyMesh folder, the folder above it, the case's folder or a `.foam` file in that. Gives a note too, if
/// there was a choice.
pub fn find(path: &Path) -> Result<(PathBuf, Option<String>)> {
    let base = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    if let Some(named) = [base.to_owned(), base.join("polyMesh")].into_iter().find(|it| has(it, "faces")) {
        return Ok((named, None));
    }
    let Some(mesh) = latest(base) else {
        let error = InputError::new("this folder holds no OpenFOAM mesh: it has no `faces`, nor has a polyMesh in it");
        return Err(error.with_help("give a polyMesh folder, or a mesh file").into());
    };
    // snappyHexMesh marks its meshes with each cell's level of refinement.
    if latest(&base.join("processor0")).is_some_and(|part| has(&part, "cellLevel")) && !has(&mesh, "cellLevel") {
        let error = InputError::new("snappyHexMesh's mesh is still in the `processor` folders");
        let help = format!("run reconstructParMesh, or give {} for the mesh that it started from", mesh.display());
        return Err(error.with_help(help).into());
    }
    let is_later = mesh != base.join("constant/polyMesh");
    let note = format!("the mesh is the case's latest, {}: to use another, give its folder", mesh.display());
    Ok((mesh, is_later.then_some(note)))
}
