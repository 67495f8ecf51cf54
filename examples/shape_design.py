"""What the two examples of design share: a free-form deformation box, and a search for the least drag."""

from collections.abc import Sequence
from functools import reduce
from time import perf_counter

import faceflux
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import LinearConstraint, minimize
from scipy.special import comb

Array = NDArray[np.float64]

# The first step moves no node further than this, in metres. It sets the scale of the search.
FIRST_STEP = 0.003


def box(places: Sequence[Array], counts: Sequence[int]) -> Array:
    """How far each node moves with each control point: Sederberg and Parry, SIGGRAPH 1986.

    `places` run from 0 to 1 along each edge of the box, and `counts` are the control points along it.
    """

    def bernstein(place: Array, count: int) -> Array:
        order, u = np.arange(count), place[:, None]
        return np.asarray(comb(count - 1, order) * u**order * (1 - u) ** (count - 1 - order))

    def outer(a: Array, b: Array) -> Array:
        return (a[:, :, None] * b[:, None, :]).reshape(len(a), -1)

    return reduce(outer, map(bernstein, places, counts))


class Design:
    """A solver whose walls move along one axis, by `modes` times the variables. Its case has a fixed lift."""

    def __init__(self, solver: faceflux.Solver, modes: Array, axis: int) -> None:
        self.solver, self.modes, self.axis = solver, modes, axis
        self.start, self.begun = solver.wall_nodes, perf_counter()
        self.variables = np.zeros(modes.shape[1])
        self.first = self.best = solver.run(progress=False)
        self.best_variables = self.variables
        if not self.first.ok:
            raise SystemExit(f"the first flow ended as {self.first.status}")
        self.cd: float = self.first.summary["coefficients"]["cd"]

    def drag(self, variables: Array) -> float:
        """Relative to the first. A shape that cannot be meshed or solved counts as bad, and the search steps back."""
        if np.array_equal(variables, self.best_variables) and np.array_equal(variables, self.variables):
            return float(self.best.summary["coefficients"]["cd"] / self.cd)
        wanted = self.start.copy()
        wanted[:, self.axis] += self.modes @ variables
        try:
            self.solver.move_walls(wanted - self.solver.wall_nodes)
            self.variables = variables.copy()
            result = self.solver.run(progress=False)
        except (faceflux.InputError, faceflux.Diverged) as error:
            print(error)
            return 2.0
        found = result.summary["coefficients"]
        print(f"{perf_counter() - self.begun:5.0f} s  CL {found['cl']:.5f}  CD {found['cd']:.6f}", flush=True)
        if result.ok and found["cd"] < self.best.summary["coefficients"]["cd"]:
            self.best, self.best_variables = result, self.variables
        return float(found["cd"] / self.cd) if result.ok else 2.0

    def slope(self) -> Array:
        """Of `drag`, at the last shape."""
        return np.asarray(self.solver.gradient("cd", by="nodes")["nodes"][:, self.axis] @ self.modes / self.cd)

    def optimise(self, iterations: int, bound: float, kept: Array | None = None) -> None:
        """Leaves the solver with the best shape. No variable passes `bound`, and `kept` times them stays zero."""
        first, zeros = self.slope(), np.zeros_like(self.variables)
        scale = float(np.sqrt(FIRST_STEP / np.abs(self.modes @ first).max()))

        def drag(scaled: Array) -> float:
            return self.drag(scale * scaled)

        def slope(scaled: Array) -> Array:
            return scale * (self.slope() if scaled.any() else first)

        minimize(
            drag,
            zeros,
            method="SLSQP",
            jac=slope,
            bounds=[(-bound / scale, bound / scale)] * len(zeros),
            constraints=[] if kept is None else [LinearConstraint(kept, 0, 0)],
            options={"maxiter": iterations, "ftol": 1e-6},
        )
        print(f"The drag has fallen by {100 * (1 - self.drag(self.best_variables)):.1f}%")
