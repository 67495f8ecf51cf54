//! The mesh's geometry as any kind of [`Number`], so that what is formed from it can be differentiated by the shape.

use std::collections::HashMap;
use std::hash::BuildHasherDefault;

use rayon::prelude::*;
use rustc_hash::FxHasher;

use super::Mesh;
use crate::math::{Number, Real, Taped, Vec3};

/// A list of numbers that derivatives are taken by.
#[derive(Debug, Clone, Copy)]
pub enum Metric {
    Node,
    FaceNormal,
    FaceCentre,
    CellCentre,
    CellVolume,
    WallDistance,
    /// These two are a cell's, as `wall_mapping.rs` has them.
    WallNormal,
    Shadows,
    /// Not geometry, but what the solver finds on each boundary face.
    Surface,
}

const METRICS: usize = Metric::Surface as usize + 1;
/// The bits of a key that hold the place in a list.
const PLACE_BITS: u32 = 48;

impl Metric {
    #[inline(always)]
    pub fn number<R: Number>(self, place: usize, value: f64) -> R {
        R::input(value, (self as u64) << PLACE_BITS | place as u64)
    }

    #[inline(always)]
    pub fn vector<R: Number>(self, index: usize, Vec3 { x, y, z }: Vec3) -> Vec3<R> {
        Vec3::new(self.number(3 * index, x), self.number(3 * index + 1, y), self.number(3 * index + 2, z))
    }
}

impl Mesh {
    pub(crate) fn node<R: Number>(&self, node: u32) -> Vec3<R> {
        Metric::Node.vector(node as usize, self.nodes[node as usize])
    }

    pub(crate) fn face_normal<R: Number>(&self, face: usize) -> Vec3<R> {
        Metric::FaceNormal.vector(face, self.face_normals[face])
    }

    pub(crate) fn face_centre<R: Number>(&self, face: usize) -> Vec3<R> {
        Metric::FaceCentre.vector(face, self.face_centres[face])
    }

    pub(crate) fn cell_centre<R: Number>(&self, cell: usize) -> Vec3<R> {
        Metric::CellCentre.vector(cell, self.cell_centres[cell])
    }

    pub(crate) fn cell_volume<R: Number>(&self, cell: usize) -> R {
        Metric::CellVolume.number(cell, self.cell_volumes[cell])
    }
}

/// The derivatives of one result by the numbers of a list. Those past its end are zero.
#[derive(Default)]
pub struct Cotangents(pub Vec<f64>);

impl Cotangents {
    /// The sum of the numbers in `row`, each times its derivative. The list has rows of `width` numbers.
    pub fn weigh<T: bytemuck::Pod>(&self, index: usize, width: usize, row: T) -> Taped {
        let numbers = bytemuck::cast_slice::<_, Taped>(std::slice::from_ref(&row)).iter().take(width);
        numbers.zip(self.0.iter().skip(index * width)).map(|(&number, &weight)| number * Taped::of(weight)).sum()
    }

    pub fn get(&self, place: usize) -> f64 {
        self.0.get(place).copied().unwrap_or(0.0)
    }

    pub fn vector(&self, index: usize) -> Vec3 {
        [0, 1, 2].map(|i| self.get(3 * index + i)).into()
    }
}

/// The same for every list.
#[derive(Default)]
pub struct Sensitivities([Cotangents; METRICS]);

impl Sensitivities {
    /// Adds the derivatives of a sum of so many terms. They add up in an order that does not depend on the threads.
    pub fn add(&mut self, terms: usize, term: impl Fn(usize) -> Taped + Sync) {
        const TASK: usize = 1024;
        const WAVE: usize = 128 * TASK;
        let of_task = |first: usize| {
            let mut sums = HashMap::<u64, f64, BuildHasherDefault<FxHasher>>::default();
            for index in first..terms.min(first + TASK) {
                Taped::differentiate(|| term(index), |key, slope| *sums.entry(key).or_default() += slope);
            }
            sums
        };
        for first in (0..terms).step_by(WAVE) {
            let tasks: Vec<_> = (first..terms.min(first + WAVE)).into_par_iter().step_by(TASK).map(of_task).collect();
            self.0.par_iter_mut().enumerate().for_each(|(metric, Cotangents(list))| {
                for (key, slope) in tasks.iter().flatten().filter(|&(key, _)| key >> PLACE_BITS == metric as u64) {
                    let place = (key % (1 << PLACE_BITS)) as usize;
                    list.resize(list.len().max(place + 1), 0.0);
                    list[place] += slope;
                }
            });
        }
    }

    pub fn take(&mut self, metric: Metric) -> Cotangents {
        std::mem::take(&mut self.0[metric as usize])
    }
}
