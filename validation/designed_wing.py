#!/usr/bin/env python3
"""Draws the sections of the wing that examples/wing_design.py has designed, for docs/design.md."""

import argparse
import json
from pathlib import Path

import numpy as np
from page import new_figure, picture
from runner import ROOT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the folder that has `before` and `after`")
    results, figure = parser.parse_args().results, new_figure(9, 4.5)
    panels = figure.subplots(2, 3, sharex=True, sharey="row", height_ratios=[3, 1])
    for name in ["before", "after"]:
        drag = json.loads((results / name / "summary.json").read_text())["coefficients"]["cd"]
        rows = np.genfromtxt(results / name / "sections.csv", delimiter=",", names=True)
        for (pressure, shape), station in zip(panels.T, np.unique(rows["station"]), strict=True):
            cut = rows[rows["station"] == station]
            pressure.plot(cut["x_c"], cut["cp"], label=f"{name.title()}: CD {drag:.4f}")
            pressure.set(title=f"y = {station:g} m", ylim=(0.8, -1.4))
            shape.plot(cut["x_c"], (cut["z"] - cut["z"][cut["x_c"].argmin()]) / cut["chord"])
            shape.set(xlabel="x/c")
    panels[0, 0].set(ylabel="Cp")
    panels[1, 0].set(ylabel="z/c")
    panels[0, 0].legend(loc="lower center")
    picture(figure, ROOT / "docs/figures/designed_wing.svg", "")


if __name__ == "__main__":
    main()
