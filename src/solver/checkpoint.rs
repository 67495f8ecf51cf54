//! Checkpoint and restart: all that a run's next step depends on, taken from one solver and given to another.

use std::array::from_fn;
use std::sync::Arc;

use ndarray::Array2;
use rayon::prelude::*;

use super::convergence::progress::Progress;
use super::implicit::trim::impose_freestream;
use super::{Averaged, ControllerState, LiftSearch, Problem, Sample, Solver, Stepper, View};
use crate::backend::Values;
use crate::case::{Case, Freestream, March, Precision};
use crate::math::{Vec3, row};
use crate::mesh::interpolation::Place;
use crate::physics::gas::Primitive;
use crate::physics::unknowns::{EQUATIONS, FLOW_UNKNOWNS, Unknowns};
use crate::problem::vortex;
use crate::ranks::Numbering;
use crate::{InputError, Result};

const SYNC_POINT: &str = "restart";
/// With other values of these keys, the residuals and coefficients of earlier steps would mean something else.
const SCALES_OF_HISTORY: [&str; 4] = ["physics.", "gas.", "freestream.", "reference."];

/// A run between two steps, in SI. It suits any backend, and its file any number of ranks.
#[derive(Debug, Clone)]
pub struct Checkpoint {
    pub(crate) case: Case,
    pub(crate) mesh_digest: u128,
    /// The cells that it has rows for.
    pub(crate) cells: Numbering,
    /// As [`View::state`] gives it.
    pub(crate) state: Arc<Array2<f64>>,
    /// A checkpoint of version 0.1 has none.
    pub(crate) layout: Option<Layout>,
    /// What `numerics.precision` came to, or else what the case has.
    pub(crate) precision: Precision,
    /// Whether the state came from another mesh.
    pub(crate) is_interpolated: bool,
    /// Every sample so far. The last is that of `state`.
    pub(crate) history: Vec<Sample>,
    /// For each sample, the state at each of the case's probes.
    pub(crate) probes: Vec<Primitive>,
    /// After an implicit step in time: its length, and the state before it.
    pub(crate) earlier: Option<(f64, Vec<Unknowns>)>,
    pub(crate) averages: Option<Averaged>,
    pub(crate) controller: ControllerState,
    /// At a fixed lift.
    pub(crate) lift_search: Option<LiftSearch>,
    /// That of a far field's point vortex which follows the lift, and else zero.
    pub(crate) vortex_strength: f64,
    /// Each residual's largest value.
    pub(crate) peaks: [f64; EQUATIONS],
    /// As [`Progress`] has them.
    pub(crate) judged_from: usize,
    pub(crate) counted_from: usize,
    pub(crate) evaluations: usize,
    /// The total mass and then the total energy, as far as a closed domain conserves them.
    pub(crate) kept_totals: Vec<f64>,
    /// The back pressures of the outlets that are relaxed towards a target mass flow.
    pub(crate) port_levels: Vec<f64>,
}

row! {
    /// What tells the shape of one mesh from that of another.
    pub struct Outline {
        pub bounds: [Vec3<R>; 2],
        pub wall_area: R,
    }
}

/// Where a checkpoint's cells lie.
#[derive(Debug, Clone)]
pub struct Layout {
    pub outline: Outline,
    pub places: Vec<Place>,
}

impl Layout {
    pub fn of(problem: &Problem) -> Self {
        let (mesh, wall_area) = (&problem.mesh, problem.conditions.wall_area());
        let place = |(cell, &centre): (usize, &Vec3)| {
            let wall_distance = problem.wall_distances.get(cell).copied().filter(|it| it.is_finite()).unwrap_or(0.0);
            Place { centre, wall_distance }
        };
        Self {
            outline: Outline { bounds: mesh.bounds(), wall_area },
            places: mesh.cell_centres().par_iter().enumerate().map(place).collect(),
        }
    }

    pub fn has_wall_distances(&self) -> bool {
        self.places.iter().all(|place| place.wall_distance > 0.0)
    }
}

impl Checkpoint {
    /// Its step, time, residuals and loads.
    pub fn latest(&self) -> Sample {
        self.history.last().copied().unwrap_or_default()
    }

    /// The keys in which `case` poses another problem than the one that led here, or would drop averages or probes.
    pub fn changes(&self, case: &Case) -> Vec<String> {
        [self.differences(case), self.records_dropped_by(case)].concat()
    }

