//! Eddy-viscosity models, a file each, as NASA's Turbulence Modeling Resource defines them.

pub mod spalart_allmaras;
pub mod sst;

#[cfg(test)]
mod tests;
