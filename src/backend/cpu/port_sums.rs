use super::Float;
use crate::backend::kernels::Round;

/// The change in pressure that would give this mass flow at once.
pub(super) fn step_towards<R: Float>(sums: &[R], flow: f64) -> R {
    let (mean, most) = (sums[1] / sums[0], R::of(Round::MOST_CHANGE));
    let share = R::of(Round::NUDGE) * (sums[2] - R::of(flow)) / (sums[2] - sums[3]).max(R::of(1e-30));
    mean * share.max(-most).min(most)
}
