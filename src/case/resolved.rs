//! A case written out again with its settings and defaults, as results keep it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use toml::{Table, Value as Toml};

use super::syntax::document::Value;
use super::{Case, March, MeshSource, Node, Step};

/// What may change without changing where the next step leads, but for rounding. The mesh is known by its digest.
const INCIDENTAL: &[&str] = &[
    "mesh.",
    "output.",
    "machine.",
    "steady.orders",
    "steady.loads_within",
    "steady.max_iterations",
    "unsteady.end_time",
    "unsteady.max_steps",
    "numerics.precision",
    "numerics.scatter",
];

fn number(value: f64) -> Toml {
    if value.fract() == 0.0 && value.abs() <= 1e15 { Toml::Integer(value as i64) } else { Toml::Float(value) }
}

fn as_toml(node: &Node) -> Toml {
    match &node.value {
        Value::Number(value) => number(*value),
        Value::Flag(flag) => Toml::Boolean(*flag),
        Value::Text(text) | Value::Other(text) => text.as_str().into(),
        Value::List(items) => Toml::Array(items.iter().map(as_toml).collect()),
        Value::Table(entries) => Toml::Table(entries.iter().map(|it| (it.name.clone(), as_toml(it))).collect()),
    }
}

fn flatten(key: String, value: Toml, leaves: &mut BTreeMap<String, Toml>) {
    match value {
        Toml::Table(table) => {
            table.into_iter().for_each(|(name, inner)| flatten(format!("{key}.{name}"), inner, leaves))
        }
        leaf => _ = leaves.insert(key, leaf),
    }
}

impl Case {
    /// The case as TOML, with `--set` applied and the defaults written out. It reads back as the same case.
    pub fn resolved(&self) -> String {
        self.resolved_table().to_string()
    }

    /// The keys in which two cases pose different problems, or step differently.
    pub(crate) fn differences(&self, other: &Self) -> Vec<String> {
        let [own, others] = [self, other].map(|case| {
            let mut leaves = BTreeMap::new();
            case.resolved_table().into_iter().for_each(|(name, value)| flatten(name, value, &mut leaves));
            leaves
        });
        let keys: BTreeSet<_> =
            own.keys().chain(others.keys()).filter(|&key| own.get(key) != others.get(key)).collect();
        keys.into_iter().filter(|key| !INCIDENTAL.iter().any(|start| key.starts_with(start))).cloned().collect()
    }

    pub(super) fn resolved_table(&self) -> Table {
        let mut root: Table = self.document.children().iter().map(|it| (it.name.clone(), as_toml(it))).collect();
        for (key, value) in self.defaults() {
            let (table, name) = key.split_once('.').expect("each is in a table");
            if let Some(table) = root.entry(table).or_insert(Table::new().into()).as_table_mut() {
                table.entry(name).or_insert(value);
            }
        }
        for boundary in
            self.boundaries.iter().filter(|_| self.model.reads("turbulence_intensity") && self.freestream.is_none())
        {
            if let (Some(levels), Some(table)) = (
                boundary.condition.turbulence().map(|it| it.uniform),
                root["boundary"][boundary.name.as_str()].as_table_mut(),
            ) {
                table.entry("turbulence_intensity").or_insert(number(levels.intensity));
                table.entry("viscosity_ratio").or_insert(number(levels.viscosity_ratio));
            }
        }
        let whole =
            |path: &PathBuf| std::path::absolute(path).as_ref().unwrap_or(path).to_string_lossy().as_ref().into();
        match &self.mesh.source {
            MeshSource::File(path) => root["mesh"]["file"] = whole(path),
            MeshSource::Files(paths) => root["mesh"]["file"] = Toml::Array(paths.iter().map(whole).collect()),
            MeshSource::Box(_) => {}
        }
        root
    }

