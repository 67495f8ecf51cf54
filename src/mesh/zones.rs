//! Zones: the named sets of cells that a mesh is made of.

use serde::{Deserialize, Serialize};

use super::Mesh;

/// Which zone each cell is in. A mesh in one piece has no names.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Zones {
    names: Vec<String>,
    /// For each run of cells in one zone: the number of its first cell, and its zone.
    runs: Vec<[usize; 2]>,
}

impl Zones {
    /// From each cell's place among the `names`. Names that no cell has are left out.
    pub fn new(names: &[String], of_cells: impl Iterator<Item = usize>) -> Self {
        let mut runs: Vec<[usize; 2]> = Vec::new();
        for (cell, zone) in of_cells.enumerate() {
            runs.extend(runs.last().is_none_or(|run| run[1] != zone).then_some([cell, zone]));
        }
        let mut used: Vec<_> = runs.iter().map(|run| run[1]).collect();
        used.sort_unstable();
        used.dedup();
        if used.len() < 2 {
            return Self::default();
        }
        runs.iter_mut().for_each(|[_, zone]| *zone = used.partition_point(|it| it < zone));
        Self { names: used.into_iter().map(|zone| names[zone].clone()).collect(), runs }
    }

    /// From named sets of cells, which may overlap. A cell is in the smallest that has it, and else in `unnamed`.
    pub(super) fn of_sets(cells: usize, sets: &[(String, Vec<usize>)]) -> Self {
        let names: Vec<_> = sets.iter().map(|set| set.0.clone()).chain(["unnamed".to_owned()]).collect();
        let first_called = |set: usize| names.iter().position(|name| *name == names[set]).unwrap_or(set);
        let mut by_size: Vec<_> = (0..sets.len()).collect();
        by_size.sort_by_key(|&set| sets[set].1.len());
        let mut zones = vec![first_called(sets.len()); cells];
        for set in by_size.into_iter().rev() {
            let zone = first_called(set);
            sets[set].1.iter().for_each(|&cell| zones[cell] = zone);
        }
        Self::new(&names, zones.into_iter())
    }

    /// Whether every cell has one of its names, as a damaged file's may not.
    pub(super) fn is_sound(&self) -> bool {
        self.runs.first().map_or(self.names.is_empty(), |run| run[0] == 0)
            && self.runs.is_sorted()
            && self.runs.iter().all(|run| run[1] < self.names.len())
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The zone of the cell with this number in the file.
    pub fn of(&self, number: usize) -> usize {
        self.runs[..self.runs.partition_point(|run| run[0] <= number)].last().map_or(0, |run| run[1])
    }
}

impl Mesh {
    /// The names of its zones, if it has several.
    pub fn zone_names(&self) -> &[String] {
        self.declared.zones.names()
    }

    /// The place of a cell's zone among those names, or 0 if there are none.
    pub fn zone_of(&self, cell: usize) -> usize {
        self.declared.zones.of(self.cell_number(cell))
    }

    /// The zone of the cell on a boundary face.
    pub(crate) fn zone_beside(&self, face: usize) -> usize {
        self.zone_of(self.face_cells[face][0] as usize)
    }
}
