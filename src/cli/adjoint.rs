//! `faceflux adjoint`: solves a case as `run` does, and then one adjoint for each objective.

use clap::Args;

use super::Exit;
use crate::{InputError, Result};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    run: super::run::Run,
    /// The objectives: coefficients, or keys of summary.json under boundaries, turbomachinery or rows
    #[arg(long, value_name = "A,B", value_delimiter = ',', required = true)]
    of: Vec<String>,
}

pub fn run(Arguments { mut run, of }: Arguments) -> Result<Exit> {
    let objectives = &mut run.solving.objectives;
    for name in of.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()) {
        objectives.extend((!objectives.contains(&name)).then_some(name));
    }
    if objectives.is_empty() {
        return Err(InputError::new("--of names no objective").with_help("write it like `--of cd,cl`").into());
    }
    super::run::solve(run, None)
}
