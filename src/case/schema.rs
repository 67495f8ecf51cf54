//! Which keys exist.

use super::syntax::document::Value;
use super::{Boundary, Checked, Node, hint};
use crate::InputError;

const STATE: &[&str] = &["density", "pressure", "temperature", "velocity", "nu_tilde", "region"];
const PROFILE: &[&str] = &["file", "column", "along", "points"];
const CYLINDRICAL: &[&str] = &["radial", "tangential", "axial"];
const ROTATION: &[&str] = &["axis", "origin", "rate", "rpm"];
const REGION: &[&str] = &["min", "max", "density", "pressure", "temperature", "velocity"];

/// Each table and its keys, outer tables first. `*` is any name or position.
#[rustfmt::skip]
const TABLES: &[(&str, &[&str])] = &[
    ("", &["mesh", "physics", "gas", "freestream", "initial", "exact", "frame", "zone", "boundary", "periodic",
           "interface", "machine", "reference", "numerics", "steady", "unsteady", "source", "output"]),
    ("mesh", &["file", "box", "scale", "boundaries"]),
    ("mesh.box", &["cubes", "shape", "size"]),
    ("physics", &["model", "axisymmetric", "body_force", "gravity", "ft2", "rotation_correction", "variant", "sustain",
                  "qcr", "transition", "hybrid", "subgrid_constant"]),
    ("gas", &["gamma", "cp", "gas_constant", "viscosity", "sutherland", "prandtl", "turbulent_prandtl"]),
    ("gas.sutherland", &["viscosity", "temperature", "constant"]),
    ("freestream", &["mach", "speed", "alpha", "cl", "beta", "up", "altitude", "temperature", "pressure", "reynolds",
                     "reynolds_length", "nu_tilde_ratio", "turbulence_intensity", "viscosity_ratio"]),
    ("initial", STATE),
    ("initial.region.*", REGION),
    ("exact", STATE),
    ("exact.region.*", REGION),
    ("frame", &["rotation"]),
    ("frame.rotation", ROTATION),
    ("zone.*", &["rotation", "velocity"]),
    ("zone.*.rotation", ROTATION),
    ("boundary.*", &["type", "pressure", "temperature", "velocity", "total_pressure", "total_temperature",
                     "direction", "nu_tilde_ratio", "turbulence_intensity", "viscosity_ratio", "heat_flux",
                     "rotation", "mass_flow", "radial_equilibrium", "non_reflecting", "backflow_temperature",
                     "wall_law", "vortex"]),
    ("boundary.*.rotation", ROTATION),
    ("periodic.*", &["pair", "translation", "rotation"]),
    ("periodic.*.rotation", &["axis", "origin", "angle"]),
    ("interface.*", &["pair", "type"]),
    ("machine", &["inlet", "outlet"]),
    ("reference", &["area", "length", "origin", "boundaries", "pressure", "density", "speed"]),
    ("numerics", &["flux", "order", "turbulence_order", "gradient", "limiter", "limiter_threshold", "kappa",
                   "shock_fix", "scatter", "precision"]),
    ("steady", &["method", "orders", "loads_within", "max_iterations", "cfl"]),
    ("unsteady", &["method", "end_time", "cfl", "dt", "max_steps", "inner_orders", "inner_iterations"]),
    ("source", &["mass", "momentum", "energy", "nu_tilde"]),
    ("output", &["volume", "every", "checkpoint_every", "average_from", "probes", "fields", "sections", "stations"]),
    ("output.sections", &["x", "y", "z", "span"]),
];

/// Tables whose keys are the user's own names.
const TABLES_OF_NAMES: &[&str] = &["boundary", "zone", "output.probes", "output.stations"];
const LISTS_OF_TABLES: &[&str] = &["periodic", "interface", "initial.region", "exact.region"];

/// Values that may be written as tables, and the keys that they then take.
const MAYBE_TABLES: &[(&str, &[&str])] = &[
    ("boundary.*.total_pressure", PROFILE),
    ("boundary.*.total_temperature", PROFILE),
    ("boundary.*.pressure", PROFILE),
    ("boundary.*.temperature", PROFILE),
    ("boundary.*.nu_tilde_ratio", PROFILE),
    ("boundary.*.turbulence_intensity", PROFILE),
    ("boundary.*.viscosity_ratio", PROFILE),
    ("boundary.*.direction", CYLINDRICAL),
    ("boundary.*.direction.*", PROFILE),
    ("boundary.*.velocity", CYLINDRICAL),
    ("boundary.*.velocity.*", PROFILE),
];

/// Refuses keys that are unknown, and tables that are not tables.
pub(super) fn check(root: &Node) -> Checked<()> {
    for list in LISTS_OF_TABLES.iter().flat_map(|path| root.select(path)) {
        list.list_that("a list of tables", &format!("[[{}]], with double brackets", list.key), |_| true)?;
    }
    for table in TABLES_OF_NAMES.iter().flat_map(|path| root.select(path)) {
        entries(table)?;
    }
    for (pattern, keys) in TABLES.iter().chain(MAYBE_TABLES) {
        let is_required = TABLES.iter().any(|(required, _)| required == pattern);
        for table in root.select(pattern).into_iter().filter(|it| is_required || matches!(it.value, Value::Table(_))) {
            if let Some(entry) = entries(table)?.iter().find(|entry| !keys.contains(&entry.name.as_str())) {
                let of_type = Boundary::keys_of(table).filter(|_| *pattern == "boundary.*");
                return Err(unknown_key(entry, of_type.as_deref().unwrap_or(keys)));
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
            None if pattern.starts_with("boundary.") || pattern.starts_with("zone.") => {
                format!("[{}]", pattern.replace('*', "NAME"))
            }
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
