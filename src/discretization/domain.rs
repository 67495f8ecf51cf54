//! The mesh on a device: its blocks, the ghosts that join them, and the way back to the file's cells.

use std::collections::HashMap;

use bytemuck::Pod;
use rayon::prelude::*;

use super::ghosts::GhostExchange;
use super::level_plan::{Sizes, plan_levels};
use super::levels::Hierarchy;
use super::metrics::Geometry;
use super::part::Part;
use super::scheme::Scheme;
use crate::backend::cpu::TASK;
use crate::backend::{Device, Element, Field, TILE, Values};
use crate::math::Row;
use crate::mesh::connectivity::adjacency::Adjacency;
use crate::mesh::connectivity::block::Block;
use crate::mesh::connectivity::stencil::Stencils;
use crate::ops::explicit::fused_fluxes::CellGroups;
use crate::ops::implicit::packing::Packing;
use crate::problem::Problem;
use crate::{Error, Result};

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
    /// The inverse of that.
    places: Vec<u32>,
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

/// Each fills the cores that the other leaves idle. The second has a pool of its own, or else a thread that the first waits
/// for could take on one of its long serial tasks.
fn side_by_side<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> Result<(A, B)> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
    let (pool, mut of_second) = (pool.map_err(|it| Error::Device(format!("cannot start the threads: {it}")))?, None);
    let of_first = pool.in_place_scope(|scope| {
        scope.spawn(|_| of_second = Some(second()));
        first()
    });
    Ok((of_first, of_second.expect("the scope has waited for it")))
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
        let mut ghosts = GhostExchange::new(device, &adjacency, &blocks)?;
        let (dimension, field_limit) = (problem.mesh.dimension, device.field_limit());
        let sizes = Sizes { dimension, block: packing_for(problem).size, field_limit };
        let mut upload = || {
            let geometry = |block| Geometry { adjacency: &adjacency, stencils, block, scales };
            blocks.iter().map(|block| Part::new(device, problem, scheme, &geometry(block))).collect::<Result<Vec<_>>>()
        };
        let (parts, hierarchy) = if problem.is_implicit() {
            let (parts, plans) = side_by_side(upload, || plan_levels(&adjacency, &blocks, &ghosts, sizes))?;
            (parts?, Some(Hierarchy::new(device, &mut ghosts, &blocks, plans?, sizes.block)?))
        } else {
            (upload()?, None)
        };
        let first_cell = device.ranks.gather(vec![cells])?[..device.ranks.rank()].iter().sum();
        let Adjacency { mut order, mut places, .. } = adjacency;
        order.truncate(cells);
        places.truncate(cells);
        Ok(Self { order, places, first_cell, parts, ghosts, hierarchy, sites: HashMap::new() })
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
    pub fn read_cells<T: Pod + Send + Sync>(&self, device: &mut Device, fields: &[Field]) -> Result<Vec<T>> {
        self.map_cells(device, fields, |row| row)
    }

    /// Likewise, but only what `keep` makes of each row. The host never holds the whole rows of a large field.
    pub fn map_cells<T: Pod, Kept: Copy + Send + Sync>(
        &self,
        device: &mut Device,
        fields: &[Field],
        keep: impl Fn(T) -> Kept + Sync,
    ) -> Result<Vec<Kept>> {
        const NUMBERS_AT_ONCE: usize = 1 << 22;
        let kept = |stored: &[f64]| {
            let mut row = [T::zeroed()];
            bytemuck::cast_slice_mut(&mut row)[..stored.len()].copy_from_slice(stored);
            keep(row[0])
        };
        let mut all = Vec::with_capacity(self.order.len());
        for (part, &field) in self.parts.iter().zip(fields) {
            let rows = NUMBERS_AT_ONCE / field.row.width() / TILE * TILE;
            for first in (0..part.cells.len()).step_by(rows) {
                let numbers: Vec<f64> = device.read_rows(field, first..part.cells.len().min(first + rows))?;
                all.par_extend(numbers.par_chunks(field.row.width()).with_min_len(TASK).map(kept));
            }
        }
        Ok(self.places.par_iter().with_min_len(TASK).map(|&place| all[place as usize]).collect())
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
