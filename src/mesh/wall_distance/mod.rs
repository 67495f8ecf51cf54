//! The exact distance from each cell to the nearest wall, periodic images included.

mod facet;
#[cfg(test)]
mod tests;
mod tree;

use rayon::prelude::*;

use super::metrics::{Metric, Sensitivities};
use super::{Mesh, Motion, PeriodicPair, Transform};
use crate::math::{Real, Taped, Vec3, bounds};
use facet::{Facet, FacetPlace, offset_to};
use tree::Tree;

/// Cells that are searched in turn, each starting from the facet nearest to the last.
const BATCH: usize = 256;
/// Bounds the images of a sliver. No mesh leans over this many of its own periods.
const MAX_REPEATS: f64 = 500.0;

#[derive(Debug, Clone, Copy)]
pub struct NearestWall {
    /// It is infinite if there are no walls.
    pub distance: f64,
    /// The unit vector away from the wall.
    pub normal: Vec3,
    facet: FacetPlace,
    /// The place, among its set's images, of the one that takes the cell to that facet.
    image: u32,
}

impl NearestWall {
    const NONE: Self = Self { distance: f64::INFINITY, normal: Vec3::ZERO, facet: [0; 2], image: 0 };
}

/// The walls that the cells of some zones see, and the periodic motions that repeat those walls.
#[derive(Debug, Clone, PartialEq)]
pub struct WallSet {
    pub zones: Vec<usize>,
    pub faces: Vec<usize>,
    pub periods: Vec<Motion>,
}

impl Mesh {
    /// For each cell, the distance from its centre to the nearest point of the boundaries `walls` or of their images.
    /// It is infinite if there are no walls.
    pub(super) fn wall_distances(&self, walls: &[usize], pairs: &[PeriodicPair]) -> Vec<f64> {
        self.distances_within(&[self.wall_set(walls, pairs)])
    }

    fn wall_set(&self, walls: &[usize], pairs: &[PeriodicPair]) -> WallSet {
        WallSet {
            zones: (0..self.zone_names().len().max(1)).collect(),
            faces: walls.iter().flat_map(|&wall| self.boundaries.get(wall)).flat_map(|it| it.faces.clone()).collect(),
            periods: pairs.iter().map(|pair| pair.motion).collect(),
        }
    }

    /// The same, to the walls of each cell's own set.
    pub(crate) fn distances_within(&self, sets: &[WallSet]) -> Vec<f64> {
        match &self.part {
            Some(part) if !part.walls.is_empty() && sets == [self.wall_set(&part.walls, &[])] => {
                part.wall_distances.clone()
            }
            _ => {
                let cells: Vec<_> = (0..self.cells() as u32).collect();
                self.nearest_walls(sets, &cells).into_par_iter().map(|it| it.distance).collect()
            }
        }
    }

    /// How each of some cells lies over the nearest point of its set's walls.
    pub(crate) fn nearest_walls(&self, sets: &[WallSet], cells: &[u32]) -> Vec<NearestWall> {
        let centre = |&cell: &u32| self.cell_centres[cell as usize];
        if let [only] = sets
            && cells.par_iter().all(|&cell| only.zones.contains(&self.zone_of(cell as usize)))
        {
            return self.nearest_in(only, &cells.par_iter().map(centre).collect::<Vec<_>>());
        }
        let mut all = vec![NearestWall::NONE; cells.len()];
        for set in sets {
            let is_in_set = |&place: &usize| set.zones.contains(&self.zone_of(cells[place] as usize));
            let places: Vec<_> = (0..cells.len()).into_par_iter().filter(is_in_set).collect();
            let centres: Vec<_> = places.par_iter().map(|&place| centre(&cells[place])).collect();
            places.into_iter().zip(self.nearest_in(set, &centres)).for_each(|(place, found)| all[place] = found);
        }
        all
    }

    fn nearest_in(&self, set: &WallSet, points: &[Vec3]) -> Vec<NearestWall> {
        let (mut facets, mut found) = (self.facets(&set.faces), vec![NearestWall::NONE; points.len()]);
        if facets.is_empty() || points.is_empty() {
            return found;
        }
        let (tree, images) = (Tree::new(&mut facets), self.images(&set.periods));
        found.par_chunks_mut(BATCH).zip(points.par_chunks(BATCH)).for_each(|(found, points)| {
            let [low, high] = bounds(points.iter().copied());
            let (middle, radius) = ((low + high) * 0.5, 0.5 * (high - low).length());
            let (mut facet, mut farthest) = (None::<&Facet>, f64::INFINITY);
            // Moving the points instead of the walls lets one tree serve every image.
            for (place, image) in (0..).zip(&images) {
                if tree.gap_squared(image.apply(middle)).sqrt() - radius >= farthest {
                    continue;
                }
                for (found, &point) in found.iter_mut().zip(points) {
                    let (point, known) = (image.apply(point), found.distance * found.distance);
                    if tree.gap_squared(point) < known {
                        let mut nearest = facet.map_or(known, |last| last.distance_squared(point).min(known));
                        tree.search(point, &mut nearest, &mut facet);
                        if let Some(facet) = facet.filter(|_| nearest < known) {
                            let normal =
                                image.rotation.transpose() * self.normal_towards(facet.place, facet.corners, point);
                            *found = NearestWall { distance: nearest.sqrt(), normal, facet: facet.place, image: place };
                        }
                    }
                }
                farthest = found.iter().map(|it| it.distance).fold(0.0, f64::max);
            }
        });
        found
    }

