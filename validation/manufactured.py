"""Orders of accuracy, from manufactured solutions."""

import math
from argparse import Namespace
from itertools import product
from pathlib import Path

from page import EFFORT, converged, effort, new_figure, picture, table
from runner import Record, Run

TITLE = "Manufactured solutions"
TEXT = """\
Source terms make a chosen flow exact in a periodic channel between isothermal walls, one of which moves at Mach 0.29.
The Reynolds number is 100 for laminar flow, and 1000 for SA. The grids are smoothly distorted, and there is no limiter.
Errors are L2 norms in SI units, with the order from the grid above in brackets. Prisms and tetrahedra fill a slab
three cells deep. `sa2` is SA with `numerics.turbulence_order = 2`. Without that, the turbulence variable is carried
to first order, so it converges at that order, and holds back what depends on it."""

STYLES = {"quad": "s-", "tri": "^:", "prism": "o--", "tet": "v-."}
SLABS = ["prism", "tet"]
SLAB_SEAMS = '{ pair = ["back", "front"] }, '
MODELS = {"laminar": list(STYLES), "sa": ["quad", "tri"], "sa2": list(STYLES)}
QUANTITIES = {"density": "Density", "velocity": "Velocity", "pressure": "Pressure", "nu_tilde": "`nu_tilde`"}


def runs(arguments: Namespace, folder: Path) -> list[Run]:
    from manufactured_solution import case_text  # Here, so that the other studies need no sympy.

    texts = {"laminar": case_text("laminar"), "sa": case_text("sa")}
    texts["sa2"] = "numerics.turbulence_order = 2\n" + texts["sa"]
    found = []
    for model, shapes in MODELS.items():
        for shape, side in product(shapes, [16, 32, 64]):
            if side == 64 and (arguments.quick or shape in SLABS):
                continue
            case, seams = folder / f"{model}-{shape}.toml", SLAB_SEAMS if shape in SLABS else ""
            case.write_text(texts[model].replace("periodic = [", f"periodic = [{seams}"))
            mesh: list[str | float] = ["channel.py", "--cells", side, "--shape", shape]
            labels: dict[str, str | float] = {"model": model, "shape": shape, "side": side}
            found.append(Run(labels, mesh, case, mesh_format="msh" if shape in SLABS else "su2"))
    return found


def errors(record: Record) -> dict[str, float]:
    norms = record["summary"]["errors"] if record["status"] == "converged" else {}
    return {quantity: norms[quantity]["l2"] for quantity in QUANTITIES if quantity in norms}


def rows(family: list[Record]) -> list[list[str]]:
    found = []
    coarser: dict[str, float] = {}
    for record in family:
        finer = errors(record)
        entries = [
            f"{error:.2e}" + (f" ({math.log2(coarser[quantity] / error):.2f})" if quantity in coarser else "")
            for quantity, error in finer.items()
        ]
        found.append([record["model"], f"{record['shape']}, {record['side']} a side", *effort(record), *entries])
        coarser = finer
    return found


def section(records: list[Record], figure_path: Path) -> list[str]:
    figure = new_figure(11, 3.4)
    body = []
    for model, axes in zip(MODELS, figure.subplots(1, len(MODELS)), strict=True):
        for shape in MODELS[model]:
            family = [record for record in records if (record["model"], record["shape"]) == (model, shape)]
            body += rows(family)
            good = converged(family)
            for colour, quantity in enumerate(errors(good[0]) if good else []):
                points = [record["side"] for record in good], [errors(record)[quantity] for record in good]
                axes.plot(*points, STYLES[shape], color=f"C{colour}", label=quantity if shape == "quad" else None)
        if axes.get_legend_handles_labels()[0]:
            axes.set(xscale="log", yscale="log")
            axes.set_xticks(sides := sorted({record["side"] for record in records}), map(str, sides))
            axes.set_xticks([], minor=True)
            axes.legend(fontsize="small")
        axes.set(title=model, xlabel="Cells along a side", ylabel="L2 error")
    return [
        table(["Model", "Grid", *EFFORT, *QUANTITIES.values()], body),
        picture(figure, figure_path, "Errors on quadrilaterals (solid), triangles (dotted), prisms and tetrahedra"),
    ]
