//! The calls behind `faceflux.Solver` and `faceflux.compare`.

use std::path::PathBuf;
use std::sync::Mutex;

use faceflux::backend::Adapter;
use faceflux::case::Case;
use faceflux::output::{ComparisonSummary, Snapshot, Summary};
use faceflux::solver::{BoundaryValue, Options, Variables, View};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{columns, fields, numbers, vectors};
use crate::calls::{DeviceError, Outcome, Threads, choose, options, refusal, without_flags};
use crate::mesh::Mesh;

/// Dotted keys, each with a value of plain lists, dicts, strings and numbers, or with `None` to remove it.
type Settings<'py> = Vec<(String, Bound<'py, PyAny>)>;

fn lines(settings: Settings) -> Outcome<Vec<String>> {
    let line = |(key, value): (String, Bound<PyAny>)| match pythonize::depythonize::<Option<toml::Value>>(&value) {
        Ok(Some(value)) => Ok(format!("{key}={value}")),
        Ok(None) => Ok(format!("{key}=unset")),
        Err(reason) => Err(refusal(format!("`{key}` is {value:?}, which no case can hold: {reason}"))),
    };
    settings.into_iter().map(line).collect()
}

/// From a file if there is one, and else from the settings alone.
fn case(path: Option<PathBuf>, settings: Settings, has_mesh: bool) -> Outcome<Case> {
    let mut settings = lines(settings)?;
    if has_mesh {
        settings.insert(0, faceflux::Simulation::setting_for_given_mesh());
    }
    Ok(match path {
        Some(path) => Case::load(&path, &settings),
        None => Case::parse("", &settings),
    }?)
}

fn told(warnings: Vec<String>) -> Vec<String> {
    warnings.iter().map(|warning| without_flags(warning)).collect()
}

fn json(mut summary: Summary) -> String {
    summary.warnings = told(summary.warnings);
    serde_json::to_string(&summary).expect("a summary's keys are strings")
}

/// `faceflux.Solver` wraps this, and documents it.
#[pyclass(module = "faceflux._core", frozen)]
pub struct Simulation {
    simulation: Mutex<faceflux::Simulation>,
    threads: Threads,
}

