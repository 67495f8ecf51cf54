//! The means of the flow over one band of a station, or over all of it.

use serde::Serialize;

use super::patches::PatchFlow;
use super::station::{Station, in_both_frames, isentropic_efficiency, strip_mean};
use crate::math::Vec3;
use crate::physics::gas::Primitive;
use crate::physics::pitchwise::mean::mixed_out;
use crate::solver::Problem;

/// A total temperature that has changed by less than this fraction shows no work to take an efficiency from.
const MIN_WORK: f64 = 1e-4;

/// The pressure is area-averaged, and the rest are mass-averaged over forward flow. `docs/results.md` defines them.
#[derive(Debug, Clone, Copy, Default, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the manual defines them")]
pub struct MeanFlow {
    pub pressure: f64,
    pub total_pressure: f64,
    pub total_temperature: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_pressure_ratio: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_temperature_ratio: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub isentropic_efficiency: Option<f64>,
    pub mach: f64,
    pub relative_mach: f64,
    pub flow_angle: f64,
    pub relative_flow_angle: f64,
    pub axial_velocity: f64,
    pub radial_velocity: f64,
    pub tangential_velocity: f64,
}

/// The flow through a station, or through one of its bands.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the manual defines them")]
pub struct StationMeans {
    pub area: f64,
    pub mass_flow: f64,
    #[serde(flatten)]
    pub mean: MeanFlow,
    pub mixed_out: MeanFlow,
}

impl MeanFlow {
    /// Each by its column in `stations.csv`.
    pub(super) fn named(self) -> [(&'static str, Option<f64>); 13] {
        [
            ("pressure", Some(self.pressure)),
            ("total_pressure", Some(self.total_pressure)),
            ("total_temperature", Some(self.total_temperature)),
            ("total_pressure_ratio", self.total_pressure_ratio),
            ("total_temperature_ratio", self.total_temperature_ratio),
            ("isentropic_efficiency", self.isentropic_efficiency),
            ("mach", Some(self.mach)),
            ("relative_mach", Some(self.relative_mach)),
            ("flow_angle", Some(self.flow_angle)),
            ("relative_flow_angle", Some(self.relative_flow_angle)),
            ("axial_velocity", Some(self.axial_velocity)),
            ("radial_velocity", Some(self.radial_velocity)),
            ("tangential_velocity", Some(self.tangential_velocity)),
        ]
    }

    /// Where no gas goes forwards, all are averaged by area.
    fn new(problem: &Problem, flows: &[PatchFlow], inlet: Option<Station>) -> Self {
        let (gas, area) = (&problem.case.gas, flows.iter().map(|it| it.area).sum::<f64>());
        let forward = |it: &PatchFlow| it.mass_flux.max(0.0) * it.area;
        let forward_flow: f64 = flows.iter().map(forward).sum();
        let (mut sum, mut meridional, mut relative_swirl) = (Self::default(), 0.0, 0.0);
        for flow @ &PatchFlow { state, frame_velocity, .. } in flows {
            let weight = if forward_flow > 0.0 { forward(flow) / forward_flow } else { flow.area / area };
            let [absolute, relative] = in_both_frames(problem, state, frame_velocity);
            let [total_pressure, total_temperature] = absolute.totals(gas);
            sum.pressure += state.pressure * flow.area / area;
            sum.total_pressure += weight * total_pressure;
            sum.total_temperature += weight * total_temperature;
            sum.mach += weight * absolute.mach;
            sum.relative_mach += weight * relative.mach;
            sum.axial_velocity += weight * state.velocity.x;
            sum.radial_velocity += weight * state.velocity.y;
            sum.tangential_velocity += weight * state.velocity.z;
            meridional += weight * state.velocity.x.hypot(state.velocity.y);
            relative_swirl += weight * relative.velocity.z;
        }
        let efficiency = |inlet: Station| {
            let shows_work = (sum.total_temperature / inlet.total_temperature - 1.0).abs() > MIN_WORK;
            (shows_work && problem.frames.any_moves())
                .then(|| isentropic_efficiency(problem, &inlet, sum.total_pressure, sum.total_temperature))
        };
        Self {
            total_pressure_ratio: inlet.map(|it| sum.total_pressure / it.total_pressure),
            total_temperature_ratio: inlet.map(|it| sum.total_temperature / it.total_temperature),
            isentropic_efficiency: inlet.and_then(efficiency),
            flow_angle: sum.tangential_velocity.atan2(meridional).to_degrees(),
            relative_flow_angle: f64::atan2(relative_swirl, meridional).to_degrees(),
            ..sum
        }
    }
}

/// The uniform flow that has a band's fluxes.
fn mixed(problem: &Problem, band: &[PatchFlow]) -> PatchFlow {
    let area: f64 = band.iter().map(|it| it.area).sum();
    let mean = |vector: fn(&PatchFlow) -> Vec3| band.iter().map(|it| vector(it) * (it.area / area)).sum::<Vec3>();
    let normal = mean(|it| it.normal).unit();
    // Between the machine's axes and the normal, the span and the tangent. It is a reflection, so its own inverse.
    let turned = |state: Primitive| {
        let Vec3 { x, y, z } = state.velocity;
        Primitive { velocity: Vec3::new(normal.x * x + normal.y * y, normal.y * x - normal.x * y, z), ..state }
    };
    let fluxes = strip_mean(problem, band.iter().map(|it| (turned(it.state), it.area)));
    PatchFlow {
        state: turned(mixed_out(problem.case.gas.equation_of_state(), fluxes)),
        frame_velocity: mean(|it| it.frame_velocity),
        normal,
        mass_flux: band.iter().map(|it| it.mass_flux * it.area).sum::<f64>() / area,
        area,
    }
}

impl StationMeans {
    /// Over some bands, each of which mixes out by itself. The ratios are to the machine's `inlet`.
    pub(super) fn new(problem: &Problem, bands: &[Vec<PatchFlow>], inlet: Option<Station>) -> Self {
        let mixed: Vec<_> = bands.iter().map(|band| mixed(problem, band)).collect();
        Self {
            area: mixed.iter().map(|it| it.area).sum(),
            mass_flow: mixed.iter().map(|it| it.mass_flux * it.area).sum(),
            mean: MeanFlow::new(problem, &bands.concat(), inlet),
            mixed_out: MeanFlow::new(problem, &mixed, inlet),
        }
    }
}
