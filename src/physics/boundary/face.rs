//! One boundary face of any type: its convective flux from the table of types, and its viscous flux.
//! The residual and the preconditioner both use it.

use super::BoundaryKind;
use super::characteristic::{outflow_limited, shear_sensor, wall_limited};
use super::data::{BoundaryData, FaceFlux, Surface};
use super::kind::Reconstruction;
use super::port::port_flux;
use super::viscous::with_viscous_flux;
use crate::math::{Real, Vec3};
use crate::physics::closure::Closure;
use crate::physics::convective::ConvectiveFace;
use crate::physics::frame::{absolute_flux, seen_from};
use crate::physics::gas::{Conserved, Gas, Primitive, sound_speed};
use crate::physics::point::Point;
use crate::physics::unknowns::{SCALARS, Scalars};

/// The normal Mach number above which gas counts as leaving a far field or an inlet. At zero, rounding would decide.
pub(super) const GRAZING_MACH: f64 = 1e-4;

/// All that the fluxes need of a face but the gas inside. It is frozen in the preconditioner.
#[derive(Clone, Copy)]
pub struct BoundaryFace<R> {
    pub kind: BoundaryKind,
    pub data: BoundaryData<R>,
    /// From the cell's centre to the face's.
    pub arm: Vec3<R>,
    /// The scheme's flux for a face at rest, with the face's cell on both sides.
    pub convective: ConvectiveFace<R>,
}

impl<R: Real> BoundaryFace<R> {
    /// Adapts a far field to its cell's flow. A run `resolves_sound` if its steps in time are short enough.
    #[inline(always)]
    pub fn adapted(mut self, own: &Point<R>, resolves_sound: bool) -> Self {
        let outflow = self.data.outflow;
        // A fixed pressure reflects sound, so it is then held only where a shear layer leaves.
        if resolves_sound && self.kind == BoundaryKind::Farfield {
            let rate = self.data.state.velocity.length() / self.arm.length();
            self.data.outflow = outflow.if_positive(outflow * shear_sensor(own.transport.gradients, rate), outflow);
        }
        // Where the stream enters, preconditioning is turned off: the full acoustic impedance holds its velocity.
        let at_inflow = |mach: R| mach - (R::ONE - mach) * outflow.min(R::ZERO);
        self.convective.reference_mach = self.convective.reference_mach.map(at_inflow);
        self
    }

    pub(super) fn gas(&self) -> Gas<R> {
        self.convective.scheme.gas
    }

    pub fn normal(&self) -> Vec3<R> {
        self.convective.normal
    }

    /// A state as an observer on the face sees it.
    pub(super) fn relative(&self, state: Primitive<R>) -> Primitive<R> {
        seen_from(state, self.normal() * self.data.speed)
    }

    /// Converts the state and the flux that such an observer found back to absolute velocities.
    pub(super) fn absolute(&self, state: Primitive<R>, flux: Conserved<R>) -> FaceFlux<R> {
        let motion = self.normal() * self.data.speed;
        FaceFlux { state: seen_from(state, -motion), flux: absolute_flux(flux, motion) }
    }

    pub(super) fn port_flux(&self, near: Primitive<R>, far: Primitive<R>) -> Conserved<R> {
        port_flux(self.gas(), [near, far], self.normal(), self.convective.reference_mach)
    }

    /// The Mach number along the outward normal.
    pub(super) fn normal_mach(&self, relative: Primitive<R>) -> R {
        relative.velocity.dot(self.normal()) / sound_speed(self.gas(), relative)
    }

    /// Guards the state that the cell's gradient gives on the face.
    #[inline(always)]
    pub fn limited(&self, extrapolated: Primitive<R>, own: Primitive<R>) -> Primitive<R> {
        let (gas, speed, normal) = (self.gas(), self.data.speed, self.normal());
        match self.kind.reconstruction() {
            Reconstruction::WallLimited => wall_limited(gas, extrapolated, own, speed, normal),
            Reconstruction::OutflowLimited => outflow_limited(gas, extrapolated, own, speed, normal),
            Reconstruction::Extrapolated | Reconstruction::Mirrored => extrapolated,
        }
    }

    /// `inside` is the cell's state, reconstructed to the face.
    #[inline(always)]
    pub fn convective_flux(&self, inside: Primitive<R>) -> FaceFlux<R> {
        self.kind.convective_flux(self, inside)
    }

    /// The whole flux, and what the face adds to the residuals of its cell's scalars.
    #[inline(always)]
    pub fn fluxes(&self, closure: &Closure<R>, own: &Point<R>, inside: Primitive<R>) -> (Surface<R>, Scalars<R>) {
        let found @ FaceFlux { state, flux } = self.convective_flux(inside);
        if !closure.model.is_viscous() {
            let viscous = Conserved { mass: R::ZERO, momentum: Vec3::ZERO, energy: R::ZERO };
            return (Surface { state, flux, viscous }, [R::ZERO; SCALARS]);
        }
        with_viscous_flux(closure, self.kind, self.data, own, [self.arm, self.normal()], found)
    }
}
