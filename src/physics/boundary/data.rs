//! What a boundary face is given, and what it reports.

use crate::math::{Real, Vec3, row};
use crate::physics::gas::{Conserved, Primitive};
use crate::physics::unknowns::Scalars;

row! {
    /// How a face of a non-reflecting port departs from the values that are given, which are means over the pitch.
    pub struct PortWave {
        /// At an outlet.
        pub pressure: R,
        /// These two at an inlet.
        pub total_enthalpy: R,
        pub direction: Vec3<R>,
    }
}

row! {
    /// What a boundary face is given. Its [`BoundaryKind`](super::BoundaryKind) says which members count.
    pub struct BoundaryData {
        pub state: Primitive<R>,
        /// As p / ρ.
        pub temperature: R,
        /// Into the gas.
        pub heat_flux: R,
        /// The transported scalars of gas that enters.
        pub scalars: Scalars<R>,
        /// That of a rotating wall.
        pub angular_velocity: Vec3<R>,
        /// The face's own speed along its normal, in a rotating frame.
        pub speed: R,
        /// 1 if a wall has the wall law, and else 0.
        pub wall_law: R,
        /// On a far field: 1 where the stream leaves squarely, 0 where it grazes, and -1 where it enters squarely.
        pub outflow: R,
        /// On the front and back of a wedge: what is added to the damping of normal velocity, as a multiple of its own.
        pub hoop_damping: R,
        pub wave: PortWave<R>,
    }
}

row! {
    /// The state on a boundary face, and the flux out per area.
    pub struct Surface {
        pub state: Primitive<R>,
        pub flux: Conserved<R>,
        /// The part of the flux that stress and conduction make.
        pub viscous: Conserved<R>,
    }
}

/// The state to report on a boundary face, and its convective flux.
#[derive(Clone, Copy)]
pub struct FaceFlux<R> {
    pub state: Primitive<R>,
    pub flux: Conserved<R>,
}

impl<R: Real> Surface<R> {
    /// Per area: the viscous flux of energy, less the work of the stress.
    pub fn heat_out(self) -> R {
        self.viscous.energy - self.viscous.momentum.dot(self.state.velocity)
    }
}

impl<R: bytemuck::Pod> Surface<R> {
    /// Applies `change` to each number, with its place in the row.
    pub fn map<T: bytemuck::Pod>(self, change: impl Fn(usize, R) -> T) -> Surface<T> {
        let (numbers, mut row) = ([self], [bytemuck::Zeroable::zeroed()]);
        let pairs = bytemuck::cast_slice_mut(&mut row).iter_mut().zip(bytemuck::cast_slice(&numbers)).enumerate();
        pairs.for_each(|(place, (to, &from))| *to = change(place, from));
        row[0]
    }
}
