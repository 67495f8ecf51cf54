#!/usr/bin/env python3
"""Prints the table of docs/turbomachinery.md: the shipped rotor on finer meshes, and with more passages."""

import argparse
from pathlib import Path

from runner import ROOT, Record, Run, Runner

CASE = ROOT / "cases/rotor/case.toml"
BLADES = 30


def run(size: str, passages: int) -> Run:
    mesh = ["rotor.py", "--size", size, "--passages", str(passages)]
    return Run({"size": size, "passages": passages}, mesh, CASE, {"periodic": []} if passages == BLADES else {})


def row(record: Record) -> str:
    cells = [record["size"], record["passages"], record["status"]]
    if record["status"] == "converged":
        summary, machine = record["summary"], record["summary"]["turbomachinery"]
        cells[2:] = [
            f"{summary['cells']:,}",
            f"{machine['wheel']['mass_flow']:.7f}",
            f"{machine['total_pressure_ratio']:.8f}",
            f"{machine['isentropic_efficiency']:.7f}",
            f"{machine['power'] / machine['enthalpy_flow_rise'] - 1:+.4%}",
        ]
    return "| " + " | ".join(map(str, cells)) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "target/release/faceflux", help="the program")
    parser.add_argument("--backend", choices=["auto", "gpu", "cpu"], default="auto")
    parser.add_argument("--work", type=Path, default=ROOT / "results/rotor", metavar="DIR", help="for results")
    arguments = parser.parse_args()
    runner = Runner(arguments.bin.resolve(), ["--backend", arguments.backend], arguments.work.resolve(), 1)
    records = runner.run_all([run("0.5", 1), run("0.5", 2), run("0.5", BLADES), run("1", 1), run("2", 1)])
    print("| Size | Passages | Cells | Wheel, kg/s | Pressure ratio | Efficiency | Power's excess |")
    print("|---" * 7 + "|", *map(row, records), sep="\n")


if __name__ == "__main__":
    main()
