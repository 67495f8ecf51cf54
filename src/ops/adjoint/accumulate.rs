//! The transpose of a gather: each row that some items have read sums what they pass back, in a fixed order.

use rayon::prelude::*;

use super::fields::{Numbers, number_in_wgsl};
use crate::backend::cpu::{Float, Store, TASK};
use crate::backend::{Access, Description, Field, Kernel};
use crate::math::Row;
use crate::ops::tables::Lists;

/// Which items have each row, and at which of their ports.
#[derive(Debug, Clone, Copy)]
pub struct Transposed {
    pub ports: usize,
    /// Those that any item has.
    pub rows: Field,
    /// For each of them, the item times the number of ports, plus the port.
    pub entries: Lists,
}

/// Adds the terms to the fields.
#[derive(Debug, Clone)]
pub struct Accumulate {
    /// A row for each item, with a number for each of the `columns` at each port in turn.
    pub terms: Field,
    pub transposed: Transposed,
    /// Each is a field and one of its columns. Those of one field follow each other.
    pub columns: Vec<(Field, usize)>,
}

impl Accumulate {
    /// The fields, and for each column its field's place among them.
    fn fields(&self) -> (Vec<Field>, Vec<usize>) {
        let runs = self.columns.chunk_by(|a, b| a.0 == b.0);
        (
            runs.clone().map(|run| run[0].0).collect(),
            runs.enumerate().flat_map(|(at, run)| vec![at; run.len()]).collect(),
        )
    }
}

impl Kernel for Accumulate {
    fn describe(&self) -> Description {
        let (Transposed { ports, rows, entries }, (fields, places)) = (self.transposed, self.fields());
        let addition =
            |(at, (&(_, column), field))| format!("{} += sums[{at}]; ", number_in_wgsl(field, "row", column));
        let additions: String = self.columns.iter().zip(places).enumerate().map(addition).collect();
        Description::new("accumulate", rows.rows, wgsl!("ops/adjoint/accumulate"))
            .numbered(fields.into_iter().map(|field| (field, Access::Update)))
            .one_row_each()
            .reads("terms", Field { row: Row::Numbers(self.terms.row.width()), ..self.terms })
            .reads("rows", rows)
            .reads("offsets", entries.offsets)
            .reads("entries", entries.items)
            .constant("PORTS", format!("{ports}u"))
            .loop_bound("COLUMNS", self.columns.len())
            .defines(format!("fn add_to_row(row: u32, sums: array<real, COLUMNS>) {{ {additions}}}"))
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        let (Transposed { rows, entries, .. }, (fields, places)) = (self.transposed, self.fields());
        let [rows, offsets, entries] = [rows, entries.offsets, entries.items].map(|field| store.read::<u32>(field));
        let (rows, offsets, entries, terms) = (&*rows, &*offsets, &*entries, &*store.read::<R>(self.terms));
        Numbers::with(store, &fields, |numbers| {
            let targets: Vec<_> = (self.columns.iter().zip(&places))
                .map(|(&(field, column), &place)| (numbers[place], field.row.width(), column))
                .collect();
            let threads = rows.par_iter().zip(offsets.par_windows(2)).with_min_len(TASK);
            threads.for_each_init(Vec::new, |sums, (&row, ends)| {
                sums.clear();
                sums.resize(targets.len(), R::ZERO);
                for &entry in &entries[ends[0] as usize..ends[1] as usize] {
                    let terms = &terms[entry as usize * targets.len()..][..targets.len()];
                    sums.iter_mut().zip(terms).for_each(|(sum, &term)| *sum = *sum + term);
                }
                for (&(numbers, width, column), &sum) in targets.iter().zip(&*sums) {
                    let at = row as usize * width + column;
                    numbers.set(at, numbers.get::<R>(at) + sum);
                }
            });
        });
    }
}
