//! The planes across a machine's axis on which the flow is averaged over the pitch, and the cells that they cut.

use super::Problem;
use super::frame::MISALIGNMENT;
use crate::Result;
use crate::case::Axis;
use crate::math::{Mat3, Vec3, bounds};

/// A node this near a plane, in lengths of the mesh along the axis, lies in it.
const ROUNDING: f64 = 1e-6;

/// The axial, radial and tangential directions of a machine. In a linear cascade, the radial one is the span's.
#[derive(Clone, Copy)]
pub enum MachineAxes {
    Annulus(Axis),
    Cascade(Mat3),
}

impl MachineAxes {
    /// There are none without an axis or a pitch.
    pub fn of(problem: &Problem) -> Option<Self> {
        if let Some(axis) = problem.axis() {
            return Some(Self::Annulus(axis));
        }
        let pitch = problem.pitch?;
        let ahead = Vec3::from(if pitch.x.abs() < 0.9 { [1.0, 0.0, 0.0] } else { [0.0, 1.0, 0.0] });
        let span = ahead.cross(pitch).unit();
        Some(Self::Cascade(Mat3 { x: pitch.cross(span), y: span.with_largest_positive(), z: pitch }))
    }

    /// The axial, radial and tangential parts of a vector at a point.
    pub fn resolve(self, point: Vec3, vector: Vec3) -> Vec3 {
        let [radial, tangential, axial] = match self {
            Self::Annulus(axis) => axis.basis(point),
            Self::Cascade(axes) => [axes.y, axes.z, axes.x],
        };
        [axial, radial, tangential].map(|direction| direction.dot(vector)).into()
    }

    /// A point's axial place in x, and its radial one in y.
    pub fn meridional(self, point: Vec3) -> Vec3 {
        match self {
            Self::Annulus(axis) => axis.meridional(point),
            Self::Cascade(axes) => Vec3::new(axes.x.dot(point), axes.y.dot(point), 0.0),
        }
    }

    /// From one point to another: an angle, or a length in a cascade.
    pub fn pitchwise(self, from: Vec3, to: Vec3) -> f64 {
        match self {
            Self::Annulus(axis) => axis.angle_between(from, to),
            Self::Cascade(axes) => axes.z.dot(to - from),
        }
    }

    pub fn axial(self, point: Vec3) -> f64 {
        match self {
            Self::Annulus(axis) => axis.direction.dot(point - axis.origin),
            Self::Cascade(axes) => axes.x.dot(point),
        }
    }
}

/// One station's plane.
pub struct StationPlane<'a> {
    problem: &'a Problem,
    /// Of each node, along the axis from the plane.
    pub heights: Vec<f64>,
}

impl<'a> StationPlane<'a> {
    pub fn new(problem: &'a Problem, axes: MachineAxes, position: f64) -> Self {
        let [low, high] = problem.axial_range(axes);
        let height = |&node: &Vec3| Some(axes.axial(node) - position).filter(|it| it.abs() > ROUNDING * (high - low));
        Self { problem, heights: problem.mesh.nodes.iter().map(|node| height(node).unwrap_or(0.0)).collect() }
    }

    /// Whether a cell has a part of the plane. A face in the plane belongs to the cell below it, so that it counts
    /// once, or to the cell above where the mesh ends there.
    pub fn cuts(&self, cell: usize) -> bool {
        let Problem { mesh, conditions, .. } = self.problem;
        let heights = mesh.cell_nodes[cell].iter().map(|&node| self.heights[node as usize]);
        let (low, high) = heights.fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(it), high.max(it)));
        let ends_mesh = |&face: &u32| {
            let face = face as usize;
            face >= mesh.interior_faces
                && self.holds(face)
                && self.problem.interface_at(conditions.boundary_of(face)).is_none()
        };
        (low < 0.0 && high >= 0.0) || (low == 0.0 && high > 0.0 && mesh.cell_faces[cell].iter().any(ends_mesh))
    }

    /// Whether a face lies in it.
    pub fn holds(&self, face: usize) -> bool {
        self.problem.mesh.face_nodes[face].iter().all(|&node| self.heights[node as usize] == 0.0)
    }
}

impl Problem {
    /// From the boundaries, which every rank has.
    fn axial_range(&self, axes: MachineAxes) -> [f64; 2] {
        let corners = self.mesh.corners_of(self.mesh.interior_faces..self.mesh.faces());
        bounds(corners.map(|corner| Vec3::from([axes.axial(corner); 3]))).map(|it| it.x)
    }

    /// Refuses a station that would be empty at the end of the run.
    pub(super) fn check_stations(&self) -> Result<()> {
        for station in &self.case.output.stations {
            let (name, position) = (&station.name, station.position);
            let refusal = |fault: &str, help: &str| {
                let error = self.case.error_at(&["output", "stations", name], format!("the station `{name}` {fault}"));
                Err(error.with_help(help).into())
            };
            let Some(axes) = MachineAxes::of(self) else {
                return refusal("needs a machine's axis or a cascade's pitch", "add [frame] or a [[periodic]] pair");
            };
            if matches!(axes, MachineAxes::Cascade(it) if it.z.x.abs() > 10.0 * MISALIGNMENT) {
                let help = "turn the mesh so that the blades follow each other at a constant x";
                return refusal("is a plane of constant x, but the cascade's pitch does not lie in it", help);
            }
            let plane = StationPlane::new(self, axes, position);
            if !self.mesh.ranks().any((0..self.mesh.cells()).any(|cell| plane.cuts(cell)))? {
                let [low, high] = self.axial_range(axes);
                let help = format!("along the axis, from its origin, the mesh reaches from {low:.6} to {high:.6} m");
                return refusal(&format!("at {position} cuts no cell"), &help);
            }
        }
        Ok(())
    }
}