    /// The keys of the averages and the probes that `case` would drop.
    pub(super) fn records_dropped_by(&self, case: &Case) -> Vec<String> {
        let (own, new, mut keys) = (&self.case.output, &case.output, Vec::new());
        keys.extend(
            (self.averages.is_some() && own.average_from != new.average_from).then(|| "output.average_from".into()),
        );
        let dropped = own.probes.iter().filter(|probe| new.probes.iter().all(|it| it.point != probe.point));
        keys.extend(dropped.map(|probe| format!("output.probes.{}", probe.name)));
        keys
    }

    /// The keys in which `case` poses another problem than the one that led here.
    pub(crate) fn differences(&self, case: &Case) -> Vec<String> {
        self.is_interpolated.then(|| "mesh".to_owned()).into_iter().chain(self.case.differences(case)).collect()
    }

    /// The same flow, cell for cell, on a mesh whose nodes have moved.
    pub(super) fn carried_to(self, problem: &Problem) -> Self {
        Self { mesh_digest: problem.mesh_digest, layout: Some(Layout::of(problem)), ..self }
    }

    /// Refuses a problem on another mesh.
    pub(crate) fn check_mesh(&self, problem: &Problem) -> Result<()> {
        let (own, cells) = (self.cells.whole, problem.mesh.whole_cells());
        let fault = match cells == own {
            true if self.mesh_digest == problem.mesh_digest => return Ok(()),
            true => "its nodes, its scale or the order of its cells differ".to_owned(),
            false => format!("it has {own} cells, and the case's {cells}"),
        };
        let error = InputError::new(format!("the checkpoint is of another mesh: {fault}"));
        Err(error.with_help("use the mesh that it was made on, or `Checkpoint::interpolated_to`").into())
    }

    /// Its row for each of a problem's cells.
    pub(crate) fn rows_for(&self, problem: &Problem) -> Result<Vec<usize>> {
        let rows = (0..problem.mesh.cells()).map(|cell| self.cells.row_of(problem.mesh.cell_number(cell)));
        let error =
            || InputError::new("the checkpoint has only another part's cells").with_help("write it, and read it back");
        Ok(rows.collect::<Option<_>>().ok_or_else(error)?)
    }

    /// The samples at the probes of `case`, for the last `samples` states. A probe that is new or has moved has NaNs.
    fn probes_for(&self, case: &Case, samples: usize) -> Vec<Primitive> {
        let own = &self.case.output.probes;
        let places: Vec<_> =
            case.output.probes.iter().map(|probe| own.iter().position(|it| it.point == probe.point)).collect();
        let unknown = Primitive::<f64>::default().map(|_| f64::NAN);
        let row = |sample: usize| {
            places.iter().map(move |place| place.map_or(unknown, |it| self.probes[sample * own.len() + it]))
        };
        (self.history.len() - samples..self.history.len()).flat_map(row).collect()
    }

    /// Where the search for the lift of `case` goes on from. Unless the case has a new guess, that is the angle of this
    /// flow. `slope` is a guess at the lift's.
    fn lift_search_for(&self, case: &Case, slope: f64, is_exact: bool) -> LiftSearch {
        let has_same_guess = self.case.freestream.map(|it| it.alpha) == case.freestream.map(|it| it.alpha);
        match self.lift_search {
            Some(search) if is_exact => search,
            Some(LiftSearch { trim, .. }) if has_same_guess => LiftSearch { trim, slope, ..LiftSearch::default() },
            _ => LiftSearch { slope, ..LiftSearch::default() },
        }
    }

    /// The strength of the point vortex that goes with its lift, whether or not its far field had one.
    fn vortex_of_lift(&self) -> f64 {
        let Sample { force, trim, .. } = self.latest();
        let stream =
            self.case.freestream.filter(|it| it.speed > 0.0).map(|it| Freestream { alpha: it.alpha + trim, ..it });
        stream.map_or(0.0, |stream| vortex::strength(stream, force.dot(stream.lift_direction(2))))
    }

    /// The factors by which density and pressure change where a free stream sets them, as it does through its Reynolds
    /// number.
    fn ratios_to(&self, case: &Case) -> [f64; 2] {
        let is_open = case.has_far_field();
        match (self.case.freestream, case.freestream, case.march) {
            (Some(old), Some(new), March::Steady { .. }) if is_open => {
                [new.density / old.density, new.pressure / old.pressure]
            }
            _ => [1.0; 2],
        }
    }
}

