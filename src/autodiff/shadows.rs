//! Which columns of which fields have a derivative, and the fields that hold it.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use crate::Result;
use crate::backend::{Device, Field};

#[derive(Default)]
pub struct Shadows {
    /// Each is a field's id and a column.
    active: HashSet<(usize, usize)>,
    fields: HashMap<usize, Field>,
}

impl Shadows {
    pub fn is_active(&self, field: Field, column: usize) -> bool {
        self.active.contains(&(field.id, column))
    }

    pub fn activate(&mut self, device: &mut Device, field: Field, column: usize) -> Result<()> {
        self.active.insert((field.id, column));
        if let Entry::Vacant(place) = self.fields.entry(field.id) {
            let shadow = device.zeros_like("shadow", Field { element: device.widths.real, ..field })?;
            place.insert(Field { storage: field.storage, ..shadow });
        }
        Ok(())
    }

    pub fn activate_all(&mut self, device: &mut Device, fields: &[Field]) -> Result<()> {
        let mut columns = fields.iter().flat_map(|&field| (0..field.row.width()).map(move |column| (field, column)));
        columns.try_for_each(|(field, column)| self.activate(device, field, column))
    }

    /// Of a field that has an active column.
    pub fn of(&self, field: Field) -> Field {
        self.fields[&field.id]
    }
}
