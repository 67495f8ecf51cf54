//! Each cell's limited gradient of density, velocity and pressure, for the MUSCL reconstruction.
//!
//! The gradient is Σ weight · (neighbour - cell) over a stencil, whose weights make it a least-squares or a Green-Gauss
//! one. It is then multiplied by a value of the [slope limiter](crate::physics::limiter): one each for density and
//! pressure, and one for the whole velocity, which is limited along its own change so that the axes do not matter.
//!
//! Under gravity, each neighbour is first brought to the cell's height, through its own atmosphere.

use rayon::prelude::*;

use crate::backend::cpu::lanes::{
    InLanes, Lanes, consecutive, load_lanes, load_lanes_from, load_lanes_or_zero, picks, prefetch, store_lanes,
};
use crate::backend::cpu::store::optional_tasks;
use crate::backend::cpu::{Float, Store, TASK};
use crate::backend::{Access, Description, Field, Kernel, TILE};
use crate::math::{Row, Vec3};
use crate::ops::flow::Flow;
use crate::ops::tables::{Sides, Stencils, entries};
use crate::physics::gas::{Primitive, bulk_modulus};
use crate::physics::limiter::Limiter;
use crate::physics::reconstruction::{Gradient, accumulated, change_along, difference, hydrostatic};
use crate::physics::shock::ShockFix;
use crate::physics::shock::{flattening, shock_strength};

/// In a strong shock the gradients are flattened to zero. With the shock fix `hlle`, this kernel is also the shock
/// sensor, which spares an explicit stage a pass over the cells.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Gradients {
    pub flow: Flow,
    /// It takes the flow's cells from this one on, which starts a tile.
    pub first_row: usize,
    pub stencils: Stencils,
    pub sides: Sides,
    pub limiter: Limiter,
    /// Changes below this fraction of the cell's density, speed of sound and γp are not limited.
    pub threshold: f64,
    pub gradients: Field,
}

impl Gradients {
    /// Added to every ε², so that a flat field is not 0 / 0.
    pub const MIN_EPSILON_SQUARED: f64 = 1e-30;

    /// The neighbours whose velocities the shader keeps in registers for the limiter. It fetches any others again.
    const MAX_KEPT: usize = 16;

    pub fn senses_shocks(&self) -> bool {
        self.flow.shock_fix == ShockFix::Hlle
    }
}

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
    shocks: &'a [N::Scalar],
    works: &'a [R::Scalar],
}

impl Kernel for Gradients {
    fn describe(&self) -> Description {
        let limited = self.limiter != Limiter::None;
        let name = self.limiter.name();
        let call = if limited { format!("{name}(a, b, epsilon_squared + MIN_EPSILON_SQUARED)") } else { "1.0".into() };
        let kept = self.stencils.table.min_width.min(Self::MAX_KEPT);
        Description::new("gradients", self.flow.cells - self.first_row, wgsl!("ops/residual/gradients"))
            .with_sources([wgsl!("physics/limiter"), wgsl!("physics/shock")])
            .loop_bound("KEPT", kept)
            .flow(self.flow, Access::Read)
            .table("stencil_of", "stencil_offsets", self.stencils.table)
            .reads("stencil_cells", self.stencils.cells)
            .reads("weights", self.stencils.weights)
            .table("sides_of", "side_offsets", self.sides.table)
            .may_bind("side_arms", limited.then_some(self.sides.arms), Row::Vector, Access::Read)
            .may_bind("shocks", self.flow.shocks.filter(|_| !self.senses_shocks()), Row::Scalar, Access::Read)
            .may_bind("sensed", self.flow.shocks.filter(|_| self.senses_shocks()), Row::Scalar, Access::Write)
            .may_bind("works", self.flow.atmosphere.map(|it| it.works), Row::Scalar, Access::Read)
            .writes("gradients", self.gradients)
            .may_bind("limiter_values", self.flow.limiter_values, Row::Vector, Access::Write)
            .fraction(self.flow.cells - self.first_row, self.gradients.rows)
            .count("first_row", self.first_row)
            .real("threshold_squared", self.threshold * self.threshold)
            .constant("MIN_EPSILON_SQUARED", format!("{:e}", Self::MIN_EPSILON_SQUARED))
            .defines(format!(
                "fn limiter(a: narrow, b: narrow, epsilon_squared: narrow) -> narrow {{ return {call}; }}"
            ))
    }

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
            works: &store.read_any(self.flow.atmosphere.map(|it| it.works)),
            shocks: &store.read_any(self.flow.shocks.filter(|_| !self.senses_shocks())),
        };
        let (rows, cells) = (self.first_row..self.flow.cells, self.flow.cells - self.first_row);
        let gradients = &mut store.write::<Gradient<N::Scalar>>(self.gradients)[rows.clone()];
        let mut limiter_values = store.write_any::<Vec3<N::Scalar>>(self.flow.limiter_values);
        let mut sensed = store.write_any::<N::Scalar>(self.flow.shocks.filter(|_| self.senses_shocks()));
        let limiter_values = optional_tasks(
            limiter_values.as_deref_mut().map(|limiter_values| &mut limiter_values[rows.clone()]),
            cells,
        );
        let sensed = optional_tasks(sensed.as_deref_mut().map(|sensed| &mut sensed[rows]), cells);
        let tasks = (gradients.par_chunks_mut(TASK), limiter_values, sensed).into_par_iter().enumerate();
        tasks.for_each(|(task, (gradients, limiter_values, sensed))| {
            let (limiter_values, sensed) = (limiter_values.unwrap_or_default(), sensed.unwrap_or_default());
            R::enter(
                #[inline(always)]
                || {
                    let mut velocity_changes = Vec::new();
                    for at in (0..gradients.len()).step_by(R::COUNT) {
                        prefetch(gradients, at + TILE, R::COUNT);
                        let (gradient, limiter_value, shock) =
                            self.limited(&fields, self.first_row + task * TASK + at, &mut velocity_changes);
                        store_lanes::<N, _, _>(gradients, at, gradient);
                        store_lanes::<N, _, _>(limiter_values, at, limiter_value);
                        store_lanes::<N, _, _>(sensed, at, shock);
                    }
                },
            );
        });
    }
}

