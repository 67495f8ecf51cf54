//! An objective that is one of the summary's figures. It is found by the summary's own code, and looked up by its key.

use serde::Serialize;
use serde_json::Value;

use crate::case::hint::nearest;
use crate::math::{Number, Real, Taped};
use crate::output::{BoundarySummary, Coefficients, Turbomachinery};
use crate::physics::boundary::data::Surface;
use crate::solver::{Objective, Problem};
use crate::{InputError, Result};

/// By its name.
pub struct Figure<'a>(pub &'a str);

fn json(part: impl Serialize) -> Value {
    serde_json::to_value(part).expect("its keys are strings")
}

/// The keys of all the figures in a part of the summary, with their values.
fn flatten(key: String, value: Value, all: &mut Vec<(String, Value)>) {
    let mut inner =
        |name: &str, value| flatten(if key.is_empty() { name.to_owned() } else { format!("{key}.{name}") }, value, all);
    match value {
        Value::Object(members) if !members.contains_key("origin") => {
            members.into_iter().for_each(|(name, it)| inner(&name, it))
        }
        Value::Array(components) => ["x", "y", "z"].into_iter().zip(components).for_each(|(name, it)| inner(name, it)),
        Value::Null => {}
        figure => all.push((key, figure)),
    }
}

impl Figure<'_> {
    /// Those of the part of the summary that it would be in.
    fn neighbours<R: Number>(
        &self,
        problem: &Problem,
        surface: &[Option<Surface<R>>],
        trim: f64,
    ) -> Vec<(String, Value)> {
        let (mut all, (part, _)) = (Vec::new(), self.0.split_once('.').unwrap_or_default());
        match part {
            "boundaries" => {
                for (index, boundary) in problem.mesh.boundaries.iter().enumerate() {
                    let key = format!("boundaries.{}", boundary.name);
                    if self.0.starts_with(&key) && surface[boundary.faces.start - problem.mesh.interior_faces].is_some()
                    {
                        flatten(key, json(BoundarySummary::of_flow(problem, index, surface, trim)), &mut all);
                    }
                }
            }
            "turbomachinery" => flatten(part.into(), json(Turbomachinery::of(problem, surface)), &mut all),
            "rows" => flatten(part.into(), json(Turbomachinery::of_rows(problem, surface)), &mut all),
            _ => {
                let coefficients = Coefficients::of_faces(problem, problem.loaded_faces(), surface, trim);
                flatten(if part == "coefficients" { part } else { "" }.into(), json(coefficients), &mut all);
            }
        }
        all
    }

    fn find<R: Number>(&self, problem: &Problem, surface: &[Option<Surface<R>>], trim: f64) -> Option<Value> {
        self.neighbours(problem, surface, trim).into_iter().find(|(key, _)| key == self.0).map(|(_, figure)| figure)
    }

    fn refusal(&self, problem: &Problem, surface: &[Option<Surface>]) -> InputError {
        let known = self.neighbours(problem, surface, 0.0);
        let help = match nearest(self.0, &Vec::from_iter(known.iter().map(|(key, _)| key.as_str()))) {
            Some(key) => format!("did you mean `{key}`?"),
            None if problem.reference_force().is_none() && !self.0.contains('.') => {
                "the case has no coefficients: give `reference.pressure`, `density` and `speed`".to_owned()
            }
            None => {
                "give a coefficient, or a key of summary.json under `boundaries`, `turbomachinery` or `rows`".to_owned()
            }
        };
        InputError::new(format!("`{}` is no figure of this flow that has a gradient", self.0)).with_help(help)
    }

    /// Before a run. A machine has some of its figures only once gas flows through it.
    #[cfg(feature = "cli")]
    pub fn check(&self, problem: &Problem, surface: &[Option<Surface>]) -> Result<()> {
        let is_of_machine = ["turbomachinery.", "rows."].iter().any(|start| self.0.starts_with(start));
        let may_come = is_of_machine && (problem.axis().is_some() || problem.pitch.is_some());
        if may_come { Ok(()) } else { self.value(problem, surface, 0.0).map(drop) }
    }
}

impl Objective for Figure<'_> {
    fn name(&self) -> &str {
        self.0
    }

    fn value(&self, problem: &Problem, surface: &[Option<Surface>], trim: f64) -> Result<f64> {
        self.find(problem, surface, trim)
            .and_then(|it| it.as_f64())
            .ok_or_else(|| self.refusal(problem, surface).into())
    }

    /// A count is a plain number, and has no derivative.
    fn taped(&self, problem: &Problem, surface: &[Option<Surface<Taped>>], trim: f64) -> Taped {
        self.find(problem, surface, trim).and_then(|it| serde_json::from_value(it).ok()).unwrap_or(Taped::ZERO)
    }
}
