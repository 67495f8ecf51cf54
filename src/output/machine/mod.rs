//! What a blade designer reads: figures for the machine and for each blade row, and means over the pitch.

pub mod means;
pub mod patches;
pub mod performance;
pub mod profiles;
#[cfg(feature = "cli")]
pub mod stall_line;
pub mod station;
