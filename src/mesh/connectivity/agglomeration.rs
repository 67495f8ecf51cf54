//! Agglomerates a graph's cells into those of a coarser level of multigrid, by repeated pairing (Notay, Electron. Trans.
//! Numer. Anal. 37, 2010).
//!
//! Lines are first paired with the lines beside them, cell by cell as a zip closes, and then each is halved along its
//! length. So a boundary layer stays a set of lines on every level, which the smoother needs.

use rayon::prelude::*;

use super::graph::{Across, Edge, Graph, NONE, two_strongest};
use super::lines::LONGEST_SHORT_LINE;
use crate::math::Ragged;

/// A cell pairs only across a coupling of at least this fraction of its strongest, as in Notay's paper.
const MIN_STRENGTH: f32 = 0.25;

/// What the cells of long lines pair with. Every other cell takes its most strongly coupled neighbour.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pairing {
    AcrossLines,
    AlongLines,
}

impl Graph {
    /// The graph of the aggregates after these pairings, and the aggregate of each cell.
    pub fn agglomerated(&self, pairings: &[Pairing]) -> (Self, Vec<u32>) {
        let parents = self.paired(pairings[0]);
        let coarse = self.contracted(&parents, |ghost| ghost);
        if pairings.len() == 1 {
            return (coarse, parents);
        }
        let (coarser, grandparents) = coarse.agglomerated(&pairings[1..]);
        (coarser, parents.into_par_iter().map(|parent| grandparents[parent as usize]).collect())
    }

    /// The same graph, with each ghost replaced by another that stands for it.
    pub fn with_ghosts_merged(&self, stand_ins: &[u32]) -> Self {
        self.contracted(&Vec::from_iter(0..self.cells() as u32), |ghost| stand_ins[ghost as usize])
    }

    fn long_lines(&self) -> impl Iterator<Item = &[u32]> {
        self.lines.iter().filter(|line| line.len() > LONGEST_SHORT_LINE)
    }

    /// Each cell's pair. Pairs are numbered in the order of their first cells, which keeps neighbours near in memory.
    fn paired(&self, pairing: Pairing) -> Vec<u32> {
        let (mut line_of, mut partners) = (vec![NONE; self.cells()], vec![NONE; self.cells()]);
        (0..).zip(self.long_lines()).for_each(|(index, line)| line.iter().for_each(|&it| line_of[it as usize] = index));
        let join = |partners: &mut [u32], a: u32, b: u32| (partners[a as usize], partners[b as usize]) = (b, a);
        // The free neighbour off the cell's own line that is on the `preferred` one, or else is most strongly coupled.
        let choose = |partners: &[u32], cell: u32, preferred: u32| {
            let own = line_of[cell as usize];
            let others = self.neighbours(cell).filter(|&(other, _)| own == NONE || line_of[other as usize] != own);
            let least = MIN_STRENGTH * others.clone().map(|(_, coupling)| coupling).fold(0.0, f32::max);
            let free = others.filter(|&(other, coupling)| partners[other as usize] == NONE && coupling >= least);
            let merit = |&(other, coupling): &(u32, f32)| {
                (preferred != NONE && line_of[other as usize] == preferred, coupling.to_bits(), !other)
            };
            free.max_by_key(merit).map(|(other, _)| other).filter(|_| partners[cell as usize] == NONE)
        };
        for line in self.long_lines() {
            if pairing == Pairing::AlongLines {
                line.as_chunks().0.iter().for_each(|&[a, b]| join(&mut partners, a, b));
                continue;
            }
            let mut beside = NONE;
            for &cell in line {
                if let Some(other) = choose(&partners, cell, beside) {
                    join(&mut partners, cell, other);
                    beside = line_of[other as usize];
                }
            }
        }
        for cell in (0..self.cells() as u32).filter(|&cell| line_of[cell as usize] == NONE) {
            choose(&partners, cell, NONE).into_iter().for_each(|other| join(&mut partners, cell, other));
        }

        // A cell that is left over joins its strongest neighbour's pair, or coarse levels would be mostly such cells.
        let host = |cell: u32| {
            let strongest = self.neighbours(cell).max_by_key(|&(other, coupling)| (coupling.to_bits(), !other));
            let is_left = partners[cell as usize] == NONE && line_of[cell as usize] == NONE;
            strongest
                .map(|(other, _)| other)
                .filter(|&other| is_left && partners[other as usize] != NONE)
                .unwrap_or(cell)
        };
        let (mut numbers, mut next) = (vec![NONE; self.cells()], 0..);
        let number = |host: u32| {
            let number = &mut numbers[host.min(partners[host as usize]) as usize];
            *number = if *number == NONE { next.next().unwrap_or(NONE) } else { *number };
            *number
        };
        (0..self.cells() as u32).map(host).map(number).collect()
    }

