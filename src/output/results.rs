//! The folder that one run writes to, and when each file in it is written.

use std::fs;
use std::mem::take;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::background::Background;
use super::gradients::files::{AdjointSummary, maps, nodes_table, write_by_keys};
use super::history::History;
use super::loads::sections::WallFlow;
use super::loads::spanload::spanload_table;
use super::machine::patches::MachineFlow;
use super::ownership::{make_way, remove_if_ours};
use super::report::{self, Report};
use super::volume::VolumeFiles;
use super::{Seconds, Summary, fields, placement, vtkhdf};
use crate::case::Volume;
use crate::mesh::{Mesh, Quality};
use crate::solver::{Gradient, Status, View};
use crate::{Error, Ranks, Result, file};

/// The name of a run's checkpoint in its folder.
pub const CHECKPOINT: &str = "checkpoint.h5";
/// Between checkpoints, unless the case counts steps.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(600);
/// A launcher that is told to stop may kill its ranks before they can write. So they write as often as this, if that
/// takes no more than one part in so many of their time.
const INTERVAL_ON_RANKS: (Duration, u32) = (Duration::from_secs(30), 50);
/// What a run writes only as it ends.
const FINAL_FILES: [&str; 4] = ["summary.json", "report.html", "surface.csv", "surface.vtkhdf"];
/// Likewise, for some cases.
const OPTIONAL_FILES: [&str; 6] =
    ["surface.vtu", "sections.csv", "spanload.csv", "stations.csv", "sensitivity.csv", GRADIENTS];
const GRADIENTS: &str = "gradients.json";

/// How a run stands to the checkpoint that is in its folder, if there is one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// It did not start from it. That checkpoint is kept under another name.
    New,
    /// It goes on from it, and replaces it.
    Continued,
    /// It started from it with a changed case. That checkpoint is kept under another name, once there is a new one.
    Changed,
}

/// The files of one run. Of several ranks, only the first touches them.
pub struct Results {
    folder: PathBuf,
    ranks: Ranks,
    /// The first checkpoint, or the last with the volume after it. It is dropped before the history, which
    /// holds the folder's lock.
    writing: Background<()>,
    history: Option<History>,
    volume: VolumeFiles,
    /// Whether a checkpoint that is there is this run's, or one that it goes on from.
    owns_checkpoint: bool,
    /// The step of the last one that it wrote.
    saved_step: Option<usize>,
    next_due: Instant,
    first_step: usize,
    /// All that came during the run, and how many of them have been taken.
    warnings: Vec<String>,
    warnings_taken: usize,
    gradients: Vec<Gradient>,
    quality: Background<Option<(Arc<Mesh>, Quality)>>,
}

impl Results {
    /// Makes the folder and starts its files, so that a place that cannot be written to fails before the run. On a
    /// large mesh, the first checkpoint is written beside the first steps, and a later call tells if that fails.
    pub fn create(folder: &Path, view: &mut View, start: Start) -> Result<Self> {
        let (problem, mut history, mut warnings) = (view.solver().problem().clone(), None, Vec::new());
        let ranks = problem.mesh.ranks().clone();
        if ranks.is_first() {
            fs::create_dir_all(folder).map_err(Error::writing(folder))?;
            history = Some(History::create(folder, view, &mut warnings)?);
            // An earlier run's files must not stand beside this one's history.
            FINAL_FILES.iter().chain(&OPTIONAL_FILES).try_for_each(|name| remove_if_ours(&folder.join(name)))?;
        }
        let first_step = view.latest().iteration;
        let goes_on = start == Start::Continued || (start == Start::Changed && first_step > 0);
        let volume = VolumeFiles::open(folder, view, goes_on, &mut warnings)?;
        let mut results = Self {
            folder: folder.to_owned(),
            ranks,
            history,
            volume,
            owns_checkpoint: start == Start::Continued,
            saved_step: None,
            next_due: Instant::now() + checkpoint_interval(problem.mesh.ranks().count(), Duration::ZERO),
            first_step,
            warnings,
            warnings_taken: 0,
            gradients: Vec::new(),
            writing: Background::default(),
            quality: Background::default(),
        };
        if start == Start::New {
            results.start_checkpoint(view)?;
        }
        let mesh = problem.mesh.clone();
        results.quality = Background::start(&problem.mesh, move || Ok(Some((mesh.clone(), mesh.quality()))))?;
        Ok(results)
    }

