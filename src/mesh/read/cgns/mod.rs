//! CGNS, as its Standard Interface Data Structures define it. All zones of its base become one mesh.

mod adf;
mod hdf;
mod joints;
mod parts;
mod section;
mod tree;
mod units;
mod zone;

use std::collections::{HashMap, HashSet};

pub use adf::is_adf;
pub use section::{MIXED, NFACE, NGON, element_type};
use tree::Node;
use zone::{Layout, Selection, Zone};

use super::scanner::Result;
use super::{Naming, structured};
use crate::InputError;
use crate::math::Ragged;
use crate::mesh::data::SourceLines;
use crate::mesh::weld::key;
use crate::mesh::{FaceGroup, MeshData, Role};

/// The descriptor in which we keep a name that CGNS does not allow.
pub const FULL_NAME: &str = "FullName";

/// How each role's values of `BCType_t` begin. Of those that fit, the last counts.
pub const ROLES: [(&str, Role); 14] = [
    ("BCWall", Role::Wall),
    ("BCWallInviscid", Role::Slip),
    ("BCSymmetryPlane", Role::Symmetry),
    ("BCAxisymmetricWedge", Role::Symmetry),
    ("BCSymmetryPolar", Role::Axis),
    ("BCDegenerateLine", Role::Axis),
    ("BCFarfield", Role::Farfield),
    ("BCInflow", Role::Inlet),
    ("BCOutflow", Role::Outlet),
    ("BCInflowSupersonic", Role::SupersonicInlet),
    ("BCOutflowSupersonic", Role::SupersonicOutlet),
    ("BCExtrapolate", Role::SupersonicOutlet),
    ("BCTunnelInflow", Role::Inlet),
    ("BCTunnelOutflow", Role::Outlet),
];

pub(super) fn read_hdf5(file: &hdf5::Group, naming: Naming) -> crate::Result<MeshData> {
    Ok(mesh(&hdf::children(file, "").map_err(crate::hdf::damaged)?, naming)?)
}

pub(super) fn parse_adf(bytes: &[u8], naming: Naming) -> Result<MeshData> {
    mesh(&adf::bases(bytes)?, naming)
}

fn mesh(bases: &[Node], naming: Naming) -> Result<MeshData> {
    let claimed = |base: &Node| if base.integers().first() == Some(&2) { 2 } else { 3 };
    let base = only_base(bases)?;
    let mut data = MeshData::default();
    let zones: Vec<_> =
        base.labelled("Zone_t").map(|node| Zone::read(node, claimed(base), &mut data)).collect::<Result<_>>()?;
    units::convert(base, &zones, &mut data);
    data.check(&SourceLines::default())?;

    // Joints come last, so that a condition on the same faces names them.
    let mut patches = if naming == Naming::Conditions { conditions(base, &zones)? } else { Vec::new() };
    let mut joints = Vec::new();
    for zone in &zones {
        for joint in zone.node.labelled("ZoneGridConnectivity_t").flat_map(|all| &all.children) {
            let has = |label| joint.labelled("GridConnectivityProperty_t").any(|it| it.text_of(label).is_some());
            let (is_periodic, kind) = (has("Periodic_t"), joint.text_of("GridConnectivityType_t"));
            let name = if zones.len() > 1 { format!("{}/{}", zone.node.name, joint.name) } else { joint.name.clone() };
            if kind == Some("Overset") {
                return Err(InputError::new(format!("the zones overlap at `{name}`"))
                    .with_help("mesh the zones so that they abut"));
            }
            let interface = (kind == Some("Abutting") || has("AverageInterface_t")).then_some(Role::Interface);
            let patch = (name, is_periodic.then_some(Role::Periodic).or(interface), zone.select(joint)?);
            match (is_periodic, naming) {
                (false, _) => joints.push(patch),
                (true, Naming::Conditions) => patches.push(patch),
                (true, Naming::Sections) => {}
            }
        }
    }
    let (joint_count, must_weld) = (joints.len(), zones.len() > 1 || !joints.is_empty());
    patches.extend(joints);
    let by_nodes = patches.iter().any(|(.., selection)| matches!(selection, Selection::Nodes(_)));
    let open = if by_nodes { data.open_faces() } else { Ragged::default() };
    for (name, role, selection) in patches {
        let faces = match selection {
            Selection::Faces(faces) => faces,
            Selection::Nodes(nodes) => {
                open.iter().filter(|face| face.iter().all(|it| nodes.contains(it))).map(<[u32]>::to_vec).collect()
            }
        };
        data.groups.push(FaceGroup { name, role, faces });
    }
    let stated = data.groups.len();
    add_face_sections(&mut data, &zones, naming);

    let is_structured = zones.iter().any(|zone| matches!(zone.layout, Layout::Structured(_)));
    if is_structured {
        structured::merge_poles(&mut data);
    }
    if must_weld || is_structured {
        data.check(&SourceLines::default())?;
        data.mend_collapsed();
        joints::weld(&mut data, &zones, stated - joint_count..stated)?;
    }
    Ok(data)
}

