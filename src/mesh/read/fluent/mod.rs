//! Fluent's meshes and cases. Both its formats list faces with a cell on each side, in zones that have a type and a name.

mod cff;
mod sections;

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

pub(super) use cff::{is_in, read_hdf5};

use super::by_faces::{FaceMesh, NO_CELL, Patch};
use super::damaged;
use super::scanner::Result;
use crate::InputError;
use crate::math::Vec3;
use crate::mesh::{self, MeshData, Role};

/// The kind of a zone whose faces or cells have been split, and are there again in their children.
const PARENT_FACES: u32 = 31;
const PARENT_CELLS: u32 = 32;
const SOLID_CELLS: u32 = 17;
/// It is added to the kind of the faces in which two meshes that do not match intersect.
const INTERSECTED: u32 = 1000;

/// Each kind of face zone: its number in the zone's header, its names, and its role.
const KINDS: [(u32, &[&str], Option<Role>); 16] = [
    (2, &["interior"], None),
    (3, &["wall"], Some(Role::Wall)),
    (4, &["pressure-inlet", "inlet-vent", "intake-fan"], Some(Role::Inlet)),
    (5, &["pressure-outlet", "outlet-vent", "exhaust-fan"], Some(Role::Outlet)),
    (7, &["symmetry"], Some(Role::Symmetry)),
    (8, &["shadow"], Some(Role::Periodic)),
    (9, &["pressure-far-field"], Some(Role::Farfield)),
    (10, &["velocity-inlet"], Some(Role::Inlet)),
    (12, &["periodic"], Some(Role::Periodic)),
    (14, &["fan", "porous-jump", "radiator"], None),
    (20, &["mass-flow-inlet", "recirculation-inlet"], Some(Role::Inlet)),
    (20, &["mass-flow-outlet", "recirculation-outlet"], Some(Role::Outlet)),
    (24, &["interface"], Some(Role::Interface)),
    (25, &["overset"], None),
    (36, &["outflow"], Some(Role::Outlet)),
    (37, &["axis"], Some(Role::Axis)),
];

struct Zone {
    id: u32,
    /// Of its nodes, faces or cells, counted from 1.
    numbers: RangeInclusive<u32>,
    kind: u32,
}

/// A file's contents, with its own numbers for nodes and cells.
#[derive(Default)]
struct Zones {
    mesh: FaceMesh,
    /// Each run's first number, and its nodes.
    nodes: Vec<(u32, Vec<Vec3>)>,
    cell_zones: Vec<Zone>,
    /// With their places among the mesh's faces.
    face_zones: Vec<(Zone, Range<usize>)>,
    /// Each zone's kind and name. The kind may be empty.
    names: HashMap<u32, (String, String)>,
}

pub(super) fn parse(bytes: &[u8]) -> Result<MeshData> {
    let mut zones = Zones::default();
    sections::read(bytes, &mut zones)?;
    zones.into_data()
}

impl Zones {
    fn push_face(&mut self, zone: &Zone, nodes: &[u32], cells: [u32; 2]) {
        // Fluent Meshing also keeps the facets of the geometry, which have no cell.
        // An interface's own faces bound its cells, so the pieces in which its two sides intersect are not needed.
        if zone.kind != PARENT_FACES && zone.kind <= INTERSECTED && cells != [0, 0] {
            self.mesh.faces.push(nodes.iter().copied());
            self.mesh.face_cells.push(cells);
        }
    }

    /// Its faces are those that were pushed since the last.
    fn push_face_zone(&mut self, zone: Zone) {
        let first = self.face_zones.last().map_or(0, |last| last.1.end);
        self.face_zones.push((zone, first..self.mesh.faces.len()));
    }

    fn into_data(mut self) -> Result<MeshData> {
        if self.mesh.faces.is_empty() {
            return Err(InputError::new("this Fluent file has no cells")
                .with_help("give the mesh or the case, written once the volume was meshed, and not the data file"));
        }
        self.refuse_solids()?;
        self.renumber()?;
        self.name_patches()?;
        let zones = self.zones_of_cells();
        let mut data = self.mesh.into_data()?;
        data.declared.zones = zones;
        Ok(data)
    }

