//! The geometry of boundaries that meet without matching: their overlaps, and their bands from hub to casing.

pub mod bands;
pub mod mortar;
pub mod overlap;
mod polygon;
