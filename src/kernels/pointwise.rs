//! Steps and reductions, which keep a time loop on the device.

use super::{Array, Number, ensure};
use crate::Result;
use crate::backend::kernels::{Operation, Pointwise};
use crate::backend::{Field, Row, Values};
use crate::solver::reduction::Reduction;

impl<R: Number> Array<R> {
    /// The sum of each column. Reductions wait for the device, and have a fixed order, so they repeat to the bit.
    pub fn sums(&self) -> Result<Vec<R>> {
        self.reduce(None, true)
    }

    /// The largest magnitude in each column. A NaN counts as infinite.
    pub fn largest(&self) -> Result<Vec<R>> {
        self.reduce(Some(Operation::Magnitude), false)
    }

    /// The scalar product of each column with that of `other`, which may be the array itself.
    pub fn dots(&self, other: &Self) -> Result<Vec<R>> {
        let field = other.field("other", &self.device.context, self.shape(), self.layout.as_ref())?;
        let dots = self.reduce(Some(Operation::Product(field)), true)?;
        other.ensure_on_device("`other`").map(|()| dots)
    }

    fn reduce(&self, operation: Option<Operation>, is_sum: bool) -> Result<Vec<R>> {
        let context = &self.device.context;
        let operand @ Field { rows, row, element, .. } =
            self.field("self", context, self.shape(), self.layout.as_ref())?;
        let total = context.own(|device| {
            let mut values = operand;
            if let Some(operation) = operation {
                values = device.zeros("terms", rows, row, element)?;
                device.launch(Pointwise { operation, operand, result: values })?;
            }
            let total = device.zeros("total", 1, row, element)?;
            let launches =
                Reduction::new(device, &[values], if is_sum { row.width() } else { 0 })?.onto(device, total, 0)?;
            device.run(&launches).map(|()| total)
        })?;
        let results = context.fetch("reduction", *total)?;
        self.ensure_on_device("`self`").map(|()| results)
    }

    /// Takes `step` × `paces` × `outflow` from its first rows: a forward Euler step, if the paces are one over the
    /// cells' volumes. `outflow` has a row for each cell, and `paces` one number for each. Further rows are ghosts.
    pub fn advance(&mut self, step: f64, paces: &Self, outflow: &Self) -> Result<()> {
        self.step_by(step, paces, outflow, |step, paces| Operation::Step { step, paces })
    }

    pub(super) fn step_by(
        &mut self,
        step: f64,
        paces: &Self,
        outflow: &Self,
        operation: impl FnOnce(Field, Field) -> Operation,
    ) -> Result<()> {
        let (context, [rows, width], cells) = (&self.device.context, self.shape(), outflow.shape()[0]);
        ensure(step.is_finite(), || format!("the step must be finite, not {step}"))?;
        let result = self.rows("state", context, rows.max(cells), Row::Numbers(width))?;
        let operand = outflow.rows("outflow", context, cells, Row::Numbers(width))?;
        let operation = operation(context.step, paces.rows("paces", context, cells, Row::Scalar)?);
        let length = context.step;
        let stretch = context.with(|shared| {
            shared.faults.may_be_reported |= matches!(operation, Operation::GasStep { .. });
            shared.device.sync("step");
            shared.device.write(length, Values::reals(R::ELEMENT, vec![step]))?;
            shared.launch(Pointwise { operation, operand, result })
        })?;
        self.written(stretch);
        Ok(())
    }
}
