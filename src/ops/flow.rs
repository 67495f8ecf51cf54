//! A block's flow as kernels take it: its fields and its physics, how a shader binds them, and the CPU's view of them.

use crate::backend::cpu::lanes::{Lanes, Picks, Rows, load_lanes};
use crate::backend::cpu::{Float, Store};
use crate::backend::{Access, Description, Field};
use crate::case::{Model, ShockFix};
use crate::math::{Row, Vec3};
use crate::physics::closure::Closure;
use crate::physics::flux::Flux;
use crate::physics::gas::{Gas, Primitive};
use crate::physics::point::{Point, Transport};
use crate::physics::reconstruction::hydrostatic;
use crate::physics::turbulence::model::ModelOptions;
use crate::physics::turbulence::wall_law::WallLaw;
use crate::physics::unknowns::{SCALARS, Scalars, UNKNOWNS, Unknowns, unknowns_of};
use crate::physics::viscous::Fluid;
use crate::physics::volume_forces::{Ring, VolumeForces};

/// The moving frames of reference, in which the mesh is at rest.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Frame {
    /// That of each cell's frame.
    pub angular_velocities: Field,
    /// The grid velocity of each face, along its normal.
    pub speeds: Field,
}

/// The part of gravity that pressure can hold up, and which the reconstruction therefore allows for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Atmosphere {
    pub gravity: Vec3,
    /// Its work per mass from the origin to each cell, and to the cell that each ghost is a copy of.
    pub works: Field,
}

/// What low-Mach preconditioning needs. Only implicit steps with the all-speed flux have it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LowMach {
    /// The reference Mach number of each cell.
    pub reference_machs: Field,
    /// One number: the lowest speed that the preconditioned dissipation scales with.
    pub cutoff_speed: Field,
    /// Whether the run is unsteady, so that the reference Mach numbers allow for the physical time step.
    pub in_time: bool,
}

/// The unknowns at the ends of the last two time steps, for the backward difference (BDF2) of dual time stepping.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct EarlierStates {
    pub last: Field,
    pub before_last: Field,
    /// Three numbers w. The time derivative is w₀ (U − `last`) + w₁ (U − `before_last`), in conserved variables. w₂ is
    /// the ratio of this time step to the one before it.
    pub weights: Field,
}

/// The flow in one block, and the physics that governs it. A field over cells has the block's own cells first, and then
/// any ghosts.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Flow {
    pub cells: usize,
    /// The index of its first cell among those of all blocks.
    pub first_cell: usize,
    pub gas: Gas,
    pub state: Field,
    /// Absent at first order.
    pub gradients: Option<Field>,
    /// The limiter values of density, velocity and pressure. Only U-MUSCL needs them stored.
    pub limiter_values: Option<Field>,
    /// The shock sensor's value in each cell. Absent without a shock fix.
    pub shocks: Option<Field>,
    pub flux: Flux,
    pub shock_fix: ShockFix,
    pub low_mach: Option<LowMach>,
    pub model: Model,
    pub options: ModelOptions,
    pub fluid: Fluid,
    /// The transported scalars. Absent unless the model has any.
    pub scalars: Option<Field>,
    /// Absent in inviscid flow.
    pub transport: Option<Field>,
    pub frame: Option<Frame>,
    pub forces: VolumeForces,
    pub atmosphere: Option<Atmosphere>,
    /// In axisymmetric flow, the [`Ring`] of each cell.
    pub rings: Option<Field>,
    /// Source terms integrated over each cell: those of the case or the library's caller, the forces and the hoop terms.
    pub sources: Option<Field>,
}

impl Flow {
    /// Whether any source of the flow's own equations depends on the state.
    pub fn has_state_sources(&self) -> bool {
        self.rings.is_some() || self.forces != VolumeForces::default()
    }

    /// The fields over its cells that a face's flux reads.
    pub fn cell_fields(&self) -> Vec<Field> {
        let Self { state, scalars, gradients, limiter_values, shocks, transport, .. } = *self;
        let all = [Some(state), scalars, gradients, limiter_values, shocks, transport, self.reference_machs()];
        all.into_iter().flatten().collect()
    }

    pub fn reference_machs(&self) -> Option<Field> {
        self.low_mach.map(|it| it.reference_machs)
    }

    /// The cutoff speed in an unsteady run. The flux needs it in no other.
    pub fn cutoff_speed_in_time(&self) -> Option<Field> {
        self.low_mach.filter(|it| it.in_time).map(|it| it.cutoff_speed)
    }

    pub fn face_speeds(&self) -> Option<Field> {
        self.frame.map(|frame| frame.speeds)
    }

