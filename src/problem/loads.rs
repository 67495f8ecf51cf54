//! Which boundaries carry the loads, and the axes and units of their coefficients.

use super::Problem;
use crate::Result;
use crate::case::{Condition, Freestream, March, stands_for};
use crate::math::Vec3;

/// Unit vectors. Drag, side force and lift are a right-handed set.
#[derive(Clone, Copy)]
pub struct WindAxes {
    pub drag: Vec3,
    pub side: Vec3,
    pub lift: Vec3,
    /// A moment along it lifts the nose.
    pub pitch: Vec3,
}

impl Problem {
    /// Whether a boundary's load is part of the coefficients.
    pub(crate) fn counts_towards_loads(&self, boundary: usize) -> bool {
        match &self.case.reference.boundaries {
            Some(names) => names.iter().any(|name| stands_for(name, &self.mesh.boundaries[boundary].name)),
            None => matches!(self.conditions[boundary], Some(Condition::Wall(_))),
        }
    }

    /// The faces of those boundaries.
    pub(crate) fn loaded_faces(&self) -> Vec<usize> {
        let loaded = (0..self.mesh.boundaries.len()).filter(|&boundary| self.counts_towards_loads(boundary));
        loaded.flat_map(|boundary| self.mesh.boundaries[boundary].faces.clone()).collect()
    }

    /// The free stream, once a fixed lift has added `trim` degrees to the case's angle of attack.
    pub(crate) fn trimmed_freestream(&self, trim: f64) -> Option<Freestream> {
        self.case.freestream.map(|stream| Freestream { alpha: stream.alpha + trim, ..stream })
    }

    pub(crate) fn stream_velocity(&self, trim: f64) -> Vec3 {
        self.trimmed_freestream(trim).map_or(Vec3::ZERO, |stream| stream.velocity(self.mesh.dimension))
    }

    /// Those of that stream. Without one, drag is along x.
    pub(crate) fn wind_axes(&self, trim: f64) -> WindAxes {
        let (ahead, up, dimension) = (Vec3::new(1.0, 0.0, 0.0), self.case.up.direction(), self.mesh.dimension);
        let stream = self.trimmed_freestream(trim);
        let (drag, lift) =
            stream.map_or((ahead, up), |it| (it.drag_direction(dimension), it.lift_direction(dimension)));
        WindAxes { drag, side: lift.cross(drag), lift, pitch: up.cross(ahead) }
    }

    /// The force whose coefficient is 1, in N.
    pub(crate) fn reference_force(&self) -> Option<f64> {
        self.case.dynamic_pressure().map(|pressure| pressure * self.case.reference.area)
    }

    pub(crate) fn lift_coefficient(&self, force: Vec3, trim: f64) -> Option<f64> {
        self.reference_force().map(|unit| force.dot(self.wind_axes(trim).lift) / unit)
    }

    pub(super) fn check_keys_that_need_loads(&self) -> Result<()> {
        let key = match self.case.march {
            March::Steady { loads_within: Some(_), .. } => ["steady", "loads_within"],
            _ if self.case.target_lift().is_some() => ["freestream", "cl"],
            _ => return Ok(()),
        };
        let (lack, help) = if self.loaded_faces().is_empty() {
            ("no boundary has loads", "remove it, or name some in `reference.boundaries`")
        } else if self.reference_force().is_none() {
            ("the case has no coefficients", "remove it, or give `reference.pressure`, `density` and `speed`")
        } else {
            return Ok(());
        };
        Err(self.case.error_at(&key, format!("`{}` is given, but {lack}", key.join("."))).with_help(help).into())
    }
}
