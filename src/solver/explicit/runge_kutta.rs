//! Explicit time stepping by the three-stage, third-order, strong-stability-preserving Runge-Kutta scheme (SSP-RK3, or
//! TVD-RK3) of Shu and Osher, J. Comput. Phys. 77 (1988). With R the residual, which is a cell's net outflow:
//!
//! ```text
//! U₁   = Uⁿ - Δt/V R(Uⁿ)
//! U₂   = 3/4 Uⁿ + 1/4 (U₁ - Δt/V R(U₁))
//! Uⁿ⁺¹ = 1/3 Uⁿ + 2/3 (U₂ - Δt/V R(U₂))
//! ```
//!
//! A steady run uses local time stepping, and an unsteady one a global Δt. The clock and the history stay on the
//! device, so steps are only queued, unless the host must lay a sliding interface for each stage.

use std::ops::Range;

use super::stages::{Stages, forward_euler};
use crate::Result;
use crate::backend::{Device, Element, Field, Launch, Values};
use crate::case::{March, Step};
use crate::discretization::domain::Site;
use crate::math::Row;
use crate::ops::explicit::end_step::{EndStep, HISTORY_PAGE, Stepping};
use crate::ops::explicit::stage::Stage;
use crate::ops::explicit::update::Update;
use crate::ops::rows::{Clock, Measure, Record};
use crate::physics::gas::Primitive;
use crate::solver::Problem;
use crate::solver::monitor::norms::Monitor;
use crate::solver::monitor::probes::ProbeSamples;
use crate::solver::monitor::report::StepReport;
use crate::solver::system::System;

/// The weight of the starting state Uⁿ in each stage. The scheme makes no extrema that a forward Euler step of the same
/// length would not.
pub const STAGES: [f64; 3] = [0.0, 0.75, 1.0 / 3.0];
/// The times of the evaluations that follow each stage, as fractions of the step.
const TIMES: [f64; 3] = [1.0, 0.5, 1.0];
/// The default CFL number of a steady run.
const STEADY_CFL: f64 = 1.0;
/// The CFL number and the count of the steps that test for instability. Each damps the mesh's shortest wave to a
/// quarter.
const TRIAL_CFL: f64 = 0.6;
const TRIAL_STEPS: usize = 6;

/// A field for some records, with the launches that write a step's and a starting state's.
struct Page {
    history: Field,
    end_step: Launch,
    start: Launch,
    probes: ProbeSamples,
}

pub struct RungeKutta {
    pub monitor: Monitor,
    stepping: Stepping,
    clock: Field,
    steps: Field,
    /// The three stages. A step ends with its state evaluated and measured, which serves the next one's first stage.
    stages: Vec<Launch>,
    /// Where each evaluation starts among those.
    evaluations: Vec<usize>,
    accumulate: Vec<Launch>,
    /// As many as the longest interval between sync points has needed.
    pages: Vec<Page>,
    /// The states, by steps taken, whose records are queued and not yet fetched.
    unread: Range<usize>,
}

/// How the case chooses its time step, in the solver's scaled units.
pub fn stepping(problem: &Problem) -> Stepping {
    let unit = problem.scales.time();
    match problem.case.march {
        March::Steady { cfl, .. } => Stepping::Local { cfl: cfl.unwrap_or(STEADY_CFL) },
        March::Unsteady { end_time, step: Step::Cfl(cfl), .. } => Stepping::Global { cfl, end: end_time / unit },
        March::Unsteady { end_time, step: Step::Fixed(dt), .. } => {
            Stepping::Fixed { step: dt / unit, end: end_time / unit }
        }
    }
}

