//! `sweep.csv`, `sweep.svg` and `sweep.html`: a row and a point for each run of a sweep.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::chart::{self, Chart, Curve, Scale};
use super::machine::stall_line::{Operation, last_before_stall};
use super::ownership::{is_ours, make_way};
use super::report::sweep::{self, Point, STALL_POINT};
use super::table::csv_text;
use super::{Coefficients, Summary, Turbomachinery};
use crate::{Error, Result, file};

const TABLE: &str = "sweep.csv";
const CHART: &str = "sweep.svg";
const REPORT: &str = "sweep.html";
const PRESSURE_RATIO: &str = "turbomachinery.total_pressure_ratio";

/// The table of a sweep. Its files are written again with each row, so a sweep that is cut off keeps them.
pub struct SweepTable {
    folder: PathBuf,
    keys: Vec<String>,
    rows: Vec<Point>,
    /// The folder, locked against a second sweep.
    _lock: Option<File>,
}

impl SweepTable {
    /// An empty table of the values of `keys`, whose points will have the folders `points` within `folder`. An earlier
    /// sweep there is moved into a folder of its own, with a warning.
    pub fn create(folder: &Path, keys: &[&str], points: &[String], warnings: &mut Vec<String>) -> Result<Self> {
        fs::create_dir_all(folder).map_err(Error::writing(folder))?;
        let lock = File::open(folder).ok();
        lock.iter().try_for_each(|lock| file::lock(lock, folder))?;
        [TABLE, CHART, REPORT].iter().try_for_each(|name| make_way(&folder.join(name), warnings))?;
        // A sweep that was killed has a point that its table lacks.
        let is_point = |name: &String| is_ours(&folder.join(name).join("history.csv"));
        let mut earlier: Vec<_> =
            listed_points(&folder.join(TABLE)).into_iter().chain(points.to_vec()).filter(is_point).collect();
        earlier.extend([TABLE, CHART, REPORT].map(str::to_owned));
        earlier.retain(|name| folder.join(name).exists());
        earlier.sort();
        earlier.dedup();
        if !earlier.is_empty() {
            let shelf = (1u64..).map(|number| folder.join(format!("sweep.{number}"))).find(|it| !it.exists());
            let shelf = shelf.expect("a folder is finite");
            fs::create_dir(&shelf).map_err(Error::writing(&shelf))?;
            earlier
                .iter()
                .try_for_each(|name| fs::rename(folder.join(name), shelf.join(name)))
                .map_err(Error::writing(&shelf))?;
            warnings.push(format!("the earlier sweep is kept in {}", shelf.display()));
        }
        let keys = keys.iter().map(|&key| key.to_owned()).collect();
        Ok(Self { folder: folder.to_owned(), keys, rows: Vec::new(), _lock: lock })
    }

    /// Adds the run in the folder of this name. It has a summary, or else a word for why it has none.
    pub fn add(&mut self, values: &[&str], folder: &str, outcome: std::result::Result<&Summary, &str>) -> Result<()> {
        let (status, numbers) = outcome.map_or_else(|status| (status, Vec::new()), |it| (it.status, numbers(it)));
        let warnings = outcome.map(|it| it.warnings.clone()).unwrap_or_default();
        let values = values.iter().map(|&value| value.to_owned()).collect();
        self.rows.push(Point { values, status: status.to_owned(), folder: folder.to_owned(), numbers, warnings });
        self.mark_stall();
        let as_text = |cells: &[String]| cells.iter().map(|cell| csv_text(cell)).collect::<Vec<_>>();
        let mut columns: Vec<&str> = Vec::new();
        for (name, _) in self.rows.iter().flat_map(|row| &row.numbers) {
            columns.extend((!columns.contains(&name.as_str())).then_some(name.as_str()));
        }
        file::write(&self.folder.join(TABLE), |out| {
            let mut writer = csv::Writer::from_writer(out);
            writer.serialize((as_text(&self.keys), "status", &columns, "folder", "warnings"))?;
            for row in &self.rows {
                let cells: Vec<_> = columns.iter().map(|name| row.get(name).map(whole_or_not)).collect();
                writer.serialize((
                    as_text(&row.values),
                    &row.status,
                    cells,
                    &row.folder,
                    csv_text(&row.warnings.join("; ")),
                ))?;
            }
            writer.flush()
        })?;
        file::write(&self.folder.join(CHART), |out| write!(out, "<!-- faceflux -->\n{}", chart::svg(&self.charts())))?;
        sweep::write(&self.folder.join(REPORT), &self.keys, &self.rows, self.charts())
    }

