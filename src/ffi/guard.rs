//! Turns errors and panics into a status and a text.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char, c_int};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Error, InputError, Result};

const OK: c_int = 0;
const ERROR_INPUT: c_int = 1;
const ERROR_DEVICE: c_int = 2;
const ERROR_OUTPUT: c_int = 3;
const ERROR_INTERNAL: c_int = 4;

/// Over all threads, since a call's panic may start on one of rayon's.
static CALLS_UNDER_WAY: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Every function of the interface runs within this.
pub fn guard(call: impl FnOnce() -> Result<()>) -> c_int {
    silence_panics();
    CALLS_UNDER_WAY.fetch_add(1, Ordering::Relaxed);
    // A panic poisons the lock of every handle that it could leave half changed.
    let outcome = without_traps(|| panic::catch_unwind(AssertUnwindSafe(call)));
    CALLS_UNDER_WAY.fetch_sub(1, Ordering::Relaxed);
    let (status, text) = match outcome {
        Ok(Ok(())) => return OK,
        Ok(Err(error @ Error::Input(_))) => (ERROR_INPUT, error.to_string()),
        Ok(Err(error @ Error::Device(_))) => (ERROR_DEVICE, error.to_string()),
        Ok(Err(error @ Error::Output { .. })) => (ERROR_OUTPUT, error.to_string()),
        Err(panic) => (ERROR_INTERNAL, format!("a bug in faceflux: {}", cause(&*panic))),
    };
    // C++ may call from a static's destructor, when the thread's storage is gone.
    let _ = LAST_ERROR.try_with(|last| last.replace(CString::new(text.replace('\0', " ")).unwrap_or_default()));
    status
}

/// Fortran programs often trap invalid operations, which kernels, the host's code and drivers all make on purpose.
/// Threads that start meanwhile have no traps either.
fn without_traps<T>(call: impl FnOnce() -> T) -> T {
    /// Larger than any system's `fenv_t`.
    type Environment = [u128; 8];
    // SAFETY: these are C99's declarations, and each touches no more than one `fenv_t`.
    unsafe extern "C" {
        safe fn feholdexcept(saved: &mut Environment) -> c_int;
        safe fn fesetenv(saved: &Environment) -> c_int;
    }
    let mut saved = Environment::default();
    feholdexcept(&mut saved);
    let outcome = call();
    fesetenv(&saved);
    outcome
}

/// The error for a wrong argument.
pub fn refusal(message: String) -> Error {
    InputError::new(message).into()
}

fn cause(panic: &dyn Any) -> &str {
    let literal = panic.downcast_ref::<&str>().copied();
    literal.or(panic.downcast_ref::<String>().map(String::as_str)).unwrap_or("a panic")
}

/// Between calls, any other Rust code in the program keeps its hook.
fn silence_panics() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if CALLS_UNDER_WAY.load(Ordering::Relaxed) == 0 {
                earlier(info);
            }
        }));
    });
}

#[unsafe(no_mangle)]
extern "C" fn ff_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn ff_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_text() {
        assert_eq!(guard(|| panic!("row {} is lost", std::hint::black_box(7))), ERROR_INTERNAL);
        assert_eq!(LAST_ERROR.take().as_c_str(), c"a bug in faceflux: row 7 is lost");
    }
}
