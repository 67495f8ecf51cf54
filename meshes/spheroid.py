#!/usr/bin/env python3
"""Writes prism layers under tetrahedra, around a 4:1 prolate spheroid of unit length, in Gmsh's binary format.

The boundaries are `body` and `farfield`. The wall's triangles are shaken at random, as a mesher would leave them.
"""

import argparse
from itertools import combinations, product
from pathlib import Path

import numpy as np
from layers import Rows, prisms, tetrahedra
from msh import write_msh
from numpy.typing import NDArray

SEMI_AXES = np.array([0.5, 0.125, 0.125])
FAR = 30.0
# Up to this height the cells are prisms.
PRISM_HEIGHT = 0.03
# Of the layers: the first is about this over the size thick, and there are this many times the size.
FIRST_HEIGHT, LAYERS = 8e-5, 4
# How far a node of the wall may move, in edges.
SHAKE = 0.15


def icosphere(size: int) -> tuple[NDArray[np.float64], Rows]:
    """Points on the unit sphere and their triangles: an icosahedron, with each edge cut into `size`."""
    golden = (1 + 5**0.5) / 2
    corners = np.array([np.roll([0, a, b * golden], turn) for a, b, turn in product([-1, 1], [-1, 1], range(3))])
    pieces = [[(i, j), (i + 1, j), (i, j + 1)] for i in range(size) for j in range(size - i)]
    pieces += [[(i + 1, j), (i + 1, j + 1), (i, j + 1)] for i in range(size) for j in range(size - i - 1)]
    # Whole weights on the icosahedron's corners name a point exactly, from whichever face it is reached.
    weights = []
    for face in combinations(range(12), 3):
        if all(np.linalg.norm(corners[a] - corners[b]) < 2.1 for a, b in combinations(face, 2)):
            steps = np.array(pieces)[:, :: 1 if np.linalg.det(corners[list(face)]) > 0 else -1].reshape(-1, 2)
            weights.append(np.column_stack([steps, size - steps.sum(axis=1)]) @ np.eye(12, dtype=int)[list(face)])
    unique, numbers = np.unique(np.vstack(weights), axis=0, return_inverse=True)
    points = unit(unique @ corners)
    points += np.random.default_rng(0).uniform(-SHAKE, SHAKE, points.shape) / size
    return unit(points), numbers.reshape(-1, 3).astype(np.int32)


def unit(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def write_spheroid(path: Path, size: int) -> None:
    points, triangles = icosphere(size)
    layers, count = LAYERS * size, len(points)
    heights = np.geomspace(1, 1 + FAR / (FIRST_HEIGHT / 3), layers + 1) - 1
    heights *= FAR / heights[-1]
    wall, normals = points * SEMI_AXES, unit(points / SEMI_AXES)
    # Far out the nodes spread evenly again, which the normals alone would not let them.
    nodes = np.vstack([wall + height * unit(normals + height * points) for height in heights])
    inner = int(np.searchsorted(heights, PRISM_HEIGHT))
    cells = [prisms(triangles, count, range(inner)), tetrahedra(triangles, count, range(inner, layers))]
    write_msh(path, nodes, cells, {"body": [triangles], "farfield": [triangles + layers * count]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path, help="the .msh file to write")
    parser.add_argument("--size", type=int, default=8, metavar="N", help="20 N² wall faces (default: %(default)s)")
    arguments = parser.parse_args()
    if arguments.size < 4:
        parser.error("--size must be at least 4")
    try:
        write_spheroid(arguments.output, arguments.size)
    except OSError as error:
        parser.exit(1, f"cannot write {arguments.output}: {error.strerror}\n")


if __name__ == "__main__":
    main()
