//! The mean flow through the entry or the exit of a machine or of a blade row.

use serde::Serialize;

use crate::case::{Condition, InterfaceKind, stands_for};
use crate::math::{Mat3, Number, Vec3};
use crate::mesh::interface::bands::Piece;
use crate::output::PointState;
use crate::physics::boundary::data::Surface;
use crate::physics::frame::seen_from;
use crate::physics::gas::{Primitive, rotated_state};
use crate::physics::pitchwise::mean::{StripMean, mixed_out, strip_terms};
use crate::problem::blade_rows::BladeRow;
use crate::solver::Problem;

/// Means over all inlets or all outlets. The pressure is area-averaged, and the rest are mass-averaged over forward
/// flow.
#[derive(Debug, Clone, Copy, Default, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the manual defines them")]
pub struct Station<R = f64> {
    pub mass_flow: R,
    pub pressure: R,
    pub total_pressure: R,
    pub total_temperature: R,
    pub mach: R,
    pub relative_total_pressure: R,
    pub relative_total_temperature: R,
    pub relative_mach: R,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flow_angle: Option<R>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relative_flow_angle: Option<R>,
    /// Of the uniform flow that has the same fluxes in each band, then averaged by mass. It needs a pitch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mixed_out: Option<MixedOut<R>>,
    /// The velocity and its moment about the origin, which take total enthalpy to rothalpy in any frame.
    #[serde(skip)]
    momenta: [Vec3<R>; 2],
    /// The pressure where gas crosses forwards, which goes with the totals.
    #[serde(skip)]
    pub(super) forward_pressure: R,
    /// Net, in W.
    pub enthalpy_flow: R,
}

/// A station's flow once it has mixed out over the pitch.
#[derive(Debug, Clone, Copy, Default, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the manual defines them")]
pub struct MixedOut<R = f64> {
    pub pressure: R,
    pub total_pressure: R,
    pub relative_total_pressure: R,
    pub relative_total_temperature: R,
}

/// The boundaries through which the main flow enters and leaves.
pub struct Ends {
    pub entries: Vec<usize>,
    pub exits: Vec<usize>,
}

/// What the isentropic Mach number refers to: the flow into each blade row, or else into the machine.
pub struct Inflows<'a> {
    problem: &'a Problem,
    of_zones: Vec<Station>,
}

/// About the axis, or else along the pitch of a cascade.
pub(super) fn tangential(problem: &Problem, point: Vec3) -> Option<Vec3> {
    problem.axis().map(|axis| axis.basis(point)[1]).or(problem.pitch)
}

/// How many times a row's mesh goes into a wheel, or into a metre of a cascade.
pub fn passages_of(row: &BladeRow) -> f64 {
    row.pitch.map_or(1.0, |pitch| pitch.count())
}

/// Total-to-total, from an inlet's flow to these totals: a compressor's if the gas is worked on, and else a turbine's.
pub(super) fn isentropic_efficiency<R: Number>(
    problem: &Problem,
    inlet: &Station<R>,
    pressure: R,
    temperature: R,
) -> R {
    let gas = &problem.case.gas;
    let ideal = gas.isentropic_temperature(inlet.total_temperature, pressure / inlet.total_pressure);
    let [ideal_work, work] = [ideal, temperature].map(|it| gas.enthalpy(it) - gas.enthalpy(inlet.total_temperature));
    if work > R::ZERO { ideal_work / work } else { work / ideal_work }
}

impl Ends {
    /// [`passages_of`] the row at the exit, for one of which a machine's flows are given.
    pub fn passages_at_exit(&self, problem: &Problem) -> f64 {
        passages_of(self.exits.first().map_or(&problem.rows[0], |&exit| problem.row_of_boundary(exit)))
    }

    /// Those that `[machine]` names, or else all inlets and all outlets.
    pub fn of_machine(problem: &Problem) -> Self {
        let main = |names: &[String], is_wanted| {
            let mut ports = problem.conditions.boundaries_where(is_wanted);
            ports.retain(|&it| {
                names.is_empty() || names.iter().any(|name| stands_for(name, &problem.mesh.boundaries[it].name))
            });
            ports
        };
        let machine = &problem.case.machine;
        Self {
            entries: main(&machine.inlets, Condition::is_inlet),
            exits: main(&machine.outlets, Condition::is_outlet),
        }
    }

