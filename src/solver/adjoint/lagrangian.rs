//! The derivatives of J - λᵀR at a frozen state, which are the gradients once λ is the adjoint.
//!
//! Those by the nodes come from the reverse derivative of the residual and of the geometry. A key of the case may reach
//! the residual by many ways, so the case is set up again with a slightly different value, and evaluated once.

use std::f64::consts::TAU;
use std::sync::Arc;

use super::equation::{Multipliers, seed_surfaces};
use super::gradient::Gradient;
use super::objective::Objective;
use crate::autodiff::{Linearisation, Mode};
use crate::backend::Values;
use crate::case::variables::Variable;
use crate::discretization::domain::{Domain, Site};
use crate::discretization::residual::Residual;
use crate::discretization::sensitivity::ShapeChain;
use crate::linear::reduction::Reduction;
use crate::math::{Real, Row, Taped, Traced, Vec3};
use crate::mesh::metrics::{Cotangents, Metric, Sensitivities};
use crate::ops::adjoint::generated::Generated;
use crate::ops::adjoint::program::RowOf::{First, Item};
use crate::ops::copy_rows::CopyRows;
use crate::physics::boundary::data::Surface;
use crate::problem::{Problem, vortex};
use crate::solver::implicit::Implicit;
use crate::solver::implicit::pseudo_transient::send;
use crate::solver::implicit::trim::impose_freestream;
use crate::solver::system::System;
use crate::{Error, Result};

const SYNC_POINT: &str = "adjoint";
/// The step of a difference, relative to its variable's size. Nothing is solved, so only rounding bounds it from below.
const STEP: f64 = 1e-7;
/// A derivative is less certain than its objective. On an aerofoil, its relative error was mostly under this many times the
/// bound on the objective's.
const MARGIN: f64 = 10.0;

/// An objective with its adjoint.
pub type Adjoint<'a> = (&'a dyn Objective, &'a Multipliers);

/// The number that the solver adjusts to the lift.
#[derive(Clone, Copy)]
enum Adjusted {
    Nothing,
    /// In degrees.
    Trim(f64),
    VortexStrength(f64),
}

pub struct Lagrangian {
    adjusted: Adjusted,
    /// At the present state.
    surface: Vec<Option<Surface>>,
}

impl Adjusted {
    fn trim(self) -> f64 {
        if let Self::Trim(trim) = self { trim } else { 0.0 }
    }

    /// After a step, and that step.
    fn perturbed(self, problem: &Problem) -> (Self, f64) {
        let (of_angle, of_strength) = (STEP.to_degrees(), STEP * problem.case.reference.area);
        match self {
            Self::Nothing => (self, 1.0),
            Self::Trim(trim) => (Self::Trim(trim + of_angle), of_angle),
            Self::VortexStrength(strength) => (Self::VortexStrength(strength + of_strength), of_strength),
        }
    }

    /// Gives it to the boundaries.
    fn impose(self, system: &mut System) -> Result<()> {
        match self {
            Self::Nothing => Ok(()),
            Self::Trim(trim) => impose_freestream(system, trim, system.problem.fixed_vortex_strength().unwrap_or(0.0)),
            Self::VortexStrength(strength) => impose_freestream(system, 0.0, strength),
        }
    }

    /// The lift coefficient that it asks for.
    fn wanted_lift(self, problem: &Problem) -> f64 {
        match (self, problem.case.freestream.zip(problem.reference_force())) {
            (Self::VortexStrength(strength), Some((stream, unit))) => strength / vortex::strength(stream, unit),
            _ => problem.case.target_lift().unwrap_or(0.0),
        }
    }
}

/// The sum of some function of each multiplier times its residual, over all ranks.
fn weighted_residual(
    system: &mut System,
    Multipliers(multipliers): &Multipliers,
    term: fn(Traced) -> Traced,
) -> Result<f64> {
    let System { device, domain, residual, .. } = system;
    let mark = device.mark();
    let terms = domain.fields(device, "terms", Site::Cells, Row::Scalar, device.widths.real)?;
    let mut launches = device.prepare_each(terms.len(), |b| {
        Generated::pointwise("weighted_residual", terms[b].rows, |draft| {
            let product = |i| draft.load(multipliers[b], Item, i) * draft.load(residual.residuals[b], Item, i);
            let sum = (0..multipliers[b].row.width()).map(product).fold(Traced::ZERO, |sum, it| sum + it);
            draft.store(terms[b], Item, 0, term(sum));
        })
    })?;
    let sum = device.zeros("totals", 1, Row::Scalar, device.widths.real)?;
    launches.extend(Reduction::new(device, &terms, 1)?.onto(device, sum, 0)?);
    device.run(&launches)?;
    device.sync(SYNC_POINT);
    let sum = device.read_rows(sum, 0..1)?[0];
    device.rewind(mark).map(|()| sum)
}

