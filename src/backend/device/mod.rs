//! The solver's only interface to a backend. It hands out fields and launches, allows transfers only at sync points,
//! and counts both for the profile.

mod account;
mod reuse;

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use rayon::prelude::*;

use super::profile::{Direction, Transfer};
use super::{Access, AnyKernel, Backend, Communication, Element, Field, Kernel, Storage, Values, Widths, put};
use crate::math::Row;
use crate::{Error, Ranks, Result};

/// A kernel with its arguments, or a communication, ready to run any number of times.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Launch(pub usize);

enum Work {
    /// The backend numbers its launches without the communications.
    Kernel {
        name: &'static str,
        launch: Launch,
        fields: Vec<usize>,
        kernel: Arc<dyn AnyKernel>,
    },
    Communication {
        communication: Communication,
        seconds: [f64; 2],
    },
}

struct Prepared {
    work: Work,
    bytes: u64,
    runs: u64,
}

pub struct Device {
    backend: Box<dyn Backend>,
    pub widths: Widths,
    /// The ranks that it communicates with.
    pub ranks: Ranks,
    fields: Vec<Field>,
    /// For each field, whether it holds [indices](Self::indices), which nothing may change.
    is_sealed: Vec<bool>,
    launches: Vec<Prepared>,
    kernels: usize,
    /// The numbers of fields and of launches that were released, for the next ones to take.
    spare_fields: Vec<usize>,
    spare_launches: Vec<[Launch; 2]>,
    /// The kernels that `launch` has prepared, which are found again by their arguments.
    known: Vec<(Arc<dyn AnyKernel>, Launch)>,
    /// The launches that `launch` has queued and not yet run.
    held: Vec<Launch>,
    /// How many launches are queued before they are submitted.
    pub batch: usize,
    /// The fields made within `owning`.
    made: Option<Vec<Field>>,
    transfers: Vec<Transfer>,
    /// The sync point that is open, if any. Queueing a launch closes it.
    point: Option<String>,
}

impl Device {
    /// Starts with the sync point `setup` open.
    pub fn new(backend: Box<dyn Backend>, widths: Widths) -> Self {
        let point = Some("setup".to_owned());
        let (ranks, fields, launches, kernels, spare_fields, spare_launches, known, held, made, transfers) =
            Default::default();
        Self {
            backend,
            widths,
            ranks,
            fields,
            is_sealed: Vec::new(),
            launches,
            kernels,
            spare_fields,
            spare_launches,
            known,
            held,
            batch: 1,
            made,
            transfers,
            point,
        }
    }

    pub fn field_limit(&self) -> u64 {
        self.backend.field_limit()
    }

    pub fn free_memory(&self) -> u64 {
        self.backend.free_memory()
    }

    pub fn allocated_bytes(&self) -> u64 {
        self.fields.iter().map(|field| field.bytes()).sum()
    }

    /// How many fields and launches there are.
    pub fn mark(&self) -> [usize; 2] {
        [self.fields.len(), self.launches.len()]
    }

    /// Frees all that was made after a mark, and opens the sync point `setup` again.
    pub fn rewind(&mut self, [fields, launches]: [usize; 2]) -> Result<()> {
        self.wait()?;
        self.fields.truncate(fields);
        self.launches.truncate(launches);
        self.spare_fields.retain(|&field| field < fields);
        self.spare_launches.retain(|[launch, _]| launch.0 < launches);
        self.kernels = self.launches.iter().filter(|it| matches!(it.work, Work::Kernel { .. })).count();
        self.backend.truncate(fields, self.kernels);
        self.sync("setup");
        // A GPU gives memory back only when it is next waited for.
        self.wait()
    }

    pub fn zeros(&mut self, name: &'static str, rows: usize, row: Row, element: Element) -> Result<Field> {
        self.allocate(name, rows, (row, element), Storage::Tiles)
    }

    /// A field of zeros for square blocks of f32, in [quads](Storage::Quads).
    pub fn blocks(&mut self, name: &'static str, rows: usize, size: usize) -> Result<Field> {
        self.allocate(name, rows, (Row::Numbers(size * size), Element::F32), Storage::Quads)
    }

