//! The boundary conditions: a file for each convective flux, and a row for each type in the table below.
//!
//! All are imposed weakly, through the flux on the boundary face. There are no ghost cells.

pub mod characteristic;
pub mod data;
pub mod face;
mod farfield;
mod inlet;
mod interface;
pub mod kind;
mod mixing_plane;
mod outlet;
pub mod port;
mod supersonic_inlet;
mod supersonic_outlet;
mod velocity_inlet;
pub mod viscous;
mod wall;
mod wall_layer;

use data::FaceFlux;
use face::BoundaryFace;
use kind::{Diffusion, Reconstruction, boundary_types};

use super::gas::Primitive;
use crate::math::Real;

// A row gives the file with the type's convective `flux`, what diffusion sees there, and how the state inside is
// reconstructed. The file's twin names that function after the file, such as `farfield_flux`.
boundary_types! {
    /// What a boundary face does with its [`BoundaryData`](data::BoundaryData).
    BoundaryKind {
        /// A frictionless wall.
        Slip => wall, Frictionless, WallLimited;
        /// A symmetry plane.
        Symmetry => wall, Frictionless, Mirrored;
        /// The axis of an axisymmetric flow, where the gas moves only along it.
        Axis => wall, Frictionless, Mirrored;
        /// Meets the state in a Riemann problem. Where the stream leaves, it takes the pressure alone.
        Farfield => farfield, Open, Extrapolated;
        /// Takes the pressure and temperature as a reservoir's, and the velocity as the direction of entry.
        Inlet => inlet, Open, Extrapolated;
        /// Takes the velocity and the temperature.
        VelocityInlet => velocity_inlet, Open, Extrapolated;
        /// Takes the pressure, and the temperature for backflow.
        Outlet => outlet, Open, Extrapolated;
        /// Imposes the state.
        SupersonicInlet => supersonic_inlet, Open, Extrapolated;
        /// Imposes nothing.
        SupersonicOutlet => supersonic_outlet, Open, OutflowLimited;
        /// Takes the velocity, the angular velocity and the heat flux. With no heat flux, it is adiabatic.
        HeatedWall => wall, NoSlip, WallLimited;
        /// Takes the velocity, the angular velocity and the temperature.
        IsothermalWall => wall, NoSlip, WallLimited;
        /// Its flux comes from the faces that it overlaps. Each evaluation sets its state and scalars to theirs.
        Interface => interface, Joined, Extrapolated;
        /// Likewise, from the means over the pitch of both sides.
        MixingPlane => mixing_plane, Joined, Extrapolated;
    }
}
