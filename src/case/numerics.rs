//! `[numerics]`.

use super::{Checked, Flux, Limiter, Model, Node, ShockFix};
use crate::choice::choice;

choice! {
    /// How a cell's gradients are found.
    Gradient {
        /// The solver chooses.
        Auto = "auto",
        /// Least squares over the face neighbours.
        LeastSquares = "least_squares",
        /// Least squares over cells up to two faces away.
        LeastSquaresWide = "least_squares_wide",
        /// The divergence theorem over the cell's faces.
        GreenGauss = "green_gauss",
    }
}

choice! {
    /// How face fluxes reach the cells.
    Scatter {
        /// The solver chooses.
        Auto = "auto",
        /// Each face adds to its two cells.
        Atomic = "atomic",
        /// Each face stores its flux, and each cell sums its faces.
        Gather = "gather",
    }
}

choice! {
    /// The width of the numbers.
    Precision {
        /// The solver chooses.
        Auto = "auto",
        /// f64 throughout.
        F64 = "f64",
        /// As `F64`, but a GPU works in pairs of f32, which have 47 bits.
        DoubleSingle = "double_single",
        /// State, fluxes and sums in f64, and gradients in f32.
        Mixed = "mixed",
        /// f32 throughout.
        F32 = "f32",
    }
}

/// The scheme in space.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Numerics {
    /// The inviscid flux.
    pub flux: Flux,
    /// The order of accuracy: 1 or 2.
    pub order: u8,
    /// The order to which the turbulence model's variables are convected: 1 or 2.
    pub turbulence_order: u8,
    /// The gradients of second order.
    pub gradient: Gradient,
    /// Their limiter.
    pub limiter: Limiter,
    /// How large a variation the limiter lets pass, unless the solver is to choose.
    pub limiter_threshold: Option<f64>,
    /// The blend of the reconstruction, from 0 to 1, unless the solver is to choose.
    pub kappa: Option<f64>,
    /// What is done at strong shocks.
    pub shock_fix: ShockFix,
    /// How fluxes reach the cells.
    pub scatter: Scatter,
    /// The width of the numbers.
    pub precision: Precision,
}

impl Numerics {
    pub(super) fn read(root: &Node, model: Model, warnings: &mut Vec<String>) -> Checked<Self> {
        let order = |order: &Node| order.number_that("1 or 2", |it| it == 1.0 || it == 2.0);
        let kappa = |kappa: &Node| kappa.number_that("a number from 0 to 1", |it| (0.0..=1.0).contains(&it));
        let usual_flux = if model.is_large_eddy() { Flux::LowDissipation } else { Flux::AllSpeed };
        let numerics = Self {
            flux: root.read("numerics.flux", Node::choice)?.unwrap_or(usual_flux),
            order: root.read("numerics.order", order)?.map_or(2, |order| order as u8),
            turbulence_order: root.read("numerics.turbulence_order", order)?.map_or(1, |order| order as u8),
            gradient: root.read("numerics.gradient", Node::choice)?.unwrap_or(Gradient::Auto),
            limiter: root.read("numerics.limiter", Node::choice)?.unwrap_or(Limiter::Auto),
            limiter_threshold: root.read("numerics.limiter_threshold", Node::non_negative)?,
            kappa: root.read("numerics.kappa", kappa)?,
            shock_fix: root.read("numerics.shock_fix", Node::choice)?.unwrap_or(ShockFix::Auto),
            scatter: root.read("numerics.scatter", Node::choice)?.unwrap_or(Scatter::Auto),
            precision: root.read("numerics.precision", Node::choice)?.unwrap_or(Precision::Auto),
        };
        if let Some(entry) = root.get("numerics.shock_fix")
            && numerics.shock_fix == ShockFix::Hlle
            && !numerics.flux.is_of_roes_kind()
        {
            let message = format!("the shock fix `hlle` does not work with the flux `{}`", numerics.flux.name());
            return Err(entry.error(message).with_help("use \"rusanov\", or a flux of Roe's kind"));
        }
        let (idle, why): (&[&str], _) = match (numerics.order, numerics.limiter) {
            (1, _) => (&["gradient", "limiter", "limiter_threshold", "kappa"], "has no effect at first order"),
            (_, Limiter::None) => (&["limiter_threshold"], "has no effect without a limiter"),
            _ => return Ok(numerics),
        };
        let entries = idle.iter().filter_map(|name| root.get("numerics")?.get(name));
        warnings.extend(entries.map(|entry| entry.warning(why)));
        Ok(numerics)
    }
}
