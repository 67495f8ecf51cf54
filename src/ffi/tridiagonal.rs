//! Batches of block tridiagonal systems.

use std::ffi::c_int;

use super::guard::guard;
use super::handle::{Handle, NewHandle, Object, create, read, write};
use super::pointers::{Buffer, choose};
use crate::kernels::{Method, Tridiagonal};

#[unsafe(no_mangle)]
unsafe extern "C" fn ff_tridiagonal_new(
    context: Handle,
    lengths: *const u32,
    count: usize,
    block_size: usize,
    ends: c_int,
    method: c_int,
    out: NewHandle,
) -> c_int {
    create(out, || {
        // SAFETY: the caller gives the buffer's count.
        let lengths = unsafe { Buffer::new("lengths", lengths, count) }?.lengths();
        let closed = choose("ends", ends, &[false, true])?;
        let method = choose("method", method, &[Method::Thomas, Method::CyclicReduction])?;
        in_precision_of!(context, R => {
            Tridiagonal::<R>::new(&*read("context", context)?, &lengths, block_size, closed, method).map(Object::new)
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn ff_tridiagonal_factor(systems: Handle, lower: Handle, diagonal: Handle, upper: Handle) -> c_int {
    guard(|| {
        in_precision_of!(systems, R => {
            let mut systems = write::<Tridiagonal<R>>("systems", systems)?;
            let (mut lower, mut diagonal) = (write("lower", lower)?, write("diagonal", diagonal)?);
            systems.factor(&mut lower, &mut diagonal, &mut *write("upper", upper)?)
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn ff_tridiagonal_solve(systems: Handle, rhs: Handle, solution: Handle) -> c_int {
    guard(|| {
        in_precision_of!(systems, R => {
            let systems = read::<Tridiagonal<R>>("systems", systems)?;
            systems.solve(&mut *write("rhs", rhs)?, &mut *write("solution", solution)?)
        })
    })
}
