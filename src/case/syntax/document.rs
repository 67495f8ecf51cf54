//! The case as a tree of values, each of which knows the line or setting that it came from.

use std::path::Path;
use std::sync::Arc;

use toml::de::{DeTable, DeValue};

use crate::InputError;
use crate::case::{Checked, hint};

/// The value by which a setting removes its key.
const UNSET: &str = "unset";

/// Where a value was written.
#[derive(Debug, Clone)]
pub(crate) enum Place {
    Line(Option<Arc<Path>>, usize),
    Setting(Arc<str>),
}

impl Place {
    pub fn error(&self, message: impl Into<String>) -> InputError {
        match self {
            Self::Line(Some(file), line) => InputError::new(message).in_file(file).at_line(*line),
            Self::Line(None, line) => InputError::new(message).at_line(*line),
            Self::Setting(setting) => InputError::new(format!("--set {setting}: {}", message.into())),
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) enum Value {
    Number(f64),
    Text(String),
    Flag(bool),
    /// The items are named by their positions, from 0.
    List(Vec<Node>),
    Table(Vec<Node>),
    /// A kind that no key takes, as it is written.
    Other(String),
}

#[derive(Debug, Clone)]
pub(crate) struct Node {
    /// The last part of the key.
    pub name: String,
    /// The whole dotted key, for messages. The root's is empty.
    pub key: String,
    pub place: Place,
    pub value: Value,
}

impl Node {
    /// The root of a case's text, after its settings.
    pub fn parse(text: &str, file: Option<&Path>, settings: &[String]) -> Checked<Self> {
        let file: Option<Arc<Path>> = file.map(Arc::from);
        let breaks: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let place = |offset| Place::Line(file.clone(), 1 + breaks.partition_point(|&end| end < offset));
        let table = DeTable::parse(text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            place(offset).error(format!("invalid TOML: {}", error.message())).with_help(mend_syntax(text, offset))
        })?;
        let mut root =
            Self { name: String::new(), key: String::new(), place: place(0), value: Value::Table(Vec::new()) };
        root.fill(&DeValue::Table(table.into_inner()), &place);
        settings.iter().try_for_each(|setting| root.apply(setting))?;
        Ok(root)
    }

    /// The entries of a table or the items of a list.
    pub fn children(&self) -> &[Self] {
        match &self.value {
            Value::List(children) | Value::Table(children) => children,
            _ => &[],
        }
    }

    pub fn children_mut(&mut self) -> &mut [Self] {
        match &mut self.value {
            Value::List(children) | Value::Table(children) => children,
            _ => &mut [],
        }
    }

    /// Takes a value that the program itself wrote as TOML, as if it stood at this place.
    pub fn set_toml(&mut self, text: &str) {
        let (value, place) = (DeValue::parse(text).expect("the program writes valid TOML"), self.place.clone());
        self.fill(value.get_ref(), &|_| place.clone());
    }

    /// The values at a dotted path, in which `*` stands for any name.
    pub fn select(&self, pattern: &str) -> Vec<&Self> {
        pattern.split_terminator('.').fold(vec![self], |nodes, part| {
            nodes.into_iter().flat_map(Self::children).filter(|child| part == "*" || child.name == part).collect()
        })
    }

    /// The value at a dotted path.
    pub fn get(&self, path: &str) -> Option<&Self> {
        self.select(path).pop()
    }

    /// Follows `path` as far as it exists.
    pub fn deepest(&self, path: &[&str]) -> &Self {
        let child = self.children().iter().find(|child| path.first() == Some(&child.name.as_str()));
        child.map_or(self, |child| child.deepest(&path[1..]))
    }

    pub fn error(&self, message: impl Into<String>) -> InputError {
        self.place.error(message)
    }

    /// The dotted key of an entry, present or not.
    pub fn key_of(&self, name: &str) -> String {
        let name = hint::as_key(name);
        if self.key.is_empty() { name } else { format!("{}.{name}", self.key) }
    }

    fn new_child(&self, name: &str, place: Place) -> Self {
        Self { name: name.to_owned(), key: self.key_of(name), place, value: Value::Table(Vec::new()) }
    }

    /// Takes its value from TOML. `place` turns an offset in the text into a place.
    fn fill(&mut self, source: &DeValue, place: &dyn Fn(usize) -> Place) {
        let child = |name: &str, offset, source: &DeValue| {
            let mut child = self.new_child(name, place(offset));
            child.fill(source, place);
            child
        };
        self.value = match source {
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Integer(integer) => i128::from_str_radix(integer.as_str(), integer.radix())
                .map_or_else(|_| Value::Other(integer.to_string()), |integer| Value::Number(integer as f64)),
            DeValue::Float(float) => {
                float.as_str().parse().map_or_else(|_| Value::Other(float.to_string()), Value::Number)
            }
            DeValue::Boolean(flag) => Value::Flag(*flag),
            DeValue::Datetime(date) => Value::Other(date.to_string()),
            DeValue::Array(items) => Value::List(
                items.iter().enumerate().map(|(i, it)| child(&i.to_string(), it.span().start, it.get_ref())).collect(),
            ),
            DeValue::Table(entries) => Value::Table(
                entries.iter().map(|(name, it)| child(name.get_ref(), name.span().start, it.get_ref())).collect(),
            ),
        };
    }

    /// Carries out one `KEY=VALUE`.
    pub fn apply(&mut self, setting: &str) -> Checked<()> {
        let place = Place::Setting(setting.into());
        let (path, text) = split_setting(setting).ok_or_else(|| {
            place.error("this is not of the form KEY=VALUE").with_help("write it like `--set numerics.flux=hllc`")
        })?;
        if text == UNSET {
            return self.remove(&path).map(drop).ok_or_else(|| {
                place.error(format!("the case has no `{}` to remove", path.join("."))).with_help("check its spelling")
            });
        }
        let mended = with_zeros(text);
        let value = match DeValue::parse(text).or_else(|error| DeValue::parse(&mended).map_err(|_| error)) {
            Ok(value) => value.into_inner(),
            Err(error) if text.starts_with(['[', '{', '"', '\'']) => {
                let help = "write lists like [1, 0] and tables like { type = \"wall\" }, quoted against the shell";
                return Err(place.error(format!("invalid TOML: {}", error.message())).with_help(help));
            }
            Err(_) => DeValue::String(text.into()),
        };
        let node = path.iter().try_fold(self, |node, name| node.entry(name, &place))?;
        node.fill(&value, &|_| place.clone());
        node.place = place;
        Ok(())
    }

    /// Takes an entry out of its table, if it is there.
    fn remove(&mut self, path: &[String]) -> Option<Self> {
        let index = self.children().iter().position(|child| child.name == path[0])?;
        match (&mut self.value, &path[1..]) {
            (Value::Table(entries), []) => Some(entries.remove(index)),
            (_, []) => None,
            (_, inner) => self.children_mut()[index].remove(inner),
        }
    }

    /// The child of this name. A table that lacks it gets it, as an empty table.
    fn entry(&mut self, name: &str, place: &Place) -> Checked<&mut Self> {
        let found = self.children().iter().position(|child| child.name == name);
        let new = self.new_child(name, place.clone());
        let (help, key) = match (&mut self.value, found) {
            (Value::List(children) | Value::Table(children), Some(index)) => return Ok(&mut children[index]),
            (Value::Table(children), None) => return Ok(children.push_mut(new)),
            (Value::List(_), None) => ("name one of its items by position, from 0, or set the whole list", &self.key),
            _ => ("it is a single value: set it as a whole", &self.key),
        };
        Err(place.error(format!("`{key}` has no `{name}`")).with_help(help))
    }
}

/// The parts of the key, and the value's text. A quoted part may itself hold `=`, and `ZONE/NAME` needs no quotes.
pub(crate) fn split_setting(setting: &str) -> Option<(Vec<String>, &str)> {
    setting.match_indices('=').find_map(|(at, _)| {
        let key = &setting[..at];
        let needs_quotes = key.contains('/') && !key.contains(['"', '\'']);
        let line = if needs_quotes { format!("'{}'=0", key.trim().replace('.', "'.'")) } else { format!("{key}=0") };
        let table = DeValue::Table(DeTable::parse(&line).ok()?.into_inner());
        let (mut path, mut value) = (Vec::new(), &table);
        while let DeValue::Table(entries) = value {
            let (name, inner) = entries.iter().next()?;
            path.push(name.get_ref().to_string());
            value = inner.get_ref();
        }
        Some((path, setting[at + 1..].trim()))
    })
}

/// People type `.5` and `5.`, where TOML wants a digit on both sides of the point.
fn with_zeros(text: &str) -> String {
    let (mut mended, mut quote) = (String::new(), None);
    for (at, letter) in text.char_indices() {
        let before = text[..at].chars().next_back().is_some_and(|it| it.is_ascii_alphanumeric());
        let digits = [text[..at].chars().next_back(), text[at + letter.len_utf8()..].chars().next()]
            .map(|beside| beside.is_some_and(|it| it.is_ascii_digit()));
        match (letter, quote, digits) {
            ('.', None, [false, true]) if !before => mended += "0.",
            ('.', None, [true, false]) => mended += ".0",
            _ => mended.push(letter),
        }
        if matches!(letter, '"' | '\'') && quote.is_none_or(|open| open == letter) {
            quote = quote.xor(Some(letter));
        }
    }
    mended
}

fn mend_syntax(text: &str, offset: usize) -> String {
    let (before, after) = text.split_at(text.floor_char_boundary(offset));
    let before = before.rsplit(['\n', '\u{feff}']).next().unwrap_or_default();
    let line = format!("{before}{}", after.lines().next().unwrap_or_default());
    let advice = if line.contains('\\') {
        "write a path with / or in single quotes"
    } else if !line.is_ascii() {
        "outside strings and comments, use plain spaces, quotes and minus signs, not typographic ones"
    } else {
        "write each [table] and `key = value` once, with words in quotes and numbers like 0.5"
    };
    format!("{advice}{}", hint::point_at(&line, before.chars().count()))
}
