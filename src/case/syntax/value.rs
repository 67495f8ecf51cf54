//! Typed and checked views of the document's values.

use super::document::{Place, Value};
use crate::InputError;
use crate::case::{Checked, Node, hint};
use crate::choice::Choice;
use crate::math::Vec3;

impl Node {
    /// Converts the value at a dotted path, if there is one.
    pub fn read<'a, T>(&'a self, path: &str, convert: impl FnOnce(&'a Self) -> Checked<T>) -> Checked<Option<T>> {
        self.get(path).map(convert).transpose()
    }

    /// An entry that has no default. `example` is a value to suggest.
    pub fn require(&self, name: &str, example: &str) -> Checked<&Self> {
        self.get(name).ok_or_else(|| {
            self.error(format!("`{}` is missing", self.key_of(name)))
                .with_help(format!("add it, like `{name} = {example}`"))
        })
    }

    /// Refuses a table that has every one of `names`, at the last of them.
    pub fn exclude(&self, names: &[&str], help: &str) -> Checked<()> {
        let given: Vec<_> = self.children().iter().filter(|child| names.contains(&child.name.as_str())).collect();
        match given.split_last() {
            Some((last, others)) if given.len() == names.len() => {
                let others: Vec<_> = others.iter().map(|other| format!("`{}`", other.key)).collect();
                let help = match last.place {
                    Place::Setting(_) => format!("{help}. `{}=unset` removes that key", given[0].key),
                    Place::Line(..) => help.to_owned(),
                };
                Err(last.error(format!("`{}` cannot be given with {}", last.key, others.join(" and "))).with_help(help))
            }
            _ => Ok(()),
        }
    }

    /// A warning that starts with this value's place and key.
    pub fn warning(&self, predicate: &str) -> String {
        self.error(format!("`{}` {predicate}", self.key)).to_string()
    }

    /// Says that this value is not what its key takes.
    pub fn must_be(&self, expected: &str, help: impl Into<String>) -> InputError {
        let found = match &self.value {
            Value::Number(number) => format!("{number:?}").trim_end_matches(".0").to_owned(),
            Value::Text(text) => format!("{text:?}"),
            Value::Flag(flag) => flag.to_string(),
            Value::List(items) => format!("a list of {}", items.len()),
            Value::Table(_) => "a table".to_owned(),
            Value::Other(written) => written.clone(),
        };
        self.error(format!("`{}` must be {expected}, not {found}", self.key)).with_help(help)
    }

    /// A number that passes `test`, which `expected` puts in words.
    pub fn number_that(&self, expected: &str, test: impl Fn(f64) -> bool) -> Checked<f64> {
        match self.value {
            Value::Number(number) if test(number) => Ok(number),
            Value::Number(_) => Err(self.must_be(expected, format!("change it to {expected}"))),
            _ => Err(self.must_be(expected, "write a plain number, with no quotes or unit")),
        }
    }

    pub fn finite(&self) -> Checked<f64> {
        self.number_that("a finite number", f64::is_finite)
    }

    pub fn positive(&self) -> Checked<f64> {
        self.number_that("a positive number", |number| number.is_finite() && number > 0.0)
    }

    pub fn non_negative(&self) -> Checked<f64> {
        self.number_that("zero or a positive number", |number| number.is_finite() && number >= 0.0)
    }

    pub fn count(&self) -> Checked<usize> {
        let whole = |number: f64| number.fract() == 0.0 && (1.0..=1e15).contains(&number);
        Ok(self.number_that("a whole number from 1 to 1e15", whole)? as usize)
    }

    pub fn flag(&self) -> Checked<bool> {
        match self.value {
            Value::Flag(flag) => Ok(flag),
            _ => Err(self.must_be("true or false", "write it in small letters, with no quotes")),
        }
    }

    pub fn text(&self) -> Checked<&str> {
        match &self.value {
            Value::Text(text) if !text.is_empty() => Ok(text),
            _ => Err(self.must_be("some text", "write it in quotes")),
        }
    }

    /// A boundary's name. Groups that have none in the mesh go by their numbers.
    pub fn boundary_name(&self) -> Checked<String> {
        match self.value {
            Value::Number(number) if number.fract() == 0.0 => Ok(number.to_string()),
            _ => self.text().map(str::to_owned),
        }
    }

    /// The option that this word names.
    pub fn one_of<T: Copy>(&self, options: &[T], name: impl Fn(T) -> &'static str) -> Checked<T> {
        let word = self.text().unwrap_or_default();
        options.iter().copied().find(|&option| name(option) == word).ok_or_else(|| {
            let names: Vec<_> = options.iter().map(|&option| name(option)).collect();
            self.must_be("one of its choices", hint::choose(word, "the choices are", &names))
        })
    }

    /// The variant that its word names.
    pub fn choice<T: Choice>(&self) -> Checked<T> {
        self.one_of(T::ALL, T::name)
    }

    /// The items of a list whose length passes `test`, which `expected` puts in words.
    pub fn list_that(&self, expected: &str, example: &str, test: impl Fn(usize) -> bool) -> Checked<&[Self]> {
        match &self.value {
            Value::List(items) if test(items.len()) => Ok(items),
            _ => Err(self.must_be(expected, format!("write it like {example}"))),
        }
    }

    /// The items of a list. One value may stand for a list of one.
    pub fn items(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { std::slice::from_ref(self) }
    }

    /// A list of two or three. With two, the third is `z`.
    pub fn components<T>(&self, z: T, convert: impl Fn(&Self) -> Checked<T>) -> Checked<[T; 3]> {
        let items = self.list_that("a list of 2 or 3", "[x, y, z]", |length| length == 2 || length == 3)?;
        Ok([convert(&items[0])?, convert(&items[1])?, items.get(2).map_or(Ok(z), &convert)?])
    }

    pub fn vector(&self) -> Checked<Vec3> {
        self.components(0.0, Self::finite).map(Vec3::from)
    }

    /// A vector, scaled to length 1.
    pub fn direction(&self) -> Checked<Vec3> {
        let vector = self.vector()?;
        // Dividing by the largest component first keeps the squares in range.
        let largest = vector.x.abs().max(vector.y.abs()).max(vector.z.abs());
        if largest == 0.0 {
            return Err(self.points_nowhere());
        }
        Ok((vector / largest).unit())
    }

    pub fn points_nowhere(&self) -> InputError {
        self.error(format!("`{}` is zero, so it points nowhere", self.key))
            .with_help("give a direction, like [1, 0, 0]")
    }
}
