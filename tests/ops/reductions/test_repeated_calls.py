"""A repeated reduction runs its cached plan: it enters no Python frame, and still looks at the new values."""

import gc
import warnings
import weakref

import numpy as np
import pytest
import scipy.special

import engine
from engine._ops.reductions.mapped import mapped_reduction, reduce_mapped
from tests.checks import assert_same, flags_of, python_frames

CALLS = """
sum(a); sum(a, 0, initial=2); sum(a, where=m); sum(a, 1, where=[1, 0, 1, 1]); sum(a, 0, out=o); nansum(a, 1)
prod(a, 0); prod(a, initial=2); nanprod(a); max(a, initial=0, where=m); nanmax(a, 1); nanmin(a, initial=9); ptp(a, 0)
any(a, 0, where=m); all(a); count_nonzero(a, 1); mean(a); mean(a, 0, where=m); nanmean(a, 1); var(a, 1, ddof=1)
std(a, 0, where=m); nanvar(a); nanstd(a, 0, where=m); var(a, 0, mean=a[:1]); argmax(a); nanargmin(a, 1)
cumsum(a); cumsum(a.T); cumprod(a.T); nancumsum(a, 1); cumulative_prod(a, axis=0, include_initial=True); diff(a, 2)
linalg.vector_norm(a); linalg.vector_norm(a, axis=0, ord=3); linalg.vector_norm(a, ord=1)
add.reduce(a); add.reduce(a, None, out=...); hypot.reduce(a, 1); subtract.reduce(a, initial=1); power.reduce(a[:2])
maximum.accumulate(a, 1); add.reduceat(a, j, 1); multiply.reduceat(a, [0, 2]); logical_or.reduce(a, where=m)
special.logsumexp(a, 1); special.logsumexp(a, 0, a); special.softmax(a); special.log_softmax(a, 0)
"""
ATEN_CALLS = """
aten.sum(a, [0]); aten.var(a, 1); aten.max(a, 0); aten.amin(a); aten.all(a, 1); aten.cumsum(a, 0); aten.norm(a, 3, 1)
aminmax(a); cummax(a, 1); logcumsumexp(a, 0); renorm(a, 2, 0, 3.0); logsumexp(a, 1); softmax(a, 0)
"""


def split(text):
    return text.strip().replace("\n", "; ").split("; ")


def bind(call, library, rng, dtype):
    """Return the function of a call and its arguments, with new values."""
    mask = np.array([[1, 1, 1, 1], [1, 1, 1, 1], rng.integers(0, 2, 4)], bool)
    operands = {"a": rng.integers(1, 6, (3, 4)).astype(dtype), "m": mask, "j": rng.integers(0, 4, 3)}
    name, _, rest = call.partition("(")
    args, kwargs = eval(f"(lambda *args, **kwargs: (args, kwargs))({rest}", operands | {"o": np.empty(4, dtype)})
    return (
        eval(f"scipy.{name}" if library is np and "special" in name else f"xp.{name}", {"xp": library, "scipy": scipy}),
        args,
        kwargs,
    )


@pytest.mark.parametrize("call", split(CALLS) + split(ATEN_CALLS))
def test_a_repeated_call_enters_no_frame_and_takes_new_values(call):
    if "..." in call and np.lib.NumpyVersion(np.__version__) < "2.3.0":
        pytest.skip("NumPy has no out=...")
    real_only = call in split(ATEN_CALLS) or any(word in call for word in ("arg", "special", "hypot"))
    for dtype in ["f8", *["i8"] * ("renorm" not in call), *["c16"] * (not real_only)]:
        for seed in range(2):
            function, args, kwargs = bind(call, engine, np.random.default_rng(seed), dtype)
            got = function(*args, **kwargs)
            if call in split(CALLS):
                oracle, args, kwargs = bind(call, np, np.random.default_rng(seed), dtype)
                np.testing.assert_allclose(got, oracle(*args, **kwargs), 1e-14, strict=True)
            else:
                assert_same(got, function._run_python(*args, **kwargs))
        assert python_frames(function, *args, **kwargs) == []


