//! Tells how a run stands: whether it goes on, has converged, has stalled or has diverged.

mod balance;
pub mod divergence;
pub mod ending;
pub mod progress;
mod settled_loads;
mod stall;
pub mod status;
mod trend;
