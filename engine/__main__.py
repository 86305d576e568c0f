"""`python -m engine info` describes this build; `python -m engine bench` times it beside NumPy;
`python -m engine run script.py` runs a script inside `engine.accelerate`."""

from __future__ import annotations

import argparse
import contextlib
import importlib.util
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


def run(target: str, arguments: list[str], is_module: bool, min_size: int | None, reports: bool) -> int:
    """Do what `python target arguments` or `python -m target arguments` would, inside `engine.accelerate`."""
    sys.argv = [target, *arguments]
    with contextlib.ExitStack() as stack:
        stack.enter_context(engine.accelerate(min_size))
        if reports:
            stack.callback(lambda: print(report, file=sys.stderr))
            report = stack.enter_context(engine.profile())
        if is_module:
            runpy.run_module(target, run_name="__main__", alter_sys=True)
        else:
            sys.path[0] = os.path.dirname(os.path.realpath(target))
            runpy.run_path(target, run_name="__main__")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m engine")
    commands = parser.add_subparsers(required=True, metavar="COMMAND", dest="command")
    commands.add_parser("info", help="print the target, the threads and the build")
    commands.add_parser("bench", help="time the engine beside NumPy and check its results")
    runner = commands.add_parser("run", help="run a script or a module inside engine.accelerate")
    runner.add_argument("--min-size", type=int, help="leave calls on fewer elements to NumPy")
    runner.add_argument("--report", action="store_true", help="at the end, print who ran what to standard error")
    runner.add_argument("-m", dest="is_module", action="store_true", help="run a module, as python -m does")
    runner.add_argument("target", metavar="script")
    runner.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if options.command != "run":
        return info() if options.command == "info" else _bench.run()
    if (options.min_size or 0) < 0:
        runner.error("--min-size must not be negative")
    if options.is_module and not importlib.util.find_spec(options.target.partition(".")[0] or "?"):
        runner.error(f"there is no module {options.target!r}")
    if not options.is_module and not os.path.exists(options.target):
        runner.error(f"there is no file {options.target!r}")
    return run(options.target, options.arguments, options.is_module, options.min_size, options.report)


if __name__ == "__main__":
    sys.exit(main())
