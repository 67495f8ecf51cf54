//! `faceflux run`: solves a case and writes its results.

use std::path::PathBuf;
use std::time::Instant;

use crate::output::{CHECKPOINT, Start};
use crate::simulation::Restart;
use crate::solver::{Checkpoint, Problem, Solver, ensure_room_for_box};
use crate::{Ranks, Result};
use clap::Args;

use super::arguments::{CaseArguments, announced, load};
use super::solve::Solving;
use super::{Exit, ranks, say};

/// What `adjoint` takes too.
#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    case: CaseArguments,
    #[command(flatten)]
    pub solving: Solving,
    /// Go on from a checkpoint [default: the one in the results' folder]
    #[arg(long, value_name = "CHECKPOINT")]
    restart: Option<Option<PathBuf>>,
}

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    run: Run,
    /// Send periodic ghosts out through MPI and back, to see on one GPU what halos cost
    #[arg(long)]
    loopback: bool,
}

pub fn run(Arguments { run, loopback }: Arguments) -> Result<Exit> {
    if loopback { Ranks::loopback(|ranks| solve(run, Some(ranks))) } else { solve(run, None) }
}

pub fn solve(Run { case, solving, restart }: Run, loopback: Option<&Ranks>) -> Result<Exit> {
    let begun = Instant::now();
    solving.placement.machine.start_threads()?;
    let own = solving.out.join(CHECKPOINT);
    let path = restart.map(|named| named.unwrap_or(own.clone()));
    let case = case.read(&[])?;
    let options = solving.placement.options()?;
    let problem = match loopback {
        Some(ranks) => {
            ensure_room_for_box(&case, &options).and_then(|()| Problem::looped_back(case, ranks)).map(announced)
        }
        None => load(case, &options, &solving.out, None),
    }?;
    let checkpoint = path.as_deref().map(|path| Checkpoint::read_for(path, &problem)).transpose()?;
    let mut solver = Solver::new(problem.clone(), &options)?;
    if !solving.objectives.is_empty() {
        solver.check_objectives(&solving.objectives)?;
    }

    let (mut start, mut warnings) = (Start::New, Vec::new());
    if let Some((checkpoint, path)) = checkpoint.zip(path) {
        let restart = Restart::new(&mut solver, &checkpoint)?;
        if restart.start != Start::New && !solving.quiet {
            say(format!("starting from step {} of {}", checkpoint.latest().iteration, path.display()));
        }
        if ranks().any(ranks().is_first() && path.canonicalize().ok() == own.canonicalize().ok())? {
            start = restart.start;
        }
        warnings = restart.warnings;
    }
    solving.solve(&mut solver, &options, &solving.out, start, begun, warnings).map(|(_, exit)| exit)
}
