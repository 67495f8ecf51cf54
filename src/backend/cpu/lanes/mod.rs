//! SIMD across cells or faces, chosen at run time. A lane does what a thread of the shader does.
//!
//! No operation is fused or reordered, so every instruction set gives the same bits.

/// Functions that no instruction set has, as the plain number's own in each lane.
macro_rules! lane_by_lane {
    ($($function:ident),*) => {$(
        #[inline(always)]
        fn $function(self) -> Self {
            Self::from_fn(|lane| self.lane(lane).$function())
        }
    )*};
}

mod halves;
mod leading;
// On x86, kernels in these lanes would only lengthen the build.
#[cfg(any(test, not(target_arch = "x86_64")))]
mod portable;
mod rows;
#[cfg(target_arch = "x86_64")]
mod x86;

use bytemuck::Pod;
pub use halves::{Halves, InHalves, Word};
pub use leading::{Rows, RowsMut};
pub use rows::{
    Picks, consecutive, load_lanes, load_lanes_by, load_lanes_from, load_lanes_or_zero, picks, prefetch, store_lanes,
    with_lane,
};

use super::{Float, Store};
use crate::math::Real;

/// Some numbers that are worked on at once. A plain number is one lane.
pub trait Lanes: Real + Pod + Default + Send + Sync {
    type Scalar: Float;
    /// The number of lanes, which divides the rows of a tile.
    const COUNT: usize;

    /// Runs `work` as code that may use these lanes' instructions. Only what is inlined into it gains them.
    fn enter<T>(work: impl FnOnce() -> T) -> T;
    fn from_fn(value: impl Fn(usize) -> Self::Scalar) -> Self;
    /// Four columns, from a row for each lane.
    fn from_rows(row: impl Fn(usize) -> [Self::Scalar; 4]) -> [Self; 4];
    fn to_rows(columns: [Self; 4], put: impl FnMut(usize, [Self::Scalar; 4]));
    fn any_positive(self) -> bool;

    #[inline(always)]
    fn splat(value: Self::Scalar) -> Self {
        Self::from_fn(|_| value)
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> Self::Scalar {
        bytemuck::must_cast_slice(std::slice::from_ref(self))[lane]
    }

    /// Converts to as many lanes of another precision.
    #[inline(always)]
    fn cast<T: Lanes>(self) -> T {
        T::from_fn(|lane| Real::of(self.lane(lane).into()))
    }
}

/// The lanes that each instruction set has for a kind of number.
pub trait Widen {
    #[cfg(not(target_arch = "x86_64"))]
    type Portable: Lanes<Scalar = Self>;
    #[cfg(target_arch = "x86_64")]
    type Avx2: Lanes<Scalar = Self>;
    #[cfg(target_arch = "x86_64")]
    type Avx512: Lanes<Scalar = Self>;
}

macro_rules! one_lane {
    ($float:ty, $four:ident, $eight:ident) => {
        impl Lanes for $float {
            type Scalar = Self;
            const COUNT: usize = 1;

            #[inline(always)]
            fn enter<T>(work: impl FnOnce() -> T) -> T {
                work()
            }
            #[inline(always)]
            fn from_fn(value: impl Fn(usize) -> Self) -> Self {
                value(0)
            }
            #[inline(always)]
            fn from_rows(row: impl Fn(usize) -> [Self; 4]) -> [Self; 4] {
                row(0)
            }
            #[inline(always)]
            fn to_rows(columns: [Self; 4], mut put: impl FnMut(usize, [Self; 4])) {
                put(0, columns);
            }
            #[inline(always)]
            fn any_positive(self) -> bool {
                self > 0.0
            }
        }

        impl Widen for $float {
            #[cfg(not(target_arch = "x86_64"))]
            type Portable = portable::$four;
            #[cfg(target_arch = "x86_64")]
            type Avx2 = x86::$four;
            #[cfg(target_arch = "x86_64")]
            type Avx512 = x86::$eight;
        }
    };
}

one_lane!(f32, F32x4, F32x8);
one_lane!(f64, F64x4, F64x8);

/// A kernel whose Rust side works in lanes of real numbers `R` and narrow ones `N`.
pub trait InLanes {
    fn run_in<R: Lanes, N: Lanes>(&self, store: &Store);
}

/// An instruction set that this processor has. Nothing else leads to the types that need one.
#[derive(Debug, Clone, Copy, Default)]
pub struct Instructions(Set);

#[derive(Debug, Clone, Copy, Default)]
enum Set {
    #[default]
    Plain,
    #[cfg(not(target_arch = "x86_64"))]
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Instructions {
    /// The instruction sets that this processor has, with the widest last.
    pub fn available() -> Vec<Self> {
        let sets = [
            (Set::Plain, true),
            #[cfg(not(target_arch = "x86_64"))]
            (Set::Portable, true),
            #[cfg(target_arch = "x86_64")]
            (Set::Avx2, x86::has_avx2()),
            #[cfg(target_arch = "x86_64")]
            (Set::Avx512, x86::has_avx512()),
        ];
        sets.into_iter().filter_map(|(set, is_there)| is_there.then_some(Self(set))).collect()
    }

    pub fn run<R: Float, N: Float>(self, kernel: &impl InLanes, store: &Store) {
        match self.0 {
            Set::Plain => kernel.run_in::<R, N>(store),
            #[cfg(not(target_arch = "x86_64"))]
            Set::Portable => kernel.run_in::<R::Portable, N::Portable>(store),
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => kernel.run_in::<R::Avx2, N::Avx2>(store),
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => kernel.run_in::<R::Avx512, N::Avx512>(store),
        }
    }

    pub fn run_in_halves(self, kernel: &impl InHalves, store: &Store) {
        match self.0 {
            Set::Plain => kernel.run_in::<f32>(store),
            #[cfg(not(target_arch = "x86_64"))]
            Set::Portable => kernel.run_in::<portable::F32x4>(store),
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 | Set::Avx512 => kernel.run_in::<x86::F32x8>(store),
        }
    }

    /// Lets the compiler use wide registers for plain loops that are inlined into `work`.
    #[inline(always)]
    pub fn enter<T>(self, work: impl FnOnce() -> T) -> T {
        match self.0 {
            Set::Plain => f64::enter(work),
            #[cfg(not(target_arch = "x86_64"))]
            Set::Portable => portable::F64x4::enter(work),
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 | Set::Avx512 => x86::F64x4::enter(work),
        }
    }
}
