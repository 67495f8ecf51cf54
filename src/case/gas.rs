//! `[gas]`: an ideal gas in SI units, with its isentropic relations and its viscosity.

use super::syntax::document::Value;
use super::{Checked, Node};
use crate::math::{Number, Vec3};
use crate::physics::gas as ideal;
use crate::physics::heat_capacity_curve::{HeatCapacityCurve, TERMS};

/// An ideal gas: calorically perfect, or thermally perfect if the case gives `gas.cp`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Gas {
    /// The ratio of specific heats, above 1. For a thermally perfect gas, it is that at 300 K.
    pub gamma: f64,
    /// cp / R against R T, which is p / ρ.
    pub(crate) curve: Option<HeatCapacityCurve>,
    /// In J/(kg K).
    pub gas_constant: f64,
    /// The molecular viscosity.
    pub viscosity: Viscosity,
    /// The Prandtl number, which turns that viscosity into a conductivity.
    pub prandtl: f64,
    /// The same for the eddy viscosity.
    pub turbulent_prandtl: f64,
}

/// How dynamic viscosity depends on temperature.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Viscosity {
    /// Sutherland's law.
    Sutherland {
        /// In Pa s, at `temperature`.
        viscosity: f64,
        /// In K.
        temperature: f64,
        /// The law's S, in K.
        constant: f64,
    },
    /// This value, in Pa s.
    Constant(f64),
}

/// The flow at a point.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct State {
    /// In kg/m³.
    pub density: f64,
    /// In m/s.
    pub velocity: Vec3,
    /// In Pa.
    pub pressure: f64,
}

impl Gas {
    /// The equation of state in the form that the kernels use, for states in SI.
    pub(crate) fn equation_of_state(&self) -> ideal::Gas {
        ideal::Gas::new(self.gamma).with_curve(self.curve)
    }

    /// The equation of state and the gas constant, in other numbers.
    fn in_numbers<R: Number>(&self) -> (ideal::Gas<R>, R) {
        (self.equation_of_state().cast(), R::of(self.gas_constant))
    }

    /// In J/kg.
    pub(crate) fn enthalpy<R: Number>(&self, temperature: R) -> R {
        let (gas, constant) = self.in_numbers::<R>();
        ideal::static_enthalpy(gas, constant * temperature)
    }

    /// The temperature after a rise in enthalpy.
    pub(crate) fn temperature_after<R: Number>(&self, temperature: R, rise: R) -> R {
        // The kernels' iteration holds only while cp changes little, so a large rise is taken in parts.
        let ((gas, constant), start) = (self.in_numbers::<R>(), self.enthalpy(temperature));
        let parts = self.curve.map_or(1, |_| (4.0 * rise.value() / start.value()).abs().min(1e3) as u32 + 1);
        (1..=parts).fold(temperature, |reached, part| {
            let missing = rise * R::of(part.into()) / R::of(parts.into()) - (self.enthalpy(reached) - start);
            ideal::temperature_after(gas, constant * reached, missing) / constant
        })
    }

    pub(crate) fn total_temperature<R: Number>(&self, temperature: R, speed: R) -> R {
        self.temperature_after(temperature, R::HALF * speed * speed)
    }

    /// Along an isentrope, the ratio of pressures from one temperature to another.
    pub(crate) fn isentropic_pressure_ratio<R: Number>(&self, from: R, to: R) -> R {
        let (gas, constant) = self.in_numbers::<R>();
        ideal::isentropic_pressure_ratio(gas, constant * from, constant * to)
    }

    /// The inverse of [`Self::isentropic_pressure_ratio`].
    pub(crate) fn isentropic_temperature<R: Number>(&self, from: R, pressure_ratio: R) -> R {
        let (gas, constant) = self.in_numbers::<R>();
        ideal::isentropic_temperature(gas, constant * from, pressure_ratio) / constant
    }

