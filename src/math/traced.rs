//! Symbolic numbers. Code over [`Real`] that runs on them leaves a trace of its arithmetic, which can be differentiated
//! and written out as a program.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::{Add, Div, Mul, Neg, Sub};

use bytemuck::{Pod, Zeroable};

use super::Real;

/// A node of the trace that this thread is recording. It is as wide as an f64, which some code asks about.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Traced(u64);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    /// The recorder gives the numbers of its inputs their meaning.
    Input(u32),
    /// The bits of an f64.
    Constant(u64),
    Negate,
    Root,
    Abs,
    Ln,
    Exp,
    Tanh,
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
    IfPositive,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node {
    pub operation: Operation,
    /// Those that the operation does not take are zero.
    pub arguments: [Traced; 3],
}

/// A straight line of operations, each after its arguments. None is there twice.
#[derive(Debug, Default)]
pub struct Trace {
    pub nodes: Vec<Node>,
    known: HashMap<Node, Traced>,
}

thread_local! {
    static RECORDING: RefCell<Trace> = RefCell::default();
}

impl Operation {
    /// Its result, for an operation that has arguments.
    #[inline(always)]
    pub fn apply<R: Real>(self, [a, b, c]: [R; 3]) -> R {
        match self {
            Self::Input(_) => unreachable!("an input has no arguments"),
            Self::Constant(bits) => R::of(f64::from_bits(bits)),
            Self::Negate => -a,
            Self::Root => a.sqrt(),
            Self::Abs => a.abs(),
            Self::Ln => a.ln(),
            Self::Exp => a.exp(),
            Self::Tanh => a.tanh(),
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::IfPositive => a.if_positive(b, c),
        }
    }
}

impl Trace {
    /// Records what `work` does on this thread.
    pub fn record<T>(work: impl FnOnce() -> T) -> (Self, T) {
        let mut trace = Self::default();
        // In the order of `Real`'s constants.
        for value in [0.0, 0.5, 1.0, 2.0] {
            trace.constant(value);
        }
        let outer = RECORDING.replace(trace);
        let result = work();
        (RECORDING.replace(outer), result)
    }

    /// The value of every node, on other numbers.
    pub fn replay<R: Real>(&self, mut input: impl FnMut(usize) -> R) -> Vec<R> {
        let mut values: Vec<R> = Vec::with_capacity(self.nodes.len());
        for &Node { operation, arguments } in &self.nodes {
            values.push(match operation {
                Operation::Input(number) => input(number as usize),
                Operation::Constant(_) => operation.apply([R::ZERO; 3]),
                _ => operation.apply(arguments.map(|it| values[it.index()])),
            });
        }
        values
    }

