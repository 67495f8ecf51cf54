use super::reconstruct::reconstructed;
use super::{Float, Mirror, Store};
use crate::backend::kernels::{HISTORY_PAGE, SampleProbes};
use crate::math::Vec3;
use crate::physics::gas::Primitive;
use crate::physics::reconstruction::Gradient;

impl Mirror for SampleProbes {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        let state = &*store.read::<Primitive<R>>(self.flow.state);
        let gradients = &*store.read_any::<Gradient<N>>(self.flow.gradients);
        let steps = store.read_any::<u32>(self.steps).first().map_or(0, |&steps| steps as usize);
        let samples = &mut store.write(self.samples)[steps % HISTORY_PAGE * self.probes..];
        for (&[cell, place], &arm) in store.read::<[u32; 2]>(self.places).iter().zip(&*store.read::<Vec3<N>>(self.arms))
        {
            samples[place as usize] = reconstructed(state, gradients, cell as usize, arm);
        }
    }
}
