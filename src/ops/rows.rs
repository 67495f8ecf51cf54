//! The rows that kernels pass to each other and to the host, besides those of `physics`.

use crate::math::{Mat3, Row, Vec3, row};
use crate::physics::gas::Primitive;
use crate::physics::point::{ScalarFluxes, Transport};
use crate::physics::turbulence::Model;
use crate::physics::unknowns::{EQUATIONS, SCALARS, Scalars, Unknowns};

/// The rows whose width depends on the model. They leave out the scalars that it lacks.
#[derive(Debug, Clone, Copy)]
pub struct ModelRows {
    pub scalars: Row,
    pub unknowns: Row,
    pub transport: Row,
    pub scalar_fluxes: Row,
}

impl ModelRows {
    pub fn of(model: Model) -> Self {
        let unused = SCALARS - model.properties().variables.len();
        Self {
            scalars: Row::without_last::<Scalars>(unused),
            unknowns: Row::without_last::<Unknowns>(unused),
            transport: Row::without_last::<Transport>(3 * unused),
            scalar_fluxes: Row::without_last::<ScalarFluxes>(2 * unused),
        }
    }
}

row! {
    /// The vectors from the centres of a face's left and right cells to the face's centre.
    pub struct Arms {
        pub left: Vec3<R>,
        pub right: Vec3<R>,
    }
}

row! {
    /// A face of a port: an inlet or outlet whose pressure follows the flow. `inner`, `middle` and `outer` are its
    /// smallest, central and largest radii, measured from the hub in widths of a band.
    pub struct PortFace {
        /// The pressure that the case prescribes. It is unused if the case prescribes a mass flow.
        pub pressure: R,
        /// A tangential vector, scaled so that ρ (u · swirl)² is the radial-equilibrium pressure rise over one band.
        pub swirl: Vec3<R>,
        pub inner: R,
        pub middle: R,
        pub outer: R,
    }
}

row! {
    /// The gas on the inside of a face that is averaged over the pitch.
    pub struct FaceSample {
        pub state: Primitive<R>,
        /// These two are its cell's.
        pub scalars: Scalars<R>,
        pub reference_mach: R,
    }
}

row! {
    /// One face's part of a strip.
    pub struct StripPiece {
        /// The strip's axes there, as columns.
        pub basis: Mat3<R>,
        /// The face's own normal in those axes, and its speed along that. A facet may lean along the pitch.
        pub normal: Vec3<R>,
        pub speed: R,
        /// That of the blades, along the pitch.
        pub frame_speed: R,
        /// Its fraction of the face's area, and of the strip's.
        pub of_face: R,
        pub of_strip: R,
        /// The strip's area over the mean of the band's strips', each for a whole wheel.
        pub area_ratio: R,
        /// The cosine and the sine of half its phase, and the square of its core in the Hilbert transform.
        pub half_phase: [R; 2],
        pub core_squared: R,
    }
}

row! {
    /// What a face's mortars leave of its area vector, and of the volume that it sweeps.
    pub struct MortarGap {
        pub normal: Vec3<R>,
        pub swept: R,
        pub face_area: R,
    }
}

row! {
    /// The aerodynamic force and moment on a boundary face, or their sum over faces.
    pub struct Load {
        pub force: Vec3<R>,
        pub moment: Vec3<R>,
        /// The viscous parts of the two.
        pub friction: Vec3<R>,
        pub friction_moment: Vec3<R>,
    }
}

row! {
    /// The quantities monitored in a cell, or their reduction over all cells.
    pub struct Measure {
        /// The square of each equation's residual.
        pub squares: [R; EQUATIONS],
        /// The square of the relative change that each residual would make in a step at a CFL number of 1.
        pub relative_squares: [R; EQUATIONS],
        pub kinetic_energy: R,
        /// The spectral radius over the volume, which is the CFL number of a time step of unit length.
        pub rate: R,
    }
}

row! {
    /// Physical time. It is kept on the device, so that explicit steps need not wait for the host.
    pub struct Clock {
        pub time: R,
        pub next_time: R,
        /// The coming time step, or its CFL number under local time stepping. Zero halts the run.
        pub step: R,
    }
}

row! {
    /// One line of the history: the measures and loads of a state, and the time step that starts from it.
    pub struct Record {
        pub time: R,
        pub step: R,
        pub measure: Measure<R>,
        pub load: Load<R>,
    }
}

/// A cell's statistics over time: the means of density, velocity, pressure and p / ρ, then their variances, and then
/// the xy, yz and zx covariances of velocity.
pub type Moments<R = f64> = [R; MOMENTS];
/// The number of variables that have a mean and a variance.
pub const AVERAGED: usize = 6;
pub const MOMENTS: usize = 2 * AVERAGED + 3;
