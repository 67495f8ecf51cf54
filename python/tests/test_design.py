import re
import subprocess
import sys
from pathlib import Path

import faceflux
import numpy as np
import pytest


def test_gradients_foretell_a_change_of_a_key_and_of_the_shape(naca):
    solver = faceflux.Solver(naca, set={"steady.orders": 10}, backend="cpu")
    before = solver.run(progress=False).summary["coefficients"]["cd"]
    gradient, nodes = solver.gradient("cd"), solver.wall_nodes
    assert gradient["value"] == pytest.approx(before, rel=1e-12)
    assert gradient["nodes"].shape == nodes.shape and gradient["uncertainty"] < 2e-6

    moves = 1e-7 * np.sin(np.pi * nodes[:, :1]) * [0, 1, 0]
    solver.move_walls(moves)
    solver.set({"freestream.alpha": 1.25 + 1e-5})
    after = solver.run(progress=False).summary["coefficients"]["cd"]
    assert solver.wall_nodes == pytest.approx(nodes + moves, abs=1e-14)
    foretold = np.vdot(gradient["nodes"], moves) + 1e-5 * gradient["freestream.alpha"]
    assert after - before == pytest.approx(foretold, rel=1e-3)


def test_a_flow_that_has_not_converged_warns_and_bad_requests_are_refused(naca):
    solver = faceflux.Solver(naca, set={"freestream.mach": 0.5, "steady.orders": 6}, backend="cpu")
    solver.step(4)
    with pytest.warns(faceflux.RunWarning, match="the flow has converged only"):
        assert set(solver.gradient("cl", by="freestream.alpha")) == {"value", "uncertainty", "freestream.alpha"}
    with pytest.raises(faceflux.InputError, match="no figure of this flow"):
        solver.gradient("drag")
    nodes = solver.wall_nodes
    with pytest.raises(faceflux.InputError, match="fold"):
        solver.move_walls(nodes * [0, -2, 0])
    assert np.array_equal(solver.wall_nodes, nodes)


def test_the_aerofoil_loses_its_drag_and_keeps_its_lift_and_area(root):
    said = subprocess.check_output([sys.executable, root / "examples/aerofoil_design.py", "--iterations=5"], text=True)
    assert float(re.search(r"fallen by (.*)%", said)[1]) > 25
    assert [float(it) for it in re.findall(r"CL (\S+)", said)][-1] == pytest.approx(0.35, abs=1e-4)
    before, after = re.search(r"area was (.*), and is (.*)", said).groups()
    assert before == after
    assert Path("aerofoil.png").read_bytes().startswith(b"\x89PNG")
