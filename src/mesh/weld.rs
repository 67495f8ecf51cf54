//! Joins parts of a mesh that have their own nodes where they meet, face on face.

use std::collections::HashSet;

use rayon::prelude::*;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::MeshData;
use super::cell::face_key;
use super::enclose::edges;
use super::geometry::measure_face;
use crate::math::{Ragged, Vec3};

/// Sets of things, each known by its lowest member.
pub(crate) struct Unions(Vec<u32>);

impl Unions {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub fn lowest(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let [a, b] = [a, b].map(|member| self.lowest(member));
        self.0[a.max(b) as usize] = a.min(b);
    }
}

pub(super) fn key(face: &[u32]) -> u128 {
    face_key(face.iter().copied())
}

impl MeshData {
    /// The faces that only one cell has. The mesh has passed its checks, as for all here.
    pub(super) fn open_faces(&self) -> Ragged<u32> {
        let keyed = |number: usize| {
            let cell = self.cell(number);
            (0u32..).zip(cell.sides()).map(move |(side, places)| (face_key(cell.nodes_at(places)), number as u32, side))
        };
        let mut sides: Vec<_> = (0..self.shapes.len()).into_par_iter().flat_map_iter(keyed).collect();
        sides.par_sort_unstable();
        let single = sides.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() == 1);
        let cells = single.map(|same| (self.cell(same[0].1 as usize), same[0].2 as usize));
        cells.map(|(cell, side)| cell.nodes_at(cell.side(side))).collect()
    }

    /// For each face, the nodes under its own of another face that coincides with it.
    pub(super) fn twins(&self, free: &[&[u32]]) -> Vec<Option<Vec<u32>>> {
        let tree = self.index(free);
        let partner = |&face: &&[u32]| {
            let mut near = tree.nearest_neighbor_iter(&self.middle(face).to_array());
            self.overlay(face, near.find(|other| other.data != face)?.data)
        };
        free.par_iter().map(partner).collect()
    }

    /// Merges the nodes of those `free` faces that coincide, and takes them out of their groups. Gives a pair of nodes
    /// for each weld, as they were numbered before, and the faces that found no partner.
    pub(super) fn weld<'a>(&mut self, free: &[&'a [u32]]) -> (Vec<[u32; 2]>, Vec<&'a [u32]>) {
        let overlays = self.twins(free);
        let (mut nodes, mut welded, mut welds) = (Unions::new(self.nodes.len()), HashSet::new(), Vec::new());
        for (face, twins) in free.iter().zip(overlays).filter_map(|(face, twins)| Some((face, twins?))) {
            face.iter().zip(&twins).for_each(|(&node, &twin)| nodes.join(node, twin));
            welded.insert(key(face));
            welds.push([face[0], twins[0]]);
        }
        for group in &mut self.groups {
            group.faces = group.faces.iter().filter(|face| !welded.contains(&key(face))).map(<[u32]>::to_vec).collect();
        }
        self.merge_nodes(&mut nodes);
        (welds, free.iter().copied().filter(|face| !welded.contains(&key(face))).collect())
    }

    /// Two faces that `may_meet`, of which the second holds the middle of the first.
    pub(super) fn lying_on_each_other<'a>(
        &self,
        faces: &[&'a [u32]],
        may_meet: impl Fn(&[u32], &[u32]) -> bool + Sync,
    ) -> Option<[&'a [u32]; 2]> {
        self.all_lying_on_each_other(faces, may_meet).first().copied()
    }

    /// Such a pair for each face that has one.
    pub(super) fn all_lying_on_each_other<'a>(
        &self,
        faces: &[&'a [u32]],
        may_meet: impl Fn(&[u32], &[u32]) -> bool + Sync,
    ) -> Vec<[&'a [u32]; 2]> {
        let holds = |face: &[u32], point: Vec3| {
            let (normal, centre) = measure_face::<f64>(&self.nodes, face);
            let (normal, at) = (normal.unit(), |node: u32| self.nodes[node as usize] - point);
            let shortest = edges(face).map(|[a, b]| (at(a) - at(b)).length()).fold(f64::INFINITY, f64::min);
            let is_within = match *face {
                [a, b] => at(a).dot(at(b)) <= 0.0,
                _ => edges(face).all(|[a, b]| at(a).cross(at(b)).dot(normal) >= 0.0),
            };
            is_within && (point - centre).dot(normal).abs() < 0.02 * shortest
        };
        let tree = self.index(faces);
        let pairs = faces.par_iter().filter_map(|&face| {
            let middle = self.middle(face);
            let mut near = tree.nearest_neighbor_iter(&middle.to_array()).take(8).map(|other| other.data);
            near.find(|other| may_meet(face, other) && holds(other, middle)).map(|other| [face, other])
        });
        pairs.collect()
    }

    fn index<'a>(&self, faces: &[&'a [u32]]) -> RTree<GeomWithData<[f64; 3], &'a [u32]>> {
        RTree::bulk_load(faces.iter().map(|&face| GeomWithData::new(self.middle(face).to_array(), face)).collect())
    }

    pub(super) fn merge_nodes(&mut self, nodes: &mut Unions) {
        for lists in self.groups.iter_mut().map(|group| &mut group.faces).chain([&mut self.cell_nodes]) {
            lists.items_mut().iter_mut().for_each(|node| *node = nodes.lowest(*node));
        }
    }

    /// The node of `other` under each of `face`'s, if they coincide.
    fn overlay(&self, face: &[u32], other: &[u32]) -> Option<Vec<u32>> {
        let apart = |[a, b]: [u32; 2]| (self.nodes[a as usize] - self.nodes[b as usize]).length();
        let shortest = edges(face).map(apart).fold(f64::INFINITY, f64::min);
        // Far less than parts the two sides of a sharp edge, unless the file's f32 rounds by more.
        let rounding = 2.0 * f64::from(f32::EPSILON) * self.middle(face).length();
        let reach = rounding.max(1e-3 * shortest).min(0.2 * shortest);
        let twin = |&node: &u32| other.iter().copied().find(|&twin| apart([node, twin]) <= reach);
        face.iter().map(twin).collect::<Option<_>>().filter(|_| face.len() == other.len())
    }
}
