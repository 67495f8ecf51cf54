"""`Solver`, and `run`."""

import json
import operator
import sys
import warnings
from collections.abc import Callable, Iterable
from itertools import count
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._case import Case, FilePath, Settings, pairs, source
from ._progress import Progress
from ._result import Result

Backend: TypeAlias = Literal["auto", "gpu", "cpu"]
Observer: TypeAlias = Callable[["Solver"], object]

# The summary's word for a run that has further to go.
UNFINISHED = "interrupted"


class Diverged(RuntimeError):
    """The solution blew up. The message says where, and `result` has the last state."""

    result: Result


class RunWarning(UserWarning):
    """Something in a case is probably not meant, or a run's answer is in doubt."""


class Solver:
    """A case on the CPU or a GPU, which keeps its flow from call to call.

    Args:
        case: The path of a case file, or a dict with the same keys, whose paths start from the working folder.
        set: Keys to change, such as `{"freestream.alpha": 2}`.
        mesh: Takes the place of the case's `[mesh]`.
        backend: "auto" takes a hardware GPU, else the CPU.
        adapter: The GPU whose name holds this text. Only this selects a software one.
        threads: On the CPU, by default one for each core.
        restart: A checkpoint to go on from, or a folder of results that has one.

    Raises:
        InputError: If the case, the mesh or an argument is wrong.
        DeviceError: If the GPU is missing, or the case does not fit.

    Other Python threads run during every call. Ctrl-C stops a run between two steps, and leaves the solver usable.
    """

    def __init__(
        self,
        case: Case,
        *,
        set: Settings | None = None,
        mesh: _core.Mesh | None = None,
        backend: Backend = "auto",
        adapter: str | None = None,
        threads: int | None = None,
        restart: FilePath | None = None,
    ) -> None:
        self._core = _core.Simulation(*source(case, set), mesh, backend, adapter, threads)
        self._told: dict[str, None] = {}
        self._warn(self._core.warnings())
        if restart is not None:
            self.restart(restart)

    @property
    def mesh(self) -> _core.Mesh:
        """The mesh that it solves on."""
        return self._core.mesh()

    @property
    def case(self) -> str:
        """The present case as TOML, with its defaults written out."""
        return self._core.resolved()

    @property
    def status(self) -> str:
        """It is "running", or else how the run ended, as in the summary."""
        status = self._core.latest()[0]
        return "running" if status == UNFINISHED else status

    @property
    def latest(self) -> dict[str, float]:
        """The last row of the history, such as `iteration`, `residual_drop` and `cl`. It moves no field."""
        return {name: column.item() for name, column in self._core.latest()[1].items()}

    def step(self, steps: int = 1) -> None:
        """Takes some steps. The end time stops them, but neither convergence nor the case's limit on steps does.

        Raises:
            Diverged: If the solution blows up.
        """
        left = operator.index(steps)
        if left < 0:
            raise _core.InputError(f"`steps` is {steps}, and must not be negative")
        while left > 0:
            left = self._core.step(left)
        if self.status == "diverged":
            raise divergence(self.result())

    def run(self, *, out: FilePath | None = None, observer: Observer | None = None, progress: bool = True) -> Result:
        """Steps until the case ends. A run that falls short gives a `RunWarning`, and its result is not `ok`.

        Args:
            out: A folder for the files that `faceflux run` writes. They are written after Ctrl-C too.
            observer: Called with this solver at the start, after every implicit step, and after every 10 to 100
                explicit ones. The run stops if it returns True.
            progress: Whether to show a line of progress on standard error.

        Raises:
            Diverged: If the solution blows up.
        """
        self._core.begin(out)
        try:
            self._march(observer, progress)
        finally:
            summary = self._core.finish()
        result = self._result(summary)
        self._warn(result.summary["warnings"])
        if result.status == "diverged":
            raise divergence(result)
        return result

    def result(self) -> Result:
        """The present state."""
        return self._result(self._core.summary())

    def write(self, out: FilePath) -> None:
        """Writes the present state to a folder, with all the files of `faceflux run`."""
        self._warn(json.loads(self._core.write(out))["warnings"])

    def set(self, settings: Settings) -> None:
        """Changes any keys of the case but those of its mesh, and keeps the flow.

        None removes a key, as in `{"boundary.exit.pressure": None, "boundary.exit.mass_flow": 2}`. Steps count on. If
        the equations have changed, `steady.max_iterations` counts anew. After an `InputError`, nothing has changed.
        """
        found = self._core.set(pairs(settings))
        self._forget_run()
        self._warn(found)

    def reset(self) -> None:
        """Returns to the present case's initial state, at step 0."""
        self._core.reset()
        self._forget_run()

    def restart(self, checkpoint: FilePath) -> None:
        """Takes the flow from a checkpoint, or from a folder of results, as `faceflux run --restart` does."""
        found = self._core.restart(checkpoint)
        self._forget_run()
        self._warn(found)

    def state(self) -> NDArray[np.float64]:
        """A row for each cell: density, three components of velocity, pressure, and any turbulence variables."""
        return self._core.state()

    def set_state(self, state: ArrayLike) -> None:
        """Replaces the state with one laid out as `state` gives it."""
        self._core.set_state(state)

    def boundary(self, name: str) -> dict[str, NDArray[np.float64]]:
        """For each face of a boundary: `centres`, outward `normals` as long as the area, `state`, the viscous `stress`
        of the gas on it, and the `heat_flux` into the gas."""
        return self._core.boundary(name)

    def set_boundary(
        self, name: str, quantity: Literal["temperature", "heat_flux", "pressure"], values: ArrayLike
    ) -> None:
        """Gives each face of a boundary its own value of a quantity that the case gives it, in the order of
        `boundary`. At an inlet with totals, they are totals."""
        self._core.set_boundary(name, quantity, values)

    def set_source(self, source: ArrayLike) -> None:
        """Replaces the case's `[source]`, which may be `mass = 0`. Each cell has a row of the mass, the three
        components of momentum and the energy that are added, per volume and time."""
        self._core.set_source(source)

    @property
    def wall_nodes(self) -> NDArray[np.float64]:
        """The position of each node of the walls."""
        return self._core.wall_nodes()

    def move_walls(self, displacements: ArrayLike) -> None:
        """Moves each of the `wall_nodes` from where it is. The volume follows, and the next run starts from this flow.

        Raises:
            InputError: If a cell would fold. Nothing has then changed.
        """
        self._core.move_walls(displacements)
        self._forget_run()

    def gradient(self, objective: str, *, by: str | Iterable[str] | None = None) -> dict[str, Any]:
        """Solves the adjoint of the present steady flow. If either has not converged, there is a `RunWarning`.

        Args:
            objective: A coefficient, or a key of the summary such as "turbomachinery.isentropic_efficiency".
            by: Keys of the case, and "nodes". By default all are taken, at about the cost of one set-up for each.

        Returns:
            The objective's `value`, its derivative by each key, `nodes` with a row for each of the `wall_nodes`, and
            an estimate of the derivatives' relative error as `uncertainty`.
        """
        return self.gradients([objective], by=by)[objective]

    def gradients(
        self, objectives: Iterable[str], *, by: str | Iterable[str] | None = None
    ) -> dict[str, dict[str, Any]]:
        """The `gradient` of each of several objectives, which share the set-up."""
        names = listed(objectives)
        found = self._core.gradients(names, None if by is None else listed(by))
        self._warn([warning for _, own in found for warning in own])
        return {name: gradient for name, (gradient, _) in zip(names, found, strict=True)}

    def _march(self, observer: Observer | None, is_shown: bool) -> None:
        progress = Progress(is_shown=is_shown)
        try:
            while True:
                _, done, line = self._core.monitor()
                progress.show(done, line)
                answer = observer(self) if observer is not None else None
                # The observer may have changed the flow, and with it the status.
                if (isinstance(answer, bool | np.bool_) and answer) or self.status != "running":
                    return
                self._core.stride()
        finally:
            progress.close()

    def _result(self, summary: str) -> Result:
        arrays, mesh = self._core.snapshot(), self.mesh
        arrays["cells"] |= {"centre": mesh.cell_centres, "volume": mesh.cell_volumes}
        return Result(json.loads(summary), mesh=mesh, **arrays)

    def _forget_run(self) -> None:
        """Lets every warning be told again, but for those about the case itself."""
        self._told = dict.fromkeys(warning for warning in self._core.warnings() if warning in self._told)

    def _warn(self, found: Iterable[str]) -> None:
        """Tells each warning once, at the line that called into this file."""
        level = next(depth for depth in count(1) if sys._getframe(depth).f_globals is not globals())
        for warning in found:
            if warning not in self._told:
                self._told[warning] = None
                warnings.warn(warning, RunWarning, stacklevel=level)


def listed(names: str | Iterable[str]) -> list[str]:
    """One name, or several."""
    return [names] if isinstance(names, str) else list(names)


def divergence(result: Result) -> Diverged:
    """The exception for a result that has blown up."""
    found: dict[str, Any] = result.summary["divergence"]
    error = Diverged("at step {step}, the {quantity} in cell {cell} at {position} {fate}".format_map(found))
    error.result = result
    return error


def run(
    case: Case,
    *,
    set: Settings | None = None,
    mesh: _core.Mesh | None = None,
    backend: Backend = "auto",
    adapter: str | None = None,
    threads: int | None = None,
    restart: FilePath | None = None,
    out: FilePath | None = None,
    observer: Observer | None = None,
    progress: bool = True,
) -> Result:
    """Solves a case. The arguments are those of `Solver` and of `Solver.run`, and no file is written without `out`.

    Example:
        result = faceflux.run("case.toml", set={"freestream.alpha": 2})
        result.summary["coefficients"]["cl"], result.cells["pressure"]
    """
    solver = Solver(case, set=set, mesh=mesh, backend=backend, adapter=adapter, threads=threads, restart=restart)
    return solver.run(out=out, observer=observer, progress=progress)
