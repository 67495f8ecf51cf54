//! Dual numbers, for forward-mode automatic differentiation. Any code over [`Real`] gives its exact directional
//! derivative when it runs on them.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Real, row};

row! {
    /// `value + ε derivative`, with ε² = 0.
    pub struct Dual {
        pub value: R,
        pub derivative: R,
    }
}

impl<R: Real> Dual<R> {
    const fn constant(value: R) -> Self {
        Self { value, derivative: R::ZERO }
    }

    /// The chain rule, for a function with this value and slope here.
    fn chain(self, value: R, slope: R) -> Self {
        Self { value, derivative: slope * self.derivative }
    }
}

impl<R: Real> Add for Dual<R> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, derivative: self.derivative + other.derivative }
    }
}

impl<R: Real> Sub for Dual<R> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl<R: Real> Neg for Dual<R> {
    type Output = Self;

    fn neg(self) -> Self {
        self.chain(-self.value, -R::ONE)
    }
}

impl<R: Real> Mul for Dual<R> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let derivative = self.derivative * other.value + self.value * other.derivative;
        Self { value: self.value * other.value, derivative }
    }
}

impl<R: Real> Div for Dual<R> {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let value = self.value / other.value;
        Self { value, derivative: (self.derivative - value * other.derivative) / other.value }
    }
}

/// By value alone, so that code branches as it does on plain numbers.
impl<R: PartialOrd> PartialOrd for Dual<R> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.value.partial_cmp(&other.value)
    }
}

impl<R: Real> Real for Dual<R> {
    const ZERO: Self = Self::constant(R::ZERO);
    const HALF: Self = Self::constant(R::HALF);
    const ONE: Self = Self::constant(R::ONE);
    const TWO: Self = Self::constant(R::TWO);

    fn of(value: f64) -> Self {
        Self::constant(R::of(value))
    }

    /// √0 occurs, in vorticity, in k and in gas at rest. It has the derivative 0.
    fn sqrt(self) -> Self {
        let root = self.value.sqrt();
        self.chain(root, root.if_positive(R::HALF / root, R::ZERO))
    }

    fn abs(self) -> Self {
        self.if_positive(self, -self)
    }

    fn ln(self) -> Self {
        self.chain(self.value.ln(), R::ONE / self.value)
    }

    fn exp(self) -> Self {
        self.chain(self.value.exp(), self.value.exp())
    }

    fn tanh(self) -> Self {
        self.chain(self.value.tanh(), slope_of_tanh(self.value))
    }

    fn if_positive(self, then: Self, otherwise: Self) -> Self {
        Self {
            value: self.value.if_positive(then.value, otherwise.value),
            derivative: self.value.if_positive(then.derivative, otherwise.derivative),
        }
    }

    fn min(self, other: Self) -> Self {
        (other - self).if_positive(self, other)
    }

    fn max(self, other: Self) -> Self {
        (self - other).if_positive(self, other)
    }
}

/// sech² x. As 1 - tanh² x it would be mostly rounding where tanh is near 1, which is where a blending function is steep.
pub(super) fn slope_of_tanh<R: Real>(x: R) -> R {
    // From here on, tanh rounds to 1.
    let flat = R::of(20.0);
    let decay = (-R::TWO * x.abs().min(flat)).exp();
    let factor = R::TWO / (R::ONE + decay);
    (flat - x.abs()).if_positive(decay * factor * factor, R::ZERO)
}

#[test]
fn the_slope_of_tanh_keeps_its_digits_as_it_vanishes() {
    for x in [0.0, -3.0, 12.0, -18.0] {
        approx::assert_relative_eq!(slope_of_tanh(x) * f64::cosh(x).powi(2), 1.0, max_relative = 1e-14);
    }
    assert_eq!(slope_of_tanh(1e30), 0.0);
}

#[test]
fn derivatives_are_those_of_calculus() {
    let x = Dual { value: 0.7, derivative: 2.0 };
    let found = [
        (x * x / (Dual::ONE + x), 1.0 - 1.0 / (1.7 * 1.7)),
        (x.sqrt(), 0.5 / 0.7f64.sqrt()),
        ((x - Dual::ONE).abs(), -1.0),
        (x.ln(), 1.0 / 0.7),
        (x.exp(), 0.7f64.exp()),
        (x.tanh(), 0.7f64.cosh().powi(-2)),
        (x.min(x * x), 1.4),
        (x.max(x * x), 1.0),
        ((x - Dual::of(0.7)).sqrt(), 0.0),
    ];
    for (result, slope) in found {
        approx::assert_relative_eq!(result.derivative, 2.0 * slope, max_relative = 1e-14);
    }
}
