//! SU2's text format.

use std::io::{self, Write};
use std::path::Path;

use crate::mesh::shape::vtk_face_type;
use crate::mesh::{Boundary, Mesh};
use crate::{InputError, Result, file};

pub fn write(mesh: &Mesh, path: &Path) -> Result<()> {
    if let Some(cell) = mesh.shapes.iter().position(|shape| !shape.is_fixed()) {
        let message = format!("cell {cell} is a {}, which SU2's format cannot hold", mesh.shapes[cell]);
        return Err(InputError::new(message).with_help("write .cgns or .h5").in_file(path).into());
    }
    file::write(path, |out| print(mesh, out))
}

/// Each node's zone, if there are several and none shares a node with another, as SU2 requires.
fn zones_of_nodes(mesh: &Mesh) -> Option<Vec<usize>> {
    mesh.zone_names().first()?;
    let mut zones = vec![None; mesh.nodes.len()];
    for (cell, nodes) in mesh.cell_nodes.iter().enumerate() {
        let zone = mesh.zone_of(cell);
        nodes.iter().all(|&node| *zones[node as usize].get_or_insert(zone) == zone).then_some(())?;
    }
    zones.into_iter().collect()
}

/// What the file does not keep of a mesh that has zones.
pub fn losses(mesh: &Mesh) -> Vec<String> {
    let Some(zones) = zones_of_nodes(mesh) else {
        return vec!["the zones are lost, since they share nodes and SU2's cannot: .h5 keeps them".to_owned()];
    };
    let (numbered, mut losses) = (|| (1usize..).zip(mesh.zone_names()), Vec::new());
    if numbered().any(|(number, name)| *name != number.to_string()) {
        let list: Vec<_> = numbered().map(|(number, name)| format!("`{name}` is {number}")).collect();
        losses.push(format!("SU2's zones have only numbers: {}", list.join(", ")));
    }
    for Boundary { name, faces, .. } in &mesh.boundaries {
        if faces.clone().any(|face| mesh.zone_beside(face) != mesh.zone_beside(faces.start)) {
            losses.push(format!("`{name}` becomes a marker in each of its zones"));
        }
    }
    if !zones.is_sorted() || !(0..mesh.cells()).map(|cell| mesh.zone_of(cell)).is_sorted() {
        losses.push("cells and nodes are put in the order of their zones, and so get new numbers".to_owned());
    }
    losses
}

fn print(mesh: &Mesh, out: &mut impl Write) -> io::Result<()> {
    let Some(zones) = zones_of_nodes(mesh) else { return print_zone(mesh, out, |_| true) };
    writeln!(out, "NZONE= {}", mesh.zone_names().len())?;
    (0..mesh.zone_names().len()).try_for_each(|zone| {
        writeln!(out, "IZONE= {}", zone + 1)?;
        print_zone(mesh, out, |node| zones[node as usize] == zone)
    })
}

/// The nodes that it `has`, with their cells and faces.
fn print_zone(mesh: &Mesh, out: &mut impl Write, has: impl Fn(u32) -> bool) -> io::Result<()> {
    let own: Vec<_> = (0..mesh.nodes.len() as u32).filter(|&node| has(node)).collect();
    let mut numbers = vec![0; mesh.nodes.len()];
    (0..).zip(&own).for_each(|(number, &node)| numbers[node as usize] = number);
    let cells = || mesh.shapes.iter().zip(mesh.cell_nodes.iter()).filter(|(_, nodes)| has(nodes[0]));
    writeln!(out, "NDIME= {}\nNELEM= {}", mesh.dimension, cells().count())?;
    cells().try_for_each(|(shape, nodes)| print_element(out, shape.vtk_type(), nodes, &numbers))?;
    writeln!(out, "NPOIN= {}", own.len())?;
    for node in own.iter().map(|&node| mesh.nodes[node as usize]) {
        match mesh.dimension {
            2 => writeln!(out, "{:?} {:?}", node.x, node.y)?,
            _ => writeln!(out, "{:?} {:?} {:?}", node.x, node.y, node.z)?,
        }
    }
    let faces = |boundary| mesh.faces_of(boundary).filter(|nodes| has(nodes[0]));
    let markers: Vec<_> = mesh.boundaries.iter().filter(|&boundary| faces(boundary).next().is_some()).collect();
    writeln!(out, "NMARK= {}", markers.len())?;
    for boundary in markers {
        // A line break would end the name, and so would a comment's mark after a space.
        let name = boundary.name.replace(char::is_control, " ").replace(" %", "_%").replace(" #", "_#");
        let name = if name.starts_with(['%', '#']) { format!("_{name}") } else { name };
        writeln!(out, "MARKER_TAG= {name}\nMARKER_ELEMS= {}", faces(boundary).count())?;
        faces(boundary).try_for_each(|nodes| print_element(out, vtk_face_type(nodes.len()), nodes, &numbers))?;
    }
    Ok(())
}

fn print_element(out: &mut impl Write, kind: u8, nodes: &[u32], numbers: &[u32]) -> io::Result<()> {
    write!(out, "{kind}")?;
    nodes.iter().try_for_each(|&node| write!(out, " {}", numbers[node as usize]))?;
    writeln!(out)
}
