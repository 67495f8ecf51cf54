//! The volume and surface files for ParaView: each a VTKHDF unstructured grid of one partition.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use hdf5::types::{FixedAscii, VarLenAscii};
use hdf5::{Extent, Group, H5Type};
use ndarray::{ArrayView, IxDyn, SliceInfo, SliceInfoElem};

use crate::math::Ragged;
use crate::mesh::{CellField, Grid, Mesh};
use crate::{Error, Result, hdf};

const CHUNK_ROWS: usize = 1 << 16;
const GRID_TYPE: &str = "UnstructuredGrid";
/// Outside VTK's group: the solver's step at each of a series' states.
const ITERATIONS: &str = "iterations";

pub fn write_volume(path: &Path, grid: &Grid, fields: &[CellField]) -> Result<()> {
    hdf::write(path, |file| write_grid(file, grid, fields).map(drop))
}

/// The cell field `boundary` is an index into the field data `boundary_names`.
pub fn write_surface(path: &Path, mesh: &Mesh, grid: &Grid, fields: &[CellField]) -> Result<()> {
    hdf::write(path, |file| {
        let group = write_grid(file, grid, fields)?;
        // VTK's reader crashes on an empty list of strings.
        if mesh.boundaries.is_empty() {
            return Ok(());
        }
        let names: Vec<_> = mesh.boundaries.iter().map(|boundary| unmarked(&boundary.name)).collect();
        write_array(&group.create_group("FieldData")?, "boundary_names", &names, 1)
    })
}

/// VTK's reader crashes on a string that is marked as UTF-8, but takes the same bytes for UTF-8 if it is not.
fn unmarked(name: &str) -> VarLenAscii {
    // SAFETY: HDF5 only copies the bytes up to the first zero, and the `str` that the type lends is valid UTF-8.
    unsafe { VarLenAscii::from_ascii_unchecked(&name.replace('\0', " ")) }
}

/// Makes a file for several states on one grid, with none in it yet.
pub fn start_series(path: &Path, grid: &Grid) -> Result<()> {
    hdf::write(path, |file| {
        let steps = write_grid(file, grid, &[])?.create_group("Steps")?;
        steps.create_group("CellDataOffsets")?;
        hdf::set(&steps, "NSteps", &0i64)
    })
}

/// Whether a file can be read, and is no series.
pub fn is_single(path: &Path) -> bool {
    hdf5::File::open(path).is_ok_and(|file| !file.link_exists(ITERATIONS))
}

/// The solver's step at each state of a series that has the fields named.
pub fn steps_in_series(path: &Path, names: &[&str]) -> hdf5::Result<Vec<usize>> {
    let file = hdf5::File::open(path)?;
    let count: usize = hdf::get(&file.group("VTKHDF/Steps")?, "NSteps")?;
    let stored = file.group("VTKHDF/CellData")?.member_names()?;
    if stored.len() != names.len() || !stored.iter().all(|name| names.contains(&name.as_str())) {
        return Err("it has other fields".into());
    }
    Ok(hdf::fetch(&file, ITERATIONS)?.into_iter().take(count).collect())
}

/// Makes these fields the last state of a series, at `place`. The file is closed again, so that viewers can open it.
pub fn put_in_series(path: &Path, place: usize, iteration: usize, time: f64, fields: &[CellField]) -> Result<()> {
    // Each field may begin a chunk, and the indices grow too.
    let bytes = fields.iter().map(|it| 8 * (it.values.len() + it.values.len().min(it.width * CHUNK_ROWS)));
    reserve(path, (bytes.sum::<usize>() + (1 << 18)) as u64).map_err(Error::writing(path))?;
    let put = || {
        let file = hdf::builder().open_rw(path)?;
        let (grid, steps) = (file.group("VTKHDF")?, file.group("VTKHDF/Steps")?);
        for CellField { name, width, values } in fields {
            put_rows(&grid, &format!("CellData/{name}"), place, values, (*width > 1).then_some(*width))?;
            put_rows(
                &steps,
                &format!("CellDataOffsets/{name}"),
                place,
                &[(place * values.len() / width) as i64],
                None,
            )?;
        }
        // Every state has the one grid that is there.
        let polyhedral = ["FaceConnectivityOffsets", "FaceOffsetsOffsets", "PolyhedronToFaceIdOffsets"];
        let polyhedral = polyhedral.into_iter().filter(|_| grid.link_exists("FaceOffsets"));
        for name in ["PartOffsets", "PointOffsets"].into_iter().chain(polyhedral) {
            put_rows(&steps, name, place, &[0i64], None)?;
        }
        put_rows(&steps, "CellOffsets", place, &[0i64], Some(1))?;
        put_rows(&steps, "ConnectivityIdOffsets", place, &[0i64], Some(1))?;
        put_rows(&steps, "NumberOfParts", place, &[1i64], None)?;
        put_rows(&steps, "Values", place, &[time], None)?;
        put_rows(&file, ITERATIONS, place, &[iteration as u64], None)?;
        // The count grows only once the state is there.
        file.flush()?;
        steps.attr("NSteps")?.write_scalar(&(place as i64 + 1))?;
        file.flush()
    };
    put().map_err(|error| Error::writing(path)(hdf::cause(&error)))
}

