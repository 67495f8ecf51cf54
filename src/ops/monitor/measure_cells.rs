//! Computes each cell's spectral radii and local time step, and its terms in the residual norms.
//!
//! With sums over the cell's faces, of area A and unit normal n:
//!
//! ```text
//! convective spectral radius   Λc = ½ Σ (|u·n − s| + a) A
//! its acoustic part            Λa = ½ Σ a A
//! viscous spectral radius      Λv = max(4/3, γ/Pr) Σ (μ + μt) A² / (ρ V)
//! local time step              Δt = CFL V / (Λc + Λv − (1 − M) Λa)
//! ```
//!
//! Λc takes the faster side of each face, and s is the face's grid velocity along n. M is the reference Mach number of
//! low-Mach preconditioning, which slows sound, and is 1 without it.

use crate::backend::cpu::lanes::{
    InLanes, Lanes, Rows, consecutive, load_lanes, load_lanes_or_zero, picks, store_lanes, with_lane,
};
use crate::backend::cpu::store::in_tasks;
use crate::backend::cpu::{Float, Store};
use crate::backend::{Access, Description, Field, Kernel};
use crate::math::{Real, Row, Vec3};
use crate::ops::flow::{Flow, FlowView};
use crate::ops::residual::gather::Outflow;
use crate::ops::residual::scatter::FluxSums;
use crate::ops::rows::Measure;
use crate::ops::tables::{Faces, Sides, across, entries};
use crate::physics::boundary::data::Surface;
use crate::physics::gas::{Primitive, gruneisen, sound_speed};
use crate::physics::unknowns::{SCALARS, Unknowns, equation_of, equations_of};
use crate::physics::viscous::viscosity;

/// Fills a [`Measure`] for each cell, and optionally its local time step.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MeasureCells {
    pub flow: Flow,
    pub sides: Sides,
    pub faces: Faces,
    pub net: FluxSums,
    /// The residual, if it has been gathered already. Otherwise it is gathered here from `net`.
    pub residual: Option<Field>,
    pub surface: Field,
    pub inverse_volumes: Field,
    pub measures: Field,
    /// Receives the local time step over the volume, at a CFL number of 1.
    pub dt_over_volume: Option<Field>,
}

impl Kernel for MeasureCells {
    fn describe(&self) -> Description {
        Description::new("measure_cells", self.flow.cells, wgsl!("ops/monitor/measure_cells"))
            .closure(self.flow)
            .may_bind("residual", self.residual, Row::of::<Unknowns>(), Access::Read)
            .sides(self.sides)
            .gathers(self.flow, self.net, false)
            .face_speeds(self.flow)
            .reference_machs(self.flow)
            .reads("face_cells", self.faces.cells)
            .reads("normals", self.faces.normals)
            .reads("surface", self.surface)
            .reads("inverse_volumes", self.inverse_volumes)
            .writes("measures", self.measures)
            .may_bind("dt_over_volume", self.dt_over_volume, Row::Scalar, Access::Write)
            .count("first_boundary", self.faces.first_boundary())
    }

    fn run<R: Float, N: Float>(&self, store: &Store) {
        store.instructions.run::<R, R>(self, store);
    }
}

struct Fields<'a, R: Lanes> {
    view: FlowView<'a, R>,
    outflow: &'a Outflow<'a, R>,
    residual: Rows<'a, R::Scalar>,
    angular_velocities: &'a [Vec3<R::Scalar>],
    sources: Rows<'a, R::Scalar>,
    side_offsets: &'a [u32],
    side_faces: &'a [u32],
    face_cells: &'a [[u32; 2]],
    normals: &'a [Vec3<R::Scalar>],
    speeds: &'a [R::Scalar],
    reference_machs: &'a [R::Scalar],
    surface: &'a [Surface<R::Scalar>],
    inverse_volumes: &'a [R::Scalar],
}

impl InLanes for MeasureCells {
    fn run_in<R: Lanes, N: Lanes>(&self, store: &Store) {
        let (mut measures, mut dt_over_volume) = (store.write(self.measures), store.write_any(self.dt_over_volume));
        FlowView::<R>::with(store, self.flow, |view| {
            Outflow::with(store, self.net, self.sides, |outflow| {
                let [residual, sources] = [self.residual, self.flow.sources].map(|field| store.read_leading(field));
                let fields = Fields {
                    view,
                    outflow,
                    residual: residual.rows(),
                    angular_velocities: &store.read_any(self.flow.angular_velocities()),
                    sources: sources.rows(),
                    side_offsets: &store.read(self.sides.table.offsets),
                    side_faces: &store.read(self.sides.faces),
                    face_cells: &store.read(self.faces.cells),
                    normals: &store.read(self.faces.normals),
                    speeds: &store.read_any(self.flow.face_speeds()),
                    reference_machs: &store.read_any(self.flow.reference_machs()),
                    surface: &store.read(self.surface),
                    inverse_volumes: &store.read(self.inverse_volumes),
                };
                in_tasks::<Measure<R::Scalar>, R::Scalar>(
                    &mut measures,
                    dt_over_volume.as_deref_mut(),
                    &|first, measures, dt_over_volume| {
                        R::enter(
                            #[inline(always)]
                            || {
                                for at in (0..measures.len()).step_by(R::COUNT) {
                                    let (measure, local_step) = self.measure(&fields, first + at);
                                    store_lanes::<R, _, _>(measures, at, measure);
                                    store_lanes::<R, _, _>(dt_over_volume, at, local_step);
                                }
                            },
                        );
                    },
                );
            });
        });
    }
}

