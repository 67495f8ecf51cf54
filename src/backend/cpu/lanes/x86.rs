//! The lanes of AVX2 and AVX-512.

use std::arch::x86_64::*;
use std::ops::{Add, Div, Mul, Neg, Sub};

use bytemuck::{Pod, Zeroable, must_cast as cast};

use super::{Halves, Lanes, Word};
use crate::math::Real;

pub fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("f16c")
}

pub fn has_avx512() -> bool {
    has_avx2() && is_x86_feature_detected!("avx512vl") && is_x86_feature_detected!("avx512dq")
}

#[target_feature(enable = "avx2,f16c")]
fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[target_feature(enable = "avx2,f16c,avx512vl,avx512dq")]
fn with_avx512<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Uses instructions that not every processor has.
macro_rules! wide {
    ($($code:tt)*) => {
        // SAFETY: these types are reached only through an `Instructions`, which proves that the processor has their
        // instructions. None of those used here touches memory.
        unsafe { $($code)* }
    };
}

macro_rules! operator {
    ($name:ident, $trait:ident, $method:ident, $instruction:ident) => {
        impl $trait for $name {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(wide!($instruction(self.0, other.0)))
            }
        }
    };
}

macro_rules! lanes {
    (
        $name:ident($register:ty) = [$scalar:ty; $($lane:literal)*], $enter:ident,
        [$add:ident $sub:ident $mul:ident $div:ident $sqrt:ident $min:ident $max:ident $xor:ident $and_not:ident],
        positive = |$value:ident| $positive:expr,
        blend = |$mask:ident, $then:ident, $otherwise:ident| $blend:expr,
        any = |$bits:ident| $any:expr,
        from_rows = |$row:ident| $from_rows:expr,
        to_rows = |$columns:pat_param| $to_rows:expr,
    ) => {
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name($register);

        operator!($name, Add, add, $add);
        operator!($name, Sub, sub, $sub);
        operator!($name, Mul, mul, $mul);
        operator!($name, Div, div, $div);

        impl Neg for $name {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                Self(wide!($xor(Self::of(-0.0).0, self.0)))
            }
        }

        impl Default for $name {
            #[inline(always)]
            fn default() -> Self {
                Self::ZERO
            }
        }

        impl Real for $name {
            const ZERO: Self = cast([0.0 as $scalar; Self::COUNT]);
            const HALF: Self = cast([0.5 as $scalar; Self::COUNT]);
            const ONE: Self = cast([1.0 as $scalar; Self::COUNT]);
            const TWO: Self = cast([2.0 as $scalar; Self::COUNT]);

            #[inline(always)]
            fn of(value: f64) -> Self {
                Self::splat(value as $scalar)
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                Self(wide!($sqrt(self.0)))
            }
            #[inline(always)]
            fn abs(self) -> Self {
                Self(wide!($and_not(Self::of(-0.0).0, self.0)))
            }
            lane_by_lane!(ln, exp, tanh);
            #[inline(always)]
            fn if_positive(self, then: Self, otherwise: Self) -> Self {
                let ($value, $then, $otherwise) = (self.0, then.0, otherwise.0);
                let $mask = wide!($positive);
                Self(wide!($blend))
            }
            #[inline(always)]
            fn min(self, other: Self) -> Self {
                Self(wide!($min(self.0, other.0)))
            }
            #[inline(always)]
            fn max(self, other: Self) -> Self {
                Self(wide!($max(self.0, other.0)))
            }
        }

        impl Lanes for $name {
            type Scalar = $scalar;
            const COUNT: usize = [$($lane),*].len();

            #[inline(always)]
            fn enter<T>(work: impl FnOnce() -> T) -> T {
                wide!($enter(work))
            }
            #[inline(always)]
            fn from_fn(value: impl Fn(usize) -> $scalar) -> Self {
                cast([$(value($lane)),*])
            }
            #[inline(always)]
            fn from_rows(row: impl Fn(usize) -> [$scalar; 4]) -> [Self; 4] {
                let $row = [$(cast(row($lane))),*];
                cast(wide!($from_rows))
            }
            #[inline(always)]
            fn to_rows(columns: [Self; 4], mut put: impl FnMut(usize, [$scalar; 4])) {
                let $columns: [$register; 4] = cast(columns);
                let rows = wide!($to_rows);
                $(put($lane, cast(rows[$lane]));)*
            }
            #[inline(always)]
            fn any_positive(self) -> bool {
                let $value = self.0;
                wide!(let $bits = $positive; $any) != 0
            }
        }
    };
}

