//! SU2's text format: `KEY= value` lines, some followed by that many lines of numbers.

use std::collections::HashSet;
use std::str::{FromStr, SplitAsciiWhitespace};

use super::{Parsed, count_too_large, quote, real};
use crate::InputError;
use crate::math::{Ragged, Vec3};
use crate::mesh::data::SourceLines;
use crate::mesh::shape::VTK_LINE;
use crate::mesh::{FaceGroup, MeshData, Shape};

type Result<T> = std::result::Result<T, InputError>;

const WRONG_COUNT: &str = "check the count at the head of this section, and that the file is complete";

/// Each `NDIME=` begins a zone, which `IZONE=` numbers.
pub(super) fn parse(text: &str) -> Parsed {
    let (mut zones, mut reader) = (Vec::new(), Reader { rest: text, ..Reader::default() });
    loop {
        reader.read_zone()?;
        let Reader { rest, line, zones: stated, number, data, lines, .. } = reader;
        if zones.is_empty() && rest.is_empty() && stated < 2 {
            return Ok((data, lines));
        }
        data.check(&lines)?;
        zones.push((number.unwrap_or(zones.len() + 1).to_string(), data));
        if rest.is_empty() && zones.len() < stated {
            let message = format!("the file ends after {} of its {stated} zones", zones.len());
            return Err(InputError::new(message)
                .with_help("check `NZONE=`, and that the file is complete")
                .at_line(line));
        } else if rest.is_empty() {
            return Ok((MeshData::join(zones)?, SourceLines::default()));
        }
        reader = Reader { rest, line, zones: stated, ..Reader::default() };
    }
}

#[derive(Default)]
struct Reader<'a> {
    rest: &'a str,
    /// The number of the line last taken.
    line: usize,
    /// How many zones the file has, and the number of this one, if it says.
    zones: usize,
    number: Option<usize>,
    data: MeshData,
    lines: SourceLines,
    /// The nodes that a `SEND_RECEIVE` marker fills, each with the number of its periodic transformation.
    receivers: Vec<[u32; 2]>,
    /// The identity, and two for each periodic pair.
    transformations: usize,
}

impl<'a> Reader<'a> {
    fn read_zone(&mut self) -> Result<()> {
        self.read_sections().map_err(|error| error.at_line(self.line))?;
        self.drop_halos()?;
        let missing = [("NELEM", self.data.shapes.is_empty(), "cells"), ("NPOIN", self.data.nodes.is_empty(), "nodes")];
        let Some((key, _, what)) = missing.iter().find(|section| section.1) else { return Ok(()) };
        let help = format!("an SU2 mesh lists them after `{key}=`; check that the file is a mesh, and complete");
        Err(InputError::new(format!("the mesh has no {what}")).with_help(help))
    }

    /// Stops before the next zone.
    fn read_sections(&mut self) -> Result<()> {
        let (mut markers, mut found) = (0, 0);
        // Periodic transforms and deformation boxes bring numbers that are of no use here.
        let mut in_other_section = false;
        while let (before, Some(line)) = ((self.rest, self.line), self.next_line()) {
            let Some((key, value)) = line.split_once('=') else {
                if in_other_section {
                    continue;
                }
                let error = InputError::new(format!("expected a line such as `NELEM= 12`, found {}", quote(line)));
                return Err(
                    error.with_help("if this line belongs to the section above, that section's count is too small")
                );
            };
            in_other_section = false;
            match key.trim() {
                "IZONE" | "NDIME" if self.data.dimension != 0 => {
                    (self.rest, self.line) = before;
                    break;
                }
                "NZONE" => self.zones = self.count(value)?,
                "IZONE" => self.number = Some(integer(value.split_ascii_whitespace().next(), "a zone's number")?),
                "NDIME" => self.read_dimension(value)?,
                "NELEM" => self.read_cells(value)?,
                "NPOIN" => self.read_nodes(value)?,
                "NMARK" => markers = self.count(value)?,
                "MARKER_TAG" => found = self.read_marker(value.trim()).map(|()| found + 1)?,
                "NPERIODIC" => self.transformations = integer(value.split_ascii_whitespace().next(), "a count")?,
                "AOA_OFFSET" => self.data.declared.angle_offsets[0] = angle(value)?,
                "AOS_OFFSET" => self.data.declared.angle_offsets[1] = angle(value)?,
                _ => in_other_section = true,
            }
        }
        if found < markers {
            let message = format!("the file ends after {found} of its {markers} markers");
            return Err(InputError::new(message).with_help("check `NMARK=`, and that the file is complete"));
        }
        Ok(())
    }

