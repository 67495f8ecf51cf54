//! The wiring of copies and sums.

use super::tables::{Items, Tables, Wired};
use crate::Result;
use crate::autodiff::excerpt::{Excerpt, Role, Traces};
use crate::backend::{Device, Field};
use crate::ops::copy_rows::CopyRows;
use crate::ops::linalg::reduce::{Reduce, Term};

impl Wired for CopyRows {
    fn classes(&self, device: &mut Device, tables: &mut Tables) -> Result<Vec<Traces>> {
        let (picks, items) = (self.picks.map(|it| tables.get(device, it)).transpose()?, Items::all(self.rows));
        let pick = |row: usize, column: usize| picks.as_ref().map_or(row, |picks| picks[2 * row + column] as usize);
        // Within one field, the copy follows its source.
        let first_copy = usize::from(self.source == self.copies);
        let [source, copies] = [self.source, self.copies].map(|field| Field { rows: first_copy + 1, ..field });
        let excerpt = (Excerpt::default().indices(self.picks, [0, 0]))
            .with(Role::Shared, [self.source], [items.port(0, |row| pick(row, 0))])
            .with(Role::Constant, [self.rotations], [items.port(0, |row| pick(row, 1))])
            .with(Role::Own, [self.copies], [items.port(first_copy, |row| self.first_copy + row)]);
        Ok(vec![excerpt.trace(Self { rows: 1, source, copies, first_copy, ..*self })?])
    }
}

impl Wired for Reduce {
    /// One class sets each sum to a constant, and the other adds a row to it.
    fn classes(&self, _: &mut Device, _: &mut Tables) -> Result<Vec<Traces>> {
        assert!(self.term == Term::Value && self.summed == self.values.row.width(), "a residual has only plain sums");
        let one_row = Self { values: Field { rows: 1, ..self.values }, chunk: 1, first_result: 0, ..*self };
        let (sums, rows) = (Items::all(self.values.rows.div_ceil(self.chunk)), Items::all(self.values.rows));
        let start = (Excerpt::default().ones([Some(self.values)])).with(
            Role::Own,
            [self.results],
            [sums.port(0, |sum| self.first_result + sum)],
        );
        let addition = (Excerpt::default().with(Role::Own, [self.values], rows.itself())).with(
            Role::Summed,
            [self.results],
            [rows.port(0, |row| self.first_result + row / self.chunk)],
        );
        Ok(vec![start.trace(one_row)?, addition.trace(one_row)?])
    }
}
