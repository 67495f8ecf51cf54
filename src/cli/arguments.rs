//! The arguments that several commands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::backend::Adapter;
use crate::case::Case;
use crate::solver::{Options, Problem, ensure_room_for_box};
use crate::{Error, InputError, Result};
use clap::{Args, ValueEnum};

use super::{ranks, tell};

#[derive(Args)]
pub struct Settings {
    /// Change a key of the case, such as numerics.flux=hllc (repeatable)
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

#[derive(Args)]
pub struct CaseArguments {
    /// The case file
    pub case: PathBuf,
    #[command(flatten)]
    settings: Settings,
}

impl CaseArguments {
    /// The case, with some further settings.
    pub fn load(&self, settings: &[String]) -> Result<Case> {
        Case::load(&self.case, &[&self.settings.set, settings].concat())
    }

    /// Likewise, and prints its warnings.
    pub fn read(&self, settings: &[String]) -> Result<Case> {
        let case = self.load(settings)?;
        case.warnings().iter().for_each(|warning| tell("warning", warning));
        Ok(case)
    }
}

#[derive(Args)]
pub struct Machine {
    /// The GPU whose name holds this text, which may be a software one such as llvmpipe
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    /// Threads on the CPU [default: one for each core, shared between the ranks on it]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
}

impl Machine {
    /// Sets the threads for the set-up and the CPU's kernels alike.
    pub fn start_threads(&self) -> Result<()> {
        let mut pool = rayon::ThreadPoolBuilder::new();
        if ranks().count() > 1 {
            // Kernels and messages alternate, and handing each to another thread would cost more than many of them
            // take.
            pool = pool.num_threads(ranks().cores()).use_current_thread();
        }
        let pool = self.threads.into_iter().fold(pool, |pool, threads| pool.num_threads(threads.into()));
        pool.build_global().map_err(|error| Error::Device(format!("cannot start the threads: {error}")))
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Backend {
    /// A hardware GPU, else the CPU
    Auto,
    /// A hardware GPU, or the one that --adapter names
    Gpu,
    /// The CPU's cores
    Cpu,
}

#[derive(Args)]
pub struct Placement {
    /// Where to solve
    #[arg(long, default_value = "auto")]
    backend: Backend,
    #[command(flatten)]
    pub machine: Machine,
    /// List each kernel's launches, time and bandwidth, and every transfer
    #[arg(long)]
    pub profile: bool,
}

impl Placement {
    pub fn options(&self) -> Result<Options> {
        let mut options = Options::on(match (self.backend, self.machine.adapter.as_deref()) {
            (Backend::Cpu, None) => None,
            (Backend::Cpu, Some(_)) => {
                return Err(InputError::new("--adapter names a GPU, and --backend is cpu")
                    .with_help("leave one out")
                    .into());
            }
            (Backend::Auto, None) => Adapter::find_for(None, ranks()).ok(),
            (_, name) => Some(Adapter::find_for(name, ranks())?),
        });
        options.profile = self.profile;
        Ok(options)
    }

    /// Such as `the CPU, 8 threads`.
    pub fn describe(&self, options: &Options) -> String {
        match ranks().count() {
            1 => self.describe_own(options),
            count => format!("{count} ranks, the first with {}", self.describe_own(options)),
        }
    }

    fn describe_own(&self, options: &Options) -> String {
        let Some(adapter) = &options.adapter else {
            let why = if matches!(self.backend, Backend::Auto) { " (no hardware GPU was found)" } else { "" };
            let threads = rayon::current_num_threads();
            return format!("the CPU, {threads} thread{}{why}", if threads == 1 { "" } else { "s" });
        };
        format!("the GPU {} ({})", adapter.name, adapter.interface)
    }
}

/// Joins a case to its mesh, which may be that of an `earlier` problem. Several ranks may need `folder` for a while.
/// A box that would not fit is refused before it is generated.
pub fn load(case: Case, options: &Options, folder: &Path, earlier: Option<&Problem>) -> Result<Arc<Problem>> {
    if ranks().count() == 1 && earlier.is_none_or(|earlier| !case.has_mesh_of(earlier.case())) {
        ensure_room_for_box(&case, options)?;
    }
    let problem = match earlier {
        Some(earlier) => earlier.vary(case),
        None => Problem::spread(case, ranks(), folder),
    };
    problem.map(announced)
}

/// Prints its warnings.
pub fn announced(problem: Problem) -> Arc<Problem> {
    problem.warnings().iter().for_each(|warning| tell("warning", warning));
    Arc::new(problem)
}
