//! Whether two boundaries lie on each other, as the sides of an interface do.

use crate::math::Vec3;
use crate::mesh::{Mesh, Motion};

/// How many of a boundary's faces are tried, at most.
const SAMPLES: usize = 64;
/// The gap that is allowed, in widths of the larger face. Two meshes of one curved surface leave some.
const MAX_GAP: f64 = 0.1;
/// The cosine of the largest angle by which two faces may be off facing each other.
const MIN_FACING: f64 = 0.8;

struct Face {
    centre: Vec3,
    normal: Vec3,
    radius: f64,
}

/// With a `pitch`, a face keeps only its meridional position.
fn face(mesh: &Mesh, face: usize, pitch: Option<Motion>) -> Face {
    let (centre, normal) = (mesh.face_centres[face], mesh.face_normals[face].unit());
    let radius = mesh.corners_of(face..face + 1).map(|at| (at - centre).length()).fold(0.0, f64::max);
    let [centre, normal] = match pitch {
        None => [centre, normal],
        Some(Motion::Translation(shift)) => [centre, normal].map(|it| it - shift.unit() * it.dot(shift.unit())),
        Some(Motion::Rotation { axis, origin, .. }) => {
            let outward = (centre - origin - axis * (centre - origin).dot(axis)).unit();
            [centre - origin, normal].map(|it| Vec3::new(it.dot(axis), it.dot(outward), 0.0))
        }
    };
    Face { centre, normal, radius }
}

/// The fraction of one boundary that lies on the other, for the one of which more does. With a `pitch`, they may be
/// anywhere along that motion from each other, as the passages of two blade rows are.
pub fn fraction(mesh: &Mesh, pair: [usize; 2], pitch: Option<Motion>) -> f64 {
    let faces = |boundary: usize| mesh.boundaries[boundary].faces.clone().map(|it| face(mesh, it, pitch));
    let [first, second]: [Vec<_>; 2] = pair.map(|boundary| faces(boundary).collect());
    let lies_on = |own: &Face, other: &Face| {
        let apart = own.centre - other.centre;
        own.normal.dot(other.normal) < -MIN_FACING
            && apart.length() < 1.1 * other.radius
            && apart.dot(other.normal).abs() < MAX_GAP * 2.0 * own.radius.max(other.radius)
    };
    let covered = |own: &[Face], others: &[Face]| {
        let samples = own.iter().step_by(own.len().div_ceil(SAMPLES));
        let count = samples.len() as f64;
        samples.filter(|own| others.iter().any(|other| lies_on(own, other))).count() as f64 / count
    };
    covered(&first, &second).max(covered(&second, &first))
}
