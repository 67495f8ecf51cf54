//! The finite-volume discretisation of a problem on a device: its blocks, geometry and halos, and the launches that
//! turn a state into each cell's residual.

pub mod cutoff_speed;
pub mod domain;
mod geometry;
pub mod ghosts;
pub mod halo;
pub mod interfaces;
mod level_plan;
pub mod levels;
mod line_plan;
mod metrics;
pub mod part;
pub mod ports;
pub mod residual;
pub mod scheme;
pub mod sensitivity;
pub mod surroundings;
