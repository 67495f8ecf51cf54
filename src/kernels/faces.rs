//! A caller's own cells and faces, checked and laid out for the kernels.

use std::sync::Mutex;

use ndarray::ArrayView2;
use rayon::prelude::*;

use super::context::Shared;
use super::{Array, Context, Number, Owned, ensure, ensure_shape};
use crate::Result;
use crate::backend::kernels::rows::Arms;
use crate::backend::kernels::{self, Sides, Stencils, Sums, TakeSums, sum_exponent};
use crate::backend::{Device, Element, Field, Row};
use crate::math::{Ragged, Vec3};
use crate::mesh::MAX_CELLS;
use crate::mesh::least_squares::Fit;
use crate::solver::tiling::Tiling;

/// The faces between a caller's cells, for gradients and face loops.
///
/// Arrays of states have a row for each cell, and then one for each ghost. Every face lies between two rows, so a
/// boundary is a ghost whose state the caller sets, or a [`Periodic`](super::Periodic) copy. The caller's numbering is
/// kept, and loops are fastest if neighbours have near numbers.
pub struct Faces<R> {
    pub(super) tables: Owned<R, Tables>,
    pub(super) geometry: Geometry,
    /// For each of the last few fluxes.
    sums: Mutex<Vec<Scaled<R>>>,
}

/// The number of a caller's flux if it is one, its factors, and its sums, with which its launches go.
type Scaled<R> = (Option<u64>, Vec<f64>, Owned<R, Sums>);
const KEPT_SUMS: usize = 8;

#[derive(Clone)]
pub(super) struct Geometry {
    pub cells: usize,
    pub centres: Vec<Vec3>,
    face_cells: Vec<[u32; 2]>,
    normals: Vec<Vec3>,
    face_centres: Vec<Vec3>,
}

pub(super) struct Tables {
    pub faces: kernels::Faces,
    pub sides: Sides,
    pub stencils: Stencils,
    exponents: Field,
}

fn vectors(name: &str, array: ArrayView2<f64>, rows: usize, axes: &str) -> Result<Vec<Vec3>> {
    ensure_shape(name, array.shape(), &[rows, 3], axes)?;
    let vectors: Vec<_> = array.rows().into_iter().map(|row| Vec3::new(row[0], row[1], row[2])).collect();
    let bad = vectors.iter().position(|vector| !vector.length().is_finite());
    ensure(bad.is_none(), || format!("row {} of `{name}` is not finite", bad.unwrap_or_default())).map(|()| vectors)
}

impl<R: Number> Faces<R> {
    /// `cell_centres` has the `cells` and then the ghosts. Each face has its left and right rows, counted from 0, its
    /// centre, and a normal from left to right that is as long as its area. All have x, y and z, though
    /// the cells may lie in any plane or along any line.
    ///
    /// # Errors
    ///
    /// If the shapes disagree, a row is out of range, a number is not finite, a normal is zero or points from right to
    /// left, or a cell has no face.
    pub fn new(
        context: &Context<R>,
        cells: usize,
        cell_centres: ArrayView2<f64>,
        face_cells: ArrayView2<u32>,
        normals: ArrayView2<f64>,
        face_centres: ArrayView2<f64>,
    ) -> Result<Self> {
        let (rows, faces) = (cell_centres.nrows(), face_cells.nrows());
        ensure((1..=rows).contains(&cells) && rows.max(faces / 2) <= MAX_CELLS, || {
            format!("there must be 1 to {MAX_CELLS} cells, each with a centre: there are {cells}, and {rows} centres")
        })?;
        ensure_shape("face_cells", face_cells.shape(), &[faces, 2], "faces, then left and right")?;
        let geometry = Geometry {
            cells,
            centres: vectors("cell_centres", cell_centres, rows, "cells and ghosts, then x, y and z")?,
            face_cells: face_cells.rows().into_iter().map(|row| [row[0], row[1]]).collect(),
            normals: vectors("normals", normals, faces, "faces, then x, y and z")?,
            face_centres: vectors("face_centres", face_centres, faces, "faces, then x, y and z")?,
        };
        for (face, &[left, right]) in geometry.face_cells.iter().enumerate() {
            ensure((left.max(right) as usize) < rows, || {
                format!("face {face} names row {}, and there are only {rows}, counted from 0", left.max(right))
            })?;
            let across = geometry.centres[right as usize] - geometry.centres[left as usize];
            ensure(geometry.normals[face].dot(across) > 0.0, || {
                format!("the normal of face {face} does not point from its left row, {left}, to its right one, {right}")
            })?;
        }
        Self::of(context, geometry)
    }

    pub(super) fn of(context: &Context<R>, geometry: Geometry) -> Result<Self> {
        Ok(Self { tables: context.own(|device| geometry.upload(device))?, geometry, sums: Mutex::default() })
    }

