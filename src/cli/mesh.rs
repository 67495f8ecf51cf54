//! `faceflux mesh`: checks, converts and makes meshes.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::mesh::{BoxMesh, BoxShape, Mesh, Shape};
use crate::{InputError, Result};
use clap::{Subcommand, ValueEnum};
use serde_json::json;

use super::{print, tell};

/// What to do with a mesh.
#[derive(Subcommand)]
pub enum MeshCommand {
    /// Print a mesh's counts, zones, boundaries, worst cells and a verdict
    Check {
        /// A mesh file, or an OpenFOAM folder
        mesh: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
        /// Write the worst cells by each measure to a .vtu file, for ParaView
        #[arg(long, value_name = "FILE")]
        worst: Option<PathBuf>,
    },
    /// Write a mesh in another format
    Convert {
        /// A mesh file, or an OpenFOAM folder
        input: PathBuf,
        /// A name that ends in .su2, .cgns, .vtu or .h5
        output: PathBuf,
    },
    /// Write a box with a corner at the origin, and boundaries xmin, xmax, ymin, ...
    Box {
        /// A name that ends in .su2, .cgns, .vtu or .h5
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        /// The cells [default: quad for two counts of cubes, else hex]
        #[arg(long)]
        shape: Option<ShapeName>,
        /// Cubes along each axis, or one count for all
        #[arg(long, value_name = "NX,NY[,NZ]", value_delimiter = ',', default_value = "10")]
        cubes: Vec<usize>,
        /// Metres along each axis, or one length for all
        #[arg(long, value_name = "LX,LY[,LZ]", value_delimiter = ',', default_value = "1", allow_hyphen_values = true)]
        size: Vec<f64>,
    },
}

/// The values of `--shape`.
#[derive(Clone, Copy, ValueEnum)]
pub enum ShapeName {
    Quad,
    Tri,
    Hex,
    Tet,
    Prism,
}

/// Runs the command.
pub fn run(command: MeshCommand) -> Result<()> {
    match command {
        MeshCommand::Check { mesh, json, worst } => check(&mesh, json, worst.as_deref()),
        MeshCommand::Convert { input, output } => {
            Mesh::check_writable_format(&output).and_then(|()| write(&Mesh::read(&input)?, &output))
        }
        MeshCommand::Box { output, shape, cubes, size } => write_box(&output, shape, &cubes, &size),
    }
}

fn check(path: &Path, json: bool, worst: Option<&Path>) -> Result<()> {
    const WORST_CELLS: usize = 100;
    if let Some(file) = worst.filter(|file| !file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("vtu")))
    {
        return Err(InputError::new("the worst cells are written as VTU")
            .with_help("end the name in .vtu")
            .in_file(file)
            .into());
    }
    let mesh = Mesh::read(path)?;
    let faults = mesh.faults();
    let verdict = if faults.is_empty() { "good" } else { "poor" };
    print(|out| if json { print_json(out, &mesh, verdict, &faults) } else { print_report(out, &mesh) })?;
    if let Some(file) = worst {
        let count = mesh.write_worst_cells(file, WORST_CELLS)?;
        print(
            |out| if json { Ok(()) } else { writeln!(out, "\nwrote the {count} worst cells to {}", file.display()) },
        )?;
    }
    let meaning = if faults.is_empty() {
        "No cell is beyond a limit"
    } else {
        "It can be run, but may converge badly or be inaccurate at these cells"
    };
    let lines: String = faults.iter().map(|fault| format!("\n  {fault}")).collect();
    print(|out| if json { Ok(()) } else { writeln!(out, "\nVerdict: {verdict}. {meaning}{lines}") })
}

/// The mesh's own notes, and one on its unit.
fn notes(mesh: &Mesh) -> Vec<String> {
    let unit = mesh.file_unit().filter(|&unit| unit != 1.0);
    let note =
        unit.map(|unit| format!("the file's unit is {unit} m: the mesh is now in metres, and needs no `mesh.scale`"));
    mesh.notes().into_iter().chain(note).collect()
}

fn write(mesh: &Mesh, path: &Path) -> Result<()> {
    mesh.write(path)?;
    notes(mesh).into_iter().chain(mesh.lost_in(path)).for_each(|note| tell("warning", note));
    print(|out| writeln!(out, "wrote {} cells to {}", mesh.cells(), path.display()))
}

