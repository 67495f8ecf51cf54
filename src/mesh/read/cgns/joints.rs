//! Where zones meet: which faces are welded, and which stay boundaries as the two sides of an interface.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use super::keys;
use super::parts::Parts;
use super::zone::{Zone, zone_of};
use crate::InputError;
use crate::math::Ragged;
use crate::mesh::read::scanner::Result;
use crate::mesh::weld::key;
use crate::mesh::{FaceGroup, MeshData, Role, has_word, names_interface};

/// A face, and one of another zone that it lies on.
type Contact<'a> = [&'a [u32]; 2];

/// The mesh's groups are the boundary conditions, then the `joints`, then the sections of faces. A joint that need not
/// match node for node has the role of an interface.
pub fn weld(data: &mut MeshData, zones: &[Zone], joints: Range<usize>) -> Result<()> {
    // A file that states its joints means its conditions. One that does not may have them on both sides of a joint.
    let conditions =
        data.groups[..joints.start].iter().filter(|it| !joints.is_empty() || it.role.is_some_and(Role::is_solid));
    let (closed, joined) = (keys(conditions), keys(data.groups[joints.clone()].iter()));
    let open = data.open_faces();
    let mut free: Vec<_> =
        open.iter().filter(|face| joined.contains(&key(face)) || !closed.contains(&key(face))).collect();

    let mut two_sided = Vec::new();
    if zones.len() > 1 {
        let owners = owners(data, &joints);
        let contacts = interfaces(data, zones, &joints, &owners, &free);
        let apart: HashSet<_> = contacts.iter().map(|[face, _]| key(face)).collect();
        free.retain(|face| !apart.contains(&key(face)));
        two_sided = name_sides(data, zones, &owners, &joined, &contacts);
    }
    let (welds, _) = data.weld(&free);
    settle_joints(data, &joints)?;
    let parts = Parts::new(zones, &welds);
    parts.qualify_boundaries(data, &two_sided);
    // A boundary takes the role of the first group of its name, which must not be an empty one.
    let sides: HashSet<_> =
        data.groups.iter().filter(|it| it.role == Some(Role::Interface)).map(|it| it.name.clone()).collect();
    data.groups.retain(|group| !(group.faces.is_empty() && sides.contains(&group.name)));
    data.declared.zones = parts.into_zones();
    Ok(())
}

/// The smallest condition or section that has each face.
fn owners(data: &MeshData, joints: &Range<usize>) -> HashMap<u128, usize> {
    let mut groups: Vec<_> = (0..data.groups.len()).filter(|group| !joints.contains(group)).collect();
    groups.sort_by_key(|&group| Reverse((data.groups[group].faces.len(), group)));
    groups.into_iter().flat_map(|group| data.groups[group].faces.iter().map(move |face| (key(face), group))).collect()
}

/// Whether two conditions that coincide are meant as an interface, and not as what a mesher left on a block's sides.
fn mean_interface(sides: [&FaceGroup; 2]) -> bool {
    let is_special = |side: &FaceGroup| has_word(&side.name, &["mixing", "sliding", "frozen"]);
    (sides[0].role, sides[1].role) == (Some(Role::Outlet), Some(Role::Inlet))
        || sides.iter().all(|side| is_special(side))
        || (sides[0].name != sides[1].name && sides.iter().all(|side| names_interface(&side.name)))
}

