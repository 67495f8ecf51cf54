//! The gradient of the velocity in each cell, for vorticity and Q.

use super::System;
use crate::Result;
use crate::case::{Limiter, ShockFix};
use crate::math::Mat3;
use crate::ops::flow::Flow;
use crate::ops::residual::gradients::Gradients;
use crate::physics::gas::Primitive;
use crate::physics::point::Transport;
use crate::physics::reconstruction::Gradient;
use crate::physics::volume_forces::hoop_gradient;

impl System {
    /// In 1/s and the mesh's order, at the sync point `point`. They are the viscous terms' own, which see no-slip
    /// walls. In inviscid flow, which must be of second order, they are those of the reconstruction with no limiter.
    pub fn velocity_gradients(&mut self, point: &str) -> Result<Vec<Mat3>> {
        let Self { problem, device, domain, residual, .. } = self;
        let in_si = |gradient: Mat3| gradient.scaled(1.0 / problem.scales.time());
        if let Some(fields) = residual.flows.iter().map(|flow| flow.transport).collect::<Option<Vec<_>>>() {
            let rows = domain.read_cells::<Transport>(device, &fields)?;
            return Ok(rows.iter().map(|row| in_si(row.gradients.velocity)).collect());
        }
        let (rows, fields) = device.owning(|device| {
            let mut fields = Vec::new();
            for (part, &flow) in domain.parts.iter().zip(&residual.flows) {
                let (stencils, limited) = part.stencils.zip(flow.gradients).expect("the case is of second order");
                let flow = Flow { limiter_values: None, shocks: None, shock_fix: ShockFix::None, ..flow };
                let (sides, gradients) = (part.sides, device.zeros_like("unlimited_gradients", limited)?);
                device.launch(Gradients {
                    first_row: 0,
                    flow,
                    stencils,
                    sides,
                    limiter: Limiter::None,
                    threshold: 0.0,
                    gradients,
                })?;
                fields.push(gradients);
            }
            device.sync(point);
            domain.read_cells::<Gradient>(device, &fields)
        })?;
        device.release(&fields);
        let mut gradients: Vec<_> = rows.iter().map(|row| in_si(row.velocity)).collect();
        if problem.case.is_axisymmetric {
            let states = domain.read_cells::<Primitive>(device, &residual.states)?;
            for ((gradient, state), centre) in gradients.iter_mut().zip(states).zip(problem.mesh.cell_centres()) {
                gradient.z = hoop_gradient(state.velocity * problem.scales.speed, 1.0 / centre.y);
            }
        }
        Ok(gradients)
    }
}
