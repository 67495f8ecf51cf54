//! The step that keeps a time loop on the device.

use super::{Array, Number, ensure};
use crate::Result;
use crate::backend::kernels::{GasState, Step};
use crate::backend::{Row, Values};

impl<R: Number> Array<R> {
    /// Takes `step` × `paces` × `outflow` from its first rows: a forward Euler step, if the paces are one over the
    /// cells' volumes. `outflow` has a row for each cell, and `paces` one number for each. Further rows are ghosts.
    pub fn advance(&mut self, step: f64, paces: &Self, outflow: &Self) -> Result<()> {
        self.step_by(step, paces, outflow, None)
    }

    pub(super) fn step_by(&mut self, step: f64, paces: &Self, outflow: &Self, gas: Option<GasState>) -> Result<()> {
        let (context, [rows, width], cells) = (&self.device.context, self.shape(), outflow.shape()[0]);
        ensure(step.is_finite(), || format!("the step must be finite, not {step}"))?;
        let kernel = Step {
            state: self.rows("state", context, rows.max(cells), Row::Numbers(width))?,
            outflow: outflow.rows("outflow", context, cells, Row::Numbers(width))?,
            paces: paces.rows("paces", context, cells, Row::Scalar)?,
            step: context.step,
            gas,
        };
        let stretch = context.with(|shared| {
            shared.faults.may_be_reported |= gas.is_some();
            shared.device.sync("step");
            shared.device.write(kernel.step, Values::reals(R::ELEMENT, vec![step]))?;
            shared.launch(kernel)
        })?;
        self.written(stretch);
        Ok(())
    }
}
