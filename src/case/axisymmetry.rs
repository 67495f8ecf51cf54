//! What `physics.axisymmetric` allows in a case and in its mesh.

use super::boundary::is_of_type;
use super::syntax::document::Value;
use super::{Case, Checked, Condition};
use crate::mesh::{Mesh, Motion, PeriodicPair};

/// The numbers that would single out one side of the axis.
const OFF_AXIS: &[&str] = &[
    "freestream.alpha",
    "freestream.beta",
    "physics.body_force.1",
    "physics.gravity.1",
    "physics.gravity.2",
    "boundary.*.rotation.axis.1",
    "boundary.*.rotation.axis.2",
    "boundary.*.rotation.origin.1",
    "boundary.*.rotation.origin.2",
    "reference.origin.1",
    "reference.origin.2",
    "output.probes.*.2",
];

impl Case {
    pub(super) fn check_axisymmetry(&self) -> Checked<()> {
        let root = &self.document;
        if !self.is_axisymmetric {
            let Some(axis) = root.select("boundary.*").into_iter().find(|it| is_of_type(it, "axis")) else {
                return Ok(());
            };
            let error =
                axis.deepest(&["type"]).error(format!("`{}` is an axis, but the flow is not axisymmetric", axis.key));
            return Err(error.with_help("add `axisymmetric = true` to [physics], or make it a `symmetry`"));
        }
        let mut numbers = OFF_AXIS.iter().flat_map(|pattern| root.select(pattern));
        if let Some(node) = numbers.find(|node| matches!(node.value, Value::Number(number) if number != 0.0)) {
            return Err(node.must_be("0 in axisymmetric flow", "the axis is x, and y is the radius"));
        }
        let turning = "give each turning wall a `rotation` about [1, 0, 0]";
        let others = [("frame", turning), ("zone.*.rotation", turning)].into_iter();
        let mut others = others.chain(["zone.*.velocity", "freestream.cl"].map(|key| (key, "remove it")));
        match others.find_map(|(key, help)| Some((root.get(key)?, help))) {
            Some((node, help)) => {
                Err(node.error(format!("`{}` does not work in axisymmetric flow", node.key)).with_help(help))
            }
            None => Ok(()),
        }
    }

    /// Refuses a mesh that cannot be revolved about x.
    pub(crate) fn check_revolvable(&self, mesh: &Mesh, pairs: &[PeriodicPair]) -> Checked<()> {
        let is_along_axis =
            |pair: &PeriodicPair| matches!(pair.motion, Motion::Translation(by) if by.unit().y.abs() < 1e-6);
        let (fault, help) = if mesh.dimension == 3 {
            ("the mesh is 3D".to_owned(), "give the 2D mesh of the meridional plane, or remove the key")
        } else if let Some(face) = mesh.face_below_axis() {
            (format!("the mesh crosses the axis, at {}", mesh.face_centres[face]), "the axis is x, and y is the radius")
        } else if !pairs.iter().all(is_along_axis) {
            ("a periodic pair is not a shift along x".to_owned(), "the flow can repeat only along its axis")
        } else {
            return Ok(());
        };
        let message = format!("`physics.axisymmetric` is set, but {fault}");
        Err(self.error_at(&["physics", "axisymmetric"], message).with_help(help))
    }

    /// On a revolved mesh, refuses an `axis` that leaves the axis, and any other condition on it but a mirror's.
    pub(crate) fn check_axis(&self, mesh: &Mesh) -> Checked<()> {
        for (table, given) in self.document.select("boundary.*").into_iter().zip(&self.boundaries) {
            let faces =
                mesh.boundaries.iter().filter(|it| self.boundary(&it.name).is_some_and(|it| it.name == given.name));
            let faces = faces.flat_map(|it| it.faces.clone());
            let may_be_on_axis = matches!(given.condition, Condition::Symmetry | Condition::Slip);
            let is_axis = is_of_type(table, "axis");
            for face in faces {
                let (fault, help) = match mesh.is_on_axis(face) {
                    false if is_axis => ("is an axis, but leaves y = 0", "make it a `symmetry` or a `slip` wall"),
                    true if !may_be_on_axis => ("lies on the axis", "those faces need a boundary of the type `axis`"),
                    _ => continue,
                };
                let message = format!("`{}` {fault}, at {}", table.key, mesh.face_centres[face]);
                return Err(table.deepest(&["type"]).error(message).with_help(help));
            }
        }
        Ok(())
    }
}