    /// For each node, whether one of these results needs it.
    pub fn needed_for(&self, results: impl Iterator<Item = Traced>) -> Vec<bool> {
        let mut needed = vec![false; self.nodes.len()];
        results.for_each(|it| needed[it.index()] = true);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if needed[index] {
                node.arguments.iter().for_each(|it| needed[it.index()] = true);
            }
        }
        needed
    }

    /// The numbers of the inputs that they need.
    pub fn needed_inputs(&self, results: impl Iterator<Item = Traced>) -> impl Iterator<Item = usize> {
        self.nodes.iter().zip(self.needed_for(results)).filter_map(|(node, is_needed)| match node.operation {
            Operation::Input(number) if is_needed => Some(number as usize),
            _ => None,
        })
    }

    /// For each node, whether it has a derivative by the inputs that are active. A condition passes none on.
    pub fn activity(&self, is_active: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut active: Vec<bool> = Vec::with_capacity(self.nodes.len());
        for Node { operation, arguments } in &self.nodes {
            active.push(match *operation {
                Operation::Input(number) => is_active(number as usize),
                Operation::Constant(_) => false,
                Operation::IfPositive => arguments[1..].iter().any(|it| active[it.index()]),
                _ => arguments.iter().any(|it| active[it.index()]),
            });
        }
        active
    }

    fn node(&mut self, node: Node) -> Traced {
        *self.known.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            Traced(self.nodes.len() as u64 - 1)
        })
    }

    fn constant(&mut self, value: f64) -> Traced {
        // Adding zero turns -0 into 0.
        self.node(Node { operation: Operation::Constant((value + 0.0).to_bits()), arguments: Default::default() })
    }

    fn value_of(&self, number: Traced) -> Option<f64> {
        if let Operation::Constant(bits) = self.nodes[number.index()].operation {
            Some(f64::from_bits(bits))
        } else {
            None
        }
    }

    /// Adds an operation, unless its result is known. So the derivatives that are zero cost nothing.
    fn folded(&mut self, operation: Operation, arguments @ [a, b, c]: [Traced; 3]) -> Traced {
        use Operation::{Add, Divide, IfPositive, Max, Min, Multiply, Negate, Subtract};
        let values = arguments.map(|it| self.value_of(it));
        match (operation, values) {
            (_, [Some(a), Some(b), Some(c)]) => self.constant(operation.apply([a, b, c])),
            (Add | Subtract, [_, Some(0.0), _]) | (Multiply | Divide, [_, Some(1.0), _]) => a,
            (Add, [Some(0.0), ..]) | (Multiply, [Some(1.0), ..]) => b,
            (Multiply | Divide, [Some(0.0), ..]) | (Multiply, [_, Some(0.0), _]) => Traced::ZERO,
            (Subtract, _) if a == b => Traced::ZERO,
            (Subtract, [Some(0.0), ..]) | (Multiply, [Some(-1.0), ..]) => self.folded(Negate, [b, c, c]),
            (Multiply, [_, Some(-1.0), _]) => self.folded(Negate, [a, c, c]),
            (Negate, _) if self.nodes[a.index()].operation == Negate => self.nodes[a.index()].arguments[0],
            (Min | Max, _) if a == b => a,
            (IfPositive, [Some(condition), ..]) => [c, b][usize::from(condition > 0.0)],
            (IfPositive, _) if b == c => b,
            (Add | Multiply, _) if a.0 > b.0 => self.node(Node { operation, arguments: [b, a, c] }),
            _ => self.node(Node { operation, arguments }),
        }
    }
}

impl Traced {
    pub fn input(number: usize) -> Self {
        let node = Node { operation: Operation::Input(number as u32), arguments: Default::default() };
        RECORDING.with_borrow_mut(|trace| trace.node(node))
    }

    /// Its place among the nodes.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline(never)]
    fn apply(self, operation: Operation, second: Self, third: Self) -> Self {
        RECORDING.with_borrow_mut(|trace| trace.folded(operation, [self, second, third]))
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $operation:ident,)*) => {$(
        impl $name for Traced {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.apply(Operation::$operation, other, Self::ZERO)
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide,);

impl Neg for Traced {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(Operation::Negate, Self::ZERO, Self::ZERO)
    }
}

impl Real for Traced {
    const ZERO: Self = Self(0);
    const HALF: Self = Self(1);
    const ONE: Self = Self(2);
    const TWO: Self = Self(3);

    #[inline(never)]
    fn of(value: f64) -> Self {
        RECORDING.with_borrow_mut(|trace| trace.constant(value))
    }

    fn sqrt(self) -> Self {
        self.apply(Operation::Root, Self::ZERO, Self::ZERO)
    }

    fn abs(self) -> Self {
        self.apply(Operation::Abs, Self::ZERO, Self::ZERO)
    }

    fn ln(self) -> Self {
        self.apply(Operation::Ln, Self::ZERO, Self::ZERO)
    }

    fn exp(self) -> Self {
        self.apply(Operation::Exp, Self::ZERO, Self::ZERO)
    }

    fn tanh(self) -> Self {
        self.apply(Operation::Tanh, Self::ZERO, Self::ZERO)
    }

    fn if_positive(self, then: Self, otherwise: Self) -> Self {
        self.apply(Operation::IfPositive, then, otherwise)
    }

    fn min(self, other: Self) -> Self {
        self.apply(Operation::Min, other, Self::ZERO)
    }

    fn max(self, other: Self) -> Self {
        self.apply(Operation::Max, other, Self::ZERO)
    }
}
