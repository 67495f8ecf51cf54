//! `report.html`: one page that shows how a run went, and needs no other file.

mod gradients;
mod loads;
mod page;
mod passage;
mod picture;
mod plots;
mod raster;
mod rows;
#[cfg(feature = "cli")]
pub mod sweep;
mod wall_plots;

use std::path::Path;

use maud::{Markup, html};
use page::{charts, table};
pub use passage::pictures_of_passage;
pub use picture::picture_of_plane;
use picture::{Picture, figure};

use super::chart::short;
use super::loads::sections::{SectionSummary, WallFlow};
use super::machine::profiles::Profiles;
use super::{Station, Summary};
use crate::Result;
use crate::case::March;
use crate::mesh::{CellField, Quality};
use crate::solver::{Gradient, Problem, View};

pub struct Report<'a> {
    pub view: &'a View<'a>,
    pub summary: &'a Summary,
    /// Of a 2D flow.
    pub plane: Option<Picture>,
    /// Of a machine.
    pub passage: Vec<Picture>,
    pub profiles: Profiles,
    pub quality: Quality,
    pub walls: WallFlow<'a>,
    pub spanload: &'a [SectionSummary],
    pub on_faces: &'a [CellField],
    pub gradients: &'a [Gradient],
}

impl Report<'_> {
    fn problem(&self) -> &Problem {
        self.view.solver().problem()
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let (problem, case, history) = (self.problem(), &self.problem().case, self.view.history());
        let files = case.mesh.source.files().iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy());
        let mesh = files.reduce(|all, next| all + ", " + next).unwrap_or("box".into());
        let stream = self.summary.freestream.map(|it| format!(", Mach {}, α {}°", short(it.mach), short(it.alpha)));
        let title = format!("{mesh}: {}{}", case.model.name(), stream.unwrap_or_default());
        let cuts = wall_plots::cuts(self.walls);
        let body = html! {
            (self.status())
            (self.picture())
            (self.turbomachinery())
            (rows::performance(problem, self.summary))
            @if !self.passage.is_empty() { h2 { "In the passage" } @for picture in &self.passage { (figure(picture)) } }
            (charts("From hub to casing", rows::profiles(&self.profiles)))
            (charts("On the walls", wall_plots::on_walls(problem, self.on_faces, &cuts)))
            (charts("Along the span", wall_plots::along_span(problem, self.spanload)))
            (loads::coefficients(problem, self.summary))
            (loads::sections(&cuts))
            (gradients::section(problem, self.gradients, self.on_faces))
            (charts("Convergence", plots::convergence(problem, history)))
            (charts("Loads over the second half of the run", plots::loads(problem, &history[history.len() / 2..])))
            (charts("Linear solves", plots::linear_solves(problem, history)))
            (charts("At the probes", plots::at_probes(self.view)))
            (self.boundaries())
            (self.mesh())
            (self.settings())
            (self.timings())
        };
        page::write(path, &title, body)
    }

    fn status(&self) -> Markup {
        let summary = self.summary;
        let mut figures = vec![("Steps", summary.iterations.to_string())];
        figures.push(match self.problem().case.march {
            March::Steady { .. } => ("Orders converged", format!("{:.1}", summary.residual_drop)),
            March::Unsteady { .. } => ("Time, s", short(summary.time)),
        });
        if let Some(it) = summary.coefficients {
            let all = [("CL", it.cl), ("CD", it.cd), ("CD, viscous", it.cd_viscous), ("CM", it.cm)];
            figures.extend(all.into_iter().filter(|it| it.1 != 0.0).map(|(name, value)| (name, short(value))));
        }
        let y_plus = summary.boundaries.values().filter_map(|it| Some(it.y_plus?.max)).reduce(f64::max);
        figures.extend(y_plus.map(|most| ("Largest y+", format!("{most:.2}"))));
        if let Some(flow) = summary.turbomachinery.and_then(|it| it.through_flow) {
            figures.push(("Total pressure ratio", short(flow.total_pressure_ratio)));
            figures.push(
                flow.isentropic_efficiency.map_or(("Loss coefficient", short(flow.loss_coefficient)), |it| {
                    ("Isentropic efficiency", short(it))
                }),
            );
        }
        html! {
            p {
                span.status.(summary.status) { (summary.status.replace('_', " ")) }
                @if let Some(divergence) = &summary.divergence { (divergence.to_string()) ". " }
                @if let Some(stall) = &summary.stall { "The worst residual is in cell " (stall.cell) " at " (stall.position.to_string()) ". " }
                @if summary.reversed_flow { "The flow at an inlet is reversed. " }
                @if summary.at_rounding_floor { "The residuals are at their rounding floor. " }
                (summary.cells) " cells on " (summary.adapter.as_deref().unwrap_or("the CPU"))
                @if summary.ranks > 1 { ", over " (summary.ranks) " ranks" } ", in " (summary.precision) "."
            }
            @for warning in &summary.warnings { p.warning { "Warning: " (warning) } }
            dl.figures { @for (name, value) in figures { div { dt { (name) } dd { (value) } } } }
        }
    }

    fn picture(&self) -> Markup {
        let picture = self.plane.clone().unwrap_or_else(|| picture::of_surface(self.problem(), self.on_faces));
        figure(&picture)
    }

    fn turbomachinery(&self) -> Markup {
        let Some(machine) = self.summary.turbomachinery else { return html! {} };
        let figures = machine.figures();
        let find = |key: &str| figures.iter().find(|it| it.0 == key).map_or(String::new(), |it| short(it.1));
        let totals = [
            ("Mass flow, kg/s", "mass_flow"),
            ("Torque on the gas, N m", "torque"),
            ("Power into the gas, W", "power"),
            ("Total pressure ratio", "total_pressure_ratio"),
            ("Total temperature ratio", "total_temperature_ratio"),
            ("Isentropic efficiency", "isentropic_efficiency"),
            ("Loss over the inlet's head", "loss_coefficient"),
            ("Loss over the outlet's head", "exit_loss_coefficient"),
        ];
        let totals = totals.map(|(name, key)| [name.into(), find(key), find(&format!("wheel.{key}"))]);
        let wheel = machine.wheel.map_or(String::new(), |it| format!("Wheel of {}", it.passages as f32));
        let header = [
            "",
            "Pressure, Pa",
            "Total pressure, Pa",
            "Total temperature, K",
            "Mach",
            "Flow angle, °",
            "Relative Mach",
            "Relative angle, °",
        ];
        let station = |name: &str, it: Station| {
            let [pressure, total_pressure, total_temperature, mach, relative_mach] =
                [it.pressure, it.total_pressure, it.total_temperature, it.mach, it.relative_mach].map(short);
            let [angle, relative_angle] =
                [it.flow_angle, it.relative_flow_angle].map(|angle| format!("{:.2}", angle.unwrap_or_default()));
            [name.into(), pressure, total_pressure, total_temperature, mach, angle, relative_mach, relative_angle]
        };
        html! {
            h2 { "Performance" }
            (table(["", "Passage", &wheel], totals.into_iter().filter(|row| !row[1].is_empty())))
            @if let Some(flow) = machine.through_flow { (table(header, [station("Inlet", flow.inlet), station("Outlet", flow.outlet)])) }
        }
    }

    fn boundaries(&self) -> Markup {
        let header = [
            "Boundary",
            "Area, m²",
            "Mass flow out, kg/s",
            "Pressure, Pa",
            "Total pressure, Pa",
            "Total temperature, K",
            "Heat flow out, W",
        ];
        let rows = self.summary.boundaries.iter().map(|(name, it)| {
            let numbers = [it.area, it.mass_flow, it.pressure, it.total_pressure, it.total_temperature, it.heat_flow];
            std::array::from_fn(|column| if column == 0 { name.clone() } else { short(numbers[column - 1]) })
        });
        let probes = self
            .summary
            .probes
            .iter()
            .map(|(name, it)| [name.clone(), short(it.pressure), short(it.temperature), short(it.mach)]);
        let walls: Vec<_> = (self.summary.boundaries.iter())
            .filter_map(|(name, it)| it.y_plus.map(|it| [name.clone(), short(it.mean), short(it.max)]))
            .collect();
        html! {
            @if !self.summary.boundaries.is_empty() { h2 { "Boundaries" } (table(header, rows)) }
            @if !walls.is_empty() { (table(["Wall", "Mean y+", "Largest y+"], walls)) }
            @if !self.summary.probes.is_empty() { h2 { "Probes" } (table(["Probe", "Pressure, Pa", "Temperature, K", "Mach"], probes)) }
        }
    }

    fn mesh(&self) -> Markup {
        let measures = self.quality.named();
        let rows = measures
            .into_iter()
            .map(|(name, worst)| [name.into(), short(worst.value), worst.cell.to_string(), worst.position.to_string()]);
        html! { h2 { "Mesh quality" } (table(["Measure", "Worst", "Cell", "Position"], rows)) }
    }

    fn settings(&self) -> Markup {
        let it = self.view.solver().numerics();
        let [threshold, kappa] = [it.limiter_threshold, it.kappa].map(|value| short(value.unwrap_or_default()));
        html! {
            h2 { "Settings" }
            p {
                "The numerics came to: flux " (it.flux.name()) ", order " (it.order)
                @if it.order == 2 { ", limiter " (it.limiter.name()) " with threshold " (threshold) ", kappa " (kappa) }
                ", shock fix " (it.shock_fix.name()) ", scatter " (it.scatter.name()) ", precision " (it.precision.name()) "."
            }
            pre { (self.problem().case.resolved()) }
        }
    }

    fn timings(&self) -> Markup {
        let Summary { seconds, residual_evaluations, .. } = self.summary;
        html! {
            h2 { "Timings" }
            (table(["Part", "Seconds"], [("Set-up", seconds.setup), ("Solve", seconds.solve)].map(|(part, time)| [part.into(), format!("{time:.2}")])))
            p.note { (residual_evaluations) " evaluations of the residual, by faceflux " (env!("CARGO_PKG_VERSION")) "." }
        }
    }
}
