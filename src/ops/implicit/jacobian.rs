//! Assembles the matrix of the preconditioner: an approximate Jacobian, on which line Gauss-Seidel then sweeps.
//!
//! It is the Jacobian of a first-order residual with thin-layer viscous terms, so it couples only cells that have a
//! face in common. With F the flux out of cell i through a face of area A, towards cell j, its blocks are
//!
//! ```text
//! M_ii = (V/Δτ Γ + V c) ∂U/∂q + V S + Σ_faces A ∂F/∂q_i
//! M_ij = A ∂F/∂q_j
//! ```
//!
//! - q is the primitive variables and U the conserved ones. Γ is the low-Mach preconditioner.
//! - c is the coefficient of the new state in BDF2, and is zero in a steady run.
//! - S has the Coriolis term of a rotating frame, the volume forces, the hoop terms, and that part of the turbulence
//!   sources which strengthens the diagonal.
//! - F is the convective and viscous flux between the two cells' own states, with frozen viscosities. A smoothing step
//!   adds scalar dissipation to it.
//!
//! Each derivative is a one-sided finite difference, one column at a time. Columns are multiplied by the variable
//! scales, as in the linear system of the [`LinearisationPoint`]. Rows do not have that system's weights.
//!
//! The blocks are stored by slot, which is a cell's place in the [`Lines`]. M_ii goes to `diagonal`. M_ij goes to
//! `lower` or `upper` if j is the previous or next cell of the line, and otherwise to `couplings`. A "side" is a face
//! as one of its cells lists it: twice the face's number, plus 1 if the cell is on its right.
//!
//! For an adjoint it assembles Mᵀ in their place, whose block (i, j) is the transposed derivative of j's outflow by q_i.
//! That leaves out how the flow convects the transported scalars, since those entries have no scale that f16 could hold.

use rayon::prelude::*;

use super::finite_difference::{FiniteDifference, perturbed};
use super::linearise::LinearisationPoint;
use crate::backend::cpu::lanes::{InLanes, Lanes, Picks, Rows, load_lanes, load_lanes_or_zero, picks, prefetch};
use crate::backend::cpu::{Float, Store};
use crate::backend::{Access, Description, Field, Kernel, TILE};
use crate::math::{Mat3, Real, Row, Vec3};
use crate::ops::flow::{Flow, FlowView};
use crate::ops::linalg::dense::with_block_size;
use crate::ops::linalg::lines::Lines;
use crate::ops::linalg::tridiagonal::Systems;
use crate::ops::residual::convective_faces::ConvectiveFaces;
use crate::ops::rows::Arms;
use crate::ops::tables::{Faces, Sides, across, entries, sign_of, tiles_of};
use crate::physics::convective::ConvectiveFace;
use crate::physics::gas::{Conserved, add, conserved, rotated_state, sound_speed, times};
use crate::physics::low_mach::pseudo_compression;
use crate::physics::point::{Point, Surroundings};
use crate::physics::pseudo_time::{conserved_change, preconditioned};
use crate::physics::unknowns::{
    FLOW_UNKNOWNS, SCALARS, UNKNOWNS, Unknowns, equations_of, flow_part, scalar_part, unknowns_of,
};
use crate::physics::volume_forces::{Ring, force_source, hoop_force};

/// The cells that the ghosts of a mesh block are copies of. A coupling to a ghost is one to its source, whose velocity
/// is rotated across a rotationally periodic boundary.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ghosts {
    /// For each ghost: its source's row, or the block's number of cells if that is in another block, and the index of
    /// its rotation.
    pub origins: Field,
    pub rotations: Option<Field>,
}

/// Fills in the matrix rows of one group of lines.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Jacobian {
    pub flow: Flow,
    pub faces: Faces,
    pub sides: Sides,
    /// The boundary faces' parts of the diagonal, from
    /// [`BoundaryJacobian`](super::boundary_jacobian::BoundaryJacobian).
    pub boundary_blocks: Field,
    pub surroundings: Option<Field>,
    pub inverse_volumes: Field,
    pub base: LinearisationPoint,
    /// The perturbation of a finite difference, relative to an unknown's scale.
    pub step: f64,
    /// Three numbers that strengthen the diagonal. The first two are zero in a Newton step.
    ///
    /// 0. Scalar dissipation, as a fraction of the spectral radius |u| + a on a cell's smallest face. It is less on
    ///    larger faces, in inverse proportion to their area.
    /// 1. The fraction of the turbulence sources' rates that is added, whatever their sign.
    /// 2. The coefficient c of BDF2.
    pub damping: Field,
    pub ghosts: Option<Ghosts>,
    pub lines: Lines,
    /// Gets the lines' block tridiagonal systems.
    pub systems: Systems,
    pub is_transposed: bool,
}

