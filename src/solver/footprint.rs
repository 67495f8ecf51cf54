//! The memory that a problem needs, from its counts alone, so that one that cannot fit is refused before any work.

use rayon::prelude::*;

use super::{Options, Problem};
use crate::backend::Widths;
use crate::case::{Case, MeshSource, ShockFix};
use crate::discretization::scheme::Scheme;
use crate::discretization::surroundings;
use crate::linear::fgmres::ASSURED_ITERATIONS;
use crate::math::Row;
use crate::mesh::connectivity::stencil::GradientMethod;
use crate::mesh::{BoxMesh, BoxShape, Mesh};
use crate::ops::implicit::packing::Packing;
use crate::ops::rows::ModelRows;
use crate::ops::rows::{Arms, Load, Measure};
use crate::physics::boundary::data::{BoundaryData, Surface};
use crate::physics::gas::{Conserved, Primitive};
use crate::physics::reconstruction::Gradient;
use crate::{Result, memory};

/// On the host, from the peaks of runs on boxes: the mesh, and what set-up and output hold beside it.
const MESH_BYTES_PER_SIDE: f64 = 60.0;
const HOST_BYTES_PER_CELL: f64 = 250.0;
const HOST_BYTES_PER_STENCIL_ENTRY: f64 = 12.0;

/// A cell at a boundary has a wider stencil, to which its whole tile is padded.
const STENCIL_ENTRIES_PER_BOUNDARY_FACE: f64 = 20.0;

/// The fraction of faces that lie between two cell groups, and so are stored twice in a fused face loop.
const FRACTION_IN_TWO_GROUPS: f64 = 0.22;

/// What the implicit method keeps: vectors of all the unknowns, packed vectors in f32, and the Jacobian blocks of each
/// cell beside its diagonal and the one for each side.
const NEWTON_VECTORS: f64 = 7.0;
const PACKED_VECTORS: f64 = 7.0;
const PADDING_BLOCKS: f64 = 0.7;
/// The coarse levels of multigrid add this fraction to the blocks, in 2D and in 3D.
const COARSE_BLOCKS: [f64; 2] = [0.6, 0.4];
/// The fraction of the first level's blocks in its largest group of lines, and the most bytes that those come to.
const LARGEST_GROUP: f64 = 0.5;
const MAX_GROUP_BYTES: f64 = 3.2e9;
/// The FGMRES basis. A hard solve adds more vectors, as far as there is room.
const KRYLOV_VECTORS: f64 = 2.0 * ASSURED_ITERATIONS as f64;

/// The counts of a mesh. They are in f64, which no box overflows.
#[derive(Debug, Clone, Copy)]
struct Counts {
    dimension: f64,
    cells: f64,
    /// Triangles or tetrahedra.
    simplices: f64,
    /// With pyramids, which also have five faces.
    prisms: f64,
    /// Each face, once for each of its cells.
    sides: f64,
    boundary_faces: f64,
}

impl Counts {
    fn of_mesh(mesh: &Mesh) -> Self {
        let with_faces =
            |count| (0..mesh.cells()).into_par_iter().filter(|&it| mesh.cell_faces[it].len() == count).count() as f64;
        Self {
            dimension: mesh.dimension as f64,
            cells: mesh.cells() as f64,
            simplices: with_faces(mesh.dimension + 1),
            prisms: if mesh.dimension == 3 { with_faces(5) } else { 0.0 },
            sides: mesh.cell_faces.offsets()[mesh.cells()] as f64,
            boundary_faces: (mesh.interior_faces..mesh.faces()).filter_map(|face| mesh.cell_beside(face)).count()
                as f64,
        }
    }

    fn of_box(&BoxMesh { shape, cubes, .. }: &BoxMesh) -> Self {
        // Cells in a cube, sides of a cell, and the faces on a side of the cube across each axis.
        let (cells, sides, faces): (f64, f64, &[f64]) = match shape {
            BoxShape::Quad => (1.0, 4.0, &[1.0; 2]),
            BoxShape::Tri => (2.0, 3.0, &[1.0; 2]),
            BoxShape::Hex => (1.0, 6.0, &[1.0; 3]),
            BoxShape::Tet => (6.0, 4.0, &[2.0; 3]),
            BoxShape::Prism => (2.0, 5.0, &[1.0, 1.0, 2.0]),
        };
        let (dimension, along) = (shape.dimension() as f64, &cubes.map(|count| count as f64)[..shape.dimension()]);
        let cubes: f64 = along.iter().product();
        Self {
            dimension,
            cells: cubes * cells,
            simplices: if sides == dimension + 1.0 { cubes * cells } else { 0.0 },
            prisms: if shape == BoxShape::Prism { cubes * cells } else { 0.0 },
            sides: cubes * cells * sides,
            boundary_faces: along.iter().zip(faces).map(|(count, faces)| 2.0 * faces * cubes / count).sum(),
        }
    }

