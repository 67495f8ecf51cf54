//! Inverse-distance weighting from some nodes to others. A source weighs its area over the cube of its distance.
//!
//! Distant sources count as clusters, after Barnes and Hut, Nature 324 (1986). A cluster gives way to its two halves
//! gradually, since a jump between the two sides of a thin cell would fold it.

use rayon::prelude::*;

use crate::math::{Vec3, bounds};
use crate::physics::elementary::smoothstep;

/// A cluster opens between these ratios of its radius to its distance.
const OPENING: [f64; 2] = [0.35, 0.7];
/// The transpose sums in this many parts, whatever the number of threads.
const PARTS: usize = 32;

#[derive(Debug)]
struct Cluster {
    centre: Vec3,
    radius: f64,
    area: f64,
    content: Content,
}

#[derive(Debug, Clone, Copy)]
enum Content {
    Source(u32),
    Halves([u32; 2]),
}

#[derive(Debug)]
pub struct Interpolation {
    /// Each follows its halves.
    clusters: Vec<Cluster>,
    /// Each node, and where it is.
    targets: Vec<(u32, Vec3)>,
}

/// Adds the cluster of some sources, and gives its place.
fn add_cluster(clusters: &mut Vec<Cluster>, nodes: &[Vec3], areas: &[f64], sources: &mut [u32]) -> u32 {
    let at = |node: u32| nodes[node as usize];
    let cluster = if let [source] = *sources {
        Cluster { centre: at(source), radius: 0.0, area: areas[source as usize], content: Content::Source(source) }
    } else {
        let area: f64 = sources.iter().map(|&it| areas[it as usize]).sum();
        let centre = sources.iter().map(|&it| at(it) * areas[it as usize]).sum::<Vec3>() / area;
        let radius = sources.iter().map(|&it| (at(it) - centre).length()).fold(0.0, f64::max);
        let [low, high] = bounds(sources.iter().map(|&it| at(it)));
        let (size, middle) = ((high - low).to_array(), sources.len() / 2);
        let axis = (0..3).fold(0, |longest, axis| if size[axis] > size[longest] { axis } else { longest });
        sources.select_nth_unstable_by(middle, |&a, &b| {
            at(a).to_array()[axis].total_cmp(&at(b).to_array()[axis]).then(a.cmp(&b))
        });
        let halves = <[_; 2]>::from(sources.split_at_mut(middle)).map(|half| add_cluster(clusters, nodes, areas, half));
        Cluster { centre, radius, area, content: Content::Halves(halves) }
    };
    clusters.push(cluster);
    clusters.len() as u32 - 1
}

impl Interpolation {
    /// `areas` has each node's part of the boundary. With no sources, the targets stay where they are.
    pub fn new(nodes: &[Vec3], areas: &[f64], sources: &[u32], targets: Vec<u32>) -> Self {
        let mut clusters = Vec::new();
        if !sources.is_empty() {
            add_cluster(&mut clusters, nodes, areas, &mut sources.to_vec());
        }
        Self { clusters, targets: targets.into_iter().map(|node| (node, nodes[node as usize])).collect() }
    }

    /// Sets `weights` to the clusters that count at a point, with weights that add up to 1.
    fn weights_at(&self, point: Vec3, weights: &mut Vec<(usize, f64)>) {
        weights.clear();
        self.clusters.len().checked_sub(1).into_iter().for_each(|root| self.visit(root, point, 1.0, weights));
        let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
        weights.iter_mut().for_each(|(_, weight)| *weight /= total);
    }

    fn visit(&self, place: usize, point: Vec3, fraction: f64, weights: &mut Vec<(usize, f64)>) {
        let Cluster { centre, radius, area, content } = self.clusters[place];
        let per_distance = 1.0 / (point - centre).length().max(1e-50);
        let opened = smoothstep(OPENING[0], OPENING[1], radius * per_distance);
        weights.extend((opened < 1.0).then_some((place, fraction * (1.0 - opened) * area * per_distance.powi(3))));
        if let (Content::Halves(halves), true) = (content, opened > 0.0) {
            halves.into_iter().for_each(|half| self.visit(half as usize, point, fraction * opened, weights));
        }
    }

    /// A half's weight in the mean over its cluster.
    fn share(&self, half: u32, whole: usize) -> f64 {
        self.clusters[half as usize].area / self.clusters[whole].area
    }

    /// Sets the values of the targets from those of the sources.
    pub fn apply(&self, values: &mut [Vec3]) {
        let mut means: Vec<Vec3> = Vec::with_capacity(self.clusters.len());
        for (place, cluster) in self.clusters.iter().enumerate() {
            means.push(match cluster.content {
                Content::Source(node) => values[node as usize],
                Content::Halves(halves) => {
                    halves.into_iter().map(|it| means[it as usize] * self.share(it, place)).sum()
                }
            });
        }
        let found = self.targets.par_iter().map_init(Vec::new, |weights, &(_, point)| {
            self.weights_at(point, weights);
            weights.iter().map(|&(place, weight)| means[place] * weight).sum()
        });
        let found: Vec<Vec3> = found.collect();
        self.targets.iter().zip(found).for_each(|(&(node, _), value)| values[node as usize] = value);
    }

    /// Adds what the targets have to the sources.
    pub fn transposed(&self, values: &mut [Vec3]) {
        let of_part = |targets: &[(u32, Vec3)]| {
            let (mut sums, mut weights) = (vec![Vec3::ZERO; self.clusters.len()], Vec::new());
            for &(node, point) in targets {
                self.weights_at(point, &mut weights);
                weights.iter().for_each(|&(place, weight)| sums[place] += values[node as usize] * weight);
            }
            sums
        };
        let parts: Vec<_> = self.targets.par_chunks(self.targets.len().div_ceil(PARTS).max(1)).map(of_part).collect();
        let mut sums: Vec<Vec3> =
            (0..self.clusters.len()).map(|place| parts.iter().map(|it| it[place]).sum()).collect();
        for (place, cluster) in self.clusters.iter().enumerate().rev() {
            let sum = sums[place];
            match cluster.content {
                Content::Source(node) => values[node as usize] += sum,
                Content::Halves(halves) => {
                    halves.into_iter().for_each(|it| sums[it as usize] += sum * self.share(it, place))
                }
            }
        }
    }
}