    fn allocate(
        &mut self,
        name: &'static str,
        rows: usize,
        (row, element): (Row, Element),
        storage: Storage,
    ) -> Result<Field> {
        let id = self.spare_fields.last().copied().unwrap_or(self.fields.len());
        let field = Field { id, template_id: id, name, rows, row, element, storage };
        if field.bytes() > self.field_limit() {
            let (bytes, limit) = (field.bytes(), self.field_limit());
            return Err(Error::Device(format!("`{name}` needs {bytes} bytes, and a binding may hold only {limit}")));
        }
        self.backend.allocate(field)?;
        self.spare_fields.pop();
        put(&mut self.fields, field.id, field);
        put(&mut self.is_sealed, field.id, false);
        self.made.iter_mut().for_each(|made| made.push(field));
        Ok(field)
    }

    /// A field of zeros whose rows stand for the same things as those of another.
    pub fn zeros_like(&mut self, name: &'static str, like: Field) -> Result<Field> {
        Ok(Field { template_id: like.template_id, ..self.zeros(name, like.rows, like.row, like.element)? })
    }

    /// A field that holds these rows of f64.
    pub fn reals<T: Pod>(&mut self, name: &'static str, row: Row, element: Element, rows: Vec<T>) -> Result<Field> {
        let field = self.zeros(name, rows.len(), row, element)?;
        self.write(field, Values::reals(element, rows))?;
        Ok(field)
    }

    /// A field of indices, each column below its bound. Shaders run without bounds checks and rely on this check, so
    /// the field is then sealed: no kernel may write to it, and the host only by [`reindex`](Self::reindex).
    pub fn indices<const WIDTH: usize>(
        &mut self,
        name: &'static str,
        rows: Vec<[u32; WIDTH]>,
        bounds: [usize; WIDTH],
    ) -> Result<Field> {
        let field = self.zeros(name, rows.len(), [Row::Scalar, Row::Pair][WIDTH - 1], Element::U32)?;
        self.reindex(field, rows, bounds).map(|()| field)
    }

    /// Gives such a field other indices, within the same bounds.
    pub fn reindex<const WIDTH: usize>(
        &mut self,
        field: Field,
        rows: Vec<[u32; WIDTH]>,
        bounds: [usize; WIDTH],
    ) -> Result<()> {
        let inside = |row: &[u32; WIDTH]| row.iter().zip(bounds).all(|(&index, bound)| (index as usize) < bound);
        assert!(rows.par_iter().all(inside), "`{}` has an index out of range", field.name);
        self.is_sealed[field.id] = false;
        let outcome = self.write(field, Values::U32(rows.into_flattened()));
        self.is_sealed[field.id] = true;
        outcome
    }

    /// Readies a kernel. One with no work to do gives no launch.
    pub fn prepare(&mut self, kernel: impl Kernel) -> Result<Option<Launch>> {
        self.prepare_any(&(Arc::new(kernel) as Arc<dyn AnyKernel>))
    }

    /// Readies a kernel for each of so many blocks.
    pub fn prepare_each<K: Kernel>(&mut self, blocks: usize, kernel: impl Fn(usize) -> K) -> Result<Vec<Launch>> {
        (0..blocks).filter_map(|block| self.prepare(kernel(block)).transpose()).collect()
    }

    fn ensure_writable(&self, field: Field) -> Result<()> {
        match self.is_sealed[field.id] {
            true => Err(Error::Device(format!("`{}` holds checked indices, and cannot be written", field.name))),
            false => Ok(()),
        }
    }

    fn prepare_any(&mut self, kernel: &Arc<dyn AnyKernel>) -> Result<Option<Launch>> {
        let description = kernel.description();
        let mut written = description.bindings.iter().filter(|binding| binding.access != Access::Read);
        written.try_for_each(|binding| self.ensure_writable(binding.field))?;
        if description.threads == 0 {
            return Ok(None);
        }
        let spare = self.spare_launches.last().copied();
        let [own, launch] = spare.unwrap_or([Launch(self.launches.len()), Launch(self.kernels)]);
        self.backend.prepare(launch, kernel)?;
        self.kernels += usize::from(self.spare_launches.pop().is_none());
        let fields = description.bindings.iter().map(|binding| binding.field.id).collect();
        let work = Work::Kernel { name: description.name, launch, fields, kernel: kernel.clone() };
        put(&mut self.launches, own.0, Prepared { work, bytes: description.bytes(), runs: 0 });
        Ok(Some(own))
    }