/// Each adjoint's J - λᵀR, and with the lift's, the lift that is asked for.
fn evaluate(
    system: &mut System,
    (adjoints, lift): (&[Adjoint], Option<usize>),
    adjusted: Adjusted,
) -> Result<Vec<[f64; 2]>> {
    adjusted.impose(system)?;
    system.device.run(&system.residual.launches)?;
    system.device.sync(SYNC_POINT);
    let (problem, surface) = (system.problem.clone(), system.surface()?);
    let value = |(index, (objective, multipliers)): (usize, &Adjoint)| {
        let value =
            objective.value(&problem, &surface, adjusted.trim())? - weighted_residual(system, multipliers, |it| it)?;
        Ok([value, if lift == Some(index) { adjusted.wanted_lift(&problem) } else { 0.0 }])
    };
    adjoints.iter().enumerate().map(value).collect()
}

/// Runs `work` on the same state with another problem's equations.
fn with_problem<T>(
    system: &mut System,
    mut problem: Problem,
    work: impl FnOnce(&mut System) -> Result<T>,
) -> Result<T> {
    let (mark, scheme, device) = (system.device.mark(), system.scheme, &mut system.device);
    device.sync(SYNC_POINT);
    problem.scales = system.problem.scales;
    let moves_alike = problem.frames.motions == system.problem.frames.motions;
    let mut domain = (!moves_alike).then(|| Domain::new(device, &problem, scheme)).transpose()?;
    let mut residual = Residual::new(device, domain.as_mut().unwrap_or(&mut system.domain), &problem, scheme)?;
    let (from, to, mut problem) = (system.residual.unknowns(), residual.unknowns(), Arc::new(problem));
    let copy = device.prepare_each(from.len(), |index| CopyRows::plain(from[index], to[index], 0))?;
    device.run(&copy)?;

    let mut swap = |system: &mut System| {
        std::mem::swap(&mut system.problem, &mut problem);
        std::mem::swap(&mut system.residual, &mut residual);
        domain.iter_mut().for_each(|domain| std::mem::swap(&mut system.domain, domain));
    };
    swap(system);
    let outcome = work(system);
    swap(system);
    system.device.rewind(mark).and(outcome)
}

/// What a change of a variable is measured against.
fn size_of(system: &System, variable: &Variable) -> f64 {
    let (scales, own) = (system.problem.scales, variable.numbers.iter().map(|it| it * it).sum::<f64>().sqrt());
    // A slow flow is driven by a small part of its pressure.
    let mach =
        system.residual.cutoff_speed.as_ref().map_or(1.0, |it| it.scaled::<f64>(&system.problem).clamp(1e-2, 1.0));
    match variable.name() {
        "alpha" | "beta" => 1f64.to_degrees(),
        "cl" => 1.0,
        "pressure" | "total_pressure" if own > 0.0 => own * mach * mach,
        "heat_flux" => own.max(1e-3 * scales.pressure() * scales.speed),
        _ if own > 0.0 => own,
        "velocity" => scales.speed,
        "rate" => 1.0 / scales.time(),
        "rpm" => 60.0 / (TAU * scales.time()),
        _ => 1.0,
    }
}

impl Lagrangian {
    pub fn new(system: &mut System, method: &Implicit, lift: &dyn Objective) -> Result<Self> {
        let trim = method.trim.as_ref().map(|it| Adjusted::Trim(it.state.trim));
        let adjusted = trim.or(method.vortex_strength.map(Adjusted::VortexStrength)).unwrap_or(Adjusted::Nothing);
        let made = Self { adjusted, surface: system.surface()? };
        made.follows_lift().then(|| made.value_of(system, lift)).transpose().map(|_| made)
    }

    /// Whether the gradients need the adjoint of the lift.
    pub fn follows_lift(&self) -> bool {
        !matches!(self.adjusted, Adjusted::Nothing)
    }

