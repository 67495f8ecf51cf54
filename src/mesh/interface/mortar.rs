//! Gives each overlap the one area vector that both of its faces use, which makes it a *mortar*.
//!
//! One flux through each mortar conserves everything. But a uniform stream stays uniform only if each face's mortars add
//! up to its own area vector, and on a curved surface the two sides' facets do not agree. So the vectors get the least
//! change, weighted by area, that closes every face. The same goes for the volume that a moving face sweeps. What cannot
//! be closed, as where the two rims differ, is left as a *gap*, which acts as a frictionless wall.

use std::ops::{Add, Mul, Sub};

use super::overlap::Overlap;
use crate::math::{Mat3, Vec3};
use crate::mesh::{Mesh, Transform};
use crate::physics::elementary::smoothstep;

/// The price of a gap is the inverse of this, against that of a change. It keeps a sliver from taking a large change.
const GAP_WEIGHT: f64 = 1e-5;
/// Conjugate gradients end when each face is closed to this fraction of its area, or after so many steps.
const TOLERANCE: f64 = 1e-7;
const MAX_STEPS: usize = 300;
/// A face counts as wholly covered from the second fraction on. Below the first, the rest of it is a true gap.
const COVERED: [f64; 2] = [0.7, 0.9];

/// An area vector, and the volume that it sweeps in unit time.
#[derive(Debug, Clone, Copy, Default)]
pub struct Facet {
    pub normal: Vec3,
    pub swept: f64,
}

impl Add for Facet {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { normal: self.normal + other.normal, swept: self.swept + other.swept }
    }
}

impl Sub for Facet {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Facet {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self { normal: self.normal * factor, swept: self.swept * factor }
    }
}

impl Facet {
    fn rotated(self, rotation: Mat3) -> Self {
        Self { normal: rotation * self.normal, ..self }
    }

    fn dot(self, other: Self) -> f64 {
        self.normal.dot(other.normal) + self.swept * other.swept
    }
}

pub struct Mortars {
    pub overlaps: Vec<Overlap>,
    /// For each overlap, out of its first face and in that face's axes.
    pub facets: Vec<Facet>,
    /// For each face of the first boundary, and then of the second.
    pub gaps: Vec<Facet>,
}

impl Mortars {
    /// `speed` gives a face's own along its normal, in a unit that keeps it near 1 or below.
    pub fn new(
        mesh: &Mesh,
        sides: [usize; 2],
        images: &[Transform],
        overlaps: Vec<Overlap>,
        speed: impl Fn(usize) -> f64,
    ) -> Self {
        let [first, second] = sides.map(|side| mesh.boundaries[side].faces.clone());
        let rows = |it: &Overlap| [it.faces[0] - first.start, first.len() + it.faces[1] - second.start];
        let facet = |face: usize| Facet {
            normal: mesh.face_normals[face],
            swept: speed(face) * mesh.face_normals[face].length(),
        };
        let whole: Vec<_> = first.clone().chain(second.clone()).map(facet).collect();
        // What each overlap's two rows give it, and what the overlaps then give each row.
        let across = |it: &Overlap, [near, far]: [Facet; 2]| near - far.rotated(images[it.image].rotation);
        let summed = |facets: &[Facet]| {
            let mut sums = vec![Facet::default(); whole.len()];
            for (it, &facet) in overlaps.iter().zip(facets) {
                let [near, far] = rows(it);
                sums[near] = sums[near] + facet;
                sums[far] = sums[far] - facet.rotated(images[it.image].rotation.transpose());
            }
            sums
        };
        let mean = |it: &Overlap| across(it, [0, 1].map(|side| whole[rows(it)[side]] * it.fractions[side])) * 0.5;
        let guess: Vec<_> = overlaps.iter().map(mean).collect();
        let changes = |multipliers: &[Facet]| -> Vec<_> {
            let change =
                |(it, facet): (_, &Facet)| across(it, rows(it).map(|row| multipliers[row])) * facet.normal.length();
            overlaps.iter().zip(&guess).map(change).collect()
        };

        let mut covered = vec![0.0; whole.len()];
        overlaps
            .iter()
            .flat_map(|it| rows(it).into_iter().zip(it.fractions))
            .for_each(|(row, part)| covered[row] += part);
        let wanted =
            |(&facet, &part): (&Facet, &f64)| facet * (part + (1.0 - part) * smoothstep(COVERED[0], COVERED[1], part));
        let unclosed = whole.iter().zip(&covered).map(wanted).zip(summed(&guess)).map(|(wanted, sum)| wanted - sum);
        let areas: Vec<_> = whole.iter().map(|it| it.normal.length()).collect();
        let multipliers = conjugate_gradients(unclosed.collect(), &areas, |multipliers| {
            let sums = summed(&changes(multipliers)).into_iter().zip(multipliers).zip(&areas);
            sums.map(|((sum, &own), area)| sum + own * (GAP_WEIGHT * area)).collect()
        });

        let facets: Vec<_> = guess.iter().zip(changes(&multipliers)).map(|(&facet, change)| facet + change).collect();
        let gaps = whole.iter().zip(summed(&facets)).map(|(&whole, sum)| whole - sum).collect();
        Self { overlaps, facets, gaps }
    }
}

/// Solves `product(x) = residual`, with `diagonal` for a preconditioner (Hestenes and Stiefel, J. Res. NBS 49, 1952).
fn conjugate_gradients(
    mut residual: Vec<Facet>,
    diagonal: &[f64],
    product: impl Fn(&[Facet]) -> Vec<Facet>,
) -> Vec<Facet> {
    let dot = |a: &[Facet], b: &[Facet]| a.iter().zip(b).map(|(a, &b)| a.dot(b)).sum::<f64>();
    let add = |to: &mut [Facet], terms: &[Facet], factor: f64| {
        to.iter_mut().zip(terms).for_each(|(a, &b)| *a = *a + b * factor)
    };
    let (mut answer, mut before) = (vec![Facet::default(); residual.len()], f64::INFINITY);
    let mut direction = answer.clone();
    for _ in 0..MAX_STEPS {
        let mut next: Vec<_> = residual.iter().zip(diagonal).map(|(&it, area)| it * (1.0 / area)).collect();
        if next.iter().all(|&it| it.dot(it) <= TOLERANCE * TOLERANCE) {
            break;
        }
        let now = dot(&next, &residual);
        add(&mut next, &direction, now / before);
        (direction, before) = (next, now);
        let image = product(&direction);
        let step = now / dot(&direction, &image);
        add(&mut answer, &direction, step);
        add(&mut residual, &image, -step);
    }
    answer
}
