//! The values that are written for each cell or face.

use std::path::Path;

use ndarray::Array2;

use super::coefficients::{dynamic_pressure, pressure_coefficient};
use super::summary::{flow_in, heat_out};
use super::{PointState, csv_text};
use crate::backend::kernels::rows::Surface;
use crate::case::Model;
use crate::math::Vec3;
use crate::mesh::CellField;
use crate::physics::gas::Primitive;
use crate::solver::Problem;
use crate::{Error, Result};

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

impl Friction {
    fn new(problem: &Problem, face: usize, surface: Surface) -> Self {
        let (mesh, gas) = (&problem.mesh, problem.case.gas);
        let normal = mesh.face_normals[face].unit();
        let stress = surface.viscous.momentum - normal * surface.viscous.momentum.dot(normal);
        let height = (mesh.face_centres[face] - mesh.cell_centres[mesh.face_cells[face][0] as usize]).dot(normal).abs();
        let viscosity = gas.viscosity.at(PointState::new(&gas, surface.state).temperature);
        Self {
            stress,
            y_plus: height * (surface.state.density * stress.length()).sqrt() / viscosity,
            heat_flux: 0.0 - heat_out(surface),
        }
    }
}

/// `surface.csv`. With nothing to refer them to, the coefficients' columns are empty.
pub fn write_walls(path: &Path, problem: &Problem, surface: &[Option<Surface>]) -> Result<()> {
    let mesh = &problem.mesh;
    let mut writer = csv::Writer::from_path(path).map_err(Error::writing(path))?;
    let header = ["boundary", "x", "y", "z", "pressure", "cp", "cf_x", "cf_y", "cf_z", "y_plus", "heat_flux"];
    writer.write_record(header).map_err(Error::writing(path))?;
    for boundary in problem.walls().into_iter().map(|wall| &mesh.boundaries[wall]) {
        for (face, found) in
            boundary.faces.clone().filter_map(|face| Some((face, surface[face - mesh.interior_faces]?)))
        {
            let (Friction { stress, y_plus, heat_flux }, pressure) =
                (Friction::new(problem, face, found), found.state.pressure);
            let cf = stress.to_array().map(|stress| dynamic_pressure(problem).map(|unit| stress / unit));
            let row = (
                csv_text(&boundary.name),
                mesh.face_centres[face],
                pressure,
                pressure_coefficient(problem, pressure),
                cf,
                y_plus,
                heat_flux,
            );
            writer.serialize(row).map_err(Error::writing(path))?;
        }
    }
    writer.flush().map_err(Error::writing(path))
}

pub fn in_volume(problem: &Problem, states: &Array2<f64>, eddy_viscosity: Option<Vec<f64>>) -> Vec<CellField> {
    let mut fields = flow_fields(problem, states.nrows(), &|cell| flow_in(states, cell));
    let names: &[&str] = if problem.case.model == Model::Sa { &["nu_tilde"] } else { &["k", "omega"] };
    let columns = names.iter().zip(5..states.ncols());
    fields
        .extend(columns.map(|(name, column)| CellField::scalars(name, states.nrows(), |cell| states[[cell, column]])));
    fields.extend(eddy_viscosity.map(|values| CellField { name: "eddy_viscosity", width: 1, values }));
    fields
}

/// A periodic face shows the state of its cell.
pub fn on_surface(problem: &Problem, states: &Array2<f64>, surface: &[Option<Surface>]) -> Vec<CellField> {
    let (first, count) = (problem.mesh.interior_faces, surface.len());
    let in_cell = |row: usize| flow_in(states, problem.mesh.face_cells[first + row][0] as usize);
    let mut fields = flow_fields(problem, count, &|row| surface[row].map_or_else(|| in_cell(row), |found| found.state));
    if problem.case.model != Model::Euler {
        let friction =
            |row: usize| surface[row].map(|found| Friction::new(problem, first + row, found)).unwrap_or_default();
        fields.push(CellField::vectors("shear_stress", count, |row| friction(row).stress));
        fields.extend(
            dynamic_pressure(problem).map(|unit| CellField::vectors("cf", count, |row| friction(row).stress / unit)),
        );
        fields.push(CellField::scalars("y_plus", count, |row| friction(row).y_plus));
        fields.push(CellField::scalars("heat_flux", count, |row| friction(row).heat_flux));
    }
    fields.push(CellField::scalars("boundary", count, |row| problem.boundary_of(first + row) as f64));
    fields
}

fn flow_fields(problem: &Problem, rows: usize, state: &dyn Fn(usize) -> Primitive) -> Vec<CellField> {
    let point = |row: usize| PointState::new(&problem.case.gas, state(row));
    let mut fields = vec![
        CellField::scalars("density", rows, |row| state(row).density),
        CellField::vectors("velocity", rows, |row| state(row).velocity),
        CellField::scalars("pressure", rows, |row| state(row).pressure),
        CellField::scalars("temperature", rows, |row| point(row).temperature),
        CellField::scalars("mach", rows, |row| point(row).mach),
    ];
    if dynamic_pressure(problem).is_some() {
        fields.push(CellField::scalars("cp", rows, |row| {
            pressure_coefficient(problem, state(row).pressure).unwrap_or_default()
        }));
    }
    fields
}
