"""What a run came to."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.typing import NDArray

from ._core import InputError, Mesh

if TYPE_CHECKING:
    import pyvista

Arrays: TypeAlias = dict[str, NDArray[Any]]


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """One state of a solver, in copies that later steps leave alone.

    A table is a dict with an array for each column of its CSV file, so `pandas.DataFrame(result.surface)` takes it. An
    empty cell is NaN, and a table that the case does not have is empty.
    """

    summary: dict[str, Any]
    """As `summary.json`."""
    cells: Arrays
    """The volume's fields, in the mesh file's order, with `centre` and `volume`. `output.fields` asks for more."""
    boundary_faces: Arrays
    """The fields of `surface.vtkhdf`, for the faces of all boundaries."""
    surface: Arrays
    """As `surface.csv`: a row for each face of a wall."""
    history: Arrays
    """As `history.csv`: a row for each step."""
    probes: Arrays = field(default_factory=dict)
    """As `probes.csv`."""
    sections: Arrays = field(default_factory=dict)
    """As `sections.csv`."""
    spanload: Arrays = field(default_factory=dict)
    """As `spanload.csv`."""
    stations: Arrays = field(default_factory=dict)
    """As `stations.csv`."""
    mesh: Mesh | None = None
    """The mesh. A result that has been pickled has none."""

    @property
    def status(self) -> str:
        """How the run ended. It is "interrupted" if it has further to go."""
        return str(self.summary["status"])

    @property
    def ok(self) -> bool:
        """Whether it converged or finished, so that the answer can be used."""
        return self.status in ("converged", "finished")

    def to_pyvista(self, *, boundary: bool = False) -> pyvista.UnstructuredGrid:
        """The cells with their fields, or else the `boundary` faces with theirs. It needs pyvista."""
        import pyvista

        if self.mesh is None:
            raise InputError("a result that has been pickled has no mesh to make a grid of")
        grid = pyvista.UnstructuredGrid(*self.mesh._vtk_arrays(boundary))
        for name, values in (self.boundary_faces if boundary else self.cells).items():
            grid.cell_data[name] = values
        return grid

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"mesh": None}

    def __repr__(self) -> str:
        loads = self.summary.get("coefficients", {})
        figures = "".join(f", {key.upper()} {loads[key]:.5f}" for key in ("cl", "cd") if loads.get(key) is not None)
        return f"<faceflux.Result: {self.status} after {self.summary['iterations']} steps{figures}>"
