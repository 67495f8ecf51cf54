//! The fields of the volume that `output.fields` asks for.

use ndarray::Array2;

use super::PointState;
use super::point_state::flow_in;
use crate::Result;
use crate::case::{Condition, ExtraField, SEA_LEVEL};
use crate::math::{Mat3, Vec3};
use crate::mesh::CellField;
use crate::physics::frame::{rigid_body_gradient, seen_from};
use crate::solver::{Problem, View};

pub fn requested(view: &mut View, states: &Array2<f64>) -> Result<Vec<CellField>> {
    let problem = view.solver().problem().clone();
    let (case, mesh, cells) = (&problem.case, &problem.mesh, states.nrows());
    let needs_gradients =
        case.output.fields.iter().any(|it| matches!(it, ExtraField::Vorticity | ExtraField::QCriterion));
    let gradients = if needs_gradients { view.velocity_gradients()? } else { Vec::new() };
    let absolute = |cell: usize| PointState::new(&case.gas, flow_in(states, cell));
    let relative =
        |cell: usize| PointState::new(&case.gas, seen_from(flow_in(states, cell), problem.frames.cell_velocity(cell)));
    let totals = |names: [&'static str; 2], which: usize| {
        let in_frame = || CellField::scalars(names[1], cells, |cell| relative(cell).totals(&case.gas)[which]);
        let at_rest = CellField::scalars(names[0], cells, |cell| absolute(cell).totals(&case.gas)[which]);
        [at_rest].into_iter().chain(problem.frames.any_moves().then(in_frame))
    };
    let mut all = Vec::new();
    for &field in &case.output.fields {
        let name = field.name();
        match field {
            ExtraField::TotalPressure => all.extend(totals([name, "relative_total_pressure"], 0)),
            ExtraField::TotalTemperature => all.extend(totals([name, "relative_total_temperature"], 1)),
            ExtraField::Entropy => {
                let from = reference_state(&problem);
                let entropy = |it: PointState| case.gas.entropy_rise(from, [it.pressure, it.temperature]);
                all.push(CellField::scalars(name, cells, |cell| entropy(absolute(cell))));
            }
            ExtraField::Vorticity => all.push(CellField::vectors(name, cells, |cell| curl(gradients[cell]))),
            ExtraField::QCriterion => {
                let of_frame = |cell| rigid_body_gradient(-problem.frames.of_cell(cell).angular_velocity());
                all.push(CellField::scalars(name, cells, |cell| q_criterion(gradients[cell] + of_frame(cell))));
            }
            ExtraField::WallDistance => {
                let values = match problem.wall_distances.is_empty() {
                    true => mesh.distances_within(&problem.wall_sets()),
                    false => problem.wall_distances.clone(),
                };
                all.push(CellField { name, width: 1, values });
            }
        }
    }
    Ok(all)
}

/// The pressure and the temperature at which entropy is zero.
fn reference_state(problem: &Problem) -> [f64; 2] {
    let inlet = problem.conditions.boundaries_where(Condition::is_inlet).first().map(|&it| problem.exterior.means[it]);
    let of_stream = problem.case.freestream.map(|it| [it.pressure, it.temperature]);
    of_stream.or(inlet.map(|it| [it.pressure, it.temperature])).unwrap_or(SEA_LEVEL)
}

fn curl(Mat3 { x, y, z }: Mat3) -> Vec3 {
    Vec3::new(y.z - z.y, z.x - x.z, x.y - y.x)
}

/// ½ (‖Ω‖² − ‖S‖²) of the rotation and the strain rate (Hunt, Wray and Moin, CTR-S88, 1988).
fn q_criterion(gradient: Mat3) -> f64 {
    let square = gradient * gradient;
    -0.5 * (square.x.x + square.y.y + square.z.z)
}