    /// Joins the cells that have one parent. Their couplings add up, and their long lines carry over.
    fn contracted(&self, parents: &[u32], stand_in: impl Fn(u32) -> u32 + Sync) -> Self {
        let children = children_of(parents);
        let edges = Ragged::from_fn(children.len(), |parent, edges| {
            for &Edge { across, coupling } in children[parent].iter().flat_map(|&child| &self.edges[child as usize]) {
                let across = match across {
                    Across::Cell(other) if parents[other as usize] as usize != parent => {
                        Across::Cell(parents[other as usize])
                    }
                    Across::Ghost(ghost) => Across::Ghost(stand_in(ghost)),
                    Across::Cell(_) | Across::Boundary => continue,
                };
                match edges.iter_mut().find(|edge: &&mut Edge| edge.across == across) {
                    Some(edge) => edge.coupling += coupling,
                    None => edges.push(Edge { across, coupling }),
                }
            }
        });

        let mut on_line = vec![[NONE; 2]; self.cells()];
        for &[a, b] in self.long_lines().flat_map(|line| line.array_windows()) {
            (on_line[a as usize][1], on_line[b as usize][0]) = (parents[b as usize], parents[a as usize]);
        }
        let links = |parent: usize| {
            let is_linked = |edge: &Edge| {
                let mut linked = children[parent].iter().flat_map(|&child| on_line[child as usize]);
                linked.any(|other| edge.across == Across::Cell(other))
            };
            two_strongest(edges[parent].iter().copied().filter(is_linked))
        };
        let links: Vec<_> = (0..children.len()).into_par_iter().map(links).collect();
        Self::with_links(edges, &links)
    }
}

/// The cells of each aggregate, in their order.
pub fn children_of(parents: &[u32]) -> Ragged<u32> {
    let mut cells = Vec::from_iter(0..parents.len() as u32);
    cells.par_sort_by_key(|&cell| parents[cell as usize]);
    cells.chunk_by(|&a, &b| parents[a as usize] == parents[b as usize]).map(|it| it.iter().copied()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Eight columns of sixteen cells, each coupled a hundred times as strongly along its column.
    fn boundary_layer() -> Graph {
        let edges = Ragged::from_fn(128, |cell, edges| {
            let (column, layer) = (cell as i32 / 16, cell as i32 % 16);
            for (right, up, coupling) in [(0, -1, 100.0), (0, 1, 100.0), (-1, 0, 1.0), (1, 0, 1.0)] {
                let is_inside = (0..8).contains(&(column + right)) && (0..16).contains(&(layer + up));
                let across = Across::Cell((cell as i32 + 16 * right + up) as u32);
                edges.extend(is_inside.then_some(Edge { across, coupling }));
            }
        });
        let links: Vec<_> =
            edges.iter().map(|own| two_strongest(own.iter().copied().filter(|it| it.coupling > 1.0))).collect();
        Graph::with_links(edges, &links)
    }

    #[test]
    fn a_boundary_layer_is_halved_both_ways_and_stays_a_set_of_lines() {
        let (coarse, parents) = boundary_layer().agglomerated(&[Pairing::AcrossLines, Pairing::AlongLines]);
        assert_eq!(coarse.lines.iter().map(<[u32]>::len).collect::<Vec<_>>(), [8; 4]);
        for cells in children_of(&parents).iter() {
            assert_eq!(cells, [0, 1, 16, 17].map(|it| cells[0] + it));
        }
        assert_eq!([coarse.coupling(parents[0], parents[2]), coarse.coupling(parents[0], parents[32])], [200.0, 2.0]);
    }
}
