#!/usr/bin/env python3
"""Cambers and twists the ONERA M6 wing for less drag, at a fixed lift and thickness. It needs scipy, and a GPU.

Make its mesh with `meshes/onera_m6.py wing.msh --size 82`. The folders `before` and `after` each get a run's results.
"""

import argparse
from pathlib import Path

import faceflux
import numpy as np
from shape_design import Design, box

CASE = Path(__file__).parent.parent / "cases/onera_m6/case.toml"
# The tangents of the two edges' sweep. The root's chord is 1.
LEADING_EDGE, TRAILING_EDGE = np.tan(np.radians([30, 15.7]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mesh", type=Path)
    parser.add_argument("--iterations", type=int, default=6)
    parser.add_argument("--out", type=Path, default=Path("results"), help="where to put the two folders")
    arguments = parser.parse_args()

    settings = {"mesh.file": str(arguments.mesh.resolve()), "freestream.cl": 0.27, "steady.orders": 6}
    solver = faceflux.Solver(CASE, set={**settings, "output.sections.y": [0.3, 0.8, 1.3]})
    x, y, _ = solver.wall_nodes.T
    along_chord = (x - LEADING_EDGE * y) / (1 + (TRAILING_EDGE - LEADING_EDGE) * y)
    # The box has one layer, so both sides move alike, and the thickness stays the same everywhere.
    design = Design(solver, box([along_chord, y / y.max()], [15, 7]), axis=2)
    solver.write(arguments.out / "before")
    design.optimise(arguments.iterations, bound=0.08)
    solver.write(arguments.out / "after")


if __name__ == "__main__":
    main()
