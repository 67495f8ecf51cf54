//! Cuts boundaries into bands from hub to casing, for averages over the pitch.
//!
//! A *strip* is one boundary's part of a band, and a *piece* is one face's part of a strip. On structured faces the bands
//! follow the mesh's own lines, so that each layer of a boundary layer stays apart. Any other faces are cut.

use std::f64::consts::TAU;

use super::polygon::{clipped, measured};
use crate::math::{Mat3, Vec3, bounds};
use crate::mesh::{Axis, Mesh};

/// A piece that is less than this fraction of both its face's height and its band's is the rounding of the nodes.
const SLIVER: f64 = 1e-3;
/// Bands that together are no higher than this many of their faces are one layer.
const MAX_LAYERS: f64 = 1.25;

/// How a blade row repeats.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pitch {
    /// By this positive angle, in radians.
    Around(Axis, f64),
    /// By this shift, in a linear cascade.
    Along(Vec3),
}

impl Pitch {
    /// The unit vector from one blade towards the next.
    pub fn tangent(self, point: Vec3) -> Vec3 {
        match self {
            Self::Around(axis, _) => axis.basis(point)[1],
            Self::Along(shift) => shift.unit(),
        }
    }

    /// A strip's axes at a face, as columns: its outward normal, the tangent, and the direction of the span.
    pub fn basis(self, centre: Vec3, normal: Vec3) -> Mat3 {
        let tangent = self.tangent(centre);
        let outward = (normal - tangent * normal.dot(tangent)).unit();
        Mat3 { x: outward, y: tangent, z: outward.cross(tangent) }
    }

    /// What a point has in common with all others of its strip.
    pub fn meridional(self, point: Vec3) -> Vec3 {
        match self {
            Self::Around(axis, _) => axis.meridional(point),
            Self::Along(shift) => point - shift * (shift.dot(point) / shift.dot(shift)),
        }
    }

    /// From one point to another, in radians of which a pitch has 2π.
    pub fn phase(self, from: Vec3, to: Vec3) -> f64 {
        TAU * match self {
            Self::Around(axis, angle) => axis.angle_between(from, to) / angle,
            Self::Along(shift) => shift.dot(to - from) / shift.dot(shift),
        }
    }

    /// In metres, at a point.
    pub fn length(self, point: Vec3) -> f64 {
        match self {
            Self::Around(axis, angle) => axis.radius(point) * angle,
            Self::Along(shift) => shift.length(),
        }
    }

