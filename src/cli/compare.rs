//! `faceflux compare`: are the differences between CPU and GPU a bug?

use std::io::{self, Write};
use std::path::Path;

use crate::Result;
use crate::backend::Adapter;
use crate::output::ComparisonSummary;
use crate::solver::{Difference, Options, compare, compare_adjoint};
use clap::Args;

use super::arguments::{CaseArguments, Machine, load};
use super::{Exit, print, print_json, tell};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    case: CaseArguments,
    /// Steps to run side by side
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
    /// Check the kernels of the adjoint too
    #[arg(long)]
    adjoint: bool,
    #[command(flatten)]
    machine: Machine,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    arguments.machine.start_threads()?;
    let problem = load(arguments.case.read(&[])?, &Options::default(), Path::new(""), None)?;
    let adapter = Adapter::find(arguments.machine.adapter.as_deref())?;
    let compare = if arguments.adjoint { compare_adjoint } else { compare };
    let found = compare(&problem, &adapter, &Options::default(), arguments.steps as usize)?;
    let found = ComparisonSummary::new(&problem, &adapter.name, found);
    found.warnings.iter().for_each(|warning| tell("warning", warning));
    if arguments.json { print_json(&found) } else { print(|out| write_text(out, &found)) }?;
    Ok(if found.agree { Exit::Success } else { Exit::Disagreement })
}

fn write_text(out: &mut dyn Write, found: &ComparisonSummary) -> io::Result<()> {
    writeln!(out, "the CPU against {}: {} cells, {} precision", found.adapter, found.cells, found.precision)?;
    write_table(out, "kernel", found.kernels.iter().map(|(name, difference)| (name.to_string(), *difference)))?;
    write_table(out, "step", found.steps.iter().zip(1..).map(|(difference, step)| (format!("{step}"), *difference)))?;
    if !found.transposes.is_empty() {
        writeln!(out, "\n{:<24} {:>10} {:>10}", "dot-product test", "CPU", "GPU")?;
    }
    for (name, [cpu, gpu]) in &found.transposes {
        writeln!(out, "{name:<24} {cpu:>10.1e} {gpu:>10.1e}")?;
    }
    let loads = found.coefficients.iter().map(|(name, it)| (name.to_uppercase(), it));
    let figures: Vec<_> =
        loads.chain(found.mass_flows.iter().map(|(name, it)| (format!("{name}, kg/s"), it))).collect();
    if !figures.is_empty() {
        writeln!(
            out,
            "\n{:<20} {:>16} {:>16} {:>10}",
            format!("after step {}", found.steps.len()),
            "CPU",
            "GPU",
            "difference"
        )?;
    }
    for (name, it) in figures {
        writeln!(out, "{name:<20} {:>16.9e} {:>16.9e} {:>10.1e}", it.cpu, it.gpu, it.difference)?;
    }
    writeln!(out, "\n{}", found.verdict)
}

fn write_table(out: &mut dyn Write, title: &str, rows: impl Iterator<Item = (String, Difference)>) -> io::Result<()> {
    writeln!(out, "\n{title:<24} {:>10} {:>10} {:>10} {:>10} {:>10}", "L2", "allowed", "max", "allowed", "worst cell")?;
    for (name, row) in rows {
        let Difference { relative_l2, allowed_l2, relative_max, allowed_max, .. } = row;
        let cell = row.worst_cell.map_or("-".to_owned(), |cell| cell.to_string());
        let flag = if row.is_rounding() { "" } else { "  more than rounding" };
        writeln!(
            out,
            "{name:<24} {relative_l2:>10.1e} {allowed_l2:>10.1e} {relative_max:>10.1e} {allowed_max:>10.1e} {cell:>10}{flag}"
        )?;
    }
    Ok(())
}
