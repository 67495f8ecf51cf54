//! The solver, written once for both backends. It steps by an explicit Runge-Kutta scheme, or by an implicit
//! Jacobian-free Newton-Krylov method with pseudo-transient continuation.
//!
//! A [`Solver`] keeps its fields on the device. [`advance`](Solver::advance) only queues work, and data crosses
//! only at a [`sync`](Solver::sync) point, whose view borrows the solver and so cannot go stale.
//!
//! ```
//! use std::sync::Arc;
//! use faceflux::case::Case;
//! use faceflux::solver::{Options, Problem, Solver};
//!
//! let text = r#"
//!     mesh.box = { shape = "quad", cubes = [16, 16] }
//!     initial = { density = "1 + 0.1 * sin(2 * pi * x)", velocity = [1, 0], pressure = 1 }
//!     periodic = [{ pair = ["xmin", "xmax"] }, { pair = ["ymin", "ymax"] }]
//!     unsteady = { end_time = 1.0 }
//! "#;
//! let problem = Arc::new(Problem::new(Case::parse(text, &[])?)?);
//! let mut solver = Solver::new(problem, &Options::default())?;
//! solver.advance(10)?;
//! let mut view = solver.sync("look")?;
//! assert_eq!(view.latest().iteration, 10);
//! assert_eq!(view.state()?.dim(), (256, 5));
//! # Ok::<(), faceflux::Error>(())
//! ```

mod adjoint;
mod bench;
mod change;
mod checkpoint;
mod compare;
mod convergence;
mod coupling;
mod explicit;
mod footprint;
mod implicit;
mod monitor;
mod options;
mod remesh;
mod system;
mod view;
mod warm_start;

use std::ops::ControlFlow;
use std::sync::Arc;

pub(crate) use adjoint::Objective;
pub use adjoint::{AdjointProgress, Gradient, Variables};
pub(crate) use bench::median_seconds;
#[doc(hidden)]
pub use bench::tridiagonal::{TridiagonalTimes, bench_tridiagonal};
#[doc(hidden)]
pub use bench::{Bench, bench, bench_loopback, bench_mesh};
pub use checkpoint::Checkpoint;
pub(crate) use checkpoint::Layout;
pub use compare::Difference;
#[doc(hidden)]
pub use compare::{Comparison, Outcome, compare, compare_adjoint};
pub use convergence::progress::Sample;
pub use convergence::status::{Divergence, Stall, Status};
pub use coupling::{BoundaryFields, BoundaryValue};
#[doc(hidden)]
pub use footprint::ensure_room_for_box;
pub(crate) use implicit::controller::ControllerState;
pub(crate) use implicit::lift_search::LiftSearch;
pub use options::Options;
pub(crate) use system::averages::{Averaged, FaceMean};
pub use view::View;

use crate::backend::{Backend, Profile};
use crate::case::{March, Numerics, Precision};
pub use crate::discretization::halo::Partition;
use crate::discretization::scheme::Scheme;
pub use crate::problem::Problem;
use crate::{Error, Result};
use convergence::progress::Progress;
use coupling::Coupled;
use explicit::runge_kutta::{RungeKutta, STAGES};
use footprint::Footprint;
use implicit::Implicit;
use implicit::trim::Trim;
use system::System;

/// The explicit steps that may be queued before their records are fetched. Each record takes room on the device.
const MAX_UNREAD_STEPS: usize = 4096;

enum Stepper {
    Explicit(Box<RungeKutta>),
    Implicit(Box<Implicit>),
}