impl Gradients {
    /// Where `significance` is not positive, the limiter would give 1, and it gets plain numbers that give the same.
    /// Its powers of rounding noise would be subnormal in f32, which Intel's processors are very slow to make.
    #[inline(always)]
    fn limiter<N: Lanes>(&self, significance: N, delta_max: N, delta_face: N, epsilon_squared: N) -> N {
        self.limiter.value(
            significance.if_positive(delta_max, N::ZERO),
            significance.if_positive(delta_face, N::ZERO),
            significance.if_positive(epsilon_squared + N::of(Self::MIN_EPSILON_SQUARED), N::ONE),
        )
    }

    /// The fraction of a variable's size by which it may change on a face with the limiter still idle.
    #[inline(always)]
    fn idle_change<N: Lanes>(&self) -> N {
        let machine_epsilon = if size_of::<N::Scalar>() == 4 { f32::EPSILON.into() } else { f64::EPSILON };
        N::of(self.threshold * self.limiter.idle_fraction(machine_epsilon))
    }

    /// Of density or pressure, whose value in the cell is `own`.
    #[inline(always)]
    fn limiter_value<N: Lanes>(&self, delta_max: Span<N>, delta_face: Span<N>, own: N, size: N) -> N {
        let (epsilon_squared, idle) =
            (N::of(self.threshold * self.threshold) * size * size, self.idle_change::<N>() * size);
        // No face may exceed the cell's own by over half, or a cell at a wall could give away more than it holds.
        let max_up = delta_max.up.min(N::HALF * own);
        let down = self.limiter(delta_face.down - idle, delta_max.down, delta_face.down, epsilon_squared);
        down.min(self.limiter(delta_face.up - idle, max_up, delta_face.up, epsilon_squared)).min(N::ONE)
    }