    pub fn angular_velocities(&self) -> Option<Field> {
        self.frame.map(|frame| frame.angular_velocities)
    }
}

/// The files that define the rows, and the physics that needs nothing from a description.
const PHYSICS: [&str; 9] = [
    wgsl!("physics/elementary"),
    wgsl!("physics/gas"),
    wgsl!("physics/unknowns"),
    wgsl!("physics/frame"),
    wgsl!("physics/reconstruction"),
    wgsl!("physics/viscous"),
    wgsl!("physics/point"),
    wgsl!("physics/boundary/data"),
    wgsl!("ops/rows"),
];

impl Description {
    /// Adds the shaders that define the rows and the basic pointwise physics.
    pub fn physics(self) -> Self {
        self.loop_bound("SCALARS", SCALARS).loop_bound("UNKNOWNS", UNKNOWNS).with_sources(PHYSICS)
    }

    /// Defines `FUNCTION()`, which gives a struct of these parameters.
    fn parameter_struct(self, function: &str, name: &str, members: &[(&'static str, f64)]) -> Self {
        let list: String = members.iter().map(|(member, _)| format!("parameters.{member}, ")).collect();
        let described = members.iter().fold(self, |described, &(member, value)| described.real(member, value));
        described.defines(format!("fn {function}() -> {name} {{ return {name}({list}); }}"))
    }

    /// Defines `the_gas()`, with the physics that needs it.
    pub fn gas(self, gas: Gas) -> Self {
        let described = match gas.curve {
            Some(curve) => self.parameter_struct("the_curve", "HeatCapacityCurve", &curve.members()),
            None => self.defines("fn the_curve() -> HeatCapacityCurve { return HeatCapacityCurve(); }".to_owned()),
        };
        described
            .physics()
            .with_sources([wgsl!("physics/heat_capacity_curve"), wgsl!("physics/gas/ideal")])
            .with_sources([wgsl!("physics/low_mach"), wgsl!("physics/pseudo_time")])
            .constant("THERMALLY_PERFECT", gas.curve.is_some())
            .parameter_struct("the_gas", "Gas", &gas.members())
    }

    /// Binds `state`, with the gas, `parameters.cells` and `parameters.first_cell`.
    pub fn flow(self, flow: Flow, access: Access) -> Self {
        self.gas(flow.gas)
            .count("cells", flow.cells)
            .count("first_cell", flow.first_cell)
            .binds("state", flow.state, access)
    }

    /// Binds the flow for reading, with the turbulence model and all of `closure.wgsl`.
    pub fn closure(self, flow: Flow) -> Self {
        let (model, properties) = (flow.model, flow.model.properties());
        let WallLaw { intercept, buffer_gain } = properties.wall_law.unwrap_or(WallLaw::PLAIN);
        self.flow(flow, Access::Read)
            .may_bind("scalars", flow.scalars, Row::of::<Scalars>(), Access::Read)
            .may_bind("transport", flow.transport, Row::of::<Transport>(), Access::Read)
            .with_sources([wgsl!("ops/flow"), wgsl!("physics/closure"), wgsl!("physics/turbulence/model")])
            .with_sources([
                wgsl!("physics/turbulence/wall_law"),
                wgsl!("physics/turbulence/detached_eddy"),
                model.wgsl(),
            ])
            .with_sources(properties.base_shader)
            .parameter_struct("the_fluid", "Fluid", &flow.fluid.members())
            .constant("VISCOUS", properties.is_viscous)
            .constant("THIN_LAYER_DIFFUSION", properties.has_thin_layer_diffusion)
            .constant("HAS_WALL_LAW", properties.wall_law.is_some())
            .defines(format!("fn the_wall_law() -> WallLaw {{ return WallLaw({intercept:?}, {buffer_gain:?}); }}"))
            .constant("FT2", flow.options.ft2)
            .constant("ROTATION_CORRECTION", flow.options.rotation_correction)
            .constant("SST_2003", flow.options.is_sst_2003)
            .constant("DETACHED_EDDY", flow.options.is_detached_eddy)
            .constant("QCR", flow.options.qcr)
            .real("sustained_k", flow.options.sustained[0])
            .real("sustained_omega", flow.options.sustained[1])
            .constant("SECOND_ORDER_SCALARS", flow.options.is_second_order)
            .real("min_cross_diffusion", flow.options.min_cross_diffusion)
    }

    pub fn angular_velocities(self, flow: Flow) -> Self {
        self.may_bind("angular_velocities", flow.angular_velocities(), Row::Vector, Access::Read)
    }

    /// Binds `rings`, with all of `volume_forces.wgsl`, which needs the [`closure`](Self::closure).
    pub fn volume_forces(self, flow: Flow) -> Self {
        let (force, gravity) = (flow.forces.per_volume, flow.forces.per_mass);
        let per_volume = [("force_x", force.x), ("force_y", force.y), ("force_z", force.z)];
        let per_mass = [("gravity_x", gravity.x), ("gravity_y", gravity.y), ("gravity_z", gravity.z)];
        self.with_source(wgsl!("physics/volume_forces"))
            .may_bind("rings", flow.rings, Row::of::<Ring>(), Access::Read)
            .parameter_struct("force_per_volume", "vec3<real>", &per_volume)
            .parameter_struct("force_per_mass", "vec3<real>", &per_mass)
    }

    /// Defines `HYDROSTATIC`, `held_gravity()` and `moved(state, displacement)`, as in [`FlowView::moved`].
    pub fn atmosphere(self, flow: Flow) -> Self {
        let Vec3 { x, y, z } = flow.atmosphere.map_or(Vec3::ZERO, |it| it.gravity);
        let moved = "fn moved(own: Primitive, displacement: vec3<real>) -> Primitive \
                     { if HYDROSTATIC { return hydrostatic(own, dot(held_gravity(), displacement)); } return own; }";
        self.parameter_struct("held_gravity", "vec3<real>", &[("held_x", x), ("held_y", y), ("held_z", z)])
            .constant("HYDROSTATIC", flow.atmosphere.is_some())
            .defines(moved.to_owned())
    }

    pub fn face_speeds(self, flow: Flow) -> Self {
        self.may_bind("face_speeds", flow.face_speeds(), Row::Scalar, Access::Read)
    }

    /// Defines `reference_mach_at(cell)`.
    pub fn reference_machs(self, flow: Flow) -> Self {
        let line = "fn reference_mach_at(cell: u32) -> real \
                    { return select(real(1.0), load_reference_machs(cell), HAS_REFERENCE_MACHS); }";
        self.may_bind("reference_machs", flow.reference_machs(), Row::Scalar, Access::Read).defines(line.to_owned())
    }
}

/// A flow on the CPU, with its physics. Fields that the model lacks are empty.
#[derive(Clone, Copy)]
pub struct FlowView<'a, R: Lanes> {
    closure: Closure<R>,
    gravity: Option<Vec3<R>>,
    pub state: &'a [Primitive<R::Scalar>],
    pub scalars: Rows<'a, R::Scalar>,
    pub transport: Rows<'a, R::Scalar>,
}

impl<R: Lanes> std::ops::Deref for FlowView<'_, R> {
    type Target = Closure<R>;

