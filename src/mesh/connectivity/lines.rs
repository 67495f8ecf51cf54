//! Cuts and colours a graph's lines for line Gauss-Seidel. Lines of one colour are solved in parallel, and are coloured
//! greedily so that few of them touch.

use rayon::prelude::*;

use super::graph::{Graph, NONE};
use crate::math::Ragged;

/// Further colours would hold few lines, and cost a launch each.
const COLOURS: usize = 4;
/// A launch on a GPU lasts as long as its longest line, so longer lines are cut.
const LONGEST_LINE: usize = 64;
/// Longer lines take only the first two colours, which keeps the launches of the other colours short.
pub const LONGEST_SHORT_LINE: usize = 4;

/// For each colour, its lines, longest first.
pub fn coloured_lines(graph: &Graph) -> Vec<Ragged<u32>> {
    let mut colour_of = vec![NONE; graph.cells()];
    let mut colours: Vec<Vec<&[u32]>> = Vec::new();
    for line in cut_lines(graph) {
        let mut contacts = [0.0; COLOURS];
        for (other, coupling) in line.iter().flat_map(|&cell| graph.neighbours(cell)) {
            contacts.get_mut(colour_of[other as usize] as usize).into_iter().for_each(|sum| *sum += coupling);
        }
        let choice = if line.len() > LONGEST_SHORT_LINE { 2 } else { COLOURS };
        let colour = (0..choice).min_by(|&a, &b| contacts[a].total_cmp(&contacts[b])).unwrap_or(0);
        colours.resize(colours.len().max(colour + 1), Vec::new());
        colours[colour].push(line);
        line.iter().for_each(|&cell| colour_of[cell as usize] = colour as u32);
    }
    let ordered = |mut lines: Vec<&[u32]>| {
        // Lines of nearly one length stay in the order of the cells, which keeps their neighbours near in memory.
        lines.sort_by_key(|line| std::cmp::Reverse((4.0 * (line.len() as f64).log2()) as u32));
        lines.into_iter().map(|line| line.iter().copied()).collect()
    };
    colours.into_iter().map(ordered).collect()
}

/// The graph's lines, in pieces that a sweep can solve.
pub fn cut_lines(graph: &Graph) -> Vec<&[u32]> {
    let pieces = |index: usize| {
        let line = &graph.lines[index];
        let cuts = if line.len() > LONGEST_LINE { cuts(graph, line) } else { Vec::new() };
        let starts = std::iter::once(0).chain(cuts.clone());
        starts.zip(cuts.into_iter().chain([line.len()])).map(move |(start, end)| &line[start..end])
    };
    (0..graph.lines.len()).into_par_iter().flat_map_iter(pieces).collect()
}

/// Where to cut a line so that its stiff parts, at walls and in wakes, stay whole. A cut costs the ratio of the coupling
/// that it severs to those off the line, and dynamic programming finds the cheapest set.
fn cuts(graph: &Graph, line: &[u32]) -> Vec<usize> {
    let cost_before = |k: usize| {
        let is_off_line = |&(other, _): &(u32, f32)| other != line[k - 1] && Some(&other) != line.get(k + 1);
        let off_line: f32 = graph.neighbours(line[k]).filter(is_off_line).map(|(_, coupling)| coupling).sum();
        let severed = graph.coupling(line[k], line[k - 1]);
        1.0 + f64::from(severed / (off_line + 1e-12 * severed))
    };
    // For a piece that starts at each cell: the least cost of the cuts so far, and the start of the piece before it.
    let mut best = vec![(0.0, 0)];
    for k in 1..=line.len() {
        let earlier = (k.saturating_sub(LONGEST_LINE)..k).map(|start| (best[start].0, start));
        let (cost, start) = earlier.fold((f64::INFINITY, 0), |a, b| if b.0 < a.0 { b } else { a });
        best.push((cost + if k < line.len() { cost_before(k) } else { 0.0 }, start));
    }
    let mut cuts: Vec<_> =
        std::iter::successors(Some(best[line.len()].1), |&k| Some(best[k].1)).take_while(|&k| k > 0).collect();
    cuts.reverse();
    cuts
}
