use rayon::prelude::*;

use super::amounts::change_in_amounts;
use super::boundary_face::on_boundary;
use super::closure::{Closure, Point};
use super::interior_face::InteriorFaces;
use super::store::{across, entries};
use super::{Float, Mirror, Store};
use crate::backend::TILE;
use crate::backend::kernels::rows::{Arms, Given, Unknowns, equations_of, flow_part, unknowns_of};
use crate::backend::kernels::{BoundaryKind, Jacobian};
use crate::case::Model;
use crate::math::{Mat3, Vec3};
use crate::physics::gas::{Primitive, add, conserved, times, turned_state};

/// A face, as one of its cells sees it.
struct Seen<R> {
    face: usize,
    /// To the other cell, or to a boundary face.
    offset: Vec3<R>,
    normal: Vec3<R>,
    /// -1 if the cell is on the face's right.
    sign: R,
    /// A speed of scalar dissipation.
    damping: R,
}

/// Behind a pointer, so that its three calls share one copy.
type Outflow<'a, R> = dyn Fn(&Seen<R>, &Point<R>, &Point<R>) -> Unknowns<R> + Sync + 'a;

/// Where one slot's blocks go. Its couplings lie a tile of blocks apart.
struct Blocks<'a> {
    lower: &'a mut [f32],
    diagonal: &'a mut [f32],
    upper: &'a mut [f32],
    couplings: &'a mut [f32],
}

impl Mirror for Jacobian {
    fn run<R: Float, N: Float>(&self, store: &Store) {
        Closure::<R>::with(store, self.flow, |closure| self.assemble::<R, N>(store, closure));
    }
}

impl Jacobian {
    fn assemble<R: Float, N: Float>(&self, store: &Store, closure: Closure<R>) {
        let (size, step) = (self.lines.size, R::of(self.step));
        let side_offsets = &*store.read::<u32>(self.sides.table.offsets);
        let side_faces = &*store.read::<u32>(self.sides.faces);
        let face_cells = &*store.read::<[u32; 2]>(self.faces.cells);
        let face_arms = &*store.read::<Arms<N>>(self.faces.arms);
        let normals = &*store.read::<Vec3<R>>(self.faces.normals);
        let kinds = &*store.read::<u32>(self.conditions.kinds);
        let given = &*store.read::<Given<R>>(self.conditions.given);
        let shocks = &*store.read_any::<R>(self.flow.shocks);
        let speeds = &*store.read_any::<R>(self.flow.face_speeds());
        let faces = InteriorFaces { flux: self.flux, gas: closure.gas, shocks, speeds };
        let origins = &*store.read_any::<[u32; 2]>(self.ghosts.map(|ghosts| ghosts.origins));
        let rotations = &*store.read_any::<Mat3<R>>(self.ghosts.and_then(|ghosts| ghosts.rotations));
        let spin = self.flow.frame.map_or(Vec3::ZERO, |frame| frame.spin.map(R::of));
        let distances = &*store.read_any::<R>(self.distances);
        let inverse_volumes = &*store.read::<R>(self.inverse_volumes);
        let weights = &*store.read::<Unknowns<R>>(self.base.weights);
        let inertia = &*store.read::<Unknowns<R>>(self.base.inertia);
        let [damping, source_damping, time_rate] = store.read::<[R; 3]>(self.damping)[0];
        let slot_cells = &*store.read::<u32>(self.lines.cells);
        let turns = &*store.read::<[u32; 2]>(self.lines.turns);

        // With no slopes, a face sees only the difference between its two cells.
        let thin = |cell: usize| {
            let mut point = closure.point(cell);
            point.transport.slopes = Default::default();
            point
        };
        // One unknown moved by a finite difference, as a ghost with this rotation feels it. The viscosities stay.
        let nudged = |point: &Point<R>, sizes: &Unknowns<R>, unknown: usize, rotation: Option<&Mat3<R>>| {
            let mut change = [R::ZERO; 7];
            change[unknown] = step * sizes[unknown];
            let by = flow_part(change);
            let by = rotation.map_or(by, |&rotation| turned_state(by, rotation));
            let state = Primitive {
                density: point.state.density + by.density,
                velocity: point.state.velocity + by.velocity,
                pressure: point.state.pressure + by.pressure,
            };
            Point { state, turbulence: [0, 1].map(|i| point.turbulence[i] + change[5 + i]), transport: point.transport }
        };
        // Per area.
        let outflow: &Outflow<'_, R> = &|seen, own, other| {
            if let Some(index) = seen.face.checked_sub(self.faces.first_boundary()) {
                let kind = BoundaryKind::ALL[kinds[index] as usize];
                let (surface, exchange) =
                    on_boundary(&closure, kind, own, own.state, given[index], seen.offset, seen.normal);
                return equations_of(surface.flux, exchange);
            }
            let fall = add(conserved(closure.gas, own.state), times(conserved(closure.gas, other.state), -R::ONE));
            let flux = add(
                faces.inviscid_flux(seen.face, face_cells[seen.face], [own.state, other.state], seen.normal, seen.sign),
                times(fall, seen.damping),
            );
            if closure.model == Model::Euler {
                return equations_of(flux, [R::ZERO; 2]);
            }
            let (viscous, exchange) = closure.viscous_face(own, other, seen.offset, seen.normal, flux.mass);
            equations_of(add(flux, viscous), exchange.left)
        };

