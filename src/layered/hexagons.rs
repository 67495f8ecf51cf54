//! The benchmark's mesh: rows of regular hexagons with sides of 1.

use ndarray::{Array1, Array2};

use super::Weights;
use crate::Result;
use crate::math::Vec3;

pub(super) struct Hexagons {
    nodes: Array2<f64>,
    edge_nodes: Array2<u32>,
    cell_edges: Array2<u32>,
}

impl Hexagons {
    /// The edges of `across` rows of `across` cells.
    pub fn count_edges(across: usize) -> usize {
        3 * across * across + 4 * across - 1
    }

    /// Cells are numbered row by row, and edges as the cells first name them.
    pub fn new(across: usize) -> Self {
        // The nodes lie on zigzags between the rows.
        let zigzag = 2 * across + 2;
        let nodes = Array2::from_shape_fn(((across + 1) * zigzag, 2), |(node, axis)| {
            let (row, along) = (node / zigzag, node % zigzag);
            [0.75f64.sqrt() * along as f64, 1.5 * row as f64 - 0.5 * ((row + along) % 2) as f64][axis]
        });
        // Each node may start an edge along its zigzag, and one up to the next.
        let (mut started, mut edge_nodes) = (vec![[None; 2]; nodes.nrows()], Vec::new());
        let mut edge = |from: usize, up: bool| {
            *started[from][usize::from(up)].get_or_insert_with(|| {
                edge_nodes.push([from as u32, (from + if up { zigzag } else { 1 }) as u32]);
                edge_nodes.len() as u32 - 1
            })
        };
        let edges_of = |cell: usize| {
            let (row, column) = (cell / across, cell % across);
            let low = row * zigzag + 2 * column + row % 2;
            let high = low + zigzag;
            [(low, false), (low + 1, false), (low + 2, true), (high + 1, false), (high, false), (low, true)]
                .map(|(from, up)| edge(from, up))
        };
        let cell_edges: Vec<_> = (0..across * across).map(edges_of).collect();
        Self { nodes, edge_nodes: edge_nodes.into(), cell_edges: cell_edges.into() }
    }

    pub fn weights(&self) -> Result<Weights> {
        let counts = Array1::from_elem(self.cell_edges.nrows(), 6);
        Weights::planar(self.nodes.view(), self.edge_nodes.view(), counts.view(), self.cell_edges.view())
    }

    /// An edge's middle, and its tangent.
    pub fn edge(&self, edge: usize) -> (Vec3, Vec3) {
        let position = |node: u32| Vec3::new(self.nodes[[node as usize, 0]], self.nodes[[node as usize, 1]], 0.0);
        let [from, to] = [0, 1].map(|end| position(self.edge_nodes[[edge, end]]));
        ((from + to) * 0.5, to - from)
    }
}
