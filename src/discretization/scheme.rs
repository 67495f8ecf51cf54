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

/// How a backend does at f64, from the best to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum F64Support {
    Fast,
    /// Slower than double-single.
    Slow,
    Missing,
    /// And double-single comes out wrong too.
    OnlyF32,
}

/// What `numerics.precision` comes to.
fn precision_for(case: &Case, support: F64Support) -> Result<Precision> {
    let refusal =
        |message: String, help: &str| Err(case.error_at(&["numerics", "precision"], message).with_help(help).into());
    // Only residuals that must fall many orders need more digits than f32 has.
    let (converges, is_atomic) =
        (!case.march.is_unsteady() || case.march.is_implicit(), case.numerics.scatter == Scatter::Atomic);
    Ok(match (case.numerics.precision, support) {
        (Precision::Auto, F64Support::Slow | F64Support::Missing) if converges && !is_atomic => Precision::DoubleSingle,
        (Precision::Auto, F64Support::Missing | F64Support::OnlyF32) => Precision::F32,
        (Precision::Auto, _) if converges || case.model.has_scalars() => Precision::F64,
        (Precision::Auto, _) => Precision::Mixed,
        (Precision::DoubleSingle, _) if is_atomic => {
            return refusal("the precision `double_single` has no atomic scatter".into(), "remove `numerics.scatter`");
        }
        (wide @ (Precision::F64 | Precision::Mixed), F64Support::Missing | F64Support::OnlyF32) => {
            let message = format!("the precision `{}` needs f64, which this GPU lacks", wide.name());
            return refusal(message, "use \"auto\", \"double_single\" or \"f32\", or run on the CPU");
        }
        (chosen, _) => chosen,
    })
}

impl Scheme {
    pub fn new(case: &Case, support: F64Support) -> Result<Self> {
        let numerics = case.numerics;
        // Reynolds-averaged steps in time are long, and often start from a steady state.
        let steady = !case.march.is_unsteady() || case.model.has_scalars();
        let precision = precision_for(case, support)?;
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
            Precision::F32 => Widths::of(Element::F32),
            Precision::Mixed => Widths { narrow: Element::F32, ..Widths::of(Element::F64) },
            Precision::DoubleSingle => Widths::DOUBLE_SINGLE,
            _ => Widths::of(Element::F64),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn auto_takes_double_single_where_residuals_must_fall_and_f64_is_slow_or_missing() {
        let taken = |settings: &str| {
            let text = "mesh.box.cubes = [2, 2]\nfreestream.mach = 0.5";
            let case = Case::parse(text, &settings.split_whitespace().map(String::from).collect::<Vec<_>>()).unwrap();
            [F64Support::Fast, F64Support::Slow, F64Support::Missing, F64Support::OnlyF32]
                .map(|it| precision_for(&case, it).unwrap().name())
        };
        for settings in ["", "steady.method=explicit", "unsteady.method=bdf2 unsteady.dt=1 unsteady.end_time=1"] {
            assert_eq!(taken(settings), ["f64", "double_single", "double_single", "f32"], "{settings}");
        }
        assert_eq!(taken("unsteady.end_time=1"), ["mixed", "mixed", "f32", "f32"]);
        assert_eq!(taken("numerics.scatter=atomic"), ["f64", "f64", "f32", "f32"]);
    }
}
