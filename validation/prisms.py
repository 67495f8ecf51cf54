"""Convergence on prisms and tetrahedra, as the mesh is refined and as the flow slows."""

from argparse import Namespace
from pathlib import Path

import numpy as np
from page import EFFORT, converged, effort, new_figure, picture, table
from runner import ROOT, Record, Run, Surface

TITLE = "Prisms under tetrahedra"
TEXT = """\
`cases/spheroid` is a 4:1 prolate spheroid along the stream, at Re 2e6, on irregular meshes from `meshes/spheroid.py`.
The flow is the same all round the body. So the scatter of Cp and Cf about a smooth curve along it is error, and would
show a checkerboard. It is the root mean square over the middle 60% of the length, and Cf's is a fraction of its mean.
A run that stalls here does so in the small separation behind the tail. With SST on 156,000 cells it settles to one
side, and the path that the solver takes can move the pressure drag by 2%."""

MIDDLE = 0.3


def measure(surface: Surface) -> dict[str, object]:
    middle = np.abs(surface["x"]) < MIDDLE
    x, cp, cf = (surface[name][middle] for name in ("x", "cp", "cf_x"))
    scatter = [float(np.std(values - np.polyval(np.polyfit(x, values, 6), x))) for values in (cp, cf / cf.mean())]
    some = np.argsort(surface["x"])[:: max(1, len(surface["x"]) // 300)]
    return {"scatter": scatter, **{name: surface[name][some].tolist() for name in ("x", "cp", "cf_x")}}


def runs(arguments: Namespace, folder: Path) -> list[Run]:
    sizes = [6] if arguments.quick else [6, 10, 15]
    points = [("sa", 0.2, size) for size in sizes] + [("sst", 0.2, size) for size in sizes]
    points += [("sa", mach, sizes[len(sizes) // 2]) for mach in (0.02, 0.002)]
    return [
        Run(
            {"model": model, "mach": mach, "size": size},
            ["spheroid.py", "--size", size],
            ROOT / "cases/spheroid/case.toml",
            {"physics.model": model, "freestream.mach": mach},
            measure,
            "msh",
        )
        for model, mach, size in points
    ]


def row(record: Record) -> list[str]:
    entries = [record["model"], str(record["mach"]), *effort(record)]
    if record["status"] == "converged":
        summary, (cp, cf) = record["summary"], record["measured"]["scatter"]
        drags = [f"{summary['coefficients'][key]:.4f}" for key in ("cd_pressure", "cd_viscous")]
        entries += [str(summary["krylov_iterations"]), *drags, f"{cp:.1e}", f"{cf:.1%}"]
    return entries


def section(records: list[Record], figure_path: Path) -> list[str]:
    figure = new_figure(9, 3.4)
    family = [record for record in converged(records) if (record["model"], record["mach"]) == ("sa", 0.2)]
    for axes, name, label in zip(figure.subplots(1, 2), ["cp", "cf_x"], ["Cp", "Cf along x"], strict=True):
        for record in family:
            axes.plot(record["measured"]["x"], record["measured"][name], ".", ms=2, label=f"{effort(record)[0]} cells")
        axes.set(xlabel="x", ylabel=label)
    if family:
        axes.legend(fontsize="small")
    header = ["Model", "Mach", *EFFORT, "Krylov iterations", "CD, pressure", "CD, viscous", "Scatter of Cp", "Of Cf"]
    return [table(header, map(row, records)), picture(figure, figure_path, "Some of the wall's faces, with SA")]