    fn read_dimension(&mut self, value: &str) -> Result<()> {
        self.data.dimension = integer(value.split_ascii_whitespace().next(), "a dimension")?;
        match self.data.dimension {
            2 | 3 => Ok(()),
            other => Err(InputError::new(format!("`NDIME=` must be 2 or 3, not {other}"))),
        }
    }

    fn read_cells(&mut self, count: &str) -> Result<()> {
        for _ in 0..self.count(count)? {
            let mut words = self.row("a cell")?;
            let shape = shape(integer(words.next(), "an element type")?)?;
            read_corners(words, shape.corners(), &mut self.data.cell_nodes)?;
            self.data.shapes.push(shape);
            self.lines.cells.push(self.line);
        }
        Ok(())
    }

    fn read_nodes(&mut self, count: &str) -> Result<()> {
        if self.data.dimension == 0 {
            return Err(
                InputError::new("`NPOIN=` comes before `NDIME=`").with_help("begin with `NDIME= 2` or `NDIME= 3`")
            );
        }
        for _ in 0..self.count(count)? {
            let mut words = self.row("a node")?;
            let mut position = [0.0; 3];
            for value in &mut position[..self.data.dimension] {
                *value = coordinate(words.next())?;
            }
            self.data.nodes.push(Vec3::from(position));
        }
        Ok(())
    }

    fn read_marker(&mut self, name: &str) -> Result<()> {
        let header = self.next_line().and_then(|line| line.split_once('='));
        let Some((_, count)) = header.filter(|(key, _)| key.trim() == "MARKER_ELEMS") else {
            return Err(InputError::new(format!("expected `MARKER_ELEMS=` after the marker {}", quote(name))));
        };
        if name == "SEND_RECEIVE" {
            return self.read_exchange(self.count(count)?);
        }
        let (mut faces, mut lines) = (Ragged::default(), Vec::new());
        for _ in 0..self.count(count)? {
            let mut words = self.row("a boundary face")?;
            let kind = integer(words.next(), "an element type")?;
            let corners = if kind == u32::from(VTK_LINE) { 2 } else { shape(kind)?.corners() };
            read_corners(words, corners, &mut faces)?;
            lines.push(self.line);
        }
        let name = if name.is_empty() { (self.data.groups.len() + 1).to_string() } else { name.to_owned() };
        self.data.groups.push(FaceGroup::new(name, faces));
        self.lines.faces.push(lines);
        Ok(())
    }

    /// A list of the nodes that are sent, or, if `SEND_TO` is negative, received.
    fn read_exchange(&mut self, count: usize) -> Result<()> {
        let value = self.next_line().and_then(|line| line.strip_prefix("SEND_TO")?.trim_start().strip_prefix('='));
        let partner: i64 = integer(value.map(str::trim), "`SEND_TO=` and a number")?;
        for _ in 0..count {
            let mut words = self.row("a node to exchange")?.skip(1);
            let receiver = [integer(words.next(), "a node's index")?, integer(words.next().or(Some("0")), "an index")?];
            self.receivers.extend((partner < 0).then_some(receiver));
        }
        Ok(())
    }

