#!/usr/bin/env python3
"""Draws a sweep of NASA Rotor 37 against its measurements, for docs/turbomachinery.md."""

import argparse
import csv
import json
from pathlib import Path
from typing import Any

import numpy as np
from page import new_figure, picture
from runner import ROOT

# Measured at NASA Glenn at the design speed (Strazisar), as tabulated in github.com/F18/CFFC.
CHOKING_FLOW = 20.93
# Mass flow in kg/s, total pressure ratio and efficiency.
# fmt: off
LINE = np.array([
    (20.88, 1.995, 0.890), (20.83, 1.992, 0.889), (20.81, 2.018, 0.891), (20.66, 2.065, 0.887),
    (20.56, 2.071, 0.879), (20.52, 2.084, 0.879), (20.23, 2.099, 0.872), (20.14, 2.110, 0.875),
    (20.06, 2.114, 0.868), (19.81, 2.128, 0.861), (19.80, 2.135, 0.862), (19.41, 2.141, 0.850),
    (19.39, 2.144, 0.848),
])
# At station 4 and 98% of the choking flow: percent of span, ratios of total pressure and temperature, and efficiency.
PROFILE = np.array([
    (5, 2.119, 1.256, 0.935), (10, 2.108, 1.254, 0.936), (15, 2.104, 1.255, 0.928), (20, 2.107, 1.256, 0.927),
    (25, 2.118, 1.259, 0.924), (30, 2.133, 1.264, 0.917), (37, 2.145, 1.272, 0.897), (44, 2.135, 1.271, 0.894),
    (51, 2.117, 1.269, 0.888), (58, 2.087, 1.265, 0.883), (65, 2.064, 1.261, 0.882), (70, 2.055, 1.261, 0.875),
    (75, 2.050, 1.263, 0.866), (80, 2.040, 1.264, 0.857), (85, 2.032, 1.274, 0.821), (90, 2.010, 1.278, 0.796),
    (94, 1.991, 1.284, 0.765), (97, 1.959, 1.284, 0.747),
])
# fmt: on
# A point that has converged less is left out.
MIN_ORDERS = 5
TITLES = {
    "total_pressure_ratio": "Total pressure ratio",
    "total_temperature_ratio": "Total temperature ratio",
    "isentropic_efficiency": "Efficiency",
}


def read_point(folder: Path) -> dict[str, Any]:
    summary = json.loads((folder / "summary.json").read_text())
    with (folder / "stations.csv").open() as file:
        bands = [row for row in csv.DictReader(file) if row["station"] == "turbomachinery.outlet"]
    profiles = {key: [float(band[key] or "nan") for band in bands] for key in ["span", *TITLES]}
    machine = summary["turbomachinery"]
    return {**machine, "flow": machine["wheel"]["mass_flow"], "orders": summary["residual_drop"], "profiles": profiles}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sweep", type=Path, help="the folder of a sweep from choke to stall, with some `output.stations`"
    )
    points = [read_point(path.parent) for path in parser.parse_args().sweep.glob("*/summary.json")]
    points = sorted((point for point in points if point["orders"] >= MIN_ORDERS), key=lambda point: point["flow"])
    flows = [point["flow"] for point in points]
    design = 0.98 * flows[-1]
    # Between the two points on either side of that flow.
    weights = np.array([np.interp(design, flows, row) for row in np.eye(len(points))])

    figure = new_figure(9, 6)
    grid = figure.add_gridspec(2)
    upper, lower = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    print(f"Choking flow: {flows[-1]:.2f} kg/s, {flows[-1] / CHOKING_FLOW - 1:+.1%}")
    for axes, key, measured in zip(upper.subplots(1, 2), list(TITLES)[::2], LINE.T[1:], strict=True):
        values = [point[key] for point in points]
        print(f"{TITLES[key]} at 98% of it: {weights @ values:.4f}")
        axes.plot(flows, values, ".-", label="faceflux")
        axes.plot(LINE[:, 0], measured, "ko", fillstyle="none", label="Measured")
        axes.set(xlabel="Mass flow, kg/s", ylabel=TITLES[key])
    upper.axes[0].legend()
    for axes, key, measured in zip(lower.subplots(1, 3, sharey=True), TITLES, PROFILE.T[1:], strict=True):
        axes.plot(weights @ [point["profiles"][key] for point in points], points[0]["profiles"]["span"])
        axes.plot(measured, PROFILE[:, 0] / 100, "ko", fillstyle="none")
        axes.set(
            xlabel=TITLES[key], xlim=(measured.min() - 0.8 * np.ptp(measured), measured.max() + 0.8 * np.ptp(measured))
        )
    lower.axes[0].set(ylabel="Span, at 98% of the choking flow")
    picture(figure, ROOT / "docs/figures/rotor37.svg", "")


if __name__ == "__main__":
    main()
