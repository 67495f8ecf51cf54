//! Explicit stages that each evaluate a state and advance it.

use super::System;
use super::domain::Site;
use crate::Result;
use crate::backend::kernels::{Flow, Net, Outcome, PatchFluxes, Stage, Update};
use crate::backend::{Field, Launch, Row};

/// Fused stages take turns: an even one reads the solver's state and writes a second, and an odd one goes back.
/// Others work in place, so that both turns are alike.
pub struct Stages {
    flows: [Vec<Flow>; 2],
    groundwork: [Vec<Launch>; 2],
}

impl Stages {
    pub fn new(system: &mut System) -> Result<Self> {
        let System { problem, scheme, device, domain, residual, .. } = system;
        let (mut flows, mut groundwork) = (residual.flows.clone(), residual.groundwork.clone());
        if scheme.fused {
            let states =
                domain.fields(device, "next_state", Site::CellsAndGhosts, Row::Primitive, device.widths.real)?;
            flows.iter_mut().zip(states).for_each(|(flow, state)| flow.state = state);
            groundwork = residual.groundwork_for(device, domain, problem, *scheme, &flows)?;
        }
        Ok(Self { flows: [residual.flows.clone(), flows], groundwork: [residual.groundwork.clone(), groundwork] })
    }

    /// Where the state is after so many stages.
    pub fn states(&self, turn: usize) -> Vec<Field> {
        self.flows[turn % 2].iter().map(|flow| flow.state).collect()
    }

    /// `stages` has one for each block.
    pub fn launches(&self, system: &mut System, turn: usize, stages: &[Stage]) -> Result<Vec<Launch>> {
        let System { scheme, device, domain, residual, .. } = system;
        let mut launches = if scheme.fused { &self.groundwork[turn % 2] } else { &residual.launches }.clone();
        for (block, (part, next)) in domain.parts.iter().zip(self.states(turn + 1)).enumerate() {
            let (flow, sides, stage) = (self.flows[turn % 2][block], part.sides, stages[block]);
            launches.extend(match (residual.nets[block], part.patches) {
                (Net::Fused { outer_fluxes, .. }, Some(patches)) => {
                    let interior = residual.interior_faces(domain, *scheme, block, flow);
                    let outcome = Outcome::Stage { stage, next };
                    device.prepare(PatchFluxes { interior, patches, sides, outer_fluxes, outcome })?
                }
                (net, _) => device.prepare(Update { flow, sides, net, stage, saved: None })?,
            });
        }
        Ok(launches)
    }
}

/// For each block, a forward Euler step of the length that `clock` holds.
pub fn forward_euler(system: &System, clock: Field) -> Vec<Stage> {
    let faults = system.residual.faults;
    let stage =
        |pace| Stage { clock, pace, inverse_volumes: pace, start: None, keep: 0.0, weight: 1.0, index: 0, faults };
    system.domain.parts.iter().map(|part| stage(part.inverse_volumes)).collect()
}