/// Transposes four rows of four f32, in each 128 bits.
macro_rules! transposed_f32 {
    ($low:ident, $high:ident, $shuffle:ident, $rows:expr) => {{
        let [a, b, c, d] = $rows;
        let [ab, cd, ba, dc] = [$low(a, b), $low(c, d), $high(a, b), $high(c, d)];
        [$shuffle::<0x44>(ab, cd), $shuffle::<0xee>(ab, cd), $shuffle::<0x44>(ba, dc), $shuffle::<0xee>(ba, dc)]
    }};
}

macro_rules! transposed_f64 {
    ($rows:expr) => {{
        let [a, b, c, d] = $rows;
        let [ac, bd] = [_mm256_permute2f128_pd::<0x20>(a, c), _mm256_permute2f128_pd::<0x20>(b, d)];
        let [ca, db] = [_mm256_permute2f128_pd::<0x31>(a, c), _mm256_permute2f128_pd::<0x31>(b, d)];
        [_mm256_unpacklo_pd(ac, bd), _mm256_unpackhi_pd(ac, bd), _mm256_unpacklo_pd(ca, db), _mm256_unpackhi_pd(ca, db)]
    }};
}

lanes! {
    F32x4(__m128) = [f32; 0 1 2 3], with_avx2,
    [_mm_add_ps _mm_sub_ps _mm_mul_ps _mm_div_ps _mm_sqrt_ps _mm_min_ps _mm_max_ps _mm_xor_ps _mm_andnot_ps],
    positive = |value| _mm_cmp_ps::<_CMP_GT_OQ>(value, _mm_setzero_ps()),
    blend = |mask, then, otherwise| _mm_blendv_ps(otherwise, then, mask),
    any = |mask| _mm_movemask_ps(mask),
    from_rows = |rows| transposed_f32!(_mm_unpacklo_ps, _mm_unpackhi_ps, _mm_shuffle_ps, rows),
    to_rows = |columns| transposed_f32!(_mm_unpacklo_ps, _mm_unpackhi_ps, _mm_shuffle_ps, columns),
}

lanes! {
    F64x4(__m256d) = [f64; 0 1 2 3], with_avx2,
    [_mm256_add_pd _mm256_sub_pd _mm256_mul_pd _mm256_div_pd _mm256_sqrt_pd _mm256_min_pd _mm256_max_pd _mm256_xor_pd
        _mm256_andnot_pd],
    positive = |value| _mm256_cmp_pd::<_CMP_GT_OQ>(value, _mm256_setzero_pd()),
    blend = |mask, then, otherwise| _mm256_blendv_pd(otherwise, then, mask),
    any = |mask| _mm256_movemask_pd(mask),
    from_rows = |rows| transposed_f64!(rows),
    to_rows = |columns| transposed_f64!(columns),
}

lanes! {
    F32x8(__m256) = [f32; 0 1 2 3 4 5 6 7], with_avx512,
    [_mm256_add_ps _mm256_sub_ps _mm256_mul_ps _mm256_div_ps _mm256_sqrt_ps _mm256_min_ps _mm256_max_ps _mm256_xor_ps
        _mm256_andnot_ps],
    positive = |value| _mm256_cmp_ps::<_CMP_GT_OQ>(value, _mm256_setzero_ps()),
    blend = |mask, then, otherwise| _mm256_blendv_ps(otherwise, then, mask),
    any = |mask| _mm256_movemask_ps(mask),
    from_rows = |rows| {
        let [a, b, c, d, e, f, g, h] = rows;
        let pairs = [_mm256_set_m128(e, a), _mm256_set_m128(f, b), _mm256_set_m128(g, c), _mm256_set_m128(h, d)];
        transposed_f32!(_mm256_unpacklo_ps, _mm256_unpackhi_ps, _mm256_shuffle_ps, pairs)
    },
    to_rows = |columns| {
        let pairs = transposed_f32!(_mm256_unpacklo_ps, _mm256_unpackhi_ps, _mm256_shuffle_ps, columns);
        let [a, e, b, f, c, g, d, h]: [__m128; 8] = cast(pairs);
        [a, b, c, d, e, f, g, h]
    },
}

