//! The state beyond each open boundary face, as the case prescribes it, and what that suggests of the flow.

use super::conditions::BoundaryConditions;
use super::frame::Frames;
use super::radial_equilibrium::is_in_radial_equilibrium;
use crate::Result;
use crate::case::{Axis, Case, Condition, Gas, Prescribed, PrescribedVelocity, Turbulence, VectorProfile};
use crate::math::Vec3;
use crate::mesh::{Boundary, Mesh};
use crate::physics::gas::{Primitive, sound_speed};

/// The state beyond a boundary face, in SI. An inlet has its reservoir and the direction of entry. An outlet has the
/// temperature of backflow. Where a mass flow decides the pressure, this has only the level that is set elsewhere.
#[derive(Debug, Clone, Copy, Default)]
pub struct ExteriorState {
    pub pressure: f64,
    pub temperature: f64,
    pub velocity: Vec3,
}

impl ExteriorState {
    pub fn state(self, gas: &Gas) -> Primitive {
        Primitive {
            density: gas.density(self.pressure, self.temperature),
            velocity: self.velocity,
            pressure: self.pressure,
        }
    }
}

/// Marks what another boundary is to fill in.
const OPEN: f64 = f64::NAN;

#[derive(Debug)]
pub struct Exterior {
    conditions: BoundaryConditions,
    faces: Vec<ExteriorState>,
    /// For each boundary face, the turbulence that would enter there.
    pub turbulence: Vec<Turbulence>,
    /// The area-weighted mean over each of the mesh's boundaries.
    pub means: Vec<ExteriorState>,
    /// Likewise, of the length of the velocity. At a radial inlet that is far more than the length of the mean.
    pub mean_speeds: Vec<f64>,
    /// Whether the supersonic outlets act as outlets into a vacuum. They impose nothing, so a reservoir's gas could
    /// otherwise stay at rest, or at any subsonic speed.
    pub drains_into_vacuum: bool,
    /// A guess at the speed through the inlets, before there is any flow.
    pub inlet_speed: f64,
}

impl Exterior {
    pub(super) fn new(
        case: &Case,
        conditions: &BoundaryConditions,
        frames: &Frames,
        axis: Option<Axis>,
    ) -> Result<Self> {
        let mesh = &conditions.mesh;
        let mut faces = prescribed_states(case, conditions, axis)?;
        let [pressure, temperature] = levels(case, conditions, &means_of(mesh, &faces))?;
        for state in &mut faces {
            state.pressure = if state.pressure.is_nan() { pressure } else { state.pressure };
            state.temperature = if state.temperature.is_nan() { temperature } else { state.temperature };
        }
        add_hydrostatic_heads(case, conditions, &mut faces)?;
        let means = means_of(mesh, &faces);
        let mean_speed = |boundary: &Boundary| {
            let term =
                |face: usize| faces[face - mesh.interior_faces].velocity.length() * mesh.face_normals[face].length();
            boundary.faces.clone().map(term).sum::<f64>() / mesh.area(boundary)
        };
        let by_default = case.turbulence();
        let turbulence =
            |face: usize| match conditions[conditions.boundary_of(face)].as_ref().and_then(Condition::turbulence) {
                Some(own) => own.at(mesh.face_centres[face], axis),
                None => Ok(by_default),
            };
        Ok(Self {
            turbulence: (mesh.interior_faces..mesh.faces()).map(turbulence).collect::<std::result::Result<_, _>>()?,
            mean_speeds: mesh.boundaries.iter().map(mean_speed).collect(),
            drains_into_vacuum: needs_vacuum(case, conditions, &means),
            inlet_speed: suggested_inlet_speed(case, conditions, frames, &faces),
            conditions: conditions.clone(),
            faces,
            means,
        })
    }

    /// The state beyond a boundary face, by the mesh's number for that face.
    pub fn on_face(&self, face: usize) -> ExteriorState {
        self.faces[face - self.conditions.mesh.interior_faces]
    }

    /// The states beyond those faces that have a pressure.
    pub(super) fn states(&self, gas: &Gas) -> impl Iterator<Item = Primitive> {
        self.faces.iter().filter(|it| it.pressure > 0.0).map(|it| it.state(gas))
    }

