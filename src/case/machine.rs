//! The keys of a machine with several blade rows: `[zone.NAME]`, `[[interface]]` and `[machine]`.

use super::{Case, Checked, Node, RigidMotion, Volume};
use crate::choice::choice;

choice! {
    /// How the flow crosses from one boundary to another.
    InterfaceKind {
        /// As its mean over the pitch.
        MixingPlane = "mixing_plane",
        /// Face by face, with the zones held where the mesh has them.
        FrozenRotor = "frozen_rotor",
        /// Face by face, as the zones move.
        Sliding = "sliding",
        /// Face by face, within one frame.
        Fixed = "fixed",
    }
}

/// A part of the mesh with a frame of its own.
#[derive(Debug, Clone, PartialEq)]
pub struct Zone {
    pub name: String,
    /// Without one, it is in the case's frame.
    pub motion: Option<RigidMotion>,
}

/// Two boundaries whose faces need not match, and between which the gas flows.
#[derive(Debug, Clone, PartialEq)]
pub struct Interface {
    pub names: [String; 2],
    pub kind: InterfaceKind,
}

/// The boundaries of the main flow. With none named, it has all the inlets, or all the outlets.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Machine {
    pub inlets: Vec<String>,
    pub outlets: Vec<String>,
}

/// The `pair` of a periodic pair or an interface.
pub(super) fn read_pair(table: &Node) -> Checked<[String; 2]> {
    const PAIR: &str = "[\"left\", \"right\"]";
    let pair = table.require("pair", PAIR)?.list_that("a list of two names", PAIR, |length| length == 2)?;
    Ok([pair[0].boundary_name()?, pair[1].boundary_name()?])
}

impl Zone {
    pub(super) fn read_all(root: &Node) -> Checked<Vec<Self>> {
        let read = |table: &Node| Ok(Self { name: table.name.clone(), motion: RigidMotion::read(table)? });
        root.select("zone.*").into_iter().map(read).collect()
    }
}

impl Interface {
    pub(super) fn read_all(root: &Node) -> Checked<Vec<Self>> {
        let read = |table: &Node| {
            Ok(Self { names: read_pair(table)?, kind: table.require("type", "\"mixing_plane\"")?.choice()? })
        };
        root.select("interface.*").into_iter().map(read).collect()
    }
}

impl Machine {
    pub(super) fn read(root: &Node) -> Checked<Self> {
        let names = |key| root.read(key, |list| list.items().iter().map(Node::boundary_name).collect());
        let (inlets, outlets) = (names("machine.inlet")?, names("machine.outlet")?);
        Ok(Self { inlets: inlets.unwrap_or_default(), outlets: outlets.unwrap_or_default() })
    }
}

impl Case {
    /// Those of `[frame]` and of the zones.
    pub(crate) fn frame_motions(&self) -> impl Iterator<Item = RigidMotion> {
        self.frame.map(RigidMotion::Rotation).into_iter().chain(self.zones.iter().filter_map(|zone| zone.motion))
    }

    pub(crate) fn has_moving_frame(&self) -> bool {
        self.frame_motions().any(RigidMotion::is_moving)
    }

    /// Whether the zones move against each other as time passes.
    pub(crate) fn slides(&self) -> bool {
        self.interfaces.iter().any(|it| it.kind == InterfaceKind::Sliding)
    }

    /// Refuses the interfaces that the rest of the case rules out.
    pub(super) fn check_interfaces(&self) -> Checked<()> {
        for (index, Interface { kind, .. }) in self.interfaces.iter().enumerate() {
            let (fault, help) = match kind {
                InterfaceKind::Fixed => continue,
                _ if self.is_axisymmetric => ("in axisymmetric flow", "make it `fixed`"),
                InterfaceKind::Sliding if !self.march.is_unsteady() => {
                    ("in a steady run", "add [unsteady], or make it a `frozen_rotor` or a `mixing_plane`")
                }
                InterfaceKind::Sliding if self.output.volume == Volume::Vtkhdf && self.output.every.is_some() => {
                    ("with a series in VTKHDF, whose mesh stands still", "remove `output.volume`")
                }
                InterfaceKind::Sliding | InterfaceKind::FrozenRotor | InterfaceKind::MixingPlane => continue,
            };
            let message = format!("a `{}` interface does not work {fault}", kind.name());
            return Err(self.error_at(&["interface", &index.to_string(), "type"], message).with_help(help));
        }
        Ok(())
    }
}
