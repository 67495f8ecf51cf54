#!/usr/bin/env python3
"""Measure the figures of docs/performance.md, and print each part's table."""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from stopwatch import ROOT, Box, Stopwatch

Table = Iterator[list[object]]
"""The header, then each row as it is measured."""

COUNTS = {
    "iterations": "Steps",
    "krylov_iterations": "Krylov iterations",
    "residual_evaluations": "Residual evaluations",
}
LISTED_KERNELS = 6
MOST_STEPS = 250  # A run that stalls does not hold up the rest.
SU2_ITERATIONS = 10, 40  # Their difference leaves out the set-up.
CASES_2D = [ROOT / "cases" / name / "case.toml" for name in ("naca0012", "blasius", "flat_plate")]


class Sizes(NamedTuple):
    tets: Box = Box("tet", 110)
    hexes: Box = Box("hex", 200)
    random_tets: int = 3_500_000
    wings: tuple[int, int] = 80, 160
    threaded: Box = Box("hex", 144)
    one_core: Box = Box("hex", 46)
    # A mesh, and one of a tenth its cells.
    large_tets: tuple[Box, Box] = Box("tet", 256), Box("tet", 119)
    large_wings: tuple[int, int] = 345, 160
    large_wing_steps: int = 32


QUICK = Sizes(
    Box("tet", 8),
    Box("hex", 12),
    5000,
    (24, 28),
    Box("hex", 24),
    Box("hex", 16),
    (Box("tet", 17), Box("tet", 8)),
    (32, 24),
    2,
)


