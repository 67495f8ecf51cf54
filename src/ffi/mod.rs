//! The C interface. `include/faceflux.h` documents each function, and states the rules that its caller keeps.

/// Runs `$body` with the type `$real` standing for the precision of `$handle`.
macro_rules! in_precision_of {
    ($handle:expr, $real:ident => $body:expr) => {
        if $handle.is_some_and(|handle| handle.is_f32()) {
            type $real = f32;
            $body
        } else {
            type $real = f64;
            $body
        }
    };
}

mod array;
mod context;
mod design;
mod faces;
mod guard;
mod handle;
mod layered;
mod mesh;
mod pointers;
mod solver;
mod tridiagonal;
mod view;
