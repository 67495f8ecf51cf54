//! OpenFOAM's polyMesh, as the chapter "Mesh description" of its user guide defines it.

mod file;
mod folder;

use std::ops::Range;
use std::path::Path;

use file::{Dictionary, open};

use super::by_faces::{FaceMesh, NO_CELL, Patch};
use super::damaged;
use crate::math::{Ragged, bounds};
use crate::mesh::{MeshData, Plane, Role, Zones};
use crate::{InputError, Result};

pub(super) fn read(path: &Path) -> Result<MeshData> {
    let (folder, note) = folder::find(path)?;
    let folder = &folder;
    let nodes = open(folder, "points", |file| file.points())?;
    let faces = open(folder, "faces", |file| file.faces(nodes.len()))?;
    let (owners, neighbours) =
        (open(folder, "owner", |file| file.labels())?, open(folder, "neighbour", |file| file.labels())?);
    if owners.len() != faces.len() || neighbours.len() > faces.len() {
        let (owners, neighbours, faces) = (owners.len(), neighbours.len(), faces.len());
        return Err(damaged(format!("there are {owners} owners and {neighbours} neighbours for {faces} faces")).into());
    }
    // Old versions list a neighbour of -1 for each boundary face.
    let cell = |label: Option<&i64>| label.and_then(|&label| u32::try_from(label).ok()).unwrap_or(NO_CELL);
    let face_cells = (0..faces.len()).map(|face| [cell(owners.get(face)), cell(neighbours.get(face))]).collect();

    let (mut mesh, mut empty) = (FaceMesh { dimension: 3, nodes, faces, face_cells, patches: Vec::new() }, Vec::new());
    let mut originals = Vec::new();
    for (name, entries) in open(folder, "boundary", |file| file.patches())? {
        let first = mesh.patches.last().map_or(0, |last| last.faces.end);
        let patch =
            patch(name, &entries, first..mesh.faces.len()).map_err(|error| error.in_file(&folder.join("boundary")))?;
        if entries.get("type").is_some_and(|kind| kind == "empty") {
            empty.extend(patch.faces.clone());
        }
        originals.extend(entries.get("originalPatch").cloned().zip(patch.role));
        mesh.patches.push(patch);
    }
    // A non-conformal couple has no faces in these files: they are those of its original patch.
    for (name, role) in originals {
        mesh.patches.iter_mut().filter(|it| it.name == name && it.role.is_none()).for_each(|it| it.role = Some(role));
    }
    let zones = zones(folder, &mesh)?;
    let flat = Plane::ALL.into_iter().find_map(|plane| flattened(&mesh, &empty, plane));
    let mut data = flat.unwrap_or(mesh).into_data()?;
    data.declared.zones = zones;
    data.declared.notes.extend(note);
    Ok(data)
}

fn zones(folder: &Path, mesh: &FaceMesh) -> Result<Zones> {
    if !folder::has(folder, "cellZones") {
        return Ok(Zones::default());
    }
    let numbers = mesh.cell_numbers();
    let set = |(name, labels): (String, Vec<i64>)| {
        let place = |label: i64| {
            u32::try_from(label).ok().and_then(|number| numbers.binary_search(&number).ok()).ok_or_else(|| {
                InputError::new(format!("the zone `{name}` names cell {label}, which the mesh lacks"))
                    .with_help("the file may be left from another mesh: make the zones again, or remove it")
            })
        };
        labels.into_iter().map(place).collect::<std::result::Result<_, _>>().map(|cells| (name, cells))
    };
    let sets: Vec<_> = open(folder, "cellZones", |file| file.cell_zones()?.into_iter().map(set).collect())?;
    Ok(Zones::of_sets(numbers.len(), &sets))
}

/// Its faces are among those that are `left`.
fn patch(name: String, entries: &Dictionary, left: Range<usize>) -> std::result::Result<Patch, InputError> {
    let number = |key: &str| {
        let number = entries.get(key).and_then(|value| value.parse::<u32>().ok());
        number.map(|number| number as usize).ok_or_else(|| damaged(format!("the patch `{name}` has no `{key}`")))
    };
    let faces = number("startFace")?..number("startFace")? + number("nFaces")?;
    if faces.start < left.start || faces.end > left.end {
        return Err(damaged(format!("the patch `{name}` has the faces {faces:?}, which are not within {left:?}")));
    }
    let kind = entries.get("type").map_or("patch", String::as_str);
    let refusal = |what: &str, help: &str| {
        Err(InputError::new(format!("the patch `{name}` is `{kind}`, {what}")).with_help(help))
    };
    let transform = entries.get("transform").or(entries.get("transformType")).map_or("", String::as_str);
    let role = match kind {
        "wall" | "mappedWall" => Some(Role::Wall),
        "symmetry" | "symmetryPlane" | "empty" | "wedge" => Some(Role::Symmetry),
        "cyclicAMI" if matches!(transform, "none" | "noOrdering" | "coincidentFullMatch") => Some(Role::Interface),
        "nonConformalCyclic" if matches!(transform, "rotational" | "translational") => Some(Role::Periodic),
        "cyclic" | "cyclicAMI" | "cyclicGgi" => Some(Role::Periodic),
        "nonConformalCyclic" | "cyclicPeriodicAMI" | "cyclicRepeatAMI" | "ggi" | "overlapGgi" | "mixingPlane" => {
            Some(Role::Interface)
        }
        _ if kind.starts_with("processor") || kind == "nonConformalProcessorCyclic" => {
            return refusal("so this is one part of a mesh", "use the whole mesh");
        }
        "cyclicACMI" => return refusal("which is partly a wall", "make it `cyclicAMI`, if its sides cover each other"),
        "overset" => {
            return refusal("which joins meshes that overlap and do not match", "mesh the parts so that they abut");
        }
        _ => None,
    };
    Ok(Patch { name, role, faces })
}

/// The 2D mesh that this stands for, if it is one cell thick between `empty` faces parallel to `plane`.
fn flattened(mesh: &FaceMesh, empty: &[usize], plane: Plane) -> Option<FaceMesh> {
    let [low, high] = bounds(mesh.nodes.iter().copied()).map(|corner| plane.across(corner));
    let is_at = |level: f64, node: u32| (plane.across(mesh.nodes[node as usize]) - level).abs() < 1e-6 * (high - low);
    let mut edges = Ragged::default();
    let (mut face_cells, mut edges_before) = (Vec::new(), vec![0]);
    for (face, nodes) in mesh.faces.iter().enumerate() {
        let [below, above] = [low, high].map(|level| nodes.iter().filter(|&&node| is_at(level, node)).count());
        if (below, above, nodes.len()) == (2, 2, 4) {
            edges.push(nodes.iter().copied().filter(|&node| is_at(low, node)));
            face_cells.push(mesh.face_cells[face]);
        } else if below.max(above) < nodes.len() || empty.binary_search(&face).is_err() {
            return None;
        }
        edges_before.push(edges.len());
    }
    let shortened = |it: &Patch| Patch {
        name: it.name.clone(),
        role: it.role,
        faces: edges_before[it.faces.start]..edges_before[it.faces.end],
    };
    let patches = mesh.patches.iter().map(shortened).collect();
    Some(FaceMesh { dimension: 2, nodes: mesh.nodes.clone(), faces: edges, face_cells, patches })
}