    /// Passes the derivatives by each cell's wall distance and normal on to its centre and its wall. `nearest` has the
    /// [`nearest_walls`](Self::nearest_walls) of the cells in their order.
    pub(crate) fn pull_back_walls(&self, sets: &[WallSet], nearest: &[NearestWall], sensitivities: &mut Sensitivities) {
        let [distances, normals] = [Metric::WallDistance, Metric::WallNormal].map(|it| sensitivities.take(it));
        let images: Vec<_> = sets.iter().map(|set| self.images(&set.periods)).collect();
        sensitivities.add(nearest.len(), |cell| {
            let NearestWall { distance, facet, image, .. } = nearest[cell];
            let set = sets.iter().position(|set| set.zones.contains(&self.zone_of(cell)));
            let Some(set) = set.filter(|_| distance.is_finite()) else { return Taped::ZERO };
            let (image, corners) = (images[set][image as usize], self.facet_corners::<Taped>(facet));
            let point = image.image_of(self.cell_centre(cell));
            let mut sum = distances.weigh(cell, 1, offset_to(corners, point).length());
            if normals.vector(cell) != Vec3::ZERO {
                sum += self
                    .normal_towards(facet, corners, point)
                    .dot((image.rotation * normals.vector(cell)).map(Taped::of));
            }
            sum
        });
    }

    /// Each of some periodic motions once, since a seam may be split into several pairs.
    pub(crate) fn distinct_periods(&self, periods: &[Motion]) -> Vec<Motion> {
        let mut motions: Vec<Motion> = Vec::new();
        for &period in periods {
            if !motions.iter().any(|known| self.same_period(known.transform(), period.transform())) {
                motions.push(period);
            }
        }
        motions
    }

    /// Every combination of the motions that can bring a wall nearer, from the identity outwards.
    fn images(&self, periods: &[Motion]) -> Vec<Transform> {
        let motions = self.distinct_periods(periods);
        let shift = |motion: &Motion| if let Motion::Translation(shift) = *motion { Some(shift) } else { None };
        let shifts: Vec<_> = motions.iter().filter_map(shift).collect();
        let mut images = vec![Transform::IDENTITY];
        for motion in motions {
            let repeats = match motion {
                Motion::Translation(shift) => self.shifts_needed(shift, &shifts),
                Motion::Rotation { angle, .. } => 180.0 / angle.abs(),
            };
            let (step, earlier) = (motion.transform(), images.clone());
            let mut power = Transform::IDENTITY;
            for _ in 0..repeats.ceil().min(MAX_REPEATS) as usize {
                power = step.after(power);
                images.extend(earlier.iter().flat_map(|&image| [power.after(image), power.inverse().after(image)]));
            }
        }
        images
    }

    /// Whether two maps, or one and the inverse of the other, move the mesh alike.
    fn same_period(&self, a: Transform, b: Transform) -> bool {
        let alike = |b: Transform, at: Vec3| (a.apply(at) - b.apply(at)).length() <= 1e-9 * (a.apply(at) - at).length();
        [b, b.inverse()].into_iter().any(|b| self.nodes.iter().all(|&node| alike(b, node)))
    }

    /// How many of `shift` can lie between a wall and its nearest image: the periods that the mesh spans, and what
    /// remains when the way to that image covers at most half of each of `shifts`.
    fn shifts_needed(&self, shift: Vec3, shifts: &[Vec3]) -> f64 {
        let counter = dual(shift, shifts);
        let periods = self.nodes.iter().map(|node| node.dot(counter));
        let span = periods.clone().fold(f64::MIN, f64::max) - periods.fold(f64::MAX, f64::min);
        span + shifts.iter().map(|&other| 0.5 * counter.dot(dual(other, shifts)).abs() * other.dot(other)).sum::<f64>()
    }
}

/// The vector whose product with `shift` is 1, and with the other `shifts` 0 as far as they are independent of it.
fn dual(shift: Vec3, shifts: &[Vec3]) -> Vec3 {
    let across = |vector: Vec3, basis: &[Vec3]| {
        let rest = basis.iter().fold(vector, |rest, &unit| rest - unit * unit.dot(rest));
        (rest.length() > 1e-4 * vector.length()).then_some(rest)
    };
    let mut basis = Vec::new();
    for &other in shifts.iter().filter(|&&other| other != shift) {
        basis.extend(across(other, &basis).map(Vec3::unit));
    }
    let normal = across(shift, &basis).unwrap_or(shift);
    normal / normal.dot(shift)
}