    /// The means over the boundaries of some kind.
    pub(super) fn means_where(&self, is_wanted: fn(&Condition) -> bool) -> impl Iterator<Item = ExteriorState> {
        means_where(&self.conditions, &self.means, is_wanted)
    }

    /// The free stream, or else a reservoir's gas at the speed that the lowest outlet pressure or the inlets suggest,
    /// up to Mach 0.3: most of a passage's fall in pressure comes after its inlet.
    pub(super) fn typical_inflow(&self, case: &Case, reservoir: Primitive) -> Primitive {
        if let Some(stream) = case.freestream.filter(|stream| stream.mach > 0.0) {
            return stream.state(self.conditions.mesh.dimension).into();
        }
        let outlets = self.means_where(|it| matches!(it, Condition::Outlet(_)));
        let lowest =
            outlets.fold(if self.drains_into_vacuum { 0.0 } else { f64::INFINITY }, |low, it| low.min(it.pressure));
        let sound = sound_speed(case.gas.equation_of_state(), reservoir);
        let by_pressure = (2.0 * (reservoir.pressure - lowest) / reservoir.density).max(0.0).sqrt();
        Primitive { velocity: Vec3::new(by_pressure.max(self.inlet_speed).min(0.3 * sound), 0.0, 0.0), ..reservoir }
    }
}

/// The state beyond each boundary face, with [`OPEN`] for what is set elsewhere.
fn prescribed_states(case: &Case, conditions: &BoundaryConditions, axis: Option<Axis>) -> Result<Vec<ExteriorState>> {
    let mesh = &conditions.mesh;
    let mut states = vec![ExteriorState::default(); mesh.faces() - mesh.interior_faces];
    for (boundary, condition) in mesh.boundaries.iter().zip(conditions.iter()) {
        let Some(condition) = condition else { continue };
        for face in boundary.faces.clone() {
            states[face - mesh.interior_faces] = prescribed_state(case, mesh, axis, face, (&boundary.name, condition))?;
        }
        let tables: Vec<_> = condition.profiles().into_iter().filter(|it| it.constant().is_none()).collect();
        if !tables.is_empty() {
            let ranges = [boundary.faces.clone(), mesh.interior_faces..mesh.faces()];
            let [own, all] = ranges.map(|faces| mesh.corners_of(faces).collect::<Vec<_>>());
            tables.into_iter().try_for_each(|table| table.check_length(axis, [&own, &all]))?;
        }
    }
    Ok(states)
}

/// Under gravity, one pressure all over a boundary would drive a flow. So the free stream's is taken for that at the
/// origin, and any other single number for that at the boundary's centre.
fn add_hydrostatic_heads(case: &Case, conditions: &BoundaryConditions, states: &mut [ExteriorState]) -> Result<()> {
    let mesh = &conditions.mesh;
    for (boundary, condition) in
        mesh.boundaries.iter().zip(conditions.iter()).filter(|_| case.held_gravity != Vec3::ZERO)
    {
        let Some(condition) = condition else { continue };
        let moments = boundary.faces.clone().map(|face| mesh.face_centres[face] * mesh.face_normals[face].length());
        let centre = moments.sum::<Vec3>() / mesh.area(boundary);
        let mut offsets = boundary.faces.clone().map(|face| mesh.face_centres[face] - centre);
        let datum = match (condition, condition.exterior().0) {
            (_, Prescribed::Freestream) => Vec3::ZERO,
            (Condition::SupersonicInlet(inlet), _) if !inlet.has_own_pressure => Vec3::ZERO,
            _ if condition.target_flow().is_some() || is_in_radial_equilibrium(condition) => {
                if offsets.all(|it| it.dot(case.held_gravity.unit()).abs() <= 1e-4 * it.length()) {
                    continue;
                }
                let message =
                    format!("`{}` is not level, so under gravity it cannot adjust its own pressure", boundary.name);
                let help = "give it a pressure, with no `mass_flow` or `radial_equilibrium`";
                return Err(case.error_at(&["boundary", &boundary.name], message).with_help(help).into());
            }
            (_, Prescribed::Profile(profile)) if profile.constant().is_some() => centre,
            _ => continue,
        };
        for face in boundary.faces.clone() {
            let state = &mut states[face - mesh.interior_faces];
            state.pressure *= case.hydrostatic_ratio(mesh.face_centres[face] - datum, state.temperature);
        }
    }
    Ok(())
}

