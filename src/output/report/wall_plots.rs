//! The report's charts of the pressure and the friction along the walls, and of the load along the span.

use crate::case::{Along, Section};
use crate::mesh::cut::chains;
use crate::mesh::{Boundary, CellField};
use crate::output::SectionSummary;
use crate::output::chart::{Chart, Curve, Scale, short};
use crate::output::loads::coefficients::pressure_coefficient;
use crate::output::loads::sections::{Cut, CutPoint, WallFlow};
use crate::problem::sections::Cutter;
use crate::solver::Problem;

/// Where a case that names no sections is cut, as fractions of the span.
const USUAL_STATIONS: [f64; 3] = [0.2, 0.55, 0.9];
/// More would be hard to tell apart.
const CUTS_IN_A_CHART: usize = 4;

/// There are none in 2D.
pub fn cuts(walls: WallFlow) -> Vec<Cut> {
    let (problem, along) = (walls.problem, walls.problem.spanwise());
    if problem.mesh.dimension == 2 || !problem.case.output.sections.is_empty() {
        return walls.cuts(&problem.case.output.sections);
    }
    let [low, high] = Cutter::new(problem, along).filter(|_| along != Along::Span).map_or([0.0, 1.0], |it| it.range());
    walls.cuts(&USUAL_STATIONS.map(|fraction| Section { along, station: low + fraction * (high - low) }))
}

/// Coefficients if there are any, and else the quantities themselves.
pub fn on_walls(problem: &Problem, on_faces: &[CellField], cuts: &[Cut]) -> Vec<Chart> {
    if problem.mesh.dimension == 2 {
        return in_plane(problem, on_faces);
    }
    let (unit, mut charts) = (problem.case.dynamic_pressure(), Vec::new());
    let mut by_row: Vec<_> = cuts.iter().collect();
    by_row.sort_by_key(|cut| problem.rows.iter().position(|row| Some(&row.name) == cut.summary.row.as_ref()));
    let mut add = |y: &str, scale, value: &dyn Fn(&CutPoint) -> Option<f64>| {
        let curve = |cut: &&Cut| {
            let piece =
                |points: &Vec<CutPoint>| points.iter().map(|it| Some((it.chord_fraction, value(it)?))).collect();
            let name = format!("{} = {}", cut.summary.along, short(cut.summary.station));
            Some(Curve::in_pieces(name, cut.curves.iter().map(piece).collect::<Option<_>>()?))
        };
        for cuts in by_row.chunk_by(|a, b| a.summary.row == b.summary.row).flat_map(|it| it.chunks(CUTS_IN_A_CHART)) {
            let curves = cuts.iter().map(curve).collect::<Option<Vec<_>>>();
            charts.extend(curves.map(|curves| {
                // A chart of one curve has no legend.
                let x = cuts[0].summary.row.as_ref().map_or("x/c".into(), |row| format!("x/c of {row}"));
                let x = if let [only] = &curves[..] { format!("{x} at {}", only.name) } else { x };
                Chart { x, y: y.into(), scale, curves }
            }));
        }
    };
    add("isentropic Mach number", Scale::Linear, &|it| it.isentropic_mach);
    add("Cp", Scale::Inverted, &|it| pressure_coefficient(problem, it.pressure));
    add("pressure, Pa", Scale::Linear, &|it| unit.is_none().then_some(it.pressure));
    if problem.case.model.is_viscous() {
        let name = if unit.is_some() { "Cf" } else { "shear stress, Pa" };
        add(name, Scale::Linear, &|it| Some(it.signed_stress / unit.unwrap_or(1.0)));
    }
    charts
}

/// A field over the boundary faces of a 2D mesh, along each wall.
pub fn along_walls(problem: &Problem, field: &CellField, y: &str, scale: Scale) -> Option<Chart> {
    let mesh = &problem.mesh;
    let curve = |wall: &Boundary| {
        let links: Vec<_> = wall.faces.clone().map(|face| [0, 1].map(|end| mesh.face_nodes[face][end])).collect();
        let point = |face: usize| (mesh.face_centres[face].x, field.values[(face - mesh.interior_faces) * field.width]);
        let piece = |run: Vec<usize>| run.into_iter().map(|index| point(wall.faces.start + index)).collect();
        Curve::in_pieces(&wall.name, chains(&links).into_iter().map(piece).collect())
    };
    let curves: Vec<_> = problem.conditions.walls().into_iter().map(|wall| curve(&mesh.boundaries[wall])).collect();
    (!curves.is_empty()).then(|| Chart { x: "x, m".into(), y: y.into(), scale, curves })
}

fn in_plane(problem: &Problem, on_faces: &[CellField]) -> Vec<Chart> {
    let chart = |choices: &[(&str, &str, Scale)]| {
        let found = |(name, y, scale)| Some((on_faces.iter().find(|field| field.name == name)?, y, scale));
        let (field, y, scale): (_, &str, _) = choices.iter().copied().find_map(found)?;
        along_walls(problem, field, y, scale)
    };
    let pressure = chart(&[("cp", "Cp", Scale::Inverted), ("pressure", "pressure, Pa", Scale::Linear)]);
    let friction =
        chart(&[("cf", "Cf along x", Scale::Linear), ("shear_stress", "shear stress along x, Pa", Scale::Linear)]);
    let mach = chart(&[("isentropic_mach", "isentropic Mach number", Scale::Linear)]);
    [mach, pressure, friction].into_iter().flatten().collect()
}

pub fn along_span(problem: &Problem, sections: &[SectionSummary]) -> Vec<Chart> {
    let length = problem.case.reference.length;
    let load = |it: &SectionSummary| (it.station, it.chord * it.cl.unwrap_or(0.0) / length);
    let chart = |first: &SectionSummary| Chart {
        x: format!("{}, m", first.along),
        y: "cl × chord / reference length".into(),
        scale: Scale::Linear,
        curves: vec![Curve::line("lift", sections.iter().map(load))],
    };
    sections.first().map(chart).into_iter().collect()
}
