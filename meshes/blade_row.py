"""Hexahedra around the blades of one row of a subsonic axial compressor, for turbulent flow.

A rotor turns right-handed about +x, and the flow runs along +x. The blades have no gap at either end, and give or take
a free vortex. The boundaries are `inlet`, `outlet`, `hub`, `casing`, `blade`, and `low` and `high`, which match: a
right-handed turn carries the first onto the second.

Each layer from hub to casing is an O-grid that reaches from the blade to the middle of the passages beside it, with
an H-grid ahead and another behind. So the blade's thin cells stay at the blade.
"""

import argparse
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msh import Elements
from numpy.typing import NDArray
from onera_m6 import Array, graded, quadrilaterals
from su2 import write_elements

Points = NDArray[np.complex128]
"""x + iy on an unrolled cylinder. y runs along the flow past the blades: against the rotation in a rotor."""
Numbers = NDArray[np.int32]

TIP_RADIUS = 0.25
CHORD = 0.055

# The design point. Air enters at Mach 0.45 from 288.15 K, and its total pressure rises by 1.2 at 92% efficiency.
RATE = 1040.0
WORK = 16830.0
INLET_SPEED, OUTLET_AXIAL_SPEED = 150.1, 144.0
INCIDENCE = math.radians(1.5)
EXTRA_DEVIATION = math.radians(1.2)  # Carter's rule expects more turning than these sections give in a cascade.

# Half-thicknesses over the chord.
HUB_THICKNESS, TIP_THICKNESS, EDGE_THICKNESS = 0.027, 0.016, 0.005

# Cells at size 1: along the middle of a passage, across the pitch, and from the blade outwards.
ALONG, ACROSS, LAYERS = 12, 16, 15
SMALLEST_SIZE = 0.4
DECIMALS = 8


@dataclass(frozen=True)
class Row:
    """Each pair is for the inlet and for the outlet."""

    is_rotor: bool
    blades: int
    hub_radii: tuple[float, float]
    x: float  # Of the blade's middle.
    ends: tuple[float, float]  # How far the two planes lie from that.
    end_cells: tuple[int, int]  # Along each H-grid, at size 1.
    spanwise: int  # Cells from hub to casing, at size 1.

    @property
    def pitch_angle(self) -> float:
        return 2 * math.pi / self.blades

    @property
    def nose(self) -> float:
        """The fraction of the pitch at which the O-grid's rim faces the leading edge."""
        return 0.3 if self.is_rotor else 0.45

    @property
    def slopes(self) -> tuple[float, float]:
        """Of the H-grids."""
        return (0.35, 0.4) if self.is_rotor else (0.3, 0.0)

    def radii(self, span: float) -> tuple[float, float]:
        """Of a stream surface, ahead of the blade and behind it."""
        ahead, behind = (hub + span * (TIP_RADIUS - hub) for hub in self.hub_radii)
        return ahead, behind

    def metal_angles(self, span: float) -> tuple[float, float]:
        """From the axis, at both edges: the relative flow's angles, less incidence and Carter's deviation."""
        ahead, behind = self.radii(span)
        if self.is_rotor:
            entering = math.atan2(RATE * ahead, INLET_SPEED)
            leaving = math.atan2(RATE * behind - WORK / (RATE * behind), OUTLET_AXIAL_SPEED)
        else:
            entering, leaving = math.atan2(WORK / (RATE * ahead), OUTLET_AXIAL_SPEED), 0.0
        leading, leaving = entering - INCIDENCE, leaving - EXTRA_DEVIATION
        deviation_per_camber = (0.23 + math.degrees(leaving) / 500) * math.sqrt(self.pitch_angle * behind / CHORD)
        return leading, leading - (leading - leaving) / (1 - deviation_per_camber)


def camber_line(row: Row, span: float, fractions: Array) -> tuple[Points, Points]:
    """Points on a circular arc whose middle is the origin, and their normals towards the suction side."""
    leading, trailing = row.metal_angles(span)
    normals = 1j * np.exp(1j * (leading + fractions * (trailing - leading)))
    return (normals - 1j * np.exp(0.5j * (leading + trailing))) * CHORD / (leading - trailing), normals


def respaced(curve: Points, fractions: Array) -> Points:
    """The points at fractions of a curve's length."""
    arc = np.concatenate([[0], np.cumsum(abs(np.diff(curve)))])
    return np.asarray(np.interp(fractions * arc[-1], arc, curve))


