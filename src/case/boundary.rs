//! `[boundary.NAME]` and `[[periodic]]`.

use super::{Checked, Freestream, Gas, Model, Node, Turbulence, UniformState, Wall};
use crate::math::Vec3;
use crate::mesh::Motion;

/// One of the mesh's boundaries, and what holds on it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Boundary {
    /// Its name in the mesh.
    pub name: String,
    /// What holds on it.
    pub condition: Condition,
}

/// A boundary condition.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Condition {
    /// A solid surface, which counts towards the coefficients.
    Wall(Wall),
    /// A frictionless surface.
    Slip,
    /// A mirror plane.
    Symmetry,
    /// The free stream, imposed through the incoming characteristics.
    Farfield,
    /// This whole state is imposed.
    SupersonicInlet(UniformState),
    /// Nothing is imposed.
    SupersonicOutlet,
    /// Subsonic inflow from a reservoir.
    Inlet {
        /// In Pa.
        total_pressure: f64,
        /// In K.
        total_temperature: f64,
        /// Of length 1. Without it, the flow enters along the normal.
        direction: Option<Vec3>,
        /// The turbulence that enters.
        turbulence: Turbulence,
    },
    /// Outflow against a static pressure.
    Outlet {
        /// In Pa.
        pressure: f64,
    },
}

impl Condition {
    /// Whether it is an inlet or an outlet.
    pub(crate) fn is_port(self) -> bool {
        matches!(self, Self::Inlet { .. } | Self::Outlet { .. } | Self::SupersonicInlet(_) | Self::SupersonicOutlet)
    }
}

/// Two boundaries that are joined.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Periodic {
    /// Their names in the mesh.
    pub names: [String; 2],
    /// What carries the first onto the second, unless it is to be found from the mesh.
    pub motion: Option<Motion>,
}

type Reader = fn(&Node, &Gas, Option<&Freestream>) -> Checked<Condition>;

/// Each type's word, its keys, and how to read them.
const TYPES: [(&str, &[&str], Reader); 8] = [
    ("wall", &Wall::KEYS, |table, _, _| Wall::read(table).map(Condition::Wall)),
    ("slip", &[], |_, _, _| Ok(Condition::Slip)),
    ("symmetry", &[], |_, _, _| Ok(Condition::Symmetry)),
    ("farfield", &[], read_farfield),
    ("supersonic_inlet", &["pressure", "temperature", "velocity"], read_supersonic_inlet),
    ("supersonic_outlet", &[], |_, _, _| Ok(Condition::SupersonicOutlet)),
    (
        "inlet",
        &[
            "total_pressure",
            "total_temperature",
            "direction",
            "nu_tilde_ratio",
            "turbulence_intensity",
            "viscosity_ratio",
        ],
        read_inlet,
    ),
    ("outlet", &["pressure"], read_outlet),
];

impl Boundary {
    /// The keys that a table takes, if its type is known.
    pub(super) fn keys_of(table: &Node) -> Option<Vec<&'static str>> {
        let (_, keys, _) = table.get("type")?.one_of(&TYPES, |it| it.0).ok()?;
        Some([&["type"], keys].concat())
    }

    pub(super) fn read_all(
        root: &Node,
        model: Model,
        gas: &Gas,
        freestream: Option<&Freestream>,
        warnings: &mut Vec<String>,
    ) -> Checked<Vec<Self>> {
        let read = |table: &Node| {
            let condition = read_condition(table, gas, freestream)?;
            if model == Model::Euler && matches!(condition, Condition::Wall(_)) {
                warnings.extend(Wall::KEYS.iter().filter_map(|name| table.get(name)).map(|entry| model.ignores(entry)));
            }
            if let Condition::SupersonicInlet(inflow) = condition {
                let state = inflow.state(3);
                let mach = state.velocity.length() / (gas.gamma * state.pressure / state.density).sqrt();
                if mach < 1.0 {
                    warnings.push(table.warning(&format!("is a supersonic inlet at Mach {mach:.3}: use `inlet`")));
                }
            }
            Ok(Self { name: table.name.clone(), condition })
        };
        root.select("boundary.*").into_iter().map(read).collect()
    }
}

