#!/usr/bin/env python3
"""Runs the validation studies, and remakes docs/validation.md from all the results in the work folder."""

import argparse
import json
import sys
from importlib.util import find_spec
from pathlib import Path

import blasius
import m6
import mach
import manufactured
import plate
import prisms
import y_plus
from page import converged, hardware
from runner import ROOT, Runner

STUDIES = {study.__name__: study for study in [manufactured, blasius, plate, mach, y_plus, prisms, m6]}

INTRODUCTION = """\
# Validation

This page is written by a script, which also makes the meshes:

```sh
pip install -r validation/requirements.txt
validation/run.py                  # or name some of: manufactured blasius plate mach y_plus prisms m6
validation/run.py --quick          # coarse grids only
```

Each study's results stay in the `--work` folder until it runs again, and `--report-only` rebuilds the page from them.
Runs use the default numerics, unless their section says otherwise."""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", metavar="STUDY", help=f"any of {', '.join(STUDIES)} (default: all)")
    parser.add_argument("--bin", type=Path, default=ROOT / "target/release/faceflux", help="the program")
    parser.add_argument("--backend", choices=["auto", "gpu", "cpu"], default="auto")
    parser.add_argument("--adapter", metavar="NAME", help="the GPU whose name holds this text")
    parser.add_argument("--work", type=Path, default=ROOT / "results/validation", metavar="DIR", help="for results")
    parser.add_argument("--docs", type=Path, default=ROOT / "docs", metavar="DIR", help="for the page and figures")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="runs at a time; wings run alone")
    parser.add_argument("--m6-sizes", type=sizes, metavar="A,B", help="sizes of the wing's grid (default: 40,80,160)")
    parser.add_argument("--quick", action="store_true", help="coarse grids only")
    parser.add_argument("--report-only", action="store_true", help="run nothing")
    arguments = parser.parse_args()
    if unknown := set(arguments.studies) - set(STUDIES):
        parser.error(f"no study is called {min(unknown)}; there are {', '.join(STUDIES)}")
    if arguments.jobs < 1:
        parser.error("--jobs must be at least 1")
    if arguments.report_only and not any((arguments.work / f"{name}.json").exists() for name in STUDIES):
        parser.error(f"there are no results in {arguments.work}")
    if not arguments.report_only and not arguments.bin.is_file():
        parser.error(f"there is no program at {arguments.bin}: build it, or give --bin")
    if arguments.report_only and not find_spec("matplotlib"):
        parser.error("the page needs matplotlib")
    if not arguments.report_only and "manufactured" in (arguments.studies or STUDIES) and not find_spec("sympy"):
        parser.error("the study manufactured needs sympy: install it, or name the other studies")
    return arguments


def sizes(text: str) -> list[int]:
    return [int(size) for size in text.split(",")]


def run_study(name: str, arguments: argparse.Namespace) -> bool:
    """Whether every run converged."""
    folder = arguments.work.resolve() / name
    folder.mkdir(parents=True, exist_ok=True)
    options = ["--backend", arguments.backend, *(["--adapter", arguments.adapter] if arguments.adapter else [])]
    runner = Runner(arguments.bin.resolve(), options, folder, 1 if name == "m6" else arguments.jobs)
    records = runner.run_all(STUDIES[name].runs(arguments, folder))
    (arguments.work / f"{name}.json").write_text(json.dumps(records))
    return len(converged(records)) == len(records)


def write_page(work: Path, docs: Path) -> None:
    (docs / "figures").mkdir(parents=True, exist_ok=True)
    blocks = [INTRODUCTION]
    for name, study in STUDIES.items():
        blocks.append(f"## {study.TITLE}")
        if (results := work / f"{name}.json").exists():
            records = json.loads(results.read_text())
            blocks += [study.TEXT, *study.section(records, docs / "figures" / f"{name}.svg"), hardware(records)]
        else:
            blocks.append("Not run.")
    (docs / "validation.md").write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
    print(f"wrote {docs / 'validation.md'}")


def main() -> None:
    arguments = parse_arguments()
    passed = [run_study(name, arguments) for name in ([] if arguments.report_only else arguments.studies or STUDIES)]
    if find_spec("matplotlib"):
        write_page(arguments.work, arguments.docs)
    else:
        print(f"the page needs matplotlib: write it with --report-only, from the JSON files in {arguments.work}")
    if not all(passed):
        sys.exit("some runs did not converge")


if __name__ == "__main__":
    main()
