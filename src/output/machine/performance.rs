//! The performance of a machine and of each of its blade rows: the flow from entry to exit, and the load on the shaft.

use std::collections::BTreeMap;

use serde::Serialize;

use super::station::{Ends, Station, isentropic_efficiency, passages_of, tangential};
use crate::case::{Condition, RigidMotion};
use crate::math::{Number, Vec3};
use crate::output::backflow;
use crate::physics::boundary::data::Surface;
use crate::problem::blade_rows::BladeRow;
use crate::solver::Problem;

/// For the passage that the mesh has at the exit, in SI and degrees. `docs/turbomachinery.md` defines each member.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the manual defines them")]
pub struct Turbomachinery<R = f64> {
    #[serde(flatten)]
    pub through_flow: Option<ThroughFlow<R>>,
    #[serde(flatten)]
    pub shaft: Option<Shaft<R>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wheel: Option<Wheel<R>>,
}

/// From the main flow's entry to its exit.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the manual defines them")]
pub struct ThroughFlow<R = f64> {
    pub mass_flow: R,
    pub total_pressure_ratio: R,
    pub total_temperature_ratio: R,
    pub enthalpy_flow_rise: R,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub isentropic_efficiency: Option<R>,
    pub loss_coefficient: R,
    pub exit_loss_coefficient: R,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mixed_out_loss_coefficient: Option<R>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coolant_flow: Option<R>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bleed_flow: Option<R>,
    pub inlet: Station<R>,
    pub outlet: Station<R>,
}

/// The torque and power that the rotating walls give the gas.
#[derive(Debug, Clone, Copy, Default, Serialize)]
#[non_exhaustive]
pub struct Shaft<R = f64> {
    /// About the axis, in N m.
    pub torque: R,
    /// In W. A turbine's is negative.
    pub power: R,
}

/// The sums over all the passages of the annulus.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the manual defines them")]
pub struct Wheel<R = f64> {
    pub passages: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mass_flow: Option<R>,
    #[serde(flatten)]
    pub shaft: Option<Shaft<R>>,
}

/// The whole machine, or one of its rows.
#[derive(Clone, Copy)]
struct Scope<'a, R> {
    problem: &'a Problem,
    surface: &'a [Option<Surface<R>>],
    /// The same without any derivatives.
    values: &'a [Option<Surface>],
    row: Option<&'a BladeRow>,
    /// Of the wheel that its flows are one part of.
    passages: f64,
}

fn values_of<R: Number>(surface: &[Option<Surface<R>>]) -> Vec<Option<Surface>> {
    surface.iter().map(|row| row.map(|row| row.map(|_, number| number.value()))).collect()
}

impl<R: Number> Scope<'_, R> {
    fn has(&self, zone: usize) -> bool {
        self.row.is_none_or(|row| row.walls.zones.contains(&zone))
    }

    /// Of the ports of one kind that are not among the `main` ones: the mass flow and the enthalpy flow along `sense`.
    fn side_flow(&self, is_wanted: fn(&Condition) -> bool, main: &[usize], sense: f64) -> Option<[R; 2]> {
        let Self { problem, surface, passages, .. } = *self;
        let ports = problem.conditions.boundaries_where(is_wanted).into_iter();
        let ports = ports.filter(|port| !main.contains(port) && self.has(problem.frames.zone_of_boundary(*port)));
        let flows = ports.map(|port| {
            let flows = |way: f64| {
                Station::new(problem, surface, &[port], way * sense, passages)
                    .map(|it| [it.mass_flow, it.enthalpy_flow].map(|it| R::of(way) * it))
            };
            flows(1.0).or_else(|| flows(-1.0)).unwrap_or_default()
        });
        flows.reduce(|a, b| [a[0] + b[0], a[1] + b[1]])
    }
}

