//! SU2's Giles and Riemann boundaries, and the blade rows that they bound.

use super::config::Entry;
use super::{Source, quoted};
use crate::case::Checked;

/// Each has a name, a kind, two values and a direction. Giles's have two factors of relaxation too.
pub const MARKERS: [(&str, usize); 2] = [("MARKER_RIEMANN", 7), ("MARKER_GILES", 9)];
/// Each row's inflow and outflow, in the order of the flow.
pub const ROWS: &str = "MARKER_TURBOMACHINERY";

pub fn is_mixing_side(row: &[String]) -> bool {
    ["MIXING_IN", "MIXING_OUT"].contains(&row[1].to_uppercase().trim_end_matches("_1D"))
}

/// The markers of a zone that take their values from a mixing plane.
pub fn mixing_sides<'a>(source: &Source<'a>) -> Checked<Vec<(&'a Entry, &'a str)>> {
    let mut sides = Vec::new();
    for (key, width) in MARKERS {
        let rows = source.rows(key, width)?.into_iter().filter(|(_, row)| is_mixing_side(row));
        sides.extend(rows.map(|(entry, row)| (entry, row[0].as_str())));
    }
    Ok(sides)
}

/// A marker's type, and its other lines.
pub fn condition(
    source: &Source,
    entry: &Entry,
    row: &[String],
    warnings: &mut Vec<String>,
) -> Checked<(&'static str, String)> {
    let (name, kind, values) = (source.name(&row[0]), row[1].to_uppercase(), entry.numbers(&row[2..])?);
    let pressure = format!("pressure = {:?}\n", values[0]);
    let (kind, mut keys) = match kind.as_str() {
        "TOTAL_CONDITIONS_PT" | "TOTAL_CONDITIONS_PT_1D" => {
            let totals = format!("total_pressure = {:?}\ntotal_temperature = {:?}\n", values[0], values[1]);
            ("inlet", format!("{totals}direction = {}\n", direction(source, &source.vector(&values[2..5]))?))
        }
        "STATIC_PRESSURE" => ("outlet", pressure),
        "STATIC_PRESSURE_1D" | "GLOBAL_STATIC_PRESSURE" => {
            warnings.extend((!source.is_planar()).then(|| {
                format!("SU2 holds the mean pressure over all of `{name}`, and this case holds it at each radius")
            }));
            ("outlet", pressure)
        }
        "RADIAL_EQUILIBRIUM" => {
            warnings
                .push(format!("SU2 holds the pressure of `{name}` at midspan, and this case at the hub: adjust it"));
            ("outlet", pressure + "radial_equilibrium = true\n")
        }
        "MASS_FLOW_OUTLET" => {
            warnings
                .push(format!("check that the mass flow of `{name}` is that of the mesh's passages, not the wheel's"));
            ("outlet", format!("mass_flow = {:?}\n", values[0]))
        }
        _ => return Err(entry.lacking(&format!("has {kind}, a kind of boundary"))),
    };
    if entry.key == "MARKER_GILES" && source.config.word("SPATIAL_FOURIER") == "YES" {
        keys += "non_reflecting = true\n";
    }
    Ok((kind, keys))
}

/// In a turbomachine, whose axis is z, SU2's components are streamwise, pitchwise and spanwise.
fn direction(source: &Source, given: &[f64]) -> Checked<String> {
    let (config, [stream, pitch, span]) = (source.config, [given[0], given[1], given[2]]);
    if !source.is_turbomachine() {
        return Ok(format!("{given:?}"));
    }
    let entry = config.entry("TURBOMACHINERY_KIND");
    let kind = entry.and_then(|entry| Some((entry, entry.words.get(source.zone.map_or(0, |zone| zone.0))?)));
    let Some((entry, kind)) = kind else {
        return Err(crate::InputError::new("`TURBOMACHINERY_KIND` needs a kind for each zone")
            .with_help("an inlet's direction depends on it: give AXIAL, CENTRIFUGAL or CENTRIPETAL"));
    };
    let [radial, tangential, axial] = match kind.to_uppercase().as_str() {
        "AXIAL" if source.mesh_for("TURBOMACHINERY_KIND")?.dimension == 2 => return Ok(format!("{given:?}")),
        "AXIAL" | "AXIAL_CENTRIFUGAL" => [span, pitch, stream],
        "CENTRIFUGAL" => [stream, pitch, span],
        // The pitchwise direction turns round with the streamwise one.
        "CENTRIPETAL" | "CENTRIPETAL_AXIAL" => [0.0 - stream, 0.0 - pitch, span],
        _ => return Err(entry.lacking(&format!("has {kind}, a kind of machine"))),
    };
    Ok(format!("{{ radial = {radial:?}, tangential = {tangential:?}, axial = {axial:?} }}"))
}

/// `[machine]`, from the first row's inflow to the last one's outflow.
pub fn machine(sources: &[Source]) -> Checked<String> {
    let rows = sources[0].config.rows(ROWS, 2)?;
    let (Some((entry, first)), Some((_, last))) = (rows.first(), rows.last()) else { return Ok(String::new()) };
    let name = |source: Option<&Source>, marker: &str| {
        let name = source.map(|source| quoted(source.name(marker)));
        name.ok_or_else(|| entry.error(&format!("names `{marker}`, which the mesh lacks")))
    };
    let inlet = name(sources.iter().find(|source| source.has(&first[0])), &first[0])?;
    let outlet = name(sources.iter().rfind(|source| source.has(&last[1])), &last[1])?;
    Ok(format!("\n[machine]\ninlet = {inlet}\noutlet = {outlet}\n"))
}
