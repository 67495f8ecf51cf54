//! SU2's `.cfg` file: lines of `KEY= value`, which remembers the keys that were asked for.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::InputError;
use crate::case::Checked;

#[derive(Clone)]
pub struct Entry {
    pub key: String,
    /// Empty for `NONE`.
    pub words: Vec<String>,
    file: PathBuf,
    line: usize,
    /// Shared by the zones that inherit it.
    is_used: Rc<Cell<bool>>,
}

#[derive(Clone)]
pub struct Config(Vec<Entry>);

impl Entry {
    pub fn error(&self, predicate: &str) -> InputError {
        InputError::new(format!("`{}` {predicate}", self.key)).at_line(self.line).in_file(&self.file)
    }

    /// For something that it asks for. The predicate ends in a noun, such as `physics`.
    pub fn lacking(&self, predicate: &str) -> InputError {
        self.error(&format!("{predicate} that faceflux lacks"))
            .with_help("remove or change it, if the case can do without")
    }

    pub fn numbers(&self, words: &[String]) -> Checked<Vec<f64>> {
        let number = |word: &String| {
            let value = word.replace(['D', 'd'], "e").parse().ok().filter(|value: &f64| value.is_finite());
            value.ok_or_else(|| self.error(&format!("has `{word}` where a number should be")))
        };
        words.iter().map(number).collect()
    }
}

impl Config {
    pub fn read(path: &Path) -> Checked<Self> {
        let bytes = fs::read(path).map_err(|reason| InputError::new(format!("cannot read the SU2 case: {reason}")));
        bytes.and_then(|bytes| Self::parse(&String::from_utf8_lossy(&bytes), path)).map_err(|error| error.in_file(path))
    }

    /// With those of `main`'s options that it lacks.
    pub fn over(mut self, main: &Self) -> Self {
        let inherited: Vec<_> = main.0.iter().filter(|entry| self.0.iter().all(|own| own.key != entry.key)).collect();
        self.0.extend(inherited.into_iter().cloned());
        self
    }

    fn parse(text: &str, path: &Path) -> Checked<Self> {
        let (mut entries, mut whole): (Vec<Entry>, _) = (Vec::new(), String::new());
        for (line, content) in (1..).zip(text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r')))
        {
            // A comment or an empty line does not end a line that is being continued.
            let content = content.split('%').next().unwrap_or_default().trim();
            whole += content.trim_end_matches('\\');
            if content.is_empty() || content.ends_with('\\') {
                whole.extend((!whole.is_empty()).then_some(' '));
                continue;
            }
            let whole = std::mem::take(&mut whole);
            let (key, value) = whole.split_once('=').ok_or_else(|| {
                InputError::new("this line is not of the form `KEY= value`")
                    .with_help("a comment begins with %")
                    .at_line(line)
            })?;
            let key = key.trim().to_uppercase();
            let is_break = |letter: char| letter.is_whitespace() || "(){},;".contains(letter);
            let words = match key.as_str() {
                "MESH_FILENAME" => vec![value.trim().trim_matches('"').to_owned()],
                _ => value.split(is_break).filter(|it| !matches!(*it, "" | "NONE")).map(str::to_owned).collect(),
            };
            let entry = Entry { key, words, file: path.to_owned(), line, is_used: Rc::default() };
            if let Some(first) = entries.iter().find(|first| first.key == entry.key) {
                return Err(entry.error(&format!("is also on line {}", first.line)).with_help("keep one"));
            }
            entries.push(entry);
        }
        match whole.is_empty() {
            true => Ok(Self(entries)),
            false => {
                Err(InputError::new("the last line ends in a backslash").with_help("check that the file is complete"))
            }
        }
    }

    /// Marks it as translated.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.0.iter().find(|entry| entry.key == key).inspect(|entry| entry.is_used.set(true))
    }

    /// In capitals.
    pub fn word(&self, key: &str) -> String {
        self.entry(key).and_then(|entry| entry.words.first()).map(|word| word.to_uppercase()).unwrap_or_default()
    }

    pub fn numbers(&self, key: &str) -> Checked<Vec<f64>> {
        self.entry(key).map_or(Ok(Vec::new()), |entry| entry.numbers(&entry.words))
    }

    pub fn number(&self, key: &str, default: f64) -> Checked<f64> {
        match (self.entry(key), &self.numbers(key)?[..]) {
            (Some(entry), [_, _, ..]) => Err(entry.error("has several numbers").with_help("give one, like 0.5")),
            (_, numbers) => Ok(numbers.first().copied().unwrap_or(default)),
        }
    }

    /// Each has `width` words.
    pub fn rows(&self, key: &str, width: usize) -> Checked<Vec<(&Entry, &[String])>> {
        match self.entry(key) {
            Some(entry) if entry.words.len() % width != 0 => {
                Err(entry.error(&format!("needs {width} values for each marker")))
            }
            found => {
                Ok(found.into_iter().flat_map(|entry| entry.words.chunks(width).map(move |row| (entry, row))).collect())
            }
        }
    }

    pub fn unused(&self) -> impl Iterator<Item = &Entry> {
        self.0.iter().filter(|entry| !entry.is_used.get())
    }
}
