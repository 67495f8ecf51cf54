//! Takes words, marks and raw bytes from a file whose line breaks mean nothing.

use std::borrow::Cow;
use std::str::FromStr;

use super::{count_too_large, expected, real};
use crate::InputError;
use crate::math::Vec3;

pub type Result<T> = std::result::Result<T, InputError>;

pub struct Scanner<'a> {
    whole: &'a [u8],
    pub rest: &'a [u8],
    /// Whether C++'s comments count as space.
    has_comments: bool,
}

fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b','
}

fn is_mark(byte: u8) -> bool {
    matches!(byte, b'(' | b')' | b'{' | b'}' | b';')
}

impl<'a> Scanner<'a> {
    /// Runs `read`, and gives its error the line that it had reached.
    pub fn scan<T>(bytes: &'a [u8], has_comments: bool, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut scanner = Self { whole: bytes, rest: bytes, has_comments };
        read(&mut scanner).map_err(|error| {
            let taken = &scanner.whole[..scanner.whole.len() - scanner.rest.len()];
            // Binary data have no lines to speak of.
            InputError { line: (!taken.contains(&0)).then(|| taken.split(|&byte| byte == b'\n').count()), ..error }
        })
    }

    /// The next byte that is no space.
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.rest {
                [byte, ref rest @ ..] if is_space(byte) => self.rest = rest,
                [b'/', b'/', ..] if self.has_comments => _ = self.take_through(b"\n"),
                [b'/', b'*', ..] if self.has_comments => _ = self.take_through(b"*/"),
                _ => return self.rest.first().copied(),
            }
        }
    }

    /// Takes `mark` if it comes next.
    pub fn accept(&mut self, mark: u8) -> bool {
        let found = self.peek() == Some(mark);
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    pub fn require(&mut self, mark: u8) -> Result<()> {
        if self.accept(mark) {
            Ok(())
        } else {
            Err(expected(&format!("`{}`", char::from(mark)), self.word().as_deref()))
        }
    }

    /// A mark, what is between two quotes, or all up to a space or mark.
    pub fn word(&mut self) -> Option<Cow<'a, str>> {
        let first = self.peek()?;
        let word = if self.accept(b'"') {
            self.take_through(b"\"")
        } else {
            let ends = |&byte: &u8| is_space(byte) || is_mark(byte) || byte == b'"';
            let length = if is_mark(first) { 1 } else { self.rest.iter().position(ends).unwrap_or(self.rest.len()) };
            self.rest.split_off(..length)?
        };
        Some(String::from_utf8_lossy(word))
    }

    pub fn word_as<T>(&mut self, what: &str, convert: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        let word = self.word();
        word.as_deref().and_then(convert).ok_or_else(|| expected(what, word.as_deref()))
    }

    pub fn parse<T: FromStr>(&mut self, what: &str) -> Result<T> {
        self.word_as(what, |word| word.parse().ok())
    }

    pub fn position(&mut self, dimension: usize) -> Result<Vec3> {
        let mut position = [0.0; 3];
        for value in &mut position[..dimension] {
            *value = self.word_as("a finite coordinate", real)?;
        }
        Ok(position.into())
    }

    /// A count of things still to come, each of at least `size` bytes.
    pub fn bounded(&self, count: u64, size: usize) -> Result<usize> {
        match count.saturating_mul(size as u64) <= self.rest.len() as u64 {
            true => Ok(count as usize),
            false => Err(count_too_large(count, self.rest.len())),
        }
    }

    /// `count` binary numbers of `N` bytes, each with its least significant first.
    pub fn binary<const N: usize>(
        &mut self,
        count: u64,
        big_endian: bool,
    ) -> Result<impl Iterator<Item = [u8; N]> + use<'a, N>> {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.bounded(count, N)? * N);
        Ok(taken.as_chunks().0.iter().map(move |&(mut bytes): &[u8; N]| {
            if big_endian {
                bytes.reverse();
            }
            bytes
        }))
    }

    pub fn binary_positions(&mut self, count: u64, big_endian: bool, wide: bool) -> Result<Vec<Vec3>> {
        Ok(bytemuck::cast_slice(&self.binary_reals(count.saturating_mul(3), big_endian, wide)?).to_vec())
    }

    pub fn binary_reals(&mut self, count: u64, big_endian: bool, wide: bool) -> Result<Vec<f64>> {
        Ok(match wide {
            true => self.binary(count, big_endian)?.map(f64::from_le_bytes).collect(),
            false => self.binary(count, big_endian)?.map(|bytes| f32::from_le_bytes(bytes).into()).collect(),
        })
    }

    pub fn binary_integers(&mut self, count: u64, big_endian: bool, wide: bool) -> Result<Vec<i64>> {
        Ok(match wide {
            true => self.binary(count, big_endian)?.map(i64::from_le_bytes).collect(),
            false => self.binary(count, big_endian)?.map(|bytes| i32::from_le_bytes(bytes).into()).collect(),
        })
    }

    /// Gives what comes before `end`, or all if that never comes.
    pub fn take_through(&mut self, end: &[u8]) -> &'a [u8] {
        let length = self.rest.windows(end.len()).position(|window| window == end).unwrap_or(self.rest.len());
        let taken = &self.rest[..length];
        self.rest = self.rest.get(length + end.len()..).unwrap_or_default();
        taken
    }
}
