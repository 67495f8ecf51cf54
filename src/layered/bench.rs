//! The speed of the Smagorinsky kernel on a mesh of hexagons, against that of a plain copy.

use rayon::prelude::*;
use serde::Serialize;

use super::hexagons::Hexagons;
use super::smagorinsky::ensure_room;
use super::{Length, Mixing, Number, Smagorinsky};
use crate::backend::{Device, Element, Field, Values};
use crate::case::Precision;
use crate::kernels::{Array, Context};
use crate::math::{Row, Vec3};
use crate::ops::copy_rows::CopyRows;
use crate::ops::embedded::layered::LayeredViscosity;
use crate::ops::rows::Load;
use crate::physics::gas::Primitive;
use crate::solver::{Options, median_seconds};
use crate::{InputError, Result, memory};

/// The host memory that the mesh, its weights and their table take.
const BYTES_PER_CELL: u64 = 600;
/// Far more than any cache holds.
const MAX_COPIED_BYTES: u64 = 1 << 29;
/// A copy is so short that it takes this many to hide the wait at the end of a run.
const COPIES: usize = 4;

/// What [`bench()`] measured.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Bench {
    /// The hexagons.
    pub cells: usize,
    /// Their edges.
    pub edges: usize,
    /// The levels of each.
    pub levels: usize,
    /// `f32` or `f64`.
    pub precision: &'static str,
    /// One launch, by the host's clock: the median of up to seven runs of 21.
    pub kernel_ms: f64,
    /// The bytes of every array that the kernel reads or writes, each counted once, over that time.
    pub kernel_gb_per_s: f64,
    /// Bytes read and written by a plain copy on the same backend.
    pub copy_gb_per_s: f64,
    /// The first of those rates over the second.
    pub share_of_copy: f64,
    /// The largest relative error of a viscosity. The wind is linear, so this is all rounding.
    pub largest_error: f64,
}

/// Times the kernel on `across` rows of `across` hexagons, with the velocities already on the backend.
/// [`Precision::Auto`] takes f64 where there is one.
///
/// # Errors
///
/// If there are no cells, the precision is mixed, or [`Smagorinsky::new`] would fail.
pub fn bench(across: u16, levels: usize, precision: Precision, options: &Options) -> Result<Bench> {
    match (precision, options.usable_features().f64) {
        _ if across == 0 => Err(InputError::new("the mesh has no cells").into()),
        (Precision::Mixed | Precision::DoubleSingle, _) => {
            Err(InputError::new(format!("the layered kernel runs in f32 or f64, not {}", precision.name())).into())
        }
        (Precision::F32, _) | (Precision::Auto, false) => bench_in::<f32>(across.into(), levels, options),
        _ => bench_in::<f64>(across.into(), levels, options),
    }
}

fn bench_in<R: Number>(across: usize, levels: usize, options: &Options) -> Result<Bench> {
    let (cells, edges, context) = (across * across, Hexagons::count_edges(across), Context::<R>::new(options)?);
    ensure_room(&context, cells, edges, levels)?;
    memory::ensure_room(&format!("a mesh of {cells} cells"), cells as u64 * BYTES_PER_CELL)?;
    let mesh = Hexagons::new(across);
    let mixing = Mixing { coefficient: 1.0, length: Length::Uniform(1.0), cap: Some(f32::MAX.into()) };
    let smagorinsky = Smagorinsky::on(&context, &mesh.weights()?, levels, mixing)?;
    let zeros = |columns: usize| Array::zeros(&context, columns * levels, 1);
    let arrays = [zeros(edges)?, zeros(edges)?, zeros(cells)?];
    let kernel = &smagorinsky.kernel(&arrays[0], &arrays[1], &arrays[2])?;
    context.with(|shared| time::<R>(&mut shared.device, kernel, &mesh, [cells, edges]))
}

fn time<R: Number>(
    device: &mut Device,
    kernel: &LayeredViscosity,
    mesh: &Hexagons,
    [cells, edges]: [usize; 2],
) -> Result<Bench> {
    let levels = kernel.levels;
    let launch = &Vec::from_iter(device.prepare(*kernel)?);
    write_wind(device, kernel, mesh)?;

    let seconds = median_seconds(device, &[], launch)?;
    let timed = &device.profile().kernels[0];
    let kernel_gb_per_s = (timed.bytes / timed.launches) as f64 / seconds / 1e9;
    device.sync("result");
    let found = device.read_rows::<f64>(kernel.viscosity, 0..kernel.viscosity.rows)?;
    let error = |(row, found): (usize, f64)| (found / deformation(row % levels) - 1.0).abs();
    let largest_error = found.into_par_iter().enumerate().map(error).max_by(f64::total_cmp).unwrap_or(0.0);
    let copy_gb_per_s = copy_gb_per_s(device, kernel.normal_velocity)?;
    Ok(Bench {
        cells,
        edges,
        levels,
        precision: R::NAME,
        kernel_ms: seconds * 1e3,
        kernel_gb_per_s,
        copy_gb_per_s,
        share_of_copy: kernel_gb_per_s / copy_gb_per_s,
        largest_error,
    })
}

fn deformation(level: usize) -> f64 {
    1.0 + 0.1 * level as f64
}

/// A linear wind, whose tension is 0.6 of each level's deformation, and whose shear is 0.8 of it.
fn write_wind(device: &mut Device, kernel: &LayeredViscosity, mesh: &Hexagons) -> Result<()> {
    for (field, normal) in [(kernel.normal_velocity, true), (kernel.tangential_velocity, false)] {
        let mut speeds = vec![0.0; field.rows];
        speeds.par_chunks_mut(kernel.levels).enumerate().for_each(|(edge, column)| {
            let (at, tangent) = mesh.edge(edge);
            let direction = if normal { Vec3::new(tangent.y, -tangent.x, 0.0) } else { tangent };
            let speed = direction.dot(Vec3::new(0.3 * at.x + 0.4 * at.y, 0.4 * at.x - 0.3 * at.y, 0.0));
            column.iter_mut().enumerate().for_each(|(level, it)| *it = speed * deformation(level));
        });
        device.write(field, Values::reals(field.element, speeds))?;
    }
    Ok(())
}

/// Copies about as many bytes as `like` has.
fn copy_gb_per_s(device: &mut Device, like: Field) -> Result<f64> {
    // With one number for each thread, a GPU's copy would fall short of its bandwidth, and flatter the kernel.
    let row = if like.element == Element::F64 { Row::of::<Primitive>() } else { Row::of::<Load>() };
    let row_bytes = Field { row, ..like }.row_bytes();
    let rows = (like.bytes().min(MAX_COPIED_BYTES) / row_bytes) as usize;
    let source = device.zeros("source", rows, row, like.element)?;
    let copies = device.zeros("copies", rows, row, like.element)?;
    let numbers: Vec<_> = (0..rows * row.width()).into_par_iter().map(|at| (at as f64).sqrt()).collect();
    device.write(source, Values::reals(like.element, numbers))?;
    let copy = Vec::from_iter(device.prepare(CopyRows::plain(source, copies, 0))?);
    let seconds = median_seconds(device, &[], &copy.repeat(COPIES))? / COPIES as f64;
    Ok(2.0 * (rows as u64 * row_bytes) as f64 / seconds / 1e9)
}