impl RungeKutta {
    pub fn new(system: &mut System) -> Result<Self> {
        let System { problem, device, domain, residual, .. } = system;
        let (real, stepping) = (device.widths.real, stepping(problem));
        let local = matches!(stepping, Stepping::Local { .. });
        let dt_over_volume =
            local.then(|| domain.fields(device, "dt_over_volume", Site::Cells, Row::Scalar, real)).transpose()?;
        let monitor = Monitor::new(device, domain, problem, residual, dt_over_volume.as_deref())?;
        let starts = domain.fields(device, "start", Site::Cells, Row::of::<Primitive>(), real)?;
        let clock = device.zeros("clock", 1, Row::of::<Clock>(), real)?;
        let steps = device.zeros("steps", 1, Row::Scalar, Element::U32)?;

        let mut stages = residual.ports.relax(device, problem, &residual.flows)?;
        let mut euler = forward_euler(system, clock);
        euler
            .iter_mut()
            .zip(dt_over_volume.into_iter().flatten())
            .for_each(|(stage, dt_over_volume)| stage.dt_over_volume = dt_over_volume);
        let System { device, domain, residual, .. } = system;
        for (block, part) in domain.parts.iter().enumerate() {
            let (flow, net, stage) = (residual.flows[block], residual.flux_sums[block], euler[block]);
            stages.extend(device.prepare(Update {
                flow,
                sides: part.sides,
                net,
                stage,
                saved: Some(starts[block]),
            })?);
        }
        // The two that remain bring the state back to the solver's own field.
        let (later, mut evaluations) = (Stages::new(system)?, Vec::new());
        for (index, keep) in STAGES.into_iter().enumerate().skip(1) {
            let blend = |(&euler, &start)| Stage { start: Some(start), keep, weight: 1.0 - keep, index, ..euler };
            evaluations.push(stages.len());
            stages.extend(later.launches(
                system,
                index - 1,
                &euler.iter().zip(&starts).map(blend).collect::<Vec<_>>(),
            )?);
        }
        evaluations.push(stages.len());
        stages.extend(&system.residual.launches);
        stages.extend(&monitor.launches);
        let accumulate = system.accumulate(clock)?;
        let mut made =
            Self { monitor, stepping, clock, steps, stages, evaluations, accumulate, pages: Vec::new(), unread: 0..0 };
        made.reserve(system, HISTORY_PAGE)?;
        Ok(made)
    }

    /// Makes room for the records of this many more states.
    fn reserve(&mut self, system: &mut System, states: usize) -> Result<()> {
        while self.pages.len() <= (self.unread.len() + states).div_ceil(HISTORY_PAGE) {
            let probes = ProbeSamples::new(system, Some(self.steps))?;
            let System { device, residual, .. } = system;
            let history = device.zeros("history", HISTORY_PAGE, Row::of::<Record>(), device.widths.real)?;
            let Self { stepping, clock, steps, monitor: Monitor { measure, load, .. }, .. } = *self;
            let end_step =
                EndStep { stepping, counts: true, measure, load, faults: residual.faults, clock, steps, history };
            let mut prepare = |kernel| device.prepare(kernel).map(|launch| launch.expect("it has one thread"));
            self.pages.push(Page {
                history,
                end_step: prepare(end_step)?,
                start: prepare(EndStep { counts: false, ..end_step })?,
                probes,
            });
        }
        Ok(())
    }

    fn page(&self, steps: usize) -> &Page {
        &self.pages[steps / HISTORY_PAGE - self.unread.start / HISTORY_PAGE]
    }

    fn read_clock(&self, system: &mut System) -> Result<Clock> {
        system.device.sync("clock");
        Ok(system.device.read_rows(self.clock, 0..1)?[0])
    }

    /// Sets the count of steps, and the time in scaled units.
    pub fn set_clock(&mut self, device: &mut Device, steps: usize, time: f64) -> Result<()> {
        device.write(self.steps, Values::U32(vec![steps as u32]))?;
        device.write(self.clock, Values::reals(self.clock.element, vec![Clock { time, ..Clock::default() }]))
    }

    /// Evaluates a state that the host has just written, in place of the one that `steps` steps led to.
    pub fn start(&mut self, system: &mut System, steps: usize) -> Result<()> {
        if system.problem.case.slides() {
            let time = self.read_clock(system)?.time;
            system.slide_to(time)?;
        }
        let System { device, residual, .. } = system;
        self.unread = steps..steps + 1;
        let page = self.page(steps);
        device.run(&[&residual.launches, &self.monitor.launches, &[page.start][..], &page.probes.launches].concat())
    }

