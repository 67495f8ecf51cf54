//! The solver's only door to a backend. It hands out fields and launches, and accounts for all that passes.

use std::ops::Range;

use bytemuck::Pod;
use rayon::prelude::*;

use super::kernels::Kernel;
use super::profile::{Direction, KernelProfile, Profile, Transfer};
use super::{Backend, Element, Field, Row, Values, Widths};
use crate::{Error, Result};

/// A kernel with its arguments, ready to run any number of times.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Launch(pub usize);

struct Prepared {
    name: &'static str,
    bytes: u64,
    runs: u64,
}

pub struct Device {
    backend: Box<dyn Backend>,
    pub widths: Widths,
    fields: Vec<Field>,
    launches: Vec<Prepared>,
    transfers: Vec<Transfer>,
    /// The sync point that is open, if any. Queueing a launch closes it.
    point: Option<String>,
}

impl Device {
    /// Starts with the sync point `setup` open.
    pub fn new(backend: Box<dyn Backend>, widths: Widths) -> Self {
        let point = Some("setup".to_owned());
        Self { backend, widths, fields: Vec::new(), launches: Vec::new(), transfers: Vec::new(), point }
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
        self.backend.truncate(fields, launches);
        self.sync("setup");
        // A GPU gives memory back only when it is next waited for.
        self.wait()
    }

    pub fn zeros(&mut self, name: &'static str, rows: usize, row: Row, element: Element) -> Result<Field> {
        let field = Field { id: self.fields.len(), name, rows, row, element };
        if field.bytes() > self.field_limit() {
            let (bytes, limit) = (field.bytes(), self.field_limit());
            return Err(Error::Device(format!("`{name}` needs {bytes} bytes, and a binding may hold only {limit}")));
        }
        self.backend.allocate(field)?;
        self.fields.push(field);
        Ok(field)
    }

    /// A field that holds these rows of f64.
    pub fn reals<T: Pod>(&mut self, name: &'static str, row: Row, element: Element, rows: Vec<T>) -> Result<Field> {
        let field = self.zeros(name, rows.len(), row, element)?;
        self.write(field, Values::reals(element, rows))?;
        Ok(field)
    }

    /// A field of indices, each column below its bound. Shaders run without bounds checks, and rely on this one.
    pub fn indices<const WIDTH: usize>(
        &mut self,
        name: &'static str,
        rows: Vec<[u32; WIDTH]>,
        bounds: [usize; WIDTH],
    ) -> Result<Field> {
        let inside = |row: &[u32; WIDTH]| row.iter().zip(bounds).all(|(&index, bound)| (index as usize) < bound);
        assert!(rows.par_iter().all(inside), "`{name}` has an index out of range");
        let field = self.zeros(name, rows.len(), [Row::Scalar, Row::Pair][WIDTH - 1], Element::U32)?;
        self.write(field, Values::U32(rows.into_flattened()))?;
        Ok(field)
    }

    /// Readies a kernel. One with no work to do gives no launch.
    pub fn prepare(&mut self, kernel: impl Into<Kernel>) -> Result<Option<Launch>> {
        let kernel = kernel.into();
        let description = kernel.describe();
        if description.threads == 0 {
            return Ok(None);
        }
        self.backend.prepare(&kernel)?;
        self.launches.push(Prepared { name: description.name, bytes: description.bytes(), runs: 0 });
        Ok(Some(Launch(self.launches.len() - 1)))
    }

    pub fn run(&mut self, launches: &[Launch]) -> Result<()> {
        self.point = None;
        launches.iter().for_each(|launch| self.launches[launch.0].runs += 1);
        self.backend.run(launches)
    }

    pub fn wait(&mut self) -> Result<()> {
        self.backend.wait()
    }

    /// Opens a sync point. Data may cross until the next launch.
    pub fn sync(&mut self, point: &str) {
        self.point = Some(point.to_owned());
    }

    pub fn write(&mut self, field: Field, values: Values) -> Result<()> {
        assert_eq!(values.bytes().len() as u64, field.rows as u64 * field.row_bytes(), "the size of `{}`", field.name);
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

    fn note(&mut self, field: &'static str, direction: Direction, bytes: u64) {
        let point = self.point.as_deref().expect("data crosses only at a sync point");
        match self.transfers.iter_mut().find(|t| t.point == point && t.field == field && t.direction == direction) {
            Some(transfer) => (transfer.count, transfer.bytes) = (transfer.count + 1, transfer.bytes + bytes),
            None => self.transfers.push(Transfer { point: point.to_owned(), field, direction, count: 1, bytes }),
        }
    }

    pub fn profile(&self) -> Profile {
        let mut kernels: Vec<KernelProfile> = Vec::new();
        for (index, &Prepared { name, bytes, runs }) in self.launches.iter().enumerate().filter(|(_, l)| l.runs > 0) {
            let seconds = self.backend.seconds(Launch(index));
            match kernels.iter_mut().find(|kernel| kernel.name == name) {
                Some(kernel) => {
                    kernel.launches += runs;
                    kernel.bytes += runs * bytes;
                    kernel.seconds = kernel.seconds.zip(seconds).map(|(sum, more)| sum + more);
                }
                None => kernels.push(KernelProfile { name, launches: runs, bytes: runs * bytes, seconds }),
            }
        }
        Profile { kernels, transfers: self.transfers.clone() }
    }
}
