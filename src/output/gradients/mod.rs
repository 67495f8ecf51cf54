//! The gradients of the summary's figures.

mod figure;
pub(super) mod files;

use std::ops::ControlFlow;

use figure::Figure;

use crate::Result;
use crate::backend::Profile;
use crate::solver::{AdjointProgress, Gradient, Objective, Solver, Variables};

impl Solver {
    /// The derivatives of one figure of the present steady flow, by [all variables](Variables::All). It is a coefficient,
    /// such as `cd`, or a key of the summary, such as `boundaries.exit.mass_flow` or `turbomachinery.isentropic_efficiency`.
    ///
    /// ```
    /// # use std::ops::ControlFlow;
    /// # use faceflux::{case::Case, solver::{Problem, Solver}};
    /// # let case = Case::load("cases/naca0012/case.toml".as_ref(), &[])?;
    /// let mut solver = Solver::new(Problem::new(case)?.into(), &Default::default())?;
    /// solver.run(|_| Ok(ControlFlow::Continue(())))?;
    /// let lift = solver.gradient("cl")?;
    /// assert!(lift.is_converged && lift.by("freestream.alpha") > Some(0.1));
    /// # Ok::<(), faceflux::Error>(())
    /// ```
    pub fn gradient(&mut self, objective: &str) -> Result<Gradient> {
        Ok(self.gradients(&[objective], &Variables::All)?.remove(0))
    }

    /// The same for several objectives, which share the set-up. The flow stays as it is.
    pub fn gradients(&mut self, objectives: &[impl AsRef<str>], by: &Variables) -> Result<Vec<Gradient>> {
        self.observed_gradients(objectives, by, &mut |_| ControlFlow::Continue(())).map(|(gradients, _)| gradients)
    }

    /// There are none if `observe` breaks off. The profile includes the adjoints' launches.
    pub(crate) fn observed_gradients(
        &mut self,
        objectives: &[impl AsRef<str>],
        by: &Variables,
        observe: &mut dyn FnMut(AdjointProgress) -> ControlFlow<()>,
    ) -> Result<(Vec<Gradient>, Profile)> {
        let figures: Vec<_> = objectives.iter().map(|name| Figure(name.as_ref())).collect();
        let objectives: Vec<_> = figures.iter().map(|it| it as &dyn Objective).collect();
        self.solve_adjoints((&objectives, &Figure("cl")), by, None, observe)
    }

    /// Refuses, before a run, what would have no gradient after it.
    #[cfg(feature = "cli")]
    pub(crate) fn check_objectives(&mut self, objectives: &[String]) -> Result<()> {
        self.check_adjoint()?;
        let (problem, surface) = (self.problem().clone(), self.sync("results")?.surface()?);
        objectives.iter().try_for_each(|name| Figure(name).check(&problem, &surface))
    }
}