/// A problem being solved on one backend.
pub struct Solver {
    system: System,
    options: Options,
    stepper: Stepper,
    progress: Progress,
    /// Whether the host has written a state that the device has yet to evaluate.
    fresh: bool,
    /// Whether work has been queued since the host last heard from the device.
    ahead: bool,
    /// The steps among that work.
    unread_steps: usize,
    /// The evaluations that a checkpoint brought, and what the method had counted by then.
    evaluations_at_restart: [usize; 2],
    coupled: Coupled,
    /// Whether its state is still the problem's initial one.
    is_at_start: bool,
    /// Whether the caller has changed the state, a boundary or the source since the last run began.
    is_changed: bool,
    /// Counts the changes after which the run no longer continues an earlier checkpoint.
    pub(crate) revision: usize,
    /// Whether a switch to another problem has failed halfway.
    is_broken: bool,
}

impl Stepper {
    /// Writes the initial state too.
    fn new(system: &mut System) -> Result<Self> {
        let problem = system.problem.clone();
        let stepper = match problem.is_implicit() {
            true => Self::Implicit(Box::new(Implicit::new(system)?)),
            false => Self::Explicit(Box::new(RungeKutta::new(system)?)),
        };
        system.write_state(&problem.initial_state()?)?;
        system.device.wait().map(|()| stepper)
    }
}

impl Solver {
    /// Puts the mesh and the initial state on the backend, at a sync point named `setup`.
    pub fn new(problem: Arc<Problem>, options: &Options) -> Result<Self> {
        let scheme = options.scheme_for(&problem)?;
        Footprint::of(&problem, scheme).ensure_room(options)?;
        Ok(Self { options: options.clone(), ..Self::on(options.backend(scheme.widths())?, problem, scheme)? })
    }

    fn on(backend: Box<dyn Backend>, problem: Arc<Problem>, scheme: Scheme) -> Result<Self> {
        let mut system = System::new(backend, problem, scheme)?;
        Ok(Self {
            stepper: Stepper::new(&mut system)?,
            progress: Progress::new(system.problem.case.march),
            system,
            options: Options::default(),
            fresh: true,
            ahead: false,
            unread_steps: 0,
            evaluations_at_restart: [0; 2],
            coupled: Coupled::default(),
            is_at_start: true,
            is_changed: false,
            revision: 0,
            is_broken: false,
        })
    }

    /// What is being solved.
    pub fn problem(&self) -> &Arc<Problem> {
        &self.system.problem
    }

    /// What `numerics.precision` came to on this backend.
    pub fn precision(&self) -> Precision {
        self.system.scheme.precision
    }

    /// The case's numerics, with what each `auto` came to. That of the gradient, and that of the scatter in
    /// explicit steps, is a method of its own.
    pub fn numerics(&self) -> Numerics {
        self.system.scheme.numerics(self.problem().case.numerics)
    }

    /// The name of its GPU, if it is on one.
    pub fn adapter(&self) -> Option<&str> {
        self.options.adapter.as_ref().map(|adapter| &adapter.name[..])
    }

    /// What is allowed in its case and on its backend, but probably not meant.
    pub fn warnings(&self) -> Vec<String> {
        let mut all = [self.problem().case.warnings(), &self.problem().warnings()].concat();
        all.extend(self.precision_warning());
        all
    }

    pub(crate) fn precision_warning(&self) -> Option<String> {
        (self.precision() == Precision::F32 && self.problem().case.numerics.precision == Precision::Auto)
            .then(|| "this GPU has no f64, so the run is in f32".to_owned())
    }

