//! The command line: a file for each command, and the only place that prints.

mod adjoint;
mod arguments;
mod bench;
mod compare;
mod devices;
mod failure;
mod init;
mod job;
mod mesh;
mod profile;
mod progress;
mod run;
mod shaders;
mod solve;
mod sweep;
#[cfg(test)]
mod tests;

use std::env;
use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use crate::{Error, InputError, Result};
use clap::{Parser, Subcommand};
pub use failure::ExitWhenFull;
use job::ranks;

#[derive(Parser)]
#[command(version, about)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Solve a case
    Run(run::Arguments),
    /// Run a case on the CPU and the GPU, and tell whether they differ by more than rounding
    Compare(compare::Arguments),
    /// Solve a case for each value of one or more keys
    Sweep(sweep::Arguments),
    /// Solve a steady case, and find the gradients of some of its figures
    Adjoint(adjoint::Arguments),
    /// Print a first case for a mesh, or translate an SU2 .cfg file
    Init(init::Arguments),
    /// Check, convert or make a mesh
    #[command(subcommand)]
    Mesh(mesh::MeshCommand),
    /// Time one explicit stage on a periodic box
    Bench(bench::Arguments),
    /// List the GPUs and what each can do
    Devices(devices::Arguments),
    /// Write the shaders that a GPU would compile for a case
    Shaders(shaders::Arguments),
}

/// The exit status.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Success,
    Failure,
    BadInput,
    Diverged,
    /// At the limit on steps, stalled, or off its target.
    FellShort,
    Disagreement,
    Interrupted = 130,
}

impl Exit {
    fn of(error: &Error) -> Self {
        if matches!(error, Error::Input(_)) { Self::BadInput } else { Self::Failure }
    }

    /// Tells the error too.
    fn after(error: &Error) -> Self {
        tell("error", error);
        Self::of(error)
    }
}

/// The variables to set before [`main`].
pub fn environment() -> Vec<(&'static str, &'static str)> {
    // A viewer that has a series open must not stop the run that adds to it.
    let mut settings = vec![("HDF5_USE_FILE_LOCKING", "FALSE")];
    // With no desktop, Mesa's layer for choosing a display's GPU prints errors that are none.
    settings.extend(env::var_os("XDG_RUNTIME_DIR").is_none().then_some(("NODEVICE_SELECT", "1")));
    settings
}

/// Runs the command that the arguments name, and gives the exit status. The first is the program's own name.
pub fn main(arguments: Vec<OsString>) -> u8 {
    failure::silence_lost_device();
    if let Err(exit) = job::join() {
        return exit as u8;
    }
    let exit = ranks().together(|| run(arguments)).unwrap_or_else(|error| Exit::after(&error));
    ranks().leave();
    exit as u8
}

fn run(arguments: Vec<OsString>) -> Result<Exit> {
    let command = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments.command,
        Err(message) => {
            _ = ranks().is_first().then(|| message.print());
            return Ok(if message.use_stderr() { Exit::BadInput } else { Exit::Success });
        }
    };
    if ranks().count() > 1 && !matches!(command, Command::Run(_) | Command::Sweep(_) | Command::Adjoint(_)) {
        let error = InputError::new("only `run`, `sweep` and `adjoint` share their work between ranks");
        return Err(error.with_help("start this command as one process").into());
    }
    match command {
        Command::Run(arguments) => run::run(arguments),
        Command::Compare(arguments) => compare::run(arguments),
        Command::Sweep(arguments) => sweep::run(arguments),
        Command::Adjoint(arguments) => adjoint::run(arguments),
        Command::Init(arguments) => init::run(arguments).map(|()| Exit::Success),
        Command::Mesh(command) => mesh::run(command).map(|()| Exit::Success),
        Command::Bench(arguments) => bench::run(arguments).map(|()| Exit::Success),
        Command::Shaders(arguments) => shaders::run(arguments).map(|()| Exit::Success),
        Command::Devices(arguments) => devices::run(arguments).map(|()| Exit::Success),
    }
}

/// Writes to standard output. A reader that has left, as `head` does, has all that it wants. Here as below, rank 0
/// speaks for all.
fn print(text: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    if !ranks().is_first() {
        return Ok(());
    }
    match text(&mut io::stdout().lock()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::writing(Path::new("standard output"))(error))
        }
        _ => Ok(()),
    }
}

fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(|out| serde_json::to_writer_pretty(&mut *out, value).map_err(io::Error::from).and_then(|()| writeln!(out)))
}

/// A line of progress. Nobody reading it is no reason to lose a run.
fn say(line: impl Display) {
    _ = print(|out| writeln!(out, "{line}"));
}

/// Writes a warning or an error in one piece, which a launcher keeps whole. If standard error is closed, only the status
/// is left to tell.
fn tell(kind: &str, message: impl Display) {
    _ = ranks().is_first().then(|| io::stderr().write_all(format!("{kind}: {message}\n").as_bytes()));
}
