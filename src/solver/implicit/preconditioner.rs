//! The preconditioner of the Newton-Krylov method: a cycle of agglomeration [multigrid](Multigrid) on an approximate
//! Jacobian M. This file joins the two. Each FGMRES iteration takes a cycle on M z = v, and a smoothing step takes one on
//! M ΔU = -R with a damped M.
//!
//! Each level is smoothed by line Gauss-Seidel. A line is a chain of strongly coupled cells, as across a boundary layer,
//! and any other cell is a line by itself. A sweep solves each line's block tridiagonal system exactly, with its
//! neighbours' latest values on the right side. The lines are coloured so that those of one colour can be solved at once.
//! This takes the place of ILU or LU-SGS, whose order of work is too serial for a GPU.
//!
//! ```text
//! M = V/Δτ Γ + ∂R₁/∂U
//! ```
//!
//! V/Δτ is the pseudo-time diagonal, and Γ the low-Mach preconditioner. R₁ is a first-order residual with thin-layer
//! viscous terms, so M couples only cells that have a face in common. Viscosities, the shock sensor and the reference
//! Mach numbers are frozen in it. Of the turbulence sources it has only the part that strengthens the diagonal. Its
//! blocks are finite differences of each face's flux: see [`Jacobian`] and [`BoundaryJacobian`].
//!
//! M is assembled and factored anew in each step, except that consecutive smoothing steps at one CFL number may reuse
//! it. In a Newton step it sets only how fast FGMRES converges, since the products are with the true Jacobian.

use super::jacobian_free::finite_difference_step;
use crate::Result;
use crate::backend::{Device, Element, Field, Launch};
use crate::discretization::domain::{Domain, Site};
use crate::discretization::levels::Hierarchy;
use crate::linear::Preconditioner;
use crate::linear::multigrid::{Multigrid, SMOOTHING};
use crate::math::Row;
use crate::ops::flow::{Flow, LowMach};
use crate::ops::implicit::boundary_jacobian::BoundaryJacobian;
use crate::ops::implicit::jacobian::{Ghosts, Jacobian};
use crate::ops::implicit::linearise::LinearisationPoint;
use crate::ops::implicit::unweight::Unweight;
use crate::ops::linalg::gather_direction::GatherDirection;
use crate::physics::flux::Flux;
use crate::solver::system::System;

/// The sweeps on the mesh itself in a cycle, by their under-relaxation.
const SWEEPS: [f64; 6] = [SMOOTHING; 6];
/// A solve that takes more iterations than this is held up by features of a few cells, such as small vortices, which no
/// coarse level sees. Its further cycles end with some more sweeps, which cost less than the iterations that they save.
const EASY_ITERATIONS: usize = 12;
const FURTHER_SWEEPS: [f64; 10] = [0.9; 10];

/// M, and what solves with it.
pub struct ApproximateJacobian {
    /// What strengthens the diagonal, set before each step: smoothing's fractions of scalar dissipation and of the
    /// turbulence sources, and the coefficient of the time derivative. See [`Jacobian::damping`].
    pub damping: Field,
    /// Assembles M at the present state, and factors it on every level.
    pub assemble: Vec<Launch>,
    pub multigrid: Multigrid,
    bases: Vec<LinearisationPoint>,
    boundary_blocks: Vec<Field>,
    slots: Vec<Field>,
    /// The launches of the usual cycle, and of the one with further sweeps.
    cycles: [Vec<Launch>; 2],
}

fn hierarchy(domain: &Domain) -> &Hierarchy {
    domain.hierarchy.as_ref().expect("the method is implicit")
}