impl Simulation {
    /// Calls from several threads take turns.
    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut faceflux::Simulation) -> faceflux::Result<T> + Send,
    ) -> Outcome<T> {
        py.detach(|| {
            let spoilt = |_| DeviceError::new_err("an internal error has spoilt this solver: make a new one");
            let simulation = &mut *self.simulation.lock().map_err(spoilt)?;
            Ok(self.threads.install(|| work(simulation))?)
        })
    }

    fn with_view<T: Send>(&self, py: Python, work: impl FnOnce(&mut View) -> faceflux::Result<T> + Send) -> Outcome<T> {
        self.with(py, |it| work(&mut it.solver().sync("fields")?))
    }
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(
        py: Python,
        path: Option<PathBuf>,
        settings: Settings,
        mesh: Option<&Mesh>,
        backend: &str,
        adapter: Option<&str>,
        threads: Option<i64>,
    ) -> Outcome<Self> {
        let (case, threads) = (case(path, settings, mesh.is_some())?, Threads::new(threads)?);
        let simulation = threads.run(py, || {
            Outcome::Ok(faceflux::Simulation::new(case, mesh.map(|it| it.mesh().clone()), &options(backend, adapter)?)?)
        })?;
        Ok(Self { simulation: Mutex::new(simulation), threads })
    }

    fn warnings(&self, py: Python) -> Outcome<Vec<String>> {
        self.with(py, |it| Ok(told(it.solver().warnings())))
    }

    fn mesh(&self, py: Python) -> Outcome<Mesh> {
        self.with(py, |it| Ok(Mesh::of(it.solver().problem().clone())))
    }

    fn resolved(&self, py: Python) -> Outcome<String> {
        self.with(py, |it| Ok(it.solver().problem().case().resolved()))
    }

    fn set(&self, py: Python, settings: Settings) -> Outcome<Vec<String>> {
        let settings = lines(settings)?;
        self.with(py, |it| it.set(&settings).map(told))
    }

    fn reset(&self, py: Python) -> Outcome<()> {
        self.with(py, faceflux::Simulation::reset)
    }

    fn restart(&self, py: Python, path: PathBuf) -> Outcome<Vec<String>> {
        self.with(py, |it| it.restart(&path))
    }

    fn step(&self, py: Python, steps: usize) -> Outcome<usize> {
        self.with(py, |it| it.step(steps))
    }

    fn begin(&self, py: Python, folder: Option<PathBuf>) -> Outcome<()> {
        self.with(py, |it| it.begin(folder.as_deref()))
    }

    /// The status, the fraction that is done, and a line of progress.
    fn monitor(&self, py: Python) -> Outcome<(&'static str, f64, String)> {
        self.with(py, |it| it.monitor().map(|(status, line)| (status.name(), line.done, line.text)))
    }

    fn stride(&self, py: Python) -> Outcome<()> {
        self.with(py, faceflux::Simulation::stride)
    }

    fn finish(&self, py: Python) -> Outcome<String> {
        self.with(py, |it| it.finish().map(json))
    }

    fn write(&self, py: Python, folder: PathBuf) -> Outcome<String> {
        self.with(py, |it| it.write(&folder).map(json))
    }

    fn summary(&self, py: Python) -> Outcome<String> {
        self.with(py, |it| it.summary().map(json))
    }

    /// The status, and the last row of the history.
    fn latest<'py>(&self, py: Python<'py>) -> Outcome<(&'static str, Bound<'py, PyDict>)> {
        let (status, row) = self.with_view(py, |view| Ok((view.status().name(), Snapshot::latest_row(view))))?;
        Ok((status, columns(py, &row)?))
    }

    /// Dicts of arrays, by the names of `faceflux.Result`.
    fn snapshot<'py>(&self, py: Python<'py>) -> Outcome<Bound<'py, PyDict>> {
        let (Snapshot { cells, boundary_faces, tables, .. }, all) =
            (self.with(py, faceflux::Simulation::snapshot)?, PyDict::new(py));
        all.set_item("cells", fields(py, cells)?)?;
        all.set_item("boundary_faces", fields(py, boundary_faces)?)?;
        tables.iter().try_for_each(|(name, table)| all.set_item(name, columns(py, table)?))?;
        Ok(all)
    }

    fn state<'py>(&self, py: Python<'py>) -> Outcome<Bound<'py, PyAny>> {
        Ok(self.with_view(py, |view| view.state())?.into_pyarray(py).into_any())
    }

    fn set_state(&self, state: &Bound<PyAny>) -> Outcome<()> {
        let rows = numbers("state", state)?;
        self.with_view(state.py(), |view| view.set_state(rows.view()))
    }

    fn set_source(&self, source: &Bound<PyAny>) -> Outcome<()> {
        let rows = numbers("source", source)?;
        self.with_view(source.py(), |view| view.set_source(rows.view()))
    }

    fn boundary<'py>(&self, py: Python<'py>, name: &str) -> Outcome<Bound<'py, PyDict>> {
        let (found, all) = (self.with_view(py, |view| view.boundary(name))?, PyDict::new(py));
        for (name, rows) in
            [("centres", found.centres), ("normals", found.normals), ("state", found.state), ("stress", found.stress)]
        {
            all.set_item(name, rows.into_pyarray(py))?;
        }
        all.set_item("heat_flux", found.heat_flux.into_pyarray(py))?;
        Ok(all)
    }

    fn set_boundary(&self, name: &str, quantity: &str, values: &Bound<PyAny>) -> Outcome<()> {
        use BoundaryValue::{HeatFlux, Pressure, Temperature};
        let quantity = choose(
            "quantity",
            quantity,
            [("temperature", Temperature), ("heat_flux", HeatFlux), ("pressure", Pressure)],
        )?;
        let list = numbers("values", values)?;
        self.with_view(values.py(), |view| view.set_boundary(name, quantity, list.view()))
    }

    fn wall_nodes<'py>(&self, py: Python<'py>) -> Outcome<Bound<'py, PyAny>> {
        let nodes = self.with(py, |it| Ok(it.solver().problem().wall_nodes()))?;
        Ok(vectors(py, &Vec::from_iter(nodes.into_iter().map(|(_, position)| position))))
    }

    fn move_walls(&self, displacements: &Bound<PyAny>) -> Outcome<()> {
        let rows = numbers("displacements", displacements)?;
        self.with(displacements.py(), |it| it.move_walls(rows.view()))
    }

    /// A dict for each objective, with its warnings.
    fn gradients<'py>(
        &self,
        py: Python<'py>,
        objectives: Vec<String>,
        by: Option<Vec<String>>,
    ) -> Outcome<Vec<(Bound<'py, PyDict>, Vec<String>)>> {
        let by = by.map_or(Variables::All, Variables::Named);
        let mut all = Vec::new();
        for gradient in self.with(py, |it| it.solver().gradients(&objectives, &by))? {
            let found = PyDict::new(py);
            found.set_item("value", gradient.value)?;
            found.set_item("uncertainty", gradient.uncertainty)?;
            for (key, numbers) in gradient.by_keys {
                match numbers[..] {
                    [one] => found.set_item(key, one),
                    _ => found.set_item(key, numbers.into_pyarray(py)),
                }?;
            }
            gradient.by_nodes.iter().try_for_each(|it| found.set_item("nodes", vectors(py, it)))?;
            all.push((found, told(gradient.warnings)));
        }
        Ok(all)
    }
}

/// The JSON of `faceflux compare`.
#[pyfunction]
pub fn compare(
    py: Python,
    path: Option<PathBuf>,
    settings: Settings,
    mesh: Option<&Mesh>,
    adapter: Option<&str>,
    threads: Option<i64>,
    extent: (usize, bool),
) -> Outcome<String> {
    let (case, (steps, has_adjoint)) = (case(path, settings, mesh.is_some())?, extent);
    Threads::new(threads)?.run(py, || {
        let (adapter, options) = (Adapter::find(adapter)?, Options::default());
        let problem = faceflux::Simulation::problem(case, mesh.map(|it| it.mesh().clone()), &options)?;
        let compare = if has_adjoint { faceflux::solver::compare_adjoint } else { faceflux::solver::compare };
        let found = compare(&problem, &adapter, &options, steps)?;
        Ok(serde_json::to_string(&ComparisonSummary::new(&problem, &adapter.name, found))
            .expect("its keys are strings"))
    })
}
