//! Changes a solver's case between two steps.

use std::sync::Arc;

use super::convergence::progress::Progress;
use super::coupling::Coupled;
use super::footprint::Footprint;
use super::{BoundaryValue, Checkpoint, Options, Problem, Solver, Status, Stepper};
use crate::case::{Case, split_setting};
use crate::math::Vec3;
use crate::{InputError, Result};

const SYNC_POINT: &str = "change";

impl Solver {
    /// Changes any keys of the case but those of its mesh, and keeps the flow. Each setting is `KEY=VALUE`, as on the
    /// command line, or `KEY=unset`. It gives what the caller should be warned of. After an error, nothing has changed.
    ///
    /// The run goes on as from a [checkpoint](Self::resume), and `steady.max_iterations` counts from here. Values from
    /// `set_boundary` and `set_source` stay, unless a setting gives that quantity anew.
    ///
    /// ```
    /// # use faceflux::{case::Case, solver::{Problem, Solver}};
    /// # let case = Case::load("cases/naca0012/case.toml".as_ref(), &[])?;
    /// let mut solver = Solver::new(Problem::new(case)?.into(), &Default::default())?;
    /// solver.advance(2)?;
    /// solver.set(&["freestream.alpha=3", "numerics.flux=hllc"])?;
    /// assert_eq!(solver.sync("look")?.latest().iteration, 2);
    /// # Ok::<(), faceflux::Error>(())
    /// ```
    pub fn set(&mut self, settings: &[impl AsRef<str>]) -> Result<Vec<String>> {
        let before = self.problem().clone();
        let case = before.case.with(settings)?;
        if (&case.mesh, &case.periodic) != (&before.case.mesh, &before.case.periodic) {
            let error = InputError::new("`mesh` and `periodic` cannot be changed between steps");
            return Err(error.with_help("make a new solver, and restart it from this one's checkpoint").into());
        }
        let problem = Arc::new(before.vary(case)?);
        self.options.scheme_for(&problem)?;

        let mut warnings = Vec::new();
        let has_diverged = matches!(self.sync(SYNC_POINT)?.status(), Status::Diverged(_));
        warnings.extend(has_diverged.then(|| "the flow had diverged, so it starts afresh".to_owned()));
        let has_flow = !self.is_at_start && !has_diverged;
        let mut flow = has_flow.then(|| self.sync(SYNC_POINT)?.checkpoint()).transpose()?;
        let paths: Vec<_> = settings.iter().filter_map(|it| Some(split_setting(it.as_ref())?.0)).collect();
        warnings.extend(about_incidence(&before.case, &problem.case));
        let (mut is_exact, counted_from) = (false, self.progress.counted_from);
        if let Some(flow) = &mut flow {
            let (objection, dropped) = (flow.objection_to(&problem)?, flow.records_dropped_by(&problem.case));
            warnings.extend(
                objection.map(|why| format!("the flow is kept, but a fresh start might end elsewhere, since {why}")),
            );
            warnings.extend(dropped.iter().map(|key| format!("what was gathered for `{key}` is dropped")));
            is_exact = flow.changes(&problem.case).is_empty();
            if !flow.differences(&problem.case).is_empty() {
                flow.counted_from = flow.latest().iteration;
            }
        }

        let (coupled, known) = (self.coupled.clone(), self.warnings());
        let (kept, is_changed, revision) = (coupled.without(&paths), self.is_changed, self.revision);
        let outcome = self.go_on_with(problem, flow.as_ref(), &kept, Self::resume);
        if outcome.is_err() {
            flow.iter_mut().for_each(|flow| flow.counted_from = counted_from);
            self.go_on_with(before, flow.as_ref(), &coupled, Self::resume)?;
        }
        let is_same = outcome.is_err() || (is_exact && kept == coupled);
        (self.is_changed, self.revision) =
            (is_changed || (!is_same && kept != coupled), revision + usize::from(!is_same));
        warnings.extend(outcome?);
        warnings.extend(self.warnings().into_iter().filter(|warning| !known.contains(warning)));
        Ok(warnings)
    }

    /// Moves each of the problem's [`wall_nodes`](Problem::wall_nodes) by its displacement, with the volume following. The
    /// flow is kept as the start of a new run, at step 0. After an error, nothing has changed.
    pub fn move_walls(&mut self, displacements: &[Vec3]) -> Result<()> {
        let before = self.problem().clone();
        let problem = Arc::new(before.with_walls_moved(displacements)?);
        let has_flow = !self.is_at_start && !matches!(self.sync(SYNC_POINT)?.status(), Status::Diverged(_));
        let flow = has_flow.then(|| self.sync(SYNC_POINT)?.checkpoint()).transpose()?;
        let coupled = self.coupled.clone();
        let moved = flow.clone().map(|flow| flow.carried_to(&problem));
        self.revision += 1;
        let outcome = self.go_on_with(problem, moved.as_ref(), &coupled, Self::start_from).map(drop);
        if outcome.is_err() {
            self.go_on_with(before, flow.as_ref(), &coupled, Self::resume)?;
        }
        outcome
    }

