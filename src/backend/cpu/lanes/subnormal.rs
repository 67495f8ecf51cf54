//! Results too small to be normal numbers become zero, as they may on a GPU.
//!
//! Products of rounding noise are that small in f32, wherever the flow is uniform along some direction. Intel's
//! processors take a hundred times as long to make one.

use std::marker::PhantomData;

/// While it lives, this thread's arithmetic flushes such results. Only x86-64 needs it.
pub struct Flushing {
    before: u32,
    on_this_thread: PhantomData<*const ()>,
}

impl Flushing {
    #[inline]
    pub fn begin() -> Self {
        Self { before: set_flush_bit(FLUSH_TO_ZERO), on_this_thread: PhantomData }
    }
}

impl Drop for Flushing {
    #[inline]
    fn drop(&mut self) {
        set_flush_bit(self.before);
    }
}

/// In the register MXCSR.
const FLUSH_TO_ZERO: u32 = 1 << 15;

/// Gives what it was.
#[cfg(target_arch = "x86_64")]
#[inline]
fn set_flush_bit(bit: u32) -> u32 {
    use std::arch::asm;

    let mut before = 0u32;
    // SAFETY: it writes only `before`.
    unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut before, options(nostack, preserves_flags)) };
    let after = before & !FLUSH_TO_ZERO | bit;
    // SAFETY: Rust promises nothing outside the default mode, since it may fold or move an operation as if in that
    // mode. Only kernels run in this one, for which either result is right, and none makes an index from a real number.
    unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const after, options(nostack)) };
    before & FLUSH_TO_ZERO
}

#[cfg(not(target_arch = "x86_64"))]
fn set_flush_bit(_: u32) -> u32 {
    0
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use std::hint::black_box;

    use crate::backend::cpu::Instructions;

    #[test]
    fn kernels_flush_and_their_callers_do_not() {
        let tiny = || black_box(black_box(1e-20f32) * black_box(1e-20f32));
        for instructions in Instructions::available() {
            assert_eq!(instructions.enter(|| [instructions.enter(tiny), tiny()]), [0.0; 2]);
            assert!(tiny().is_subnormal());
        }
    }
}
