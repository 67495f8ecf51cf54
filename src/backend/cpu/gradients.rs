use super::lanes::{InLanes, Lanes, consecutive, gather, gather_any, gather_from, picks, prefetch, scatter};
use super::store::{entries, in_tasks};
use super::{Float, Mirror, Store};
use crate::backend::TILE;
use crate::backend::kernels::Gradients;
use crate::case::Limiter;
use crate::math::Vec3;
use crate::physics::gas::Primitive;
use crate::physics::limiter::{barth_jespersen, nishikawa, van_albada, venkatakrishnan};
use crate::physics::reconstruction::{Gradient, accumulated, change_along, difference};

/// How far a variable goes down and up.
#[derive(Default)]
struct Span<N> {
    down: N,
    up: N,
}

impl<N: Lanes> Span<N> {
    #[inline(always)]
    fn widen(&mut self, change: N) {
        (self.down, self.up) = (self.down.max(-change), self.up.max(change));
    }
}

struct Fields<'a, R: Lanes, N: Lanes> {
    state: &'a [Primitive<R::Scalar>],
    stencil_offsets: &'a [u32],
    stencil_cells: &'a [u32],
    weights: &'a [Vec3<N::Scalar>],
    side_offsets: &'a [u32],
    side_arms: &'a [Vec3<N::Scalar>],
    shocks: &'a [R::Scalar],
}

impl Mirror for Gradients {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        store.instructions.run::<R, N>(self, store);
    }
}

impl InLanes for Gradients {
    fn run_in<R: Lanes, N: Lanes>(&self, store: &Store) {
        let fields = Fields::<R, N> {
            state: &store.read(self.flow.state),
            stencil_offsets: &store.read(self.stencils.table.offsets),
            stencil_cells: &store.read(self.stencils.cells),
            weights: &store.read(self.stencils.weights),
            side_offsets: &store.read(self.sides.table.offsets),
            side_arms: &store.read(self.sides.arms),
            shocks: &store.read_any(self.flow.shocks),
        };
        let gradients = &mut store.write::<Gradient<N::Scalar>>(self.gradients)[..self.flow.cells];
        let mut shares = store.write_any::<Vec3<N::Scalar>>(self.flow.shares);
        in_tasks(
            gradients,
            shares.as_deref_mut().map(|shares| &mut shares[..self.flow.cells]),
            &|first, gradients, shares| {
                R::enter(
                    #[inline(always)]
                    || {
                        let mut velocity_changes = Vec::new();
                        for at in (0..gradients.len()).step_by(R::COUNT) {
                            prefetch(gradients, at + TILE, R::COUNT);
                            let (gradient, share) = self.limited(&fields, first + at, &mut velocity_changes);
                            scatter::<N, _, _>(gradients, at, gradient);
                            scatter::<N, _, _>(shares, at, share);
                        }
                    },
                );
            },
        );
    }
}

impl Gradients {
    #[inline(always)]
    fn limiter<N: Lanes>(&self, room: N, step: N, slack: N) -> N {
        let slack = slack + N::of(Self::LEAST_SLACK);
        match self.limiter {
            Limiter::BarthJespersen => barth_jespersen(room, step, slack),
            Limiter::VanAlbada => van_albada(room, step, slack),
            Limiter::Nishikawa => nishikawa(room, step, slack),
            _ => venkatakrishnan(room, step, slack),
        }
    }

    /// Of density or pressure, whose value in the cell is `own`.
    #[inline(always)]
    fn share<N: Lanes>(&self, room: Span<N>, steps: Span<N>, own: N, size: N) -> N {
        let slack = N::of(self.threshold * self.threshold) * size * size;
        // No face may exceed the cell's own by over half, or a cell at a wall could give away more than it holds.
        let up = room.up.min(N::HALF * own);
        self.limiter(room.down, steps.down, slack).min(self.limiter(up, steps.up, slack)).min(N::ONE)
    }

    /// The gradients and the shares of the cells from `first` on.
    #[inline(always)]
    fn limited<R: Lanes, N: Lanes>(
        &self,
        fields: &Fields<R, N>,
        first: usize,
        velocity_changes: &mut Vec<Vec3<N>>,
    ) -> (Gradient<N>, Vec3<N>) {
        prefetch(fields.state, first + 8 * TILE, R::COUNT);
        let cells = consecutive::<R>(first, self.flow.cells);
        let own: Primitive<R> = gather::<R, _, _>(fields.state, &cells);
        let mut gradient = Gradient::<N>::default();
        let [mut density_room, mut pressure_room, mut density_steps, mut pressure_steps] = <[Span<N>; 4]>::default();
        let stencil = entries(fields.stencil_offsets, first);
        let next_tile = stencil.len() * TILE;
        velocity_changes.resize(stencil.len(), Vec3::ZERO);
        for (entry, velocity_change) in stencil.zip(&mut *velocity_changes) {
            prefetch(fields.weights, entry + next_tile, R::COUNT);
            prefetch(fields.stencil_cells, entry + 2 * next_tile, R::COUNT);
            let others = &fields.stencil_cells[entry..entry + R::COUNT];
            let other = gather::<R, _, _>(fields.state, &picks::<R>(|lane| others[lane] as usize));
            let change = difference(other, own).map(R::cast);
            gradient = accumulated(gradient, change, gather_from::<N, _, _>(fields.weights, entry));
            density_room.widen(change.density);
            pressure_room.widen(change.pressure);
            *velocity_change = change.velocity;
        }
        if self.limiter == Limiter::None {
            return (gradient, Vec3::new(N::ONE, N::ONE, N::ONE));
        }

        let density: N = own.density.cast();
        let stiffness: N = (R::of(self.flow.gamma) * own.pressure).cast();
        let velocity_slack = N::of(self.threshold * self.threshold) * stiffness / density;
        let mut velocity_share = N::ONE;
        let sides = entries(fields.side_offsets, first);
        let next_tile = sides.len() * TILE;
        for entry in sides {
            prefetch(fields.side_arms, entry + next_tile, R::COUNT);
            let step = change_along(gradient, gather_from::<N, _, _>(fields.side_arms, entry));
            density_steps.widen(step.density);
            pressure_steps.widen(step.pressure);

            // Velocity is limited along its own step. All three arguments carry that step's length, which cancels.
            let mut room = N::ZERO;
            for change in &*velocity_changes {
                room = room.max(change.dot(step.velocity));
            }
            let reach = step.velocity.dot(step.velocity);
            velocity_share = velocity_share.min(self.limiter(room, reach, velocity_slack * reach));
        }

        let shock: R = gather_any::<R, _, _>(fields.shocks, &cells);
        let density_share = self.share(density_room, density_steps, density, density);
        let pressure_share = self.share(pressure_room, pressure_steps, own.pressure.cast(), stiffness);
        let shares = Vec3::new(density_share, velocity_share, pressure_share) * (R::ONE - shock).cast();
        let Gradient { density, velocity, pressure } = gradient;
        let (density, velocity, pressure) = (density * shares.x, velocity.scaled(shares.y), pressure * shares.z);
        (Gradient { density, velocity, pressure }, shares)
    }
}
