//! A first case file, written for the user.

mod from_mesh;
mod overlap;
mod roles;
mod su2;
mod surface;

use std::path::{Path, PathBuf};

use super::Case;
use super::boundary::OPEN_TYPE;
use crate::Result;

/// A commented case to start from.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Draft {
    /// The case file. A boundary whose type could not be told has `type = "?"`, which no run accepts.
    pub text: String,
    /// What was guessed or left out. The text says so too.
    pub warnings: Vec<String>,
}

impl Draft {
    /// Translates an SU2 `.cfg` file, or guesses a case for a mesh.
    pub fn new(path: &Path) -> Result<Self> {
        let is_config = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("cfg"));
        let draft = if is_config { su2::translate(path) } else { from_mesh::guess(path) };
        draft.and_then(Self::checked).map_err(|error| error.in_file(path))
    }

    fn checked(self) -> Result<Self> {
        match Case::parse(&self.text.replace(&format!("\ntype = {OPEN_TYPE:?}"), "\ntype = \"wall\""), &[]) {
            Err(crate::Error::Input(error)) => {
                Err(crate::InputError { message: format!("as a case, {}", error.message), line: None, ..error }.into())
            }
            other => other.map(|_| self),
        }
    }
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

/// With whole paths, since the case may be saved anywhere.
fn mesh_table(paths: &[PathBuf]) -> String {
    let whole = |path: &PathBuf| quoted(&std::path::absolute(path).as_ref().unwrap_or(path).to_string_lossy());
    match paths {
        [path] => format!("[mesh]\nfile = {}  # or a path from this file's folder\n", whole(path)),
        _ => {
            let files: Vec<_> = paths.iter().map(whole).collect();
            format!("[mesh]\nfile = [{}]  # or paths from this file's folder\n", files.join(", "))
        }
    }
}
