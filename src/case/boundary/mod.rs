//! `[boundary.NAME]` and `[[periodic]]`. All that differs between the types of boundary in a case is in this file.

pub(super) mod port;
pub(super) mod profile;
pub(super) mod profile_file;
mod table;
mod turbulence;
pub(super) mod wall;

use super::machine::read_pair;
use super::rotation::read_axis;
use super::{
    Axis, Checked, Freestream, Gas, Inlet, Model, Node, Outlet, Profile, SupersonicInlet, VectorProfile, VelocityInlet,
    Wall, WallHeat,
};
use crate::mesh::Motion;
use crate::physics::boundary::BoundaryKind;
use turbulence::InletTurbulence;

/// One of the mesh's boundaries, and what holds on it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Boundary {
    /// Its name in the mesh.
    pub name: String,
    /// What holds on it.
    pub condition: Condition,
}

/// A boundary condition.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Condition {
    /// A solid surface, which counts towards the coefficients.
    Wall(Wall),
    /// A frictionless surface.
    Slip,
    /// A mirror plane, or the axis of an axisymmetric flow.
    Symmetry,
    /// The free stream, imposed through the incoming characteristics.
    Farfield,
    /// This whole state is imposed.
    SupersonicInlet(SupersonicInlet),
    /// Nothing is imposed.
    SupersonicOutlet,
    /// Subsonic inflow from a reservoir.
    Inlet(Inlet),
    /// Subsonic inflow at a given velocity and temperature.
    VelocityInlet(VelocityInlet),
    /// Outflow against a static pressure.
    Outlet(Outlet),
}

/// What a boundary is for, in balances and in reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Solid,
    Inlet,
    Outlet,
    Farfield,
}

/// Where a pressure or a temperature beyond a boundary comes from.
#[derive(Debug, Clone, Copy)]
pub enum Prescribed<'a> {
    Unused,
    Freestream,
    Profile(&'a Profile),
    Value(f64),
    /// The level that the case sets on some other boundary.
    Elsewhere,
}