/// Others may hold surfaces.
fn only_base(bases: &[Node]) -> Result<&Node> {
    let with_zones = || bases.iter().filter(|base| base.labelled("Zone_t").next().is_some());
    let highest = with_zones().map(|base| base.integers().first()).max();
    match with_zones().filter(|base| Some(base.integers().first()) == highest).collect::<Vec<_>>()[..] {
        [base] => Ok(base),
        [] => Err(InputError::new("this CGNS file has no zone")
            .with_help("if it links to another file for its grid, give that one")),
        [first, second, ..] => {
            let message = format!("the bases `{}` and `{}` each hold a mesh", first.name, second.name);
            Err(InputError::new(message).with_help("export one base, with all its zones"))
        }
    }
}

/// Each boundary condition's name, role and faces.
fn conditions(base: &Node, zones: &[Zone]) -> Result<Vec<(String, Option<Role>, Selection)>> {
    let all = zones
        .iter()
        .flat_map(|zone| zone.node.labelled("ZoneBC_t").flat_map(|it| &it.children).map(move |it| (zone, it)));
    let families: HashMap<&str, &Node> =
        base.labelled("Family_t").map(|family| (family.name.as_str(), family)).collect();
    let mut members: HashMap<&str, HashSet<&str>> = HashMap::new();
    let mut meanings: HashMap<&str, HashSet<_>> = HashMap::new();
    for (_, condition) in all.clone() {
        members.entry(family_name(condition)).or_default().insert(&condition.name);
        meanings.entry(&condition.name).or_default().insert((family_name(condition), condition.text()));
    }
    let describe = |(zone, condition): (&Zone, &Node)| {
        let family = families.get(family_name(condition));
        let kinds = [Some(condition.text()), family.and_then(|family| family.text_of("FamilyBC_t"))];
        let role = kinds.into_iter().flatten().find_map(|kind| ROLES.iter().rfind(|role| kind.starts_with(role.0)));
        // Gmsh gives each surface a family, which names its physical group. Pointwise has a family for all the rest.
        let is_ambiguous = meanings[condition.name.as_str()].len() > 1;
        let is_shared = |name: &&str| !matches!(*name, "" | "Unspecified") && (is_ambiguous || members[name].len() > 1);
        let own = if is_ambiguous { format!("{}/{}", zone.node.name, condition.name) } else { condition.name.clone() };
        let name = (condition.named(FULL_NAME).map(Node::text))
            .or(family.and_then(|family| family.text_of("FamilyName_t")))
            .or(Some(family_name(condition)).filter(is_shared));
        Ok((name.map_or(own, str::to_owned), role.map(|role| role.1), zone.select(condition)?))
    };
    all.map(describe).collect()
}

fn keys<'a>(groups: impl Iterator<Item = &'a FaceGroup>) -> HashSet<u128> {
    groups.flat_map(|group| group.faces.iter().map(key)).collect()
}

/// It may be a path.
fn family_name(member: &Node) -> &str {
    member.text_of("FamilyName_t").and_then(|path| path.rsplit('/').next()).unwrap_or_default()
}

/// Faces that no condition covers go by their section's name.
fn add_face_sections(data: &mut MeshData, zones: &[Zone], naming: Naming) {
    let covered =
        keys(data.groups.iter().filter(|it| naming == Naming::Conditions || it.role != Some(Role::Interface)));
    for zone in zones {
        if let Layout::Unstructured(elements) = &zone.layout {
            for group in elements.face_sections() {
                let faces =
                    group.faces.iter().filter(|face| !covered.contains(&key(face))).map(<[u32]>::to_vec).collect();
                data.groups.push(FaceGroup { faces, ..group });
            }
        }
    }
}
