//! Means and variances over time, kept on the device.

use std::array::from_fn;

use super::System;
use crate::Result;
use crate::backend::{Device, Field, Launch, Values};
use crate::discretization::domain::{Domain, Site};
use crate::math::{Row, Vec3, row};
use crate::ops::monitor::accumulate::Accumulate;
use crate::ops::monitor::average_surface::AverageSurface;
use crate::ops::rows::{AVERAGED, MOMENTS, Moments};
use crate::physics::boundary::data::Surface;
use crate::problem::scales::Scales;
use crate::solver::Problem;

row! {
    /// The means on one boundary face. Its centre tells it in a mesh file that lists the faces in another order.
    pub struct FaceMean {
        pub centre: Vec3<R>,
        pub mean: Surface<R>,
    }
}

/// The averages on the host, in SI and the mesh's order.
#[derive(Debug, Clone)]
pub(crate) struct Averaged {
    /// The time that they start from.
    pub since: f64,
    pub moments: Vec<Moments>,
    /// For all the mesh's boundary faces, or else for none.
    pub faces: Vec<FaceMean>,
}

pub struct Averages {
    pub since: f64,
    since_field: Field,
    fields: Vec<Field>,
    /// Only a turbomachine has these, and they count only if they go back as far as the others.
    surfaces: Vec<Field>,
    has_surface: bool,
}

fn units(scales: Scales) -> Moments {
    let mut means = scales.unknowns();
    means[AVERAGED - 1] = scales.speed.powi(2);
    from_fn(|i| match i / AVERAGED {
        0 => means[i],
        1 => means[i % AVERAGED].powi(2),
        _ => scales.speed.powi(2),
    })
}

impl Averages {
    /// If the case asks for them.
    pub fn new(device: &mut Device, domain: &mut Domain, problem: &Problem) -> Result<Option<Self>> {
        let (Some(since), real) = (problem.case.output.average_from, device.widths.real) else { return Ok(None) };
        let since_field = device.reals("since", Row::Scalar, real, vec![since / problem.scales.time()])?;
        let fields = domain.fields(device, "averages", Site::Cells, Row::Numbers(MOMENTS), real)?;
        let has_surface = problem.rows[0].pitch.is_some();
        let surfaces =
            has_surface.then(|| domain.fields(device, "mean_surface", Site::BoundaryFaces, Row::of::<Surface>(), real));
        Ok(Some(Self { since, since_field, fields, surfaces: surfaces.transpose()?.unwrap_or_default(), has_surface }))
    }
}

impl System {
    /// The launches that add the state to the averages, by the step that `clock` is about to count.
    pub fn accumulate(&mut self, clock: Field) -> Result<Vec<Launch>> {
        let Some(Averages { since_field: since, fields, surfaces, .. }) = &self.averages else { return Ok(Vec::new()) };
        let (since, fields, flows) = (*since, fields.clone(), self.residual.flows.clone());
        let of_surface = |block: usize| AverageSurface {
            surface: self.residual.surfaces[block],
            clock,
            since,
            means: surfaces[block],
        };
        let on_faces = self.device.prepare_each(surfaces.len(), of_surface)?;
        Ok([
            self.for_blocks(|block| Accumulate { flow: flows[block], clock, since, moments: fields[block] })?,
            on_faces,
        ]
        .concat())
    }

    /// As [`surface`](Self::surface), averaged over time. It is empty unless such means are kept.
    pub(crate) fn mean_surface(&mut self) -> Result<Vec<Option<Surface>>> {
        match self.averages.as_ref().filter(|it| it.has_surface) {
            Some(averages) => self.read_surface(&averages.surfaces.clone()),
            None => Ok(Vec::new()),
        }
    }

    /// There are none until the run has passed their start.
    pub(crate) fn read_averages(&mut self, time: f64) -> Result<Option<Averaged>> {
        let Some(averages) = self.averages.as_ref().filter(|averages| time > averages.since) else { return Ok(None) };
        let (units, mut moments) =
            (units(self.problem.scales), self.domain.read_cells::<Moments>(&mut self.device, &averages.fields)?);
        moments.iter_mut().for_each(|row| *row = from_fn(|i| row[i] * units[i]));
        let (since, means, mesh) = (averages.since, self.mean_surface()?, &self.problem.mesh);
        let faces = means.into_iter().zip(&mesh.face_centres[mesh.interior_faces..]);
        let faces = faces.map(|(mean, &centre)| FaceMean { centre, mean: mean.unwrap_or_default() }).collect();
        Ok(Some(Averaged { since, moments, faces }))
    }

    /// Goes on from earlier averages, in which the cells have these `rows`, or else starts them no earlier than `time`.
    pub(crate) fn write_averages(&mut self, earlier: Option<&Averaged>, rows: &[usize], time: f64) -> Result<()> {
        let (Some(averages), Some(from)) = (&mut self.averages, self.problem.case.output.average_from) else {
            return Ok(());
        };
        averages.since = earlier.map_or(from.max(time), |earlier| earlier.since);
        let (field, scales) = (averages.since_field, self.problem.scales);
        self.device.write(field, Values::reals(field.element, vec![averages.since / scales.time()]))?;
        let (mesh, faces) = (&self.problem.mesh, earlier.map_or(&[][..], |it| &it.faces));
        let is_alike = faces.iter().map(|it| &it.centre).eq(&mesh.face_centres[mesh.interior_faces..]);
        averages.has_surface = !averages.surfaces.is_empty() && (earlier.is_none() || is_alike);
        for (part, &field) in self.domain.parts.iter().zip(&averages.surfaces).filter(|_| is_alike) {
            let means =
                part.boundary_faces.iter().map(|face| scales.scaled_surface(faces[face - mesh.interior_faces].mean));
            self.device.write(field, Values::reals(field.element, means.collect()))?;
        }
        let units = units(scales);
        let row =
            |cell: usize| -> Moments { from_fn(|i| earlier.map_or(0.0, |it| it.moments[rows[cell]][i] / units[i])) };
        self.domain.write_cells(&mut self.device, &averages.fields, row)
    }
}
