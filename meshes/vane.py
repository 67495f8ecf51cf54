#!/usr/bin/env python3
"""Writes one passage of a linear cascade of turbine vanes, for turbulent flow in 2D, in SU2's format.

The vanes turn an axial flow by 70 degrees, and have a sharp trailing edge. The grid is an H from one vane to the next,
and a nearer outlet only cuts it short. The boundaries are `inlet`, `outlet`, `vane`, and the periodic `low` and `high`.
"""

import argparse
import math
from pathlib import Path

import numpy as np
from onera_m6 import Array, graded, quadrilaterals
from su2 import write_elements

CHORD = 0.04  # Axial. The other lengths are in such chords.
PITCH, INLET, FARTHEST_OUTLET = 0.95, -1.0, 1.5
EXIT_SLOPE, CAMBER_POWER = math.tan(math.radians(70)), 2.3
# The wake's grid has a line at each of these. It stays even up to the first.
OUTLETS = (0.15, 0.5, FARTHEST_OUTLET)


def columns(size: float) -> tuple[Array, range]:
    """Each grid line's x, and the lines from the leading edge to the trailing edge."""
    ahead = INLET * graded(round(24 * size), {0: 1, 1: 40})[:0:-1]
    along = graded(round(90 * size), {0: 0.15, 0.2: 1, 0.5: 0.8, 1: 0.2})
    near = OUTLETS[0] * graded(round(24 * size), {0: 1, 0.3: 2, 1: 2})[1:]
    middle = np.interp(graded(round(32 * size), {0: 1, 1: 2.2})[1:], [0, 1], OUTLETS[:2])
    far = np.interp(graded(round(32 * size), {0: 1, 1: 3.5})[1:], [0, 1], OUTLETS[1:])
    return np.concatenate([ahead, along, 1 + near, 1 + middle, 1 + far]), range(len(ahead), len(ahead) + len(along))


def grid(x: Array, cells: int) -> Array:
    """Indexed along the flow, then across the pitch. The layers that lie on the vane spread ahead of it and behind."""
    on_vane = np.clip(x, 0, 1)
    camber = EXIT_SLOPE * (on_vane**CAMBER_POWER / CAMBER_POWER + np.maximum(x - 1, 0))
    half = 0.5 * np.sqrt(on_vane) * (1 - on_vane) * (0.3 + 0.9 * on_vane)
    layers = graded(cells, {0: 1, 0.3: 200, 0.5: 300, 0.7: 200, 1: 1})
    wake = graded(cells, {0: 1, 0.25: 5, 0.75: 5, 1: 1})
    spread = np.tanh(np.maximum(-x, x - 1).clip(0) / 0.4)[:, None]
    y = (camber + half)[:, None] + (PITCH - 2 * half)[:, None] * (layers + spread * (wake - layers))
    return CHORD * np.stack([np.broadcast_to(x[:, None], y.shape), y], axis=-1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path, help="the .su2 or .su2.gz file to write")
    parser.add_argument(
        "--outlet", type=float, default=OUTLETS[0], choices=OUTLETS, help="axial chords behind the vane"
    )
    parser.add_argument("--size", type=float, default=1.0, help="refines both directions (default: %(default)s)")
    arguments = parser.parse_args()
    if not 0.25 <= arguments.size < math.inf:
        parser.error("--size must be finite and at least 0.25")
    x, vane = columns(arguments.size)
    nodes = grid(x[x < 1 + arguments.outlet + 1e-9], round(72 * arguments.size)).round(11)
    numbers = np.arange(nodes[..., 0].size, dtype=np.int32).reshape(nodes.shape[:2])
    ahead, on_vane, behind = slice(0, vane.start + 1), slice(vane.start, vane.stop), slice(vane.stop - 1, None)
    runs = {
        "inlet": [numbers[0]],
        "outlet": [numbers[-1]],
        "vane": [numbers[on_vane, 0], numbers[on_vane, -1]],
        "low": [numbers[ahead, 0], numbers[behind, 0]],
        "high": [numbers[ahead, -1], numbers[behind, -1]],
    }
    edges = {name: [np.column_stack([run[:-1], run[1:]]) for run in own] for name, own in runs.items()}
    write_elements(arguments.output, nodes.reshape(-1, 2), [quadrilaterals(numbers)], edges)
    print(f"{arguments.output}: {len(quadrilaterals(numbers)):,} cells")


if __name__ == "__main__":
    main()
