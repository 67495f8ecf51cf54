//! `history.csv`: a row for each state, written as the run goes.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use super::Coefficients;
use crate::case::Model;
use crate::solver::{Problem, Sample};
use crate::{Error, Result};

pub struct History {
    path: PathBuf,
    writer: csv::Writer<File>,
    written: usize,
}

impl History {
    /// Its lock keeps a second run out of the folder, where the file system has locks.
    pub fn create(path: &Path, problem: &Problem) -> Result<Self> {
        let file = File::options().write(true).create(true).truncate(false).open(path).map_err(Error::writing(path))?;
        // Windows' locks would keep readers out too.
        if cfg!(unix) && matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(Error::writing(path)("another run is writing to this folder"));
        }
        file.set_len(0).map_err(Error::writing(path))?;
        let mut writer = csv::Writer::from_writer(file);
        let names = columns(problem, &Sample::default()).into_iter().map(|(name, _)| name);
        writer.write_record(["iteration"].into_iter().chain(names)).map_err(Error::writing(path))?;
        Ok(Self { path: path.to_owned(), writer, written: 0 })
    }

    /// Writes those of `history` that are new.
    pub fn extend(&mut self, problem: &Problem, history: &[Sample]) -> Result<()> {
        for sample in &history[self.written..] {
            let values: Vec<_> = columns(problem, sample).into_iter().map(|(_, value)| value).collect();
            self.writer.serialize((sample.iteration, values)).map_err(Error::writing(&self.path))?;
        }
        self.written = history.len();
        self.writer.flush().map_err(Error::writing(&self.path))
    }
}

pub fn columns(problem: &Problem, sample: &Sample) -> Vec<(&'static str, f64)> {
    let flow = ["residual_mass", "residual_momentum", "residual_energy"].into_iter();
    let turbulence: &[&str] = match problem.case.model {
        Model::Sa => &["residual_nu_tilde"],
        Model::Sst => &["residual_k", "residual_omega"],
        Model::Euler | Model::Laminar => &[],
    };
    let mut columns = vec![("time", sample.time), ("cfl", sample.cfl)];
    columns.extend(flow.chain(turbulence.iter().copied()).zip(sample.residuals));
    columns.push(("residual_drop", sample.residual_drop));
    if let Some(Coefficients { cl, cd, cm, .. }) = Coefficients::of(problem, sample) {
        columns.extend([("cl", cl), ("cd", cd), ("cm", cm)]);
    }
    columns
}
