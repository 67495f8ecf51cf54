//! Copies between arrays on the device, and so between plain ones and ragged ones.

use super::{Array, Number};
use crate::Result;
use crate::backend::Field;
use crate::linear::tridiagonal::Layout;
use crate::ops::copy_rows::CopyRows;
use crate::ops::rearrange::Rearrange;

impl<R: Number> Array<R> {
    /// Takes the values of an array of its shape, on the device. Either may be ragged, or both with the same lengths.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        let (context, shape) = (&self.device.context, self.shape());
        let layout = source.layout.as_ref().map(|own| self.layout.as_ref().unwrap_or(own));
        let from = source.field("source", context, shape, layout)?;
        let copies = self.target("self", context, shape, self.layout.as_ref())?;
        let rearranged = |picks| context.launch(Rearrange { source: from, picks, copies });
        let epoch = match (&self.layout, &source.layout) {
            (Some(layout), None) => rearranged(self.picks(layout)?[0]),
            (None, Some(layout)) => rearranged(source.picks(layout)?[1]),
            _ => context.launch(CopyRows::plain(from, copies, 0)),
        }?;
        self.written(epoch);
        Ok(())
    }

    fn picks(&self, layout: &Layout) -> Result<[Field; 2]> {
        if let Some(picks) = self.picks.get() {
            return Ok(**picks);
        }
        let (rows, padded) = (self.shape()[0], layout.rows());
        let mut plain_rows = vec![[rows as u32]; padded];
        layout.in_order().zip(0..).for_each(|(at, row)| plain_rows[at] = [row]);
        let ragged_rows = layout.in_order().map(|at| [at as u32]).collect();
        let made = self.device.context.own(|device| {
            Ok([device.indices("picks", plain_rows, [rows + 1])?, device.indices("picks", ragged_rows, [padded])?])
        })?;
        Ok(**self.picks.get_or_init(|| made))
    }
}