    /// Runs a face loop into sums that have these `factors`, and moves those to `outflow`.
    pub(super) fn scatter(
        &self,
        flux: Option<u64>,
        factors: &[f64],
        outflow: &mut Array<R>,
        face_loop: impl FnOnce(&mut Shared, Sums) -> Result<()> + Send,
    ) -> Result<()> {
        let (context, cells, row) = (&self.tables.context, self.geometry.cells, Row::Numbers(factors.len()));
        let target = outflow.target_rows("outflow", context, cells, row)?;
        let mut all = self.sums.lock().unwrap_or_else(|poisoned| {
            // A caller's flux has panicked, and left half its adds.
            let mut all = poisoned.into_inner();
            all.clear();
            self.sums.clear_poison();
            all
        });
        let known = all.iter().find(|it| it.0 == flux && it.1 == factors).map(|it| *it.2);
        if known.is_none() {
            let made = context.own(|device| {
                let element = if R::ELEMENT == Element::F64 { Element::I64 } else { R::ELEMENT };
                let (sums, factors) = (
                    device.zeros("sums", cells, row, element)?,
                    device.reals("factors", Row::Scalar, R::ELEMENT, factors.to_vec())?,
                );
                Ok(Sums { sums, exponents: self.tables.exponents, factors, faults: context.faults })
            })?;
            all.insert(0, (flux, factors.to_vec(), made));
            all.truncate(KEPT_SUMS);
        }
        let sums = known.unwrap_or(*all[0].2);
        outflow.written(context.with(|shared| {
            shared.faults.may_be_reported = true;
            face_loop(shared, sums)?;
            shared.launch(TakeSums { sums, outflow: target })
        })?);
        Ok(())
    }
}

impl Geometry {
    /// For each cell: twice each of its faces, plus 1 if it is on the right.
    fn sides(&self) -> Result<Ragged<u32>> {
        let mut sides: Vec<_> = self.face_cells.as_flattened().iter().copied().zip(0u32..).collect();
        sides.retain(|&(row, _)| (row as usize) < self.cells);
        sides.par_sort_unstable();
        let of_cells = sides.chunk_by(|a, b| a.0 == b.0);
        let missing = of_cells.clone().zip(0..).take_while(|(sides, cell)| sides[0].0 == *cell).count();
        ensure(missing == self.cells, || format!("cell {missing} has no face"))?;
        Ok(of_cells.map(|sides| sides.iter().map(|&(_, side)| side)).collect())
    }

    fn upload(&self, device: &mut Device) -> Result<Tables> {
        let (real, rows, count, sides) = (device.widths.real, self.centres.len(), self.face_cells.len(), self.sides()?);
        let row_at = |side: u32| self.face_cells.as_flattened()[side as usize];
        let arm = |side: u32| self.face_centres[side as usize / 2] - self.centres[row_at(side) as usize];
        let offset = |side: u32| arm(side) - arm(side ^ 1);
        let arms = (0..count as u32).map(|face| Arms { left: arm(2 * face), right: arm(2 * face + 1) });
        // The solver's tables end with a face of no area.
        let faces = kernels::Faces {
            interior: count,
            boundary: 0,
            cells: device.indices("face_cells", [&self.face_cells[..], &[[0; 2]]].concat(), [rows; 2])?,
            normals: device.reals("normals", Row::Vector, real, [&self.normals[..], &[Vec3::ZERO]].concat())?,
            arms: device.reals("face_arms", Row::Arms, real, arms.chain([Arms::default()]).collect())?,
        };

        let tiling = Tiling::new(self.cells, |cell| sides[cell].len());
        let own = |cell: usize| sides[cell].iter().copied();
        let fit = |cell: usize, weights: &mut Vec<Vec3>| {
            let fit = Fit::within_span(own(cell).map(arm), own(cell).map(offset));
            weights.extend(own(cell).map(|side| fit.weight(offset(side))));
        };
        let table = tiling.upload(device, "side_offsets")?;
        let neighbours =
            tiling.lay_out(|cell, list| list.extend(own(cell).map(|side| [row_at(side ^ 1)])), |cell| [cell as u32]);
        let stencils = Stencils {
            table,
            cells: device.indices("stencil_cells", neighbours, [rows])?,
            weights: device.reals("weights", Row::Vector, real, tiling.lay_out(fit, |_| Vec3::ZERO))?,
        };
        let side_faces = tiling.lay_out(|cell, list| list.extend(own(cell).map(|side| [side])), |_| [2 * count as u32]);
        let side_arms = tiling.lay_out(|cell, list| list.extend(own(cell).map(arm)), |_| Vec3::ZERO);
        let surface = |cell: usize| own(cell).map(|side| self.normals[side as usize / 2].length()).sum();
        // Sums in f32 take no scale, which is 2 to the power of this less 127.
        let exponent = |cell| [if real == Element::F64 { sum_exponent(surface(cell)) } else { 127 }];
        Ok(Tables {
            faces,
            sides: Sides {
                table,
                faces: device.indices("side_faces", side_faces, [2 * count + 1])?,
                arms: device.reals("side_arms", Row::Vector, real, side_arms)?,
            },
            stencils,
            exponents: device.indices("sum_exponents", (0..self.cells).map(exponent).collect(), [254])?,
        })
    }
}

/// The power of two that brings a typical flux near 1, so that scaling never rounds.
pub(super) fn factor_for(name: &str, typical: f64) -> Result<f64> {
    ensure((1e-30..1e30).contains(&typical), || format!("{name} must be from 1e-30 to 1e30, not {typical:e}"))?;
    Ok(2f64.powi(-typical.log2().round() as i32))
}
