//! The state that a run starts from: the case's `[initial]`, or else a guess from its boundaries.

use rayon::prelude::*;

use super::cell_fields::flow_at_centres;
use super::conditions::BoundaryConditions;
use super::exterior::{Exterior, ExteriorState};
use super::frame::Frames;
use super::span::meridional_mean;
use crate::Result;
use crate::case::{Axis, Case, Condition, PrescribedVelocity, State, Turbulence};
use crate::math::Vec3;
use crate::mesh::Mesh;
use crate::physics::gas::Primitive;
use crate::physics::turbulence::model::{InflowLevels, StartingCell};
use crate::physics::turbulence::wall_law::KARMAN;
use crate::physics::unknowns::Scalars;

impl From<State> for Primitive {
    fn from(State { density, velocity, pressure }: State) -> Self {
        Self { density, velocity, pressure }
    }
}

/// A guess at the flow's direction through a rotor. It is interpolated from the inlets' normal to the outlets'.
#[derive(Clone, Copy)]
struct ThroughFlow {
    /// A linear cascade has none.
    axis: Option<Axis>,
    /// Of the inlets and of the outlets: their mean place and direction, in the meridional plane if there is an axis.
    ends: [[Vec3; 2]; 2],
}

impl ThroughFlow {
    fn at(self, point: Vec3) -> Vec3 {
        let Some(axis) = self.axis else { return self.ends[0][1] };
        let [from_inlet, from_outlet] = self.ends.map(|[place, _]| (axis.meridional(point) - place).length());
        let fraction = from_inlet / (from_inlet + from_outlet).max(f64::MIN_POSITIVE);
        let direction = self.ends[0][1] * (1.0 - fraction) + self.ends[1][1] * fraction;
        axis.basis(point)[0] * direction.y + axis.direction * direction.x
    }
}

/// What follows from the start, before the solver's units are chosen.
#[derive(Debug)]
pub struct Start {
    /// The transported scalars far from any wall, in SI.
    pub ambient_scalars: Scalars,
    /// Whether the frame is nearly as fast as sound at some wall.
    pub is_transonic_rotor: bool,
    /// The speed and the length of the boundary layers that a steady run guesses, unless it has an `[initial]`.
    layers: Option<[f64; 2]>,
}

/// A guessed boundary layer is this many times as thick as a flat plate's, to cover the thicker ones of a real body.
const LAYER_MARGIN: f64 = 3.0;

impl Start {
    /// `flow` is the [`initial_flow`].
    pub(super) fn new(
        case: &Case,
        conditions: &BoundaryConditions,
        exterior: &Exterior,
        frames: &Frames,
        flow: &[Primitive],
    ) -> Result<Self> {
        let first = conditions.mesh.of_cell(0, |cell| flow[cell])?;
        let is_guessed = frames.any_moves() && case.initial.is_none();
        let inflow =
            if first.velocity == Vec3::ZERO || is_guessed { exterior.typical_inflow(case, first) } else { first };
        let (mesh, area) = (&conditions.mesh, conditions.wall_area());
        // The chord of a plate that has the walls' area, and in 3D a span of two chords.
        let length = if mesh.flow_dimension() == 2 { 0.5 * area } else { 0.5 * area.sqrt() };
        let has_layers = case.initial.is_none() && !case.march.is_unsteady();
        Ok(Self {
            layers: has_layers.then_some([inflow.velocity.length(), length]),
            ambient_scalars: scalars_in(case, inflow, case.turbulence()),
            is_transonic_rotor: frames.is_transonic_rotor(case, conditions, first),
        })
    }

