//! Takes lines and numbers from a Gmsh file, whose sections have the same layout in text and in binary.

use std::borrow::Cow;
use std::str::FromStr;

use super::Result;
use crate::math::Vec3;
use crate::mesh::read::{count_too_large, damaged, expected, quote};

#[derive(Clone, Copy)]
struct Binary {
    big_endian: bool,
    /// Whether C's `size_t` had 8 bytes, not 4.
    wide: bool,
}

pub(super) struct Cursor<'a> {
    rest: &'a [u8],
    /// The line that `rest` begins on.
    line: usize,
    /// The line of the last thing taken.
    taken_from: usize,
    binary: Option<Binary>,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, line: 1, taken_from: 1, binary: None }
    }

    /// Reads the integer 1 that shows the byte order. Numbers are binary from here on.
    pub fn begin_binary(&mut self, wide: bool) -> Result<()> {
        let big_endian = match self.bytes()? {
            [1, 0, 0, 0] => false,
            [0, 0, 0, 1] => true,
            _ => return Err(damaged("the mark of the byte order is missing")),
        };
        self.binary = Some(Binary { big_endian, wide });
        Ok(())
    }

    pub fn is_binary(&self) -> bool {
        self.binary.is_some()
    }

    /// The line of the last thing taken. Binary files have no lines to speak of.
    pub fn line_number(&self) -> Option<usize> {
        self.binary.is_none().then_some(self.taken_from)
    }

    /// The next line that holds anything, trimmed. The cursor is left just past its end.
    pub fn line(&mut self) -> Option<Cow<'a, str>> {
        let line = self.take_until(|byte| byte == b'\n')?;
        self.advance(self.rest.len().min(1));
        Some(String::from_utf8_lossy(line.trim_ascii_end()))
    }

    /// A count on a line of its own, which is text in binary files too.
    pub fn count_line(&mut self) -> Result<usize> {
        let line = self.line();
        let count = line.as_ref().and_then(|line| line.parse().ok());
        self.bounded(count.ok_or_else(|| expected("a count", line.as_deref()))?)
    }

    /// A `size_t` that counts things still to come.
    pub fn count(&mut self) -> Result<usize> {
        let count = self.size()?;
        self.bounded(count)
    }

    /// A `size_t`.
    #[inline(always)]
    pub fn size(&mut self) -> Result<u64> {
        match self.binary {
            Some(Binary { wide: true, .. }) => self.bytes().map(u64::from_le_bytes),
            Some(_) => self.bytes().map(u32::from_le_bytes).map(u64::from),
            None => self.word("a count or a tag"),
        }
    }

    /// An `int`.
    #[inline(always)]
    pub fn int(&mut self) -> Result<i64> {
        if self.is_binary() { self.bytes().map(i32::from_le_bytes).map(i64::from) } else { self.word("an integer") }
    }

    /// An `int` that counts or names something.
    #[inline(always)]
    pub fn natural(&mut self) -> Result<u64> {
        let value = self.int()?;
        u64::try_from(value).map_err(|_| expected("a count or a tag", Some(&value.to_string())))
    }

    /// A `double`.
    #[inline(always)]
    pub fn float(&mut self) -> Result<f64> {
        if self.is_binary() { self.bytes().map(f64::from_le_bytes) } else { self.word("a number") }
    }

    pub fn skip_floats(&mut self, count: u64) -> Result<()> {
        (0..count).try_for_each(|_| self.float().map(drop))
    }

    #[inline(always)]
    pub fn position(&mut self) -> Result<Vec3> {
        let position = Vec3::new(self.float()?, self.float()?, self.float()?);
        match position.to_array().iter().find(|value| !value.is_finite()) {
            Some(value) => Err(expected("a finite coordinate", Some(&value.to_string()))),
            None => Ok(position),
        }
    }

    /// Takes the line that closes a section.
    pub fn end_section(&mut self, name: &str) -> Result<()> {
        match self.line() {
            Some(line) if line.strip_prefix("$End") == Some(name) => Ok(()),
            other => Err(expected(&quote(&format!("$End{name}")), other.as_deref())),
        }
    }

    /// Passes over the rest of a section, and the line that closes it.
    pub fn skip_section(&mut self, name: &str) -> Result<()> {
        let end = format!("$End{name}");
        while let Some(line) = self.line() {
            if line.ends_with(&end) {
                return Ok(());
            }
        }
        Err(expected(&quote(&end), None))
    }

    fn bounded(&self, count: u64) -> Result<usize> {
        if count > self.rest.len() as u64 {
            return Err(count_too_large(count, self.rest.len()));
        }
        Ok(count as usize)
    }

    fn word<T: FromStr>(&mut self, what: &str) -> Result<T> {
        let word = self.take_until(|byte| byte.is_ascii_whitespace()).map(String::from_utf8_lossy);
        word.as_ref().and_then(|word| word.parse().ok()).ok_or_else(|| expected(what, word.as_deref()))
    }

    /// One binary number, least significant byte first.
    #[inline(always)]
    fn bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (&(mut bytes), rest) = self.rest.split_first_chunk::<N>().ok_or_else(|| expected("a number", None))?;
        self.rest = rest;
        if self.binary.is_some_and(|binary| binary.big_endian) {
            bytes.reverse();
        }
        Ok(bytes)
    }

    /// Passes over white space, then takes all before the first byte that `ends` it.
    fn take_until(&mut self, ends: impl Fn(u8) -> bool) -> Option<&'a [u8]> {
        self.advance(self.rest.iter().position(|byte| !byte.is_ascii_whitespace())?);
        self.taken_from = self.line;
        let taken;
        (taken, self.rest) =
            self.rest.split_at(self.rest.iter().position(|&byte| ends(byte)).unwrap_or(self.rest.len()));
        Some(taken)
    }

    fn advance(&mut self, bytes: usize) {
        self.line += self.rest[..bytes].iter().filter(|&&byte| byte == b'\n').count();
        self.rest = &self.rest[bytes..];
    }
}
