//! The numbers of a case that set its operating point, and that gradients are taken by.

use toml::{Table, Value as Toml};

use super::{Case, hint};
use crate::Result;

/// The tables that hold them.
const TABLES: [&str; 4] = ["freestream", "boundary", "frame", "zone"];
/// Keys that say where something is, or how another is measured.
const FIXED: [&str; 3] = ["axis", "origin", "reynolds_length"];

/// A key whose value is a number or a vector.
#[derive(Debug, Clone)]
pub(crate) struct Variable {
    pub path: Vec<String>,
    pub numbers: Vec<f64>,
    is_vector: bool,
}

fn collect(path: Vec<String>, value: &Toml, all: &mut Vec<Variable>) {
    let number = |value: &Toml| value.as_float().or(value.as_integer().map(|whole| whole as f64));
    let numbers = match value {
        Toml::Table(table) => {
            return table
                .iter()
                .for_each(|(name, inner)| collect([&path[..], std::slice::from_ref(name)].concat(), inner, all));
        }
        _ if path.last().is_some_and(|name| FIXED.contains(&name.as_str())) => None,
        Toml::Array(items) => items.iter().map(number).collect(),
        other => number(other).map(|number| vec![number]),
    };
    all.extend(numbers.map(|numbers| Variable { path, numbers, is_vector: value.is_array() }));
}

impl Variable {
    pub fn key(&self) -> String {
        self.path.join(".")
    }

    /// The last part of its key.
    pub fn name(&self) -> &str {
        &self.path[self.path.len() - 1]
    }
}

impl Case {
    /// Those that are given as plain numbers, or left at their defaults.
    pub(crate) fn variables(&self) -> Vec<Variable> {
        let (root, mut all): (Table, _) = (self.resolved_table(), Vec::new());
        TABLES
            .iter()
            .filter_map(|&name| root.get_key_value(name))
            .for_each(|(name, it)| collect(vec![name.clone()], it, &mut all));
        // At a fixed lift, the angle of attack is only a guess.
        all.retain(|it| self.target_lift().is_none() || it.key() != "freestream.alpha");
        all
    }

    /// With a change to one of a variable's numbers.
    pub(crate) fn with_change(&self, variable: &Variable, component: usize, change: f64) -> Result<Self> {
        let mut numbers = variable.numbers.clone();
        numbers[component] += change;
        let value = if variable.is_vector { Toml::from(numbers) } else { Toml::from(numbers[0]) };
        let key: Vec<_> = variable.path.iter().map(|name| hint::as_key(name)).collect();
        self.with(&[format!("{}={value}", key.join("."))])
    }
}
