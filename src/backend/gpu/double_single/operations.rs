//! Writes the WGSL function that does one of a shader's operations on pairs of f32. A vector of f64 is then an array of
//! pairs, and a matrix an array of its columns, so that both are indexed as before.

use naga::{BinaryOperator, Expression, Handle, MathFunction, Scalar, ScalarKind, TypeInner, UnaryOperator};

/// The type of a number, a vector or a matrix.
pub struct Shape {
    /// Its lengths, from the outermost index to the innermost.
    lengths: Vec<usize>,
    scalar: Scalar,
}

/// An expression as a call: its arguments, and the function's text from its parameters on.
pub struct Operation {
    pub arguments: Vec<Handle<Expression>>,
    pub function: String,
}

impl Shape {
    pub fn of(inner: &TypeInner) -> Option<Self> {
        let (lengths, scalar) = match *inner {
            TypeInner::Scalar(scalar) => (vec![], scalar),
            TypeInner::Vector { size, scalar } => (vec![size as usize], scalar),
            TypeInner::Matrix { columns, rows, scalar } => (vec![columns as usize, rows as usize], scalar),
            _ => return None,
        };
        Some(Self { lengths, scalar })
    }

    fn is_f64(&self) -> bool {
        self.scalar == Scalar::F64
    }

    fn scalar_name(&self) -> &'static str {
        match self.scalar.kind {
            ScalarKind::Sint => "i32",
            ScalarKind::Uint => "u32",
            ScalarKind::Bool => "bool",
            _ => "f32",
        }
    }

    /// The type of what is left of it after so many indices.
    fn wgsl(&self, indices: usize) -> String {
        match (&self.lengths[indices..], self.is_f64()) {
            ([], true) => "vec2<f32>".to_owned(),
            ([length, ..], true) => format!("array<{}, {length}>", self.wgsl(indices + 1)),
            ([], false) => self.scalar_name().to_owned(),
            ([length], false) => format!("vec{length}<{}>", self.scalar_name()),
            ([columns, rows, ..], false) => format!("mat{columns}x{rows}<f32>"),
        }
    }

    /// The part at some indices, built from the expression for each of its numbers.
    fn built(&self, at: &[usize], number: &dyn Fn(&[usize]) -> Option<String>) -> Option<String> {
        let Some(&length) = self.lengths.get(at.len()) else { return number(at) };
        let parts = (0..length).map(|index| self.built(&[at, &[index]].concat(), number));
        Some(format!("{}({})", self.wgsl(at.len()), parts.collect::<Option<Vec<_>>>()?.join(", ")))
    }
}

impl Operation {
    /// None if the expression has no f64, or needs no function, or is one that no shader has needed yet.
    pub fn of(
        expression: &Expression,
        result: &Shape,
        shape_of: impl Fn(Handle<Expression>) -> Option<Shape>,
    ) -> Option<Self> {
        let arguments = match *expression {
            Expression::Unary { expr, .. } | Expression::As { expr, .. } => vec![expr],
            Expression::Swizzle { vector, .. } => vec![vector],
            Expression::Binary { left, right, .. } => vec![left, right],
            Expression::Select { reject, accept, condition } => vec![reject, accept, condition],
            Expression::Math { arg, arg1, arg2, .. } => [Some(arg), arg1, arg2].into_iter().flatten().collect(),
            Expression::Compose { ref components, .. } if result.lengths.first() != Some(&components.len()) => {
                components.clone()
            }
            _ => return None,
        };
        let shapes = arguments.iter().map(|&argument| shape_of(argument)).collect::<Option<Vec<_>>>()?;
        if !shapes.iter().chain([result]).any(Shape::is_f64) {
            return None;
        }
        let value = result.built(&[], &|at| number_at(expression, &shapes, result, at))?;
        let parameters: Vec<_> = shapes.iter().enumerate().map(|(k, it)| format!("a{k}: {}", it.wgsl(0))).collect();
        let function = format!("({}) -> {} {{ return {value}; }}", parameters.join(", "), result.wgsl(0));
        Some(Self { arguments, function })
    }
}