    fn zones_of_cells(&self) -> mesh::Zones {
        // Zone 0 only declares a total.
        let zones: Vec<_> = self.cell_zones.iter().filter(|zone| zone.id != 0).collect();
        if zones.len() < 2 {
            return mesh::Zones::default();
        }
        let numbers = self.mesh.cell_numbers();
        let set = |zone: &Zone| {
            let first = numbers.partition_point(|it| it < zone.numbers.start());
            (self.kind_and_name(zone, "").1, (first..numbers.partition_point(|it| it <= zone.numbers.end())).collect())
        };
        mesh::Zones::of_sets(numbers.len(), &zones.into_iter().map(set).collect::<Vec<_>>())
    }

    /// The name of the kind is finer than its number, and so comes first.
    fn kind_and_name(&self, zone: &Zone, numbered: &str) -> (String, String) {
        let (kind, name) = self.names.get(&zone.id).cloned().unwrap_or((String::new(), zone.id.to_string()));
        (if kind.is_empty() { numbered.to_owned() } else { kind }, name)
    }

    /// Some meshers call every zone solid, so only a mix is refused.
    fn refuse_solids(&self) -> Result<()> {
        let numbered = |zone: &Zone| match zone.kind {
            SOLID_CELLS => "solid",
            1 if zone.id != 0 => "fluid",
            _ => "",
        };
        let zones = || self.cell_zones.iter().map(|zone| self.kind_and_name(zone, numbered(zone)));
        let of_kind = |kind| zones().find(|it| it.0 == kind);
        match of_kind("fluid").and(of_kind("solid")) {
            Some((_, name)) => Err(InputError::new(format!("the zone `{name}` is solid, and only gas is solved for"))
                .with_help("delete the solid zones, and write the mesh again")),
            None => Ok(()),
        }
    }

    fn renumber(&mut self) -> Result<()> {
        self.nodes.sort_by_key(|&(first, _)| first);
        let mut starts = Vec::new();
        for (_, nodes) in &self.nodes {
            starts.push(self.mesh.nodes.len());
            self.mesh.nodes.extend(nodes);
        }
        for node in self.mesh.faces.items_mut() {
            let zone = self.nodes.partition_point(|(first, _)| first <= node).checked_sub(1);
            let place = zone.map(|zone| (zone, (*node - self.nodes[zone].0) as usize));
            let found = place.filter(|&(zone, place)| place < self.nodes[zone].1.len());
            let (zone, place) =
                found.ok_or_else(|| damaged(format!("a face names node {node:#x}, which no zone lists")))?;
            *node = (starts[zone] + place) as u32;
        }
        let parents: Vec<_> = self.cell_zones.iter().filter(|it| it.id != 0 && it.kind == PARENT_CELLS).collect();
        for cell in self.mesh.face_cells.as_flattened_mut() {
            if *cell == 0 || parents.iter().any(|zone| zone.numbers.contains(cell)) {
                *cell = NO_CELL;
            }
        }
        Ok(())
    }

    fn name_patches(&mut self) -> Result<()> {
        for (zone, faces) in std::mem::take(&mut self.face_zones) {
            let numbered = KINDS.iter().find(|kind| kind.0 == zone.kind).map_or("", |kind| kind.1[0]);
            let (kind, name) = self.kind_and_name(&zone, numbered);
            let is_open = self.mesh.face_cells[faces.clone()].iter().any(|cells| cells.contains(&NO_CELL));
            if kind == "overset" && is_open {
                let error = InputError::new(format!("the zone `{name}` is an interface between overset meshes"));
                return Err(error.with_help("mesh the parts so that they abut"));
            }
            if ["fan", "porous-jump", "radiator"].contains(&kind.as_str()) {
                let error = InputError::new(format!("the zone `{name}` is a {kind}, which faceflux lacks"));
                return Err(error.with_help("make it `interior`, if the case can do without"));
            }
            let role = KINDS.iter().find(|known| known.1.contains(&kind.as_str())).and_then(|known| known.2);
            if is_open || role == Some(Role::Wall) {
                self.mesh.patches.push(Patch { name, role, faces });
            }
        }
        Ok(())
    }
}
