//! The wiring of the kernels whose items are cells. In a miniature, the cell is row 0 and its neighbours follow.

use std::sync::Arc;

use super::tables::{Items, Tables, Wired, length_class};
use crate::Result;
use crate::autodiff::excerpt::{Excerpt, Port, Role, Traces};
use crate::backend::{Device, Field, TILE};
use crate::ops::flow::Flow;
use crate::ops::residual::gather_residual::GatherResidual;
use crate::ops::residual::gradients::Gradients;
use crate::ops::residual::reference_machs::ReferenceMachs;
use crate::ops::residual::scatter::FluxSums;
use crate::ops::residual::shock_sensor::ShockSensor;
use crate::ops::residual::transport_cells::TransportCells;
use crate::ops::residual::volume_sources::VolumeSources;
use crate::ops::tables::{Faces, Sides, Table, entries};
use crate::physics::boundary::BoundaryKind;
use crate::physics::boundary::kind::Diffusion;

/// The host's copy of each cell's sides.
struct CellSides {
    faces: Faces,
    sides: Sides,
    offsets: Arc<Vec<u32>>,
    side_faces: Arc<Vec<u32>>,
    face_cells: Arc<Vec<u32>>,
}

impl CellSides {
    fn read(device: &mut Device, tables: &mut Tables, faces: Faces, sides: Sides) -> Result<Self> {
        let (offsets, side_faces) = (tables.get(device, sides.table.offsets)?, tables.get(device, sides.faces)?);
        Ok(Self { faces, sides, offsets, side_faces, face_cells: tables.get(device, faces.cells)? })
    }

    /// Each entry of a cell, with its side.
    fn of(&self, cell: usize) -> impl Iterator<Item = (usize, usize)> {
        entries(&self.offsets, cell).map(|entry| (entry, self.side_faces[entry] as usize))
    }

    /// Each entry that leads to a neighbour, with that neighbour.
    fn interior(&self, cell: usize) -> impl Iterator<Item = (usize, usize)> {
        let interior = self.of(cell).filter(|(_, side)| side / 2 < self.faces.interior);
        interior.map(|(entry, side)| (entry, self.face_cells[side ^ 1] as usize))
    }

    /// The cell and its neighbours, and how many those are. A cell with fewer has itself in their place.
    fn neighbours(&self, cells: &Items) -> (Vec<Port>, usize) {
        let count = cells.max(|cell| self.interior(cell).count());
        let neighbour = |k| cells.port(1 + k, |cell| self.interior(cell).nth(k).map_or(cell, |(_, other)| other));
        (cells.itself().into_iter().chain((0..count).map(neighbour)).collect(), count)
    }

    /// A miniature whose cell is on the left of so many interior faces, and has so many boundary faces.
    fn miniature(&self, interior: usize, boundary: usize) -> (Excerpt, Faces) {
        let faces = (0..interior).chain(interior + 1..interior + 1 + boundary);
        let excerpt =
            with_list(Excerpt::default(), self.sides.table, Some(self.sides.faces), faces.map(|face| 2 * face));
        let face_cells = (0..interior).flat_map(|face| [0, 1 + face]).chain(vec![0; 2 * (1 + boundary)]);
        (excerpt.indices(self.faces.cells, face_cells), Faces { interior, boundary, ..self.faces })
    }

    fn by_length(&self, cells: usize) -> impl Iterator<Item = Items> {
        let classes = Items::by_key(cells, |cell| Some(length_class(self.interior(cell).count())));
        classes.into_iter().map(|(_, cells)| cells)
    }
}

/// Gives the miniature's cell a list in a table, whose entries are a tile apart.
fn with_list(excerpt: Excerpt, table: Table, field: Option<Field>, list: impl Iterator<Item = usize>) -> Excerpt {
    let tile: Vec<_> = list.flat_map(|index| [index; TILE]).collect();
    excerpt.indices(table.offsets, [0, tile.len()]).indices(field, tile)
}

fn alone(flow: Flow) -> Flow {
    Flow { cells: 1, ..flow }
}

impl Wired for ShockSensor {
    fn classes(&self, device: &mut Device, tables: &mut Tables) -> Result<Vec<Traces>> {
        let sides = CellSides::read(device, tables, self.faces, self.sides)?;
        let class = |cells: Items| {
            let (neighbours, count) = sides.neighbours(&cells);
            let (excerpt, faces) = sides.miniature(count, 0);
            (excerpt.with(Role::Shared, [self.flow.state], neighbours))
                .with(Role::Own, [self.shocks], cells.itself())
                .trace(Self { flow: alone(self.flow), faces, ..*self })
        };
        sides.by_length(self.flow.cells).map(class).collect()
    }
}