    /// What the user should hear of, since the last call: each file that was kept under another name, what was given
    /// to [`warn`](Self::warn), and at the end what is amiss with the run.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let first = std::mem::replace(&mut self.warnings_taken, self.warnings.len());
        self.warnings[first..].to_vec()
    }

    /// Adds a warning of the caller's to the summary and the report.
    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    /// Gives it the gradients of the last state, to write with the rest.
    pub fn set_gradients(&mut self, gradients: Vec<Gradient>) {
        for warning in gradients.iter().flat_map(|it| &it.warnings) {
            self.warnings.extend((!self.warnings.contains(warning)).then(|| warning.clone()));
        }
        self.gradients = gradients;
    }

    /// Adds the steps since the last call to the history, and writes a snapshot or a checkpoint if one is due.
    pub fn observe(&mut self, view: &mut View) -> Result<()> {
        let problem = view.solver().problem().clone();
        self.history.iter_mut().try_for_each(|history| history.extend(view))?;
        if !self.writing.is_running() {
            self.finish_writing()?;
        }
        let (output, step) = (&problem.case.output, view.latest().iteration);
        let is_due = |every: usize| step.is_multiple_of(every);
        if output.every.is_some_and(is_due) {
            // The run ends with this error, and a checkpoint may yet fit.
            self.ranks
                .together(|| self.volume.write(view, &mut self.warnings, take(&mut self.writing))?.finish())
                .inspect_err(|_| {
                    self.forget_writes();
                    _ = self.save_checkpoint(view);
                })?;
        }
        let is_late = self.ranks.any(Instant::now() >= self.next_due)?;
        // A changed case has yet to show that its start is any good.
        if output.checkpoint_every.map_or(is_late, is_due) && step > self.first_step {
            self.save_checkpoint(view)?;
        }
        Ok(())
    }

    /// Writes the checkpoint, the fields, the report, and last of all `summary.json`.
    pub fn finish(&mut self, view: &mut View, seconds: Seconds) -> Result<Summary> {
        self.start_checkpoint(view)?;
        self.observe(view)?;
        let started = self.volume.write(view, &mut self.warnings, take(&mut self.writing));
        self.writing = started.inspect_err(|_| self.forget_writes())?;
        let problem = view.solver().problem().clone();
        let (states, surface) = (view.shared_state()?, view.surface()?);
        let walls = WallFlow { problem: &problem, surface: &surface, trim: view.latest().trim };
        let machine = MachineFlow::new(&problem, &states, &surface, view.latest().time);
        let profiles = machine.map(MachineFlow::profiles).transpose()?.unwrap_or_default();
        let spanload = walls.spanload();
        let tables = [
            ("sections.csv", walls.sections_table()),
            ("spanload.csv", spanload_table(&spanload)),
            ("stations.csv", profiles.table()),
            ("sensitivity.csv", nodes_table(&problem, &self.gradients)),
        ];
        let tables: Vec<_> = tables.into_iter().filter_map(|(name, table)| Some((name, table?))).collect();
        let has_vtu = self.volume.format == Volume::Vtu;
        let has_gradients = !self.gradients.is_empty();
        let optional = [has_vtu.then_some("surface.vtu"), has_gradients.then_some(GRADIENTS)]
            .into_iter()
            .flatten()
            .chain(tables.iter().map(|(name, _)| *name));
        for name in FINAL_FILES.into_iter().chain(optional).filter(|_| self.ranks.is_first()) {
            make_way(&self.folder.join(name), &mut self.warnings)?;
        }
        let beside = fields::beside_boundary(&problem, &states)?;
        let mut summary = Summary::of(view, &states, &surface, &beside, seconds)?;
        summary.adjoint = self.gradients.iter().map(|it| (it.objective.clone(), AdjointSummary::of(it))).collect();
        let of_ending = summary.warnings.clone();
        summary.prepend_warnings(&problem, &self.warnings);
        self.warnings.extend(of_ending);

        let known = self.quality.finish()?.filter(|(mesh, _)| Arc::ptr_eq(mesh, &problem.mesh));
        let quality =
            problem.mesh.whole_quality(known.map_or_else(|| problem.mesh.quality(), |(_, quality)| quality))?;
        let plane = report::picture_of_plane(&problem, &states)?;
        let machine = machine.filter(|_| summary.turbomachinery.is_some() || !summary.stations.is_empty());
        let passage = machine.map(report::pictures_of_passage).transpose()?.unwrap_or_default();
        let profiles = machine.map(|_| profiles).unwrap_or_default();
        if !self.ranks.is_first() {
            return Ok(summary);
        }
        fields::walls_table(&problem, &surface, &beside).write(&self.folder.join("surface.csv"))?;
        tables.iter().try_for_each(|(name, table)| table.write(&self.folder.join(name)))?;
        has_gradients.then(|| write_by_keys(&self.folder.join(GRADIENTS), &self.gradients)).transpose()?;
        let (mesh, mut on_faces) = (&problem.mesh, fields::on_surface(&problem, &surface, &beside));
        on_faces.extend(maps(&problem, &self.gradients).into_iter().flatten());
        let grid = placement::surface(&problem, view.latest().time, &mut on_faces);
        vtkhdf::write_surface(&self.folder.join("surface.vtkhdf"), mesh, &grid, &on_faces)?;
        if has_vtu {
            grid.write_vtu(&self.folder.join("surface.vtu"), &on_faces)?;
        }
        Report {
            view,
            summary: &summary,
            plane,
            passage,
            profiles,
            quality,
            walls,
            spanload: &spanload,
            on_faces: &on_faces,
            gradients: &self.gradients,
        }
        .write(&self.folder.join("report.html"))?;
        self.finish_writing()?;
        file::write(&self.folder.join("summary.json"), |out| {
            serde_json::to_writer_pretty(&mut *out, &summary)?;
            std::io::Write::write_all(out, b"\n")
        })?;
        Ok(summary)
    }

    pub(crate) fn checkpoint_path(&self) -> PathBuf {
        self.folder.join(CHECKPOINT)
    }

    pub(crate) fn save_checkpoint(&mut self, view: &mut View) -> Result<()> {
        self.start_checkpoint(view).and_then(|()| self.finish_writing())
    }

    fn finish_writing(&mut self) -> Result<()> {
        self.writing.finish().inspect_err(|_| self.forget_writes())
    }

    /// After a failure, so that a later call tries both files again.
    fn forget_writes(&mut self) {
        (self.saved_step, self.volume.written_step) = (None, None);
    }

    /// A state that has blown up is not saved, so the last good one stays.
    fn start_checkpoint(&mut self, view: &mut View) -> Result<()> {
        self.finish_writing()?;
        let (path, step) = (self.checkpoint_path(), view.latest().iteration);
        if self.saved_step == Some(step) || matches!(view.status(), Status::Diverged(_)) {
            return Ok(());
        }
        let (begun, checkpoint) = (Instant::now(), view.checkpoint()?);
        if !self.owns_checkpoint && self.ranks.any(self.ranks.is_first() && path.exists())? {
            // The new one is whole before the old one moves.
            let new = path.with_added_extension("new");
            checkpoint.write(&new)?;
            if self.ranks.is_first() {
                self.warnings.push(format!("the earlier checkpoint is kept as {}", file::set_aside(&path)?.display()));
                fs::rename(new, &path).map_err(Error::writing(&path))?;
            }
        } else {
            self.writing = Background::start(&view.solver().problem().mesh, move || checkpoint.write(&path))?;
        }
        (self.owns_checkpoint, self.saved_step) = (true, Some(step));
        self.next_due = Instant::now() + checkpoint_interval(self.ranks.count(), begun.elapsed());
        Ok(())
    }
}

/// The time until the next checkpoint, after one that `took` so long.
fn checkpoint_interval(ranks: usize, took: Duration) -> Duration {
    let (shortest, parts) = INTERVAL_ON_RANKS;
    if ranks == 1 { CHECKPOINT_INTERVAL } else { (took * parts).clamp(shortest, CHECKPOINT_INTERVAL) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_write_checkpoints_as_often_as_they_can_afford() {
        let interval = |(ranks, took)| checkpoint_interval(ranks, Duration::from_secs(took)).as_secs();
        assert_eq!([(1, 0), (8, 0), (8, 3), (8, 60)].map(interval), [600, 30, 150, 600]);
    }
}
