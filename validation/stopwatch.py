"""Runs the programs that speed.py times. No measurement is taken twice, and inputs are kept for the next time."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
BASELINE = ROOT / "validation" / "baseline"
WING = ROOT / "cases" / "onera_m6" / "case.toml"
ITERATION_LIMIT = 4  # An exit status.


class Box(NamedTuple):
    shape: str
    cubes: int

    def __str__(self) -> str:
        return f"{self.shape} {self.cubes}"

    def flags(self) -> list[object]:
        return ["--shape", self.shape, "--cubes", self.cubes]


class Kernel(NamedTuple):
    ms: float
    gb_per_s: float


class CudaStage(NamedTuple):
    ms: float
    density_change: float


def output_of(*command: object, allowed: int = 0, folder: Path | None = None) -> str:
    # SU2 is timed on one core.
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    words = [str(word) for word in command]
    done = subprocess.run(words, check=False, stdout=subprocess.PIPE, text=True, cwd=folder, env=environment)
    if done.returncode != allowed:
        done.check_returncode()
    return done.stdout


def set_flags(settings: Sequence[str]) -> list[str]:
    return [word for setting in settings for word in ("--set", setting)]


def kernels_in(profile: str) -> dict[str, Kernel]:
    rows = re.findall(r"^(\w+) +\d+ +([\d.]+) +[\d.]+ +([\d.]+)$", profile, re.MULTILINE)
    return {name: Kernel(float(ms), float(rate)) for name, ms, rate in rows}


@dataclass
class Stopwatch:
    program: Path
    on_gpu: list[str]  # The flags that choose it.
    work: Path
    benches: dict[tuple[Box | Path, str, str, str], Any] = field(default_factory=dict)
    cuda_stages: dict[Box, dict[tuple[str, str], CudaStage]] = field(default_factory=dict)

    def made(self, name: str, *command: object) -> Path:
        """A file in the work folder. If it is missing, `command` writes it, given a path as its last argument."""
        path = self.work / name
        if not path.exists():
            unfinished = path.with_name(f"unfinished_{name}")
            output_of(*command, unfinished)
            unfinished.replace(path)
        return path

    def cuda_program(self) -> Path:
        return self.made("face_loop", "nvcc", "-O3", "-arch=native", BASELINE / "face_loop.cu", "-o")

    def wing(self, size: int) -> Path:
        return self.made(f"onera_m6_{size}.msh", sys.executable, ROOT / "meshes/onera_m6.py", "--size", size)

    def random_tets(self, cells: int) -> Path:
        return self.made(f"random_tets_{cells}.msh", sys.executable, ROOT / "meshes/random_tets.py", "--cells", cells)

    def cuda(self, box: Box) -> dict[tuple[str, str], CudaStage]:
        """By precision and scatter."""
        if box not in self.cuda_stages:
            lines = re.findall(
                r"(f\d+) (\w+) .*stage_ms=(\S+) .*density_change=(\S+)", output_of(self.cuda_program(), *box)
            )
            self.cuda_stages[box] = {(line[0], line[1]): CudaStage(float(line[2]), float(line[3])) for line in lines}
        return self.cuda_stages[box]

    def bench(
        self, mesh: Box | Path, precision: str = "mixed", scatter: str = "auto", gradient: str = "least_squares"
    ) -> Any:
        """On the GPU."""
        if (mesh, precision, scatter, gradient) not in self.benches:
            cells = mesh.flags() if isinstance(mesh, Box) else ["--mesh", mesh]
            numerics = [
                f"numerics.precision={precision}",
                f"numerics.scatter={scatter}",
                f"numerics.gradient={gradient}",
            ]
            found = json.loads(output_of(self.program, "bench", "--json", *self.on_gpu, *cells, *set_flags(numerics)))
            for name in (scatter, found["scatter"]):
                self.benches[mesh, precision, name, gradient] = found
        return self.benches[mesh, precision, scatter, gradient]

    def bench_on_cpu(self, box: Box, threads: int) -> tuple[dict[str, float], dict[str, Kernel]]:
        """Its figures and its kernels, in f64."""
        flags = ["--backend", "cpu", "--threads", threads, "--profile", "--set", "numerics.precision=f64"]
        text = output_of(self.program, "bench", *box.flags(), *flags)
        figures = re.findall(r"^(\w+) +(\S+)$", text, re.MULTILINE)
        return {name: float(value) for name, value in figures}, kernels_in(text)

    def solve(self, case: Path, *settings: str, profile: bool = False) -> tuple[Any, dict[str, Kernel]]:
        """On the GPU: its summary, and its kernels if it is profiled."""
        flags = [*self.on_gpu, "--quiet", *set_flags(["output.volume=none", *settings]), *["--profile"] * profile]
        with tempfile.TemporaryDirectory(dir=self.work) as out:
            text = output_of(self.program, "run", case, "--out", out, *flags, allowed=ITERATION_LIMIT)
            return json.loads(Path(out, "summary.json").read_text()), kernels_in(text)

    def whole_wing(self, size: int) -> tuple[Any, float, float]:
        """A run on the GPU with all its files: its summary, and the seconds until that is written and to its exit."""
        settings = set_flags([f"mesh.file={json.dumps(str(self.wing(size)))}"])
        with tempfile.TemporaryDirectory(dir=self.work) as out:
            begun, summary = time.time(), Path(out, "summary.json")
            output_of(self.program, "run", WING, "--out", out, "--quiet", *self.on_gpu, *settings)
            return json.loads(summary.read_text()), summary.stat().st_mtime - begun, time.time() - begun

    def solve_wing(self, size: int, steps: int, *settings: str, profile: bool = False) -> tuple[Any, dict[str, Kernel]]:
        mesh = f"mesh.file={json.dumps(str(self.wing(size)))}"
        return self.solve(WING, mesh, f"steady.max_iterations={steps}", *settings, profile=profile)

    def su2_seconds(self, su2: str, box: Box, iterations: int) -> float:
        """Of a whole explicit run."""
        mesh = self.made(f"{box.shape}_{box.cubes}.su2", self.program, "mesh", "box", *box.flags(), "--output")
        text = (BASELINE / "su2_explicit.cfg").read_text()
        text = re.sub(r"(?m)^ITER=.*", f"ITER= {iterations}", text).replace("box.su2", f"../{mesh.name}")
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            Path(folder, "su2.cfg").write_text(text)
            start = time.perf_counter()
            output_of(su2, "su2.cfg", folder=Path(folder))
            return time.perf_counter() - start
