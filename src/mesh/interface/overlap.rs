//! Finds the parts that the faces of two boundaries have in common, by projecting one face onto the other.
//!
//! About a machine's axis this is done in cylindrical coordinates. Two meshes facet a hub differently, by more than
//! their first cells are thick, so in Cartesian ones a face would meet those of quite another layer.

use rayon::prelude::*;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::polygon::{clipped, doubled_area, fan, measured};
use crate::math::{Vec3, bounds};
use crate::mesh::{Axis, Mesh, Transform};

/// Two faces may be this far apart, as a fraction of the sum of their sizes. An octagon has this gap to its circle.
const MAX_GAP: f64 = 0.1;
/// The cosine between the normals of two faces that meet is below this.
const FACING: f64 = -0.3;
/// A face that is larger than this fraction of its radius is too near the axis for cylindrical coordinates.
const MAX_SIZE_OVER_RADIUS: f64 = 0.6;
/// A smaller fraction of both faces is the rounding of nodes that were meant to match.
const MIN_FRACTION: f64 = 1e-7;

/// What a face of one boundary has in common with an image of a face of the other.
#[derive(Debug, Clone, Copy)]
pub struct Overlap {
    pub faces: [usize; 2],
    pub image: usize,
    /// Of each face's area.
    pub fractions: [f64; 2],
    /// Its centroid on each face, where the mesh has that face.
    pub centres: [Vec3; 2],
}

/// The coordinates about one face in which overlaps are found: x and y lie in it, and z is along its normal.
struct Chart {
    centre: Vec3,
    axis: Option<Axis>,
    basis: [Vec3; 3],
}

impl Chart {
    fn new(corners: &[Vec3], centre: Vec3, axis: Option<Axis>, up: Vec3) -> Self {
        let axis = axis.filter(|axis| size(corners) < MAX_SIZE_OVER_RADIUS * axis.radius(centre));
        let unrolled = Self { centre, axis, basis: [Vec3::ZERO; 3] };
        let flat: Vec<_> = corners.iter().map(|&corner| unrolled.unrolled(corner)).collect();
        let (along, normal) = ((flat[1] - flat[0]).unit(), normal_of(&flat, up).unit());
        let across = normal.cross(along).unit();
        Self { basis: [across.cross(normal), across, normal], ..unrolled }
    }

    fn unrolled(&self, point: Vec3) -> Vec3 {
        let Some(axis) = self.axis else { return point - self.centre };
        let ([radial, tangential, axial], radius) = (axis.basis(self.centre), axis.radius(self.centre));
        radial * (axis.radius(point) - radius)
            + tangential * (radius * axis.angle_between(self.centre, point))
            + axial * axial.dot(point - self.centre)
    }

    fn place(&self, point: Vec3) -> Vec3 {
        let unrolled = self.unrolled(point);
        self.basis.map(|direction| direction.dot(unrolled)).into()
    }
}

fn size(corners: &[Vec3]) -> f64 {
    let [low, high] = bounds(corners.iter().copied());
    (high - low).length()
}

/// An edge of a 2D mesh has its normal across `up`.
fn normal_of(corners: &[Vec3], up: Vec3) -> Vec3 {
    match *corners {
        [from, to] => (to - from).cross(up),
        _ => fan(corners).map(|[a, b, c]| (b - a).cross(c - a)).sum(),
    }
}

/// The box about a face in which any that meets it reaches.
fn reach(corners: &[Vec3]) -> [[f64; 3]; 2] {
    let ([low, high], margin) = (bounds(corners.iter().copied()), Vec3::from([MAX_GAP * size(corners); 3]));
    [(low - margin).to_array(), (high + margin).to_array()]
}

/// A face's corners in the mesh, and in the chart of the first face.
struct Charted<'a> {
    corners: &'a [Vec3],
    flat: &'a [Vec3],
}

/// For each of two faces: the fraction of it that they share, and that times the centroid, in the mesh and in the chart.
type Moments = [(f64, Vec3, Vec3); 2];

fn of_edges(faces: [&Charted; 2]) -> Moments {
    let [low, high] = [f64::min, f64::max].map(|pick| faces.map(|face| pick(face.flat[0].x, face.flat[1].x)));
    let (start, end) = (low[0].max(low[1]), high[0].min(high[1]));
    faces.map(|Charted { corners, flat }| {
        let length = flat[1].x - flat[0].x;
        let (fraction, along) = ((end - start).max(0.0) / length.abs(), (0.5 * (start + end) - flat[0].x) / length);
        let [in_mesh, in_chart] = [corners, flat].map(|ends| (ends[0] + (ends[1] - ends[0]) * along) * fraction);
        (fraction, in_mesh, in_chart)
    })
}

