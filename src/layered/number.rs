//! The two types that velocities and viscosities may have.

use bytemuck::{Pod, cast_vec};
use ndarray::ArrayView2;

use crate::backend::{Element, Values};

/// `f32` or `f64`: the type of the velocities, of the viscosities and of all arithmetic between them.
pub trait Number: sealed::Sealed {}

impl Number for f32 {}
impl Number for f64 {}

mod sealed {
    use super::{Element, Pod};

    pub trait Sealed: Pod {
        const ELEMENT: Element;
        const NAME: &str;
        const LARGEST: f64;
    }

    impl Sealed for f32 {
        const ELEMENT: Element = Element::F32;
        const NAME: &str = "f32";
        const LARGEST: f64 = f32::MAX as f64;
    }

    impl Sealed for f64 {
        const ELEMENT: Element = Element::F64;
        const NAME: &str = "f64";
        const LARGEST: f64 = f64::MAX;
    }
}

/// Row after row, whatever the array's strides.
pub(super) fn values_of<R: Number>(array: ArrayView2<R>) -> Values {
    let numbers = array.as_slice().map_or_else(|| array.iter().copied().collect(), <[R]>::to_vec);
    match R::ELEMENT {
        Element::F32 => Values::F32(cast_vec(numbers)),
        _ => Values::F64(cast_vec(numbers)),
    }
}

/// `values` are those of a field of `R`.
pub(super) fn numbers_of<R: Number>(values: Values) -> Vec<R> {
    match values {
        Values::F32(numbers) => cast_vec(numbers),
        wide => cast_vec(wide.into_rows::<f64>()),
    }
}
