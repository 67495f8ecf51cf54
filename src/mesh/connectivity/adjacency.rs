//! The cell-to-cell graph: the neighbour across each face, with cells renumbered for locality.
//!
//! The neighbour across a periodic boundary (a *seam*) or a symmetry plane is an *image*: a cell of the mesh,
//! translated, rotated or reflected to where the neighbour would be. Stencils can then treat both kinds of boundary as
//! interior.

use std::marker::PhantomData;

use rayon::prelude::*;

use super::mirror::Mirror;
use super::ordering::places_in;
use super::wall_mapping::{OverWall, OverWalls};
use crate::math::{Mat3, Number, Ragged, Vec3};
use crate::mesh::metrics::Metric;
use crate::mesh::{Mesh, PeriodicPair, Transform, WallSet};

/// Two symmetry faces of a cell are opposite if the cosine between their outward normals is below this.
const FACING: f64 = -0.8;
/// They are parallel, as in a slab but not in a wedge, if it is below this.
const PARALLEL: f64 = -1.0 + 1e-9;

/// A cell, or one of its periodic or mirror images. Image 0 is the cell itself.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Neighbour {
    pub cell: u32,
    pub image: u32,
}

/// A face, as one of its cells sees it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Side {
    /// In the mesh's numbering.
    pub face: u32,
    /// The neighbour. On a boundary that is not periodic, it is the cell itself.
    across: Neighbour,
}

/// The faces and neighbours of each cell. Cells are numbered by their index in `order`, with those of other ranks last.
/// It gives their geometry in numbers of the type `R`.
pub struct Adjacency<'a, R = f64> {
    pub mesh: &'a Mesh,
    /// The mesh's number for each cell.
    pub order: Vec<u32>,
    /// The inverse of that.
    pub places: Vec<u32>,
    pub sides: Ragged<Side>,
    /// The transform of each image that is reached by crossing at most two faces.
    pub images: Vec<Transform>,
    /// `composed[a][b]` is the image reached by crossing a face with image `a`, and then one with image `b`.
    composed: Vec<Vec<u32>>,
    /// For each boundary face, the image in its plane of symmetry, or else 0.
    reflections: Vec<u32>,
    has_seams: bool,
    centres: Vec<Vec3>,
    over_walls: OverWalls,
    numbers: PhantomData<R>,
}

impl<'a> Adjacency<'a> {
    pub fn new(mesh: &'a Mesh, pairs: &[PeriodicPair], mirrors: &[Mirror]) -> Self {
        let order = mesh.part.as_ref().map_or_else(|| mesh.locality_order(), |part| part.order.clone());
        // In a loopback, each cell is there again so many places on.
        let copies = if mesh.ranks().is_loopback() { mesh.cells() } else { 0 };
        let place_of = places_in(order[copies..].iter().map(|&cell| cell as usize));

        let mut images = Images::new(mesh);
        let mut seams = vec![None; mesh.faces() - mesh.interior_faces];
        for pair in pairs {
            let transform = pair.motion.transform();
            let (forward, backward) = (images.number(transform), images.number(transform.inverse()));
            for (first, &second) in mesh.boundaries[pair.boundaries[0]].faces.clone().zip(&pair.partners) {
                for (face, partner, image) in [(first, second as usize, backward), (second as usize, first, forward)] {
                    let cell = place_of.get(mesh.face_cells[partner][0] as usize);
                    seams[face - mesh.interior_faces] = cell.map(|&cell| Neighbour { cell, image });
                }
            }
        }
        let mut reflections = vec![0; seams.len()];
        for mirror in mirrors {
            let image = images.number(mirror.reflection);
            mirror.faces.iter().for_each(|face| reflections[face - mesh.interior_faces] = image);
        }
        let single = images.known.clone();
        let composed = single.iter().map(|a| single.iter().map(|&b| images.number(a.after(b))).collect()).collect();

        let sides = Ragged::from_fn(order.len(), |cell, sides| {
            sides.extend(mesh.cell_faces[order[cell] as usize].iter().map(|&face| {
                let [left, right] = mesh.face_cells[face as usize];
                let plain =
                    Neighbour { cell: place_of[(if left == order[cell] { right } else { left }) as usize], image: 0 };
                let seam = (face as usize).checked_sub(mesh.interior_faces).and_then(|index| seams[index]);
                let mut across = seam.unwrap_or(plain);
                across.cell += if (cell >= copies) != seam.is_some() { copies as u32 } else { 0 };
                Side { face, across }
            }));
        });
        let centres = order.par_iter().map(|&cell| mesh.cell_centres[cell as usize]).collect();
        let (images, has_seams) = (images.known, !pairs.is_empty());
        Self {
            mesh,
            order,
            places: place_of,
            sides,
            images,
            composed,
            reflections,
            has_seams,
            centres,
            over_walls: OverWalls::default(),
            numbers: PhantomData,
        }
    }

