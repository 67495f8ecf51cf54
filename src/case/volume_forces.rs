//! Fits `physics.gravity` and `physics.body_force` to a mesh's periodic pairs.

use super::{Case, Checked};
use crate::math::Vec3;
use crate::mesh::{Motion, PeriodicPair};

/// Two directions are the same if the angle between them is less, in radians.
const MISALIGNMENT: f64 = 1e-4;

impl Case {
    /// Settles `held_gravity`, and refuses a force that a rotating frame or a periodic pair would turn.
    pub(crate) fn fit_volume_forces(&mut self, pairs: &[PeriodicPair]) -> Checked<()> {
        let turning = self.frame_motions().filter(|it| it.is_moving()).filter_map(|it| Some(it.axis()?.direction));
        let (mut axes, mut shifts) = (Vec::from_iter(turning), Vec::new());
        let across = |vector: Vec3, shifts: &[Vec3]| shifts.iter().fold(vector, |rest, &it| rest - it * it.dot(rest));
        for pair in pairs {
            match pair.motion {
                Motion::Rotation { axis, .. } => axes.push(axis),
                Motion::Translation(shift) => {
                    shifts.extend(
                        Some(across(shift.unit(), &shifts)).filter(|it| it.length() > MISALIGNMENT).map(Vec3::unit),
                    );
                }
            }
        }
        for (name, force) in [("body_force", self.body_force), ("gravity", self.gravity)] {
            if axes.iter().any(|axis| axis.cross(force).length() > MISALIGNMENT * force.length()) {
                let message = format!("`physics.{name}` is across the axis of a rotating frame or of a periodic pair");
                return Err(self
                    .error_at(&["physics", name], message)
                    .with_help("turn it along that axis, or remove it"));
            }
        }
        let held = across(self.gravity, &shifts);
        self.held_gravity = if held.length() > MISALIGNMENT * self.gravity.length() { held } else { Vec3::ZERO };
        Ok(())
    }
}
