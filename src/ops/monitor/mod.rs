//! The kernels that monitor a run: residual norms, spectral radii and local time steps, loads, probes and time
//! averages.

pub mod accumulate;
pub mod average_surface;
pub mod loads;
pub mod measure_cells;
pub mod sample_probes;
