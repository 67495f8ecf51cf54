use rayon::prelude::*;

use super::check_gas::check_gas;
use super::deposit::Shareable;
use super::{Float, Mirror, Store, TASK};
use crate::backend::kernels::{GasState, Step};
use crate::physics::gas::{Gas, advanced, times};

impl Step {
    /// `work` gets a row's number, the factor on its outflow, that outflow and its state.
    fn for_rows<R: Float>(&self, store: &Store, work: impl Fn(usize, R, &[R], &mut [R]) + Sync) {
        let (step, paces) = (store.read::<R>(self.step)[0], &*store.read::<R>(self.paces));
        let (width, outflow, mut state) = (self.outflow.row.width(), store.read(self.outflow), store.write(self.state));
        let rows = outflow.par_chunks(width).zip(state.par_chunks_mut(width)).enumerate().with_min_len(TASK);
        rows.for_each(|(row, (outflow, state))| work(row, step * paces[row], outflow, state));
    }
}

impl Mirror for Step {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        let Some(GasState { gamma, faults }) = self.gas else {
            return self.for_rows::<R>(store, |_, factor, outflow, values| {
                (0..outflow.len()).for_each(|k| values[k] = values[k] - factor * outflow[k]);
            });
        };
        let mut faults = store.write::<u32>(faults);
        let (faults, gas) = (u32::shared(&mut faults), Gas::<R>::new(gamma));
        self.for_rows::<R>(store, |row, factor, outflow, state| {
            let state = &mut bytemuck::cast_slice_mut(state)[0];
            *state = advanced(gas, *state, times(bytemuck::cast_slice(outflow)[0], -factor));
            check_gas(faults, row, *state);
        });
    }
}
