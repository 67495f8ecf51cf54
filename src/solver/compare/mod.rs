//! Compares a run on the GPU with the same run on the CPU. To tell a bug from rounding, it holds their differences
//! against those of a CPU run that is disturbed in the last bit.

use std::array::from_fn;
use std::ops::ControlFlow;
use std::sync::{Arc, mpsc};

use rayon::prelude::*;
use serde::Serialize;

use super::footprint::ensure_host_room;
use super::{AdjointProgress, Objective, Options, Problem, Sample, Solver, Status, Stepper, Variables};
use crate::backend::gpu::Gpu;
use crate::backend::verify::audit::{Audit, Finding, Gap};
use crate::backend::verify::disturbed::Disturbed;
use crate::backend::{Adapter, Backend};
use crate::discretization::scheme::Scheme;
use crate::math::{Number, Row, Taped, Vec3};
use crate::physics::boundary::data::Surface;
use crate::physics::gas::Primitive;
use crate::physics::unknowns::{FLOW_UNKNOWNS, Unknowns};
use crate::{InputError, Result};

/// A difference may be this many times the effect of the disturbance. A kernel rounds many times, in an order that each
/// compiler chooses, and the disturbance only once.
const MARGIN: f64 = 32.0;

/// How far the GPU is from the CPU, over all the scaled variables together.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// In the L2 norm, relative to the CPU's.
    pub relative_l2: f64,
    /// In the maximum norm, relative to the CPU's.
    pub relative_max: f64,
    /// The most that rounding explains in the L2 norm.
    pub allowed_l2: f64,
    /// The most that rounding explains in the maximum norm.
    pub allowed_max: f64,
    /// Where the difference is largest, in the mesh file's order. A sum over the mesh has no cell.
    pub worst_cell: Option<usize>,
    /// That cell's centre.
    pub worst_position: Option<Vec3>,
}

impl Difference {
    pub(crate) fn new(centres: &[Vec3], gap: Gap, rounding: Gap, epsilon: f64, worst_cell: Option<usize>) -> Self {
        Self {
            relative_l2: gap.l2,
            relative_max: gap.max,
            allowed_l2: MARGIN * rounding.l2.max(epsilon),
            allowed_max: MARGIN * rounding.max.max(epsilon),
            worst_cell,
            worst_position: worst_cell.map(|cell| centres[cell]),
        }
    }

    /// The difference as a fraction of the most that rounding explains.
    pub fn severity(&self) -> f64 {
        let ratio = |found: f64, allowed: f64| if found == 0.0 { 0.0 } else { found / allowed };
        ratio(self.relative_l2, self.allowed_l2).max(ratio(self.relative_max, self.allowed_max))
    }

    /// Whether rounding explains it.
    pub fn is_rounding(&self) -> bool {
        self.severity() <= 1.0
    }
}

/// What rounding may leave in the dot-product test.
const MAX_TRANSPOSITION_ERROR: f64 = 1e-11;

/// A step whose allowance is above this could hide an error in a kernel.
const MAX_TELLING_ALLOWANCE: f64 = 1e-3;

/// What a run had come to after the last step.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Outcome {
    /// With its loads.
    pub latest: Sample,
    /// Out of each inlet and outlet, in kg/s.
    pub mass_flows: Vec<(String, f64)>,
}

impl Outcome {
    fn of(solver: &mut Solver) -> Result<Self> {
        let (problem, mut view) = (solver.problem().clone(), solver.sync("compare")?);
        let (surface, conditions) = (view.surface()?, &problem.conditions);
        let ports = conditions.boundaries_where(|it| it.is_inlet() || it.is_outlet()).into_iter();
        let flows = ports
            .map(|it| &problem.mesh.boundaries[it])
            .map(|it| (it.name.clone(), conditions.mass_flow(it, &surface)));
        Ok(Self { latest: view.latest(), mass_flows: flows.collect() })
    }
}

