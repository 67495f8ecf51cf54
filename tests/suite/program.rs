//! Runs the built program in a folder of its own.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const SOD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/cases/sod/case.toml");
pub const NACA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/cases/naca0012/case.toml");
pub const BLASIUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/cases/blasius/case.toml");

pub struct Outcome {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
    pub folder: TempDir,
}

/// Runs in an empty folder that has these files.
pub fn faceflux_with(files: &[(&str, &str)], arguments: &[&str]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    faceflux_in(folder, arguments)
}

pub fn faceflux_in(folder: TempDir, arguments: &[&str]) -> Outcome {
    outcome_of(Command::new(env!("CARGO_BIN_EXE_faceflux")).args(arguments), folder)
}

pub fn outcome_of(command: &mut Command, folder: TempDir) -> Outcome {
    let output = command.current_dir(&folder).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { status: output.status.code(), out, err, folder }
}

/// With no arguments that hold spaces.
pub fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

pub fn faceflux(arguments: &[&str]) -> Outcome {
    faceflux_with(&[], arguments)
}

impl Outcome {
    #[track_caller]
    pub fn expect(self, status: i32, errors: &[&str]) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.err);
        assert!(errors.iter().all(|words| self.err.contains(words)), "{}", self.err);
        self
    }

    /// Another command in the same folder.
    pub fn then(self, arguments: &[&str]) -> Self {
        faceflux_in(self.folder, arguments)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn result(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join("results").join(name)).unwrap()
    }

    pub fn summary(&self) -> Value {
        serde_json::from_str(&self.result("summary.json")).unwrap()
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
