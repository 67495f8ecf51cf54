use super::port_sums::step_towards;
use super::{Float, Mirror, Store};
use crate::backend::kernels::RelaxPort;

impl Mirror for RelaxPort {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        let (sums, level) = (&*store.read::<R>(self.sums), &mut store.write::<R>(self.level)[0]);
        // A choked port would draw it down for ever.
        *level = (*level + R::of(self.share) * step_towards(sums, self.flow)).max(R::of(0.25) * sums[1] / sums[0]);
    }
}
