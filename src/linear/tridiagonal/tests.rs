//! Both methods on both backends, against elimination with pivoting over the whole matrix.

use std::sync::mpsc;

use xxhash_rust::xxh3::xxh3_64;

use super::{Batch, Layout, Tridiagonal};
use crate::backend::cpu::Cpu;
use crate::backend::gpu::{Gpu, Settings};
use crate::backend::verify::audit::{Audit, Finding, Gap};
use crate::backend::{Adapter, Device, Element, Features, Values, Widths};
use crate::ops::linalg::tridiagonal::Method;

/// A batch has its own precision, whatever these are.
const WIDTHS: Widths = Widths::of(Element::F32);
const METHODS: [Method; 2] = [Method::Thomas, Method::CyclicReduction];
/// What the solution holds where nothing may write.
const UNTOUCHED: f64 = 7.0;

fn cpu() -> Cpu {
    Cpu::new(WIDTHS, None, None).unwrap()
}

fn gpu() -> Gpu {
    let adapter = Adapter::all().pop().expect("the tests need an adapter");
    let features = Features { f64: true, ..Features::NONE };
    Gpu::new(&adapter, Settings { widths: WIDTHS, features, field_limit: None, checked_shaders: true, timed: false })
        .unwrap()
}

fn on_cpu() -> Device {
    Device::new(Box::new(cpu()), WIDTHS)
}

