//! The vector operations of a Krylov method. Their scalars stay on the device.

use super::reduction::Reduction;
use crate::Result;
use crate::backend::{Device, Field, Launch, WORKGROUP};
use crate::math::Row;
use crate::ops::linalg::axpy_dot::{Axpy, AxpyDot};

/// A row of a field of scalars.
pub type Scalar = (Field, usize);

pub struct Dots {
    /// Each workgroup's part of a dot product, and the sum over them.
    partial: Vec<Field>,
    sum: Reduction,
}

/// The launches of one operation on `result`.
pub fn axpy(
    device: &mut Device,
    result: &[Field],
    axpy: Axpy,
    factor: Scalar,
    vector: &[Field],
) -> Result<Vec<Launch>> {
    device.prepare_each(result.len(), |b| AxpyDot {
        result: result[b],
        axpy,
        vector: Some(vector[b]),
        numbers: factor.0,
        number: factor.1,
        against: None,
        products: None,
    })
}

pub fn zeros_like(device: &mut Device, name: &'static str, like: &[Field]) -> Result<Vec<Field>> {
    like.iter().map(|&field| device.zeros_like(name, field)).collect()
}

impl Dots {
    /// For vectors like this one.
    pub fn new(device: &mut Device, like: &[Field]) -> Result<Self> {
        let partial = like
            .iter()
            .map(|it| device.zeros("partial_dots", it.rows.div_ceil(WORKGROUP), Row::Scalar, device.widths.real));
        let partial = partial.collect::<Result<Vec<_>>>()?;
        Ok(Self { sum: Reduction::new(device, &partial, 1)?, partial })
    }

    /// Modified Gram-Schmidt: the launches that make `vector` orthogonal to an orthonormal `basis`. Its part along each
    /// goes to the rows from `first` on, and then the squared norm of what is left.
    pub fn orthogonalise(
        &self,
        device: &mut Device,
        vector: &[Field],
        basis: &[&[Field]],
        first: Scalar,
    ) -> Result<Vec<Launch>> {
        let ((numbers, first), mut launches) = (first, Vec::new());
        // Each pass takes out one vector's part, and forms the product with the next.
        for i in 0..=basis.len() {
            let last = i.checked_sub(1);
            launches.extend(device.prepare_each(vector.len(), |b| AxpyDot {
                result: vector[b],
                axpy: last.map_or(Axpy::Keep, |_| Axpy::Subtract),
                vector: last.map(|last| basis[last][b]),
                numbers,
                number: first + last.unwrap_or(0),
                against: basis.get(i).map(|next| next[b]),
                products: Some(self.partial[b]),
            })?);
            launches.extend(self.sum.onto(device, numbers, first + i)?);
        }
        Ok(launches)
    }

    pub fn squared_norm(&self, device: &mut Device, vector: &[Field], result: Scalar) -> Result<Vec<Launch>> {
        self.orthogonalise(device, vector, &[], result)
    }
}
