#!/usr/bin/env python3
"""Writes one passage of each row of a subsonic axial compressor, as SU2 files. blade_row.py describes them.

The first two rows are a stage, `rotor` and `stator`. They have one pitch, so that they can also slide. `rotor_2`,
`stator_2` and `rotor_3` have other pitches. No two rows match from hub to casing.
"""

import argparse
from pathlib import Path

from blade_row import Row, parse_size, write_row

NAMES = ["rotor", "stator", "rotor_2", "stator_2", "rotor_3"]
BLADES = [30, 30, 33, 37, 35]
HUB_RADII = [0.175, 0.18, 0.1852, 0.1894, 0.193, 0.1968]  # They keep the axial speed as the density rises.
# From a blade's middle to the next row's mesh, and to the machine's inlet or outlet.
TO_INTERFACE, TO_PORT = 0.043, 0.075


def row(index: int, rows: int) -> Row:
    is_rotor, is_first, is_last = index % 2 == 0, index == 0, index == rows - 1
    return Row(
        is_rotor,
        BLADES[index],
        hub_radii=(HUB_RADII[index], HUB_RADII[index + 1]),
        x=2 * TO_INTERFACE * index,
        ends=(TO_PORT if is_first else TO_INTERFACE, TO_PORT if is_last else TO_INTERFACE),
        end_cells=(7 if is_first else 5, 9 if is_last else 5),
        spanwise=32 if is_rotor else 29,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="where to write a NAME.su2.gz for each row")
    parser.add_argument("--rows", type=int, default=2, choices=range(2, len(NAMES) + 1), help="default: %(default)s")
    arguments = parse_size(parser, 0.75)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for index, name in enumerate(NAMES[: arguments.rows]):
        write_row(parser, arguments.folder / f"{name}.su2.gz", row(index, arguments.rows), arguments.size, 1)


if __name__ == "__main__":
    main()
