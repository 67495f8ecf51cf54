//! Fluent's ASCII mesh and case files, as the appendix "Mesh File Format" of its user's guide defines them.
//!
//! A file is a list of sections in brackets, each led by a decimal index. Numbers in the grid's are hexadecimal.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::by_faces::{FaceMesh, NO_CELL, Patch};
use super::scanner::{Result, Scanner};
use super::{damaged, expected};
use crate::InputError;
use crate::math::Vec3;
use crate::mesh::{MeshData, Role};

/// The kind of a zone whose faces or cells have been split, and are there again in their children.
const PARENT_FACES: u32 = 31;
const PARENT_CELLS: u32 = 32;

/// Each kind of face zone: its number in the zone's header, a name that it has, and its role.
const KINDS: [(u32, &str, Option<Role>); 13] = [
    (2, "interior", None),
    (3, "wall", Some(Role::Wall)),
    (4, "pressure-inlet", Some(Role::Inlet)),
    (5, "pressure-outlet", Some(Role::Outlet)),
    (7, "symmetry", Some(Role::Symmetry)),
    (8, "shadow", Some(Role::Periodic)),
    (9, "pressure-far-field", Some(Role::Farfield)),
    (10, "velocity-inlet", Some(Role::Inlet)),
    (12, "periodic", Some(Role::Periodic)),
    (20, "mass-flow-inlet", Some(Role::Inlet)),
    (24, "interface", None),
    (36, "outflow", Some(Role::Outlet)),
    (37, "axis", None),
];

struct Header {
    zone: u32,
    numbers: RangeInclusive<u32>,
    kind: u32,
    /// The dimension of nodes, or the shape of faces.
    form: Option<u32>,
}

#[derive(Default)]
struct Reader {
    /// With the file's numbers for nodes and cells.
    mesh: FaceMesh,
    /// Each zone's first number, and its nodes.
    nodes: Vec<(u32, Vec<Vec3>)>,
    cell_zones: Vec<Header>,
    face_zones: Vec<(Header, std::ops::Range<usize>)>,
    /// Each zone's kind and name.
    names: HashMap<u32, (String, String)>,
}

pub(super) fn parse(bytes: &[u8]) -> Result<MeshData> {
    let mut reader = Reader::default();
    Scanner::scan(bytes, false, |scanner| reader.read_sections(scanner))?;
    reader.refuse_solids()?;
    reader.renumber()?;
    reader.name_patches()?;
    reader.mesh.into_data()
}

fn hex(scanner: &mut Scanner) -> Result<u32> {
    scanner.word_as("a hexadecimal number", |word| u32::from_str_radix(word, 16).ok())
}

fn header(scanner: &mut Scanner) -> Result<Header> {
    scanner.require(b'(')?;
    let mut numbers = Vec::new();
    while !scanner.accept(b')') {
        numbers.push(hex(scanner)?);
    }
    let [zone, first, last, ref rest @ ..] = numbers[..] else { return Err(damaged("a zone's header is incomplete")) };
    Ok(Header { zone, numbers: first..=last, kind: rest.first().copied().unwrap_or(1), form: rest.get(1).copied() })
}

/// Passes over the rest of a section. Text in it may hold brackets, and outside comments it may escape a quote.
fn skip_section(scanner: &mut Scanner, mut depth: usize, is_comment: bool) -> Result<()> {
    let mut is_quoted = false;
    while depth > 0 {
        match scanner.rest.split_off_first().ok_or_else(|| expected("`)`", None))? {
            b'\\' if !is_comment => _ = scanner.rest.split_off_first(),
            b'"' => is_quoted = !is_quoted,
            b'(' if !is_quoted => depth += 1,
            b')' if !is_quoted => depth -= 1,
            _ => {}
        }
    }
    Ok(())
}

impl Reader {
    fn read_sections(&mut self, scanner: &mut Scanner) -> Result<()> {
        while scanner.peek().is_some() {
            scanner.require(b'(')?;
            let index: u32 = scanner.parse("a section's index")?;
            match index {
                2 => {
                    self.mesh.dimension =
                        scanner.word_as("2 or 3", |word| word.parse().ok().filter(|it| (2..=3).contains(it)))?
                }
                10 => self.read_nodes(scanner)?,
                12 => self.cell_zones.push(header(scanner)?),
                13 => self.read_faces(scanner)?,
                39 | 45 => self.read_name(scanner)?,
                2000.. => {
                    let error = InputError::new("this Fluent file is binary");
                    return Err(error.with_help("write it again with `Write Binary Files` off, or export CGNS"));
                }
                _ => {}
            }
            skip_section(scanner, 1, index <= 1)?;
        }
        Ok(())
    }

