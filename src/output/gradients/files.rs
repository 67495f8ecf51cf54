//! What a run writes of its gradients.

use std::io::Write;
use std::path::Path;

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::math::Vec3;
use crate::mesh::CellField;
use crate::output::{Cell, Table};
use crate::solver::{Gradient, Problem};
use crate::{Result, file};

/// How an adjoint went, for the summary.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are those of a `Gradient`")]
pub struct AdjointSummary {
    pub residual_drop: f64,
    pub iterations: usize,
    pub uncertainty: f64,
    pub seconds: f64,
}

impl AdjointSummary {
    pub(in crate::output) fn of(gradient: &Gradient) -> Self {
        let Gradient { residual_drop, uncertainty, seconds, .. } = *gradient;
        Self { residual_drop, iterations: gradient.iterations(), uncertainty, seconds }
    }
}

/// `gradients.json`.
pub fn write_by_keys(path: &Path, gradients: &[Gradient]) -> Result<()> {
    let of_objective = |gradient: &Gradient| {
        let entry =
            |(key, numbers): &(String, Vec<f64>)| (key.clone(), gradient.by(key).map_or(json!(numbers), Value::from));
        let entries =
            [("value".to_owned(), gradient.value.into())].into_iter().chain(gradient.by_keys.iter().map(entry));
        (gradient.objective.clone(), Value::Object(entries.collect()))
    };
    file::write(path, |out| {
        serde_json::to_writer_pretty(&mut *out, &gradients.iter().map(of_objective).collect::<Map<_, _>>())?;
        out.write_all(b"\n")
    })
}

fn with_nodes(gradients: &[Gradient]) -> impl Iterator<Item = (&str, &[Vec3])> + Clone {
    gradients.iter().filter_map(|it| Some((it.objective.as_str(), it.by_nodes.as_deref()?)))
}

/// `sensitivity.csv`.
pub fn nodes_table(problem: &Problem, gradients: &[Gradient]) -> Option<Table> {
    with_nodes(gradients).next()?;
    let columns = with_nodes(gradients).flat_map(|(name, _)| ["x", "y", "z"].map(|axis| format!("{name}_{axis}")));
    let mut table = Table::new(["node", "x", "y", "z"].map(String::from).into_iter().chain(columns));
    for (row, (number, position)) in problem.wall_nodes().into_iter().enumerate() {
        let vectors = [position].into_iter().chain(with_nodes(gradients).map(|(_, by_nodes)| by_nodes[row]));
        table.rows.push([number.into()].into_iter().chain(vectors.flat_map(Vec3::to_array).map(Cell::from)).collect());
    }
    Some(table)
}

/// For each objective, two fields over the boundary faces: its derivative per area by a move of the wall, and the part
/// of that for a move into the gas. They are zero off the walls.
pub fn maps(problem: &Problem, gradients: &[Gradient]) -> Vec<[CellField; 2]> {
    let (mesh, first) = (&problem.mesh, problem.mesh.interior_faces);
    let of_objective = |(name, by_nodes): (&str, &[Vec3])| {
        let (nodes, walls) = (&problem.deformation().wall_nodes, problem.conditions.wall_faces());
        let rows = |face: usize| mesh.face_nodes[face].iter().map(|node| nodes.partition_point(|other| other < node));
        let (mut areas, mut map) = (vec![0.0; nodes.len()], vec![Vec3::ZERO; mesh.faces() - first]);
        for face in walls.clone() {
            rows(face).for_each(|row| areas[row] += mesh.face_normals[face].length() / rows(face).len() as f64);
        }
        for face in walls {
            map[face - first] =
                rows(face).map(|row| by_nodes[row] / areas[row]).sum::<Vec3>() / rows(face).len() as f64;
        }
        // Fields have static names. These are made once, as the program ends. HDF5 takes a slash for a path.
        let named = |ending: &str| &*format!("{}_{ending}", name.replace('/', "_")).leak();
        [
            CellField::vectors(named("gradient"), map.len(), |row| map[row]),
            CellField::scalars(named("sensitivity"), map.len(), |row| {
                -map[row].dot(mesh.face_normals[first + row].unit())
            }),
        ]
    };
    with_nodes(gradients).map(of_objective).collect()
}
