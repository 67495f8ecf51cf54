//! `[frame]`, and the steady motion that a frame, a zone or a wall has.

use std::f64::consts::TAU;

use super::{Checked, Node};
use crate::math::{Real, Vec3};
use crate::mesh::{Axis, Motion, Transform};

/// A right-handed rotation at a constant rate.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rotation {
    /// The axis of rotation.
    pub axis: Axis,
    /// In rad/s.
    pub rate: f64,
}

/// The absolute motion of a frame or of a wall's surface.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RigidMotion {
    /// In m/s.
    Velocity(Vec3),
    /// A right-handed rotation.
    Rotation(Rotation),
}

pub(super) fn read_axis(table: &Node) -> Checked<Axis> {
    Ok(Axis {
        direction: table.require("axis", "[0, 0, 1]")?.direction()?,
        origin: table.read("origin", Node::vector)?.unwrap_or(Vec3::ZERO),
    })
}

impl Rotation {
    /// The angular velocity.
    pub fn angular_velocity(self) -> Vec3 {
        self.axis.direction * self.rate
    }

    fn read(table: &Node) -> Checked<Self> {
        table.exclude(&["rate", "rpm"], "keep one: `rate` is in rad/s")?;
        let axis = read_axis(table)?;
        match table.read("rpm", Node::finite)? {
            Some(rpm) => Ok(Self { axis, rate: rpm * TAU / 60.0 }),
            None => Ok(Self { axis, rate: table.require("rate", "100")?.finite()? }),
        }
    }

    pub(super) fn of_frame(table: &Node) -> Checked<Self> {
        Self::read(table.require("rotation", "{ axis = [1, 0, 0], rate = 1800 }")?)
    }
}

impl RigidMotion {
    /// No motion.
    pub const REST: Self = Self::Velocity(Vec3::ZERO);

    /// A table's `velocity` or `rotation`, if it has one.
    pub(super) fn read(table: &Node) -> Checked<Option<Self>> {
        table.exclude(&["velocity", "rotation"], "keep one: it either slides or spins")?;
        let rotation = table.read("rotation", Rotation::read)?.map(Self::Rotation);
        Ok(table.read("velocity", Node::vector)?.map(Self::Velocity).or(rotation))
    }

    /// The velocity at a point.
    pub fn at(self, point: Vec3) -> Vec3 {
        self.velocity_at(point)
    }

    pub(crate) fn velocity_at<R: Real>(self, point: Vec3<R>) -> Vec3<R> {
        match self {
            Self::Velocity(velocity) => velocity.map(R::of),
            Self::Rotation(it) => it.angular_velocity().map(R::of).cross(point - it.axis.origin.map(R::of)),
        }
    }

    /// The angular velocity.
    pub fn angular_velocity(self) -> Vec3 {
        if let Self::Rotation(rotation) = self { rotation.angular_velocity() } else { Vec3::ZERO }
    }

    /// That of a rotation, even at the rate 0.
    pub fn axis(self) -> Option<Axis> {
        if let Self::Rotation(rotation) = self { Some(rotation.axis) } else { None }
    }

    /// Whether both give every point the same velocity.
    pub fn is_like(self, other: Self) -> bool {
        (self.angular_velocity(), self.at(Vec3::ZERO)) == (other.angular_velocity(), other.at(Vec3::ZERO))
    }

    /// Whether any point moves.
    pub fn is_moving(self) -> bool {
        !self.is_like(Self::REST)
    }

    /// Where it has taken each point after so many seconds.
    pub fn after(self, time: f64) -> Transform {
        match self {
            Self::Velocity(velocity) => Motion::Translation(velocity * time),
            Self::Rotation(Rotation { axis: Axis { direction: axis, origin }, rate }) => {
                Motion::Rotation { axis, origin, angle: (rate * time).to_degrees() }
            }
        }
        .transform()
    }
}
