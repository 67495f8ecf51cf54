//! `faceflux bench`: times one explicit stage, the tridiagonal solvers or the layered kernel.

use std::path::PathBuf;

use crate::case::Precision;
use crate::solver::{Options, bench, bench_loopback, bench_mesh, bench_tridiagonal};
use crate::{InputError, Result, layered};
use clap::Args;
use serde_json::{Value, json};

use super::arguments::{Placement, Settings};
use super::{print, print_json, profile};

#[derive(Args)]
pub struct Arguments {
    /// The cells
    #[arg(long, default_value = "hex", value_parser = ["tet", "hex"])]
    shape: String,
    /// Cubes along each side of the box, or hexagons with --levels
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u16).range(3..))]
    cubes: u16,
    /// A mesh file in place of the box, with slip walls all round
    #[arg(long, value_name = "FILE", conflicts_with_all = ["shape", "cubes", "tridiagonal", "levels"])]
    mesh: Option<PathBuf>,
    #[command(flatten)]
    placement: Placement,
    #[command(flatten)]
    settings: Settings,
    /// Print JSON
    #[arg(long, conflicts_with = "profile")]
    json: bool,
    /// Send the periodic ghosts out through MPI and back, to see on one GPU what halos cost
    #[arg(long, conflicts_with_all = ["mesh", "tridiagonal", "levels"])]
    loopback: bool,
    /// Time Thomas and cyclic reduction instead, on batches of tridiagonal systems
    #[arg(long, conflicts_with_all = ["shape", "cubes", "set", "profile", "json"])]
    tridiagonal: bool,
    /// Time the Smagorinsky viscosity instead, on a mesh of hexagons with this many levels
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    #[arg(conflicts_with_all = ["shape", "profile", "tridiagonal"])]
    levels: Option<u16>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    arguments.placement.machine.start_threads()?;
    let options = arguments.placement.options()?;
    if arguments.tridiagonal {
        return tridiagonal(&arguments.placement, &options);
    }
    if let Some(levels) = arguments.levels {
        return layered(&arguments, levels.into(), &options);
    }
    let found = match &arguments.mesh {
        Some(path) => bench_mesh(path, &arguments.settings.set, &options)?,
        None if arguments.loopback => {
            bench_loopback(&arguments.shape, arguments.cubes.into(), &arguments.settings.set, &options)?
        }
        None => bench(&arguments.shape, arguments.cubes.into(), &arguments.settings.set, &options)?,
    };
    if arguments.json {
        return print_with_backend(json!(found), &options);
    }
    print(|out| {
        let place = arguments.placement.describe(&options);
        writeln!(out, "{} cells, {} precision, {}, on {place}", found.cells, found.precision, found.scatter)?;
        writeln!(out, "stage_ms               {:.3}", found.stage_ms)?;
        writeln!(out, "cell_stages_per_s      {:.3e}", found.cell_stages_per_s)?;
        writeln!(out, "density_change         {:.6e}", found.density_change)?;
        writeln!(out, "copy_gb_per_s          {:.0}", found.copy_gb_per_s)?;
        writeln!(out, "device_bytes_per_cell  {:.0}", found.device_bytes_per_cell)?;
        if let Some((bytes, rate)) = found.halo_bytes.zip(found.halo_gb_per_s) {
            writeln!(out, "halo_bytes             {bytes}\nhalo_gb_per_s          {rate:.2}")?;
        }
        if arguments.placement.profile { profile::write(out, &found.profile) } else { Ok(()) }
    })
}

fn print_with_backend(mut object: Value, options: &Options) -> Result<()> {
    object["backend"] = json!(if options.adapter.is_some() { "gpu" } else { "cpu" });
    object["adapter"] = json!(options.adapter.as_ref().map(|adapter| &adapter.name));
    print_json(&object)
}

fn layered(arguments: &Arguments, levels: usize, options: &Options) -> Result<()> {
    let precision = arguments.settings.set.iter().try_fold(Precision::Auto, |_, setting| precision_in(setting))?;
    let found = layered::bench(arguments.cubes, levels, precision, options)?;
    if arguments.json {
        return print_with_backend(json!(found), options);
    }
    print(|out| {
        let place = arguments.placement.describe(options);
        writeln!(out, "{} cells, {} levels, {} precision, on {place}", found.cells, found.levels, found.precision)?;
        writeln!(out, "kernel_ms        {:.3}", found.kernel_ms)?;
        writeln!(out, "kernel_gb_per_s  {:.1}", found.kernel_gb_per_s)?;
        writeln!(out, "copy_gb_per_s    {:.1}", found.copy_gb_per_s)?;
        writeln!(out, "share_of_copy    {:.3}", found.share_of_copy)?;
        writeln!(out, "largest_error    {:.1e}", found.largest_error)
    })
}

/// The layered kernel has no case, so any other setting would do nothing.
fn precision_in(setting: &str) -> Result<Precision> {
    let value = setting.split_once('=').filter(|(key, _)| key.trim() == "numerics.precision");
    let word = value.map(|(_, value)| value.trim().trim_matches(['"', '\'']));
    Precision::ALL.iter().copied().find(|precision| word == Some(precision.name())).ok_or_else(|| {
        let error = InputError::new(format!("--set {setting}: --levels takes no such setting"));
        error.with_help("set numerics.precision to f32 or f64").into()
    })
}

fn tridiagonal(placement: &Placement, options: &Options) -> Result<()> {
    let batches = bench_tridiagonal(options)?;
    print(|out| {
        writeln!(out, "Microseconds in f32, on {}\n", placement.describe(options))?;
        writeln!(out, "| Block | Systems | Length | Solve: Thomas | Cyclic | Factor: Thomas | Cyclic |")?;
        writeln!(out, "|{}", "--:|".repeat(7))?;
        batches.iter().try_for_each(|batch| {
            let times = [batch.solve_s, batch.factor_s].concat();
            let times: String = times.iter().map(|seconds| format!(" {:.1} |", seconds * 1e6)).collect();
            writeln!(out, "| {} | {} | {} |{times}", batch.size, batch.systems, batch.length)
        })
    })
}
