use rayon::prelude::*;

use super::check_gas::check_gas;
use super::deposit::Shareable;
use super::{Float, Mirror, Store, TASK};
use crate::backend::Field;
use crate::backend::kernels::{Operation, Pointwise};
use crate::physics::gas::{Gas, advanced, times};

fn magnitude<R: Float>(value: R) -> R {
    if value.into().is_nan() { R::of(f64::INFINITY) } else { value.abs() }
}

impl Pointwise {
    /// `work` gets a row's number, and that row of the operand and of the result.
    fn for_rows<R: Float>(&self, store: &Store, work: impl Fn(usize, &[R], &mut [R]) + Sync) {
        let (width, operand, mut result) =
            (self.operand.row.width(), store.read(self.operand), store.write(self.result));
        let rows = operand.par_chunks(width).zip(result.par_chunks_mut(width)).enumerate().with_min_len(TASK);
        rows.for_each(|(row, (operand, result))| work(row, operand, result));
    }
}

impl Mirror for Pointwise {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        let first_of = |field: Field| store.read::<R>(field)[0];
        match self.operation {
            Operation::Product(other) => {
                let other = &*store.read::<R>(other);
                self.for_rows::<R>(store, |row, operand, result| {
                    (0..operand.len()).for_each(|k| result[k] = operand[k] * other[row * operand.len() + k]);
                });
            }
            Operation::Magnitude => self.for_rows::<R>(store, |_, operand, result| {
                (0..operand.len()).for_each(|k| result[k] = magnitude(operand[k]));
            }),
            Operation::Step { step, paces } => {
                let (step, paces) = (first_of(step), &*store.read::<R>(paces));
                self.for_rows::<R>(store, |row, outflow, result| {
                    (0..outflow.len()).for_each(|k| result[k] = result[k] - step * paces[row] * outflow[k]);
                });
            }
            Operation::GasStep { step, paces, gamma, faults } => {
                let mut faults = store.write::<u32>(faults);
                let faults = u32::shared(&mut faults);
                let (step, paces, gas) = (first_of(step), &*store.read::<R>(paces), Gas::<R>::new(gamma));
                self.for_rows::<R>(store, |row, outflow, result| {
                    let state = &mut bytemuck::cast_slice_mut(result)[0];
                    *state = advanced(gas, *state, times(bytemuck::cast_slice(outflow)[0], -(step * paces[row])));
                    check_gas(faults, row, *state);
                });
            }
        }
    }
}
