//! `summary.json`: how a run ended, and the numbers that it came to.

use std::collections::BTreeMap;

use ndarray::Array2;
use serde::Serialize;

use super::fields::{Beside, beside_boundary};
use super::loads::sections::{SectionSummary, WallFlow};
use super::machine::patches::MachineFlow;
use super::point_state::flow_in;
use super::{
    BoundarySummary, Coefficients, MeanLoads, PointState, StallSummary, StationMeans, Turbomachinery, backflow,
    warnings,
};
use crate::mesh::Mesh;
use crate::physics::boundary::data::Surface;
use crate::physics::gas::conserved;
use crate::ranks::Collation;
use crate::solver::{Divergence, Partition, Problem, Status, View};
use crate::{Result, case};

/// The contents of `summary.json`, in SI. `docs/results.md` defines each member.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the manual defines them")]
pub struct Summary {
    pub status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub divergence: Option<Divergence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stall: Option<StallSummary>,
    pub warnings: Vec<String>,
    pub reversed_flow: bool,
    pub backend: &'static str,
    pub adapter: Option<String>,
    pub precision: &'static str,
    pub repeatable: bool,
    pub cells: usize,
    pub ranks: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition: Option<Partition>,
    pub iterations: usize,
    pub residual_evaluations: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub krylov_iterations: Option<usize>,
    pub time: f64,
    pub residual_drop: f64,
    pub at_rounding_floor: bool,
    pub limiter_frozen: bool,
    pub seconds: Seconds,
    pub state_digest: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub freestream: Option<FreestreamSummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coefficients: Option<Coefficients>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turbomachinery: Option<Turbomachinery>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub rows: BTreeMap<String, Turbomachinery>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub stations: BTreeMap<String, StationMeans>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub averages: Option<MeanLoads>,
    pub boundaries: BTreeMap<String, BoundarySummary>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub adjoint: BTreeMap<String, super::AdjointSummary>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sections: Vec<SectionSummary>,
    pub probes: BTreeMap<String, PointState>,
    pub integrals: Integrals,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub errors: Option<Errors>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shortfalls: Vec<String>,
}

/// The free stream, as it was run.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are the case's keys")]
pub struct FreestreamSummary {
    pub alpha: f64,
    pub beta: f64,
    pub mach: f64,
    pub reynolds: f64,
    pub up: &'static str,
    pub speed: f64,
    pub pressure: f64,
    pub temperature: f64,
    pub density: f64,
}

/// By the host's clock.
#[derive(Debug, Clone, Copy, Default, Serialize)]
#[non_exhaustive]
pub struct Seconds {
    /// From the start to the first step.
    pub setup: f64,
    /// From the first step to the last.
    pub solve: f64,
}

impl Seconds {
    /// As the caller has measured them.
    pub fn new(setup: f64, solve: f64) -> Self {
        Self { setup, solve }
    }
}

/// Over the whole mesh.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Integrals {
    /// In kg.
    pub mass: f64,
    /// Internal and kinetic, in J.
    pub energy: f64,
    /// In J.
    pub kinetic_energy: f64,
}

/// Against `[exact]`, at the cells' centres.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the quantities explain themselves")]
pub struct Errors {
    pub density: Norms,
    pub velocity: Norms,
    pub pressure: Norms,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nu_tilde: Option<Norms>,
}

/// Weighted by volume, and divided by the whole volume.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the norms explain themselves")]
pub struct Norms {
    pub l1: f64,
    pub l2: f64,
    pub linf: f64,
}

impl Summary {
    /// Of the present state, with no times.
    pub fn new(view: &mut View) -> Result<Self> {
        Self::with(view, Seconds::default(), &[])
    }

    /// With times, and the warnings that came `during` the run.
    pub(crate) fn with(view: &mut View, seconds: Seconds, during: &[String]) -> Result<Self> {
        let (states, surface) = (view.state()?, view.surface()?);
        let problem = view.solver().problem().clone();
        let mut summary = Self::of(view, &states, &surface, &beside_boundary(&problem, &states)?, seconds)?;
        summary.prepend_warnings(&problem, during);
        Ok(summary)
    }

    /// Adds those of the case and its mesh, and those that came `during` the run.
    pub(super) fn prepend_warnings(&mut self, problem: &Problem, during: &[String]) {
        self.warnings = [problem.case.warnings(), &problem.warnings(), during, &self.warnings].concat();
    }