    /// Those that have an effect here.
    fn defaults(&self) -> Vec<(&'static str, Toml)> {
        let Self { gas, numerics, reference, model, .. } = self;
        let mut all = vec![
            ("physics.model", model.name().into()),
            ("physics.axisymmetric", self.is_axisymmetric.into()),
            ("gas.gas_constant", number(gas.gas_constant)),
            ("reference.area", number(reference.area)),
            ("reference.length", number(reference.length)),
            ("reference.origin", Toml::Array(reference.origin.to_array().map(number).into())),
            ("numerics.flux", numerics.flux.name().into()),
            ("numerics.order", numerics.order.into()),
            ("numerics.shock_fix", numerics.shock_fix.name().into()),
            ("numerics.scatter", numerics.scatter.name().into()),
            ("numerics.precision", numerics.precision.name().into()),
            ("output.volume", self.output.volume.name().into()),
        ];
        if gas.curve.is_none() {
            all.push(("gas.gamma", number(gas.gamma)));
        }
        if numerics.order == 2 {
            all.extend([
                ("numerics.gradient", numerics.gradient.name().into()),
                ("numerics.limiter", numerics.limiter.name().into()),
            ]);
        }
        if model.is_viscous() {
            all.extend([("gas.viscosity", "sutherland".into()), ("gas.prandtl", number(gas.prandtl))]);
        }
        if model.reads("turbulence_order") {
            all.push(("numerics.turbulence_order", numerics.turbulence_order.into()));
        }
        let choices = [
            ("physics.ft2", self.choices.ft2.into()),
            ("physics.rotation_correction", self.choices.rotation_correction.into()),
            ("physics.variant", self.choices.variant.name().into()),
            ("physics.sustain", self.choices.sustain.into()),
            ("physics.qcr", self.choices.qcr.into()),
            ("physics.transition", "none".into()),
            ("physics.hybrid", "none".into()),
        ];
        all.extend(choices.into_iter().filter(|(key, _)| model.reads(&key["physics.".len()..])));
        if model.is_large_eddy() {
            all.push(("physics.subgrid_constant", number(self.subgrid_constant)));
        }
        if model.is_turbulent() {
            all.push(("gas.turbulent_prandtl", number(gas.turbulent_prandtl)));
        }
        if let Some(stream) = self.freestream {
            let (levels, by_reynolds) = (stream.turbulence, self.document.get("freestream.reynolds").is_some());
            let is_aloft = self.document.get("freestream.altitude").is_some();
            let numbers = [
                ("freestream.alpha", stream.alpha, true),
                ("freestream.beta", stream.beta, true),
                ("freestream.temperature", stream.temperature, !is_aloft),
                ("freestream.pressure", stream.pressure, !by_reynolds && !is_aloft),
                ("freestream.reynolds_length", 1.0, by_reynolds),
                ("freestream.nu_tilde_ratio", levels.nu_tilde_ratio, model.reads("nu_tilde_ratio")),
                ("freestream.turbulence_intensity", levels.intensity, model.reads("turbulence_intensity")),
                ("freestream.viscosity_ratio", levels.viscosity_ratio, model.reads("viscosity_ratio")),
            ];
            all.extend(numbers.into_iter().filter(|it| it.2).map(|(key, value, _)| (key, number(value))));
        }
        match self.march {
            March::Steady { method, orders, max_iterations, .. } => all.extend([
                ("steady.method", method.name().into()),
                ("steady.orders", number(orders)),
                ("steady.max_iterations", number(max_iterations as f64)),
            ]),
            March::Unsteady { method, inner_orders, inner_iterations, step, .. } => {
                all.push(("unsteady.method", method.name().into()));
                if self.march.is_implicit() {
                    all.push(("unsteady.inner_orders", number(inner_orders)));
                    all.push(("unsteady.inner_iterations", number(inner_iterations as f64)));
                }
                all.extend(if let Step::Cfl(cfl) = step { Some(("unsteady.cfl", number(cfl))) } else { None });
            }
        }
        all
    }
}
