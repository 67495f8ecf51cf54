#!/usr/bin/env python3
"""Takes the shock off a NACA 0012 at Mach 0.8, at a fixed lift and area. It needs scipy and matplotlib."""

import argparse
from pathlib import Path

import faceflux
import numpy as np
from matplotlib.figure import Figure
from shape_design import Design, box

CASE = Path(__file__).parent.parent / "cases/naca0012/case.toml"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=30)
    parser.add_argument("--out", type=Path, default=Path("aerofoil.png"), help="the picture to write")
    arguments = parser.parse_args()

    solver = faceflux.Solver(CASE, set={"freestream.cl": 0.35, "steady.orders": 6})
    x, y, _ = solver.wall_nodes.T
    modes = box([(x - x.min()) / np.ptp(x), (y - y.min()) / np.ptp(y)], [12, 2])
    # The area of the nodes' polygon is linear in their heights.
    around = np.argsort(np.arctan2(y, x - 0.5))
    area_by_height = (np.roll(x[around], 1) - np.roll(x[around], -1)) / 2

    design = Design(solver, modes, axis=1)
    # Within this bound, the two sides cannot cross.
    design.optimise(arguments.iterations, bound=0.45 * float(np.ptp(y)), kept=area_by_height @ modes[around])
    print(f"The area was {area_by_height @ y[around]:.6f}, and is {area_by_height @ solver.wall_nodes[around, 1]:.6f}")

    figure = Figure(figsize=(9, 3.5), layout="constrained")
    shape, pressure = figure.add_subplot(121), figure.add_subplot(122)
    for name, nodes, result in [("Before", design.start, design.first), ("After", solver.wall_nodes, design.best)]:
        shape.plot(*nodes[[*around, around[0]], :2].T, label=f"{name}: CD {result.summary['coefficients']['cd']:.4f}")
        pressure.plot(result.surface["x"], result.surface["cp"], ".", markersize=3)
    shape.set(xlabel="x, m", ylabel="y, m", ylim=(-0.2, 0.2))
    shape.legend()
    pressure.set(xlabel="x, m", ylabel="Cp")
    pressure.invert_yaxis()
    figure.savefig(arguments.out)


if __name__ == "__main__":
    main()
