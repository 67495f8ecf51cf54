#!/usr/bin/env python3
"""Writes the mesh of a subsonic axial compressor rotor with 30 blades, in SU2's format. blade_row.py describes it."""

import argparse
from dataclasses import replace
from pathlib import Path

from blade_row import Row, parse_size, write_duct, write_row

ROTOR = Row(True, blades=30, hub_radii=(0.175, 0.18), x=0, ends=(0.075, 0.075), end_cells=(7, 9), spanwise=32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path, help="the .su2 or .su2.gz file to write")
    parser.add_argument(
        "--passages",
        type=int,
        default=1,
        metavar="N",
        help=f"side by side; {ROTOR.blades} are the whole annulus, with no `low` and `high` (default: %(default)s)",
    )
    parser.add_argument(
        "--duct", type=Path, metavar="FILE", help="cuts the rotor short, and puts the rest in this file"
    )
    arguments = parse_size(parser, 1.0)
    if not 1 <= arguments.passages <= ROTOR.blades:
        parser.error(f"--passages must be from 1 to {ROTOR.blades}")
    row = replace(ROTOR, ends=(ROTOR.ends[0], 0.043), end_cells=(ROTOR.end_cells[0], 5)) if arguments.duct else ROTOR
    write_row(parser, arguments.output, row, arguments.size, arguments.passages)
    if arguments.duct:
        write_duct(arguments.duct, row, ROTOR.ends[1], arguments.size)


if __name__ == "__main__":
    main()