    /// Where the last key throttles a machine, each set of values of the others is a speed line.
    fn mark_stall(&mut self) {
        let last = self.keys.len() - 1;
        let key = &self.keys[last];
        if !key.starts_with("boundary.") || ![".pressure", ".mass_flow"].iter().any(|it| key.ends_with(it)) {
            return;
        }
        for line in self.rows.chunk_by_mut(|a, b| a.values[..last] == b.values[..last]) {
            let found = last_before_stall(&line.iter().map(operation).collect::<Vec<_>>());
            for (index, row) in line.iter_mut().enumerate().filter(|(_, row)| row.get(PRESSURE_RATIO).is_some()) {
                row.numbers.retain(|(name, _)| name != STALL_POINT);
                row.numbers.push((STALL_POINT.to_owned(), f64::from(found == Some(index))));
            }
        }
    }

    /// Of the runs that got to their end with no reversed flow: along the last key, with a line for each set of values
    /// of the others. Values that are no numbers are drawn by their order.
    fn charts(&self) -> Vec<Chart> {
        let last = self.keys.len() - 1;
        let is_numeric = self.rows.iter().all(|row| row.values[last].parse::<f64>().is_ok());
        let sound = || self.rows.iter().filter(|row| row.is_sound());
        let chart = |x: Option<&str>, y: &str| {
            let along = |place: u32, row: &Point| match x {
                Some(column) => row.get(column),
                None if is_numeric => row.values[last].parse().ok(),
                None => Some(place.into()),
            };
            let curve = |rows: &[Point]| {
                let name = if last == 0 { y.to_owned() } else { rows[0].values[..last].join(", ") };
                let points = (1..).zip(rows).filter(|(_, row)| row.is_sound());
                Curve::line(&name, points.filter_map(|(place, row)| along(place, row).zip(row.get(y))))
            };
            let lines = self.rows.chunk_by(|a, b| a.values[..last] == b.values[..last]);
            let curves: Vec<_> = lines.map(curve).filter(|curve| !curve.pieces[0].is_empty()).collect();
            let key = if is_numeric { self.keys[last].clone() } else { format!("{}, in order", self.keys[last]) };
            let (x, y) = (x.map_or(key, str::to_owned), y.replace("lift_to_drag", "cl / cd"));
            (!curves.is_empty()).then_some(Chart { x, y, scale: Scale::Linear, curves })
        };
        let lift = if self.keys[last] == "freestream.cl" { "alpha" } else { "cl" };
        let wanted = [
            (Some("cd"), "cl"),
            (None, lift),
            (None, "cd"),
            (None, "lift_to_drag"),
            (None, "cm"),
            (None, "iterations"),
        ];
        let speed_line =
            ["total_pressure_ratio", "isentropic_efficiency", "loss_coefficient"].into_iter().filter_map(|y| {
                let flow = |flow: &str| {
                    let [x, y] = [flow, y].map(|key| format!("turbomachinery.{key}"));
                    let marks = sound().filter(|row| row.get(STALL_POINT) == Some(1.0));
                    let mut marks: Vec<_> = marks.filter_map(|row| row.get(&x).zip(row.get(&y))).collect();
                    marks.sort_by(|a, b| a.0.total_cmp(&b.0));
                    let mut found = chart(Some(&x), &y)?;
                    if !marks.is_empty() {
                        found.curves.push(Curve { is_limit: true, ..Curve::line("stall line", marks.into_iter()) });
                    }
                    Some(found)
                };
                let found = flow("wheel.mass_flow").or_else(|| flow("mass_flow"))?;
                Some(Chart { x: "mass flow, kg/s".into(), y: y.replace('_', " "), ..found })
            });
        let open = sound()
            .take(1)
            .flat_map(|row| &row.numbers)
            .filter(|(name, flow)| name.ends_with(".mass_flow") && *flow > 0.0);
        let lines = open.filter_map(|(name, _)| chart(Some(name), &name.replace(".mass_flow", ".total_pressure")));
        let mut charts: Vec<_> = speed_line.collect();
        charts.extend(lines.take(if charts.is_empty() { 2 } else { 0 }));
        charts.extend(wanted.into_iter().filter_map(|(x, y)| chart(x, y)));
        charts
    }
}