    fn stencil_entries(self, gradient: Option<GradientMethod>) -> f64 {
        // A wide stencil has 9 triangles, 16 tetrahedra, 17 prisms, 8 quadrilaterals or 18 hexahedra.
        let corners = self.dimension + 1.0;
        let on_triangles = self.simplices * corners * corners + self.prisms * 17.0;
        let other_sides = self.sides - self.simplices * corners - self.prisms * 5.0;
        let wide = on_triangles + other_sides * self.dimension;
        let inside = match gradient {
            None => return 0.0,
            Some(GradientMethod::Wide) => wide,
            Some(GradientMethod::WideOnTriangles) => on_triangles + other_sides,
            Some(GradientMethod::Compact | GradientMethod::GreenGauss) => self.sides,
        };
        wide.min(inside + self.boundary_faces * STENCIL_ENTRIES_PER_BOUNDARY_FACE)
    }
}

/// The bytes of all fields on a backend.
fn field_bytes(counts: Counts, case: &Case, scheme: Scheme) -> f64 {
    let Widths { real, narrow, .. } = scheme.widths();
    let [reals, narrows] = [real, narrow]
        .map(|element| move |rows: &[Row]| rows.iter().map(|row| (row.width() * element.bytes()) as f64).sum::<f64>());
    let (word, rows) = (size_of::<u32>() as f64, ModelRows::of(case.model));

    let mut cell = reals(&[Row::of::<Primitive>(), Row::of::<Measure>(), Row::Scalar, Row::Scalar]);
    let mut face = 2.0 * word + reals(&[Row::Vector]) + narrows(&[Row::of::<Arms>()]);
    let mut side = word + narrows(&[Row::Vector]);
    *(if scheme.atomic || scheme.fused { &mut cell } else { &mut face }) += reals(&[Row::of::<Conserved>()]);
    if scheme.fused {
        cell += reals(&[Row::of::<Primitive>()]);
        face *= 1.0 + FRACTION_IN_TWO_GROUPS;
    }
    if scheme.gradient.is_some() {
        cell += narrows(&[Row::of::<Gradient>()]);
    }
    if scheme.shock_fix != ShockFix::None {
        cell += narrows(&[Row::Scalar]);
    }
    if case.model.is_viscous() {
        cell += reals(&[rows.transport]) + narrows(&[Row::Vector]);
        side += reals(&[Row::Vector]);
    }
    if case.model.has_scalars() {
        cell += reals(&[rows.scalars, surroundings::row(case)]);
        face += reals(&[rows.scalar_fluxes]);
    }
    if case.is_axisymmetric || case.has_volume_forces() {
        cell += reals(&[rows.unknowns]);
    }
    if case.march.is_implicit() {
        let velocities = if case.is_axisymmetric { 3 } else { counts.dimension as usize };
        let size = Packing::new(case.model.equations(), velocities).size as f64;
        // A block is kept in f16, and has two indices that lead to its coarse one. In f32, it is kept on the coarse levels,
        // and on the first only for the group whose turn it is.
        let (coarse, in_f32) = (COARSE_BLOCKS[counts.dimension as usize - 2], (size * size / 4.0).ceil() * 4.0 * word);
        let in_turn = LARGEST_GROUP.min(MAX_GROUP_BYTES / (counts.sides * in_f32));
        let block = (size * size * 0.5 + 2.0) * word * (1.0 + coarse) + in_f32 * (coarse + in_turn);
        cell += NEWTON_VECTORS * reals(&[rows.unknowns]) + (PACKED_VECTORS + KRYLOV_VECTORS) * size * word;
        // With the reference Mach number and the length that it needs.
        cell += in_f32 * (1.0 + coarse) + PADDING_BLOCKS * block + reals(&[Row::Scalar; 2]);
        side += block + word;
    } else {
        cell += reals(&[Row::of::<Primitive>()]);
    }
    counts.cells * cell
        + counts.sides * side
        + (counts.sides + counts.boundary_faces) / 2.0 * face
        + counts.boundary_faces * reals(&[Row::of::<BoundaryData>(), Row::of::<Surface>(), Row::of::<Load>()])
        + counts.stencil_entries(scheme.gradient) * (word + narrows(&[Row::Vector]))
}

/// An estimate, in bytes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Footprint {
    cells: f64,
    /// On the backend.
    pub fields: f64,
    /// The most that the host holds beside them, and does not hold yet.
    host: f64,
    /// The ranks on the host, which need about as much each.
    ranks_on_node: f64,
}

impl Footprint {
    pub fn of(problem: &Problem, scheme: Scheme) -> Self {
        let ranks_on_node = problem.mesh.ranks().count_on_node() as f64;
        Self { ranks_on_node, ..Self::new(Counts::of_mesh(&problem.mesh), &problem.case, scheme) }
    }

    fn new(counts: Counts, case: &Case, scheme: Scheme) -> Self {
        let stencils = counts.stencil_entries(scheme.gradient) * HOST_BYTES_PER_STENCIL_ENTRY;
        let host = counts.cells * HOST_BYTES_PER_CELL + stencils;
        Self { cells: counts.cells, fields: field_bytes(counts, case, scheme), host, ranks_on_node: 1.0 }
    }

