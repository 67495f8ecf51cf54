//! The horizontal Smagorinsky viscosity of a mesh of polygons with many levels.

use crate::backend::description::{Access, Description};
use crate::backend::{Field, Row};

/// Each cell's edges. The first `leading` entries of every cell lie at `cell * leading`, so that a shader finds them
/// without a load. A cell with fewer edges repeats its first, with no weight.
#[derive(Debug, Clone, Copy)]
pub struct EdgeTable {
    pub leading: usize,
    /// For each cell, where its further entries start and end. Absent if no cell has any.
    pub surplus: Option<Field>,
    pub edges: Field,
    /// Each entry's `a` and `b`.
    pub weights: Field,
}

/// Velocities lie at `edge * levels + level`, and viscosities at `cell * levels + level`.
#[derive(Debug, Clone, Copy)]
pub struct LayeredViscosity {
    pub levels: usize,
    pub table: EdgeTable,
    /// Each cell's mixing length, squared.
    pub factors: Field,
    pub cap: Option<f64>,
    pub normal_velocity: Field,
    pub tangential_velocity: Field,
    pub viscosity: Field,
}

impl LayeredViscosity {
    pub(super) fn describe(&self) -> Description {
        Description::new("layered_viscosity", self.viscosity.rows, wgsl!("layered"))
            .constant("LEVELS", format!("{}u", self.levels))
            .defines(leading_deformation(self.table.leading))
            .may_bind("surplus", self.table.surplus, Row::Pair, Access::Read)
            .reads("cell_edges", self.table.edges)
            .reads("edge_weights", self.table.weights)
            .reads("factors", self.factors)
            .reads("normal_velocity", self.normal_velocity)
            .reads("tangential_velocity", self.tangential_velocity)
            .writes("viscosity", self.viscosity)
            .constant("HAS_CAP", self.cap.is_some())
            .real("cap", self.cap.unwrap_or(0.0))
    }
}

/// The loop over a cell's leading entries, written out with its loads first. A thread then waits for memory twice,
/// and not twice for each edge.
fn leading_deformation(leading: usize) -> String {
    let steps = [
        "let edge# = load_cell_edges(first + #u);",
        "let velocity# = edge_velocity(edge#, level);",
        "let weights# = load_edge_weights(first + #u);",
        "sum = deformed(sum, weights#, velocity#);",
    ];
    let body: String =
        steps.iter().flat_map(|step| (0..leading).map(|entry| step.replace('#', &entry.to_string()))).collect();
    format!(
        "fn leading_deformation(cell: u32, level: u32) -> vec2<real> \
         {{ let first = cell * {leading}u; var sum = vec2<real>(); {body} return sum; }}"
    )
}
