#!/usr/bin/env python3
"""Writes tetrahedra that fill the unit cube, with cells and nodes numbered at random, in Gmsh's binary format.

It needs the Python package `gmsh`. No boundary is named, so all of the surface is `unnamed`.
"""

import argparse
from pathlib import Path

import gmsh  # type: ignore[import-not-found, import-untyped, unused-ignore]
import numpy as np
from numpy.typing import NDArray

TETRAHEDRON = 4
CELLS_PER_EDGE_CUBED = 4.5  # Of Gmsh's Delaunay meshes.


def mesh_cube(cells: int) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """The nodes, and each cell's four, counted from 0."""
    edge = (CELLS_PER_EDGE_CUBED / cells) ** (1 / 3)
    gmsh.model.occ.addBox(0, 0, 0, 1, 1, 1)
    gmsh.model.occ.synchronize()
    gmsh.option.setNumber("Mesh.MeshSizeMin", edge)
    gmsh.option.setNumber("Mesh.MeshSizeMax", edge)
    gmsh.model.mesh.generate(3)
    tags, positions, _ = gmsh.model.mesh.getNodes()
    _, corners = gmsh.model.mesh.getElementsByType(TETRAHEDRON)
    order = np.argsort(tags)
    return positions.reshape(-1, 3)[order], np.searchsorted(tags[order], corners).reshape(-1, 4)


def write_shuffled(path: Path, nodes: NDArray[np.float64], cells: NDArray[np.int64]) -> None:
    random = np.random.default_rng(0)
    places = random.permutation(len(nodes))
    gmsh.clear()
    volume = gmsh.model.addDiscreteEntity(3)
    gmsh.model.mesh.addNodes(3, volume, np.arange(1, len(nodes) + 1), nodes[np.argsort(places)].ravel())
    gmsh.model.mesh.addElementsByType(volume, TETRAHEDRON, [], random.permutation(places[cells] + 1).ravel())
    gmsh.option.setNumber("Mesh.Binary", 1)
    gmsh.write(str(path))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path, help="the .msh file to write")
    parser.add_argument("--cells", type=int, default=3_500_000, metavar="N", help="roughly (default: %(default)s)")
    arguments = parser.parse_args()
    if arguments.cells < 1000:
        parser.error("--cells must be at least 1000")
    if arguments.output.suffix != ".msh":
        parser.error("the output's name must end in .msh")
    try:
        arguments.output.touch()  # Before minutes are spent on the mesh.
    except OSError as error:
        parser.exit(1, f"cannot write {arguments.output}: {error.strerror}\n")
    gmsh.initialize(readConfigFiles=False)
    gmsh.option.setNumber("General.Verbosity", 2)
    nodes, cells = mesh_cube(arguments.cells)
    write_shuffled(arguments.output, nodes, cells)
    print(f"{len(cells)} cells, {len(nodes)} nodes")


if __name__ == "__main__":
    main()