fn write_box(output: &Path, shape: Option<ShapeName>, cubes: &[usize], size: &[f64]) -> Result<()> {
    Mesh::check_writable_format(output)?;
    let shape = match shape.unwrap_or(if cubes.len() == 2 { ShapeName::Quad } else { ShapeName::Hex }) {
        ShapeName::Quad => BoxShape::Quad,
        ShapeName::Tri => BoxShape::Tri,
        ShapeName::Hex => BoxShape::Hex,
        ShapeName::Tet => BoxShape::Tet,
        ShapeName::Prism => BoxShape::Prism,
    };
    let (cubes, size) = (per_axis("--cubes", cubes, shape)?, per_axis("--size", size, shape)?);
    write(&BoxMesh::new(shape, cubes, size).build()?, output)
}

fn per_axis<T: Copy>(option: &str, values: &[T], shape: BoxShape) -> Result<[T; 3]> {
    match (values, shape.dimension()) {
        (&[all], _) => Ok([all; 3]),
        (&[x, y], 2) => Ok([x, y, y]),
        (&[x, y, z], 3) => Ok([x, y, z]),
        (_, dimension) => {
            let error = InputError::new(format!("{option} has {} values, for a {dimension}D box", values.len()));
            Err(error.with_help("quad and tri take two values, and hex, tet and prism three").into())
        }
    }
}

/// Each zone's name and count of cells.
fn zones(mesh: &Mesh) -> Vec<(&String, usize)> {
    let mut zones: Vec<_> = mesh.zone_names().iter().map(|name| (name, 0)).collect();
    if !zones.is_empty() {
        (0..mesh.cells()).for_each(|cell| zones[mesh.zone_of(cell)].1 += 1);
    }
    zones
}

fn print_json(out: &mut dyn Write, mesh: &Mesh, verdict: &str, faults: &[String]) -> io::Result<()> {
    let boundaries: serde_json::Map<_, _> = (mesh.boundaries().iter())
        .map(|boundary| (boundary.name.clone(), json!({ "faces": boundary.faces.len(), "area": mesh.area(boundary) })))
        .collect();
    let zones: serde_json::Map<_, _> =
        zones(mesh).into_iter().map(|(name, cells)| (name.clone(), json!({ "cells": cells }))).collect();
    let report = json!({
        "dimension": mesh.dimension(),
        "plane": (mesh.dimension() == 2).then(|| mesh.plane().name()),
        "cells": mesh.cells(),
        "faces": mesh.faces(),
        "nodes": mesh.nodes().len(),
        "volume": mesh.volume(),
        "bounds": mesh.bounds(),
        "zones": zones,
        "boundaries": boundaries,
        "quality": mesh.quality(),
        "notes": notes(mesh),
        "faults": faults,
        "verdict": verdict,
    });
    writeln!(out, "{report:#}")
}

fn print_report(out: &mut dyn Write, mesh: &Mesh) -> io::Result<()> {
    let (cells, faces, nodes) = (mesh.cells(), mesh.faces(), mesh.nodes().len());
    writeln!(out, "{}D mesh of {cells} cells, {faces} faces and {nodes} nodes", mesh.dimension())?;
    notes(mesh).iter().try_for_each(|note| writeln!(out, "  {note}"))?;
    for shape in Shape::ALL {
        let count = mesh.shapes().iter().filter(|&other| other == shape).count();
        if count > 0 {
            writeln!(out, "  {shape:<14} {count}")?;
        }
    }
    let [low, high] = mesh.bounds();
    writeln!(out, "  {:<14} {:.6e}\n  {:<14} {low} to {high}", "volume", mesh.volume(), "bounds")?;

    let names = mesh.boundaries().iter().map(|boundary| &boundary.name).chain(mesh.zone_names());
    let width = names.map(|name| name.chars().count()).fold(26, usize::max);
    if !mesh.zone_names().is_empty() {
        writeln!(out, "\n{:<width$}   {:>12}", "Zone", "cells")?;
        zones(mesh).iter().try_for_each(|(name, cells)| writeln!(out, "  {name:<width$} {cells:>12}"))?;
    }
    writeln!(out, "\n{:<width$}   {:>12}  {:>12}", "Boundary", "faces", "area")?;
    for boundary in mesh.boundaries() {
        writeln!(out, "  {:<width$} {:>12}  {:>12.6e}", boundary.name, boundary.faces.len(), mesh.area(boundary))?;
    }

    writeln!(out, "\n{:<width$}   {:>12}  {:>12}  position", "Quality", "value", "cell")?;
    for (name, worst) in mesh.quality().named() {
        let value =
            if name.ends_with("volume") { format!("{:.3e}", worst.value) } else { format!("{:.2}", worst.value) };
        writeln!(out, "  {name:<width$} {value:>12}  {:>12}  {}", worst.cell, worst.position)?;
    }
    Ok(())
}