    /// How many pitches make a wheel, or a metre of a cascade.
    pub fn count(self) -> f64 {
        match self {
            Self::Around(_, angle) => TAU / angle,
            Self::Along(shift) => 1.0 / shift.length(),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Piece {
    pub face: usize,
    /// Of the face's area.
    pub fraction: f64,
    /// Its middle and its extent along the pitch, as a [phase](Pitch::phase).
    pub phase: f64,
    pub width: f64,
}

/// A face, with each corner's span in x, its phase in y, and the pitch's length there in z.
pub struct Unrolled {
    face: usize,
    corners: Vec<Vec3>,
    spans: [f64; 2],
}

/// The spans between bands, from 0 to 1. A band ends with the first face whose middle lies beyond its start.
pub fn band_edges<'a>(faces: impl Iterator<Item = &'a Unrolled>) -> Vec<f64> {
    let mut spans: Vec<_> = faces.map(|face| face.spans).collect();
    spans.sort_by(|a, b| a[1].total_cmp(&b[1]));
    let mut edges = vec![0.0];
    for [low, high] in spans {
        edges.extend((0.5 * (low + high) > edges[edges.len() - 1]).then_some(high));
    }
    edges.pop();
    edges.push(1.0);
    edges
}

/// The `edges`, less those inside a layer. A plane that clips the corners of cells leaves such edges.
pub fn whole_layers(edges: &[f64], faces: &[Unrolled]) -> Vec<f64> {
    // For each band: its area, and that times the height of its faces.
    let mut sums = vec![[0.0; 2]; edges.len() - 1];
    for face in faces {
        let area = measured(&face.corners).map_or(0.0, |(area, _)| area);
        for (band, piece) in face.pieces(edges) {
            sums[band][0] += area * piece.fraction;
            sums[band][1] += area * piece.fraction * (face.spans[1] - face.spans[0]);
        }
    }
    let mut kept = vec![0.0];
    for (band, pair) in sums.windows(2).enumerate() {
        let layer = (pair[0][1] / pair[0][0]).min(pair[1][1] / pair[1][0]);
        let fits = edges[band + 2] - kept[kept.len() - 1] <= MAX_LAYERS * layer;
        kept.extend((!fits).then_some(edges[band + 1]));
    }
    kept.push(1.0);
    kept
}

impl Mesh {
    /// For each band, the strip of each of the boundaries.
    pub(crate) fn strips(&self, sides: &[(usize, Pitch)]) -> Vec<Vec<Vec<Piece>>> {
        let (first, pitch) = sides[0];
        let points = self.corners_of(self.boundaries[first].faces.clone()).map(|corner| pitch.meridional(corner));
        let farthest = |from: Vec3| points.clone().max_by(|a, b| (*a - from).length().total_cmp(&(*b - from).length()));
        let end = points.clone().next().and_then(farthest).unwrap_or_default();
        let chord = farthest(end).unwrap_or_default() - end;
        let unrolled: Vec<_> = sides.iter().map(|&(side, pitch)| self.unrolled(side, pitch, chord)).collect();

        let edges = band_edges(unrolled.iter().flatten());
        let mut bands = vec![vec![Vec::new(); sides.len()]; edges.len() - 1];
        for (side, faces) in unrolled.iter().enumerate() {
            faces.iter().flat_map(|face| face.pieces(&edges)).for_each(|(band, piece)| bands[band][side].push(piece));
        }
        bands.retain(|strips| strips.iter().any(|strip| !strip.is_empty()));
        bands
    }

    /// The span runs from 0 to 1 along `chord`. An edge of a 2D mesh has all of it.
    fn unrolled(&self, side: usize, pitch: Pitch, chord: Vec3) -> Vec<Unrolled> {
        let faces = self.boundaries[side].faces.clone();
        let along = |corner: Vec3| pitch.meridional(corner).dot(chord);
        let [low, high] = bounds(self.corners_of(faces.clone()).map(|it| Vec3::from([along(it); 3]))).map(|it| it.x);
        let unrolled = |face: usize| {
            let centre = self.face_centres[face];
            let middle = pitch.phase(self.face_centres[faces.start], centre);
            let place = |corner: Vec3| {
                Vec3::new(
                    (along(corner) - low) / (high - low),
                    middle + pitch.phase(centre, corner),
                    pitch.length(corner),
                )
            };
            let mut corners: Vec<_> = self.corners_of(face..face + 1).map(place).collect();
            if let [from, to] = corners[..] {
                corners = [(from, 0.0), (to, 0.0), (to, 1.0), (from, 1.0)].map(|(end, x)| Vec3 { x, ..end }).into();
            }
            Unrolled::new(face, corners)
        };
        faces.clone().map(unrolled).collect()
    }
}

impl Unrolled {
    pub fn new(face: usize, corners: Vec<Vec3>) -> Self {
        Self { face, spans: bounds(corners.iter().copied()).map(|it| it.x), corners }
    }

    /// Each with its band. Together they are the whole face.
    pub fn pieces(&self, edges: &[f64]) -> Vec<(usize, Piece)> {
        let ([low, high], face) = (self.spans, self.face);
        let first = edges.partition_point(|&edge| edge <= low).clamp(1, edges.len() - 1) - 1;
        let piece = |band: usize| {
            let (start, end) = (edges[band], edges[band + 1]);
            let height = end.min(high) - start.max(low);
            let (area, centre) = measured(&clipped(&clipped(&self.corners, |at| at.x - start), |at| end - at.x))?;
            let piece = Piece { face, fraction: area * centre.z, phase: centre.y, width: area / height };
            (height > SLIVER * (high - low).min(end - start)).then_some((band, piece))
        };
        let mut pieces: Vec<_> =
            (first..edges.len() - 1).take_while(|&band| edges[band] < high).filter_map(piece).collect();
        if pieces.is_empty() {
            return vec![(first, Piece { face, fraction: 1.0, phase: self.corners[0].y, width: 0.0 })];
        }
        let whole: f64 = pieces.iter().map(|(_, piece)| piece.fraction).sum();
        pieces.iter_mut().for_each(|(_, piece)| piece.fraction /= whole);
        pieces
    }
}
