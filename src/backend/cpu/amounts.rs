use crate::backend::kernels::rows::{Unknowns, equations_of, flow_part};
use crate::math::Real;
use crate::physics::gas::{Gas, add, conserved, times};

/// What pseudo-time acts on: the change in each conserved quantity. Turbulence is taken at the first density.
#[inline(always)]
pub(super) fn change_in_amounts<R: Real>(gas: Gas<R>, before: Unknowns<R>, after: Unknowns<R>) -> Unknowns<R> {
    let flow = add(conserved(gas, flow_part(after)), times(conserved(gas, flow_part(before)), -R::ONE));
    equations_of(flow, [(after[5] - before[5]) * before[0], (after[6] - before[6]) * before[0]])
}
