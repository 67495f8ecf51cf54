//! Kernels that only a caller's own solver needs: on rows of any width, and in its own units.

use std::fmt;
use std::sync::Arc;

use super::dense::unrolled;
use super::{Fault, OVERFLOW_WORD, SUM_HEADROOM};
use crate::backend::description::{Access, Description};
use crate::backend::{Field, Row};

pub const MOST_VARIABLES: usize = 32;
/// The fault word for a state that no gas can have.
pub const GAS_WORD: usize = 0;

/// What faces add to: each cell's sums in f32, or else in fixed point.
#[derive(Debug, Clone, Copy)]
pub struct Sums {
    pub sums: Field,
    /// As [`Net::FixedPoint`](super::Net::FixedPoint) has them, with the factor on each variable.
    pub exponents: Field,
    pub factors: Field,
    pub faults: Field,
}

/// Gets the bytes of all states, some faces' cells and the bytes of their normals, and fills in those of their fluxes.
type Faces = dyn Fn(&[u8], &[[u32; 2]], &[u8], &mut [u8]) + Send + Sync;

/// A caller's flux.
pub struct Twin {
    /// Tells it from every other.
    pub number: u64,
    pub wgsl: String,
    pub rust: Box<Faces>,
}

impl fmt::Debug for Twin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "flux {}", self.number)
    }
}

/// The face loop with a caller's flux, and atomic adds.
#[derive(Debug, Clone)]
pub struct OwnFluxes {
    pub twin: Arc<Twin>,
    pub faces: usize,
    pub face_cells: Field,
    pub normals: Field,
    pub state: Field,
    pub sums: Sums,
}

impl Description {
    /// Adds a source whose loops up to `VARIABLES` are written out.
    fn over_variables(self, field: Field, source: &str) -> Self {
        let count = field.row.width();
        (Self { whole_numbers: true, ..self }.constant("VARIABLES", format!("{count}u"))).defines(unrolled(
            source,
            "VARIABLES",
            count,
        ))
    }

    fn reports_overflow(self, faults: Field) -> Self {
        self.binds("faults", faults, Access::Atomic)
            .constant("OVERFLOW_WORD", format!("{OVERFLOW_WORD}u"))
            .constant("FLUX_OVERFLOW", format!("{}u", Fault::FluxOverflow as u32))
    }

    /// Defines `check_gas(row, state)`.
    fn checks_gas(self, faults: Field) -> Self {
        self.with_source(wgsl!("check_gas/row"))
            .binds("faults", faults, Access::Atomic)
            .constant("GAS_WORD", format!("{GAS_WORD}u"))
            .constant("NO_GAS", format!("{}u", Fault::DensityLow as u32))
    }
}

impl OwnFluxes {
    pub(super) fn describe(&self) -> Description {
        let Sums { sums, exponents, factors, faults } = self.sums;
        Description { foreign: Some(self.twin.wgsl.clone()), ..Description::new("own_fluxes", self.faces, "") }
            .over_variables(self.state, wgsl!("own_fluxes"))
            .count("cells", sums.rows)
            .reads("face_cells", self.face_cells)
            .reads("normals", self.normals)
            .reads("state", self.state)
            .binds("sums", sums, Access::Atomic)
            .reads("exponents", exponents)
            .reads("factors", factors)
            .reports_overflow(faults)
            .constant("LARGEST_FLUX", format!("{}.0", 1 << SUM_HEADROOM))
    }
}

/// Moves the sums into plain numbers, and clears them. One that is not finite is a fault.
#[derive(Debug, Clone, Copy)]
pub struct TakeSums {
    pub sums: Sums,
    pub outflow: Field,
}

impl TakeSums {
    pub(super) fn describe(&self) -> Description {
        let Sums { sums, exponents, factors, faults } = self.sums;
        let number = match sums.element == self.outflow.element {
            true => "sum",
            false => "real(bitcast<i32>(sum.y)) * 4294967296.0 + real(sum.x)",
        };
        Description::new("take_sums", sums.rows, "")
            .over_variables(self.outflow, wgsl!("take_sums"))
            .defines(format!("fn number_in(sum: sums_element) -> real {{ return {number}; }}"))
            .binds("sums", sums, Access::Update)
            .reads("exponents", exponents)
            .reads("factors", factors)
            .writes("outflow", self.outflow)
            .reports_overflow(faults)
    }
}

/// Says that rows are states of a gas, which are checked as by [`CheckGas`].
#[derive(Debug, Clone, Copy)]
pub struct GasState {
    pub gamma: f64,
    pub faults: Field,
}

/// Takes each row of `outflow`, times the one number of `step` and the row's of `paces`, from that row of `state`.
/// A gas loses it from its mass, momentum and energy.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    pub step: Field,
    pub paces: Field,
    pub outflow: Field,
    pub state: Field,
    pub gas: Option<GasState>,
}

impl Step {
    pub(super) fn describe(&self) -> Description {
        let Self { step, paces, outflow, state, gas } = *self;
        let (described, rows) = match gas {
            None => (
                Description::new("step", outflow.rows, "").over_variables(outflow, wgsl!("step/plain")),
                [outflow.row; 2],
            ),
            Some(GasState { gamma, faults }) => (
                Description::new("gas_step", outflow.rows, wgsl!("step/gas")).gas(gamma).checks_gas(faults),
                [Row::Conserved, Row::Primitive],
            ),
        };
        described.reads("step", step).reads("paces", paces).reads("outflow", Field { row: rows[0], ..outflow }).binds(
            "state",
            Field { row: rows[1], ..state },
            Access::Update,
        )
    }
}

/// Reports a state that is not finite, or whose density or pressure is not positive.
#[derive(Debug, Clone, Copy)]
pub struct CheckGas {
    pub state: Field,
    pub faults: Field,
}

impl CheckGas {
    pub(super) fn describe(&self) -> Description {
        let described = Description::new("check_gas", self.state.rows, wgsl!("check_gas/all"));
        described.reads("state", self.state).checks_gas(self.faults)
    }
}

/// Gives each row of `copies` the row of `source` that `picks` names, or zeros for one past the last.
#[derive(Debug, Clone, Copy)]
pub struct Rearrange {
    pub source: Field,
    pub picks: Field,
    pub copies: Field,
}

impl Rearrange {
    pub(super) fn describe(&self) -> Description {
        Description { whole_numbers: true, ..Description::new("rearrange", self.copies.rows, wgsl!("rearrange")) }
            .count("source_rows", self.source.rows)
            .reads("source", self.source)
            .reads("picks", self.picks)
            .writes("copies", self.copies)
    }
}
