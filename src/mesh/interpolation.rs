//! Interpolates from the cells of one mesh to those of another of the same shape, by inverse distances (Shepard, 1968).
//!
//! Two meshes facet a curved wall differently, by far more than their first cells are thick, so the nearest cell in space
//! may lie in quite another layer. Cells are therefore matched by their distance from the wall too.

use std::collections::BTreeMap;

use rstar::RTree;
use rstar::primitives::GeomWithData;

use crate::math::{Vec3, row};

/// The cells are searched in bands of wall distance, each this many times as far out as the last.
const BAND_RATIO: f64 = 1.5;
/// The nearest cells that are taken from each of three bands.
const NEIGHBOURS: usize = 4;
/// A relative difference of this much in wall distance counts like the gap to the nearest cell.
const LAYER_SPACING: f64 = 0.1;

row! {
    /// Where a cell lies.
    pub struct Place {
        pub centre: Vec3<R>,
        /// It is zero if the mesh's cells have none.
        pub wall_distance: R,
    }
}

pub struct Interpolation<'a> {
    places: &'a [Place],
    by_layers: bool,
    bands: BTreeMap<i32, RTree<GeomWithData<[f64; 3], usize>>>,
}

impl<'a> Interpolation<'a> {
    /// From the cells at `places`. It matches cells `by_layers` only if both meshes have wall distances.
    pub fn new(places: &'a [Place], by_layers: bool) -> Self {
        let (mut interpolation, mut bands) =
            (Self { places, by_layers, bands: BTreeMap::new() }, BTreeMap::<_, Vec<_>>::new());
        for (cell, place) in places.iter().enumerate() {
            bands
                .entry(interpolation.band_of(place))
                .or_default()
                .push(GeomWithData::new(place.centre.to_array(), cell));
        }
        interpolation.bands = bands.into_iter().map(|(band, cells)| (band, RTree::bulk_load(cells))).collect();
        interpolation
    }

    fn level_of(&self, place: &Place) -> f64 {
        if self.by_layers { place.wall_distance.ln() } else { 0.0 }
    }

    fn band_of(&self, place: &Place) -> i32 {
        (self.level_of(place) / BAND_RATIO.ln()).floor() as i32
    }

    /// Some cells and their weights, which are positive and add up to 1. So the result has no new extrema.
    pub fn weights(&self, place: &Place) -> Vec<(usize, f64)> {
        let (band, point) = (self.band_of(place), place.centre.to_array());
        let trees = self.bands.range(..band).rev().take(1).chain(self.bands.range(band..).take(2));
        let near = trees.flat_map(|(_, tree)| tree.nearest_neighbor_iter_with_distance_2(&point).take(NEIGHBOURS));
        let mut found: Vec<_> = near.map(|(cell, gap_squared)| (cell.data, gap_squared)).collect();
        let nearest = found.iter().map(|&(_, it)| it).fold(f64::INFINITY, f64::min).max(f64::MIN_POSITIVE);
        for (cell, weight) in &mut found {
            let layers = (self.level_of(&self.places[*cell]) - self.level_of(place)) / LAYER_SPACING;
            *weight = ((*weight / nearest).max(1.0) + layers * layers).powi(-2);
        }
        let total: f64 = found.iter().map(|&(_, weight)| weight).sum();
        found.into_iter().map(|(cell, weight)| (cell, weight / total)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The cells over a circle that is faceted in so many pieces, in layers that grow by `ratio`.
    fn layers(facets: usize, ratio: f64) -> Vec<Place> {
        let half = std::f64::consts::PI / facets as f64;
        let place = |facet: usize, wall_distance: f64| {
            let (sin, cos) = ((2 * facet + 1) as f64 * half).sin_cos();
            Place { centre: Vec3::new(cos, sin, 0.0) * (half.cos() + wall_distance), wall_distance }
        };
        let heights = std::iter::successors(Some(1e-6), |it| Some(it * ratio)).take_while(|&it| it < 1.0);
        heights.flat_map(|height| (0..facets).map(move |facet| place(facet, height))).collect()
    }

    #[test]
    fn a_boundary_layer_keeps_its_profile_between_two_facetings() {
        let (coarse, fine) = (layers(20, 1.4), layers(47, 1.2));
        let worst = |by_layers| {
            let interpolation = Interpolation::new(&coarse, by_layers);
            let error = |place: &Place| {
                let found: f64 =
                    interpolation.weights(place).iter().map(|&(cell, it)| it * coarse[cell].wall_distance).sum();
                (found / place.wall_distance).ln().abs()
            };
            fine.iter().map(error).fold(0.0, f64::max)
        };
        assert!(worst(true) < 0.3 && worst(false) > 5.0, "{} {}", worst(true), worst(false));
    }

    #[test]
    fn a_cell_in_the_same_place_gives_its_own_value() {
        let places = layers(20, 1.4);
        assert!(Interpolation::new(&places, true).weights(&places[333]).contains(&(333, 1.0)));
    }
}
