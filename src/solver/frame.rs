//! The machine's axis, and how a turning frame moves the mesh's faces.

use super::Problem;
use crate::Result;
use crate::case::{Axis, Rotation};
use crate::mesh::{Mesh, Motion};

/// How far a periodic pair's axis or shift may be from the frame's axis: in radians, and in sizes of the mesh.
const MISALIGNMENT: f64 = 1e-4;

/// Along the face's normal. Over each cell's faces, it sweeps no volume.
pub(super) fn face_speed(mesh: &Mesh, face: usize, frame: Rotation) -> f64 {
    frame.spin().dot(mesh.face_moment(face, frame.axis.origin)) / mesh.face_normals[face].length()
}

impl Problem {
    /// That of the frame, or else of the first rotational periodic pair.
    pub fn axis(&self) -> Option<Axis> {
        let of_pair = self.pairs.iter().find_map(|pair| match pair.motion {
            Motion::Rotation { axis, origin, .. } => Some(Axis { direction: axis, origin }),
            Motion::Translation(_) => None,
        });
        self.case.frame.map(|frame| frame.axis).or(of_pair)
    }

    /// A flow can repeat only under motions that leave the frame's own unchanged.
    pub(super) fn check_frame(&self) -> Result<()> {
        let Some(Rotation { axis, .. }) = self.case.turning_frame() else { return Ok(()) };
        let [low, high] = self.mesh.bounds();
        for (index, pair) in self.pairs.iter().enumerate() {
            let (direction, off_axis, words) = match pair.motion {
                Motion::Translation(shift) => (shift.unit(), 0.0, format!("shifts by {shift}")),
                Motion::Rotation { axis: direction, origin, .. } => {
                    (direction, axis.radius(origin), format!("turns about {direction} through {origin}"))
                }
            };
            if direction.cross(axis.direction).length().max(off_axis / (high - low).length()) > MISALIGNMENT {
                let [first, second] = &self.case.periodic[index].names;
                let message = format!(
                    "the pair of `{first}` and `{second}` {words}, but the frame turns about {} through {}",
                    axis.direction, axis.origin
                );
                let error = self.case.error_at(&["periodic", &index.to_string()], message);
                return Err(error
                    .with_help("in a turning frame, a pair turns about its axis or shifts along it")
                    .into());
            }
        }
        Ok(())
    }
}