    pub fn value_of(&self, system: &System, objective: &dyn Objective) -> Result<f64> {
        objective.value(&system.problem, &self.surface, self.adjusted.trim())
    }

    /// The derivatives of a weighted sum of objectives, by the boundary faces and by the geometry.
    fn sensitivities(&self, problem: &Problem, terms: &[(f64, &dyn Objective)]) -> Sensitivities {
        let width = Row::of::<Surface>().width();
        let taped = |(face, row): (usize, &Option<Surface>)| {
            Some(row.as_ref()?.map(|place, number| Metric::Surface.number::<Taped>(face * width + place, number)))
        };
        let (surface, mut sensitivities) =
            (Vec::from_iter(self.surface.iter().enumerate().map(taped)), Sensitivities::default());
        sensitivities
            .add(terms.len(), |it| Taped::of(terms[it].0) * terms[it].1.taped(problem, &surface, self.adjusted.trim()));
        sensitivities
    }

    /// Those by the boundary faces alone.
    pub fn partials(&self, system: &System, terms: &[(f64, &dyn Objective)]) -> Result<Cotangents> {
        Ok(self.sensitivities(&system.problem, terms).take(Metric::Surface))
    }

    /// Fills in each adjoint's gradient. `lift` is the place of the lift's adjoint, if the others need it.
    pub fn differentiate(
        &self,
        system: &mut System,
        all @ (adjoints, lift): (&[Adjoint], Option<usize>),
        keys: &[Variable],
        shape: Option<&Linearisation>,
        gradients: &mut [Gradient],
    ) -> Result<()> {
        let here = evaluate(system, all, self.adjusted)?;
        let slopes = |from: &[[f64; 2]], to: Vec<[f64; 2]>, step: f64| -> Vec<[f64; 2]> {
            from.iter().zip(to).map(|(from, to)| [0, 1].map(|i| (to[i] - from[i]) / step)).collect()
        };
        // The slope of CL - CL*, and each objective's μ.
        let of_condition = |slopes: &[[f64; 2]]| lift.map_or(0.0, |lift| slopes[lift][0] - slopes[lift][1]);
        let mut factors = vec![0.0; adjoints.len()];
        if lift.is_some() {
            let (perturbed, step) = self.adjusted.perturbed(&system.problem);
            let found = evaluate(system, all, perturbed);
            evaluate(system, all, self.adjusted)?;
            let by_adjusted = slopes(&here, found?, step);
            factors = by_adjusted.iter().map(|it| -it[0] / of_condition(&by_adjusted)).collect();
        }
        let totals = |slopes: Vec<[f64; 2]>| {
            Vec::from_iter(slopes.iter().zip(&factors).map(|(it, factor)| it[0] + factor * of_condition(&slopes)))
        };
        let doubts = adjoints.iter().map(|(_, multipliers)| weighted_residual(system, multipliers, Traced::abs));
        let doubts = doubts.collect::<Result<Vec<_>>>()?;
        let of_lift = lift.map_or(0.0, |lift| doubts[lift] + of_condition(&here).abs());
        for ((gradient, own), factor) in gradients.iter_mut().zip(doubts).zip(&factors) {
            let doubt = own + factor.abs() * of_lift;
            let of_flow = if doubt == 0.0 { 0.0 } else { doubt / gradient.value.abs() };
            gradient.uncertainty = MARGIN * (of_flow + if keys.is_empty() { 0.0 } else { STEP });
        }

        for variable in keys {
            let (problem, step) = (system.problem.clone(), STEP * size_of(system, variable));
            let mut at = |component, change| {
                // A case that refuses the change has no derivative there, such as by a velocity out of its plane.
                match problem.case.with_change(variable, component, change).and_then(|case| problem.vary(case)) {
                    Err(Error::Input(_)) => Ok(None),
                    varied => with_problem(system, varied?, |system| evaluate(system, all, self.adjusted)).map(Some),
                }
            };
            let mut components = Vec::new();
            for component in 0..variable.numbers.len() {
                // What is at rest may count differently from what moves, however slowly.
                let is_at_rest =
                    variable.numbers.iter().all(|&it| it == 0.0) && !["alpha", "beta"].contains(&variable.name());
                let (from, start) = if is_at_rest { (at(component, step)?, step) } else { (Some(here.clone()), 0.0) };
                components
                    .push(from.zip(at(component, start + step)?).map(|(from, to)| totals(slopes(&from, to, step))));
            }
            for (index, gradient) in gradients.iter_mut().enumerate().filter(|_| components.iter().any(Option::is_some))
            {
                gradient.by_keys.push((
                    variable.key(),
                    components.iter().map(|it| it.as_ref().map_or(0.0, |it| it[index])).collect(),
                ));
            }
        }

        let Some(linearisation) = shape else { return Ok(()) };
        let mut by_cutoff = vec![0.0; adjoints.len()];
        if let Some((field, speed)) =
            system.residual.cutoff_speed.as_ref().map(|it| (it.field, it.scaled::<f64>(&system.problem)))
        {
            let found =
                send(system, field, &[speed * (1.0 + STEP)]).and_then(|()| evaluate(system, all, self.adjusted));
            send(system, field, &[speed])?;
            by_cutoff = totals(slopes(&here, found?, speed * STEP));
        }
        let sums =
            (0..gradients.len()).map(|own| [(1.0, own)].into_iter().chain(lift.map(|lift| (factors[own], lift))));
        let sums = sums.map(|terms| terms.map(|(factor, index)| (factor, adjoints[index])).collect());
        let found = self.by_nodes(system, linearisation, &Vec::from_iter(sums.zip(by_cutoff)))?;
        gradients.iter_mut().zip(found).for_each(|(gradient, by_nodes)| gradient.by_nodes = Some(by_nodes));
        Ok(())
    }

