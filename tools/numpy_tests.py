"""Run NumPy's own installed tests inside `engine.accelerate(min_size=0)`, so that the engine gets every call it can.

    python -m tools.numpy_tests [pytest's options]
    python -m tools.numpy_tests --modules scipy.stats.tests.test_stats pandas.tests.series [pytest's options]

A test in EXPECTED_FAILURES must fail, one in UNSTEADY may, and no other may.
"""

from __future__ import annotations

import argparse
import os
import sys

import numpy as np
import pytest

import engine
from engine._accelerate import hooks
from engine._dispatch import structured_op
from tools.expectations import Expectations

CORE = """umath ufunc umath_complex umath_accuracy half mem_overlap multiarray numeric indexing indexerrors einsum
    item_selection shape_base function_base api errstate casting_floatingpoint_errors nep50_promotions overrides"""
MODULES = [*(f"numpy._core.tests.test_{name}" for name in CORE.split()), "numpy.lib", "numpy.linalg", "numpy.fft"]

_BITS = "It wants the same bits from "
EXPECTED_FAILURES = {
    **{
        f"test_memoverlap_accumulate_symmetric[hypot-{code}]": _BITS + "an array, and from scalars, which NumPy keeps."
        for code in "efd"
    },
    "test_std_with_mean_keyword_keepdims_false": _BITS + "a call with `mean`, and from the engine's single pass.",
    "test_var_with_mean_keyword_keepdims_false": _BITS + "a call with `mean`, and from the engine's single pass.",
    "TestSinc::test_array_like": _BITS + "an array, and from a list, which NumPy keeps.",
    "Test_I0::test_non_array": _BITS + "an array, and from an array-like, which NumPy keeps.",
}
UNSTEADY = {
    "TestLogspace::test_subclass": _BITS + "an array and from a subclass. NumPy's `power` rounds by the CPU.",
    "TestGeomspace::test_subclass": _BITS + "an array and from a subclass. NumPy's `power` rounds by the CPU.",
    "test_scalar_interface": "It counts all references to float64, which a new or an evicted plan changes.",
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--modules", nargs="+", default=MODULES, help="other installed tests to run")
    known, others = parser.parse_known_args()
    options = ["-q", "-m", "not slow", "-p", "no:cacheprovider", "-c", os.devnull, "--assert=plain", "--pyargs"]
    structured_op.hand_over_small_calls(False)
    with engine.accelerate(min_size=0):
        with engine.profile() as report:
            np.ones(1).sum()
        if hooks.left_out or not any(row.ran_on == "engine" for row in report.rows):
            sys.exit(f"these hooks do not work with NumPy {np.__version__}: {hooks.left_out or 'all'}")
        return pytest.main([*options, *known.modules, *others], plugins=[Expectations(EXPECTED_FAILURES, UNSTEADY)])


if __name__ == "__main__":
    sys.exit(main())