    #[inline(always)]
    fn deref(&self) -> &Closure<R> {
        &self.closure
    }
}

impl<R: Lanes> FlowView<'_, R> {
    pub fn with(store: &Store, flow: Flow, work: impl FnOnce(FlowView<R>)) {
        let options = flow.options.cast();
        work(FlowView {
            closure: Closure { gas: flow.gas.cast(), fluid: flow.fluid.map(R::of), model: flow.model, options },
            gravity: flow.atmosphere.map(|it| it.gravity.map(R::of)),
            state: &store.read(flow.state),
            scalars: store.read_leading(flow.scalars).rows(),
            transport: store.read_leading(flow.transport).rows(),
        });
    }

    /// What a state becomes over a displacement through its own atmosphere. With no gravity, it stays as it is.
    #[inline(always)]
    pub fn moved(&self, state: Primitive<R>, displacement: Vec3<R>) -> Primitive<R> {
        match self.gravity {
            Some(gravity) => hydrostatic(state, gravity.dot(displacement)),
            None => state,
        }
    }

    /// Loads one cell into each SIMD lane.
    #[inline(always)]
    pub fn points(&self, cells: &Picks) -> Point<R> {
        Point {
            state: load_lanes::<R, _, _>(self.state, cells),
            scalars: self.scalars.load::<R, _>(cells),
            transport: self.transport.load::<R, _>(cells),
        }
    }
}

impl<R: Float> FlowView<'_, R> {
    #[inline(always)]
    pub fn point(&self, cell: usize) -> Point<R> {
        Point { state: self.state[cell], scalars: self.scalars.get(cell), transport: self.transport.get(cell) }
    }

    #[inline(always)]
    pub fn unknowns(&self, cell: usize) -> Unknowns<R> {
        unknowns_of(self.state[cell], self.scalars.get(cell))
    }
}
