//! The vector updates of a Krylov method, each by a scalar that stays on the device.

use rayon::prelude::*;

use super::squared_norm::GROUPS_IN_TASK;
use crate::backend::cpu::{Float, Store};
use crate::backend::{Access, Description, Field, Kernel, WORKGROUP};

/// What [`UpdateVector`] does with a vector `v` and a number `s`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Axpy {
    /// result = s · v.
    Set,
    /// result += s · v.
    Add,
    /// result -= s · v.
    Subtract,
    /// result = v / √s.
    Normalise,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct UpdateVector {
    pub result: Field,
    pub axpy: Axpy,
    pub vector: Field,
    /// The scalar `s` is row `number` of this field.
    pub numbers: Field,
    pub number: usize,
}

impl UpdateVector {
    fn keeps_result(&self) -> bool {
        matches!(self.axpy, Axpy::Add | Axpy::Subtract)
    }
}

impl Kernel for UpdateVector {
    fn describe(&self) -> Description {
        let factor = match self.axpy {
            Axpy::Set | Axpy::Add => "s",
            Axpy::Subtract => "-s",
            Axpy::Normalise => "select(real(0.0), 1.0 / sqrt(s), s > 0.0)",
        };
        Description { whole_numbers: true, ..Description::new("axpy", self.result.rows, wgsl!("ops/linalg/axpy")) }
            .constant("SIZE", format!("{}u", self.result.row.width()))
            .binds("result", self.result, if self.keeps_result() { Access::Update } else { Access::Write })
            .reads("vector", self.vector)
            .reads("numbers", self.numbers)
            .count("number", self.number)
            .constant("KEPT", self.keeps_result())
            .defines(format!("fn factor_of(s: real) -> real {{ return {factor}; }}"))
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        let s = store.read::<R>(self.numbers)[self.number];
        let factor = match self.axpy {
            Axpy::Set | Axpy::Add => s,
            Axpy::Subtract => -s,
            Axpy::Normalise => s.if_positive(R::ONE / s.sqrt(), R::ZERO),
        };
        let (factor, kept, instructions) = (factor.cast::<f32>(), self.keeps_result(), store.instructions);
        let task = GROUPS_IN_TASK * WORKGROUP * self.result.row.width();
        let (vector, results) = (&*store.read::<f32>(self.vector), &mut *store.write::<f32>(self.result));
        results.par_chunks_mut(task).zip(vector.par_chunks(task)).for_each(|(results, vector)| {
            instructions.enter(
                #[inline(always)]
                || {
                    for (result, &number) in results.iter_mut().zip(vector) {
                        *result = if kept { *result } else { 0.0 } + factor * number;
                    }
                },
            );
        });
    }
}
