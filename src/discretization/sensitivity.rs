//! Takes the derivatives by the geometry that is on the device back to the mesh's nodes.
//!
//! Nodes on inlets, outlets, far fields and interfaces never move, so what depends on them alone is left out.

use super::domain::{Domain, neighbourhoods};
use super::metrics::Geometry;
use super::part::{Part, is_no_slip};
use super::residual::{Residual, of};
use super::scheme::Scheme;
use super::surroundings;
use crate::Result;
use crate::backend::{Device, Field};
use crate::math::{Real, Taped, Vec3};
use crate::mesh::NearestWall;
use crate::mesh::connectivity::adjacency::Adjacency;
use crate::mesh::connectivity::block::Block;
use crate::mesh::connectivity::stencil::Stencils;
use crate::mesh::metrics::{Cotangents, Sensitivities};
use crate::ops::tiling::Tiling;
use crate::physics::boundary::data::BoundaryData;
use crate::problem::Problem;
use crate::problem::boundary_data::face_motion;

/// One block's fields that depend on the nodes, or the derivatives by them.
struct ShapeFields<T> {
    normals: T,
    arms: T,
    face_speeds: T,
    boundary_data: T,
    side_arms: T,
    gradient_weights: T,
    viscous_weights: T,
    inverse_volumes: T,
    cell_lengths: T,
    surroundings: T,
    frame_speeds: T,
    rings: T,
    works: T,
}

impl ShapeFields<Option<Field>> {
    fn of(part: &Part, residual: &Residual, block: usize) -> Self {
        Self {
            normals: Some(part.faces.normals),
            arms: Some(part.faces.arms),
            face_speeds: part.frame.map(|it| it.speeds),
            boundary_data: Some(residual.conditions[block].boundary_data),
            side_arms: Some(part.sides.arms),
            gradient_weights: part.stencils.map(|it| it.weights),
            viscous_weights: part.viscous_weights,
            inverse_volumes: Some(part.inverse_volumes),
            cell_lengths: part.cell_lengths,
            surroundings: of(&residual.surroundings, block),
            frame_speeds: of(&residual.frame_speeds, block),
            rings: residual.flows[block].rings,
            works: part.atmosphere.map(|it| it.works),
        }
    }

    /// Of each field that the case has.
    fn map<T>(self, mut value: impl FnMut(Field) -> Result<T>) -> Result<ShapeFields<Option<T>>> {
        let mut of = |field: Option<Field>| field.map(&mut value).transpose();
        Ok(ShapeFields {
            normals: of(self.normals)?,
            arms: of(self.arms)?,
            face_speeds: of(self.face_speeds)?,
            boundary_data: of(self.boundary_data)?,
            side_arms: of(self.side_arms)?,
            gradient_weights: of(self.gradient_weights)?,
            viscous_weights: of(self.viscous_weights)?,
            inverse_volumes: of(self.inverse_volumes)?,
            cell_lengths: of(self.cell_lengths)?,
            surroundings: of(self.surroundings)?,
            frame_speeds: of(self.frame_speeds)?,
            rings: of(self.rings)?,
            works: of(self.works)?,
        })
    }
}

/// The derivatives by a field, and its width.
type ByField = Option<(Cotangents, usize)>;

/// The row's numbers times their derivatives. It is formed only if the case has the field.
fn weigh<T: bytemuck::Pod>(by: &ByField, index: usize, row: impl FnOnce() -> T) -> Taped {
    by.as_ref().map_or(Taped::ZERO, |(cotangents, width)| cotangents.weigh(index, *width, row()))
}

/// The same for a cell's list in a table.
fn weigh_list(by: &ByField, tiling: &Tiling, row: usize, fill: impl FnOnce(&mut Vec<Vec3<Taped>>)) -> Taped {
    let mut list = Vec::new();
    by.iter().zip([fill]).for_each(|(_, fill)| fill(&mut list));
    list.into_iter().enumerate().map(|(k, vector)| weigh(by, tiling.entry(row, k), || vector)).sum()
}

/// The host's side of the geometry, which a domain does not keep.
pub struct ShapeChain<'a> {
    problem: &'a Problem,
    scheme: Scheme,
    adjacency: Adjacency<'a, Taped>,
    stencils: Option<Stencils>,
    blocks: Vec<Block>,
    nearest_walls: Vec<NearestWall>,
}

impl<'a> ShapeChain<'a> {
    pub fn new(problem: &'a Problem, scheme: Scheme, domain: &Domain) -> Self {
        let (adjacency, stencils) = neighbourhoods(problem, scheme);
        let blocks =
            domain.parts.iter().map(|it| Block::new(&adjacency, stencils.as_ref(), it.cells.clone(), None)).collect();
        let cells = if problem.case.model.is_viscous() { adjacency.order.len() as u32 } else { 0 };
        let nearest_walls = problem.mesh.nearest_walls(&problem.wall_sets(), &Vec::from_iter(0..cells));
        Self { problem, scheme, adjacency: adjacency.cast(), stencils, blocks, nearest_walls }
    }