impl Kernel for Jacobian {
    fn describe(&self) -> Description {
        let Systems { size, lower, diagonal, upper, .. } = self.systems;
        Description::new("jacobian", self.lines.cells.rows, wgsl!("ops/implicit/jacobian"))
            .differences(self.flow, self.base, self.step)
            .faces(self.faces)
            .sides(self.sides)
            .reads("boundary_blocks", self.boundary_blocks)
            .convective_faces(self.flow)
            .may_bind("surroundings", self.surroundings, Row::of::<Surroundings>(), Access::Read)
            .reads("inverse_volumes", self.inverse_volumes)
            .reads("pseudo_time_diagonal", self.base.pseudo_time_diagonal)
            .reads("damping", self.damping)
            .angular_velocities(self.flow)
            .volume_forces(self.flow)
            .constant("TRANSPOSED", self.is_transposed)
            .constant("HAS_STATE_SOURCES", self.flow.has_state_sources())
            .may_bind("origins", self.ghosts.map(|ghosts| ghosts.origins), Row::Pair, Access::Read)
            .may_bind("rotations", self.ghosts.and_then(|ghosts| ghosts.rotations), Row::Matrix, Access::Read)
            .reads("slot_cells", self.lines.cells)
            .couplings_table(self.lines)
            .reads("line_sides", self.lines.line_sides)
            .loop_bound("SIZE", size)
            .loop_bound("NUMBERS", size * size)
            .dense("lower", lower, Access::Write, "Block", size)
            .dense("diagonal", diagonal, Access::Write, "Block", size)
            .dense("upper", upper, Access::Write, "Block", size)
            .one_row_each()
            .dense("couplings", self.lines.couplings, Access::Write, "Block", size)
            .touches(&["couplings"], self.lines.neighbours.rows)
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        store.instructions.run::<R, N>(self, store);
    }
}

/// A block of the matrix, column by column, with one cell in each SIMD lane.
type Block<R> = [Unknowns<R>; UNKNOWNS];

/// The output for one tile, which is `TILE` consecutive slots.
struct Tile<'a> {
    lower: &'a mut [f32],
    diagonal: &'a mut [f32],
    upper: &'a mut [f32],
    couplings: &'a mut [f32],
}

/// An interior face, as one of its cells sees it.
struct CellFace<R> {
    face: ConvectiveFace<R>,
    /// From this cell's centre to the other's.
    offset: Vec3<R>,
    normal: Vec3<R>,
    /// The coefficient of scalar dissipation, which is a speed.
    damping: R,
    /// The face's area, divided by the perturbation.
    factor: R,
}

/// What the faces' derivatives depend on.
struct Physics<'a, R: Lanes> {
    view: FlowView<'a, R>,
    differences: FiniteDifference<R>,
    is_transposed: bool,
}

/// The kernel's inputs, borrowed from the store. Fields that the case lacks are empty.
struct Assembly<'a, R: Lanes, N: Lanes> {
    kernel: &'a Jacobian,
    physics: Physics<'a, R>,
    convective: ConvectiveFaces<'a, R, N>,
    reference_machs: &'a [R::Scalar],
    side_offsets: &'a [u32],
    side_faces: &'a [u32],
    face_cells: &'a [[u32; 2]],
    face_arms: &'a [Arms<N::Scalar>],
    normals: &'a [Vec3<R::Scalar>],
    boundary_blocks: &'a [f32],
    origins: &'a [[u32; 2]],
    rotations: &'a [Mat3<R::Scalar>],
    surroundings: Rows<'a, R::Scalar>,
    angular_velocities: &'a [Vec3<R::Scalar>],
    rings: &'a [Ring<R::Scalar>],
    shocks: &'a [N::Scalar],
    inverse_volumes: &'a [R::Scalar],
    pseudo_time_diagonal: Rows<'a, R::Scalar>,
    damping: &'a [R::Scalar],
    slot_cells: &'a [u32],
    line_sides: &'a [[u32; 2]],
}

