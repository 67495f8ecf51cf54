//! The wiring of the kernels of mixing planes, non-reflecting ports and mortars.

use std::sync::Arc;

use super::tables::{Items, Tables, Wired, length_class};
use crate::Result;
use crate::autodiff::excerpt::{Excerpt, Port, Role, Traces};
use crate::backend::{Device, Field};
use crate::ops::interface::balance_mixing::BalanceMixing;
use crate::ops::interface::gather_mortars::GatherMortars;
use crate::ops::interface::mixing_fluxes::MixingFluxes;
use crate::ops::interface::own_faces::OwnFaces;
use crate::ops::interface::perturb_port::PerturbPort;
use crate::ops::interface::port_waves::PortWaves;
use crate::ops::interface::strip_terms::StripTerms;
use crate::ops::interface::strips::Strips;
use crate::ops::tables::Lists;

/// A miniature of one piece, which the rest of its strip follows. It has the means of so many strips of its band.
fn in_strip(strips: Strips, sides: usize, results: &[Field]) -> Excerpt {
    let (Strips { length, .. }, pieces) = (strips, Items::all(strips.pieces.rows));
    let others = (0..length).map(|k| pieces.port(k, |piece| piece / length * length + (piece + k) % length));
    (Excerpt::default().with(Role::Shared, [strips.pieces, strips.states], others))
        .with(Role::Shared, [strips.means], (0..sides).map(|side| pieces.port(side, |piece| (piece / length) ^ side)))
        .with(Role::Own, results.iter().copied(), pieces.itself())
}

/// The host's copy of a block's faces on an interface, and of what each is made of.
struct FaceParts {
    own: OwnFaces,
    lists: Lists,
    indices: Arc<Vec<u32>>,
    offsets: Arc<Vec<u32>>,
    items: Arc<Vec<u32>>,
}

impl FaceParts {
    fn read(device: &mut Device, tables: &mut Tables, own: OwnFaces, lists: Lists) -> Result<Self> {
        let (indices, offsets) = (tables.get(device, own.indices)?, tables.get(device, lists.offsets)?);
        Ok(Self { own, lists, indices, offsets, items: tables.get(device, lists.items)? })
    }

    fn of(&self, face: usize) -> std::slice::Chunks<'_, u32> {
        let (row, width) = (self.own.first_row + face, self.lists.items.row.width());
        self.items[width * self.offsets[row] as usize..width * self.offsets[row + 1] as usize].chunks(width)
    }

    /// A miniature of one face with these parts, and its row of the fields over the boundary faces.
    fn miniature(&self, faces: &Items, parts: Vec<usize>, results: &[Field]) -> (Excerpt, OwnFaces) {
        let excerpt = (Excerpt::default().indices(self.own.indices, [0]))
            .indices(self.lists.offsets, [0, parts.len() / self.lists.items.row.width()])
            .indices(self.lists.items, parts)
            .with(Role::Own, results.iter().copied(), [faces.port(0, |face| self.indices[face] as usize)]);
        (excerpt, OwnFaces { first_row: 0, ..self.own })
    }

    /// Faces by their number of pieces.
    fn by_pieces(&self) -> Vec<(usize, Items)> {
        Items::by_key(self.indices.len(), |face| Some(self.of(face).len()))
    }

    /// In a miniature, each piece is a strip by itself, and the band's other strip follows it. These are the ports of the
    /// pieces, and of so many strips of each one's band.
    fn piece_ports(&self, faces: &Items, count: usize, strips: Strips, sides: usize) -> [Vec<Port>; 2] {
        let piece = |face: usize, k: usize| self.of(face).nth(k).map_or(0, |part| part[0] as usize);
        let strip =
            |(k, side): (usize, usize)| faces.port(2 * k + side, |face| (piece(face, k) / strips.length) ^ side);
        [
            (0..count).map(|k| faces.port(2 * k, |face| piece(face, k))).collect(),
            (0..count).flat_map(|k| (0..sides).map(move |side| (k, side))).map(strip).collect(),
        ]
    }
}

impl Wired for StripTerms {
    fn classes(&self, device: &mut Device, tables: &mut Tables) -> Result<Vec<Traces>> {
        let (faces, pieces) = (tables.get(device, self.piece_faces)?, Items::all(self.terms.rows));
        let excerpt = (Excerpt::default().indices(self.piece_faces, [0]))
            .with(Role::Shared, [self.samples], [pieces.port(0, |piece| faces[piece] as usize)])
            .with(Role::Own, [self.strips.pieces, self.strips.states, self.terms], pieces.itself());
        Ok(vec![excerpt.trace(*self)?])
    }
}

