//! How a failure on one rank ends the work of all, with one error and no hang.
//!
//! A section is the work of one call of [`Ranks::together`]. A rank that leaves a section sends its outcome to every
//! other rank. A rank that waits for data from it gets the outcome instead, and so leaves too. Each rank then discards
//! the messages that came before the outcomes, and all are in step again.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{MpiTransport, Parcel, Ranks};
use crate::{Error, InputError, Result};

const DATA: i32 = 0;
const OUTCOME: i32 = 1;
/// The error of a rank that only waited for one that failed. No user should see it.
const ECHO: &str = "another rank has stopped";

/// An [`Error`] in a form that can be sent.
#[derive(Clone, Serialize, Deserialize)]
enum Failure {
    Input { message: String, file: Option<String>, line: Option<usize>, help: Option<String> },
    Output { path: String, reason: String },
    Device(String),
}

#[derive(Clone, Serialize, Deserialize)]
struct Outcome {
    /// How deeply the section is nested in others.
    depth: usize,
    failure: Option<Failure>,
}

impl From<&Error> for Failure {
    fn from(error: &Error) -> Self {
        let text = |path: &PathBuf| path.display().to_string();
        match error {
            Error::Input(InputError { message, file, line, help }) => {
                Self::Input { message: message.clone(), file: file.as_ref().map(text), line: *line, help: help.clone() }
            }
            Error::Output { path, reason } => Self::Output { path: text(path), reason: reason.clone() },
            Error::Device(message) => Self::Device(message.clone()),
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Input { message, file, line, help } => {
                Self::Input(InputError { message, file: file.map(PathBuf::from), line, help })
            }
            Failure::Output { path, reason } => Self::Output { path: path.into(), reason },
            Failure::Device(message) => Self::Device(message),
        }
    }
}

/// The transport, with what this rank knows of the others' outcomes.
pub struct Link {
    /// None once it is closed.
    transport: Option<MpiTransport>,
    depth: usize,
    /// Each rank's outcome, if that has arrived while this rank is still in the section.
    outcomes: Vec<Option<Outcome>>,
}

impl Link {
    pub fn new(transport: MpiTransport, ranks: usize) -> Self {
        Self { transport: Some(transport), depth: 0, outcomes: vec![None; ranks] }
    }

    pub fn is_open(&self) -> bool {
        self.transport.is_some()
    }

    pub fn close(&mut self) {
        self.transport.take().into_iter().for_each(MpiTransport::close);
    }

    fn transport(&mut self) -> Result<&mut MpiTransport> {
        self.transport.as_mut().ok_or_else(|| Error::Device("this rank has left the others".into()))
    }

    pub fn send(&mut self, to: usize, bytes: Parcel) -> Result<()> {
        self.transport().map(|transport| transport.send(to, DATA, bytes))
    }

    /// Waits for the sends to finish, unless a rank has left its section: that one may not receive for a long time.
    pub fn flush(&mut self) -> Result<()> {
        if self.outcomes.iter().all(Option::is_none) {
            self.transport()?.flush(OUTCOME);
        }
        Ok(())
    }

    pub fn receive(&mut self, from: usize) -> Result<Vec<u8>> {
        self.next(from)?.ok_or_else(|| Error::Device(ECHO.into()))
    }

    pub fn receive_exactly(&mut self, from: usize, bytes: &mut [u8]) -> Result<()> {
        if self.outcomes[from].is_none() && self.transport()?.receive_if_alike(from, DATA, bytes) {
            return Ok(());
        }
        // It is an outcome, or so long that it comes in pieces, or wrong.
        let found = Some(self.receive(from)?).filter(|found| found.len() == bytes.len());
        found.map(|found| bytes.copy_from_slice(&found)).ok_or(Error::Device(format!("rank {from} runs another case")))
    }

    /// A rank's next data. There is none once it has left its section.
    fn next(&mut self, from: usize) -> Result<Option<Vec<u8>>> {
        if self.outcomes[from].is_none() {
            let (tag, bytes) = self.transport()?.receive(from);
            if tag == DATA {
                return Ok(Some(bytes));
            }
            let other_version = |_| Error::Device(format!("rank {from} runs another version of faceflux"));
            self.outcomes[from] = Some(serde_json::from_slice(&bytes).map_err(other_version)?);
        }
        Ok(None)
    }

    /// How a rank left the present section. One that has left an enclosing section has failed in this one too.
    fn failure_of(&mut self, rank: usize) -> Result<Option<Failure>> {
        loop {
            match self.outcomes[rank].take() {
                Some(outcome) if outcome.depth == self.depth => return Ok(outcome.failure),
                Some(outcome) if outcome.depth < self.depth => {
                    return Ok(self.outcomes[rank].insert(outcome).failure.clone());
                }
                _ => _ = self.next(rank)?,
            }
        }
    }
}

impl Ranks {
    /// Does `work` on every rank. If it fails on any, those that wait for that rank stop too, and all get its error.
    pub fn together<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let Some(()) = self.link().map(|mut link| link.depth += 1) else { return work() };
        let result = work();
        let mut link = self.link().expect("it had one");
        let own = Outcome { depth: link.depth, failure: result.as_ref().err().map(Failure::from) };
        let bytes = Parcel::from(serde_json::to_vec(&own).expect("it is plain data"));
        self.others()
            .try_for_each(|rank| link.transport().map(|transport| transport.send(rank, OUTCOME, bytes.clone())))?;
        let mut errors = Vec::new();
        for rank in 0..self.count {
            let failure = if rank == self.rank { own.failure.clone() } else { link.failure_of(rank)? };
            errors.extend(failure.map(|failure| (rank, Error::from(failure))));
        }
        link.depth -= 1;

        let is_echo = |error: &Error| error.to_string().contains(ECHO);
        let is_everywhere = errors.iter().filter(|(_, error)| !is_echo(error)).count() == self.count;
        match errors.into_iter().min_by_key(|(_, error)| is_echo(error)) {
            None => result,
            Some((rank, Error::Device(message))) if !is_everywhere => {
                Err(Error::Device(format!("on rank {rank}, {message}")))
            }
            Some((_, error)) => Err(error),
        }
    }
}
