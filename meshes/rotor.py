#!/usr/bin/env python3
"""Writes the mesh of a subsonic axial compressor rotor with 30 blades, in SU2's format. blade_row.py describes it."""

import argparse
from pathlib import Path

from blade_row import Row, parse_size, write_row

ROTOR = Row(True, blades=30, hub_radii=(0.175, 0.18), x=0, ends=(0.075, 0.075), end_cells=(7, 9), spanwise=32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path, help="the .su2 or .su2.gz file to write")
    parser.add_argument(
        "--passages",
        type=int,
        default=1,
        metavar="N",
        help=f"side by side; {ROTOR.blades} are the whole annulus, which has no `low` and `high` (default: %(default)s)",
    )
    arguments = parse_size(parser, 1.0)
    if not 1 <= arguments.passages <= ROTOR.blades:
        parser.error(f"--passages must be from 1 to {ROTOR.blades}")
    write_row(parser, arguments.output, ROTOR, arguments.size, arguments.passages)


if __name__ == "__main__":
    main()
