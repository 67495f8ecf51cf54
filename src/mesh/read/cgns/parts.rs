//! The parts that a file's zones form once they are welded, and the names of their zones and boundaries.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::zone::{Zone, zone_of};
use super::{family_name, keys};
use crate::math::Ragged;
use crate::mesh::weld::{Unions, key};
use crate::mesh::{FaceGroup, MeshData, Zones};

pub struct Parts<'a> {
    zones: &'a [Zone<'a>],
    /// For each zone, the first that is in its part.
    part: Vec<usize>,
    /// For each zone, the first that is in both its part and its family. Those become one zone of the mesh.
    first: Vec<usize>,
    /// For each zone, its name in the mesh.
    names: Vec<String>,
}

impl<'a> Parts<'a> {
    /// Each weld has a node of each of its sides.
    pub fn new(zones: &'a [Zone<'a>], welds: &[[u32; 2]]) -> Self {
        let mut joined = Unions::new(zones.len());
        welds.iter().for_each(|&[a, b]| joined.join(zone_of(zones, a) as u32, zone_of(zones, b) as u32));
        let part: Vec<_> = (0..zones.len()).map(|zone| joined.lowest(zone as u32) as usize).collect();
        let family = |zone: usize| Some(family_name(zones[zone].node)).filter(|it| !matches!(*it, "" | "Unspecified"));
        let mut firsts = HashMap::new();
        let first: Vec<_> = (0..zones.len())
            .map(|zone| family(zone).map_or(zone, |family| *firsts.entry((part[zone], family)).or_insert(zone)))
            .collect();
        let name = |zone: usize| {
            let others = || (0..zones.len()).filter(|&other| first[other] != first[zone]);
            let is_own = |name: &&str| others().all(|it| family(it) != Some(name) && zones[it].node.name != *name);
            let is_shared = |_: &&str| others().count() + 1 < zones.len();
            family(zone).filter(is_shared).filter(is_own).unwrap_or(&zones[first[zone]].node.name).to_owned()
        };
        Self { zones, names: (0..zones.len()).map(name).collect(), part, first }
    }

    /// A name that several parts have becomes `ZONE/NAME`, so that a case can pair them. So does that of each
    /// `two_sided` group, which comes with its zone.
    pub fn qualify_boundaries(&self, data: &mut MeshData, two_sided: &[(usize, usize)]) {
        let part_of = |face: &[u32]| self.part[zone_of(self.zones, face[0])];
        if self.part.iter().any(|&part| part != 0) {
            let (covered, mut unnamed) = (keys(data.groups.iter()), BTreeMap::<_, Ragged<u32>>::new());
            for face in data.open_faces().iter().filter(|face| !covered.contains(&key(face))) {
                unnamed.entry(part_of(face)).or_default().push(face.iter().copied());
            }
            data.groups.extend(unnamed.into_values().map(|faces| FaceGroup::new("unnamed", faces)));
        }
        let parts: Vec<_> = data.groups.iter().map(|group| group.faces.iter().next().map(part_of)).collect();
        let mut homes: HashMap<String, HashSet<usize>> = HashMap::new();
        for (group, part) in data.groups.iter().zip(&parts) {
            homes.entry(group.name.clone()).or_default().extend(part);
        }
        let two_sided: HashMap<_, _> = two_sided.iter().copied().collect();
        for (place, group) in data.groups.iter_mut().enumerate() {
            if let Some(zone) = parts[place].filter(|_| homes[&group.name].len() > 1).or(two_sided.get(&place).copied())
            {
                group.name = format!("{}/{}", self.names[zone], group.name);
            }
        }
    }

    pub fn into_zones(self) -> Zones {
        let runs = self.zones.iter().zip(self.first).map(|(zone, first)| std::iter::repeat_n(first, zone.cells));
        Zones::new(&self.names, runs.flatten())
    }
}
