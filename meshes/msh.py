"""Writes a 3D mesh in Gmsh's binary format, version 2.2."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Elements = list[NDArray[np.int32]]
"""Blocks of elements: one shape in a block, and in each row an element's nodes, counted from 0."""

# By dimension and number of nodes: triangle, quadrilateral, tetrahedron, prism, hexahedron.
TYPES = {(2, 3): 2, (2, 4): 3, (3, 4): 4, (3, 6): 6, (3, 8): 5}


def write_msh(path: Path, nodes: NDArray[np.float64], cells: Elements, boundaries: dict[str, Elements]) -> None:
    groups = [(2, name, blocks) for name, blocks in boundaries.items()] + [(3, "fluid", cells)]
    numbered = np.empty(len(nodes), [("number", "i4"), ("position", "f8", 3)])
    numbered["number"], numbered["position"] = np.arange(1, len(nodes) + 1), nodes
    with path.open("wb") as file:
        file.write(b"$MeshFormat\n2.2 1 8\n" + np.int32(1).tobytes() + b"\n$EndMeshFormat\n")
        names = "".join(f'{dimension} {tag} "{name}"\n' for tag, (dimension, name, _) in enumerate(groups, 1))
        file.write(f"$PhysicalNames\n{len(groups)}\n{names}$EndPhysicalNames\n$Nodes\n{len(nodes)}\n".encode())
        file.write(numbered.tobytes())
        count = sum(len(block) for _, _, blocks in groups for block in blocks)
        file.write(f"\n$EndNodes\n$Elements\n{count}\n".encode())
        first = 1
        for tag, (dimension, _, blocks) in enumerate(groups, 1):
            for block in blocks:
                rows = np.full((len(block), 3 + block.shape[1]), tag, np.int32)
                rows[:, 0], rows[:, 3:] = np.arange(first, first + len(block)), block + 1
                file.write(np.array([TYPES[dimension, block.shape[1]], len(block), 2], np.int32).tobytes())
                file.write(rows.data)
                first += len(block)
        file.write(b"\n$EndElements\n")
