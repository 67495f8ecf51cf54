//! Device arrays: their two sides, their reductions and their update.

use std::ffi::c_int;

use super::guard::guard;
use super::handle::{Handle, Kind, NewHandle, Object, create, read, write};
use super::pointers::{Buffer, Out, fill, put};
use crate::Result;
use crate::kernels::{Array, Context, Number};

#[unsafe(no_mangle)]
extern "C" fn ff_array_new(context: Handle, rows: usize, width: usize, out: NewHandle) -> c_int {
    create(out, || {
        in_precision_of!(context, R => {
            Array::<R>::zeros(&*read::<Context<R>>("context", context)?, rows, width).map(Object::new)
        })
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ff_array_ragged(
    context: Handle,
    lengths: *const u32,
    count: usize,
    width: usize,
    out: NewHandle,
) -> c_int {
    create(out, || {
        // SAFETY: the caller gives the buffer's count.
        let lengths = unsafe { Buffer::new("lengths", lengths, count) }?.lengths();
        in_precision_of!(context, R => {
            Array::<R>::ragged(&*read::<Context<R>>("context", context)?, &lengths, width).map(Object::new)
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn ff_array_shape(array: Handle, rows: Out<usize>, width: Out<usize>) -> c_int {
    guard(|| {
        let shape = in_precision_of!(array, R => read::<Array<R>>("array", array)?.shape());
        put(rows, shape[0]);
        put(width, shape[1]);
        Ok(())
    })
}

fn assign<R: Number>(array: Handle, values: &Buffer<R>) -> Result<()>
where
    Array<R>: Kind,
{
    let mut array = write::<Array<R>>("array", array)?;
    let values = values.shaped(array.shape())?;
    array.assign(values)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ff_array_write_f32(array: Handle, values: *const f32, count: usize) -> c_int {
    // SAFETY: the caller gives the buffer's count.
    guard(|| assign(array, &unsafe { Buffer::new("values", values, count) }?))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ff_array_write_f64(array: Handle, values: *const f64, count: usize) -> c_int {
    // SAFETY: the caller gives the buffer's count.
    guard(|| assign(array, &unsafe { Buffer::new("values", values, count) }?))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ff_array_read_f32(array: Handle, values: *mut f32, count: usize) -> c_int {
    // SAFETY: the caller gives the buffer's count.
    guard(|| unsafe { fill("values", values, count, read::<Array<f32>>("array", array)?.host()?.iter().copied()) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ff_array_read_f64(array: Handle, values: *mut f64, count: usize) -> c_int {
    // SAFETY: the caller gives the buffer's count.
    guard(|| unsafe { fill("values", values, count, read::<Array<f64>>("array", array)?.host()?.iter().copied()) })
}

#[unsafe(no_mangle)]
extern "C" fn ff_array_update_device(array: Handle) -> c_int {
    guard(|| in_precision_of!(array, R => write::<Array<R>>("array", array)?.update_device()))
}

#[unsafe(no_mangle)]
extern "C" fn ff_array_update_host(array: Handle) -> c_int {
    guard(|| in_precision_of!(array, R => write::<Array<R>>("array", array)?.update_host()))
}

#[unsafe(no_mangle)]
extern "C" fn ff_array_copy(array: Handle, source: Handle) -> c_int {
    guard(|| in_precision_of!(array, R => write::<Array<R>>("array", array)?.copy_from(&*read("source", source)?)))
}

#[unsafe(no_mangle)]
extern "C" fn ff_array_overlook_fault(array: Handle) -> c_int {
    guard(|| in_precision_of!(array, R => write::<Array<R>>("array", array).map(|mut it| it.overlook_fault())))
}

fn widen(numbers: Vec<impl Into<f64>>) -> Vec<f64> {
    numbers.into_iter().map(Into::into).collect()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ff_array_sums(array: Handle, results: *mut f64, count: usize) -> c_int {
    guard(|| {
        let sums = in_precision_of!(array, R => widen(read::<Array<R>>("array", array)?.sums()?));
        // SAFETY: the caller gives the buffer's count.
        unsafe { fill("results", results, count, sums.into_iter()) }
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ff_array_largest(array: Handle, results: *mut f64, count: usize) -> c_int {
    guard(|| {
        let largest = in_precision_of!(array, R => widen(read::<Array<R>>("array", array)?.largest()?));
        // SAFETY: the caller gives the buffer's count.
        unsafe { fill("results", results, count, largest.into_iter()) }
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ff_array_dots(array: Handle, other: Handle, results: *mut f64, count: usize) -> c_int {
    guard(|| {
        let dots = in_precision_of!(array, R => {
            widen(read::<Array<R>>("array", array)?.dots(&*read("other", other)?)?)
        });
        // SAFETY: the caller gives the buffer's count.
        unsafe { fill("results", results, count, dots.into_iter()) }
    })
}

#[unsafe(no_mangle)]
extern "C" fn ff_array_advance(array: Handle, step: f64, paces: Handle, outflow: Handle) -> c_int {
    guard(|| {
        in_precision_of!(array, R => {
            write::<Array<R>>("array", array)?.advance(step, &*read("paces", paces)?, &*read("outflow", outflow)?)
        })
    })
}
