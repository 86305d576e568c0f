"""Runs NumPy's own installed tests of ufuncs with the engine's loops inside them: `python -m tools.numpy_tests`."""

from __future__ import annotations

import os
import sys

import pytest

import engine
from engine._accelerate import loops as _replacing

MODULES = ["test_umath", "test_ufunc", "test_umath_complex", "test_umath_accuracy", "test_half", "test_mem_overlap"]


def main() -> int:
    options = ["-q", "-m", "not slow", "-p", "no:cacheprovider", "-c", os.devnull, "--pyargs"]
    with engine.accelerate(min_size=0):
        status = pytest.main([*options, *(f"numpy._core.tests.{module}" for module in MODULES), *sys.argv[1:]])
    print(f"the engine's loops took {_replacing.calls_served()} runs")
    return int(status) or int(not _replacing.calls_served())


if __name__ == "__main__":
    sys.exit(main())
