//! A progress bar on a terminal, and a line now and then in a log.

use std::cell::{Cell, OnceCell};
use std::time::{Duration, Instant};

use faceflux::case::March;
use faceflux::output::Coefficients;
use faceflux::solver::{Problem, Sample};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::{say, tell};

const BAR_LENGTH: u64 = 1000;
const LOG_INTERVAL: Duration = Duration::from_secs(5);

pub struct Progress<'a> {
    problem: &'a Problem,
    quiet: bool,
    bar: ProgressBar,
    logged: Cell<Instant>,
    /// The fraction of the run that was already done at a restart.
    done_before: OnceCell<f64>,
}

impl<'a> Progress<'a> {
    pub fn new(problem: &'a Problem, quiet: bool) -> Self {
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::new(BAR_LENGTH) };
        bar.set_style(ProgressStyle::with_template("{bar:12} {wide_msg}").expect("the template is valid"));
        Self { problem, quiet, bar, logged: Cell::new(Instant::now()), done_before: OnceCell::new() }
    }

    pub fn say(&self, line: String) {
        if !self.quiet {
            self.bar.suspend(|| say(line));
        }
    }

    pub fn warn(&self, message: String) {
        self.bar.suspend(|| tell("warning", message));
    }

    pub fn show(&self, latest: &Sample) {
        let steps_of = |limit: usize| latest.iteration as f64 / limit as f64;
        let residual = format!("residual -{:.2}", latest.residual_drop);
        let (done, state) = match self.problem.case().march() {
            March::Steady { orders, max_iterations, .. } => {
                ((latest.residual_drop / orders).max(steps_of(max_iterations)), residual)
            }
            March::Unsteady { end_time, max_steps, .. } => (
                (latest.time / end_time).max(max_steps.map_or(0.0, steps_of)),
                format!("t {:.3e}  {residual}", latest.time),
            ),
            _ => (0.0, residual),
        };
        let mut line = format!("step {}  {state}", latest.iteration);
        if latest.krylov_iterations > 0 {
            line += &format!(
                "  CFL {:.0e}  Krylov {} to {:.0e}",
                latest.cfl, latest.krylov_iterations, latest.linear_residual
            );
        }
        if let Some(Coefficients { cl, cd, .. }) = Coefficients::of(self.problem, latest) {
            line += &format!("  CL {cl:.4}  CD {cd:.5}");
        }
        let done_here = done - self.done_before.get_or_init(|| done);
        if let Ok(left) = Duration::try_from_secs_f64(self.bar.elapsed().as_secs_f64() * (1.0 - done) / done_here) {
            line += &format!("  {:#} left", HumanDuration(left));
        }
        if self.bar.is_hidden() && self.logged.get().elapsed() >= LOG_INTERVAL {
            self.logged.set(Instant::now());
            self.say(line.clone());
        }
        self.bar.set_position((done * BAR_LENGTH as f64) as u64);
        self.bar.set_message(line);
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }
}