    /// A GPU whose memory is unknown passes, and fails when it runs out.
    pub fn ensure_room(self, options: &Options) -> Result<()> {
        let Some(adapter) = &options.adapter else { return self.ensure_host_room(1) };
        if let Some(free) = adapter.free_memory() {
            memory::ensure_room_on(&format!("the GPU {}", adapter.name), free, &self.work(), self.fields as u64)?;
        }
        self.ensure_host_room(adapter.kind.shares_host_memory().into())
    }

    fn ensure_host_room(self, copies: u8) -> Result<()> {
        let work = Self { cells: self.ranks_on_node * self.cells, ..self }.work();
        memory::ensure_room(&work, (self.ranks_on_node * (self.host + f64::from(copies) * self.fields)) as u64)
    }

    fn work(self) -> String {
        format!("solving on {} cells", self.cells)
    }
}

/// Refuses a problem whose set-up and `copies` of whose fields would not fit in the host's memory.
pub(crate) fn ensure_host_room(problem: &Problem, copies: u8) -> Result<()> {
    Footprint::of(problem, Options::default().scheme(&problem.case)?).ensure_host_room(copies)
}

/// Refuses a case on a box that would not fit in memory, before [`Problem::new`] generates the box.
/// A mesh file passes: [`Solver::new`](super::Solver::new) checks every problem.
pub fn ensure_room_for_box(case: &Case, options: &Options) -> Result<()> {
    let MeshSource::Box(shape) = &case.mesh.source else { return Ok(()) };
    let counts = Counts::of_box(shape);
    let footprint = Footprint::new(counts, case, options.scheme(case)?);
    Footprint { host: footprint.host + counts.sides * MESH_BYTES_PER_SIDE, ..footprint }.ensure_room(options)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::solver::Solver;

    fn case(shape: &str, cubes: &[usize], settings: &str) -> Case {
        let sides = &["xmin", "xmax", "ymin", "ymax", "zmin", "zmax"][..2 * cubes.len()];
        let kind = |side| if side == "ymin" { "wall" } else { "farfield" };
        let boundaries: String = sides.iter().map(|&it| format!("boundary.{it}.type = '{}'\n", kind(it))).collect();
        let text =
            format!("mesh.box = {{ shape = '{shape}', cubes = {cubes:?} }}\nfreestream.mach = 0.5\n{boundaries}");
        Case::parse(&text, &settings.split_whitespace().map(String::from).collect::<Vec<_>>()).unwrap()
    }

    fn counts_of_box(case: &Case) -> Counts {
        let MeshSource::Box(shape) = &case.mesh.source else { unreachable!() };
        Counts::of_box(shape)
    }

    #[test]
    fn the_estimate_is_near_what_a_solver_allocates() {
        let cases: [(_, &[_], _); 8] = [
            ("tet", &[16, 17, 18], "unsteady.end_time=1"),
            ("tet", &[16, 17, 18], "unsteady.end_time=1 numerics.gradient=least_squares numerics.precision=f32"),
            ("hex", &[30, 31, 32], "unsteady.end_time=1 numerics.scatter=atomic numerics.precision=f64"),
            ("hex", &[30, 31, 32], "unsteady.end_time=1 physics.model=wale numerics.gradient=least_squares_wide"),
            ("prism", &[20, 21, 22], "steady.method=explicit numerics.order=1"),
            ("tri", &[100, 90], ""),
            ("quad", &[40, 400], "physics.model=sst"),
            ("hex", &[16, 120, 16], "physics.model=sa"),
        ];
        let ratios = cases.map(|(shape, cubes, settings)| {
            let problem = Arc::new(Problem::new(case(shape, cubes, settings)).unwrap());
            let counts = Counts::of_mesh(&problem.mesh);
            assert_eq!(format!("{:?}", counts_of_box(&problem.case)), format!("{counts:?}"));
            let system = Solver::new(problem.clone(), &Options::default()).unwrap().system;
            let vector =
                counts.cells * (crate::discretization::domain::packing_for(&problem).size * size_of::<f32>()) as f64;
            let yet_to_come = if problem.is_implicit() { KRYLOV_VECTORS * vector } else { 0.0 };
            (Footprint::of(&problem, system.scheme).fields - yet_to_come) / system.device.allocated_bytes() as f64
        });
        assert!(ratios.iter().all(|ratio| (0.88..1.12).contains(ratio)), "{ratios:.2?}");
    }

    #[test]
    fn a_hundred_million_tetrahedra_fit_a_card_of_80_gb_and_a_host_of_128() {
        let case = case("tet", &[256; 3], "unsteady.end_time=1");
        let counts = counts_of_box(&case);
        let Footprint { fields, host, .. } = Footprint::new(counts, &case, Options::default().scheme(&case).unwrap());
        // Such a card has 80 GiB, of which its driver keeps a little.
        assert!(fields < 84e9 && host + counts.sides * MESH_BYTES_PER_SIDE < 128e9, "{fields} {host}");
    }
}
