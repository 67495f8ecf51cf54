//! Axes, and the rigid motions that carry one periodic boundary onto its partner.

use crate::math::{Mat3, Real, Vec3};

/// A line in space, with a sense.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Axis {
    /// Of length 1.
    pub direction: Vec3,
    /// A point on it.
    pub origin: Vec3,
}

impl Axis {
    /// How far a point is from it.
    pub fn radius(self, point: Vec3) -> f64 {
        self.direction.cross(point - self.origin).length()
    }

    /// The radial, tangential and axial unit vectors at a point. On the axis, the first two are zero.
    pub fn basis(self, point: Vec3) -> [Vec3; 3] {
        let tangential = self.direction.cross(point - self.origin) / self.radius(point).max(f64::MIN_POSITIVE);
        [tangential.cross(self.direction), tangential, self.direction]
    }

    /// The right-handed angle about it from one point to another, in radians within ±π.
    pub(crate) fn angle_between(self, from: Vec3, to: Vec3) -> f64 {
        let [radial, tangential, _] = self.basis(from);
        (to - self.origin).dot(tangential).atan2((to - self.origin).dot(radial))
    }

    /// A point's place in the meridional plane: along the axis in x, and its radius in y.
    pub(crate) fn meridional(self, point: Vec3) -> Vec3 {
        Vec3::new((point - self.origin).dot(self.direction), self.radius(point), 0.0)
    }
}

/// A motion as users state it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Motion {
    /// A shift by this vector.
    Translation(Vec3),
    /// A right-handed rotation.
    Rotation {
        /// The direction of the axis, of length 1.
        axis: Vec3,
        /// A point on the axis.
        origin: Vec3,
        /// In degrees.
        angle: f64,
    },
}

impl Motion {
    /// That of a rotation.
    pub(crate) fn axis(self) -> Option<Axis> {
        if let Self::Rotation { axis, origin, .. } = self { Some(Axis { direction: axis, origin }) } else { None }
    }

    /// The same motion, so many times over.
    pub(crate) fn times(self, count: f64) -> Self {
        match self {
            Self::Translation(shift) => Self::Translation(shift * count),
            Self::Rotation { axis, origin, angle } => Self::Rotation { axis, origin, angle: angle * count },
        }
    }

    /// How many times over it brings one point nearest to another.
    pub(crate) fn steps_between(self, from: Vec3, to: Vec3) -> f64 {
        match self {
            Self::Translation(shift) => (to - from).dot(shift) / shift.dot(shift),
            Self::Rotation { axis, origin, angle } => {
                Axis { direction: axis, origin }.angle_between(from, to).to_degrees() / angle
            }
        }
    }

    /// The same motion as a matrix and a shift.
    pub fn transform(self) -> Transform {
        match self {
            Self::Translation(shift) => Transform { rotation: Mat3::IDENTITY, shift },
            Self::Rotation { axis, origin, angle } => {
                // Rodrigues' formula, applied to each column of the identity.
                let (sin, cos) = angle.to_radians().sin_cos();
                let rotate = |v: Vec3| v * cos + axis.cross(v) * sin + axis * (axis.dot(v) * (1.0 - cos));
                let Mat3 { x, y, z } = Mat3::IDENTITY;
                let rotation = Mat3 { x: rotate(x), y: rotate(y), z: rotate(z) };
                Transform { rotation, shift: origin - rotation * origin }
            }
        }
    }
}

/// The map `x → rotation · x + shift`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Transform {
    /// What it does to vectors.
    pub rotation: Mat3,
    /// Where it takes the origin.
    pub shift: Vec3,
}

impl Transform {
    /// Leaves every point where it is.
    pub const IDENTITY: Self = Self { rotation: Mat3::IDENTITY, shift: Vec3::ZERO };

    /// Where it takes `point`.
    pub fn apply(self, point: Vec3) -> Vec3 {
        self.image_of(point)
    }

    #[inline]
    pub(crate) fn image_of<R: Real>(self, point: Vec3<R>) -> Vec3<R> {
        self.rotation.map(R::of) * point + self.shift.map(R::of)
    }

    /// The map that undoes this one.
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.transpose();
        Self { rotation, shift: -(rotation * self.shift) }
    }

    /// `first`, and then this one.
    pub fn after(self, first: Self) -> Self {
        Self { rotation: self.rotation * first.rotation, shift: self.apply(first.shift) }
    }
}
