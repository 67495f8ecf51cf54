//! The flow in every cell: one state or a series, in VTKHDF or VTU.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::{fields, vtkhdf};
use crate::case::{March, Volume};
use crate::mesh::{CellField, Grid};
use crate::solver::{Problem, Status, View};
use crate::{Error, Result, file};

const VTKHDF: &str = "solution.vtkhdf";
const VTU: &str = "solution.vtu";
/// ParaView's list of the files in a series of VTU.
const INDEX: &str = "solution.pvd";

pub struct VolumeFiles {
    folder: PathBuf,
    /// The steps that the series has, if there is one.
    series: Option<Vec<usize>>,
    written_step: Option<usize>,
}

fn vtu_name(step: usize) -> String {
    format!("solution_{step:06}.vtu")
}

/// Each line of the index that names a file, with its step.
fn index_entries(folder: &Path) -> Vec<(usize, String)> {
    let step = |line: &str| line.split_once("solution_")?.1.split_once(".vtu")?.0.parse().ok();
    let text = fs::read_to_string(folder.join(INDEX)).unwrap_or_default();
    text.lines().filter_map(|line| Some((step(line)?, line.to_owned()))).collect()
}

fn fields_of(view: &mut View) -> Result<Vec<CellField>> {
    let problem = view.solver().problem().clone();
    let states = view.state()?;
    let mut all = fields::in_volume(&problem, &states, view.eddy_viscosity()?);
    if problem.case.output.average_from.is_some() {
        all.extend(fields::averaged(&problem, &states, view.averages()?.as_ref().map(|it| &it.moments[..])));
    }
    Ok(all)
}

impl VolumeFiles {
    /// A run that `goes_on` adds to the folder's series, from its own step. Any other keeps that under a number.
    pub fn open(folder: &Path, view: &mut View, goes_on: bool, warnings: &mut Vec<String>) -> Result<Self> {
        let problem = view.solver().problem().clone();
        let (output, step, ranks) = (&problem.case.output, view.latest().iteration, problem.mesh.ranks());
        let earlier = if ranks.is_first() { Self::make_room(folder, view, goes_on, warnings)? } else { None };
        let mut series = output.every.map(|_| Vec::new());
        if ranks.any(earlier.is_some())? {
            series = Some(ranks.broadcast(earlier.unwrap_or_default())?.into_iter().filter(|&it| it <= step).collect());
        }
        Ok(Self { folder: folder.to_owned(), series, written_step: None })
    }

    /// Gives the steps of the series that the run adds to, if it does.
    fn make_room(
        folder: &Path,
        view: &mut View,
        goes_on: bool,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Vec<usize>>> {
        let (path, format, mut steps) = (folder.join(VTKHDF), view.solver().problem().case.output.volume, None);
        let mut keep = |path: &Path| {
            file::set_aside(path)
                .map(|kept| warnings.push(format!("the earlier snapshots are kept as {}", kept.display())))
        };
        file::remove(&folder.join(VTU))?;
        if vtkhdf::is_single(&path) {
            file::remove(&path)?;
        } else if path.exists() {
            if goes_on && format == Volume::Vtkhdf {
                steps =
                    vtkhdf::steps_in_series(&path, &fields_of(view)?.iter().map(|it| it.name).collect::<Vec<_>>()).ok();
            }
            if steps.is_none() {
                keep(&path)?;
            }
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
    pub fn write(&mut self, view: &mut View) -> Result<()> {
        let (problem, latest) = (view.solver().problem().clone(), view.latest());
        let (format, step) = (problem.case.output.volume, latest.iteration);
        let is_wanted = format != Volume::None || matches!(view.status(), Status::Diverged(_));
        if !is_wanted || self.written_step.replace(step) == Some(step) {
            return Ok(());
        }
        let (fields, grid) = (fields_of(view)?, || Grid::of_mesh(&problem.mesh));
        let (path, time) = (self.folder.join(VTKHDF), time_axis(&problem, step, latest.time));
        match (format, &mut self.series) {
            (Volume::Vtu, None) => grid().write_vtu(&self.folder.join(VTU), &fields),
            (Volume::Vtu, Some(_)) => {
                grid().write_vtu(&self.folder.join(vtu_name(step)), &fields)?;
                if problem.mesh.ranks().is_first() { self.write_index(step, time) } else { Ok(()) }
            }
            (Volume::Vtkhdf, Some(steps)) => {
                steps.retain(|&earlier| earlier < step);
                if steps.is_empty() {
                    vtkhdf::start_series(&path, &grid())?;
                }
                steps.push(step);
                vtkhdf::put_in_series(&path, steps.len() - 1, (step, time), &problem.mesh.cell_numbering(), &fields)
            }
            _ => vtkhdf::write_volume(&path, &grid(), &fields),
        }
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
