//! The inviscid flux between two cells. The residual and the Jacobian share it.

use super::lanes::{Lanes, Picks};
use crate::case::Flux;
use crate::math::Vec3;
use crate::physics::flux::{hllc, low_dissipation, roe, rusanov, slau2};
use crate::physics::frame::{absolute_flux, seen_from};
use crate::physics::gas::{Conserved, Gas, Primitive};
use crate::physics::shock::shock_fixed;

/// What the inviscid flux needs of a block. Fields that the case lacks are empty.
#[derive(Clone, Copy)]
pub(super) struct InteriorFaces<'a, R: Lanes> {
    pub flux: Flux,
    pub gas: Gas<R>,
    pub shocks: &'a [R::Scalar],
    pub speeds: &'a [R::Scalar],
}

/// All that it needs of some faces but their states.
pub(super) struct InteriorFace<R> {
    flux: Flux,
    gas: Gas<R>,
    normal: Vec3<R>,
    motion: Option<Vec3<R>>,
    /// Of the shocks in the two cells, unless no lane has any.
    strengths: Option<[R; 2]>,
}

impl<R: Lanes> InteriorFaces<'_, R> {
    /// `sign` is -1 if the normal is the face's own, reversed.
    #[inline(always)]
    pub fn at(&self, faces: &Picks, [left, right]: [&Picks; 2], normal: Vec3<R>, sign: R) -> InteriorFace<R> {
        let Self { flux, gas, shocks, speeds } = *self;
        let mut face = InteriorFace { flux, gas, normal, motion: None, strengths: None };
        if !speeds.is_empty() {
            face.motion = Some(normal * (R::from_fn(|lane| speeds[faces[lane]]) * sign));
        }
        if !shocks.is_empty() {
            let strengths = [R::from_fn(|lane| shocks[left[lane]]), R::from_fn(|lane| shocks[right[lane]])];
            face.strengths = (strengths[0] + strengths[1]).any_positive().then_some(strengths);
        }
        face
    }
}

impl<R: Lanes> InteriorFace<R> {
    /// Per area.
    #[inline(always)]
    pub fn inviscid_flux(&self, mut left: Primitive<R>, mut right: Primitive<R>) -> Conserved<R> {
        let Self { gas, normal, .. } = *self;
        if let Some(motion) = self.motion {
            (left, right) = (seen_from(left, motion), seen_from(right, motion));
        }
        let mut flux = match self.flux {
            Flux::Roe => roe(gas, left, right, normal),
            Flux::Hllc => hllc(gas, left, right, normal),
            Flux::Slau2 => slau2(gas, left, right, normal),
            Flux::Rusanov => rusanov(gas, left, right, normal),
            Flux::LowDissipation => low_dissipation(gas, left, right, normal),
        };
        if let Some(strengths) = self.strengths {
            flux = shock_fixed(flux, strengths, gas, left, right, normal);
        }
        if let Some(motion) = self.motion {
            flux = absolute_flux(flux, motion);
        }
        flux
    }
}