fn operation(point: &Point) -> Operation {
    match point.get("turbomachinery.mass_flow").zip(point.get(PRESSURE_RATIO)) {
        Some((mass_flow, pressure_ratio)) if point.is_sound() => Operation::Sound { mass_flow, pressure_ratio },
        _ if matches!(&point.status[..], "diverged" | "stalled") || point.get("reversed_flow") == Some(1.0) => {
            Operation::Unstable
        }
        _ => Operation::Unknown,
    }
}

/// The folders that a table of ours names.
fn listed_points(table: &Path) -> Vec<String> {
    let Ok(mut reader) = csv::Reader::from_path(table) else { return Vec::new() };
    let column = reader.headers().ok().and_then(|names| names.iter().position(|name| name == "folder"));
    let names = reader.into_records().flatten().filter_map(|row| Some(row.get(column?)?.to_owned()));
    names.filter(|name| name.starts_with(|it: char| it.is_ascii_digit()) && !name.contains(['/', '\\'])).collect()
}

fn whole_or_not(number: f64) -> String {
    format!("{number:?}").trim_end_matches(".0").to_owned()
}

fn numbers(summary: &Summary) -> Vec<(String, f64)> {
    let mut plain = vec![
        ("iterations", summary.iterations as f64),
        ("residual_drop", summary.residual_drop),
        ("seconds", summary.seconds.solve),
    ];
    if summary.divergence.is_some() {
        return plain.into_iter().map(|(name, number)| (name.to_owned(), number)).collect();
    }
    plain.extend(summary.coefficients.into_iter().flat_map(Coefficients::named));
    plain.extend(summary.coefficients.filter(|it| it.cd > 0.0).map(|it| ("lift_to_drag", it.cl / it.cd)));
    plain.extend(summary.freestream.map(|stream| ("alpha", stream.alpha)));
    let ports = summary.boundaries.iter().filter(|(_, it)| it.backflow.is_some());
    plain.extend(ports.clone().next().map(|_| ("reversed_flow", f64::from(summary.reversed_flow))));
    let mut all: Vec<_> = plain.into_iter().map(|(name, number)| (name.to_owned(), number)).collect();
    let figures = summary.turbomachinery.iter().flat_map(Turbomachinery::figures);
    all.extend(figures.map(|(key, number)| (format!("turbomachinery.{key}"), number)));
    for (name, it) in ports {
        let values = [
            ("mass_flow", it.mass_flow),
            ("pressure", it.pressure),
            ("total_pressure", it.total_pressure),
            ("total_temperature", it.total_temperature),
            ("backflow", it.backflow.unwrap_or_default()),
        ];
        all.extend(values.map(|(key, number)| (format!("boundaries.{name}.{key}"), number)));
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stall_line_joins_the_last_sound_points_of_the_speed_lines_that_stall() {
        let point = |(speed, status, flow, ratio): (&str, &str, f64, f64)| Point {
            values: vec![speed.into(), ratio.to_string()],
            status: status.into(),
            folder: String::new(),
            numbers: vec![("turbomachinery.mass_flow".into(), flow), (PRESSURE_RATIO.into(), ratio)],
            warnings: Vec::new(),
        };
        let points = [
            ("100", "converged", 20.0, 1.3),
            ("100", "converged", 18.0, 1.4),
            ("100", "stalled", 15.0, 1.45),
            ("90", "converged", 17.0, 1.2),
            ("90", "iteration_limit", 16.0, 1.3),
            ("80", "converged", 15.0, 1.15),
            ("80", "converged", 13.0, 1.2),
            ("80", "converged", 11.0, 1.18),
        ];
        let keys = ["frame.rotation.rpm", "boundary.outlet.pressure"].map(str::to_owned).into();
        let mut table = SweepTable { folder: PathBuf::new(), keys, rows: points.map(point).into(), _lock: None };
        table.mark_stall();
        let marks: Vec<_> = table.rows.iter().filter_map(|row| row.get(STALL_POINT)).collect();
        assert_eq!(marks, [0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
        let charts = table.charts();
        let names: Vec<_> = charts[0].curves.iter().map(|curve| &curve.name[..]).collect();
        assert_eq!(names, ["100", "90", "80", "stall line"]);
        assert_eq!(charts[0].curves[3].pieces, [[(13.0, 1.2), (18.0, 1.4)]]);
        assert!(chart::svg(&charts).contains("stall line"));
    }
}
