use super::store::{entries, fill_both};
use super::{Float, Mirror, Store};
use crate::backend::kernels::Gradients;
use crate::case::Limiter;
use crate::math::Vec3;
use crate::physics::gas::Primitive;
use crate::physics::limiter::{barth_jespersen, nishikawa, van_albada, venkatakrishnan};
use crate::physics::reconstruction::{Gradient, accumulated, change_along, difference};

/// How far density and pressure go down and up.
#[derive(Default)]
struct Span<N> {
    down: [N; 2],
    up: [N; 2],
}

impl<N: Float> Span<N> {
    #[inline(always)]
    fn widen(&mut self, change: Primitive<N>) {
        for (i, value) in [change.density, change.pressure].into_iter().enumerate() {
            self.down[i] = self.down[i].max(-value);
            self.up[i] = self.up[i].max(value);
        }
    }
}

impl Mirror for Gradients {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        match self.limiter {
            Limiter::BarthJespersen => self.run_with::<R, N>(store, barth_jespersen),
            Limiter::VanAlbada => self.run_with::<R, N>(store, van_albada),
            Limiter::Nishikawa => self.run_with::<R, N>(store, nishikawa),
            _ => self.run_with::<R, N>(store, venkatakrishnan),
        }
    }
}

impl Gradients {
    fn run_with<R: Float, N: Float>(&self, store: &Store, limiter: impl Fn(N, N, N) -> N + Sync) {
        let state = &*store.read::<Primitive<R>>(self.flow.state);
        let stencil_offsets = &*store.read::<u32>(self.stencils.table.offsets);
        let stencil_cells = &*store.read::<u32>(self.stencils.cells);
        let weights = &*store.read::<Vec3<N>>(self.stencils.weights);
        let side_offsets = &*store.read::<u32>(self.sides.table.offsets);
        let side_arms = &*store.read::<Vec3<N>>(self.sides.arms);
        let shocks = &*store.read_any::<R>(self.flow.shocks);
        let limiter = |room, step, slack| limiter(room, step, slack + N::of(Self::LEAST_SLACK));
        let threshold_squared = N::of(self.threshold * self.threshold);

        let kernel = |cell: usize, velocity_changes: &mut Vec<Vec3<N>>| {
            let own = state[cell];
            let mut gradient = Gradient::<N>::default();
            let mut room = Span::default();
            velocity_changes.clear();
            for entry in entries(stencil_offsets, cell) {
                let change = difference(state[stencil_cells[entry] as usize], own).map(R::cast);
                gradient = accumulated(gradient, change, weights[entry]);
                room.widen(change);
                velocity_changes.push(change.velocity);
            }
            if self.limiter == Limiter::None {
                return (gradient, Vec3::new(N::ONE, N::ONE, N::ONE));
            }

            let density: N = own.density.cast();
            let stiffness: N = (R::of(self.flow.gamma) * own.pressure).cast();
            let velocity_slack = threshold_squared * stiffness / density;
            let mut steps = Span::default();
            let mut velocity_share = N::ONE;
            for entry in entries(side_offsets, cell) {
                let step = change_along(gradient, side_arms[entry]);
                steps.widen(step);

                // Velocity is limited along its own step. All three arguments carry that step's length, which cancels.
                let room = velocity_changes.iter().fold(N::ZERO, |room, change| room.max(change.dot(step.velocity)));
                let reach = step.velocity.dot(step.velocity);
                velocity_share = velocity_share.min(limiter(room, reach, velocity_slack * reach));
            }

            // No face may exceed the cell's own by over half, or a cell at a wall could give away more than it holds.
            room.up = [room.up[0].min(N::HALF * density), room.up[1].min(N::HALF * own.pressure.cast())];
            let share = |i: usize, size: N| {
                let slack = threshold_squared * size * size;
                limiter(room.down[i], steps.down[i], slack).min(limiter(room.up[i], steps.up[i], slack)).min(N::ONE)
            };
            let smooth = shocks.get(cell).map_or(N::ONE, |&strength| (R::ONE - strength).cast());
            let shares = Vec3::new(share(0, density), velocity_share, share(1, stiffness)) * smooth;
            let Gradient { density, velocity, pressure } = gradient;
            (
                Gradient {
                    density: density * shares.x,
                    velocity: velocity.scaled(shares.y),
                    pressure: pressure * shares.z,
                },
                shares,
            )
        };

        let gradients = &mut store.write::<Gradient<N>>(self.gradients)[..self.flow.cells];
        fill_both(gradients, store.write_any(self.flow.shares).as_deref_mut(), Vec::new, kernel);
    }
}
