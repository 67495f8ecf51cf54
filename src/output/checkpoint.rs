//! `checkpoint.h5`. `docs/restart.md` lists what it holds.

use std::path::Path;

use bytemuck::Pod;
use hdf5::Group;
use ndarray::Array2;

use crate::case::{Case, Precision};
use crate::hdf::Format;
use crate::physics::gas::Primitive;
use crate::physics::unknowns::{EQUATIONS, FLOW_UNKNOWNS, Unknowns};
use crate::ranks::{Array, Collation, Numbering};
use crate::solver::{Averaged, Checkpoint, ControllerState, FaceMean, Layout, Problem, Sample};
use crate::{InputError, Result, hdf};

const FORMAT: Format = Format { mark: "faceflux_checkpoint_version", version: 1 };
const INCONSISTENT: &str = "its counts do not add up";

/// A dataset of the history: its name, its width, and how a row comes from a sample and goes back.
type Column = (&'static str, usize, fn(&Sample) -> Vec<f64>, fn(&mut Sample, &[f64]));

#[rustfmt::skip]
const HISTORY: [Column; 14] = [
    ("iteration", 1, |it| vec![it.iteration as f64], |it, row| it.iteration = row[0] as usize),
    ("time", 1, |it| vec![it.time], |it, row| it.time = row[0]),
    ("cfl", 1, |it| vec![it.cfl], |it, row| it.cfl = row[0]),
    ("residuals", EQUATIONS, |it| it.residuals.into(), |it, row| it.residuals = widened(row)),
    ("residual_drop", 1, |it| vec![it.residual_drop], |it, row| it.residual_drop = row[0]),
    ("at_floor", EQUATIONS, |it| it.at_floor.map(f64::from).into(), |it, row| it.at_floor = std::array::from_fn(|i| row.get(i) != Some(&0.0))),
    ("force", 3, |it| it.force.to_array().into(), |it, row| it.force = bytemuck::cast_slice(row)[0]),
    ("friction", 3, |it| it.friction.to_array().into(), |it, row| it.friction = bytemuck::cast_slice(row)[0]),
    ("moment", 3, |it| it.moment.to_array().into(), |it, row| it.moment = bytemuck::cast_slice(row)[0]),
    ("kinetic_energy", 1, |it| vec![it.kinetic_energy], |it, row| it.kinetic_energy = row[0]),
    ("krylov_iterations", 1, |it| vec![it.krylov_iterations as f64], |it, row| it.krylov_iterations = row[0] as usize),
    ("linear_residual", 1, |it| vec![it.linear_residual], |it, row| it.linear_residual = row[0]),
    ("friction_moment", 3, |it| it.friction_moment.to_array().into(), |it, row| it.friction_moment = bytemuck::cast_slice(row)[0]),
    ("trim", 1, |it| vec![it.trim], |it, row| it.trim = row[0]),
];
/// The datasets of [`HISTORY`] that every release has written. A file without a later one has zeros for it.
const FIRST_COLUMNS: usize = 10;

impl Checkpoint {
    /// Replaces the file at `path`, which stays whole if that fails or is cut off.
    pub fn write(&self, path: &Path) -> Result<()> {
        let (state, mut arrays) = (self.state.as_standard_layout(), Collation::new(&self.cells.ranks));
        let state = arrays.numbers(&self.cells, state.ncols(), state.as_slice().unwrap_or_default());
        let earlier = self.earlier.as_ref().map(|(step, rows)| (step, array_of(&mut arrays, &self.cells, rows)));
        let averages = self.averages.as_ref().map(|it| (it, array_of(&mut arrays, &self.cells, &it.moments)));
        let layout = self.layout.as_ref().map(|it| (it.outline, array_of(&mut arrays, &self.cells, &it.places)));
        let fill = |file: &Group| {
            let store = |name, it: Array<f64>| hdf::store_blocks(file, name, [it.items, it.width], arrays.blocks(it));
            hdf::store_text(file, "case", &self.case.resolved())?;
            hdf::store_text(file, "mesh_digest", &format!("{:032x}", self.mesh_digest))?;
            hdf::store_text(file, "precision", self.precision.name())?;
            store("state", state)?;
            hdf::store(file, "kept_totals", &self.kept_totals, 1)?;
            hdf::store(file, "port_levels", &self.port_levels, 1)?;
            hdf::store(file, "residual_peaks", &self.peaks, 1)?;
            hdf::set(file, "residual_evaluations", &(self.evaluations as u64))?;
            hdf::set(file, "cfl", &self.controller.cfl)?;
            hdf::set(file, "smoothing_cfl", &self.controller.smoothing_cfl)?;
            hdf::set(file, "krylov_iterations", &(self.controller.krylov_iterations as u32))?;
            hdf::set(file, "first_steps_left", &(self.controller.startup_steps_left as u32))?;
            hdf::set(file, "judged_from", &(self.judged_from as u64))?;
            hdf::set(file, "counted_from", &(self.counted_from as u64))?;
            hdf::set(file, "vortex_strength", &self.vortex_strength)?;
            hdf::set(file, "is_interpolated", &u32::from(self.is_interpolated))?;
            if let Some((outline, places)) = layout {
                hdf::store::<f64>(file, "mesh_outline", bytemuck::cast_slice(&[outline]), 1)?;
                store("cell_places", places)?;
            }
            if let Some(search) = self.lift_search {
                hdf::store::<f64>(file, "lift_search", bytemuck::cast_slice(&[search]), 1)?;
            }
            if let Some((step, rows)) = earlier {
                hdf::set(file, "last_step", step)?;
                store("earlier_state", rows)?;
            }
            if let Some((Averaged { since, faces, .. }, moments)) = averages {
                hdf::set(file, "averaged_since", since)?;
                hdf::store::<f64>(file, "face_averages", bytemuck::cast_slice(faces), width_of::<FaceMean>())?;
                store("averages", moments)?;
            }
            let history = file.create_group("history")?;
            hdf::store::<f64>(&history, "probes", bytemuck::cast_slice(&self.probes), width_of::<Primitive>())?;
            HISTORY.iter().try_for_each(|&(name, width, row_of, _)| {
                hdf::store(&history, name, &self.history.iter().flat_map(row_of).collect::<Vec<_>>(), width)
            })
        };
        arrays.lead(|| FORMAT.write(path, fill))
    }

    /// Reads one that this or an earlier version wrote.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_cells(path, |whole, _| Numbering::all(whole))
    }

    /// As [`read`](Self::read), but a rank holds only its own cells, and one of another mesh is
    /// [interpolated](Self::interpolated_to). For that, every rank reads all of it.
    pub fn read_for(path: &Path, problem: &Problem) -> Result<Self> {
        let is_own = |whole, digest| (whole, digest) == (problem.mesh.whole_cells(), problem.mesh_digest);
        let choose =
            |whole, digest| if is_own(whole, digest) { problem.mesh.cell_numbering() } else { Numbering::all(whole) };
        let read = Self::read_cells(path, choose)?;
        if is_own(read.cells.whole, read.mesh_digest) {
            return Ok(read);
        }
        read.interpolated_to(problem).map_err(|error| error.in_file(path))
    }

    /// `choose` gets the number of cells and the mesh's digest.
    fn read_cells(path: &Path, choose: impl FnOnce(usize, u128) -> Numbering) -> Result<Self> {
        let read = || -> Result<Self> {
            std::fs::File::open(path).map_err(|reason| {
                InputError::new(format!("cannot read the checkpoint: {reason}")).with_help("name one, or start afresh")
            })?;
            let file = hdf5::File::open(path).map_err(hdf::damaged)?;
            if !FORMAT.holds(&file)? {
                return Err(InputError::new("this is no checkpoint").with_help("give a run's checkpoint.h5").into());
            }
            let (cells, digest) = mesh_of(&file).map_err(hdf::damaged)?;
            Ok(Self::from_file(&file, choose(cells, digest), digest).map_err(hdf::damaged)?)
        };
        read().map_err(|error| error.in_file(path))
    }

    fn from_file(file: &Group, cells: Numbering, mesh_digest: u128) -> hdf5::Result<Self> {
        let case =
            Case::parse(&hdf::fetch_text(file, "case")?, &[]).map_err(|error| format!("in its case, {error}"))?;
        let (group, columns) = (file.group("history")?, case.model.equations());
        let state = fetch_numbers(file, "state", &cells, columns)?;
        let history = read_history(&group)?;
        let stored = if file.link_exists("precision") { hdf::fetch_text(file, "precision")? } else { String::new() };
        Ok(Self {
            precision: Precision::ALL.iter().copied().find(|it| it.name() == stored).unwrap_or(case.numerics.precision),
            probes: fetch_rows(&group, "probes", &Numbering::all(history.len() * case.output.probes.len()))?,
            earlier: match file.link_exists("earlier_state") {
                true => Some((hdf::get(file, "last_step")?, fetch_unknowns(file, "earlier_state", &cells)?)),
                false => None,
            },
            averages: match file.link_exists("averages") {
                true => Some(Averaged {
                    since: hdf::get(file, "averaged_since")?,
                    moments: fetch_rows(file, "averages", &cells)?,
                    faces: match file.link_exists("face_averages") {
                        true => {
                            let numbers: Vec<f64> = hdf::fetch(file, "face_averages")?;
                            bytemuck::try_cast_slice(&numbers).map_err(|_| INCONSISTENT)?.to_vec()
                        }
                        false => Vec::new(),
                    },
                }),
                false => None,
            },
            layout: match file.link_exists("cell_places") {
                true => Some(Layout {
                    outline: fetch_rows(file, "mesh_outline", &Numbering::all(1))?[0],
                    places: fetch_rows(file, "cell_places", &cells)?,
                }),
                false => None,
            },
            lift_search: match file.link_exists("lift_search") {
                true => Some(fetch_rows(file, "lift_search", &Numbering::all(1))?[0]),
                false => None,
            },
            is_interpolated: hdf::get::<u32>(file, "is_interpolated").is_ok_and(|it| it > 0),
            judged_from: hdf::get::<u64>(file, "judged_from")
                .map_or(history[history.len() - 1].iteration, |it| it as usize),
            vortex_strength: hdf::get(file, "vortex_strength").unwrap_or(0.0),
            counted_from: hdf::get::<u64>(file, "counted_from").map_or(0, |it| it as usize),
            case,
            mesh_digest,
            state: Array2::from_shape_vec((cells.rows(), columns), state).map_err(|_| INCONSISTENT)?.into(),
            cells,
            history,
            controller: ControllerState {
                cfl: hdf::get(file, "cfl")?,
                smoothing_cfl: hdf::get(file, "smoothing_cfl")?,
                krylov_iterations: hdf::get::<u32>(file, "krylov_iterations")? as usize,
                startup_steps_left: hdf::get::<u32>(file, "first_steps_left")? as usize,
            },
            peaks: widened(&fetch_numbers(
                file,
                "residual_peaks",
                &Numbering::all(1),
                stored_width(&group, "residuals", 3)?,
            )?),
            evaluations: hdf::get::<u64>(file, "residual_evaluations")? as usize,
            kept_totals: hdf::fetch(file, "kept_totals")?,
            port_levels: hdf::fetch(file, "port_levels")?,
        })
    }
}