/// One number of the result, in terms of the parameters `a0`, `a1` and so on.
fn number_at(expression: &Expression, shapes: &[Shape], result: &Shape, at: &[usize]) -> Option<String> {
    // A single number stands for each one of a vector.
    let part = |k: usize, at: &[usize]| {
        let indices = at.iter().take(shapes.get(k).map_or(0, |shape| shape.lengths.len()));
        indices.fold(format!("a{k}"), |path, index| format!("{path}[{index}]"))
    };
    let product = |left: &[usize], right: &[usize]| format!("pair_multiply({}, {})", part(0, left), part(1, right));
    let sum = |count: usize, term: &dyn Fn(usize) -> String| {
        (0..count).map(term).reduce(|sum, term| format!("pair_add({sum}, {term})"))
    };
    let [a, b, c] = [0, 1, 2].map(|k| part(k, at));
    Some(match *expression {
        Expression::Unary { op: UnaryOperator::Negate, .. } => format!("-{a}"),
        Expression::As { .. } => match [&shapes[0], result].map(Shape::is_f64) {
            [true, true] => a,
            [true, false] => format!("pair_to_{}({a})", result.scalar_name()),
            [false, _] => format!("pair_from_{}({a})", shapes[0].scalar_name()),
        },
        Expression::Swizzle { pattern, .. } => part(0, &[pattern[at[0]] as usize]),
        Expression::Select { .. } => format!("select({a}, {b}, {c})"),
        Expression::Compose { .. } => {
            let numbers = |k: usize| (0..shapes[k].lengths.iter().product()).map(move |index| part(k, &[index]));
            (0..shapes.len()).flat_map(numbers).nth(at[0])?
        }
        Expression::Binary { op, .. } => match op {
            BinaryOperator::Add => format!("pair_add({a}, {b})"),
            BinaryOperator::Subtract => format!("pair_add({a}, -{b})"),
            BinaryOperator::Multiply => match (&shapes[0].lengths[..], &shapes[1].lengths[..]) {
                (&[inner, _], [_]) => sum(inner, &|k| product(&[k, at[0]], &[k]))?,
                (&[inner], [_, _]) => sum(inner, &|k| product(&[k], &[at[0], k]))?,
                (&[inner, _], [_, _]) => sum(inner, &|k| product(&[k, at[1]], &[at[0], k]))?,
                _ => product(at, at),
            },
            BinaryOperator::Divide => format!("pair_divide({a}, {b})"),
            BinaryOperator::Equal => format!("(pair_gap({a}, {b}) == 0.0)"),
            BinaryOperator::NotEqual => format!("(pair_gap({a}, {b}) != 0.0)"),
            BinaryOperator::Less => format!("(pair_gap({a}, {b}) < 0.0)"),
            BinaryOperator::LessEqual => format!("(pair_gap({a}, {b}) <= 0.0)"),
            BinaryOperator::Greater => format!("(pair_gap({a}, {b}) > 0.0)"),
            BinaryOperator::GreaterEqual => format!("(pair_gap({a}, {b}) >= 0.0)"),
            _ => return None,
        },
        Expression::Math { fun, .. } => match fun {
            MathFunction::Abs => format!("pair_abs({a})"),
            MathFunction::Min => format!("pair_min({a}, {b})"),
            MathFunction::Max => format!("pair_max({a}, {b})"),
            MathFunction::Clamp => format!("pair_min(pair_max({a}, {b}), {c})"),
            MathFunction::Floor => format!("pair_floor({a})"),
            MathFunction::Ldexp => format!("pair_ldexp({a}, {b})"),
            MathFunction::Sqrt => format!("pair_sqrt({a})"),
            MathFunction::InverseSqrt => format!("pair_divide(vec2(1.0, 0.0), pair_sqrt({a}))"),
            MathFunction::Dot => sum(shapes[0].lengths[0], &|k| product(&[k], &[k]))?,
            MathFunction::Cross => {
                let [next, last] = [1, 2].map(|step| [(at[0] + step) % 3]);
                format!("pair_add({}, -{})", product(&next, &last), product(&last, &next))
            }
            MathFunction::Transpose => part(0, &[at[1], at[0]]),
            _ => return None,
        },
        _ => return None,
    })
}
