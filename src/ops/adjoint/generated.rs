//! Runs a traced [`Program`] for each of some items. The GPU compiles its WGSL, and the CPU interprets its steps, each
//! for a batch of items at once.

use std::array::from_fn;
use std::sync::Arc;

use rayon::prelude::*;

use super::fields::Numbers;
use super::program::{ABSENT, Draft, Place, Program, RowOf, Step};
use crate::backend::cpu::{Float, Store, TASK};
use crate::backend::{Description, Field, Kernel};
use crate::math::traced::Operation;

/// Enough to outweigh the choice of an operation, and few enough that the registers stay in the first cache.
const BATCH: usize = 16;

#[derive(Clone)]
pub struct Generated {
    pub name: &'static str,
    pub program: Arc<Program>,
    pub items: usize,
    /// The lists of rows that the program names, end to end. Each has a row for each item.
    pub table: Option<Field>,
}

impl Generated {
    /// A calculation in which each item has its own row of every field.
    pub fn pointwise(name: &'static str, items: usize, work: impl FnOnce(&mut Draft)) -> Self {
        Self { name, program: Arc::new(Program::trace(work)), items, table: None }
    }

    /// Sets a field to zero.
    pub fn clear(field: Field) -> Self {
        Self::pointwise("clear", field.rows, |draft| {
            (0..field.row.width()).for_each(|column| _ = draft.take(field, RowOf::Item, column));
        })
    }
}

impl Kernel for Generated {
    fn describe(&self) -> Description {
        let described = Description::new(self.name, self.items, wgsl!("ops/adjoint/generated"))
            .with_source(wgsl!("physics/elementary"))
            .numbered(self.program.fields.iter().copied())
            .one_row_each()
            .constant("ABSENT", format!("{ABSENT}u"))
            .defines(self.program.wgsl.clone());
        self.table.into_iter().fold(described, |described, table| described.reads("table", table))
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        let fields: Vec<_> = self.program.fields.iter().map(|&(field, _)| field).collect();
        let widths: Vec<_> = fields.iter().map(|field| field.row.width()).collect();
        let (table, instructions) = (&*store.read_any::<u32>(self.table), store.instructions);
        Numbers::with(store, &fields, |numbers| {
            let start = || {
                let registers = self.program.registers.iter().map(|&value| Register([R::of(value); BATCH])).collect();
                Machine { numbers, widths: &widths, registers, rows: vec![[0; BATCH]; 2 + table.len() / self.items] }
            };
            let batches = (0..self.items.div_ceil(BATCH)).into_par_iter().with_min_len(TASK / BATCH);
            batches.for_each_init(start, |machine, batch| {
                // Lanes past the end repeat the last item, and store what it stores.
                let items = from_fn(|lane| (batch * BATCH + lane).min(self.items - 1) as u32);
                machine.rows[0] = items;
                for (rows, list) in machine.rows[2..].iter_mut().zip(table.chunks(self.items)) {
                    *rows = items.map(|item| list[item as usize]);
                }
                instructions.enter(
                    #[inline(always)]
                    || machine.run(&self.program.steps),
                );
            });
        });
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Register<R>([R; BATCH]);

struct Machine<'a, R> {
    numbers: &'a [Numbers<'a>],
    widths: &'a [usize],
    registers: Vec<Register<R>>,
    /// The batch's items, zeros, and then its rows in each list.
    rows: Vec<[u32; BATCH]>,
}

impl<R: Float> Machine<'_, R> {
    /// Visits each lane that has the place, with the field and the number's index in it.
    #[inline(always)]
    fn at(&self, Place { field, row, column }: Place, mut visit: impl FnMut(usize, Numbers, usize)) {
        let rows = &self.rows[match row {
            RowOf::Item => 0,
            RowOf::First => 1,
            RowOf::Listed(list) | RowOf::Optional(list) => 2 + list as usize,
        }];
        let (numbers, width) = (self.numbers[field as usize], self.widths[field as usize]);
        for (lane, &row) in rows.iter().enumerate() {
            if row != ABSENT {
                visit(lane, numbers, row as usize * width + column as usize);
            }
        }
    }

    #[inline(always)]
    fn run(&mut self, steps: &[Step]) {
        for &step in steps {
            match step {
                Step::Load { to, place } => {
                    let mut values = [R::ZERO; BATCH];
                    self.at(place, |lane, numbers, at| values[lane] = numbers.get(at));
                    self.registers[to as usize].0 = values;
                }
                Step::Store { from, place } => {
                    let values = &self.registers[from as usize].0;
                    self.at(place, |lane, numbers, at| numbers.set(at, values[lane]));
                }
                Step::Compute { to, operation, from: [a, b, c] } => {
                    let registers = &mut self.registers[..];
                    // Each operation gets a loop of its own, which the compiler turns into SIMD.
                    macro_rules! for_each_of {
                        ($($name:ident)*) => {
                            match operation {
                                $(Operation::$name => {
                                    let [a, b, c] = [&registers[a as usize].0, &registers[b as usize].0, &registers[c as usize].0];
                                    let mut values = [R::ZERO; BATCH];
                                    for (lane, value) in values.iter_mut().enumerate() {
                                        *value = Operation::$name.apply([a[lane], b[lane], c[lane]]);
                                    }
                                    registers[to as usize].0 = values;
                                })*
                                Operation::Input(_) | Operation::Constant(_) => unreachable!("these are not computed"),
                            }
                        };
                    }
                    for_each_of!(Negate Root Abs Ln Exp Tanh Add Subtract Multiply Divide Min Max IfPositive);
                }
            }
        }
    }
}
