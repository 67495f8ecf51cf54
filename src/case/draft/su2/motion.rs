//! How the mesh of an SU2 case moves: as one frame, or zone by zone.

use super::Source;
use super::config::Config;
use super::keys::refuse_other_choices;
use crate::case::Checked;
use crate::case::syntax::hint::as_key;

/// The `rotation` line of a case, for an angular velocity.
pub fn rotation(angular_velocity: &[f64], origin: &[f64]) -> String {
    let rate = angular_velocity.iter().fold(0.0, |length: f64, &part| length.hypot(part));
    format!("rotation = {{ axis = {angular_velocity:?}, origin = {origin:?}, rate = {rate:?} }}\n")
}

fn vector(config: &Config, key: &str) -> Checked<[f64; 3]> {
    match (config.entry(key), &config.numbers(key)?[..]) {
        (_, &[x, y, z]) => Ok([x, y, z]),
        (Some(entry), [_, ..]) => Err(entry.error("needs 3 numbers")),
        _ => Ok([0.0; 3]),
    }
}

/// Whether the zone's mesh itself moves. Otherwise only the frame of its equations does, if anything.
pub fn is_displaced(config: &Config) -> bool {
    config.word("GRID_MOVEMENT") == "RIGID_MOTION"
}

/// The line that gives a zone its motion, if it has any.
pub fn line(source: &Source) -> Checked<Option<String>> {
    let (config, kind) = (source.config, source.config.word("GRID_MOVEMENT"));
    let kinds = &["ROTATING_FRAME", "STEADY_TRANSLATION", "RIGID_MOTION"];
    refuse_other_choices(config, &[("GRID_MOVEMENT", if source.zone.is_some() { kinds } else { &kinds[..1] })])?;
    let Some(entry) = config.entry("GRID_MOVEMENT").filter(|_| kinds.contains(&kind.as_str())) else { return Ok(None) };
    if is_displaced(config) {
        if config.word("TIME_DOMAIN") != "YES" {
            return Err(entry
                .error("= RIGID_MOTION needs an unsteady run")
                .with_help("use ROTATING_FRAME in a steady one"));
        }
        for key in ["PITCHING_AMPL", "PLUNGING_AMPL"] {
            if let Some(entry) = config.entry(key)
                && vector(config, key)? != [0.0; 3]
            {
                return Err(entry.lacking("makes the zone oscillate, a motion"));
            }
        }
    }
    let velocity = source.vector(&vector(config, "TRANSLATION_RATE")?);
    let angular_velocity = if kind == "STEADY_TRANSLATION" { [0.0; 3] } else { vector(config, "ROTATION_RATE")? };
    if let Some(entry) = config.entry("TRANSLATION_RATE").filter(|_| velocity != [0.0; 3]) {
        return match (source.zone, angular_velocity == [0.0; 3]) {
            (Some(_), true) => Ok(Some(format!("velocity = {velocity:?}\n"))),
            (Some(_), false) => Err(entry.lacking("moves a zone that also rotates, a motion")),
            (None, _) => Err(entry.lacking("moves the frame along, a motion")),
        };
    }
    let origin = vector(config, "MOTION_ORIGIN")?;
    Ok(match angular_velocity {
        [0.0, 0.0, 0.0] => None,
        // A turbomachine's flow directions are about +z, whichever way it turns.
        [0.0, 0.0, rate] if source.is_turbomachine() => {
            Some(format!("rotation = {{ axis = [0, 0, 1], origin = {origin:?}, rate = {rate:?} }}\n"))
        }
        _ => Some(rotation(&angular_velocity, &origin)),
    })
}

/// `[frame]`, or a `[zone]` for each that moves. If the case `needs_axis`, it is that of SU2's turbomachines.
pub fn tables(sources: &[Source], needs_axis: bool) -> Checked<String> {
    let (mut text, mut has_frame) = (String::new(), false);
    for source in sources {
        let Some(line) = line(source)? else { continue };
        has_frame |= source.zone.is_none();
        text += &match source.zone {
            Some((_, name)) => format!("\n[zone.{}]\n{line}", as_key(name)),
            None => format!("\n[frame]\n{line}"),
        };
    }
    if needs_axis && !has_frame {
        text.insert_str(0, "\n[frame]\nrotation = { axis = [0, 0, 1], rate = 0.0 }  # gives the machine's axis\n");
    }
    Ok(text)
}
