//! `[mesh]`.

use std::path::{Path, PathBuf};

use super::{Checked, Node};
use crate::mesh::{BoxMesh, BoxShape, Naming};

/// Where the mesh comes from, and its unit of length.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct MeshInput {
    /// The file or generator.
    pub source: MeshSource,
    /// Metres in one unit of the source, in place of any unit that it states.
    pub scale: Option<f64>,
    /// What a CGNS file's boundaries are.
    pub naming: Naming,
}

/// A mesh to read or to make.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum MeshSource {
    /// A file, with the case's folder already joined on.
    File(PathBuf),
    /// Several such files, each of which is a zone.
    Files(Vec<PathBuf>),
    /// A generated box.
    Box(BoxMesh),
}

impl MeshSource {
    /// The files that it reads.
    pub fn files(&self) -> &[PathBuf] {
        match self {
            Self::File(path) => std::slice::from_ref(path),
            Self::Files(paths) => paths,
            Self::Box(_) => &[],
        }
    }
}

impl MeshInput {
    pub(super) fn read(root: &Node, folder: &Path) -> Checked<Self> {
        let table = root.require("mesh", "{ file = \"wing.su2\" }")?;
        table.exclude(&["file", "box"], "keep one: a mesh is either read or generated")?;
        let source = match table.read("box", read_box)? {
            Some(generated) => MeshSource::Box(generated),
            None => read_files(table.require("file", "\"wing.su2\"")?, folder)?,
        };
        let namings = [("conditions", Naming::Conditions), ("sections", Naming::Sections)];
        let naming = table.read("boundaries", |word| word.one_of(&namings, |it| it.0))?.unwrap_or(namings[0]).1;
        Ok(Self { source, scale: table.read("scale", Node::positive)?, naming })
    }
}

fn read_files(node: &Node, folder: &Path) -> Checked<MeshSource> {
    let paths = node.items().iter().map(|item| Ok(folder.join(item.text()?))).collect::<Checked<Vec<_>>>()?;
    match &paths[..] {
        [] => Err(node.must_be("a file's name, or a list of them", "write it like [\"rotor.su2\", \"stator.su2\"]")),
        [path] => Ok(MeshSource::File(path.clone())),
        _ => Ok(MeshSource::Files(paths)),
    }
}

fn read_box(table: &Node) -> Checked<BoxMesh> {
    const SHAPES: [(&str, BoxShape, usize); 5] = [
        ("quad", BoxShape::Quad, 2),
        ("tri", BoxShape::Tri, 2),
        ("hex", BoxShape::Hex, 3),
        ("tet", BoxShape::Tet, 3),
        ("prism", BoxShape::Prism, 3),
    ];
    let counts = table.require("cubes", "[100, 100]")?;
    let cubes = counts.components(1, Node::count)?;
    let default = if counts.children().len() == 2 { SHAPES[0] } else { SHAPES[2] };
    let (name, shape, dimension) = table.read("shape", |word| word.one_of(&SHAPES, |it| it.0))?.unwrap_or(default);
    let size = table.read("size", |size| size.components(1.0, Node::positive))?.unwrap_or([1.0; 3]);
    if let Some(list) = [counts].into_iter().chain(table.get("size")).find(|list| list.children().len() != dimension) {
        return Err(list.must_be(&format!("a list of {dimension}"), format!("a box of {name} cells is {dimension}D")));
    }
    Ok(BoxMesh { shape, cubes, size: size.into() })
}
