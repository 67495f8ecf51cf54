//! `history.csv` and `probes.csv`: a row for each state, written as the run goes.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::ownership::{make_way, remove_if_ours};
use super::{Cell, Coefficients, PointState, Table};
use crate::physics::gas::Primitive;
use crate::solver::{Problem, Sample, View};
use crate::{Error, Result};

const PROBE_COLUMNS: [&str; 7] =
    ["density", "velocity_x", "velocity_y", "velocity_z", "pressure", "temperature", "mach"];

/// A table's file, which grows.
struct Log {
    path: PathBuf,
    writer: csv::Writer<File>,
}

pub struct History {
    history: Log,
    probes: Option<Log>,
    written: usize,
}

impl Log {
    /// Its lock keeps a second run out of the folder, where the file system has locks.
    fn create(path: PathBuf, like: &Table, warnings: &mut Vec<String>) -> Result<Self> {
        make_way(&path, warnings)?;
        let file =
            File::options().write(true).create(true).truncate(false).open(&path).map_err(Error::writing(&path))?;
        crate::file::lock(&file, &path)?;
        file.set_len(0).map_err(Error::writing(&path))?;
        let mut writer = csv::Writer::from_writer(file);
        writer.write_record(like.header()).map_err(Error::writing(&path))?;
        Ok(Self { path, writer })
    }

    fn extend(&mut self, table: &Table) -> Result<()> {
        table.rows.iter().try_for_each(|row| self.writer.serialize(row)).map_err(Error::writing(&self.path))?;
        self.writer.flush().map_err(Error::writing(&self.path))
    }
}

impl History {
    pub fn create(folder: &Path, view: &View, warnings: &mut Vec<String>) -> Result<Self> {
        let (path, end) = (folder.join("probes.csv"), view.history().len());
        let history = Log::create(folder.join("history.csv"), &history_table(view, end), warnings)?;
        remove_if_ours(&path)?;
        let probes = probes_table(view, end).map(|table| Log::create(path, &table, warnings)).transpose()?;
        Ok(Self { history, probes, written: 0 })
    }

    /// Writes the states that are new.
    pub fn extend(&mut self, view: &View) -> Result<()> {
        self.history.extend(&history_table(view, self.written))?;
        self.probes.iter_mut().zip(probes_table(view, self.written)).try_for_each(|(log, new)| log.extend(&new))?;
        self.written = view.history().len();
        Ok(())
    }
}

/// From the state with the index `first` on.
pub fn history_table(view: &View, first: usize) -> Table {
    let problem = view.solver().problem();
    let names = columns(problem, &Sample::default()).into_iter().map(|(name, _)| name);
    let row = |sample: &Sample| {
        let values = columns(problem, sample).into_iter().map(|(_, value)| Cell::from(value));
        [sample.iteration.into()].into_iter().chain(values).collect()
    };
    let rows = view.history()[first..].iter().map(row).collect();
    Table { rows, ..Table::new(["iteration".to_owned()].into_iter().chain(names)) }
}

/// Likewise, if the case has probes.
pub fn probes_table(view: &View, first: usize) -> Option<Table> {
    let case = &view.solver().problem().case;
    let names =
        case.output.probes.iter().flat_map(|probe| PROBE_COLUMNS.map(|column| format!("{}.{column}", probe.name)));
    let cells = |&state: &Primitive| {
        let PointState { density, velocity: u, pressure, temperature, mach } = PointState::new(&case.gas, state);
        [density, u.x, u.y, u.z, pressure, temperature, mach].map(|it| Cell::Number((!it.is_nan()).then_some(it)))
    };
    let row = |(index, sample): (usize, &Sample)| {
        let values = view.probes_at(index).iter().flat_map(cells);
        [sample.iteration.into(), sample.time.into()].into_iter().chain(values).collect()
    };
    (!case.output.probes.is_empty()).then(|| Table {
        rows: view.history().iter().enumerate().skip(first).map(row).collect(),
        ..Table::new(["iteration", "time"].map(String::from).into_iter().chain(names))
    })
}

pub fn columns(problem: &Problem, sample: &Sample) -> Vec<(String, f64)> {
    let scalars = problem.case.model.properties().variables.iter().map(|variable| variable.name);
    let names = ["mass", "momentum", "energy"].into_iter().chain(scalars).map(|name| format!("residual_{name}"));
    let mut columns = vec![("time".to_owned(), sample.time), ("cfl".to_owned(), sample.cfl)];
    columns.extend(names.zip(sample.residuals));
    let mut others = vec![("residual_drop", sample.residual_drop)];
    let coefficients = Coefficients::of(problem, sample);
    if let Some(Coefficients { cl, cd, cm, .. }) = coefficients {
        others.extend([("cl", cl), ("cd", cd), ("cm", cm)]);
    }
    others.extend(problem.case.march.is_unsteady().then_some(("kinetic_energy", sample.kinetic_energy)));
    if problem.is_implicit() {
        others.extend([
            ("krylov_iterations", sample.krylov_iterations as f64),
            ("linear_residual", sample.linear_residual),
        ]);
    }
    if let Some(Coefficients { cs, cmx, cmy, cmz, .. }) = coefficients.filter(|_| problem.mesh.dimension == 3) {
        others.extend([("cs", cs), ("cmx", cmx), ("cmy", cmy), ("cmz", cmz)]);
    }
    others.extend(problem.trimmed_freestream(sample.trim).filter(|it| it.cl.is_some()).map(|it| ("alpha", it.alpha)));
    columns.extend(others.into_iter().map(|(name, value)| (name.to_owned(), value)));
    columns
}
