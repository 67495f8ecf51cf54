//! Vectors and matrices of three components, with the operations of WGSL's `vec3` and `mat3x3`.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

use bytemuck::{Pod, Zeroable};
use serde::{Serialize, Serializer};

use super::Real;

/// A vector or a point. In 2D, z is zero.
#[derive(Debug, Clone, Copy, Default, PartialEq, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "the components explain themselves")]
pub struct Vec3<R = f64> {
    pub x: R,
    pub y: R,
    pub z: R,
}

// SAFETY: a `repr(C)` struct whose members are all of one plain type has no padding.
unsafe impl<R: Pod> Pod for Vec3<R> {}

impl<R> Vec3<R> {
    /// From its components.
    #[inline(always)]
    pub const fn new(x: R, y: R, z: R) -> Self {
        Self { x, y, z }
    }

    /// Applies `f` to each component.
    #[inline(always)]
    pub fn map<T>(self, f: impl Fn(R) -> T) -> Vec3<T> {
        Vec3::new(f(self.x), f(self.y), f(self.z))
    }

    /// The components in order.
    pub fn to_array(self) -> [R; 3] {
        [self.x, self.y, self.z]
    }
}

impl<R: Real> Vec3<R> {
    /// The null vector.
    pub const ZERO: Self = Self::new(R::ZERO, R::ZERO, R::ZERO);

    /// The scalar product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> R {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The vector product.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        let (a, b) = (self, other);
        Self::new(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
    }

    /// The Euclidean norm.
    #[inline(always)]
    pub fn length(self) -> R {
        self.dot(self).sqrt()
    }

    /// The vector of length 1 in this direction.
    #[inline(always)]
    pub fn unit(self) -> Self {
        self / self.length()
    }

    /// The matrix `self · otherᵀ`.
    #[inline(always)]
    pub(crate) fn outer(self, other: Self) -> Mat3<R> {
        Mat3 { x: self * other.x, y: self * other.y, z: self * other.z }
    }

    /// `then` where `condition` is above zero, and else `otherwise`.
    #[inline(always)]
    pub(crate) fn select(condition: R, then: Self, otherwise: Self) -> Self {
        let x = condition.if_positive(then.x, otherwise.x);
        Self::new(x, condition.if_positive(then.y, otherwise.y), condition.if_positive(then.z, otherwise.z))
    }

    /// The lesser of each component.
    pub fn min(self, other: Self) -> Self {
        Self::new(self.x.min(other.x), self.y.min(other.y), self.z.min(other.z))
    }

    /// The greater of each component.
    pub fn max(self, other: Self) -> Self {
        Self::new(self.x.max(other.x), self.y.max(other.y), self.z.max(other.z))
    }
}

impl<R> From<[R; 3]> for Vec3<R> {
    fn from([x, y, z]: [R; 3]) -> Self {
        Self::new(x, y, z)
    }
}

impl<R: Real> Add for Vec3<R> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<R: Real> AddAssign for Vec3<R> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<R: Real> Sub for Vec3<R> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<R: Real> Neg for Vec3<R> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self.map(|v| -v)
    }
}

impl<R: Real> Mul<R> for Vec3<R> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: R) -> Self {
        self.map(|v| v * factor)
    }
}

impl<R: Real> Div<R> for Vec3<R> {
    type Output = Self;
    #[inline(always)]
    fn div(self, divisor: R) -> Self {
        self.map(|v| v / divisor)
    }
}

impl<R: Real> Sum for Vec3<R> {
    fn sum<I: Iterator<Item = Self>>(vectors: I) -> Self {
        vectors.fold(Self::ZERO, Add::add)
    }
}

impl Vec3 {
    /// This vector or its opposite, whichever has a positive largest component.
    pub(crate) fn with_largest_positive(self) -> Self {
        self * [self.y, self.z].into_iter().fold(self.x, |a, b| if b.abs() >= a.abs() { b } else { a }).signum()
    }
}

impl<R: Serialize> Serialize for Vec3<R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        [&self.x, &self.y, &self.z].serialize(serializer)
    }
}

/// As `(x, y, z)` to six significant digits, for messages.
impl fmt::Display for Vec3 {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rounded = self.map(|v| format!("{v:.5e}").parse().unwrap_or(v) + 0.0);
        write!(f, "({:?}, {:?}, {:?})", rounded.x, rounded.y, rounded.z)
    }
}

/// A matrix, by columns.
#[derive(Debug, Clone, Copy, Default, PartialEq, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "the columns explain themselves")]
pub struct Mat3<R = f64> {
    pub x: Vec3<R>,
    pub y: Vec3<R>,
    pub z: Vec3<R>,
}

// SAFETY: as for `Vec3`.
unsafe impl<R: Pod> Pod for Mat3<R> {}

impl<R: Real> Mat3<R> {
    /// The null matrix.
    pub const ZERO: Self = Self { x: Vec3::ZERO, y: Vec3::ZERO, z: Vec3::ZERO };
    /// The identity.
    pub const IDENTITY: Self = Self {
        x: Vec3::new(R::ONE, R::ZERO, R::ZERO),
        y: Vec3::new(R::ZERO, R::ONE, R::ZERO),
        z: Vec3::new(R::ZERO, R::ZERO, R::ONE),
    };

    /// Applies `f` to each entry.
    #[inline(always)]
    pub fn map<T>(self, f: impl Fn(R) -> T) -> Mat3<T> {
        Mat3 { x: self.x.map(&f), y: self.y.map(&f), z: self.z.map(&f) }
    }

    /// Rows for columns.
    #[inline(always)]
    pub fn transpose(self) -> Self {
        let Self { x, y, z } = self;
        Self { x: Vec3::new(x.x, y.x, z.x), y: Vec3::new(x.y, y.y, z.y), z: Vec3::new(x.z, y.z, z.z) }
    }

    /// Every entry times `factor`.
    #[inline(always)]
    pub(crate) fn scaled(self, factor: R) -> Self {
        self.map(|v| v * factor)
    }
}

impl<R: Real> Add for Mat3<R> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<R: Real> Mul<Vec3<R>> for Mat3<R> {
    type Output = Vec3<R>;
    #[inline(always)]
    fn mul(self, v: Vec3<R>) -> Vec3<R> {
        self.x * v.x + self.y * v.y + self.z * v.z
    }
}

impl<R: Real> Mul for Mat3<R> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self { x: self * other.x, y: self * other.y, z: self * other.z }
    }
}

/// The least and the greatest of each coordinate.
pub(crate) fn bounds(points: impl Iterator<Item = Vec3>) -> [Vec3; 2] {
    let far = Vec3::from([f64::INFINITY; 3]);
    points.fold([far, -far], |[low, high], point| [low.min(point), high.max(point)])
}