/// Triangle by triangle. Those of a concave face may count negatively.
fn of_polygons(faces: [&Charted; 2]) -> Moments {
    let mut moments = Moments::default();
    let normals = faces.map(|face| normal_of(face.corners, Vec3::ZERO));
    let triangles = |side: usize| {
        let part = move |corners: &[Vec3; 3]| normal_of(corners, Vec3::ZERO).dot(normals[side]);
        let pairs = fan(faces[side].corners).zip(fan(faces[side].flat));
        pairs.map(move |(corners, flat)| (corners, flat, part(&corners) / normals[side].dot(normals[side])))
    };
    for pair in triangles(0).flat_map(|first| triangles(1).map(move |second| [first, second])) {
        let ([a, b, c], sense) = (pair[0].1, doubled_area(pair[0].1).signum());
        let within =
            |polygon: Vec<Vec3>, [from, to]: [Vec3; 2]| clipped(&polygon, |at| sense * doubled_area([from, to, at]));
        let Some((area, at)) = measured(&[[a, b], [b, c], [c, a]].into_iter().fold(pair[1].1.to_vec(), within)) else {
            continue;
        };
        for (side, (fraction, in_mesh, in_chart)) in moments.iter_mut().enumerate() {
            let (corners, flat @ [a, b, c], part) = pair[side];
            let whole = doubled_area(flat);
            let weights = [[at, b, c], [a, at, c], [a, b, at]].map(|it| doubled_area(it) / whole);
            let point = |of: [Vec3; 3]| of[0] + (of[1] - of[0]) * weights[1] + (of[2] - of[0]) * weights[2];
            let weight = 2.0 * area / whole.abs() * part * pair[1 - side].2.signum();
            *fraction += weight;
            *in_mesh += point(corners) * weight;
            *in_chart += point(flat) * weight;
        }
    }
    moments
}

impl Mesh {
    /// Between two boundaries. Each of the `images` carries the second to where it may meet the first.
    pub(crate) fn overlaps(&self, sides: [usize; 2], images: &[Transform], axis: Option<Axis>) -> Vec<Overlap> {
        let [first, second] = sides.map(|side| self.boundaries[side].faces.clone());
        let corners_of = |face: usize| self.corners_of(face..face + 1).collect::<Vec<_>>();
        let boxed = |face: usize| {
            let [low, high] = reach(&corners_of(face));
            GeomWithData::new(Rectangle::from_corners(low, high), face)
        };
        let tree = RTree::bulk_load(second.map(boxed).collect());
        // A 2D mesh can be unrolled only about its own normal.
        let up = Vec3::new(0.0, 0.0, 1.0);
        let axis = axis.filter(|axis| self.dimension == 3 || axis.direction.cross(up) == Vec3::ZERO);
        let of_face = |face: usize| {
            let (corners, mut found) = (corners_of(face), Vec::new());
            let chart = Chart::new(&corners, self.face_centres[face], axis, up);
            let flat: Vec<_> = corners.iter().map(|&corner| chart.place(corner)).collect();
            let [low, high] = bounds(flat.iter().copied());
            for (image, transform) in images.iter().enumerate() {
                let back = transform.inverse();
                let [from, to] = reach(&corners.iter().map(|&corner| back.apply(corner)).collect::<Vec<_>>());
                for other in tree.locate_in_envelope_intersecting(&AABB::from_corners(from, to)).map(|it| it.data) {
                    let normals = [self.face_normals[face], transform.rotation * self.face_normals[other]];
                    if normals[0].unit().dot(normals[1].unit()) > FACING {
                        continue;
                    }
                    let others = corners_of(other);
                    let laid: Vec<_> = others.iter().map(|&corner| chart.place(transform.apply(corner))).collect();
                    let [least, most] = bounds(laid.iter().copied());
                    if least.x >= high.x
                        || most.x <= low.x
                        || (self.dimension == 3 && (least.y >= high.y || most.y <= low.y))
                    {
                        continue;
                    }
                    let faces =
                        [&Charted { corners: &corners, flat: &flat }, &Charted { corners: &others, flat: &laid }];
                    let moments = if self.dimension == 2 { of_edges(faces) } else { of_polygons(faces) };
                    let (fractions, heights) = (moments.map(|it| it.0), moments.map(|it| it.2.z / it.0));
                    let is_near = (heights[0] - heights[1]).abs() <= MAX_GAP * (size(&corners) + size(&others));
                    if is_near && fractions[0].min(fractions[1]) > 0.0 && fractions[0].max(fractions[1]) > MIN_FRACTION
                    {
                        let centres = moments.map(|(fraction, moment, _)| moment / fraction);
                        found.push(Overlap { faces: [face, other], image, fractions, centres });
                    }
                }
            }
            found
        };
        first.into_par_iter().flat_map_iter(of_face).collect()
    }

    /// The fraction of each of the two boundaries' areas that some overlaps cover.
    pub(crate) fn coverage(&self, sides: [usize; 2], overlaps: &[Overlap]) -> [f64; 2] {
        [0, 1].map(|side| {
            let covered = overlaps.iter().map(|it| it.fractions[side] * self.face_normals[it.faces[side]].length());
            covered.sum::<f64>() / self.area(&self.boundaries[sides[side]])
        })
    }
}
