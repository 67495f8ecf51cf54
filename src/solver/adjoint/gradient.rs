//! What a caller asks of an adjoint, and what it gets.

use crate::case::variables::Variable;
use crate::math::Vec3;
use crate::problem::Problem;
use crate::{InputError, Result};

/// The name of the wall nodes among [`Variables`].
const NODES: &str = "nodes";

/// What gradients are taken by. Each key costs about one set-up of the case, and so do the nodes.
#[derive(Debug, Clone, Default)]
pub enum Variables {
    /// The wall nodes, and every number in `[freestream]`, `[boundary]`, `[frame]` and `[zone]`.
    #[default]
    All,
    /// Some of those keys, and `nodes` for the wall nodes.
    Named(Vec<String>),
}

/// How far an adjoint has come.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct AdjointProgress<'a> {
    /// As it was asked for.
    pub objective: &'a str,
    /// Of the Krylov method.
    pub iterations: usize,
    /// In orders.
    pub residual_drop: f64,
}

/// The derivatives of one objective, in SI and the case's units.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Gradient {
    /// As it was asked for.
    pub objective: String,
    /// The objective itself.
    pub value: f64,
    /// Each key of the case, with one derivative, or with one for each component of a vector.
    pub by_keys: Vec<(String, Vec<f64>)>,
    /// For each of the problem's [`wall_nodes`](Problem::wall_nodes), with the volume mesh following.
    pub by_nodes: Option<Vec<Vec3>>,
    /// The orders that the adjoint's residual fell by.
    pub residual_drop: f64,
    /// The Krylov iterations so far, and that drop, each time that it was measured.
    pub history: Vec<(usize, f64)>,
    /// An estimate of the derivatives' relative error, from what is left of the flow's residual and of the adjoint's.
    pub uncertainty: f64,
    /// Whether the flow has converged, and the adjoint has fallen by the case's `steady.orders`.
    pub is_converged: bool,
    /// What the caller should be told.
    pub warnings: Vec<String>,
    /// That the adjoint took. The first objective's include the set-up.
    pub seconds: f64,
}

impl Variables {
    /// The keys that are meant, and whether the nodes are.
    pub(super) fn among(&self, problem: &Problem, warnings: &mut Vec<String>) -> Result<(Vec<Variable>, bool)> {
        let all = problem.case.variables();
        let Self::Named(names) = self else {
            let lack = problem.check_shape_gradient().err();
            warnings.extend(lack.as_ref().and_then(|error| error.to_string().lines().next().map(str::to_owned)));
            return Ok((all, lack.is_none()));
        };
        let find = |name: &String| {
            all.iter().find(|it| it.key() == *name).cloned().ok_or_else(|| {
                let known: Vec<_> = all.iter().map(Variable::key).collect();
                InputError::new(format!("there is no gradient by `{name}`"))
                    .with_help(format!("this case has {NODES}, {}", known.join(", ")))
                    .into()
            })
        };
        let has_nodes = names.iter().any(|name| name == NODES);
        has_nodes.then(|| problem.check_shape_gradient()).transpose()?;
        Ok((names.iter().filter(|&name| name != NODES).map(find).collect::<Result<_>>()?, has_nodes))
    }

    /// Refuses a gradient that lacks a key that was named.
    pub(super) fn check_found(&self, gradient: &Gradient) -> Result<()> {
        let Self::Named(names) = self else { return Ok(()) };
        let lacking = names.iter().find(|&name| name != NODES && gradient.by_keys.iter().all(|(key, _)| key != name));
        lacking.map_or(Ok(()), |name| Err(InputError::new(format!("this case allows no change of `{name}`")).into()))
    }
}

impl Gradient {
    pub(super) fn new(objective: &str, value: f64) -> Self {
        Self { objective: objective.to_owned(), value, ..Self::default() }
    }

    /// The derivative by a key whose value is one number.
    pub fn by(&self, key: &str) -> Option<f64> {
        self.by_keys.iter().find(|(name, numbers)| name == key && numbers.len() == 1).map(|(_, numbers)| numbers[0])
    }

    /// The Krylov iterations that the adjoint took.
    pub fn iterations(&self) -> usize {
        self.history.last().map_or(0, |&(iterations, _)| iterations)
    }

    /// Says how far to trust it. `flow` is the drop in the flow's residuals, if that has not converged.
    pub(super) fn judge(&mut self, flow: Option<f64>, orders: f64, warnings: &[String]) {
        self.uncertainty += 10f64.powf(-self.residual_drop);
        let adjoint = Some(self.residual_drop).filter(|drop| drop.is_nan() || *drop < orders);
        let lacks = [("the flow", flow), ("its adjoint", adjoint)].into_iter();
        let lacks: Vec<_> =
            lacks.filter_map(|(what, drop)| Some(format!("{what} has converged only {:.1} orders", drop?))).collect();
        let trust = match self.uncertainty {
            small @ ..0.5 => format!("to about {small:.0e} of its size"),
            _ => "not at all".to_owned(),
        };
        self.is_converged = lacks.is_empty();
        let doubt = format!("trust the gradient of `{}` {trust}: {}", self.objective, lacks.join(", and "));
        self.warnings = warnings.iter().cloned().chain((!self.is_converged).then_some(doubt)).collect();
    }
}
