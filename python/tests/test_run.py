import csv
import json
import multiprocessing
import pickle
import re
import runpy
import signal
import subprocess
import sys
import sysconfig
import threading
from pathlib import Path

import faceflux
import numpy as np
import pytest

PROGRAM = Path(sysconfig.get_path("scripts")) / "faceflux"


def test_a_run_gives_what_the_program_writes(naca):
    result = faceflux.run(naca, set={"freestream.alpha": np.float32(2)}, backend="cpu")
    assert not list(Path().iterdir())
    subprocess.run([PROGRAM, "run", naca, "--backend", "cpu", "--set", "freestream.alpha=2"], check=True)
    written = json.loads(Path("results/summary.json").read_text())
    assert result.ok and result.summary | {"seconds": 0} == written | {"seconds": 0}
    for name, table in [("surface", result.surface), ("history", result.history)]:
        rows = list(csv.DictReader(Path(f"results/{name}.csv").read_text().splitlines()))
        assert list(table) == list(rows[0])
        for key, column in table.items():
            assert column.tolist() == [row[key] if key == "boundary" else float(row[key]) for row in rows]
    mass = result.cells["density"] @ result.cells["volume"]
    assert mass == pytest.approx(written["integrals"]["mass"], rel=1e-12)
    assert result.cells["velocity"].shape == result.cells["centre"].shape == (written["cells"], 3)


def test_the_program_has_its_own_exit_status():
    failed = subprocess.run(
        [sys.executable, "-m", "faceflux", "run", "none.toml"], capture_output=True, text=True, check=False
    )
    assert failed.returncode == 2 and failed.stderr.startswith("error: none.toml")
    assert subprocess.check_output([PROGRAM, "--version"], text=True) == f"faceflux {faceflux.__version__}\n"


def test_files_are_written_on_request_and_restart(duct):
    first = faceflux.run(duct, out="one")
    assert {"summary.json", "report.html", "checkpoint.h5"} <= {path.name for path in Path("one").iterdir()}
    assert json.loads(Path("one/summary.json").read_text()) == first.summary
    again = faceflux.run(duct, restart="one", out="one")
    assert again.summary["state_digest"] == first.summary["state_digest"]
    assert [path.name for path in Path("one").glob("checkpoint*")] == ["checkpoint.h5"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"set": {"numerics.flux": "row"}}, "roe"),
        ({"set": {"numerics.flux": object()}}, "no case can hold"),
        ({"set": {"boundary.xmax.presure": None}}, "no `boundary.xmax.presure` to remove"),
        ({"set": {"boundary.xmax.mass_flow": 1}}, "`boundary.xmax.pressure=None`"),
        ({"set": ["freestream.alpha=2"]}, "settings are a dict"),
        ({"backend": "cuda"}, "not one of auto, gpu, cpu"),
        ({"backend": "cpu", "adapter": "llvmpipe"}, "leave one out"),
        ({"threads": 0}, "`threads` is 0"),
        ({"restart": "nowhere"}, "cannot read the checkpoint"),
    ],
)
def test_bad_input_is_named(duct, arguments, words):
    with pytest.raises(faceflux.InputError, match=re.escape(words)) as caught:
        faceflux.run(duct, **arguments)
    assert "--set" not in str(caught.value)


def test_a_folder_that_cannot_be_written_is_an_os_error(duct):
    Path("taken").touch()
    with pytest.raises(OSError, match="cannot write taken"):
        faceflux.run(duct, out="taken")


def test_a_blow_up_raises_with_its_last_state(endless):
    with pytest.warns(faceflux.RunWarning), pytest.raises(faceflux.Diverged, match=r"at step \d+, the") as caught:
        faceflux.run(endless, set={"unsteady.cfl": 20})
    assert pickle.loads(pickle.dumps(caught.value)).result.status == "diverged"


def test_a_run_that_falls_short_warns_at_the_callers_line(duct):
    with pytest.warns(faceflux.RunWarning, match="max_iterations") as caught:
        result = faceflux.run(duct, set={"steady.max_iterations": 2})
    assert not result.ok and [warning.filename for warning in caught] == [__file__]


def test_an_observer_sees_each_step_and_can_stop(duct):
    seen = []

    def observe(solver):
        seen.append(solver.latest["iteration"])
        return solver.state()[:, 1].mean() > 50

    result = faceflux.run(duct, observer=observe)
    assert result.status == "interrupted" and seen == list(range(result.summary["iterations"] + 1)) and len(seen) > 1


