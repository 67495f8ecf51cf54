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

fn step_of_vtu(name: &str) -> Option<usize> {
    name.strip_prefix("solution_")?.strip_suffix(".vtu")?.parse().ok().filter(|&step| vtu_name(step) == name)
}

fn fields_of(view: &mut View) -> Result<Vec<CellField>> {
    let problem = view.solver().problem().clone();
    Ok(fields::in_volume(&problem, &view.state()?, view.eddy_viscosity()?))
}

impl VolumeFiles {
    /// A run that `goes_on` from the folder's checkpoint keeps a series as far as its own step.
    pub fn open(folder: &Path, view: &mut View, goes_on: bool, warnings: &mut Vec<String>) -> Result<Self> {
        let (output, step) = (view.solver().problem().case.output.clone(), view.latest().iteration);
        let (path, mut series) = (folder.join(VTKHDF), output.every.map(|_| Vec::new()));
        if !goes_on || vtkhdf::is_single(&path) {
            file::remove(&path)?;
        } else if path.exists() && output.volume == Volume::Vtkhdf {
            let names: Vec<_> = fields_of(view)?.iter().map(|field| field.name).collect();
            match vtkhdf::steps_in_series(&path, &names).ok() {
                Some(steps) => series = Some(steps.into_iter().filter(|&earlier| earlier <= step).collect()),
                None => warnings.push(format!(
                    "the earlier snapshots cannot be added to, and are kept as {}",
                    file::set_aside(&path)?.display()
                )),
            }
        }
        file::remove(&folder.join(VTU))?;
        if !goes_on {
            let entries = fs::read_dir(folder).map_err(Error::writing(folder))?.flatten();
            let earlier = entries.filter(|entry| step_of_vtu(&entry.file_name().to_string_lossy()).is_some());
            earlier.map(|entry| entry.path()).chain([folder.join(INDEX)]).try_for_each(|path| file::remove(&path))?;
        }
        Ok(Self { folder: folder.to_owned(), series, written_step: None })
    }

    /// Writes the present state, unless that is done. One that has blown up is written whatever the case says.
    pub fn write(&mut self, view: &mut View) -> Result<()> {
        let (problem, latest) = (view.solver().problem().clone(), view.latest());
        let (format, step) = (problem.case.output.volume, latest.iteration);
        let is_wanted = format != Volume::None || matches!(view.status(), Status::Diverged(_));
        if !is_wanted || self.written_step.replace(step) == Some(step) {
            return Ok(());
        }
        let (fields, grid) = (fields_of(view)?, || Grid::of_cells(&problem.mesh, 0..problem.mesh.cells()));
        let path = self.folder.join(VTKHDF);
        match (format, &mut self.series) {
            (Volume::Vtu, None) => grid().write_vtu(&self.folder.join(VTU), &fields),
            (Volume::Vtu, Some(_)) => {
                grid().write_vtu(&self.folder.join(vtu_name(step)), &fields).and_then(|()| self.write_index(view))
            }
            (Volume::Vtkhdf, Some(steps)) => {
                steps.retain(|&earlier| earlier < step);
                if steps.is_empty() {
                    vtkhdf::start_series(&path, &grid())?;
                }
                steps.push(step);
                vtkhdf::put_in_series(&path, steps.len() - 1, step, time_axis(&problem, step, latest.time), &fields)
            }
            _ => vtkhdf::write_volume(&path, &grid(), &fields),
        }
    }

    fn write_index(&self, view: &View) -> Result<()> {
        let entries = fs::read_dir(&self.folder).map_err(Error::writing(&self.folder))?.flatten();
        let mut steps: Vec<_> = entries.filter_map(|entry| step_of_vtu(&entry.file_name().to_string_lossy())).collect();
        steps.sort_unstable();
        let history = view.history();
        let samples = steps.iter().filter_map(|step| history.binary_search_by_key(step, |it| it.iteration).ok());
        file::write(&self.folder.join(INDEX), |out| {
            writeln!(out, r#"<VTKFile type="Collection" version="0.1"><Collection>"#)?;
            for sample in samples.map(|place| history[place]) {
                let time = time_axis(view.solver().problem(), sample.iteration, sample.time);
                writeln!(out, r#"<DataSet timestep="{time:?}" file="{}"/>"#, vtu_name(sample.iteration))?;
            }
            writeln!(out, "</Collection></VTKFile>")
        })
    }
}

/// A steady run has only its steps to go by.
pub fn time_axis(problem: &Problem, step: usize, time: f64) -> f64 {
    if matches!(problem.case.march, March::Steady { .. }) { step as f64 } else { time }
}
