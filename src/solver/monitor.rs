//! The launches that reduce an evaluated state to its residual norms, its fastest cell and its loads.

use super::Problem;
use super::domain::{Domain, Site};
use super::reduction::Reduction;
use super::residual::Residual;
use crate::Result;
use crate::backend::kernels::{Loads, MeasureCells};
use crate::backend::{Device, Errand, Field, Launch, Row};

pub struct Monitor {
    /// For each block.
    pub measures: Vec<Field>,
    /// One row each, for the whole mesh.
    pub measure: Field,
    pub load: Field,
    pub launches: Vec<Launch>,
}

impl Monitor {
    /// `paces` get each cell's local time step.
    pub fn new(
        device: &mut Device,
        domain: &mut Domain,
        problem: &Problem,
        residual: &Residual,
        paces: Option<&[Field]>,
    ) -> Result<Self> {
        let (real, scales) = (device.widths.real, problem.scales);
        let measures = domain.fields(device, "measures", Site::Cells, Row::Measure, real)?;
        let loads = domain.fields(device, "loads", Site::BoundaryFaces, Row::Load, real)?;
        let mut launches = Vec::new();
        for (index, part) in domain.parts.iter().enumerate() {
            let (faces, surface) = (part.faces, residual.surfaces[index]);
            launches.extend(device.prepare(MeasureCells {
                flow: residual.flows[index],
                sides: part.sides,
                faces,
                net: residual.nets[index],
                residual: residual.collected.get(index).copied(),
                surface,
                inverse_volumes: part.inverse_volumes,
                measures: measures[index],
                pace: paces.map(|paces| paces[index]),
            })?);

            let counts = |&face: &usize| [problem.counts_towards_loads(problem.boundary_of(face)).into()];
            let lever =
                |&face: &usize| (problem.mesh.face_centres[face] - problem.case.reference.origin) / scales.length;
            let counted = device.indices("counted", part.boundary_faces.iter().map(counts).collect(), [2])?;
            let levers = device.reals("levers", Row::Vector, real, part.boundary_faces.iter().map(lever).collect())?;
            let ambient_pressure = problem.ambient_pressure() / scales.pressure();
            launches.extend(device.prepare(Loads {
                faces,
                surface,
                counted,
                levers,
                ambient_pressure,
                loads: loads[index],
            })?);
        }
        let mut total = |fields: &[Field], summed: usize| {
            let total = device.zeros("totals", 1, fields[0].row, real)?;
            launches.extend(Reduction::new(device, fields, summed)?.onto(device, total, 0)?);
            Result::Ok(total)
        };
        // All of a measure is summed but its last column, the rate.
        let (measure, load) = (total(&measures, Row::Measure.width() - 1)?, total(&loads, Row::Load.width())?);
        launches.extend(device.errand(Errand::Total { own: residual.faults, total: residual.faults, summed: 0 }));
        Ok(Self { measures, measure, load, launches })
    }
}
