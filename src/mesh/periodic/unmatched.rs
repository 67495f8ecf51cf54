//! The motion between two periodic boundaries that are one surface, but are meshed differently.

use super::rigid::rotation_between;
use crate::math::{Vec3, bounds};
use crate::mesh::{Axis, Mesh, Motion};

/// The fraction of each boundary that the other must cover.
const MIN_COVERAGE: f64 = 0.995;
/// The gap between the two, in sizes of a face, may be this much in the mean. Curvature alone leaves less.
const MAX_MEAN_GAP: f64 = 0.02;
/// An angle that is within this fraction of a whole wheel's pitch is taken for that.
const PITCH_TOLERANCE: f64 = 2e-3;

impl Mesh {
    /// The `given` motion if it lays the first boundary on the second, or without one, a shift or a turn about x, y or
    /// z that does.
    pub(super) fn covering_motion(&self, sides: [usize; 2], given: Option<Motion>) -> Option<Motion> {
        let [first, second] = sides.map(|side| self.corners_of(self.boundaries[side].faces.clone()));
        let middle = |[low, high]: [Vec3; 2]| (low + high) * 0.5;
        let shift = Motion::Translation(middle(bounds(second.clone())) - middle(bounds(first.clone())));
        let turn = |direction: Vec3| {
            let axis = Axis { direction, origin: Vec3::ZERO };
            let start = self.face_centres[self.boundaries[sides[0]].faces.start];
            let [from, to] = [first.clone(), second.clone()].map(|mut corners| {
                let near = corners.clone().next().unwrap_or_default();
                let angles = (&mut corners).map(|corner| Vec3::from([axis.angle_between(near, corner); 3]));
                axis.angle_between(start, near) + middle(bounds(angles)).x
            });
            let angle = ((to - from).to_degrees() + 540.0).rem_euclid(360.0) - 180.0;
            let whole = 360.0 / (360.0 / angle).round();
            let angle = if (whole / angle - 1.0).abs() < PITCH_TOLERANCE { whole } else { angle };
            rotation_between(direction, angle, Vec3::ZERO, Vec3::ZERO)
        };
        let axes = [[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]].map(Vec3::from);
        let turns = axes.into_iter().take(if self.dimension == 2 { 1 } else { 3 }).map(turn);
        let mut guesses = given.map_or_else(|| [shift].into_iter().chain(turns).collect(), |it| vec![it]).into_iter();
        guesses.find(|&motion| self.covers(sides, motion))
    }

    fn covers(&self, sides: [usize; 2], motion: Motion) -> bool {
        let (back, axis) = (motion.transform().inverse(), motion.axis());
        if !back.apply(Vec3::from([1.0; 3])).length().is_finite() {
            return false;
        }
        let (overlaps, mut gap, mut size) = (self.overlaps(sides, &[back], axis), 0.0, 0.0);
        for it in &overlaps {
            let [near, far] = it.faces.map(|face| self.face_normals[face].length());
            let [low, high] = bounds(self.corners_of(it.faces[0]..it.faces[0] + 1));
            gap += it.fractions[0] * near * (back.apply(it.centres[1]) - it.centres[0]).length();
            size += it.fractions[0] * near * (high - low).length() * (far / near).sqrt().max(1.0);
        }
        gap <= MAX_MEAN_GAP * size && self.coverage(sides, &overlaps).iter().all(|&part| part >= MIN_COVERAGE)
    }
}
