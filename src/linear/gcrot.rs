//! Restarted FGMRES that keeps its last corrections, for solves of many orders. It is the simplified GCROT(m, k) of Hicken
//! and Zingg, SIAM J. Sci. Comput. 32 (2010).
//!
//! A plain restart forgets the slow modes that it has just found, and may never get past them. Here each cycle's
//! correction u is kept with its image c = A u. The images are orthonormal, and later cycles work orthogonally to them.

use super::dots::{Dots, GramSchmidt, axpy, zeros_like};
use super::fgmres::{Fgmres, LinearSolve};
use super::{LinearOperator, Preconditioner};
use crate::Result;
use crate::backend::{Device, Field, Launch};
use crate::math::Row;
use crate::ops::copy_rows::CopyRows;
use crate::ops::linalg::axpy::Axpy;

/// The corrections that are kept, and the most iterations of a cycle.
const KEPT: usize = 10;
const CYCLE: usize = 40;

/// (I - C Cᵀ) A, where C has the images as its columns.
struct Projected<A> {
    operator: A,
    /// Those that no cycle has yet filled are zero.
    images: Vec<Vec<Field>>,
    dots: Dots,
    /// A vector's part along each image, and then the squared norm of the rest.
    parts: Field,
}

pub struct Gcrot<A, M> {
    fgmres: Fgmres<Projected<A>, M>,
    /// Takes the images' part out of the right side, and starts the answer with their corrections.
    project: Vec<Launch>,
    /// Finds the image of FGMRES's answer, and completes the cycle's.
    complete: Vec<Launch>,
    /// For each place among the images, the launches that keep the new correction there.
    keep: Vec<Vec<Launch>>,
    cycles: usize,
}

impl<A> Projected<A> {
    fn project(&self, device: &mut Device, vector: &[Field]) -> Result<Vec<Launch>> {
        let images: Vec<_> = self.images.iter().map(Vec::as_slice).collect();
        self.dots.orthogonalise(device, vector, &images, (self.parts, 0))
    }
}

impl<A: LinearOperator> LinearOperator for Projected<A> {
    fn product(&self, device: &mut Device, vector: &[Field], result: &[Field]) -> Result<Vec<Launch>> {
        Ok([self.operator.product(device, vector, result)?, self.project(device, result)?].concat())
    }
}

impl<A: LinearOperator, M: Preconditioner> Gcrot<A, M> {
    /// `work` is the vector in which each cycle finds its right side, and leaves its answer.
    pub fn new(device: &mut Device, operator: A, preconditioner: M, work: &[Field]) -> Result<Self> {
        let mut vectors = |name, count| (0..count).map(|_| zeros_like(device, name, work)).collect::<Result<Vec<_>>>();
        let (corrections, images, spare) =
            (vectors("recycled", KEPT)?, vectors("recycled", KEPT)?, vectors("work", 3)?);
        let [answer, correction, image] = [0, 1, 2].map(|index| &spare[index][..]);
        let (real, dots) = (device.widths.real, Dots::new(device, work, GramSchmidt::Twice)?);
        let (parts, one) =
            (device.zeros("parts", KEPT + 1, Row::Scalar, real)?, device.reals("one", Row::Scalar, real, vec![1.0])?);
        let projected = Projected { operator, images, dots, parts };

        let mut project = projected.project(device, work)?;
        let mut complete = projected.product(device, work, image)?;
        complete.extend(device.prepare_each(work.len(), |b| CopyRows::plain(work[b], correction[b], 0))?);
        for (index, earlier) in corrections.iter().enumerate() {
            project.extend(axpy(
                device,
                answer,
                if index == 0 { Axpy::Set } else { Axpy::Add },
                (parts, index),
                earlier,
            )?);
            complete.extend(axpy(device, correction, Axpy::Subtract, (parts, index), earlier)?);
        }
        complete.extend(axpy(device, work, Axpy::Set, (one, 0), answer)?);
        complete.extend(axpy(device, work, Axpy::Add, (one, 0), correction)?);
        let mut keep = Vec::new();
        for pair in corrections.iter().zip(&projected.images) {
            let scaled =
                |device: &mut Device, kept: &[Field], new| axpy(device, kept, Axpy::Normalise, (parts, KEPT), new);
            keep.push([scaled(device, pair.0, correction)?, scaled(device, pair.1, image)?].concat());
        }
        let fgmres = Fgmres::new(device, projected, preconditioner, work, GramSchmidt::Twice)?;
        Ok(Self { fgmres, project, complete, keep, cycles: 0 })
    }

    pub fn dots(&self) -> &Dots {
        &self.fgmres.dots
    }

    /// Replaces the right side with an answer that leaves less of it, or just `tolerance`. Any right side gains from what
    /// earlier cycles have kept.
    pub fn cycle(&mut self, device: &mut Device, point: &str, tolerance: f64) -> Result<LinearSolve> {
        device.run(&self.project)?;
        let goes_on = |history: &[f64], tolerance: f64| history.len() < CYCLE && history.last() > Some(&tolerance);
        let solve = self.fgmres.solve(device, point, tolerance, 0, goes_on)?;
        device.run(&self.complete)?;
        device.run(&self.keep[self.cycles % self.keep.len()])?;
        self.cycles += 1;
        Ok(solve)
    }
}
