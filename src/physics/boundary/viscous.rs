//! The viscous side of the boundary conditions: what a boundary face adds to its cell's viscous gradients, and its
//! stress, heat flux and flux of transported scalars. `arm` leads from the cell's centre to the face's.

use super::BoundaryKind;
use super::data::{BoundaryData, FaceFlux, Surface};
use super::kind::Diffusion;
use super::wall_layer::{WallLayer, wall_layer};
use crate::math::{Real, Vec3};
use crate::physics::closure::Closure;
use crate::physics::frame::rigid_body_gradient;
use crate::physics::gas::{Conserved, Primitive, add};
use crate::physics::point::{Point, change_between};
use crate::physics::unknowns::Scalars;
use crate::physics::viscous::ViscousVariables;

/// The difference that a boundary face adds to its cell's viscous gradients. It is taken to the face's centre on a
/// no-slip wall, and to the foot of the cell's normal on any other boundary.
pub fn change_to_boundary<R: Real>(
    closure: &Closure<R>,
    kind: BoundaryKind,
    data: BoundaryData<R>,
    own: &Point<R>,
    [arm, normal]: [Vec3<R>; 2],
) -> ViscousVariables<R> {
    match kind.diffusion() {
        Diffusion::Open | Diffusion::Joined => change_between(own, own),
        Diffusion::Frictionless => {
            let mut foot = sliding(own, data.speed, normal);
            if kind == BoundaryKind::Axis {
                foot.state.velocity.z = R::ZERO;
            }
            change_between(own, &foot)
        }
        Diffusion::NoSlip => {
            let WallLayer { wall, gradient_factor, .. } = wall_layer(closure, kind, data, own, [arm, normal]);
            let (change, rigid) = (change_between(own, &wall), data.angular_velocity.cross(arm));
            let velocity = rigid + (change.velocity - rigid) * gradient_factor;
            ViscousVariables { velocity, temperature: change.temperature * gradient_factor, ..change }
        }
    }
}

/// Adds the viscous flux to the convective one, and gives what the face adds to the residuals of its cell's scalars.
pub(super) fn with_viscous_flux<R: Real>(
    closure: &Closure<R>,
    kind: BoundaryKind,
    data: BoundaryData<R>,
    own: &Point<R>,
    [arm, normal]: [Vec3<R>; 2],
    FaceFlux { state, flux }: FaceFlux<R>,
) -> (Surface<R>, Scalars<R>) {
    let outside = match kind.diffusion() {
        Diffusion::NoSlip => return on_no_slip_wall(closure, kind, data, own, [arm, normal], FaceFlux { state, flux }),
        Diffusion::Frictionless => sliding(own, data.speed, normal),
        Diffusion::Open => *own,
        Diffusion::Joined => {
            let beyond = Point { state: data.state, scalars: data.scalars, ..*own };
            let offset = normal * (R::TWO * arm.dot(normal));
            let (viscous, scalar_flux) = closure.thin_layer_face(own, &beyond, offset, normal, flux.mass);
            return (Surface { state, flux: add(flux, viscous), viscous }, scalar_flux.left);
        }
    };
    let (mut viscous, _) = closure.viscous_face(own, &outside, normal * arm.dot(normal), normal, R::ZERO);
    if kind.diffusion() == Diffusion::Frictionless {
        let stress = viscous.momentum.dot(normal);
        viscous = Conserved { mass: R::ZERO, momentum: normal * stress, energy: stress * data.speed };
    }
    let scalar_flux = std::array::from_fn(|i| flux.mass.min(R::ZERO) * (data.scalars[i] - own.scalars[i]));
    (Surface { state, flux: add(flux, viscous), viscous }, scalar_flux)
}

/// The stress is that of a linear profile, times the wall law's factor. The heat flux is the wall layer's.
fn on_no_slip_wall<R: Real>(
    closure: &Closure<R>,
    kind: BoundaryKind,
    data: BoundaryData<R>,
    own: &Point<R>,
    [arm, normal]: [Vec3<R>; 2],
    FaceFlux { state, flux }: FaceFlux<R>,
) -> (Surface<R>, Scalars<R>) {
    let WallLayer { mut wall, friction, heat_flux, .. } = wall_layer(closure, kind, data, own, [arm, normal]);
    // `viscous_face` averages its two sides. These values make that average the wall's own: no eddy viscosity, and the
    // wall's molecular viscosity.
    wall.transport.eddy_viscosity = -own.transport.eddy_viscosity;
    wall.transport.viscosity = R::TWO * wall.transport.viscosity - own.transport.viscosity;
    // Likewise, the average gradient becomes that of the wall's rigid motion. The cell's own gradient along the wall
    // would be unstable in a thin, skewed cell.
    let mut gradients = own.transport.gradients.scaled(-R::ONE);
    gradients.velocity = rigid_body_gradient(data.angular_velocity * R::TWO) + gradients.velocity;
    wall.transport.gradients = gradients;

    let (of_linear_profile, scalar_flux) = closure.viscous_face(own, &wall, arm, normal, R::ZERO);
    let (stress, velocity) = (of_linear_profile.momentum * friction, wall.state.velocity);
    let viscous = Conserved { mass: R::ZERO, momentum: stress, energy: stress.dot(velocity) - heat_flux };
    let state = Primitive { density: wall.state.density * state.pressure / wall.state.pressure, velocity, ..state };
    (Surface { state, flux: add(flux, viscous), viscous }, scalar_flux.left)
}

/// The gas at the foot of a cell's normal on a frictionless face, which moves along that normal at `speed`.
fn sliding<R: Real>(own: &Point<R>, speed: R, normal: Vec3<R>) -> Point<R> {
    let velocity = own.state.velocity - normal * (own.state.velocity.dot(normal) - speed);
    Point { state: Primitive { velocity, ..own.state }, ..*own }
}