/// Claims disk space past the end, which HDF5 then fills or gives back. Running out halfway would wreck the file.
fn reserve(path: &Path, bytes: u64) -> io::Result<()> {
    let mut file = File::options().append(true).open(path)?;
    let length = file.metadata()?.len();
    io::copy(&mut io::repeat(0).take(bytes), &mut file).map(drop).inspect_err(|_| _ = file.set_len(length))
}

/// Ends a dataset that can grow with `values`, after `place` blocks of their size.
fn put_rows<T: H5Type>(
    group: &Group,
    name: &str,
    place: usize,
    values: &[T],
    width: Option<usize>,
) -> hdf5::Result<()> {
    let rows = values.len() / width.unwrap_or(1);
    let shape = |rows: usize| [rows].into_iter().chain(width).collect::<Vec<_>>();
    let dataset = group.dataset(name).or_else(|_| {
        let extents: Vec<_> = [Extent::resizable(0)].into_iter().chain(width.map(Extent::fixed)).collect();
        group.new_dataset::<T>().chunk(shape(rows.clamp(64, CHUNK_ROWS))).shape(extents).create(name)
    })?;
    dataset.resize(shape((place + 1) * rows))?;
    let block: Vec<SliceInfoElem> = [(place * rows..).into()].into_iter().chain(width.map(|_| (..).into())).collect();
    dataset.write_slice(ArrayView::from_shape(shape(rows), values)?, SliceInfo::<_, IxDyn, IxDyn>::try_from(block)?)
}

/// Returns the grid's group, for more to be added.
fn write_grid(file: &Group, grid: &Grid, fields: &[CellField]) -> hdf5::Result<Group> {
    let group = file.create_group("VTKHDF")?;
    let version: [i64; 2] = if grid.faces.is_empty() { [2, 0] } else { [2, 5] };
    group.new_attr_builder().with_data(&version).create("Version")?;
    // VTK wants this string to be of fixed length.
    let grid_type = FixedAscii::<{ GRID_TYPE.len() }>::from_ascii(GRID_TYPE).map_err(|error| error.to_string())?;
    hdf::set(&group, "Type", &grid_type)?;

    let integers = |name: &str, values: &mut dyn Iterator<Item = usize>| {
        write_array(&group, name, &values.map(|value| value as i64).collect::<Vec<_>>(), 1)
    };
    let count = |name: &str, count: usize| integers(&format!("NumberOf{name}"), &mut [count].into_iter());
    let lists = |prefix: &str, lists: &Ragged<u32>| {
        count(&format!("{prefix}ConnectivityIds"), lists.items().len())?;
        integers(&format!("{prefix}Connectivity"), &mut lists.items().iter().map(|&node| node as usize))?;
        integers(&format!("{prefix}Offsets"), &mut lists.offsets().iter().copied())
    };
    count("Points", grid.points.len())?;
    count("Cells", grid.cells.len())?;
    write_array::<f64>(&group, "Points", bytemuck::cast_slice(&grid.points), 3)?;
    write_array(&group, "Types", &grid.types, 1)?;
    lists("", &grid.cells)?;
    if !grid.faces.is_empty() {
        count("Faces", grid.faces.len())?;
        count("PolyhedronToFaceIds", grid.faces.len())?;
        lists("Face", &grid.faces)?;
        integers("PolyhedronToFaces", &mut (0..grid.faces.len()))?;
        integers("PolyhedronOffsets", &mut [0].into_iter().chain(grid.face_ends.iter().copied()))?;
    }
    let cell_data = group.create_group("CellData")?;
    fields.iter().try_for_each(|field| write_array(&cell_data, field.name, &field.values, field.width))?;
    Ok(group)
}

fn write_array<T: H5Type>(group: &Group, name: &str, values: &[T], width: usize) -> hdf5::Result<()> {
    let shape = if width == 1 { vec![values.len()] } else { vec![values.len() / width, width] };
    group.new_dataset_builder().with_data(ArrayView::from_shape(shape, values)?).create(name).map(drop)
}

#[cfg(test)]
mod tests;