impl Wired for ReferenceMachs {
    fn classes(&self, device: &mut Device, tables: &mut Tables) -> Result<Vec<Traces>> {
        let sides = CellSides::read(device, tables, self.faces, self.sides)?;
        let class = |cells: Items| {
            let (neighbours, count) = sides.neighbours(&cells);
            let (excerpt, faces) = sides.miniature(count, 0);
            (excerpt.with(Role::Shared, [self.flow.state], neighbours))
                .with(Role::Own, [Some(self.lengths), self.frame_speeds, Some(self.results)], cells.itself())
                .with(Role::Constant, [self.cutoff_speed], cells.first_row())
                .trace(Self { flow: alone(self.flow), faces, ..*self })
        };
        sides.by_length(self.flow.cells).map(class).collect()
    }
}

impl Wired for Gradients {
    fn classes(&self, device: &mut Device, tables: &mut Tables) -> Result<Vec<Traces>> {
        let Self { flow, stencils, sides, .. } = *self;
        assert_eq!(self.first_row, 0, "only an explicit stage finds its gradients in two parts");
        let (offsets, others) = (tables.get(device, stencils.table.offsets)?, tables.get(device, stencils.cells)?);
        let side_offsets = tables.get(device, sides.table.offsets)?;
        // A stencil is padded with the cell itself.
        let stencil = |cell: usize| {
            entries(&offsets, cell).take_while({
                let others = &others;
                move |&entry| others[entry] as usize != cell
            })
        };
        let class = |(_, cells): (usize, Items)| {
            let count = cells.max(|cell| stencil(cell).count());
            let arms = cells.max(|cell| entries(&side_offsets, cell).len());
            let neighbour = |k| cells.port(1 + k, |cell| stencil(cell).nth(k).map_or(cell, |it| others[it] as usize));
            let weights = (0..count).map(|k| cells.optional(k * TILE, |cell| stencil(cell).nth(k)));
            let side_arms = (0..arms).map(|k| cells.optional(k * TILE, |cell| entries(&side_offsets, cell).nth(k)));
            let neighbours = cells.itself().into_iter().chain((0..count).map(neighbour));
            let excerpt = with_list(Excerpt::default(), stencils.table, Some(stencils.cells), 1..count + 1);
            (with_list(excerpt, sides.table, None, 0..arms))
                .with(Role::Shared, [Some(flow.state), flow.atmosphere.map(|it| it.works)], neighbours)
                .with(Role::Own, [stencils.weights], weights)
                .with(Role::Own, [sides.arms], side_arms)
                .with(Role::Own, [flow.shocks, flow.limiter_values, Some(self.gradients)], cells.itself())
                .trace(Self { flow: alone(flow), ..*self })
        };
        Items::by_key(flow.cells, |cell| Some(length_class(stencil(cell).count()))).into_iter().map(class).collect()
    }
}

impl Wired for TransportCells {
    fn classes(&self, device: &mut Device, tables: &mut Tables) -> Result<Vec<Traces>> {
        let Self { flow, conditions, .. } = *self;
        let (sides, kinds) =
            (CellSides::read(device, tables, self.faces, self.sides)?, tables.get(device, conditions.kinds)?);
        // The kind, the entry and the index of each boundary face whose value differs from its cell's.
        let boundary = |cell: usize| -> Vec<[usize; 3]> {
            let faces = sides
                .of(cell)
                .filter_map(|(entry, side)| Some((entry, (side / 2).checked_sub(self.faces.first_boundary())?)));
            let mut faces: Vec<_> = faces.map(|(entry, index)| [kinds[index] as usize, entry, index]).collect();
            faces.retain(|&[kind, ..]| {
                !matches!(BoundaryKind::ALL[kind].diffusion(), Diffusion::Open | Diffusion::Joined)
            });
            faces.sort_unstable();
            faces
        };
        let key = |cell: usize| {
            Some((length_class(sides.interior(cell).count()), Vec::from_iter(boundary(cell).iter().map(|it| it[0]))))
        };
        let class = |((_, kinds), cells): ((usize, Vec<usize>), Items)| -> Result<Traces> {
            let ((neighbours, count), on_boundary) = (sides.neighbours(&cells), 0..kinds.len());
            let (excerpt, faces) = sides.miniature(count, kinds.len());
            let weights = (0..count).map(|k| cells.optional(k * TILE, |cell| Some(sides.interior(cell).nth(k)?.0)));
            let more_weights = on_boundary.clone().map(|k| cells.port((count + k) * TILE, |cell| boundary(cell)[k][1]));
            let face = |k: usize| {
                cells.port(faces.first_boundary() + k, |cell| self.faces.first_boundary() + boundary(cell)[k][2])
            };
            (excerpt.indices(conditions.kinds, kinds))
                .with(Role::Shared, [Some(flow.state), flow.scalars], neighbours)
                .with(Role::Own, [self.weights], weights.chain(more_weights))
                .with(Role::Own, [faces.normals, faces.arms], on_boundary.clone().map(face))
                .with(
                    Role::Own,
                    [conditions.boundary_data],
                    on_boundary.map(|k: usize| cells.port(k, |cell| boundary(cell)[k][2])),
                )
                .with(Role::Own, [flow.shocks, flow.rings, self.surroundings, Some(self.results)], cells.itself())
                .trace(Self { flow: alone(flow), faces, ..*self })
        };
        Items::by_key(flow.cells, key).into_iter().map(class).collect()
    }
}