    /// Those of the machine's that are in a row, and its interfaces with other rows, each by its net flow.
    pub fn of_row(problem: &Problem, row: &BladeRow, surface: &[Option<Surface>]) -> Self {
        let mut ends = Self::of_machine(problem);
        for (index, boundary) in problem.mesh.boundaries.iter().enumerate() {
            if problem.interface_at(index).is_some_and(|kind| kind != InterfaceKind::Fixed) {
                let leaves = problem.conditions.mass_flow(boundary, surface) > 0.0;
                if leaves { &mut ends.exits } else { &mut ends.entries }.push(index);
            }
        }
        for boundaries in [&mut ends.entries, &mut ends.exits] {
            boundaries.retain(|&it| problem.row_of_boundary(it).name == row.name);
        }
        ends
    }
}

impl<'a> Inflows<'a> {
    /// There are none unless gas enters a blade passage.
    pub fn new(problem: &'a Problem, surface: &[Option<Surface>]) -> Option<Self> {
        tangential(problem, Vec3::ZERO)?;
        let at_entry = |ends: Ends| Station::new(problem, surface, &ends.entries, -1.0, 1.0);
        let of_machine = at_entry(Ends::of_machine(problem))?;
        let of_zone = |zone| at_entry(Ends::of_row(problem, problem.row_of_zone(zone), surface)).unwrap_or(of_machine);
        Some(Self { problem, of_zones: (0..problem.frames.names.len()).map(of_zone).collect() })
    }

    /// The relative Mach number that the row's inflow would have at a point of a face and a pressure, had it lost nothing.
    pub fn isentropic_mach(&self, face: usize, point: Vec3, pressure: f64) -> f64 {
        let Problem { case, frames, .. } = self.problem;
        let (gas, frame, inflow) = (&case.gas, frames.of_face(face), &self.of_zones[frames.zone_of_face(face)]);
        let swirl_work = frame.at(Vec3::ZERO).dot(inflow.momenta[0]) + frame.angular_velocity().dot(inflow.momenta[1]);
        let total =
            gas.temperature_after(inflow.total_temperature, 0.5 * frame.at(point).dot(frame.at(point)) - swirl_work);
        gas.mach(total, gas.isentropic_temperature(inflow.total_temperature, pressure / inflow.total_pressure))
    }
}

/// The absolute state and the relative one.
pub(super) fn in_both_frames<R: Number>(
    problem: &Problem,
    state: Primitive<R>,
    frame_velocity: Vec3<R>,
) -> [PointState<R>; 2] {
    [state, seen_from(state, frame_velocity)].map(|state| PointState::new(&problem.case.gas, state))
}

/// The means over some states in a strip's axes, each with its area.
pub(super) fn strip_mean<R: Number>(
    problem: &Problem,
    pieces: impl Iterator<Item = (Primitive<R>, f64)> + Clone,
) -> StripMean<R> {
    let (gas, area) = (problem.case.gas.equation_of_state().cast(), pieces.clone().map(|(_, area)| area).sum::<f64>());
    let mut sum = [StripMean::<R>::default()];
    for (state, part) in pieces {
        let terms = [strip_terms(gas, state, Default::default(), R::ONE, R::of(part / area))];
        let sums = bytemuck::cast_slice_mut::<_, R>(&mut sum).iter_mut();
        sums.zip(bytemuck::cast_slice::<_, R>(&terms)).for_each(|(sum, term)| *sum += *term);
    }
    sum[0]
}

impl<R: Number> MixedOut<R> {
    fn new(problem: &Problem, surface: &[Option<Surface<R>>], boundaries: &[usize], sense: f64) -> Option<Self> {
        let (mesh, gas, mut sum, mut flow) = (&problem.mesh, &problem.case.gas, [R::ZERO; 4], R::ZERO);
        for &boundary in boundaries {
            let pitch = problem.check_strip(boundary).ok()?;
            let basis = |face: usize| -> Mat3 { pitch.basis(mesh.face_centres[face], mesh.face_normals[face]) };
            for strip in mesh.strips(&[(boundary, pitch)]).into_iter().flatten() {
                let pieces = strip.iter().filter_map(|&Piece { face, fraction, .. }| {
                    let state =
                        rotated_state(surface[face - mesh.interior_faces]?.state, basis(face).transpose().map(R::of));
                    Some((state, fraction * mesh.face_normals[face].length()))
                });
                let (mean, face) = (strip_mean(problem, pieces.clone()), strip[0].face);
                let weight = (R::of(sense) * mean.mass).max(R::ZERO)
                    * R::of(pieces.map(|(_, area)| area).sum())
                    * R::of(pitch.count());
                let motion = basis(face).transpose() * problem.frames.face_velocity(face);
                let [absolute, relative] =
                    in_both_frames(problem, mixed_out(gas.equation_of_state().cast(), mean), motion.map(R::of));
                let terms =
                    [absolute.pressure, absolute.totals(gas)[0], relative.totals(gas)[0], relative.totals(gas)[1]];
                (sum, flow) = (std::array::from_fn(|i| sum[i] + terms[i] * weight), flow + weight);
            }
        }
        let [pressure, total_pressure, relative_total_pressure, relative_total_temperature] = sum.map(|it| it / flow);
        (flow > R::ZERO).then_some(Self {
            pressure,
            total_pressure,
            relative_total_pressure,
            relative_total_temperature,
        })
    }
}

