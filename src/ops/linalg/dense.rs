//! Small dense blocks: products, and the inverse by Gauss-Jordan elimination.

use std::array::from_fn;

use crate::backend::cpu::Float;
use crate::backend::{Access, Description, Element, Field, Storage};
use crate::physics::unknowns::UNKNOWNS;

/// A block is inverted again if its unknowns' natural scales differ by more than about this factor.
pub const MISLEADING_SPREAD: f64 = 16.0;

impl Description {
    /// Defines `SIZE` and all of `dense.wgsl`.
    pub fn dense_blocks(self, size: usize, element: Element) -> Self {
        let (number, min, max) = match element {
            Element::F32 => ("f32", f32::MIN_POSITIVE.into(), f32::MAX.into()),
            _ => ("f64", f64::MIN_POSITIVE, f64::MAX),
        };
        self.loop_bound("SIZE", size)
            .constant("MIN_PIVOT", format!("{min:e}"))
            .constant("MAX_PIVOT", format!("{max:e}"))
            .constant("MISLEADING_SPREAD", format!("{MISLEADING_SPREAD:e}"))
            .defines(format!("alias number = {number};\nalias Column = array<{number}, SIZE>;"))
            .with_source(wgsl!("ops/linalg/dense"))
    }

    /// Binds a field whose rows are each a `Block` or a `Column`, with `load_NAME` and `store_NAME`.
    pub fn dense(self, name: &'static str, field: Field, access: Access, kind: &str, size: usize) -> Self {
        let (mut loads, mut stores, width) = (String::new(), String::new(), field.row.width());
        let number = |column: usize| match kind {
            _ if column >= width => "0.0".to_owned(),
            "Block" => format!("value[{}][{}]", column / size, column % size),
            _ => format!("value[{column}]"),
        };
        if field.storage == Storage::Quads {
            for quad in 0..field.words() / 4 {
                let (stored, columns) = (format!("{name}_data[start + {quad}u]"), 4 * quad..4 * quad + 4);
                loads += &format!("let quad{quad} = {stored}; ");
                loads.extend((4 * quad..width).take(4).map(|it| format!("{} = quad{quad}[{}]; ", number(it), it % 4)));
                stores += &format!("{stored} = vec4({}); ", columns.map(number).collect::<Vec<_>>().join(", "));
            }
        } else {
            for column in 0..width {
                let stored = format!("{name}_data[start + {column}u * TILE]");
                loads += &format!("{} = {stored}; ", number(column));
                stores += &format!("{stored} = {}; ", number(column));
            }
        }
        let start = format!("let start = {name}_index(row, 0u);");
        let mut described = self.binds(name, field, access);
        described.bindings.last_mut().into_iter().for_each(|binding| binding.has_accessors = true);
        let described = described.defines(format!(
            "fn load_{name}(row: u32) -> {kind} {{ {start} var value: {kind}; {loads}return value; }}"
        ));
        match access {
            Access::Read => described,
            _ => described.defines(format!("fn store_{name}(row: u32, value: {kind}) {{ {start} {stores}}}")),
        }
    }

    /// Binds rows of `Block`.
    pub fn reads_blocks(self, name: &'static str, field: Field, size: usize) -> Self {
        self.dense(name, field, Access::Read, "Block", size)
    }
}

/// The most rows in a block.
pub const MAX_BLOCK_SIZE: usize = UNKNOWNS;
const _: () = assert!(MAX_BLOCK_SIZE <= 12, "lengthen the lists in `with_block_size` and in `less_f16_product`");

/// Evaluates `$body` with the constant `$name` equal to `$size`, which is at least `$min`.
macro_rules! with_block_size {
    ($size:expr, $min:literal.., $name:ident => $body:expr) => {
        with_block_size!($size, $min, $name, $body, 1 2 3 4 5 6 7 8 9 10 11 12)
    };
    ($size:expr, $min:literal, $name:ident, $body:expr, $($each:literal)*) => {
        $(if const { $min <= $each && $each <= $crate::ops::linalg::dense::MAX_BLOCK_SIZE } && $size == $each {
            const $name: usize = $each;
            $body
        } else)* {
            unreachable!("no block has {} rows", $size)
        }
    };
}

pub(crate) use with_block_size;

pub type Column<T, const SIZE: usize> = [T; SIZE];
/// Row by row.
pub type Block<T, const SIZE: usize> = [[T; SIZE]; SIZE];

#[inline(always)]
pub fn zero<T: Float, const SIZE: usize>() -> Block<T, SIZE> {
    [[T::ZERO; SIZE]; SIZE]
}

