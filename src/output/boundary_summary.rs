//! The forces, flows and mean state of each boundary, for `summary.json`.

use serde::Serialize;

use super::fields::Beside;
use super::{Coefficients, PointState, YPlus, backflow};
use crate::case::Condition;
use crate::math::{Number, Vec3};
use crate::physics::boundary::data::Surface;
use crate::solver::{Problem, Sample};

/// Sums and averages over one boundary, of the states and fluxes that the solver applies there.
#[derive(Debug, Clone, Copy, Default, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the manual defines them")]
pub struct BoundarySummary<R = f64> {
    pub area: R,
    pub force: Vec3<R>,
    pub moment: Vec3<R>,
    pub mass_flow: R,
    pub heat_flow: R,
    pub pressure: R,
    pub total_pressure: R,
    pub total_temperature: R,
    pub mach: R,
    pub velocity: Vec3<R>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backflow: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub y_plus: Option<YPlus>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coefficients: Option<Coefficients<R>>,
}

impl BoundarySummary {
    pub(super) fn new(
        problem: &Problem,
        latest: &Sample,
        index: usize,
        surface: &[Option<Surface>],
        beside: &[Beside],
    ) -> Self {
        let (backflow, y_plus) =
            (backflow::fraction(problem, index, surface), YPlus::of(problem, index, surface, beside));
        Self { backflow, y_plus, ..Self::of_flow(problem, index, surface, latest.trim) }
    }
}

impl<R: Number> BoundarySummary<R> {
    /// All that has a gradient.
    pub(super) fn of_flow(problem: &Problem, index: usize, surface: &[Option<Surface<R>>], trim: f64) -> Self {
        let (mesh, case, boundary) = (&problem.mesh, &problem.case, &problem.mesh.boundaries[index]);
        let faces = || boundary.faces.clone().filter_map(|face| Some((face, surface[face - mesh.interior_faces]?)));
        let area_of = |face: usize| mesh.face_normal::<R>(face).length();
        let area: R = boundary.faces.clone().map(area_of).sum();
        let crossing: R = faces().map(|(face, row)| row.flux.mass.abs() * area_of(face)).sum();
        let (ambient, origin) =
            (case.freestream.map_or(0.0, |stream| stream.pressure), case.reference.origin.map(R::of));
        let has_loads =
            problem.counts_towards_loads(index) || matches!(problem.conditions[index], Some(Condition::Wall(_)));
        let coefficients = has_loads.then(|| Coefficients::of_faces(problem, boundary.faces.clone(), surface, trim));
        let mut sum = Self { area, coefficients: coefficients.flatten(), ..Self::default() };
        for (face, found @ Surface { state, flux, viscous }) in faces() {
            let (normal, face_area) = (mesh.face_normal(face), area_of(face));
            let (pressure, friction) = (state.pressure - R::of(ambient), viscous.momentum * face_area);
            sum.force += normal * pressure + friction;
            sum.moment += mesh.face_moment(face, origin) * pressure + (mesh.face_centre(face) - origin).cross(friction);
            sum.mass_flow += flux.mass * face_area;
            sum.heat_flow += found.heat_out() * face_area;
            sum.pressure += state.pressure * face_area / area;

            let weight = face_area * if crossing > R::ZERO { flux.mass.abs() / crossing } else { R::ONE / area };
            let point = PointState::new(&case.gas, state);
            let [total_pressure, total_temperature] = point.totals(&case.gas);
            sum.total_pressure += weight * total_pressure;
            sum.total_temperature += weight * total_temperature;
            sum.mach += weight * point.mach;
            sum.velocity += state.velocity * weight;
        }
        Self { force: mesh.over_whole_turn(sum.force), moment: mesh.over_whole_turn(sum.moment), ..sum }
    }
}
