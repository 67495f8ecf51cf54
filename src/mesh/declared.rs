//! What a mesh file says besides its nodes, cells and boundaries.

use serde::{Deserialize, Serialize};

use super::{Mesh, Zones};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Declared {
    /// Metres in one unit of the coordinates.
    pub unit: Option<f64>,
    /// Degrees that SU2 adds to the angles of attack and of sideslip.
    pub angle_offsets: [f64; 2],
    pub zones: Zones,
    /// Choices that the reader made, which the user should hear of.
    pub notes: Vec<String>,
}

/// Metres in a unit of length, by its symbol or by its name in CGNS.
pub(crate) fn metres_in(unit: &str) -> Option<f64> {
    Some(match unit.to_lowercase().as_str() {
        "m" | "meter" => 1.0,
        "cm" | "centimeter" => 0.01,
        "mm" | "millimeter" => 0.001,
        "um" => 1e-6,
        "nm" => 1e-9,
        "in" | "inch" => 0.0254,
        "ft" | "foot" => 0.3048,
        _ => return None,
    })
}

impl Mesh {
    /// Metres in one unit of the file's coordinates, if the file states that.
    pub fn file_unit(&self) -> Option<f64> {
        self.declared.unit
    }

    /// What the user should know of how the file was read.
    pub fn notes(&self) -> Vec<String> {
        self.declared.notes.iter().cloned().chain(self.plane.note()).collect()
    }
}
