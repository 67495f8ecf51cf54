//! The Krylov solver: flexible GMRES (FGMRES), preconditioned on the right, of Saad, SIAM J. Sci. Comput. 14 (1993).
//! It starts from zero, and is not restarted.
//!
//! Vectors and their dot products stay on the device. The host reads the small Hessenberg matrix after a batch of
//! iterations, solves its least-squares problem, and sends back the coefficients of the answer.

use super::dots::{Dots, GramSchmidt, axpy, zeros_like};
use super::stopping::MAX_ITERATIONS;
use super::{LinearOperator, Preconditioner};
use crate::Result;
use crate::backend::{Device, Field, Launch, Values};
use crate::math::Row;
use crate::ops::linalg::axpy::Axpy;

/// The most iterations before the host first checks convergence. A hard solve is often followed by an easy one.
const MAX_FIRST_BATCH: usize = 12;
/// The iterations whose vectors a problem's memory estimate includes. More are made only if memory allows.
pub const ASSURED_ITERATIONS: usize = 16;
/// No further vectors are made that would leave less memory than this, which transfers and the driver may need.
const SPARE_BYTES: u64 = 1 << 29;

/// The row of `hessenberg` that holds entry `i` of column `j`. Row 0 has the right side's squared norm, and the last
/// entry of a column is squared too.
fn entry(i: usize, j: usize) -> usize {
    1 + j * (j + 3) / 2 + i
}

/// The basis vector and the launches of one Arnoldi iteration.
struct Iteration {
    basis: Vec<Field>,
    launches: Vec<Launch>,
    /// Adds its preconditioned direction, times its coefficient, to the answer.
    add_to_answer: Vec<Launch>,
}

/// Solves A x = b with the preconditioner M.
pub struct Fgmres<A, M> {
    pub operator: A,
    pub preconditioner: M,
    /// The right side before a solve, the answer after it, and scratch in between.
    work: Vec<Field>,
    pub dots: Dots,
    hessenberg: Field,
    coefficients: Field,
    /// Iterations are made as they are first needed, and kept for later solves.
    iterations: Vec<Iteration>,
}

pub struct LinearSolve {
    /// The residual's norm over the right side's. It is NaN if the solve broke down.
    pub linear_residual: f64,
    /// The iterations that were run, and the fewest that would have met the tolerance.
    pub iterations: usize,
    pub needed: usize,
}

impl<A: LinearOperator, M: Preconditioner> Fgmres<A, M> {
    /// `work` is the vector in which each solve finds its right side, and leaves its answer.
    pub fn new(
        device: &mut Device,
        operator: A,
        preconditioner: M,
        work: &[Field],
        passes: GramSchmidt,
    ) -> Result<Self> {
        let mut numbers = |name, count| device.zeros(name, count, Row::Scalar, device.widths.real);
        let mut fgmres = Self {
            operator,
            preconditioner,
            work: work.to_vec(),
            hessenberg: numbers("hessenberg", entry(0, MAX_ITERATIONS))?,
            coefficients: numbers("coefficients", MAX_ITERATIONS)?,
            dots: Dots::new(device, work, passes)?,
            iterations: Vec::new(),
        };
        // Every solve needs these, and later ones need no further shaders.
        fgmres.provide(device, 2)?;
        Ok(fgmres)
    }

    /// The iterations that it has vectors for.
    #[cfg(test)]
    pub fn capacity(&self) -> usize {
        self.iterations.len()
    }

