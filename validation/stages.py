#!/usr/bin/env python3
"""Prints the tables of docs/stages.md: machines with mixing planes, a sliding stage, and a vane's near outlet."""

import argparse
import json
import subprocess
import sys
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from page import table
from runner import ROOT, read_surface

Summary = dict[str, Any]

ROWS = ["rotor", "stator", "rotor_2", "stator_2", "rotor_3"]
ROTATION = "{ axis = [1, 0, 0], rpm = 9930 }"
# The time in which a blade of the shipped stage passes a vane.
PERIOD = 60 / 9930 / 30
VANE_TOTAL_PRESSURE = 150000


@dataclass
class Bench:
    program: Path
    backend: str
    folder: Path

    def mesh(self, script: str, name: str, *options: object) -> Path:
        command = [sys.executable, ROOT / "meshes" / script, self.folder / name, *options]
        subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
        return self.folder / name

    def solve(self, name: str, case: str, settings: list[str], *options: object) -> Summary:
        """A run that falls short of its target raises an error."""
        command = [self.program, "run", ROOT / "cases" / case / "case.toml", "--out", self.folder / name, *options]
        (self.folder / name / "checkpoint.h5").unlink(missing_ok=True)
        command += ["--quiet", "--backend", self.backend, *(f"--set={setting}" for setting in settings)]
        subprocess.run(list(map(str, command)), check=True)
        summary: Summary = json.loads((self.folder / name / "summary.json").read_text())
        return summary


def joined(files: list[Path]) -> list[str]:
    """The settings that put rows one behind the other, with mixing planes between them."""
    names = [file.name.split(".")[0] for file in files]
    pairs = pairwise(names)
    planes = [f"{{ pair = ['{first}/outlet', '{second}/inlet'], type = 'mixing_plane' }}" for first, second in pairs]
    return [f"mesh.file={list(map(str, files))}", f"interface=[{', '.join(planes)}]"]


def machine_row(name: str, summary: Summary, rows: list[str]) -> list[str]:
    def over_wheel(row: str, end: str, flow: str) -> float:
        return float(summary["rows"][row][end][flow] * summary["rows"][row]["wheel"]["passages"])

    machine = summary["turbomachinery"]
    leaks = [
        abs(over_wheel(first, "outlet", flow) / over_wheel(second, "inlet", flow) - 1)
        for first, second in pairwise(rows)
        for flow in ("mass_flow", "enthalpy_flow")
    ]
    return [
        name,
        f"{summary['cells']:,}",
        str(summary["iterations"]),
        f"{machine['wheel']['mass_flow']:.3f}",
        f"{machine['total_pressure_ratio']:.4f}",
        f"{machine['isentropic_efficiency']:.4f}",
        f"{max(leaks):.0e}" if leaks else "",
        f"{machine['power'] / machine['enthalpy_flow_rise'] - 1:+.4%}",
    ]


def planes(bench: Bench) -> str:
    folder = bench.mesh("stage.py", "rows", "--rows", len(ROWS))
    five = joined([folder / f"{row}.su2.gz" for row in ROWS])
    five += [f"zone.{row}.rotation={ROTATION}" for row in ROWS[2::2]]
    five += ["boundary.stator/outlet=unset"]
    five += ["boundary.rotor_3/outlet={ type = 'outlet', pressure = 148000, radial_equilibrium = true }"]
    duct = bench.folder / "duct.su2"
    ducted = joined([bench.mesh("rotor.py", "rotor.su2", "--duct", duct), duct])
    ducted += ["boundary.stator/outlet=unset", f"boundary.duct/hub={{ type = 'wall', rotation = {ROTATION} }}"]
    ducted += ["boundary.duct/outlet={ type = 'outlet', pressure = 102700, radial_equilibrium = true }"]
    ducted += ["output.stations=unset"]
    rows = [
        machine_row("Stage", bench.solve("stage", "stage", []), ROWS[:2]),
        machine_row("Five rows", bench.solve("five", "stage", five), ROWS),
        machine_row("Rotor", bench.solve("rotor", "rotor", ["frame.rotation=" + ROTATION]), []),
        machine_row("Rotor, plane and duct", bench.solve("ducted", "stage", ducted), ["rotor", "duct"]),
    ]
    header = ["Machine", "Cells", "Steps", "Wheel, kg/s", "Pressure ratio", "Efficiency", "Leak", "Power's excess"]
    return table(header, rows)


def sliding(bench: Bench) -> str:
    """From the mixing plane's solution, with 24 steps in a period. The mean is over the last 4 periods of 20."""
    steady = bench.solve("stage", "stage", [])["turbomachinery"]
    settings = [f"unsteady={{ method = 'bdf2', dt = {PERIOD / 24}, end_time = {20 * PERIOD} }}"]
    settings += ["interface.0.type=sliding", f"output.average_from={16 * PERIOD}"]
    start = bench.folder / "stage/checkpoint.h5"
    mean = bench.solve("sliding", "stage", settings, "--restart", start)["averages"]["turbomachinery"]
    keys = ["mass_flow", "total_pressure_ratio", "isentropic_efficiency"]
    rows = [[name, *(f"{it[key]:.4f}" for key in keys)] for name, it in [("Mixing plane", steady), ("Sliding", mean)]]
    return table(["Interface", "Passage, kg/s", "Pressure ratio", "Efficiency"], rows)


def vane(bench: Bench) -> str:
    far = bench.mesh("vane.py", "far.su2", "--outlet", 1.5)

    def solve(pressure: int, *settings: str) -> tuple[float, Any]:
        summary = bench.solve("vane", "vane", [f"boundary.outlet.pressure={pressure}", *settings])
        machs = read_surface(bench.folder / "vane/surface.csv")["isentropic_mach"]
        return summary["turbomachinery"]["mixed_out_loss_coefficient"], machs

    def row(pressure: int) -> list[str]:
        loss, machs = solve(pressure, f"mesh.file={json.dumps(str(far))}")
        cells = [f"{np.sqrt(5 * ((VANE_TOTAL_PRESSURE / pressure) ** (2 / 7) - 1)):.2f}", f"{loss:.4f}"]
        for near_loss, near_machs in solve(pressure), solve(pressure, "boundary.outlet.non_reflecting=false"):
            cells += [f"{near_loss / loss - 1:+.1%}", f"{abs(near_machs - machs).max():.3f}"]
        return cells

    header = ["Exit Mach", "Loss", "Its change", "Change in Mach", "Plain: loss", "Plain: Mach"]
    return table(header, map(row, [88500, 80000, 74700, 68000, 60000]))


def main() -> None:
    studies = {study.__name__: study for study in (planes, sliding, vane)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--bin", type=Path, default=ROOT / "target/release/faceflux", help="the program")
    parser.add_argument("--backend", choices=["auto", "gpu", "cpu"], default="auto")
    parser.add_argument("--work", type=Path, default=ROOT / "results/stages", metavar="DIR", help="for results")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    print(studies[arguments.study](Bench(arguments.bin.resolve(), arguments.backend, arguments.work.resolve())))


if __name__ == "__main__":
    main()
