//! What a mesh file says that a boundary is for, and what its name suggests.

use serde::{Deserialize, Serialize};

use super::{Boundary, Mesh};

/// A boundary's type in its file. The case decides what holds there, and `init` starts from this.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the case's types have the same names")]
pub enum Role {
    Wall,
    Slip,
    Symmetry,
    Farfield,
    Inlet,
    Outlet,
    SupersonicInlet,
    SupersonicOutlet,
    Periodic,
    /// Of an axisymmetric model.
    Axis,
    /// One side of a surface on which two meshes meet.
    Interface,
}

impl Role {
    /// Whether it is a wall, with or without friction.
    pub(crate) fn is_solid(self) -> bool {
        matches!(self, Self::Wall | Self::Slip)
    }

    /// Whether gas crosses it.
    pub(crate) fn is_open(self) -> bool {
        matches!(self, Self::Farfield | Self::Inlet | Self::Outlet | Self::SupersonicInlet | Self::SupersonicOutlet)
    }
}

/// What a boundary's name or type suggests.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hint {
    /// The file gives it this type.
    Stated(Role),
    Named(Role),
    /// By a word that may only tell where it lies, such as `upstream`.
    Placed(Role),
    /// Its name has words for two things, as in `inlet_lip`.
    Mixed,
    /// The file calls it a wall, which may be the mesher's default, and its name says otherwise.
    Doubted(Role),
    None,
}

/// Solid things.
#[rustfmt::skip]
const PARTS: &[&str] = &[
    "aerofoil", "airfoil", "hydrofoil", "foil", "wing", "fuselage", "body", "nacelle", "pylon", "flap", "slat", "tail$",
    "blade", "vane", "hub", "shroud", "casing", "tip$", "plate", "bump", "ramp", "step$", "solid", "lip$", "cowl", "cone$",
];
/// A name that ends in one of these may be that of a duct's wall or of its opening.
const DUCTS: &[&str] = &["duct", "pipe", "tube", "nozzle", "diffuser", "channel"];
/// Parts of the fluid, which may be named after a solid beside them.
const FLUID: &[&str] = &["wake", "gap$", "interface", "cut$", "clearance"];

const INTERFACES: &[&str] =
    &["interface", "mixing", "mixplane", "inmix", "outmix", "sliding", "frozen", "ami$", "ggi$"];

/// What a word of a name may begin with, the first that fits counting. A `$` ends the word.
#[rustfmt::skip]
const WORDS: [(Hint, &[&str]); 13] = [
    (Hint::Named(Role::Wall), &["noslip", "nonslip"]),
    (Hint::Named(Role::Slip), &["slip", "freeslip", "inviscid", "euler", "tangency"]),
    (Hint::Named(Role::Wall), &["wall", "bcwall"]),
    (Hint::Named(Role::Periodic), &["period", "cyclic", "per$", "shadow"]),
    (Hint::Named(Role::Symmetry), &["sym", "frontandback", "empty", "mirror"]),
    (Hint::Named(Role::Farfield), &["far", "freestream", "free$", "infinity", "ambient"]),
    (Hint::Named(Role::Inlet), &["inle", "inflow"]),
    (Hint::Named(Role::Outlet), &["outlet", "outflow", "exit"]),
    (Hint::Named(Role::Axis), &["axis$"]),
    (Hint::Named(Role::Wall), PARTS),
    (Hint::Named(Role::Interface), INTERFACES),
    (Hint::Placed(Role::Inlet), &["in$", "upstream"]),
    (Hint::Placed(Role::Outlet), &["out$", "downstream"]),
];

/// Whether a word of `name` begins with one of these. A `$` ends the word.
pub(crate) fn has_word(name: &str, starts: &[&str]) -> bool {
    // A capital may begin a word, as in `pressureOutlet`, or not, as in `INLET`.
    let spaced: String = name.chars().flat_map(|it| it.is_uppercase().then_some(' ').into_iter().chain([it])).collect();
    let both = format!("{name} {spaced}").to_lowercase().replace(|letter: char| !letter.is_alphabetic(), " ");
    let both = both.replace("no slip", "noslip").replace("non slip", "noslip");
    both.split(' ').map(|word| format!("{word}$")).any(|word| starts.iter().any(|start| word.starts_with(start)))
}

/// Whether it has a word for an interface, whatever others it has.
pub(crate) fn names_interface(name: &str) -> bool {
    has_word(name, INTERFACES)
}

/// Meshers call every boundary a wall until told otherwise, so that counts only in a file that `tells_apart` others.
fn hint(boundary: &Boundary, tells_apart: bool) -> Hint {
    let named = WORDS.iter().find(|(_, starts)| has_word(&boundary.name, starts)).map_or(Hint::None, |it| it.0);
    let is_supersonic = has_word(&boundary.name, &["supersonic"]);
    let last =
        boundary.name.rsplit(|letter: char| !letter.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or_default();
    let named = match named {
        Hint::Named(role)
            if (role.is_open() || role == Role::Symmetry) && (has_word(last, PARTS) || has_word(last, DUCTS)) =>
        {
            Hint::Mixed
        }
        Hint::Named(Role::Wall) if has_word(last, FLUID) => Hint::Mixed,
        other => other,
    };
    match (boundary.role, named) {
        (Some(Role::Interface), _) => Hint::Stated(Role::Interface),
        // Fluent has no type for a slip wall.
        (Some(Role::Wall), Hint::Named(Role::Slip)) => named,
        (Some(Role::Wall), Hint::Named(Role::Wall)) => Hint::Stated(Role::Wall),
        (Some(Role::Wall), Hint::Named(role @ (Role::Periodic | Role::Symmetry | Role::Farfield))) if tells_apart => {
            Hint::Doubted(role)
        }
        (Some(stated), _) if tells_apart => Hint::Stated(stated),
        (_, Hint::Named(Role::Inlet)) if is_supersonic => Hint::Named(Role::SupersonicInlet),
        (_, Hint::Named(Role::Outlet)) if is_supersonic => Hint::Named(Role::SupersonicOutlet),
        _ => named,
    }
}

impl Mesh {
    /// One for each boundary.
    pub(crate) fn hints(&self) -> Vec<Hint> {
        let tells_apart =
            self.boundaries.iter().any(|it| it.role.is_some_and(|role| !matches!(role, Role::Wall | Role::Interface)));
        self.boundaries.iter().map(|boundary| hint(boundary, tells_apart)).collect()
    }

    /// Those that nothing marks as anything else. There are none if that is all, as in a box.
    pub(super) fn likely_walls(&self) -> Vec<usize> {
        let is_wall = |hint: &Hint| matches!(hint, Hint::Stated(Role::Wall) | Hint::Named(Role::Wall) | Hint::None);
        let walls: Vec<_> = self.hints().iter().enumerate().filter(|(_, hint)| is_wall(hint)).map(|it| it.0).collect();
        if walls.len() < self.boundaries.len() { walls } else { Vec::new() }
    }
}
