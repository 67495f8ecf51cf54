//! The solver's own gradients and convective fluxes, on a caller's faces.

use super::faces::factor_for;
use super::faults::Epoch;
use super::{Array, Faces, Number, ensure, ensure_shape};
use crate::Result;
use crate::backend::{Element, Field};
use crate::case::{Flux, Limiter, Model, ShockFix};
use crate::math::Row;
use crate::ops::embedded::check_gas::CheckGas;
use crate::ops::embedded::step::GasState;
use crate::ops::embedded::take_sums::Sums;
use crate::ops::flow::Flow;
use crate::ops::residual::face_fluxes::FaceFluxes;
use crate::ops::residual::gradients::Gradients;
use crate::ops::residual::scatter::FluxSums;
use crate::ops::tables::OverlapRange;
use crate::physics::gas::{Gas, Primitive};
use crate::physics::reconstruction::Gradient;

/// A perfect gas, and the scheme for its inviscid flow. Its units are the caller's.
///
/// A state is a row of density, three components of velocity, and pressure. One that is not finite, or whose density or
/// pressure is not positive, is a fault of the face loop that reads it and of the step that makes it.
#[derive(Debug, Clone, Copy)]
pub struct Euler {
    /// The convective flux. The default is Roe's.
    pub flux: Flux,
    /// The limiter. The default is Venkatakrishnan's, which `Auto` means too.
    pub limiter: Limiter,
    /// Changes below this fraction of a cell's density, speed of sound and γp pass almost unlimited. The default is
    /// 0.01.
    pub limiter_threshold: f64,
    gamma: f64,
    /// The scale factors of the fixed-point sums of mass, momentum and energy.
    factors: [f64; 3],
}

impl Euler {
    /// `typical_speed` is about the greater of the speeds of flow and of sound. With `typical_density`, it scales the
    /// fixed-point sums of f64: they resolve 2⁻⁵¹ of a typical flux, and one of 4096 times that is an error.
    pub fn new(gamma: f64, typical_density: f64, typical_speed: f64) -> Result<Self> {
        ensure(gamma > 1.0 && gamma.is_finite(), || format!("gamma must be above 1, not {gamma}"))?;
        let [density, speed] =
            [factor_for("the typical density", typical_density)?, factor_for("the typical speed", typical_speed)?];
        let factors = [1, 2, 3].map(|power| density * speed.powi(power));
        Ok(Self { flux: Flux::Roe, limiter: Limiter::Venkatakrishnan, limiter_threshold: 0.01, gamma, factors })
    }

    /// A forward Euler step: takes `step` × `inverse_volumes` × `outflow` from the cells' mass, momentum and energy.
    pub fn advance<R: Number>(
        &self,
        step: f64,
        inverse_volumes: &Array<R>,
        outflow: &Array<R>,
        state: &mut Array<R>,
    ) -> Result<()> {
        ensure_shape("state", &state.shape(), &[state.shape()[0], 5], "density, velocity and pressure in each row")?;
        let (gamma, faults, check) = (self.gamma, state.device.context.faults, state.gas_check().take());
        state.step_by(step, inverse_volumes, outflow, Some(GasState { gas: Gas::new(gamma), faults }))?;
        *state.gas_check() = check;
        Ok(())
    }
}

impl<R: Number> Faces<R> {
    fn at_rows(&self, name: &str, array: &Array<R>, row: Row) -> Result<Field> {
        array.rows(name, &self.tables.context, self.geometry.centres.len(), row)
    }

    fn flow(&self, euler: &Euler, state: &Array<R>, gradients: Option<&Array<R>>) -> Result<Flow> {
        Ok(Flow {
            cells: self.geometry.cells,
            first_cell: 0,
            gas: Gas::new(euler.gamma),
            flux: euler.flux,
            state: self.at_rows("state", state, Row::of::<Primitive>())?,
            gradients: gradients.map(|it| self.at_rows("gradients", it, Row::of::<Gradient>())).transpose()?,
            limiter_values: None,
            shocks: None,
            shock_fix: ShockFix::None,
            low_mach: None,
            model: Model::Euler,
            options: Default::default(),
            fluid: Default::default(),
            scalars: None,
            transport: None,
            frame: None,
            forces: Default::default(),
            atmosphere: None,
            rings: None,
            sources: None,
        })
    }

    /// Each cell's limited gradient, by least squares over its face neighbours. The ghosts' rows are left as they are.
    ///
    /// A row has 15 numbers: the gradient of density, then the derivatives of the velocity along x, along y and along
    /// z, and then the gradient of pressure.
    pub fn gradients(&self, euler: &Euler, state: &Array<R>, gradients: &mut Array<R>) -> Result<()> {
        let threshold = euler.limiter_threshold;
        ensure(threshold >= 0.0 && threshold.is_finite(), || {
            format!("the limiter's threshold must not be {threshold}")
        })?;
        let (context, rows) = (&self.tables.context, self.geometry.centres.len());
        let epoch = context.launch(Gradients {
            first_row: 0,
            flow: self.flow(euler, state, None)?,
            stencils: self.tables.stencils,
            sides: self.tables.sides,
            limiter: if euler.limiter == Limiter::Auto { Limiter::Venkatakrishnan } else { euler.limiter },
            threshold,
            gradients: gradients.target_rows("gradients", context, rows, Row::of::<Gradient>())?,
        })?;
        gradients.written(epoch);
        Ok(())
    }

    /// Each cell's net outflow of mass, momentum and energy: the face loop, with atomic adds. Without `gradients`, it
    /// is of first order. In f64 it gives the same bits every time, and in f32 the order of the adds decides the last.
    pub fn euler_outflow(
        &self,
        euler: &Euler,
        state: &Array<R>,
        gradients: Option<&Array<R>>,
        outflow: &mut Array<R>,
    ) -> Result<()> {
        let (flow, faces) = (self.flow(euler, state, gradients)?, self.tables.faces);
        let factors @ [mass, momentum, energy] = if R::ELEMENT == Element::F64 { euler.factors } else { [1.0; 3] };
        let on_each = [mass, momentum, momentum, momentum, energy];
        self.scatter(None, &on_each, outflow, |shared, Sums { sums, exponents, faults, .. }| {
            // Steps and periodic copies leave a state checked, so a time loop on the device pays for this once.
            let mut check = state.gas_check();
            if !check.as_ref().is_some_and(Epoch::is_sound) {
                *check = Some(shared.launch(CheckGas { state: flow.state, faults })?);
            }
            let net = match sums.element {
                Element::I64 => FluxSums::FixedPoint { sums, exponents, faults, factors },
                _ => FluxSums::Summed { sums },
            };
            let range = OverlapRange { first_cell: 0, cells: flow.cells, first_face: 0, faces: faces.interior };
            shared.device.launch(FaceFluxes { flow, faces, range, kappa: 0.0, net, scalar_fluxes: None })
        })
    }
}
