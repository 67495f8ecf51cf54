//! The wiring of the kernels whose items are faces.

use super::tables::{Items, Tables, Wired};
use crate::Result;
use crate::autodiff::excerpt::{Excerpt, Role, Traces};
use crate::backend::{Device, Field};
use crate::ops::boundary::adjust_port::AdjustPort;
use crate::ops::boundary::fluxes::BoundaryFluxes;
use crate::ops::boundary::measure_port::MeasurePort;
use crate::ops::flow::Flow;
use crate::ops::interface::own_faces::OwnFaces;
use crate::ops::interface::sample_faces::SampleFaces;
use crate::ops::residual::face_fluxes::FaceFluxes;
use crate::ops::residual::scatter::FluxSums;
use crate::ops::tables::{Faces, OverlapRange};

fn stored(net: FluxSums) -> Option<Field> {
    if let FluxSums::Stored { fluxes } = net { Some(fluxes) } else { None }
}

/// A miniature of one boundary face and its cell. `index` gives an item's place among the boundary faces, and `more`
/// are further fields over all faces.
fn on_boundary(
    items: &Items,
    index: impl Fn(usize) -> usize + Sync,
    (flow, faces, face_cells): (Flow, Faces, &[u32]),
    more: [Option<Field>; 2],
) -> (Excerpt, Faces) {
    let face = |item: usize| faces.first_boundary() + index(item);
    let excerpt = (Excerpt::default().indices(faces.cells, [0; 4]))
        .with(Role::Shared, flow.cell_fields(), [items.port(0, |item| face_cells[2 * face(item)] as usize)])
        .with(Role::Own, [Some(faces.normals), Some(faces.arms)].into_iter().chain(more), [items.port(1, face)]);
    (excerpt, Faces { interior: 0, boundary: 1, ..faces })
}

impl Wired for FaceFluxes {
    fn classes(&self, device: &mut Device, tables: &mut Tables) -> Result<Vec<Traces>> {
        let Self { flow, faces, range, .. } = *self;
        let (face_cells, items) = (tables.get(device, faces.cells)?, Items::all(range.faces));
        let cell = |side: usize| items.port(side, |item| face_cells[2 * (range.first_face + item) + side] as usize);
        let own = [Some(faces.normals), Some(faces.arms), flow.face_speeds(), stored(self.net), self.scalar_fluxes];
        let excerpt = (Excerpt::default().indices(faces.cells, [0, 1]))
            .with(Role::Shared, flow.cell_fields(), [cell(0), cell(1)])
            .with(Role::Own, own, [items.port(0, |item| range.first_face + item)]);
        Ok(vec![excerpt.trace(Self { range: OverlapRange { first_face: 0, faces: 1, ..range }, ..*self })?])
    }
}

impl Wired for BoundaryFluxes {
    fn classes(&self, device: &mut Device, tables: &mut Tables) -> Result<Vec<Traces>> {
        let Self { flow, conditions, interface_fluxes, surface, .. } = *self;
        let (face_cells, kinds) = (tables.get(device, self.faces.cells)?, tables.get(device, conditions.kinds)?);
        let class = |(kind, items): (u32, Items)| {
            let results = [stored(self.net), self.scalar_fluxes];
            let (excerpt, faces) = on_boundary(&items, |item| item, (flow, self.faces, &face_cells), results);
            (excerpt.indices(conditions.kinds, [kind as usize]))
                .with(Role::Own, [Some(conditions.boundary_data), interface_fluxes, Some(surface)], items.itself())
                .trace(Self { faces, ..*self })
        };
        Items::by_key(self.faces.boundary, |index| Some(kinds[index])).into_iter().map(class).collect()
    }
}

impl Wired for MeasurePort {
    fn classes(&self, device: &mut Device, tables: &mut Tables) -> Result<Vec<Traces>> {
        let Self { flow, conditions, port, .. } = *self;
        let (face_cells, indices) = (tables.get(device, self.faces.cells)?, tables.get(device, port.indices)?);
        let (kinds, items) = (tables.get(device, conditions.kinds)?, Items::all(indices.len()));
        let index = |item: usize| indices[item] as usize;
        let (excerpt, faces) = on_boundary(&items, index, (flow, self.faces, &face_cells), [None; 2]);
        let excerpt = (excerpt.indices(conditions.kinds, [kinds[index(0)] as usize]).indices(port.indices, [0]))
            .with(Role::Own, [conditions.boundary_data], [items.port(0, index)])
            .with(Role::Own, [port.faces, self.terms], items.itself());
        Ok(vec![excerpt.trace(Self { faces, ..*self })?])
    }
}

impl Wired for AdjustPort {
    fn classes(&self, device: &mut Device, tables: &mut Tables) -> Result<Vec<Traces>> {
        let (indices, items) = (tables.get(device, self.port.indices)?, Items::all(self.port.indices.rows));
        let excerpt = (Excerpt::default().indices(self.port.indices, [0]))
            .with(Role::Shared, [Some(self.sums), self.level], items.first_row())
            .with(Role::Own, [self.port.faces], items.itself())
            .with(Role::Own, [self.boundary_data], [items.port(0, |item| indices[item] as usize)]);
        Ok(vec![excerpt.trace(*self)?])
    }
}

impl Wired for SampleFaces {
    fn classes(&self, device: &mut Device, tables: &mut Tables) -> Result<Vec<Traces>> {
        let (face_cells, indices) = (tables.get(device, self.faces.cells)?, tables.get(device, self.own.indices)?);
        let (items, index) = (Items::all(indices.len()), |item: usize| indices[item] as usize);
        let (excerpt, faces) = on_boundary(&items, index, (self.flow, self.faces, &face_cells), [None; 2]);
        let excerpt = (excerpt.indices(self.own.indices, [0])).with(
            Role::Own,
            [self.samples],
            [items.port(0, |item| self.own.first_row + item)],
        );
        Ok(vec![excerpt.trace(Self { faces, own: OwnFaces { first_row: 0, ..self.own }, ..*self })?])
    }
}
