//! The cutoff speed of low-Mach preconditioning: the least speed that dissipation is scaled with. At a stagnation
//! point, the flow's own speed would leave none (Turkel, Annu. Rev. Fluid Mech. 31, 1999).
//!
//! It is one number for the whole mesh: a fraction of the speed that drives the flow, which the boundaries suggest.

use crate::Result;
use crate::backend::{Device, Field, Values};
use crate::case::{Condition, Prescribed, PrescribedVelocity};
use crate::math::{Number, Row};
use crate::physics::gas::sound_speed;
use crate::problem::Problem;
use crate::problem::exterior::{ExteriorState, mean_over};

/// The Mach number for a case that gives no speed at all, such as conduction or a flow that a source drives.
const UNKNOWN_MACH: f64 = 2e-3;
/// Below this, f64 would not resolve the flow's pressure.
const MIN_MACH: f64 = 1e-5;
/// A fast flow has slow parts, such as a plenum or the gas behind a step, which want the same accuracy.
const MAX_MACH: f64 = 0.6;
/// Less would be more accurate in slow corners, and would converge less surely.
const FRACTION_OF_DRIVING_SPEED: f64 = 0.5;

pub struct CutoffSpeed {
    /// The cutoff speed on the device, in the solver's units.
    pub field: Field,
    /// The mean beyond each boundary, with what a caller has changed since the start.
    outside: Vec<ExteriorState>,
    /// The greatest speeds of the start's flow and of its sound, in m/s.
    fastest: f64,
    sound: f64,
}

impl CutoffSpeed {
    pub(crate) fn new(device: &mut Device, problem: &Problem) -> Result<Self> {
        let (gas, greater) =
            (problem.case.gas.equation_of_state(), |a: [f64; 2], b: [f64; 2]| [a[0].max(b[0]), a[1].max(b[1])]);
        let at_start =
            problem.initial_flow()?.into_iter().map(|state| [state.velocity.length(), sound_speed(gas, state)]);
        let [fastest, sound] = problem.mesh.ranks().fold_one(at_start.fold([0.0; 2], greater), greater)?;
        let field = device.zeros("cutoff_speed", 1, Row::Scalar, device.widths.real)?;
        let made = Self { field, outside: problem.exterior.means.clone(), fastest, sound };
        made.send(device, problem).map(|()| made)
    }

    /// Follows a change to one boundary. `on` gives what now lies beyond a face, from the mean before.
    pub(crate) fn change(
        &mut self,
        device: &mut Device,
        problem: &Problem,
        boundary: usize,
        on: impl Fn(usize, ExteriorState) -> ExteriorState,
    ) -> Result<()> {
        let before = self.outside[boundary];
        self.outside[boundary] = mean_over(&problem.mesh, &problem.mesh.boundaries[boundary], |face| on(face, before));
        self.send(device, problem)
    }

    fn send(&self, device: &mut Device, problem: &Problem) -> Result<()> {
        device.write(self.field, Values::reals(self.field.element, vec![self.scaled::<f64>(problem)]))
    }

    pub(crate) fn scaled<R: Number>(&self, problem: &Problem) -> R {
        let speed = Some(self.driving_speed::<R>(problem)).filter(|&it| it > R::ZERO).unwrap_or(R::of(self.fastest));
        let mach = if speed > R::ZERO { speed / R::of(self.sound) } else { R::of(UNKNOWN_MACH) };
        let mach = mach.max(R::of(MIN_MACH)).min(R::of(MAX_MACH));
        R::of(FRACTION_OF_DRIVING_SPEED) * mach * R::of(self.sound) / R::of(problem.scales.speed)
    }

    /// The greatest speed that the boundaries give, or that their differences in pressure suggest by Bernoulli's law.
    fn driving_speed<R: Number>(&self, problem: &Problem) -> R {
        let (case, mesh) = (&problem.case, &problem.mesh);
        let mut lowest = if problem.exterior.drains_into_vacuum { 0.0 } else { f64::INFINITY };
        let (mut open, mut speed) =
            (Vec::new(), case.freestream.map_or(0.0, |it| it.speed).max(problem.exterior.inlet_speed));
        let mut sliding = R::ZERO;
        for (index, (outside, boundary)) in self.outside.iter().zip(&mesh.boundaries).enumerate() {
            let Some(condition) = &problem.conditions[index] else { continue };
            match condition.exterior() {
                (.., PrescribedVelocity::Whole(_)) => speed = speed.max(problem.exterior.mean_speeds[index]),
                (Prescribed::Unused, ..) => {}
                (
                    Prescribed::Freestream | Prescribed::Profile(_) | Prescribed::Value(_) | Prescribed::Elsewhere,
                    ..,
                ) => {
                    open.push(outside.state(&case.gas));
                    lowest = lowest.min(outside.pressure);
                }
            }
            if let Condition::Wall(wall) = condition
                && case.model.is_viscous()
            {
                let speed = |face| problem.frames.of_wall(wall, face).velocity_at(mesh.face_centre::<R>(face)).length();
                sliding = boundary.faces.clone().map(speed).fold(sliding, R::max);
            }
        }
        sliding
            .max(R::of(open.iter().map(|it| (2.0 * (it.pressure - lowest) / it.density).sqrt()).fold(speed, f64::max)))
    }
}
