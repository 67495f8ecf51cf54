//! The interfaces between the zones of an SU2 case.

use super::config::Entry;
use super::{Source, motion, quoted, turbomachinery};
use crate::case::Checked;

const MIXING_PLANES: &str = "MARKER_MIXINGPLANE_INTERFACE";

/// A boundary's zone, and its name in the mesh.
type Side<'a> = (usize, &'a str);

pub fn tables(sources: &[Source]) -> Checked<String> {
    let mut sliding = Vec::new();
    for (zone, source) in sources.iter().enumerate() {
        let rows = source.rows("MARKER_FLUID_INTERFACE", 1)?;
        sliding.extend(rows.into_iter().map(|(entry, row)| (entry, (zone, source.name(&row[0])))));
    }
    let (mut text, mut paired) = (String::new(), Vec::new());
    // A mixing plane may be under both keys.
    for key in [MIXING_PLANES, "MARKER_ZONE_INTERFACE"] {
        for source in sources {
            for (entry, row) in source.config.rows(key, 2)? {
                let Some(sides) = sides(sources, entry, row, &paired)? else { continue };
                let kind = if key == MIXING_PLANES {
                    "mixing_plane"
                } else if sides.iter().all(|side| sliding.iter().any(|it| it.1 == *side)) {
                    kind(sides.map(|side| &sources[side.0]))?
                } else {
                    let error = entry.error(&format!("pairs `{}` and `{}`, but nothing says how", row[0], row[1]));
                    return Err(error.with_help(format!("list them in `MARKER_FLUID_INTERFACE` or `{MIXING_PLANES}`")));
                };
                let [first, second] = sides.map(|side| quoted(side.1));
                text += &format!("\n[[interface]]\npair = [{first}, {second}]\ntype = \"{kind}\"\n");
                paired.push(sides);
            }
        }
    }

    let mut marked: Vec<_> = sliding.into_iter().map(|(entry, side)| (entry, side, "MARKER_ZONE_INTERFACE")).collect();
    for (zone, source) in sources.iter().enumerate() {
        let sides = turbomachinery::mixing_sides(source)?;
        marked.extend(sides.into_iter().map(|(entry, marker)| (entry, (zone, source.name(marker)), MIXING_PLANES)));
    }
    match marked.into_iter().find(|(_, side, _)| !paired.as_flattened().contains(side)) {
        Some((entry, (_, name), key)) => {
            Err(entry.error(&format!("has `{name}`, which is in no pair")).with_help(format!("pair it in `{key}`")))
        }
        None => Ok(text),
    }
}

/// The two boundaries that a row names, unless they are `paired` already.
fn sides<'a>(
    sources: &'a [Source],
    entry: &Entry,
    row: &[String],
    paired: &[[Side; 2]],
) -> Checked<Option<[Side<'a>; 2]>> {
    let called = |marker: &String| -> Vec<Side<'a>> {
        let found = sources.iter().enumerate().map(|(zone, source)| Some((zone, &source.boundary(marker)?.name[..])));
        found.flatten().collect()
    };
    let (firsts, seconds) = (called(&row[0]), called(&row[1]));
    let mut pairs: Vec<_> = firsts.iter().flat_map(|&a| seconds.iter().map(move |&b| [a, b])).collect();
    // With one name for both sides, each pair comes up in both orders.
    pairs.retain(|[a, b]| if row[0] == row[1] { a.0 < b.0 } else { a.0 != b.0 });
    let names = format!("`{}` and `{}`", row[0], row[1]);
    match pairs[..] {
        [[a, b]] if paired.contains(&[a, b]) || paired.contains(&[b, a]) => Ok(None),
        [sides] if sides.iter().any(|side| paired.as_flattened().contains(side)) => {
            Err(entry.lacking(&format!("pairs {names}, of which one has another partner, a kind of interface")))
        }
        [sides] => Ok(Some(sides)),
        [] => Err(entry.error(&format!("pairs {names}, which are not markers of two zones of the mesh"))),
        _ => Err(entry.error(&format!("pairs {names}, which several zones have")).with_help("rename the markers")),
    }
}

fn kind(sides: [&Source; 2]) -> Checked<&'static str> {
    let motions = [motion::line(sides[0])?, motion::line(sides[1])?];
    let slides = sides.iter().zip(&motions).any(|(side, line)| line.is_some() && motion::is_displaced(side.config));
    Ok(match motions[0] == motions[1] {
        true => "fixed",
        false if slides => "sliding",
        false => "frozen_rotor",
    })
}
