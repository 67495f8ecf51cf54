//! Periodic pairs: matches the faces of two boundaries, and makes the match exact.

mod rigid;
mod seam;
mod search;
#[cfg(test)]
mod tests;
mod unmatched;

use rayon::prelude::*;

use self::rigid::{onto_axis, rotation_between};
use self::seam::{Overlay, Seam, node_pairs};
use self::search::{Fit, Seams};
use super::data::MAX_COORDINATE;
use super::{Mesh, Motion};
use crate::InputError;
use crate::math::Vec3;

/// Two boundaries that are one surface.
#[derive(Debug, Clone, PartialEq)]
pub struct PeriodicPair {
    /// Their places in [`Mesh::boundaries`].
    pub boundaries: [usize; 2],
    /// Carries the first onto the second.
    pub motion: Motion,
    /// For each face of the first in order, the mesh's face that it lands on. It is empty if the faces do not match.
    pub(crate) partners: Vec<u32>,
}

impl Mesh {
    /// Each node of a pair's first boundary, with the node that it lands on.
    pub(crate) fn matched_nodes(&self, pair: &PeriodicPair) -> Vec<[u32; 2]> {
        let (transform, faces) = (pair.motion.transform(), self.boundaries[pair.boundaries[0]].faces.clone());
        let mut matched = Vec::new();
        for (face, &partner) in faces.zip(&pair.partners) {
            for &node in &self.face_nodes[face] {
                let gap =
                    |other: &&u32| (self.nodes[**other as usize] - transform.apply(self.nodes[node as usize])).length();
                let nearest = self.face_nodes[partner as usize].iter().min_by(|a, b| gap(a).total_cmp(&gap(b)));
                matched.extend(nearest.map(|&other| [node, other]));
            }
        }
        matched.sort_unstable();
        matched.dedup();
        matched
    }

    /// Matches boundary `first` with `second`, and moves the second's nodes onto the exact images of the first's.
    ///
    /// With no motion given, it is a translation if one fits, else the smallest rotation with no slide along its axis,
    /// which points so that the angle is positive. A given motion may be rounded: it is refined on the mesh, and keeps
    /// the sense of its axis. Scale the mesh first. If the pair is refused, the mesh is unchanged.
    ///
    /// Boundaries that cover each other without matching stay as they are, and have no partners.
    pub(crate) fn pair(
        &mut self,
        first: usize,
        second: usize,
        given: Option<Motion>,
    ) -> Result<PeriodicPair, InputError> {
        if first == second || first.max(second) >= self.boundaries.len() {
            return Err(InputError::new("a periodic pair needs two different boundaries of the mesh"));
        }
        let given = given.map(|motion| self.usable(motion)).transpose()?;
        let seams = Seams { first: &Seam::new(self, first), second: &Seam::new(self, second) };
        let fit = given.map_or_else(|| seams.find(), |given| seams.find_near(given));
        let Some(fit) = fit else {
            let motion = self.covering_motion([first, second], given).ok_or_else(|| mismatch(&seams, given))?;
            return Ok(PeriodicPair { boundaries: [first, second], motion, partners: Vec::new() });
        };
        let fit = self.agree_with_other_pairs(&seams, fit);
        let motion = self.restate(fit.motion, given, seams.first);
        self.snap(&node_pairs(self, &fit.overlays), motion)?;
        let partners = fit.overlays.iter().map(|overlay| overlay.partner as u32).collect();
        Ok(PeriodicPair { boundaries: [first, second], motion, partners })
    }

    /// A given motion with its axis of length 1, if it makes sense for this mesh.
    fn usable(&self, given: Motion) -> Result<Motion, InputError> {
        let finite = |v: Vec3| v.length() <= MAX_COORDINATE;
        let fault = match given {
            Motion::Translation(shift) if finite(shift) => return Ok(given),
            Motion::Rotation { axis, origin, angle }
                if finite(axis.unit()) && finite(origin) && angle.abs() <= 360.0 =>
            {
                if self.dimension == 3 || (axis.x == 0.0 && axis.y == 0.0) {
                    return Ok(Motion::Rotation { axis: axis.unit(), origin, angle });
                }
                "a 2D mesh can only be periodic about the z axis"
            }
            Motion::Translation(_) => "a periodic translation must be finite",
            Motion::Rotation { .. } => {
                "a periodic rotation needs an axis, a finite origin and an angle within ±360 degrees"
            }
        };
        Err(InputError::new(fault).with_help("correct the motion, or leave it out to have it found from the mesh"))
    }

    /// Where two pairs meet, snapping one keeps the other exact only if their motions commute. Translations always do,
    /// but a translation and a rotation fitted to rounded coordinates must be given the very same direction. So the
    /// direction is taken from any two boundaries that touch this seam and already match exactly.
    fn agree_with_other_pairs(&self, seams: &Seams, fit: Fit) -> Fit {
        let rounding = |seam: &Seam| 64.0 * f64::EPSILON * seam.points().map(Vec3::length).fold(0.0, f64::max);
        if fit.worst_gap() <= rounding(seams.first) {
            return fit;
        }
        let touches = |boundary: usize, seam: &Seam| {
            let faces = self.boundaries[boundary].faces.clone();
            faces != seam.faces
                && faces.flat_map(|face| &self.face_nodes[face]).any(|node| seam.nodes.binary_search(node).is_ok())
        };
        let others: Vec<Seam> = (0..self.boundaries.len())
            .filter(|&boundary| touches(boundary, seams.first) && touches(boundary, seams.second))
            .map(|boundary| Seam::new(self, boundary))
            .collect();
        let mut couples = others.iter().enumerate().flat_map(|(i, a)| others[..i].iter().map(move |b| (a, b)));
        let aligned = couples.find_map(|(first, second)| {
            let other = (first.faces.len() == second.faces.len()).then(|| Seams { first, second }.find())??;
            let motion = match (fit.motion, other.motion) {
                _ if other.worst_gap() > rounding(first).max(rounding(second)) => return None,
                (Motion::Translation(shift), Motion::Rotation { axis, .. }) => {
                    Motion::Translation(axis * axis.dot(shift))
                }
                (Motion::Rotation { axis, angle, .. }, Motion::Translation(shift)) => {
                    let axis = shift.unit() * 1f64.copysign(shift.dot(axis));
                    rotation_between(axis, angle, seams.first.middle, seams.second.middle)
                }
                _ => return None,
            };
            seams.check(motion)
        });
        aligned.unwrap_or(fit)
    }

