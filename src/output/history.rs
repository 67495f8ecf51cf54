//! `history.csv` and `probes.csv`: a row for each state, written as the run goes.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::ownership::{make_way, remove_if_ours};
use super::{Coefficients, PointState, csv_text};
use crate::solver::{Problem, Sample, View};
use crate::{Error, Result};

const PROBE_COLUMNS: [&str; 7] =
    ["density", "velocity_x", "velocity_y", "velocity_z", "pressure", "temperature", "mach"];

struct Table {
    path: PathBuf,
    writer: csv::Writer<File>,
}

pub struct History {
    history: Table,
    probes: Option<Table>,
    written: usize,
}

impl Table {
    /// Its lock keeps a second run out of the folder, where the file system has locks.
    fn create(path: PathBuf, names: impl Iterator<Item = String>, warnings: &mut Vec<String>) -> Result<Self> {
        make_way(&path, warnings)?;
        let file =
            File::options().write(true).create(true).truncate(false).open(&path).map_err(Error::writing(&path))?;
        crate::file::lock(&file, &path)?;
        file.set_len(0).map_err(Error::writing(&path))?;
        let mut writer = csv::Writer::from_writer(file);
        writer.write_record(["iteration".to_owned()].into_iter().chain(names)).map_err(Error::writing(&path))?;
        Ok(Self { path, writer })
    }

    fn extend(&mut self, mut rows: impl Iterator<Item = impl serde::Serialize>) -> Result<()> {
        rows.try_for_each(|row| self.writer.serialize(row)).map_err(Error::writing(&self.path))?;
        self.writer.flush().map_err(Error::writing(&self.path))
    }
}

impl History {
    pub fn create(folder: &Path, problem: &Problem, warnings: &mut Vec<String>) -> Result<Self> {
        let names = columns(problem, &Sample::default()).into_iter().map(|(name, _)| name);
        let history = Table::create(folder.join("history.csv"), names, warnings)?;
        let (path, probes) = (folder.join("probes.csv"), &problem.case.output.probes);
        remove_if_ours(&path)?;
        let names =
            probes.iter().flat_map(|probe| PROBE_COLUMNS.map(|column| csv_text(&format!("{}.{column}", probe.name))));
        let probes =
            (!probes.is_empty()).then(|| Table::create(path, ["time".to_owned()].into_iter().chain(names), warnings));
        Ok(Self { history, probes: probes.transpose()?, written: 0 })
    }

    /// Writes the states that are new.
    pub fn extend(&mut self, view: &View) -> Result<()> {
        let (problem, history) = (view.solver().problem(), view.history());
        let values = |sample| columns(problem, sample).into_iter().map(|(_, value)| value).collect::<Vec<_>>();
        self.history.extend(history[self.written..].iter().map(|sample| (sample.iteration, values(sample))))?;
        if let Some(table) = &mut self.probes {
            let cells = |&state| {
                let PointState { density, velocity: u, pressure, temperature, mach } =
                    PointState::new(&problem.case.gas, state);
                [density, u.x, u.y, u.z, pressure, temperature, mach].map(|value| Some(value).filter(|it| !it.is_nan()))
            };
            let row = |index: usize| view.probes_at(index).iter().flat_map(cells).collect::<Vec<_>>();
            table.extend(
                (self.written..history.len()).map(|index| (history[index].iteration, history[index].time, row(index))),
            )?;
        }
        self.written = history.len();
        Ok(())
    }
}

pub fn columns(problem: &Problem, sample: &Sample) -> Vec<(String, f64)> {
    let scalars = problem.case.model.properties().variables.iter().map(|variable| variable.name);
    let names = ["mass", "momentum", "energy"].into_iter().chain(scalars).map(|name| format!("residual_{name}"));
    let mut columns = vec![("time".to_owned(), sample.time), ("cfl".to_owned(), sample.cfl)];
    columns.extend(names.zip(sample.residuals));
    let mut others = vec![("residual_drop", sample.residual_drop)];
    if let Some(Coefficients { cl, cd, cm, .. }) = Coefficients::of(problem, sample) {
        others.extend([("cl", cl), ("cd", cd), ("cm", cm)]);
    }
    others.extend(problem.case.march.is_unsteady().then_some(("kinetic_energy", sample.kinetic_energy)));
    if problem.is_implicit() {
        others.extend([
            ("krylov_iterations", sample.krylov_iterations as f64),
            ("linear_residual", sample.linear_residual),
        ]);
    }
    columns.extend(others.into_iter().map(|(name, value)| (name.to_owned(), value)));
    columns
}