impl Wired for VolumeSources {
    fn classes(&self, device: &mut Device, tables: &mut Tables) -> Result<Vec<Traces>> {
        let Self { flow, faces, given, inverse_volumes, results, .. } = *self;
        let sides = CellSides::read(device, tables, faces, self.sides)?;
        let class = |cells: Items| {
            // Only gravity reads the sides. Those of the miniature alternate between left and right.
            let count = flow.atmosphere.map_or(0, |_| 2 * cells.max(|cell| sides.of(cell).count()));
            let side = |k: usize, cell| {
                sides.of(cell).nth(k / 2).filter(|(_, side)| side % 2 == k % 2 && side / 2 != faces.interior)
            };
            let ports = (0..count).map(|k| cells.optional(k, |cell| Some(side(k, cell)?.1 / 2)));
            let own =
                [Some(flow.state), flow.scalars, flow.transport, flow.shocks, flow.rings, given, Some(inverse_volumes)];
            (with_list(Excerpt::default(), self.sides.table, Some(self.sides.faces), (0..count).map(|k| 2 * k + k % 2)))
                .with(Role::Shared, [faces.normals, faces.arms], ports)
                .with(Role::Own, own.into_iter().chain([Some(results)]), cells.itself())
                .trace(Self { flow: alone(flow), ..*self })
        };
        sides.by_length(flow.cells).map(class).collect()
    }
}

impl Wired for GatherResidual {
    /// The sum is taken apart. One class is a cell with no sides, and two more add a face on its left or its right.
    fn classes(&self, device: &mut Device, tables: &mut Tables) -> Result<Vec<Traces>> {
        let Self { flow, sides, net: FluxSums::Stored { fluxes }, past: None, scalar_fluxes, .. } = *self else {
            unreachable!("the adjoint takes only a steady residual that stores its fluxes")
        };
        let (offsets, side_faces) = (tables.get(device, sides.table.offsets)?, tables.get(device, sides.faces)?);
        let mut cell_of = vec![None; 2 * fluxes.rows];
        for cell in 0..flow.cells {
            entries(&offsets, cell).for_each(|entry| cell_of[side_faces[entry] as usize] = Some(cell as u32));
        }
        cell_of[2 * self.faces.interior] = None;

        let (kernel, cells) = (Self { flow: alone(flow), ..*self }, Items::all(flow.cells));
        let within = [Some(flow.state), flow.scalars, flow.transport, flow.sources, flow.angular_velocities()];
        let within = || within.into_iter().chain([self.surroundings, Some(self.inverse_volumes)]);
        let excerpt = with_list(Excerpt::default(), sides.table, None, 0..0);
        let mut classes =
            vec![excerpt.with(Role::Own, within().chain([Some(self.residual)]), cells.itself()).trace(kernel)?];
        for side in [0, 1] {
            for ((), faces) in Items::by_key(fluxes.rows, |face| cell_of[2 * face + side].map(drop)) {
                let cell = faces.optional(0, |face| Some(cell_of[2 * face + side]? as usize));
                let excerpt = (with_list(Excerpt::default(), sides.table, Some(sides.faces), [side].into_iter()))
                    .ones(within())
                    .with(Role::Own, [Some(fluxes), scalar_fluxes], faces.itself())
                    .with(Role::Summed, [self.residual], [cell]);
                classes.push(excerpt.trace(kernel)?);
            }
        }
        Ok(classes)
    }
}
