//! The two types that a caller's numbers may have.

use bytemuck::{Pod, cast_vec};

use crate::backend::{Element, Values};

/// `f32` or `f64`: the type of a [`Context`](super::Context)'s arrays, and of all arithmetic on them.
pub trait Number: sealed::Sealed {}

impl Number for f32 {}
impl Number for f64 {}

mod sealed {
    use super::{Element, Pod};

    pub trait Sealed: Pod + Send + Sync {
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

pub(super) fn values_of<R: Number>(numbers: Vec<R>) -> Values {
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