    pub fn advance(&mut self, system: &mut System, steps: usize) -> Result<()> {
        self.reserve(system, steps)?;
        for first in (0..steps).step_by(HISTORY_PAGE) {
            let states = self.unread.end..self.unread.end + HISTORY_PAGE.min(steps - first);
            self.unread.end = states.end;
            let step = |first: usize, page: &Page| {
                [&self.stages[first..], &self.accumulate, &[page.end_step][..], &page.probes.launches].concat()
            };
            if !system.problem.case.slides() {
                system.device.run(&states.flat_map(|state| step(0, self.page(state))).collect::<Vec<_>>())?;
                continue;
            }
            for state in states {
                let (Clock { time, step: length, .. }, mut first) = (self.read_clock(system)?, 0);
                for (&end, fraction) in self.evaluations.iter().zip(TIMES) {
                    system.device.run(&self.stages[std::mem::replace(&mut first, end)..end])?;
                    system.slide_to(time + fraction * length)?;
                }
                system.device.run(&step(first, self.page(state)))?;
            }
        }
        Ok(())
    }

    pub fn report(&mut self, system: &mut System) -> Result<StepReport> {
        let System { problem, device, residual, .. } = system;
        let pages = self.unread.end.div_ceil(HISTORY_PAGE) - self.unread.start / HISTORY_PAGE;
        let mut requests = vec![self.steps.whole(), residual.faults.whole()];
        requests.extend(self.pages[..pages].iter().map(|page| page.history.whole()));
        requests.extend(self.pages[..pages].iter().filter_map(|page| page.probes.samples).map(Field::whole));
        let mut fetched = device.read(&requests)?.into_iter().map(Values::into_rows::<f64>);
        let mut counts = || fetched.next().into_iter().flatten().map(|count| count as u32).collect::<Vec<_>>();
        let (steps, faults) = (counts()[0] as usize, counts());

        // A halted clock stops short of the steps that were queued.
        let (first, count) = (self.unread.start % HISTORY_PAGE, steps + 1 - self.unread.start);
        let records: Vec<f64> = fetched.by_ref().take(pages).flatten().collect();
        let records = bytemuck::cast_slice(&records)[first..][..count].to_vec();
        let (samples, probes): (Vec<f64>, _) = (fetched.flatten().collect(), problem.probe_cells.len());
        let probes = bytemuck::cast_slice(&samples)[first * probes..][..count * probes].to_vec();
        self.unread = steps + 1..steps + 1;
        Ok(StepReport { steps, records, probes, faults, ..StepReport::default() })
    }

    /// Takes a few steps at a stable CFL number from the `present` state, which `steps` led to, and then restores that
    /// state. Returns the largest norm of the scaled residual in the later half of them, since the residual of a shock
    /// varies as it crosses a cell.
    pub fn residual_after_stable_steps(&mut self, system: &mut System, steps: usize, present: &Record) -> Result<f64> {
        let units = system.problem.scales.unknowns();
        let state: Vec<_> = system.read_state()?.iter().map(|row| std::array::from_fn(|i| row[i] * units[i])).collect();
        let clock = Clock { step: TRIAL_CFL / present.measure.rate, ..Clock::default() };
        system.device.write(self.clock, Values::reals(self.clock.element, vec![clock]))?;
        let mut norms = Vec::new();
        for _ in 0..TRIAL_STEPS {
            system.device.run(&self.stages)?;
            system.device.sync("stability");
            let measure = system.device.read_rows::<Measure>(self.monitor.measure, 0..1)?[0];
            norms.push(measure.squares.iter().sum::<f64>().sqrt());
        }
        system.write_state(&state)?;
        system.residual.clear(&mut system.device)?;
        self.set_clock(&mut system.device, steps, present.time)?;
        self.start(system, steps)?;
        system.device.sync("stability");
        // The state's record has been reported already.
        self.report(system)?;
        Ok(norms[TRIAL_STEPS / 2..].iter().copied().fold(0.0, f64::max))
    }
}