impl ApproximateJacobian {
    /// `bases` has the linearisation point of each block of the mesh.
    pub fn new(system: &mut System, bases: &[LinearisationPoint]) -> Result<Self> {
        let System { device, domain, .. } = system;
        let packing = bases[0].packing;
        let damping = device.zeros("damping", 3, Row::Scalar, device.widths.real)?;
        let boundary_blocks =
            domain.fields(device, "boundary_blocks", Site::BoundaryFaces, packing.block(), Element::F32)?;
        let Hierarchy { levels, slots } = hierarchy(domain);
        let exchange =
            |device: &mut Device, level, copies: [&[Field]; 2]| domain.ghosts.before_sweep(device, copies, level);
        let multigrid = Multigrid::new(device, levels, packing.size, exchange)?;
        let long = [&SWEEPS[..], &FURTHER_SWEEPS].concat();
        let cycles = [multigrid.cycle(device, levels, &SWEEPS)?, multigrid.cycle(device, levels, &long)?];
        let (bases, slots) = (bases.to_vec(), slots.clone());
        let made = Self { damping, assemble: Vec::new(), multigrid, bases, boundary_blocks, slots, cycles };
        Ok(Self { assemble: made.assembly(system, false)?, ..made })
    }

    /// The launches that assemble and factor M, or in its place Mᵀ.
    pub fn assembly(&self, system: &mut System, is_transposed: bool) -> Result<Vec<Launch>> {
        let (System { device, domain, residual, .. }, Self { bases, boundary_blocks, .. }) = (system, self);
        let step = finite_difference_step(device.widths);
        let flows: Vec<_> = residual.flows.iter().map(|&flow| with_enough_dissipation(flow)).collect();
        let mut launches = device.prepare_each(flows.len(), |b| BoundaryJacobian {
            flow: flows[b],
            faces: domain.parts[b].faces,
            conditions: residual.conditions[b],
            base: bases[b],
            step,
            blocks: boundary_blocks[b],
        })?;
        launches.extend(self.multigrid.factorisation(|b, lines, systems| {
            let part = &domain.parts[b];
            device.prepare(Jacobian {
                flow: flows[b],
                faces: part.faces,
                sides: part.sides,
                boundary_blocks: boundary_blocks[b],
                surroundings: residual.surroundings.as_ref().map(|fields| fields[b]),
                inverse_volumes: part.inverse_volumes,
                base: bases[b],
                step,
                damping: self.damping,
                ghosts: part.ghost_origins.map(|origins| Ghosts { origins, rotations: domain.ghosts.rotations }),
                lines,
                systems,
                is_transposed,
            })
        })?);
        Ok(launches)
    }

    /// A cell of the mesh whose diagonal block could not be inverted in the last step. It needs a sync point.
    pub fn singular_cell(&self, System { device, domain, .. }: &mut System) -> Result<Option<usize>> {
        let found = self.multigrid.smoothers[0].singular_cell(device, &hierarchy(domain).levels[0].lines)?;
        Ok(found.map(|[block, row]| domain.order[domain.parts[block].cells.start + row] as usize))
    }
}

impl Preconditioner for ApproximateJacobian {
    fn apply(&self, device: &mut Device, iteration: usize, vector: &[Field], result: &[Field]) -> Result<Vec<Launch>> {
        let (smoother, cycle) = (&self.multigrid.smoothers[0], &self.cycles[usize::from(iteration >= EASY_ITERATIONS)]);
        let unweight = device.prepare_each(vector.len(), |b| {
            let LinearisationPoint { packing, weights, .. } = self.bases[b];
            Unweight { packing, weights, vector: vector[b], result: smoother.vectors[b] }
        })?;
        let relaxed = smoother.answers();
        let gather = |b: usize| GatherDirection { slots: self.slots[b], relaxed: relaxed[b], direction: result[b] };
        Ok([&unweight[..], cycle, &device.prepare_each(result.len(), gather)?].concat())
    }
}

/// The flow with the flux that M is formed from. At low Mach numbers, some fluxes have too little dissipation for
/// Gauss-Seidel to converge, so Roe's stands in for them. A time-accurate residual also scales down the dissipation of
/// velocity. M keeps all of it, for the same reason.
fn with_enough_dissipation(flow: Flow) -> Flow {
    let flux = match flow.flux {
        Flux::Slau2 | Flux::LowDissipation => Flux::Roe,
        Flux::AllSpeed | Flux::Roe | Flux::Hllc | Flux::Rusanov => flow.flux,
    };
    Flow { flux, low_mach: flow.low_mach.map(|it| LowMach { in_time: false, ..it }), ..flow }
}
