//! The vector operations of a Krylov method. Their scalars stay on the device.

use super::reduction::Reduction;
use super::stopping::MAX_ITERATIONS;
use crate::Result;
use crate::backend::{Communication, Device, Field, Launch, WORKGROUP};
use crate::math::Row;
use crate::ops::linalg::axpy::{Axpy, UpdateVector};
use crate::ops::linalg::gram_schmidt::{AT_ONCE, BasisProducts, SubtractParts};
use crate::ops::linalg::squared_norm::SquaredNorm;

/// A row of a field of scalars.
pub type Scalar = (Field, usize);

/// The passes of classical Gram-Schmidt. Each has one sum over all ranks, however long the basis is.
#[derive(Debug, Clone, Copy)]
pub enum GramSchmidt {
    /// In f32, that serves a solve of up to three orders.
    Once = 1,
    /// That keeps the basis orthogonal to rounding: Giraud, Langou and Rozložník, Comput. Math. Appl. 50 (2005).
    Twice = 2,
}

pub struct Dots {
    passes: GramSchmidt,
    /// Each workgroup's part of a squared norm, and the sum over them.
    squares: Vec<Field>,
    sum_of_squares: Reduction,
    /// Likewise for the products with [`AT_ONCE`] vectors.
    products: Vec<Field>,
    sum_of_products: Reduction,
    /// The products with a whole basis: over this rank, and over all.
    parts: [Field; 2],
}

/// The launches of one operation on `result`.
pub fn axpy(
    device: &mut Device,
    result: &[Field],
    axpy: Axpy,
    factor: Scalar,
    vector: &[Field],
) -> Result<Vec<Launch>> {
    device.prepare_each(result.len(), |b| UpdateVector {
        result: result[b],
        axpy,
        vector: vector[b],
        numbers: factor.0,
        number: factor.1,
    })
}

pub fn zeros_like(device: &mut Device, name: &'static str, like: &[Field]) -> Result<Vec<Field>> {
    like.iter().map(|&field| device.zeros_like(name, field)).collect()
}

impl Dots {
    /// For vectors like this one.
    pub fn new(device: &mut Device, like: &[Field], passes: GramSchmidt) -> Result<Self> {
        let (real, several) = (device.widths.real, Row::Numbers(AT_ONCE));
        let mut partial = |row| -> Result<Vec<_>> {
            like.iter().map(|it| device.zeros("partial_dots", it.rows.div_ceil(WORKGROUP), row, real)).collect()
        };
        let (squares, products) = (partial(Row::Scalar)?, partial(several)?);
        let own = device.zeros("parts", MAX_ITERATIONS.div_ceil(AT_ONCE), several, real)?;
        Ok(Self {
            passes,
            sum_of_squares: Reduction::new(device, &squares, 1)?,
            sum_of_products: Reduction::new(device, &products, AT_ONCE)?,
            parts: [own, if device.ranks.has_peers() { device.zeros_like("parts", own)? } else { own }],
            squares,
            products,
        })
    }

    /// The launches that make `vector` orthogonal to an orthonormal `basis`. Its part along each goes to the rows from
    /// `first` on, and then the squared norm of what is left.
    pub fn orthogonalise(
        &self,
        device: &mut Device,
        vector: &[Field],
        basis: &[&[Field]],
        (numbers, first): Scalar,
    ) -> Result<Vec<Launch>> {
        let ([own, total], rows) = (self.parts, 0..basis.len().div_ceil(AT_ONCE));
        let basis_in =
            |row: usize, block: usize| basis[row * AT_ONCE..].iter().take(AT_ONCE).map(|it| it[block]).collect();
        let (mut project, mut launches) = (Vec::new(), Vec::new());
        for row in rows.clone() {
            let products =
                |b: usize| BasisProducts { vector: vector[b], basis: basis_in(row, b), products: self.products[b] };
            project.extend(device.prepare_each(vector.len(), products)?);
            project.extend(self.sum_of_products.on_rank(device, own, row)?);
        }
        project.extend(device.communication(Communication::Total { own, total, summed: own.rows * AT_ONCE }));
        for pass in 0..self.passes as usize {
            launches.extend(&project);
            for row in rows.clone() {
                launches.extend(device.prepare_each(vector.len(), |b| SubtractParts {
                    vector: vector[b],
                    basis: basis_in(row, b),
                    parts: (total, row),
                    numbers: (numbers, first + row * AT_ONCE),
                    notes: b == 0,
                    adds: pass > 0,
                })?);
            }
        }
        Ok([launches, self.squared_norm(device, vector, (numbers, first + basis.len()))?].concat())
    }

    pub fn squared_norm(
        &self,
        device: &mut Device,
        vector: &[Field],
        (numbers, number): Scalar,
    ) -> Result<Vec<Launch>> {
        let square = |b: usize| SquaredNorm { vector: vector[b], squares: self.squares[b] };
        Ok([device.prepare_each(vector.len(), square)?, self.sum_of_squares.onto(device, numbers, number)?].concat())
    }
}
