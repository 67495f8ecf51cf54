//! SU2's text format.

use std::io::{self, Write};
use std::path::Path;

use crate::mesh::Mesh;
use crate::mesh::shape::vtk_face_type;
use crate::{InputError, Result, file};

pub fn write(mesh: &Mesh, path: &Path) -> Result<()> {
    if let Some(cell) = mesh.shapes.iter().position(|shape| !shape.is_fixed()) {
        let message = format!("cell {cell} is a {}, which SU2's format cannot hold", mesh.shapes[cell]);
        return Err(InputError::new(message).with_help("write .cgns or .h5").in_file(path).into());
    }
    file::write(path, |out| print(mesh, out))
}

fn print(mesh: &Mesh, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "NDIME= {}\nNELEM= {}", mesh.dimension, mesh.cells())?;
    for (shape, nodes) in mesh.shapes.iter().zip(mesh.cell_nodes.iter()) {
        print_element(out, shape.vtk_type(), nodes)?;
    }
    writeln!(out, "NPOIN= {}", mesh.nodes.len())?;
    for node in &mesh.nodes {
        match mesh.dimension {
            2 => writeln!(out, "{:?} {:?}", node.x, node.y)?,
            _ => writeln!(out, "{:?} {:?} {:?}", node.x, node.y, node.z)?,
        }
    }
    writeln!(out, "NMARK= {}", mesh.boundaries.len())?;
    for boundary in &mesh.boundaries {
        // A line break would end the name, and so would a comment's mark after a space.
        let name = boundary.name.replace(char::is_control, " ").replace(" %", "_%").replace(" #", "_#");
        let name = if name.starts_with(['%', '#']) { format!("_{name}") } else { name };
        writeln!(out, "MARKER_TAG= {name}\nMARKER_ELEMS= {}", boundary.faces.len())?;
        mesh.faces_of(boundary).try_for_each(|nodes| print_element(out, vtk_face_type(nodes.len()), nodes))?;
    }
    Ok(())
}

fn print_element(out: &mut impl Write, kind: u8, nodes: &[u32]) -> io::Result<()> {
    write!(out, "{kind}")?;
    nodes.iter().try_for_each(|node| write!(out, " {node}"))?;
    writeln!(out)
}
