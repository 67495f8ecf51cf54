//! The markers of an SU2 case.

use super::config::{Config, Entry};
use super::keys::refuse_other_choices;
use super::motion::rotation;
use super::stream::Stream;
use super::{Source, quoted, turbomachinery};
use crate::case::syntax::hint::as_key;
use crate::case::{Checked, Model};
use crate::math::Vec3;

/// Each marker, and the words that follow each of its names.
const MARKERS: [(&str, usize); 9] = [
    ("MARKER_EULER", 0),
    ("MARKER_HEATFLUX", 1),
    ("MARKER_ISOTHERMAL", 1),
    ("MARKER_SYM", 0),
    ("MARKER_FAR", 0),
    ("MARKER_INLET", 5),
    ("MARKER_OUTLET", 1),
    ("MARKER_SUPERSONIC_INLET", 5),
    ("MARKER_SUPERSONIC_OUTLET", 0),
];

/// In a case with no free stream, the inlets have its turbulence.
pub fn conditions(source: &Source, stream: &Stream, has_stream: bool, warnings: &mut Vec<String>) -> Checked<String> {
    let (config, mut text) = (source.config, String::new());
    if source.model.is_turbulent() {
        refuse_wall_models(config)?;
    }
    for (marker, width) in MARKERS.map(|(marker, count)| (marker, count + 1)).into_iter().chain(turbomachinery::MARKERS)
    {
        let is_characteristic = turbomachinery::MARKERS.contains(&(marker, width));
        for (entry, row) in source.rows(marker, width)? {
            if is_characteristic && turbomachinery::is_mixing_side(row) {
                continue;
            }
            let (kind, mut keys) = condition(source, stream, entry, row, warnings)?;
            if kind == "inlet" {
                let own = if is_characteristic { String::new() } else { inlet_turbulence(source, &row[0])? };
                keys += if own.is_empty() && !has_stream { &stream.turbulence } else { &own };
            }
            text += &format!("\n[boundary.{}]\ntype = \"{kind}\"\n{keys}", as_key(source.name(&row[0])));
        }
    }
    Ok(text)
}

/// A marker's type, and its other lines.
fn condition(
    source: &Source,
    stream: &Stream,
    entry: &Entry,
    row: &[String],
    warnings: &mut Vec<String>,
) -> Checked<(&'static str, String)> {
    let (config, name, is_viscous) = (source.config, &row[0], source.model != Model::Euler);
    // The third key takes three numbers.
    let fill = |keys: &[&str], words: &[String]| {
        let values = entry.numbers(words)?;
        let line = |(place, key): (usize, &&str)| match place {
            2 => format!("{key} = {:?}\n", source.vector(&values[2..])),
            _ => format!("{key} = {:?}\n", values[place]),
        };
        Checked::Ok(keys.iter().enumerate().map(line).collect::<String>())
    };
    Ok(match &entry.key["MARKER_".len()..] {
        "EULER" if is_viscous => ("slip", String::new()),
        "HEATFLUX" if is_viscous => ("wall", fill(&["heat_flux"], &row[1..])? + &wall_motion(config, name)?),
        "ISOTHERMAL" if is_viscous => ("wall", fill(&["temperature"], &row[1..])? + &wall_motion(config, name)?),
        "EULER" | "HEATFLUX" | "ISOTHERMAL" => ("wall", String::new()),
        "SYM" => ("symmetry", String::new()),
        "FAR" => ("farfield", String::new()),
        "INLET" => {
            refuse_other_choices(config, &[("INLET_TYPE", &["TOTAL_CONDITIONS", "MASS_FLOW"])])?;
            let is_normal = config.word("INLET_USE_NORMAL") == "YES";
            let keys = match config.word("INLET_TYPE").as_str() {
                "MASS_FLOW" => {
                    warnings.push(format!(
                        "SU2 holds the density and the velocity all over `{name}`: this case holds their mass flow, \
                         with a total temperature that is estimated from the outlet's pressure"
                    ));
                    mass_flow_inlet(source, stream, entry, row, is_normal)?
                }
                _ => fill(
                    &["total_temperature", "total_pressure", "direction"][..3 - usize::from(is_normal)],
                    &row[1..],
                )?,
            };
            ("inlet", keys)
        }
        "OUTLET" => ("outlet", fill(&["pressure"], &row[1..])?),
        "SUPERSONIC_INLET" => ("supersonic_inlet", fill(&["temperature", "pressure", "velocity"], &row[1..])?),
        "SUPERSONIC_OUTLET" => ("supersonic_outlet", String::new()),
        _ => turbomachinery::condition(source, entry, row, warnings)?,
    })
}

