//! Steady states by Newton's method in pseudo-time, with a CFL number that looks after itself.
//!
//! A Newton step that must lower the residual moves a shock by about one cell. So a step here may raise it, a few
//! smoothing moves then clear up around the shock, and the step is judged by what is left.

use super::System;
use super::krylov::LOOSE_TOLERANCE;
use super::moves::{Direction, Moves, Taken};
use super::progress::{Carried, News};
use crate::Result;
use crate::backend::kernels::rows::Record;

pub const FIRST_CFL: f64 = 10.0;
/// Smoothing alone takes the first steps, until the CFL number is this or it has taken this many.
const NEWTON_CFL: f64 = 200.0;
pub const MOST_FIRST_STEPS: usize = 10;
/// Below this, the run has diverged.
const LEAST_CFL: f64 = 1e-4;
const MOST_CFL: f64 = 1e10;
pub const MOST_SMOOTHING_CFL: f64 = 50.0;
/// A smoothing CFL number below this shows a violent transient.
const STRUGGLING_CFL: f64 = 10.0;
/// How many times the residual a move may leave.
const NEWTON_LENIENCY: f64 = 3.0;
const SMOOTHING_LENIENCY: f64 = 1.2;

pub struct Newton {
    pub moves: Moves,
    pub steps: usize,
    unread: Vec<Record>,
}

impl Taken {
    /// Whether Newton's method is converging by itself.
    fn is_clean(self) -> bool {
        self.share == 1.0 && self.defect < 0.3 * self.norm
    }
}

impl Newton {
    pub fn new(system: &mut System) -> Result<Self> {
        Ok(Self { moves: Moves::new(system)?, steps: 0, unread: Vec::new() })
    }

    /// Evaluates a state that the host has just written, in place of the present one.
    pub fn start(&mut self, system: &mut System, carried: &Carried) -> Result<()> {
        self.moves.start(system)?;
        self.unread = vec![Record { step: carried.cfl, ..self.moves.present }];
        Ok(())
    }

    pub fn advance(&mut self, system: &mut System, carried: &mut Carried, steps: usize) -> Result<()> {
        let halted = |carried: &Carried| carried.smoothing_cfl < LEAST_CFL;
        for _ in 0..steps {
            if halted(carried) {
                break;
            }
            if carried.first_steps_left > 0 { self.first_step(system, carried) } else { self.step(system, carried) }?;
            self.steps += 1;
            self.unread.push(Record { step: if halted(carried) { 0.0 } else { carried.cfl }, ..self.moves.present });
        }
        Ok(())
    }

    pub fn news(&mut self) -> News {
        News { steps: self.steps, records: std::mem::take(&mut self.unread), faults: Vec::new() }
    }

    fn first_step(&mut self, system: &mut System, carried: &mut Carried) -> Result<()> {
        carried.cfl *= match self.moves.attempt(system, carried.cfl, Direction::Smoothing, SMOOTHING_LENIENCY)? {
            Some(taken) if taken.share == 1.0 => 2.0,
            Some(_) => 1.0,
            None => 0.2,
        };
        carried.first_steps_left = if carried.cfl > NEWTON_CFL { 0 } else { carried.first_steps_left - 1 };
        Ok(())
    }

    fn step(&mut self, system: &mut System, carried: &mut Carried) -> Result<()> {
        let (before, direction) = (self.moves.present, Direction::Newton(&mut carried.krylov_iterations));
        let mut taken = self.moves.attempt(system, carried.cfl, direction, NEWTON_LENIENCY)?;
        let mut after = 0.0;
        if !taken.is_some_and(Taken::is_clean) {
            self.moves.save(system)?;
            after = self.smooth(system, carried)?;
            if taken.is_some_and(|taken| taken.defect > taken.norm && after > 2.0 * taken.norm) {
                self.moves.revert(system, before)?;
                taken = None;
            }
            if carried.smoothing_cfl < STRUGGLING_CFL {
                carried.cfl = carried.cfl.min(10.0 * carried.smoothing_cfl);
            }
        }
        carried.cfl = (carried.cfl * growth(taken, after)).clamp(0.1 * carried.smoothing_cfl, MOST_CFL);
        Ok(())
    }

    /// Gives the residual's norm before the last move that was kept, or NaN if none was.
    fn smooth(&mut self, system: &mut System, carried: &mut Carried) -> Result<f64> {
        let mut norm = f64::NAN;
        for _ in 0..if carried.smoothing_cfl < STRUGGLING_CFL { 12 } else { 3 } {
            let cfl = carried.cfl.min(carried.smoothing_cfl);
            let taken = self.moves.attempt(system, cfl, Direction::Smoothing, SMOOTHING_LENIENCY)?;
            norm = taken.map_or(norm, |taken| taken.norm);
            let factor = match taken {
                Some(taken) if taken.share == 1.0 && taken.defect < 1.05 * taken.norm => 1.5,
                Some(_) => 0.7,
                None => 0.3,
            };
            carried.smoothing_cfl = (cfl * factor).min(MOST_SMOOTHING_CFL);
        }
        Ok(norm)
    }
}

/// The factor on the CFL number after a Newton step that smoothing brought to a residual of `after`.
fn growth(taken: Option<Taken>, after: f64) -> f64 {
    match taken {
        None => 0.3,
        // The linear solve all but failed, and a smaller CFL number makes it easier.
        Some(taken) if taken.left > 0.5 => 0.5,
        Some(taken) if taken.left > LOOSE_TOLERANCE => 1.5,
        Some(taken) if taken.is_clean() => 3.0,
        Some(taken) if after < taken.norm && taken.share >= 0.5 => 1.5,
        // The residual rises while turbulence grows, and that needs long steps.
        Some(taken) if after < 1.5 * taken.norm && taken.share == 1.0 => 1.2,
        Some(taken) if after < 1.5 * taken.norm && taken.share >= 0.5 => 1.0,
        Some(taken) if after < 1.5 * taken.norm => 0.7,
        Some(_) => 0.5,
    }
}
