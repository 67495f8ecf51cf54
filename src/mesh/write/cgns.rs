//! CGNS on HDF5, in the layout of version 3.3, which every later library reads too.

use std::path::Path;

use hdf5::types::FixedAscii;
use hdf5::{Group, H5Type};
use ndarray::ArrayView;

use crate::mesh::read::cgns::{FULL_NAME, MIXED, NFACE, NGON, ROLES, element_type};
use crate::mesh::{Boundary, Mesh, Shape};
use crate::{Result, hdf};

const LONGEST_NAME: usize = 32;

pub fn write(mesh: &Mesh, path: &Path) -> Result<()> {
    hdf::write_ordered(path, |file| {
        let root = Node(file.clone());
        root.describe("HDF5 MotherNode", "Root Node of HDF5 File", "MT")?;
        let format = if cfg!(target_endian = "big") { "IEEE_BIG_32\0" } else { "IEEE_LITTLE_32\0" };
        let (major, minor, patch) = hdf5::library_version();
        for (name, text) in [
            (" format", format),
            (" hdf5version", &format!("{:\0<33}", format!("HDF5 Version {major}.{minor}.{patch}"))),
        ] {
            file.new_dataset_builder().with_data(bytemuck::cast_slice::<u8, i8>(text.as_bytes())).create(name)?;
        }
        root.array("CGNSLibraryVersion", "CGNSLibraryVersion_t", "R4", &[3.3f32], &[1])?;
        let base = root.integers("Base", "CGNSBase_t", &[mesh.dimension as i64; 2], &[2])?;
        let zone = base.integers("Zone", "Zone_t", &[mesh.nodes.len() as i64, mesh.cells() as i64, 0], &[3, 1])?;
        zone.text("ZoneType", "ZoneType_t", "Unstructured")?;
        let grid = zone.child("GridCoordinates", "GridCoordinates_t", "MT")?;
        for (axis, name) in ["CoordinateX", "CoordinateY", "CoordinateZ"][..mesh.dimension].iter().enumerate() {
            let values: Vec<f64> = mesh.nodes.iter().map(|node| node.to_array()[axis]).collect();
            grid.array(name, "DataArray_t", "R8", &values, &[values.len()])?;
        }
        write_elements(mesh, &zone)
    })
}

fn from_one(nodes: &[u32]) -> impl Iterator<Item = i64> {
    nodes.iter().map(|&node| i64::from(node) + 1)
}

fn counted(nodes: &[u32]) -> impl Iterator<Item = i64> {
    [nodes.len() as i64].into_iter().chain(from_one(nodes))
}

/// A section's type and connectivity.
fn fixed_elements(elements: impl Iterator<Item = (i64, Vec<u32>)> + Clone) -> (i64, Vec<i64>) {
    let mut kinds = elements.clone().map(|(kind, _)| kind);
    let only = kinds.next().filter(|&first| kinds.all(|kind| kind == first));
    let mut connectivity = Vec::new();
    elements.for_each(|(kind, nodes)| {
        connectivity.extend(only.is_none().then_some(kind).into_iter().chain(from_one(&nodes)))
    });
    (only.unwrap_or(MIXED), connectivity)
}

fn write_elements(mesh: &Mesh, zone: &Node) -> hdf5::Result<()> {
    let mut last = 0;
    let mut section = |name: &str, count: usize, (kind, connectivity): (i64, Vec<i64>)| {
        let (node, range) = (zone.integers(name, "Elements_t", &[kind, 0], &[2])?, [last + 1, last + count as i64]);
        last = range[1];
        node.integers("ElementRange", "IndexRange_t", &range, &[2])?;
        node.integers("ElementConnectivity", "DataArray_t", &connectivity, &[connectivity.len()]).map(|_| range)
    };
    let by_faces = mesh.shapes.contains(&Shape::Polyhedron);
    if by_faces {
        section("Faces", mesh.faces(), (NGON, mesh.face_nodes.iter().flat_map(counted).collect()))?;
        let signed = |cell: usize| {
            let sign = move |face: u32| if mesh.face_cells[face as usize][0] as usize == cell { 1 } else { -1 };
            let faces = &mesh.cell_faces[cell];
            [faces.len() as i64].into_iter().chain(faces.iter().map(move |&face| sign(face) * (i64::from(face) + 1)))
        };
        section("Cells", mesh.cells(), (NFACE, (0..mesh.cells()).flat_map(signed).collect()))?;
    } else if mesh.shapes.contains(&Shape::Polygon) {
        section("Cells", mesh.cells(), (NGON, mesh.cell_nodes.iter().flat_map(counted).collect()))?;
    } else {
        let element = |(&shape, nodes): (&Shape, &[u32])| match shape {
            Shape::Prism => (element_type(Some(shape)), shape.mirror().iter().map(|&corner| nodes[corner]).collect()),
            _ => (element_type(Some(shape)), nodes.to_vec()),
        };
        section("Cells", mesh.cells(), fixed_elements(mesh.shapes.iter().zip(mesh.cell_nodes.iter()).map(element)))?;
    }

    let conditions = zone.child("ZoneBC", "ZoneBC_t", "MT")?;
    for (index, boundary) in mesh.boundaries.iter().enumerate() {
        let name = node_name(index, &boundary.name);
        let face = |nodes: &[u32]| (element_type((nodes.len() > 2).then(|| Shape::flat(nodes.len()))), nodes.to_vec());
        let range = match by_faces {
            true => [boundary.faces.start as i64 + 1, boundary.faces.end as i64],
            false => section(&name, boundary.faces.len(), fixed_elements(mesh.faces_of(boundary).map(face)))?,
        };
        write_condition(mesh, &conditions, &name, boundary, range)?;
    }
    Ok(())
}

