//! A kernel on the miniature mesh of one item, and its trace.

use rayon::prelude::*;

use crate::backend::cpu::{Instructions, Store};
use crate::backend::{Field, Kernel, Values};
use crate::math::{Real, Trace, Traced};
use crate::ops::adjoint::program::ABSENT;
use crate::{Error, Result};

/// How the items of a class stand to the rows of some fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// No two items have the same row. They may read it, and write it.
    Own,
    /// Several items may read one row.
    Shared,
    /// Likewise, and no derivative is ever taken by it.
    Constant,
    /// Several items may add their results to one row.
    Summed,
}

/// One row of the miniature, and the row of the real field that it stands for in each item.
pub struct Port {
    place: usize,
    pub rows: Vec<u32>,
}

/// Fields whose rows are numbered alike.
pub struct Group {
    pub role: Role,
    pub fields: Vec<Field>,
    pub ports: Vec<Port>,
}

/// One number that an item reads or writes.
#[derive(Debug, Clone, Copy)]
pub struct Slot {
    pub group: usize,
    pub port: usize,
    pub field: Field,
    pub column: usize,
}

#[derive(Default)]
pub struct Excerpt {
    groups: Vec<Group>,
    indices: Vec<(Field, Vec<u32>)>,
    ones: Vec<Field>,
}

/// What each item of a class does.
pub struct Traces {
    pub groups: Vec<Group>,
    pub trace: Trace,
    /// By the number of the input.
    pub inputs: Vec<Slot>,
    pub outputs: Vec<(Slot, Traced)>,
}

impl Port {
    pub fn new(place: usize, rows: Vec<u32>) -> Self {
        Self { place, rows }
    }
}

impl Excerpt {
    /// Gives the miniature these rows of those fields that the case has.
    pub fn with(
        mut self,
        role: Role,
        fields: impl IntoIterator<Item = impl Into<Option<Field>>>,
        ports: impl IntoIterator<Item = Port>,
    ) -> Self {
        let fields: Vec<Field> = fields.into_iter().filter_map(Into::into).collect();
        if let Some(bound) = fields.iter().map(|field| field.rows).min() {
            let ports: Vec<_> = ports.into_iter().collect();
            // Shaders run without bounds checks.
            let is_inside = |port: &Port| port.rows.par_iter().all(|&row| row == ABSENT || (row as usize) < bound);
            assert!(ports.iter().all(is_inside), "`{}` has an index out of range", fields[0].name);
            self.groups.extend((!ports.is_empty()).then_some(Group { role, fields, ports }));
        }
        self
    }

    /// Gives the miniature its own version of a field of indices.
    pub fn indices(mut self, field: impl Into<Option<Field>>, indices: impl IntoIterator<Item = usize>) -> Self {
        self.indices.extend(field.into().map(|field| (field, indices.into_iter().map(|it| it as u32).collect())));
        self
    }

    /// Gives it a row of ones in fields whose part of the derivative is another class's.
    pub fn ones(mut self, fields: impl IntoIterator<Item = Option<Field>>) -> Self {
        self.ones.extend(fields.into_iter().flatten());
        self
    }

    /// `kernel` has the sizes of the miniature.
    pub fn trace(self, kernel: impl Kernel) -> Result<Traces> {
        self.trace_with(&|store| kernel.run::<Traced, Traced>(store))
    }

    fn trace_with(self, run: &(dyn Fn(&Store) + Sync)) -> Result<Traces> {
        // A trace belongs to one thread. Unoptimised, a kernel's inlined physics needs a large stack.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(64 << 20).build();
        let pool = pool.map_err(|error| Error::Device(format!("cannot start a thread: {error}")))?;
        let inputs = self.slots();
        let (trace, outputs) = pool.install(|| {
            Trace::record(|| {
                let store = self.store(&inputs);
                run(&store);
                let found = inputs.iter().map(|&slot| (slot, store.read::<Traced>(slot.field)[self.index_of(slot)]));
                let changed = found.enumerate().filter(|&(number, (_, value))| value != Traced::input(number));
                changed.map(|(_, output)| output).collect::<Vec<_>>()
            })
        });
        let is_writable = |(slot, _): &(Slot, _)| matches!(self.groups[slot.group].role, Role::Own | Role::Summed);
        assert!(outputs.iter().all(is_writable), "a kernel writes only its own rows");
        Ok(Traces { groups: self.groups, trace, inputs, outputs })
    }

    fn slots(&self) -> Vec<Slot> {
        let mut slots = Vec::new();
        for (group, Group { fields, ports, .. }) in self.groups.iter().enumerate() {
            for port in 0..ports.len() {
                for &field in fields {
                    slots.extend((0..field.row.width()).map(|column| Slot { group, port, field, column }));
                }
            }
        }
        slots
    }

    /// Where a number is in the miniature's field.
    fn index_of(&self, Slot { group, port, field, column }: Slot) -> usize {
        self.groups[group].ports[port].place * field.row.width() + column
    }

    fn store(&self, inputs: &[Slot]) -> Store {
        let mut fields: Vec<_> = self.ones.iter().map(|&field| (field, vec![Traced::ONE; field.row.width()])).collect();
        for (number, &slot) in inputs.iter().enumerate() {
            let known = fields.iter().position(|(field, _)| field.id == slot.field.id).unwrap_or(fields.len());
            fields.resize(fields.len().max(known + 1), (slot.field, Vec::new()));
            let (numbers, index) = (&mut fields[known].1, self.index_of(slot));
            numbers.resize(numbers.len().max(index + 1), Traced::ZERO);
            numbers[index] = Traced::input(number);
        }
        let mut store = Store::new(Instructions::default());
        fields.into_iter().for_each(|(field, numbers)| store.put(field, Values::I64(bytemuck::cast_vec(numbers))));
        self.indices.iter().for_each(|(field, indices)| store.put(*field, Values::U32(indices.clone())));
        store
    }
}
