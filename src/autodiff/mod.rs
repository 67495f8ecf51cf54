//! The exact derivatives of a list of launches, forward and reverse, generated from the kernels' own Rust.
//!
//! A kernel's items (its cells or faces) fall into a few classes, within which all do the same arithmetic on different
//! rows. The kernel runs once for each class, on symbolic numbers and a miniature mesh of a single item. That trace is
//! differentiated, and becomes a kernel for both backends. All that is written by hand is the *wiring*: which rows of
//! which fields an item has. So a new flux, limiter, model or boundary needs nothing here.
//!
//! Each field that has a derivative gets a *shadow* of the same shape, which holds its tangent or its cotangent.

mod class;
mod excerpt;
mod exchange;
mod linearisation;
mod shadows;
mod wiring;

pub use linearisation::{Derivative, Linearisation, Mode};
