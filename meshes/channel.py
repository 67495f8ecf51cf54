#!/usr/bin/env python3
"""Writes a smoothly distorted grid of the unit square, in SU2's format, or a thin slab of it in Gmsh's.

The boundaries are `bottom`, `top`, and `left` and `right`, which match. The line y = 1/2 stays a line of the grid,
because the distance to the walls has a kink there. A slab also has `back` and `front`, which match. Its prisms stand on
the walls.
"""

import argparse
from pathlib import Path

import numpy as np
from layers import prisms, side_faces, tetrahedra
from msh import write_msh
from numpy.typing import NDArray
from su2 import Side, write_su2

SLAB_CELLS = 3


def distorted(x: NDArray[np.float64], y: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    return [x + 0.04 * np.sin(2 * np.pi * y), y + 0.04 * np.sin(2 * np.pi * x) * np.sin(2 * np.pi * y)]


def write_channel(path: Path, cells: int, triangles: bool) -> None:
    x, y = np.meshgrid(np.linspace(0, 1, cells + 1), np.linspace(0, 1, cells + 1), indexing="ij")
    sides: dict[str, Side] = {"left": np.s_[0, :], "right": np.s_[-1, :], "bottom": np.s_[:, 0], "top": np.s_[:, -1]}
    write_su2(path, np.stack(distorted(x, y), axis=-1), sides, triangles)


def write_slab(path: Path, cells: int, of_tetrahedra: bool) -> None:
    across = np.linspace(0, 1, cells + 1)
    y, z, x = np.meshgrid(across, np.arange(SLAB_CELLS + 1) / cells, across, indexing="ij")
    wall = np.arange(x[0].size, dtype=np.int32).reshape(x[0].shape)
    squares = np.stack([wall[:-1, :-1], wall[1:, :-1], wall[1:, 1:], wall[:-1, 1:]], axis=-1).reshape(-1, 4)
    triangles, layers = squares[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), range(cells)
    boundaries = {"bottom": [triangles], "top": [triangles + cells * wall.size]}
    for name, run in {"left": wall[:, 0], "right": wall[:, -1], "back": wall[0], "front": wall[-1]}.items():
        boundaries[name] = [side_faces(np.column_stack([run[:-1], run[1:]]), wall.size, layers, of_tetrahedra)]
    volume = (tetrahedra if of_tetrahedra else prisms)(triangles, wall.size, layers)
    write_msh(path, np.stack([*distorted(x, y), z], axis=-1).reshape(-1, 3), [volume], boundaries)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path, help="the .su2 file to write, or .msh for a slab")
    parser.add_argument("--cells", type=int, default=32, metavar="N", help="along each side (default: %(default)s)")
    parser.add_argument("--shape", choices=["quad", "tri", "prism", "tet"], default="quad")
    arguments = parser.parse_args()
    if arguments.cells < 4 or arguments.cells % 2:
        parser.error("--cells must be even and at least 4")
    try:
        if arguments.shape in ("quad", "tri"):
            write_channel(arguments.output, arguments.cells, arguments.shape == "tri")
        else:
            write_slab(arguments.output, arguments.cells, arguments.shape == "tet")
    except OSError as error:
        parser.exit(1, f"cannot write {arguments.output}: {error.strerror}\n")


if __name__ == "__main__":
    main()
