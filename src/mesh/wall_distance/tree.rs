//! A tree of oriented boxes around a wall's facets (Gottschalk, Lin and Manocha, SIGGRAPH 1996).
//!
//! Seen from afar, thousands of facets are nearly as near as the nearest. A box along the axes stands off a slanted wall by
//! its own size, and rules out few of them. One that lies along the wall stands off only by the wall's curvature.

use super::facet::Facet;
use crate::math::{Mat3, Vec3, bounds, eigenpairs};

/// A quadrilateral has this many facets.
const MAX_IN_LEAF: usize = 4;
/// Smaller branches are not worth another thread.
const MIN_TO_SHARE: usize = 4096;

pub struct Tree<'a> {
    middle: Vec3,
    /// Takes an offset from the middle to the box's own axes.
    to_axes: Mat3,
    half_widths: Vec3,
    content: Content<'a>,
}

enum Content<'a> {
    Facets(&'a [Facet]),
    Halves(Box<[Tree<'a>; 2]>),
}

impl<'a> Tree<'a> {
    /// There must be at least one facet. It reorders them.
    pub fn new(facets: &'a mut [Facet]) -> Self {
        let corners = || facets.iter().flat_map(|facet| facet.corners);
        let mean = corners().sum::<Vec3>() / (3 * facets.len()) as f64;
        let spread = corners().fold(Mat3::ZERO, |sum, corner| sum + (corner - mean).outer(corner - mean));
        let mut axes = eigenpairs(spread);
        axes.sort_by(|a, b| b.0.total_cmp(&a.0));
        let [x, y, z] = axes.map(|(_, axis)| axis);
        let (from_axes, to_axes) = (Mat3 { x, y, z }, Mat3 { x, y, z }.transpose());
        let [low, high] = bounds(corners().map(|corner| to_axes * (corner - mean)));

        let count = facets.len();
        let content = if count <= MAX_IN_LEAF {
            Content::Facets(facets)
        } else {
            // The facets of a quadrilateral stay together, and so have a box that no other's overlaps.
            let half = (count / 2).next_multiple_of(MAX_IN_LEAF);
            let along = |facet: &Facet| facet.face_centre.dot(x);
            facets.select_nth_unstable_by(half, |a, b| along(a).total_cmp(&along(b)).then(a.place.cmp(&b.place)));
            let (first, second) = facets.split_at_mut(half);
            Content::Halves(Box::new(match count < MIN_TO_SHARE {
                true => [Self::new(first), Self::new(second)],
                false => rayon::join(|| Self::new(first), || Self::new(second)).into(),
            }))
        };
        Self { middle: mean + from_axes * ((low + high) * 0.5), to_axes, half_widths: (high - low) * 0.5, content }
    }

    /// No facet is nearer than this, but for rounding.
    #[inline]
    pub fn gap_squared(&self, point: Vec3) -> f64 {
        let gap = ((self.to_axes * (point - self.middle)).map(f64::abs) - self.half_widths).max(Vec3::ZERO);
        gap.dot(gap)
    }

    /// Lowers `nearest`, a squared distance, to that of any nearer facet, which it gives to `found`.
    pub fn search(&self, point: Vec3, nearest: &mut f64, found: &mut Option<&'a Facet>) {
        match &self.content {
            &Content::Facets(facets) => {
                for facet in facets {
                    let squared = facet.distance_squared(point);
                    if squared < *nearest {
                        (*nearest, *found) = (squared, Some(facet));
                    }
                }
            }
            Content::Halves(halves) => {
                let gaps = [halves[0].gap_squared(point), halves[1].gap_squared(point)];
                // Opening the nearer box first keeps the search short however the cells are ordered.
                let nearer = usize::from(gaps[1] < gaps[0]);
                for half in [nearer, 1 - nearer] {
                    if gaps[half] < *nearest {
                        halves[half].search(point, nearest, found);
                    }
                }
            }
        }
    }
}