def section(row: Row, span: float, cells: int) -> Points:
    """Nodes from the leading edge along the suction side, and back along the pressure side."""
    s = np.sin(np.linspace(0, np.pi / 2, 2001)) ** 2
    line, normals = camber_line(row, span, s)
    thickest = HUB_THICKNESS + span * (TIP_THICKNESS - HUB_THICKNESS)
    rounding = np.sqrt(np.tanh(s / 0.015) * np.tanh((1 - s) / 0.012))
    half = CHORD * rounding * (EDGE_THICKNESS + (thickest - EDGE_THICKNESS) * 4 * s * (1 - s) * (1.2 - 0.4 * s))
    fractions = graded(cells, {0: 0.022, 0.3: 0.6, 0.42: 1, 0.62: 1, 0.73: 0.6, 1: 0.028})
    suction, pressure = (respaced(line + side * half * normals, fractions) for side in (1, -1))
    return np.concatenate([suction[:-1], pressure[:0:-1]])


def o_grid(wall: Points, rim: Points, layers: int) -> Points:
    """Lines leave the wall along its normals, and bend towards the rim. Indexed around, then outwards."""
    edges = np.roll(wall, -1) - wall
    normals = 1j * (edges / abs(edges) + np.roll(edges / abs(edges), 1))
    normals /= abs(normals)
    reach = (rim - wall)[:, None]
    linear_depth = 6e-6  # At size 1, the first centres lie near y+ 1.5.
    exponents = graded(layers, {0: 1, 0.65: 1, 1: 0.5})
    t = linear_depth * np.expm1(exponents * np.log1p(abs(reach) / linear_depth)) / abs(reach)
    bend = 1.12 * t / (t + 0.12)
    return np.asarray(wall[:, None] + t * (bend * reach + (1 - bend) * abs(reach) * normals[:, None]))


def h_grid(front: Points, x: float, cells: int, slope: float) -> Points:
    """From a stretch of the O-grid's rim to even spacing on a plane. Indexed across the pitch, then outwards."""
    end = x + 1j * (np.linspace(front[0].imag, front[-1].imag, len(front)) + slope * (x - front[0].real))
    return np.asarray(front[:, None] + (end - front)[:, None] * graded(cells, {0: 1, 1: 3.5}))


class Passage:
    """The grid of one layer: its cells and edges as node numbers, and its nodes at any fraction of the span."""

    def __init__(self, row: Row, size: float) -> None:
        self.row = row
        self.along, self.across, self.layers, self.ahead, self.behind = (
            max(2, round(size * cells)) for cells in (ALONG, ACROSS, LAYERS, *row.end_cells)
        )
        # The rim starts at its lower corner ahead of the blade. This many nodes on, it faces the leading edge.
        self.nose = round(row.nose * self.across)
        around = 2 * (self.along + self.across)
        counts = np.cumsum([around * (self.layers + 1), *((self.across + 1) * n for n in (self.ahead, self.behind))])
        ring, ahead, behind = np.split(np.arange(counts[-1], dtype=np.int32), counts[:-1])
        ring = ring.reshape(around, -1)
        ring = np.concatenate([ring, ring[:1]])
        rim, half = ring[:, -1], around // 2
        ahead = np.column_stack([rim[: self.across + 1], ahead.reshape(self.across + 1, -1)])
        behind = np.column_stack([rim[half : half + self.across + 1], behind.reshape(self.across + 1, -1)])
        self.cells = np.concatenate([quadrilaterals(block) for block in (ring, ahead, behind)])
        self.edges: dict[str, Numbers] = {
            "inlet": ahead[:, -1],
            "outlet": behind[:, -1],
            "blade": ring[:, 0],
            "low": np.concatenate([ahead[-1, :0:-1], rim[self.across : half], behind[0]]),
            "high": np.concatenate([ahead[0, :0:-1], rim[: half + self.across : -1], behind[-1]]),
        }

    def nodes(self, span: float) -> Array:
        row = self.row
        radius = sum(row.radii(span)) / 2
        pitch = row.pitch_angle * radius
        middle = camber_line(row, span, np.linspace(0.11, 0.89, self.along + 1))[0] + 0.5j * pitch
        t = np.linspace(0, 1, self.across + 1)
        # The rim bows out around both edges.
        bow = 1j * pitch * t - 0.125 * (CHORD + pitch) * np.sin(np.pi * t**0.95)
        front, back = middle[0] - 1j * pitch + bow, middle[-1] - bow
        rim = np.concatenate([front[:-1], middle[:-1], back[:-1], middle[:0:-1] - 1j * pitch])
        wall = np.roll(section(row, span, self.along + self.across), self.nose)
        blocks = [
            o_grid(wall, rim, self.layers),
            h_grid(front, -row.ends[0], self.ahead, row.slopes[0])[:, 1:],
            h_grid(back, row.ends[1], self.behind, row.slopes[1])[:, 1:],
        ]
        points = np.concatenate([block.ravel() for block in blocks])
        rise = np.sin(np.pi / 2 * np.clip(points.real / (0.7 * CHORD), -1, 1))
        r = radius + rise * (row.radii(span)[1] - radius)
        angle = points.imag / radius * (-1 if row.is_rotor else 1)
        return np.column_stack([points.real + row.x, r * np.cos(angle), r * np.sin(angle)])