@dataclass
class Study:
    """Each public method is a part."""

    watch: Stopwatch
    sizes: Sizes
    mesh_file: Path | None
    su2_program: str
    cases: list[Path]

    def cuda(self) -> Table:
        """The default stage, against the faster form of the CUDA baseline"""
        yield from self._against_cuda([(precision, "auto") for precision in ("mixed", "f64", "f32")])

    def plain(self) -> Table:
        """The plain gather and atomic loops, each against the same form in CUDA"""
        yield from self._against_cuda(
            [(precision, form) for precision in ("f64", "f32") for form in ("gather", "atomic")]
        )

    def _against_cuda(self, forms: list[tuple[str, str]]) -> Table:
        yield ["Box", "Precision", "Scatter", "faceflux, ms", "CUDA, ms", "Ratio of rates", "Density change", "CUDA's"]
        for box in (self.sizes.tets, self.sizes.hexes):
            for precision, scatter in forms:
                rivals = ("gather", "atomic") if scatter == "auto" else (scatter,)
                theirs = min(self.watch.cuda(box)[precision.replace("mixed", "f64"), form] for form in rivals)
                ours = self.watch.bench(box, precision, scatter)
                times = [f"{value:.2f}" for value in (ours["stage_ms"], theirs.ms, theirs.ms / ours["stage_ms"])]
                changes = [f"{change:.4e}" for change in (ours["density_change"], theirs.density_change)]
                yield [box, precision, ours["scatter"], *times, *changes]

    def wide(self) -> Table:
        """The default gradient on tetrahedra, against face neighbours alone"""
        box = self.sizes.tets
        yield from self._shares([(box, "least_squares"), (box, "auto")])

    def gmsh(self) -> Table:
        """Gmsh's tetrahedra numbered at random, against the box"""
        mesh = self.mesh_file or self.watch.random_tets(self.sizes.random_tets)
        yield from self._shares([(self.sizes.tets, "least_squares"), (mesh, "least_squares")])

    def large_explicit(self) -> Table:
        """100 million tetrahedra, against a tenth as many"""
        yield from self._shares([(box, "least_squares") for box in reversed(self.sizes.large_tets)])

    def _shares(self, stages: list[tuple[Box | Path, str]]) -> Table:
        yield [
            "Mesh",
            "Gradient",
            "Cells",
            "Stage in mixed, ms",
            "Cell stages per s",
            "Share of the first",
            "Bytes per cell",
        ]
        rates = []
        for mesh, gradient in stages:
            found = self.watch.bench(mesh, gradient=gradient)
            rates.append(found["cell_stages_per_s"])
            speed = [f"{found['stage_ms']:.2f}", f"{rates[-1]:.3e}", f"{rates[-1] / rates[0]:.0%}"]
            name = mesh.name if isinstance(mesh, Path) else mesh
            yield [name, gradient, f"{found['cells']:,}", *speed, f"{found['device_bytes_per_cell']:.0f}"]

    def m6(self) -> Table:
        """The viscous ONERA M6 to 8 orders on two grids, once the driver has compiled its shaders"""
        yield ["Cells", "Set-up, s", "Solve, s", "Results, s", "Whole command, s", *COUNTS.values()]
        for size in self.sizes.wings:
            self.watch.solve_wing(size, 1)
            summary, written, whole = self.watch.whole_wing(size)
            setup, solve = summary["seconds"]["setup"], summary["seconds"]["solve"]
            seconds = [f"{it:.1f}" for it in (setup, solve, written - setup - solve, whole)]
            yield [f"{summary['cells']:,}", *seconds, *(summary[key] for key in COUNTS)]

    def double_single(self) -> Table:
        """The finer M6 with no f64, against the same in f64"""
        yield ["Precision", "Orders", "Solve, s", *COUNTS.values()]
        for precision in ("f64", "double_single"):
            found, _ = self.watch.solve_wing(self.sizes.wings[1], MOST_STEPS, f"numerics.precision={precision}")
            figures = [f"{it:.1f}" for it in (found["residual_drop"], found["seconds"]["solve"])]
            yield [precision, *figures, *(found[key] for key in COUNTS)]

    def kernels(self) -> Table:
        """The kernels that take most of the finer M6's solve"""
        yield ["Kernel", "Total, ms", "Share", "GB/s"]
        _, kernels = self.watch.solve_wing(self.sizes.wings[1], MOST_STEPS, profile=True)
        total = sum(kernel.ms for kernel in kernels.values())
        for name, (ms, rate) in sorted(kernels.items(), key=lambda it: -it[1].ms)[:LISTED_KERNELS]:
            yield [f"`{name}`", f"{ms:.0f}", f"{ms / total:.0%}", f"{rate:.0f}"]

    def large_implicit(self) -> Table:
        """An M6 of 30 million cells, against a tenth as many"""
        yield ["Cells", "Set-up, s", "Orders", "Steps", "Residual evaluations", "Solve, s", "Cell evaluations per s"]
        # The larger goes first, where compiling the shaders weighs least.
        for size in self.sizes.large_wings:
            summary, _ = self.watch.solve_wing(size, self.sizes.large_wing_steps)
            cells, evaluations, seconds = summary["cells"], summary["residual_evaluations"], summary["seconds"]
            counts = [f"{summary['residual_drop']:.1f}", summary["iterations"], evaluations]
            rate = cells * evaluations / seconds["solve"]
            yield [f"{cells:,}", f"{seconds['setup']:.1f}", *counts, f"{seconds['solve']:.1f}", f"{rate:.3e}"]

    def start(self) -> Table:
        """2D cases on the GPU, after a run of one step has warmed the caches"""
        yield ["Case", "Status", "First set-up, s", "Warm set-up, s", "Solve, s"]
        for case in self.cases:
            first, _ = self.watch.solve(case, "steady.max_iterations=1")
            warm, _ = self.watch.solve(case)
            seconds = first["seconds"]["setup"], warm["seconds"]["setup"], warm["seconds"]["solve"]
            yield [case.parent.name, warm["status"], *(f"{each:.2f}" for each in seconds)]

    def threads(self) -> Table:
        """The CPU's stage in f64 on 3 million cells, on one core and on all"""
        yield ["Threads", "Stage, ms", "Speed-up", "Kernels, GB/s", "Copy, GB/s", "Share"]
        times = []
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        for threads in sorted({1, cores}):
            figures, kernels = self.watch.bench_on_cpu(self.sizes.threaded, threads)
            times.append(figures["stage_ms"])
            stage = [kernel for name, kernel in kernels.items() if name != "copy"]
            rate = sum(kernel.ms * kernel.gb_per_s for kernel in stage) / sum(kernel.ms for kernel in stage)
            copy = figures["copy_gb_per_s"]
            yield [
                threads,
                f"{times[-1]:.1f}",
                f"{times[0] / times[-1]:.1f}",
                f"{rate:.1f}",
                f"{copy:.0f}",
                f"{rate / copy:.0%}",
            ]

    def su2(self) -> Table:
        """An explicit stage on hexahedra in f64 on one core, against SU2"""
        yield ["Box", "faceflux, cells per s", "SU2, nodes per s", "Ratio"]
        box, (few, many) = self.sizes.one_core, SU2_ITERATIONS
        self.watch.su2_seconds(self.su2_program, box, 1)  # Its libraries come from the disk only once.
        short, long = (self.watch.su2_seconds(self.su2_program, box, count) for count in (few, many))
        theirs = (box.cubes + 1) ** 3 * (many - few) / (long - short)
        ours = self.watch.bench_on_cpu(box, 1)[0]["cell_stages_per_s"]
        yield [box, f"{ours:.3e}", f"{theirs:.3e}", f"{ours / theirs:.2f}"]


