"""Writes meshes in SU2's format."""

import gzip
from pathlib import Path

import numpy as np
from msh import Elements
from numpy.typing import NDArray

Side = tuple[int | slice, int | slice]
"""Indexes a run of nodes on the grid's edge."""


def write_su2(path: Path, nodes: NDArray[np.float64], sides: dict[str, Side], triangles: bool = False) -> None:
    """Writes a 2D structured grid, in which `nodes[i, j]` holds x and y."""
    numbers = np.arange(nodes[..., 0].size).reshape(nodes.shape[:2])
    cells = np.stack([numbers[:-1, :-1], numbers[1:, :-1], numbers[1:, 1:], numbers[:-1, 1:]], axis=-1).reshape(-1, 4)
    if triangles:
        cells = cells[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    with path.open("w") as file:
        file.write(f"NDIME= 2\nNELEM= {len(cells)}\n")
        np.savetxt(file, np.insert(cells, 0, 5 if triangles else 9, axis=1), "%d")
        file.write(f"NPOIN= {numbers.size}\n")
        np.savetxt(file, nodes.reshape(-1, 2), "%.12g")
        file.write(f"NMARK= {len(sides)}\n")
        for name, side in sides.items():
            run = numbers[side]
            file.write(f"MARKER_TAG= {name}\nMARKER_ELEMS= {len(run) - 1}\n")
            np.savetxt(file, np.column_stack([run[:-1], run[1:]]), "3 %d %d")


def write_elements(path: Path, nodes: NDArray[np.float64], cells: Elements, boundaries: dict[str, Elements]) -> None:
    """Writes lines, quadrilaterals and hexahedra in SU2's format, gzipped if the name ends in .gz."""

    def rows(key: str, blocks: Elements) -> list[str]:
        shape = {2: 3, 4: 9, 8: 12}
        lines = [" ".join(map(str, [shape[len(row)], *row])) for block in blocks for row in block.tolist()]
        return [f"{key}= {len(lines)}", *lines]

    lines = [f"NDIME= {nodes.shape[1]}", *rows("NELEM", cells), f"NPOIN= {len(nodes)}"]
    lines += [" ".join(map(repr, node)) for node in (nodes + 0.0).tolist()]  # Adding zero turns -0 into 0.
    lines.append(f"NMARK= {len(boundaries)}")
    for name, blocks in boundaries.items():
        lines += [f"MARKER_TAG= {name}", *rows("MARKER_ELEMS", blocks)]
    text = "\n".join([*lines, ""]).encode()
    with path.open("wb") as file:
        if path.suffix == ".gz":
            # With no name or time in the header, the same mesh gives the same bytes.
            with gzip.GzipFile("", "wb", fileobj=file, mtime=0) as packed:
                packed.write(text)
        else:
            file.write(text)
