//! Tells the files that a run wrote from a user's own of the same name, which are never removed or overwritten.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::vtkhdf;
use crate::{Result, file};

/// How much of a file is looked at.
const HEAD_BYTES: u64 = 1 << 12;

/// How each of our files of text opens, by its ending or its name: pieces that follow each other, the first at the start.
const OPENINGS: [(&str, &[&str]); 14] = [
    ("history.csv", &["iteration,time,cfl,residual_mass,residual_momentum,residual_energy,"]),
    ("probes.csv", &["iteration,time,", ".density", ".velocity_x", ".mach"]),
    ("surface.csv", &["boundary,x,y,z,pressure,cp,cf_x,cf_y,cf_z,y_plus,heat_flux"]),
    ("sections.csv", &["along,station,boundary,curve,side,x,y,z,x_c,"]),
    ("spanload.csv", &["", ",chord,cl,cd,cm,chord_cl,chord_cd\n"]),
    ("stations.csv", &["station,span,radius,position,area,mass_flow,"]),
    ("sensitivity.csv", &["node,x,y,z,", "_x"]),
    ("gradients.json", &["{\n  \"", "\": {\n    \"value\": "]),
    ("sweep.csv", &["", ",status,", "folder"]),
    ("summary.json", &["{\n  \"status\": \"", "\n  \"warnings\": ["]),
    (".html", &["<!DOCTYPE html>", "<meta name=\"generator\" content=\"faceflux\">"]),
    (".svg", &["<!-- faceflux -->"]),
    (".pvd", &["<VTKFile type=\"Collection\" version=\"0.1\"><Collection>\n<DataSet timestep=", "\" file=\"solution_"]),
    (".vtu", &["<VTKFile", "\n<UnstructuredGrid><Piece", "\n<CellData><DataArray Name=\"density\""]),
];

/// An empty file counts as ours: a kill may have left it, and it holds nothing to lose.
pub fn is_ours(path: &Path) -> bool {
    let (name, mut head) = (path.file_name().unwrap_or_default().to_string_lossy(), Vec::new());
    if File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).is_err() {
        return false;
    }
    let head = String::from_utf8_lossy(&head);
    let opens_with = |pieces: &[&str]| {
        let rest = head.strip_prefix(pieces[0]);
        rest.and_then(|rest| pieces[1..].iter().try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
    };
    match OPENINGS.iter().find(|(ending, _)| name.ends_with(ending)) {
        Some((_, pieces)) => head.is_empty() || opens_with(pieces),
        None => vtkhdf::is_ours(path),
    }
}

pub fn remove_if_ours(path: &Path) -> Result<()> {
    if is_ours(path) { file::remove(path) } else { Ok(()) }
}

/// Before a file is written: keeps one that is there and is not ours under another name.
pub fn make_way(path: &Path, warnings: &mut Vec<String>) -> Result<()> {
    if path.is_file() && !is_ours(path) {
        let kept = file::set_aside(path)?;
        warnings.push(format!("{} is not known as a result, so it is kept as {}", path.display(), kept.display()));
    }
    Ok(())
}