/// Where the velocity beyond a boundary comes from.
#[derive(Debug, Clone, Copy)]
pub enum PrescribedVelocity<'a> {
    Unused,
    Freestream,
    /// Only its direction, which is by default the inward normal.
    Direction(Option<&'a VectorProfile>),
    /// By default the free stream's.
    Whole(Option<&'a VectorProfile>),
}

impl Condition {
    fn purpose(&self) -> Purpose {
        match self {
            Self::Wall(_) | Self::Slip | Self::Symmetry => Purpose::Solid,
            Self::Inlet(_) | Self::VelocityInlet(_) | Self::SupersonicInlet(_) => Purpose::Inlet,
            Self::Outlet(_) | Self::SupersonicOutlet => Purpose::Outlet,
            Self::Farfield => Purpose::Farfield,
        }
    }

    /// How the solver applies it.
    pub(crate) fn kind(&self, model: Model) -> BoundaryKind {
        match self {
            Self::Wall(Wall { heat, .. }) if model.is_viscous() => match heat {
                WallHeat::Flux(_) => BoundaryKind::HeatedWall,
                WallHeat::Temperature(_) => BoundaryKind::IsothermalWall,
            },
            Self::Wall(_) | Self::Slip => BoundaryKind::Slip,
            Self::Symmetry => BoundaryKind::Symmetry,
            Self::Farfield => BoundaryKind::Farfield,
            Self::SupersonicInlet(_) => BoundaryKind::SupersonicInlet,
            Self::SupersonicOutlet => BoundaryKind::SupersonicOutlet,
            Self::Inlet(_) => BoundaryKind::Inlet,
            Self::VelocityInlet(_) => BoundaryKind::VelocityInlet,
            Self::Outlet(_) => BoundaryKind::Outlet,
        }
    }

    /// The pressure, the temperature and the velocity beyond it.
    pub(crate) fn exterior(&self) -> (Prescribed<'_>, Prescribed<'_>, PrescribedVelocity<'_>) {
        use Prescribed::{Elsewhere, Freestream, Profile, Unused, Value};
        use PrescribedVelocity as Velocity;
        match self {
            Self::Wall(Wall { heat: WallHeat::Temperature(it), .. }) => (Unused, Profile(it), Velocity::Unused),
            Self::Wall(_) | Self::Slip | Self::Symmetry => (Unused, Unused, Velocity::Unused),
            Self::Farfield => (Freestream, Freestream, Velocity::Freestream),
            Self::SupersonicInlet(it) => {
                (Profile(&it.pressure), Profile(&it.temperature), Velocity::Whole(it.velocity.as_ref()))
            }
            Self::SupersonicOutlet => (Unused, Elsewhere, Velocity::Unused),
            Self::Inlet(it) => {
                (it.drive.pressure(), Profile(&it.total_temperature), Velocity::Direction(it.direction.as_ref()))
            }
            Self::VelocityInlet(it) => (Elsewhere, Profile(&it.temperature), Velocity::Whole(Some(&it.velocity))),
            Self::Outlet(it) => {
                (it.drive.pressure(), it.backflow_temperature.map_or(Elsewhere, Value), Velocity::Unused)
            }
        }
    }

    /// Its own levels of turbulence, if it has keys for them.
    pub(crate) fn turbulence(&self) -> Option<&InletTurbulence> {
        match self {
            Self::Inlet(inlet) => Some(&inlet.turbulence),
            Self::VelocityInlet(inlet) => Some(&inlet.turbulence),
            Self::Wall(_) | Self::Slip | Self::Symmetry | Self::Farfield => None,
            Self::SupersonicInlet(_) | Self::SupersonicOutlet | Self::Outlet(_) => None,
        }
    }

    /// Whether it is an inlet of any kind.
    pub(crate) fn is_inlet(&self) -> bool {
        self.purpose() == Purpose::Inlet
    }

    /// Whether it is an outlet of any kind.
    pub(crate) fn is_outlet(&self) -> bool {
        self.purpose() == Purpose::Outlet
    }

    /// Whether its velocity is the free stream's.
    pub(crate) fn imposes_freestream(&self) -> bool {
        matches!(self.exterior().2, PrescribedVelocity::Freestream | PrescribedVelocity::Whole(None))
    }

    /// Whether no gas can cross it.
    pub(crate) fn is_solid(&self) -> bool {
        self.purpose() == Purpose::Solid
    }

    /// All that may vary over it.
    pub(crate) fn profiles(&self) -> Vec<&Profile> {
        let (pressure, temperature, velocity) = self.exterior();
        let vector = match velocity {
            PrescribedVelocity::Direction(vector) | PrescribedVelocity::Whole(vector) => vector,
            PrescribedVelocity::Unused | PrescribedVelocity::Freestream => None,
        };
        let scalars =
            [pressure, temperature].map(|it| if let Prescribed::Profile(profile) = it { Some(profile) } else { None });
        let levels = self.turbulence().into_iter().flat_map(InletTurbulence::profiles);
        scalars.into_iter().flatten().chain(levels).chain(vector.into_iter().flat_map(|it| it.components())).collect()
    }

    /// Whether it holds its values only as means over the pitch.
    pub(crate) fn is_non_reflecting(&self) -> bool {
        matches!(
            self,
            Self::Inlet(Inlet { non_reflecting: true, .. }) | Self::Outlet(Outlet { non_reflecting: true, .. })
        )
    }

    /// The mass flow that it is to pass, out of the domain.
    pub fn target_flow(&self) -> Option<f64> {
        match self {
            Self::Inlet(inlet) => inlet.drive.mass_flow().map(|flow| -flow),
            Self::Outlet(outlet) => outlet.drive.mass_flow(),
            Self::Wall(_) | Self::Slip | Self::Symmetry | Self::Farfield => None,
            Self::VelocityInlet(_) | Self::SupersonicInlet(_) | Self::SupersonicOutlet => None,
        }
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

impl Periodic {
    /// The pairs of the mesh's boundaries that it stands for: itself, or else one in each zone that has both names.
    pub(crate) fn pairs_among(&self, in_mesh: &[&str]) -> Vec<[usize; 2]> {
        let ([first, second], place) = (&self.names, |name: &str| in_mesh.iter().position(|&it| it == name));
        let in_zone = |(index, name): (usize, &&str)| {
            let zone = name.strip_suffix(first).filter(|_| stands_for(first, name))?;
            Some([index, place(&format!("{zone}{second}"))?])
        };
        match place(first).zip(place(second)) {
            Some(pair) => vec![pair.into()],
            None => in_mesh.iter().enumerate().filter_map(in_zone).collect(),
        }
    }
}

/// Whether a name in the case means this boundary of the mesh. `NAME` stands for every `ZONE/NAME` too.
pub(crate) fn stands_for(name: &str, in_mesh: &str) -> bool {
    in_mesh.strip_suffix(name).is_some_and(|zone| zone.is_empty() || zone.ends_with('/'))
}

/// What `init` writes for a type that it cannot tell.
pub(crate) const OPEN_TYPE: &str = "?";

type Reader = fn(&Node, Option<&Freestream>) -> Checked<Condition>;

/// Each type's word, its keys, and how to read them, given the free stream.
const TYPES: &[(&str, &[&str], Reader)] = &[
    ("wall", &Wall::KEYS, |table, _| Wall::read(table).map(Condition::Wall)),
    ("slip", &[], |_, _| Ok(Condition::Slip)),
    ("symmetry", &[], |_, _| Ok(Condition::Symmetry)),
    ("axis", &[], |_, _| Ok(Condition::Symmetry)),
    ("farfield", &["vortex"], |table, stream| read_farfield(table, stream)),
    ("supersonic_inlet", &SupersonicInlet::KEYS, |table, stream| {
        SupersonicInlet::read(table, stream).map(Condition::SupersonicInlet)
    }),
    ("supersonic_outlet", &[], |_, _| Ok(Condition::SupersonicOutlet)),
    ("inlet", &Inlet::KEYS, |table, stream| match table.get("velocity") {
        Some(velocity) => VelocityInlet::read(table, velocity, stream).map(Condition::VelocityInlet),
        None => Inlet::read(table, stream).map(Condition::Inlet),
    }),
    ("outlet", &Outlet::KEYS, |table, _| Outlet::read(table).map(Condition::Outlet)),
];

impl Boundary {
    /// The keys that a table takes, if its type is known.
    pub(crate) fn keys_of(table: &Node) -> Option<Vec<&'static str>> {
        let (_, keys, _) = table.get("type")?.one_of(TYPES, |it| it.0).ok()?;
        Some([&["type"], keys].concat())
    }

    pub(crate) fn read_all(
        root: &Node,
        model: Model,
        gas: &Gas,
        freestream: Option<&Freestream>,
        warnings: &mut Vec<String>,
    ) -> Checked<Vec<Self>> {
        let read = |table: &Node| {
            let condition = read_condition(table, freestream)?;
            if !model.is_viscous() && matches!(condition, Condition::Wall(_)) {
                // A wall's own rate still says whether its torque does work.
                let motions = ["rotation", "velocity"].into_iter().filter(|name| {
                    root.select(&format!("zone.*.{name}")).is_empty() && root.get(&format!("frame.{name}")).is_none()
                });
                let idle = ["temperature", "heat_flux"].into_iter().chain(motions);
                warnings.extend(idle.filter_map(|name| table.get(name)).map(|entry| model.ignores(entry)));
            }
            if let Condition::SupersonicInlet(inflow) = &condition
                && let Some(speed) =
                    inflow.velocity.as_ref().map_or(freestream.map(|it| it.speed), |it| it.constant_length())
                && let Some(mach) =
                    inflow.temperature.constant().map(|temperature| speed / gas.sound_speed(temperature))
                && mach < 1.0
            {
                warnings.push(table.warning(&format!("is a supersonic inlet at Mach {mach:.3}: use `inlet`")));
            }
            if let Condition::VelocityInlet(inflow) = &condition
                && let Some((speed, temperature)) = inflow.velocity.constant_length().zip(inflow.temperature.constant())
                && speed > gas.sound_speed(temperature)
            {
                let error = table.error(format!("`{}` is supersonic, at {speed} m/s", table.key));
                return Err(error.with_help("make it a `supersonic_inlet`, which also takes the pressure"));
            }
            Ok(Self { name: table.name.clone(), condition })
        };
        root.select("boundary.*").into_iter().map(read).collect()
    }
}

fn read_condition(table: &Node, freestream: Option<&Freestream>) -> Checked<Condition> {
    let word = table.require("type", "\"wall\"")?;
    if word.text() == Ok("periodic") {
        let help = format!("replace this table with\n    [[periodic]]\n    pair = [{:?}, \"its partner\"]", table.name);
        return Err(word.must_be("one of its choices", help));
    }
    if let Ok(kind @ ("interface" | "mixing_plane" | "frozen_rotor" | "sliding")) = word.text() {
        let (name, kind) = (&table.name, kind.replace("interface", "fixed"));
        let lines = format!("[[interface]]\n    pair = [{name:?}, \"its partner\"]\n    type = {kind:?}");
        return Err(word.must_be("one of its choices", format!("replace this table with\n    {lines}")));
    }
    if word.text() == Ok(OPEN_TYPE) {
        let types = TYPES.iter().map(|it| it.0).collect::<Vec<_>>().join(", ");
        let error = word.error(format!("`{}` is yet to be filled in: `init` could not tell it", word.key));
        return Err(error.with_help(format!("give one of {types}, or put the boundary in a [[periodic]] pair")));
    }
    let (kind, keys, read) = word.one_of(TYPES, |it| it.0)?;
    let applies = |name| name == "type" || keys.contains(&name);
    if let Some(stray) = table.children().iter().find(|entry| !applies(entry.name.as_str())) {
        let takes = if keys.is_empty() { "no other keys".to_owned() } else { keys.join(", ") };
        let error = stray.error(format!("`{}` does not apply to the type `{kind}`", stray.key));
        return Err(error.with_help(format!("`{kind}` takes {takes}")));
    }
    read(table, freestream)
}

fn read_farfield(table: &Node, freestream: Option<&Freestream>) -> Checked<Condition> {
    freestream.map(|_| Condition::Farfield).ok_or_else(|| {
        let message = format!("`{}` is a far field, but the case has no free stream", table.key);
        table.deepest(&["type"]).error(message).with_help("add\n    [freestream]\n    mach = 0.8")
    })
}

/// Whether the far fields have the point-vortex correction.
pub(super) fn has_vortex(root: &Node) -> Checked<bool> {
    let mut flags = Vec::new();
    for table in root.select("boundary.*").into_iter().filter(|it| is_of_type(it, "farfield")) {
        flags.push(table.read("vortex", Node::flag)?.unwrap_or(false));
        if flags[0] != flags[flags.len() - 1] {
            let error = table.error(format!("`{}` differs from another far field in `vortex`", table.key));
            return Err(error.with_help("give it to all of them, or to none"));
        }
    }
    Ok(flags.contains(&true))
}

pub(super) fn is_of_type(table: &Node, word: &str) -> bool {
    table.get("type").is_some_and(|it| it.text() == Ok(word))
}

impl Periodic {
    pub(crate) fn read_all(root: &Node) -> Checked<Vec<Self>> {
        root.select("periodic.*").into_iter().map(Self::read).collect()
    }

    fn read(table: &Node) -> Checked<Self> {
        table.exclude(&["translation", "rotation"], "keep one, or neither to have it found from the mesh")?;
        let names = read_pair(table)?;
        let shift = table.read("translation", |shift| shift.direction().and(shift.vector()))?;
        Ok(Self { names, motion: shift.map(Motion::Translation).or(table.read("rotation", read_rotation)?) })
    }
}

fn read_rotation(table: &Node) -> Checked<Motion> {
    let is_nonzero = |angle: f64| angle.is_finite() && angle != 0.0;
    let Axis { direction: axis, origin } = read_axis(table)?;
    Ok(Motion::Rotation {
        axis,
        origin,
        angle: table.require("angle", "30")?.number_that("a number of degrees other than 0", is_nonzero)?,
    })
}
