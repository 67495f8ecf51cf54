//! Lets the kernels' own Rust run on numbers that carry derivatives, one lane at a time.

use std::any::Any;
use std::cmp::Ordering;

use super::Float;
use super::lanes::{Lanes, Widen};
use crate::math::Traced;

macro_rules! as_float {
    ($number:ty, $any_positive:expr) => {
        impl Float for $number {}

        impl Widen for $number {
            #[cfg(not(target_arch = "x86_64"))]
            type Portable = Self;
            #[cfg(target_arch = "x86_64")]
            type Avx2 = Self;
            #[cfg(target_arch = "x86_64")]
            type Avx512 = Self;
        }

        impl Lanes for $number {
            type Scalar = Self;
            const COUNT: usize = 1;

            fn enter<T>(work: impl FnOnce() -> T) -> T {
                work()
            }

            fn from_fn(value: impl Fn(usize) -> Self) -> Self {
                value(0)
            }

            fn from_rows(row: impl Fn(usize) -> [Self; 4]) -> [Self; 4] {
                row(0)
            }

            fn to_rows(columns: [Self; 4], mut put: impl FnMut(usize, [Self; 4])) {
                put(0, columns);
            }

            fn any_positive(self) -> bool {
                $any_positive(self)
            }

            /// Only a cast to a plain number drops the derivative.
            fn cast<T: Lanes>(self) -> T {
                (&self as &dyn Any).downcast_ref().copied().unwrap_or_else(|| T::of(self.into()))
            }
        }
    };
}

// A kernel asks only so as to skip work that would change nothing.
as_float!(Traced, |_| true);
#[cfg(test)]
as_float!(crate::math::Dual, |number: Self| number.value > 0.0);

impl From<Traced> for f64 {
    fn from(_: Traced) -> Self {
        unreachable!("a kernel that is traced does not look at its data")
    }
}

impl PartialOrd for Traced {
    fn partial_cmp(&self, _: &Self) -> Option<Ordering> {
        unreachable!("a kernel that is traced does not branch on its data")
    }
}
