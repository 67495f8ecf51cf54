"""Stacks copies of a triangulated surface into layers of prisms or tetrahedra.

Each copy has `count` nodes, numbered on from those of the copy below.
"""

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int32]


def stacked(rows: Rows, count: int, layers: range, pieces: list[list[int]]) -> Rows:
    """The pieces of each row in each layer. They index the row's nodes, and then the nodes above those."""
    first = np.hstack([rows, rows + count])[:, pieces].reshape(-1, len(pieces[0]))
    return np.vstack([first + layer * count for layer in layers]).astype(np.int32)


def prisms(triangles: Rows, count: int, layers: range) -> Rows:
    return stacked(triangles, count, layers, [[0, 1, 2, 3, 4, 5]])


def tetrahedra(triangles: Rows, count: int, layers: range) -> Rows:
    """Three for each prism. Every diagonal rises from the lower-numbered node, so neighbours agree on it."""
    return stacked(np.sort(triangles), count, layers, [[0, 1, 2, 5], [0, 4, 1, 5], [0, 3, 4, 5]])


def side_faces(edges: Rows, count: int, layers: range, of_tetrahedra: bool) -> Rows:
    """The faces that stand on some edges of the surface."""
    return stacked(np.sort(edges), count, layers, [[0, 1, 3], [0, 3, 2]] if of_tetrahedra else [[0, 1, 3, 2]])
