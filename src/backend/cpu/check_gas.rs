use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::deposit::Shareable;
use super::{Float, Mirror, Store, TASK};
use crate::backend::kernels::{CheckGas, Fault, GAS_WORD};
use crate::physics::gas::Primitive;

#[inline(always)]
fn is_positive_number<R: Float>(value: R) -> bool {
    value.cast::<f32>().to_bits().wrapping_sub(1) < f32::MAX.to_bits()
}

#[inline(always)]
pub(super) fn check_gas<R: Float>(faults: &[AtomicU32], row: usize, state: Primitive<R>) {
    let speeds = R::ONE + state.velocity.x.abs() + state.velocity.y.abs() + state.velocity.z.abs();
    if !(is_positive_number(state.density) && is_positive_number(state.pressure) && is_positive_number(speeds)) {
        faults[GAS_WORD].fetch_max(Fault::DensityLow.word(row), Relaxed);
    }
}

impl Mirror for CheckGas {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        let (states, mut faults) = (&*store.read::<Primitive<R>>(self.state), store.write::<u32>(self.faults));
        let faults = u32::shared(&mut faults);
        states.par_iter().enumerate().with_min_len(TASK).for_each(|(row, &state)| check_gas(faults, row, state));
    }
}
