//! One file of an OpenFOAM mesh: a header, and lists in text or binary.

use std::collections::HashMap;
use std::path::Path;

use crate::math::{Ragged, Vec3};
use crate::mesh::read::scanner::{Result, Scanner};
use crate::mesh::read::{contents, damaged, expected, without_mark};
use crate::{Error, InputError};

/// Each key with the first word of its value.
pub type Dictionary = HashMap<String, String>;

pub struct FoamFile<'a, 'b> {
    scanner: &'b mut Scanner<'a>,
    header: Dictionary,
}

/// Hands the file `name`, or its gzipped form, to `read`.
pub fn open<T>(folder: &Path, name: &str, read: impl FnOnce(&mut FoamFile) -> Result<T>) -> crate::Result<T> {
    let plain = folder.join(name);
    let path = [plain.clone(), plain.with_extension("gz")].into_iter().find(|path| path.exists()).unwrap_or(plain);
    let bytes = contents(&path)?;
    let found = Scanner::scan(without_mark(&bytes), true, |scanner| {
        scanner.word_as("`FoamFile`", |word| (word == "FoamFile").then_some(()))?;
        let header = dictionary(scanner)?;
        read(&mut FoamFile { scanner, header })
    });
    found.map_err(|error: InputError| Error::from(error.in_file(&path)))
}

fn dictionary(scanner: &mut Scanner) -> Result<Dictionary> {
    let mut entries = Dictionary::new();
    scanner.require(b'{')?;
    while !scanner.accept(b'}') {
        let key: String = scanner.parse("a key")?;
        if key != ";" {
            let word = value(scanner)?;
            entries.entry(key).or_insert(word);
        }
    }
    Ok(entries)
}

/// Passes over an entry's value, and gives its first word.
fn value(scanner: &mut Scanner) -> Result<String> {
    let (is_nested, mut depth, mut first) = (scanner.peek() == Some(b'{'), 0usize, None);
    loop {
        let word = scanner.word().ok_or_else(|| expected("`;`", None))?;
        depth = (depth + usize::from(word == "{")).saturating_sub(usize::from(word == "}"));
        let is_over = depth == 0 && (is_nested || word == ";");
        let first = first.get_or_insert(word);
        if is_over {
            return Ok(first.to_string());
        }
    }
}

fn name(scanner: &mut Scanner, what: &str) -> Result<String> {
    let mut name: String = scanner.parse(what)?;
    // A name may hold brackets, as in `wall(2)`.
    while scanner.rest.first().is_some_and(|&byte| byte != b'{' && byte != b'/' && !byte.is_ascii_whitespace()) {
        name += &scanner.word().unwrap_or_default();
    }
    Ok(name)
}

impl FoamFile<'_, '_> {
    fn states(&self, key: &str, words: &str) -> bool {
        self.header.get(key).is_some_and(|value| value.contains(words))
    }

    /// A list's length may be left out.
    fn count(&mut self) -> Result<Option<u64>> {
        (self.scanner.peek() != Some(b'(')).then(|| self.scanner.parse("a count")).transpose()
    }

    fn list<T>(&mut self, count: Option<u64>, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.scanner.require(b'(')?;
        while !self.scanner.accept(b')') {
            items.push(item(self)?);
        }
        match count.filter(|&count| count != items.len() as u64) {
            Some(count) => Err(damaged(format!("a list of {count} has {} entries", items.len()))),
            None => Ok(items),
        }
    }

    /// `read` is told whether numbers take 8 bytes or 4. Old files do not say, but the closing bracket shows it.
    fn binary<T>(
        &mut self,
        count: u64,
        each: u64,
        read: impl FnOnce(&mut Scanner, bool, bool) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        if count == 0 && self.scanner.peek() != Some(b'(') {
            return Ok(Vec::new());
        }
        self.scanner.require(b'(')?;
        let after_narrow = self.scanner.rest.get(count.saturating_mul(4 * each) as usize..).unwrap_or_default();
        let is_narrow = matches!(after_narrow, [b')'] | [b')', b'\n' | b'\r' | b' ' | b';', ..]);
        let wide = match (each, self.header.contains_key("arch")) {
            (1, true) => self.states("arch", "label=64"),
            (_, true) => !self.states("arch", "scalar=32"),
            (_, false) => !is_narrow,
        };
        let big_endian = self.states("arch", "MSB");
        read(self.scanner, big_endian, wide).and_then(|items| self.scanner.require(b')').map(|()| items))
    }

    pub fn labels(&mut self) -> Result<Vec<i64>> {
        match self.count()? {
            // Only a mesh of one cell has a list whose entries are all the same.
            Some(count @ ..=1000) if self.scanner.accept(b'{') => {
                let label = self.scanner.parse("a label")?;
                self.scanner.require(b'}').map(|()| vec![label; count as usize])
            }
            Some(count) if self.states("format", "binary") => {
                self.binary(count, 1, |scanner, big_endian, wide| scanner.binary_integers(count, big_endian, wide))
            }
            count => self.list(count, |file| file.scanner.parse("a label")),
        }
    }

    pub fn points(&mut self) -> Result<Vec<Vec3>> {
        match self.count()? {
            Some(count) if self.states("format", "binary") => {
                self.binary(count, 3, |scanner, big_endian, wide| scanner.binary_positions(count, big_endian, wide))
            }
            count => self.list(count, |FoamFile { scanner, .. }| {
                let point = scanner.require(b'(').and_then(|()| scanner.position(3))?;
                scanner.require(b')').map(|()| point)
            }),
        }
    }

    /// Each names some of so many points.
    pub fn faces(&mut self, points: usize) -> Result<Ragged<u32>> {
        let (mut labels, mut lengths) = (Vec::new(), Vec::new());
        if self.states("class", "Compact") {
            lengths.extend(self.labels()?.windows(2).map(|ends| ends[1].wrapping_sub(ends[0]) as usize));
            labels = self.labels()?;
        } else {
            let count = self.count()?;
            lengths =
                self.list(count, |file| file.labels().inspect(|face| labels.extend(face)).map(|face| face.len()))?;
        }
        if let Some(label) = labels.iter().find(|&&label| !(0..points as i64).contains(&label)) {
            return Err(damaged(format!("a face names point {label}, but there are {points} points")));
        }
        let nodes = labels.into_iter().map(|label| label as u32).collect();
        Ragged::from_lengths(nodes, lengths).ok_or_else(|| damaged("the faces' offsets do not fit their points"))
    }

    pub fn patches(&mut self) -> Result<Vec<(String, Dictionary)>> {
        let count = self.count()?;
        self.list(count, |FoamFile { scanner, .. }| Ok((name(scanner, "a patch's name")?, dictionary(scanner)?)))
    }

    /// Each one's name and cells.
    pub fn cell_zones(&mut self) -> Result<Vec<(String, Vec<i64>)>> {
        let count = self.count()?;
        if count == Some(0) {
            return Ok(Vec::new());
        }
        self.list(count, |file| {
            let (name, mut cells) = (name(file.scanner, "a zone's name")?, Vec::new());
            file.scanner.require(b'{')?;
            while !file.scanner.accept(b'}') {
                match file.scanner.parse::<String>("a key")?.as_str() {
                    "cellLabels" => {
                        if file.scanner.peek() == Some(b'L') {
                            file.scanner.word_as("`List<label>`", |word| (word == "List<label>").then_some(()))?;
                        }
                        cells = file.labels()?;
                    }
                    ";" => {}
                    _ => _ = value(file.scanner)?,
                }
            }
            Ok((name, cells))
        })
    }
}
