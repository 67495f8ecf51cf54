//! Where a level surface cuts a mesh: the curves on some boundary faces in 3D, and the polygons in cells.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::Mesh;
use crate::math::Vec3;

/// The part of a cut that crosses one face.
#[derive(Debug, Clone, Copy)]
pub struct Segment {
    pub face: usize,
    pub ends: [Vec3; 2],
}

impl Segment {
    pub fn middle(&self) -> Vec3 {
        (self.ends[0] + self.ends[1]) * 0.5
    }
}

/// Some faces, with a height at each corner.
pub struct Slicer<'a> {
    mesh: &'a Mesh,
    faces: Vec<(usize, Vec<f64>)>,
    range: [f64; 2],
}

impl<'a> Slicer<'a> {
    pub fn new(mesh: &'a Mesh, faces: Vec<usize>, height: impl Fn(Vec3) -> f64) -> Self {
        let with_heights = |face: usize| (face, mesh.corners_of(face..face + 1).map(&height).collect::<Vec<_>>());
        let mut faces: Vec<_> = faces.into_iter().map(with_heights).collect();
        faces.retain(|(_, heights)| heights.iter().all(|height| height.is_finite()));
        let heights = faces.iter().flat_map(|(_, heights)| heights);
        let range = heights.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], &it| [low.min(it), high.max(it)]);
        Self { mesh, faces, range }
    }

    /// The least and the greatest height.
    pub fn range(&self) -> [f64; 2] {
        self.range
    }

    /// Each curve's segments, end to end. At an end of the range, it is the cut just inside, since rounding leaves the
    /// nodes of a root or a flat tip on both sides.
    pub fn cut(&self, level: f64) -> Vec<Vec<Segment>> {
        let (margin, [low, high]) = (1e-7 * (self.range[1] - self.range[0]), self.range);
        if !(low - margin..=high + margin).contains(&level) {
            return Vec::new();
        }
        let level = level.max(low + margin).min(high - margin);
        let (mut segments, mut edges) = (Vec::new(), Vec::new());
        for (face, heights) in &self.faces {
            let (nodes, next) = (&self.mesh.face_nodes[*face], |corner: usize| (corner + 1) % heights.len());
            let crossings = |is_rising: bool| {
                let crosses =
                    move |&at: &usize| [at, next(at)].map(|it| heights[it] >= level) == [!is_rising, is_rising];
                (0..heights.len()).filter(crosses)
            };
            for corners in crossings(true).zip(crossings(false)).map(<[usize; 2]>::from) {
                let place = |corner: usize| {
                    let [from, to] = [corner, next(corner)].map(|it| self.mesh.nodes[nodes[it] as usize]);
                    from + (to - from) * ((level - heights[corner]) / (heights[next(corner)] - heights[corner]))
                };
                segments.push(Segment { face: *face, ends: corners.map(place) });
                edges.push(corners.map(|at| [nodes[at].min(nodes[next(at)]), nodes[at].max(nodes[next(at)])]));
            }
        }
        chains(&edges).into_iter().map(|chain| chain.into_iter().map(|index| segments[index]).collect()).collect()
    }
}

/// Where a level surface crosses an edge.
#[derive(Debug, Clone, Copy)]
pub struct Crossing {
    /// The one below the surface comes first.
    nodes: [u32; 2],
    fraction: f64,
}

impl Crossing {
    /// The value there of what is linear along the edge.
    pub fn blend(&self, at_node: impl Fn(usize) -> Vec3) -> Vec3 {
        let [from, to] = self.nodes.map(|node| at_node(node as usize));
        from + (to - from) * self.fraction
    }
}

impl Mesh {
    /// The polygons in a cell, or in 2D the segments, where a height that the nodes have is zero. A cell that only
    /// touches that level gives the face with which it does.
    pub(crate) fn cut_cell(&self, cell: usize, height: impl Fn(usize) -> f64) -> Vec<Vec<Crossing>> {
        let height = |node: u32| height(node as usize);
        let reaches_below = self.cell_nodes[cell].iter().any(|&node| height(node) < 0.0);
        let is_below = |node: u32| if reaches_below { height(node) < 0.0 } else { height(node) <= 0.0 };
        let crossing =
            |nodes @ [low, high]: [u32; 2]| Crossing { nodes, fraction: height(low) / (height(low) - height(high)) };
        // The edges of a loop of nodes that rise through the level, or that fall, each from its lower node.
        let crossed = |nodes: &[u32], rises: bool| -> Vec<[u32; 2]> {
            let edges = nodes.iter().zip(nodes.iter().cycle().skip(1));
            let edges = edges.map(|(&from, &to)| if rises { [from, to] } else { [to, from] });
            edges.filter(|&[low, high]| is_below(low) && !is_below(high)).collect()
        };
        if self.dimension == 2 {
            let [rising, falling] = [true, false].map(|rises| crossed(&self.cell_nodes[cell], rises));
            return rising.into_iter().zip(falling).map(|(from, to)| vec![crossing(from), crossing(to)]).collect();
        }
        let mut links = Vec::new();
        for face in self.cell_faces[cell].iter().map(|&face| face as usize) {
            let is_outward = self.face_cells[face][0] as usize == cell;
            let [from, to] = [is_outward, !is_outward].map(|rises| crossed(&self.face_nodes[face], rises));
            links.extend(from.into_iter().zip(to).map(<[_; 2]>::from));
        }
        chains(&links)
            .into_iter()
            .map(|chain| chain.into_iter().map(|link| crossing(links[link][0])).collect())
            .collect()
    }
}

/// Orders links, each of which leads from one key to another, into runs that follow each other.
pub fn chains<Key: Copy + Eq + Hash>(links: &[[Key; 2]]) -> Vec<Vec<usize>> {
    let by_start: HashMap<_, _> = links.iter().enumerate().map(|(index, link)| (link[0], index)).collect();
    let ends: HashSet<_> = links.iter().map(|link| link[1]).collect();
    let mut is_taken = vec![false; links.len()];
    // Open chains go first, and what they leave are loops.
    let firsts = (0..links.len()).filter(|&index| !ends.contains(&links[index][0])).chain(0..links.len());
    let follow = |first: usize| {
        let run = std::iter::successors(Some(first), |&index| by_start.get(&links[index][1]).copied());
        run.take_while(|&index| !std::mem::replace(&mut is_taken[index], true)).collect::<Vec<_>>()
    };
    firsts.map(follow).filter(|chain| !chain.is_empty()).collect()
}
