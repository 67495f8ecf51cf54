//! `faceflux init`: prints a first case.

use std::path::PathBuf;

use clap::Args;
use faceflux::Result;
use faceflux::case::Draft;

use super::{print, tell};

#[derive(Args)]
pub struct Arguments {
    /// A mesh, or an SU2 .cfg file
    source: PathBuf,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let draft = Draft::new(&arguments.source)?;
    print(|out| out.write_all(draft.text.as_bytes()))?;
    draft.warnings.iter().for_each(|warning| tell("warning", warning));
    Ok(())
}