/// The row has a density, a speed and a direction.
fn mass_flow_inlet(
    source: &Source,
    stream: &Stream,
    entry: &Entry,
    row: &[String],
    is_normal: bool,
) -> Checked<String> {
    let (mesh, values) = (source.mesh_for("INLET_TYPE= MASS_FLOW")?, entry.numbers(&row[1..])?);
    let inlet =
        source.boundary(&row[0]).ok_or_else(|| entry.error(&format!("names `{}`, which the mesh lacks", row[0])))?;
    let (density, speed, direction) = (values[0], values[1], source.vector(&values[2..]));
    let unit = Vec3::new(direction[0], direction[1], direction[2]).unit();
    let across = |normal: &Vec3| if is_normal { normal.length() } else { -normal.dot(unit) };
    let flow = density * speed * mesh.face_normals[inlet.faces.clone()].iter().map(across).sum::<f64>();

    let pressure = match source.config.rows("MARKER_OUTLET", 2)?.first() {
        Some((entry, row)) => entry.numbers(&row[1..])?[0],
        None => stream.pressure,
    };
    let temperature = stream.gas.total_temperature(pressure / (density * stream.gas.gas_constant), speed);
    let direction = if is_normal { String::new() } else { format!("direction = {direction:?}\n") };
    Ok(format!("mass_flow = {flow:?}\ntotal_temperature = {temperature:?}\n{direction}"))
}

fn inlet_turbulence(source: &Source, name: &str) -> Checked<String> {
    let mut keys = vec!["nu_tilde_ratio", "turbulence_intensity", "viscosity_ratio"];
    keys.retain(|key| source.model.reads(key));
    if keys.is_empty() {
        return Ok(String::new());
    }
    let rows = source.config.rows("MARKER_INLET_TURBULENT", 1 + keys.len())?;
    let Some((entry, row)) = rows.into_iter().find(|(_, row)| row[0] == name) else { return Ok(String::new()) };
    Ok(keys.iter().zip(entry.numbers(&row[1..])?).map(|(key, value)| format!("{key} = {value:?}\n")).collect())
}

/// Our law of the wall stands for SU2's standard wall function.
fn refuse_wall_models(config: &Config) -> Checked<()> {
    let Some(entry) = config.entry("MARKER_WALL_FUNCTIONS") else { return Ok(()) };
    for (key, usual) in [("WALLMODEL_KAPPA", 0.41), ("WALLMODEL_B", 5.5)] {
        let is_used = entry.words.iter().any(|kind| kind.eq_ignore_ascii_case("STANDARD_WALL_FUNCTION"));
        if let Some(constant) = config.entry(key).filter(|_| is_used)
            && (config.number(key, usual)? / usual - 1.0).abs() > 0.1
        {
            return Err(constant.lacking("is far from the usual value, and so gives a law of the wall"));
        }
    }
    // The transition model has no wall law.
    let known =
        &["NO_WALL_FUNCTION", "STANDARD_WALL_FUNCTION"][..if config.word("KIND_TRANS_MODEL") == "LM" { 1 } else { 2 }];
    let mut kinds = entry.words.iter().skip(1).step_by(2);
    match kinds.find(|kind| !known.contains(&&kind.to_uppercase()[..])) {
        Some(kind) => Err(entry.lacking(&format!("has {kind}, a model of the wall"))),
        None => Ok(()),
    }
}

fn wall_motion(config: &Config, name: &str) -> Checked<String> {
    if config.entry("MARKER_SHROUD").is_some_and(|entry| entry.words.iter().any(|it| it == name)) {
        return Ok("velocity = [0, 0, 0]\n".to_owned());
    }
    let moving = (config.word("SURFACE_MOVEMENT") == "MOVING_WALL").then(|| config.entry("MARKER_MOVING")).flatten();
    let Some((entry, place)) = moving.and_then(|entry| Some((entry, entry.words.iter().position(|it| it == name)?)))
    else {
        return Ok(String::new());
    };
    let vector =
        |key| config.numbers(key).map(|all| all.get(3 * place..3 * place + 3).map_or(vec![0.0; 3], <[f64]>::to_vec));
    let (velocity, angular_velocity, origin) =
        (vector("SURFACE_TRANSLATION_RATE")?, vector("SURFACE_ROTATION_RATE")?, vector("SURFACE_MOTION_ORIGIN")?);
    match (velocity == [0.0; 3], angular_velocity == [0.0; 3]) {
        (_, true) => Ok(format!("velocity = {velocity:?}\n")),
        (true, _) => Ok(rotation(&angular_velocity, &origin)),
        _ => Err(entry.lacking("has a wall that both slides and spins, a motion")),
    }
}

pub fn periodic_pairs(source: &Source) -> Checked<String> {
    let mut text = String::new();
    for (entry, row) in source.rows("MARKER_PERIODIC", 11)? {
        text +=
            &format!("\n[[periodic]]\npair = [{}, {}]\n", quoted(source.name(&row[0])), quoted(source.name(&row[1])));
        let numbers = entry.numbers(&row[2..])?;
        let (origin, angles, shift) = (&numbers[..3], &numbers[3..6], &numbers[6..]);
        let rotated_axes: Vec<usize> = (0..3).filter(|&axis| angles[axis] != 0.0).collect();
        text += &match (&rotated_axes[..], shift == [0.0; 3]) {
            ([], false) => format!("translation = {shift:?}\n"),
            (&[axis], true) => {
                let direction = [0, 1, 2].map(|other| u8::from(other == axis));
                format!("rotation = {{ axis = {direction:?}, origin = {origin:?}, angle = {:?} }}\n", angles[axis])
            }
            _ => "# The motion is found from the mesh.\n".to_owned(),
        };
    }
    Ok(text)
}
