use rayon::prelude::*;

use super::{Float, Mirror, Store, TASK};
use crate::backend::kernels::{Amount, KeepAmount};
use crate::physics::gas::{Gas, Primitive, conserved};

impl Mirror for KeepAmount {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        let ratio = self.totals.map(|field| store.read::<R>(field)).map_or(R::ONE, |totals| totals[0] / totals[1]);
        let (states, amounts) =
            (&mut *store.write::<Primitive<R>>(self.flow.state), &mut *store.write::<R>(self.amounts));
        let inverse_volumes = &*store.read::<R>(self.inverse_volumes);
        let (gas, is_mass) = (Gas::new(self.flow.gamma), self.amount == Amount::Mass);
        states.par_iter_mut().zip(amounts).zip(inverse_volumes).with_min_len(TASK).for_each(
            |((state, amount), &inverse_volume)| {
                state.density = state.density * if is_mass { ratio } else { R::ONE };
                state.pressure = state.pressure * ratio;
                *amount = if is_mass { state.density } else { conserved(gas, *state).energy } / inverse_volume;
            },
        );
    }
}
