//! The frame of each zone, and how it moves the mesh's cells and faces.

use std::sync::Arc;

use super::conditions::BoundaryConditions;
use crate::Result;
use crate::case::{Axis, Case, Condition, RigidMotion, Wall};
use crate::math::{Number, Vec3};
use crate::mesh::{Mesh, Motion, PeriodicPair, Transform, stem};
use crate::physics::gas::{Primitive, sound_speed};

/// How far a periodic pair's axis or shift may be from the frame's axis: in radians, and in sizes of the mesh.
pub(super) const MISALIGNMENT: f64 = 1e-4;
/// The fraction of a surface's sliding that may be along its normal, as on a faceted cylinder.
pub(super) const MAX_CROSSING: f64 = 0.05;
/// From this Mach number of the frame, the flow over a blade holds shocks.
const TRANSONIC: f64 = 0.7;

/// The mesh is at rest in each zone's frame. Velocities are absolute, along that frame's axes.
#[derive(Debug, Clone)]
pub struct Frames {
    mesh: Arc<Mesh>,
    /// Of each zone. A mesh in one piece is a zone too, with the name of its file.
    pub names: Vec<String>,
    pub motions: Vec<RigidMotion>,
    /// The zone of each boundary face, whichever rank has its cell.
    boundary_zones: Vec<usize>,
}

impl Frames {
    pub(super) fn new(case: &Case, mesh: Arc<Mesh>) -> Result<Self> {
        let names = match mesh.zone_names() {
            [] => vec![case.mesh.source.files().first().map_or("box".to_owned(), |path| stem(path))],
            names => names.to_vec(),
        };
        case.check_zones(&names)?;
        let motion = |name: &String| {
            let own = case.zones.iter().find(|zone| zone.name == *name).and_then(|zone| zone.motion);
            own.or(case.frame.map(RigidMotion::Rotation)).unwrap_or(RigidMotion::REST)
        };
        let faces = (mesh.interior_faces..mesh.faces()).filter(|_| names.len() > 1);
        let zones = mesh.over_boundary(faces.filter_map(|face| Some((face, mesh.zone_of(mesh.cell_beside(face)?)))))?;
        let boundary_zones = zones.into_iter().map(Option::unwrap_or_default).collect();
        Ok(Self { motions: names.iter().map(motion).collect(), names, boundary_zones, mesh })
    }

    pub fn any_moves(&self) -> bool {
        self.motions.iter().any(|motion| motion.is_moving())
    }

    pub fn zone_of_face(&self, boundary_face: usize) -> usize {
        self.boundary_zones[boundary_face - self.mesh.interior_faces]
    }

    /// The zone of a boundary's first face.
    pub fn zone_of_boundary(&self, boundary: usize) -> usize {
        self.zone_of_face(self.mesh.boundaries[boundary].faces.start)
    }

    pub fn of_cell(&self, cell: usize) -> RigidMotion {
        self.motions[self.mesh.zone_of(cell)]
    }

    pub fn of_face(&self, boundary_face: usize) -> RigidMotion {
        self.motions[self.zone_of_face(boundary_face)]
    }

    pub fn cell_velocity(&self, cell: usize) -> Vec3 {
        self.of_cell(cell).at(self.mesh.cell_centres[cell])
    }

    pub fn face_velocity(&self, boundary_face: usize) -> Vec3 {
        self.of_face(boundary_face).at(self.mesh.face_centres[boundary_face])
    }

    /// How a wall's surface moves at one of its faces.
    pub fn of_wall(&self, wall: &Wall, face: usize) -> RigidMotion {
        wall.motion.unwrap_or(self.of_face(face))
    }

    /// Any face's speed along its normal. It is formed so that a cell's faces together sweep no volume, which is the
    /// geometric conservation law. A face between two frames has the mean of theirs.
    pub fn face_speed<R: Number>(&self, face: usize) -> R {
        if face >= self.mesh.interior_faces {
            return self.speed_in(self.of_face(face), face);
        }
        let [left, right] = self.mesh.face_cells[face].map(|cell| self.of_cell(cell as usize));
        if left == right {
            self.speed_in(left, face)
        } else {
            R::HALF * (self.speed_in::<R>(left, face) + self.speed_in(right, face))
        }
    }

    fn speed_in<R: Number>(&self, motion: RigidMotion, face: usize) -> R {
        let normal = self.mesh.face_normal::<R>(face);
        let swept = match motion {
            RigidMotion::Velocity(velocity) => velocity.map(R::of).dot(normal),
            RigidMotion::Rotation(it) => {
                it.angular_velocity().map(R::of).dot(self.mesh.face_moment(face, it.axis.origin.map(R::of)))
            }
        };
        swept / normal.length()
    }