impl InLanes for Jacobian {
    fn run_in<R: Lanes, N: Lanes>(&self, store: &Store) {
        let fields = [self.systems.lower, self.systems.diagonal, self.systems.upper, self.lines.couplings];
        let [mut lower, mut diagonal, mut upper, mut couplings] = fields.map(|field| store.write::<f32>(field));
        let block = self.systems.size * self.systems.size;
        let couplings = tiles_of(&store.read(self.lines.table.offsets), &mut couplings, block);
        let [lower, diagonal, upper] =
            [&mut lower, &mut diagonal, &mut upper].map(|it| it.par_chunks_mut(TILE * block));
        FlowView::<R>::with(store, self.flow, |view| {
            ConvectiveFaces::<R, N>::with(store, self.flow, |convective| {
                let [surroundings, pseudo_time_diagonal] =
                    [self.surroundings, Some(self.base.pseudo_time_diagonal)].map(|field| store.read_leading(field));
                let assembly = Assembly::<R, N> {
                    kernel: self,
                    physics: Physics {
                        view,
                        differences: FiniteDifference { packing: self.base.packing, step: R::of(self.step) },
                        is_transposed: self.is_transposed,
                    },
                    convective,
                    reference_machs: &store.read_any(self.flow.reference_machs()),
                    side_offsets: &store.read(self.sides.table.offsets),
                    side_faces: &store.read(self.sides.faces),
                    face_cells: &store.read(self.faces.cells),
                    face_arms: &store.read(self.faces.arms),
                    normals: &store.read(self.faces.normals),
                    boundary_blocks: &store.read(self.boundary_blocks),
                    origins: &store.read_any(self.ghosts.map(|ghosts| ghosts.origins)),
                    rotations: &store.read_any(self.ghosts.and_then(|ghosts| ghosts.rotations)),
                    surroundings: surroundings.rows(),
                    angular_velocities: &store.read_any(self.flow.angular_velocities()),
                    rings: &store.read_any(self.flow.rings),
                    shocks: &store.read_any(self.flow.shocks),
                    inverse_volumes: &store.read(self.inverse_volumes),
                    pseudo_time_diagonal: pseudo_time_diagonal.rows(),
                    damping: &store.read(self.damping),
                    slot_cells: &store.read(self.lines.cells),
                    line_sides: &store.read(self.lines.line_sides),
                };
                let tiles = (lower, diagonal, upper, couplings).into_par_iter().enumerate();
                tiles.for_each(|(index, (lower, diagonal, upper, couplings))| {
                    // Another group may have left its blocks where this one has none.
                    [&mut *lower, &mut *upper, &mut *couplings].into_iter().for_each(|blocks| blocks.fill(0.0));
                    let mut tile = Tile { lower, diagonal, upper, couplings };
                    for first in (index * TILE..(index + 1) * TILE).step_by(R::COUNT) {
                        R::enter(
                            #[inline(always)]
                            || assembly.assemble(first, &mut tile),
                        );
                    }
                });
            });
        });
    }
}

