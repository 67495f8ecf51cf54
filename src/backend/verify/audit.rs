//! A backend that runs launches on the CPU and on the GPU from the same input, and notes how they differ.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use rayon::prelude::*;

use super::disturbed::disturb;
use crate::Result;
use crate::backend::cpu::Cpu;
use crate::backend::description::{Access, Description};
use crate::backend::gpu::Gpu;
use crate::backend::{AnyKernel, Backend, Element, Field, Launch, Piece, Take, Values, put};
use crate::math::Row;
use crate::ranks::Parcel;

/// How far some rows lie from the reference, relative to its size, over all their columns together.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Gap {
    pub l2: f64,
    pub max: f64,
    pub worst_row: usize,
}

impl Gap {
    /// Against a reference of zeros the gap is absolute, since scaled values are near 1. A NaN on one side only is an
    /// infinite gap.
    pub fn between(reference: &[f64], other: &[f64], width: usize) -> Self {
        const CHUNK: usize = 1 << 14;
        let sums = |(chunk, (reference, other)): (usize, (&[f64], &[f64]))| {
            let (mut squares, mut gap_squares, mut size, mut worst) = (0.0, 0.0, 0.0f64, (0.0, 0));
            for (index, (&a, &b)) in (chunk * CHUNK..).zip(reference.iter().zip(other)) {
                let gap = match (a.is_finite(), b.is_finite()) {
                    (true, true) => (a - b).abs(),
                    (false, false) => continue,
                    _ => f64::INFINITY,
                };
                let a = if a.is_finite() { a.abs() } else { 0.0 };
                (squares, gap_squares, size) = (squares + a * a, gap_squares + gap * gap, size.max(a));
                worst = if gap > worst.0 { (gap, index) } else { worst };
            }
            (squares, gap_squares, size, worst)
        };
        let chunks: Vec<_> = reference.par_chunks(CHUNK).zip(other.par_chunks(CHUNK)).enumerate().map(sums).collect();
        let (squares, gap_squares, size, worst) = chunks.into_iter().fold((0.0, 0.0, 0.0f64, (0.0, 0)), |all, part| {
            (all.0 + part.0, all.1 + part.1, all.2.max(part.2), if part.3.0 > all.3.0 { part.3 } else { all.3 })
        });
        let relative = |gap: f64, size: f64| if size == 0.0 { gap } else { gap / size };
        Self { l2: relative(gap_squares, squares).sqrt(), max: relative(worst.0, size), worst_row: worst.1 / width }
    }
}

/// One field that one launch wrote.
#[derive(Debug, Clone, Copy)]
pub struct Finding {
    pub kernel: &'static str,
    pub field: Field,
    /// The GPU's result against the CPU's.
    pub gap: Gap,
    /// The CPU's result from input disturbed in the last bit, against the same.
    pub rounding: Gap,
}

/// Runs on both backends. The CPU's results are the ones that the run goes on with.
pub struct Audit {
    cpu: Cpu,
    gpu: Gpu,
    launches: Vec<Description>,
    /// For each field, whether the GPU's copy differs from the CPU's.
    stale: Vec<bool>,
    /// For each launch, whether it has been checked since the host last wrote a state. Once is enough, and a step
    /// repeats most of them many times.
    checked: Vec<bool>,
    /// How a state is told from other fields.
    state_row: Option<Row>,
    findings: Sender<Finding>,
}

impl Audit {
    pub fn new(cpu: Cpu, gpu: Gpu, state_row: Option<Row>, findings: Sender<Finding>) -> Self {
        Self { cpu, gpu, launches: Vec::new(), stale: Vec::new(), checked: Vec::new(), state_row, findings }
    }

    fn audit(&mut self, launch: Launch) -> Result<()> {
        let Description { name: kernel, bindings, .. } = &self.launches[launch.0];
        let outputs: Vec<_> = bindings.iter().filter(|b| b.access != Access::Read).map(|b| b.field.whole()).collect();
        if std::mem::replace(&mut self.checked[launch.0], true) {
            outputs.iter().for_each(|(field, _)| self.stale[field.id] = true);
            return self.cpu.run(&[launch]);
        }
        let (mut inputs, widths) = (Vec::new(), self.cpu.widths);
        // A field that is bound twice is disturbed once.
        let fields: BTreeMap<_, _> = bindings.iter().map(|binding| (binding.field.id, binding.field)).collect();
        for field in fields.into_values() {
            let values = self.cpu.values_mut(field);
            if std::mem::take(&mut self.stale[field.id]) {
                self.gpu.write(field, values.clone())?;
            }
            inputs.push((field, values.clone()));
            disturb(values, widths, field.id as u64);
        }
        self.gpu.run(&[launch])?;
        self.cpu.run(&[launch])?;
        let disturbed = self.cpu.read(&outputs)?;
        inputs.into_iter().try_for_each(|(field, values)| self.cpu.write(field, values))?;
        self.cpu.run(&[launch])?;

        let results = self.cpu.read(&outputs)?.into_iter().zip(self.gpu.read(&outputs)?).zip(disturbed);
        for ((field, _), ((on_cpu, on_gpu), disturbed)) in outputs.into_iter().zip(results) {
            self.stale[field.id] = true;
            let reference: Vec<f64> = on_cpu.into_rows();
            let gap_to = |values: Values| Gap::between(&reference, &values.into_rows(), field.row.width());
            // Integers must match exactly, even where the disturbance happens to change one.
            let rounding = if field.element == Element::U32 { Gap::default() } else { gap_to(disturbed) };
            // Nobody listens once the comparison has its verdict.
            _ = self.findings.send(Finding { kernel, field, gap: gap_to(on_gpu), rounding });
        }
        Ok(())
    }
}

impl Backend for Audit {
    fn field_limit(&self) -> u64 {
        self.gpu.field_limit()
    }

    fn allocate(&mut self, field: Field) -> Result<()> {
        put(&mut self.stale, field.id, false);
        self.gpu.allocate(field).and_then(|()| self.cpu.allocate(field))
    }

    fn write(&mut self, field: Field, values: Values) -> Result<()> {
        if Some(field.row) == self.state_row {
            self.checked.fill(false);
        }
        self.stale[field.id] = true;
        self.cpu.write(field, values)
    }

    fn read(&mut self, requests: &[(Field, Range<usize>)]) -> Result<Vec<Values>> {
        self.cpu.read(requests)
    }

    fn fill(&mut self, pieces: &[Piece], take: &mut Take) -> Result<()> {
        pieces.iter().for_each(|(field, _)| self.stale[field.id] = true);
        self.cpu.fill(pieces, take)
    }

    fn lend(&mut self, pieces: &[Piece]) -> Result<Parcel> {
        self.cpu.lend(pieces)
    }

    fn prepare(&mut self, launch: Launch, kernel: &Arc<dyn AnyKernel>) -> Result<()> {
        put(&mut self.launches, launch.0, kernel.description());
        put(&mut self.checked, launch.0, false);
        self.gpu.prepare(launch, kernel).and_then(|()| self.cpu.prepare(launch, kernel))
    }

    fn run(&mut self, launches: &[Launch]) -> Result<()> {
        launches.iter().try_for_each(|&launch| self.audit(launch))
    }

    fn wait(&mut self) -> Result<()> {
        Ok(())
    }

    fn truncate(&mut self, fields: usize, launches: usize) {
        self.stale.truncate(fields);
        self.launches.truncate(launches);
        self.checked.truncate(launches);
        self.gpu.truncate(fields, launches);
        self.cpu.truncate(fields, launches);
    }

    fn seconds(&self, _: Launch) -> Option<f64> {
        None
    }
}
