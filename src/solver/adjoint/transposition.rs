//! The dot-product test, ⟨J v, w⟩ = ⟨v, Jᵀ w⟩, which holds each reverse derivative to its forward one.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::SYNC_POINT;
use crate::Result;
use crate::autodiff::{Linearisation, Mode};
use crate::backend::{Access, Device, Element, Field, Launch, Values};
use crate::discretization::sensitivity::ShapeChain;
use crate::solver::Solver;
use crate::solver::system::System;

/// From -1 to 1.
fn random(field: Field, index: usize) -> f64 {
    xxh3_64_with_seed(&index.to_le_bytes(), field.id as u64).cast_signed() as f64 / i64::MAX as f64
}

fn read(device: &mut Device, field: Field) -> Result<Vec<f64>> {
    device.read_rows(field, 0..field.rows)
}

/// Runs a derivative from the shadows of some fields to those of others.
fn product(
    device: &mut Device,
    (linearisation, mode): (&Linearisation, Mode),
    [inputs, results]: [&[Field]; 2],
    seeds: &[Vec<f64>],
) -> Result<Vec<Vec<f64>>> {
    let derivative = linearisation.derivative(device, mode, inputs, results)?;
    let [from, to] = if mode == Mode::Forward { [inputs, results] } else { [results, inputs] };
    for (&field, seed) in from.iter().zip(seeds) {
        device.write(derivative.shadow(field), Values::reals(Element::F64, seed.clone()))?;
    }
    device.run(&derivative.launches)?;
    device.sync(SYNC_POINT);
    to.iter().map(|&field| read(device, derivative.shadow(field))).collect()
}

/// The relative difference of the two products, over all ranks.
fn error_of(device: &mut Device, launches: &[Launch], fields @ [inputs, results]: [&[Field]; 2]) -> Result<f64> {
    let mark = device.mark();
    device.sync(SYNC_POINT);
    let linearisation = Linearisation::new(device, launches)?;
    // Each number changes in proportion to itself.
    let direction = |device: &mut Device, field| {
        Ok(read(device, field)?.iter().enumerate().map(|(at, value)| value * random(field, at)).collect())
    };
    let directions = inputs.iter().map(|&field| direction(device, field)).collect::<Result<Vec<_>>>()?;
    device.run(&linearisation.record)?;
    device.sync(SYNC_POINT);
    let forward = product(device, (&linearisation, Mode::Forward), fields, &directions)?;
    // Each column counts alike, and no term cancels another.
    let weight = |(&field, found): (&Field, &Vec<f64>)| {
        let width = field.row.width();
        let sizes: Vec<f64> =
            (0..width).map(|it| found.iter().skip(it).step_by(width).map(|it| it.abs()).sum()).collect();
        let weight = |(at, value): (usize, &f64)| (random(field, at) / sizes[at % width]).copysign(*value);
        found.iter().enumerate().map(weight).map(|it| if it.is_finite() { it } else { 0.0 }).collect()
    };
    let weights: Vec<_> = results.iter().zip(&forward).map(weight).collect();
    let reverse = product(device, (&linearisation, Mode::Reverse), fields, &weights)?;
    let dot =
        |a: &[Vec<f64>], b: &[Vec<f64>]| a.iter().flatten().zip(b.iter().flatten()).map(|(a, b)| a * b).sum::<f64>();
    let [left, right] = [device.ranks.sum(dot(&forward, &weights))?, device.ranks.sum(dot(&directions, &reverse))?];
    device.rewind(mark)?;
    Ok(if left == right { 0.0 } else { (left - right).abs() / left.abs().max(right.abs()) })
}

impl Solver {
    /// The relative errors of the dot-product test at the present state: of the whole residual by the state and by the
    /// geometry, and then, if asked and on one rank, of each kernel by all that it reads.
    #[doc(hidden)]
    pub fn transposition_errors(&mut self, of_each_kernel: bool) -> Result<Vec<(&'static str, f64)>> {
        self.check_adjoint()?;
        self.catch_up(SYNC_POINT)?;
        let System { device, domain, residual, .. } = &mut self.system;
        let results = [&residual.residuals[..], &residual.surfaces].concat();
        let mut errors = Vec::new();
        for (name, inputs) in
            [("residual", residual.unknowns()), ("residual_by_shape", ShapeChain::fields(domain, residual)?)]
        {
            errors.push((name, error_of(device, &residual.launches, [&inputs, &results])?));
        }
        for &launch in residual.launches.iter().filter(|_| of_each_kernel) {
            let Ok(description) = device.work_of(launch).map(|kernel| kernel.description()) else { continue };
            let reals = description.bindings.iter().filter(|it| it.field.element == Element::F64);
            let fields = [Access::Write, Access::Read]
                .map(|other| Vec::from_iter(reals.clone().filter(|it| it.access != other).map(|it| it.field)));
            let error = error_of(device, &[launch], [&fields[0], &fields[1]])?;
            match errors.iter_mut().find(|(name, _)| *name == description.name) {
                Some((_, worst)) => *worst = if error <= *worst { *worst } else { error },
                None => errors.push((description.name, error)),
            }
        }
        // A kernel by itself may have changed what it reads.
        device.run(&residual.launches).map(|()| errors)
    }
}