fn mesh_of(file: &Group) -> hdf5::Result<(usize, u128)> {
    let digest =
        u128::from_str_radix(&hdf::fetch_text(file, "mesh_digest")?, 16).map_err(|_| "its digest is no number")?;
    Ok((*file.dataset("state")?.shape().first().ok_or(INCONSISTENT)?, digest))
}

fn width_of<T>() -> usize {
    size_of::<T>() / size_of::<f64>()
}

fn array_of<'a, T: Pod>(arrays: &mut Collation<'a>, cells: &'a Numbering, rows: &'a [T]) -> Array<f64> {
    arrays.numbers(cells, width_of::<T>(), bytemuck::cast_slice(rows))
}

fn fetch_numbers(group: &Group, name: &str, rows: &Numbering, width: usize) -> hdf5::Result<Vec<f64>> {
    match &rows.own {
        Some(own) => hdf::fetch_rows(group, name, width, own.iter().map(|&row| row as usize..row as usize + 1)),
        None => Ok(Some(hdf::fetch(group, name)?).filter(|it| it.len() == rows.whole * width).ok_or(INCONSISTENT)?),
    }
}

fn fetch_rows<T: Pod>(group: &Group, name: &str, rows: &Numbering) -> hdf5::Result<Vec<T>> {
    Ok(bytemuck::cast_slice(&fetch_numbers(group, name, rows, width_of::<T>())?).to_vec())
}

