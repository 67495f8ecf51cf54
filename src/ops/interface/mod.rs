//! The kernels of interfaces and of non-reflecting ports. They work on tables with a row for each of the boundaries'
//! faces, from all blocks and ranks, and end by giving each block's own faces what the boundary kernels need.

pub mod balance_mixing;
pub mod gather_mortars;
pub mod mixing_fluxes;
pub mod own_faces;
pub mod perturb_port;
pub mod port_waves;
pub mod sample_faces;
pub mod strip_terms;
pub mod strips;
