//! `sections.csv`: the pressure and friction along cuts of the walls, and the load on each cut.

use serde::Serialize;

use super::coefficients::pressure_coefficient;
use super::wall_values::WallValues;
use crate::case::{Along, Section};
use crate::math::Vec3;
use crate::mesh::cut::Segment;
use crate::output::machine::station::Inflows;
use crate::output::table::{Cell, Table};
use crate::physics::boundary::data::Surface;
use crate::problem::blade_rows::BladeRow;
use crate::problem::sections::{Chord, Cutter};
use crate::solver::Problem;

/// A face that lies nearly in the cut stands for no more than this many times its length.
const MAX_SLANT: f64 = 100.0;

type Curves = Vec<Vec<Segment>>;

/// The load on one section, per metre along the normal of the cut.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the manual defines them")]
pub struct SectionSummary {
    pub along: &'static str,
    pub station: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<String>,
    pub chord: f64,
    pub leading_edge: Vec3,
    pub trailing_edge: Vec3,
    pub force: Vec3,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cl: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cd: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cm: Option<f64>,
}

/// The middle of the part of a cut that crosses one face.
pub struct CutPoint {
    face: usize,
    position: Vec3,
    pub chord_fraction: f64,
    pub pressure: f64,
    stress: Vec3,
    /// The size of that stress. It is negative where the gas at the wall runs towards the leading edge.
    pub signed_stress: f64,
    pub isentropic_mach: Option<f64>,
}

pub struct Cut {
    pub summary: SectionSummary,
    pub curves: Vec<Vec<CutPoint>>,
}

/// The flow on the walls, with what a fixed lift has added to the angle of attack.
#[derive(Clone, Copy)]
pub struct WallFlow<'a> {
    pub problem: &'a Problem,
    pub surface: &'a [Option<Surface>],
    pub trim: f64,
}

