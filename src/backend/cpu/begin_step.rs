use std::array::from_fn;

use super::store::{fill, in_tasks};
use super::{Float, Mirror, Store};
use crate::backend::kernels::BeginStep;
use crate::backend::kernels::rows::{Unknowns, flow_part, unknowns_of};
use crate::physics::gas::Primitive;

impl Mirror for BeginStep {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        let ratio = store.read::<R>(self.past.weights)[2];
        let state = &mut store.write::<Primitive<R>>(self.flow.state)[..self.flow.cells];
        let mut turbulence = store.write_any::<[R; 2]>(self.flow.turbulence);
        let (last, before_last) =
            (&mut *store.write::<Unknowns<R>>(self.past.last), &mut *store.write::<Unknowns<R>>(self.past.before_last));
        before_last.copy_from_slice(last);
        let present = turbulence.as_deref();
        fill(last, |cell| unknowns_of(state[cell], present.map_or([R::ZERO; 2], |rows| rows[cell])));

        let kernel = |cell: usize| {
            let now = last[cell];
            let change: Unknowns<R> = from_fn(|i| (now[i] - before_last[cell][i]) * ratio);
            let is_small = |i: usize| change[i].abs() < R::of(Self::MOST_CHANGE) * now[i].abs();
            let is_smooth = is_small(0) && is_small(4);
            let next: Unknowns<R> =
                from_fn(|i| if is_smooth && (i < 5 || is_small(i)) { now[i] + change[i] } else { now[i] });
            (flow_part(next), [next[5], next[6]])
        };
        in_tasks(state, turbulence.as_deref_mut(), &|first, states, turbulence| {
            for (at, state) in states.iter_mut().enumerate() {
                let variables;
                (*state, variables) = kernel(first + at);
                turbulence.get_mut(at).into_iter().for_each(|row| *row = variables);
            }
        });
    }
}
