//! Numbers with a tape, for the reverse-mode derivatives of the host's own code, which may branch on its data.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt::Debug;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::Real;

/// An f64, or a [`Taped`] one.
pub trait Number: Real + PartialOrd + AddAssign + Sum + Default + Debug + Pod + Send + Sync + Serialize {
    /// Without any derivative.
    fn value(self) -> f64;
    /// A number that derivatives are taken by. Its `key` is below 2⁶³.
    fn input(value: f64, key: u64) -> Self;
    /// The angle of the point (`x`, `self`).
    fn atan2(self, x: Self) -> Self;
}

impl Number for f64 {
    #[inline(always)]
    fn value(self) -> f64 {
        self
    }

    #[inline(always)]
    fn input(value: f64, _: u64) -> Self {
        value
    }

    fn atan2(self, x: Self) -> Self {
        f64::atan2(self, x)
    }
}

/// A value, and where it came from: 0 for a constant, [`INPUT`] plus a key, or else 1 plus its place on the tape.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Taped {
    value: f64,
    origin: u64,
}

const INPUT: u64 = 1 << 63;

thread_local! {
    /// For each result: the origins of its two arguments, and its slopes by them.
    static TAPE: RefCell<Vec<[(u64, f64); 2]>> = const { RefCell::new(Vec::new()) };
}

impl Taped {
    const fn constant(value: f64) -> Self {
        Self { value, origin: 0 }
    }

    /// Gives `sink` the terms of the derivative of `work`'s result, each with the key of its input.
    pub fn differentiate(work: impl FnOnce() -> Self, mut sink: impl FnMut(u64, f64)) {
        // A thread that waits may take up other work, so the tape is used as a stack.
        let start = TAPE.with_borrow(Vec::len);
        let result = work();
        TAPE.with_borrow_mut(|tape| {
            let mut cotangents = vec![0.0; tape.len() - start];
            let mut pass = |cotangents: &mut [f64], origin: u64, term: f64| match origin {
                0 => {}
                INPUT.. => sink(origin - INPUT, term),
                _ => cotangents[origin as usize - 1 - start] += term,
            };
            pass(&mut cotangents, result.origin, 1.0);
            for (place, arguments) in tape.drain(start..).enumerate().rev() {
                let cotangent = cotangents[place];
                // A result that was not used may have infinite slopes.
                if cotangent != 0.0 {
                    arguments.into_iter().for_each(|(origin, slope)| pass(&mut cotangents, origin, cotangent * slope));
                }
            }
        });
    }

    /// Plain arguments pass in registers, where an array would stall on its way through memory.
    #[inline(never)]
    fn record(first: u64, by_first: f64, second: u64, by_second: f64) -> u64 {
        TAPE.with_borrow_mut(|tape| {
            tape.push([(first, by_first), (second, by_second)]);
            tape.len() as u64
        })
    }

    #[inline]
    fn binary(self, other: Self, value: f64, slopes: [f64; 2]) -> Self {
        match self.origin | other.origin {
            0 => Self::constant(value),
            _ => Self { value, origin: Self::record(self.origin, slopes[0], other.origin, slopes[1]) },
        }
    }

    fn unary(self, value: f64, slope: f64) -> Self {
        self.binary(Self::ZERO, value, [slope, 0.0])
    }
}

impl Add for Taped {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        match (self.origin, other.origin) {
            (origin, 0) | (0, origin) => Self { value: self.value + other.value, origin },
            _ => self.binary(other, self.value + other.value, [1.0, 1.0]),
        }
    }
}

impl Sub for Taped {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.binary(other, self.value - other.value, [1.0, -1.0])
    }
}

impl Mul for Taped {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.binary(other, self.value * other.value, [other.value, self.value])
    }
}

impl Div for Taped {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let (value, slope) = (self.value / other.value, 1.0 / other.value);
        self.binary(other, value, [slope, -value * slope])
    }
}

impl Neg for Taped {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(-self.value, -1.0)
    }
}

impl AddAssign for Taped {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Taped {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

impl PartialEq for Taped {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl PartialOrd for Taped {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.value.partial_cmp(&other.value)
    }
}

impl Real for Taped {
    const ZERO: Self = Self::constant(0.0);
    const HALF: Self = Self::constant(0.5);
    const ONE: Self = Self::constant(1.0);
    const TWO: Self = Self::constant(2.0);

    fn of(value: f64) -> Self {
        Self::constant(value)
    }

    fn sqrt(self) -> Self {
        let root = self.value.sqrt();
        self.unary(root, root.if_positive(0.5 / root, 0.0))
    }

    fn abs(self) -> Self {
        if self.value < 0.0 { -self } else { self }
    }

    fn ln(self) -> Self {
        self.unary(self.value.ln(), 1.0 / self.value)
    }

    fn exp(self) -> Self {
        self.unary(self.value.exp(), self.value.exp())
    }

    fn tanh(self) -> Self {
        self.unary(self.value.tanh(), self.value.cosh().powi(-2))
    }

    fn if_positive(self, then: Self, otherwise: Self) -> Self {
        if self.value > 0.0 { then } else { otherwise }
    }

    fn min(self, other: Self) -> Self {
        if self < other { self } else { other }
    }

    fn max(self, other: Self) -> Self {
        if self > other { self } else { other }
    }
}

impl Number for Taped {
    fn value(self) -> f64 {
        self.value
    }

    fn input(value: f64, key: u64) -> Self {
        Self { value, origin: INPUT + key }
    }

    fn atan2(self, x: Self) -> Self {
        let squared = self.value * self.value + x.value * x.value;
        self.binary(x, self.value.atan2(x.value), [x.value / squared, -self.value / squared])
    }
}