    /// Readies a communication, which every rank must run in the same order. On a single rank it gives no launch.
    pub fn communication(&mut self, communication: Communication) -> Option<Launch> {
        assert!(communication.fields()[1].iter().all(|field| !self.is_sealed[field.id]), "indices are never received");
        let bytes = communication.fields().concat().iter().map(|field| field.rows as u64 * field.row_bytes()).sum();
        (self.ranks.has_peers() && bytes > 0).then(|| {
            self.launches.push(Prepared {
                work: Work::Communication { communication, seconds: [0.0; 2] },
                bytes,
                runs: 0,
            });
            Launch(self.launches.len() - 1)
        })
    }

    /// What a launch runs: a kernel, or else a communication.
    pub fn work_of(&self, launch: Launch) -> std::result::Result<&Arc<dyn AnyKernel>, &Communication> {
        match &self.launches[launch.0].work {
            Work::Kernel { kernel, .. } => Ok(kernel),
            Work::Communication { communication, .. } => Err(communication),
        }
    }

    pub fn run(&mut self, launches: &[Launch]) -> Result<()> {
        self.submit()?;
        self.point = None;
        // A send whose fields are on their way to the host. The kernels after it are queued first, to run meanwhile.
        let (mut queued, mut put_off) = (Vec::with_capacity(launches.len()), None);
        for &launch in launches {
            self.launches[launch.0].runs += 1;
            if let Work::Kernel { launch, .. } = self.launches[launch.0].work {
                queued.push(launch);
                continue;
            }
            self.backend.run(&std::mem::take(&mut queued))?;
            put_off.take().map_or(Ok(()), |send| self.communicate(send))?;
            match &self.launches[launch.0].work {
                Work::Communication { communication, .. } if communication.prefetch(&mut *self.backend)? => {
                    put_off = Some(launch);
                }
                _ => self.communicate(launch)?,
            }
        }
        self.backend.run(&queued)?;
        put_off.map_or(Ok(()), |send| self.communicate(send))
    }

    fn communicate(&mut self, launch: Launch) -> Result<()> {
        if let Work::Communication { communication, seconds } = &mut self.launches[launch.0].work {
            let spent = communication.run(&mut *self.backend, &self.ranks)?;
            *seconds = [0, 1].map(|i| seconds[i] + spent[i]);
        }
        Ok(())
    }

    pub fn wait(&mut self) -> Result<()> {
        self.submit().and_then(|()| self.backend.wait())
    }

    /// Opens a sync point. Data may cross until the next launch.
    pub fn sync(&mut self, point: &str) {
        // If the device has failed, the next call reports it.
        _ = self.submit();
        self.point = Some(point.to_owned());
    }

    pub fn write(&mut self, field: Field, values: Values) -> Result<()> {
        assert_eq!(values.bytes().len() as u64, field.rows as u64 * field.row_bytes(), "the size of `{}`", field.name);
        self.ensure_writable(field)?;
        self.note(field.name, Direction::ToDevice, values.bytes().len() as u64);
        self.backend.write(field, values)
    }

    pub fn read(&mut self, requests: &[(Field, Range<usize>)]) -> Result<Vec<Values>> {
        for (field, rows) in requests {
            self.note(field.name, Direction::ToHost, rows.len() as u64 * field.row_bytes());
        }
        self.backend.read(requests)
    }

    /// Some rows of one field, as f64.
    pub fn read_rows<T: Pod>(&mut self, field: Field, rows: Range<usize>) -> Result<Vec<T>> {
        Ok(self.read(&[(field, rows)])?.remove(0).into_rows())
    }

    /// The exact directional derivative of `output` after some launches, where `seeds` give the direction in their
    /// input fields. It needs the CPU in f64, and changes nothing.
    #[cfg(test)]
    pub fn differentiate(&self, launches: &[Launch], seeds: &[(Field, Vec<f64>)], output: Field) -> Vec<f64> {
        let on_backend = |launch: &Launch| match self.launches[launch.0].work {
            Work::Kernel { launch, .. } => launch,
            Work::Communication { .. } => unreachable!("one rank has none"),
        };
        let launches: Vec<_> = launches.iter().map(on_backend).collect();
        self.backend.as_cpu().expect("it is on the CPU").differentiate(&self.fields, &launches, seeds, output)
    }
}
