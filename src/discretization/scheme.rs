//! The numerical scheme of a run: the case's numerics, with each `auto` resolved.

use crate::Result;
use crate::backend::{Element, Widths};
use crate::case::{Case, Gradient, Numerics, Precision, Scatter};
use crate::mesh::connectivity::stencil::GradientMethod;
use crate::physics::flux::Flux;
use crate::physics::limiter::Limiter;
use crate::physics::shock::ShockFix;
use crate::problem::Problem;

/// The case's numerics with no `auto` left.
#[derive(Debug, Clone, Copy)]
pub struct Scheme {
    pub flux: Flux,
    /// None at first order.
    pub gradient: Option<GradientMethod>,
    pub limiter: Limiter,
    /// The limiter's threshold.
    pub threshold: f64,
    /// U-MUSCL's κ.
    pub kappa: f64,
    pub shock_fix: ShockFix,
    /// Whether steps in time are short enough to resolve sound.
    pub resolves_sound: bool,
    /// Whether faces scatter their fluxes to cells by atomic additions.
    pub atomic: bool,
    /// Whether the face loop works by cell groups, and takes an explicit stage in the same launch.
    pub fused: bool,
    pub precision: Precision,
}

impl Scheme {
    pub fn new(case: &Case, has_f64: bool) -> Result<Self> {
        let numerics = case.numerics;
        // Reynolds-averaged steps in time are long, and often start from a steady state.
        let steady = !case.march.is_unsteady() || case.model.has_scalars();
        let precision = match (numerics.precision, has_f64) {
            (Precision::Auto, true) if steady || case.march.is_implicit() => Precision::F64,
            (Precision::Auto, true) => Precision::Mixed,
            (Precision::Auto | Precision::F32, _) => Precision::F32,
            (wide, true) => wide,
            (wide, false) => {
                let message = format!("the precision `{}` needs f64, which this GPU lacks", wide.name());
                let error = case.error_at(&["numerics", "precision"], message);
                return Err(error.with_help("use \"f32\" or \"auto\", or run on the CPU").into());
            }
        };
        let gradient = match numerics.gradient {
            Gradient::Auto => GradientMethod::WideOnTriangles,
            Gradient::LeastSquares => GradientMethod::Compact,
            Gradient::LeastSquaresWide => GradientMethod::Wide,
            Gradient::GreenGauss => GradientMethod::GreenGauss,
        };
        let limiter = match numerics.limiter {
            Limiter::Auto if steady => Limiter::Venkatakrishnan,
            Limiter::Auto => Limiter::Nishikawa,
            chosen => chosen,
        };
        let threshold = match limiter {
            Limiter::BarthJespersen => 1e-4,
            _ if steady || numerics.flux == Flux::LowDissipation => 0.08,
            _ => 0.01,
        };
        Ok(Self {
            flux: numerics.flux,
            gradient: (numerics.order == 2).then_some(gradient),
            limiter,
            threshold: numerics.limiter_threshold.unwrap_or(threshold),
            kappa: numerics.kappa.unwrap_or(if !case.model.is_viscous() { 0.0 } else { 1.0 / 3.0 }),
            shock_fix: match numerics.shock_fix {
                ShockFix::Auto if steady => ShockFix::Rusanov,
                ShockFix::Auto if matches!(numerics.flux, Flux::AllSpeed | Flux::LowDissipation) => ShockFix::Hlle,
                ShockFix::Auto => ShockFix::None,
                chosen => chosen,
            },
            resolves_sound: !steady,
            atomic: numerics.scatter == Scatter::Atomic,
            fused: numerics.scatter == Scatter::Auto && !case.march.is_implicit(),
            precision,
        })
    }

    pub fn numerics(self, given: Numerics) -> Numerics {
        Numerics {
            limiter: self.limiter,
            limiter_threshold: Some(self.threshold),
            kappa: Some(self.kappa),
            shock_fix: self.shock_fix,
            scatter: if self.atomic || self.fused { given.scatter } else { Scatter::Gather },
            precision: self.precision,
            ..given
        }
    }

    /// Whether the limiter bounds the values at the faces' centres, and not those halfway to each neighbour.
    /// A transonic rotor needs that where its tip vortex meets the shock, or it falls into stall early.
    pub fn limits_at_faces(self, problem: &Problem) -> bool {
        self.limiter == Limiter::BarthJespersen || problem.start.is_transonic_rotor
    }

    pub fn widths(self) -> Widths {
        match self.precision {
            Precision::F32 => Widths { real: Element::F32, narrow: Element::F32 },
            Precision::Mixed => Widths { real: Element::F64, narrow: Element::F32 },
            _ => Widths { real: Element::F64, narrow: Element::F64 },
        }
    }
}
