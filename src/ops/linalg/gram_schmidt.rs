//! The two passes of classical Gram-Schmidt. Each takes several vectors of the basis in one launch.

use rayon::prelude::*;

use super::squared_norm::{GROUPS_IN_TASK, product};
use crate::backend::cpu::{Float, Store};
use crate::backend::{Access, Description, Field, Kernel, WORKGROUP};

/// The most vectors of the basis in one launch.
pub const AT_ONCE: usize = 8;
const NAMES: [&str; AT_ONCE] = ["basis0", "basis1", "basis2", "basis3", "basis4", "basis5", "basis6", "basis7"];

impl Description {
    /// Defines `load_basis(k, cell)` and `parameters.count`. The vectors fill the unused bindings in turn, so that one
    /// shader serves every count.
    fn basis(self, basis: &[Field]) -> Self {
        let bound = NAMES.into_iter().enumerate().fold(self, |it, (k, name)| it.reads(name, basis[k % basis.len()]));
        let cases: String = (1..AT_ONCE).map(|k| format!("case {k}u: {{ return load_basis{k}(cell); }} ")).collect();
        bound.touches(&NAMES[basis.len()..], 0).count("count", basis.len()).loop_bound("AT_ONCE", AT_ONCE).defines(
            format!(
                "fn load_basis(k: u32, cell: u32) -> basis0_row \
                 {{ switch k {{ {cases}default: {{ return load_basis0(cell); }} }} }}"
            ),
        )
    }
}

/// Each workgroup's parts of the dot products of a vector with some of a basis.
#[derive(Debug, Clone, PartialEq)]
pub struct BasisProducts {
    pub vector: Field,
    pub basis: Vec<Field>,
    /// A row of [`AT_ONCE`] numbers for each workgroup.
    pub products: Field,
}

impl Kernel for BasisProducts {
    fn describe(&self) -> Description {
        Description::by_workgroups("basis_products", self.vector, wgsl!("ops/linalg/gram_schmidt/products"))
            .reads("vector", self.vector)
            .writes("products", self.products)
            .basis(&self.basis)
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        let (group, instructions) = (WORKGROUP * self.vector.row.width(), store.instructions);
        let held: Vec<_> = self.basis.iter().map(|&field| store.read::<f32>(field)).collect();
        let basis: Vec<&[f32]> = held.iter().map(|it| &**it).collect();
        let (vector, products) = (&*store.read::<f32>(self.vector), &mut *store.write::<R>(self.products));
        let groups = products.par_chunks_mut(AT_ONCE).zip(vector.par_chunks(group)).enumerate();
        groups.with_min_len(GROUPS_IN_TASK).for_each(|(index, (products, vector))| {
            instructions.enter(
                #[inline(always)]
                || {
                    products.fill(R::ZERO);
                    for (found, basis) in products.iter_mut().zip(&basis) {
                        *found = product(vector, &basis[index * group..][..vector.len()]);
                    }
                },
            );
        });
    }
}

/// Takes a vector's parts along some of a basis out of it.
#[derive(Debug, Clone, PartialEq)]
pub struct SubtractParts {
    pub vector: Field,
    pub basis: Vec<Field>,
    /// The field of the parts, and the row of it that is for this `basis`.
    pub parts: (Field, usize),
    /// Where the parts are noted: a field of scalars, and the first row.
    pub numbers: (Field, usize),
    /// Whether this launch notes them, as that of only one block must.
    pub notes: bool,
    /// Whether they add to what is there, as those of a second pass do.
    pub adds: bool,
}

impl Kernel for SubtractParts {
    fn describe(&self) -> Description {
        let source = wgsl!("ops/linalg/gram_schmidt/subtract");
        Description { whole_numbers: true, ..Description::new("subtract_parts", self.vector.rows, source) }
            .constant("SIZE", format!("{}u", self.vector.row.width()))
            .binds("vector", self.vector, Access::Update)
            .reads("parts", self.parts.0)
            .count("row", self.parts.1)
            .binds("numbers", self.numbers.0, Access::Update)
            .count("first_number", self.numbers.1)
            .count("notes", if self.notes { self.basis.len() } else { 0 })
            .count("adds", self.adds.into())
            .basis(&self.basis)
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        let (group, instructions) = (WORKGROUP * self.vector.row.width(), store.instructions);
        let parts = &store.read::<R>(self.parts.0)[self.parts.1 * AT_ONCE..][..self.basis.len()];
        if self.notes {
            for (number, &part) in store.write::<R>(self.numbers.0)[self.numbers.1..].iter_mut().zip(parts) {
                *number = if self.adds { *number + part } else { part };
            }
        }
        let held: Vec<_> = self.basis.iter().map(|&field| store.read::<f32>(field)).collect();
        let terms: Vec<(f32, &[f32])> = parts.iter().zip(&held).map(|(part, it)| (part.cast(), &**it)).collect();
        let vector = &mut *store.write::<f32>(self.vector);
        vector.par_chunks_mut(group).enumerate().with_min_len(GROUPS_IN_TASK).for_each(|(index, vector)| {
            instructions.enter(
                #[inline(always)]
                || {
                    for &(part, basis) in &terms {
                        vector.iter_mut().zip(&basis[index * group..]).for_each(|(own, along)| *own -= part * along);
                    }
                },
            );
        });
    }
}
