//! The flow in every cell: one state or a series, in VTKHDF or VTU.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::background::Background;
use super::ownership::{is_ours, make_way, remove_if_ours};
use super::{extra_fields, fields, placement, vtkhdf};
use crate::case::{March, Volume};
use crate::mesh::{CellField, Shape};
use crate::solver::{Problem, Status, View};
use crate::{Error, Result, file};

const VTKHDF: &str = "solution.vtkhdf";
const VTU: &str = "solution.vtu";
/// ParaView's list of the files in a series of VTU.
const INDEX: &str = "solution.pvd";

pub struct VolumeFiles {
    folder: PathBuf,
    /// Never `Auto`.
    pub format: Volume,
    /// Of a series in VTKHDF, on the rank that writes it.
    twin: Option<vtkhdf::Twin>,
    /// The steps that the series has, if there is one.
    series: Option<Vec<usize>>,
    pub written_step: Option<usize>,
}

fn vtu_name(step: usize) -> String {
    format!("solution_{step:06}.vtu")
}

/// Each line of the index that names a file, with its step.
fn index_entries(folder: &Path) -> Vec<(usize, String)> {
    let step = |line: &str| line.split_once("solution_")?.1.split_once(".vtu")?.0.parse().ok();
    let index = Some(folder.join(INDEX)).filter(|index| is_ours(index));
    let text = index.and_then(|index| fs::read_to_string(index).ok()).unwrap_or_default();
    text.lines().filter_map(|line| Some((step(line)?, line.to_owned()))).collect()
}

/// ParaView reads a series in VTKHDF only from 5.12 on, and its polyhedra only from 6.1.
fn format_for(problem: &Problem) -> Result<Volume> {
    let (output, mesh) = (&problem.case.output, &problem.mesh);
    let needs_vtu = mesh.ranks().any(output.every.is_some() || mesh.shapes().contains(&Shape::Polyhedron))?;
    Ok(match output.volume {
        Volume::Auto if needs_vtu => Volume::Vtu,
        Volume::Auto => Volume::Vtkhdf,
        chosen => chosen,
    })
}

pub fn fields_of(view: &mut View) -> Result<Vec<CellField>> {
    let problem = view.solver().problem().clone();
    let states = view.shared_state()?;
    let mut all = fields::in_volume(&problem, &states, view.eddy_viscosity()?);
    if !problem.case.march.is_unsteady() {
        all.push(CellField { name: "residual", width: 1, values: view.cell_residuals()? });
    }
    if problem.case.output.average_from.is_some() {
        all.extend(fields::averaged(&problem, &states, view.averages()?.as_ref().map(|it| &it.moments[..])));
    }
    all.extend(extra_fields::requested(view, &states)?);
    Ok(all)
}

impl VolumeFiles {
    /// A run that `goes_on` adds to the folder's series, from its own step. Any other keeps that under a number.
    pub fn open(folder: &Path, view: &mut View, goes_on: bool, warnings: &mut Vec<String>) -> Result<Self> {
        let problem = view.solver().problem().clone();
        let (output, step, ranks) = (&problem.case.output, view.latest().iteration, problem.mesh.ranks());
        let format = format_for(&problem)?;
        // The fields are gathered by all ranks.
        let names: Vec<_> = match goes_on && format == Volume::Vtkhdf {
            true => fields_of(view)?.iter().map(|field| field.name).collect(),
            false => Vec::new(),
        };
        let earlier = if ranks.is_first() { Self::make_room(folder, goes_on, &names, warnings)? } else { None };
        let mut series = output.every.map(|_| Vec::new());
        if ranks.any(earlier.is_some())? {
            series = Some(ranks.broadcast(earlier.unwrap_or_default())?.into_iter().filter(|&it| it <= step).collect());
        }
        let twin = ranks.is_first().then(|| vtkhdf::Twin::new(&folder.join(VTKHDF)));
        Ok(Self { folder: folder.to_owned(), format, twin, series, written_step: None })
    }

