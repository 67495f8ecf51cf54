//! The values that are written for each cell or face.

use ndarray::Array2;

use super::loads::coefficients::pressure_coefficient;
use super::machine::station::Inflows;
use super::point_state::flow_in;
use super::{Cell, PointState, Table};
use crate::Result;
use crate::math::Vec3;
use crate::mesh::CellField;
use crate::ops::rows::{AVERAGED, Moments};
use crate::physics::boundary::data::Surface;
use crate::physics::frame::seen_from;
use crate::physics::gas::Primitive;
use crate::physics::unknowns::FLOW_UNKNOWNS;
use crate::solver::Problem;

/// What stress and conduction do on a boundary face.
#[derive(Default)]
struct Friction {
    /// Along the face.
    stress: Vec3,
    /// Of the cell's centre.
    y_plus: f64,
    /// Into the gas.
    heat_flux: f64,
}

/// The cell of a boundary face.
#[derive(Clone, Copy, Default)]
pub struct Beside {
    state: Primitive,
    centre: Vec3,
}

/// For each boundary face, from whichever rank has its cell.
pub fn beside_boundary(problem: &Problem, states: &Array2<f64>) -> Result<Vec<Beside>> {
    let mesh = &problem.mesh;
    let own = || (mesh.interior_faces..mesh.faces()).filter_map(|face| Some((face, mesh.cell_beside(face)?)));
    let states = mesh.over_boundary(own().map(|(face, cell)| (face, flow_in(states, cell))))?;
    let centres = mesh.over_boundary(own().map(|(face, cell)| (face, mesh.cell_centres[cell])))?;
    let beside = |(state, centre): (Option<_>, Option<_>)| Some(Beside { state: state?, centre: centre? });
    Ok(states.into_iter().zip(centres).map(|found| beside(found).unwrap_or_default()).collect())
}

impl Friction {
    fn new(problem: &Problem, face: usize, surface: Surface, beside: &[Beside]) -> Self {
        let (mesh, gas) = (&problem.mesh, problem.case.gas);
        let normal = mesh.face_normals[face].unit();
        let stress = surface.viscous.momentum - normal * surface.viscous.momentum.dot(normal);
        let height = (mesh.face_centres[face] - beside[face - mesh.interior_faces].centre).dot(normal).abs();
        let viscosity = gas.viscosity.at(PointState::new(&gas, surface.state).temperature);
        Self {
            stress,
            y_plus: height * (surface.state.density * stress.length()).sqrt() / viscosity,
            heat_flux: 0.0 - surface.heat_out(),
        }
    }
}

/// Of the centre of a boundary face's cell.
pub fn y_plus(problem: &Problem, face: usize, surface: Surface, beside: &[Beside]) -> f64 {
    Friction::new(problem, face, surface, beside).y_plus
}

/// `surface.csv`. With nothing to refer them to, the coefficients' columns are empty.
pub fn walls_table(problem: &Problem, surface: &[Option<Surface>], beside: &[Beside]) -> Table {
    let (mesh, inflow) = (&problem.mesh, Inflows::new(problem, surface));
    let names = "boundary,x,y,z,pressure,cp,cf_x,cf_y,cf_z,y_plus,heat_flux".split(',');
    let mut table = Table::new(
        names.chain(inflow.as_ref().map(|_| "isentropic_mach")).chain(["area", "normal_x", "normal_y", "normal_z"]),
    );
    for face in problem.conditions.wall_faces() {
        let Some(found) = surface[face - mesh.interior_faces] else { continue };
        let (Friction { stress, y_plus, heat_flux }, pressure) =
            (Friction::new(problem, face, found, beside), found.state.pressure);
        let (centre, normal) = (mesh.face_centres[face], mesh.face_normals[face]);
        let mut row = vec![Cell::from(&mesh.boundaries[problem.conditions.boundary_of(face)].name[..])];
        row.extend([centre.x, centre.y, centre.z, pressure].map(Cell::from));
        row.push(pressure_coefficient(problem, pressure).into());
        row.extend(stress.to_array().map(|it| Cell::from(problem.case.dynamic_pressure().map(|unit| it / unit))));
        row.extend([y_plus, heat_flux].map(Cell::from));
        row.extend(inflow.as_ref().map(|it| Cell::from(it.isentropic_mach(face, centre, pressure))));
        row.extend([normal.length()].into_iter().chain(normal.unit().to_array()).map(Cell::from));
        table.rows.push(row);
    }
    table
}

