//! The face loop and the sums of the cells in one kernel, so that no interior flux goes to memory.

use super::{FaceFluxes, Sides, Stage};
use crate::backend::description::Description;
use crate::backend::gpu::WORKGROUP;
use crate::backend::{Field, TILE};

/// A patch is a workgroup's run of cells, with a run of interior faces of its own. A face between two is in both.
#[derive(Debug, Clone, Copy)]
pub struct Patches {
    /// Of each patch, and then the total.
    pub first_faces: Field,
    pub most_faces: usize,
}

impl Patches {
    pub const CELLS: usize = WORKGROUP;
    /// Of a cell. With more, a patch's fluxes might not fit in [`Self::MOST_BYTES`].
    pub const MOST_SIDES: usize = 6;
    /// Of workgroup memory.
    pub const MOST_BYTES: usize = Self::CELLS * Self::MOST_SIDES * size_of::<[f64; 5]>();
}

/// What becomes of each cell's net outflow.
#[derive(Debug, Clone, Copy)]
#[expect(clippy::large_enum_variant, reason = "as for `Kernel`")]
pub enum Outcome {
    Sums(Field),
    /// Other patches still read the state, so the new one goes to `next`.
    Stage {
        stage: Stage,
        next: Field,
    },
}

#[derive(Debug, Clone, Copy)]
pub struct PatchFluxes {
    pub interior: FaceFluxes,
    pub patches: Patches,
    pub sides: Sides,
    /// As [`Net::Fused`](super::Net::Fused) has them.
    pub outer_fluxes: Field,
    pub outcome: Outcome,
}

impl PatchFluxes {
    pub(super) fn describe(&self) -> Description {
        let flow = self.interior.flow;
        let named = |name| Description::new(name, flow.cells.next_multiple_of(WORKGROUP), wgsl!("patch_fluxes"));
        let (described, finish) = match self.outcome {
            Outcome::Sums(sums) => (named("patch_sums").writes("sums", sums), "store_sums(cell, net_outflow(cell));"),
            Outcome::Stage { stage, next } => (
                named("patch_update").in_frame(flow).stage(flow, stage).writes("next", next),
                "store_next(cell, after_stage(cell, load_state(cell)));",
            ),
        };
        (self.interior.defining_flux(described).defines(format!("fn finish(cell: u32) {{ {finish} }}")))
            .sides(self.sides)
            .reads("first_faces", self.patches.first_faces)
            .reads("outer_fluxes", self.outer_fluxes)
            // Rounded, so that blocks share a shader.
            .constant("MOST_FACES", format!("{}u", self.patches.most_faces.max(1).next_multiple_of(TILE)))
    }
}