fn prescribed_state(
    case: &Case,
    mesh: &Mesh,
    axis: Option<Axis>,
    face: usize,
    (name, condition): (&str, &Condition),
) -> Result<ExteriorState> {
    let (place, outward) = (mesh.face_centres[face], mesh.face_normals[face].unit());
    let stream = case.freestream.map_or(ExteriorState::default(), |stream| ExteriorState {
        pressure: stream.pressure,
        temperature: stream.temperature,
        velocity: stream.velocity(mesh.dimension),
    });
    let scalar = |prescribed, of_stream| match prescribed {
        Prescribed::Unused => Ok(0.0),
        Prescribed::Freestream => Ok(of_stream),
        Prescribed::Profile(profile) => profile.at(place, axis),
        Prescribed::Value(value) => Ok(value),
        Prescribed::Elsewhere => Ok(OPEN),
    };
    let is_velocity_inlet = matches!(condition, Condition::VelocityInlet(_));
    // It may graze the face by up to `allowed` of its length.
    let entering = |key: &str, given: Option<&VectorProfile>, default: Vec3, allowed: f64| {
        let vector = given.map_or(Ok(default), |profile| profile.at(place, -outward, axis))?;
        let fault =
            |text: &str| case.error_at(&["boundary", name, key], format!("the {key} of `{name}` {text} at {place}"));
        if mesh.flow_dimension() == 2 && vector.z != 0.0 {
            return Err(fault("leaves the plane").with_help("on a 2D mesh, its z must be 0"));
        }
        let largest = vector.to_array().into_iter().fold(f64::MIN_POSITIVE, |max, part| part.abs().max(max));
        let unit = (vector / largest).unit();
        // A profile of velocity may vanish, as at a wall.
        match unit.dot(outward) < allowed || (vector == Vec3::ZERO && is_velocity_inlet) {
            true => Ok((vector, unit)),
            false => {
                Err(fault("does not enter the domain").with_help(format!("the inward normal there is {}", -outward)))
            }
        }
    };

    let (pressure, temperature, velocity) = condition.exterior();
    Ok(ExteriorState {
        pressure: scalar(pressure, stream.pressure)?,
        temperature: scalar(temperature, stream.temperature)?,
        velocity: match velocity {
            PrescribedVelocity::Unused => Vec3::ZERO,
            PrescribedVelocity::Freestream => stream.velocity,
            PrescribedVelocity::Direction(given) => entering("direction", given, -outward, 0.0)?.1,
            PrescribedVelocity::Whole(given) if is_velocity_inlet => entering("velocity", given, Vec3::ZERO, 0.05)?.0,
            PrescribedVelocity::Whole(given) => entering("velocity", given, stream.velocity, 0.5)?.0,
        },
    })
}

/// The area-weighted mean of the states beyond a boundary's faces.
pub fn mean_over(mesh: &Mesh, boundary: &Boundary, on: impl Fn(usize) -> ExteriorState) -> ExteriorState {
    // Summing differences leaves a uniform value as it is.
    let (first, area) = (on(boundary.faces.start), mesh.area(boundary));
    boundary.faces.clone().fold(first, |mean, face| {
        let weight = mesh.face_normals[face].length() / area;
        ExteriorState {
            pressure: mean.pressure + weight * (on(face).pressure - first.pressure),
            temperature: mean.temperature + weight * (on(face).temperature - first.temperature),
            velocity: mean.velocity + (on(face).velocity - first.velocity) * weight,
        }
    })
}

fn means_of(mesh: &Mesh, faces: &[ExteriorState]) -> Vec<ExteriorState> {
    mesh.boundaries.iter().map(|boundary| mean_over(mesh, boundary, |face| faces[face - mesh.interior_faces])).collect()
}

fn means_where(
    conditions: &BoundaryConditions,
    means: &[ExteriorState],
    is_wanted: fn(&Condition) -> bool,
) -> impl Iterator<Item = ExteriorState> {
    conditions.boundaries_where(is_wanted).into_iter().map(|boundary| means[boundary])
}