fn units_of_totals(problem: &Problem) -> [f64; 2] {
    [problem.scales.density, problem.scales.pressure()].map(|unit| unit * problem.scales.volume())
}

impl View<'_> {
    /// Brings the state to the host.
    pub fn checkpoint(&mut self) -> Result<Checkpoint> {
        let (state, averages) = (self.shared_state()?, self.averages()?);
        let Solver { system, stepper, progress, .. } = &mut *self.solver;
        let (mut kept_totals, mut earlier, mut vortex_strength) = (Vec::new(), None, 0.0);
        if let Stepper::Implicit(method) = stepper {
            vortex_strength = method.vortex_strength.unwrap_or(0.0);
            for (&field, unit) in method.newton.totals.iter().zip(units_of_totals(&system.problem)) {
                kept_totals.push(system.device.read_rows::<f64>(field, 0..1)?[0] * unit);
            }
            if let Some(dual_time) = method.dual_time.as_ref().filter(|dual_time| dual_time.last_step > 0.0) {
                let (scales, units) = (system.problem.scales, system.problem.scales.unknowns());
                let rows = system.domain.read_cells::<Unknowns>(&mut system.device, &system.residual.last_states())?;
                let rows = rows.into_iter().map(|row| from_fn(|i| row[i] * units[i])).collect();
                earlier = Some((dual_time.last_step * scales.time(), rows));
            }
        }
        Ok(Checkpoint {
            case: system.problem.case.clone(),
            mesh_digest: system.problem.mesh_digest,
            cells: system.problem.mesh.cell_numbering(),
            state,
            layout: Some(Layout::of(&system.problem)),
            precision: system.scheme.precision,
            is_interpolated: false,
            judged_from: progress.judged_from,
            counted_from: progress.counted_from,
            history: progress.history.clone(),
            probes: progress.probes.clone(),
            earlier,
            averages,
            controller: progress.controller,
            peaks: progress.peaks,
            kept_totals,
            vortex_strength,
            port_levels: system.residual.ports.read_levels(&mut system.device, &system.problem)?,
            evaluations: self.solver.residual_evaluations(),
            lift_search: self.solver.trim().map(|trim| trim.state),
        })
    }
}

impl Solver {
    /// Goes on from a checkpoint on the same mesh, at a sync point named `restart`.
    ///
    /// With the same case and backend, the next steps are those that the first run would have taken, bit for bit.
    /// With a [changed](Checkpoint::changes) case, it is a warm start whose steps and time count on. Between a steady
    /// case and an unsteady one, they start again.
    pub fn resume(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        let case = &self.problem().case;
        let (changes, latest) = (checkpoint.differences(case), checkpoint.latest());
        if !is_same_march(case, &checkpoint.case) {
            return self.start_from(checkpoint);
        }
        let keeps_history = !changes.iter().any(|key| SCALES_OF_HISTORY.iter().any(|table| key.starts_with(table)));
        let history = if keeps_history { checkpoint.history.clone() } else { vec![latest] };
        self.load(checkpoint, history, changes.is_empty(), checkpoint.counted_from)?;
        self.evaluations_at_restart = [checkpoint.evaluations, self.counted_evaluations()];
        Ok(())
    }

    /// Starts at step 0 from a checkpoint's state. Residuals are still measured against its largest ones.
    pub fn start_from(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        self.load(checkpoint, vec![Sample::default()], false, 0)?;
        self.evaluations_at_restart = [1, self.counted_evaluations()];
        Ok(())
    }

