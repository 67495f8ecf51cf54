//! SIMD down the column of a small block, for the sweeps of the preconditioner.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};
use half::f16;

use crate::backend::cpu::Store;

/// The numbers in a [`Column`]. Those beyond a block's rows are worked on and ignored.
pub const COLUMN: usize = 8;

pub trait Column: Pod {
    /// As [`Lanes::enter`](super::Lanes::enter).
    fn enter<T>(work: impl FnOnce() -> T) -> T;
    fn from_halves(halves: [u16; COLUMN]) -> Self;
    /// A number too large for f16 becomes the largest.
    fn to_halves(self) -> [u16; COLUMN];
    /// `self + factor · other`
    fn plus_multiple(self, factor: f32, other: Self) -> Self;
    /// `self - factor · other`
    fn less_multiple(self, factor: f32, other: Self) -> Self;

    #[inline(always)]
    fn padded<const SIZE: usize>(numbers: [f32; SIZE]) -> Self {
        let mut all = [0.0; COLUMN];
        all[..SIZE].copy_from_slice(&numbers);
        bytemuck::must_cast(all)
    }

    #[inline(always)]
    fn head<const SIZE: usize>(self) -> [f32; SIZE] {
        let mut numbers = [0.0; SIZE];
        numbers.copy_from_slice(&bytemuck::must_cast::<_, [f32; COLUMN]>(self)[..SIZE]);
        numbers
    }
}

/// A kernel whose Rust side works on blocks of `SIZE` rows.
pub trait InColumns {
    fn run_in<C: Column, const SIZE: usize>(&self, store: &Store);
}

pub(super) fn run_sized<C: Column>(kernel: &impl InColumns, size: usize, store: &Store) {
    match size {
        4 => kernel.run_in::<C, 4>(store),
        5 => kernel.run_in::<C, 5>(store),
        6 => kernel.run_in::<C, 6>(store),
        _ => kernel.run_in::<C, 7>(store),
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Plain([f32; COLUMN]);

impl Column for Plain {
    #[inline(always)]
    fn enter<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    #[inline]
    fn from_halves(halves: [u16; COLUMN]) -> Self {
        Self(halves.map(|bits| f16::from_bits(bits).to_f32()))
    }

    fn to_halves(self) -> [u16; COLUMN] {
        let most = f16::MAX.to_f32();
        self.0.map(|number| f16::from_f32(number.clamp(-most, most)).to_bits())
    }

    #[inline(always)]
    fn plus_multiple(self, factor: f32, other: Self) -> Self {
        Self(from_fn(|i| self.0[i] + factor * other.0[i]))
    }

    #[inline(always)]
    fn less_multiple(self, factor: f32, other: Self) -> Self {
        Self(from_fn(|i| self.0[i] - factor * other.0[i]))
    }
}