    pub(crate) fn sound_speed_at<R: Number>(&self, temperature: R) -> R {
        let (gas, constant) = self.in_numbers::<R>();
        ideal::sound_speed(
            gas,
            ideal::Primitive { density: R::ONE, velocity: Vec3::ZERO, pressure: constant * temperature },
        )
    }

    /// Of gas with this total temperature and this static one. It is zero if the static one is the higher.
    pub(crate) fn mach(&self, total_temperature: f64, temperature: f64) -> f64 {
        let kinetic_energy = (self.enthalpy(total_temperature) - self.enthalpy(temperature)).max(0.0);
        (2.0 * kinetic_energy).sqrt() / self.sound_speed(temperature)
    }

    /// In J/(kg K), between two pairs of a pressure and a temperature.
    pub(crate) fn entropy_rise(&self, from: [f64; 2], to: [f64; 2]) -> f64 {
        self.gas_constant * (self.isentropic_pressure_ratio(from[1], to[1]) * from[0] / to[0]).ln()
    }

    /// The kinematic viscosity in m²/s, at a density and a pressure.
    pub(crate) fn kinematic_viscosity(&self, density: f64, pressure: f64) -> f64 {
        self.viscosity.at(pressure / (density * self.gas_constant)) / density
    }

    /// Dry air.
    pub const AIR: Self = Self {
        gamma: 1.4,
        curve: None,
        gas_constant: 287.058,
        viscosity: Viscosity::AIR,
        prandtl: 0.72,
        turbulent_prandtl: 0.9,
    };

    /// The density at a pressure and temperature.
    pub fn density(&self, pressure: f64, temperature: f64) -> f64 {
        pressure / (self.gas_constant * temperature)
    }

    /// The specific heat at constant pressure at a temperature, in J/(kg K).
    pub fn heat_capacity(&self, temperature: f64) -> f64 {
        self.gas_constant * ideal::heat_capacity(self.equation_of_state(), self.gas_constant * temperature)
    }

    /// The speed of sound at a temperature.
    pub fn sound_speed(&self, temperature: f64) -> f64 {
        self.sound_speed_at(temperature)
    }

    pub(super) fn read(root: &Node) -> Checked<Self> {
        root.read("gas", |table| table.exclude(&["gamma", "cp"], "keep one: `cp` gives γ at each temperature"))?;
        let above_one = |gamma: &Node| gamma.number_that("a number above 1", |it| it.is_finite() && it > 1.0);
        let gas_constant = root.read("gas.gas_constant", Node::positive)?.unwrap_or(Self::AIR.gas_constant);
        let curve = root.read("gas.cp", |node| read_curve(node, gas_constant))?;
        let cp = curve.map(|curve| curve.heat_capacity(ROOM_TEMPERATURE));
        Ok(Self {
            gamma: root.read("gas.gamma", above_one)?.or(cp.map(|cp| cp / (cp - 1.0))).unwrap_or(Self::AIR.gamma),
            curve: curve.map(|curve| curve.in_unit(1.0 / gas_constant)),
            gas_constant,
            viscosity: Viscosity::read(root)?,
            prandtl: root.read("gas.prandtl", Node::positive)?.unwrap_or(Self::AIR.prandtl),
            turbulent_prandtl: root
                .read("gas.turbulent_prandtl", Node::positive)?
                .unwrap_or(Self::AIR.turbulent_prandtl),
        })
    }
}

const ROOM_TEMPERATURE: f64 = 300.0;

/// cp / R of dry air against T / 1000 K, from 200 to 3500 K. It is a minimax fit, within 0.13%, to the coefficients of
/// McBride, Zehe and Gordon, NASA/TP-2002-211556.
const CP_OF_AIR: [f64; TERMS] =
    [3.66751332, -1.62162595, 4.57748913, -4.08057264, 1.7927478, -0.403687377, 0.0413161671, -0.00116487894];
const RANGE_OF_AIR: [f64; 2] = [0.2, 3.5];

