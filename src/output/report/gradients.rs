//! The report's part on gradients: the derivatives by the case's keys, the maps on the walls, and how the adjoints went.

use maud::{Markup, html};

use super::page::{charts, table};
use super::picture::{figure, of_field};
use super::wall_plots::along_walls;
use crate::mesh::CellField;
use crate::output::chart::{Chart, Curve, Scale, short};
use crate::solver::{Gradient, Problem};

/// A picture's colours are labelled to three decimals, so its values are given in a power of ten near their mean size.
fn map_on_walls(problem: &Problem, field: &CellField) -> Markup {
    let sizes: Vec<_> = field.values.iter().map(|it| it.abs()).filter(|&it| it > 0.0).collect();
    let power =
        if sizes.is_empty() { 0 } else { (sizes.iter().sum::<f64>() / sizes.len() as f64).log10().floor() as i32 };
    let values: Vec<_> = field.values.iter().map(|it| it / 10f64.powi(power)).collect();
    figure(&of_field(problem, &values, &format!("{}, in units of 1e{power},", field.name)))
}

pub fn section(problem: &Problem, gradients: &[Gradient], on_faces: &[CellField]) -> Markup {
    let Some(first) = gradients.first() else { return html! {} };
    let rows = gradients.iter().flat_map(|it| {
        it.by_keys.iter().map(|(key, numbers)| {
            [it.objective.clone(), key.clone(), numbers.iter().map(|&it| short(it)).collect::<Vec<_>>().join(", ")]
        })
    });
    let maps: Vec<_> = on_faces.iter().filter(|field| field.name.ends_with("_sensitivity")).collect();
    let in_plane = maps.iter().filter(|_| problem.mesh.dimension == 2);
    let curve =
        |it: &Gradient| Curve::line(&it.objective, it.history.iter().map(|&(at, drop)| (at as f64, 10f64.powf(-drop))));
    let convergence = Chart {
        x: "Krylov iteration".into(),
        y: "adjoint residual over its first".into(),
        scale: Scale::Logarithmic,
        curves: gradients.iter().map(curve).collect(),
    };
    html! {
        h2 { "Gradients" }
        @if !first.by_keys.is_empty() { (table(["Of", "By", "Derivative"], rows)) }
        @if !maps.is_empty() { p.note { "A sensitivity is the change for each volume that a wall moves into the gas." } }
        @if problem.mesh.dimension == 3 { @for field in &maps { (map_on_walls(problem, field)) } }
        (charts("Sensitivity along the walls", in_plane.filter_map(|it| along_walls(problem, it, it.name, Scale::Linear)).collect()))
        (charts("Adjoints", vec![convergence]))
    }
}
