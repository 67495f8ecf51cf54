//! The report's table of a machine's blade rows, and its charts of the flow from hub to casing.

use maud::{Markup, html};

use super::page::table;
use crate::output::chart::{Chart, Curve, Scale, short};
use crate::output::machine::profiles::{Profile, Profiles};
use crate::output::{MeanFlow, Summary};
use crate::solver::Problem;

/// More would share their colours.
const PROFILES_IN_A_CHART: usize = 6;

/// In the order of the mesh.
pub fn performance(problem: &Problem, summary: &Summary) -> Markup {
    let header = [
        "Row",
        "Passages",
        "Total pressure ratio",
        "Total temperature ratio",
        "Efficiency",
        "Loss",
        "Relative Mach in",
        "Relative Mach out",
        "Relative angle in, °",
        "Relative angle out, °",
        "Power, W",
    ];
    let rows = problem.rows.iter().filter_map(|row| {
        let it = summary.rows.get(&row.name)?;
        let flow = it.through_flow;
        let numbers = [
            it.wheel.map(|it| it.passages),
            flow.map(|it| it.total_pressure_ratio),
            flow.map(|it| it.total_temperature_ratio),
            flow.and_then(|it| it.isentropic_efficiency),
            flow.map(|it| it.loss_coefficient),
            flow.map(|it| it.inlet.relative_mach),
            flow.map(|it| it.outlet.relative_mach),
            flow.and_then(|it| it.inlet.relative_flow_angle),
            flow.and_then(|it| it.outlet.relative_flow_angle),
            it.wheel.map_or(it.shaft, |it| it.shaft).map(|it| it.power),
        ];
        let text = |column: usize| numbers[column - 1].map(short).unwrap_or_default();
        Some(std::array::from_fn(|column| if column == 0 { row.name.clone() } else { text(column) }))
    });
    html! { @if !summary.rows.is_empty() { h2 { "Blade rows" } (table(header, rows)) } }
}

/// At the machine's entry, the exit of each row, and the case's stations.
pub fn profiles(Profiles { stations, ends }: &Profiles) -> Vec<Chart> {
    let is_shown = |it: &&Profile| match it.name.strip_prefix("rows.") {
        Some(name) => name.ends_with(".outlet"),
        None => it.name.ends_with(".inlet") || ends.len() <= 2,
    };
    let shown: Vec<_> = ends.iter().filter(is_shown).chain(stations).filter(|it| it.bands.len() > 1).collect();
    let chart = |profiles: &[&Profile], x: &str, value: fn(MeanFlow) -> Option<f64>| {
        let curve = |profile: &&Profile| {
            let points = profile.bands.iter().filter_map(|it| Some((value(it.means.mean)?, it.span)));
            Curve::line(&profile.name, points)
        };
        let curves: Vec<_> = profiles.iter().map(curve).collect();
        let y = if let [only] = profiles { format!("span at {}", only.name) } else { "span".into() };
        curves.iter().any(|it| !it.pieces[0].is_empty()).then(|| Chart { x: x.into(), y, scale: Scale::Linear, curves })
    };
    let charts = |profiles: &[&Profile]| {
        [
            chart(profiles, "total pressure ratio", |it| it.total_pressure_ratio),
            chart(profiles, "total temperature ratio", |it| it.total_temperature_ratio),
            // Ahead of a rotor, the ratio of two tiny changes would take the whole axis.
            chart(profiles, "isentropic efficiency", |it| {
                it.isentropic_efficiency.filter(|it| (0.0..1.2).contains(it))
            }),
            chart(profiles, "relative Mach number", |it| Some(it.relative_mach)),
            chart(profiles, "flow angle, °", |it| Some(it.flow_angle)),
            chart(profiles, "relative flow angle, °", |it| Some(it.relative_flow_angle)),
        ]
    };
    shown.chunks(PROFILES_IN_A_CHART).flat_map(charts).flatten().collect()
}
