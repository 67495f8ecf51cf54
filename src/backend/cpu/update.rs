use super::collect::{Outflow, clear_outflow};
use super::lanes::{InLanes, Lanes};
use super::stage::Stepper;
use super::store::in_tasks;
use super::{Float, Mirror, Store};
use crate::backend::kernels::Update;
use crate::physics::gas::Primitive;

impl Mirror for Update {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        store.instructions.run::<R, R>(self, store);
        clear_outflow(store, self.net);
    }
}

impl InLanes for Update {
    fn run_in<R: Lanes, N: Lanes>(&self, store: &Store) {
        let states = &mut store.write::<Primitive<R::Scalar>>(self.flow.state)[..self.flow.cells];
        let mut saved = store.write_any::<Primitive<R::Scalar>>(self.saved);
        Stepper::<R>::with(store, self.flow, self.stage, |stepper| {
            Outflow::with(store, self.net, self.sides, |outflow| {
                in_tasks(states, saved.as_deref_mut(), &|first, states, saved| {
                    let before = states.to_vec();
                    saved.copy_from_slice(&before[..saved.len()]);
                    stepper.after_stage(outflow, first, &before, states);
                });
            });
        });
    }
}
