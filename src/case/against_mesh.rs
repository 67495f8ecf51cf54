//! The checks that need the mesh.

use super::syntax::document::Value;
use super::{Case, Checked, Condition, Node, Zone, hint, stands_for};
use crate::Result;
use crate::mesh::Plane;

/// The numbers that must be zero on a 2D mesh. Position 2 of a list is its z.
const ZERO_IN_2D: &[&str] = &[
    "freestream.beta",
    "physics.body_force.2",
    "physics.gravity.2",
    "initial.velocity.2",
    "initial.region.*.velocity.2",
    "exact.velocity.2",
    "exact.region.*.velocity.2",
    "boundary.*.velocity.2",
    "boundary.*.direction.2",
    "boundary.*.velocity.axial",
    "boundary.*.direction.axial",
    "frame.rotation.axis.0",
    "frame.rotation.axis.1",
    "zone.*.rotation.axis.0",
    "zone.*.rotation.axis.1",
    "zone.*.velocity.2",
    "boundary.*.rotation.axis.0",
    "boundary.*.rotation.axis.1",
    "source.momentum.2",
    "periodic.*.translation.2",
    "periodic.*.rotation.axis.0",
    "periodic.*.rotation.axis.1",
    "reference.origin.2",
    "output.probes.*.2",
];

/// The points and vectors. An axis of rotation is not among them, since in 2D it can only be the normal.
const VECTORS: &[&str] = &[
    "physics.body_force",
    "physics.gravity",
    "initial.velocity",
    "initial.region.*.velocity",
    "initial.region.*.min",
    "initial.region.*.max",
    "exact.velocity",
    "exact.region.*.velocity",
    "exact.region.*.min",
    "exact.region.*.max",
    "boundary.*.velocity",
    "boundary.*.direction",
    "boundary.*.rotation.origin",
    "frame.rotation.origin",
    "zone.*.rotation.origin",
    "zone.*.velocity",
    "source.momentum",
    "periodic.*.translation",
    "periodic.*.rotation.origin",
    "reference.origin",
    "output.probes.*",
];

impl Case {
    /// Checks that each of the mesh's boundaries gets one condition or one partner, that the case
    /// names no others, and that on a 2D mesh nothing leaves the plane.
    pub(crate) fn check_against(&self, dimension: usize, plane: Plane, boundary_names: &[&str]) -> Result<()> {
        self.check_names(boundary_names)?;
        self.check_machine(boundary_names)?;
        if dimension == 2 {
            check_renamed_axes(&self.document, plane)?;
            if !self.is_axisymmetric {
                check_planar(&self.document, plane)?;
            }
        }
        Ok(())
    }

    fn check_names(&self, in_mesh: &[&str]) -> Checked<()> {
        let (root, mut assigned) = (&self.document, Vec::new());
        for table in root.select("boundary.*") {
            let takes = |name: &&&str| self.boundary(name).is_some_and(|it| it.name == table.name);
            let names: Vec<_> = in_mesh.iter().filter(takes).map(|&name| name.to_owned()).collect();
            for name in if names.is_empty() { vec![table.name.clone()] } else { names } {
                add_name(&mut assigned, name, table, in_mesh)?;
            }
        }
        let conditions = assigned.len();
        for (list, periodic) in root.select("periodic.*.pair").into_iter().zip(&self.periodic) {
            let pairs = periodic.pairs_among(in_mesh).into_iter().map(|pair| pair.map(|it| in_mesh[it].to_owned()));
            let pairs: Vec<_> = pairs.collect();
            for names in if pairs.is_empty() { vec![periodic.names.clone()] } else { pairs } {
                let mut items = names.into_iter().zip(list.children());
                items.try_for_each(|(name, item)| add_name(&mut assigned, name, item, in_mesh))?;
            }
        }
        for item in root.select("interface.*.pair.*") {
            add_name(&mut assigned, item.boundary_name()?, item, in_mesh)?;
        }

        let mut loaded = Vec::new();
        for item in root.select("reference.boundaries.*") {
            let name = item.boundary_name()?;
            if assigned[conditions..].iter().any(|(paired, _)| *paired == name) {
                let message = format!("`reference.boundaries` names `{name}`, which is periodic or an interface");
                return Err(item.error(message).with_help("remove it: such a boundary carries no load"));
            }
            let first = in_mesh.iter().find(|it| !in_mesh.contains(&&name[..]) && stands_for(&name, it));
            add_name(&mut loaded, first.map_or(name, |&it| it.to_owned()), item, in_mesh)?;
        }

        let missing: Vec<_> = in_mesh.iter().filter(|&name| assigned.iter().all(|(given, _)| given != name)).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let names: Vec<_> = missing.iter().map(|name| format!("`{name}`")).collect();
        let lines: Vec<_> = (missing.iter())
            .map(|name| format!("\n    [boundary.{}]\n    type = \"wall\"", hint::as_key(name)))
            .collect();
        let noun = if missing.len() == 1 { "boundary" } else { "boundaries" };
        let help = "add a [[periodic]] pair or an [[interface]], or these lines with the right type:";
        Err(root
            .deepest(&["boundary"])
            .error(format!("no condition is given for the mesh's {noun} {}", names.join(", ")))
            .with_help(format!("{help}{}", lines.concat())))
    }