    fn load(
        &mut self,
        checkpoint: &Checkpoint,
        history: Vec<Sample>,
        is_exact: bool,
        counted_from: usize,
    ) -> Result<()> {
        self.ensure_whole()?;
        let problem = self.problem().clone();
        checkpoint.check_mesh(&problem)?;
        let stored = checkpoint.rows_for(&problem)?;
        let [density_ratio, pressure_ratio] = checkpoint.ratios_to(&problem.case);
        // Another model's turbulence starts as it would from cold.
        let columns = if checkpoint.case.model == problem.case.model { problem.equations() } else { FLOW_UNKNOWNS };
        let mut rows = if columns < problem.equations() {
            problem.initial_state()?
        } else {
            vec![Unknowns::default(); problem.mesh.cells()]
        };
        for (row, stored) in rows.iter_mut().zip(stored.iter().map(|&row| checkpoint.state.row(row))) {
            row[..columns].iter_mut().zip(stored).for_each(|(value, &stored)| *value = stored);
            (row[0], row[4]) = (row[0] * density_ratio, row[4] * pressure_ratio);
        }
        self.system.device.sync(SYNC_POINT);
        self.replace_state(&rows)?;
        if let Stepper::Implicit(method) = &mut self.stepper
            && let Some(trim) = &mut method.trim
        {
            trim.state = checkpoint.lift_search_for(&problem.case, trim.state.slope, is_exact);
            trim.impose(&mut self.system)?;
        }
        if let Stepper::Implicit(method) = &mut self.stepper
            && let Some(strength) = &mut method.vortex_strength
        {
            *strength = if is_exact { checkpoint.vortex_strength } else { checkpoint.vortex_of_lift() };
            impose_freestream(&mut self.system, 0.0, *strength)?;
        }

        let probes = checkpoint.probes_for(&problem.case, history.len());
        self.progress = Progress { first_own: history.len() - 1, history, probes, ..Progress::new(problem.case.march) };
        self.progress.counted_from = if problem.case.march.is_unsteady() { 0 } else { counted_from };
        // Steps in another precision say nothing of what this one can gain.
        let is_alike = is_exact && [Precision::Auto, self.precision()].contains(&checkpoint.precision);
        self.progress.judged_from = if is_alike { checkpoint.judged_from } else { self.progress.latest().iteration };
        if is_exact {
            (self.progress.controller, self.progress.peaks) = (checkpoint.controller, checkpoint.peaks);
            self.system.residual.ports.write_levels(&mut self.system.device, &problem, &checkpoint.port_levels)?;
        } else if is_same_march(&problem.case, &checkpoint.case) {
            let peaks = self.progress.peaks.iter_mut().zip(checkpoint.peaks);
            peaks.take(columns - 2).for_each(|(peak, stored)| *peak = stored * pressure_ratio);
        }
        let latest = self.progress.latest();
        self.load_time(checkpoint, &stored, latest)?;
        self.catch_up(SYNC_POINT)?;
        // The residual that an implicit step left cannot be found again from its result.
        if is_exact && problem.is_implicit() && problem.case.march.is_unsteady() {
            let last = self.progress.history.last_mut().expect("the state has been evaluated");
            *last = Sample { cfl: last.cfl, ..latest };
            (self.progress.controller, self.progress.peaks) = (checkpoint.controller, checkpoint.peaks);
        }
        if let (Stepper::Implicit(method), true) = (&self.stepper, is_exact) {
            for ((&field, total), unit) in
                method.newton.totals.iter().zip(&checkpoint.kept_totals).zip(units_of_totals(&problem))
            {
                self.system.device.write(field, Values::reals(field.element, vec![total / unit; 2]))?;
            }
        }
        Ok(())
    }

    /// Sets the clock to a sample's. The checkpoint's averages and previous time level are restored if the run
    /// continues from them.
    fn load_time(
        &mut self,
        checkpoint: &Checkpoint,
        stored: &[usize],
        Sample { iteration, time, .. }: Sample,
    ) -> Result<()> {
        let (problem, system) = (self.problem().clone(), &mut self.system);
        let (unit, goes_on) = (problem.scales.time(), time > 0.0);
        // The mean loads come from the history, and cover the same time as the fields.
        let is_same_average =
            self.progress.history.len() > 1 && checkpoint.case.output.average_from == problem.case.output.average_from;
        system.write_averages(checkpoint.averages.as_ref().filter(|_| is_same_average), stored, time)?;
        let method = match &mut self.stepper {
            Stepper::Explicit(method) => return method.set_clock(&mut system.device, iteration, time / unit),
            Stepper::Implicit(method) => method,
        };
        method.steps = iteration;
        let Some(dual_time) = &mut method.dual_time else { return Ok(()) };
        dual_time.time = time / unit;
        let earlier = checkpoint.earlier.as_ref().filter(|_| goes_on && checkpoint.case.model == problem.case.model);
        let (Some((step, rows)), units) = (earlier, problem.scales.unknowns()) else { return Ok(()) };
        dual_time.last_step = step / unit;
        let scaled = |cell: usize| -> Unknowns { from_fn(|i| rows[stored[cell]][i] / units[i]) };
        system.domain.write_cells(&mut system.device, &system.residual.last_states(), scaled)
    }
}

fn is_same_march(a: &Case, b: &Case) -> bool {
    std::mem::discriminant(&a.march) == std::mem::discriminant(&b.march)
}