    /// What a cell's turbulence starts from. `relative_speed` is that of its gas in the frame.
    ///
    /// Turbulence that had to grow from the free stream's would take twenty steps, in which the boundary layers would
    /// separate as laminar ones. Too much of it dies away at once. So walls start with the eddy viscosity of a
    /// flat plate, whose thickness and friction follow the one-seventh power law (Schlichting, Boundary-Layer Theory).
    pub fn cell(&self, kinematic_viscosity: f64, wall_distance: f64, relative_speed: f64) -> StartingCell {
        let mut cell = StartingCell { kinematic_viscosity, wall_distance, friction_velocity: 0.0, eddy_viscosity: 0.0 };
        let Some([speed, length]) = self.layers else { return cell };
        let speed = speed.max(relative_speed);
        let reynolds = speed * length / kinematic_viscosity;
        let thickness = LAYER_MARGIN * 0.37 * length * reynolds.powf(-0.2);
        if wall_distance < thickness && reynolds > 0.0 {
            cell.friction_velocity = 0.17 * speed * reynolds.powf(-0.1);
            cell.eddy_viscosity =
                KARMAN * cell.friction_velocity * wall_distance * (1.0 - wall_distance / thickness).powi(2);
        }
        cell
    }
}

/// The initial flow in each cell, in SI and the mesh's order.
pub(super) fn initial_flow(
    case: &Case,
    conditions: &BoundaryConditions,
    exterior: &Exterior,
) -> Result<Vec<Primitive>> {
    let mesh = &conditions.mesh;
    if let Some(field) = &case.initial {
        return flow_at_centres(case, mesh, field, 0.0, None);
    }
    let (uniform, through_flow) = (uniform_start(case, mesh, exterior), through_flow(case, conditions));
    let speed = exterior.typical_inflow(case, uniform).velocity.length();
    let at = |&point: &Vec3| {
        let ratio = case.freestream.map_or(1.0, |stream| case.hydrostatic_ratio(point, stream.temperature));
        let velocity = through_flow.map_or(uniform.velocity, |it| it.at(point) * speed);
        Primitive { density: uniform.density * ratio, velocity, pressure: uniform.pressure * ratio }
    };
    Ok(mesh.cell_centres().par_iter().map(at).collect())
}

/// The model's scalars in SI, in gas of this state. An intensity refers to at least Mach 0.01.
pub(super) fn scalars_in(case: &Case, state: Primitive, levels: Turbulence) -> Scalars {
    let sound = case.gas.sound_speed(state.pressure / (state.density * case.gas.gas_constant));
    case.model.inflow(InflowLevels {
        kinematic_viscosity: case.gas.kinematic_viscosity(state.density, state.pressure),
        intensity: levels.intensity,
        kinetic_energy: 1.5 * (levels.intensity * state.velocity.length().max(0.01 * sound)).powi(2),
        nu_tilde_ratio: levels.nu_tilde_ratio,
        viscosity_ratio: levels.viscosity_ratio,
    })
}

fn has_whole_state(condition: &Condition) -> bool {
    matches!(condition.exterior().2, PrescribedVelocity::Whole(_))
}

/// The guess for a rotor that a reservoir feeds. From rest, a compressor's back pressure would stall it for good.
fn through_flow(case: &Case, conditions: &BoundaryConditions) -> Option<ThroughFlow> {
    let is_supersonic = conditions.has(has_whole_state);
    let axis = case.frame_motions().find(|it| it.is_moving() && case.freestream.is_none() && !is_supersonic)?.axis();
    let end = |is_wanted: fn(&Condition) -> bool, sense: f64| {
        meridional_mean(conditions, axis, is_wanted).map(|[place, normal]| [place, normal * sense])
    };
    Some(ThroughFlow { axis, ends: [end(Condition::is_inlet, -1.0)?, end(Condition::is_outlet, 1.0)?] })
}

/// The free stream, else a supersonic inlet's state, else an inlet's reservoir at rest.
fn uniform_start(case: &Case, mesh: &Mesh, exterior: &Exterior) -> Primitive {
    let supersonic = exterior.means_where(has_whole_state);
    let reservoirs = exterior.means_where(|it| matches!(it, Condition::Inlet(_)));
    let mut inlets = supersonic.chain(reservoirs.map(|it| ExteriorState { velocity: Vec3::ZERO, ..it }));
    let freestream = case.freestream.map(|stream| stream.state(mesh.dimension).into());
    freestream.or(inlets.next().map(|it| it.state(&case.gas))).expect("the case was checked to have one of them")
}