    /// Why `auto` has taken double-single, if it has.
    #[cfg(feature = "cli")]
    pub(crate) fn precision_reason(&self) -> Option<&'static str> {
        let reason = match self.options.usable_features().f64 {
            true if self.problem().mesh.ranks().count() > 1 => "f64 is slower or missing on a rank's GPU",
            true => "f64 is slower on the GPU",
            false => "the GPU has no f64",
        };
        (self.precision() == Precision::DoubleSingle && self.problem().case.numerics.precision == Precision::Auto)
            .then_some(reason)
    }

    /// Whether every run on this backend gives the same bits. With f32 atomics, the order of the adds decides.
    pub fn is_repeatable(&self) -> bool {
        !(self.system.scheme.atomic && self.precision() == Precision::F32)
    }

    /// How many blocks the mesh was cut into.
    pub fn blocks(&self) -> usize {
        self.system.domain.parts.len()
    }

    /// How the mesh is spread, if there are several ranks.
    pub fn partition(&self) -> Option<Partition> {
        self.system.domain.ghosts.halo.as_ref().map(|halo| halo.partition)
    }

    /// Every launch and transfer so far.
    pub fn profile(&self) -> Profile {
        self.system.device.profile()
    }

    /// Takes some steps, and moves no field. Steps after the end time or a blow-up do nothing, but neither convergence
    /// nor the case's limit on steps stops them.
    ///
    /// Explicit steps are only queued, and their records fetched once there are thousands. An implicit one passes a few
    /// numbers at sync points named `newton`.
    pub fn advance(&mut self, mut steps: usize) -> Result<()> {
        self.evaluate_fresh_state()?;
        while steps > 0 && !self.is_halted() {
            let taken = steps.min(MAX_UNREAD_STEPS - self.unread_steps);
            (steps, self.unread_steps, self.ahead) = (steps - taken, self.unread_steps + taken, true);
            self.is_at_start = false;
            match &mut self.stepper {
                Stepper::Explicit(method) => method.advance(&mut self.system, taken),
                Stepper::Implicit(method) => method.advance(&mut self.system, &mut self.progress.controller, taken),
            }?;
            if self.unread_steps == MAX_UNREAD_STEPS {
                self.catch_up("history")?;
            }
        }
        Ok(())
    }

    /// Waits for the device, fetches the history, and lends the fields. The profile lists transfers by `point`.
    pub fn sync(&mut self, point: &str) -> Result<View<'_>> {
        self.catch_up(point)?;
        Ok(View::new(self, point))
    }

    /// Steps until the case ends or `observe` breaks off on any rank. That is called at each sync point, `monitor`.
    ///
    /// If the state, a boundary or the source has been changed since the last run, `steady.max_iterations` counts anew.
    pub fn run(&mut self, mut observe: impl FnMut(&mut View) -> Result<ControlFlow<()>>) -> Result<Status> {
        self.begin_run()?;
        loop {
            let stop = observe(&mut self.sync("monitor")?)?.is_break();
            if self.system.device.ranks.any(stop)? || self.progress.status != Status::Running {
                self.is_changed = false;
                return Ok(self.progress.status.clone());
            }
            self.advance(self.steps_to_monitor())?;
        }
    }

    fn note_change(&mut self) {
        (self.is_changed, self.revision) = (true, self.revision + 1);
    }

    pub(crate) fn begin_run(&mut self) -> Result<()> {
        self.catch_up("monitor")?;
        if std::mem::take(&mut self.is_changed) && !self.problem().case.march.is_unsteady() {
            self.progress.counted_from = self.progress.latest().iteration;
            if self.progress.status == Status::IterationLimit {
                self.progress.status = Status::Running;
            }
        }
        Ok(())
    }

    /// The steps between two looks at a run. They depend on the mesh alone, so that every backend tests for
    /// convergence at the same steps.
    pub(crate) fn monitor_interval(&self) -> usize {
        match self.stepper {
            Stepper::Explicit(_) => (1_000_000 / self.problem().mesh.whole_cells() / 10 * 10).clamp(10, 100),
            Stepper::Implicit(_) => 1,
        }
    }

    /// The steps until a run is next looked at, or writes a file, or ends.
    pub(crate) fn steps_to_monitor(&self) -> usize {
        let (done, case) = (self.progress.latest().iteration, &self.problem().case);
        let stops = [Some(self.monitor_interval()), case.output.every, case.output.checkpoint_every];
        let left = self.progress.step_limit(case.march).saturating_sub(done).min(self.steps_to_end_time());
        stops.into_iter().flatten().map(|every| every - done % every).fold(left, usize::min)
    }

    /// Of those that it is allowed.
    pub(crate) fn fraction_of_steps_taken(&self) -> f64 {
        let (first, limit) = (self.progress.counted_from, self.progress.step_limit(self.problem().case.march));
        self.progress.latest().iteration.saturating_sub(first) as f64 / (limit - first) as f64
    }

    fn trim(&self) -> Option<&Trim> {
        match &self.stepper {
            Stepper::Explicit(_) => None,
            Stepper::Implicit(method) => method.trim.as_ref(),
        }
    }

    /// Whether further steps would do nothing.
    pub(crate) fn is_halted(&self) -> bool {
        match self.progress.status {
            Status::Finished | Status::Diverged(_) => true,
            Status::TargetMissed => self.problem().case.march.is_unsteady(),
            Status::Running | Status::Converged | Status::IterationLimit | Status::Stalled(_) => false,
        }
    }

    /// The steps that reach the end time, at the length of the last step. Any further ones would be wasted.
    fn steps_to_end_time(&self) -> usize {
        match (self.problem().case.march, &self.progress.history[..]) {
            (March::Unsteady { end_time, .. }, [.., before, last]) => {
                (((end_time - last.time) / (last.time - before.time)).ceil() as usize).max(1)
            }
            _ => usize::MAX,
        }
    }

    /// How often the residual has been evaluated, counting that of the initial state.
    pub fn residual_evaluations(&self) -> usize {
        self.evaluations_at_restart[0] + self.counted_evaluations() - self.evaluations_at_restart[1]
    }

    /// The FGMRES iterations that this solver has run, if its steps are implicit. A checkpoint brings none.
    pub fn krylov_iterations(&self) -> Option<usize> {
        match &self.stepper {
            Stepper::Explicit(_) => None,
            Stepper::Implicit(method) => Some(method.newton.krylov_iterations),
        }
    }

    fn counted_evaluations(&self) -> usize {
        match &self.stepper {
            Stepper::Explicit(_) => 1 + STAGES.len() * self.progress.latest().iteration,
            Stepper::Implicit(method) => method.newton.evaluations,
        }
    }

    fn ensure_whole(&self) -> Result<()> {
        match self.is_broken {
            true => Err(Error::Device("the device failed while the case was being changed: make a new solver".into())),
            false => Ok(()),
        }
    }

    fn evaluate_fresh_state(&mut self) -> Result<()> {
        self.ensure_whole()?;
        if !std::mem::take(&mut self.fresh) {
            return Ok(());
        }
        self.ahead = true;
        match &mut self.stepper {
            Stepper::Explicit(method) => method.start(&mut self.system, self.progress.latest().iteration),
            Stepper::Implicit(method) => method.start(&mut self.system, &self.progress.controller),
        }
    }

    /// Opens a sync point, and brings the progress up to the device's state.
    fn catch_up(&mut self, point: &str) -> Result<()> {
        self.evaluate_fresh_state()?;
        self.system.device.sync(point);
        self.unread_steps = 0;
        if !std::mem::take(&mut self.ahead) {
            return Ok(());
        }
        let mut report = match &mut self.stepper {
            Stepper::Explicit(method) => method.report(&mut self.system)?,
            Stepper::Implicit(method) => method.report(),
        };
        if report.records.is_empty() {
            return Ok(());
        }
        if !report.probes.is_empty() {
            // Every rank but a probe's own has zeros for it.
            let own = bytemuck::cast_slice(&report.probes).to_vec();
            report.probes =
                bytemuck::cast_slice(&self.system.device.ranks.fold_each::<f64>(own, |a, b| a + b)?).to_vec();
        }
        let widths = self.system.device.widths;
        self.progress.record(&self.system.problem, &report, widths);
        let status = self.progress.check_convergence(&self.system.problem, widths);
        self.progress.status = match self.divergence(&report, &status)? {
            Some(divergence) => Status::Diverged(divergence),
            None => self.check_answer(status)?,
        };
        Ok(())
    }
}
