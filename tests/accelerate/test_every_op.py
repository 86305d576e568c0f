"""Inside `accelerate`, each NumPy function that has an op does what it does outside, on every record's samples."""

import numpy as np
import pytest

import engine
from tests.as_numpy import assert_same_behaviour, watch
from tests.calls import find_op
from tests.records import RECORDS

LAYOUTS = [
    lambda a: a.copy(),
    lambda a: a.copy("F"),
    lambda a: np.moveaxis(np.moveaxis(a, 0, -1).copy(), -1, 0) if a.ndim > 2 else a[::-1].copy()[::-1] if a.ndim else a,
]


def twin_of(name):
    spec = find_op(name)._spec
    return None if "random" in spec.tags else spec.fallback_function()


@pytest.mark.parametrize("record", [each for each in RECORDS if twin_of(each.name)], ids=str)
def test_a_program_sees_no_difference(record):
    calls = [call for call in record.calls() if twin_of(call.name)] + [call for _, call in record.invalid_calls()]
    for call in calls:
        if call.name == "bincount" and np.max(call.args[0], initial=0) == 2**63 - 1:
            continue  # NumPy's own writes before the start of its result
        for layout in LAYOUTS[: 3 if any(array.ndim > 1 for array in call.arrays) else 1]:
            theirs, ours = call.map(layout), call.map(layout)
            want = watch(twin_of(call.name), theirs.args, theirs.kwargs)
            with engine.accelerate(0):
                got = watch(twin_of(call.name), ours.args, ours.kwargs)
            is_exact = "exact" in find_op(call.name)._spec.tags and all(x.dtype.kind != "c" for x in call.arrays)
            epsilons = 0 if is_exact else 4096 if "special" in record.name else 256
            try:
                # NumPy warns of some overflows that happen only on the way, and SciPy is less accurate beside poles.
                assert_same_behaviour(got, want, epsilons, record.name != "isclose")
            except AssertionError as error:
                error.add_note(f"in {call!r}, with strides {[array.strides for array in ours.arrays]}")
                raise