    fn read_nodes(&mut self, scanner: &mut Scanner) -> Result<()> {
        let header = header(scanner)?;
        if let (0, Some(dimension @ (2 | 3))) = (self.mesh.dimension, header.form) {
            self.mesh.dimension = dimension as usize;
        }
        // Zone 0 only declares a total.
        if header.zone == 0 || !scanner.accept(b'(') {
            return Ok(());
        }
        let dimension = header.form.map_or(self.mesh.dimension, |dimension| dimension as usize);
        if !(2..=3).contains(&dimension) {
            return Err(damaged("these nodes have no dimension of 2 or 3"));
        }
        let nodes = header.numbers.clone().map(|_| scanner.position(dimension)).collect::<Result<_>>()?;
        self.nodes.push((*header.numbers.start(), nodes));
        scanner.require(b')')
    }

    fn read_faces(&mut self, scanner: &mut Scanner) -> Result<()> {
        let header = header(scanner)?;
        if header.zone == 0 || !scanner.accept(b'(') {
            return Ok(());
        }
        let (first, mut nodes) = (self.mesh.faces.len(), Vec::new());
        for _ in header.numbers.clone() {
            let corners = match header.form {
                Some(corners @ 2..=4) => corners,
                _ => hex(scanner)?,
            };
            nodes.clear();
            (0..corners).try_for_each(|_| hex(scanner).map(|node| nodes.push(node)))?;
            let cells = [hex(scanner)?, hex(scanner)?];
            if header.kind != PARENT_FACES {
                self.mesh.faces.push(nodes.iter().copied());
                self.mesh.face_cells.push(cells);
            }
        }
        self.face_zones.push((header, first..self.mesh.faces.len()));
        scanner.require(b')')
    }

    fn read_name(&mut self, scanner: &mut Scanner) -> Result<()> {
        scanner.require(b'(')?;
        let (zone, kind) = (scanner.parse("a zone's number")?, scanner.parse("a zone's type")?);
        scanner.peek();
        let rest = String::from_utf8_lossy(scanner.take_through(b")")).into_owned();
        // A domain's number may follow the name.
        let name =
            rest.rsplit_once(' ').filter(|(_, last)| last.parse::<u32>().is_ok()).map_or(&rest[..], |(name, _)| name);
        self.names.insert(zone, (kind, name.trim().trim_matches('"').to_owned()));
        Ok(())
    }

    /// Some meshers call every zone solid, so only a mix is refused.
    fn refuse_solids(&self) -> Result<()> {
        let of_kind = |kind| self.cell_zones.iter().filter_map(|it| self.names.get(&it.zone)).find(|it| it.0 == kind);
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
        let parents: Vec<_> = self.cell_zones.iter().filter(|it| it.zone != 0 && it.kind == PARENT_CELLS).collect();
        for cell in self.mesh.face_cells.as_flattened_mut() {
            if *cell == 0 || parents.iter().any(|zone| zone.numbers.contains(cell)) {
                *cell = NO_CELL;
            }
        }
        Ok(())
    }

    fn name_patches(&mut self) -> Result<()> {
        for (header, faces) in self.face_zones.drain(..) {
            let numbered = KINDS.iter().find(|kind| kind.0 == header.kind).map_or("", |kind| kind.1);
            let (kind, name) =
                self.names.get(&header.zone).cloned().unwrap_or((numbered.to_owned(), header.zone.to_string()));
            let is_open = self.mesh.face_cells[faces.clone()].iter().any(|cells| cells.contains(&NO_CELL));
            if kind == "interface" && is_open {
                let error =
                    InputError::new(format!("the zone `{name}` is an interface between meshes that do not match"));
                return Err(error.with_help("mesh the parts so that they share their faces, or fuse the two sides"));
            }
            if ["fan", "porous-jump", "radiator"].contains(&kind.as_str()) {
                let error = InputError::new(format!("the zone `{name}` is a {kind}, which faceflux lacks"));
                return Err(error.with_help("make it `interior`, if the case can do without"));
            }
            let role = KINDS.iter().find(|known| known.1 == kind).and_then(|known| known.2);
            if is_open || role == Some(Role::Wall) {
                self.mesh.patches.push(Patch { name, role, faces });
            }
        }
        Ok(())
    }
}
