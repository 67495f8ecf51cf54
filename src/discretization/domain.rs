//! The mesh on a device: its blocks, the ghosts that join them, and the way back to the file's cells.

use std::collections::HashMap;

use bytemuck::Pod;
use rayon::prelude::*;

use super::ghosts::GhostExchange;
use super::levels::Hierarchy;
use super::metrics::Geometry;
use super::part::Part;
use super::scheme::Scheme;
use crate::Result;
use crate::backend::{Device, Element, Field, TILE, Values};
use crate::math::Row;
use crate::mesh::connectivity::adjacency::Adjacency;
use crate::mesh::connectivity::block::Block;
use crate::mesh::connectivity::graph::Graph;
use crate::mesh::connectivity::stencil::Stencils;
use crate::ops::explicit::fused_fluxes::CellGroups;
use crate::ops::implicit::packing::Packing;
use crate::problem::Problem;

/// What the rows of a block's field stand for.
#[derive(Debug, Clone, Copy)]
pub enum Site {
    Cells,
    CellsAndGhosts,
    Faces,
    BoundaryFaces,
    /// The face that pads the tables, and the boundary faces.
    OuterFaces,
}

pub struct Domain {
    /// The mesh's number for each of this rank's cells.
    pub order: Vec<u32>,
    /// How many cells all lower ranks have.
    pub first_cell: usize,
    pub parts: Vec<Part>,
    pub ghosts: GhostExchange,
    /// The levels of multigrid, if the method is implicit.
    pub hierarchy: Option<Hierarchy>,
    /// The block, the site and the rows of each field, by its id.
    sites: HashMap<usize, (usize, Site, usize)>,
}

/// Each cell's neighbours, and its stencil at second order.
pub(super) fn neighbourhoods(problem: &Problem, scheme: Scheme) -> (Adjacency<'_>, Option<Stencils>) {
    let walls = if problem.case.model.is_viscous() { problem.wall_sets() } else { Vec::new() };
    let adjacency = Adjacency::new(&problem.mesh, &problem.pairs, &problem.conditions.mirrors()).mapped_to(&walls);
    let stencils = scheme.gradient.map(|method| Stencils::new(&adjacency, method));
    (adjacency, stencils)
}

impl Domain {
    pub fn new(device: &mut Device, problem: &Problem, scheme: Scheme) -> Result<Self> {
        let (adjacency, stencils) = neighbourhoods(problem, scheme);
        let (stencils, scales, cells) = (stencils.as_ref(), problem.scales, adjacency.cells());
        let fullness = |block: &Block| {
            let geometry = Geometry { adjacency: &adjacency, stencils, block, scales };
            geometry.largest_field(device.widths, problem.case.model) as f64 / device.field_limit() as f64
        };
        let cell_group =
            scheme.fused.then(|| CellGroups::cells_for(adjacency.sides.offsets()[cells] as f64 / cells as f64));
        let blocks = Block::cut(&adjacency, stencils, 0..cells, TILE, cell_group, &fullness);
        let (mut parts, mut graphs) = (Vec::new(), Vec::new());
        for block in blocks {
            let geometry = Geometry { adjacency: &adjacency, stencils, block: &block, scales };
            parts.push(Part::new(device, problem, scheme, &geometry)?);
            let ghost_of = |other| block.row(other) - block.cells.len() as u32;
            graphs.extend(problem.is_implicit().then(|| Graph::new(&adjacency, block.cells.clone(), ghost_of)));
        }
        let mut ghosts = GhostExchange::new(device, &adjacency, &parts)?;
        let sizes = [problem.mesh.dimension, packing_for(problem).size];
        let hierarchy =
            problem.is_implicit().then(|| Hierarchy::new(device, &mut ghosts, &parts, graphs, sizes)).transpose()?;
        let first_cell = device.ranks.gather(vec![cells])?[..device.ranks.rank()].iter().sum();
        let mut order = adjacency.order;
        order.truncate(cells);
        Ok(Self { order, first_cell, parts, ghosts, hierarchy, sites: HashMap::new() })
    }

    /// Readies it for another problem, once the device has dropped the fields that the last one made.
    pub fn forget_fields(&mut self) {
        self.sites.clear();
    }

    /// A field of zeros for each block.
    pub fn fields(
        &mut self,
        device: &mut Device,
        name: &'static str,
        site: Site,
        row: Row,
        element: Element,
    ) -> Result<Vec<Field>> {
        let mut fields = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            let rows = match site {
                Site::Cells => part.cells.len(),
                Site::CellsAndGhosts => part.cells.len() + part.ghosts.len(),
                Site::Faces => part.faces.cells.rows,
                Site::BoundaryFaces => part.faces.boundary,
                Site::OuterFaces => 1 + part.faces.boundary,
            };
            fields.push(device.zeros(name, rows, row, element)?);
            self.sites.insert(fields[index].id, (index, site, rows));
        }
        Ok(fields)
    }

    /// Fills cell fields from `value`, which gets a cell of the mesh. Ghosts are left to an exchange.
    pub fn write_cells<T: Pod + Send>(
        &self,
        device: &mut Device,
        fields: &[Field],
        value: impl Fn(usize) -> T + Sync,
    ) -> Result<()> {
        for (part, &field) in self.parts.iter().zip(fields) {
            let cells = &self.order[part.cells.clone()];
            let row = |row| cells.get(row).map_or(T::zeroed(), |&cell: &u32| value(cell as usize));
            let mut numbers = vec![0.0; field.rows * field.row.width()];
            numbers.par_chunks_mut(field.row.width()).enumerate().for_each(|(index, stored)| {
                stored.copy_from_slice(&bytemuck::cast_slice(&[row(index)])[..stored.len()]);
            });
            device.write(field, Values::reals::<f64>(field.element, numbers))?;
        }
        Ok(())
    }

    /// Cell fields, in the mesh's order.
    pub fn read_cells<T: Pod>(&self, device: &mut Device, fields: &[Field]) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); self.order.len()];
        for (part, &field) in self.parts.iter().zip(fields) {
            let numbers: Vec<f64> = device.read_rows(field, 0..part.cells.len())?;
            for (&cell, stored) in self.order[part.cells.clone()].iter().zip(numbers.chunks(field.row.width())) {
                bytemuck::cast_slice_mut(&mut values[cell as usize..][..1])[..stored.len()].copy_from_slice(stored);
            }
        }
        Ok(values)
    }

    /// The mesh's cell that a row stands for or lies next to, unless the field is a reduction.
    pub fn cell_at(&self, device: &mut Device, field: Field, row: usize) -> Result<Option<usize>> {
        // A field that has been freed may have left its number to another.
        let Some(&(index, site, _)) = self.sites.get(&field.template_id).filter(|it| it.2 == field.rows) else {
            return Ok(None);
        };
        let part = &self.parts[index];
        let mut left_of =
            |face| device.read_rows::<f64>(part.faces.cells, face..face + 1).map(|cells| cells[0] as usize);
        let row = match site {
            Site::Cells | Site::CellsAndGhosts => row,
            Site::OuterFaces => left_of(part.faces.interior + row)?,
            Site::Faces => left_of(row)?,
            Site::BoundaryFaces => left_of(part.faces.first_boundary() + row)?,
        };
        let ghost = row.checked_sub(part.cells.len()).map(|ghost| part.ghosts[ghost].cell as usize);
        Ok(Some(self.order[ghost.unwrap_or(part.cells.start + row)] as usize))
    }
}

/// The unknowns in the linear systems of implicit steps.
pub fn packing_for(problem: &Problem) -> Packing {
    Packing::new(problem.equations(), problem.mesh.flow_dimension())
}
