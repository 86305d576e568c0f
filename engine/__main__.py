"""`python -m engine info` describes this build; `python -m engine bench` times it beside NumPy."""

from __future__ import annotations

import argparse
import platform
import sys

import numpy as np

import engine
from engine import _bench, _dispatch, _memory, _parallel
from engine._generated import build


def info() -> int:
    threads = f"{engine.get_num_threads()}" if _parallel.HAS_OPENMP else "1 (built without OpenMP)"
    emulated = " (avx512 is emulated)" if build.EMULATES_AVX512 else ""
    facts = {
        "engine": f"{engine.__version__}, {len(engine.ops())} native names",
        "target": f"{engine.cpu_capability()} (this CPU runs {', '.join(_dispatch.supported_targets())})",
        "threads": threads,
        "output cache": f"at most {_memory.cache_info()[1] / 2**20:.0f} MiB",
        "built for": f"{', '.join(build.TARGETS)}{emulated}",
        "built with": f"{build.COMPILER}; Cython {build.CYTHON}; NumPy {build.NUMPY}",
        "running on": f"Python {platform.python_version()}; NumPy {np.__version__}; {platform.machine()}",
    }
    for name, fact in facts.items():
        print(f"{name:14}{fact}")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m engine")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    commands.add_parser("info", help="print the target, the threads and the build").set_defaults(run=info)
    commands.add_parser("bench", help="time the engine beside NumPy and check its results").set_defaults(run=_bench.run)
    return parser.parse_args().run()


if __name__ == "__main__":
    sys.exit(main())
