//! Batches of block tridiagonal systems, open or closed (periodic), that are factored once and solved many times.

#[cfg(test)]
mod tests;

use crate::Result;
use crate::backend::{Device, Element, Field, Launch, TILE, Values};
use crate::math::Row;
use crate::ops::linalg::dense::MAX_BLOCK_SIZE;
use crate::ops::linalg::tridiagonal::{Method, Systems, TridiagonalFactor, TridiagonalSolve};

/// Where the rows of some systems lie. Each bundle of systems is padded to its longest, and holds their first rows,
/// then their second ones, and so on.
#[derive(Debug, Clone, PartialEq)]
pub struct Layout {
    lengths: Vec<usize>,
    /// As [`Systems`] has them.
    bundles: Vec<[usize; 2]>,
    places: Vec<[usize; 2]>,
}

impl Layout {
    /// A tile of systems in each bundle, which suits a thread for each. Empty ones fill the last.
    pub fn new(lengths: &[usize]) -> Self {
        Self::bundled(lengths.chunks(TILE).map(|lengths| [lengths, &[0; TILE][lengths.len()..]].concat()))
    }

    /// Takes the lengths of the systems in each bundle.
    pub fn bundled(bundles: impl Iterator<Item = Vec<usize>>) -> Self {
        let mut layout = Self { lengths: Vec::new(), bundles: vec![[0; 2]], places: Vec::new() };
        let mut first = 0;
        for lengths in bundles {
            layout.places.extend((0..lengths.len()).map(|lane| [first + lane, lengths.len()]));
            first += lengths.len() * lengths.iter().max().unwrap_or(&0);
            layout.lengths.extend(lengths);
            layout.bundles.push([first, layout.lengths.len()]);
        }
        layout
    }

    /// The number of rows, padded to whole tiles.
    pub fn rows(&self) -> usize {
        self.bundles[self.bundles.len() - 1][0].next_multiple_of(TILE)
    }

    /// The rows of each system in turn.
    pub fn in_order(&self) -> impl Iterator<Item = usize> {
        (0..self.lengths.len()).flat_map(move |system| (0..self.lengths[system]).map(move |k| self.row(system, k)))
    }

    pub fn row(&self, system: usize, k: usize) -> usize {
        let [first, pitch] = self.places[system];
        first + k * pitch
    }
}

/// The shape of a batch, and the method that solves it.
#[derive(Debug, Clone, Copy)]
pub struct Batch<'a> {
    pub layout: &'a Layout,
    /// The rows of a block, from 1 to [`MAX_BLOCK_SIZE`].
    pub size: usize,
    pub element: Element,
    /// Whether each system's first `lower` and last `upper` wrap around.
    pub closed: bool,
    pub method: Method,
}

/// Row k of a system is `lower` x(k - 1) + `diagonal` x(k) + `upper` x(k + 1) = `rhs`. Blocks are stored row by row.
#[derive(Clone)]
pub struct Tridiagonal {
    pub systems: Systems,
    /// Overwrites the three matrices with their factors.
    pub factor: Vec<Launch>,
    pub zero_pivots: Field,
    pub alarm: Field,
}

impl Tridiagonal {
    pub fn new(device: &mut Device, batch: Batch) -> Result<Self> {
        let (rows, row) = (batch.layout.rows(), Row::Numbers(batch.size * batch.size));
        let mut blocks = |name| device.zeros(name, rows, row, batch.element);
        let matrices = [blocks("lower")?, blocks("diagonal")?, blocks("upper")?];
        Self::in_fields(device, batch, matrices)
    }

    /// With the caller's fields, of which `lower` and `upper` may be longer than it needs.
    pub fn in_fields(device: &mut Device, batch: Batch, [lower, diagonal, upper]: [Field; 3]) -> Result<Self> {
        let Batch { layout, size, element, closed, method } = batch;
        let (rows, count) = (layout.rows(), layout.lengths.len());
        // Shaders run without bounds checks, and rely on these.
        assert!(
            (1..=MAX_BLOCK_SIZE).contains(&size) && matches!(element, Element::F32 | Element::F64),
            "no such block"
        );

        assert!(diagonal.rows == rows && lower.rows.min(upper.rows) >= rows, "the matrices do not fit the layout");

        let mut blocks = |name, rows| device.zeros(name, rows, Row::Numbers(size * size), element);
        let fill = match method {
            Method::Thomas => [if closed { rows } else { 0 }, 0],
            Method::CyclicReduction => [rows, rows],
        };
        let fill = [blocks("fill", fill[0])?, blocks("fill", fill[1])?];
        let pairs = |pairs: &[[usize; 2]]| pairs.iter().map(|pair| pair.map(|value| value as u32)).collect();
        let bundles = device.indices("bundles", pairs(&layout.bundles), [rows + 1, count + 1])?;
        let places = device.indices("system_places", pairs(&layout.places), [rows + count + 1, count + 1])?;
        let lengths = layout.lengths.iter().map(|&length| [length as u32]).collect();
        let lengths = device.indices("system_lengths", lengths, [rows + 1])?;
        let systems = Systems { method, size, closed, bundles, places, lengths, lower, diagonal, upper, fill };

        let zero_pivots = device.zeros("zero_pivots", count, Row::Scalar, Element::U32)?;
        let alarm = device.zeros("pivot_alarm", 1, Row::Scalar, Element::U32)?;
        let factor = Vec::from_iter(device.prepare(TridiagonalFactor { systems, zero_pivots, alarm })?);
        Ok(Self { systems, factor, zero_pivots, alarm })
    }

    /// A field with a number for each equation, such as a right side.
    pub fn vector(&self, device: &mut Device, name: &'static str) -> Result<Field> {
        let Field { rows, element, .. } = self.systems.diagonal;
        device.zeros(name, rows, Row::Numbers(self.systems.size), element)
    }

    /// The launch that solves for two such fields. It may overwrite `rhs`, and leaves the solution's padding alone.
    pub fn solve(&self, device: &mut Device, rhs: Field, solution: Field) -> Result<Vec<Launch>> {
        let Systems { size, diagonal, .. } = self.systems;
        for Field { name, rows, row, element, .. } in [rhs, solution] {
            assert_eq!((rows, row, element), (diagonal.rows, Row::Numbers(size), diagonal.element), "`{name}`");
        }
        Ok(Vec::from_iter(device.prepare(TridiagonalSolve { systems: self.systems, rhs, solution })?))
    }

    /// The first system in which the last `factor` met a zero or non-finite pivot, and the row. Needs a sync point.
    pub fn zero_pivot(&self, device: &mut Device) -> Result<Option<(usize, usize)>> {
        if device.read_rows::<f64>(self.alarm, 0..1)? == [0.0] {
            return Ok(None);
        }
        let rows = device.read_rows::<f64>(self.zero_pivots, 0..self.zero_pivots.rows)?;
        let found = rows.iter().position(|&row| row > 0.0).map(|system| (system, rows[system] as usize - 1));
        if found.is_none() {
            device.write(self.alarm, Values::U32(vec![0]))?;
        }
        Ok(found)
    }
}