/// Of a dataset whose rows have so many columns for the flow, and then room for scalars. That room may differ between
/// versions, and the model's own scalars come first in it.
fn stored_width(group: &Group, name: &str, of_flow: usize) -> hdf5::Result<usize> {
    Ok(group.dataset(name)?.shape().get(1).copied().filter(|&width| width >= of_flow).ok_or(INCONSISTENT)?)
}

fn widened<const WIDTH: usize>(row: &[f64]) -> [f64; WIDTH] {
    std::array::from_fn(|i| row.get(i).copied().unwrap_or(0.0))
}

fn fetch_unknowns(group: &Group, name: &str, rows: &Numbering) -> hdf5::Result<Vec<Unknowns>> {
    let width = stored_width(group, name, FLOW_UNKNOWNS)?;
    Ok(fetch_numbers(group, name, rows, width)?.chunks(width).map(widened).collect())
}

fn read_history(group: &Group) -> hdf5::Result<Vec<Sample>> {
    let mut history = vec![Sample::default(); hdf::fetch::<f64>(group, "iteration")?.len()];
    let (first, later) = HISTORY.split_at(FIRST_COLUMNS);
    for &(name, width, _, restore) in first.iter().chain(later.iter().filter(|(name, ..)| group.link_exists(name))) {
        let values: Vec<f64> = hdf::fetch(group, name)?;
        let width = if width == EQUATIONS { stored_width(group, name, 3)? } else { width };
        if values.is_empty() || values.len() != width * history.len() {
            return Err(INCONSISTENT.into());
        }
        history.iter_mut().zip(values.chunks(width)).for_each(|(sample, row)| restore(sample, row));
    }
    Ok(history)
}