impl Wired for MixingFluxes {
    fn classes(&self, _: &mut Device, _: &mut Tables) -> Result<Vec<Traces>> {
        Ok(vec![in_strip(self.strips, 2, &[self.exteriors, self.fluxes, self.terms]).trace(*self)?])
    }
}

impl Wired for PortWaves {
    fn classes(&self, _: &mut Device, _: &mut Tables) -> Result<Vec<Traces>> {
        Ok(vec![in_strip(self.strips, 1, &[self.departures, self.terms]).trace(*self)?])
    }
}

impl Wired for BalanceMixing {
    fn classes(&self, device: &mut Device, tables: &mut Tables) -> Result<Vec<Traces>> {
        let parts = FaceParts::read(device, tables, self.own, self.parts)?;
        let class = |(count, faces): (usize, Items)| {
            let [pieces, strips] = parts.piece_ports(&faces, count, self.strips, 2);
            let places = (0..count).map(|k| 2 * k).collect();
            let (excerpt, own) = parts.miniature(&faces, places, &[self.interface_fluxes, self.boundary_data]);
            (excerpt.with(Role::Own, [self.strips.pieces, self.exteriors, self.fluxes], pieces))
                .with(Role::Shared, [self.sums], strips)
                .with(Role::Own, [self.samples], [faces.port(0, |face| self.own.first_row + face)])
                .trace(Self { own, strips: Strips { length: 1, ..self.strips }, ..*self })
        };
        parts.by_pieces().into_iter().map(class).collect()
    }
}

impl Wired for PerturbPort {
    fn classes(&self, device: &mut Device, tables: &mut Tables) -> Result<Vec<Traces>> {
        let parts = FaceParts::read(device, tables, self.own, self.parts)?;
        let class = |(count, faces): (usize, Items)| {
            let [pieces, strips] = parts.piece_ports(&faces, count, self.strips, 1);
            let (excerpt, own) = parts.miniature(&faces, (0..count).map(|k| 2 * k).collect(), &[self.boundary_data]);
            (excerpt.with(Role::Own, [self.strips.pieces, self.departures], pieces))
                .with(Role::Shared, [self.sums, self.strips.means], strips)
                .trace(Self { own, strips: Strips { length: 1, ..self.strips }, ..*self })
        };
        parts.by_pieces().into_iter().map(class).collect()
    }
}

impl Wired for GatherMortars {
    fn classes(&self, device: &mut Device, tables: &mut Tables) -> Result<Vec<Traces>> {
        let Self { flow, mortars, .. } = *self;
        let (parts, cells) =
            (FaceParts::read(device, tables, self.own, self.parts)?, tables.get(device, mortars.cells)?);
        // All the mortars of a face have it on the same side.
        let key =
            |face| Some((parts.of(face).next().map_or(0, |it| it[0] as usize % 2), length_class(parts.of(face).len())));
        let class = |((side, _), faces): ((usize, usize), Items)| {
            let count = faces.max(|face| parts.of(face).len());
            let ports = |first: usize, row: &(dyn Fn(&[u32]) -> u32 + Sync)| -> Vec<_> {
                let port = |k| faces.optional(first + k, |face| Some(row(parts.of(face).nth(k)?) as usize));
                (0..count).map(port).collect()
            };
            let itself = || faces.port(0, |face| self.own.first_row + face);
            let others = ports(1, &|part| cells[part[0] as usize ^ 1]).into_iter().chain([itself()]);
            let places = (0..count).flat_map(|k| [2 * k + side, k]).collect();
            let (excerpt, own) = parts.miniature(&faces, places, &[self.interface_fluxes, self.boundary_data]);
            (excerpt.indices(mortars.cells, (0..count).flat_map(|k| [1 + k; 2])))
                .with(Role::Shared, [Some(flow.state), flow.scalars], others)
                .with(
                    Role::Own,
                    [Some(mortars.normals), Some(self.fluxes), self.scalar_fluxes],
                    ports(0, &|part| part[0] / 2),
                )
                .with(Role::Constant, [self.rotations], ports(0, &|part| part[1]))
                .with(Role::Own, [self.gaps], [itself()])
                .trace(Self { own, ..*self })
        };
        Items::by_key(parts.indices.len(), key).into_iter().map(class).collect()
    }
}
