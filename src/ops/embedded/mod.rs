//! Kernels that only a caller's own solver needs: on rows of any width, and in its own units.

pub mod check_gas;
pub mod layered;
pub mod own_fluxes;
pub mod step;
pub mod take_sums;
