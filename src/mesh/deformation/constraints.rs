//! Keeps boundary nodes on their symmetry planes, matched with their periodic partners, or in place.

use std::collections::HashMap;

use crate::math::{Mat3, Vec3};
use crate::mesh::connectivity::mirror::Mirror;
use crate::mesh::{Mesh, PeriodicPair};

/// A direction is a new one if this much of it lies outside those that are known.
const MIN_INDEPENDENCE: f64 = 1e-4;

/// A node and its periodic images, which move as one.
#[derive(Debug)]
struct Orbit {
    /// Each with the rotation from the first one's axes to its own.
    members: Vec<(u32, Mat3)>,
    /// The projection onto the directions in which the first may move.
    freedom: Mat3,
}

#[derive(Debug)]
pub struct Constraints(Vec<Orbit>);

impl Orbit {
    /// Allows only the moves that this map leaves as they are.
    fn require(&mut self, map: Mat3) {
        let Mat3 { x, y, z } = (map + Mat3::IDENTITY.scaled(-1.0)).transpose();
        // The longest first, since rounding leaves the others less true.
        let mut forbidden = [x, y, z];
        forbidden.sort_by(|a, b| b.length().total_cmp(&a.length()));
        for direction in forbidden {
            let new = self.freedom * direction;
            if new.length() > MIN_INDEPENDENCE {
                self.freedom = self.freedom + new.unit().outer(-new.unit());
            }
        }
    }
}

impl Constraints {
    /// For all `nodes` of the boundary. Those that are `held` are in order.
    pub fn new<'a>(
        mesh: &Mesh,
        nodes: &[u32],
        held: &[u32],
        mirrors: &[Mirror],
        pairs: impl Iterator<Item = &'a PeriodicPair>,
    ) -> Self {
        // A node on a symmetry plane is its own image.
        let mut images = HashMap::<u32, Vec<(u32, Mat3)>>::new();
        for mirror in mirrors {
            for node in mesh.nodes_of(mirror.faces.iter().copied()) {
                images.entry(node).or_default().push((node, mirror.reflection.rotation));
            }
        }
        for pair in pairs {
            let rotation = pair.motion.transform().rotation;
            for [from, to] in mesh.matched_nodes(pair) {
                images.entry(from).or_default().push((to, rotation));
                images.entry(to).or_default().push((from, rotation.transpose()));
            }
        }

        let (mut orbits, mut is_placed) = (Vec::new(), vec![false; mesh.nodes.len()]);
        let depth = if mesh.dimension == 2 { 0.0 } else { 1.0 };
        let freedom = Mat3 { z: Vec3::new(0.0, 0.0, depth), ..Mat3::IDENTITY };
        for &first in nodes {
            if is_placed[first as usize] {
                continue;
            }
            let (mut orbit, mut visited) = (Orbit { members: vec![(first, Mat3::IDENTITY)], freedom }, 0);
            while let Some(&(node, axes)) = orbit.members.get(visited) {
                (is_placed[node as usize], visited) = (true, visited + 1);
                if held.binary_search(&node).is_ok() {
                    orbit.freedom = Mat3::ZERO;
                }
                for &(image, rotation) in images.get(&node).into_iter().flatten() {
                    match orbit.members.iter().find(|(member, _)| *member == image) {
                        Some(&(_, known)) => orbit.require(known.transpose() * rotation * axes),
                        None => orbit.members.push((image, rotation * axes)),
                    }
                }
            }
            orbits.push(orbit);
        }
        Self(orbits)
    }

    /// The orbits that have a node of some kind, and the others.
    pub fn split(self, is_wanted: impl Fn(&u32) -> bool) -> [Self; 2] {
        let (wanted, others) = self.0.into_iter().partition(|it| it.members.iter().any(|(node, _)| is_wanted(node)));
        [Self(wanted), Self(others)]
    }

    pub fn nodes(&self) -> Vec<u32> {
        self.0.iter().flat_map(|orbit| &orbit.members).map(|&(node, _)| node).collect()
    }

    /// Gives its nodes the nearest displacements that are allowed. It is an orthogonal projection, so its own transpose.
    pub fn project(&self, displacements: &mut [Vec3]) {
        for Orbit { members, freedom } in &self.0 {
            let sum: Vec3 = members.iter().map(|&(node, axes)| axes.transpose() * displacements[node as usize]).sum();
            let mean = *freedom * sum / members.len() as f64;
            members.iter().for_each(|&(node, axes)| displacements[node as usize] = axes * mean);
        }
    }
}