impl<R: Number> ThroughFlow<R> {
    fn new(scope @ Scope { problem, surface, passages, .. }: Scope<R>, ends: &Ends, does_work: bool) -> Option<Self> {
        let station = |boundaries: &[usize], sense| {
            Some(
                Station::new(problem, surface, boundaries, sense, passages)?
                    .with_mixed_out(problem, surface, boundaries, sense),
            )
        };
        let (inlet, outlet) = (station(&ends.entries, -1.0)?, station(&ends.exits, 1.0)?);
        let coolant = scope.side_flow(Condition::is_inlet, &ends.entries, -1.0);
        let bleed = scope.side_flow(Condition::is_outlet, &ends.exits, 1.0);
        let gas = &problem.case.gas;
        let pressure_ratio = outlet.total_pressure / inlet.total_pressure;
        let temperature_ratio = outlet.total_temperature / inlet.total_temperature;
        // Two frames have no relative totals in common, so a stage takes the absolute ones.
        let frame_of = |&port: &usize| problem.frames.motions[problem.frames.zone_of_boundary(port)];
        let has_one_frame = ends.exits.iter().all(|exit| frame_of(exit).is_like(frame_of(&ends.entries[0])));
        let totals = |relative: [R; 2], absolute: [R; 2]| if has_one_frame { relative } else { absolute };
        let [entering, leaving] = [inlet, outlet].map(|it| {
            totals(
                [it.relative_total_pressure, it.relative_total_temperature],
                [it.total_pressure, it.total_temperature],
            )
        });
        // Work, or a change of radius, changes the totals with no loss.
        let lost = |[pressure, temperature]: [R; 2]| {
            entering[0] * if does_work { gas.isentropic_pressure_ratio(entering[1], temperature) } else { R::ONE }
                - pressure
        };
        let mixed_out_loss = outlet.mixed_out.map(|it| {
            let relative = [it.relative_total_pressure, it.relative_total_temperature];
            let mixed = totals(relative, [it.total_pressure, outlet.total_temperature]);
            lost(mixed) / (mixed[0] - it.pressure)
        });
        let efficiency = isentropic_efficiency(problem, &inlet, outlet.total_pressure, outlet.total_temperature);
        // Gas that flows back in was compressed for nothing, so the ratio may then be no efficiency at all.
        let is_meaningful =
            (0.0..=1.0).contains(&efficiency.value()) || backflow::notable(problem, scope.values).next().is_none();
        Some(Self {
            mass_flow: outlet.mass_flow,
            total_pressure_ratio: pressure_ratio,
            total_temperature_ratio: temperature_ratio,
            enthalpy_flow_rise: outlet.enthalpy_flow - inlet.enthalpy_flow + bleed.unwrap_or_default()[1]
                - coolant.unwrap_or_default()[1],
            isentropic_efficiency: (does_work && is_meaningful).then_some(efficiency),
            loss_coefficient: lost(leaving) / (entering[0] - inlet.forward_pressure),
            exit_loss_coefficient: lost(leaving) / (leaving[0] - outlet.forward_pressure),
            mixed_out_loss_coefficient: mixed_out_loss,
            coolant_flow: coolant.map(|[mass, _]| mass),
            bleed_flow: bleed.map(|[mass, _]| mass),
            inlet,
            outlet,
        })
    }
}

impl<R: Number> Shaft<R> {
    /// There is none if nothing solid rotates, or moves with a cascade.
    fn new(scope @ Scope { problem, surface, passages, .. }: Scope<R>) -> Option<Self> {
        let Problem { case, mesh, frames, conditions, .. } = problem;
        let (axis, ambient) = (problem.axis(), case.freestream.map_or(0.0, |stream| stream.pressure));
        let of_face = |face: usize| {
            let motion = match &conditions[conditions.boundary_of(face)] {
                Some(Condition::Wall(wall)) => frames.of_wall(wall, face),
                _ => frames.of_face(face),
            };
            let (Surface { state, viscous, .. }, normal) =
                (surface[face - mesh.interior_faces]?, mesh.face_normal::<R>(face));
            let (pressure, friction) = (state.pressure - R::of(ambient), viscous.momentum * normal.length());
            let copies = R::of(passages_of(problem.row_of_zone(frames.zone_of_face(face))) / passages);
            let on_gas = |origin: Vec3| {
                let origin = origin.map(R::of);
                (mesh.face_moment(face, origin) * pressure + (mesh.face_centre(face) - origin).cross(friction))
                    * -copies
            };
            match motion {
                RigidMotion::Rotation(it) if motion.is_moving() => axis.map(|axis| Self {
                    torque: on_gas(axis.origin).dot(axis.direction.map(R::of)),
                    power: on_gas(it.axis.origin).dot(it.angular_velocity().map(R::of)),
                }),
                RigidMotion::Velocity(velocity) if motion.is_moving() && axis.is_none() && frames.any_moves() => {
                    Some(Self {
                        torque: R::ZERO,
                        power: -copies * velocity.map(R::of).dot(normal * pressure + friction),
                    })
                }
                RigidMotion::Rotation(_) | RigidMotion::Velocity(_) => None,
            }
        };
        let faces = conditions.faces_where(Condition::is_solid).filter(|&face| scope.has(frames.zone_of_face(face)));
        faces.filter_map(of_face).reduce(|a, b| Self { torque: a.torque + b.torque, power: a.power + b.power })
    }
}

