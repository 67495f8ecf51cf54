//! A case that is written in code.

use serde::Serialize;

use super::Case;
use crate::{Error, InputError, Result};

/// The `mesh.file` of a case whose mesh the caller gives.
pub(crate) const GIVEN_MESH: &str = "given in code";

/// Collects the keys of a case file, which [`build`](Self::build) checks as it would a file's.
///
/// ```
/// use faceflux::case::Case;
///
/// let case = Case::builder()
///     .set("freestream.mach", 0.8)
///     .set("boundary.wing.type", "wall")
///     .set("reference.origin", [0.25, 0.0, 0.0])
///     .build()?;
/// assert!(case.resolved().contains("mach = 0.8"));
/// # Ok::<(), faceflux::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct CaseBuilder {
    settings: Vec<std::result::Result<String, InputError>>,
}

impl Case {
    /// A case with no keys yet. One that names no mesh is for [`Problem::with_mesh`](crate::solver::Problem::with_mesh).
    pub fn builder() -> CaseBuilder {
        CaseBuilder::default()
    }
}

impl CaseBuilder {
    /// Sets a dotted key to a number, a flag, a string, a list, or a map for a table. A later value replaces an earlier.
    #[must_use]
    pub fn set(mut self, key: &str, value: impl Serialize) -> Self {
        let unfit = |reason| InputError::new(format!("the value of `{key}` is none that a case can hold: {reason}"));
        self.settings.push(toml::Value::try_from(value).map(|value| format!("{key}={value}")).map_err(unfit));
        self
    }

    /// Paths are relative to the working folder.
    pub fn build(&self) -> Result<Case> {
        let mut settings = self.settings.iter().cloned().collect::<std::result::Result<Vec<_>, _>>()?;
        let names_mesh =
            settings.iter().any(|it| ["mesh=", "mesh.file", "mesh.box"].iter().any(|key| it.starts_with(key)));
        if !names_mesh {
            settings.insert(0, format!("mesh.file='{GIVEN_MESH}'"));
        }
        Case::parse("", &settings).map_err(|error| match error {
            // There is no line, and no flag.
            Error::Input(error) => {
                InputError { message: error.message.trim_start_matches("--set ").into(), line: None, ..error }.into()
            }
            other => other,
        })
    }
}
