//! The report's charts: the histories, and the pressure and friction along the walls.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::case::Up;
use crate::math::Vec3;
use crate::mesh::{CellField, Mesh};
use crate::output::chart::{Chart, Curve, Scale, short};
use crate::output::history::columns;
use crate::output::volume::time_axis;
use crate::physics::gas::Primitive;
use crate::solver::{Problem, Sample, View};

fn time_label(problem: &Problem) -> &'static str {
    if problem.case.march.is_unsteady() { "time, s" } else { "step" }
}

pub fn at_probes(view: &View) -> Vec<Chart> {
    const MAX_PROBES: usize = 6;
    let (problem, history) = (view.solver().problem(), view.history());
    let chart = |y: &str, value: fn(Primitive) -> f64| {
        let curve = |(probe, name): (usize, &str)| {
            let point = |(index, it): (usize, &Sample)| {
                (time_axis(problem, it.iteration, it.time), value(view.probes_at(index)[probe]))
            };
            Curve::line(name, history.iter().enumerate().map(point).filter(|point| point.1.is_finite()))
        };
        let names = problem.case.output.probes.iter().map(|probe| probe.name.as_str()).take(MAX_PROBES);
        Chart {
            x: time_label(problem).into(),
            y: y.into(),
            scale: Scale::Linear,
            curves: names.enumerate().map(curve).collect(),
        }
    };
    let charts = [chart("pressure, Pa", |it| it.pressure), chart("speed, m/s", |it| it.velocity.length())];
    charts.into_iter().filter(|chart| !chart.curves.is_empty()).collect()
}

pub fn histories(problem: &Problem, history: &[Sample]) -> Vec<Chart> {
    let x = time_label(problem);
    let curve = |name: &str, value: &dyn Fn(&Sample) -> f64| {
        Curve::line(name, history.iter().map(|it| (time_axis(problem, it.iteration, it.time), value(it))))
    };
    let chart = |y: &str, scale, curves| Chart { x: x.into(), y: y.into(), scale, curves };
    let names: Vec<_> = columns(problem, &Sample::default()).into_iter().map(|(name, _)| name).collect();
    let equations =
        names.iter().filter(|&name| name != "residual_drop").filter_map(|name| name.strip_prefix("residual_"));
    let residuals = equations.enumerate().map(|(i, name)| {
        let peak = history.iter().map(|it| it.residuals[i]).fold(0.0, f64::max);
        curve(name, &|it| it.residuals[i] / peak)
    });
    let mut charts = vec![chart("residual over its largest", Scale::Logarithmic, residuals.collect())];
    if history.iter().all(|it| it.force == Vec3::ZERO) {
        let energy =
            || chart("kinetic energy, J", Scale::Linear, vec![curve("kinetic energy", &|it| it.kinetic_energy)]);
        charts.extend(problem.case.march.is_unsteady().then(energy));
        return charts;
    }
    for (column, name) in names.iter().enumerate().filter(|(_, name)| ["cl", "cd", "cm"].contains(&name.as_str())) {
        charts.push(chart(
            &name.to_uppercase(),
            Scale::Linear,
            vec![curve(name, &|it| columns(problem, it)[column].1)],
        ));
    }
    if charts.len() == 1 {
        let parts = (0..problem.mesh.dimension).map(|axis| curve(AXES[axis], &|it| it.force.to_array()[axis]));
        charts.push(chart("force on the walls, N", Scale::Linear, parts.collect()));
    }
    charts
}

/// The work and the outcome of each implicit step's linear solves, and the CFL number that sets how hard they are.
pub fn linear_solves(problem: &Problem, history: &[Sample]) -> Vec<Chart> {
    let solved = history.iter().filter(|it| it.krylov_iterations > 0);
    let chart = |y: &str, scale, value: fn(&Sample) -> f64| {
        let points = solved.clone().map(|it| (time_axis(problem, it.iteration, it.time), value(it)));
        Chart { x: time_label(problem).into(), y: y.into(), scale, curves: vec![Curve::line(y, points)] }
    };
    let charts = [
        chart("Krylov iterations", Scale::Linear, |it| it.krylov_iterations as f64),
        chart("linear residual over its first", Scale::Logarithmic, |it| it.linear_residual),
        chart("CFL number", Scale::Logarithmic, |it| it.cfl),
    ];
    charts.into_iter().filter(|_| solved.clone().next().is_some()).collect()
}

const AXES: [&str; 3] = ["x", "y", "z"];

/// Faces that make one curve: a name, and runs of them.
type Track = (String, Vec<Vec<usize>>);

