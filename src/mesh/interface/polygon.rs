//! Polygons in the x-y plane. Their z is carried along, as a value that is linear on each edge.

use crate::math::Vec3;

/// The part where `height`, which is linear, is not negative (Sutherland and Hodgman, Commun. ACM 17, 1974).
pub fn clipped(polygon: &[Vec3], height: impl Fn(Vec3) -> f64) -> Vec<Vec3> {
    let mut kept = Vec::with_capacity(polygon.len() + 1);
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (near, far) = (height(from), height(to));
        kept.extend((near >= 0.0).then_some(from));
        kept.extend(((near < 0.0) != (far < 0.0)).then(|| from + (to - from) * (near / (near - far))));
    }
    kept
}

/// Twice a triangle's area, which is positive if it runs anticlockwise.
pub fn doubled_area([a, b, c]: [Vec3; 3]) -> f64 {
    (b - a).cross(c - a).z
}

/// The triangles that fan out from the first corner.
pub fn fan(polygon: &[Vec3]) -> impl Iterator<Item = [Vec3; 3]> {
    (2..polygon.len()).map(|corner| [polygon[0], polygon[corner - 1], polygon[corner]])
}

/// The area and the centroid, unless it is empty.
pub fn measured(polygon: &[Vec3]) -> Option<(f64, Vec3)> {
    let area: f64 = fan(polygon).map(doubled_area).sum();
    let moment: Vec3 = fan(polygon).map(|it @ [a, b, c]| (b - a + (c - a)) * doubled_area(it)).sum();
    (area != 0.0).then(|| (0.5 * area.abs(), polygon[0] + moment / (3.0 * area)))
}
