//! A solver with its clock, its warnings and its folder of results, as C and Python drive it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use ndarray::{ArrayView1, ArrayView2};

use crate::case::{Case, GIVEN_MESH};
use crate::math::Vec3;
use crate::mesh::Mesh;
use crate::output::{CHECKPOINT, ProgressLine, Results, Seconds, Snapshot, Start, Summary};
use crate::solver::{Checkpoint, Options, Problem, Solver, Status, ensure_room_for_box};
use crate::{InputError, Result};

/// A run is [`begin`](Self::begin), then [`monitor`](Self::monitor) and [`stride`](Self::stride) in turn, and then
/// [`finish`](Self::finish). Between those calls its caller is free to look, and to stop.
pub struct Simulation {
    pub(crate) solver: Solver,
    /// While a run writes them.
    results: Option<Results>,
    /// The checkpoint that it last wrote or restarted from.
    origin: Option<Origin>,
    /// Those that came with the present case, and are not the case's own.
    warnings: Vec<String>,
    /// Since the case was last changed.
    seconds: Seconds,
}

/// A checkpoint's file, and how the solver stood to it at one of its revisions.
struct Origin {
    file: Stamp,
    start: Start,
    revision: usize,
}

/// Tells a file from another one, and from one that has since taken its place.
#[derive(PartialEq)]
struct Stamp(PathBuf, u64, SystemTime);

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let about = path.metadata().ok()?;
        Some(Self(path.canonicalize().ok()?, about.len(), about.modified().ok()?))
    }
}

/// How a solver took a checkpoint.
pub(crate) struct Restart {
    /// How it stands to it.
    pub start: Start,
    pub warnings: Vec<String>,
}

impl Restart {
    /// Goes on from the checkpoint, unless that might end elsewhere than a cold start.
    pub fn new(solver: &mut Solver, checkpoint: &Checkpoint) -> Result<Self> {
        if let Some(reason) = checkpoint.objection_to(solver.problem())? {
            let warning = format!("the run starts cold, and not from the checkpoint, since {reason}");
            return Ok(Self { start: Start::New, warnings: vec![warning] });
        }
        solver.resume(checkpoint)?;
        Ok(match &checkpoint.changes(solver.problem().case())[..] {
            [] => Self { start: Start::Continued, warnings: Vec::new() },
            keys => {
                let warning = format!("the case differs from the checkpoint's in {}", keys.join(", "));
                Self { start: Start::Changed, warnings: vec![warning] }
            }
        })
    }
}

impl Simulation {
    /// The setting that a case needs if its mesh is given in code.
    pub fn setting_for_given_mesh() -> String {
        format!("mesh={{ file = '{GIVEN_MESH}' }}")
    }

    /// A `mesh` takes the place of the case's.
    pub fn problem(case: Case, mesh: Option<Mesh>, options: &Options) -> Result<Arc<Problem>> {
        let problem = match mesh {
            Some(mesh) => Problem::with_mesh(case, mesh),
            None => ensure_room_for_box(&case, options).and_then(|()| Problem::new(case)),
        };
        problem.map(Arc::new)
    }

    /// Of that [`problem`](Self::problem).
    pub fn new(case: Case, mesh: Option<Mesh>, options: &Options) -> Result<Self> {
        let begun = Instant::now();
        let solver = Solver::new(Self::problem(case, mesh, options)?, options)?;
        let seconds = Seconds::new(begun.elapsed().as_secs_f64(), 0.0);
        Ok(Self { solver, results: None, origin: None, warnings: Vec::new(), seconds })
    }

    /// For its fields. A change of its case goes through [`set`](Self::set).
    pub fn solver(&mut self) -> &mut Solver {
        &mut self.solver
    }

    /// As [`Solver::set`].
    pub fn set(&mut self, settings: &[String]) -> Result<Vec<String>> {
        self.ensure_idle("change the case")?;
        let (begun, before) = (Instant::now(), self.solver.problem().clone());
        let warnings = self.solver.set(settings)?;
        if !before.case.differences(&self.solver.problem().case).is_empty() {
            let standing = self.solver.warnings();
            self.warnings = warnings.iter().filter(|it| !standing.contains(it)).cloned().collect();
            self.seconds = Seconds::new(begun.elapsed().as_secs_f64(), 0.0);
        }
        Ok(warnings)
    }

    /// As [`Solver::reset`].
    pub fn reset(&mut self) -> Result<()> {
        self.ensure_idle("start afresh")?;
        self.solver.reset()?;
        (self.origin, self.warnings, self.seconds.solve) = (None, Vec::new(), 0.0);
        Ok(())
    }

    /// As [`Solver::move_walls`].
    pub fn move_walls(&mut self, displacements: ArrayView2<f64>) -> Result<()> {
        self.ensure_idle("move the walls")?;
        let (begun, columns) = (Instant::now(), displacements.ncols());
        if !(self.solver.problem().mesh.dimension..=3).contains(&columns) {
            return Err(InputError::new(format!("each displacement has {columns} components, and not 3")).into());
        }
        let vector = |row: ArrayView1<f64>| Vec3::new(row[0], row[1], row.get(2).copied().unwrap_or(0.0));
        self.solver.move_walls(&Vec::from_iter(displacements.rows().into_iter().map(vector)))?;
        (self.origin, self.seconds) = (None, Seconds::new(begun.elapsed().as_secs_f64(), 0.0));
        Ok(())
    }

