use super::Float;
use crate::backend::kernels::Round;

/// The change in pressure that would give this mass flow at once.
pub(super) fn step_towards<R: Float>(sums: &[R], flow: f64) -> R {
    let most = R::of(Round::MOST_CHANGE) * (sums[1] / sums[0]);
    ((sums[2] - R::of(flow)) / sums[3].max(R::of(1e-30))).max(-most).min(most)
}