    /// For each weighted sum of adjoints, with its derivative by the cutoff speed.
    fn by_nodes(
        &self,
        system: &mut System,
        linearisation: &Linearisation,
        sums: &[(Vec<(f64, Adjoint)>, f64)],
    ) -> Result<Vec<Vec<Vec3>>> {
        let (problem, System { device, domain, residual, .. }) = (system.problem.clone(), &mut *system);
        let (fields, results) =
            (ShapeChain::fields(domain, residual)?, [&residual.residuals[..], &residual.surfaces].concat());
        device.sync(SYNC_POINT);
        let derivative = linearisation.derivative(device, Mode::Reverse, &fields, &results)?;
        let chain = ShapeChain::new(&problem, system.scheme, &system.domain);
        system.device.run(&linearisation.record)?;
        let mut all = Vec::new();
        for (terms, by_cutoff) in sums {
            let mut sensitivities =
                self.sensitivities(&problem, &Vec::from_iter(terms.iter().map(|&(factor, it)| (factor, it.0))));
            seed_surfaces(system, &derivative, &sensitivities.take(Metric::Surface))?;
            let System { device, domain, residual, .. } = &mut *system;
            if let Some(cutoff) = &residual.cutoff_speed {
                sensitivities.add(1, |_| cutoff.scaled::<Taped>(&problem) * Taped::of(*by_cutoff));
            }
            // Every rank has the whole boundary, and the ranks' derivatives are summed.
            if !device.ranks.is_first() {
                sensitivities = Sensitivities::default();
            }

            let factors = device.zeros("factors", 1, Row::Numbers(terms.len()), device.widths.real)?;
            device.write(factors, Values::reals(factors.element, terms.iter().map(|it| it.0).collect()))?;
            let seed = device.prepare_each(residual.residuals.len(), |b| {
                Generated::pointwise("adjoint_seed", residual.residuals[b].rows, |draft| {
                    for (term, (_, (_, Multipliers(multipliers)))) in terms.iter().enumerate() {
                        for i in 0..multipliers[b].row.width() {
                            let product = draft.load(factors, First, term) * draft.load(multipliers[b], Item, i);
                            draft.add(derivative.shadow(residual.residuals[b]), Item, i, -product);
                        }
                    }
                })
            })?;
            let mut launches =
                device.prepare_each(fields.len(), |index| Generated::clear(derivative.shadow(fields[index])))?;
            launches.extend(seed.iter().chain(&derivative.launches));
            device.run(&launches)?;
            device.sync(SYNC_POINT);
            let by_each =
                chain.pull_back((device, domain, residual), |field| derivative.shadow(field), sensitivities)?;
            all.push(device.ranks.fold_each(problem.deformation().transposed(by_each), |a, b| a + b)?);
        }
        Ok(all)
    }
}
