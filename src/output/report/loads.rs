//! The report's tables of loads.

use maud::{Markup, html};

use super::page::table;
use crate::output::chart::short;
use crate::output::loads::sections::Cut;
use crate::output::{Coefficients, Summary};
use crate::solver::Problem;

/// The whole, its parts by cause, and each wall's.
pub fn coefficients(problem: &Problem, summary: &Summary) -> Markup {
    let Some(it) = summary.coefficients.filter(|_| !problem.loaded_faces().is_empty()) else { return html! {} };
    let wholes = |it: Coefficients| [it.cl, it.cd, it.cs, it.cmx, it.cmy, it.cmz];
    let mut rows = vec![("All", wholes(it))];
    if problem.case.model.is_viscous() {
        rows.extend([
            (
                "By pressure",
                [it.cl_pressure, it.cd_pressure, it.cs_pressure, it.cmx_pressure, it.cmy_pressure, it.cmz_pressure],
            ),
            (
                "By friction",
                [it.cl_viscous, it.cd_viscous, it.cs_viscous, it.cmx_viscous, it.cmy_viscous, it.cmz_viscous],
            ),
        ]);
    }
    let walls: Vec<_> =
        summary.boundaries.iter().filter_map(|(name, it)| Some((&name[..], wholes(it.coefficients?)))).collect();
    rows.extend(walls.iter().filter(|_| walls.len() > 1));
    let row = |(name, values): (&str, [f64; 6])| {
        std::array::from_fn(|column| if column == 0 { name.to_owned() } else { short(values[column - 1]) })
    };
    html! { h2 { "Coefficients" } (table(["", "CL", "CD", "CS", "CMx", "CMy", "CMz"], rows.into_iter().map(row))) }
}

pub fn sections(cuts: &[Cut]) -> Markup {
    let rows = cuts.iter().filter_map(|Cut { summary: it, .. }| {
        Some([
            format!(
                "{}{} = {}",
                it.row.as_ref().map_or(String::new(), |row| format!("{row}, ")),
                it.along,
                short(it.station)
            ),
            short(it.chord),
            short(it.cl?),
            short(it.cd?),
            short(it.cm?),
        ])
    });
    let rows: Vec<_> = rows.collect();
    html! { @if !rows.is_empty() { h2 { "Sections" } (table(["Section", "Chord, m", "cl", "cd", "cm"], rows)) } }
}