/// What [`compare()`] found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Comparison {
    /// What `numerics.precision` came to.
    pub precision: &'static str,
    /// Each kernel's worst launch, both sides given the same input. Those that exceed rounding come first,
    /// in the order that they ran.
    pub kernels: Vec<(&'static str, Difference)>,
    /// The states after each step, the two sides left to drift. There are fewer if the case ends sooner.
    pub steps: Vec<Difference>,
    /// How the CPU's run stood after the last of them.
    pub status: Status,
    /// That of the CPU, and that of the GPU.
    pub outcomes: [Outcome; 2],
    /// With the adjoint: the relative error in ⟨J v, w⟩ = ⟨v, Jᵀ w⟩ of the residual and of each kernel, on the CPU and on
    /// the GPU.
    pub transposes: Vec<(&'static str, [f64; 2])>,
}

impl Comparison {
    /// Whether rounding explains every difference.
    pub fn agree(&self) -> bool {
        self.first_kernel_at_fault().is_none()
            && self.first_step_at_fault().is_none()
            && self.first_transpose_at_fault().is_none()
    }

    /// The first whose reverse derivative is not the transpose of its forward one.
    pub fn first_transpose_at_fault(&self) -> Option<&'static str> {
        let is_sound = |errors: &[f64; 2]| errors.iter().all(|&error| error <= MAX_TRANSPOSITION_ERROR);
        self.transposes.iter().find(|(_, errors)| !is_sound(errors)).map(|&(name, _)| name)
    }

    /// The first kernel whose difference is more than rounding.
    pub fn first_kernel_at_fault(&self) -> Option<(&'static str, Difference)> {
        self.kernels.iter().copied().find(|(_, difference)| !difference.is_rounding())
    }

    /// The first step, counted from 1, by which rounding alone has grown so far that agreement proves nothing.
    pub fn first_step_in_doubt(&self) -> Option<usize> {
        (1..).zip(&self.steps).find(|(_, it)| it.allowed_l2 > MAX_TELLING_ALLOWANCE).map(|(step, _)| step)
    }

    /// The first step, counted from 1, whose drift is more than rounding.
    pub fn first_step_at_fault(&self) -> Option<(usize, Difference)> {
        (1..).zip(self.steps.iter().copied()).find(|(_, difference)| !difference.is_rounding())
    }
}

/// Runs `steps` steps on the CPU and on `adapter`, and checks each kernel in a step from the first state and in one
/// from the last.
pub fn compare(problem: &Arc<Problem>, adapter: &Adapter, options: &Options, steps: usize) -> Result<Comparison> {
    compare_on(problem, adapter, options, Extent { steps, has_adjoint: false })
}

/// Also checks the kernels of the adjoint at the last state, and holds each to its transpose on both backends.
pub fn compare_adjoint(
    problem: &Arc<Problem>,
    adapter: &Adapter,
    options: &Options,
    steps: usize,
) -> Result<Comparison> {
    compare_on(problem, adapter, options, Extent { steps, has_adjoint: true })
}

#[derive(Clone, Copy)]
struct Extent {
    steps: usize,
    has_adjoint: bool,
}

/// An objective that every number of every boundary face counts in.
struct WholeSurface;

impl Objective for WholeSurface {
    fn name(&self) -> &str {
        "surface"
    }

    fn value(&self, _: &Problem, surface: &[Option<Surface>], _: f64) -> Result<f64> {
        Ok(sum_of(surface))
    }

    fn taped(&self, _: &Problem, surface: &[Option<Surface<Taped>>], _: f64) -> Taped {
        sum_of(surface)
    }
}

fn sum_of<R: Number>(surface: &[Option<Surface<R>>]) -> R {
    surface.iter().flatten().flat_map(|row| bytemuck::cast_slice::<_, R>(std::slice::from_ref(row))).copied().sum()
}

fn compare_on(problem: &Arc<Problem>, adapter: &Adapter, options: &Options, extent: Extent) -> Result<Comparison> {
    if problem.mesh.ranks().count() > 1 {
        return Err(InputError::new("a problem on several ranks cannot be compared")
            .with_help("compare it on one")
            .into());
    }
    let options = Options { adapter: Some(adapter.clone()), ..options.clone() };
    compare_with(problem, &options, extent, &|scheme| options.gpu(adapter, scheme.widths()))
}

