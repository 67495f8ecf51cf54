//! Takes a checkpoint to another mesh of the same shape, as a start for it.

use ndarray::Array2;
use rayon::prelude::*;

use super::checkpoint::{Layout, Outline};
use super::{Checkpoint, Problem, Sample};
use crate::math::Vec3;
use crate::mesh::interpolation::{Interpolation, Place};
use crate::physics::gas::Primitive;
use crate::{InputError, Result};

/// Two meshes are of one shape if their bounds agree to this fraction of their extent along each axis, and the areas of
/// their walls to this one. Facets cut corners, so a coarse mesh has less of both.
const BOUNDS_TOLERANCE: f64 = 0.05;
const AREA_TOLERANCE: f64 = 0.15;

impl Outline {
    /// How another differs from it, if they are not of one shape.
    fn mismatch(&self, other: &Self) -> Option<String> {
        let ([low, high], [other_low, other_high]) = (self.bounds, other.bounds);
        let allowed = (high - low).to_array().map(|extent| BOUNDS_TOLERANCE * extent);
        let is_near = |gap: Vec3| gap.to_array().iter().zip(allowed).all(|(gap, allowed)| gap.abs() <= allowed);
        if !is_near(low - other_low) || !is_near(high - other_high) {
            return Some(format!("it spans {low} to {high}, and the case's {other_low} to {other_high}"));
        }
        let (own, other) = (self.wall_area, other.wall_area);
        ((own - other).abs() > AREA_TOLERANCE * own.max(other))
            .then(|| format!("its walls have an area of {own:.4e}, and the case's {other:.4e}"))
    }
}

impl Checkpoint {
    /// Its state on another mesh of the same shape, by interpolation. It must have all the cells of its own mesh, as
    /// [`read`](Self::read) gives them. A steady run starts from that at step 0, and an unsteady one goes on in time.
    pub fn interpolated_to(&self, problem: &Problem) -> Result<Self> {
        let refusal = |fault: &str, help: &str| {
            InputError::new(format!("the checkpoint is of another mesh{fault}")).with_help(help)
        };
        let Some(own) = &self.layout else {
            let help = "restart on its own mesh for one more step, which writes a checkpoint that does";
            return Err(refusal(", and does not say where its cells lie", help).into());
        };
        if own.places.len() != self.cells.whole {
            return Err(refusal(", and has only one rank's cells", "write it, and read it back").into());
        }
        let layout = Layout::of(problem);
        if let Some(fault) = own.outline.mismatch(&layout.outline) {
            return Err(refusal(&format!(" and shape: {fault}"), "use a mesh of its shape, or start afresh").into());
        }

        let interpolation = Interpolation::new(&own.places, own.has_wall_distances() && layout.has_wall_distances());
        let columns = self.state.ncols();
        let row = |place: &Place| {
            let weights = interpolation.weights(place);
            (0..columns)
                .map(move |column| weights.iter().map(|&(cell, it)| it * self.state[[cell, column]]).sum::<f64>())
        };
        let state = layout.places.par_iter().flat_map_iter(row).collect();
        let unknown = Primitive::<f64>::default().map(|_| f64::NAN);
        Ok(Self {
            case: self.case.clone(),
            mesh_digest: problem.mesh_digest,
            cells: problem.mesh.cell_numbering(),
            state: Array2::from_shape_vec((layout.places.len(), columns), state).expect("each cell has a row").into(),
            layout: Some(layout),
            is_interpolated: true,
            history: vec![if self.case.march.is_unsteady() { self.latest() } else { Sample::default() }],
            probes: vec![unknown; self.case.output.probes.len()],
            earlier: None,
            averages: None,
            evaluations: 1,
            judged_from: 0,
            counted_from: 0,
            kept_totals: Vec::new(),
            port_levels: Vec::new(),
            ..*self
        })
    }
}