    /// One step of Arnoldi's process: v = w / |w|, z = M⁻¹ v, w = A z, and w is made orthogonal to every v.
    fn add_iteration(&mut self, device: &mut Device) -> Result<()> {
        let (j, Self { work, dots, hessenberg, .. }) = (self.iterations.len(), &*self);
        let (basis, direction) =
            (zeros_like(device, "krylov_basis", work)?, zeros_like(device, "krylov_direction", work)?);
        let mut launches = if j == 0 { dots.squared_norm(device, work, (*hessenberg, 0))? } else { Vec::new() };
        launches.extend(axpy(device, &basis, Axpy::Normalise, (*hessenberg, entry(0, j) - 1), work)?);
        launches.extend(self.preconditioner.apply(device, j, &basis, &direction)?);
        launches.extend(self.operator.product(device, &direction, work)?);
        let earlier: Vec<&[Field]> = self.iterations.iter().map(|it| &it.basis[..]).chain([&basis[..]]).collect();
        launches.extend(dots.orthogonalise(device, work, &earlier, (*hessenberg, entry(0, j)))?);

        let operation = if j == 0 { Axpy::Set } else { Axpy::Add };
        let add_to_answer = axpy(device, work, operation, (self.coefficients, j), &direction)?;
        self.iterations.push(Iteration { basis, launches, add_to_answer });
        Ok(())
    }

    /// Makes up to `wanted` iterations, as far as memory allows, and tells how many of those there are.
    fn provide(&mut self, device: &mut Device, wanted: usize) -> Result<usize> {
        let mut possible = wanted;
        if wanted > self.iterations.len().max(ASSURED_ITERATIONS) {
            let bytes = 2 * self.work.iter().map(|field| field.bytes()).sum::<u64>();
            let affordable =
                device.free_memory().saturating_sub(SPARE_BYTES) / device.ranks.count_on_node() as u64 / bytes;
            let affordable = device.ranks.fold_one(affordable, u64::min)?.min(MAX_ITERATIONS as u64) as usize;
            possible = (self.iterations.len() + affordable).clamp(ASSURED_ITERATIONS, wanted);
        }
        (self.iterations.len()..possible).try_for_each(|_| self.add_iteration(device))?;
        Ok(wanted.min(self.iterations.len()))
    }

    /// Replaces the right side with the answer. It runs half of `guess` iterations before it first checks
    /// convergence, at the sync point named `point`, and then checks after each. `is_worth_going_on` gets the relative
    /// residual after each iteration, and the tolerance.
    pub fn solve(
        &mut self,
        device: &mut Device,
        point: &str,
        tolerance: f64,
        guess: usize,
        is_worth_going_on: fn(&[f64], f64) -> bool,
    ) -> Result<LinearSolve> {
        let (mut done, mut wanted) = (0, (guess / 2).clamp(2, MAX_FIRST_BATCH));
        loop {
            let provided = self.provide(device, wanted)?;
            self.iterations[done..provided].iter().try_for_each(|it| device.run(&it.launches))?;
            done = provided;
            device.sync(point);
            let numbers: Vec<f64> = device.read_rows(self.hessenberg, 0..entry(0, done))?;
            let (mut coefficients, history) = least_squares(&numbers, done);
            if done == wanted && history.len() == done && is_worth_going_on(&history, tolerance) {
                wanted = done + 1;
                continue;
            }

            let used = coefficients.len().max(1);
            coefficients.resize(MAX_ITERATIONS, 0.0);
            device.write(self.coefficients, Values::reals(self.coefficients.element, coefficients))?;
            self.iterations[..used].iter().try_for_each(|it| device.run(&it.add_to_answer))?;
            let is_sound = numbers.iter().all(|number| number.is_finite());
            return Ok(LinearSolve {
                linear_residual: if is_sound { history.last().copied().unwrap_or(0.0) } else { f64::NAN },
                iterations: done,
                needed: history.iter().take_while(|&&residual| residual > tolerance).count() + 1,
            });
        }
    }
}