    /// SU2_MSH, up to version 6, put a layer of copied cells beyond one side of each periodic pair. The later half of
    /// the transformations gives that layer's outer nodes, and the earlier half the real nodes of the other side.
    fn drop_halos(&mut self) -> Result<()> {
        if self.receivers.is_empty() {
            return Ok(());
        }
        if self.receivers.iter().any(|&[_, index]| !(1..self.transformations).contains(&(index as usize))) {
            let error = InputError::new("the mesh has halo cells that are not periodic, so it is one part of a mesh");
            return Err(error.with_help("use the whole mesh that it was cut from"));
        }
        let later = self.receivers.iter().filter(|&&[_, index]| index as usize > self.transformations / 2);
        let copies: HashSet<u32> = later.map(|&[node, _]| node).collect();
        let keep_real = |lists: &mut Ragged<u32>| {
            let is_real: Vec<_> = lists.iter().map(|nodes| nodes.iter().all(|it| !copies.contains(it))).collect();
            *lists = lists.iter().zip(&is_real).filter(|it| *it.1).map(|it| it.0.iter().copied()).collect();
            is_real
        };
        let is_real = keep_real(&mut self.data.cell_nodes);
        retain(&mut self.data.shapes, &is_real);
        retain(&mut self.lines.cells, &is_real);
        for (group, lines) in self.data.groups.iter_mut().zip(&mut self.lines.faces) {
            retain(lines, &keep_real(&mut group.faces));
        }
        Ok(())
    }

    /// The next line that holds anything, less its comment.
    fn next_line(&mut self) -> Option<&'a str> {
        while !self.rest.is_empty() {
            let line;
            (line, self.rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
            self.line += 1;
            let content = without_comment(line.trim());
            if !content.is_empty() {
                return Some(content);
            }
        }
        None
    }

    /// The words of a line of numbers. Those left over, such as an index, mean nothing to SU2 either.
    fn row(&mut self, what: &str) -> Result<SplitAsciiWhitespace<'a>> {
        match self.next_line() {
            Some(line) if !line.contains('=') => Ok(line.split_ascii_whitespace()),
            Some(line) => {
                Err(InputError::new(format!("expected {what}, found {}", quote(line))).with_help(WRONG_COUNT))
            }
            None => Err(InputError::new(format!("the file ends where {what} should be")).with_help(WRONG_COUNT)),
        }
    }

    fn count(&self, value: &str) -> Result<usize> {
        let count: u64 = integer(value.split_ascii_whitespace().next(), "a count")?;
        if count > self.rest.len() as u64 {
            return Err(count_too_large(count, self.rest.len()));
        }
        Ok(count as usize)
    }
}

/// `%` and `#` begin a comment, except inside a marker's name, such as `50%span`.
fn without_comment(line: &str) -> &str {
    let is_name = line.starts_with("MARKER_TAG");
    let mut marks = line.match_indices(['%', '#']).map(|(at, _)| &line[..at]);
    marks.find(|before| !is_name || before.ends_with(char::is_whitespace)).unwrap_or(line).trim_end()
}

fn retain<T>(items: &mut Vec<T>, is_kept: &[bool]) {
    let mut is_kept = is_kept.iter();
    items.retain(|_| is_kept.next() == Some(&true));
}

fn angle(value: &str) -> Result<f64> {
    real(value.trim()).ok_or_else(|| expected("an angle", Some(value)))
}

fn shape(kind: u32) -> Result<Shape> {
    Shape::from_vtk_type(kind).filter(|shape| shape.is_fixed()).ok_or_else(|| {
        InputError::new(format!("element type {kind} is not a first-order cell")).with_help(
            "export a linear mesh, of triangles (5), quadrilaterals (9), tetrahedra (10), hexahedra (12), \
             prisms (13) and pyramids (14)",
        )
    })
}

fn read_corners(mut words: SplitAsciiWhitespace, corners: usize, into: &mut Ragged<u32>) -> Result<()> {
    let mut nodes = [0; 8];
    for node in &mut nodes[..corners] {
        *node = integer(words.next(), "a node's index")?;
    }
    into.push(nodes.into_iter().take(corners));
    Ok(())
}

fn integer<T: FromStr>(word: Option<&str>, what: &str) -> Result<T> {
    word.and_then(|word| word.parse().ok()).ok_or_else(|| expected(what, word))
}

fn coordinate(word: Option<&str>) -> Result<f64> {
    word.and_then(real).ok_or_else(|| expected("a finite coordinate", word))
}

fn expected(what: &str, found: Option<&str>) -> InputError {
    let found = found.map_or_else(|| "the end of the line".to_owned(), quote);
    InputError::new(format!("expected {what}, found {found}")).with_help("mend this line, or export the mesh again")
}
