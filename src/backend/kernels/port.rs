//! The kernels that set the pressure of an inlet or outlet from the flow through all its faces.
//!
//! The pressure is found anew from each state, so Newton's method sees it, and a restart needs nothing of it.

use super::{Conditions, Faces, Flow};
use crate::backend::Field;
use crate::backend::description::{Access, Description};

/// The rings over which swirl is averaged, from hub to casing.
pub const BANDS: usize = 32;

/// What one round of measuring and adjusting does. Its first two sums are the area, and a pressure times it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Round {
    /// Starts from the case's pressure, or else from the mean of the inside's. With `swirl`, two more sums for each band
    /// give its area and the rise in pressure across it.
    First { swirl: bool, is_given: bool },
    /// One Newton step towards this mass flow out. Two more sums give the flow, and its fall with the pressure.
    Towards { flow: f64 },
}

impl Round {
    /// Of the finite difference, relative to the pressure.
    pub const NUDGE: f64 = 1e-3;
    /// A Newton step moves the pressure by at most this share, since a choked port does not answer to it.
    pub const MOST_CHANGE: f64 = 0.15;

    pub fn sums(self) -> usize {
        match self {
            Self::First { swirl, .. } => 2 + if swirl { 2 * BANDS } else { 0 },
            Self::Towards { .. } => 4,
        }
    }
}

/// One block's share of an inlet or outlet.
#[derive(Debug, Clone, Copy)]
pub struct Port {
    /// For each of its faces: the place among the boundary faces, and the rest.
    pub indices: Field,
    pub faces: Field,
    pub round: Round,
}

impl Description {
    fn port(self, port: Port) -> Self {
        let (swirl, is_given, flow) = match port.round {
            Round::First { swirl, is_given } => (swirl, is_given, None),
            Round::Towards { flow } => (false, false, Some(flow)),
        };
        self.reads("port_indices", port.indices)
            .reads("port_faces", port.faces)
            .real("wanted_flow", flow.unwrap_or_default())
            .constant("FIRST", flow.is_none())
            .constant("IS_GIVEN", is_given)
            .constant("BANDS", format!("{}u", if swirl { BANDS } else { 0 }))
            .constant("NUDGE", Round::NUDGE)
            .constant("MOST_CHANGE", Round::MOST_CHANGE)
            .one_row_each()
    }
}

/// Each face's terms in a round's sums.
#[derive(Debug, Clone, Copy)]
pub struct MeasurePort {
    pub flow: Flow,
    pub faces: Faces,
    pub conditions: Conditions,
    pub port: Port,
    pub terms: Field,
}

impl MeasurePort {
    pub(super) fn describe(&self) -> Description {
        Description::new("measure_port", self.port.indices.rows, wgsl!("measure_port"))
            .reconstructs(self.flow, self.faces)
            .conditions(self.conditions)
            .writes("terms", self.terms)
            .port(self.port)
    }
}

/// Sets each face's given pressure from those sums.
#[derive(Debug, Clone, Copy)]
pub struct AdjustPort {
    pub port: Port,
    pub sums: Field,
    pub given: Field,
}

impl AdjustPort {
    pub(super) fn describe(&self) -> Description {
        Description::new("adjust_port", self.port.indices.rows, wgsl!("adjust_port"))
            .reads("totals", self.sums)
            .binds("given", self.given, Access::Update)
            .port(self.port)
    }
}