pub fn in_volume(problem: &Problem, states: &Array2<f64>, eddy_viscosity: Option<Vec<f64>>) -> Vec<CellField> {
    let mut fields =
        flow_fields(problem, states.nrows(), &|cell| flow_in(states, cell), &|cell| problem.frames.cell_velocity(cell));
    let columns = problem.case.model.properties().variables.iter().map(|it| it.name).zip(FLOW_UNKNOWNS..);
    fields
        .extend(columns.map(|(name, column)| CellField::scalars(name, states.nrows(), |cell| states[[cell, column]])));
    fields.extend(eddy_viscosity.map(|values| CellField { name: "eddy_viscosity", width: 1, values }));
    fields
}

/// Before the averages start, the means are the state itself.
pub fn averaged(problem: &Problem, states: &Array2<f64>, moments: Option<&[Moments]>) -> Vec<CellField> {
    let (cells, per_kelvin) = (states.nrows(), problem.case.gas.gas_constant);
    let moment = |cell: usize, column: usize| match (moments, column) {
        (Some(moments), _) => moments[cell][column],
        (None, ..5) => states[[cell, column]],
        (None, 5) => states[[cell, 4]] / states[[cell, 0]],
        (None, _) => 0.0,
    };
    let vector = |cell: usize, first: usize| Vec3::from([0, 1, 2].map(|i| moment(cell, first + i)));
    vec![
        CellField::scalars("mean_density", cells, |cell| moment(cell, 0)),
        CellField::vectors("mean_velocity", cells, |cell| vector(cell, 1)),
        CellField::scalars("mean_pressure", cells, |cell| moment(cell, 4)),
        CellField::scalars("mean_temperature", cells, |cell| moment(cell, 5) / per_kelvin),
        CellField::scalars("rms_density", cells, |cell| moment(cell, AVERAGED).sqrt()),
        CellField::vectors("rms_velocity", cells, |cell| vector(cell, AVERAGED + 1).map(f64::sqrt)),
        CellField::scalars("rms_pressure", cells, |cell| moment(cell, AVERAGED + 4).sqrt()),
        CellField::scalars("rms_temperature", cells, |cell| moment(cell, AVERAGED + 5).sqrt() / per_kelvin),
        CellField::vectors("velocity_covariance", cells, |cell| vector(cell, 2 * AVERAGED)),
    ]
}

/// A periodic face shows the state of its cell.
pub fn on_surface(problem: &Problem, surface: &[Option<Surface>], beside: &[Beside]) -> Vec<CellField> {
    let (first, count) = (problem.mesh.interior_faces, surface.len());
    let state = |row: usize| surface[row].map_or(beside[row].state, |found| found.state);
    let mut fields = flow_fields(problem, count, &state, &|row| problem.frames.face_velocity(first + row));
    if problem.case.model.is_viscous() {
        let friction = |row: usize| {
            surface[row].map(|found| Friction::new(problem, first + row, found, beside)).unwrap_or_default()
        };
        fields.push(CellField::vectors("shear_stress", count, |row| friction(row).stress));
        fields.extend(
            problem
                .case
                .dynamic_pressure()
                .map(|unit| CellField::vectors("cf", count, |row| friction(row).stress / unit)),
        );
        fields.push(CellField::scalars("y_plus", count, |row| friction(row).y_plus));
        fields.push(CellField::scalars("heat_flux", count, |row| friction(row).heat_flux));
    }
    if let Some(inflow) = Inflows::new(problem, surface) {
        let mach = |row: usize| {
            inflow.isentropic_mach(first + row, problem.mesh.face_centres[first + row], state(row).pressure)
        };
        fields.push(CellField::scalars("isentropic_mach", count, mach));
    }
    fields.push(CellField::scalars("boundary", count, |row| problem.conditions.boundary_of(first + row) as f64));
    fields
}

fn flow_fields(
    problem: &Problem,
    rows: usize,
    state: &(dyn Fn(usize) -> Primitive + Sync),
    frame_velocity: &(dyn Fn(usize) -> Vec3 + Sync),
) -> Vec<CellField> {
    let point = |row: usize| PointState::new(&problem.case.gas, state(row));
    let mut fields = vec![
        CellField::scalars("density", rows, |row| state(row).density),
        CellField::vectors("velocity", rows, |row| state(row).velocity),
        CellField::scalars("pressure", rows, |row| state(row).pressure),
        CellField::scalars("temperature", rows, |row| point(row).temperature),
        CellField::scalars("mach", rows, |row| point(row).mach),
    ];
    if problem.frames.any_moves() {
        let relative = |row: usize| PointState::new(&problem.case.gas, seen_from(state(row), frame_velocity(row)));
        fields.push(CellField::vectors("relative_velocity", rows, |row| relative(row).velocity));
        fields.push(CellField::scalars("relative_mach", rows, |row| relative(row).mach));
    }
    if problem.case.dynamic_pressure().is_some() {
        fields.push(CellField::scalars("cp", rows, |row| {
            pressure_coefficient(problem, state(row).pressure).unwrap_or_default()
        }));
    }
    fields
}