def test_progress_is_shown_unless_it_is_turned_off(duct, capsys):
    steps = faceflux.run(duct).summary["iterations"]
    assert f"step {steps} " in capsys.readouterr().err
    faceflux.run(duct, progress=False)
    assert capsys.readouterr() == ("", "")


def test_ctrl_c_stops_a_run_with_its_results_written(endless):
    # A shell's background job ignores the signal, and the run would never end.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    solver, begun = faceflux.Solver(endless), threading.Event()
    sender = threading.Thread(target=lambda: begun.wait() and signal.raise_signal(signal.SIGINT))
    sender.start()
    with pytest.raises(KeyboardInterrupt):
        solver.run(out="results", observer=lambda _: begun.set())
    sender.join()
    stopped = json.loads(Path("results/summary.json").read_text())
    solver.step(3)
    assert (stopped["status"], solver.latest["iteration"]) == ("interrupted", stopped["iterations"] + 3)


def test_other_threads_run_during_a_step(naca):
    solver, order, go = faceflux.Solver(naca, backend="cpu"), [], threading.Event()
    other = threading.Thread(target=lambda: go.wait() and order.append("other"))
    other.start()
    interval = sys.getswitchinterval()
    # The other thread can then run only if the solver gives up the lock.
    sys.setswitchinterval(1000)
    try:
        go.set()
        solver.step(10)
        order.append("stepped")
    finally:
        sys.setswitchinterval(interval)
    other.join()
    assert order == ["other", "stepped"]


def on_cpu(case):
    return faceflux.run(case, backend="cpu", progress=False)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_runs_and_sends_its_result_back(duct):
    own = on_cpu(duct)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        other = pool.apply_async(on_cpu, [duct]).get(timeout=120)
    assert np.array_equal(own.cells["pressure"], other.cells["pressure"])


def writing_beside_its_steps(case, out):
    large = {"mesh.box.cubes": [400, 250], "unsteady.max_steps": 1}
    with pytest.warns(faceflux.RunWarning):
        return faceflux.run(case, set=large, out=out, backend="cpu", progress=False).summary["cells"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_writes_a_large_mesh(root):
    sod = root / "cases/sod/case.toml"
    assert writing_beside_its_steps(sod, "parent") == 100_000
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(writing_beside_its_steps, [sod, "child"]).get(timeout=120) == 100_000
    assert Path("child/solution.vtkhdf").stat().st_size == Path("parent/solution.vtkhdf").stat().st_size


def test_the_gpu_agrees(duct):
    assert any("llvmpipe" in device["name"] for device in faceflux.devices())
    assert faceflux.run(duct, adapter="llvmpipe").summary["backend"] == "gpu"
    found = faceflux.compare(duct, adapter="llvmpipe", steps=2)
    assert found["agree"] and abs(found["mass_flows"]["xmax"]["difference"]) < 1e-4


def test_the_example_trims_and_draws(root):
    line = subprocess.check_output([sys.executable, root / "examples/drag_polar.py"], text=True)
    assert float(line.split()[1]) == pytest.approx(0.5, abs=2e-6)
    assert Path("polar.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/design.md"])
def test_the_manuals_python_runs(root, page):
    Path("cases").symlink_to(root / "cases")
    blocks = re.findall(r"```python\n(.*?)```", (root / page).read_text(), re.DOTALL)
    assert blocks
    Path("page.py").write_text("\n".join(blocks))
    runpy.run_path("page.py")


def test_the_stubs_match_and_all_is_documented():
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "--ignore-missing-stub", "faceflux._core"], check=True)
    classes = [faceflux.Solver, faceflux.Mesh, *(getattr(faceflux.kernels, it) for it in faceflux.kernels.__all__)]
    members = [getattr(owner, name) for owner in classes for name in vars(owner) if not name.startswith("_")]
    assert [it for it in classes + members if not it.__doc__] == []


def test_the_driver_outlives_the_solvers_threads(duct):
    program = f"""
import faceflux, pathlib
faceflux.Solver({duct}, backend="gpu", adapter="llvmpipe").step()
assert "libvulkan_lvp" in pathlib.Path("/proc/self/maps").read_text()
"""
    subprocess.run([sys.executable, "-c", program], check=True)
