"""Lists the GPUs, and compares one with the CPU."""

import json
from typing import Any

from . import _core
from ._case import Case, Settings, source


def devices() -> list[dict[str, Any]]:
    """Every GPU, best first, as `faceflux devices --json` lists them. One of the kind "software" runs on the CPU."""
    found: list[dict[str, Any]] = json.loads(_core.devices())
    return found


def compare(
    case: Case,
    *,
    set: Settings | None = None,
    mesh: _core.Mesh | None = None,
    steps: int = 10,
    adjoint: bool = False,
    adapter: str | None = None,
    threads: int | None = None,
) -> dict[str, Any]:
    """Runs some steps on the CPU and on a GPU, and tells whether they differ by more than rounding.

    It gives the JSON of `faceflux compare`: `agree`, a `verdict` in words, and how far the `kernels`, the `steps`, the
    `coefficients` and the `mass_flows` differ. `adjoint` adds the adjoint's kernels. The other arguments are those of
    `Solver`.
    """
    if steps < 1:
        raise _core.InputError(f"`steps` is {steps}, and must be at least 1")
    found: dict[str, Any] = json.loads(_core.compare(*source(case, set), mesh, adapter, threads, (steps, adjoint)))
    return found
