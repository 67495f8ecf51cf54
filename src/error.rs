//! The library's one error type.

use std::fmt;
use std::path::{Path, PathBuf};

/// A result whose error is [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Why something could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A case, mesh or argument is wrong, and the user can mend it.
    #[error(transparent)]
    Input(#[from] InputError),
    /// A result could not be written.
    #[error("cannot write {}: {reason}", path.display())]
    #[non_exhaustive]
    Output {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        reason: String,
    },
    /// The GPU is missing, lost or refused the work, or memory ran out.
    #[error("{0}")]
    Device(String),
}

impl Error {
    /// For `map_err` on anything that writes to `path`.
    pub fn writing<E: fmt::Display>(path: &Path) -> impl Fn(E) -> Self {
        move |reason| Self::Output { path: path.to_owned(), reason: reason.to_string() }
    }

    /// Names the file of an input's error, unless one is named already.
    pub(crate) fn in_file(self, file: &Path) -> Self {
        match self {
            Self::Input(error) => error.in_file(file).into(),
            other => other,
        }
    }
}

/// What is wrong with some input, where, and how to mend it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputError {
    /// The cause.
    pub message: String,
    /// The file at fault, if the input came from one.
    pub file: Option<PathBuf>,
    /// The line at fault, counted from 1.
    pub line: Option<usize>,
    /// What to try instead.
    pub help: Option<String>,
}

impl InputError {
    /// An error with no place or suggestion yet.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), file: None, line: None, help: None }
    }

    /// Names the file, unless one is named already.
    pub fn in_file(mut self, file: &Path) -> Self {
        self.file.get_or_insert_with(|| file.to_owned());
        self
    }

    /// Names the line.
    pub fn at_line(mut self, line: usize) -> Self {
        self.line = Some(line);
        self
    }

    /// Adds a suggestion.
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: ", file.display())?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "\n  help: {help}"))
    }
}

impl std::error::Error for InputError {}
