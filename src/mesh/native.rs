//! faceflux's own mesh file: the arrays of [`MeshData`] in HDF5. `docs/formats.md` lists them.

use hdf5::Group;
use serde::{Deserialize, Serialize};

use super::{FaceGroup, Mesh, MeshData, Plane, Role, Shape, Zones};
use crate::hdf::{self, Format};
use crate::math::Ragged;

pub(super) const FORMAT: Format = Format { mark: "faceflux_mesh_version", version: 1 };
pub(super) const INCONSISTENT: &str = "its counts do not add up";

#[derive(Serialize, Deserialize)]
struct Heading {
    name: String,
    role: Option<Role>,
    faces: usize,
}

pub(super) fn write(mesh: &Mesh, file: &Group) -> hdf5::Result<()> {
    hdf::set(file, "dimension", &(mesh.dimension as u32))?;
    if mesh.plane != Plane::Xy {
        hdf::set(file, "plane", &(mesh.plane as u32))?;
    }
    hdf::store::<f64>(file, "nodes", bytemuck::cast_slice(&mesh.nodes), 3)?;
    hdf::store(file, "cell_types", &mesh.shapes.iter().map(|shape| shape.vtk_type()).collect::<Vec<_>>(), 1)?;
    store_rows(file, "cell_nodes", mesh.cell_nodes.iter())?;

    let polyhedra = (0..mesh.cells()).map(|cell| mesh.cell(cell)).filter(|cell| cell.shape == Shape::Polyhedron);
    hdf::store(
        file,
        "polyhedron_faces",
        &polyhedra.clone().map(|cell| cell.side_count() as u16).collect::<Vec<_>>(),
        1,
    )?;
    store_rows(file, "polyhedron_corners", polyhedra.flat_map(|cell| cell.sides()))?;

    let headings =
        mesh.boundaries.iter().map(|it| Heading { name: it.name.clone(), role: it.role, faces: it.faces.len() });
    let headings = serde_json::to_string(&headings.collect::<Vec<_>>()).map_err(|error| error.to_string())?;
    hdf::store_text(file, "boundaries", &headings)?;
    if !mesh.zone_names().is_empty() {
        let zones = serde_json::to_string(&mesh.declared.zones).map_err(|error| error.to_string())?;
        hdf::store_text(file, "zones", &zones)?;
    }
    store_rows(file, "boundary_nodes", mesh.boundaries.iter().flat_map(|boundary| mesh.faces_of(boundary)))
}

pub(super) fn read(file: &Group) -> hdf5::Result<MeshData> {
    let coordinates: Vec<f64> = hdf::fetch(file, "nodes")?;
    let shapes = hdf::fetch::<u8>(file, "cell_types")?.into_iter().map(|number| Shape::from_vtk_type(number.into()));
    let mut data = MeshData {
        dimension: hdf::get::<u32>(file, "dimension")? as usize,
        plane: plane(file)?,
        nodes: bytemuck::try_cast_slice(&coordinates).map_err(|_| INCONSISTENT)?.to_vec(),
        shapes: shapes.collect::<Option<_>>().ok_or("a cell's type is unknown")?,
        cell_nodes: fetch_rows(file, "cell_nodes")?,
        ..MeshData::default()
    };

    let (sides, mut first) = (fetch_rows::<u16>(file, "polyhedron_corners")?, 0);
    let polyhedra = (0..data.shapes.len()).filter(|&cell| data.shapes[cell] == Shape::Polyhedron);
    for (cell, count) in polyhedra.zip(hdf::fetch::<u16>(file, "polyhedron_faces")?) {
        let own = Some(first..first + usize::from(count)).filter(|own| own.end <= sides.len()).ok_or(INCONSISTENT)?;
        first = own.end;
        data.polyhedra.push(cell, own.map(|side| &sides[side])).ok_or(INCONSISTENT)?;
    }

    data.groups = groups(file, &fetch_rows(file, "boundary_nodes")?)?;
    data.declared.zones = zones(file)?;
    Ok(data)
}

pub(super) fn zones(file: &Group) -> hdf5::Result<Zones> {
    if !file.link_exists("zones") {
        return Ok(Zones::default());
    }
    let zones: Zones = serde_json::from_str(&hdf::fetch_text(file, "zones")?).map_err(|error| error.to_string())?;
    Ok(Some(zones).filter(Zones::is_sound).ok_or(INCONSISTENT)?)
}

pub(super) fn plane(file: &Group) -> hdf5::Result<Plane> {
    let number = hdf::get::<u32>(file, "plane").unwrap_or(0);
    Ok(*Plane::ALL.get(number as usize).ok_or("its plane is unknown")?)
}

/// The file's boundaries, from all their faces in order.
pub(super) fn groups(file: &Group, faces: &Ragged<u32>) -> hdf5::Result<Vec<FaceGroup>> {
    let headings: Vec<Heading> =
        serde_json::from_str(&hdf::fetch_text(file, "boundaries")?).map_err(|error| error.to_string())?;
    let mut faces = faces.iter().map(<[u32]>::to_vec);
    let group =
        |Heading { name, role, faces: count }| FaceGroup { name, role, faces: faces.by_ref().take(count).collect() };
    Ok(headings.into_iter().map(group).collect())
}

fn store_rows<'a, T: hdf5::H5Type + Copy>(
    file: &Group,
    name: &str,
    rows: impl Iterator<Item = &'a [T]>,
) -> hdf5::Result<()> {
    let (mut items, mut lengths) = (Vec::new(), Vec::new());
    for row in rows {
        items.extend_from_slice(row);
        lengths.push(row.len() as u16);
    }
    hdf::store(file, name, &items, 1).and_then(|()| hdf::store(file, &format!("{name}_counts"), &lengths, 1))
}

fn fetch_rows<T: hdf5::H5Type>(file: &Group, name: &str) -> hdf5::Result<Ragged<T>> {
    let lengths = hdf::fetch::<u16>(file, &format!("{name}_counts"))?.into_iter().map(usize::from);
    Ok(Ragged::from_lengths(hdf::fetch(file, name)?, lengths).ok_or(INCONSISTENT)?)
}
