//! The triangles that walls are cut into, and the way from one to a point.

use crate::math::{Number, Vec3};
use crate::mesh::Mesh;

/// A face, and the corner at which the triangle starts.
pub type FacetPlace = [u32; 2];

/// A triangle. A segment repeats its end.
pub struct Facet {
    pub corners: [Vec3; 3],
    pub place: FacetPlace,
    pub face_centre: Vec3,
}

impl Mesh {
    pub(super) fn facets(&self, faces: &[usize]) -> Vec<Facet> {
        let of_face = |&face: &usize| {
            let corners = self.face_nodes[face].len() as u32;
            (0..if corners < 4 { 1 } else { corners }).map(move |corner| [face as u32, corner])
        };
        let facet = |place: FacetPlace| Facet {
            corners: self.facet_corners(place),
            place,
            face_centre: self.face_centres[place[0] as usize],
        };
        faces.iter().flat_map(of_face).map(facet).collect()
    }

    pub(super) fn facet_corners<R: Number>(&self, [face, corner]: FacetPlace) -> [Vec3<R>; 3] {
        match self.face_nodes[face as usize] {
            [a, b] => [a, b, b].map(|node| self.node(node)),
            [a, b, c] => [a, b, c].map(|node| self.node(node)),
            ref nodes => {
                let mean = nodes.iter().map(|&node| self.node(node)).sum::<Vec3<R>>() / R::of(nodes.len() as f64);
                [self.node(nodes[corner as usize]), self.node(nodes[(corner as usize + 1) % nodes.len()]), mean]
            }
        }
    }

    /// The direction from a facet to a point. Over a warped face it is the face's mean normal, and not the facet's own.
    pub(super) fn normal_towards<R: Number>(
        &self,
        [face, _]: FacetPlace,
        corners: [Vec3<R>; 3],
        point: Vec3<R>,
    ) -> Vec3<R> {
        let (direction, mean) = (offset_to(corners, point).unit(), -self.face_normal::<R>(face as usize).unit());
        let [a, b, c] = corners;
        let tilt = (b - a).cross(c - a).unit().cross(mean).length();
        if direction.dot(mean) > R::ZERO && direction.cross(mean).length() <= R::TWO * tilt { mean } else { direction }
    }
}

impl Facet {
    #[inline]
    pub fn distance_squared(&self, point: Vec3) -> f64 {
        let offset = offset_to(self.corners, point);
        offset.dot(offset)
    }
}

/// The vector to `point` from the nearest point of a facet.
#[inline]
pub fn offset_to<R: Number>([a, b, c]: [Vec3<R>; 3], point: Vec3<R>) -> Vec3<R> {
    let normal = (b - a).cross(c - a);
    let area_squared = normal.dot(normal);
    let mut nearest = Vec3::new(R::of(f64::INFINITY), R::ZERO, R::ZERO);
    for (from, to) in [(a, b), (b, c), (c, a)] {
        let (edge, way) = (to - from, point - from);
        // Only an edge that the point lies beyond can be nearest. A segment has no inside.
        if edge.cross(way).dot(normal) <= R::ZERO && edge != Vec3::ZERO {
            let gap = way - edge * (way.dot(edge) / edge.dot(edge)).max(R::ZERO).min(R::ONE);
            nearest = if gap.dot(gap) < nearest.dot(nearest) { gap } else { nearest };
        }
    }
    if nearest.x.value().is_finite() || area_squared == R::ZERO {
        nearest
    } else {
        normal * (normal.dot(point - a) / area_squared)
    }
}
