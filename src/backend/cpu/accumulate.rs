use rayon::prelude::*;

use super::{Float, Mirror, Store, TASK};
use crate::backend::kernels::Accumulate;
use crate::backend::kernels::rows::{AVERAGED, Clock, Moments, unknowns_of};
use crate::physics::gas::Primitive;

impl Mirror for Accumulate {
    /// West's weighted update, Commun. ACM 22 (1979), which keeps the digits of a small variance about a large mean.
    fn run<R: Float, N: Float>(&self, store: &Store) {
        let (clock, since) = (store.read::<Clock<R>>(self.clock)[0], store.read::<R>(self.since)[0]);
        if clock.step <= R::ZERO || clock.next_time <= since {
            return;
        }
        let share = (clock.next_time - clock.time.max(since)) / (clock.next_time - since);
        let (states, all) =
            (&*store.read::<Primitive<R>>(self.flow.state), &mut *store.write::<Moments<R>>(self.moments));
        all.par_iter_mut().zip(states).with_min_len(TASK).for_each(|(moments, &state)| {
            let mut away = unknowns_of(state, [state.pressure / state.density, R::ZERO]);
            for i in 0..AVERAGED {
                away[i] = away[i] - moments[i];
                moments[i] = moments[i] + share * away[i];
                moments[AVERAGED + i] = (R::ONE - share) * (moments[AVERAGED + i] + share * away[i] * away[i]);
            }
            for i in 0..3 {
                let product = away[1 + i] * away[1 + (i + 1) % 3];
                moments[2 * AVERAGED + i] = (R::ONE - share) * (moments[2 * AVERAGED + i] + share * product);
            }
        });
    }
}
