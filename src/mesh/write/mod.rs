//! Writes a mesh in the format that a file's name asks for.

mod cgns;
mod su2;
pub(super) mod vtk;

use std::path::Path;

use super::{Boundary, CellField, Grid, Mesh};
use crate::{InputError, Result};

type Writer = fn(&Mesh, &Path) -> Result<()>;

const WRITERS: [(&str, Writer); 4] = [
    ("su2", su2::write),
    ("cgns", cgns::write),
    ("vtu", write_vtu),
    ("h5", |mesh, path| mesh.write_partitioned(path, &mesh.likely_walls())),
];

impl Mesh {
    /// Writes a `.su2`, `.cgns`, `.h5` or `.vtu` file. All but the last read back to the same nodes, cells and boundaries.
    pub fn write(&self, path: &Path) -> Result<()> {
        if self.part.is_some() {
            return Err(InputError::new("this mesh is one rank's part, and only a whole one can be written").into());
        }
        writer_for(path)?(self, path)
    }

    /// What a file of this name does not keep of the zones.
    pub fn lost_in(&self, path: &Path) -> Vec<String> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            _ if self.zone_names().is_empty() => Vec::new(),
            "su2" => su2::losses(self),
            "cgns" => vec!["the zones are lost, since CGNS is written as one zone: .h5 keeps them".to_owned()],
            _ => Vec::new(),
        }
    }

    /// Refuses a name that [`write`](Self::write) would, before there is a mesh.
    #[doc(hidden)]
    pub fn check_writable_format(path: &Path) -> Result<()> {
        writer_for(path).map(drop)
    }

    pub(super) fn faces_of(&self, boundary: &Boundary) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        boundary.faces.clone().map(|face| &self.face_nodes[face])
    }
}

fn write_vtu(mesh: &Mesh, path: &Path) -> Result<()> {
    let zone = || CellField::scalars("zone", mesh.cells(), |cell| mesh.zone_of(cell) as f64);
    Grid::of_mesh(mesh).write_vtu(path, (!mesh.zone_names().is_empty()).then(zone).as_slice())
}

fn writer_for(path: &Path) -> Result<Writer> {
    let found = WRITERS.iter().find(|(ending, _)| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending)));
    found.map(|&(_, writer)| writer).ok_or_else(|| {
        let error = InputError::new("this name asks for no format that a mesh can be written in");
        error.with_help("end it in .su2, .cgns, .vtu or .h5").in_file(path).into()
    })
}
