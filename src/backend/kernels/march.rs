//! The kernels that move the state and the clock.

use super::{Flow, Net, Sides};
use crate::backend::description::{Access, Description};
use crate::backend::{Field, Row};

/// The fault field has a word for each Runge-Kutta stage, so that the earliest can be told, and one for overflow.
pub const FAULT_WORDS: usize = 4;
pub const OVERFLOW_WORD: usize = 3;
/// Records in one history field.
pub const HISTORY_PAGE: usize = 128;

/// What went wrong in a cell. A fault word holds the largest `8 * cell + fault` reported to it, or zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    DensityLow = 1,
    DensityHigh,
    SpeedHigh,
    PressureLow,
    PressureHigh,
    TemperatureHigh,
    FluxOverflow,
}

impl Fault {
    pub const ALL: [Self; 7] = [
        Self::DensityLow,
        Self::DensityHigh,
        Self::SpeedHigh,
        Self::PressureLow,
        Self::PressureHigh,
        Self::TemperatureHigh,
        Self::FluxOverflow,
    ];
    /// Scaled density and pressure lie above this.
    pub const LEAST: f32 = 1e-20;
    /// Scaled density, pressure, temperature and squared speed lie below this. A run's largest start near 1.
    pub const MOST: f32 = 1e6;

    pub fn word(self, cell: usize) -> u32 {
        8 * cell as u32 + self as u32
    }

    pub fn from_word(word: u32) -> Option<(usize, Self)> {
        Self::ALL.into_iter().find(|&fault| fault as u32 == word % 8).map(|fault| (word as usize / 8, fault))
    }
}

/// One Runge-Kutta stage: `U += keep · (start - U) - weight · step · pace · outflow`.
/// A cell whose new state would be unphysical keeps the old one and reports a fault.
#[derive(Debug, Clone, Copy)]
pub struct Stage {
    pub clock: Field,
    /// One over the volume, or the local time step per volume at a CFL number of 1.
    pub pace: Field,
    pub inverse_volumes: Field,
    pub start: Option<Field>,
    pub keep: f64,
    pub weight: f64,
    /// Which of the fault words it reports to.
    pub index: usize,
    pub faults: Field,
}

impl Description {
    /// Defines `after_stage(cell, state, pace)`, from an `outflow_in_frame`.
    pub(super) fn stage(self, flow: Flow, stage: Stage) -> Self {
        self.with_source(wgsl!("stage"))
            .reads("clock", stage.clock)
            .reads("pace", stage.pace)
            .may_bind("inverse_volumes", flow.frame.and(Some(stage.inverse_volumes)), Row::Scalar, Access::Read)
            .may_bind("start", stage.start, Row::Primitive, Access::Read)
            .finds_faults(stage.faults)
            .real("keep", stage.keep)
            .real("weight", stage.weight)
            .count("stage", stage.index)
    }
}

/// Takes a stage in place, from the outflow that the face loop left.
#[derive(Debug, Clone, Copy)]
pub struct Update {
    pub flow: Flow,
    pub sides: Sides,
    pub net: Net,
    pub stage: Stage,
    /// Gets the state before it.
    pub saved: Option<Field>,
}

impl Update {
    pub(super) fn describe(&self) -> Description {
        let described = Description::new("update", self.flow.cells, wgsl!("update"))
            .flow(self.flow, Access::Update)
            .collects(self.flow, self.net, true)
            .stage(self.flow, self.stage)
            .may_bind("saved", self.saved, Row::Primitive, Access::Write);
        if matches!(self.net, Net::Stored { .. }) { described.sides(self.sides) } else { described }
    }
}

/// How the length of a step is chosen.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stepping {
    /// Each cell takes its own, and time stands still.
    Local {
        cfl: f64,
    },
    /// All take that of the fastest cell.
    Global {
        cfl: f64,
        end: f64,
    },
    Fixed {
        step: f64,
        end: f64,
    },
}

/// Counts the step just taken, records the state it led to, and sets the next step. On a fault it halts the clock.
#[derive(Debug, Clone, Copy)]
pub struct EndStep {
    pub stepping: Stepping,
    /// False for a state that no step led to.
    pub counts: bool,
    pub measure: Field,
    pub load: Field,
    pub faults: Field,
    pub clock: Field,
    pub steps: Field,
    pub history: Field,
}

impl EndStep {
    /// A step grows by up to this share to reach the end, rather than leave a sliver.
    pub const STRETCH: f64 = 1e-3;

    pub(super) fn describe(&self) -> Description {
        let (size, end) = match self.stepping {
            Stepping::Local { cfl } => (cfl, 0.0),
            Stepping::Global { cfl: size, end } | Stepping::Fixed { step: size, end } => (size, end),
        };
        Description::new("end_step", 1, wgsl!("end_step"))
            .reads("measure", self.measure)
            .reads("load", self.load)
            .reads("faults", self.faults)
            .binds("clock", self.clock, Access::Update)
            .binds("steps", self.steps, Access::Update)
            .writes("history", self.history)
            .real("size", size)
            .real("end", end)
            .count("counts", self.counts.into())
            .constant("LOCAL", matches!(self.stepping, Stepping::Local { .. }))
            .constant("FIXED", matches!(self.stepping, Stepping::Fixed { .. }))
            .constant("STRETCH", Self::STRETCH)
            .constant("FAULT_WORDS", format!("{FAULT_WORDS}u"))
            .constant("HISTORY_PAGE", format!("{HISTORY_PAGE}u"))
            .one_row_each()
    }
}
