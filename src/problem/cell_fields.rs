//! Evaluates the fields that a case gives as expressions at the cells' centres, in SI and the mesh's order.

use rayon::prelude::*;

use crate::case::{Case, StateField};
use crate::math::{Mat3, Vec3};
use crate::mesh::{Mesh, Transform};
use crate::physics::gas::{Primitive, rotated_state};
use crate::{InputError, Result};

/// With the `placements` of zones that have moved, it is found where each cell then is, and turned into its zone's axes.
pub(super) fn flow_at_centres(
    case: &Case,
    mesh: &Mesh,
    field: &StateField,
    time: f64,
    placements: Option<&[Transform]>,
) -> Result<Vec<Primitive>> {
    at_centres(mesh, placements, |point, rotation| {
        let state = field.at(point, time, &case.gas, mesh.flow_dimension())?.into();
        Ok(rotation.map_or(state, |it| rotated_state(state, it.transpose())))
    })
}

/// `at` gets a cell's centre, and the rotation of its zone if there are `placements`.
pub(super) fn at_centres<T: Send>(
    mesh: &Mesh,
    placements: Option<&[Transform]>,
    at: impl Fn(Vec3, Option<Mat3>) -> std::result::Result<T, InputError> + Sync,
) -> Result<Vec<T>> {
    let in_cell = |cell: usize| match placements.map(|all| all[mesh.zone_of(cell)]) {
        Some(placement) => at(placement.apply(mesh.cell_centres[cell]), Some(placement.rotation)),
        None => at(mesh.cell_centres[cell], None),
    };
    let cells = (0..mesh.cells()).into_par_iter();
    // Which failure a parallel loop meets first is a matter of chance, so the first is looked for again.
    let values: std::result::Result<_, _> = cells.clone().map(in_cell).collect();
    values.map_err(|any| cells.find_map_first(|cell| in_cell(cell).err()).unwrap_or(any).into())
}
