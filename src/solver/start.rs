//! The fields that a case gives at the cells' centres: its start, its exact solution and its sources.

use rayon::prelude::*;

use super::Problem;
use super::outside::Outside;
use crate::backend::kernels::rows::{Unknowns, unknowns_of};
use crate::case::{Axis, Condition, Model, State, StateField};
use crate::math::Vec3;
use crate::physics::gas::Primitive;
use crate::physics::turbulence::sst::sst_sublayer_omega;
use crate::{InputError, Result};

impl From<State> for Primitive {
    fn from(State { density, velocity, pressure }: State) -> Self {
        Self { density, velocity, pressure }
    }
}

/// A point's radius, zero, and its place along the axis.
fn meridional(axis: Axis, point: Vec3) -> Vec3 {
    Vec3::new(axis.radius(point), 0.0, (point - axis.origin).dot(axis.direction))
}

/// A direction that turns from the inlet's normal to the outlet's.
#[derive(Clone, Copy)]
struct ThroughFlow {
    axis: Axis,
    /// Of the inlets and of the outlets: their mean place and direction, in the meridional plane.
    ends: [[Vec3; 2]; 2],
}

impl ThroughFlow {
    fn at(self, point: Vec3) -> Vec3 {
        let [from_inlet, from_outlet] = self.ends.map(|[place, _]| (meridional(self.axis, point) - place).length());
        let share = from_inlet / (from_inlet + from_outlet).max(f64::MIN_POSITIVE);
        let direction = self.ends[0][1] * (1.0 - share) + self.ends[1][1] * share;
        self.axis.basis(point)[0] * direction.x + self.axis.direction * direction.z
    }
}

impl Problem {
    /// In SI and the mesh's order, as are all here.
    pub(super) fn initial_flow(&self) -> Result<Vec<Primitive>> {
        match &self.case.initial {
            Some(field) => self.flow_at_centres(field, 0.0),
            None => {
                let (uniform, through_flow) = (self.uniform_start(), self.through_flow());
                let speed = self.typical_inflow(uniform).velocity.length();
                let at = |&point: &Vec3| {
                    through_flow.map_or(uniform, |it| Primitive { velocity: it.at(point) * speed, ..uniform })
                };
                Ok(self.mesh.cell_centres().par_iter().map(at).collect())
            }
        }
    }

    pub(super) fn initial_state(&self) -> Result<Vec<Unknowns>> {
        let (flow, nu_tilde) = (self.initial_flow()?, self.nu_tilde_at_centres(self.case.initial.as_ref())?);
        let gas = self.case.gas;
        let start = |(cell, state): (usize, Primitive)| {
            let [first, mut second] = self.ambient_turbulence;
            // Starting near its steep profile at walls saves ω twenty steps.
            if self.case.model == Model::Sst {
                let nu = gas.viscosity.at(state.pressure / (state.density * gas.gas_constant)) / state.density;
                second = second.max(sst_sublayer_omega(nu, self.wall_distances[cell]));
            }
            unknowns_of(state, [nu_tilde.as_ref().map_or(first, |given| given[cell]), second])
        };
        Ok(flow.into_par_iter().enumerate().map(start).collect())
    }

    pub(crate) fn exact_flow(&self, time: f64) -> Result<Option<Vec<Primitive>>> {
        self.case.exact.as_ref().map(|field| self.flow_at_centres(field, time)).transpose()
    }

    pub(crate) fn nu_tilde_at_centres(&self, field: Option<&StateField>) -> Result<Option<Vec<f64>>> {
        let Some(field) = field.filter(|_| self.case.model == Model::Sa) else { return Ok(None) };
        Ok(self.at_centres(|point| field.nu_tilde(point))?.into_iter().collect())
    }

    /// Per volume.
    pub(super) fn sources(&self) -> Result<Option<Vec<[f64; 6]>>> {
        self.case.source.as_ref().map(|source| self.at_centres(|point| source.at(point))).transpose()
    }

    fn flow_at_centres(&self, field: &StateField, time: f64) -> Result<Vec<Primitive>> {
        self.at_centres(|point| field.at(point, time, &self.case.gas, self.mesh.dimension).map(Primitive::from))
    }

    fn at_centres<T: Send>(&self, at: impl Fn(Vec3) -> std::result::Result<T, InputError> + Sync) -> Result<Vec<T>> {
        let centres = self.mesh.cell_centres().par_iter();
        // Which failure a parallel loop meets first is a matter of chance, so the first is looked for again.
        let values: std::result::Result<_, _> = centres.clone().map(|&point| at(point)).collect();
        values.map_err(|any| centres.find_map_first(|&point| at(point).err()).unwrap_or(any).into())
    }

    /// For a rotor that a reservoir feeds. From rest, a compressor's back pressure would stall it for good.
    fn through_flow(&self) -> Option<ThroughFlow> {
        let is_supersonic = self.means_where(|it| matches!(it, Condition::SupersonicInlet(_))).next().is_some();
        let axis = self.case.turning_frame().filter(|_| self.case.freestream.is_none() && !is_supersonic)?.axis;
        let end = |is_wanted: fn(&Condition) -> bool, sense: f64| {
            let (mesh, mut area, [mut place, mut direction]) = (&self.mesh, 0.0, [Vec3::ZERO; 2]);
            for face in self.faces_where(is_wanted) {
                let (centre, normal) = (mesh.face_centres[face], mesh.face_normals[face]);
                area += normal.length();
                place += meridional(axis, centre) * normal.length();
                direction += Vec3::new(normal.dot(axis.basis(centre)[0]), 0.0, normal.dot(axis.direction)) * sense;
            }
            (area > 0.0).then(|| [place / area, direction / area])
        };
        Some(ThroughFlow { axis, ends: [end(Condition::is_inlet, -1.0)?, end(Condition::is_outlet, 1.0)?] })
    }

    /// The free stream, else a supersonic inlet's state, else an inlet's reservoir at rest.
    fn uniform_start(&self) -> Primitive {
        let supersonic = self.means_where(|it| matches!(it, Condition::SupersonicInlet(_)));
        let reservoirs = self.means_where(|it| matches!(it, Condition::Inlet(_)));
        let mut inlets = supersonic.chain(reservoirs.map(|it| Outside { velocity: Vec3::ZERO, ..it }));
        let freestream = self.case.freestream.map(|stream| stream.state(self.mesh.dimension).into());
        freestream
            .or(inlets.next().map(|it| it.state(&self.case.gas)))
            .expect("the case was checked to have one of them")
    }
}
