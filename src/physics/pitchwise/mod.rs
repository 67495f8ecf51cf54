//! What acts on the flow's variation over a blade pitch: mixing planes, and non-reflecting inlets and outlets.
//!
//! Both work on the strips of `mesh/interface/bands.rs`. A vector is in a strip's own axes: x is along the outward
//! normal, y along the pitch, and z along the span.

pub mod mean;
pub mod mixing;
pub mod waves;
