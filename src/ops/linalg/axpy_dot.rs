//! The vector operations of FGMRES: an AXPY, and the squared norm of its result.

use rayon::prelude::*;

use crate::backend::cpu::{Float, Store};
use crate::backend::{Access, Description, Field, Kernel, WORKGROUP};
use crate::math::Row;

/// What [`AxpyDot`] does with a vector `v` and a number `s`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Axpy {
    /// Leaves the result as it is.
    Keep,
    /// result = s · v.
    Set,
    /// result += s · v.
    Add,
    /// result -= s · v.
    Subtract,
    /// result = v / √s.
    Normalise,
}

/// One vector operation, with each workgroup's part of the squared norm of its result.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct AxpyDot {
    pub result: Field,
    pub axpy: Axpy,
    pub vector: Option<Field>,
    /// The scalar `s` is row `number` of this field, so that it can stay on the device.
    pub numbers: Field,
    pub number: usize,
    /// Gets each workgroup's part of the squared norm.
    pub products: Option<Field>,
}

/// A row costs little here, so a task has many.
pub(super) const GROUPS_IN_TASK: usize = 32;

/// A dot product in several sums at once, which the compiler can keep in SIMD registers.
#[inline(always)]
pub(super) fn product<R: Float>(a: &[f32], b: &[f32]) -> R {
    let term = |a: f32, b: f32| R::of(a.into()) * R::of(b.into());
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [R::ZERO; 16];
    for (a, b) in a.iter().zip(b) {
        for (i, sum) in sums.iter_mut().enumerate() {
            *sum = *sum + term(a[i], b[i]);
        }
    }
    let rest = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b));
    sums.into_iter().chain(rest).fold(R::ZERO, R::add)
}

impl Kernel for AxpyDot {
    fn describe(&self) -> Description {
        let (kept, factor) = match self.axpy {
            Axpy::Keep => (true, "0.0"),
            Axpy::Set => (false, "s"),
            Axpy::Add => (true, "s"),
            Axpy::Subtract => (true, "-s"),
            Axpy::Normalise => (false, "select(real(0.0), 1.0 / sqrt(s), s > 0.0)"),
        };
        let access = match self.axpy {
            Axpy::Keep => Access::Read,
            _ if kept => Access::Update,
            _ => Access::Write,
        };
        let stores = if access == Access::Read { "fn store_result(row: u32, value: result_row) {}" } else { "" };
        Description::by_workgroups("axpy_dot", self.result, wgsl!("ops/linalg/axpy_dot"))
            .binds("result", self.result, access)
            .defines(stores.to_owned())
            .may_bind("vector", self.vector, self.result.row, Access::Read)
            .reads("numbers", self.numbers)
            .count("number", self.number)
            .may_bind("products", self.products, Row::Scalar, Access::Write)
            .constant("KEPT", kept)
            .defines(format!("fn factor_of(s: real) -> real {{ return {factor}; }}"))
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        let s = store.read::<R>(self.numbers)[self.number];
        let (kept, factor) = match self.axpy {
            Axpy::Keep => (true, R::ZERO),
            Axpy::Set => (false, s),
            Axpy::Add => (true, s),
            Axpy::Subtract => (true, -s),
            Axpy::Normalise => (false, s.if_positive(R::ONE / s.sqrt(), R::ZERO)),
        };
        let (factor, group, instructions) =
            (factor.cast::<f32>(), WORKGROUP * self.result.row.width(), store.instructions);
        let vector = &*store.read_any::<f32>(self.vector);
        let results = &mut *store.write::<f32>(self.result);
        let groups = results.par_chunks_mut(group).enumerate().with_min_len(GROUPS_IN_TASK);
        let products = groups.map(|(index, results)| {
            let numbers = index * group..index * group + results.len();
            instructions.enter(
                #[inline(always)]
                || {
                    let pairs = results.iter_mut().zip(vector.get(numbers).unwrap_or_default());
                    for (result, &number) in pairs {
                        *result = if kept { *result } else { 0.0 } + factor * number;
                    }
                    if self.products.is_none() { R::ZERO } else { product(results, results) }
                },
            )
        });
        let products: Vec<R> = products.collect();
        store.write_any(self.products).iter_mut().for_each(|field| field.copy_from_slice(&products));
    }
}