    fn check_machine(&self, in_mesh: &[&str]) -> Checked<()> {
        for (key, names) in [("inlet", &self.machine.inlets), ("outlet", &self.machine.outlets)] {
            let is_of_kind = |it: &Condition| if key == "inlet" { it.is_inlet() } else { it.is_outlet() };
            let is_port = |name: &&str| self.boundary(name).is_some_and(|it| is_of_kind(&it.condition));
            let ports: Vec<_> = in_mesh.iter().copied().filter(is_port).collect();
            if let Some(name) = names.iter().find(|name| !ports.iter().any(|port| stands_for(name, port))) {
                let error =
                    self.error_at(&["machine", key], format!("`machine.{key}` names `{name}`, which is no {key}"));
                return Err(error.with_help(hint::choose(name, &format!("the {key}s are"), &ports)));
            }
        }
        Ok(())
    }

    /// Refuses a `[zone]` that the mesh lacks.
    pub(crate) fn check_zones(&self, in_mesh: &[String]) -> Checked<()> {
        let Some(Zone { name, .. }) = self.zones.iter().find(|zone| !in_mesh.contains(&zone.name)) else {
            return Ok(());
        };
        let names: Vec<_> = in_mesh.iter().map(String::as_str).collect();
        let error = self.error_at(&["zone", name], format!("the mesh has no zone `{name}`"));
        Err(error.with_help(hint::choose(name, "its zones are", &names)))
    }
}

/// Adds a name that `node` gives, which must be in the mesh and not yet in the list.
fn add_name<'a>(list: &mut Vec<(String, &'a Node)>, name: String, node: &'a Node, in_mesh: &[&str]) -> Checked<()> {
    if !in_mesh.contains(&name.as_str()) {
        let error = node.error(format!("the mesh has no boundary `{name}`, which `{}` names", node.key));
        return Err(error.with_help(hint::choose(&name, "its boundaries are", in_mesh)));
    }
    if let Some((_, first)) = list.iter().find(|(earlier, _)| *earlier == name) {
        let error = node.error(format!("boundary `{name}` is named by both `{}` and `{}`", first.key, node.key));
        return Err(error.with_help("remove one: a boundary has one condition or one partner, and counts once"));
    }
    list.push((name, node));
    Ok(())
}

/// Where a mesh's axes have been renamed, refuses what would mean something else in those of its file.
fn check_renamed_axes(root: &Node, plane: Plane) -> Checked<()> {
    let Some(note) = plane.note() else { return Ok(()) };
    for node in VECTORS.iter().flat_map(|pattern| root.select(pattern)) {
        let Value::List(items) = &node.value else { continue };
        let is_idle = |item: &Node| matches!(item.value, Value::Number(it) if it == 0.0 || it.is_infinite());
        // In the x-z plane, x keeps its name.
        if items.len() == 3 && !items[usize::from(plane == Plane::Xz)..].iter().all(is_idle) {
            let help = format!("{note}. Give two components, along the file's {}", plane.name().replace('-', " and "));
            return Err(node.must_be("a list of 2 on this mesh", help));
        }
    }
    let tables = ["initial", "exact", "source", "boundary"].into_iter().filter_map(|name| root.get(name));
    match tables.filter_map(first_use_of_z).next() {
        Some(node) => Err(node.error(format!("`{}` uses z, which is 0 on a 2D mesh", node.key)).with_help(note)),
        None => Ok(()),
    }
}

/// The first expression or profile in a table that depends on z.
fn first_use_of_z(node: &Node) -> Option<&Node> {
    match &node.value {
        Value::Text(text) if !matches!(node.name.as_str(), "file" | "column") => {
            text.split(|letter: char| !letter.is_alphabetic()).any(|word| word == "z").then_some(node)
        }
        _ => node.children().iter().find_map(first_use_of_z),
    }
}

fn check_planar(root: &Node, plane: Plane) -> Checked<()> {
    let note = plane.note().map(|note| note + ". So ").unwrap_or_default();
    let help = &format!("{note}a 2D mesh lies in the plane z = 0, and can only turn about [0, 0, 1]");
    let refuse = |pattern: &str, expected: &str, wrong: fn(f64) -> bool| {
        let mut nodes = root.select(pattern).into_iter();
        let found = nodes.find(|node| matches!(node.value, Value::Number(number) if wrong(number)));
        found.map_or(Ok(()), |node| Err(node.must_be(&format!("{expected} on a 2D mesh"), help)))
    };
    ZERO_IN_2D.iter().try_for_each(|pattern| refuse(pattern, "0", |number| number != 0.0))?;
    for field in ["initial", "exact"] {
        refuse(&format!("{field}.region.*.min.2"), "0 or less", |z| z > 0.0)?;
        refuse(&format!("{field}.region.*.max.2"), "0 or more", |z| z < 0.0)?;
    }
    if let Some(z) = root.get("source.momentum.2")
        && z.text().is_ok_and(|expression| expression.trim().parse() != Ok(0.0))
    {
        return Err(z.error(format!("`{}` must be 0 on a 2D mesh", z.key)).with_help(help));
    }
    match root.get("freestream.up") {
        // In the other planes, y is the file's z.
        Some(up) if up.text()? == "z" && plane != Plane::Xy => Ok(()),
        Some(up) if plane == Plane::Yz => Err(up.must_be("\"z\" on a mesh in the y-z plane", "remove it")),
        Some(up) if up.text()? != "y" => Err(up.must_be("\"y\" on a 2D mesh", "remove it")),
        _ => Ok(()),
    }
}