impl MeasureCells {
    /// The measures of the cells from `first` on, and their local time steps over volume at a CFL number of 1.
    #[inline(always)]
    fn measure<R: Lanes>(&self, fields: &Fields<R>, first: usize) -> (Measure<R>, R) {
        let (view, cells) = (&fields.view, &consecutive::<R>(first, self.flow.cells));
        let (point, inverse_volume) = (view.points(cells), load_lanes::<R, _, R>(fields.inverse_volumes, cells));
        let (gas, own) = (view.gas, point.state);
        // The viscous spectral radius is that of heat or of momentum, whichever diffuses faster.
        let diffusion = ((R::ONE + gruneisen(gas, own.temperature())) * view.fluid.conduction).max(R::of(4.0 / 3.0));
        let diffusion = diffusion * inverse_volume / own.density;
        let sound = sound_speed(gas, own);

        // The spectral radii are summed over the faces. The acoustic one is the part of the convective one that is due
        // to the cell's own speed of sound.
        let (mut convective_radius, mut acoustic_radius, mut viscous_radius) = (R::ZERO, R::ZERO, R::ZERO);
        for entry in entries(fields.side_offsets, first) {
            let sides = &fields.side_faces[entry..entry + R::COUNT];
            let faces = &picks::<R>(|lane| sides[lane] as usize / 2);
            let others = picks::<R>(|lane| across(fields.face_cells[faces[lane]], sides[lane] as usize));
            let (mut other, mut on_boundary) = (load_lanes::<R, _, Primitive<R>>(view.state, &others), R::ZERO);
            for (lane, &side) in sides.iter().enumerate() {
                if let Some(index) = (side as usize / 2).checked_sub(self.faces.first_boundary()) {
                    other = with_lane::<R, _, _>(other, lane, fields.surface[index].state);
                    on_boundary = with_lane::<R, _, _>(on_boundary, lane, R::Scalar::ONE);
                }
            }
            let normal: Vec3<R> = load_lanes::<R, _, _>(fields.normals, faces);
            let area = normal.length();
            let grid_flux = load_lanes_or_zero::<R, _, R>(fields.speeds, faces) * area;
            let from_own = (own.velocity.dot(normal) - grid_flux).abs() + sound * area;
            let from_other = (other.velocity.dot(normal) - grid_flux).abs() + sound_speed(gas, other) * area;
            convective_radius = convective_radius + R::HALF * from_own.max(from_other);
            acoustic_radius = acoustic_radius + R::HALF * sound * area;
            let mut viscous = point.transport.viscosity + point.transport.eddy_viscosity;
            if view.model.is_viscous() && on_boundary.any_positive() {
                // A wall is half as far away as a neighbour's centre, and may be far hotter and so more viscous.
                viscous = viscous.max(on_boundary * R::TWO * viscosity(view.fluid, other.pressure / other.density));
            }
            viscous_radius = viscous_radius + diffusion * viscous * area * area;
        }
        let mach = if fields.reference_machs.is_empty() {
            R::ONE
        } else {
            load_lanes::<R, _, R>(fields.reference_machs, cells)
        };
        let spectral_radius = convective_radius + viscous_radius;

        let residual: Unknowns<R> = match fields.residual.is_absent() {
            true => equations_of(
                fields.outflow.in_frame(fields.angular_velocities, fields.sources, cells, own, inverse_volume),
                [R::ZERO; SCALARS],
            ),
            false => fields.residual.load::<R, _>(cells),
        };
        let kinetic_energy = R::HALF * own.density * own.velocity.dot(own.velocity) / inverse_volume;
        let mut measure = Measure { kinetic_energy, rate: spectral_radius * inverse_volume, ..Measure::default() };
        for (i, scale) in view.conserved_scales(&point).into_iter().enumerate() {
            // Low-Mach preconditioning amplifies the mass flux that a rounding error in pressure causes, and with it
            // the fluxes of energy and scalars. So all but the momentum equations get a larger divisor.
            let radius = if (1..4).contains(&i) { spectral_radius } else { convective_radius / mach + viscous_radius };
            let relative = residual[i] / (scale * radius);
            let (square, relative_square) =
                (&mut measure.squares[equation_of(i)], &mut measure.relative_squares[equation_of(i)]);
            (*square, *relative_square) = (*square + residual[i] * residual[i], *relative_square + relative * relative);
        }
        (measure, R::ONE / (spectral_radius - (R::ONE - mach) * acoustic_radius))
    }
}