fn write_condition(mesh: &Mesh, parent: &Node, name: &str, boundary: &Boundary, range: [i64; 2]) -> hdf5::Result<()> {
    let kind = ROLES.iter().find(|&&(_, role)| Some(role) == boundary.role).map_or("BCGeneral", |&(kind, _)| kind);
    let node = parent.text(name, "BC_t", kind)?;
    node.integers("PointRange", "IndexRange_t", &range, &[2, 1])?;
    node.text("GridLocation", "GridLocation_t", if mesh.dimension == 2 { "EdgeCenter" } else { "FaceCenter" })?;
    if name != boundary.name {
        node.text(FULL_NAME, "Descriptor_t", &boundary.name)?;
    }
    Ok(())
}

/// The boundary's own name if CGNS allows it and no other node has it, and else one like it.
fn node_name(index: usize, name: &str) -> String {
    let is_allowed = |letter: char| (letter.is_ascii_graphic() || letter == ' ') && !matches!(letter, '/' | '~');
    let is_taken = ["", ".", "Cells", "Faces", "ZoneBC", "ZoneType", "GridCoordinates"].contains(&name);
    if name.len() <= LONGEST_NAME && name.chars().all(is_allowed) && name.trim() == name && !is_taken {
        return name.to_owned();
    }
    let letters = name.trim().chars().map(|letter| if is_allowed(letter) { letter } else { '_' });
    format!("{}~{index}", letters.take(LONGEST_NAME - 10).collect::<String>())
}

struct Node(Group);

impl Node {
    fn describe(&self, name: &str, label: &str, kind: &str) -> hdf5::Result<()> {
        let fixed = |text| FixedAscii::<{ LONGEST_NAME + 1 }>::from_ascii(text).map_err(|error| error.to_string());
        hdf::set(&self.0, "name", &fixed(name)?)?;
        hdf::set(&self.0, "label", &fixed(label)?)?;
        hdf::set(&self.0, "type", &FixedAscii::<3>::from_ascii(kind).map_err(|error| error.to_string())?)
    }

    fn child(&self, name: &str, label: &str, kind: &str) -> hdf5::Result<Self> {
        let child = Self(hdf::create_ordered_group(&self.0, name)?);
        child.describe(name, label, kind)?;
        child.0.new_attr_builder().with_data(&[1i32]).create("flags")?;
        Ok(child)
    }

    /// `shape` is in C's order, the reverse of the standard's.
    fn array<T: H5Type>(
        &self,
        name: &str,
        label: &str,
        kind: &str,
        values: &[T],
        shape: &[usize],
    ) -> hdf5::Result<Self> {
        let child = self.child(name, label, kind)?;
        child.0.new_dataset_builder().with_data(ArrayView::from_shape(shape, values)?).create(" data")?;
        Ok(child)
    }

    /// In 32 bits if they fit, for libraries that are built without 64.
    fn integers(&self, name: &str, label: &str, values: &[i64], shape: &[usize]) -> hdf5::Result<Self> {
        match values.iter().map(|&value| i32::try_from(value).ok()).collect::<Option<Vec<_>>>() {
            Some(narrow) => self.array(name, label, "I4", &narrow, shape),
            None => self.array(name, label, "I8", values, shape),
        }
    }

    fn text(&self, name: &str, label: &str, text: &str) -> hdf5::Result<Self> {
        self.array(name, label, "C1", bytemuck::cast_slice::<u8, i8>(text.as_bytes()), &[text.len()])
    }
}
