//! What all wirings use: the host's copies of the kernels' tables, and the means to sort items into classes.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use crate::Result;
use crate::autodiff::excerpt::{Port, Traces};
use crate::backend::{Device, Field};
use crate::ops::adjoint::program::ABSENT;

pub trait Wired {
    fn classes(&self, device: &mut Device, tables: &mut Tables) -> Result<Vec<Traces>>;
}

/// Each field of indices that has been read, by its id.
#[derive(Default)]
pub struct Tables(HashMap<usize, Arc<Vec<u32>>>);

impl Tables {
    pub fn get(&mut self, device: &mut Device, field: Field) -> Result<Arc<Vec<u32>>> {
        if let Entry::Vacant(place) = self.0.entry(field.id) {
            let values = device.read(&[field.whole()])?.remove(0);
            place.insert(Arc::new(bytemuck::pod_collect_to_vec(values.bytes())));
        }
        Ok(self.0[&field.id].clone())
    }
}

/// The items of one class.
pub struct Items(Vec<u32>);

impl Items {
    pub fn all(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// The classes of so many items, each with its key. An item with none is left out.
    pub fn by_key<K: Ord + Send>(count: usize, key: impl Fn(usize) -> Option<K> + Sync + Send) -> Vec<(K, Self)> {
        let mut classes = BTreeMap::<K, Vec<u32>>::new();
        for (item, key) in (0..).zip((0..count).into_par_iter().map(key).collect::<Vec<_>>()) {
            key.into_iter().for_each(|key| classes.entry(key).or_default().push(item));
        }
        classes.into_iter().map(|(key, items)| (key, Self(items))).collect()
    }

    pub fn max(&self, length: impl Fn(usize) -> usize + Sync) -> usize {
        self.0.par_iter().map(|&item| length(item as usize)).max().unwrap_or(0)
    }

    /// The port at this place of the miniature. An item that has no row there reads zeros.
    pub fn optional(&self, place: usize, row: impl Fn(usize) -> Option<usize> + Sync) -> Port {
        Port::new(place, self.0.par_iter().map(|&item| row(item as usize).map_or(ABSENT, |row| row as u32)).collect())
    }

    pub fn port(&self, place: usize, row: impl Fn(usize) -> usize + Sync) -> Port {
        self.optional(place, |item| Some(row(item)))
    }

    /// The miniature's first row, where each item has the row of its own number.
    pub fn itself(&self) -> [Port; 1] {
        [Port::new(0, self.0.clone())]
    }

    /// The one row of a field that all items read.
    pub fn first_row(&self) -> [Port; 1] {
        [Port::new(0, vec![0; self.0.len()])]
    }
}

/// Lists of about one length share a class, and are padded to its longest, so that there are few shaders to compile.
pub fn length_class(length: usize) -> usize {
    length.div_ceil(6).next_power_of_two()
}