PARTS: dict[str, Callable[[Study], Table]] = {
    name.replace("_", "-"): part for name, part in vars(Study).items() if not name.startswith("_")
}


def make_inputs(study: Study, parts: list[str]) -> None:
    """All at once, and before anything is timed. A part whose input is not made tries again, and tells why."""
    watch, sizes = study.watch, study.sizes
    wings: dict[str, tuple[int, ...]] = {"m6": sizes.wings, "large-implicit": sizes.large_wings}
    wings |= dict.fromkeys(("kernels", "double-single"), sizes.wings[1:])
    jobs: list[Callable[[], Path]] = [watch.cuda_program] if {"cuda", "plain"} & set(parts) else []
    jobs += [partial(watch.wing, size) for size in {size for part in parts for size in wings.get(part, ())}]
    with ThreadPoolExecutor() as pool:
        for job in jobs:
            pool.submit(job)


def show(study: Study, name: str) -> bool:
    """Whether the part got to its end."""
    print(f"\n{PARTS[name].__doc__}:\n", flush=True)
    try:
        for index, row in enumerate(PARTS[name](study)):
            print("| " + " | ".join(map(str, row)) + " |", flush=True)
            if index == 0:
                print("|---" * len(row) + "|", flush=True)
    except (OSError, LookupError, subprocess.CalledProcessError) as error:
        print(f"{name} failed: {error}", file=sys.stderr)
        return False
    return True


def main() -> None:
    listing = "parts:\n" + "\n".join(f"  {name:<16}{part.__doc__}" for name, part in PARTS.items())
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=listing, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="+", choices=[*PARTS, "all"], metavar="PART", help="some of those below, or all")
    parser.add_argument("--bin", type=Path, default=ROOT / "target/release/faceflux", help="the program")
    parser.add_argument("--adapter", metavar="NAME", help="the GPU (default: the best hardware one)")
    parser.add_argument(
        "--work", type=Path, default=ROOT / "results/speed", help="where meshes and the CUDA baseline are kept"
    )
    parser.add_argument("--mesh", type=Path, help="for gmsh (default: one from meshes/random_tets.py)")
    parser.add_argument("--su2", default="SU2_CFD", metavar="PROGRAM", help="for su2 (default: %(default)s)")
    parser.add_argument(
        "--cases", type=Path, nargs="+", default=CASES_2D, metavar="CASE", help="steady ones, for start"
    )
    parser.add_argument("--quick", action="store_true", help="tiny meshes, only to see that each part runs")
    arguments = parser.parse_args()
    if not arguments.bin.is_file():
        parser.error(f"there is no program {arguments.bin}: build it, or name it with --bin")
    try:
        arguments.work.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"cannot make {arguments.work}: {error.strerror}")

    on_gpu = ["--backend", "gpu", *(["--adapter", arguments.adapter] if arguments.adapter else [])]
    watch = Stopwatch(arguments.bin.resolve(), on_gpu, arguments.work.resolve())
    su2 = str(Path(shutil.which(arguments.su2) or arguments.su2).absolute())
    study = Study(watch, QUICK if arguments.quick else Sizes(), arguments.mesh, su2, arguments.cases)
    parts = list(PARTS if "all" in arguments.parts else dict.fromkeys(arguments.parts))
    make_inputs(study, parts)
    finished = [show(study, name) for name in parts]
    if first := next(iter(watch.benches.values()), None):
        print(f"\n{first['adapter']}; a plain copy moves {first['copy_gb_per_s']:.0f} GB/s.")
    sys.exit(0 if all(finished) else 1)


if __name__ == "__main__":
    main()
