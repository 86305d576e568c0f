"""NumPy takes the small calls of an op with a `size` until a plan pays, and no caller can tell."""

import numpy as np
import pytest

import engine
from engine._core.arguments import TooSmall
from engine._dispatch import fallback, plan_cache, structured_op
from tests.as_numpy import assert_same_behaviour, watch
from tests.records import RECORDS, over

A, LARGE = np.arange(6.0), np.zeros((1024, 512))


@pytest.fixture(autouse=True)
def _as_outside_the_tests():
    engine.empty_cache()
    structured_op.hand_over_small_calls(True)
    yield
    structured_op.hand_over_small_calls(False)


def goes_to_numpy(name, *args, **kwargs):
    before = fallback.counts().get((name, TooSmall.reason), 0)
    getattr(engine, name)(*args, **kwargs)
    return fallback.counts().get((name, TooSmall.reason), 0) > before


@over([record for record in RECORDS if "size" in record.op._spec.functions])
def test_either_library_gives_the_same(record):
    for call in record.fewest_calls():
        first, second = call.copy(), call.copy()
        got = watch(call.op, first.args, first.kwargs)
        structured_op.hand_over_small_calls(False)
        assert_same_behaviour(got, watch(call.op, second.args, second.kwargs), 0)
        structured_op.hand_over_small_calls(True)


def test_a_loop_of_new_shapes_records_no_plan():
    assert all(goes_to_numpy("ones", n) and goes_to_numpy("roll", A, n) for n in range(1, 200))
    assert plan_cache.info()[0] == 0


@pytest.mark.parametrize(("size", "calls"), [(7, 63), (2**16 + 1, 7), (2**19 - 2**13 - 1, 1), (2**19, 0)])
def test_a_repeated_call_earns_a_plan(size, calls):
    assert [goes_to_numpy("ones", size, "i1") for _ in range(calls + 2)] == [True] * calls + [False] * 2


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("arange", (10**9, 10**9 + 2047)),
        ("arange", (0, 10**6, 1000)),
        ("ascontiguousarray", (LARGE,)),
        ("asfortranarray", (LARGE.T, float)),
        ("copy", ([1, 2],)),
        ("tile", (A, np.array([2, 2]))),
    ],
)
def test_some_calls_never_gain(name, args):
    assert all(goes_to_numpy(name, *args) for _ in range(70))


@pytest.mark.parametrize(
    ("name", "args", "kwargs"),
    [
        ("arange", (), {"stop": 2**19}),
        ("arange", (1, 0, -1e-6), {}),
        ("linspace", (0, 1), {"num": 2**19}),
        ("full", (), {"shape": LARGE.shape, "fill_value": 1}),
        ("ascontiguousarray", (LARGE.T,), {}),
        ("asfortranarray", (LARGE.T, "f4"), {}),
        ("tile", (), {"A": A, "reps": (300, 300)}),
        ("repeat", (A, 10**5), {}),
        ("select", ([LARGE > 0], [1]), {}),
    ],
)
def test_a_large_call_is_the_engine_s_at_once(name, args, kwargs):
    assert not goes_to_numpy(name, *args, **kwargs)
    if name != "full":  # a Python function with no dispatch, which has no hook
        with engine.accelerate(), engine.profile() as report:
            getattr(np, name)(*args, **kwargs)
        assert [row.ran_on for row in report.rows] == ["engine"]


@pytest.mark.parametrize(("dtype", "size"), [("f4", 512), ("?", 4096)])
def test_numpy_counts_few_elements_if_its_count_has_the_same_type(dtype, size):
    is_same = type(np.count_nonzero(A)) is np.intp
    assert all(goes_to_numpy("count_nonzero", np.ones(size - 1, dtype)) == is_same for _ in range(70))
    assert not [goes_to_numpy("count_nonzero", np.ones(size, dtype)) for _ in range(70)][-1]
    assert type(engine.count_nonzero(A)) is np.intp


def test_meta_arrays_never_go_to_numpy():
    like = engine.meta.empty(3)
    for made in (engine.copy(like), engine.arange(3, like=like), engine.select([A[:3] > 0], [like])):
        assert type(made) is type(like)


def test_bad_arguments_are_refused_as_by_numpy():
    for name, args in [("arange", (0, 5, 0)), ("arange", (np.nan,)), ("ones", (10**400,)), ("repeat", (A, None))]:
        assert watch(getattr(engine, name), args).error[0] is watch(getattr(np, name), args).error[0]