    /// Maps the [offsets](Self::offset) in the boundary layers of these walls.
    pub fn mapped_to(self, walls: &[WallSet]) -> Self {
        Self { over_walls: self.mesh.over_walls(&self.order, walls), ..self }
    }

    pub fn cast<R>(self) -> Adjacency<'a, R> {
        let Self { mesh, order, places, sides, images, composed, reflections, has_seams, centres, over_walls, .. } =
            self;
        Adjacency {
            mesh,
            order,
            places,
            sides,
            images,
            composed,
            reflections,
            has_seams,
            centres,
            over_walls,
            numbers: PhantomData,
        }
    }
}

impl<R: Number> Adjacency<'_, R> {
    /// The number of cells on this rank.
    pub fn cells(&self) -> usize {
        self.mesh.cells()
    }

    /// The number that the cell would have on a single rank. Sums are ordered and faces oriented by it, so that
    /// rounding does not depend on the number of ranks.
    pub fn global_index(&self, cell: u32) -> u32 {
        self.mesh.part.as_ref().map_or(cell, |part| part.places[self.order[cell as usize] as usize])
    }

    /// Whether two of this rank's cells may be in one implicit line. A partitioned mesh keeps to the lines in its file,
    /// unless it has periodic seams, which those lines ignore.
    pub fn may_join_in_line(&self, cells: [u32; 2]) -> bool {
        let Some(part) = self.mesh.part.as_ref().filter(|_| !self.has_seams) else { return true };
        let [first, second] = cells.map(|cell| part.lines[self.order[cell as usize] as usize]);
        first == second
    }

    /// The neighbour across one of `cell`'s sides, or `None` on a boundary that is not periodic.
    pub fn across(&self, cell: usize, side: Side) -> Option<Neighbour> {
        (side.across != Neighbour { cell: cell as u32, image: 0 }).then_some(side.across)
    }

    pub fn neighbours(&self, cell: usize) -> impl Iterator<Item = Neighbour> {
        self.sides[cell].iter().filter_map(move |&side| self.across(cell, side))
    }

    /// The cell's own image, if the side lies in a plane of symmetry.
    pub fn mirror_image(&self, cell: usize, side: Side) -> Option<Neighbour> {
        let image = self.reflections[(side.face as usize).checked_sub(self.mesh.interior_faces)?];
        (image != 0).then_some(Neighbour { cell: cell as u32, image })
    }

    /// For a side in a symmetry plane, the smallest cosine between its normal and that of any of the cell's symmetry
    /// sides. For any other side, 1.
    fn cosine_to_opposite_mirror(&self, cell: usize, side: Side) -> f64 {
        if self.mirror_image(cell, side).is_none() {
            return 1.0;
        }
        let mirrors = self.sides[cell].iter().filter(|&&other| self.mirror_image(cell, other).is_some());
        let outward = |side| self.normal(cell, side).map(R::value).unit();
        mirrors.map(|&other| outward(other).dot(outward(side))).fold(1.0, f64::min)
    }

    /// Whether a side is the front or the back of a mesh that is one cell thick between two planes of symmetry:
    /// a slab or a wedge. Such a cell stands for one of a 2D mesh.
    pub fn is_front_or_back(&self, cell: usize, side: Side) -> bool {
        self.cosine_to_opposite_mirror(cell, side) < FACING
    }

    /// The neighbour across a side, or the cell's mirror image if the side is in a symmetry plane. The parallel front
    /// and back of a slab give none, since nothing varies between them.
    pub fn beside(&self, cell: usize, side: Side) -> Option<Neighbour> {
        let image = || self.mirror_image(cell, side).filter(|_| self.cosine_to_opposite_mirror(cell, side) >= PARALLEL);
        self.across(cell, side).or_else(image)
    }

    /// The cell's sides, without the front and back of a slab or a wedge.
    pub fn sides_in_plane(&self, cell: usize) -> impl Iterator<Item = Side> + Clone {
        self.sides[cell].iter().copied().filter(move |&side| !self.is_front_or_back(cell, side))
    }

    /// The sides that [`Self::sides_in_plane`] leaves out.
    pub fn front_and_back(&self, cell: usize) -> impl Iterator<Item = Side> {
        self.sides[cell].iter().copied().filter(move |&side| self.is_front_or_back(cell, side))
    }

    /// The neighbours of `near` across its in-plane sides. If `near` is an image, its transform is applied to them too.
    pub fn around(&self, near: Neighbour) -> impl Iterator<Item = Neighbour> {
        self.around_where(near, |_| true)
    }

    /// The same across only some of those sides.
    pub fn around_where(&self, near: Neighbour, is_wanted: impl Fn(&Side) -> bool) -> impl Iterator<Item = Neighbour> {
        let (cell, composed) = (near.cell as usize, &self.composed[near.image as usize]);
        let beside = self.sides_in_plane(cell).filter(is_wanted).filter_map(move |side| self.beside(cell, side));
        beside.map(|far| Neighbour { image: composed[far.image as usize], ..far })
    }

    #[inline]
    pub fn centre(&self, cell: usize) -> Vec3<R> {
        Metric::CellCentre.vector(self.order[cell] as usize, self.centres[cell])
    }

    #[inline]
    pub fn centre_of(&self, neighbour: Neighbour) -> Vec3<R> {
        let centre = self.centre(neighbour.cell as usize);
        if neighbour.image == 0 { centre } else { self.images[neighbour.image as usize].image_of(centre) }
    }

    /// From the centre of `near` to that of `far`, as gradients in `near` take it. See `wall_mapping.rs`.
    #[inline]
    pub fn offset_between(&self, near: Neighbour, far: Neighbour) -> Vec3<R> {
        let offset = self.centre_of(far) - self.centre_of(near);
        let both = self.over_walls.get(near.cell as usize).zip(self.over_walls.get(far.cell as usize));
        both.map_or(offset, |(of_near, of_far)| self.placed(of_near, near).mapped(&self.placed(of_far, far), offset))
    }

    /// A cell's [`OverWall`], as one of its images has it.
    fn placed(&self, own: &OverWall, it: Neighbour) -> OverWall<R> {
        let found = own.of_cell::<R>(self.order[it.cell as usize] as usize);
        if it.image == 0 { found } else { found.rotated(self.images[it.image as usize].rotation.map(R::of)) }
    }

    /// The same from one of the mesh's own cells.
    pub fn offset(&self, cell: usize, neighbour: Neighbour) -> Vec3<R> {
        self.offset_between(Neighbour { cell: cell as u32, image: 0 }, neighbour)
    }

    pub fn volume(&self, cell: usize) -> R {
        self.mesh.cell_volume(self.order[cell] as usize)
    }

    #[inline]
    pub fn face_centre(&self, side: Side) -> Vec3<R> {
        self.mesh.face_centre(side.face as usize)
    }

    /// The side's normal, pointing out of `cell`, whose length is the face's area.
    #[inline]
    pub fn normal(&self, cell: usize, side: Side) -> Vec3<R> {
        let normal = self.mesh.face_normal(side.face as usize);
        if self.mesh.face_cells[side.face as usize][0] == self.order[cell] { normal } else { -normal }
    }
}

/// Gives each distinct transform a number. They are compared by their effect, since different paths can reach one
/// image: two periodic pairs may have the same motion, and two steps around a 120 degree sector are one step back.
struct Images {
    known: Vec<Transform>,
    middle: Vec3,
    tolerance: f64,
}

impl Images {
    fn new(mesh: &Mesh) -> Self {
        let [low, high] = mesh.bounds();
        Self { known: vec![Transform::IDENTITY], middle: (low + high) * 0.5, tolerance: 1e-9 * (high - low).length() }
    }

    fn number(&mut self, transform: Transform) -> u32 {
        let same = |other: &Transform| {
            let Mat3 { x, y, z } = other.rotation + transform.rotation.scaled(-1.0);
            x.length() + y.length() + z.length() < 1e-6
                && (other.apply(self.middle) - transform.apply(self.middle)).length() < self.tolerance
        };
        let found = self.known.iter().position(same).unwrap_or_else(|| {
            self.known.push(transform);
            self.known.len() - 1
        });
        found as u32
    }
}
