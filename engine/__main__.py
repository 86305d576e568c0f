"""`python -m engine info` describes this build; `python -m engine bench` times it beside NumPy;
`python -m engine run script.py` runs a script inside `engine.accelerate`."""

from __future__ import annotations

import argparse
import os
import platform
import runpy
import sys

import numpy as np

import engine
from engine import _bench
from engine._core import allocator, cpu
from engine._generated import build
from engine._parallel import pool


def info() -> int:
    threads = f"{engine.get_num_threads()}" if pool.HAS_OPENMP else "1 (built without OpenMP)"
    emulated = " (avx512 is emulated)" if build.EMULATES_AVX512 else ""
    facts = {
        "engine": f"{engine.__version__}, {len(engine.ops())} native names",
        "target": f"{engine.cpu_capability()} (this CPU runs {', '.join(cpu.supported_targets())})",
        "threads": threads,
        "output cache": f"at most {allocator.cache_info()[1] / 2**20:.0f} MiB",
        "built for": f"{', '.join(build.TARGETS)}{emulated}",
        "built with": f"{build.COMPILER}; Cython {build.CYTHON}; NumPy {build.NUMPY}",
        "running on": f"Python {platform.python_version()}; NumPy {np.__version__}; {platform.machine()}",
    }
    for name, fact in facts.items():
        print(f"{name:14}{fact}")
    return 0


def run(script: str, arguments: list[str], min_size: int | None) -> int:
    """As `python script arguments` would, inside `engine.accelerate`."""
    sys.argv = [script, *arguments]
    sys.path[0] = os.path.dirname(os.path.abspath(script))
    with engine.accelerate() if min_size is None else engine.accelerate(min_size):
        runpy.run_path(script, run_name="__main__")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m engine")
    commands = parser.add_subparsers(required=True, metavar="COMMAND", dest="command")
    commands.add_parser("info", help="print the target, the threads and the build")
    commands.add_parser("bench", help="time the engine beside NumPy and check its results")
    runner = commands.add_parser("run", help="run a script with the engine's loops inside NumPy's and SciPy's ufuncs")
    runner.add_argument("--min-size", type=int, help="leave shorter runs to the original loops")
    runner.add_argument("script")
    runner.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if options.command != "run":
        return info() if options.command == "info" else _bench.run()
    if not os.path.exists(options.script):
        runner.error(f"there is no file {options.script!r}")
    return run(options.script, options.arguments, options.min_size)


if __name__ == "__main__":
    sys.exit(main())
