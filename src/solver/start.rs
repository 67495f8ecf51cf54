//! The fields that a case gives at the cells' centres: its start, its exact solution and its sources.

use rayon::prelude::*;

use super::Problem;
use super::outside::Outside;
use crate::backend::kernels::rows::{Unknowns, unknowns_of};
use crate::case::{Condition, Model, State, StateField};
use crate::math::Vec3;
use crate::physics::gas::Primitive;
use crate::physics::turbulence::sst::sst_sublayer_omega;
use crate::{InputError, Result};

impl From<State> for Primitive {
    fn from(State { density, velocity, pressure }: State) -> Self {
        Self { density, velocity, pressure }
    }
}

impl Problem {
    /// In SI and the mesh's order, as are all here.
    pub(super) fn initial_flow(&self) -> Result<Vec<Primitive>> {
        match &self.case.initial {
            Some(field) => self.flow_at_centres(field, 0.0),
            None => Ok(vec![self.uniform_start(); self.mesh.cells()]),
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
        let centres = self.mesh.cell_centres.par_iter();
        // Which failure a parallel loop meets first is a matter of chance, so the first is looked for again.
        let values: std::result::Result<_, _> = centres.clone().map(|&point| at(point)).collect();
        values.map_err(|any| centres.find_map_first(|&point| at(point).err()).unwrap_or(any).into())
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
