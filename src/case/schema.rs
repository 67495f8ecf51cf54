//! Which keys exist, and which are known but not supported.

use super::document::{Node, Value};
use super::{Boundary, Checked, hint};
use crate::InputError;

const STATE: &[&str] = &["density", "pressure", "temperature", "velocity", "nu_tilde", "region"];
const REGION: &[&str] = &["min", "max", "density", "pressure", "temperature", "velocity"];

/// Each table and its keys, outer tables first. `*` is any name or position.
#[rustfmt::skip]
const TABLES: &[(&str, &[&str])] = &[
    ("", &["mesh", "physics", "gas", "freestream", "initial", "exact", "boundary", "periodic", "reference",
           "numerics", "steady", "unsteady", "source", "output"]),
    ("mesh", &["file", "box", "scale"]),
    ("mesh.box", &["cubes", "shape", "size"]),
    ("physics", &["model"]),
    ("gas", &["gamma", "gas_constant", "viscosity", "prandtl", "turbulent_prandtl"]),
    ("freestream", &["mach", "alpha", "beta", "up", "temperature", "pressure", "reynolds", "reynolds_length",
                     "nu_tilde_ratio", "turbulence_intensity", "viscosity_ratio"]),
    ("initial", STATE),
    ("initial.region.*", REGION),
    ("exact", STATE),
    ("exact.region.*", REGION),
    ("boundary.*", &["type", "pressure", "temperature", "velocity", "total_pressure", "total_temperature",
                     "direction", "nu_tilde_ratio", "turbulence_intensity", "viscosity_ratio", "heat_flux",
                     "rotation"]),
    ("boundary.*.rotation", &["axis", "origin", "rate"]),
    ("periodic.*", &["pair", "translation", "rotation"]),
    ("periodic.*.rotation", &["axis", "origin", "angle"]),
    ("reference", &["area", "length", "origin", "boundaries", "pressure", "density", "speed"]),
    ("numerics", &["flux", "order", "gradient", "limiter", "limiter_threshold", "kappa", "shock_fix", "scatter",
                   "precision"]),
    ("steady", &["method", "orders", "max_iterations", "cfl"]),
    ("unsteady", &["method", "end_time", "cfl", "dt", "max_steps"]),
    ("source", &["mass", "momentum", "energy", "nu_tilde"]),
    ("output", &["volume", "every", "checkpoint_every", "probes"]),
];

/// Tables whose keys are the user's own names.
const TABLES_OF_NAMES: &[&str] = &["boundary", "output.probes"];
const LISTS_OF_TABLES: &[&str] = &["periodic", "initial.region", "exact.region"];

/// When a key is refused.
enum When {
    Always,
    Is(&'static [&'static str]),
    IsTable,
}

/// What this version lacks: the table, its keys, when they are refused, and what to do instead.
#[rustfmt::skip]
const UNSUPPORTED: &[(&str, &[&str], When, &str)] = &[
    ("physics", &["model"], When::Is(&["smagorinsky", "wale"]), "use \"laminar\", \"sa\" or \"sst\""),
    ("unsteady", &["method"], When::Is(&["bdf2"]), "use \"explicit\""),
    ("", &["frame"], When::Always, "remove it to solve in a frame at rest"),
    ("boundary.*", &["mass_flow"], When::Always, "give an inlet `total_pressure`, and an outlet `pressure`"),
    ("boundary.*", &["radial_equilibrium"], When::Always, "remove it for a uniform pressure"),
    ("boundary.*", &["direction"], When::IsTable, "give it as [x, y, z]"),
];

/// Refuses keys that are unknown or unsupported, and tables that are not tables.
pub(super) fn check(root: &Node) -> Checked<()> {
    refuse_unsupported(root)?;
    for list in LISTS_OF_TABLES.iter().flat_map(|path| root.select(path)) {
        list.list_that("a list of tables", &format!("[[{}]], with double brackets", list.key), |_| true)?;
    }
    for table in TABLES_OF_NAMES.iter().flat_map(|path| root.select(path)) {
        entries(table)?;
    }
    for (pattern, keys) in TABLES {
        for table in root.select(pattern) {
            if let Some(entry) = entries(table)?.iter().find(|entry| !keys.contains(&entry.name.as_str())) {
                let of_type = Boundary::keys_of(table).filter(|_| *pattern == "boundary.*");
                return Err(unknown_key(entry, of_type.as_deref().unwrap_or(keys)));
            }
        }
    }
    Ok(())
}

fn refuse_unsupported(root: &Node) -> Checked<()> {
    for (pattern, names, when, help) in UNSUPPORTED {
        for table in root.select(pattern) {
            for entry in names.iter().filter_map(|name| table.get(name)) {
                let form = match (when, &entry.value) {
                    (When::Always, _) => String::new(),
                    (When::Is(words), Value::Text(word)) if words.contains(&word.as_str()) => format!(" = {word:?}"),
                    (When::IsTable, Value::Table(_)) => " in cylindrical components".to_owned(),
                    _ => continue,
                };
                let message = format!("`{}`{form} is not supported in this version", entry.key);
                return Err(entry.error(message).with_help(*help));
            }
        }
    }
    Ok(())
}

fn entries(table: &Node) -> Checked<&[Node]> {
    match &table.value {
        Value::Table(entries) => Ok(entries),
        _ => Err(table.must_be("a table", "put its keys under a [header] in single brackets, or in { braces }")),
    }
}

fn unknown_key(entry: &Node, keys: &[&str]) -> InputError {
    let homes: Vec<_> = (TABLES.iter().filter(|(_, keys)| keys.contains(&entry.name.as_str())))
        .map(|&(pattern, _)| match pattern.strip_suffix(".*") {
            Some(list) if LISTS_OF_TABLES.contains(&list) => format!("[[{list}]]"),
            Some(table) => format!("[{table}.NAME]"),
            None if pattern.starts_with("boundary.") => format!("[{}]", pattern.replace('*', "NAME")),
            None if pattern.is_empty() => "the top level".to_owned(),
            None => format!("[{}]", pattern.replace(".*", "")),
        })
        .collect();
    let mut help = hint::choose(&entry.name, "the keys here are", keys);
    if !homes.is_empty() {
        help = format!("`{}` belongs in {}; {help}", entry.name, homes.join(" or "));
    }
    let kind = if matches!(entry.value, Value::Table(_)) { "table" } else { "key" };
    entry.error(format!("unknown {kind} `{}`", entry.key)).with_help(help)
}