        let kernel = |slot: usize, cell: usize, blocks: Blocks| {
            let (own, whole) = (thin(cell), closure.point(cell));
            let sizes = closure.sizes(&own);
            let put = |block: &mut [f32], j: usize, column: Unknowns<R>| {
                (0..size).for_each(|i| block[i * size + j] = (column[i] * weights[cell][i] / step).cast());
            };

            // Time, pseudo-time, the frame, and those sources that damp.
            // The others would take from the diagonal what relaxation needs.
            let mut diagonal = [[R::ZERO; 7]; 7];
            for (j, column) in diagonal.iter_mut().enumerate().take(size) {
                let moved = nudged(&whole, &sizes, j, None);
                let [before, after] = [&whole, &moved].map(|point| unknowns_of(point.state, point.turbulence));
                let change = change_in_amounts(closure.gas, before, after);
                let turning = spin.cross(flow_part(change).velocity);
                let turning = unknowns_of(Primitive { velocity: turning, ..Primitive::default() }, [R::ZERO; 2]);
                *column = std::array::from_fn(|i| {
                    inertia[cell][i] * change[i] + (time_rate * change[i] + turning[i]) / inverse_volumes[cell]
                });
                if j >= 5 {
                    let [before, after] =
                        [&whole, &moved].map(|point| closure.turbulence_sources(point, distances[cell])[j - 5]);
                    column[j] = column[j]
                        + ((before - after).max(R::ZERO)
                            + ((before - after).abs() + before.abs() * step) * source_damping)
                            / inverse_volumes[cell];
                }
            }

            blocks.lower.fill(0.0);
            blocks.upper.fill(0.0);
            let mut couplings = blocks.couplings.chunks_mut(TILE * size * size);
            let sides = || {
                entries(side_offsets, cell)
                    .map(|entry| side_faces[entry] as usize)
                    .take_while(|side| side / 2 != self.faces.interior)
            };
            let damping =
                damping * sizes[1] * sides().fold(R::of(1e30), |least, side| least.min(normals[side / 2].length()));
            for (k, side) in (0..).zip(sides()) {
                let (face, sign) = (side / 2, [R::ONE, -R::ONE][side % 2]);
                let (interior, Arms { left, right }, area) =
                    (face < self.faces.interior, face_arms[face], normals[face].length());
                let offset = (if interior { left - right } else { left }).map(N::cast) * sign;
                let seen = Seen { face, offset, normal: normals[face] * (sign / area), sign, damping: damping / area };
                let row = across(face_cells[face], side);
                let (other, origin) = (thin(row), row.checked_sub(self.flow.cells).map(|ghost| origins[ghost]));
                let base = outflow(&seen, &own, &other);
                let change =
                    |found: Unknowns<R>| -> Unknowns<R> { std::array::from_fn(|i| (found[i] - base[i]) * area) };
                for (j, column) in diagonal.iter_mut().enumerate().take(size) {
                    let change = change(outflow(&seen, &nudged(&own, &sizes, j, None), &other));
                    *column = std::array::from_fn(|i| column[i] + change[i]);
                }
                if !interior {
                    continue;
                }
                let (sizes, rotation) =
                    (closure.sizes(&other), origin.and_then(|[_, turn]| rotations.get(turn as usize)));
                let column = |j: usize| change(outflow(&seen, &own, &nudged(&other, &sizes, j, rotation)));
                let block = match turns[slot] {
                    // In a passage one cell wide, a cell is its own neighbour.
                    _ if origin.is_some_and(|[source, _]| source as usize == cell) => None,
                    [back, _] if back == k => Some(&mut *blocks.lower),
                    [_, on] if on == k => Some(&mut *blocks.upper),
                    _ => couplings.next(),
                };
                match block {
                    Some(block) => (0..size).for_each(|j| put(block, j, column(j))),
                    None => (0..size).for_each(|j| {
                        let change = column(j);
                        diagonal[j] = std::array::from_fn(|i| diagonal[j][i] + change[i]);
                    }),
                }
            }
            (0..size).for_each(|j| put(blocks.diagonal, j, diagonal[j]));
        };

        let block = size * size;
        let [mut lower, mut diagonal, mut upper, mut couplings] =
            [self.lower, self.diagonal, self.upper, self.lines.couplings].map(|field| store.write::<f32>(field));
        let mut rest = &mut *couplings;
        let offsets = store.read::<u32>(self.lines.table.offsets);
        let couplings: Vec<_> =
            offsets.windows(2).flat_map(|ends| rest.split_off_mut(..(ends[1] - ends[0]) as usize * block)).collect();
        let [lower, diagonal, upper] =
            [&mut lower, &mut diagonal, &mut upper].map(|field| field.par_chunks_mut(TILE * block));
        (lower, diagonal, upper, couplings).into_par_iter().enumerate().for_each(
            |(tile, (lower, diagonal, upper, couplings))| {
                for (lane, slot) in (tile * TILE..)
                    .take(TILE)
                    .enumerate()
                    .filter(|&(_, slot)| (slot_cells[slot] as usize) < self.flow.cells)
                {
                    let [lower, diagonal, upper] =
                        [&mut *lower, &mut *diagonal, &mut *upper].map(|blocks| &mut blocks[lane * block..][..block]);
                    let couplings = couplings.get_mut(lane * block..).unwrap_or_default();
                    kernel(slot, slot_cells[slot] as usize, Blocks { lower, diagonal, upper, couplings });
                }
            },
        );
    }
}
