//! Takes a solver to its end, with progress and results, as `run`, `sweep` and `adjoint` all do.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use crate::backend::Profile;
use crate::case::{LARGEST_SAFE_CFL, March, Step};
use crate::output::{AdjointSummary, ProgressLine, Results, Seconds, Start, Summary};
use crate::solver::{Options, Sample, Solver, Status, Variables};
use crate::{Error, Result};
use clap::Args;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::arguments::Placement;
use super::progress::Progress;
use super::{Exit, print, profile, ranks, tell};

#[derive(Args)]
pub struct Solving {
    #[command(flatten)]
    pub placement: Placement,
    /// The folder for the results
    #[arg(long, value_name = "DIR", default_value = "results")]
    pub out: PathBuf,
    /// Print no progress. Warnings and errors still go to standard error
    #[arg(long)]
    pub quiet: bool,
    /// Set by Ctrl-C and the other signals that end a run, once there is something to lose.
    #[arg(skip)]
    interrupted: Arc<AtomicBool>,
    /// Those whose gradients follow the run.
    #[arg(skip)]
    pub objectives: Vec<String>,
}

impl Solving {
    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Relaxed)
    }

    /// The set-up counts from `begun`, and may have left `warnings` to tell.
    pub fn solve(
        &self,
        solver: &mut Solver,
        options: &Options,
        folder: &Path,
        start: Start,
        begun: Instant,
        warnings: Vec<String>,
    ) -> Result<(Summary, Exit)> {
        for signal in [SIGINT, SIGTERM].into_iter().chain(unix_signals()) {
            let caught = signal_hook::flag::register(signal, self.interrupted.clone());
            caught.map_err(|error| Error::Device(format!("cannot catch signals: {error}")))?;
        }
        let problem = solver.problem().clone();
        let march = problem.case().march();
        let mut results = Results::create(folder, &mut solver.sync("results")?, start)?;
        warnings.into_iter().chain(solver.precision_warning()).for_each(|warning| results.warn(warning));
        let progress = Progress::new(self.quiet || !ranks().is_first());
        let (cells, place) = (problem.mesh().whole_cells(), self.placement.describe(options));
        let why = solver.precision_reason().map(|reason| format!(", since {reason}")).unwrap_or_default();
        progress.say(format!("solving {cells} cells in {} precision on {place}{why}", solver.precision().name()));

        let setup = begun.elapsed().as_secs_f64();
        let mut fixed_step = matches!(march, March::Unsteady { step: Step::Fixed(_), .. }) && !march.is_implicit();
        let status = solver.run(|view| {
            let latest = view.latest();
            if fixed_step && latest.cfl > LARGEST_SAFE_CFL {
                fixed_step = false;
                results.warn(format!("`unsteady.dt` gives a CFL number of {:.2}: the run may diverge", latest.cfl));
            }
            progress.show(ProgressLine::new(view));
            let observed = results.observe(view);
            results.take_warnings().into_iter().for_each(|warning| progress.warn(warning));
            observed.map(|()| if self.is_interrupted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        let seconds = Seconds::new(setup, begun.elapsed().as_secs_f64() - setup);
        let has_adjoints = !self.objectives.is_empty() && !matches!(status, Status::Running | Status::Diverged(_));
        let adjoints = has_adjoints.then(|| ranks().together(|| self.solve_adjoints(solver, &mut results, &progress)));
        let mut view = solver.sync("results")?;
        let latest = view.latest();
        if status == Status::Running {
            results.warn(format!("interrupted at step {}: `run --restart` goes on from there", latest.iteration));
        }
        let summary = results.finish(&mut view, seconds);
        progress.finish();
        results.take_warnings().into_iter().for_each(|warning| tell("warning", warning));
        let summary = summary?;
        progress.say(outcome(&summary, &latest, march));
        for (objective, it) in &summary.adjoint {
            let AdjointSummary { residual_drop, iterations, seconds, .. } = it;
            progress.say(format!("the adjoint of {objective} fell {residual_drop:.1} orders in {iterations} iterations and {seconds:.2} s"));
        }
        progress.say(format!("the results are in {}", folder.display()));
        // The flow's results are written even if its adjoints have failed.
        let (exit, profile) = adjoints.transpose()?.unwrap_or_else(|| (Exit::Success, solver.profile()));
        if self.placement.profile {
            print(|out| profile::write(out, &profile))?;
        }
        Ok((summary, if exit == Exit::Success { verdict(&status, march) } else { exit }))
    }

    /// Gives the results their gradients.
    fn solve_adjoints(
        &self,
        solver: &mut Solver,
        results: &mut Results,
        progress: &Progress,
    ) -> Result<(Exit, Profile)> {
        results.save_checkpoint(&mut solver.sync("results")?)?;
        let March::Steady { orders, .. } = solver.problem().case().march() else { unreachable!("it has been checked") };
        let found = solver.observed_gradients(&self.objectives, &Variables::All, &mut |it| {
            let text =
                format!("adjoint of {}  iteration {}  residual -{:.2}", it.objective, it.iterations, it.residual_drop);
            progress.show(ProgressLine { done: (it.residual_drop / orders).clamp(0.0, 1.0), text });
            if self.is_interrupted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        if !found.as_ref().is_ok_and(|(gradients, _)| !gradients.is_empty()) {
            results.warn("no gradients have been found: `adjoint --restart` starts from this flow".to_owned());
        }
        let (gradients, profile) = found?;
        let exit = match gradients.iter().all(|it| it.is_converged) {
            _ if gradients.is_empty() => Exit::Interrupted,
            true => Exit::Success,
            false => Exit::FellShort,
        };
        results.set_gradients(gradients);
        Ok((exit, profile))
    }
}

/// The users' two signals, which `mpirun` passes on without killing its ranks, and that of a terminal that closes,
/// unless `nohup` has asked for it to be ignored.
#[cfg(unix)]
fn unix_signals() -> Vec<i32> {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only reads the present one.
    let handler = unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut present);
        present.sa_sigaction
    };
    [libc::SIGUSR1, libc::SIGUSR2].into_iter().chain((handler != libc::SIG_IGN).then_some(libc::SIGHUP)).collect()
}

#[cfg(not(unix))]
fn unix_signals() -> Vec<i32> {
    Vec::new()
}

fn outcome(summary: &Summary, latest: &Sample, march: March) -> String {
    let (status, steps, seconds) = (summary.status.replace('_', " "), summary.iterations, summary.seconds.solve);
    let reached = match march {
        March::Steady { .. } => format!("residuals down {:.1} orders", latest.residual_drop),
        March::Unsteady { .. } => format!("time {:.4e} s", latest.time),
    };
    let loads = summary.coefficients.map(|it| format!(", CL {:.5}, CD {:.5}, CM {:.5}", it.cl, it.cd, it.cm));
    let machine = summary.turbomachinery.and_then(|it| it.through_flow).map(|it| {
        let efficiency = it.isentropic_efficiency.map(|efficiency| format!(", efficiency {efficiency:.4}"));
        format!(
            ", {:.5} kg/s, total pressure ratio {:.5}{}",
            it.mass_flow,
            it.total_pressure_ratio,
            efficiency.unwrap_or_default()
        )
    });
    let trimmed = summary.freestream.filter(|_| latest.trim != 0.0).map(|it| format!(" at alpha {:.5}", it.alpha));
    let loads = loads.map(|loads| loads + &trimmed.unwrap_or_default());
    format!("{status} after {steps} steps in {seconds:.2} s: {reached}{}", machine.or(loads).unwrap_or_default())
}

/// The exit status. It tells of a blow-up, and the summary's warnings have told of all else.
fn verdict(status: &Status, march: March) -> Exit {
    match status {
        Status::Diverged(divergence) => {
            let step = match (march.is_implicit(), march.is_unsteady()) {
                (true, true) => "a shorter step, ",
                (true, false) => "",
                (false, _) => "a lower CFL number, ",
            };
            let help = format!(
                "look at the mesh and the conditions there, or try {step}the flux `hllc` or the limiter `van_albada`"
            );
            tell("error", format!("the run diverged: {divergence}\n  help: {help}"));
            Exit::Diverged
        }
        Status::Running => Exit::Interrupted,
        Status::Converged | Status::Finished => Exit::Success,
        _ => Exit::FellShort,
    }
}