/// The contacts among the `free` faces that are not to be welded, each in both orders.
fn interfaces<'a>(
    data: &MeshData,
    zones: &[Zone],
    joints: &Range<usize>,
    owners: &HashMap<u128, usize>,
    free: &[&'a [u32]],
) -> Vec<Contact<'a>> {
    let (zone, owner) = (|face: &[u32]| zone_of(zones, face[0]), |face: &[u32]| owners.get(&key(face)).copied());
    let twins = data.twins(free);
    let unmatched: Vec<_> = free.iter().zip(&twins).filter(|it| it.1.is_none()).map(|it| *it.0).collect();
    let overlaps = data.all_lying_on_each_other(&unmatched, |a, b| zone(a) != zone(b));
    let both_ways = |[a, b]: Contact<'a>| [[a, b], [b, a]];
    let mut contacts: Vec<_> = overlaps.into_iter().flat_map(both_ways).collect();

    // Sides that do not match may still have some faces that coincide.
    let side = |[face, other]: Contact| (owner(face), zone(face), zone(other));
    let mismatched: HashSet<_> = contacts.iter().map(|&contact| side(contact)).collect();
    let lonely: HashSet<_> = unmatched.iter().filter(|face| owner(face).is_none()).map(|face| key(face)).collect();
    let of_role = |role| data.groups[joints.clone()].iter().filter(move |joint| joint.role == role);
    let (one_to_one, abutting) = (keys(of_role(None)), keys(of_role(Some(Role::Interface))));
    let patched =
        keys(of_role(Some(Role::Interface)).filter(|joint| joint.faces.iter().any(|it| lonely.contains(&key(it)))));
    let stays_apart = |contact: Contact| {
        let conditions = contact.map(|face| owner(face).filter(|&group| group < joints.start));
        mismatched.contains(&side(contact))
            || patched.contains(&key(contact[0]))
            || contact.iter().all(|face| abutting.contains(&key(face)))
            || matches!(conditions, [Some(a), Some(b)] if mean_interface([&data.groups[a], &data.groups[b]]))
    };
    let by_key: HashMap<_, _> = free.iter().map(|&face| (key(face), face)).collect();
    for (&face, twin) in free.iter().zip(&twins) {
        if let Some(&twin) = twin.as_ref().and_then(|twin| by_key.get(&key(twin)))
            && zone(face) != zone(twin)
            && [face, twin].iter().all(|face| !one_to_one.contains(&key(face)))
            && both_ways([face, twin]).into_iter().any(stays_apart)
        {
            contacts.extend(both_ways([face, twin]));
        }
    }
    contacts.sort_unstable();
    contacts.dedup_by_key(|contact| contact[0]);
    contacts
}

/// Marks the groups that lie mostly on another zone, and makes groups of such faces as have none. Gives each group
/// whose name the other side has too, with its zone.
fn name_sides(
    data: &mut MeshData,
    zones: &[Zone],
    owners: &HashMap<u128, usize>,
    joined: &HashSet<u128>,
    contacts: &[Contact],
) -> Vec<(usize, usize)> {
    let (mut counts, mut two_sided) = (vec![0; data.groups.len()], Vec::new());
    let mut unowned: BTreeMap<_, Ragged<u32>> = BTreeMap::new();
    for contact in contacts {
        let between = contact.map(|face| zone_of(zones, face[0]));
        match contact.map(|face| owners.get(&key(face)).copied()) {
            [Some(own), other] => {
                counts[own] += 1;
                let is_shared = other.is_some_and(|other| data.groups[other].name == data.groups[own].name);
                two_sided.extend(is_shared.then_some((own, between[0])));
            }
            _ if joined.contains(&key(contact[0])) => {}
            _ => unowned.entry(between).or_default().push(contact[0].iter().copied()),
        }
    }
    for (group, count) in data.groups.iter_mut().zip(counts) {
        group.role = group.role.or((2 * count > group.faces.len()).then_some(Role::Interface));
    }
    for (between, faces) in unowned {
        let [own, other] = between.map(|zone| &zones[zone].node.name);
        data.groups.push(FaceGroup { name: format!("{own}/interface_{other}"), role: Some(Role::Interface), faces });
    }
    two_sided
}

/// Leaves each joint the faces that were not welded and have no other name, which a one-to-one joint must not have.
fn settle_joints(data: &mut MeshData, joints: &Range<usize>) -> Result<()> {
    // A joint given by nodes can also span a face of the boundary beside it.
    let bounding = keys(data.groups[..joints.start].iter().chain(&data.groups[joints.end..]));
    let abutting = keys(data.groups[joints.clone()].iter().filter(|joint| joint.role.is_some()));
    for group in data.groups[..joints.start].iter_mut().filter(|group| group.role.is_none() && !group.faces.is_empty())
    {
        group.role = group.faces.iter().all(|face| abutting.contains(&key(face))).then_some(Role::Interface);
    }
    for place in joints.clone() {
        let joint = &data.groups[place];
        let faces: Ragged<u32> =
            joint.faces.iter().filter(|face| !bounding.contains(&key(face))).map(<[u32]>::to_vec).collect();
        if let Some(face) = faces.iter().next().filter(|_| joint.role.is_none()) {
            let message = format!("the zones do not match at `{}`, near {}", joint.name, data.middle(face));
            return Err(InputError::new(message).with_help(
                "the file says that they match node for node: mesh them so, or make the connection `Abutting`",
            ));
        }
        data.groups[place].faces = faces;
    }
    Ok(())
}