    /// Of the ways to state one rotation, picks the one nearest to what was given.
    fn restate(&self, motion: Motion, given: Option<Motion>, first: &Seam) -> Motion {
        let Motion::Rotation { axis, origin, angle } = motion else { return motion };
        let (sense, near_origin, near_angle) = match given {
            Some(Motion::Rotation { axis: stated, origin, angle }) => (axis.dot(stated), origin, angle),
            // A rotation by 180° is positive about either sense of the axis: take the one that sweeps through the mesh.
            _ if angle > 180.0 - 1e-4 => {
                let outflow = |face: usize| axis.cross(self.face_centres[face] - origin).dot(self.face_normals[face]);
                (-first.faces.clone().map(outflow).sum::<f64>(), Vec3::ZERO, 180.0)
            }
            _ => (1.0, Vec3::ZERO, angle),
        };
        let (axis, angle) = if sense < 0.0 { (-axis, -angle) } else { (axis, angle) };
        let angle = angle + 360.0 * ((near_angle - angle) / 360.0).round();
        Motion::Rotation { axis, origin: onto_axis(near_origin, axis, origin), angle }
    }

    /// Moves the second node of each pair onto the image of the first.
    fn snap(&mut self, pairs: &[[u32; 2]], motion: Motion) -> Result<(), InputError> {
        let transform = motion.transform();
        let before: Vec<Vec3> = pairs.iter().map(|pair| self.nodes[pair[1] as usize]).collect();
        let mut moved = vec![false; self.nodes.len()];
        for [from, to] in pairs.iter().map(|pair| pair.map(|node| node as usize)) {
            let image = match motion {
                // A node of both sides is its own image, so it belongs on the axis.
                Motion::Rotation { axis, origin, .. } if from == to => onto_axis(self.nodes[from], axis, origin),
                _ => transform.apply(self.nodes[from]),
            };
            moved[to] |= std::mem::replace(&mut self.nodes[to], image) != image;
        }
        self.remeasure(|node| moved[node as usize]);
        let Some(cell) = self.cell_volumes.par_iter().position_first(|&volume| volume <= 0.0) else { return Ok(()) };

        pairs.iter().zip(before).for_each(|(pair, position)| self.nodes[pair[1] as usize] = position);
        self.remeasure(|node| moved[node as usize]);
        let (place, cell) = (self.cell_centres[cell], self.cell_number(cell));
        Err(InputError::new(format!("cell {cell} at {place} is thinner than the gap between the periodic boundaries"))
            .with_help("export the mesh with more digits, or mesh one boundary as a copy of the other"))
    }
}

/// Says where and by how much two seams differ, and what would mend it.
fn mismatch(seams: &Seams, given: Option<Motion>) -> InputError {
    let Seams { first, second } = *seams;
    let motion = given.unwrap_or_else(|| seams.closest());
    let transform = motion.transform();
    let mut overlays = first.lay_on(second, transform);
    let mut message = format!("the periodic boundaries `{}` and `{}` do not match", first.name, second.name);
    if first.faces.len() != second.faces.len() {
        message += &format!(" (they have {} and {} faces)", first.faces.len(), second.faces.len());
        overlays.extend(second.lay_on(first, transform.inverse()));
    }
    let rank = |overlay: &&Overlay| (overlay.gap > overlay.tolerance, overlay.gap.to_bits());
    if let Some(Overlay { face, gap, tolerance, .. }) = overlays.iter().max_by_key(rank) {
        let place = first.mesh.face_centres[*face];
        let motion = describe(motion);
        message +=
            &format!(": with {motion}, the worst gap is {gap:.3e} m at {place}, where {tolerance:.1e} m is allowed");
    }
    let help = if given.is_some_and(|given| seams.find_near(reverse(given)).is_some()) {
        "the reverse motion fits: swap the two names, or change the sign of the angle or translation".to_owned()
    } else if let Some(fit) = given.and_then(|_| seams.find()) {
        format!("{} fits: leave the motion out to have it found from the mesh", describe(fit.motion))
    } else {
        "check the two names. If the faces are not meant to match, give the `translation` or the `rotation`".to_owned()
    };
    InputError::new(message).with_help(help)
}

fn reverse(motion: Motion) -> Motion {
    match motion {
        Motion::Translation(shift) => Motion::Translation(-shift),
        Motion::Rotation { axis, origin, angle } => Motion::Rotation { axis, origin, angle: -angle },
    }
}

fn describe(motion: Motion) -> String {
    // Rounding noise would show as components such as 1.2e-17.
    let tidy = |v: Vec3| v.map(|component| (component * 1e12).round() / 1e12);
    match motion {
        Motion::Translation(shift) => format!("a translation by {}", tidy(shift)),
        Motion::Rotation { axis, origin, angle } => {
            let origin = onto_axis(Vec3::ZERO, axis, origin);
            format!("a rotation by {angle:.4} degrees about the axis {} through {}", tidy(axis), tidy(origin))
        }
    }
}