impl<R: Number> Station<R> {
    /// `sense` is that of the flow along the normal, and there is none without such a flow. Its flows are for one of so
    /// many `passages`.
    pub(super) fn new(
        problem: &Problem,
        surface: &[Option<Surface<R>>],
        boundaries: &[usize],
        sense: f64,
        passages: f64,
    ) -> Option<Self> {
        let (mesh, gas, sense) = (&problem.mesh, &problem.case.gas, R::of(sense));
        let faces = boundaries.iter().flat_map(|&boundary| {
            let copies = passages_of(problem.row_of_boundary(boundary)) / passages;
            let found = move |face: usize| {
                Some((face, R::of(mesh.face_normals[face].length() * copies), surface[face - mesh.interior_faces]?))
            };
            mesh.boundaries[boundary].faces.clone().filter_map(found)
        });
        let area: R = faces.clone().map(|(_, area, _)| area).sum();
        let outflow: R = faces.clone().map(|(_, area, found)| found.flux.mass * area).sum();
        let mut sum =
            Some(Self { mass_flow: sense * outflow, ..Self::default() }).filter(|it| it.mass_flow > R::ZERO)?;
        // Signed weights would put a mean outside the range of its values, the more so the less net flow is left.
        let forward = faces.clone().filter(|(_, _, found)| sense * found.flux.mass > R::ZERO);
        let forward_flow: R = forward.clone().map(|(_, area, found)| sense * found.flux.mass * area).sum();
        let forward_area: R = forward.clone().map(|(_, area, _)| area).sum();
        sum.forward_pressure = forward.map(|(_, area, found)| found.state.pressure * area / forward_area).sum();
        // Meridional, then tangential, absolute and relative.
        let mut speeds = Vec3::<R>::ZERO;
        for (face, face_area, Surface { state, flux, .. }) in faces {
            let (flow, centre) = (sense * flux.mass * face_area, mesh.face_centres[face]);
            let weight = flow.max(R::ZERO) / forward_flow;
            let [absolute, relative] = in_both_frames(problem, state, problem.frames.face_velocity(face).map(R::of));
            let [totals, relative_totals] = [absolute, relative].map(|point| point.totals(gas));
            sum.pressure += state.pressure * face_area / area;
            // An interface reports the state on its own side, which differs a little from what crosses.
            let is_port = problem.conditions[problem.conditions.boundary_of(face)].is_some();
            sum.enthalpy_flow += if is_port { flow * gas.enthalpy(totals[1]) } else { sense * flux.energy * face_area };
            sum.total_pressure += weight * totals[0];
            sum.total_temperature += weight * totals[1];
            sum.mach += weight * absolute.mach;
            sum.relative_total_pressure += weight * relative_totals[0];
            sum.relative_total_temperature += weight * relative_totals[1];
            sum.relative_mach += weight * relative.mach;
            sum.momenta[0] += state.velocity * weight;
            sum.momenta[1] += centre.map(R::of).cross(state.velocity) * weight;
            let along = tangential(problem, centre).unwrap_or_default().map(R::of);
            let swirl = state.velocity.dot(along);
            let meridional = (state.velocity - along * swirl).length();
            speeds += Vec3::new(meridional, swirl, relative.velocity.dot(along)) * weight;
        }
        let angle =
            |swirl: R| tangential(problem, Vec3::ZERO).map(|_| swirl.atan2(speeds.x) * R::of(1f64.to_degrees()));
        Some(Self { flow_angle: angle(speeds.y), relative_flow_angle: angle(speeds.z), ..sum })
    }

    pub(super) fn with_mixed_out(
        self,
        problem: &Problem,
        surface: &[Option<Surface<R>>],
        boundaries: &[usize],
        sense: f64,
    ) -> Self {
        Self { mixed_out: MixedOut::new(problem, surface, boundaries, sense), ..self }
    }
}