/// A pressure and a total temperature: those of the first boundary that has them, else of the free stream or the
/// start.
fn levels(case: &Case, conditions: &BoundaryConditions, means: &[ExteriorState]) -> Result<[f64; 2]> {
    let (gas, dimension) = (&case.gas, conditions.mesh.flow_dimension());
    let first = conditions.mesh.of_cell(0, |cell| conditions.mesh.cell_centres[cell])?;
    let start = case.initial.as_ref().map(|field| field.at(first, 0.0, gas, dimension)).transpose()?;
    let ambient = case.freestream.map(|stream| stream.state(dimension)).or(start).map(|state| ExteriorState {
        pressure: state.pressure,
        temperature: state.pressure / (state.density * gas.gas_constant),
        velocity: state.velocity,
    });
    let given = means_where(conditions, means, |it| it.is_inlet() || it.is_outlet()).chain(ambient);
    let total = |it: ExteriorState| gas.total_temperature(it.temperature, it.velocity.length());
    let reservoirs = means_where(conditions, means, |it| matches!(it, Condition::Inlet(_))).map(|it| it.temperature);
    let streams = means_where(conditions, means, |it| matches!(it.exterior().2, PrescribedVelocity::Whole(_)))
        .chain(ambient)
        .map(total);
    let (pressure, temperature) = (given.map(|it| it.pressure).find(|&it| it > 0.0), reservoirs.chain(streams).next());
    Ok([pressure, temperature].map(|level| level.expect("the case was checked to have a start and a pressure")))
}

fn needs_vacuum(case: &Case, conditions: &BoundaryConditions, means: &[ExteriorState]) -> bool {
    conditions.has(|it| matches!(it, Condition::SupersonicOutlet))
        && conditions.has(|it| matches!(it, Condition::Inlet(_)))
        && !conditions
            .has(|it| matches!(it.exterior().2, PrescribedVelocity::Freestream | PrescribedVelocity::Whole(_)))
        && !starts_by_itself(case, conditions, means)
}

/// Whether a run in time is given a start that moves at the supersonic outlets, or whose pressure there would choke the
/// inlets' gas. A vacuum would spoil that transient.
fn starts_by_itself(case: &Case, conditions: &BoundaryConditions, means: &[ExteriorState]) -> bool {
    let Some(start) = case.initial.as_ref().filter(|_| case.march.is_unsteady()) else { return false };
    let (gas, mesh) = (&case.gas, &conditions.mesh);
    let sonic_pressure = |it: ExteriorState| {
        let total = gas.total_temperature(it.temperature, gas.sound_speed(it.temperature));
        it.pressure * gas.isentropic_pressure_ratio(total, it.temperature)
    };
    let sonic =
        means_where(conditions, means, |it| matches!(it, Condition::Inlet(_))).map(sonic_pressure).fold(0.0, f64::max);
    let outlets = conditions.faces_where(|it| matches!(it, Condition::SupersonicOutlet));
    let mut states = outlets.flat_map(|face| start.at(mesh.face_centres[face], 0.0, gas, mesh.flow_dimension()));
    states.any(|it| it.pressure < sonic || it.velocity != Vec3::ZERO)
}

/// The speed through the inlets that a given mass flow suggests, or else half that of the fastest frame there.
fn suggested_inlet_speed(
    case: &Case,
    conditions: &BoundaryConditions,
    frames: &Frames,
    faces: &[ExteriorState],
) -> f64 {
    let (mesh, mut area, mut mass, mut swept) = (&conditions.mesh, 0.0, 0.0, 0.0);
    for face in conditions.faces_where(|it| matches!(it, Condition::Inlet(_))) {
        let (part, outside) = (mesh.face_normals[face].length(), faces[face - mesh.interior_faces]);
        area += part;
        mass += part * outside.state(&case.gas).density;
        swept += part * frames.motions.iter().map(|it| it.at(mesh.face_centres[face]).length()).fold(0.0, f64::max);
    }
    match conditions.iter().flatten().find_map(Condition::target_flow) {
        _ if area == 0.0 => 0.0,
        Some(flow) => flow.abs() / mass,
        None => 0.5 * swept / area,
    }
}
