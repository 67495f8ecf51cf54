//! The preconditioner: multicolour Gauss-Seidel on lines and points, with a first-order Jacobian in f32.

use super::System;
use super::tridiagonal::{Batch, Method, Tridiagonal};
use crate::Result;
use crate::backend::kernels::{Base, GatherDirection, Ghosts, Jacobian, LineRhs, Lines};
use crate::backend::{Element, Field, Launch, Row};
use crate::case::Flux;

struct Group {
    block: usize,
    first_slot: usize,
    lines: Lines,
    systems: Tridiagonal,
}

pub struct Relaxation {
    groups: Vec<Group>,
    /// For each block, the answer so far: by slot, and then its ghosts.
    relaxed: Vec<Field>,
    exchange: Vec<Launch>,
    /// Three numbers, as [`Jacobian`] takes it.
    pub damping: Field,
    /// Forms and factors the matrix at the present state.
    pub rebuild: Vec<Launch>,
}

impl Relaxation {
    pub fn new(system: &mut System, bases: &[Base], step: f64) -> Result<Self> {
        let System { problem, scheme, device, domain, residual, .. } = system;
        let damping = device.zeros("damping", 3, Row::Scalar, device.widths.real)?;
        let size = problem.equations();
        // At low Mach numbers these have too little dissipation for relaxation to converge.
        let flux = if matches!(scheme.flux, Flux::Slau2 | Flux::LowDissipation) { Flux::Roe } else { scheme.flux };
        let (mut groups, mut relaxed, mut rebuild) = (Vec::new(), Vec::new(), Vec::new());
        for (block, (part, plan)) in domain.parts.iter().zip(&domain.line_plans).enumerate() {
            let solution = device.zeros("relaxed", plan.slots + part.ghosts.len(), Row::Numbers(size), Element::F32)?;
            relaxed.push(solution);
            for group in &plan.groups {
                let (layout, first_slot, lines) = (&group.layout, group.first_slot, group.lines);
                let method = Method::best(group.count, group.longest, size, scheme.on_gpu);
                let batch = Batch {
                    layout,
                    size,
                    element: Element::F32,
                    closed: false,
                    method,
                    solution,
                    first_solution: first_slot,
                };
                let systems = Tridiagonal::new(device, batch)?;
                rebuild.extend(device.prepare(Jacobian {
                    flow: residual.flows[block],
                    faces: part.faces,
                    sides: part.sides,
                    conditions: residual.conditions[block],
                    flux,
                    distances: residual.distances.as_ref().map(|fields| fields[block]),
                    inverse_volumes: part.inverse_volumes,
                    base: bases[block],
                    step,
                    damping,
                    ghosts: plan.ghost_origins.map(|origins| Ghosts { origins, rotations: domain.rotations }),
                    lines,
                    lower: systems.lower,
                    diagonal: systems.diagonal,
                    upper: systems.upper,
                })?);
                rebuild.extend(&systems.factor);
                groups.push(Group { block, first_slot, lines, systems });
            }
        }
        let exchange = domain.exchange_slots(device, &relaxed)?;
        Ok(Self { groups, relaxed, exchange, damping, rebuild })
    }

    /// The launches that set `directions` to an approximate solution for `vectors`, and `largest` to its magnitudes.
    pub fn apply(
        &self,
        system: &mut System,
        sweeps: usize,
        vectors: &[Field],
        directions: &[Field],
        largest: &[Field],
    ) -> Result<Vec<Launch>> {
        let System { device, domain, .. } = system;
        // The first sweep starts from zero, so it reads only what it has written.
        let [mut launches, mut later] = [Vec::new(), self.exchange.clone()];
        for &Group { block, first_slot, lines, ref systems } in &self.groups {
            let relaxed = self.relaxed[block];
            for (sweep, known) in [(&mut launches, first_slot), (&mut later, relaxed.rows)] {
                sweep.extend(device.prepare(LineRhs {
                    lines,
                    vector: vectors[block],
                    relaxed,
                    known,
                    rhs: systems.rhs,
                })?);
                sweep.extend(&systems.solve);
            }
        }
        launches.extend(later.repeat(sweeps - 1));
        for (block, plan) in domain.line_plans.iter().enumerate() {
            let (slots, relaxed) = (plan.slot_field, self.relaxed[block]);
            launches.extend(device.prepare(GatherDirection {
                slots,
                relaxed,
                direction: directions[block],
                largest: largest[block],
            })?);
        }
        Ok(launches)
    }

    /// A cell of the mesh whose block could not be inverted in the last rebuild. It needs a sync point.
    pub fn singular_cell(&self, system: &mut System) -> Result<Option<usize>> {
        let groups = system.domain.line_plans.iter().flat_map(|plan| &plan.groups);
        for (planned, group) in groups.zip(&self.groups) {
            if let Some((line, k)) = group.systems.zero_pivot(&mut system.device)? {
                let slot = planned.layout.row(line, k);
                let row = system.device.read_rows::<f64>(group.lines.cells, slot..slot + 1)?[0] as usize;
                return Ok(Some(system.domain.order[system.domain.parts[group.block].cells.start + row] as usize));
            }
        }
        Ok(None)
    }
}
