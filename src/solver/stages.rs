//! Explicit stages that each evaluate a state and advance it.

use super::System;
use super::domain::Site;
use super::halo::Exchange;
use crate::Result;
use crate::backend::kernels::{Flow, Outcome, Stage, Update};
use crate::backend::{Field, Launch, Row};

/// Fused stages take turns: an even one reads the solver's state and writes a second, and an odd one goes back.
/// Others work in place, so that both turns are alike.
pub struct Stages {
    flows: [Vec<Flow>; 2],
    groundwork: [Exchange; 2],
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
        let (flows, next) = (&self.flows[turn % 2][..], self.states(turn + 1));
        if scheme.fused {
            let outcome = |block: usize, _| Outcome::Stage { stage: stages[block], next: next[block] };
            return residual.face_loop(device, domain, *scheme, (flows, &self.groundwork[turn % 2]), outcome);
        }
        let mut launches = residual.launches.clone();
        for (block, part) in domain.parts.iter().enumerate() {
            let (flow, net, stage) = (flows[block], residual.nets[block], stages[block]);
            launches.extend(device.prepare(Update { flow, sides: part.sides, net, stage, saved: None })?);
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