impl<R: Number> Turbomachinery<R> {
    /// A case is a machine if it has an axis or a pitch, and either a flow from inlets to outlets or a rotating wall.
    /// An axisymmetric one needs such a wall.
    pub(in crate::output) fn of(problem: &Problem, surface: &[Option<Surface<R>>]) -> Option<Self> {
        let (ends, values) = (Ends::of_machine(problem), &values_of(surface));
        Self::new(Scope { problem, surface, values, row: None, passages: ends.passages_at_exit(problem) }, &ends)
    }

    /// Of each blade row by its name, if there are several.
    pub(in crate::output) fn of_rows(problem: &Problem, surface: &[Option<Surface<R>>]) -> BTreeMap<String, Self> {
        let values = &values_of(surface);
        let of_row = |row: &BladeRow| {
            let scope = Scope { problem, surface, values, row: Some(row), passages: passages_of(row) };
            Some((row.name.clone(), Self::new(scope, &Ends::of_row(problem, row, values))?))
        };
        problem.rows.iter().filter(|_| problem.rows.len() > 1).filter_map(of_row).collect()
    }

    fn new(scope @ Scope { problem, passages, .. }: Scope<R>, ends: &Ends) -> Option<Self> {
        tangential(problem, Vec3::ZERO)?;
        let shaft = Shaft::new(scope);
        if problem.case.is_axisymmetric && shaft.is_none() {
            return None;
        }
        let through_flow = ThroughFlow::new(scope, ends, shaft.is_some());
        let wheel = problem.axis().map(|_| Wheel {
            passages,
            mass_flow: through_flow.map(|it| it.mass_flow * R::of(passages)),
            shaft: shaft.map(|it| Shaft { torque: it.torque * R::of(passages), power: it.power * R::of(passages) }),
        });
        (through_flow.is_some() || shaft.is_some()).then_some(Self { through_flow, shaft, wheel })
    }
}

impl Turbomachinery {
    /// Its figures but for the stations', each by its key in the summary.
    pub(in crate::output) fn figures(&self) -> Vec<(&'static str, f64)> {
        let (flow, wheel) = (self.through_flow, self.wheel);
        let all = [
            ("mass_flow", flow.map(|it| it.mass_flow)),
            ("total_pressure_ratio", flow.map(|it| it.total_pressure_ratio)),
            ("total_temperature_ratio", flow.map(|it| it.total_temperature_ratio)),
            ("isentropic_efficiency", flow.and_then(|it| it.isentropic_efficiency)),
            ("loss_coefficient", flow.map(|it| it.loss_coefficient)),
            ("exit_loss_coefficient", flow.map(|it| it.exit_loss_coefficient)),
            ("mixed_out_loss_coefficient", flow.and_then(|it| it.mixed_out_loss_coefficient)),
            ("torque", self.shaft.map(|it| it.torque)),
            ("power", self.shaft.map(|it| it.power)),
            ("wheel.mass_flow", wheel.and_then(|it| it.mass_flow)),
            ("wheel.torque", wheel.and_then(|it| it.shaft).map(|it| it.torque)),
            ("wheel.power", wheel.and_then(|it| it.shaft).map(|it| it.power)),
        ];
        all.into_iter().filter_map(|(key, figure)| Some((key, figure?))).collect()
    }
}