    /// The gradients, the limiter values and the shock strengths of the cells from `first` on.
    #[inline(always)]
    fn limited<R: Lanes, N: Lanes>(
        &self,
        fields: &Fields<R, N>,
        first: usize,
        velocity_changes: &mut Vec<Vec3<N>>,
    ) -> (Gradient<N>, Vec3<N>, N) {
        prefetch(fields.state, first + 8 * TILE, R::COUNT);
        let cells = consecutive::<R>(first, self.flow.cells);
        let own: Primitive<R> = load_lanes::<R, _, _>(fields.state, &cells);
        let mut gradient = Gradient::<N>::default();
        let [mut density_delta_max, mut pressure_delta_max, mut density_delta_faces, mut pressure_delta_faces] =
            <[Span<N>; 4]>::default();
        let mut weight_squares = N::of(Self::MIN_EPSILON_SQUARED);
        let stencil = entries(fields.stencil_offsets, first);
        let next_tile = stencil.len() * TILE;
        velocity_changes.resize(stencil.len(), Vec3::ZERO);
        for (entry, velocity_change) in stencil.zip(&mut *velocity_changes) {
            prefetch(fields.weights, entry + next_tile, R::COUNT);
            prefetch(fields.stencil_cells, entry + 2 * next_tile, R::COUNT);
            let others = &fields.stencil_cells[entry..entry + R::COUNT];
            let others = &picks::<R>(|lane| others[lane] as usize);
            let mut other = load_lanes::<R, _, _>(fields.state, others);
            if !fields.works.is_empty() {
                let work = load_lanes::<R, _, R>(fields.works, &cells) - load_lanes::<R, _, R>(fields.works, others);
                other = hydrostatic(other, work);
            }
            let change = difference(other, own).map(R::cast);
            let weight: Vec3<N> = load_lanes_from::<N, _, _>(fields.weights, entry);
            gradient = accumulated(gradient, change, weight);
            weight_squares = weight_squares + weight.dot(weight);
            density_delta_max.widen(change.density);
            pressure_delta_max.widen(change.pressure);
            *velocity_change = change.velocity;
        }
        let (density, pressure): (N, N) = (own.density.cast(), own.pressure.cast());
        let mut shock: N = load_lanes_or_zero::<N, _, _>(fields.shocks, &cells);
        let mut flattened = shock;
        if self.senses_shocks() {
            // Streams that meet or part count by their dynamic pressure, before the static one shows it.
            let dilatation = gradient.velocity.x.x + gradient.velocity.y.y + gradient.velocity.z.z;
            let highest =
                pressure + pressure_delta_max.up + N::HALF * density * dilatation * dilatation / weight_squares;
            let ratio = highest / (pressure - pressure_delta_max.down).max(N::of(1e-3) * pressure);
            (shock, flattened) = (shock_strength(ratio), flattening(ratio));
        }
        if self.limiter == Limiter::None {
            return (gradient, Vec3::new(N::ONE, N::ONE, N::ONE), shock);
        }

        let stiffness: N = bulk_modulus(self.flow.gas.cast(), own).cast();
        let velocity_epsilon_squared = N::of(self.threshold * self.threshold) * stiffness / density;
        let idle_speed = self.idle_change::<N>() * (stiffness / density).sqrt();
        let mut velocity_limiter_value = N::ONE;
        let sides = entries(fields.side_offsets, first);
        let next_tile = sides.len() * TILE;
        for entry in sides {
            prefetch(fields.side_arms, entry + next_tile, R::COUNT);
            let delta_face = change_along(gradient, load_lanes_from::<N, _, _>(fields.side_arms, entry));
            density_delta_faces.widen(delta_face.density);
            pressure_delta_faces.widen(delta_face.pressure);

            // Velocity is limited along its own change. All three arguments carry that one's length, which cancels.
            let Vec3 { x, y, z } = delta_face.velocity;
            let significance = x.abs() + y.abs() + z.abs() - idle_speed;
            let (along, mut delta_max) = (Vec3::select(significance, delta_face.velocity, Vec3::ZERO), N::ZERO);
            for change in &*velocity_changes {
                delta_max = delta_max.max(change.dot(along));
            }
            let squared = along.dot(along);
            let value = self.limiter(significance, delta_max, squared, velocity_epsilon_squared * squared);
            velocity_limiter_value = velocity_limiter_value.min(value);
        }

        let density_limiter_value = self.limiter_value(density_delta_max, density_delta_faces, density, density);
        let pressure_limiter_value = self.limiter_value(pressure_delta_max, pressure_delta_faces, pressure, stiffness);
        let limiter_values =
            Vec3::new(density_limiter_value, velocity_limiter_value, pressure_limiter_value) * (N::ONE - flattened);
        let Gradient { density, velocity, pressure } = gradient;
        let (density, velocity, pressure) =
            (density * limiter_values.x, velocity.scaled(limiter_values.y), pressure * limiter_values.z);
        (Gradient { density, velocity, pressure }, limiter_values, shock)
    }
}