fn read_condition(table: &Node, gas: &Gas, freestream: Option<&Freestream>) -> Checked<Condition> {
    let word = table.require("type", "\"wall\"")?;
    if word.text() == Ok("periodic") {
        let help = format!("replace this table with\n    [[periodic]]\n    pair = [{:?}, \"its partner\"]", table.name);
        return Err(word.must_be("one of its choices", help));
    }
    let (kind, keys, read) = word.one_of(&TYPES, |it| it.0)?;
    let applies = |name| name == "type" || keys.contains(&name);
    if let Some(stray) = table.children().iter().find(|entry| !applies(entry.name.as_str())) {
        let takes = if keys.is_empty() { "no other keys".to_owned() } else { keys.join(", ") };
        let error = stray.error(format!("`{}` does not apply to the type `{kind}`", stray.key));
        return Err(error.with_help(format!("`{kind}` takes {takes}")));
    }
    read(table, gas, freestream)
}

fn read_farfield(table: &Node, _: &Gas, freestream: Option<&Freestream>) -> Checked<Condition> {
    freestream.map(|_| Condition::Farfield).ok_or_else(|| {
        let message = format!("`{}` is a far field, but the case has no free stream", table.key);
        table.deepest(&["type"]).error(message).with_help("add\n    [freestream]\n    mach = 0.8")
    })
}

fn read_supersonic_inlet(table: &Node, gas: &Gas, freestream: Option<&Freestream>) -> Checked<Condition> {
    let scalar = |name, example, default: Option<f64>| match (table.get(name), default) {
        (None, Some(default)) => Ok(default),
        _ => table.require(name, example)?.positive(),
    };
    let pressure = scalar("pressure", "101325", freestream.map(|stream| stream.pressure))?;
    let temperature = scalar("temperature", "288.15", freestream.map(|stream| stream.temperature))?;
    let velocities = match (table.get("velocity"), freestream) {
        (None, Some(stream)) => stream.uniform().velocities,
        _ => [table.require("velocity", "[700, 0, 0]")?.vector()?; 2],
    };
    Ok(Condition::SupersonicInlet(UniformState { density: gas.density(pressure, temperature), pressure, velocities }))
}

fn read_inlet(table: &Node, _: &Gas, freestream: Option<&Freestream>) -> Checked<Condition> {
    Ok(Condition::Inlet {
        total_pressure: table.require("total_pressure", "120000")?.positive()?,
        total_temperature: table.require("total_temperature", "300")?.positive()?,
        direction: table.read("direction", Node::direction)?,
        turbulence: Turbulence::read(table, freestream.map(|stream| stream.turbulence).unwrap_or_default())?,
    })
}

fn read_outlet(table: &Node, _: &Gas, _: Option<&Freestream>) -> Checked<Condition> {
    Ok(Condition::Outlet { pressure: table.require("pressure", "101325")?.positive()? })
}

impl Periodic {
    pub(super) fn read_all(root: &Node) -> Checked<Vec<Self>> {
        root.select("periodic.*").into_iter().map(Self::read).collect()
    }

    fn read(table: &Node) -> Checked<Self> {
        const PAIR: &str = "[\"left\", \"right\"]";
        table.exclude(&["translation", "rotation"], "keep one, or neither to have it found from the mesh")?;
        let pair = table.require("pair", PAIR)?.list_that("a list of two names", PAIR, |length| length == 2)?;
        let shift = table.read("translation", |shift| shift.direction().and(shift.vector()))?;
        Ok(Self {
            names: [pair[0].boundary_name()?, pair[1].boundary_name()?],
            motion: shift.map(Motion::Translation).or(table.read("rotation", read_rotation)?),
        })
    }
}

fn read_rotation(table: &Node) -> Checked<Motion> {
    let turns = |angle: f64| angle.is_finite() && angle != 0.0;
    Ok(Motion::Rotation {
        axis: table.require("axis", "[0, 0, 1]")?.direction()?,
        origin: table.read("origin", Node::vector)?.unwrap_or(Vec3::ZERO),
        angle: table.require("angle", "30")?.number_that("a number of degrees other than 0", turns)?,
    })
}