fn on_both() -> [(&'static str, Device); 2] {
    [("CPU", on_cpu()), ("GPU", Device::new(Box::new(gpu()), WIDTHS))]
}

/// Between -1 and 1.
fn random(key: [usize; 3]) -> f64 {
    f64::from(xxh3_64(bytemuck::bytes_of(&key)) as i16) / 32768.0
}

/// A batch on the host. Its padding is NaN, which would poison whatever read it.
struct Sample {
    layout: Layout,
    size: usize,
    element: Element,
    closed: bool,
    /// Lower, diagonal and upper.
    blocks: [Vec<f64>; 3],
    rhs: Vec<f64>,
}

impl Sample {
    /// Barely dominant, so that far rows matter, and by entries off the blocks' own diagonals, which are zero.
    fn new(lengths: &[usize], size: usize, element: Element, closed: bool) -> Self {
        let layout = Layout::new(lengths);
        let mut blocks = [(); 3].map(|()| vec![f64::NAN; layout.rows() * size * size]);
        let mut rhs = vec![f64::NAN; layout.rows() * size];
        for (system, &length) in lengths.iter().enumerate() {
            for (k, i) in (0..length).flat_map(|k| (0..size).map(move |i| (k, i))) {
                let equation = layout.row(system, k) * size + i;
                let (strong, mut sum) = ((i + 1) % size, 0.0);
                for (band, j) in (0..3).flat_map(|band| (0..size).map(move |j| (band, j))) {
                    let open_end = !closed && [k == 0, false, k + 1 == length][band];
                    let absent = open_end || (band == 1 && (j == i || j == strong));
                    let entry = if absent { 0.0 } else { random([equation, band, j]) / 2.0 - 0.25 };
                    blocks[band][equation * size + j] = entry;
                    sum += entry.abs();
                }
                blocks[1][equation * size + strong] = sum + 0.125;
                rhs[equation] = random([equation, 3, 0]);
            }
        }
        Self { layout, size, element, closed, blocks, rhs }
    }

    fn write(&self, device: &mut Device, batch: &Tridiagonal) {
        device.sync("write");
        for (field, values) in
            [batch.systems.lower, batch.systems.diagonal, batch.systems.upper].into_iter().zip(&self.blocks)
        {
            device.write(field, Values::reals(self.element, values.clone())).unwrap();
        }
    }

    fn factored(&self, device: &mut Device, method: Method) -> Tridiagonal {
        let Self { ref layout, size, element, closed, .. } = *self;
        device.sync("setup");
        let batch = Tridiagonal::new(device, Batch { layout, size, element, closed, method }).unwrap();
        self.write(device, &batch);
        device.run(&batch.factor).unwrap();
        device.sync("factored");
        batch
    }

    /// Solves twice, since a solve must leave the factors as they were.
    fn solved(&self, device: &mut Device, method: Method) -> Vec<f64> {
        let batch = self.factored(device, method);
        let [given, solution] = ["rhs", "solution"].map(|name| batch.vector(device, name).unwrap());
        device.write(solution, Values::reals(self.element, vec![UNTOUCHED; solution.rows * self.size])).unwrap();
        let solve = batch.solve(device, given, solution).unwrap();
        assert_eq!(batch.zero_pivot(device).unwrap(), None);
        for sign in [-1.0, 1.0] {
            let rhs: Vec<f64> = self.rhs.iter().map(|value| sign * value).collect();
            device.write(given, Values::reals(self.element, rhs)).unwrap();
            device.run(&solve).unwrap();
            device.sync("solved");
        }
        device.read_rows(solution, 0..solution.rows).unwrap()
    }

    /// What `solved` should give. Taking rows from both ends in turn makes a closed system banded too.
    fn expected(&self) -> Vec<f64> {
        let size = self.size;
        let mut solution = vec![UNTOUCHED; self.layout.rows() * size];
        for (system, &length) in self.layout.lengths.iter().enumerate() {
            let place = |k: usize| size * if 2 * k < length { 2 * k } else { 2 * (length - k) - 1 };
            let equations = || (0..length).flat_map(|k| (0..size).map(move |i| (k, i)));
            let mut matrix = Banded::new(length * size, if length <= 16 { length * size } else { 3 * size });
            for (k, i) in equations() {
                let equation = self.layout.row(system, k) * size + i;
                for (band, j) in (0..3).flat_map(|band| (0..size).map(move |j| (band, j))) {
                    let column = place((k + length + band - 1) % length) + j;
                    *matrix.at(place(k) + i, column) += self.blocks[band][equation * size + j];
                }
                matrix.rhs[place(k) + i] = self.rhs[equation];
            }
            let x = matrix.solve();
            equations().for_each(|(k, i)| solution[self.layout.row(system, k) * size + i] = x[place(k) + i]);
        }
        solution
    }

    /// The most by which `solution` misses an equation.
    fn residual(&self, solution: &[f64]) -> f64 {
        let (size, mut worst) = (self.size, 0.0f64);
        for (system, &length) in self.layout.lengths.iter().enumerate() {
            for (k, i) in (0..length).flat_map(|k| (0..size).map(move |i| (k, i))) {
                let equation = self.layout.row(system, k) * size + i;
                let term = |band: usize, j: usize| {
                    let other = self.layout.row(system, (k + length + band - 1) % length);
                    self.blocks[band][equation * size + j] * solution[other * size + j]
                };
                let sum: f64 = (0..3 * size).map(|index| term(index / size, index % size)).sum();
                worst = worst.max((sum - self.rhs[equation]).abs());
            }
        }
        worst
    }

    fn check(&self, place: &str, method: Method, found: &[f64], expected: &[f64]) {
        let Self { size, element, closed, .. } = *self;
        let gap = Gap::between(expected, found, size);
        assert!(
            gap.max < 64.0 * element.epsilon(),
            "{place}, {method:?}, {size} {element:?}, closed {closed}: {gap:?}"
        );
    }
}

/// A matrix with entries up to `bandwidth` from its diagonal, and room for what pivoting adds. At full bandwidth it is
/// dense.
struct Banded {
    bandwidth: usize,
    entries: Vec<f64>,
    rhs: Vec<f64>,
}

impl Banded {
    fn new(rows: usize, bandwidth: usize) -> Self {
        Self { bandwidth, entries: vec![0.0; rows * (3 * bandwidth + 1)], rhs: vec![0.0; rows] }
    }

    fn at(&mut self, row: usize, column: usize) -> &mut f64 {
        &mut self.entries[row * 3 * self.bandwidth + self.bandwidth + column]
    }

    fn solve(mut self) -> Vec<f64> {
        let (rows, bandwidth) = (self.rhs.len(), self.bandwidth);
        let right = |k: usize| k..rows.min(k + 2 * bandwidth + 1);
        for k in 0..rows {
            let below = k + 1..rows.min(k + bandwidth + 1);
            let best =
                below.clone().fold(k, |best, i| if self.at(i, k).abs() > self.at(best, k).abs() { i } else { best });
            right(k).for_each(|j| (*self.at(k, j), *self.at(best, j)) = (*self.at(best, j), *self.at(k, j)));
            self.rhs.swap(k, best);
            for i in below {
                let factor = *self.at(i, k) / *self.at(k, k);
                right(k).for_each(|j| *self.at(i, j) -= factor * *self.at(k, j));
                self.rhs[i] -= factor * self.rhs[k];
            }
        }
        for k in (0..rows).rev() {
            let known: f64 = right(k).skip(1).map(|j| *self.at(k, j) * self.rhs[j]).sum();
            self.rhs[k] = (self.rhs[k] - known) / *self.at(k, k);
        }
        self.rhs
    }
}

/// Every length to 70, out of order, with an empty system among them.
fn short_lengths() -> Vec<usize> {
    (0..=70).map(|index| index * 29 % 71).collect()
}

fn check_all_lengths(size: usize, element: Element) {
    let mut lengths = short_lengths();
    lengths.extend((7..=12).flat_map(|power| [(1 << power) - 1, 1 << power, (1 << power) + 1]).chain([5000, 1]));
    let mut devices = on_both();
    for closed in [false, true] {
        let sample = Sample::new(&lengths, size, element, closed);
        let expected = sample.expected();
        assert!(sample.residual(&expected) < 1e-12);
        for (place, device) in &mut devices {
            METHODS
                .into_iter()
                .for_each(|method| sample.check(place, method, &sample.solved(device, method), &expected));
        }
    }
}

#[test]
fn scalar_systems_of_1_to_5000_rows_match_elimination_with_pivoting() {
    check_all_lengths(1, Element::F32);
    check_all_lengths(1, Element::F64);
}

#[test]
fn block_systems_of_1_to_5000_rows_match_elimination_with_pivoting() {
    check_all_lengths(3, Element::F64);
}

#[test]
fn every_size_of_block_is_solved() {
    for (size, closed) in (1..=7).flat_map(|size| [(size, false), (size, true)]) {
        for element in [Element::F32, Element::F64] {
            let sample = Sample::new(&short_lengths(), size, element, closed);
            let expected = sample.expected();
            METHODS
                .into_iter()
                .for_each(|method| sample.check("CPU", method, &sample.solved(&mut on_cpu(), method), &expected));
        }
    }
}

#[test]
fn the_units_of_equations_and_unknowns_do_not_matter() {
    let (equations, unknowns) =
        ([-30, 0, 30].map(|power| 2f64.powi(power)), [20, -20, 0].map(|power| 2f64.powi(power)));
    let mut sample = Sample::new(&short_lengths(), 3, Element::F64, false);
    // Tiny, but the largest of its column in the units to come.
    sample.blocks[1].iter_mut().skip(6).step_by(9).for_each(|entry| *entry += 1e-9);
    let expected = sample.expected();
    for blocks in &mut sample.blocks {
        blocks.iter_mut().enumerate().for_each(|(at, entry)| *entry *= equations[at / 3 % 3] * unknowns[at % 3]);
    }
    sample.rhs.iter_mut().enumerate().for_each(|(at, entry)| *entry *= equations[at % 3]);
    for (place, mut device) in on_both() {
        for method in METHODS {
            let unscaled = |(at, x): (usize, f64)| if x == UNTOUCHED { x } else { x * unknowns[at % 3] };
            let found: Vec<_> = sample.solved(&mut device, method).into_iter().enumerate().map(unscaled).collect();
            sample.check(place, method, &found, &expected);
        }
    }
}

#[test]
fn the_twins_write_the_same_values_in_the_same_places() {
    for (size, element, closed) in [(7, Element::F32, false), (3, Element::F64, true)] {
        let (sender, findings) = mpsc::channel();
        let mut device = Device::new(Box::new(Audit::new(cpu(), gpu(), None, sender)), WIDTHS);
        let sample = Sample::new(&[short_lengths(), vec![300]].concat(), size, element, closed);
        METHODS.into_iter().for_each(|method| _ = sample.solved(&mut device, method));
        let findings: Vec<_> = findings.try_iter().collect();
        assert!(findings.len() > 4);
        for Finding { kernel, field, gap, rounding } in findings {
            let allowed = |rounding: f64| 32.0 * rounding.max(field.element.epsilon());
            assert!(gap.l2 <= allowed(rounding.l2) && gap.max <= allowed(rounding.max), "{kernel}, {field:?}: {gap:?}");
        }
    }
}

#[test]
fn a_zero_pivot_is_reported_with_its_system_and_row_until_the_next_factor() {
    let mut lengths = vec![3; 40];
    (lengths[2], lengths[35]) = (1, 300);
    for (place, mut device) in on_both() {
        for (size, element, closed) in [(1, Element::F32, true), (3, Element::F64, false)] {
            let sound = Sample::new(&lengths, size, element, closed);
            for method in METHODS {
                let batch = sound.factored(&mut device, method);
                let [rhs, solution] = ["rhs", "solution"].map(|name| batch.vector(&mut device, name).unwrap());
                let solve = batch.solve(&mut device, rhs, solution).unwrap();
                let spots = [(2, 0), (35, 0), (35, 256), (35, 277), (35, 299)];
                for ((system, k), bad) in
                    spots.into_iter().flat_map(|at| [0.0, f64::NAN, f64::INFINITY].map(|bad| (at, bad)))
                {
                    let mut sample = Sample::new(&lengths, size, element, closed);
                    for (system, k) in [(system, k), (38, 1)] {
                        let equation = sample.layout.row(system, k) * size * size;
                        sample.blocks.iter_mut().for_each(|blocks| blocks[equation..][..size].fill(0.0));
                        sample.blocks[1][equation] = bad;
                    }
                    sample.write(&mut device, &batch);
                    device.run(&[batch.factor.clone(), solve.clone()].concat()).unwrap();
                    device.sync("check");
                    for _ in 0..2 {
                        let found = batch.zero_pivot(&mut device).unwrap();
                        assert_eq!(found, Some((system, k)), "{place}, {method:?}, size {size}, {bad}");
                    }
                }
                sound.write(&mut device, &batch);
                device.run(&batch.factor).unwrap();
                device.sync("check");
                assert_eq!(batch.zero_pivot(&mut device).unwrap(), None);
            }
        }
    }
}

#[test]
fn a_batch_may_be_empty() {
    for (_, mut device) in on_both() {
        let sample = Sample::new(&[], 1, Element::F32, false);
        assert_eq!(sample.solved(&mut device, Method::Thomas), [0.0; 0]);
    }
}
