//! `sweep.html`: the polar or the speed lines of a sweep, and a table that links to each point's own report.

use std::path::Path;

use maud::html;

use super::page::{self, charts};
use crate::Result;
use crate::output::chart::{Chart, short};

/// The column that is 1 at the last sound point of a speed line that ends in stall.
pub const STALL_POINT: &str = "stall_point";

/// The columns of `sweep.csv` that the page shows, with their titles.
const SHOWN: [(&str, &str); 12] = [
    ("iterations", "Steps"),
    ("residual_drop", "Orders"),
    ("alpha", "α, °"),
    ("cl", "CL"),
    ("cd", "CD"),
    ("cm", "CM"),
    ("lift_to_drag", "L/D"),
    ("turbomachinery.mass_flow", "Mass flow, kg/s"),
    ("turbomachinery.total_pressure_ratio", "Total pressure ratio"),
    ("turbomachinery.isentropic_efficiency", "Efficiency"),
    ("turbomachinery.loss_coefficient", "Loss"),
    (STALL_POINT, "Last before stall"),
];

/// One run of a sweep.
pub struct Point {
    pub values: Vec<String>,
    pub status: String,
    pub folder: String,
    /// It has none if it did not run.
    pub numbers: Vec<(String, f64)>,
    pub warnings: Vec<String>,
}

impl Point {
    pub fn get(&self, column: &str) -> Option<f64> {
        self.numbers.iter().find(|(name, _)| name == column).map(|&(_, number)| number)
    }

    /// Whether it got to its end with no reversed flow.
    pub fn is_sound(&self) -> bool {
        matches!(self.status.as_str(), "converged" | "finished") && self.get("reversed_flow") != Some(1.0)
    }
}

pub fn write(path: &Path, keys: &[String], points: &[Point], plots: Vec<Chart>) -> Result<()> {
    let is_varied = |column: &str| keys.iter().any(|key| key.strip_prefix("freestream.") == Some(column));
    let is_shown = |column: &str| !is_varied(column) && points.iter().any(|point| point.get(column).is_some());
    let columns: Vec<_> = SHOWN.into_iter().filter(|(column, _)| is_shown(column)).collect();
    let sound = points.iter().filter(|point| point.is_sound()).count();
    let body = html! {
        p { (sound) " of " (points.len()) " points got to their end with no reversed flow. Only those are plotted." }
        @for point in points { @for warning in &point.warnings {
            p.warning { "Warning at " (point.values.join(", ")) ": " (warning) }
        } }
        (charts("Charts", plots))
        h2 { "Points" }
        div.wide { table {
            tr { @for key in keys { th { (key) } } th { "Status" } @for (_, title) in &columns { th { (title) } } th {} }
            @for point in points { tr {
                @for value in &point.values { td { (value) } }
                td { (point.status.replace('_', " ")) }
                @for (column, _) in &columns { td { (point.get(column).map(short).unwrap_or_default()) } }
                td { @if !point.numbers.is_empty() { a href={ (point.folder) "/report.html" } { "Report" } } }
            } }
        } }
    };
    page::write(path, &format!("Sweep of {}", keys.join(" and ")), body)
}
