//! The walls' nodes as variables of a design.

use std::sync::Arc;

use super::Problem;
use super::conditions::BoundaryConditions;
use crate::case::{Condition, Wall, WallHeat};
use crate::math::Vec3;
use crate::mesh::deformation::Deformation;
use crate::{InputError, Result};

impl Problem {
    pub(crate) fn deformation(&self) -> &Deformation {
        self.deformation.get_or_init(|| {
            let walls: Vec<_> = self.conditions.wall_faces().collect();
            Deformation::new(&self.mesh, &walls, &self.conditions.mirrors(), &self.pairs)
        })
    }

    /// Whether the same boundaries are walls, and the same ones symmetry planes.
    pub(super) fn has_boundaries_like(&self, other: &BoundaryConditions) -> bool {
        (self.conditions.walls(), self.conditions.symmetry_planes()) == (other.walls(), other.symmetry_planes())
    }

    /// Each node of the walls: its number in the mesh's file, from 0, and where it is. Every rank has them all.
    pub fn wall_nodes(&self) -> Vec<(usize, Vec3)> {
        let (faces, numbers) = (self.conditions.wall_faces(), self.mesh.node_numbering());
        let nodes = self.mesh.nodes_of(faces).into_iter();
        nodes.map(|node| (numbers.number(node as usize), self.mesh.nodes[node as usize])).collect()
    }

    /// The same case once each of the [`wall_nodes`](Self::wall_nodes) has moved by its displacement, with the volume
    /// following. A move that would fold a cell is refused.
    pub fn with_walls_moved(&self, displacements: &[Vec3]) -> Result<Self> {
        let (deformation, given) = (self.deformation(), displacements.len());
        let wanted = deformation.wall_nodes.len();
        if given != wanted {
            return Err(InputError::new(format!("there are {given} displacements for {wanted} wall nodes")).into());
        } else if let Some(row) = displacements.iter().position(|it| !it.length().is_finite()) {
            return Err(InputError::new(format!("the displacement in row {row} is {}", displacements[row])).into());
        }
        let mesh = self.mesh.moved(&deformation.apply(displacements))?;
        let digest = mesh.digest()?;
        Self::on(self.case.clone(), Arc::new(mesh), digest, self.pairs.clone(), Some(self))
    }

    /// Refuses a gradient by the shape that would leave out a part.
    pub(crate) fn check_shape_gradient(&self) -> Result<()> {
        let varies = |condition: &Condition| matches!(condition, Condition::Wall(Wall { heat: WallHeat::Temperature(it), .. }) if it.constant().is_none());
        let key = match self.conditions.boundaries_where(varies).first() {
            Some(&wall) => vec!["boundary", &self.mesh.boundaries[wall].name, "temperature"],
            None if self.case.source.is_some() => vec!["source"],
            None => return Ok(()),
        };
        let message =
            format!("there is no gradient by the wall nodes with a `{}` that is given by position", key.join("."));
        Err(self.case.error_at(&key, message).into())
    }
}
