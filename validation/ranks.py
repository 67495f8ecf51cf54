#!/usr/bin/env python3
"""Measure the figures of docs/ranks.md, and predict from them how runs scale over GPUs. It needs Open MPI."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stopwatch import ITERATION_LIMIT, ROOT, WING, Box, Stopwatch, output_of, set_flags

MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
CPU = ["--backend", "cpu"]
GPU_COUNTS = 8, 64
NETWORK_LATENCY = 2e-6  # Assumed, in seconds.
# From docs/performance.md: the solve of the wing of 3,041,280 cells on one GPU, over its evaluations of the residual.
WING_SECONDS_PER_CELL = 4.8 / 279 / 3_041_280
# What the times of an explicit and of an implicit run are for.
UNITS = {"vortex": "iterations", "wing": "residual_evaluations"}
VORTEX = """
initial = { density = 1.4, pressure = 1, velocity = ["0.4 * sin(2 * pi * y)", "0.4 * sin(2 * pi * z)", 0] }
periodic = [{ pair = ["xmin", "xmax"] }, { pair = ["ymin", "ymax"] }, { pair = ["zmin", "zmax"] }]
unsteady.end_time = 1000
"""
TURBULENT_BOX = [
    "physics.model=sa",
    "gas.viscosity=1e-5",
    "initial.nu_tilde=1e-3",
    "unsteady.method=bdf2",
    "unsteady.dt=0.1",
]
# Runs a rank, and adds its largest resident memory to a file.
WATCHER = (
    "import resource, subprocess, sys; status = subprocess.call(sys.argv[2:]);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=open(sys.argv[1], 'a'));"
    f"sys.exit(0 if status == {ITERATION_LIMIT} else status)"
)


@dataclass
class Study:
    watch: Stopwatch
    shrink: int

    def vortex(self, shape: str, cubes: int, steps: int) -> list[object]:
        box = Box(shape, max(4, cubes // self.shrink))
        mesh = self.watch.made(f"{shape}_{box.cubes}.h5", self.watch.program, "mesh", "box", *box.flags(), "--output")
        case = self.watch.work / "vortex.toml"
        case.write_text(VORTEX)
        return [case, *set_flags([f"mesh.file={json.dumps(str(mesh))}", f"unsteady.max_steps={steps}"])]

    def wing(self, size: int, *settings: str) -> list[object]:
        source = self.watch.wing(max(24, size // self.shrink))
        mesh = self.watch.made(f"{source.stem}.h5", self.watch.program, "mesh", "convert", source)
        return [WING, *set_flags([f"mesh.file={json.dumps(str(mesh))}", *settings])]

    def run(self, case: list[object], *groups: tuple[int, Sequence[object]]) -> Any:
        """The summary, with the `megabytes` of the largest rank and rank 0's profile. A group is ranks and flags."""
        with tempfile.TemporaryDirectory(dir=self.watch.work) as out:
            rank = [sys.executable, "-c", WATCHER, f"{out}/peaks", self.watch.program, "run", *case, "--out", out]
            words = [word for count, flags in groups for word in (":", "-n", count, *rank, "--quiet", *flags)]
            rows = re.findall(r"(?m)^(\w+) +(\d+) +([\d.]+) +\S+ +(\S+)$", text := output_of(*MPIRUN, *words[1:]))
            received = re.search(r"(?m)^ranks +halo +to device +\d+ +(\d+)$", text)
            return json.loads(Path(out, "summary.json").read_text()) | {
                "megabytes": max(map(int, Path(out, "peaks").read_text().split())) / 1024,
                "launches": {name: int(count) for name, count, _, _ in rows},
                "received": int(received[1]) if received else 0,
            }

    def threads(self) -> None:
        """A rank on each core, against one process with a thread on each"""
        cores = len(os.sched_getaffinity(0))
        print("| Case | Threads, s | Ranks, s | Speed | Steps | Threads, MB | Largest rank, MB | Of its share |")
        print("|---" * 8 + "|")
        for name, case, turns in ("vortex", self.vortex("hex", 144, 20), 3), ("wing", self.wing(80), 2):
            # A run on a shared host can take a third longer than the next, so the two take turns.
            case = [*case, "--set", "output.volume=none"]
            runs = [self.run(case, (count, CPU)) for count in (1, cores) * turns]
            one, many = (min(runs[first::2], key=lambda run: run["seconds"]["solve"]) for first in (0, 1))
            (alone, before), (spread, after) = ((it["seconds"]["solve"], it["megabytes"]) for it in (one, many))
            print(
                f"| {name}, {one['cells']:,} cells | {alone:.1f} | {spread:.1f} | {alone / spread:.0%} | "
                f"{one['iterations']} and {many['iterations']} | {before:.0f} | {after:.0f} | "
                f"{after * cores / before:.2f} |",
                flush=True,
            )

    def halos(self) -> Any:
        """The partitions for 8 and 64 ranks"""
        explicit = "physics.model=euler", "steady.method=explicit", "steady.max_iterations=1"
        found: dict[str, list[Any]] = {}
        print("| Mesh | Ranks | Most cells, over the mean | Most halo cells | Most neighbours |\n" + "|---" * 5 + "|")
        for name, case in {"vortex": self.vortex("tet", 110, 1), "wing": self.wing(160, *explicit)}.items():
            for count in GPU_COUNTS:
                run = self.run(case, (count, [*CPU, "--threads", 1, "--set", "output.volume=none"]))
                cells, halo, neighbours = run["partition"].values()
                excess = cells * count / run["cells"]
                print(f"| {name}, {run['cells']:,} | {count} | {excess:.3f} | {halo:,} | {neighbours} |")
                found.setdefault(name, []).append(run)
        # Whole runs on small meshes tell how often the ranks talk, and how much. Two ranks have nearly equal halos.
        for name, case in {"vortex": self.vortex("tet", 16, 200), "wing": self.wing(40)}.items():
            found[f"small {name}"] = [self.run(case, (2, [*CPU, "--threads", 1, "--profile"]))]
        return found

    def periodic_box(self, shape: str, cubes: int, steps: int, *settings: str) -> list[object]:
        case, cubes = self.watch.work / "vortex.toml", max(4, cubes // self.shrink)
        case.write_text(VORTEX)
        box = f"mesh.box.shape={shape}", f"mesh.box.cubes={[cubes] * 3}"
        return [case, *set_flags([*box, f"unsteady.max_steps={steps}", "output.volume=none", *settings])]

    def loopback(self) -> Any:
        """A periodic box whose ghosts go out through MPI and back, against the copy on the device"""
        gpu, bench = self.watch.on_gpu, [self.watch.program, "bench", "--json", "--loopback", "--cubes"]
        tiny, halo = (json.loads(output_of(*bench, cubes, *gpu)) for cubes in (4, 82 // self.shrink))
        found: dict[str, Any] = {"latency": tiny["halo_bytes"] / tiny["halo_gb_per_s"] / 1e9}
        print(f"On {halo['adapter']}, an almost empty exchange takes {found['latency'] * 1e6:.0f} µs,")
        print(f"and one of {halo['halo_bytes'] / 1e6:.1f} MB moves {halo['halo_gb_per_s']:.2f} GB/s.\n")
        print("| Box | Cells | Halo cells | Copied, ms | Through MPI, ms | Speed |\n" + "|---" * 6 + "|")
        boxes: list[tuple[str, int, list[str]]] = [("tet", 100, []), ("hex", 8, TURBULENT_BOX)]
        for (name, unit), (shape, steps, settings) in zip(UNITS.items(), boxes, strict=True):
            case = self.periodic_box(shape, 126, steps, *settings)
            plain, looped = (self.run(case, (1, [*gpu, *flags])) for flags in ([], ["--loopback"]))
            before, after = (it["seconds"]["solve"] / it[unit] for it in (plain, looped))
            cells, halo_cells = plain["cells"], looped["partition"]["most_halo_cells"]
            times = f"{before * 1e3:.1f} | {after * 1e3:.1f}"
            print(f"| {shape} | {cells:,} | {halo_cells:,} | {times} | {before / after:.0%} |", flush=True)
            # Counting slows a run, so a small one does that.
            counted = self.run(self.periodic_box(shape, 24, 8, *settings), (1, [*CPU, "--loopback", "--profile"]))
            sends, totals, per_halo_cell = traffic(counted, unit)
            per_byte = (after - before - (sends + totals) * found["latency"]) / (per_halo_cell * halo_cells)
            found[name] = {"per_cell": before / cells, "per_byte": per_byte}
        return found

    def predict(self) -> None:
        """The model, from what `halos` and `loopback` left in the work folder"""
        halos, costs = (json.loads((self.watch.work / f"{it}.json").read_text()) for it in ("halos", "loopback"))
        print("| Case | Cells | GPUs | Kernels, ms | Trips, ms | Bytes, ms | Efficiency |\n" + "|---" * 7 + "|")
        for name, sizes, per_cell in (
            ("vortex", (8e6, 1e8, 8e8), costs["vortex"]["per_cell"]),
            ("wing", (3e6, 15e6, 1.2e8), WING_SECONDS_PER_CELL),
        ):
            sends, totals, per_halo_cell = traffic(halos[f"small {name}"][0], UNITS[name])
            rate = 1e-9 / costs[name]["per_byte"]
            print(
                f"{name}: {sends:.1f} exchanges, {totals:.1f} totals, {per_halo_cell:.0f} B at {rate:.1f} GB/s",
                file=sys.stderr,
            )
            for cells, (count, halo) in (
                (cells, it) for cells in sizes for it in zip(GPU_COUNTS, halos[name], strict=True)
            ):
                scale, (most, halo_cells, _) = cells / halo["cells"], halo["partition"].values()
                kernels = per_cell * most * scale
                hops = sends + totals * 2 * count.bit_length()
                trips = (sends + totals) * costs["latency"] + hops * NETWORK_LATENCY
                moving = per_halo_cell * halo_cells * scale ** (2 / 3) * costs[name]["per_byte"]
                times = " | ".join(f"{it * 1e3:.1f}" for it in (kernels, trips, moving))
                efficiency = per_cell * cells / count / (kernels + trips + moving)
                print(f"| {name} | {cells / 1e6:.0f} million | {count} | {times} | {efficiency:.0%} |")


def traffic(run: Any, unit: str) -> tuple[float, float, float]:
    """For each `unit` of a profiled run: its exchanges, its global sums, and the bytes for each halo cell."""
    sends, totals = (run["launches"][it] / run[unit] for it in ("halo_send", "total_wait"))
    return sends, totals, run["received"] / run[unit] / run["partition"]["most_halo_cells"]


PARTS: dict[str, Callable[[Study], Any]] = {
    it.__name__: it for it in (Study.threads, Study.halos, Study.loopback, Study.predict)
}


def main() -> None:
    listing = "parts:\n" + "\n".join(f"  {name:<10}{part.__doc__}" for name, part in PARTS.items())
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=listing, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="+", choices=PARTS, metavar="PART", help="some of those below")
    parser.add_argument("--bin", type=Path, default=ROOT / "target/release/faceflux", help="a build with MPI")
    parser.add_argument("--adapter", metavar="NAME", help="the GPU (default: the best hardware one)")
    parser.add_argument("--work", type=Path, default=ROOT / "results/ranks", help="for meshes and results")
    parser.add_argument("--quick", action="store_true", help="tiny meshes, only to see that each part runs")
    arguments = parser.parse_args()
    on_gpu = ["--backend", "gpu", *(["--adapter", arguments.adapter] if arguments.adapter else [])]
    study = Study(Stopwatch(arguments.bin.resolve(), on_gpu, arguments.work.resolve()), 8 if arguments.quick else 1)
    try:
        arguments.work.mkdir(parents=True, exist_ok=True)
        for name in arguments.parts:
            print(f"\n{PARTS[name].__doc__}:\n", flush=True)
            if found := PARTS[name](study):
                (arguments.work / f"{name}.json").write_text(json.dumps(found))
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
