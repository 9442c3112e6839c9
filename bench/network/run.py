#!/usr/bin/env python3
"""Times nakwin beside tuned peers and bare UDP, in tools/lab.

Each cell gets a lab of its own, in which the contestants take turns. The exit
status is 1 if nakwin failed a run.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

import report
from cells import CELLS, OURS, Cell
from hosts import Failure, Hosts
from trial import Trial

ROOT = Path(__file__).resolve().parents[2]


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, allow_abbrev=False,
        epilog="Example: %(prog)s 'file-to-1-*' --only nakcast udp --runs 1")
    add = parser.add_argument
    add("cells", nargs="*", default=["*"], metavar="CELL",
        help="names or patterns of the cells to run (default: all)")
    add("--list", action="store_true", help="name the cells and contestants")
    add("--only", nargs="+", metavar="NAME", help="run only these contestants")
    add("--runs", type=positive, default=3, help="default: %(default)s")
    add("--megabytes", type=positive, default=128, help="default: %(default)s")
    add("--limit", type=positive, default=20, metavar="SECONDS",
        help="a longer run has failed (default: %(default)s)")
    add("--build", type=Path, default=ROOT / "build/release", metavar="DIR",
        help="has the programs and gets network.svg (default: build/release)")
    add("--inside", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    for pattern in arguments.cells:
        if not any(fnmatch(cell.name, pattern) for cell in CELLS):
            parser.error(f"no cell matches '{pattern}'; see --list")
    for name in arguments.only or []:
        if not any(name in cell.contestants for cell in selected(arguments)):
            parser.error(f"'{name}' is in none of these cells; see --list")
    return arguments


def selected(arguments: argparse.Namespace) -> list[Cell]:
    return [cell for cell in CELLS if contestants(cell, arguments) and
            any(fnmatch(cell.name, pattern) for pattern in arguments.cells)]


def contestants(cell: Cell, arguments: argparse.Namespace) -> list[str]:
    return [name for name in cell.contestants
            if not arguments.only or name in arguments.only]


def run_inside_lab(cell: Cell, arguments: argparse.Namespace) -> None:
    """Prints a line of JSON for each run: a name, and figures or a reason."""
    payload_bytes = arguments.megabytes * 1_000_000 // cell.payload_divisor
    for name in contestants(cell, arguments) * arguments.runs:
        # The lab's /run is a tmpfs of its own.
        with tempfile.TemporaryDirectory(dir="/run") as directory:
            hosts = Hosts(Path(directory), arguments.limit)
            trial = Trial(hosts, cell.senders, cell.receivers,
                          cell.loss_percent * 10, payload_bytes)
            try:
                print(json.dumps([name, cell.contestants[name](trial)]))
            except Failure as failure:
                print(json.dumps([name, str(failure)]))
            finally:
                hosts.close()


def run_cell(cell: Cell, build: Path) -> dict[str, report.Outcome]:
    command = [str(ROOT / "tools/lab"), *(["-o"] if cell.offload else []),
               f"-n{cell.senders + cell.receivers - 1}",
               f"-l{cell.loss_percent * 10}", sys.executable, "-Bu", __file__,
               f"--inside={cell.name}", *sys.argv[1:]]
    path = f"{build.resolve()}/bin:{os.environ['PATH']}"
    outcomes: dict[str, report.Outcome] = {}
    with subprocess.Popen(command, stdout=subprocess.PIPE,
                          env=os.environ | {"PATH": path}) as lab:
        for name, result in map(json.loads, lab.stdout or []):
            outcome = outcomes.setdefault(name, report.Outcome())
            if isinstance(result, str):
                outcome.failures.append(result)
                summary = f"FAILED, {result}"
            else:
                for unit, value in result.items():
                    outcome.samples.setdefault(unit, []).append(value)
                summary = ", ".join(f"{report.number(value)} {unit}"
                                    for unit, value in result.items())
            print(f"{cell.name}: {name}: {summary}", file=sys.stderr)
    if lab.returncode:
        sys.exit(f"{cell.name}: the lab exited with {lab.returncode}")
    return outcomes


def run_benchmark(arguments: argparse.Namespace) -> None:
    results = {cell.name: run_cell(cell, arguments.build)
               for cell in selected(arguments)}
    most = int(Path("/proc/sys/net/core/rmem_max").read_text())
    print(f"\n{arguments.runs} runs of {arguments.megabytes} MB on "
          f"{len(os.sched_getaffinity(0))} cores; the kernel grants socket "
          f"buffers of up to {most:,} bytes.\n\n{report.table(results)}")
    if report.plot(results, svg := arguments.build / "network.svg"):
        print(f"\nThe plot is in {svg}")
    if any(outcome.failures for outcomes in results.values()
           for name, outcome in outcomes.items() if name in OURS):
        sys.exit(1)


def main() -> None:
    arguments = parse_arguments()
    if arguments.list:
        for cell in selected(arguments):
            print(f"{cell.name:24}", *contestants(cell, arguments))
    elif arguments.inside:
        (cell,) = (cell for cell in CELLS if cell.name == arguments.inside)
        run_inside_lab(cell, arguments)
    else:
        run_benchmark(arguments)


if __name__ == "__main__":
    main()