/// Solves the Hessenberg least-squares problem by Givens rotations. It gives the coefficients of the answer, and the
/// relative linear residual after each column. It stops at a column that adds nothing to the Krylov space.
fn least_squares(numbers: &[f64], columns: usize) -> (Vec<f64>, Vec<f64>) {
    let (mut triangle, mut rotations): (Vec<Vec<f64>>, Vec<(f64, f64)>) = Default::default();
    let (mut rhs, mut history, mut residual) = (Vec::new(), Vec::new(), 1.0);
    for j in 0..columns {
        let mut column = numbers[entry(0, j)..=entry(j, j)].to_vec();
        for (i, &(cos, sin)) in rotations.iter().enumerate() {
            (column[i], column[i + 1]) = (cos * column[i] + sin * column[i + 1], cos * column[i + 1] - sin * column[i]);
        }
        let below = numbers[entry(j + 1, j)].sqrt();
        let length = column[j].hypot(below);
        if !length.is_normal() {
            break;
        }
        let (cos, sin) = (column[j] / length, below / length);
        column[j] = length;
        triangle.push(column);
        rotations.push((cos, sin));
        rhs.push(cos * residual * numbers[0].sqrt());
        residual *= -sin;
        history.push(residual.abs());
    }
    for (j, column) in triangle.iter().enumerate().rev() {
        rhs[j] /= column[j];
        (0..j).for_each(|i| rhs[i] -= column[i] * rhs[j]);
    }
    (rhs, history)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::cpu::Cpu;
    use crate::backend::{Element, Widths};
    use crate::linear::stopping::is_worth_going_on;
    use crate::ops::copy_rows::CopyRows;
    use crate::ops::linalg::axpy::UpdateVector;

    /// Row i of its product is twice row i of the vector, less row i - 1.
    struct Upwind {
        picks: Field,
        shifted: Field,
        one_and_two: Field,
    }

    impl LinearOperator for Upwind {
        fn product(&self, device: &mut Device, vector: &[Field], result: &[Field]) -> Result<Vec<Launch>> {
            let (result, numbers) = (result[0], self.one_and_two);
            let shift =
                device.prepare(CopyRows { picks: Some(self.picks), ..CopyRows::plain(vector[0], self.shifted, 0) })?;
            let terms = [(Axpy::Set, vector[0], 1), (Axpy::Subtract, self.shifted, 0)];
            let sum = device.prepare_each(2, |i| {
                let (axpy, vector, number) = terms[i];
                UpdateVector { result, axpy, vector, numbers, number }
            })?;
            Ok(shift.into_iter().chain(sum).collect())
        }
    }

    struct Identity;

    impl Preconditioner for Identity {
        fn apply(&self, device: &mut Device, _: usize, vector: &[Field], result: &[Field]) -> Result<Vec<Launch>> {
            device.prepare_each(1, |_| CopyRows::plain(vector[0], result[0], 0))
        }
    }

    #[test]
    fn it_solves_a_system_that_is_no_flow_within_as_many_iterations_as_it_has_rows() {
        let widths = Widths::of(Element::F64);
        let device = &mut Device::new(Box::new(Cpu::new(widths, None, None).unwrap()), widths);
        let work = device.reals("work", Row::Numbers(1), Element::F32, vec![-3.0, 3.0, 4.0, 5.0, 6.0]).unwrap();
        let operator = Upwind {
            picks: device.indices("picks", (0..5).map(|row| [(row + 4) % 5, 0]).collect(), [5, 1]).unwrap(),
            shifted: device.zeros_like("shifted", work).unwrap(),
            one_and_two: device.reals("factors", Row::Scalar, Element::F64, vec![1.0, 2.0]).unwrap(),
        };
        let solve = Fgmres::new(device, operator, Identity, &[work], GramSchmidt::Twice)
            .unwrap()
            .solve(device, "test", 1e-5, 5, is_worth_going_on)
            .unwrap();
        assert!(solve.needed == 5 && solve.linear_residual < 1e-5);
        device.sync("test");
        let found: Vec<f64> = device.read_rows(work, 0..5).unwrap();
        approx::assert_relative_eq!(found[..], [1.0, 2.0, 3.0, 4.0, 5.0][..], max_relative = 1e-5);
    }
}
