//! Four lanes in the SIMD that every processor of a kind has, such as Arm's NEON, by way of the `wide` crate.

use std::ops::{Add, Div, Mul, Neg, Sub};

use bytemuck::{Pod, Zeroable, must_cast as cast};
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::{Halves, Lanes, Word};
use crate::math::Real;

macro_rules! operators {
    ($name:ident: $($trait:ident $method:ident),*) => {$(
        impl $trait for $name {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

macro_rules! lanes {
    ($name:ident($register:ty) = $scalar:ty) => {
        #[derive(Clone, Copy, Default, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name($register);

        operators!($name: Add add, Sub sub, Mul mul, Div div);

        impl Neg for $name {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                Self(self.0 ^ Self::of(-0.0).0)
            }
        }

        impl Real for $name {
            const ZERO: Self = cast([0.0 as $scalar; 4]);
            const HALF: Self = cast([0.5 as $scalar; 4]);
            const ONE: Self = cast([1.0 as $scalar; 4]);
            const TWO: Self = cast([2.0 as $scalar; 4]);

            #[inline(always)]
            fn of(value: f64) -> Self {
                Self::splat(value as $scalar)
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                Self(self.0.sqrt())
            }
            #[inline(always)]
            fn abs(self) -> Self {
                Self(self.0.abs())
            }
            lane_by_lane!(ln, exp, tanh);
            #[inline(always)]
            fn if_positive(self, then: Self, otherwise: Self) -> Self {
                Self(self.0.simd_gt(Self::ZERO.0).select(then.0, otherwise.0))
            }
            // NEON's own minimum and maximum treat NaN and signed zeros unlike the other instruction sets.
            #[inline(always)]
            fn min(self, other: Self) -> Self {
                Self(self.0.simd_lt(other.0).select(self.0, other.0))
            }
            #[inline(always)]
            fn max(self, other: Self) -> Self {
                Self(self.0.simd_gt(other.0).select(self.0, other.0))
            }
        }

        impl Lanes for $name {
            type Scalar = $scalar;
            const COUNT: usize = 4;

            #[inline(always)]
            fn enter<T>(work: impl FnOnce() -> T) -> T {
                work()
            }
            #[inline(always)]
            fn from_fn(value: impl Fn(usize) -> $scalar) -> Self {
                cast([value(0), value(1), value(2), value(3)])
            }
            #[inline(always)]
            fn from_rows(row: impl Fn(usize) -> [$scalar; 4]) -> [Self; 4] {
                cast(<$register>::transpose(cast([row(0), row(1), row(2), row(3)])))
            }
            #[inline(always)]
            fn to_rows(columns: [Self; 4], mut put: impl FnMut(usize, [$scalar; 4])) {
                let [first, second, third, fourth] = cast(<$register>::transpose(cast(columns)));
                put(0, first);
                put(1, second);
                put(2, third);
                put(3, fourth);
            }
            #[inline(always)]
            fn any_positive(self) -> bool {
                self.0.simd_gt(Self::ZERO.0).any()
            }
        }
    };
}

lanes!(F32x4(wide::f32x4) = f32);
lanes!(F64x4(wide::f64x4) = f64);

impl Halves for F32x4 {
    #[inline(always)]
    fn enter_narrowly<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    /// An f16's bits, moved to their places in an f32, give its value over 2¹¹². Infinity and NaN need more ones.
    #[inline(always)]
    fn from_words(words: &[Word]) -> [Self; 2] {
        let (words, mask): (wide::u32x4, _) = (cast([words[0], words[1], words[2], words[3]]), wide::u32x4::splat);
        [words << 16, words].map(|top: wide::u32x4| {
            let beyond = (top & mask(0x7c00_0000)).simd_eq(mask(0x7c00_0000)) & mask(0x7f80_0000);
            let bits = (top & mask(0x8000_0000)) | ((top & mask(0x7fff_0000)) >> 3) | beyond;
            cast::<wide::u32x4, Self>(bits) * Self::splat(f32::from_bits((127 + 112) << 23))
        })
    }

    #[inline(always)]
    fn to_words(pair: [Self; 2], words: &mut [Word]) {
        let mut halves = [f16::ZERO; 8];
        halves.convert_from_f32_slice(&cast::<_, [f32; 8]>(pair));
        (0..4).for_each(|lane| words[lane] = [lane, 4 + lane].map(|at| halves[at].to_bits()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_lane_gives_the_bits_of_a_plain_number() {
        fn results<R: Real>([a, b, c, d]: [R; 4]) -> [R; 4] {
            [(a * b - c) / d + a.abs().sqrt(), a.min(b), (-c).max(d), b.if_positive(c, d)]
        }
        let rows = [[0.3, -1.7, 2.9, 0.1], [0.0, -0.0, 0.0, 5.0], [-2.0, f64::NAN, 1e-40, -3.0], [7.0, 0.2, -0.0, 0.0]];
        let bits = |row: [f64; 4]| row.map(|it| if it.is_nan() { 1 } else { it.to_bits() });
        let wide = results(F64x4::enter(|| F64x4::from_rows(|lane| rows[lane])));
        F64x4::to_rows(wide, |lane, found| assert_eq!(bits(found), bits(results(rows[lane]))));
        let rows = rows.map(|row| row.map(|it| it as f32));
        let narrow = results(F32x4::enter_narrowly(|| F32x4::from_rows(|lane| rows[lane])));
        F32x4::to_rows(narrow, |lane, it| {
            assert_eq!(bits(it.map(f64::from)), bits(results(rows[lane]).map(f64::from)))
        });
    }

    #[test]
    fn every_f16_is_unpacked_exactly_and_packed_back() {
        assert!(F32x4::from_words(&[[f16::NAN.to_bits(); 2]; 4]).iter().all(|it| it.lane(3).is_nan()));
        let all: Vec<u16> = (0..=u16::MAX).filter(|&bits| f16::from_bits(bits).is_finite()).collect();
        for words in all.as_chunks::<2>().0.chunks(4) {
            let (pair, mut packed) = (F32x4::from_words(words), [[0; 2]; 4]);
            for (lane, word) in words.iter().enumerate() {
                assert_eq!(
                    pair.map(|it| it.lane(lane).to_bits()),
                    word.map(|it| f16::from_bits(it).to_f32().to_bits())
                );
            }
            F32x4::to_words(pair, &mut packed);
            assert_eq!(packed, words);
        }
    }
}