    /// Where each zone is at a time, if the case has them slide. Otherwise they stay where the mesh has them.
    pub fn placements(&self, case: &Case, time: f64) -> Option<Vec<Transform>> {
        case.slides().then(|| self.motions.iter().map(|motion| motion.after(time)).collect())
    }

    /// Over some faces, each with a velocity along it: the flow that it would make through them, and its whole size.
    pub(super) fn crossing(&self, slides: impl Iterator<Item = (usize, Vec3)>) -> [f64; 2] {
        slides.fold([0.0; 2], |[through, all], (face, slide)| {
            let normal = self.mesh.face_normals[face];
            [through + slide.dot(normal).abs(), all + slide.length() * normal.length()]
        })
    }

    /// Whether the frame is nearly as fast as sound at some wall, in gas of this state.
    pub(super) fn is_transonic_rotor(&self, case: &Case, conditions: &BoundaryConditions, state: Primitive) -> bool {
        let transonic_speed = TRANSONIC * sound_speed(case.gas.equation_of_state(), state);
        let mut walls = conditions.wall_faces();
        walls.any(|face| self.face_velocity(face).length() > transonic_speed)
    }

    /// A warning for each wall whose motion over the mesh is not along it.
    pub(super) fn walls_that_move_through_themselves(
        &self,
        case: &Case,
        conditions: &BoundaryConditions,
    ) -> Vec<String> {
        let warning = |boundary: usize| {
            let (Some(Condition::Wall(wall)), own) = (&conditions[boundary], &self.mesh.boundaries[boundary]) else {
                return None;
            };
            let slide =
                |face: usize| self.of_wall(wall, face).at(self.mesh.face_centres[face]) - self.face_velocity(face);
            let ([through, all], name) = (self.crossing(own.faces.clone().map(|face| (face, slide(face)))), &own.name);
            (through > MAX_CROSSING * all).then(|| {
                let text = format!(
                    "`{name}` would move through itself, but a wall can only slide: blades turn with [frame] or their [zone]"
                );
                case.error_at(&["boundary", name], text).to_string()
            })
        };
        let counts = case.model.is_viscous() || case.frame_motions().next().is_some();
        conditions.walls().into_iter().filter(|_| counts).filter_map(warning).collect()
    }

    /// A flow can repeat only under motions that leave the frame's own unchanged.
    pub(super) fn check_pairs(&self, case: &Case, pairs: &[PeriodicPair]) -> Result<()> {
        let [low, high] = self.mesh.bounds();
        for pair in pairs {
            let frame = self.motions[self.zone_of_boundary(pair.boundaries[0])];
            let (direction, words) = match pair.motion {
                Motion::Translation(shift) => (shift.unit(), format!("shifts by {shift}")),
                Motion::Rotation { axis, origin, .. } => (axis, format!("turns about {axis} through {origin}")),
            };
            let (miss, of_frame, help) = match (frame, pair.motion.axis()) {
                (RigidMotion::Rotation(it), own) if frame.is_moving() => {
                    let off_axis = own.map_or(0.0, |own| it.axis.radius(own.origin)) / (high - low).length();
                    let of_frame = format!("turns about {} through {}", it.axis.direction, it.axis.origin);
                    let help = "in a turning frame, a pair turns about its axis or shifts along it";
                    (direction.cross(it.axis.direction).length().max(off_axis), of_frame, help)
                }
                (RigidMotion::Velocity(velocity), Some(_)) if frame.is_moving() => {
                    let help = "give the zone a `rotation`";
                    (direction.cross(velocity.unit()).length(), format!("moves at {velocity}"), help)
                }
                _ => continue,
            };
            if miss > MISALIGNMENT {
                let [first, second] = pair.boundaries.map(|it| &self.mesh.boundaries[it].name);
                let message = format!("the pair of `{first}` and `{second}` {words}, but the frame {of_frame}");
                let index = case.periodic.iter().position(|it| crate::case::stands_for(&it.names[0], first));
                let error = case.error_at(&["periodic", &index.unwrap_or(0).to_string()], message);
                return Err(error.with_help(help).into());
            }
        }
        Ok(())
    }
}

/// The machine's axis: that of a frame or of an axisymmetric flow, or else of the first rotational periodic pair.
pub(super) fn find_axis(case: &Case, pairs: &[PeriodicPair]) -> Option<Axis> {
    let of_flow = case.is_axisymmetric.then_some(Axis { direction: Vec3::new(1.0, 0.0, 0.0), origin: Vec3::ZERO });
    case.frame_motions().find_map(RigidMotion::axis).or(of_flow).or(pairs.iter().find_map(|pair| pair.motion.axis()))
}
