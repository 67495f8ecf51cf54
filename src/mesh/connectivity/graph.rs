//! Some cells as the linear solver sees them: what each is coupled to, how strongly, and the lines that they form.
//!
//! The coupling across a face is its area over the distance between the two cell centres. A line follows the strongest
//! couplings, so in a boundary layer it runs normal to the wall.

use std::ops::Range;

use rayon::prelude::*;

use super::adjacency::{Adjacency, Neighbour, Side};
use crate::math::Ragged;

/// No cell has this row.
pub const NONE: u32 = u32::MAX;
/// A line follows only couplings that exceed this multiple of a cell's weakest.
const ANISOTROPY: f32 = 2.0;

/// What lies across an edge.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Across {
    /// A cell of the graph, by its row. It may be a periodic image, even of the edge's own cell.
    Cell(u32),
    /// One of the block's ghosts, by its index among them.
    Ghost(u32),
    #[default]
    Boundary,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Edge {
    pub across: Across,
    pub coupling: f32,
}

pub struct Graph {
    /// For each cell. Those of a mesh are in the order of the cell's sides.
    pub edges: Ragged<Edge>,
    /// Every cell is in one, if only by itself. A line starts at its more strongly coupled end. It may cross periodic
    /// seams, and one that closes on itself is cut open.
    pub lines: Ragged<u32>,
}

impl Graph {
    /// `ghost_of` gives the index of a neighbour that is not among the `cells`.
    pub fn new(adjacency: &Adjacency, cells: Range<usize>, ghost_of: impl Fn(Neighbour) -> u32 + Sync) -> Self {
        let first = cells.start as u32;
        let edge = |cell: usize, side: Side| {
            let centre = adjacency.centre(cell);
            let (across, offset) = match adjacency.across(cell, side) {
                Some(other) if cells.contains(&(other.cell as usize)) => {
                    (Across::Cell(other.cell - first), adjacency.centre_of(other) - centre)
                }
                Some(other) => (Across::Ghost(ghost_of(other)), adjacency.centre_of(other) - centre),
                None => (Across::Boundary, (adjacency.face_centre(side) - centre) * 2.0),
            };
            Edge { across, coupling: (adjacency.normal(cell, side).length() / offset.length()) as f32 }
        };
        let edges = Ragged::from_fn(cells.len(), |row, edges| {
            edges.extend(adjacency.sides[cells.start + row].iter().map(|&side| edge(cells.start + row, side)));
        });
        let links = |row: u32| {
            let cell = (first + row) as usize;
            // A cell's coupling to its own image is part of its diagonal, and a slab's front and back couple nothing.
            let counts = |(edge, side): &(&Edge, &Side)| {
                edge.across != Across::Cell(row) && !adjacency.is_front_or_back(cell, **side)
            };
            let own = edges[row as usize].iter().zip(&adjacency.sides[cell]).filter(counts).map(|(&edge, _)| edge);
            let weakest = own.clone().map(|edge| edge.coupling).fold(f32::INFINITY, f32::min);
            // A boundary face counts among the two strongest, or lines would bend and run along walls.
            let links = two_strongest(own.filter(|edge| edge.coupling > ANISOTROPY * weakest));
            let may_join = |other: u32| other != NONE && adjacency.may_join_in_line([first + row, first + other]);
            links.map(|other| if may_join(other) { other } else { NONE })
        };
        let links: Vec<_> = (0..cells.len() as u32).into_par_iter().map(links).collect();
        Self::with_links(edges, &links)
    }

    /// Two cells are joined in a line if each has the other among its `links`.
    pub fn with_links(edges: Ragged<Edge>, links: &[[u32; 2]]) -> Self {
        let joined = |cell: u32| {
            let mutual = move |&other: &u32| other != NONE && links[other as usize].contains(&cell);
            links[cell as usize].into_iter().filter(mutual)
        };
        let mut graph = Self { edges, lines: Ragged::default() };
        let (mut line, mut seen) = (Vec::new(), vec![false; links.len()]);
        for start in 0..links.len() as u32 {
            if std::mem::replace(&mut seen[start as usize], true) {
                continue;
            }
            line.clear();
            line.push(start);
            // The line grows from its first cell in one direction, and then in the other.
            for _ in 0..2 {
                while let Some(next) = joined(line[line.len() - 1]).find(|&other| !seen[other as usize]) {
                    seen[next as usize] = true;
                    line.push(next);
                }
                line.reverse();
            }
            if let [first, second, .., last_but_one, last] = line[..]
                && graph.coupling(first, second) < graph.coupling(last, last_but_one)
            {
                line.reverse();
            }
            graph.lines.push(line.iter().copied());
        }
        graph
    }

    pub fn cells(&self) -> usize {
        self.edges.len()
    }

    /// The other cells of the graph that this one is coupled to, and how strongly.
    pub fn neighbours(&self, cell: u32) -> impl Iterator<Item = (u32, f32)> + Clone {
        self.edges[cell as usize].iter().filter_map(move |edge| match edge.across {
            Across::Cell(other) if other != cell => Some((other, edge.coupling)),
            _ => None,
        })
    }

    pub fn coupling(&self, cell: u32, other: u32) -> f32 {
        self.neighbours(cell).filter(|&(found, _)| found == other).map(|(_, coupling)| coupling).sum()
    }
}

/// The cells across the two strongest of some edges. An edge that leads to no cell of the graph gives [`NONE`].
pub fn two_strongest(edges: impl Iterator<Item = Edge>) -> [u32; 2] {
    let best = edges.fold([Edge::default(); 2], |[first, second], edge| match edge.coupling {
        coupling if coupling > first.coupling => [edge, first],
        coupling if coupling > second.coupling => [first, edge],
        _ => [first, second],
    });
    best.map(|edge| if let Across::Cell(cell) = edge.across { cell } else { NONE })
}
