//! One zone: its nodes, its cells, and the faces that a boundary or a joint picks out.

use std::collections::HashSet;

use super::section::Elements;
use super::tree::Node;
use crate::InputError;
use crate::math::{Ragged, Vec3};
use crate::mesh::MeshData;
use crate::mesh::read::damaged;
use crate::mesh::read::scanner::Result;
use crate::mesh::read::structured::Lattice;

pub enum Layout<'a> {
    Structured(Lattice),
    Unstructured(Elements<'a>),
}

pub struct Zone<'a> {
    pub node: &'a Node,
    pub first_node: usize,
    /// How many it has.
    pub cells: usize,
    pub layout: Layout<'a>,
}

pub enum Selection {
    Faces(Ragged<u32>),
    /// The open faces that have only these nodes.
    Nodes(HashSet<u32>),
}

impl<'a> Zone<'a> {
    /// Appends its nodes and cells.
    pub fn read(node: &'a Node, claimed_dimension: usize, data: &mut MeshData) -> Result<Self> {
        let (first_node, first_cell) = (data.nodes.len(), data.shapes.len());
        push_nodes(node, &mut data.nodes)?;
        let (nodes, sizes) = (first_node..data.nodes.len(), node.integers());
        let (layout, dimension) = if node.text_of("ZoneType_t") == Some("Unstructured") {
            let elements = Elements::read(node, nodes, claimed_dimension)?;
            let dimension = elements.dimension;
            (Layout::Unstructured(elements), dimension)
        } else {
            let size = [0, 1, 2].map(|axis| sizes[..sizes.len() / 3].get(axis).map_or(1, |&count| count as usize));
            if size.iter().try_fold(1, |all: usize, &count| all.checked_mul(count)) != Some(nodes.len())
                || size[0].min(size[1]) < 2
            {
                return Err(damaged(format!(
                    "the zone `{}` has {} nodes for a size of {size:?}",
                    node.name,
                    nodes.len()
                )));
            }
            let lattice = Lattice { size, first_node };
            let dimension = lattice.dimension();
            (Layout::Structured(lattice), dimension)
        };
        if first_node > 0 && dimension != data.dimension {
            return Err(InputError::new(format!(
                "the zone `{}` is {dimension}D, and those before it are not",
                node.name
            )));
        }
        data.dimension = dimension;
        match &layout {
            Layout::Structured(lattice) => lattice.push_cells(data),
            Layout::Unstructured(elements) => elements.push_cells(data)?,
        }
        Ok(Self { node, first_node, cells: data.shapes.len() - first_cell, layout })
    }

    /// What a boundary condition or a joint applies to.
    pub fn select(&self, patch: &Node) -> Result<Selection> {
        let given =
            ["ElementRange", "ElementList", "PointRange", "PointList"].iter().find_map(|name| patch.named(name));
        let unsound = || damaged(format!("`{}` has no range or list within the zone `{}`", patch.name, self.node.name));
        let given = given.ok_or_else(unsound)?;
        let at_nodes =
            given.name.starts_with("Point") && patch.text_of("GridLocation_t").is_none_or(|at| at == "Vertex");
        let selection = match &self.layout {
            Layout::Structured(lattice) => select_in_lattice(lattice, given, at_nodes, patch.text_of("GridLocation_t")),
            Layout::Unstructured(elements) => select_elements(elements, given, at_nodes),
        };
        selection.ok_or_else(unsound)
    }
}

/// The zone that listed a node.
pub fn zone_of(zones: &[Zone], node: u32) -> usize {
    zones.partition_point(|zone| zone.first_node <= node as usize) - 1
}

fn push_nodes(zone: &Node, nodes: &mut Vec<Vec3>) -> Result<()> {
    let grid = zone.require("GridCoordinates")?;
    if grid.named("CoordinateR").is_some()
        || grid.labelled("Rind_t").flat_map(Node::integers).any(|&layers| layers != 0)
    {
        let error = InputError::new(format!("the zone `{}` has polar coordinates or rind nodes", zone.name));
        return Err(error.with_help("export Cartesian coordinates, with no ghost layers"));
    }
    // A 2D zone may leave out any one of them.
    let axes = ["CoordinateX", "CoordinateY", "CoordinateZ"].map(|name| grid.named(name).map(Node::reals));
    let lengths: Vec<_> = axes.iter().flatten().map(|values| values.len()).collect();
    if lengths.len() < 2 || lengths.iter().any(|&length| length == 0 || length != lengths[0]) {
        return Err(damaged(format!("the coordinates of the zone `{}` are missing or differ in length", zone.name)));
    }
    nodes.extend((0..lengths[0]).map(|node| Vec3::from(axes.map(|values| values.map_or(0.0, |it| it[node])))));
    Ok(())
}

fn select_elements(elements: &Elements, given: &Node, at_nodes: bool) -> Option<Selection> {
    let range = match *given.integers() {
        _ if given.name.ends_with("List") => None,
        [a, b] => Some(a.min(b)..=a.max(b)),
        _ => return None,
    };
    let listed = given.integers().iter().copied();
    if at_nodes {
        let node = |number| Some(elements.node(number)).filter(|&node| node != u32::MAX);
        let nodes: Option<_> = range.map_or_else(|| listed.map(node).collect(), |range| range.map(node).collect());
        return nodes.map(Selection::Nodes);
    }
    // Gmsh lists its volumes and curves as boundaries too, so what is no face is passed over.
    let numbers: Vec<i64> = range.map_or_else(|| listed.collect(), |range| elements.within(range).collect());
    Some(Selection::Faces(numbers.into_iter().filter_map(|number| elements.face(number)).collect()))
}

fn select_in_lattice(lattice: &Lattice, given: &Node, at_nodes: bool, location: Option<&str>) -> Option<Selection> {
    let dimension = lattice.dimension();
    let indices: Vec<_> =
        given.integers().chunks(dimension).map(|index| lattice.index(index)).collect::<Option<_>>()?;
    let boxes = match indices[..] {
        _ if given.name.ends_with("List") && at_nodes => {
            return Some(Selection::Nodes(indices.into_iter().map(|index| lattice.node(index)).collect()));
        }
        _ if given.name.ends_with("List") => indices.into_iter().map(|index| [index; 2]).collect(),
        [a, b] => vec![[a, b]],
        _ => return None,
    };
    let mut faces = Ragged::default();
    for [a, b] in boxes {
        let (low, mut high) = ([0, 1, 2].map(|axis| a[axis].min(b[axis])), [0, 1, 2].map(|axis| a[axis].max(b[axis])));
        if !at_nodes {
            // A face has the index of its lowest node.
            let stated =
                ["IFace", "JFace", "KFace"].iter().position(|it| location.is_some_and(|at| at.starts_with(it)));
            let is_flat = |&axis: &usize| low[axis] == high[axis];
            let at_end = (0..dimension).filter(is_flat).find(|&axis| low[axis] + 1 == lattice.size[axis]);
            let normal = stated.or(at_end).or((0..dimension).filter(is_flat).find(|&axis| low[axis] == 0))?;
            (0..dimension).filter(|&axis| axis != normal).for_each(|axis| high[axis] += 1);
        }
        (0..3).all(|axis| high[axis] < lattice.size[axis]).then_some(())?;
        // Conditions on edges and corners cover no face.
        if (0..3).filter(|&axis| low[axis] != high[axis]).count() + 1 == dimension {
            lattice.elements(low, high).iter().for_each(|face| faces.push(face.iter().copied()));
        }
    }
    Some(Selection::Faces(faces))
}