    /// Those on the device that depend on the nodes.
    pub fn fields(domain: &Domain, residual: &Residual) -> Result<Vec<Field>> {
        let mut fields: Vec<_> = residual.interfaces.mortars.iter().map(|it| it.arms()).collect();
        for (block, part) in domain.parts.iter().enumerate() {
            ShapeFields::of(part, residual, block).map(|field| {
                fields.push(field);
                Ok(())
            })?;
        }
        Ok(fields)
    }

    /// The derivatives by each of this rank's nodes. They add up over the ranks. `shadow` gives the field that holds those
    /// by one of the [`fields`](Self::fields), and `sensitivities` has any others.
    pub fn pull_back(
        &self,
        (device, domain, residual): (&mut Device, &Domain, &Residual),
        shadow: impl Fn(Field) -> Field,
        mut sensitivities: Sensitivities,
    ) -> Result<Vec<Vec3>> {
        let (problem, mesh) = (self.problem, &self.problem.mesh);
        for (index, (part, block)) in domain.parts.iter().zip(&self.blocks).enumerate() {
            let read =
                |field: Field| Ok((Cotangents(device.read_rows(shadow(field), 0..field.rows)?), field.row.width()));
            self.add_block(part, block, &ShapeFields::of(part, residual, index).map(read)?, &mut sensitivities);
        }
        let mut of_mortars = Vec::new();
        for mortars in &residual.interfaces.mortars {
            let by_arms = device.read_rows(shadow(mortars.arms()), 0..mortars.arms().rows)?;
            of_mortars.extend(mortars.pull_back_arms(problem, &by_arms));
        }
        let (faces, by_centres): (Vec<_>, Vec<_>) =
            of_mortars.into_iter().map(|(face, by)| (face - mesh.interior_faces, by)).unzip();
        let (faces, by_centres) = (mesh.ranks().gather(faces)?, mesh.ranks().gather(by_centres)?);
        sensitivities.add(faces.len(), |index| {
            let cell = mesh.cell_beside(mesh.interior_faces + faces[index]);
            cell.map_or(Taped::ZERO, |cell| mesh.cell_centre::<Taped>(cell).dot(by_centres[index].map(Taped::of)))
        });
        mesh.pull_back_walls(&problem.wall_sets(), &self.nearest_walls, &mut sensitivities);
        Ok(mesh.pull_back_to_nodes(sensitivities))
    }

    fn add_block(&self, part: &Part, block: &Block, by: &ShapeFields<ByField>, sensitivities: &mut Sensitivities) {
        let Self { problem, scheme, ref adjacency, ref stencils, .. } = *self;
        let geometry = Geometry { adjacency, stencils: stencils.as_ref(), block, scales: problem.scales };
        for (first, faces) in [(0, block.interior.items()), (part.faces.first_boundary(), block.boundary.items())] {
            sensitivities.add(faces.len(), |index| {
                weigh(&by.normals, first + index, || geometry.normal(faces[index]))
                    + weigh(&by.arms, first + index, || geometry.arms(faces[index], scheme.kappa))
                    + weigh(&by.face_speeds, first + index, || geometry.face_speed(faces[index], &problem.frames))
            });
        }
        sensitivities.add(part.faces.boundary, |index| {
            let (face, mut data) = (block.boundary.items()[index], BoundaryData::<Taped>::default());
            (data.speed, data.state.velocity) = face_motion(problem, face.side.face as usize);
            data.hoop_damping = geometry.hoop_damping(face);
            weigh(&by.boundary_data, index, || data)
        });

        let (sides, at_faces) = (geometry.side_tiling(), scheme.limits_at_faces(problem));
        let stencils = stencils.as_ref().map(|stencils| (stencils, geometry.stencil_tiling(stencils)));
        sensitivities.add(block.cells.len(), |row| {
            let cell = adjacency.order[geometry.cell(row)] as usize;
            let of_stencil = stencils.as_ref().map_or(Taped::ZERO, |(stencils, tiling)| {
                weigh_list(&by.gradient_weights, tiling, row, |list| geometry.gradient_weights(row, stencils, list))
                    + weigh_list(&by.side_arms, &sides, row, |list| geometry.side_arms(row, at_faces, list))
            });
            let is_no_slip = |face| is_no_slip(problem, face);
            of_stencil
                + weigh_list(&by.viscous_weights, &sides, row, |list| geometry.side_weights(row, &is_no_slip, list))
                + weigh(&by.inverse_volumes, row, || geometry.inverse_volume(row))
                + weigh(&by.cell_lengths, row, || geometry.cell_length(row))
                + weigh(&by.surroundings, row, || surroundings::of_cell::<Taped>(problem, cell))
                + weigh(&by.frame_speeds, row, || surroundings::frame_velocity::<Taped>(problem, cell).length())
                + weigh(&by.rings, row, || surroundings::ring::<Taped>(problem, cell))
        });
        if let Some(atmosphere) = part.atmosphere {
            sensitivities
                .add(atmosphere.works.rows, |row| weigh(&by.works, row, || geometry.work(row, atmosphere.gravity)));
        }
    }
}