    /// Returns to the case's initial state, and to its own boundary values and source.
    pub fn reset(&mut self) -> Result<()> {
        self.switch(self.problem().clone(), &self.options.clone())
    }

    /// Likewise, but the values from `set_boundary` and `set_source` stay.
    pub(crate) fn reset_flow(&mut self) -> Result<()> {
        self.go_on_with(self.problem().clone(), None, &self.coupled.clone(), Self::resume).map(drop)
    }

    pub(crate) fn is_coupled(&self) -> bool {
        self.coupled != Coupled::default()
    }

    /// A solver for another problem, at its initial state. It keeps the compiled shaders, and the mesh on the device
    /// if the problem [shares](Problem::vary) that. Of the `options`, only another adapter takes effect.
    pub fn switch_to(mut self, problem: Arc<Problem>, options: &Options) -> Result<Self> {
        self.switch(problem, options).map(|()| self)
    }

    fn switch(&mut self, problem: Arc<Problem>, options: &Options) -> Result<()> {
        let scheme = options.scheme_for(&problem)?;
        let (wanted, held) = (Footprint::of(&problem, scheme), Footprint::of(self.problem(), self.system.scheme));
        // What does not fit beside this solver may yet fit in its place.
        let is_crowded = wanted.fields > held.fields && wanted.ensure_room(options).is_err();
        let changes_adapter = options.adapter.as_ref().map(|adapter| &adapter.name[..]) != self.adapter();
        self.is_broken = true;
        if problem.mesh.ranks().any(scheme.precision != self.precision() || is_crowded || changes_adapter)? {
            self.system.clear()?;
            return Self::new(problem, options).map(|new| *self = new);
        }
        self.system.switch_to(problem, scheme)?;
        self.stepper = Stepper::new(&mut self.system)?;
        (self.progress, self.coupled) = (Progress::new(self.problem().case.march), Coupled::default());
        (self.unread_steps, self.evaluations_at_restart) = (0, [0; 2]);
        (self.fresh, self.is_at_start) = (true, true);
        (self.ahead, self.is_changed, self.is_broken) = (false, false, false);
        Ok(())
    }

    /// Gives a warning for each coupled value that the problem has no place for.
    fn go_on_with(
        &mut self,
        problem: Arc<Problem>,
        flow: Option<&Checkpoint>,
        coupled: &Coupled,
        load: fn(&mut Self, &Checkpoint) -> Result<()>,
    ) -> Result<Vec<String>> {
        self.switch(problem, &self.options.clone())?;
        flow.iter().try_for_each(|flow| load(self, flow))?;
        let mut view = self.sync(SYNC_POINT)?;
        let mut outcomes: Vec<_> = coupled
            .boundaries
            .iter()
            .map(|(name, value, numbers)| view.set_boundary(name, *value, numbers.view()))
            .collect();
        outcomes.extend(coupled.source.as_ref().map(|source| view.set_source(source.view())));
        let warning = |error| match error {
            crate::Error::Input(InputError { message, .. }) => {
                Ok(format!("earlier values are dropped, since {message}"))
            }
            other => Err(other),
        };
        outcomes.into_iter().filter_map(Result::err).map(warning).collect()
    }
}

/// A fixed lift makes the angle of attack a guess, which a caller may overlook.
fn about_incidence(before: &Case, after: &Case) -> Option<String> {
    let alpha = after.freestream?.alpha;
    match (before.target_lift(), after.target_lift(), before.freestream?.alpha == alpha) {
        (Some(old), Some(new), false) if old == new => {
            Some(format!("`freestream.alpha` = {alpha} is only a first guess, while `freestream.cl` is given"))
        }
        (Some(_), None, true) => Some(format!("without `freestream.cl`, the angle of attack is {alpha}° again")),
        _ => None,
    }
}

impl Coupled {
    /// Less the values that settings of these keys take the place of.
    fn without(&self, paths: &[Vec<String>]) -> Self {
        let is_set = |key: &[&str]| paths.iter().any(|path| path.iter().zip(key).all(|(given, own)| given == own));
        let is_replaced = |name: &str, value: BoundaryValue| {
            let keys: &[&str] = match value {
                BoundaryValue::Temperature => &["type", "temperature", "total_temperature"],
                BoundaryValue::HeatFlux => &["type", "heat_flux"],
                BoundaryValue::Pressure => &["type", "pressure", "total_pressure"],
            };
            keys.iter().any(|key| is_set(&["boundary", name, key]))
        };
        Self {
            boundaries: self.boundaries.iter().filter(|it| !is_replaced(&it.0, it.1)).cloned().collect(),
            source: self.source.clone().filter(|_| !is_set(&["source"])),
        }
    }
}