    /// Takes the flow from a checkpoint's file, or from that in a folder of results, as `faceflux run --restart` does.
    /// Values from `set_boundary` and `set_source` stay. It gives what the caller should be warned of.
    pub fn restart(&mut self, path: &Path) -> Result<Vec<String>> {
        let path = if path.is_dir() { path.join(CHECKPOINT) } else { path.to_owned() };
        let checkpoint = Checkpoint::read_for(&path, self.solver.problem())?;
        self.ensure_idle("restart")?;
        self.solver.reset_flow()?;
        (self.origin, self.seconds.solve) = (None, 0.0);
        let Restart { start, warnings } = Restart::new(&mut self.solver, &checkpoint)?;
        // A checkpoint does not say which coupled values led to it.
        self.remember(
            &path,
            if start == Start::Continued && self.solver.is_coupled() { Start::Changed } else { start },
        );
        self.warnings.clone_from(&warnings);
        Ok(warnings)
    }

    /// Takes as many of these steps as lie between two looks at a run, and gives the number that are left.
    pub fn step(&mut self, steps: usize) -> Result<usize> {
        let taken = steps.min(self.solver.monitor_interval());
        self.advance(taken)?;
        self.monitor()?;
        Ok(if self.solver.is_halted() { 0 } else { steps - taken })
    }

    /// Starts a run, which writes its files to `folder` if there is one.
    pub fn begin(&mut self, folder: Option<&Path>) -> Result<()> {
        self.ensure_idle("begin another")?;
        self.solver.begin_run()?;
        folder.into_iter().try_for_each(|folder| self.open(folder))
    }

    /// Waits for the device, and writes whatever is due.
    pub fn monitor(&mut self) -> Result<(Status, ProgressLine)> {
        let begun = Instant::now();
        let mut view = self.solver.sync("monitor")?;
        self.results.iter_mut().try_for_each(|results| results.observe(&mut view))?;
        self.seconds.solve += begun.elapsed().as_secs_f64();
        Ok((view.status().clone(), ProgressLine::new(&view)))
    }

    /// Takes the steps until the run is next to be looked at.
    pub fn stride(&mut self) -> Result<()> {
        self.advance(self.solver.steps_to_monitor())
    }

    /// Ends a run, and writes its last files if it has a folder.
    pub fn finish(&mut self) -> Result<Summary> {
        let Some(mut results) = self.results.take() else { return self.summary() };
        let summary = results.finish(&mut self.solver.sync("results")?, self.seconds)?;
        self.origin = None;
        if summary.divergence.is_none() {
            self.remember(&results.checkpoint_path(), Start::Continued);
        }
        Ok(summary)
    }

    /// Writes the present state as a run's results.
    pub fn write(&mut self, folder: &Path) -> Result<Summary> {
        self.ensure_idle("write results")?;
        self.open(folder).and_then(|()| self.finish())
    }

    /// Of the present state.
    pub fn summary(&mut self) -> Result<Summary> {
        let warnings = self.own_warnings();
        Summary::with(&mut self.solver.sync("results")?, self.seconds, &warnings)
    }

    /// Of the present state.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        Snapshot::new(&mut self.solver.sync("results")?)
    }

    pub(crate) fn advance(&mut self, steps: usize) -> Result<()> {
        let begun = Instant::now();
        self.solver.advance(steps)?;
        self.seconds.solve += begun.elapsed().as_secs_f64();
        Ok(())
    }

    fn own_warnings(&self) -> Vec<String> {
        self.warnings.iter().cloned().chain(self.solver.precision_warning()).collect()
    }

    fn remember(&mut self, checkpoint: &Path, start: Start) {
        let file = Stamp::of(checkpoint).filter(|_| start != Start::New);
        self.origin = file.map(|file| Origin { file, start, revision: self.solver.revision });
    }

    fn open(&mut self, folder: &Path) -> Result<()> {
        let there = Stamp::of(&folder.join(CHECKPOINT));
        let start = match self.origin.as_ref().filter(|origin| there.as_ref() == Some(&origin.file)) {
            Some(origin) if origin.revision == self.solver.revision => origin.start,
            Some(_) => Start::Changed,
            None => Start::New,
        };
        let mut results = Results::create(folder, &mut self.solver.sync("results")?, start)?;
        self.own_warnings().into_iter().for_each(|warning| results.warn(warning));
        self.results = Some(results);
        Ok(())
    }

    fn ensure_idle(&self, action: &str) -> Result<()> {
        if self.results.is_none() {
            return Ok(());
        }
        let error = InputError::new(format!("cannot {action} while a run is writing its results"));
        Err(error.with_help("stop that run first, or give it no folder").into())
    }
}
