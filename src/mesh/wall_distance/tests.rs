//! Tests of the wall distance, with and without periodic images.

use approx::assert_abs_diff_eq;

use super::*;
use crate::mesh::BoxShape;
use crate::mesh::tests::{BOX_SHAPES, mapped, unit_box};

/// Tries every facet in every image up to `repeats` periods away.
fn brute_force(mesh: &Mesh, walls: &[usize], pairs: &[PeriodicPair], repeats: usize) -> Vec<f64> {
    let facets = mesh.facets(&mesh.wall_set(walls, pairs).faces);
    let nearest = |&centre: &Vec3| {
        let mut points = vec![centre];
        for step in pairs.iter().map(|pair| pair.motion.transform()) {
            let row = |point| {
                let first = (0..repeats).fold(point, |point, _| step.inverse().apply(point));
                std::iter::successors(Some(first), move |&point| Some(step.apply(point))).take(2 * repeats + 1)
            };
            points = points.into_iter().flat_map(row).collect();
        }
        let all = points.iter().flat_map(|&point| facets.iter().map(move |facet| facet.distance_squared(point)));
        all.fold(f64::INFINITY, f64::min).sqrt()
    };
    mesh.cell_centres.iter().map(nearest).collect()
}

#[test]
fn a_facet_is_nearest_at_its_inside_an_edge_or_a_corner() {
    let [a, b, c] = [Vec3::ZERO, Vec3::new(2.0, 0.0, 0.0), Vec3::new(0.0, 2.0, 0.0)];
    for (point, triangle, segment) in [
        ([0.5, 0.5, -3.0], 9.0, 9.25),
        ([2.0, 2.0, 1.0], 3.0, 5.0),
        ([-3.0, -4.0, 0.0], 25.0, 25.0),
        ([5.0, 0.0, 0.0], 9.0, 9.0),
    ] {
        assert_eq!(
            Facet { face_centre: Vec3::ZERO, corners: [a, b, c], place: [0; 2] }.distance_squared(point.into()),
            triangle
        );
        assert_eq!(
            Facet { face_centre: Vec3::ZERO, corners: [a, b, b], place: [0; 2] }.distance_squared(point.into()),
            segment
        );
    }
}

#[test]
fn flat_walls_are_a_coordinate_away_and_none_are_infinitely_far() {
    for shape in BOX_SHAPES {
        let mesh = Mesh::new(unit_box(shape, [9, 8, 5])).unwrap();
        for (distance, centre) in mesh.wall_distances(&[0, 3], &[]).into_iter().zip(&mesh.cell_centres) {
            assert_abs_diff_eq!(distance, centre.x.min(1.0 - centre.y), epsilon = 1e-14);
        }
        assert_eq!(mesh.wall_distances(&[], &[]), vec![f64::INFINITY; mesh.cells()]);
    }
}

#[test]
fn a_wavy_wall_is_as_near_as_its_nearest_facet() {
    for shape in BOX_SHAPES {
        let wavy = |p: Vec3| Vec3::new(p.x, 5.0 * p.y + 0.2 * (6.0 * p.x + 4.0 * p.z).sin() + p.x, p.z);
        let mesh = Mesh::new(mapped(unit_box(shape, [14, 4, 11]), wavy)).unwrap();
        for (found, wanted) in mesh.wall_distances(&[2], &[]).into_iter().zip(brute_force(&mesh, &[2], &[], 0)) {
            assert_abs_diff_eq!(found, wanted, epsilon = 1e-14);
        }
    }
}

#[test]
fn a_leaning_channel_finds_its_wall_several_periods_away() {
    for shape in BOX_SHAPES {
        let lean = |p: Vec3| Vec3::new(p.x + 4.0 * p.y, p.y, p.z - 3.0 * p.y * (shape.dimension() - 2) as f64);
        let mut mesh = Mesh::new(mapped(unit_box(shape, [3, 6, 3]), lean)).unwrap();
        let sides = [0, 4].into_iter().take(shape.dimension() - 1);
        let pairs: Vec<_> = sides.map(|side| mesh.pair(side, side + 1, None).unwrap()).collect();
        for (distance, centre) in mesh.wall_distances(&[2], &pairs).into_iter().zip(&mesh.cell_centres) {
            assert_abs_diff_eq!(distance, centre.y, epsilon = 1e-13);
        }
    }
}

#[test]
fn a_swept_sector_and_a_skewed_lattice_match_brute_force() {
    let sector: fn(Vec3) -> Vec3 = |p| {
        let theta = 30f64.to_radians() * p.y + 1.2 * p.x;
        let radius = 1.0 + p.x + 0.05 * (std::f64::consts::TAU * p.y).sin() * (std::f64::consts::TAU * p.z).cos();
        Vec3::new(radius * theta.cos(), radius * theta.sin(), p.z + 1.5 * p.x)
    };
    let lattice: fn(Vec3) -> Vec3 = |p| {
        let height = p.x + 0.005 * (std::f64::consts::TAU * p.y).sin();
        Vec3::new(height, p.y + 2.3 * p.z + p.x, 0.4 * p.z + 0.7 * p.x)
    };
    for map in [sector, lattice] {
        let mut mesh = Mesh::new(mapped(unit_box(BoxShape::Hex, [17, 4, 4]), map)).unwrap();
        let pairs = [2, 4].map(|side| mesh.pair(side, side + 1, None).unwrap());
        let [alone, repeated] = [&[][..], &pairs].map(|pairs| {
            let distances = mesh.wall_distances(&[0], pairs);
            assert_abs_diff_eq!(&distances[..], &brute_force(&mesh, &[0], pairs, 8)[..], epsilon = 1e-12);
            distances
        });
        assert!(alone.iter().zip(repeated).any(|(alone, repeated)| repeated < 0.9 * alone));
    }
}
