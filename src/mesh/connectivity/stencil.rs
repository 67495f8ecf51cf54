//! Gradient stencils and their weights, for unweighted least squares and Green-Gauss.
//!
//! Both methods take the form ∇u = Σⱼ wⱼ (uⱼ − u), over the cells j of a stencil. `least_squares.rs` gives the weights
//! of the first. For Green-Gauss, wⱼ = f S / V, where S is the face's area vector, V is the cell's volume, and f
//! interpolates linearly to the face, by distances along its normal. A cell that lacks a neighbour, as at a wall, uses
//! least squares instead. Nothing here depends on how the mesh is numbered or rotated.

use super::adjacency::{Adjacency, Neighbour};
use super::least_squares::Fit;
use crate::math::{Number, Ragged, Vec3};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GradientMethod {
    /// Least squares over face neighbours.
    Compact,
    /// Least squares over cells up to two faces away.
    Wide,
    /// Wide on triangles, and on the cells that have them as faces: tetrahedra, prisms and pyramids. Their few face
    /// neighbours barely fix a gradient, and a fit to those alone can be unstable. It is compact on the rest.
    WideOnTriangles,
    GreenGauss,
}

pub struct Stencils {
    method: GradientMethod,
    pub cells: Ragged<Neighbour>,
}

impl Stencils {
    /// A plane of symmetry is a mirror: a cell has the stencil that it would have in the whole mesh.
    pub fn new(adjacency: &Adjacency, method: GradientMethod) -> Self {
        let cells = Ragged::from_fn(adjacency.cells(), |cell, stencil| {
            in_plane(adjacency, cell, method, stencil);
            stencil.extend(adjacency.front_and_back(cell).filter_map(|side| adjacency.beside(cell, side)));
        });
        Self { method, cells }
    }

    /// Appends the weight wⱼ of each cell in the stencil of `cell`.
    pub fn weights<R: Number>(&self, adjacency: &Adjacency<R>, cell: usize, weights: &mut Vec<Vec3<R>>) {
        let (stencil, centre) = (&self.cells[cell], adjacency.centre(cell));
        let offsets = stencil.iter().map(|&neighbour| adjacency.offset(cell, neighbour));
        let sides = adjacency.sides_in_plane(cell);
        if self.method == GradientMethod::GreenGauss && sides.clone().all(|side| adjacency.beside(cell, side).is_some())
        {
            weights.extend(sides.chain(adjacency.front_and_back(cell)).zip(offsets).map(|(side, offset)| {
                let normal = adjacency.normal(cell, side);
                let near = (adjacency.face_centre(side) - centre).dot(normal).abs();
                let far = (offset.dot(normal) - near).abs();
                let (mesh, face) = (adjacency.mesh, side.face as usize);
                let in_plane = mesh.cell_depth(centre) / mesh.face_depth_at(face, adjacency.face_centre(side));
                normal * (in_plane * near / (near + far) / adjacency.volume(cell))
            }));
        } else {
            let fit = fit(adjacency, cell, stencil);
            weights.extend(offsets.map(|offset| fit.weight(offset)));
        }
    }
}

/// Builds a cell's stencil, apart from the mirror images in the front and back of a wedge. A least-squares stencil that
/// does not span every direction is widened, if that raises its rank.
fn in_plane(adjacency: &Adjacency, cell: usize, method: GradientMethod, stencil: &mut Vec<Neighbour>) {
    let itself = Neighbour { cell: cell as u32, image: 0 };
    stencil.extend(adjacency.around(itself));
    let (near, sides) = (stencil.len(), adjacency.sides_in_plane(cell).count());
    let dimension = adjacency.mesh.dimension.saturating_sub((adjacency.sides[cell].len() - sides) / 2);
    let simplex = dimension > 1 && sides == dimension + 1;
    let has_triangles = simplex || (dimension == 3 && sides == 5);
    let is_wide = method == GradientMethod::Wide || (method == GradientMethod::WideOnTriangles && has_triangles);
    // At a boundary the face neighbours lie to one side, and a fit to them alone can be unstable too.
    if near < sides || is_wide {
        // A second neighbour that two face neighbours lead to has an edge or a corner in common with the cell. Around a
        // simplex or a pyramid, every second neighbour has. So has each one in a prism's own layer.
        let is_prism = has_triangles && !simplex && across_quadrilaterals(adjacency, itself).count() > 1;
        widen(adjacency, cell, stencil, near, if has_triangles && !is_prism { 1 } else { 2 });
        if is_prism && is_wide {
            let in_layer = across_quadrilaterals(adjacency, itself).flat_map(|it| across_quadrilaterals(adjacency, it));
            add_new(adjacency, cell, stencil, in_layer.collect(), 1);
        }
    } else if method == GradientMethod::GreenGauss {
        return;
    }
    let rank = fit(adjacency, cell, stencil).rank;
    if rank < dimension {
        let mut whole = stencil[..near].to_vec();
        widen(adjacency, cell, &mut whole, near, 1);
        if fit(adjacency, cell, &whole).rank > rank {
            *stencil = whole;
        }
    }
}

/// Adds the second neighbours that touch at least `paths` of the face neighbours, which are the stencil's first `near`.
fn widen(adjacency: &Adjacency, cell: usize, stencil: &mut Vec<Neighbour>, near: usize, paths: usize) {
    let far = stencil[..near].iter().flat_map(|&neighbour| adjacency.around(neighbour)).collect();
    add_new(adjacency, cell, stencil, far, paths);
}

/// A prism's neighbours within its own layer.
fn across_quadrilaterals(adjacency: &Adjacency, near: Neighbour) -> impl Iterator<Item = Neighbour> {
    adjacency.around_where(near, |side| adjacency.mesh.face_nodes[side.face as usize].len() == 4)
}

/// Adds each cell that is at least `paths` times among `far`, and is not in the stencil yet.
fn add_new(adjacency: &Adjacency, cell: usize, stencil: &mut Vec<Neighbour>, mut far: Vec<Neighbour>, paths: usize) {
    let itself = Neighbour { cell: cell as u32, image: 0 };
    far.retain(|neighbour| *neighbour != itself && !stencil.contains(neighbour));
    far.sort_unstable_by_key(|neighbour| (adjacency.global_index(neighbour.cell), neighbour.image));
    stencil.extend(far.chunk_by(|a, b| a == b).filter(|same| same.len() >= paths).map(|same| same[0]));
}

fn fit<R: Number>(adjacency: &Adjacency<R>, cell: usize, stencil: &[Neighbour]) -> Fit<R> {
    let centre = adjacency.centre(cell);
    let arms = adjacency.sides[cell].iter().map(|&side| adjacency.face_centre(side) - centre);
    Fit::new(adjacency.mesh.dimension, arms, stencil.iter().map(|&neighbour| adjacency.offset(cell, neighbour)))
}
