//! What a mesh file says that a boundary is for.

use serde::{Deserialize, Serialize};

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