/// a x
#[inline(always)]
pub fn applied<T: Float, const SIZE: usize>(a: &Block<T, SIZE>, x: Column<T, SIZE>) -> Column<T, SIZE> {
    from_fn(|i| (1..SIZE).fold(a[i][0] * x[0], |sum, j| sum + a[i][j] * x[j]))
}

/// b - a x
#[inline(always)]
pub fn less_applied<T: Float, const SIZE: usize>(
    b: Column<T, SIZE>,
    a: &Block<T, SIZE>,
    x: Column<T, SIZE>,
) -> Column<T, SIZE> {
    plus_multiple(b, -T::ONE, applied(a, x))
}

/// y + factor x
#[inline(always)]
fn plus_multiple<T: Float, const SIZE: usize>(y: Column<T, SIZE>, factor: T, x: Column<T, SIZE>) -> Column<T, SIZE> {
    from_fn(|j| y[j] + factor * x[j])
}

#[inline(always)]
pub fn block_sum<T: Float, const SIZE: usize>(a: &Block<T, SIZE>, b: &Block<T, SIZE>) -> Block<T, SIZE> {
    from_fn(|i| plus_multiple(a[i], T::ONE, b[i]))
}

/// c + sign a b. One copy serves every caller, which keeps the build short.
#[inline(never)]
fn plus_product<T: Float, const SIZE: usize>(
    c: &Block<T, SIZE>,
    sign: T,
    a: &Block<T, SIZE>,
    b: &Block<T, SIZE>,
) -> Block<T, SIZE> {
    from_fn(|i| (0..SIZE).fold(c[i], |sum, k| plus_multiple(sum, sign * a[i][k], b[k])))
}

pub fn block_product<T: Float, const SIZE: usize>(a: &Block<T, SIZE>, b: &Block<T, SIZE>) -> Block<T, SIZE> {
    plus_product(&zero(), T::ONE, a, b)
}

/// c - a b
pub fn less_product<T: Float, const SIZE: usize>(
    c: &Block<T, SIZE>,
    a: &Block<T, SIZE>,
    b: &Block<T, SIZE>,
) -> Block<T, SIZE> {
    plus_product(c, -T::ONE, a, b)
}

/// A GPU may flush a subnormal number to zero, so it is no pivot here either.
fn min_pivot<T: Float>() -> T {
    T::of(if size_of::<T>() == 4 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE })
}

/// The largest term of each row of a x.
#[inline(always)]
fn largest_terms<T: Float, const SIZE: usize>(a: &Block<T, SIZE>, x: Column<T, SIZE>) -> Column<T, SIZE> {
    from_fn(|i| (0..SIZE).fold(min_pivot::<T>(), |largest, j| largest.max(a[i][j].abs() * x[j])))
}

/// The inverse of a block. Columns in very different units mislead the choice of pivots. The first inverse then shows
/// the unknowns' natural scales, and a second pass scales the rows with those.
#[inline(never)]
pub fn inverted<T: Float, const SIZE: usize>(a: &Block<T, SIZE>) -> Option<Block<T, SIZE>> {
    let row_scales = largest_terms(a, [T::ONE; SIZE]);
    let inverse = gauss_jordan(a, row_scales)?;
    let unknowns = largest_terms(&inverse, row_scales);
    let is_misled = unknowns.iter().any(|&unknown| unknown > T::of(MISLEADING_SPREAD));
    if is_misled { gauss_jordan(a, largest_terms(a, unknowns)) } else { Some(inverse) }
}

/// Gauss-Jordan elimination with scaled partial pivoting: each pivot is the entry that is largest for its row's scale.
#[inline(never)]
fn gauss_jordan<T: Float, const SIZE: usize>(
    a: &Block<T, SIZE>,
    row_scales: Column<T, SIZE>,
) -> Option<Block<T, SIZE>> {
    let mut weights = row_scales.map(|scale| T::ONE / scale);
    let (mut left, mut right) = (*a, zero());
    (0..SIZE).for_each(|i| right[i][i] = T::ONE);
    for k in 0..SIZE {
        let merit = |i: usize| left[i][k].abs() * weights[i];
        let best = (k + 1..SIZE).fold(k, |best, i| if merit(i) > merit(best) { i } else { best });
        left.swap(k, best);
        right.swap(k, best);
        weights.swap(k, best);
        let pivot = left[k][k];
        if !pivot.into().is_finite() || pivot.abs() < min_pivot() {
            return None;
        }
        let reciprocal = T::ONE / pivot;
        let [own_left, own_right] = [left[k], right[k]].map(|row| row.map(|entry| reciprocal * entry));
        for (left, right) in left.iter_mut().zip(&mut right) {
            let factor = -left[k];
            (*left, *right) = (plus_multiple(*left, factor, own_left), plus_multiple(*right, factor, own_right));
        }
        (left[k], right[k]) = (own_left, own_right);
    }
    Some(right)
}