    /// It has only the warnings of the ending.
    pub(super) fn of(
        view: &mut View,
        states: &Array2<f64>,
        surface: &[Option<Surface>],
        beside: &[Beside],
        seconds: Seconds,
    ) -> Result<Self> {
        let (problem, latest) = (view.solver().problem().clone(), view.latest());
        let mean_surface = view.mean_surface()?;
        let states_at_probes =
            view.probes_at(view.history().len() - 1).iter().map(|&it| PointState::new(&problem.case.gas, it));
        let probes = problem.case.output.probes.iter().map(|probe| probe.name.clone()).zip(states_at_probes).collect();
        let not_periodic = problem
            .mesh
            .boundaries
            .iter()
            .enumerate()
            .filter(|it| problem.conditions[it.0].is_some() || problem.interface_at(it.0).is_some());
        let boundaries: BTreeMap<_, _> = not_periodic
            .map(|(index, it)| (it.name.clone(), BoundarySummary::new(&problem, &latest, index, surface, beside)))
            .collect();
        let stall = match view.status() {
            Status::Stalled(stall) => Some(StallSummary::new(&problem, view.history(), stall)),
            _ => None,
        };
        let cuts = WallFlow { problem: &problem, surface, trim: latest.trim }.cuts(&problem.case.output.sections);
        let machine = MachineFlow::new(&problem, states, surface, latest.time);
        let stations = machine.map(MachineFlow::station_profiles).transpose()?.unwrap_or_default();
        let shortfalls = warnings::shortfalls(view, surface);
        let walls = boundaries.iter().filter(|_| warnings::has_ended(view));
        let coarse_walls = walls.filter_map(|(name, it)| it.y_plus?.warning(name, problem.case.model));
        let of_flow = coarse_walls.chain(warnings::beyond_cp(view, states)?);
        let warnings =
            shortfalls.iter().cloned().chain(of_flow).chain(warnings::of_status(view, stall.as_ref())).collect();
        let (solver, cells) = (view.solver(), problem.mesh.cell_numbering());
        let mut arrays = Collation::new(&cells.ranks);
        let state = arrays.numbers(&cells, states.ncols(), states.as_slice().unwrap_or_default());
        Ok(Self {
            status: view.status().name(),
            divergence: if let Status::Diverged(divergence) = view.status() { Some(divergence.clone()) } else { None },
            stall,
            warnings,
            reversed_flow: backflow::notable(&problem, surface).any(|(_, condition, _)| condition.is_inlet()),
            backend: if solver.adapter().is_some() { "gpu" } else { "cpu" },
            adapter: solver.adapter().map(str::to_owned),
            precision: solver.precision().name(),
            repeatable: solver.is_repeatable(),
            cells: cells.whole,
            ranks: cells.ranks.count(),
            partition: solver.partition(),
            iterations: latest.iteration,
            residual_evaluations: solver.residual_evaluations(),
            krylov_iterations: solver.krylov_iterations(),
            time: latest.time,
            residual_drop: latest.residual_drop,
            at_rounding_floor: matches!(view.status(), Status::Converged | Status::Stalled(_) | Status::TargetMissed)
                && view.is_held_by_floor(),
            limiter_frozen: false,
            seconds,
            state_digest: format!("{:032x}", arrays.digest(&[state])?),
            freestream: problem.trimmed_freestream(latest.trim).map(|stream| {
                let case::Freestream { alpha, beta, mach, reynolds, speed, pressure, temperature, density, .. } =
                    stream;
                let up = problem.case.up.name();
                FreestreamSummary { alpha, beta, mach, reynolds, up, speed, pressure, temperature, density }
            }),
            coefficients: Coefficients::of(&problem, &latest),
            turbomachinery: Turbomachinery::of(&problem, surface),
            rows: Turbomachinery::of_rows(&problem, surface),
            averages: view.averaged_since().map(|since| MeanLoads::new(&problem, view.history(), since, &mean_surface)),
            stations: stations.into_iter().map(|it| (it.name, it.whole)).collect(),
            shortfalls,
            boundaries,
            adjoint: BTreeMap::new(),
            sections: cuts.into_iter().map(|cut| cut.summary).collect(),
            probes,
            integrals: Integrals::new(&problem, states)?,
            errors: Errors::new(&problem, states, latest.time)?,
        })
    }
}

/// Of a value in each cell. Summing by parts keeps the digits of millions of like terms.
fn integral(mesh: &Mesh, value: impl Fn(usize) -> f64) -> Result<f64> {
    const PART: usize = 1024;
    let part = |(part, volumes): (usize, &[f64])| {
        (part * PART..).zip(volumes).map(|(cell, volume)| value(cell) * volume).sum::<f64>()
    };
    mesh.ranks().sum(mesh.cell_volumes().chunks(PART).enumerate().map(part).sum())
}

impl Integrals {
    fn new(problem: &Problem, states: &Array2<f64>) -> Result<Self> {
        let (mesh, gas) = (&problem.mesh, problem.case.gas.equation_of_state());
        Ok(Self {
            mass: integral(mesh, |cell| flow_in(states, cell).density)?,
            energy: integral(mesh, |cell| conserved(gas, flow_in(states, cell)).energy)?,
            kinetic_energy: integral(mesh, |cell| {
                0.5 * conserved(gas, flow_in(states, cell)).momentum.dot(flow_in(states, cell).velocity)
            })?,
        })
    }
}

impl Errors {
    /// There are none without an exact solution, nor at a time when it cannot be evaluated.
    fn new(problem: &Problem, states: &Array2<f64>, time: f64) -> Result<Option<Self>> {
        let (mesh, ranks) = (&problem.mesh, problem.mesh.ranks());
        let exact = problem.exact_flow(time).ok().flatten();
        let exact = exact.zip(problem.nu_tilde_at_centres(problem.case.exact.as_ref(), time).ok());
        let (false, Some((exact, nu_tilde))) = (ranks.any(exact.is_none())?, exact) else { return Ok(None) };
        let volume = ranks.sum(mesh.volume())?;
        let norms = |error: &dyn Fn(usize) -> f64| {
            Result::Ok(Norms {
                l1: integral(mesh, error)? / volume,
                l2: (integral(mesh, |cell| error(cell).powi(2))? / volume).sqrt(),
                linf: ranks.fold_one((0..mesh.cells()).map(error).fold(0.0, f64::max), f64::max)?,
            })
        };
        Ok(Some(Self {
            density: norms(&|cell| (flow_in(states, cell).density - exact[cell].density).abs())?,
            velocity: norms(&|cell| (flow_in(states, cell).velocity - exact[cell].velocity).length())?,
            pressure: norms(&|cell| (flow_in(states, cell).pressure - exact[cell].pressure).abs())?,
            nu_tilde: nu_tilde.map(|exact| norms(&|cell| (states[[cell, 5]] - exact[cell]).abs())).transpose()?,
        }))
    }
}