impl<R: Lanes> Physics<'_, R> {
    /// F: the first-order flux out of the cell per unit area, with its scalar dissipation and thin-layer viscous terms.
    /// The second is that out of the other cell.
    #[inline(always)]
    fn outflows(&self, cell_face: &CellFace<R>, own: &Point<R>, other: &Point<R>) -> [Unknowns<R>; 2] {
        let gas = self.view.gas;
        let mut jump = add(conserved(gas, own.state), times(conserved(gas, other.state), -R::ONE));
        if let Some(mach) = cell_face.face.reference_mach {
            jump = add(jump, pseudo_compression(gas, own.state, own.state.pressure - other.state.pressure, mach));
        }
        let flux = add(cell_face.face.convective_flux(own.state, other.state), times(jump, cell_face.damping));
        if !self.view.model.is_viscous() {
            return [flux, times(flux, -R::ONE)].map(|flux| equations_of(flux, [R::ZERO; SCALARS]));
        }
        let (viscous, scalar_flux) =
            self.view.thin_layer_face(own, other, cell_face.offset, cell_face.normal, flux.mass);
        let flux = add(flux, viscous);
        [equations_of(flux, scalar_flux.left), equations_of(times(flux, -R::ONE), scalar_flux.right)]
    }

    /// Sets `blocks` to A ∂F/∂q_i and A ∂F/∂q_j. If cell j is a ghost, `rotation` takes its source's velocity to its
    /// own. In the transpose, the second block is instead that of j's equations by q_i.
    #[inline(never)]
    fn derivatives(
        &self,
        cell_face: &CellFace<R>,
        points: [&Point<R>; 2],
        rotation: Option<&Mat3<R>>,
        blocks: &mut [Block<R>; 2],
    ) {
        R::enter(
            #[inline(always)]
            || {
                let (size, mut base) = (self.differences.packing.size, [[R::ZERO; UNKNOWNS]; 2]);
                let variable_scales = [self.view.variable_scales(points[0]), self.view.variable_scales(points[1])];
                // Turn 0 evaluates the unperturbed flux. The next `size` perturb this cell, and the rest the other. One
                // call serves all turns, which keeps the build short.
                for turn in 0..=if self.is_transposed { size } else { 2 * size } {
                    let (cell, j) = if turn > size { (1, turn - size - 1) } else { (0, turn.max(1) - 1) };
                    let mut changes = [[R::ZERO; UNKNOWNS]; 2];
                    if turn > 0 {
                        changes[cell] = self.differences.perturbation(&variable_scales[cell], j);
                    }
                    let [near, mut far] = changes;
                    if let Some(&rotation) = rotation {
                        far = unknowns_of(rotated_state(flow_part(far), rotation), scalar_part(far));
                    }
                    let mut found = self.outflows(cell_face, &perturbed(points[0], near), &perturbed(points[1], far));
                    if let Some(rotation) = rotation.filter(|_| self.is_transposed) {
                        found[1] = unknowns_of(
                            rotated_state(flow_part(found[1]), rotation.transpose()),
                            scalar_part(found[1]),
                        );
                    }
                    if turn == 0 {
                        base = found;
                        continue;
                    }
                    blocks[cell][j] = self.differences.derivative(&found[0], &base[0], cell_face.factor);
                    if self.is_transposed {
                        blocks[1][j] = self.differences.derivative(&found[1], &base[1], cell_face.factor);
                    }
                }
            },
        );
    }
}