lanes! {
    F64x8(__m512d) = [f64; 0 1 2 3 4 5 6 7], with_avx512,
    [_mm512_add_pd _mm512_sub_pd _mm512_mul_pd _mm512_div_pd _mm512_sqrt_pd _mm512_min_pd _mm512_max_pd _mm512_xor_pd
        _mm512_andnot_pd],
    positive = |value| _mm512_cmp_pd_mask::<_CMP_GT_OQ>(value, _mm512_setzero_pd()),
    blend = |mask, then, otherwise| _mm512_mask_blend_pd(mask, otherwise, then),
    any = |mask| mask,
    from_rows = |rows| {
        macro_rules! pair {
            ($low:literal, $high:literal) => {
                _mm512_insertf64x4::<1>(_mm512_castpd256_pd512(rows[$low]), rows[$high])
            };
        }
        let [a, b, c, d] = [pair!(0, 2), pair!(1, 3), pair!(4, 6), pair!(5, 7)];
        let [ab, ba] = [_mm512_unpacklo_pd(a, b), _mm512_unpackhi_pd(a, b)];
        let [cd, dc] = [_mm512_unpacklo_pd(c, d), _mm512_unpackhi_pd(c, d)];
        [
            _mm512_shuffle_f64x2::<0x88>(ab, cd),
            _mm512_shuffle_f64x2::<0x88>(ba, dc),
            _mm512_shuffle_f64x2::<0xdd>(ab, cd),
            _mm512_shuffle_f64x2::<0xdd>(ba, dc),
        ]
    },
    to_rows = |[x, y, z, w]| {
        let [xy, yx] = [_mm512_unpacklo_pd(x, y), _mm512_unpackhi_pd(x, y)];
        let [zw, wz] = [_mm512_unpacklo_pd(z, w), _mm512_unpackhi_pd(z, w)];
        let [low, high] = [_mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11), _mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15)];
        let [a, c, b, d, e, g, f, h]: [__m256d; 8] = cast([
            _mm512_permutex2var_pd(xy, low, zw),
            _mm512_permutex2var_pd(yx, low, wz),
            _mm512_permutex2var_pd(xy, high, zw),
            _mm512_permutex2var_pd(yx, high, wz),
        ]);
        [a, b, c, d, e, f, g, h]
    },
}

impl Halves for F32x8 {
    #[inline(always)]
    fn enter_narrowly<T>(work: impl FnOnce() -> T) -> T {
        wide!(with_avx2(work))
    }

    #[inline(always)]
    fn from_words(words: &[Word]) -> [Self; 2] {
        const EVEN_THEN_ODD: [u8; 16] = [0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15];
        let words: [Word; 8] = std::array::from_fn(|lane| words[lane]);
        wide! {
            let sorted = _mm256_permute4x64_epi64::<0xd8>(_mm256_shuffle_epi8(cast(words), cast([EVEN_THEN_ODD; 2])));
            let [even, odd]: [__m128i; 2] = cast(sorted);
            [Self(_mm256_cvtph_ps(even)), Self(_mm256_cvtph_ps(odd))]
        }
    }

    #[inline(always)]
    fn to_words([even, odd]: [Self; 2], words: &mut [Word]) {
        let mixed: [Word; 8] = wide! {
            let even = _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(even.0);
            let odd = _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(odd.0);
            cast([_mm_unpacklo_epi16(even, odd), _mm_unpackhi_epi16(even, odd)])
        };
        words[..8].copy_from_slice(&mixed);
    }
}

#[inline(always)]
pub fn prefetch(address: *const u8) {
    // SAFETY: every x86-64 processor has this instruction, and it is a hint that never faults.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) };
}
