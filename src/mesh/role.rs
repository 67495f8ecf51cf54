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
    Symmetry,
    Farfield,
    Inlet,
    Outlet,
    SupersonicInlet,
    SupersonicOutlet,
    Periodic,
}

/// What a word of a name may begin with, the first that fits counting. A `$` ends the word.
const WORDS: [(Role, &[&str]); 6] = [
    (Role::Wall, &["wall"]),
    (Role::Periodic, &["period", "cyclic", "per$", "shadow"]),
    (Role::Symmetry, &["sym", "frontandback", "empty", "axis", "mirror"]),
    (Role::Farfield, &["far", "freestream", "free$", "infinity", "ambient"]),
    (Role::Inlet, &["inle", "inflow", "in$", "upstream"]),
    (Role::Outlet, &["outl", "outflow", "out$", "exit", "downstream"]),
];

fn role_by_name(name: &str) -> Option<Role> {
    // A capital may begin a word, as in `pressureOutlet`, or not, as in `INLET`.
    let spaced: String = name.chars().flat_map(|it| it.is_uppercase().then_some(' ').into_iter().chain([it])).collect();
    let both = format!("{name} {spaced}").to_lowercase();
    let words: Vec<_> = both.split(|letter: char| !letter.is_alphabetic()).map(|word| format!("{word}$")).collect();
    let fits = |start: &&str| words.iter().any(|word| word.starts_with(start));
    WORDS.iter().find(|(_, starts)| starts.iter().any(fits)).map(|&(role, _)| role)
}

/// A role, and why. Meshers call every boundary a wall until told otherwise, so that counts only in a file that
/// `tells_apart` others.
fn role_of(boundary: &Boundary, tells_apart: bool) -> (Role, &'static str) {
    match (boundary.role, role_by_name(&boundary.name)) {
        (None, Some(named)) => (named, "guessed from its name"),
        (Some(Role::Wall), Some(named)) if !tells_apart => (named, "guessed from its name"),
        (Some(stated), _) => (stated, "guessed from its type in the mesh file"),
        (None, None) => (Role::Wall, "guessed: its name tells nothing"),
    }
}

impl Mesh {
    /// A guess for each boundary, and its reason.
    pub(crate) fn likely_roles(&self) -> Vec<(Role, &'static str)> {
        let tells_apart = self.boundaries.iter().any(|it| it.role.is_some_and(|role| role != Role::Wall));
        self.boundaries.iter().map(|boundary| role_of(boundary, tells_apart)).collect()
    }

    /// There are none where nothing tells one boundary from another, as in a box.
    pub(super) fn likely_walls(&self) -> Vec<usize> {
        let roles = self.likely_roles();
        let walls: Vec<_> = (0..roles.len()).filter(|&boundary| roles[boundary].0 == Role::Wall).collect();
        if walls.len() < roles.len() { walls } else { Vec::new() }
    }
}