/// Coefficients if there are any, and else the quantities themselves.
pub fn on_walls(problem: &Problem, on_faces: &[CellField]) -> Vec<Chart> {
    let mesh = &problem.mesh;
    let walls: Vec<_> = problem.conditions.walls().into_iter().map(|wall| &mesh.boundaries[wall]).collect();
    if walls.is_empty() {
        return Vec::new();
    }
    let faces = walls.iter().flat_map(|wall| wall.faces.clone());
    let (tracks, along): (Vec<Track>, _) = match (mesh.dimension, problem.axis()) {
        (2, _) => (walls.iter().map(|wall| (wall.name.clone(), chains(mesh, wall.faces.clone()))).collect(), 0),
        (_, Some(axis)) => {
            // Hub and casing face the axis, and blades do not.
            let is_blade =
                |&face: &usize| mesh.face_normals[face].unit().dot(axis.basis(mesh.face_centres[face])[0]).abs() < 0.7;
            let parts = axis.direction.to_array().map(f64::abs);
            let along = (0..3).max_by(|&a, &b| parts[a].total_cmp(&parts[b])).unwrap_or(0);
            (sections(mesh, &faces.filter(is_blade).collect::<Vec<_>>(), "r", |point| axis.radius(point)), along)
        }
        (_, None) => {
            let span = if problem.case.up == Up::Y { 2 } else { 1 };
            (sections(mesh, &faces.collect::<Vec<_>>(), AXES[span], |point| point.to_array()[span]), 0)
        }
    };
    let chart = |choices: &[(&str, &str, Scale)]| {
        let found = |(name, y, scale)| Some((on_faces.iter().find(|field| field.name == name)?, y, scale));
        let (field, y, scale): (_, &str, _) = choices.iter().copied().find_map(found)?;
        let point = |&face: &usize| {
            (mesh.face_centres[face].to_array()[along], field.values[(face - mesh.interior_faces) * field.width])
        };
        let curve = |(name, runs): &Track| Curve {
            name: name.clone(),
            pieces: runs.iter().map(|run| run.iter().map(point).collect()).collect(),
        };
        (!tracks.is_empty()).then(|| Chart {
            x: format!("{}, m", AXES[along]),
            y: y.into(),
            scale,
            curves: tracks.iter().map(curve).collect(),
        })
    };
    let pressure = chart(&[("cp", "Cp", Scale::Inverted), ("pressure", "pressure, Pa", Scale::Linear)]);
    let friction =
        chart(&[("cf", "Cf along x", Scale::Linear), ("shear_stress", "shear stress along x, Pa", Scale::Linear)]);
    let mach = chart(&[("isentropic_mach", "isentropic Mach number", Scale::Linear)]);
    [mach, pressure, friction].into_iter().flatten().collect()
}

/// A 2D boundary's faces, end to end.
fn chains(mesh: &Mesh, faces: Range<usize>) -> Vec<Vec<usize>> {
    let mut by_start: HashMap<u32, usize> = faces.clone().map(|face| (mesh.face_nodes[face][0], face)).collect();
    let ends: HashSet<u32> = faces.clone().map(|face| mesh.face_nodes[face][1]).collect();
    let starts = faces.map(|face| mesh.face_nodes[face][0]);
    // Open chains go first, and what they leave are loops.
    let in_order = starts.clone().filter(|node| !ends.contains(node)).chain(starts);
    let follow = |mut node: u32| {
        let next = || by_start.remove(&node).inspect(|&face| node = mesh.face_nodes[face][1]);
        std::iter::from_fn(next).collect::<Vec<_>>()
    };
    in_order.map(follow).filter(|chain| !chain.is_empty()).collect()
}

/// The faces that three surfaces of one height cut, each by itself.
fn sections(mesh: &Mesh, faces: &[usize], name: &str, height: impl Fn(Vec3) -> f64 + Copy) -> Vec<Track> {
    const MAX_DOTS: usize = 1000;
    let heights = |face: usize| mesh.face_nodes[face].iter().map(move |&node| height(mesh.nodes[node as usize]));
    let all = || faces.iter().flat_map(|&face| heights(face));
    let (low, high) = (all().fold(f64::MAX, f64::min), all().fold(f64::MIN, f64::max));
    let section = |fraction: f64| {
        let at = low + fraction * (high - low);
        let is_cut = |&face: &usize| heights(face).any(|it| it <= at) && heights(face).any(|it| it >= at);
        let cut: Vec<_> = faces.iter().copied().filter(is_cut).collect();
        (
            format!("{name} = {}", short(at)),
            cut.iter().step_by(cut.len() / MAX_DOTS + 1).map(|&face| vec![face]).collect(),
        )
    };
    [0.2, 0.55, 0.9].into_iter().filter(|_| !faces.is_empty()).map(section).collect()
}