@pytest.mark.parametrize("name", ["nanmin", "nanmax", "nanmean", "nanvar", "nanstd"])
def test_a_warning_follows_the_values_of_each_call(name):
    for dtype in ("f8", "c16"):
        for value in (1, np.nan, np.nan, 1):
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                getattr(engine, name)(np.array([[1, 2], [value, np.nan]], dtype), 1)
            assert len(caught) == (value != 1)


def test_a_refusal_follows_the_values_of_each_call():
    out = np.full(2, 7)
    for good, bad, call, exception in [
        ([0, 1], [0, 3], lambda j: engine.add.reduceat(np.arange(3), j, out=out), IndexError),
        ([2, 1], [2, -1], lambda x: engine.power.accumulate(x, out=out), ValueError),
        ([[1.0], [2]], [[1], [np.nan]], lambda x: engine.nanargmax(x, 1, out), ValueError),
    ]:
        call(np.array(good))
        out[:] = 7
        with pytest.raises(exception):
            call(np.array(bad))
        assert out.tolist() == [7, 7]
    for _ in range(2):
        assert flags_of(engine.max, np.ones(2, "f4"), initial=1e300) == {"overflow"}


def test_a_sum_that_starts_from_negative_zero_keeps_it():
    for dtype in ("f2", "f4", "f8", "c16"):
        for length in (1, 100):
            x = -np.zeros((length, 9), dtype)
            for axis, options in [(None, {}), (0, {}), (1, {"where": np.arange(9) > 3})]:
                for initial in (x[0, 0], x[0, 0] * 0 + 0):
                    assert_same(*(xp.sum(x, axis, initial=initial, **options) for xp in (engine, np)))
                assert_same(engine.sum(x, axis, **options), np.sum(x, axis, **options))
            assert_same(engine.add.reduceat(x, [0, 4], 1), np.add.reduceat(x, [0, 4], 1))


def test_an_ellipsis_as_out_asks_for_an_array():
    x = np.arange(3.0)
    for got, want in [
        (engine.add.reduce(x, out=...), np.array(3.0)),
        (engine.add.accumulate(x, out=...), np.array([0.0, 1, 3])),
        (engine.add.reduceat(x, [1], out=...), np.array([3.0])),
    ]:
        assert type(got) is np.ndarray
        assert_same(got, want)


def test_logsumexp_keeps_no_axis_of_a_scalar():
    for x in (np.array(2.0), 2.0):
        assert_same(engine.logsumexp(x, dim=0, keepdim=True), np.float64(2))
    assert engine.special.logsumexp(2.0, keepdims=True).shape == scipy.special.logsumexp([2.0], keepdims=True).shape


def test_a_mapped_reduction_has_one_plan_for_all_values_of_a_scalar():
    mean = mapped_reduction(engine.multiply, engine.mean, None, False)
    x = np.float32([1, 2, 6])
    for scale in (2.0, 0.5, 4, 3):
        assert_same(mean(x, scale), np.float32(3 * scale))
    assert python_frames(mean, x, 7.0) == python_frames(mean, x, 7) == []


def test_a_mapped_op_refuses_values_at_each_call():
    total, bases = mapped_reduction(engine.power, engine.sum, None, False), np.array([2, 3])
    assert total(bases, np.array([3, 2])) == 17
    for call in (total, lambda *inputs: reduce_mapped(engine.power, inputs, "sum")):
        with pytest.raises(ValueError, match="negative integer powers"):
            call(bases, np.array([3, -2]))


def test_plans_do_not_keep_the_arrays_of_a_dead_fused_function():
    def use():
        weights = np.arange(5.0)
        assert engine.fuse(lambda x: engine.sum(x * weights))(np.ones(5)) == 10
        return weakref.ref(weights)

    reference = use()
    gc.collect()
    assert reference() is None