impl WallFlow<'_> {
    /// Those that meet a wall.
    pub fn cuts(self, sections: &[Section]) -> Vec<Cut> {
        if sections.is_empty() {
            return Vec::new();
        }
        let values = WallValues::new(self.problem, self.surface);
        let inflow = Inflows::new(self.problem, self.surface);
        let mut cuts = Vec::new();
        for sections in sections.chunk_by(|a, b| a.along == b.along) {
            let Some(cutter) = Cutter::new(self.problem, sections[0].along) else { continue };
            let of_rows = |&section: &Section| self.by_row(section, cutter.cut(section.station));
            for (section, row, curves) in sections.iter().flat_map(of_rows) {
                let Some(chord) = cutter.chord(&curves) else { continue };
                let point = |segment: &Segment| {
                    let (face, position) = (segment.face, segment.middle());
                    let ((pressure, stress), normal) =
                        (values.at(face, position), self.problem.mesh.face_normals[face].unit());
                    let stress = stress - normal * stress.dot(normal);
                    let [from, to] = segment.ends.map(|end| cutter.chord_fraction(&chord, end));
                    let forwards = stress.dot(segment.ends[1] - segment.ends[0]) * (to - from);
                    CutPoint {
                        face,
                        position,
                        chord_fraction: 0.5 * (from + to),
                        pressure,
                        stress,
                        signed_stress: if forwards < 0.0 { -stress.length() } else { stress.length() },
                        isentropic_mach: inflow.as_ref().map(|it| it.isentropic_mach(face, position, pressure)),
                    }
                };
                let summary = SectionSummary { row, ..self.load_on(&values, section, &cutter, &curves, &chord) };
                cuts.push(Cut { summary, curves: curves.iter().map(|it| it.iter().map(point).collect()).collect() });
            }
        }
        cuts
    }

    /// A machine's blade rows each have a chord of their own, so where there are several, each has its own curves.
    fn by_row(self, section: Section, curves: Curves) -> Vec<(Section, Option<String>, Curves)> {
        let problem = self.problem;
        let is_cascade = problem.axis().is_none() && problem.pitch.is_some();
        if problem.rows.len() == 1 || !(section.along == Along::Span || is_cascade) {
            return vec![(section, None, curves)];
        }
        let of_row = |row: &BladeRow| {
            let is_own = |it: &&Vec<Segment>| row.walls.zones.contains(&problem.frames.zone_of_face(it[0].face));
            (section, Some(row.name.clone()), curves.iter().filter(is_own).cloned().collect())
        };
        problem.rows.iter().map(of_row).collect()
    }

    pub(super) fn load_on(
        self,
        values: &WallValues,
        section: Section,
        cutter: &Cutter,
        curves: &[Vec<Segment>],
        chord: &Chord,
    ) -> SectionSummary {
        let (Self { problem, trim, .. }, Chord { leading_edge, trailing_edge, .. }) = (self, *chord);
        let (mesh, quarter_chord) = (&problem.mesh, leading_edge * 0.75 + trailing_edge * 0.25);
        let (mut force, mut moment) = (Vec3::ZERO, Vec3::ZERO);
        for segment @ &Segment { face, ends } in curves.iter().flatten() {
            let (normal, middle) = (mesh.face_normals[face].unit(), segment.middle());
            let slant = (1.0 / normal.cross(cutter.normal_at(middle)).length()).min(MAX_SLANT);
            let (pressure, stress) = values.at(face, middle);
            let load = (normal * (pressure - problem.case.ambient_pressure()) + stress)
                * ((ends[1] - ends[0]).length() * slant);
            force += load;
            moment += (middle - quarter_chord).cross(load);
        }
        let (axes, length) = (problem.wind_axes(trim), chord.length());
        let unit = problem.case.dynamic_pressure().filter(|_| section.along != Along::Span).map(|it| it * length);
        SectionSummary {
            along: section.along.name(),
            station: section.station,
            row: None,
            chord: length,
            leading_edge,
            trailing_edge,
            force,
            cl: unit.map(|unit| force.dot(axes.lift) / unit),
            cd: unit.map(|unit| force.dot(axes.drag) / unit),
            cm: unit.map(|unit| moment.dot(axes.pitch) / (unit * length)),
        }
    }

    /// Of the case's sections, if it has any.
    pub fn sections_table(self) -> Option<Table> {
        let (problem, mesh) = (self.problem, &self.problem.mesh);
        let mut table = Table::new(
            "along,station,boundary,curve,side,x,y,z,x_c,pressure,cp,cf,cf_x,cf_y,cf_z,isentropic_mach,chord,cl,cd,cm"
                .split(','),
        );
        let has_rows = problem.rows.len() > 1;
        table.names.extend(has_rows.then(|| "row".to_owned()));
        for Cut { summary, curves } in self.cuts(&problem.case.output.sections) {
            let points = curves.iter().enumerate().flat_map(|(curve, points)| points.iter().map(move |it| (curve, it)));
            for (curve, point @ &CutPoint { face, position: at, pressure, stress, .. }) in points {
                let up = match problem.axis() {
                    Some(axis) if summary.along == Along::Span.name() => axis.basis(at)[1],
                    _ => problem.case.up.direction(),
                };
                let side = if mesh.face_normals[face].dot(up) < 0.0 { "upper" } else { "lower" };
                let boundary = &mesh.boundaries[problem.conditions.boundary_of(face)].name[..];
                let mut row =
                    vec![summary.along.into(), summary.station.into(), boundary.into(), curve.into(), side.into()];
                row.extend([at.x, at.y, at.z, point.chord_fraction, pressure].map(Cell::from));
                row.push(pressure_coefficient(problem, pressure).into());
                let stresses = [point.signed_stress, stress.x, stress.y, stress.z];
                row.extend(stresses.map(|it| Cell::from(problem.case.dynamic_pressure().map(|unit| it / unit))));
                row.extend(
                    [point.isentropic_mach, Some(summary.chord), summary.cl, summary.cd, summary.cm].map(Cell::from),
                );
                row.extend(has_rows.then(|| Cell::from(summary.row.as_deref().unwrap_or_default())));
                table.rows.push(row);
            }
        }
        (!table.rows.is_empty()).then_some(table)
    }
}
