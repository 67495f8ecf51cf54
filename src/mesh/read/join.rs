//! Joins several meshes into one, of which each is a zone.

use crate::InputError;
use crate::mesh::{MeshData, Shape, Zones};

impl MeshData {
    /// One mesh, in which each of the checked `parts` is a zone of that name, unless it has zones of its own. They share
    /// no nodes. A boundary or a zone whose name is in several parts becomes `PART/NAME`.
    pub(super) fn join(parts: Vec<(String, Self)>) -> Result<Self, InputError> {
        let (first_name, Self { dimension, plane, declared, .. }) = &parts[0];
        let mut whole = Self { dimension: *dimension, plane: *plane, ..Self::default() };
        let has_one_unit = parts.iter().all(|(_, part)| part.declared.unit == declared.unit);
        whole.declared.unit = if has_one_unit { declared.unit } else { Some(1.0) };
        whole.declared.angle_offsets = declared.angle_offsets;
        let (mut names, mut zones) = (Vec::new(), Vec::new());
        for (index, (name, part)) in parts.iter().enumerate() {
            if (part.dimension, part.plane) != (whole.dimension, whole.plane) {
                let message = format!("the zones `{first_name}` and `{name}` differ in their dimension or plane");
                return Err(InputError::new(message).with_help("mesh them in the same coordinates"));
            }
            if parts[..index].iter().any(|(other, _)| other == name) {
                return Err(InputError::new(format!("two zones are called `{name}`")).with_help("rename one"));
            }
            let distinct = |own: &String, has: fn(&Self, &String) -> bool| {
                let is_shared = parts.iter().any(|(other, part)| other != name && has(part, own));
                if is_shared { format!("{name}/{own}") } else { own.clone() }
            };
            let (first_node, own_zones) = (whole.nodes.len() as u32, &part.declared.zones);
            let unit = part.declared.unit.filter(|_| !has_one_unit).unwrap_or(1.0);
            whole.nodes.extend(part.nodes.iter().map(|&node| node * unit));
            for (number, cell) in part.cells().enumerate() {
                if cell.shape == Shape::Polyhedron {
                    whole.polyhedra.push(whole.shapes.len(), cell.sides()).expect("it had room in its own part");
                }
                whole.shapes.push(cell.shape);
                whole.cell_nodes.push(cell.nodes.iter().map(|node| node + first_node));
                zones.push(names.len() + own_zones.of(number));
            }
            let has_zone = |part: &Self, name: &String| part.declared.zones.names().contains(name);
            names.extend(own_zones.names().iter().map(|own| distinct(own, has_zone)));
            names.extend(own_zones.names().is_empty().then(|| name.clone()));
            for mut group in part.groups.iter().cloned() {
                group.name = distinct(&group.name, |part, name| part.groups.iter().any(|it| it.name == *name));
                group.faces.items_mut().iter_mut().for_each(|node| *node += first_node);
                whole.groups.push(group);
            }
            whole.declared.notes.extend(part.declared.notes.iter().map(|note| format!("in `{name}`, {note}")));
        }
        whole.declared.zones = Zones::new(&names, zones.into_iter());
        Ok(whole)
    }
}
