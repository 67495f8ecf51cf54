//! A CPU backend that mimics different rounding: it disturbs the last bit of everything that a kernel writes.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Result;
use crate::backend::cpu::Cpu;
use crate::backend::description::Access;
use crate::backend::{AnyKernel, Backend, Element, Field, Launch, Piece, Take, Values, Widths, put};
use crate::ranks::Parcel;

/// Moves each real number up or down by its last bit, at random. Zeros are exact on every backend, and stay.
pub fn disturb(values: &mut Values, widths: Widths, seed: u64) {
    const SELDOM: u64 = 16;
    let hash = |index: usize| xxh3_64_with_seed(&index.to_le_bytes(), seed);
    let up = |index: usize| hash(index) & 1 == 1;
    macro_rules! move_last_bit {
        ($values:expr) => {
            ($values.par_iter_mut().enumerate().with_min_len(4096).filter(|(_, value)| **value != 0.0))
                .for_each(|(index, value)| *value = if up(index) { value.next_up() } else { value.next_down() })
        };
    }
    match values {
        // Only a number that lies almost midway between two in f16 can round the other way.
        Values::F16(values) => (values.par_iter_mut().enumerate().with_min_len(4096))
            .filter(|(index, bits)| **bits << 1 != 0 && hash(*index) % SELDOM == 0)
            .for_each(|(_, bits)| *bits ^= 1),
        Values::F32(values) => move_last_bit!(values),
        Values::F64(values) if widths.is_double_single => {
            let step = 0.5 * widths.epsilon(Element::F64);
            let numbers = values.par_iter_mut().enumerate().with_min_len(4096);
            numbers.for_each(|(index, value)| *value *= if up(index) { 1.0 + step } else { 1.0 - step });
        }
        Values::F64(values) => move_last_bit!(values),
        Values::U32(_) | Values::I64(_) => {}
    }
}

pub struct Disturbed {
    cpu: Cpu,
    /// What each launch writes.
    outputs: Vec<Vec<Field>>,
    seed: u64,
}

impl Disturbed {
    pub fn new(cpu: Cpu) -> Self {
        Self { cpu, outputs: Vec::new(), seed: 0 }
    }
}

impl Backend for Disturbed {
    fn field_limit(&self) -> u64 {
        self.cpu.field_limit()
    }

    fn allocate(&mut self, field: Field) -> Result<()> {
        self.cpu.allocate(field)
    }

    fn write(&mut self, field: Field, values: Values) -> Result<()> {
        self.cpu.write(field, values)
    }

    fn read(&mut self, requests: &[(Field, Range<usize>)]) -> Result<Vec<Values>> {
        self.cpu.read(requests)
    }

    fn fill(&mut self, pieces: &[Piece], take: &mut Take) -> Result<()> {
        self.cpu.fill(pieces, take)
    }

    fn lend(&mut self, pieces: &[Piece]) -> Result<Parcel> {
        self.cpu.lend(pieces)
    }

    fn prepare(&mut self, launch: Launch, kernel: &Arc<dyn AnyKernel>) -> Result<()> {
        let bindings = kernel.description().bindings.into_iter();
        let written = bindings.filter(|binding| binding.access != Access::Read && !binding.is_exact);
        put(&mut self.outputs, launch.0, written.map(|binding| binding.field).collect());
        self.cpu.prepare(launch, kernel)
    }

    fn run(&mut self, launches: &[Launch]) -> Result<()> {
        for &launch in launches {
            self.cpu.run(&[launch])?;
            for &field in &self.outputs[launch.0] {
                self.seed += 1;
                let widths = self.cpu.widths;
                disturb(self.cpu.values_mut(field), widths, self.seed);
            }
        }
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
        Ok(())
    }

    fn truncate(&mut self, fields: usize, launches: usize) {
        self.outputs.truncate(launches);
        self.cpu.truncate(fields, launches);
    }

    fn seconds(&self, _: Launch) -> Option<f64> {
        None
    }
}
