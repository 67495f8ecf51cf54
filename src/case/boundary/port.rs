//! Inlets and outlets.

use super::turbulence::InletTurbulence;
use crate::case::{Checked, Freestream, Node, Prescribed, Profile, VectorProfile};

/// What decides the flow through an inlet or an outlet.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Drive {
    /// In Pa: total at an inlet, and static at an outlet.
    Pressure(Profile),
    /// In kg/s through this boundary. The solver finds the pressure that gives it.
    MassFlow(f64),
}

/// Subsonic inflow from a reservoir.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Inlet {
    /// Its total pressure or its mass flow.
    pub drive: Drive,
    /// In K.
    pub total_temperature: Profile,
    /// Of any length. Without it, the flow enters along the normal.
    pub direction: Option<VectorProfile>,
    /// Whether the given values are means over the pitch, about which the blades' waves pass out.
    pub non_reflecting: bool,
    /// The turbulence that enters.
    pub turbulence: InletTurbulence,
}

/// Subsonic inflow at a given velocity and temperature. Its pressure follows the flow.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct VelocityInlet {
    /// In m/s.
    pub velocity: VectorProfile,
    /// Static, in K.
    pub temperature: Profile,
    /// The turbulence that enters.
    pub turbulence: InletTurbulence,
}

/// Outflow against a static pressure.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Outlet {
    /// Its pressure or its mass flow.
    pub drive: Drive,
    /// Whether the pressure is the hub's, and rises outwards so as to hold the swirl.
    pub radial_equilibrium: bool,
    /// Whether the given values are means over the pitch, about which the blades' waves pass out.
    pub non_reflecting: bool,
    /// The total temperature of gas that flows back in, unless it is that of the inflow.
    pub backflow_temperature: Option<f64>,
}

/// Inflow whose whole state is imposed.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SupersonicInlet {
    /// Or else its `pressure` is the free stream's.
    pub has_own_pressure: bool,
    /// In Pa.
    pub pressure: Profile,
    /// In K.
    pub temperature: Profile,
    /// In m/s. Without it, it is the free stream's.
    pub velocity: Option<VectorProfile>,
}

impl Drive {
    /// Where a mass flow is to decide it, it starts from a level that is set elsewhere.
    pub(super) fn pressure(&self) -> Prescribed<'_> {
        if let Self::Pressure(profile) = self { Prescribed::Profile(profile) } else { Prescribed::Elsewhere }
    }

    pub(super) fn mass_flow(&self) -> Option<f64> {
        if let Self::MassFlow(flow) = *self { Some(flow) } else { None }
    }

    /// Its pressure, if that is given, and as one number.
    pub(crate) fn uniform_pressure(&self) -> Option<f64> {
        if let Self::Pressure(profile) = self { profile.constant() } else { None }
    }

    fn read(table: &Node, pressure: &str, example: &str) -> Checked<Self> {
        table.exclude(&[pressure, "mass_flow"], "keep one: the flow decides the other")?;
        match table.read("mass_flow", Node::positive)? {
            Some(flow) => Ok(Self::MassFlow(flow)),
            None => Profile::positive(table.require(pressure, example)?).map(Self::Pressure),
        }
    }
}

impl Inlet {
    pub(crate) const KEYS: [&str; 10] = [
        "total_pressure",
        "mass_flow",
        "total_temperature",
        "direction",
        "non_reflecting",
        "velocity",
        "temperature",
        "nu_tilde_ratio",
        "turbulence_intensity",
        "viscosity_ratio",
    ];

    pub(crate) fn read(table: &Node, freestream: Option<&Freestream>) -> Checked<Self> {
        if let Some(temperature) = table.get("temperature") {
            let error = temperature.error(format!("`{}` does not apply without `velocity`", temperature.key));
            return Err(error.with_help("give `total_temperature`, or `velocity` in place of the totals"));
        }
        let direction = |node: &Node| match VectorProfile::read(node)? {
            zero if zero.constant_length() == Some(0.0) => Err(node.points_nowhere()),
            direction => Ok(direction),
        };
        Ok(Self {
            drive: Drive::read(table, "total_pressure", "120000")?,
            total_temperature: Profile::positive(table.require("total_temperature", "300")?)?,
            direction: table.read("direction", direction)?,
            non_reflecting: table.read("non_reflecting", Node::flag)?.unwrap_or(false),
            turbulence: InletTurbulence::read(table, freestream)?,
        })
    }
}

impl VelocityInlet {
    pub(crate) fn read(table: &Node, velocity: &Node, freestream: Option<&Freestream>) -> Checked<Self> {
        for other in ["total_pressure", "mass_flow", "total_temperature", "direction", "non_reflecting"] {
            table.exclude(&["velocity", other], "give `velocity` and `temperature`, or the totals")?;
        }
        Ok(Self {
            velocity: VectorProfile::read_or_along_normal(velocity)?,
            temperature: or_of_stream(table, "temperature", "300", freestream.map(|stream| stream.temperature))?,
            turbulence: InletTurbulence::read(table, freestream)?,
        })
    }
}

/// A positive profile, which defaults to the free stream's value if there is one.
fn or_of_stream(table: &Node, name: &str, example: &str, default: Option<f64>) -> Checked<Profile> {
    match (table.get(name), default) {
        (None, Some(default)) => Ok(Profile::uniform(default, table)),
        _ => Profile::positive(table.require(name, example)?),
    }
}

impl Outlet {
    pub(crate) const KEYS: [&str; 5] =
        ["pressure", "mass_flow", "radial_equilibrium", "non_reflecting", "backflow_temperature"];

    pub(crate) fn read(table: &Node) -> Checked<Self> {
        Ok(Self {
            drive: Drive::read(table, "pressure", "101325")?,
            radial_equilibrium: table.read("radial_equilibrium", Node::flag)?.unwrap_or(false),
            non_reflecting: table.read("non_reflecting", Node::flag)?.unwrap_or(false),
            backflow_temperature: table.read("backflow_temperature", Node::positive)?,
        })
    }
}

impl SupersonicInlet {
    pub(crate) const KEYS: [&str; 3] = ["pressure", "temperature", "velocity"];

    pub(crate) fn read(table: &Node, freestream: Option<&Freestream>) -> Checked<Self> {
        Ok(Self {
            has_own_pressure: table.get("pressure").is_some(),
            pressure: or_of_stream(table, "pressure", "101325", freestream.map(|stream| stream.pressure))?,
            temperature: or_of_stream(table, "temperature", "288.15", freestream.map(|stream| stream.temperature))?,
            velocity: match (table.get("velocity"), freestream) {
                (None, Some(_)) => None,
                _ => Some(VectorProfile::read(table.require("velocity", "[700, 0, 0]")?)?),
            },
        })
    }
}
