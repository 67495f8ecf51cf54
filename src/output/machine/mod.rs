//! What a blade designer reads: figures for the machine and for each blade row, and means over the pitch.

pub mod performance;
pub mod station;