def turned(nodes: Array, angle: float) -> Array:
    cos, sin = math.cos(angle), math.sin(angle)
    x, y, z = nodes.T
    return np.column_stack([x, cos * y - sin * z, sin * y + cos * z])


def layer_spans(cells: int) -> Array:
    stretch = 4.5  # At size 1, the first centres lie near y+ 2 on hub and casing.
    return np.asarray((1 + np.tanh(np.linspace(-stretch, stretch, cells + 1)) / np.tanh(stretch)) / 2)


def write_duct(path: Path, row: Row, end: float, size: float) -> None:
    """An empty sector of 5 degrees, from a row's outlet to x = `end`. Its layers are not those of the row."""
    x, angle, radius = np.meshgrid(
        np.linspace(row.x + row.ends[1], end, round(6 * size) + 1),
        np.radians(np.linspace(0, 5, 3)),
        [row.radii(span)[1] for span in layer_spans(round(0.9 * size * row.spanwise))],
        indexing="ij",
    )
    nodes = np.column_stack([x.ravel(), (radius * np.cos(angle)).ravel(), (radius * np.sin(angle)).ravel()])
    numbers = np.arange(len(nodes), dtype=np.int32).reshape(x.shape)
    planes = np.stack([quadrilaterals(plane) for plane in numbers])
    sides = {
        name: [quadrilaterals(np.moveaxis(numbers, axis, 0)[index])]
        for axis, names in enumerate([("inlet", "outlet"), ("low", "high"), ("hub", "casing")])
        for index, name in zip((0, -1), names, strict=True)
    }
    write_elements(path, nodes, [np.concatenate([planes[:-1], planes[1:]], axis=-1).reshape(-1, 8)], sides)


def blade_row(row: Row, size: float, passages: int) -> tuple[Array, Elements, dict[str, Elements]]:
    passage, spans = Passage(row, size), layer_spans(round(size * row.spanwise))
    # Rounding keeps the file small. It comes before any turn, so that copies and periodic nodes match exactly.
    nodes = np.stack([passage.nodes(span) for span in spans], axis=1).reshape(-1, 3).round(DECIMALS)
    columns = np.arange(len(nodes), dtype=np.int32).reshape(-1, len(spans))
    if not row.is_rotor:
        passage.edges |= {"low": passage.edges["high"], "high": passage.edges["low"]}
    low, high = (columns[passage.edges[name]].ravel() for name in ("low", "high"))
    nodes[high] = turned(nodes[low], row.pitch_angle)

    copies = np.arange(passages * len(nodes), dtype=np.int32).reshape(passages, -1)
    copies[1:, low] = copies[:-1, high]
    if passages == row.blades:
        copies[-1, high] = copies[0, low]
    kept, inverse = np.unique(copies, return_inverse=True)
    copies = inverse.astype(np.int32).reshape(passages, -1)

    stacks = columns[passage.cells].swapaxes(1, 2)
    cells = np.concatenate([stacks[:, :-1], stacks[:, 1:]], axis=-1).reshape(-1, 8)
    faces = {name: quadrilaterals(columns[edge]) for name, edge in passage.edges.items()}
    faces |= {"hub": stacks[:, 0], "casing": stacks[:, -1]}
    boundaries = {name: list(copies[:, faces[name]]) for name in ("inlet", "outlet", "hub", "casing", "blade")}
    if passages < row.blades:
        boundaries |= {"low": [copies[0, faces["low"]]], "high": [copies[-1, faces["high"]]]}
    return (
        np.concatenate([turned(nodes, n * row.pitch_angle) for n in range(passages)])[kept],
        list(copies[:, cells]),
        boundaries,
    )


def parse_size(parser: argparse.ArgumentParser, default: float) -> argparse.Namespace:
    """Adds `--size` to a script's own arguments, and reads them all."""
    parser.add_argument(
        "--size",
        type=float,
        default=default,
        metavar="S",
        help="refines every direction; a passage has about 35,000 S^3 cells (default: %(default)s)",
    )
    arguments = parser.parse_args()
    if not SMALLEST_SIZE <= arguments.size < math.inf:
        parser.error(f"--size must be finite and at least {SMALLEST_SIZE}")
    return arguments


def write_row(parser: argparse.ArgumentParser, path: Path, row: Row, size: float, passages: int) -> None:
    nodes, cells, boundaries = blade_row(row, size, passages)
    try:
        write_elements(path, nodes, cells, boundaries)
    except OSError as error:
        parser.exit(1, f"cannot write {path}: {error.strerror}\n")
    print(f"{path}: {sum(len(block) for block in cells):,} cells")