fn compare_with(
    problem: &Arc<Problem>,
    options: &Options,
    Extent { steps, has_adjoint }: Extent,
    gpu: &dyn Fn(Scheme) -> Result<Gpu>,
) -> Result<Comparison> {
    let scheme = options.scheme_for(problem)?;
    ensure_host_room(problem, 2)?;
    let solver = |backend: Box<dyn Backend>| Solver::on(backend, problem.clone(), scheme);
    let mut on_gpu = solver(Box::new(gpu(scheme)?))?;
    let mut on_cpu = solver(Box::new(options.cpu(scheme.widths())?))?;
    has_adjoint.then(|| on_cpu.check_adjoint()).transpose()?;
    let mut disturbed = solver(Box::new(Disturbed::new(options.cpu(scheme.widths())?)))?;

    let (mut drifts, mut rounding) = (Vec::new(), Gap::default());
    while drifts.len() < steps && !on_cpu.is_halted() {
        let reference = scaled_state_after_step(&mut on_cpu)?;
        let gap = gap_between(&reference, &scaled_state_after_step(&mut on_gpu)?);
        // One disturbed run is one draw, and may happen to come close: the worst so far is the measure.
        let latest = gap_between(&reference, &scaled_state_after_step(&mut disturbed)?);
        rounding = Gap { l2: rounding.l2.max(latest.l2), max: rounding.max.max(latest.max), ..latest };
        drifts.push(Difference::new(
            &problem.mesh.cell_centres,
            gap,
            rounding,
            scheme.widths().epsilon(scheme.widths().real),
            Some(gap.worst_row),
        ));
    }
    let developed = on_cpu.sync("compare")?.state()?;
    let status = on_cpu.progress.status.clone();
    let outcomes = [Outcome::of(&mut on_cpu)?, Outcome::of(&mut on_gpu)?];
    let mut transposes = Vec::new();
    if has_adjoint {
        let both = on_cpu.transposition_errors(true)?.into_iter().zip(on_gpu.transposition_errors(true)?);
        transposes.extend(both.map(|((name, of_cpu), (_, of_gpu))| (name, [of_cpu, of_gpu])));
    }
    drop((on_cpu, on_gpu, disturbed));

    // A uniform start hides most errors, so the developed flow is checked too.
    let (sender, findings) = mpsc::channel();
    let mut audited = solver(Box::new(Audit::new(
        options.cpu(scheme.widths())?,
        gpu(scheme)?,
        Some(Row::of::<Primitive>()),
        sender,
    )))?;
    audited.advance(1)?;
    audited.sync("compare")?.set_state(developed.view())?;
    // An implicit run starts with smoothing steps, which would leave the FGMRES kernels unchecked.
    audited.progress.controller.startup_steps_left = 0;
    if let Stepper::Implicit(method) = &mut audited.stepper {
        method.trim.iter_mut().for_each(|trim| trim.state = trim.state.overdue());
    }
    audited.advance(1)?;
    audited.sync("compare")?;
    if has_adjoint {
        // One cycle runs every kernel.
        let (nodes, go_on) =
            (Variables::Named(vec!["nodes".into()]), &mut |_: AdjointProgress| ControlFlow::Continue(()));
        let by = if problem.check_shape_gradient().is_ok() { nodes } else { Variables::Named(Vec::new()) };
        audited.solve_adjoints((&[&WholeSurface], &WholeSurface), &by, Some(0.1), go_on)?;
    }
    let kernels = worst_of_each_kernel(&mut audited, findings.try_iter())?;
    Ok(Comparison { precision: scheme.precision.name(), kernels, steps: drifts, status, outcomes, transposes })
}

/// Turbulence variables span many orders, so each is taken relative to its largest value.
fn gap_between(reference: &[Unknowns], other: &[Unknowns]) -> Gap {
    let largest = |i: usize| reference.par_iter().map(|row| row[i].abs()).reduce(|| f64::MIN_POSITIVE, f64::max);
    let units: Unknowns = from_fn(|i| if i < FLOW_UNKNOWNS { 1.0 } else { largest(i) });
    let flat = |rows: &[Unknowns]| {
        rows.par_iter().map(|row| from_fn(|i| row[i] / units[i])).collect::<Vec<Unknowns>>().into_flattened()
    };
    Gap::between(&flat(reference), &flat(other), units.len())
}

fn scaled_state_after_step(solver: &mut Solver) -> Result<Vec<Unknowns>> {
    solver.advance(1)?;
    solver.sync("compare")?;
    solver.system.read_state()
}

fn worst_of_each_kernel(
    solver: &mut Solver,
    findings: impl Iterator<Item = Finding>,
) -> Result<Vec<(&'static str, Difference)>> {
    let [mut at_fault, mut sound]: [Vec<(&str, Difference)>; 2] = Default::default();
    for Finding { kernel, field, gap, rounding } in findings {
        let cell = solver.system.domain.cell_at(&mut solver.system.device, field, gap.worst_row)?;
        let epsilon = solver.system.device.widths.epsilon(field.element);
        let found = Difference::new(&solver.problem().mesh.cell_centres, gap, rounding, epsilon, cell);
        if at_fault.iter().any(|&(name, _)| name == kernel) {
            continue;
        }
        match sound.iter_mut().find(|(name, _)| *name == kernel) {
            _ if !found.is_rounding() => {
                sound.retain(|&(name, _)| name != kernel);
                at_fault.push((kernel, found));
            }
            Some((_, worst)) if found.severity() >= worst.severity() => *worst = found,
            Some(_) => {}
            None => sound.push((kernel, found)),
        }
    }
    Ok([at_fault, sound].concat())
}

#[cfg(test)]
mod tests;
