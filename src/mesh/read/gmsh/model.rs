//! Gathers a Gmsh file's nodes and elements, and tells cells from boundary faces once all are known.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use super::Result;
use super::cursor::Cursor;
use super::element::{ElementType, Family};
use crate::InputError;
use crate::math::{Ragged, Vec3};
use crate::mesh::data::SourceLines;
use crate::mesh::read::Parsed;
use crate::mesh::{FaceGroup, MeshData, Shape, Zones};

/// The elements of one dimension.
#[derive(Default)]
struct Elements {
    shapes: Vec<Shape>,
    corners: Ragged<u32>,
    /// Empty for binary files.
    lines: Vec<usize>,
    /// The elements in each physical group.
    groups: BTreeMap<u64, Vec<usize>>,
}

#[derive(Default)]
pub(super) struct Model {
    /// By dimension and physical tag.
    pub names: HashMap<(usize, u64), String>,
    nodes: Vec<Vec3>,
    /// Each node's tag and index. Tags may be sparse and in any order.
    tags: Vec<(u64, u32)>,
    /// The first tag, if the others count up from it in the order of the nodes, as they nearly always do.
    first_in_order: Option<u64>,
    elements: [Elements; 4],
}

impl Model {
    pub fn add_node(&mut self, tag: u64, position: Vec3) {
        // A count past `u32` is refused when the mesh is checked.
        self.tags.push((tag, self.nodes.len() as u32));
        self.nodes.push(position);
    }

    /// Makes the nodes added so far ready to be looked up.
    pub fn index_nodes(&mut self) -> Result<()> {
        let is_in_order =
            |&first: &u64| self.tags.iter().all(|&(tag, index)| tag.wrapping_sub(first) == u64::from(index));
        self.first_in_order = self.tags.first().map(|first| first.0).filter(is_in_order);
        self.tags.par_sort_unstable();
        match self.tags.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(InputError::new(format!("two nodes have the tag {}", pair[0].0))
                .with_help("export the mesh again, or renumber its nodes")),
            None => Ok(()),
        }
    }

    #[inline(always)]
    fn node(&self, tag: u64) -> Result<u32> {
        let index = self.first_in_order.map(|first| tag.wrapping_sub(first)).filter(|&it| it < self.tags.len() as u64);
        index.map_or_else(|| self.looked_up(tag), |index| Ok(index as u32))
    }

    fn looked_up(&self, tag: u64) -> Result<u32> {
        let guess = self.tags.first().and_then(|first| self.tags.get(tag.wrapping_sub(first.0) as usize));
        let search = || self.tags.binary_search_by_key(&tag, |entry| entry.0).ok().map(|place| &self.tags[place]);
        guess.filter(|entry| entry.0 == tag).or_else(search).map(|entry| entry.1).ok_or_else(|| {
            InputError::new(format!("an element names node {tag}, which `$Nodes` does not list"))
                .with_help("export the mesh again")
        })
    }

    /// Reads an element's nodes, each with `read_tag`, and keeps its corners.
    #[inline(always)]
    pub fn read_element<'a>(
        &mut self,
        cursor: &mut Cursor<'a>,
        read_tag: impl Fn(&mut Cursor<'a>) -> Result<u64>,
        kind: ElementType,
        physicals: &[u64],
    ) -> Result<()> {
        let mut corners = [0; 8];
        for corner in &mut corners[..kind.corners()] {
            *corner = self.node(read_tag(cursor)?)?;
        }
        (kind.corners()..kind.nodes).try_for_each(|_| read_tag(cursor).map(drop))?;
        let elements = &mut self.elements[kind.dimension()];
        for &physical in physicals {
            elements.groups.entry(physical).or_default().push(elements.corners.len());
        }
        if let Family::Cell(shape) = kind.family {
            elements.shapes.push(shape);
        }
        elements.corners.push(corners.into_iter().take(kind.corners()));
        elements.lines.extend(cursor.line_number());
        Ok(())
    }

    /// With `repeats_cells`, the file lists a cell once for each physical group that it is in.
    pub fn finish(mut self, repeats_cells: bool) -> Parsed {
        let Some(dimension) = [3, 2].into_iter().find(|&dimension| !self.elements[dimension].shapes.is_empty()) else {
            let help = "once there is a physical group, Gmsh saves only what is in one: \
                        add a Physical Surface (2D) or Physical Volume (3D) for the fluid";
            return Err(InputError::new("the mesh has no cells").with_help(help));
        };
        let mut cells = std::mem::take(&mut self.elements[dimension]);
        if repeats_cells && cells.groups.len() > 1 {
            cells.drop_repeats();
        }
        let faces = &self.elements[dimension - 1];
        let name = |dimension: usize, tag: u64| {
            self.names
                .get(&(dimension, tag))
                .filter(|name| !name.is_empty())
                .cloned()
                .unwrap_or_else(|| tag.to_string())
        };
        let group = |(&tag, members): (&u64, &Vec<usize>)| {
            let (corners, lines) = faces.select(members);
            (FaceGroup::new(name(dimension - 1, tag), corners), lines)
        };
        let (groups, face_lines) = faces.groups.iter().map(group).unzip();
        let sets: Vec<_> = cells.groups.into_iter().map(|(tag, members)| (name(dimension, tag), members)).collect();
        let mut data = MeshData {
            dimension,
            nodes: self.nodes,
            shapes: cells.shapes,
            cell_nodes: cells.corners,
            groups,
            ..MeshData::default()
        };
        data.declared.zones = Zones::of_sets(data.shapes.len(), &sets);
        Ok((data, SourceLines { cells: cells.lines, faces: face_lines }))
    }
}

impl Elements {
    /// The corners and lines of some elements.
    fn select(&self, chosen: &[usize]) -> (Ragged<u32>, Vec<usize>) {
        let corners = Ragged::from_fn(chosen.len(), |i, row| row.extend(&self.corners[chosen[i]]));
        (corners, chosen.iter().filter_map(|&element| self.lines.get(element).copied()).collect())
    }

    /// Keeps the first of all cells with the same corners, and puts it in the groups of the others.
    fn drop_repeats(&mut self) {
        let mut kept: Vec<usize> = (0..self.shapes.len()).collect();
        kept.par_sort_unstable_by_key(|&cell| (&self.corners[cell], cell));
        let mut first = vec![0; kept.len()];
        for same in kept.chunk_by(|&a, &b| self.corners[a] == self.corners[b]) {
            same.iter().for_each(|&cell| first[cell] = same[0]);
        }
        kept = (0..first.len()).filter(|&cell| first[cell] == cell).collect();
        self.groups.values_mut().flatten().for_each(|cell| *cell = kept.partition_point(|&it| it < first[*cell]));
        self.shapes = kept.iter().map(|&cell| self.shapes[cell]).collect();
        (self.corners, self.lines) = self.select(&kept);
    }
}