    /// Gives the steps of the series in VTKHDF that the run adds to, if there is one with the fields `names`.
    fn make_room(
        folder: &Path,
        goes_on: bool,
        names: &[&str],
        warnings: &mut Vec<String>,
    ) -> Result<Option<Vec<usize>>> {
        let (path, mut steps) = (folder.join(VTKHDF), None);
        let mut keep = |path: &Path| {
            file::set_aside(path)
                .map(|kept| warnings.push(format!("the earlier snapshots are kept as {}", kept.display())))
        };
        remove_if_ours(&folder.join(VTU))?;
        if vtkhdf::is_series(&path) {
            steps = vtkhdf::steps_in_series(&path, names).ok().filter(|_| !names.is_empty());
            if steps.is_none() {
                keep(&path)?;
            }
        } else {
            remove_if_ours(&path)?;
        }
        let listed = index_entries(folder);
        if !goes_on && !listed.is_empty() {
            let shelf = folder.join("solution.snapshots");
            fs::create_dir_all(&shelf).map_err(Error::writing(&shelf))?;
            for name in listed
                .iter()
                .map(|&(step, _)| vtu_name(step))
                .chain([INDEX.to_owned()])
                .filter(|name| folder.join(name).exists())
            {
                fs::rename(folder.join(&name), shelf.join(name)).map_err(Error::writing(&shelf))?;
            }
            keep(&shelf)?;
        }
        Ok(steps)
    }

    /// Writes the present state, unless that is done. One that has blown up is written whatever the case says.
    ///
    /// It waits for the `earlier` files, so that a full disk keeps those. It may return before it has finished.
    pub fn write(
        &mut self,
        view: &mut View,
        warnings: &mut Vec<String>,
        mut earlier: Background<()>,
    ) -> Result<Background<()>> {
        let (problem, latest) = (view.solver().problem().clone(), view.latest());
        let (step, ranks) = (latest.iteration, problem.mesh.ranks());
        let is_wanted = self.format != Volume::None || matches!(view.status(), Status::Diverged(_));
        if !is_wanted || self.written_step.replace(step) == Some(step) {
            return Ok(earlier);
        }
        let mut fields = fields_of(view)?;
        let grid = placement::volume(&problem, latest.time, &mut fields);
        let time = time_axis(&problem, step, latest.time);
        let mut place_for = |name: &str| {
            let path = self.folder.join(name);
            if ranks.is_first() { make_way(&path, warnings).map(|()| path) } else { Ok(path) }
        };
        match (self.format, &mut self.series) {
            (Volume::Vtu, Some(_)) => {
                earlier.finish()?;
                grid.write_vtu(&place_for(&vtu_name(step))?, &fields)?;
                place_for(INDEX)?;
                ranks.is_first().then(|| self.write_index(step, time)).transpose()?;
            }
            (Volume::Vtkhdf, Some(steps)) => {
                let path = earlier.finish().and_then(|()| place_for(VTKHDF))?;
                steps.retain(|&earlier| earlier < step);
                let put = |path: &Path| {
                    vtkhdf::put_in_series(path, steps.len(), (step, time), &problem.mesh.cell_numbering(), &fields)
                };
                vtkhdf::Twin::extend(self.twin.as_ref(), &path, steps.is_empty().then_some(&grid), put)?;
                steps.push(step);
            }
            (format, _) => {
                let has_polyhedra = || ranks.any(problem.mesh.shapes().contains(&Shape::Polyhedron));
                let is_vtu = format == Volume::Vtu || (format != Volume::Vtkhdf && has_polyhedra()?);
                let path = place_for(if is_vtu { VTU } else { VTKHDF })?;
                return Background::start(&problem.mesh, move || {
                    earlier.finish()?;
                    if is_vtu { grid.write_vtu(&path, &fields) } else { vtkhdf::write_volume(&path, &grid, &fields) }
                });
            }
        }
        Ok(earlier)
    }

    fn write_index(&self, step: usize, time: f64) -> Result<()> {
        let earlier = index_entries(&self.folder).into_iter().filter(|&(listed, _)| listed < step);
        file::write(&self.folder.join(INDEX), |out| {
            writeln!(out, r#"<VTKFile type="Collection" version="0.1"><Collection>"#)?;
            earlier.into_iter().try_for_each(|(_, line)| writeln!(out, "{line}"))?;
            writeln!(out, r#"<DataSet timestep="{time:?}" file="{}"/>"#, vtu_name(step))?;
            writeln!(out, "</Collection></VTKFile>")
        })
    }
}

/// A steady run has only its steps to go by.
pub fn time_axis(problem: &Problem, step: usize, time: f64) -> f64 {
    if matches!(problem.case.march, March::Steady { .. }) { step as f64 } else { time }
}