/// No gas has a cp / R below 2.5. A polynomial is followed only as long as it stays above this.
const MIN_HEAT_CAPACITY: f64 = 2.0;
/// And only over these, which take in a case without dimensions.
const TEMPERATURES: std::ops::Range<f64> = 1e-3..1e5;

/// cp / R against the temperature in K.
fn read_curve(node: &Node, gas_constant: f64) -> Checked<HeatCapacityCurve> {
    if node.text() == Ok("air") {
        return Ok(HeatCapacityCurve::new(CP_OF_AIR, RANGE_OF_AIR).in_unit(1e-3));
    }
    let expected = format!("\"air\", or 1 to {TERMS} coefficients of a polynomial in T");
    let terms = node.list_that(&expected, "[950.0, 0.18]", |count| (1..=TERMS).contains(&count))?;
    let mut coefficients = [0.0; TERMS];
    for (coefficient, term) in coefficients.iter_mut().zip(terms) {
        *coefficient = term.finite()? / gas_constant;
    }
    let whole = HeatCapacityCurve::new(coefficients, [TEMPERATURES.start, TEMPERATURES.end]);
    let holds = |temperature: &f64| (MIN_HEAT_CAPACITY..1e3).contains(&whole.heat_capacity(*temperature));
    let start = [ROOM_TEMPERATURE, 1000.0].into_iter().find(holds).ok_or_else(|| {
        let cp = whole.heat_capacity(ROOM_TEMPERATURE) * gas_constant;
        let message = format!("`gas.cp` is {cp:.4} at 300 K, which no gas with a constant of {gas_constant} has");
        node.error(message).with_help("give the coefficients from the constant one up, for J/(kg K) and T in K")
    })?;
    let end = |factor: f64| {
        let temperatures = std::iter::successors(Some(start), |temperature| Some(temperature * factor));
        temperatures.take_while(|it| holds(it) && TEMPERATURES.contains(it)).fold(start, |_, last| last)
    };
    Ok(HeatCapacityCurve::new(coefficients, [end(0.99), end(1.01)]))
}

/// The viscosity, the temperature and the constant of air. They are SU2's, so that one Reynolds number gives one pressure
/// in both solvers.
pub(super) const SUTHERLAND_OF_AIR: [f64; 3] = [1.716e-5, 273.15, 110.4];

impl Viscosity {
    /// Sutherland's law for air.
    pub const AIR: Self = Self::sutherland(SUTHERLAND_OF_AIR);

    pub(super) const fn sutherland([viscosity, temperature, constant]: [f64; 3]) -> Self {
        Self::Sutherland { viscosity, temperature, constant }
    }

    /// The viscosity at a temperature, in Pa s.
    pub fn at(self, temperature: f64) -> f64 {
        match self {
            Self::Sutherland { viscosity, temperature: reference, constant } => {
                viscosity * (temperature / reference).powf(1.5) * (reference + constant) / (temperature + constant)
            }
            Self::Constant(viscosity) => viscosity,
        }
    }

    fn read(root: &Node) -> Checked<Self> {
        let law = root.get("gas.sutherland");
        match (root.get("gas.viscosity").map(|node| (node, &node.value)), law) {
            (Some((node, Value::Number(_))), None) => return node.positive().map(Self::Constant),
            (Some((_, Value::Number(_))), Some(law)) => {
                let error = law.error("`gas.sutherland` cannot be given with a constant `gas.viscosity`");
                return Err(error.with_help("keep one"));
            }
            (Some((node, _)), _) if node.text() != Ok("sutherland") => {
                return Err(node.must_be("\"sutherland\" or a number", "give a constant in Pa s, with no quotes"));
            }
            _ => {}
        }
        let mut values = SUTHERLAND_OF_AIR;
        for (value, name) in values.iter_mut().zip(["viscosity", "temperature", "constant"]) {
            *value = root.read(&format!("gas.sutherland.{name}"), Node::positive)?.unwrap_or(*value);
        }
        Ok(Self::sutherland(values))
    }
}
