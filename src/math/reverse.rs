//! Reverse-mode differentiation of a trace: Griewank and Walther, Evaluating Derivatives (2008), chapter 3.
//!
//! A branch that was not chosen may hold infinities, so a zero cotangent must not be multiplied through it. Each
//! cotangent has a mask instead, which is applied where it meets one from another branch.

use super::Real;
use super::dual::slope_of_tanh;
use super::traced::{Node, Operation, Trace, Traced};

/// It is `value` where `mask` is positive, and else zero.
#[derive(Clone, Copy)]
struct Cotangent {
    value: Traced,
    mask: Traced,
}

impl Cotangent {
    fn masked(self) -> Traced {
        self.mask.if_positive(self.value, Traced::ZERO)
    }

    fn plus(self, other: Self) -> Self {
        if self.mask == other.mask {
            return Self { value: self.value + other.value, ..self };
        }
        let is_certain = [self.mask, other.mask].contains(&Traced::ONE);
        let mask = if is_certain { Traced::ONE } else { self.mask.max(other.mask) };
        Self { value: self.masked() + other.masked(), mask }
    }

    /// What an operation with these arguments and this result passes back to each argument.
    fn through(self, operation: Operation, [a, b, _]: [Traced; 3], result: Traced) -> [Option<Self>; 3] {
        let Self { value, mask } = self;
        let scaled = |value| Some(Self { value, mask });
        let branches = |condition: Traced| {
            [condition.if_positive(mask, Traced::ZERO), condition.if_positive(Traced::ZERO, mask)]
                .map(|mask| Some(Self { value, mask }))
        };
        let [first, second] = match operation {
            Operation::Input(_) | Operation::Constant(_) => [None; 2],
            Operation::Negate => [scaled(-value), None],
            // As `Dual` has it, √0 has the derivative 0.
            Operation::Root => [scaled(value * result.if_positive(Traced::HALF / result, Traced::ZERO)), None],
            Operation::Abs => [scaled(a.if_positive(value, -value)), None],
            Operation::Ln => [scaled(value / a), None],
            Operation::Exp => [scaled(value * result), None],
            Operation::Tanh => [scaled(value * slope_of_tanh(a)), None],
            Operation::Add => [scaled(value); 2],
            Operation::Subtract => [scaled(value), scaled(-value)],
            Operation::Multiply => [scaled(value * b), scaled(value * a)],
            Operation::Divide => {
                let quotient = value * (Traced::ONE / b);
                [scaled(quotient), scaled(-(quotient * result))]
            }
            Operation::Min => branches(b - a),
            Operation::Max => branches(a - b),
            Operation::IfPositive => {
                let [then, otherwise] = branches(a);
                return [None, then, otherwise];
            }
        };
        [first, second, None]
    }
}

impl Trace {
    /// The cotangent of each active input that has one, by its number, from those of some results. `values` and `active`
    /// are from [`replay`](Self::replay) and [`activity`](Self::activity).
    pub fn pull_back(&self, values: &[Traced], active: &[bool], seeds: &[(Traced, Traced)]) -> Vec<(usize, Traced)> {
        let mut cotangents: Vec<Option<Cotangent>> = vec![None; self.nodes.len()];
        let add = |cotangents: &mut [Option<Cotangent>], node: Traced, term: Cotangent| {
            if active[node.index()] {
                cotangents[node.index()] = Some(cotangents[node.index()].map_or(term, |sum| sum.plus(term)));
            }
        };
        seeds.iter().for_each(|&(node, value)| add(&mut cotangents, node, Cotangent { value, mask: Traced::ONE }));
        let mut of_inputs = Vec::new();
        for (index, &Node { operation, arguments }) in self.nodes.iter().enumerate().rev() {
            let Some(cotangent) = cotangents[index] else { continue };
            if let Operation::Input(number) = operation {
                of_inputs.push((number as usize, cotangent.masked()));
            }
            let terms = cotangent.through(operation, arguments.map(|it| values[it.index()]), values[index]);
            for (argument, term) in arguments.into_iter().zip(terms) {
                term.into_iter().for_each(|term| add(&mut cotangents, argument, term));
            }
        }
        of_inputs
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Dual;

    fn every_operation<R: Real>([x, y]: [R; 2]) -> R {
        let smooth = (x * y - x.exp()).abs().sqrt() / (R::TWO + y.tanh()) + (-y).max(x).min(R::ONE) * x;
        smooth + x.if_positive(x.ln() * y / x, y * y)
    }

    fn reverse_gradient(at: [f64; 2]) -> [f64; 2] {
        let (trace, result) = Trace::record(|| every_operation([0, 1].map(Traced::input)));
        let (reverse, cotangents) = Trace::record(|| {
            trace.pull_back(&trace.replay(Traced::input), &trace.activity(|_| true), &[(result, Traced::ONE)])
        });
        let (values, mut gradient) = (reverse.replay(|input| at[input]), [0.0; 2]);
        cotangents.into_iter().for_each(|(input, cotangent)| gradient[input] = values[cotangent.index()]);
        gradient
    }

    #[test]
    fn it_agrees_with_dual_numbers_even_beside_a_branch_that_is_not_finite() {
        for at in [[0.3, 0.7], [1.5, -0.2], [0.2, -0.6], [-0.4, 0.9], [0.0, 0.5]] {
            let seeded = |by: usize| [0, 1].map(|i| Dual { value: at[i], derivative: f64::from(i == by) });
            let exact = [0, 1].map(|by| every_operation(seeded(by)).derivative);
            approx::assert_relative_eq!(reverse_gradient(at)[..], exact[..], max_relative = 1e-14);
        }
    }
}