impl<R: Lanes, N: Lanes> Assembly<'_, R, N> {
    /// The volume forces and the hoop terms, per volume.
    #[inline(never)]
    fn volume_source(&self, cells: &Picks, point: &Point<R>) -> Conserved<R> {
        R::enter(
            #[inline(always)]
            || {
                let mut source = force_source(self.kernel.flow.forces, point);
                if !self.rings.is_empty() {
                    let (ring, shock) =
                        (load_lanes::<R, _, _>(self.rings, cells), load_lanes_or_zero::<N, _, N>(self.shocks, cells));
                    source.momentum += hoop_force(&self.physics.view, point, ring, shock.cast());
                }
                source
            },
        )
    }

    /// The terms of the diagonal block that come from no face: pseudo-time, physical time, the forces on the cell, and
    /// the turbulence sources that damp their own variable. Sources that amplify it are left out, since they would
    /// weaken the diagonal dominance that Gauss-Seidel needs.
    #[inline(always)]
    fn within_cells(&self, cells: &Picks, own: &Point<R>, mach: Option<R>) -> Block<R> {
        let Physics { view, differences, .. } = &self.physics;
        let (variable_scales, pseudo_time_diagonal) =
            (view.variable_scales(own), self.pseudo_time_diagonal.load::<R, Unknowns<R>>(cells));
        let (volume, surroundings) =
            (R::ONE / load_lanes::<R, _, R>(self.inverse_volumes, cells), self.surroundings.load::<R, _>(cells));
        let angular_velocity = load_lanes_or_zero::<R, _, Vec3<R>>(self.angular_velocities, cells);
        let (sources, mut block) = (view.scalar_sources(own, surroundings), Block::default());
        let volume_source = self.kernel.flow.has_state_sources().then(|| self.volume_source(cells, own));
        for (j, column) in block.iter_mut().enumerate().take(differences.packing.size) {
            let shifted = perturbed(own, differences.perturbation(&variable_scales, j));
            let [before, after] = [unknowns_of(own.state, own.scalars), unknowns_of(shifted.state, shifted.scalars)];
            let change = conserved_change(view.gas, before, after);
            let pseudo_change = preconditioned(view.gas, change, own.state, after[4] - before[4], mach);
            let mut stiffness = [R::ZERO; SCALARS];
            if let Some(i) = differences.packing.unknown(j).checked_sub(FLOW_UNKNOWNS) {
                let decrease = sources[i] - view.scalar_sources(&shifted, surroundings)[i];
                stiffness[i] = decrease.max(R::ZERO)
                    + (decrease.abs() + sources[i].abs() * differences.step) * R::splat(self.damping[1]);
            }
            let mut loss =
                Conserved { momentum: angular_velocity.cross(flow_part(change).velocity), ..Conserved::default() };
            if let Some(source) = volume_source {
                loss = add(loss, add(source, times(self.volume_source(cells, &shifted), -R::ONE)));
            }
            let mut found = equations_of(loss, stiffness);
            for (i, found) in found.iter_mut().enumerate() {
                *found = pseudo_time_diagonal[i] * pseudo_change[i]
                    + (R::splat(self.damping[2]) * change[i] + *found) * volume;
            }
            *column = differences.derivative(&found, &[R::ZERO; UNKNOWNS], R::ONE / differences.step);
        }
        block
    }

    /// Assembles the matrix rows of the slots from `first` on, one in each SIMD lane.
    #[inline(always)]
    fn assemble(&self, first: usize, tile: &mut Tile) {
        let (Jacobian { flow, faces: all, systems, .. }, Physics { view, differences, .. }) =
            (self.kernel, &self.physics);
        let (size, slot_cells) = (systems.size, &self.slot_cells[first..first + R::COUNT]);
        // A slot of padding computes with the last cell and no sides, and stores nothing.
        let is_padding = |lane: usize| slot_cells[lane] as usize == flow.cells;
        let cells = &picks::<R>(|lane| (slot_cells[lane] as usize).min(flow.cells - 1));
        let counts =
            picks::<R>(|lane| if is_padding(lane) { 0 } else { entries(self.side_offsets, cells[lane]).len() });
        let first_entries = picks::<R>(|lane| self.side_offsets[cells[lane] / TILE] as usize + cells[lane] % TILE);
        let max_sides = counts.into_iter().fold(0, usize::max);
        // Each lane's k-th side. A lane with fewer sides gets the dummy face that pads the tables.
        let sides_at = |k: usize| {
            picks::<R>(|lane| {
                if k < counts[lane] {
                    self.side_faces[first_entries[lane] + k * TILE] as usize
                } else {
                    2 * all.interior
                }
            })
        };
        let own = view.points(cells);
        let mach =
            (!self.reference_machs.is_empty()).then_some(load_lanes_or_zero::<R, _, R>(self.reference_machs, cells));
        let mut diagonal = self.within_cells(cells, &own, mach);

        // Scalar dissipation is scaled by the cell's smallest face.
        let mut min_area = R::of(1e30);
        for sides in (0..max_sides).map(sides_at) {
            let area = load_lanes::<R, _, Vec3<R>>(self.normals, &picks::<R>(|lane| sides[lane] / 2)).length();
            for &side in &sides[..R::COUNT] {
                prefetch(self.face_arms, side / 2, 1);
                prefetch(view.state, across(self.face_cells[side / 2], side), 1);
            }
            min_area = min_area.min(area.if_positive(area, min_area));
        }
        let spectral_radius = own.state.velocity.length() + sound_speed(view.gas, own.state) * mach.unwrap_or(R::ONE);
        let damping = R::splat(self.damping[0]) * spectral_radius * min_area;
        // The interior faces. `couplings` is each lane's next free entry among the blocks off the line.
        let (mut blocks, mut couplings) = (<[Block<R>; 2]>::default(), picks::<R>(|lane| first % TILE + lane));
        for (k, sides) in (0..max_sides).map(sides_at).enumerate() {
            let faces = &picks::<R>(|lane| sides[lane] / 2);
            let is_interior = R::from_fn(|lane| Real::of((faces[lane] < all.interior).into()));
            if !is_interior.any_positive() {
                continue;
            }
            let rows = &picks::<R>(|lane| across(self.face_cells[faces[lane]], sides[lane]));
            let origin = |lane: usize| rows[lane].checked_sub(flow.cells).map(|ghost| self.origins[ghost]);
            let (sign, area_vector) =
                (sign_of::<R>(|lane| sides[lane]), load_lanes::<R, _, Vec3<R>>(self.normals, faces));
            let (area, Arms { left, right }) =
                (area_vector.length(), load_lanes::<N, _, Arms<N>>(self.face_arms, faces));
            let (normal, offset) = (area_vector * (sign / area), (left - right).map(N::cast) * sign);
            let face = self.convective.at(faces, [cells, rows], normal, sign);
            let cell_face = CellFace { face, offset, normal, damping: damping / area, factor: area / differences.step };
            let images = picks::<R>(|lane| origin(lane).map_or(0, |[_, image]| image as usize));
            let rotation = load_lanes_or_zero::<R, _, Mat3<R>>(self.rotations, &images);
            let rotation = (!self.rotations.is_empty()).then_some(&rotation);
            self.physics.derivatives(&cell_face, [&own, &view.points(rows)], rotation, &mut blocks);

            // In a periodic passage one cell wide, a cell is its own neighbour, and that block joins the diagonal.
            let is_own =
                R::from_fn(|lane| Real::of(origin(lane).is_some_and(|it| it[0] as usize == cells[lane]).into()));
            for (is_added, block) in [is_interior, is_own].into_iter().zip(&blocks) {
                if is_added.any_positive() {
                    for (sum, &entry) in diagonal[..size].as_flattened_mut().iter_mut().zip(block.as_flattened()) {
                        *sum = *sum + is_added.if_positive(entry, R::ZERO);
                    }
                }
            }
            for lane in (0..R::COUNT).filter(|&lane| faces[lane] < all.interior && is_own.lane(lane) == Real::ZERO) {
                let (field, index) = match self.line_sides[first + lane].map(|side| side as usize == k) {
                    [true, _] => (&mut *tile.lower, first % TILE + lane),
                    [_, true] => (&mut *tile.upper, first % TILE + lane),
                    _ => {
                        couplings[lane] += TILE;
                        (&mut *tile.couplings, couplings[lane] - TILE)
                    }
                };
                store_block(&blocks[1], lane, size, &mut field[index * size * size..]);
                self.kernel.orient(&mut field[index * size * size..]);
            }
        }

        // Store the diagonal, and add the boundary faces' blocks to it.
        for lane in (0..R::COUNT).filter(|&lane| !is_padding(lane)) {
            let sums = &mut tile.diagonal[(first % TILE + lane) * size * size..][..size * size];
            store_block(&diagonal, lane, size, sums);
            let faces = entries(self.side_offsets, cells[lane]).map(|entry| self.side_faces[entry] as usize / 2);
            for index in faces.filter_map(|face| face.checked_sub(all.first_boundary())) {
                sums.iter_mut()
                    .zip(&self.boundary_blocks[index * size * size..])
                    .for_each(|(sum, entry)| *sum += entry);
            }
            self.kernel.orient(sums);
        }
    }
}

impl Jacobian {
    /// Turns a stored block of M into one of Mᵀ, if that is wanted.
    #[inline(always)]
    fn orient(&self, block: &mut [f32]) {
        let (size, first_scalar) = (self.systems.size, self.base.packing.first_scalar());
        for i in 0..if self.is_transposed { size } else { 0 } {
            for j in 0..i {
                block.swap(i * size + j, j * size + i);
                if i >= first_scalar && j < first_scalar {
                    block[j * size + i] = 0.0;
                }
            }
        }
    }
}

/// Stores one lane's block, row by row.
#[inline(always)]
fn store_block<R: Lanes>(block: &Block<R>, lane: usize, size: usize, numbers: &mut [f32]) {
    with_block_size!(size, 4.., SIZE => {
        for (i, row) in numbers.as_chunks_mut::<SIZE>().0[..SIZE].iter_mut().enumerate() {
            for (number, column) in row.iter_mut().zip(block) {
                *number = column[i].lane(lane).cast();
            }
        }
    });
}
